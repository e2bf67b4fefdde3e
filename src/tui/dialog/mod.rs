//! What opens on top of the main view, and takes the keys while it is there.

mod changes;
mod conflicts;
mod help;
mod intent;
pub mod menus;
mod ordering;
mod pager;
mod picker;
mod plan;
mod prompt;
pub mod publishing;
pub mod questions;
mod reply;
pub mod resources;
mod timeline;
mod twins;
mod viewer;

pub use changes::Changes;
pub use conflicts::Conflicts;
pub use help::Help;
pub use intent::Intent;
pub use ordering::Ordering;
pub use pager::Pager;
pub use picker::{Item, Picker};
pub use plan::{PlanDialog, Planned};
pub use prompt::{AfterUnlocking, Asked, Encrypting, Prompt, split_typed_path};
pub use reply::Reply;
pub use timeline::{Comparison, Entry, Pair, Timeline};
pub use twins::Twins;
pub use viewer::Viewer;

use super::editor::form::Form;
use super::keys::Place;
use crate::base::line::Line;

pub enum Dialog {
    Plan(Box<PlanDialog>),
    Picker(Box<Picker>),
    Pager(Pager),
    Help(Box<Help>),
    Viewer(Box<Viewer>),
    Timeline(Box<Timeline>),
    Changes(Box<Changes>),
    Conflicts(Box<Conflicts>),
    Twins(Box<Twins>),
    Ordering(Box<Ordering>),
    Prompt(Box<Prompt>),
    /// Tags and authors for the marked levels.
    Tagging(Form),
}

impl Dialog {
    /// For one that has keys of its own.
    pub fn help(&self) -> Self {
        let place = match self {
            Self::Viewer(_) => Place::Viewer,
            Self::Timeline(_) => Place::Timeline,
            Self::Changes(_) => Place::Changes,
            Self::Conflicts(_) => Place::Merging,
            Self::Twins(_) => Place::Twins,
            Self::Ordering(_) => Place::Ordering,
            _ => Place::Dialog,
        };
        Self::Help(Help::for_places(&[place]))
    }
    pub fn pager(title: &str, lines: Vec<Line>) -> Self {
        Self::Pager(Pager::new(title, lines))
    }

    pub fn menu(title: impl Into<String>, items: Vec<Item>) -> Self {
        Self::question(title, Vec::new(), items)
    }

    pub fn question(title: impl Into<String>, question: Vec<Line>, answers: Vec<Item>) -> Self {
        Self::Picker(Picker::new(title.into(), question, answers))
    }
}
