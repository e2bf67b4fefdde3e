use crate::support::*;

#[test]
fn undo_takes_back_a_whole_batch_and_then_goes_further_back() {
    let files = Files::copy_of("tests/data/damaged");
    let damaged = files.levels();
    files.ok("repair -y");
    let repaired = files.levels();
    files.ok("convert --all --to blob -y");
    files.ok("backup --all");
    files.ok("undo -y").says("Undo the convert");
    assert!(files.levels() == repaired);
    files.ok("undo -y").says("Undo the repair");
    assert!(files.levels() == damaged);
    files.ok("undo -y").says("Nothing to undo");
}

#[test]
fn undo_of_one_level_leaves_the_others() {
    let files = Files::with_levels(&["a", "b"]);
    files.ok("delete a -y");
    files.ok("convert b --to blob -y");
    files.ok("undo a -y");
    assert!(files.row("a")["status"] == "ok" && files.row("b")["level_format"] == "blob");
    let log = files.ok("log a --json").json()["entries"].take();
    assert!(strings(&log, "command") == ["undo", "delete"] && log[1]["undone"] == true);
}

#[test]
fn undo_never_destroys_later_work() {
    let files = Files::with_levels(&["a"]);
    files.autosave("a", 1, level_json(1));
    files.ok("restore a -y");
    files.write("levels/a/level.json", level_json(9));
    files.refuses("undo -y", "has changed since");
    files.ok("copy a b");
    files.write("levels/b/notes.txt", "new");
    files.refuses("undo -y", "has changed since");
}

#[test]
fn several_levelkeeps_take_turns() {
    let folders = ["a", "b", "c", "d"];
    let files = Files::with_levels(&folders);
    let before = files.levels();
    std::thread::scope(|scope| {
        for folder in folders {
            let files = &files;
            scope.spawn(move || files.ok(&format!("convert {folder} --to blob -y")));
        }
    });
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| files.ok("backup a")))));
    files.ok("verify a").says("5 snapshots read back whole");
    folders.iter().for_each(|folder| drop(files.ok(&format!("undo {folder} -y"))));
    assert!(files.levels() == before);
}
