use serde_json::{Value, json};

use crate::support::*;

fn messages(objs: Value, resources: Value) -> Vec<String> {
    let files = Files::with_levels(&["a"]);
    let settings = json!({"g": 1, "v": {"idctr": 99}});
    let level = json!({"g": 1, "v": {"settings": settings, "game": {"g": 1, "v": {"objs": objs}}, "resources": {"g": 1, "v": resources}}});
    files.write("levels/a/level.json", level.to_string());
    files.remove("levels/a/song.ogg");
    let findings = files.row("a")["findings"].take();
    let cause = |message: &String| message["a/level.json: ".len()..message.find(". ").unwrap()].to_owned();
    strings(&findings, "code")
        .iter()
        .zip(&strings(&findings, "message"))
        .map(|(code, message)| format!("{code}: {}", cause(message)))
        .collect()
}

#[test]
fn a_wrong_graph_is_named_by_its_objects() {
    let objs = json!([[0, {"id": 1, "pid": 2}], [0, {"id": 2, "pid": 1}], [0, {"id": 3, "pid": 9, "name": "lost"}], [1, {"id": 4, "txid": -5}], [0, {"id": 4}]]);
    let expected = [
        "broken-reference: object 4 uses the texture -5, which the level does not have (at 0:00)",
        "broken-reference: object 3 \"lost\" has the parent 9, which is not there (at 0:00)",
        "duplicate-object: object 4 has the id of an earlier object (at 0:00)",
        "parent-cycle: object 1 is among its own parents (at 0:00)",
    ];
    assert_eq!(messages(objs, json!({})), expected);
}

#[test]
fn a_prefab_inside_itself_is_a_cycle() {
    let (a, b) = (id_of("a"), id_of("b"));
    let prefab = |id: &str, inner: &str| json!({"g": 1, "v": {"pfid": id, "idctr": 2, "objs": [[4, {"id": 1, "pid": -3, "pfid": inner}]]}});
    let found = messages(json!([[4, {"id": 1, "pfid": a}]]), json!({"prefabs": [prefab(&a, &b), prefab(&b, &a)]}));
    assert_eq!(found, [format!("parent-cycle: prefab {a} is placed inside itself")]);
}

#[test]
fn what_the_game_ships_and_what_a_prefab_brings_are_no_faults() {
    let objs = json!([
        [1, {"id": 1, "pid": -1, "txid": 7, "shid": id_of("shipped")}],
        [3, {"id": 2, "pid": 30, "fnid": 1}],
        [4, {"id": 3, "ids": [{"k": 1, "v": 30}]}],
    ]);
    assert_eq!(messages(objs, json!({"fonts": [{"fnid": -1, "src": [{"uri_type": 4, "uri": "Fonts/a"}]}]})), [""; 0]);
}

#[test]
fn a_resource_by_url_will_not_travel() {
    let found = messages(
        json!([]),
        json!({"audios": [{"auid": -1, "src": [{"uri_type": 3, "uri": "https://example.org/a"}]}]}),
    );
    assert_eq!(
        found,
        ["resource-outside: the song is named by https://example.org/a, so it will not travel with the level"]
    );
}

#[test]
fn tidy_backs_up_and_removes_only_what_is_unused() {
    let files = Files::with_levels(&["a"]);
    for kept in ["logo.png", ".hidden", "level.json.bak.2", "level (1).json", "ai/notes.md"] {
        files.write(&format!("levels/a/{kept}"), "kept");
    }
    let tidy = files.levels();
    files.write("levels/a/old/deep/take-1.ogg", "old");
    let untidy = files.levels();
    assert_eq!(files.codes("a"), ["conflict-copy", "unused-file"]);
    files.ok("tidy a -y").says("Remove 1 unused file");
    assert!(files.levels() == tidy);
    assert_eq!(
        files.read(&format!("folder-backups/a/{}/old/deep/take-1.ogg", files.names("folder-backups/a")[0])),
        "old"
    );
    files.ok("undo -y");
    assert!(files.levels() == untidy);
}

#[test]
fn tidy_refuses_when_it_cannot_know_what_is_used() {
    let files = Files::with_levels(&["renamed", "damaged"]);
    std::fs::rename(files.path("levels/renamed/song.ogg"), files.path("levels/renamed/mix.ogg")).unwrap();
    files.refuses("tidy renamed -y", "An unused file may be this one, renamed");
    files.write("levels/damaged/level.json", "{\"g\":1,");
    files.refuses("tidy damaged -y", "cannot be known");
    ["level.json", "metadata.json", "art.png"]
        .iter()
        .for_each(|name| files.write(&format!("levels/plain/{name}"), "{}"));
    files.refuses("tidy plain -y", "A plain level does not say");
}
