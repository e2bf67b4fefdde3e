//! An editor's work on the disk. It runs in order, so a draft never overtakes a save.

use std::path::PathBuf;
use std::process::ExitStatus;
use std::sync::{Arc, Mutex, PoisonError};

use crate::base::clock::Time;
use crate::base::error::{Error, Result};
use crate::disk::drafts::DraftFile;
use crate::level::document::Key;
use crate::library::Library;
use crate::ops::Save;
use crate::ops::edit::draft::{self, Typing};
use crate::ops::edit::{Amendment, Details, Opened};
use crate::session;
use crate::session::outside::{OutsideEdit, Returned};
use crate::session::sitting::Committed;
use crate::tui::editor::{AfterSave, Sitting, Tool};
use crate::tui::message::{DraftSearch, EditorMsg};
use crate::tui::ticket::JobHandle;

pub enum EditJob {
    Open { level: PathBuf, key: Key, tool: Tool, is_dry_run: bool },
    FindDrafts(DraftSearch),
    Reopen(PathBuf),
    WriteDraft { job: JobHandle, file: Arc<Mutex<DraftFile>>, save: Save, typing: Option<Typing>, time: Time },
    ClearDraft(Arc<Mutex<DraftFile>>),
    Save(Save, AfterSave),
    Discard(Save),
    TakeBack(OutsideEdit, std::io::Result<ExitStatus>),
}

impl EditJob {
    pub fn run(self, library: &Library) -> Result<EditorMsg> {
        let root = &library.root;
        Ok(match self {
            Self::Open { level, key, tool: Tool::Outside, .. } => {
                let opened = OutsideEdit::open(library, &level, key)?;
                EditorMsg::ReadyToGoOutside(OutsideEdit::begin(&root.path, opened)?)
            }
            Self::Open { level, key, tool, is_dry_run } => {
                let mut opened = Opened::read(library, &level, key)?;
                if is_dry_run && let Some(opened) = Arc::get_mut(&mut opened) {
                    opened.locked = Some("this is a dry run".into());
                }
                EditorMsg::Opened(Sitting::of(library, nothing_edited(opened, tool)?, None, None)?)
            }
            Self::FindDrafts(search) => EditorMsg::Drafts(draft::abandoned(&root.path)?, search),
            Self::Reopen(path) => {
                let (file, save, typing) = draft::reopen(library, &path)?;
                EditorMsg::Opened(Sitting::of(library, save, typing, Some(file))?)
            }
            Self::WriteDraft { job, .. } if job.is_cancelled() => EditorMsg::Drafted(Ok(())),
            Self::WriteDraft { file, save, typing, time, .. } => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                EditorMsg::Drafted(draft::write(&mut file, &root.path, &save, typing, time))
            }
            Self::ClearDraft(file) => EditorMsg::Drafted(file.lock().unwrap_or_else(PoisonError::into_inner).clear()),
            Self::Save(save, then) => EditorMsg::Saved(Box::new(commit(library, save)), then),
            Self::Discard(save) => {
                let taken_back = save.take_back(&session::settled(root, library.clock)?)?;
                EditorMsg::Discarded(save.opened.path(), taken_back)
            }
            Self::TakeBack(mut edit, ended) => match edit.take_back(ended)? {
                Returned::Ready(save) if save.has_conflict(library) => EditorMsg::BackInConflict(edit, save),
                returned => EditorMsg::BackFromOutside(edit, returned),
            },
        })
    }
}

/// Raw data can be looked at even where it cannot be changed. A form cannot.
fn nothing_edited(opened: Arc<Opened>, tool: Tool) -> Result<Save> {
    if tool != Tool::Form {
        return Ok(Save::new(opened, Amendment::Values(Vec::new())));
    }
    if let Some(reason) = &opened.locked {
        return Err(Error::refused(format!("{} cannot be edited: {reason}", opened.level.name())));
    }
    Ok(Save::new(opened, Amendment::Details(Details::default())))
}

fn commit(library: &Library, mut save: Save) -> Result<Option<Save>> {
    match save.commit(&session::settled(&library.root, library.clock)?)? {
        Committed::Saved => Ok(Some(save)),
        Committed::ChangedOnDisk => Ok(None),
    }
}
