//! Another program, or the user, acts in the middle of a change.

use super::*;
use crate::level::Code;
use crate::library::Target;
use crate::ops::{Backup, Prune, Report, undo};
use crate::testing::files::id_of;

#[derive(Clone, Copy, Debug)]
enum Saving {
    ByRename,
    InPlace,
    /// Into a file that was opened before levelkeep started.
    HeldOpen,
}

/// What saves `level_json(11)` to `path` when it is called.
fn saver(path: PathBuf, saving: Saving) -> impl Fn() + Send + 'static {
    // Only then, since some disks refuse a rename over an open file.
    let held = matches!(saving, Saving::HeldOpen).then(|| std::fs::File::options().write(true).open(&path).unwrap());
    move || {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        match saving {
            Saving::ByRename => {
                std::fs::write(path.with_extension("tmp"), level_json(11)).unwrap();
                std::fs::rename(path.with_extension("tmp"), &path).unwrap();
            }
            Saving::InPlace => std::fs::write(&path, level_json(11)).unwrap(),
            Saving::HeldOpen => {
                std::io::Write::write_all(&mut held.as_ref().unwrap(), level_json(11).as_bytes()).unwrap()
            }
        }
    }
}

#[test]
fn a_save_at_any_step_of_a_change_ends_up_as_the_level_or_a_snapshot() {
    let operations: [Operation; 5] = [
        |_, level| convert(level, Format::Blob),
        |library, level| restore(library, level, false),
        |library, level| restore(library, level, true),
        |_, level| Request::Delete(vec![level]),
        |_, _| Request::Undo(undo::Reach::Newest),
    ];
    let ways =
        [(Saving::ByRename, false), (Saving::InPlace, false), (Saving::InPlace, true), (Saving::HeldOpen, false)];

    for (saving, lacks_exchange) in ways {
        for (index, operation) in operations.iter().enumerate() {
            for calls in 0.. {
                let files = Files::with_levels(&["a"]);
                let (level, mut report) = (files.path("levels/a"), Report::default());
                files.write(&format!("backups/{}/backup_level_2026-01-10_12-00-00.json", id_of("a")), level_json(1));
                files.write("folder-backups/a/2026-01-09/level.json", level_json(2));
                if index == 4 {
                    carry_out(&files, &restore(&scan(&files), level.clone(), false));
                }
                if lacks_exchange {
                    faults::take_exchange_from(&files.root);
                }
                let (request, save) =
                    (operation(&scan(&files), level.clone()), saver(level.join("level.json"), saving));
                if !faults::interleave(&files.root, calls, save, || report = carry_out(&files, &request)) {
                    assert!(calls > 10);
                    break;
                }
                let context = format!("operation {index}, {saving:?}, call {calls}: {report:?}");
                let (library, is_the_save) = (scan(&files), |path: &std::path::Path| {
                    std::fs::read(path).is_ok_and(|bytes| bytes == level_json(11).as_bytes())
                });
                let mut snapshots = library.snapshots(&library.listed(&level), &library.store).unwrap();
                snapshots.extend(library.gone(&library.store).unwrap().into_iter().flat_map(|gone| gone.snapshots));
                let is_a_snapshot =
                    snapshots.iter().any(|one| is_the_save(&one.path) || is_the_save(&one.path.join("level.json")));
                assert!(is_the_save(&level.join("level.json")) || is_a_snapshot, "{context}");
            }
        }
    }
}

#[test]
fn a_save_into_a_file_that_was_replaced_long_since_is_flagged_and_becomes_a_conflict_copy() {
    let files = Files::with_levels(&["a"]);
    let (level, save) = (files.path("levels/a"), saver(files.path("levels/a/level.json"), Saving::HeldOpen));
    assert!(carry_out(&files, &convert(level.clone(), Format::Blob)).applied);
    save();
    let repair = REPAIR(&scan(&files), level.clone());
    assert!(scan(&files).listed(&level).finding(Code::ConflictCopy).is_some());
    assert!(repair.must_wait_for_settling(&scan(&files)));
    assert!(carry_out(&files, &Request::Settle).changes[0].notes[0].contains("That save is kept as"));
    let copy = files.names("levels/a").into_iter().find(|name| name.contains("conflicted copy")).unwrap();
    assert_eq!(files.read(&format!("levels/a/{copy}")), level_json(11));
}

#[test]
fn a_level_that_is_saved_while_it_is_backed_up_is_read_again() {
    let files = Files::with_levels(&["a"]);
    let (request, save) =
        (BACKUP(&scan(&files), files.path("levels/a")), saver(files.path("levels/a/level.json"), Saving::InPlace));
    faults::interleave(&files.root, 3, save, || assert!(!carry_out(&files, &request).has_failures()));
    let backup = &files.names("folder-backups/a")[0];
    assert_eq!(files.read(&format!("folder-backups/a/{backup}/level.json")), level_json(11));
}

#[test]
fn a_destination_that_vanishes_at_any_step_is_never_made_again() {
    for calls in 0.. {
        let files = Files::with_levels(&["a"]);
        let disk = files.temp.path().join("disk");
        std::fs::create_dir(&disk).unwrap();
        let request =
            Request::Backup(Backup { levels: scan(&files).paths(), to: Some(disk.clone()), ..Backup::default() });
        let unplug = {
            let disk = disk.clone();
            move || std::fs::rename(&disk, disk.with_extension("unplugged")).unwrap()
        };
        if !faults::interleave(&disk, calls, unplug, || drop(carry_out(&files, &request))) {
            assert!(calls > 10);
            break;
        }
        assert!(!disk.exists(), "call {calls}");
    }
}

#[test]
fn prune_writes_no_bytes_and_needs_no_room_even_for_its_lock() {
    let files = Files::with_levels(&["a"]);
    ["2025-01-01", "2025-01-02"]
        .iter()
        .for_each(|day| files.write(&format!("folder-backups/a/{day}/level.json"), level_json(1)));
    let request = Request::Prune(Prune { targets: vec![Target::Level(files.path("levels/a"))], ..Prune::default() });
    faults::inject(&files.root, 0, Failure::DiskFull, || assert!(carry_out(&files, &request).applied));
    assert_eq!(
        (files.names("folder-backups/a"), files.path(".levelkeep").exists()),
        (vec!["2025-01-02".into()], false)
    );
}

#[test]
fn a_level_that_is_renamed_under_an_edit_of_many_gets_an_error() {
    let files = Files::with_levels(&["a", "b"]);
    let request = Request::Edit(Edit { levels: scan(&files).paths(), add_tags: vec!["x".into()], ..Edit::default() });
    files.rename("levels/b", "levels/c");
    let report = carry_out(&files, &request);
    assert!(report.changes[0].applied && report.changes[1].error.as_ref().unwrap().contains("no longer there"));
}
