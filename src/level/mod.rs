//! What all kinds of level share. Nothing here names a kind, or knows which there are.

pub mod abilities;
mod called;
pub mod card;
pub mod conflict;
pub mod described;
pub mod difference;
pub mod document;
mod document_findings;
pub mod draw;
pub mod faults;
pub mod finding;
mod id;
pub mod kind;
mod layout;
pub mod lists;
pub mod load;
mod mending;
pub mod pair;
pub mod parts;
pub mod project;
mod reading;
mod resource;
pub mod scene;
mod setting;
pub mod single;
mod site;
mod spare;
pub mod verdicts;

pub use abilities::{
    Audience, Cards, Checks, ChecksAcross, Claim, Codec, Correction, Draws, FolderName, Freezes, Game, Ids, MapForms,
    MapPart, Mends, NO_PLACE, NeedsFiles, OtherFolder, PartRenaming, Parts, Peer, Publishes, PutRight, RenamesParts,
    Salvages, Seed, Shares, Synced, Upgrades,
};
pub use called::{Called, Namesakes};
pub use card::{Card, CardEdit, Detail, Facts, Inspection};
pub use difference::Difference;
pub use document::{Document, DocumentFile, Packed, Role, State};
pub use finding::{Code, Finding, Remedy, Severity};
pub use id::LevelId;
pub use kind::{Cloud, Kind};
pub use layout::{Holds, Layout};
pub use reading::{Depth, Reading};
pub use resource::{Resource, Source, missing_resources};
pub use setting::Setting;
pub use site::Site;
pub use spare::{is_bak, is_clutter};
