//! Saving an editor's work: in the document's own format, only if it loads, and never over a change unasked.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Amendment, Opened, details};
use crate::base::error::{Error, Result};
use crate::base::{names, text};
use crate::codec::{Format, Style};
use crate::disk::look::Hash;
use crate::disk::{Action, Change, Expectation, Plan, Undo, Verb};
use crate::level::{Code, DocumentFile, Role};
use crate::library::{Level, Library};
use crate::ops::Planner;
use crate::ops::steps::replace::{self, Replacement};

#[derive(Clone, Debug)]
pub struct Save {
    pub opened: Arc<Opened>,
    pub amendment: Amendment,
    /// The file as the editor last saw it or left it.
    pub expected: Hash,
    pub on_conflict: OnConflict,
    /// The journal entry of this sitting's last save.
    pub continues: Option<String>,
    /// An outside editor's file, which goes once it is saved.
    pub scratch: Option<PathBuf>,
    /// The conflict copy that the last save went to, in place of the document.
    pub went_beside: Option<String>,
}

/// What to do if someone else has changed the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnConflict {
    Refuse,
    /// Theirs is kept in the journal, and a level file in the ring too.
    Overwrite,
    /// Ours goes beside it, as a conflict copy.
    Beside,
}

pub fn plan(planner: &Planner, request: &Save) -> Result<Plan> {
    let changes = planner.each_level(&[request.opened.path()], |level| Ok(change(planner, request, level)?.0))?;
    Ok(planner.plan(Verb::Edit, changes))
}

impl Save {
    pub fn new(opened: Arc<Opened>, amendment: Amendment) -> Self {
        Self {
            expected: opened.hash,
            opened,
            amendment,
            on_conflict: OnConflict::Refuse,
            continues: None,
            scratch: None,
            went_beside: None,
        }
    }

    /// The hash of the document's file as it is now.
    pub fn on_disk(&self, library: &Library) -> Option<Hash> {
        let path = &self.opened.level.path;
        let key = &self.opened.key;
        if self.opened.is_encrypted {
            clear_hash(library.open(path).reading.file(key)?, key.role)
        } else {
            Hash::of_file(&library.level_at(path)?.reading.file(key)?.path).ok()
        }
    }

    /// Whether the file is no longer as the editor last saw it or left it.
    pub fn has_conflict(&self, library: &Library) -> bool {
        self.on_disk(library) != Some(self.expected)
    }

    /// The file's new bytes, and a summary. Whatever else the amendment takes is a step of `change`.
    pub fn result(&self, level: &Level, change: &mut Change) -> Result<(Vec<u8>, String)> {
        let opened = &self.opened;
        let name = self.opened.file_name();
        let refuse = |cause: String| Error::refused(format!("{name} would not load: {cause}"));
        let (json, summary) = match &self.amendment {
            Amendment::Details(details) => {
                let edits =
                    details.card_edits(level, &opened.card.clone().unwrap_or_default(), &opened.settings, change)?;
                return Ok((replace::edited_metadata(opened.kind(), &opened.bytes, &edits)?, details::summary(&edits)));
            }
            Amendment::Values(values) => {
                let index = opened.index().ok_or_else(|| refuse("it has no tree".into()))?;
                let placed = values.iter().map(|(route, value)| Some((index.follow(route)?, value.clone())));
                let placed =
                    placed.collect::<Option<_>>().ok_or_else(|| refuse("an edited value is not in it".into()))?;
                (index.with_values(&placed), format!("Change {} in {name}", text::count(values.len(), "value")))
            }
            Amendment::Text(splices) => {
                let mut text = opened.bytes.clone();
                for splice in splices.iter() {
                    splice.apply(&mut text);
                }
                (text, format!("Edit {name} as text"))
            }
            Amendment::Whole(json) => (json.to_vec(), format!("Edit {name} in an outside editor")),
        };
        let content = opened.kind().read(opened.key.role, Format::Json, json[..].into()).map_err(|fault| {
            Error::Faulty { message: format!("{name} would not load: {fault}"), position: fault.cause().position }
        })?;
        match (opened.format, content.obstacle()) {
            (Format::Json, _) => Ok((json, summary)),
            (Format::Blob, None) => Ok((content.to_bytes(Format::Blob, Style::Compact), summary)),
            (Format::Blob, Some(obstacle)) => {
                Err(Error::refused(format!("{obstacle}, and a blob has no room for that")))
            }
        }
    }
}

/// The same bytes encrypt differently each time, so a sitting goes by what they decrypt to.
fn clear_hash(file: &DocumentFile, role: Role) -> Option<Hash> {
    if file.password.is_some() { replace::bytes_of(file, role).ok().map(|clear| Hash::of(&clear)) } else { file.hash }
}

/// With the hash that the file then has.
pub fn change(planner: &Planner, request: &Save, level: &Level) -> Result<(Change, Hash)> {
    let Save { opened, expected, on_conflict, .. } = request;
    if let Some(reason) = &opened.locked {
        return Err(Error::refused(format!("{} cannot be changed: {reason}", opened.file_name())));
    }
    level.refuse_if(&[Code::ReadOnly])?;
    let document = match level.reading.document(&opened.key) {
        Some(document) if level.path.exists() => document,
        _ => return Err(Error::refused(format!("{} is no longer there", level.path.display()))),
    };
    let mut change = Change::new(&level.path, "");
    let on_disk = document.file().and_then(|file| clear_hash(file, opened.key.role));
    let (bytes, summary) = request.result(level, &mut change)?;
    let hash = Hash::of(&bytes);
    let is_new = on_disk != Some(hash);
    let is_as_expected = on_disk == Some(*expected);
    let producer = replace::verbatim(opened.kind(), opened.key.role, opened.format, replace::given(bytes));
    change.summary = summary;
    match on_conflict {
        _ if !is_new => {}
        OnConflict::Refuse if !is_as_expected => {
            return Err(Error::refused(format!(
                "{} has changed on disk since it was opened, and was not overwritten",
                opened.file_name()
            )));
        }
        OnConflict::Beside if level.is_protected() && opened.key.role == Role::Level => {
            return Err(Error::refused("a conflict copy of a protected level would be a clear one"));
        }
        OnConflict::Beside => {
            let time = planner.library.clock.local(planner.library.clock.now()).naive_local();
            let path = names::conflict_copy(&document.home(opened.format, false).unwrap_or_default(), time);
            let name = text::file_name(&path).into_owned();
            change.summary = format!("Keep the edit beside {}, as a conflict copy", opened.file_name());
            change.expects.push(Expectation::Absent(path.clone()));
            change.step(format!("Write {name}"), Action::Write { path, producer, succeeds: None });
        }
        _ => replace::replace(
            &mut change,
            planner.library,
            level,
            document,
            Replacement::new(opened.format, producer, "with the edit"),
        )?,
    }
    if is_as_expected && let Some(entry) = request.continues.clone() {
        change.undo = Undo::With(entry);
    }
    if !change.has_work() {
        change.summary = "Nothing to change".into();
    }
    planner.warn_if_open(level, &mut change);
    Ok((change, hash))
}
