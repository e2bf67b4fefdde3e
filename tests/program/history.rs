use crate::support::*;

#[test]
fn diff_compares_by_meaning_across_formats() {
    let files = Files::with_levels(&["a"]);
    files.backup("a");
    files.ok("convert a --to blob -y");
    assert_eq!(files.ok("diff a --json").json()["same"], true);
    files.ok("undo -y");
    let backup = files.backup("a");
    files.write(
        "levels/a/level.json",
        level_json(4).replace("bullet 2", "boss").replace(r#"[1,{"id":1,"name":"bullet 1"}],"#, ""),
    );
    files.write("levels/a/metadata.json", metadata_json("a").to_string().replace("The a", "New"));
    files.write("levels/a/art.png", "art");
    let diff =
        files.ok(&format!("diff a game/{backup}")).says("~ boss: renamed from \"bullet 2\"").says("+ bullet 4: added");
    diff.says("- bullet 1: removed, at 0:00 (object 1)")
        .says("~ metadata name: \"The a\" → \"New\"")
        .says("+ file art.png");
}

#[test]
fn history_is_newest_first_and_tells_what_changed() {
    let files = Files::with_levels(&["a"]);
    let [old, new] = [(1, 1), (2, 3)].map(|(minute, objects)| files.autosave("a", minute, level_json(objects)));
    let snapshots = files.ok("history a --json").json()["snapshots"].take();
    assert_eq!(strings(&snapshots, "id"), [new, old]);
    assert!(snapshots[0]["type"] == "autosave" && snapshots[0]["bytes"] == level_json(3).len());
    assert_eq!(snapshots[0]["time"], "2026-01-10T12:02:00+00:00");
    files.ok("history a").says("3 objects +2");
}

#[test]
fn a_deleted_level_is_listed_and_comes_back_whole() {
    let files = Files::with_levels(&["a", "b"]);
    let before = files.levels();
    files.ok("delete a -y");
    assert_eq!(files.names("levels"), ["b"]);
    files.ok("history --deleted").says("The a").says(&id_of("a"));
    files.ok("restore a -y");
    assert!(files.levels() == before);
    files.ok("history --deleted").says("No deleted levels");
}

#[test]
fn a_level_deleted_in_the_game_comes_back_from_its_ring_with_its_id() {
    let (files, id) = (Files::with_levels(&["b"]), id_of("a"));
    files.autosave("a", 1, level_json(6));
    assert_eq!(strings(&files.ok("history --deleted --json").json()["levels"], "id"), [id.as_str()]);
    files.ok(&format!("restore {} -y", &id[..8]));
    assert!(files.row(&id)["id"] == id && files.row(&id)["objects"] == 6);
}
