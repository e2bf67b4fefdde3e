//! What only Windows does: files that are held open, and shells that expand nothing.

use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use crate::support::*;

/// As a virus scanner or the game does: others may read it, but not write, move or remove it.
fn hold(path: &Path) -> std::io::Result<File> {
    const SHARE_READ: u32 = 1;
    File::options().read(true).share_mode(SHARE_READ).open(path)
}

#[test]
fn edits_wait_for_a_scanner_that_holds_each_new_file() {
    let files = Files::with_levels(&["a"]);
    std::thread::scope(|scope| {
        let edits = scope.spawn(|| {
            for round in 0..8 {
                files.ok(&format!("edit a --name round{round} -y"));
            }
        });
        let mut scanned = std::collections::HashSet::new();
        while !edits.is_finished() {
            for entry in walkdir::WalkDir::new(&files.root).into_iter().flatten() {
                if !scanned.contains(entry.path())
                    && let Ok(file) = hold(entry.path())
                {
                    scanned.insert(entry.into_path());
                    scope.spawn(move || {
                        std::thread::sleep(Duration::from_millis(150));
                        drop(file);
                    });
                }
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    });
    assert_eq!(files.row("a")["name"], "round7");
    assert_eq!(files.names("levels/a"), ["level.json", "metadata.json", "song.ogg"]);
}

#[test]
fn a_file_that_stays_held_is_named_and_nothing_changes() {
    let files = Files::with_levels(&["a"]);
    let _held = hold(&files.path("levels/a/metadata.json")).unwrap();
    let before = files.levels();
    files.run("edit a --name new -y").exits(1).says("metadata.json").says("Another program has it open");
    assert!(files.levels() == before);
}

#[test]
fn litter_that_cannot_be_removed_is_only_a_note() {
    let files = Files::with_levels(&["a"]);
    files.write(".levelkeep/work/abc/litter", "");
    let held = hold(&files.path(".levelkeep/work/abc/litter")).unwrap();
    files.ok("autosave a").says("left over is still there");
    assert_eq!(files.ring("a").len(), 1);
    drop(held);
    files.ok("backup a");
    assert!(files.names(".levelkeep/work").is_empty());
}

#[test]
fn a_watch_sees_saves_in_sub_folders_and_keeps_no_folder_from_moving() {
    let files = Files::empty();
    files.ok("new p --kind brasa");
    let mut watch = files.command("watch --interval 0").stdout(Stdio::null()).spawn().unwrap();
    eventually(|| files.path("backups").is_dir());
    files.write("levels/p/objects/Spark.cpp", "// later");
    eventually(|| files.holds("backups", "// later"));
    let renamed = files.run("rename p q -y");
    watch.kill().unwrap();
    watch.wait().unwrap();
    renamed.exits(0);
    assert_eq!(files.names("levels"), ["q"]);
}

#[test]
fn wildcards_and_the_home_folder_are_expanded() {
    let files = Files::empty();
    for name in ["one [v2]", "two"] {
        files.write(&format!("../[in]/{name}.ZIP"), zip_of(&[("level.json", "[]"), ("metadata.json", "{}")]));
    }
    files.ok(r"-C ~\game import ~\[in]\*.zip");
    assert_eq!(files.names("levels"), ["one [v2]", "two"]);
    files.ok(r#"-C game" backup game\levels\*"#);
    assert_eq!(files.names("folder-backups"), ["one [v2]", "two"]);
    files.run("show one").exits(2).says(r#"Did you mean "one [v2]"?"#);
}

#[test]
fn an_editor_that_is_a_script_is_found_on_the_path() {
    let files = Files::with_levels(&["a"]);
    files.write("../new.json", level_json(5));
    files.write("../bin/editor.cmd", "@copy /y new.json %2 >nul\r\n");
    let mut command = files.command("edit a --editor level -y");
    Outcome::of(command.env("EDITOR", "editor --wait").env("PATH", files.temp.path().join("bin"))).exits(0);
    assert_eq!(files.row("a")["objects"], 5);
}
