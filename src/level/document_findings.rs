//! What is wrong with one document.

use std::fmt::Display;

use super::{Code, Document, Finding, Remedy, Role, State};
use crate::base::text;
use crate::codec::Fault;

impl Document {
    pub fn findings(&self) -> Vec<Finding> {
        const LEFT_ALONE: Remedy = Remedy::Advice("It is left as it is, and can still be backed up.");
        let (missing, unreadable, noun) = match self.role {
            Role::Level => (Code::LevelMissing, Code::LevelUnreadable, "level file"),
            Role::Metadata => (Code::MetadataMissing, Code::MetadataUnreadable, "metadata"),
            Role::Data => (Code::FileUnreadable, Code::FileUnreadable, "file"),
        };
        let mut findings = Vec::new();
        if let (None, Some((_, home))) = (self.file(), self.homes.first()) {
            let name = self.within.as_deref().map_or_else(|| text::file_name(home).into_owned(), text::slashed);
            findings.push(Finding::new(missing, name, format!("the {noun} is missing"), Remedy::Repair));
        }
        for (index, file) in self.files.iter().enumerate() {
            let mut add = |code, cause: &dyn Display, remedy| {
                findings.push(Finding::new(code, self.name_of(file), cause.to_string(), remedy))
            };
            if index > 0 {
                let cause = format!("it lies beside {}, which is the one that the game reads", self.files[0].name());
                add(Code::BothFormats, &cause, Remedy::Repair);
            } else if let Some(right) = self.right_name_for(file) {
                add(Code::WrongName, &format!("it should be called {}", text::file_name(&right)), Remedy::Repair);
            }
            match &file.state {
                State::Faulty(Fault::Unavailable(cause)) => {
                    add(Code::Unavailable, cause, Remedy::Advice("Make the file readable, then check again."));
                }
                _ if index > 0 => {}
                State::Faulty(Fault::Damaged(cause)) if file.has_conflict_markers => {
                    add(unreadable, cause, Remedy::MergeSides)
                }
                State::Faulty(Fault::Damaged(cause)) => add(unreadable, cause, Remedy::Repair),
                State::Faulty(Fault::DamagedPicture(cause)) => add(Code::ImageUnreadable, cause, Remedy::Repair),
                State::Faulty(Fault::NotUnderstood(cause)) => add(Code::NotUnderstood, cause, LEFT_ALONE),
                State::Faulty(Fault::WrongValue(cause)) => add(Code::NotUnderstood, cause, Remedy::Restore),
                State::Faulty(Fault::Newer(cause)) => add(Code::NewerGeneration, cause, LEFT_ALONE),
                State::Protected => add(Code::Protected, &"the level file is encrypted", Remedy::Unlock),
                State::Whole if file.is_encrypted => {
                    add(Code::Protected, &"the level file is encrypted", Remedy::Advice("The password opens it."));
                }
                State::Unread | State::Whole => {}
            }
        }
        findings.extend(self.conflicts.iter().map(|copy| {
            let cause = format!("a sync tool or a browser left this second copy of the {noun}");
            Finding::new(Code::ConflictCopy, self.name_of(copy), cause, Remedy::MergeCopy(copy.name()))
        }));
        findings
    }
}
