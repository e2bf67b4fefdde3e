//! Whose a snapshot is: no level gets, moves or prunes another's.

use crate::support::*;

/// The game deleted `boss`, which had two backups, and another level took its folder.
fn with_reused_folder() -> Files {
    let files = Files::with_levels(&["boss", "other"]);
    files.write("levels/boss/level.json", level_json(7));
    files.backup("boss");
    files.backup("boss");
    files.remove("levels/boss");
    files.rename("levels/other", "levels/boss");
    files
}

#[test]
fn an_earlier_level_of_the_same_folder_is_listed_as_deleted_and_never_pruned_or_used() {
    let files = with_reused_folder();
    files.backup("boss");
    files.backup("boss");
    files.ok("prune boss --keep-last 1 -y").says("Remove 1 backup and keep 1");
    assert_eq!((files.doubts("boss").len(), files.deleted()), (1, vec!["The boss".to_owned()]));
    files.ok("rename boss final -y");
    assert_eq!([files.names("folder-backups/boss").len(), files.names("folder-backups/final").len()], [4, 2]);
    files.ok("undo -y");
    files.ok("restore boss --deleted -y");
    assert_eq!([files.read("levels/boss/level.json"), files.read("levels/boss-2/level.json")], [3, 7].map(level_json));
    assert!(files.deleted().is_empty() && files.doubts("boss-2").len() == 2);
}

#[test]
fn two_roots_on_one_disk_keep_apart() {
    let [laptop, desktop] = ["on the laptop", "on the desktop"].map(|thing| {
        let files = Files::empty();
        files.plain("level1", thing);
        files
    });
    desktop.level("boss", 5);
    laptop.level("mine", 6);
    laptop.rename("levels/mine", "levels/boss");
    let disk = laptop.temp.path().join("disk");
    for files in [&desktop, &laptop] {
        files.back_up_to(&disk);
    }
    desktop.ok("backup --all");
    desktop.ok("backup --all");
    laptop.write("levels/level1/level.json", &plain_json("on the laptop")[..20]);
    laptop.refuses("repair level1 -y", "another folder of levels");
    laptop.plain("level1", "on the laptop");
    laptop.ok("backup --all --if-changed");
    let before = contents(&disk);
    laptop.ok("prune --all --from disk --keep-last 1 -y");
    assert!(contents(&disk) == before && laptop.deleted().is_empty());
}

#[test]
fn a_root_that_has_moved_or_was_rebuilt_keeps_its_backups() {
    let files = Files::empty();
    files.plain("level1", "mine");
    files.back_up_to(&files.temp.path().join("disk"));
    files.ok("backup --all");
    files.ok("backup --all --here");
    let moved = Files { root: files.temp.path().join("moved"), temp: files.temp };
    std::fs::rename(moved.temp.path().join("game"), &moved.root).unwrap();
    moved.write("levels/level1/level.json", plain_json("later"));
    assert!(moved.doubts("level1").iter().all(String::is_empty));
    std::fs::remove_dir_all(&moved.root).unwrap();
    moved.ok("restore --all --from disk -y");
    assert_eq!(moved.doubts("level1"), [""]);
}

#[test]
fn a_map_that_takes_a_deleted_ones_name_is_not_repaired_from_it() {
    let files = Files::empty();
    files.write("levels/world.json", map_json("Old Sea"));
    files.ok("autosave world.json");
    files.ok("delete world.json -y");
    files.write("levels/world.json", &map_json("New Sea")[..40]);
    files.refuses("repair world.json -y", "deleted or renamed");
    assert_eq!((files.deleted(), files.doubts("world.json").len()), (vec!["world".to_owned()], 2));
    files.write("levels/world.json", map_json("New Sea"));
    files.ok("delete world.json -y");
    assert_eq!(files.deleted().len(), 2);
    // The first comes back, with its own past and without the second's.
    let first = strings(&files.ok("history --deleted --json").json()["snapshots"], "id").pop().unwrap();
    files.ok(&format!("restore world.json {first} -y"));
    assert_eq!(files.read("levels/world.json"), map_json("Old Sea"));
    assert_eq!(files.doubts("world.json").iter().map(String::is_empty).collect::<Vec<_>>(), [false, true, true]);
}

#[test]
fn a_level_with_no_id_keeps_its_past_through_delete_and_undo_with_the_ledger_or_the_journal_alone() {
    for lost in [".levelkeep/journal", ".levelkeep/ledger.jsonl"] {
        let files = Files::empty();
        files.plain("a", "mine");
        for command in ["autosave a", "delete a -y", "undo -y", "rename a b -y"] {
            files.ok(command);
        }
        files.remove(lost);
        assert_eq!((files.doubts("b"), files.deleted()), (vec![String::new(); 2], Vec::new()), "{lost}");
    }
}

#[test]
fn a_snapshot_from_the_future_is_doubtful_and_does_not_date_the_next() {
    let files = Files::with_levels(&["a"]);
    files.write("folder-backups/a/2099-01-01_00-00-00/level.json", level_json(1));
    files.write(&format!("backups/{}/backup_level_2099-01-01_00-00-00.json", id_of("a")), level_json(1));
    for day in 1..=7 {
        files.write(&format!("folder-backups/a/2025-03-0{day}/level.json"), level_json(2));
    }
    files.ok("prune a --keep-daily 7 -y").says("Nothing to prune").says("clock");
    let before = chrono::Utc::now() - chrono::TimeDelta::seconds(1);
    files.ok("autosave a");
    files.ok("backup a");
    for time in &strings(&files.ok("history a --json").json()["snapshots"], "time")[2..4] {
        assert!(
            (before..=chrono::Utc::now()).contains(&time.parse::<chrono::DateTime<chrono::Utc>>().unwrap()),
            "{time}"
        );
    }
    files.write("levels/a/level.json", "");
    files.ok("repair a -y").says("clock");
    assert_eq!(files.read("levels/a/level.json"), level_json(3));
}

#[test]
fn the_twin_that_was_backed_up_with_the_id_keeps_it_and_the_other_keeps_its_backups() {
    let files = Files::with_levels(&["z"]);
    files.ok("backup z");
    files.ok("autosave z");
    files.duplicate("levels/z", "levels/copy");
    files.write("levels/copy/level.json", level_json(8));
    files.ok("autosave copy");
    files.ok("backup copy");
    files.ok("repair -y").says("second Workshop item");
    let new_id = files.row("copy")["id"].clone();
    assert!(files.row("z")["id"] == id_of("z") && new_id != id_of("z"));
    for level in ["z", "copy"] {
        files.write(&format!("levels/{level}/level.json"), "");
    }
    files.ok("repair z -y");
    files.ok("restore copy -y");
    assert_eq!([files.read("levels/z/level.json"), files.read("levels/copy/level.json")], [3, 8].map(level_json));
    assert!(files.row("copy")["id"] == new_id && files.deleted().is_empty());
}

#[test]
fn undo_never_renames_another_level_that_took_the_name() {
    let files = Files::with_levels(&["a", "other"]);
    files.plain("p", "first");
    files.plain("q", "second");
    files.ok("edit other --name Older -y");
    for (old, new, usurper) in [("a", "b", "other"), ("p", "r", "q")] {
        files.ok(&format!("rename {old} {new} -y"));
        files.remove(&format!("levels/{new}"));
        files.rename(&format!("levels/{usurper}"), &format!("levels/{new}"));
        files.refuses("undo -y", "another that took its name");
    }
    files.refuses("undo -y", "Name a level to undo only its change");
}

#[test]
fn what_was_undone_is_no_automatic_source() {
    let files = Files::with_levels(&["a"]);
    files.write("folder-backups/a/2025-03-01/level.json", level_json(1));
    files.autosave("a", 1, level_json(9));
    files.write("levels/a/level.json", "");
    files.ok("repair a --using backup -y");
    files.ok("autosave a");
    files.ok("undo -y");
    files.ok("repair a -y");
    assert_eq!(files.read("levels/a/level.json"), level_json(9));
}

#[test]
fn words_on_either_side_of_a_date_are_a_label() {
    let files = Files::with_levels(&["a"]);
    for name in ["FINAL keep 2025-03-01", "2025-03-02", "2025-03-03"] {
        files.write(&format!("folder-backups/a/{name}/level.json"), level_json(1));
    }
    files.ok("prune a --keep-last 1 -y");
    assert_eq!(files.names("folder-backups/a"), ["2025-03-03", "FINAL keep 2025-03-01"]);
}
