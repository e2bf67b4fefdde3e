use crate::support::*;

#[test]
fn a_new_level_is_sound_and_of_the_kind_that_the_root_holds() {
    let files = Files::empty();
    files.ok("new Boss:2");
    assert!(files.row("Boss-2")["name"] == "Boss:2" && files.row("Boss-2")["kind"] == "bullet-hero");
    files.ok("new cave --kind plain");
    files.ok("new CAVE --kind plain");
    files.ok("new third");
    assert_eq!(files.names("levels"), ["Boss-2", "CAVE-2", "cave", "third"]);
    assert_eq!(files.row("third")["kind"], "plain");
    files.ok("check --strict");
}

#[test]
fn a_rename_takes_backups_along_and_so_does_its_undo() {
    let files = Files::with_levels(&["a"]);
    files.ok("convert a --to blob -y");
    files.ok("rename a b -y");
    files.backup("b");
    assert_eq!(strings(&files.ok("log b --json").json()["entries"], "command"), ["rename", "convert"]);
    files.ok("undo b -y");
    assert_eq!([files.names("levels"), files.names("folder-backups")], [["a"], ["a"]]);
    files.ok("rename a A -y");
    assert_eq!([files.names("levels"), files.names("folder-backups")], [["A"], ["A"]]);
}

#[test]
fn a_ring_that_goes_by_the_folders_name_is_renamed_too() {
    let files = Files::empty();
    ["level", "metadata"].iter().for_each(|name| files.write(&format!("levels/a/{name}.json"), "[1]"));
    files.ok("autosave a");
    files.ok("rename a b -y");
    assert_eq!(files.names("backups"), ["b"]);
}

#[test]
fn names_that_some_system_would_refuse_or_confuse_are_refused() {
    let files = Files::with_levels(&["a", "caf\u{e9}", "gone"]);
    files.ok("delete gone -y");
    for name in ["con", "AUX.txt", "b:c", "../b", "b.", ".b", "CAF\u{c9}", "cafe\u{301}", "gone", &"x".repeat(256)] {
        files.refuses(&format!("rename a {name} -y"), "Choose another");
    }
}
