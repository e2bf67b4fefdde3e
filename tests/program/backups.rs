use crate::support::*;

#[test]
fn a_lost_root_is_rebuilt_from_another_disk() {
    let files = Files::copy_of("levels_sample");
    let before = files.levels();
    files.refuses("backup --all --to disk", "Is its disk plugged in?");
    files.refuses("backup --all --to game/levels/volcano", "lies inside the level Volcano");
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
    symlink("song.ogg", files.path("levels/a/link")).unwrap();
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

#[test]
fn a_song_that_changes_but_keeps_its_size_and_time_is_copied_anew() {
    let files = Files::with_levels(&["a"]);
    files.backup("a");
    let song = files.path("levels/a/song.ogg");
    let time = song.metadata().unwrap().modified().unwrap();
    std::fs::write(&song, "do re mi").unwrap();
    std::fs::File::options().write(true).open(&song).unwrap().set_modified(time).unwrap();
    assert_eq!(files.read(&format!("{}/song.ogg", files.backup("a"))), "do re mi");
}

#[test]
fn what_the_last_backup_found_is_not_taken_for_granted() {
    let files = Files::with_levels(&["a", "b"]);
    files.ok("backup --all");
    let level = files.path("levels/a/level.json");
    let time = level.metadata().unwrap().modified().unwrap();
    std::fs::write(&level, level_json(3).replacen(':', ";", 1)).unwrap();
    std::fs::File::options().write(true).open(&level).unwrap().set_modified(time).unwrap();
    files.rename("levels/b/song.ogg", "levels/b/tune.ogg");
    for _ in 0..2 {
        let changes = files.ok("backup --all --json").json()["changes"].take();
        assert!(changes[0]["damaged"].is_string(), "{changes}");
        assert_eq!(strings(&changes[1]["left_out"], "file"), ["song.ogg"]);
    }
}

#[test]
fn a_damaged_level_is_backed_up_and_marked_everywhere() {
    let files = Files::with_levels(&["a"]);
    files.write("levels/a/level.json", &level_json(3)[..60]);
    assert!(!files.ok("backup a").says("The level is damaged").out.contains('✓'));
    let is_marked = |row: &serde_json::Value| row["damaged"].as_str().unwrap().contains("cut off");
    assert!(is_marked(&files.ok("backup a --json").json()["changes"][0]));
    for command in ["history a", "verify"] {
        assert!(!files.ok(command).says("damaged").out.contains('✓'));
        assert!(is_marked(&files.ok(&format!("{command} --json")).json()["snapshots"][0]));
    }
}

#[test]
#[cfg_attr(wine, ignore = "Wine makes no symbolic links")]
fn a_backup_names_all_that_a_new_machine_would_lack() {
    let files = Files::with_levels(&["a", "b"]);
    files.write("../music/theme.ogg", "la");
    let outside = files.temp.path().join("music/theme.ogg");
    let by_path = format!(r#""uri_type":2,"uri":{}"#, serde_json::json!(outside));
    files.write("levels/a/level.json", level_json(3).replace(r#""uri_type":1,"uri":"song.ogg""#, &by_path));
    symlink("../../../music", files.path("levels/a/more")).unwrap();
    symlink("song.ogg", files.path("levels/a/inner")).unwrap();
    files.remove("levels/b/song.ogg");
    files.write("levels/sketches/idea.txt", "?");
    let report = files.ok("backup --all --json").json();
    assert_eq!(strings(&report["changes"][0]["left_out"], "file"), ["more", outside.to_str().unwrap()]);
    assert_eq!(strings(&report["changes"][1]["left_out"], "file"), ["song.ogg"]);
    assert_eq!(strings(&report["skipped"], "file"), ["sketches"]);
    files.ok("backup --all --if-changed").says("Left out: more").says("sketches is not backed up");
    ["levels/a", "levels/b", "folder-backups"].iter().for_each(|folder| files.remove(folder));
    files.run("backup --all").exits(2).says("sketches");
}

#[test]
fn a_destination_that_is_no_longer_a_disk_of_its_own_is_refused_and_an_emptied_one_gets_a_note() {
    let files = Files::with_levels(&["a"]);
    std::fs::create_dir(files.path("../disk")).unwrap();
    assert!(!files.ok("backup a --to disk").out.contains("now has none"));
    files.remove("../disk/folder-backups");
    files.ok("backup a --to disk").says("now has none");
    // Mounting takes rights that a test lacks, so the root is made to remember that this was a disk.
    let folder = files.path("../disk").canonicalize().unwrap();
    let event = serde_json::json!({"version": 1, "event": "destination", "folder": folder, "disk": folder});
    files.write(".levelkeep/ledger.jsonl", format!("{}{{\"cut sho\n{event}\n", files.read(".levelkeep/ledger.jsonl")));
    let before = contents(&folder);
    files.refuses("backup a --to disk --yes", "was a disk of its own");
    assert!(contents(&folder) == before);
}

#[test]
fn a_disk_with_no_hard_links_is_not_said_to_share() {
    let files = Files::with_levels(&["a"]);
    let manifest = format!("{}.manifest", files.backup("a"));
    files.write(&manifest, files.read(&manifest).replace(r#""hard_links": true"#, r#""hard_links": false"#));
    assert!(!files.ok("backup a -n").says("copying every file").out.contains("sharing"));
}

#[test]
fn a_deleted_level_comes_back_with_what_is_sound_in_any_of_its_backups() {
    let files = Files::with_levels(&["a"]);
    files.write("levels/a/art/sky.png", "blue");
    files.ok("backup a --full");
    files.write("levels/a/level.json", level_json(5));
    files.write("levels/a/new.wav", "only in the last");
    files.ok("backup a --full --label last");
    let last = files.names("folder-backups/a").into_iter().find(|name| name.ends_with("_last")).unwrap();
    files.remove(&format!("folder-backups/a/{last}/art"));
    files.write(&format!("folder-backups/a/{last}/new.wav"), "rot");
    files.remove("levels/a");
    files.ok("restore a -y").says("Left out: new.wav");
    assert_eq!([files.read("levels/a/level.json"), files.read("levels/a/art/sky.png")], [&level_json(5), "blue"]);
    assert!(!files.path("levels/a/new.wav").exists());
}

#[test]
fn a_restore_changes_the_files_in_the_folder_and_leaves_git_alone() {
    let files = Files::with_levels(&["a"]);
    files.write("levels/a/.git/HEAD", "old");
    files.write("levels/a/art/deep/sky.png", "blue");
    files.backup("a");
    files.write("levels/a/.git/HEAD", "new");
    let restored = files.levels();
    files.remove("levels/a/art");
    files.write("levels/a/later/notes.txt", "later");
    std::fs::create_dir(files.path("levels/a/empty")).unwrap();
    let (before, folder) = (files.levels(), same_file::Handle::from_path(files.path("levels/a")).unwrap());
    for (command, expected) in [("restore a -y", restored), ("undo -y", before)] {
        files.ok(command);
        assert!(files.levels() == expected && same_file::Handle::from_path(files.path("levels/a")).unwrap() == folder);
    }
}
