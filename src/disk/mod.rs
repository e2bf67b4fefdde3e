//! The only code that writes to a user's folders: plans, and the executor that carries them out.

pub mod drafts;
mod effect;
mod execute;
#[cfg(test)]
pub mod faults;
pub mod journal;
pub mod look;
mod plan;
mod progress;
mod publish;
mod stage;
mod stored_path;
mod sys;
mod transaction;
pub mod tree;
mod workspace;

pub use effect::Effect;
pub use execute::execute;
pub use plan::changed_meanwhile;
pub use plan::{
    Action, Change, Dated, Expectation, Plan, Producer, Product, Publication, Published, Rotation, Step, Undo,
};
pub use progress::Progress;
pub use stage::unpack;
pub use stored_path::StoredPath;
pub use transaction::MANIFEST_ENDING;
pub use workspace::{Leftover, STATE_FOLDER, is_staging_name, leftovers};
