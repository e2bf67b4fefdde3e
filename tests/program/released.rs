//! What a released levelkeep stored must open in every later one. These files are never made anew.

use crate::support::*;

#[test]
fn a_version_1_manifest_verifies_and_restores() {
    let files = Files::copy_of("tests/data/versions/root-v1");
    let verdicts = files.ok("verify gone --json").json()["snapshots"].take();
    assert!(verdicts[0]["hashed"] == true && verdicts[0]["ok"] == true);
    files.ok("restore gone -y");
    assert_eq!(files.row("gone")["name"], "Gone");
}

#[test]
fn a_version_1_journal_undoes_every_sort_of_effect() {
    let files = Files::copy_of("tests/data/versions/root-v1");
    assert_eq!(strings(&files.ok("log --json").json()["entries"], "command"), ["copy", "delete", "convert", "repair"]);
    (0..4).for_each(|_| drop(files.ok("undo -y")));
    assert!(files.levels() == contents(&in_project("tests/data/versions/root-v1-undone")));
}

#[test]
fn a_version_1_ledger_and_the_manifests_beside_it_say_whose_each_snapshot_is() {
    let files = Files::copy_of("tests/data/versions/ledger-v1");
    assert_eq!(files.doubts("kept").iter().map(String::is_empty).collect::<Vec<_>>(), [true, true]);
    assert!(files.doubts("twin").iter().all(String::is_empty) && files.doubts("twin").len() == 1);
    assert!(files.doubts("first").concat().contains("shared the id") && files.deleted().is_empty());
    files.ok("verify");
}

#[test]
fn a_version_1_series_on_another_disk_comes_back_with_its_label() {
    let files = Files::empty();
    for (name, bytes) in contents(&in_project("tests/data/versions/series-v1")) {
        files.write(&format!("../disk/.levelkeep/versions/kept-1/20261229T154106.826Z_e295c1/{name}"), bytes.unwrap());
    }
    files.write("../disk/folder-backups/.keep", "");
    files.ok("restore --all --from disk -y");
    assert_eq!(files.versions_objects("kept"), [2, 3, 2, 1]);
    files.ok("verify");
    files.ok("restore kept three -y");
    assert_eq!(files.read("levels/kept/level.json"), r#"{"things":[{"id":1},{"id":2},{"id":3}]}"#);
}

#[test]
fn a_version_1_merge_record_is_the_base_for_their_next_copy() {
    let files = Files::empty();
    let level = |more: &str| format!(r#"{{"things":[{{"id":1,"name":"floor"}},{more}]}}"#);
    files.write("levels/p/metadata.json", "{}");
    files.write("levels/p/level.json", level(r#"{"id":2,"name":"tower"},{"id":3,"name":"boss"}"#));
    files.ok("autosave p");
    let series = files.names(".levelkeep/versions/p").remove(0);
    for (name, bytes) in contents(&in_project("tests/data/versions/merge-v1")) {
        files.write(&format!(".levelkeep/versions/p/{series}/{name}"), bytes.unwrap());
    }
    files.write("../next.json", level(r#"{"id":2,"name":"boss","x":5}"#));
    files.ok("merge p next.json -y").says("as it was merged on");
    assert_eq!(files.read("levels/p/level.json"), level(r#"{"id":2,"name":"tower"},{"id":3,"name":"boss","x":5}"#));
    files.ok("verify");
}
