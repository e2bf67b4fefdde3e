//! Versions as files: damaged ones, and unpacking one without levelkeep.

use std::process::Command;

use crate::support::*;

/// The level has had 1 to `count` objects.
fn saved(count: usize) -> Files {
    let files = Files::with_levels(&["a"]);
    for objects in 1..=count {
        files.save_at("a", objects, &format!("2026-01-10 12:{objects:02}"));
    }
    files.remove("backups");
    files
}

fn reads(files: &Files, objects: usize) -> bool {
    let printed = files.run(&format!("cat a --at 2026-01-10T12:{objects:02}"));
    assert!(printed.code != 0 || printed.json() == level_json(objects).parse::<serde_json::Value>().unwrap());
    printed.code == 0
}

#[test]
fn a_damaged_file_is_named_and_costs_only_the_versions_that_build_on_it() {
    let files = saved(12);
    let file = &files.version_files()[5];
    let whole = std::fs::read(files.path(file)).unwrap();
    let mut flipped = whole.clone();
    flipped[20] ^= 1;
    for damaged in [&flipped[..], &whole[..whole.len() - 1], &[0; 512], &[]] {
        files.write(file, damaged);
        files.run("verify a").exits(1).says(file.rsplit('/').next().unwrap());
        assert_eq!((1..=12).filter(|&objects| !reads(&files, objects)).collect::<Vec<_>>(), [6, 7, 8]);
    }
    files.refuses("restore a 2026-01-10T12:07 -y", "The last before it that reads");
}

#[test]
fn no_damage_stops_a_new_version() {
    let files = saved(3);
    for file in files.version_files() {
        files.write(&file, "rot");
    }
    files.run("status").says("No good copy of 1 level");
    files.ok("autosave a");
    files.save_at("a", 4, "2026-01-10 12:04");
    files.remove("backups");
    assert_eq!(files.ok("cat a --at latest").json().to_string(), level_json(4));
    let id = files.versions("a")[1]["id"].as_str().unwrap().to_owned();
    assert_eq!(files.ok(&format!("cat a --at {id}")).json().to_string(), level_json(3));
}

#[test]
#[cfg_attr(windows, ignore = "the commands are for a Unix shell")]
fn the_documented_commands_unpack_a_version_with_stock_tools() {
    if Command::new("zstd").arg("--version").output().is_err() {
        assert!(std::env::var_os("LEVELKEEP_REQUIRE_TOOLS").is_none(), "zstd is not installed");
        return say_skipped("zstd is not installed");
    }
    let page = std::fs::read_to_string(in_project("docs/formats.md")).unwrap();
    let script =
        page.split("```sh\n").find(|block| block.starts_with("unpack()")).unwrap().split("```").next().unwrap();
    let files = saved(11);
    // Content that was there before builds on itself.
    files.save_at("a", 10, "2026-01-10 12:12");
    for (index, objects) in [(0, 1), (10, 11), (11, 10)] {
        let file = files.path(&files.version_files()[index]);
        let hash = file.file_name().unwrap().to_str().unwrap().split('_').nth(1).unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-ec", &script.replace("HASH", hash)]).current_dir(file.parent().unwrap());
        Outcome::of(shell.env("HOME", files.temp.path())).exits(0);
        assert_eq!(files.read("../unpacked/level.json"), level_json(objects));
        assert_eq!(files.read("../unpacked/metadata.json"), metadata_json("a").to_string());
        files.remove("../unpacked");
    }
}
