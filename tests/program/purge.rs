use crate::support::*;

#[test]
fn purging_deleted_levels_asks_and_then_leaves_nothing_of_them_and_all_of_the_others() {
    let files = Files::with_levels(&["stays", "deleted", "by-hand"]);
    files.ok("backup --all");
    files.ok("autosave --all");
    files.ok("edit deleted --name Secret -y");
    files.ok("delete deleted -y");
    files.remove("levels/by-hand");
    let before = contents(&files.root);
    files.run("purge --deleted").exits(2).says("for good").says("Secret").says("The by-hand");
    assert!(contents(&files.root) == before);

    files.ok("purge --deleted -y");
    assert!(files.deleted().is_empty() && !files.holds("", "Secret") && !files.holds("", "The by-hand"));
    let after = contents(&files.root);
    let is_its_own = |name: &str| name.contains("stays") || name.contains(&id_of("stays"));
    assert!(before.iter().all(|(name, bytes)| !is_its_own(name) || after.get(name) == Some(bytes)));
    files.ok("verify");
}

#[test]
fn a_level_that_was_renamed_or_is_only_broken_is_not_purged() {
    let files = Files::with_levels(&["renamed", "broken"]);
    files.ok("backup --all");
    files.rename("levels/renamed", "levels/other");
    files.remove("levels/broken/metadata.json");
    files.remove("levels/broken/level.json");
    let before = contents(&files.root);
    files.ok("purge --deleted -y");
    assert!(contents(&files.root) == before);
    files.rename("levels", "moved");
    files.run("purge --deleted -y").says("every level looks deleted");
    assert_eq!(files.version_files().len(), 2);
}

#[test]
fn purging_tidied_files_frees_them_in_every_backup_whose_level_does_not_use_them() {
    let files = Files::with_levels(&["a"]);
    files.write("levels/a/unused.png", "big picture");
    files.backup("a");
    files.ok("tidy a -y");
    assert!(files.holds("", "big picture"));
    files.run("purge --tidied").exits(2).says("unused.png").says("for good");
    files.ok("purge --tidied -y");
    assert!(!files.holds("", "big picture") && files.holds("folder-backups", "la la la"));
    files.ok("verify");
}
