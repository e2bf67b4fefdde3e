use crate::support::*;

#[test]
fn a_lost_root_is_rebuilt_from_another_disk() {
    let files = Files::copy_of("levels_sample");
    let before = files.levels();
    files.refuses("backup --all --to disk", "Is its disk plugged in?");
    files.refuses("backup --all --to game/levels/volcano", "lies inside the level volcano");
    files.write("../disk/other.txt", "someone's");
    files.ok("backup --all --to disk");
    files.remove("");
    files.ok("verify --from disk").says("16 snapshots read back whole");
    files.ok("restore --all --from disk --yes");
    assert!(
        files.levels() == before
            && contents(&files.path("resources")) == contents(&in_project("levels_sample/resources"))
    );
    assert_eq!(files.ok("restore --all --from disk --yes --json").json()["applied"], false);
}

#[test]
fn restoring_a_backup_leaves_exactly_its_files_and_keeps_the_folder_before() {
    let files = Files::with_levels(&["a"]);
    files.write("levels/a/.hidden", "h");
    std::fs::create_dir(files.path("levels/a/empty")).unwrap();
    let first = files.levels();
    files.ok("backup a --label ../boss");
    files.write("levels/a/later.txt", "later");
    let second = contents(&files.path("levels/a"));
    files.ok("restore a -y");
    assert!(files.levels() == first);
    let names = files.names("folder-backups/a");
    assert!(names[0].ends_with("_-boss") && names[2].ends_with("_before-restore"), "{names:?}");
    assert!(contents(&files.path(&format!("folder-backups/a/{}", names[2]))) == second);
}

#[test]
fn if_changed_skips_a_level_that_equals_its_newest_backup() {
    let files = Files::with_levels(&["a"]);
    files.ok("backup a");
    files.ok("backup a");
    files.ok("backup a --if-changed").says("nothing has changed");
    files.write("levels/a/song.ogg", "do re mi");
    files.ok("backup a --if-changed");
    assert_eq!(files.names("folder-backups/a").len(), 3 * 2);
}

#[cfg(unix)]
#[test]
fn media_is_linked_to_the_previous_backup_but_never_to_a_level_or_a_rotted_file() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    let files = Files::with_levels(&["a"]);
    std::os::unix::fs::symlink("song.ogg", files.path("levels/a/link")).unwrap();
    std::fs::set_permissions(files.path("levels/a/song.ogg"), PermissionsExt::from_mode(0o640)).unwrap();
    let stat = |folder: &str, name: &str| files.path(&format!("{folder}/{name}")).metadata().unwrap();
    let (first, second) = (files.backup("a"), files.backup("a"));
    assert_eq!(stat(&first, "song.ogg").ino(), stat(&second, "song.ogg").ino());
    assert_eq!([stat("levels/a", "song.ogg").nlink(), stat(&second, "level.json").nlink()], [1, 1]);
    assert_eq!(
        (stat(&first, "song.ogg").mode() & 0o777, stat(&first, "song.ogg").mtime()),
        (0o640, stat("levels/a", "song.ogg").mtime())
    );
    assert!(files.path(&format!("{first}/link")).is_symlink());
    std::fs::write(files.path(&format!("{second}/song.ogg")), "la la XX").unwrap();
    assert_eq!(files.read(&format!("{}/song.ogg", files.backup("a"))), "la la la");
}

#[test]
fn verify_names_a_rotted_file_and_restore_never_brings_it_back() {
    let files = Files::with_levels(&["a"]);
    let backup = files.backup("a");
    files.ok("verify");
    files.write(&format!("{backup}/song.ogg"), "la la XX");
    files.autosave("a", 1, [0; 9]);
    files
        .run("verify")
        .exits(1)
        .says("song.ogg: its bytes do not match their hash")
        .says("12-01-00.json: the file holds only NUL");
    files.write("levels/a/level.json", level_json(9));
    files.write("levels/a/song.ogg", "a newer song");
    let report = files.ok(&format!("restore a game/{backup} -y --json")).json();
    assert_eq!(strings(&report["changes"][0]["left_out"], "file"), ["song.ogg"]);
    assert_eq!([files.read("levels/a/level.json"), files.read("levels/a/song.ogg")], [&level_json(3), "a newer song"]);
    files.write(&format!("{backup}/level.json"), level_json(4));
    files.refuses(&format!("restore a game/{backup} -y"), "level.json");
}

#[test]
fn a_copy_dated_by_hand_counts_as_a_backup() {
    let files = Files::with_levels(&["a"]);
    files.write("folder-backups/a/2025-03-01 old/level.json", level_json(7));
    files.remove("levels/a/level.json");
    files.ok("repair -y");
    assert_eq!(files.read("levels/a/level.json"), level_json(7));
}

#[test]
fn prune_keeps_the_newest_the_newest_sound_and_the_labelled() {
    let files = Files::with_levels(&["a"]);
    let names = [
        "2025-01-05_keep",
        "2025-01-20",
        "2025-02-01",
        "2025-02-02_09-00-00",
        "2025-02-02_10-00-00",
        "2025-02-03",
        "2025-02-04",
    ];
    for (index, name) in names.iter().enumerate() {
        files.write(
            &format!("folder-backups/a/{name}/level.json"),
            if index < 5 { level_json(1) } else { "{\"g".into() },
        );
    }
    files.run("prune a -y").exits(2);
    files.ok("prune a --keep-daily 3 --keep-monthly 2 -y");
    assert_eq!(files.names("folder-backups/a"), [0, 1, 4, 5, 6].map(|index| names[index]));
    files.ok("prune a --keep-last 0 --labelled -y");
    assert_eq!(files.names("folder-backups/a"), [names[4], names[6]]);
}

#[test]
fn a_folder_that_was_renamed_by_hand_keeps_its_backups() {
    let files = Files::with_levels(&["a"]);
    files.backup("a");
    std::fs::rename(files.path("levels/a"), files.path("levels/renamed")).unwrap();
    let before = files.levels();
    files.remove("levels/renamed/level.json");
    files.ok("repair renamed -y").says("from the backup");
    assert!(files.levels() == before);
    assert_eq!(strings(&files.ok("history renamed --json").json()["snapshots"], "type"), ["backup"]);
}
