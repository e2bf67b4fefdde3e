//! The only code that writes to a user's folders: plans, and the executor that carries them out.

mod discard;
pub mod drafts;
mod effect;
mod execute;
#[cfg(test)]
pub mod faults;
pub mod journal;
mod late;
pub mod look;
mod plan;
mod progress;
mod publish;
mod remarks;
mod stage;
mod stored_path;
mod swap;
mod sys;
mod transaction;
pub mod tree;
mod waiting;
mod workspace;

pub use effect::Effect;
pub use execute::execute;
pub use late::{LateSave, late_saves};
pub use plan::changed_meanwhile;
pub use plan::{
    Action, Change, Dated, Expectation, LeftOut, Plan, Producer, Product, Publication, Published, Remark, Rotation,
    Step, Undo,
};
pub use progress::Progress;
pub use remarks::touch;
pub use stage::unpack;
pub use stored_path::StoredPath;
pub use transaction::{MANIFEST_ENDING, Outcome};
pub use workspace::{Leftover, STATE_FOLDER, is_staging_name, leftovers};
