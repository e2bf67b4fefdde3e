use crate::support::terminal::Terminal;
use crate::support::*;

#[test]
#[cfg_attr(windows, ignore = "it sends a Unix signal")]
fn watch_copies_at_its_start_and_after_each_sort_of_save() {
    let files = Files::with_levels(&["a"]);
    let mut terminal = Terminal::open(&files.command("watch --interval 0"));
    terminal.wait_for("a: saved");
    files.write("levels/a/level.json", level_json(4));
    eventually(|| files.ring("a").iter().filter(|name| !name.starts_with('.')).count() == 2);
    files.ok("backup a");
    files.write("levels/a/level.tmp", level_json(5));
    std::fs::rename(files.path("levels/a/level.tmp"), files.path("levels/a/level.json")).unwrap();
    eventually(|| files.ring("a").iter().filter(|name| !name.starts_with('.')).count() == 3);
    files.write("levels/a/level.json", &level_json(6)[..99]);
    terminal.wait_for("warning: The a: level.json").wait_for("good copy");
    files.level("new", 1);
    assert_eq!(terminal.wait_for("new: saved").signal("INT").finish(), 0);
    let copies: Vec<_> =
        files.ring("a").iter().map(|name| files.read(&format!("backups/{}/{name}", id_of("a")))).collect();
    assert_eq!(copies, [3, 4, 5].map(level_json));
}

#[test]
#[cfg_attr(wine, ignore = "Wine makes no symbolic links")]
fn the_browser_follows_a_linked_document() {
    let files = Files::with_levels(&["a"]);
    std::fs::rename(files.path("levels/a/level.json"), files.path("../real.json")).unwrap();
    symlink(files.path("../real.json"), files.path("levels/a/level.json")).unwrap();
    let mut terminal = Terminal::open(&files.command(""));
    terminal.wait_for("3 objects");
    for objects in [8, 9] {
        files.write("../real.json", level_json(objects));
        terminal.wait_for(&format!("{objects} objects"));
    }
}

#[test]
#[cfg_attr(windows, ignore = "it sends a Unix signal")]
fn watch_follows_a_root_that_is_swapped_for_a_copy_and_takes_a_last_copy_when_stopped() {
    let files = Files::with_levels(&["a"]);
    let mut terminal = Terminal::open(&files.command("watch"));
    terminal.wait_for("a: saved");
    files.duplicate("levels", "../copy/levels");
    files.rename("", "../old");
    std::fs::rename(files.temp.path().join("copy"), &files.root).unwrap();
    terminal.wait_for("gone or was replaced");
    let has_copy = |objects| files.holds("backups", &level_json(objects));
    eventually(|| has_copy(3));
    files.write("levels/a/level.json", level_json(4));
    eventually(|| has_copy(4));
    files.write("levels/a/level.json", level_json(5));
    assert!(terminal.signal("TERM").finish() == 0 && has_copy(5));
}
