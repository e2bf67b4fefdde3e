//! Versions through a kill or a full disk at each call: what read before still reads, and the next save is kept.

use std::collections::BTreeMap;

use super::*;

fn level(files: &Files) -> PathBuf {
    files.path("levels/a")
}

fn disk(files: &Files) -> PathBuf {
    files.temp.path().join("disk")
}

fn subject(library: &Library, files: &Files) -> Subject {
    Subject::of(library, &Target::Level(level(files)), &library.store).unwrap()
}

/// Each version's level file, by its id. Every one that is listed must read.
fn readable(library: &Library, files: &Files, context: &str) -> BTreeMap<String, Vec<u8>> {
    let mut all = BTreeMap::new();
    for snapshot in subject(library, files).versions {
        let bundle = snapshot.version.as_ref().unwrap().bundle().unwrap_or_else(|flaw| panic!("{context}: {flaw}"));
        all.insert(snapshot.id(), bundle.file(0).to_vec());
    }
    all
}

fn label(library: &Library, files: &Files, index: usize) -> Request {
    let snapshot = subject(library, files).versions.remove(index);
    Request::Label(Label { target: Target::Level(level(files)), snapshot, text: format!("label {index}") })
}

/// Ten versions, of which the fourth is labelled; then an autosave by the game, and a save.
fn history() -> Files {
    let files = Files::with_levels(&["a"]);
    std::fs::create_dir(disk(&files)).unwrap();
    for objects in 1..=10 {
        files.write("levels/a/level.json", level_json(objects));
        let library = scan(&files);
        crate::session::versions::keep(
            &library,
            &level(&files),
            crate::codec::delta::Effort::Quick,
            &mut Default::default(),
        )
        .unwrap();
    }
    assert!(carry_out(&files, &label(&scan(&files), &files, 6)).applied);
    let ring = format!("backups/{}", crate::testing::files::id_of("a"));
    files.write(&format!("{ring}/backup_level_2026-01-10_12-00-00.json"), level_json(11));
    files.write("levels/a/level.json", level_json(12));
    files
}

/// Breaks `request` off at each of its calls, and then has `check` look at what is left.
fn at_each_call(
    budget: u64,
    request: fn(&Library, &Files) -> Request,
    check: fn(&Files, &BTreeMap<String, Vec<u8>>, &str),
) {
    let start = history();
    let before = readable(&scan(&start), &start, "the start");
    for failure in [Failure::Killed, Failure::DiskFull] {
        for calls in 0.. {
            let files = Files::empty();
            std::fs::create_dir(disk(&files)).unwrap();
            files.duplicate(start.root.to_str().unwrap(), files.root.to_str().unwrap());
            let root = Root { versions_budget: budget, ..Root::at(&files.root).unwrap() };
            let library = Library::scan(&root, scan(&files).clock).unwrap();
            let request = request(&library, &files);
            let plan = propose(&library, &request, &Progress::default()).unwrap().plan;
            let work = || drop(run(&library, &request, &plan, &Progress::default()));
            let has_failed = faults::inject(files.temp.path(), calls, failure, work);
            let context = format!("{failure:?} at call {calls}");
            check(&files, &before, &context);
            files.write("levels/a/level.json", level_json(13));
            assert!(!carry_out(&files, &Request::Autosave(vec![level(&files)])).has_failures(), "{context}");
            let now = readable(&scan(&files), &files, &context);
            for objects in [11, 13] {
                let is_thinned = objects == 11 && budget < u64::MAX;
                assert!(is_thinned || now.values().any(|bytes| *bytes == level_json(objects).as_bytes()), "{context}");
            }
            if !has_failed {
                assert!(calls > 4);
                break;
            }
        }
    }
}

fn all_still_read(files: &Files, before: &BTreeMap<String, Vec<u8>>, context: &str) {
    let now = readable(&scan(files), files, context);
    assert!(before.iter().all(|(id, bytes)| now.get(id) == Some(bytes)), "{context}");
}

#[test]
fn keeping_and_labelling_lose_no_version() {
    at_each_call(u64::MAX, |_, files| Request::Autosave(vec![level(files)]), all_still_read);
    at_each_call(u64::MAX, |library, files| label(library, files, 1), all_still_read);
}

#[test]
fn thinning_leaves_none_that_does_not_read_and_always_the_labelled_and_the_newest() {
    let check = |files: &Files, _: &BTreeMap<_, _>, context: &str| {
        let left: Vec<_> = readable(&scan(files), files, context).into_values().collect();
        let has = |objects| left.contains(&level_json(objects).into_bytes());
        assert!(has(4) && (has(10) || has(12)), "{context}");
    };
    at_each_call(1, |_, files| Request::Autosave(vec![level(files)]), check);
}

#[test]
fn a_copy_to_another_disk_that_was_cut_off_is_completed_by_the_next() {
    fn send(_: &Library, files: &Files) -> Request {
        Request::Backup(Backup {
            levels: vec![level(files)],
            to: Some(disk(files)),
            if_changed: true,
            ..Backup::default()
        })
    }
    at_each_call(u64::MAX, send, |files, before, context| {
        let report = carry_out(files, &send(&scan(files), files));
        assert!(!report.has_failures(), "{context}: {report:?}");
        let here = readable(&scan(files), files, context);
        files.remove(".levelkeep/versions");
        let root = Root { backup_to: Some(disk(files)), ..Root::at(&files.root).unwrap() };
        let there = readable(&Library::scan(&root, scan(files).clock).unwrap(), files, context);
        assert!(there == here && before.iter().all(|(id, bytes)| there[id] == *bytes), "{context}");
    });
}
