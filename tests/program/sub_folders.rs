//! Levels in folders of folders.

use crate::support::*;

fn campaign() -> Files {
    let files = Files::with_levels(&["top", "Strahd/gate"]);
    files.plain("Strahd/Act 1/cellar", "wine");
    files.plain("Tomb/cellar", "bones");
    files.write("levels/Tomb/jungle.json", map_json("Trees"));
    files
}

#[test]
fn a_level_in_a_sub_folder_goes_by_its_path() {
    let files = campaign();
    assert_eq!(files.folders(""), ["Strahd/Act 1/cellar", "Strahd/gate", "Tomb/cellar", "Tomb/jungle.json", "top"]);
    assert_eq!(files.folders("in:strahd"), ["Strahd/Act 1/cellar", "Strahd/gate"]);
    assert_eq!(files.folders("in:stra"), [""; 0]);
    assert_eq!(files.row("gate")["folder"], "Strahd/gate");
    files.run("show cellar").exits(2).says("Tomb/cellar");
    files.ok("check --strict");
}

#[test]
fn the_scan_stops_at_a_level_at_our_folders_and_at_its_depth() {
    let files =
        Files::with_levels(&["a", "a/inner", ".hidden/b", "1/2/3/4/5/6/7/8/deep", "1/2/3/4/5/6/7/8/9/10/deeper"]);
    files.ok("backup --all").says("1/2/3/4/5/6/7/8/9");
    assert_eq!(files.folders(""), ["1/2/3/4/5/6/7/8/9", "1/2/3/4/5/6/7/8/deep", "a"]);
    files.run("check").exits(1).says("1/2/3/4/5/6/7/8/9");
}

#[test]
fn backups_keep_the_tree_and_rebuild_it() {
    let files = campaign();
    let before = files.levels();
    std::fs::create_dir(files.path("../disk")).unwrap();
    files.ok("backup --all --to disk");
    assert_eq!(files.names("../disk/folder-backups"), ["Strahd", "Tomb", "top"]);
    files.remove("");
    files.ok("restore --all --from disk -y");
    assert!(files.levels() == before);
}

#[test]
fn two_levels_of_one_name_never_get_each_others_copies() {
    let files = campaign();
    files.ok("autosave --all");
    files.ok("backup --all");
    files.write("levels/Tomb/cellar/level.json", "");
    files.write("levels/Strahd/Act 1/cellar/level.json", "");
    files.ok("repair -y");
    assert_eq!(files.read("levels/Tomb/cellar/level.json"), plain_json("bones"));
    assert_eq!(files.read("levels/Strahd/Act 1/cellar/level.json"), plain_json("wine"));
}

#[test]
fn a_level_that_is_moved_by_hand_keeps_its_history() {
    for (from, to, document) in [
        ("Strahd/gate", "Tomb/gate", "Tomb/gate/level.json"),
        ("top", "Tomb/top", "Tomb/top/level.json"),
        ("Tomb/cellar", "cellar", "cellar/level.json"),
        ("Tomb/jungle.json", "Strahd/jungle.json", "Strahd/jungle.json"),
    ] {
        let files = campaign();
        files.ok(&format!("backup {from}"));
        files.rename(&format!("levels/{from}"), &format!("levels/{to}"));
        assert_eq!(files.doubts(to), [""], "{to}");
        assert_eq!(files.deleted(), [""; 0], "{to}");
        let document = format!("levels/{document}");
        let sound = files.read(&document);
        files.cut(&document);
        files.ok(&format!("repair {to} -y"));
        assert_eq!(files.read(&document), sound);
    }
}

#[test]
fn a_move_stays_known_once_the_level_has_changed_and_another_has_its_old_place() {
    let files = campaign();
    let first = files.backup("Tomb/cellar");
    files.rename("levels/Tomb/cellar", "levels/cellar");
    files.ok("autosave cellar");
    files.plain("cellar", "all new");
    files.plain("Tomb/cellar", "a stranger");
    assert!(!files.ok("history Tomb/cellar --json").out.contains(first.rsplit('/').next().unwrap()));
    files.ok(&format!("restore cellar {} -y", first.rsplit('/').next().unwrap()));
    assert_eq!(files.read("levels/cellar/level.json"), plain_json("bones"));
}

#[test]
fn a_stranger_with_the_name_of_a_level_that_is_gone_is_not_repaired_from_it() {
    let files = campaign();
    files.ok("backup Tomb/cellar");
    files.remove("levels/Tomb/cellar");
    files.plain("Zoo/cellar", "");
    files.write("levels/Zoo/cellar/level.json", "[\"lions\", ");
    files.run("repair Zoo/cellar -y");
    assert!(!files.holds("levels/Zoo", "bones"));
}

#[test]
fn delete_undo_copy_and_rename_stay_in_the_levels_folder() {
    let files = campaign();
    let before = files.levels();
    files.ok("delete Tomb/cellar -y");
    files.ok("undo -y");
    assert!(files.levels() == before);
    files.ok("backup Tomb/cellar");
    files.ok("rename Tomb/cellar crypt -y");
    files.ok("copy Tomb/crypt twin");
    assert_eq!(files.folders("in:Tomb"), ["Tomb/crypt", "Tomb/jungle.json", "Tomb/twin"]);
    assert!(!files.doubts("Tomb/crypt").is_empty());
}

#[test]
fn a_sub_folder_that_is_named_as_the_root_uses_the_roots_history() {
    let files = campaign();
    files.ok("backup --all");
    assert_eq!(files.folders("-C game/levels/Tomb"), ["Tomb/cellar", "Tomb/jungle.json"]);
    files.cut("levels/Tomb/cellar/level.json");
    files.ok("repair -C game/levels/Tomb -y");
    assert_eq!(files.read("levels/Tomb/cellar/level.json"), plain_json("bones"));
    assert_eq!(files.names("levels/Tomb"), ["cellar", "jungle.json"]);
}
