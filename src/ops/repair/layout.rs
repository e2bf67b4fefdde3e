//! Repairs that move files and change none: `both-formats`, `wrong-name` and `nested-folder`.

use std::path::Path;

use super::Repairing;
use crate::base::error::{Error, IoContext, Result};
use crate::base::text;
use crate::disk::{Action, Expectation, look};
use crate::level::{self, Document, DocumentFile};
use crate::ops::steps::replace;

impl Repairing<'_> {
    /// Of a JSON file and a blob side by side, keeps the JSON if it is sound, else the blob.
    pub(super) fn keep_the_sound_twin(&mut self, document: &Document) -> Result<bool> {
        let [first, second, ..] = &document.files[..] else { return Ok(false) };
        let is_usable = |file: &DocumentFile| file.is_sound() && document.right_name_for(file).is_none();
        let (kept, other) = match (is_usable(first), is_usable(second)) {
            (true, _) => (first, second),
            // The user may still prefer a mended file or a snapshot.
            (false, true) if self.request.source_for(document).is_none() || !document.is_lost() => (second, first),
            (false, false) if first.is_sound() => (first, second),
            (false, _) => return Ok(false),
        };
        self.set_aside(document, kept, other)?;
        Ok(true)
    }

    fn set_aside(&mut self, document: &Document, kept: &DocumentFile, other: &DocumentFile) -> Result<()> {
        replace::expect_unchanged(&mut self.change, document);
        let is_same = kept.same_as(other);
        if is_same && !other.path.is_symlink() {
            replace::remove(&mut self.change, other);
        } else {
            let bak = replace::free_bak_name(&other.path)?;
            self.rename(&other.path, &bak);
        }
        let reason = match (is_same, other.is_damaged()) {
            (true, _) => "holds the same",
            (_, true) => "is damaged",
            _ => "differs",
        };
        self.done.push(format!("Keep {}; {} {reason}", kept.name(), other.name()));
        Ok(())
    }

    pub(super) fn give_its_right_name(&mut self, document: &Document) -> bool {
        let [file] = &document.files[..] else { return false };
        let Some(right) = document.right_name_for(file) else { return false };
        replace::expect_unchanged(&mut self.change, document);
        self.done.push(format!("Give {} its right name, {}", file.name(), text::file_name(&right)));
        self.rename(&file.path, &right);
        true
    }

    pub(super) fn rename(&mut self, from: &Path, to: &Path) {
        let [old, new] = [from, to].map(|path| path.strip_prefix(&self.level.path).unwrap_or(path).display());
        self.change.step(format!("Rename {old} to {new}"), Action::Rename { from: from.to_owned(), to: to.to_owned() });
    }

    pub(super) fn move_up(&mut self, inner: &Path) -> Result<()> {
        let outer = &self.level.path;
        self.change.expects.push(Expectation::Tree(crate::disk::tree::Tree::walk(inner, &[])?));
        for name in look::names_in(inner).doing("read", inner)? {
            let (from, to) = (inner.join(&name), outer.join(&name));
            if !look::is_taken(&to).doing("read", &to)? {
                self.rename(&from, &to);
            } else if level::is_clutter(&from) && from.is_file() {
                self.change.step(format!("Remove the second {}", name.display()), Action::Remove(from));
            } else {
                let (from, to) = (from.display(), to.display());
                return Err(Error::refused(format!(
                    "{from} cannot move up, since {to} is in the way. Rename one of them, then repair again"
                )));
            }
        }
        for folder in inner.ancestors().take_while(|folder| folder != outer) {
            self.change.step(
                format!("Remove the emptied folder {}", text::file_name(folder)),
                Action::RemoveIfEmpty(folder.to_owned()),
            );
        }
        self.done.push("Move the level up out of its inner folder".into());
        Ok(())
    }
}
