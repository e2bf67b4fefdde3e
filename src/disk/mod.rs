//! The only code that writes to a user's folders: plans, and the executor that carries them out.

mod discard;
pub mod drafts;
mod effect;
mod execute;
#[cfg(test)]
pub mod faults;
pub mod journal;
mod journal_upkeep;
mod late;
mod lock;
pub mod look;
mod outcome;
mod own_files;
pub mod own_notes;
mod plan;
mod producer;
mod progress;
mod publish;
mod refusals;
mod remarks;
mod stage;
mod stored_path;
mod swap;
mod sys;
mod transaction;
pub mod tree;
mod verb;
pub mod version_files;
mod waiting;
mod workspace;

pub use discard::{discard_from_backup, remove_if_empty};
pub use effect::Effect;
pub use execute::execute;
pub use late::{LateSave, late_saves};
pub use lock::{Leftover, leftovers};
pub use outcome::Outcome;
pub use own_files::{STATE_FOLDER, is_staging_name};
pub use plan::{
    Action, Change, Dated, Expectation, LeftOut, Plan, Publication, Published, Remark, Rotation, Step, Undo,
};
pub use producer::{Producer, Product};
pub use progress::Progress;
pub use refusals::changed_meanwhile;
pub use remarks::touch;
pub use stage::unpack;
pub use stored_path::StoredPath;
pub use transaction::MANIFEST_ENDING;
pub use verb::Verb;
pub use waiting::side_by_side;
