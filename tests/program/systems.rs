//! What differs between systems and disks, and must come out the same on each.

use std::fs;

use crate::support::terminal::Terminal;
use crate::support::*;

fn set_read_only(files: &Files, path: &str) {
    let mut permissions = files.path(path).metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(files.path(path), permissions).unwrap();
}

fn utf_16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_root_and_a_level_are_the_same_in_any_letter_case() {
    let files = Files::with_levels(&["volcano"]);
    if !files.path("LEVELS").exists() {
        return say_skipped("this disk tells letter case apart");
    }
    let before = files.levels();
    files.ok("repair GAME/Levels/Volcano -y").says("Nothing to repair");
    files.refuses("export volcano --out Game/levels/VOLCANO/out.zip", "would lie in the level The volcano");
    files.ok("-C game/Levels backup volcano");
    files.ok("-C GAME/LEVELS convert volcano --to blob -y");
    files.ok("undo -y");
    assert!(files.levels() == before);
    assert_eq!(files.names("folder-backups"), ["volcano"]);

    files.rename("levels", "../moved");
    files.rename("../moved", "Levels");
    assert_eq!(strings(&files.ok("-C game/levels/volcano list --json").json()["levels"], "status"), ["ok"]);
    assert_eq!(
        files.ok("-C game/Levels history volcano --json").json()["snapshots"],
        files.ok("history volcano --json").json()["snapshots"]
    );
}

#[test]
#[cfg_attr(wine, ignore = "Wine makes no symbolic links")]
fn a_level_that_is_reached_through_a_link_is_still_that_level() {
    let files = Files::with_levels(&["a"]);
    symlink(&files.root, files.temp.path().join("linked")).unwrap();
    files.refuses("-C linked export a --out game/levels/a/out.zip", "would lie in the level The a");
    symlink(files.path("levels/a"), files.path("levels/alias")).unwrap();
    let before = files.levels();
    files.run("repair alias -y").says("are one folder");
    assert!(files.levels() == before);
}

#[test]
fn a_read_only_song_is_backed_up_pruned_deleted_and_brought_back() {
    let files = Files::with_levels(&["a"]);
    let before = files.levels();
    set_read_only(&files, "levels/a/song.ogg");
    for command in
        ["backup a", "backup a", "prune a --keep-last 1 -y", "copy a", "undo -y", "delete a -y", "restore a -y"]
    {
        let outcome = files.ok(command);
        assert!(!outcome.out.contains("cannot remove"), "{command}: {}", outcome.out);
    }
    assert!(files.levels() == before && files.path("levels/a/song.ogg").metadata().unwrap().permissions().readonly());
    assert_eq!(contents(&files.root).into_keys().filter(|name| name.contains(".levelkeep-")).count(), 0);
}

#[test]
fn a_read_only_level_file_gets_its_autosave() {
    let files = Files::with_levels(&["a"]);
    set_read_only(&files, "levels/a/level.json");
    files.ok("autosave a");
    assert_eq!(files.ring("a").len(), 1);
}

#[test]
fn a_level_is_moved_from_inside_its_folder() {
    let files = Files::with_levels(&["a"]);
    Outcome::of(files.command("rename a b -y").current_dir(files.path("levels/a"))).exits(0);
    Outcome::of(files.command("delete b -y").current_dir(files.path("levels/b"))).exits(0);
    assert!(files.names("levels").is_empty());
}

#[test]
fn paths_of_over_260_characters_work() {
    let files = Files::empty();
    let root = ["deep".repeat(20), "down".repeat(20), "here".repeat(20), "game".into()].join("/");
    files.write(&format!("{root}/levels/a/level.json"), level_json(3));
    files.write(&format!("{root}/levels/a/metadata.json"), metadata_json("a").to_string());
    let before = contents(&files.path(&format!("{root}/levels")));
    for command in ["backup a", "convert a --to blob -y", "undo -y", "delete a -y", "restore a -y"] {
        files.ok(&format!("-C game/{root} {command}"));
    }
    assert!(contents(&files.path(&format!("{root}/levels"))) == before);
}

#[test]
fn a_stray_file_is_no_level() {
    let files = Files::with_levels(&["a"]);
    files.write("levels/notes.txt", "to do");
    assert_eq!(strings(&files.ok("check --json").json()["levels"], "folder"), ["a"]);
}

#[test]
fn names_that_windows_refuses_come_in_and_are_warned_of_on_the_way_out() {
    let files = Files::empty();
    let entries = [
        ("level.json", "[]"),
        ("metadata.json", "{}"),
        ("Icon\r", ""),
        ("what?.png", "1"),
        ("aux.png", "2"),
        ("dot.", "3"),
        ("art/c:d", "4"),
    ];
    files.write("../in.zip", zip_of(&entries));
    let imported = files.ok("import in.zip");
    let names = if cfg!(windows) {
        ["what%3F.png", "_aux.png", "dot%2E", "art/c%3Ad"]
    } else {
        ["what?.png", "aux.png", "dot.", "art/c:d"]
    };
    assert_eq!(names.map(|name| files.read(&format!("levels/in/{name}"))), ["1", "2", "3", "4"]);
    assert_eq!(files.names("levels/in").len(), 6);
    if cfg!(windows) {
        imported.says("what?.png, so it comes in as what%3F.png").says("dot., so it comes in as dot%2E");
    } else {
        files.ok("export in --out out.zip").says("rename them for its users: art/c:d, aux.png, dot., what?.png");
    }
}

#[test]
fn what_powershell_writes_is_read() {
    let files = Files::with_levels(&["a"]).with_passwords();
    files.write("../wide", utf_16("sésame ouvre\r\n"));
    files.write("../disk/.keep", "");
    files.write("../config.toml", utf_16(&format!("backup_to = '{}'\r\n", files.temp.path().join("disk").display())));
    files.ok("backup a");
    assert_eq!(files.names("../disk/folder-backups"), ["a"]);
    files.ok("protect a -y --password-file right");
    files.ok("unprotect a -y --password-file wide");
    assert_eq!(files.read("levels/a/level.json"), level_json(3));
    for path in [r"C:\usb", r"C:\Users\me", r"C:\new\things", r"D:\games"] {
        files.write("../config.toml", format!("backup_to = \"{path}\""));
        files.run("list").exits(2).says("needs single quotes").says("line 1");
    }
}

#[test]
fn a_backup_shares_media_with_one_that_a_system_with_a_finer_clock_made() {
    let files = Files::with_levels(&["a"]);
    let first = files.backup("a");
    let path = format!("{first}.manifest");
    let mut manifest: serde_json::Value = serde_json::from_str(&files.read(&path)).unwrap();
    for entry in manifest["entries"].as_array_mut().unwrap() {
        let time: chrono::DateTime<chrono::Utc> = entry["time"].as_str().unwrap().parse().unwrap();
        entry["time"] = (time + chrono::TimeDelta::nanoseconds(73)).to_rfc3339().into();
    }
    files.write(&path, manifest.to_string());
    let songs = [first, files.backup("a")].map(|backup| files.path(&format!("{backup}/song.ogg")));
    assert!(same_file::is_same_file(&songs[0], &songs[1]).unwrap());
}

#[test]
#[cfg_attr(wine, ignore = "Wine shows nothing through a pseudo-console")]
fn archives_that_are_given_to_the_browser_are_offered_for_import() {
    let files = Files::with_levels(&["a"]);
    for name in ["one", "two"] {
        files.write(&format!("../{name}.zip"), zip_of(&[("level.json", "[]"), ("metadata.json", "{}")]));
    }
    files.run("one.zip").exits(2).says("levelkeep import one.zip");
    let mut terminal = Terminal::open(&files.command("one.zip two.zip"));
    terminal.wait_for("Import 2 files").wait_for("Create the folder two");
    assert_eq!(files.names("levels"), ["a"]);
    assert_eq!(terminal.press("\r").wait_for("2 done").press("q").finish(), 0);
    assert_eq!(files.names("levels"), ["a", "one", "two"]);
}
