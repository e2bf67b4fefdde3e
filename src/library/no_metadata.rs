//! Many games write a level file and nothing else. Such a level lacks its metadata only if something shows that it had any.

use std::path::Path;

use foldhash::HashSet;

use super::{Level, Library};
use crate::codec::json::{self, Token};
use crate::disk::look;
use crate::history::versions::Scope;
use crate::history::{Snapshot, SnapshotType};
use crate::level::{Code, Finding, Remedy, Role, Severity};

/// Its first key, which is as good a sign of the program that wrote it as any.
fn likeness_of(level_file: &Path) -> Option<Vec<u8>> {
    let start = look::start_of(level_file, 256).ok()?;
    let start = json::without_bom(&start);
    json::tokens(start).find(|(token, _)| *token == Token::Text).map(|(_, span)| start[span].to_vec())
}

impl Library {
    /// Those of some levels that have metadata, of the kinds that can do without.
    fn likenesses_with_metadata(&self) -> HashSet<Vec<u8>> {
        const SOME: usize = 200;
        let whole = self
            .levels
            .iter()
            .filter(|level| level.kind().goes_by_folder() && level.reading.file(Role::Metadata).is_some());
        whole.take(SOME).filter_map(|level| likeness_of(&level.reading.file(Role::Level)?.path)).collect()
    }

    pub(super) fn needs_no_metadata(&self, level: &Level) -> bool {
        let Some(metadata) = level.reading.document(Role::Metadata) else { return false };
        if !level.kind().goes_by_folder()
            || level.finding(Code::MetadataMissing).is_none()
            || !metadata.conflicts.is_empty()
        {
            return false;
        }
        let neighbours = self.memory.likenesses.get_or_init(|| self.likenesses_with_metadata());
        let has_metadata = |snapshot: &Snapshot| match &snapshot.version {
            Some(version) => version.name().scope == Scope::Whole,
            None => {
                snapshot.snapshot_type == SnapshotType::Backup
                    && snapshot.path_of(&Role::Metadata.into(), level.kind()).is_some()
            }
        };
        let file = level.reading.file(Role::Level);
        if file.and_then(|file| likeness_of(&file.path)).is_some_and(|likeness| neighbours.contains(&likeness)) {
            return false;
        }
        let history = self.all_history_of(&self.owner_of(level)).unwrap_or_default();
        let mut own = history.iter().filter(|one| one.is_own()).peekable();
        let has_been_alone = file.is_some() || own.peek().is_some();
        has_been_alone && !own.any(has_metadata)
    }
}

impl Level {
    pub(super) fn let_do_without_metadata(&mut self) {
        let remedy = Remedy::Advice("If its game needs one, repair --using default writes it.");
        for finding in self.findings.iter_mut().filter(|finding| finding.code == Code::MetadataMissing) {
            let cause = "there is none, so the level goes by its folder's name";
            *finding = Finding::new(finding.code, &finding.file, cause, remedy.clone()).graded(Severity::Note);
        }
        self.add_findings(Vec::new());
    }
}
