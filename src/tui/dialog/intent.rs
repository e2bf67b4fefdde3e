//! What picking an item of a list does.

use std::path::PathBuf;

use super::timeline::Timeline;
use super::{Pager, PlanDialog, Prompt};
use crate::codec::archive::Form;
use crate::level::document::Key;
use crate::ops::Import;
use crate::ops::edit::OnConflict;
use crate::session::outside::OutsideEdit;
use crate::tui::editor::{AfterSave, Tool};
use crate::tui::keys::Action;

pub enum Intent {
    Nothing,
    Act(Action),
    Propose(Box<PlanDialog>),
    Read(Pager),
    Timeline(Box<Timeline>),
    Export {
        title: String,
        levels: Vec<PathBuf>,
        form: Form,
    },
    Open {
        level: PathBuf,
        key: Key,
        tool: Tool,
    },
    Ask(Box<Prompt>),
    OpenRoot(PathBuf),
    /// One collection's findings, and what can be done with it.
    Collection(String),
    /// One of a profile's levels, by its folder.
    ImportOnly(Import),
    ReopenDraft(PathBuf),
    ReopenOutside(OutsideEdit),
    SaveEdit(AfterSave),
    /// Save though the file has changed on disk.
    SaveAnyway(OnConflict, AfterSave),
    DiscardEdit,
    CloseEditor,
    Quit,
}

impl Intent {
    /// For two items that were marked.
    pub fn and(mut self, other: Self) -> Self {
        if let (Self::ImportOnly(import), Self::ImportOnly(more)) = (&mut self, other) {
            import.only.extend(more.only);
        }
        self
    }
}
