//! Snapshots: the autosave ring that we share with the game, versions, and dated folder backups.

pub mod backup_folders;
pub mod backups;
pub mod doubt;
pub mod extent;
pub mod ledger;
pub mod lives;
pub mod manifest;
pub mod moment;
mod new_name;
mod owner;
pub mod provenance;
mod ring;
pub mod ring_folders;
pub mod rotation;
mod settings;
pub mod shrink;
mod snapshot;
mod store;
pub mod times;
pub mod unchanged;
pub mod versions;
pub mod whose;

pub use owner::Owner;
pub use settings::Settings;
pub use snapshot::{Snapshot, SnapshotType, newest_first, space_on_disk};
pub use store::{BACKUPS_FOLDER, ById, RINGS_FOLDER, Store};
