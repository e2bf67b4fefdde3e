//! What must hold for every operation: a crash at any step, and undo after any run.

mod combining;
mod model;
mod races;
mod toy_kind;
mod versions;

use std::path::PathBuf;

use proptest::prelude::*;

use super::*;
use crate::base::clock::Clock;
use crate::codec::{Format, Style};
use crate::disk::Progress;
use crate::disk::faults::{self, Failure};
use crate::library::{Library, Root, Target};
use crate::ops::{Backup, Convert, Export, Import, Purpose, Rename, Repair, Report, Restore, undo, *};
use crate::query::{Subject, verify};
use crate::testing::files::{Files, contents, level_json};
use crate::testing::seeded;

fn scan(files: &Files) -> Library {
    Library::scan(&Root::at(&files.root).unwrap(), Clock::stopped_at("2026-12-25T12:00:00+01:00")).unwrap()
}

fn carry_out(files: &Files, request: &Request) -> Report {
    let (library, progress) = (scan(files), Progress::default());
    propose(&library, request, &progress)
        .map(|proposal| run(&library, request, &proposal.plan, &progress))
        .unwrap_or_default()
}

type Operation = fn(&Library, PathBuf) -> Request;

fn convert(level: PathBuf, to: Format) -> Request {
    Request::Convert(Convert { levels: vec![level], to, only: None, style: Style::Compact })
}

fn restore(library: &Library, level: PathBuf, is_backup: bool) -> Request {
    let mut snapshots = library.snapshots(&library.listed(&level), &library.store).unwrap().into_iter();
    let snapshot =
        snapshots.rfind(|snapshot| (snapshot.snapshot_type == crate::history::SnapshotType::Backup) == is_backup);
    Request::Restore(Restore { targets: vec![Target::Level(level)], snapshot, ..Restore::default() })
}

fn restore_version(library: &Library, level: PathBuf) -> Request {
    let snapshot = library.versions(&library.listed(&level), &library.store).unwrap().pop();
    Request::Restore(Restore { targets: vec![Target::Level(level)], snapshot, ..Restore::default() })
}

const REPAIR: Operation = |_, level| Request::Repair(Repair { levels: vec![level], named: true, ..Repair::default() });
const BACKUP: Operation = |_, level| Request::Backup(Backup { levels: vec![level], ..Backup::default() });

/// Each with the level that it has work to do on.
const OPERATIONS: &[(&str, Operation)] = &[
    ("damaged", REPAIR),
    ("nested", REPAIR),
    ("sound", |_, level| convert(level, Format::Blob)),
    ("sound", |library, level| restore(library, level, false)),
    ("sound", |library, level| restore(library, level, true)),
    ("sound", restore_version),
    ("project", restore_version),
    ("sound", BACKUP),
    ("sound", |library, level| {
        let theirs = library.root.path.with_file_name("theirs");
        Request::Merge(crate::ops::Merge::of(level, Some(crate::ops::merge::Other::Path(theirs))))
    }),
    ("sound", |_, level| Request::Tidy(vec![level])),
    ("sound", |_, level| Request::Rename(Rename { level, folder: "other".into() })),
    ("sound", |_, level| Request::Edit(Edit { levels: vec![level], add_tags: vec!["new".into()], ..Edit::default() })),
    ("sound", |_, level| Request::Delete(vec![level])),
    ("project", |library, level| restore(library, level, false)),
    ("project", |library, level| restore(library, level, true)),
];

fn fixture() -> Files {
    let files = Files::with_levels(&["sound", "damaged", "nested/inner"]);
    carry_out(&files, &BACKUP(&scan(&files), files.path("levels/sound")));
    carry_out(&files, &Request::Autosave(vec![files.path("levels/sound"), files.path("levels/damaged")]));
    files.write("levels/project/modinfo.json", "{}");
    files.write("levels/project/.git/HEAD", "old");
    carry_out(&files, &BACKUP(&scan(&files), files.path("levels/project")));
    carry_out(&files, &Request::Autosave(vec![files.path("levels/project")]));
    ["modinfo.json", "data/new.json", ".git/HEAD"]
        .iter()
        .for_each(|file| files.write(&format!("levels/project/{file}"), "{\"new\":1}"));
    files.write("levels/sound/level.json", level_json(5));
    files.write("levels/sound/art/new.png", "new");
    files.write("../theirs/level.json", level_json(3).replace("bullet 1", "theirs"));
    files.write("../theirs/more/theirs.png", "theirs");
    files.write("levels/damaged/level.json", [0; 40]);
    files.write("levels/damaged/metadata.json", files.read("levels/damaged/metadata.json").replace("]}}", "],}}"));
    files
}

fn assert_old_or_new_at_every_step(operations: &[(&str, Operation)], failure: Failure, lacks_exchange: bool) {
    for (index, (folder, operation)) in operations.iter().enumerate() {
        let request = |files: &Files| operation(&scan(files), files.path(&format!("levels/{folder}")));
        let unharmed = fixture();
        let old = unharmed.levels();
        assert!(carry_out(&unharmed, &request(&unharmed)).applied);
        let new = unharmed.levels();
        for calls in 0.. {
            let (files, mut report) = (fixture(), Report::default());
            let request = request(&files);
            if lacks_exchange {
                faults::take_exchange_from(&files.root);
            }
            if !faults::inject(&files.root, calls, failure, || report = carry_out(&files, &request)) {
                assert!(calls > 10);
                break;
            }
            let context = format!("operation {index}, call {calls}: {report:?}");
            if failure == Failure::DiskFull {
                assert!(files.levels() == *if report.applied { &new } else { &old }, "{context}");
            }
            // The crash may strike again while it is being cleared up.
            faults::inject(&files.root, calls % 7, failure, || drop(carry_out(&files, &Request::Settle)));
            assert!(!carry_out(&files, &Request::Settle).has_failures(), "{context}");
            assert!(files.levels() == new || (files.levels() == old && !report.applied), "{context}");
            assert_eq!(contents(&files.root).keys().find(|name| name.contains(".levelkeep-")), None, "{context}");
            let library = scan(&files);
            let subject = Subject::of(&library, &Target::Level(files.path("levels/sound")), &library.store).unwrap();
            let verdicts = verify::verify(&[subject], &Progress::default()).unwrap();
            assert!(
                verdicts.iter().all(|one| one.problems.is_empty() && one.is_hashed == one.snapshot.only.is_none()),
                "{context}"
            );
            carry_out(&files, &Request::Undo(undo::Reach::Newest));
            assert!(files.levels() == old, "undo after {context}");
        }
    }
}

#[test]
fn killed_at_any_step_a_level_is_wholly_old_or_wholly_new() {
    assert_old_or_new_at_every_step(OPERATIONS, Failure::Killed, false);
}

#[test]
fn out_of_disk_at_any_step_a_level_is_as_the_report_says() {
    assert_old_or_new_at_every_step(OPERATIONS, Failure::DiskFull, false);
}

#[test]
fn a_disk_that_cannot_exchange_names_is_as_safe() {
    for failure in [Failure::Killed, Failure::DiskFull] {
        assert_old_or_new_at_every_step(&OPERATIONS[..1], failure, true);
    }
}

#[test]
fn a_save_after_a_crash_is_kept() {
    let mut interruptions = 0;
    for calls in 0.. {
        let files = fixture();
        let request = convert(files.path("levels/sound"), Format::Blob);
        if !faults::inject(&files.root, calls, Failure::Killed, || drop(carry_out(&files, &request))) {
            break;
        }
        interruptions += scan(&files).interrupted.len();
        files.write("levels/sound/level.json", level_json(11));
        carry_out(&files, &Request::Settle);
        assert_eq!(files.read("levels/sound/level.json"), level_json(11), "call {calls}");
    }
    assert!(interruptions > 3);
}

#[test]
fn a_cancelled_change_leaves_no_trace() {
    let files = fixture();
    let (library, progress, before) = (scan(&files), Progress::default(), contents(&files.root));
    let request = Request::Delete(library.paths());
    let plan = propose(&library, &request, &progress).unwrap().plan;
    progress.cancel();
    assert!(!run(&library, &request, &plan, &progress).applied && contents(&files.root) == before);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_run_of_operations_and_as_many_undos_give_back_the_same_bytes(
        steps in prop::collection::vec((any::<prop::sample::Index>(), any::<prop::sample::Index>()), 1..10)
    ) {
        let more: [Operation; 2] = [|_, level| convert(level, Format::Json), |_, level| Request::Copy(Copy { level, name: None, to: None, purpose: Purpose::Copy })];
        let operations: Vec<_> = OPERATIONS.iter().map(|(_, operation)| *operation).chain(more).collect();
        let files = fixture();
        let mut states = Vec::new();
        for (operation, level) in steps {
            let (library, before) = (scan(&files), files.levels());
            if library.levels.is_empty() {
                break;
            }
            let request = operation.get(&operations)(&library, level.get(&library.levels).path.clone());
            if carry_out(&files, &request).applied && request.can_be_undone() { states.push(before); }
        }
        for state in states.iter().rev() {
            let report = carry_out(&files, &Request::Undo(undo::Reach::Newest));
            prop_assert!(files.levels() == *state, "{report:?}");
        }
    }
}

#[test]
fn an_import_of_two_levels_is_all_or_nothing_and_a_failed_export_leaves_no_file() {
    let source = Files::with_levels(&["a", "b"]);
    let (archive, out) = (source.temp.path().join("in.tar"), source.path("../out"));
    let mut tar = tar::Builder::new(std::fs::File::create(&archive).unwrap());
    tar.append_dir_all(".", source.path("levels")).and_then(|()| tar.finish()).unwrap();
    std::fs::create_dir(&out).unwrap();
    for (calls, failure) in (0..90).flat_map(|calls| [(calls, Failure::Killed), (calls, Failure::DiskFull)]) {
        let files = Files::empty();
        faults::inject(&files.root, calls, failure, || {
            drop(carry_out(&files, &Request::Import(Import { sources: vec![archive.clone()], ..Import::default() })))
        });
        carry_out(&files, &Request::Settle);
        assert!(files.levels() == source.levels() || (files.levels().is_empty() && calls < 89), "call {calls}");
    }
    let out = out.canonicalize().unwrap();
    let export = Export { levels: vec![source.path("levels/a")], out: out.clone(), ..Export::default() };
    for calls in 0..3 {
        assert!(faults::inject(&out, calls, Failure::DiskFull, || assert!(
            carry_out(&source, &Request::Export(export.clone())).has_failures()
        )));
        assert!(contents(&out).is_empty());
    }
}
