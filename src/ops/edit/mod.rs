//! Editing: a level's details, single values, raw text, and an outside editor. All end in a [`Save`].

mod details;
pub mod draft;
mod opened;
pub mod outside;
mod save;

pub use details::{Details, Edit, plan as plan_details};
pub use opened::{Amendment, Opened, Splice};
pub(super) use save::change as save_change;
pub use save::{OnConflict, Save, plan as plan_save};
