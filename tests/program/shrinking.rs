//! `level-shrank`, and what keeps a ring from being flushed.

use crate::support::*;

#[test]
fn it_takes_under_half_and_twenty_fewer() {
    for (then, now, is_flagged) in [(200, 99, true), (200, 100, false), (21, 1, true), (20, 1, false), (3, 300, false)]
    {
        let files = Files::empty();
        files.level("a", now);
        files.autosave("a", 1, level_json(then));
        files.autosave("a", 2, level_json(now));
        assert_eq!(files.codes("a") == ["level-shrank"], is_flagged, "{then} to {now}");
    }
}

#[test]
fn rotation_spares_the_last_full_copy_until_the_level_is_accepted() {
    let files = Files::empty();
    files.level("a", 2);
    let full = files.autosave("a", 0, level_json(200));
    (1..25).for_each(|minute| drop(files.autosave("a", minute, level_json(1).replace("bullet", &minute.to_string()))));
    files.ok("autosave a").says(&format!("levelkeep restore 'The a' {full}")).says("levelkeep accept 'The a'");
    assert!(files.ring("a").len() == 25 && files.ring("a").contains(&full));
    files.run("check --strict").exits(1);
    assert_eq!(files.ok("accept a --json").json()["applied"], true);
    files.ok("check --strict");
    files.level("a", 4);
    files.ok("autosave a");
    assert!(!files.ring("a").contains(&full));
    files.level("a", 90);
    files.ok("autosave a");
    files.level("a", 5);
    assert_eq!(files.codes("a"), ["level-shrank"]);
}

#[test]
fn prune_spares_the_last_full_backup_in_either_format() {
    let files = Files::empty();
    files.level("a", 200);
    files.ok("convert a --to blob -y");
    let full = files.backup("a");
    files.remove("backups");
    files.remove("levels/a/level.blob");
    files.write("levels/a/level.json", level_json(0));
    (0..3).for_each(|_| drop(files.backup("a")));
    files.ok("prune a --keep-last 1 -y").says("Remove 2 backups").says("has shrunk");
    assert!(files.path(&full).exists() && files.codes("a") == ["level-shrank"]);
}

#[test]
fn a_project_counts_its_text_files() {
    let files = Files::empty();
    files.write("levels/mod/modinfo.json", r#"{"title":"Mod"}"#);
    (0..30).for_each(|number| files.write(&format!("levels/mod/data/{number}.json"), "{}"));
    files.ok("autosave mod");
    files.remove("levels/mod/data");
    files.ok("check").says("shrunk to 1 text file, from 31");
}

#[test]
fn switching_format_and_back_pushes_nothing_out_of_the_ring() {
    let files = Files::empty();
    files.level("a", 25);
    let ring: Vec<_> = (1..=25).map(|minute| files.autosave("a", minute, level_json(minute))).collect();
    for command in ["convert a --to blob -y", "undo -y", "convert a --to json --pretty -y", "undo -y"] {
        files.ok(command);
    }
    assert_eq!(files.ring("a"), ring);
}
