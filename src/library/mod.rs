//! The levels of one root: finding them, naming one, and what only shows across levels.

mod choosing;
mod contents;
mod elsewhere;
mod filter;
mod fit;
mod gone;
mod hindsight;
mod identity;
pub mod known_roots;
mod level;
mod lost_id;
mod memory;
mod moves;
mod naming;
mod no_metadata;
mod past;
mod peers;
mod picking;
mod read_only;
mod real_places;
mod root;
mod root_layout;
mod scan;
mod sort;
pub mod stars;
mod target;
mod user_kinds;
mod versions;
pub mod watcher;
mod words;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::base::clock::Clock;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::disk::{self, LateSave, Leftover, Verb};

use crate::history::{Snapshot, Store};
use crate::kinds;
use crate::level::{
    Code, Depth, DocumentFile, Finding, Kind, LevelId, OtherFolder, Remedy, Role, Severity, State, conflict,
};

use memory::Memory;

pub use contents::is_never_unused;
pub use elsewhere::{root_for_rebuilding, store_in};
pub use filter::{Filter, Needs, completions};
pub use gone::Gone;
pub use identity::{absolute, is_same};
pub use level::{Copies, Level};
pub use memory::Link;
pub use picking::Past;
pub use read_only::ReadOnly;
pub use real_places::RealPlaces;
pub use root::{NoRoot, Root, Start};
pub use root_layout::{LEVELS_FOLDER, RootLayout};
pub use scan::{Skipped, glimpse};
pub use sort::Sort;
pub use target::Target;
pub use user_kinds::UserKinds;

/// A root as one scan saw it. Making one reads names, sizes and metadata only.
#[derive(Debug)]
pub struct Library {
    pub root: Root,
    pub clock: Clock,
    pub store: Store,
    /// In the order of their paths.
    pub levels: Vec<Level>,
    pub skipped: Vec<Skipped>,
    /// The changes that a crash cut off: the level, and what was being done to it.
    pub interrupted: Vec<(PathBuf, Verb)>,
    /// A crash left staging files.
    pub has_litter: bool,
    /// Saves into a file that a change had already replaced.
    pub late_saves: Vec<LateSave>,
    holders: HashMap<LevelId, Vec<usize>>,
    /// For each level whose kind has checks across levels, what those found.
    across: OnceLock<HashMap<PathBuf, Vec<Finding>>>,
    memory: Memory,
}

impl Library {
    pub fn scan(root: &Root, clock: Clock) -> Result<Self> {
        Self::scan_to(Depth::Card, root, clock)
    }

    pub fn scan_to(depth: Depth, root: &Root, clock: Clock) -> Result<Self> {
        // A watcher goes on with the kinds that it has. Each command names the mistake.
        let _ = root.read_kinds();
        let store = Store::new(&root.path, &root.snapshots_home(), clock).beside_levels(&root.levels);
        let (levels, skipped) = scan::levels(root, &store, depth)?;
        let mut library = Self {
            root: root.clone(),
            clock,
            store,
            levels,
            skipped,
            interrupted: Vec::new(),
            has_litter: false,
            late_saves: Vec::new(),
            holders: HashMap::default(),
            across: OnceLock::new(),
            memory: Memory::default(),
        };
        library.add_leftovers();
        library.guess_kinds();
        library.holders.reserve(library.levels.len());
        for (index, level) in library.levels.iter().enumerate() {
            if let Some(id) = level.id_in_use() {
                library.holders.entry(id.clone()).or_default().push(index);
            }
        }
        library.note_namesakes();
        library.note_stars();
        library.note_former_names();
        let judge = |level| (library.findings_across(level), library.needs_no_metadata(level));
        let judged: Vec<_> = library.levels.par_iter().map(judge).collect();
        library.levels.par_iter_mut().zip(judged).for_each(|(level, (across, needs_no_metadata))| {
            protect_if_synced(level, root);
            level.add_findings(across);
            if needs_no_metadata {
                level.let_do_without_metadata();
            }
        });
        Ok(library)
    }

    fn add_leftovers(&mut self) {
        // State that cannot be read hides no level, and the next change will name it.
        for leftover in disk::leftovers(&self.root.path).unwrap_or_default() {
            match leftover {
                Leftover::Interrupted(record) if record.batch.is_some() => {
                    self.interrupted.push((record.level.under(&self.root.path), record.verb));
                }
                _ => self.has_litter = true,
            }
        }
        self.late_saves = disk::late_saves(&self.root.path);
        self.late_saves.retain(|save| save.document.parent().is_some_and(Path::is_dir));
        for (path, _) in &self.interrupted {
            // Between two renames the folder itself is away.
            if let Err(index) = self.levels.binary_search_by(|level| level.path.cmp(path)) {
                self.levels.insert(index, Level::absent(path).lying_in(&self.root.levels));
            }
        }
    }

    /// A list that does not read hides no level, and `star` names the fault.
    fn note_stars(&mut self) {
        let Some(stars) = stars::Stars::read(&self.root.path).ok().filter(|stars| !stars.is_empty()) else { return };
        let starred: Vec<_> = self.levels.par_iter().map(|level| stars.has(&self.as_starred(level))).collect();
        for (level, is_starred) in self.levels.iter_mut().zip(starred) {
            level.is_starred = is_starred;
        }
    }

    fn guess_kinds(&mut self) {
        let is_unknown = |level: &Level| !level.kind_is_known && level.findings.iter().any(is_lost_metadata);
        if !self.levels.iter().any(is_unknown) {
            return;
        }
        let usual = self.likely_kind();
        for level in self.levels.iter_mut().filter(|level| is_unknown(level)) {
            *level = level.read_again(Depth::Card, &[], || usual);
        }
    }

    /// What a folder here is taken for when nothing tells. A described kind always shows.
    fn likely_kind(&self) -> &'static Kind {
        Some(self.usual_kind()).filter(|kind| kind.has_defaults()).unwrap_or(kinds::fallback())
    }

    /// The kind that most levels here are.
    pub fn usual_kind(&self) -> &'static Kind {
        let share =
            |kind: &&Kind| self.levels.iter().filter(|level| level.kind_is_known && level.kind() == *kind).count();
        kinds::all().rev().max_by_key(share).unwrap_or(kinds::fallback())
    }

    pub fn level_at(&self, path: &Path) -> Option<&Level> {
        self.levels.binary_search_by(|level| level.path.as_path().cmp(path)).ok().map(|index| &self.levels[index])
    }

    /// A level as the scan saw it, for work that does not look inside the level file.
    pub fn listed(&self, path: &Path) -> Level {
        self.level_at(path).cloned().unwrap_or_else(|| self.check(path))
    }

    /// The metadata of a few levels of this kind, to model a default on.
    pub fn some_metadata(&self, kind: &'static Kind) -> Vec<std::sync::Arc<crate::codec::Content>> {
        const FEW: usize = 16;
        let alike = self.levels.iter().filter(|level| level.kind() == kind);
        let files = alike.filter_map(|level| level.reading.file(Role::Metadata).filter(|file| file.is_sound()));
        files.filter_map(|file| kinds::read_file(&file.path, Role::Metadata, Some(kind)).0.content).take(FEW).collect()
    }

    /// Where one of the root's other folders is, or would be; unless a level has that name.
    pub fn path_of(&self, other: &OtherFolder) -> Option<PathBuf> {
        Some(self.root.path.join(other.name)).filter(|path| self.level_at(path).is_none())
    }

    pub fn other_folder_at(&self, path: &Path) -> Option<&'static OtherFolder> {
        kinds::other_folders().find(|other| path.ends_with(other.name) && self.path_of(other).as_deref() == Some(path))
    }

    /// Refuses a file that is encrypted and was not opened.
    pub fn require_unlocked(&self, file: &DocumentFile) -> Result<()> {
        let shown = file.path.strip_prefix(&self.root.levels).unwrap_or(&file.path).display();
        match file.state {
            State::Protected => Err(Error::locked(shown, &self.root.keyring.all())),
            _ => Ok(()),
        }
    }

    /// Of every level that the user means.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.levels.iter().filter(|level| self.root.covers(&level.path)).map(|level| level.path.clone()).collect()
    }

    /// The levels that a change at one of these paths may be of.
    pub fn levels_touched_by<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) -> BTreeSet<PathBuf> {
        let mut touched = BTreeSet::new();
        for path in paths {
            if let Some(level) = path.ancestors().find_map(|above| self.level_at(above)) {
                touched.insert(level.path.clone());
                continue;
            }
            let after = &self.levels[self.levels.partition_point(|level| level.path < *path)..];
            touched
                .extend(after.iter().take_while(|level| level.path.starts_with(path)).map(|level| level.path.clone()));
        }
        touched
    }

    /// The levels that have this id.
    pub fn holders(&self, id: &LevelId) -> impl Iterator<Item = &Level> {
        self.holders.get(id).into_iter().flatten().map(|&index| &self.levels[index])
    }

    pub fn ids(&self) -> Vec<&LevelId> {
        self.holders.keys().collect()
    }

    /// The levels other than the one at `path` that have `id`, and so share its ring.
    pub fn others_with(&self, id: Option<&LevelId>, path: &Path) -> Vec<&Level> {
        id.into_iter().flat_map(|id| self.holders(id)).filter(|other| other.path != path).collect()
    }

    /// For a level that is one file, and a sync tool's second copy of another: that one.
    pub fn original_of(&self, level: &Level) -> Option<&Level> {
        if level.kind().layout.has_media() {
            return None;
        }
        let (original, mark) = conflict::original_of(level.top(), &level.path)?;
        if mark == conflict::Mark::Certain { self.level_at(&original) } else { None }
    }

    fn findings_across(&self, level: &Level) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (_, verb) in self.interrupted.iter().filter(|(path, _)| *path == level.path) {
            findings.push(Finding::new(Code::Interrupted, "", format!("a crash cut off its {verb}"), Remedy::Repair));
        }
        for save in self.late_saves.iter().filter(|save| save.level == level.path) {
            let cause = "a program that had the old file open saved to it after it was replaced; that save is kept";
            findings.push(Finding::new(Code::ConflictCopy, text::file_name(&save.document), cause, Remedy::Repair));
        }
        if let Some(original) = self.original_of(level) {
            let cause = format!("a sync tool left this second copy of {}", original.title());
            findings.push(Finding::new(Code::ConflictCopy, "", cause, Remedy::MergeInto(original.called().word)));
        }
        if let Some(id) = level.id_in_use()
            && let Some(other) = self.holders(id).find(|other| other.path.as_os_str() != level.path.as_os_str())
        {
            let cause = format!("{} has the same id, and so the same autosaves and scores", other.title());
            let file = level.reading.file(level.kind().layout.card_role()).map(|file| file.name()).unwrap_or_default();
            findings.push(Finding::new(Code::DuplicateId, file, cause, Remedy::Repair));
        }
        findings
    }

    /// Reads the level at `path` again, whole. The result holds its parsed documents.
    pub fn open(&self, path: &Path) -> Level {
        let known = self.level_at(path);
        let by_snapshots = || {
            let history = self.all_history_of(&known?.owner()).ok()?;
            history.iter().filter(|snapshot| snapshot.is_own()).find_map(Snapshot::kind)
        };
        let guess = || by_snapshots().unwrap_or_else(|| self.likely_kind());
        let passwords = self.root.keyring.all();
        let mut level = match known {
            Some(known) => known.read_again(Depth::Whole, &passwords, guess),
            None => Level::examine(path, Depth::Whole, &passwords, guess).lying_in(&self.root.levels),
        };
        if self.needs_no_metadata(&level) {
            level.let_do_without_metadata();
        }
        self.name_lost_marker(&mut level);
        protect_if_synced(&mut level, &self.root);
        level.add_findings(self.findings_across(&level));
        self.add_files_that_once_loaded(&mut level);
        level
    }

    /// Like [`Library::open`], with the content checks, and keeping only what was learned.
    pub fn check(&self, path: &Path) -> Level {
        let mut level = self.open(path);
        level.inspect();
        self.offer_wanted_files(&mut level);
        self.compare_with_its_peers(&mut level);
        level.add_findings(Vec::from_iter(self.finding_if_shrunk(&level)));
        level.reading.release();
        level
    }

    /// Those that its own files show, the content checks included.
    pub fn errors_in(&self, path: &Path) -> impl Iterator<Item = Finding> + use<> {
        let mut level = self.open(path);
        if level.kind().layout.has(Role::Data) {
            level.inspect();
        }
        level.findings.into_iter().filter(|finding| finding.severity == Severity::Error)
    }

    pub fn check_all(&self, paths: &[PathBuf], progress: &disk::Progress) -> Result<Vec<Level>> {
        self.prepare_to_check(paths);
        progress.start(paths.len() as u64);
        let check = |path: &PathBuf| {
            progress.go_on()?;
            let level = self.check(path);
            progress.advance(1);
            Ok(level)
        };
        paths.par_iter().map(check).collect()
    }

    /// Says where it looked, what it skipped and what a level looks like.
    pub fn why_empty(&self) -> NoRoot {
        let skipped =
            self.skipped.iter().map(|one| format!("{} ({})", self.root.shown(&one.path), one.reason)).collect();
        let looked = self.root.looked.iter().cloned().chain([self.root.levels.clone()]).collect();
        NoRoot { looked, skipped }
    }
}

fn is_lost_metadata(finding: &Finding) -> bool {
    matches!(finding.code, Code::MetadataMissing | Code::MetadataUnreadable)
}

/// A level that its game's sync would overwrite is never changed in place.
pub(super) fn protect_if_synced(level: &mut Level, root: &Root) {
    if level.reading.is_synced && !root.is_mine && level.read_only.is_none() {
        level.read_only = Some(ReadOnly::Synced);
        level.findings.push(Finding::new(Code::ReadOnly, "", ReadOnly::Synced.cause(), Remedy::Fork));
    }
}
