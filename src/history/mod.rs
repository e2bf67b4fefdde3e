//! Snapshots: the autosave ring that we share with the game, versions, and dated folder backups.

pub mod backup_folders;
pub mod backups;
pub mod doubt;
pub mod extent;
pub mod game_copies;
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

pub use backup_folders::{BACKUPS_FOLDER, DEEPEST};
pub use owner::{Owner, folder_of, key_of_folder};
pub use settings::Settings;
pub use snapshot::{Snapshot, SnapshotType, newest_first, space_on_disk};
pub use store::{ById, RINGS_FOLDER, Store};
