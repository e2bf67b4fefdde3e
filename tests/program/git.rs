//! Levels in a git repository.

use std::process::Command;

use crate::support::workshop::Work;
use crate::support::*;

fn git(files: &Files, arguments: &str) -> Outcome {
    let mut command = Command::new("git");
    command
        .args(["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "core.autocrlf=false"])
        .args(arguments.split_whitespace());
    Outcome::of(
        command
            .current_dir(&files.root)
            .env("GIT_CONFIG_GLOBAL", files.path("../none"))
            .env("GIT_CONFIG_NOSYSTEM", "1"),
    )
}

fn commit(files: &Files, work: &Work, format: &str) {
    let _ = std::fs::remove_file(files.path("levels/a/level.blob"));
    files.write("levels/a/level.json", work.json());
    files.ok(&format!("convert a --to {format} -y"));
    git(files, "add -A").exits(0);
    git(files, "commit -qm save").exits(0);
}

/// Both branches have changed the level, and `main` is checked out.
fn branched(format: &str, change: impl Fn(&mut Work, &str)) -> Files {
    let files = Files::with_levels(&["a"]);
    git(&files, "init -qb main").exits(0);
    files.ok("git setup");
    commit(&files, &Work::with(3), format);
    for (checkout, who) in [("-b friend", "theirs"), ("main", "mine")] {
        git(&files, &format!("checkout -q {checkout}")).exits(0);
        let mut work = Work::with(3);
        change(&mut work, who);
        commit(&files, &work, format);
    }
    files
}

#[test]
#[cfg_attr(wine, ignore = "there is no git for Windows here")]
fn git_shows_a_readable_diff_and_merges_either_format() {
    for format in ["json", "blob"] {
        let files = branched(format, |work, who| _ = work.add(who, 0));
        git(&files, "diff HEAD~1").exits(0).says("+ mine: added, 0:30 to 0:38");
        git(&files, "show").exits(0).says("\"name\": \"mine\"");
        git(&files, "merge friend").exits(0);
        assert_eq!(Work::of(&files.ok("cat a").out).names(), ["bullet 1", "bullet 2", "bullet 3", "mine", "theirs"]);
        files.ok("check --strict");
        files.ok("backup a");
        assert_eq!(git(&files, "status --porcelain").out, "");
    }
}

#[test]
#[cfg_attr(wine, ignore = "there is no git for Windows here")]
fn a_conflict_stops_git_and_is_then_settled_by_merge() {
    for format in ["json", "blob"] {
        let files = branched(format, |work, who| {
            work.add(who, 0);
            work.named("bullet 1")["l"] = who.len().into();
        });
        git(&files, "merge friend").exits(1).says("bullet 1: put on another layer by both");
        files.refuses("merge a -y", "1 conflict");
        files.ok("merge a --prefer theirs -y");
        let mut merged = Work::of(&files.ok("cat a").out);
        assert!(merged.names().len() == 5 && merged.named("bullet 1")["l"] == 6);
        assert!(files.path(&format!("levels/a/level.{format}")).exists());
        files.ok("check --strict");
    }
}

#[test]
#[cfg_attr(wine, ignore = "there is no git for Windows here")]
fn setup_keeps_the_users_own_rules_and_covers_maps_by_their_paths() {
    let files = Files::with_levels(&["a"]);
    files.write("levels/my [big] world.json", map_json("Sand"));
    files.refuses("git setup", "git init");
    git(&files, "init -q").exits(0);
    files.write(".git/info/attributes", "*.png binary");
    let before = contents(&files.root);
    files.ok("git setup -n").says("level.blob diff=levelkeep");
    assert!(contents(&files.root) == before);
    files.ok("git setup");
    files.ok("git setup").says("set up already");
    assert!(files.read(".git/info/attributes").starts_with("*.png binary\n#"));
    let mut check = Command::new("git");
    check.args(["check-attr", "merge", "levels/my [big] world.json", "package.json"]).current_dir(&files.root);
    Outcome::of(&mut check).says("world.json: merge: levelkeep").says("package.json: merge: unspecified");
}
