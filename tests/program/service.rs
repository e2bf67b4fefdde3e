//! Watching with nothing to remember: at login, and around a game.

use crate::support::*;

#[test]
fn a_dry_run_prints_what_would_be_written_and_writes_nothing() {
    let files = Files::with_levels(&["a"]);
    let before = contents(files.temp.path());
    files.ok("service install --dry-run").says("watch").says("--log");
    assert!(contents(files.temp.path()) == before);
    files.ok("service remove -y").says("Nothing to remove");
}

#[test]
#[cfg(target_os = "linux")]
fn install_writes_and_starts_a_unit_and_remove_undoes_that() {
    use std::os::unix::fs::PermissionsExt;

    let files = Files::with_levels(&["a"]);
    let with_systemctl = |script: &str, arguments: &str| {
        files.write("../bin/systemctl", format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(files.path("../bin/systemctl"), std::fs::Permissions::from_mode(0o755)).unwrap();
        Outcome::of(files.command(arguments).env("PATH", files.path("../bin")))
    };
    let service = || files.run("status --json").json()["service"].take();
    with_systemctl("echo no bus >&2; exit 1", "service install -y").exits(1).says("no bus").says("levelkeep watch");
    assert_eq!(service(), false);

    with_systemctl("echo \"$@\" >>calls", "service install -y").exits(0);
    let [unit] = &files.names("../.config/systemd/user")[..] else { panic!("not one unit") };
    let start = format!("ExecStart=\"{PROGRAM}\" \"-C\" \"{}\" \"watch\" \"--log\"", files.root.display());
    assert!(files.read(&format!("../.config/systemd/user/{unit}")).contains(&start));
    assert!(files.read("../calls").ends_with(&format!("--user enable {unit}\n--user restart {unit}\n")));
    assert_eq!(service(), true);

    with_systemctl("echo \"$@\" >>calls", "service remove -y").exits(0);
    assert!(files.read("../calls").contains(&format!("--user disable --now {unit}")));
    assert!(files.names("../.config/systemd/user").is_empty());
}

#[test]
#[cfg(windows)]
fn install_starts_a_windowless_copy_and_remove_ends_it() {
    let files = Files::with_levels(&["a"]);
    let status = || files.run("status --json").json();
    files.ok("service install -y");
    eventually(|| status()["watching"] == true);
    files.write("levels/a/level.json", level_json(4));
    eventually(|| files.versions_objects("a").first() == Some(&4));
    files.ok("service remove -y");
    eventually(|| status()["watching"] == false);
    assert_eq!(status()["service"], false);
}

#[test]
fn around_a_command_each_side_of_its_save_is_kept_and_its_exit_code_passed_on() {
    let files = Files::with_levels(&["a", "untouched"]);
    files.write("../next.json", level_json(8));
    let game = if cfg!(windows) {
        ["cmd", "/c", r"copy /y next.json game\levels\a\level.json & exit 7"]
    } else {
        ["sh", "-c", "cp next.json game/levels/a/level.json; exit 7"]
    };
    Outcome::of(files.command("watch --").args(game)).exits(7);
    assert_eq!(files.versions_objects("a"), [8, 3]);
    assert_eq!(files.names("folder-backups"), ["a"]);
    files.remove("levels/a");
    files.ok("restore a -y");
    assert_eq!(
        [files.read("levels/a/level.json"), files.read("levels/a/song.ogg")],
        [level_json(8), "la la la".into()]
    );

    files.run("watch -- no-such-game").exits(127).says("cannot run no-such-game");
    files.remove("");
    Outcome::of(files.command("watch --").args(game)).exits(7).says("no save is being kept");
}

/// Ended when the test ends, however that is.
struct Watcher(std::process::Child);

impl Watcher {
    fn start(files: &Files, arguments: &str) -> Self {
        let quiet = std::process::Stdio::null;
        Self(files.command(arguments).stdout(quiet()).stderr(quiet()).spawn().unwrap())
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn every_save_gets_a_version_whatever_the_interval_and_a_second_watcher_takes_over() {
    let files = Files::with_levels(&["a"]);
    let log = || std::fs::read_to_string(files.path(".levelkeep/watch.log")).unwrap_or_default();
    let save = |objects| {
        files.write("levels/a/level.json", level_json(objects));
        eventually(|| files.versions_objects("a").first() == Some(&(objects as u64)));
    };
    let first = Watcher::start(&files, "watch --interval 3600");
    eventually(|| files.versions("a").len() == 1);
    assert_eq!(files.run("status --json").json()["watching"], true);
    let second = Watcher::start(&files, "watch --interval 3600 --log");
    eventually(|| log().contains("Standing by"));
    save(4);
    save(5);
    drop(first);
    save(6);
    files.autosave("a", 0, level_json(2));
    eventually(|| files.versions("a").len() == 5);
    drop(second);
    assert_eq!(files.run("status --json").json()["watching"], false);
}

#[test]
fn a_quiet_level_is_backed_up_here_and_on_the_disk_once_that_is_there() {
    let files = Files::with_levels(&["a"]);
    let users_own = files.backup("a");
    files.back_up_to(&files.temp.path().join("disk"));
    files.remove("../disk");
    let _watcher = Watcher::start(&files, "watch --interval 0");
    // A backup that is only staged does not count: the next save would overtake it.
    let is_backed_up = |song: &str| {
        let backups = contents(&files.path("folder-backups"));
        backups.iter().any(|(name, bytes)| !name.contains(".levelkeep-") && bytes.as_deref() == Some(song.as_bytes()))
    };
    for take in 1..=4 {
        files.write("levels/a/song.ogg", format!("take {take}"));
        eventually(|| is_backed_up(&format!("take {take}")));
    }
    eventually(|| !files.holds("folder-backups", "take 1"));
    assert_eq!(files.read(&format!("{users_own}/song.ogg")), "la la la");
    assert!(!files.path("../disk").exists());
    files.write("../disk/other.txt", "");
    eventually(|| files.holds("../disk", "take 4") && files.holds("../disk/.levelkeep/versions", "The a"));
}
