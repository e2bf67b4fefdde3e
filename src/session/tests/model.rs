//! A random walk over several levels in two roots that share a backup disk, held to a model of what must be kept.
//!
//! Every save writes a mark of its own into the level file, so any copy shows whose it is.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use proptest::prelude::*;
use proptest::sample::Index;

use super::super::*;
use crate::base::clock::{Clock, Time};
use crate::codec::delta::Effort;
use crate::codec::{Format, Style};
use crate::disk::Progress;
use crate::history::doubt::Doubt;
use crate::history::{Snapshot, ring_folders};
use crate::library::{Library, Root, Target};
use crate::ops::{Backup, Convert, Prune, Purpose, Rename, Repair, Restore, undo, *};
use crate::query::Subject;
use crate::session::versions;
use crate::testing::files::{Files, contents, level_json, map_json, metadata_json, plain_json};
use crate::testing::seeded;

/// A save: the level that it was made in, and its number.
type Mark = (usize, usize);

#[derive(Clone, Copy, Debug)]
enum Step {
    Create,
    Save,
    WatchedSave,
    Damage,
    CopyByHand,
    RenameByHand,
    DeleteByHand,
    Autosave,
    AutosaveUnderAWrongClock,
    Backup,
    BackupHere,
    LabelledBackup,
    Convert,
    Edit,
    Repair,
    Restore,
    RestoreAnyOwn,
    RestoreVersion,
    Label,
    Delete,
    BringBack,
    Rename,
    Copy,
    Tidy,
    Prune,
    Accept,
    Undo,
}

#[rustfmt::skip]
const STEPS: &[Step] = {
    use Step::*;
    &[
        Create, Create, Save, Save, Save, Damage, Damage, CopyByHand, RenameByHand, DeleteByHand, Autosave, Autosave,
        AutosaveUnderAWrongClock, Backup, Backup, BackupHere, LabelledBackup, Convert, Edit, Repair, Repair, Repair, Restore,
        RestoreAnyOwn, Delete, Delete, BringBack, Rename, Copy, Tidy, Prune, Prune, Accept, Undo, Undo,
        WatchedSave, WatchedSave, WatchedSave, RestoreVersion, RestoreVersion, Label,
    ]
};

/// Few, so that they change hands often. The game's levels have ids; the others do not.
const NAMES: [&str; 5] = ["game1", "game2", "plain1", "plain2", "map.json"];

fn mark_in(bytes: &[u8]) -> Option<Mark> {
    let start = memchr::memmem::find(bytes, b"<<")? + 2;
    let end = start + memchr::memmem::find(&bytes[start..], b">>")?;
    let (level, save) = str::from_utf8(&bytes[start..end]).ok()?.split_once('.')?;
    Some((level.parse().ok()?, save.parse().ok()?))
}

/// Of a level or a snapshot, whether it is a file or a folder.
fn mark_at(path: &Path) -> Option<Mark> {
    if path.is_file() {
        return mark_in(&std::fs::read(path).ok()?);
    }
    let is_main = |name: &String| name.ends_with(".json") && name != "metadata.json" || name == "level.blob";
    contents(path).into_iter().filter(|(name, _)| is_main(name)).find_map(|(_, bytes)| mark_in(&bytes?))
}

fn mark_of(snapshot: &Snapshot) -> Option<Mark> {
    match &snapshot.version {
        Some(version) => mark_in(version.bundle().expect("a version that is listed reads").tar()),
        None => mark_at(&snapshot.path),
    }
}

struct World {
    roots: [Files; 2],
    time: Time,
    saves: usize,
    /// For each level that there has ever been, the saves of others that it was copied from.
    inherited: Vec<BTreeSet<Mark>>,
    all_marks: BTreeSet<Mark>,
    /// Which level lies where.
    places: BTreeMap<PathBuf, usize>,
    /// For each root, what must stay restorable for good.
    promised: [BTreeSet<Mark>; 2],
    /// What must stay until its level has a newer backup.
    last_backups: [BTreeMap<usize, Mark>; 2],
}

impl World {
    fn new() -> Self {
        let roots = [Files::empty(), Files::empty()];
        std::fs::create_dir(roots[0].temp.path().join("disk")).unwrap();
        let (inherited, all_marks, places, promised, last_backups) = Default::default();
        let time = "2040-01-01T00:00:00Z".parse().unwrap();
        let mut world = Self { roots, time, saves: 0, inherited, all_marks, places, promised, last_backups };
        for (root, name) in (0..2).flat_map(|root| [0, 2, 4].map(|name| (root, NAMES[name]))) {
            world.create(root, name);
        }
        world
    }

    fn disk(&self) -> PathBuf {
        self.roots[0].temp.path().join("disk")
    }

    fn scan_at(&self, root: usize, time: Time) -> Library {
        let root = Root { backup_to: Some(self.disk()), ..Root::at(&self.roots[root].root).unwrap() };
        Library::scan(&root, Clock::stopped_at(&time.to_rfc3339())).unwrap()
    }

    fn create(&mut self, root: usize, name: &str) {
        let (files, level) = (&self.roots[root], self.inherited.len());
        let path = files.path("levels").join(name);
        if path.exists() {
            return;
        }
        if name.starts_with("game") {
            files.write(&format!("levels/{name}/metadata.json"), metadata_json(&level.to_string()).to_string());
            files.write(&format!("levels/{name}/song.ogg"), "la");
        } else if name.starts_with("plain") {
            files.write(&format!("levels/{name}/metadata.json"), "{}");
        }
        self.inherited.push(BTreeSet::new());
        self.places.insert(path.clone(), level);
        self.save(&path);
    }

    /// As its editor would: in JSON, whatever was there.
    fn write(path: &Path, text: &str) {
        if path.extension().is_some() {
            return std::fs::write(path, text).unwrap();
        }
        let _ = std::fs::remove_file(path.join("level.blob"));
        std::fs::write(path.join("level.json"), text).unwrap();
    }

    fn save(&mut self, path: &Path) {
        self.saves += 1;
        let mark = (self.places[path], self.saves);
        self.all_marks.insert(mark);
        let word = format!("<<{}.{}>>", mark.0, mark.1);
        Self::write(
            path,
            &match &crate::base::text::file_name(path)[..3] {
                "gam" => level_json(2).replace("bullet 1", &word),
                "pla" => plain_json(&word),
                _ => map_json(&word),
            },
        );
    }

    fn may_hold(&self, level: usize, mark: Mark) -> bool {
        mark.0 == level || self.inherited[level].contains(&mark)
    }

    /// From here on, the copy at `path` is a level of its own.
    fn branch(&mut self, original: usize, path: &Path) {
        self.inherited.push(self.all_marks.iter().copied().filter(|mark| self.may_hold(original, *mark)).collect());
        self.places.insert(path.to_owned(), self.inherited.len() - 1);
        self.save(path);
    }

    fn take(&mut self, step: Step, root: usize, pick: Index) -> std::result::Result<(), TestCaseError> {
        self.time += TimeDelta::hours(5);
        let is_wrong = matches!(step, Step::AutosaveUnderAWrongClock);
        let library = self.scan_at(root, self.time + TimeDelta::days(if is_wrong { 3650 } else { 0 }));
        if library.levels.is_empty() || matches!(step, Step::Create) {
            self.create(root, NAMES[pick.index(NAMES.len())]);
            return Ok(());
        }
        let listed = pick.get(&library.levels);
        let (path, levels) = (listed.path.clone(), vec![listed.path.clone()]);
        let (level, mark) = (self.places[&path], mark_at(&path));
        let fresh = path.with_file_name(format!("{}-{}", &listed.folder()[..3], self.time.timestamp()));
        // What happens by hand to a level with no id, or to one of two with the same, leaves no trace to go by.
        let is_known_by_id = listed.id.is_some() && !library.shares_ring(&listed.owner());
        let backup = |here, label| Request::Backup(Backup { levels: levels.clone(), here, label, ..Backup::default() });
        let restore =
            |target, snapshot| Request::Restore(Restore { targets: vec![target], snapshot, ..Restore::default() });
        let request = match step {
            Step::Save => {
                self.save(&path);
                return Ok(());
            }
            Step::WatchedSave => {
                self.save(&path);
                let library = self.scan_at(root, self.time);
                versions::keep(&library, &path, Effort::Quick, &mut Default::default()).unwrap();
                self.promised[root].extend(mark_at(&path));
                return self.check(root, &[]);
            }
            Step::Damage => {
                Self::write(&path, "{\"zones\":\0\0\0");
                return Ok(());
            }
            Step::CopyByHand if path.is_dir() => {
                self.roots[root].duplicate(path.to_str().unwrap(), fresh.to_str().unwrap());
                self.branch(level, &fresh);
                return Ok(());
            }
            Step::RenameByHand | Step::DeleteByHand if is_known_by_id => {
                self.places.remove(&path);
                if matches!(step, Step::DeleteByHand) {
                    return Ok(std::fs::remove_dir_all(&path)?);
                }
                self.places.insert(fresh.clone(), level);
                return Ok(std::fs::rename(&path, fresh)?);
            }
            Step::Create | Step::CopyByHand | Step::RenameByHand | Step::DeleteByHand => return Ok(()),
            Step::Autosave | Step::AutosaveUnderAWrongClock => Request::Autosave(levels),
            Step::Backup => backup(false, None),
            Step::BackupHere => backup(true, None),
            Step::LabelledBackup => backup(false, Some("keep".into())),
            Step::Convert => Request::Convert(Convert { levels, to: Format::Blob, only: None, style: Style::Compact }),
            Step::Edit => Request::Edit(Edit { levels, add_tags: vec![self.time.to_string()], ..Edit::default() }),
            Step::Repair => Request::Repair(Repair { levels, named: true, ..Repair::default() }),
            Step::Restore => restore(Target::Level(path.clone()), None),
            Step::RestoreAnyOwn => {
                let mut own = library.snapshots(listed, &library.store).unwrap();
                own.retain(|snapshot| matches!(snapshot.doubt, None | Some(Doubt::Undone)));
                restore(Target::Level(path.clone()), own.pop())
            }
            Step::RestoreVersion | Step::Label => {
                let mut own = library.versions(listed, &library.store).unwrap();
                own.retain(|version| version.doubt.is_none());
                if own.is_empty() {
                    return Ok(());
                }
                let target = Target::Level(path.clone());
                let snapshot = pick.get(&own).clone();
                match step {
                    Step::Label => Request::Label(Label { target, snapshot, text: format!("label {}", self.saves) }),
                    _ => restore(target, Some(snapshot)),
                }
            }
            Step::Delete if library.shares_ring(&listed.owner()) => return Ok(()),
            Step::Delete => Request::Delete(levels),
            Step::BringBack => match &library.gone(&library.store).unwrap()[..] {
                [] => return Ok(()),
                all => restore(Target::Gone(pick.get(all).clone()), None),
            },
            Step::Rename => {
                let folder = format!("{}{}", &listed.folder()[..3], ["e1", "e2", "in1", "in2"][self.saves % 4]);
                Request::Rename(Rename { level: path.clone(), folder })
            }
            Step::Copy => Request::Copy(Copy { level: path.clone(), name: None, to: None, purpose: Purpose::Copy }),
            Step::Tidy => Request::Tidy(levels),
            Step::Prune => {
                let from = self.saves.is_multiple_of(2).then(|| self.disk());
                Request::Prune(Prune { targets: vec![Target::Level(path.clone())], from, ..Prune::default() })
            }
            Step::Accept => Request::Accept(levels),
            Step::Undo => Request::Undo(undo::Reach::Newest),
        };
        let live_before: Vec<_> = library.levels.iter().filter_map(|level| mark_at(&level.path)).collect();
        let progress = Progress::default();
        let Ok(proposal) = propose(&library, &request, &progress) else { return Ok(()) };
        let report = run(&library, &request, &proposal.plan, &progress);
        let mut taken = report.changes.iter().flat_map(|change| &change.snapshots);
        if taken.any(|snapshot| !snapshot.starts_with(ring_folders::PREFIX)) {
            self.last_backups[root].remove(&level);
        }
        let copied = if report.has_failures() { None } else { mark };
        match (step, copied) {
            (Step::Autosave | Step::LabelledBackup | Step::Delete, Some(mark)) => _ = self.promised[root].insert(mark),
            (Step::Backup | Step::BackupHere, Some(mark)) => _ = self.last_backups[root].insert(level, mark),
            _ => {}
        }
        self.follow(root, matches!(step, Step::Copy).then_some(level));
        self.check(root, &live_before).map_err(|error| TestCaseError::fail(format!("{step:?}: {error}\n{report:#?}")))
    }

    /// Learns where a command has moved levels, or brought them back.
    fn follow(&mut self, root: usize, copied: Option<usize>) {
        let folder = self.roots[root].path("levels");
        let left = self.places.extract_if(.., |path, _| path.starts_with(&folder) && !path.exists()).last();
        for path in self.roots[root].names("levels").iter().map(|name| folder.join(name)) {
            match (copied, &left, mark_at(&path)) {
                _ if self.places.contains_key(&path) => {}
                (Some(original), ..) => self.branch(original, &path),
                (_, Some((_, renamed)), _) => _ = self.places.insert(path, *renamed),
                // Which level came back, its content cannot always say. It may hold whatever that has descended from.
                (_, _, mark) => {
                    let kin: Vec<_> = (0..self.inherited.len())
                        .filter(|level| mark.is_none_or(|mark| self.may_hold(*level, mark)))
                        .collect();
                    let marks = self
                        .all_marks
                        .iter()
                        .copied()
                        .filter(|mark| kin.iter().any(|level| self.may_hold(*level, *mark)));
                    self.inherited.push(marks.collect());
                    self.places.insert(path, self.inherited.len() - 1);
                }
            }
        }
    }

    fn check(&self, changed_root: usize, live_before: &[Mark]) -> std::result::Result<(), TestCaseError> {
        for (path, level) in &self.places {
            prop_assert!(
                mark_at(path).is_none_or(|mark| self.may_hold(*level, mark)),
                "{path:?} holds another's content"
            );
        }
        for root in 0..2 {
            let library = self.scan_at(root, self.time);
            let mut targets: Vec<_> = library.paths().into_iter().map(Target::Level).collect();
            targets.extend(library.gone(&library.store).unwrap().into_iter().map(Target::Gone));
            let mut wanted: BTreeSet<_> =
                self.promised[root].iter().chain(self.last_backups[root].values()).copied().collect();
            if root == changed_root {
                let is_live = |mark: &Mark| library.levels.iter().any(|level| mark_at(&level.path) == Some(*mark));
                wanted.extend(live_before.iter().filter(|mark| !is_live(mark)));
            }
            for target in targets {
                let Subject { snapshots, versions, .. } = Subject::of(&library, &target, &library.store).unwrap();
                if let Target::Level(path) = &target {
                    for mark in versions.iter().filter(|version| version.doubt.is_none()).filter_map(mark_of) {
                        prop_assert!(self.may_hold(self.places[path], mark), "{path:?} is offered another's version");
                    }
                }
                for snapshot in snapshots.into_iter().chain(versions) {
                    let Some(mark) = mark_of(&snapshot).filter(|mark| wanted.contains(mark)) else { continue };
                    let restore =
                        Restore { targets: vec![target.clone()], snapshot: Some(snapshot), ..Restore::default() };
                    let plan = propose(&library, &Request::Restore(restore), &Progress::default()).unwrap().plan;
                    if plan.changes[0].refusal.is_none() {
                        wanted.remove(&mark);
                    }
                }
            }
            prop_assert!(wanted.is_empty(), "{wanted:?} cannot be restored in root {root}");
        }
        Ok(())
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 300, ..seeded(std::env::var("LEVELKEEP_WALKS").map_or(40, |walks| walks.parse().unwrap())) })]

    #[test]
    fn whatever_happens_each_kept_state_can_be_restored_and_no_level_holds_anothers(
        walk in prop::collection::vec((prop::sample::select(STEPS), prop::bool::weighted(0.25), any::<Index>()), 1..70)
    ) {
        let mut world = World::new();
        for (step, is_in_second_root, pick) in walk {
            world.take(step, is_in_second_root.into(), pick)?;
        }
    }
}
