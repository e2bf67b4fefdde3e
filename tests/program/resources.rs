use serde_json::{Value, json};

use crate::support::*;

fn write_shape(files: &Files, name: &str) {
    files.write(
        &format!("resources/shapes/{}.json", id_of("shape")),
        json!({"g": 1, "v": {"shid": id_of("shape"), "shname": name}}).to_string(),
    );
}

/// A collection's prefab, which names the library's shape and a texture of some level's.
fn with_library() -> Files {
    let files = Files::with_levels(&["a"]);
    write_shape(&files, "Dart");
    let objs = json!([[1, {"id": 1, "pid": -3, "shid": id_of("shape"), "txid": -2}]]);
    let prefab = json!({"g": 1, "v": {"pfid": id_of("ring"), "root": [0, {"id": -3, "name": "Ring"}], "objs": objs}});
    files.write(&format!("resources/collections/c/prefabs/{}.json", id_of("ring")), prefab.to_string());
    files.write("resources/collections/c/collection.json", r#"{"g":1,"v":{"name":[0,{"v":"Pack"}]}}"#);
    files
}

fn own(files: &Files) -> Value {
    files.ok("cat a").json()["v"]["resources"]["v"].take()
}

#[test]
fn the_list_has_colours_collections_and_files_that_do_not_load() {
    let files = with_library();
    files.write("resources/themes/t.json", r#"{"g":1,"v":{"name":"Dusk","mtx":[[0,{"r":1,"g":0.5,"b":0}]]}}"#);
    files.write("resources/effects/e.json", "{\"g\":1,");
    let rows = files.ok("resources list --json").json()["resources"].take();
    assert_eq!(strings(&rows, "type"), ["theme", "effect", "shape", "prefab", "collection"]);
    assert!(
        rows[0]["colors"] == json!(["#ff8000"]) && rows[1]["status"] == "broken" && rows[3]["collection"] == "Pack"
    );
    files.ok("resources list").says("e.json: the file is cut off at line 1");
}

#[test]
fn an_import_brings_all_that_it_names_and_changes_no_other_byte() {
    let files = with_library();
    files.ok("resources import a ring -y").says("uses texture -2");
    assert!(
        own(&files)["shapes"][0]["v"]["shname"] == "Dart" && own(&files)["prefabs"][0]["v"]["pfid"] == id_of("ring")
    );
    assert!(files.read("levels/a/level.json").starts_with(level_json(3).trim_end_matches('}')));
    files.ok("resources import a ring").says("is there already");
    files.ok("undo -y");
    assert_eq!(files.read("levels/a/level.json"), level_json(3));
}

#[test]
fn the_same_id_with_other_content_is_kept_or_comes_as_a_copy() {
    let files = with_library();
    files.ok("convert a --to blob -y");
    files.ok("resources import a ring -y");
    write_shape(&files, "Arrow");
    let before = files.levels();
    files.ok("resources import a ring -y").says("is there with other content, and is kept");
    assert!(files.levels() == before);
    files.ok("resources import a ring --as-copy -y");
    let (shapes, prefabs) = (own(&files)["shapes"].take(), own(&files)["prefabs"].take());
    assert!(
        shapes[0]["v"]["shname"] == "Dart"
            && shapes[1]["v"]["shname"] == "Arrow"
            && shapes[1]["v"]["shid"] != id_of("shape")
    );
    assert_eq!([0, 1].map(|at| &prefabs[at]["v"]["objs"][0][1]["shid"]), [0, 1].map(|at| &shapes[at]["v"]["shid"]));
}

#[test]
fn an_export_fills_the_library_and_restore_all_brings_the_library_back() {
    let files = with_library();
    files.ok("resources import a ring -y");
    files.remove("resources");
    files.ok(&format!("resources export a {}", &id_of("ring")[..8]));
    assert_eq!(strings(&files.ok("resources list --json").json()["resources"], "name"), ["Dart", "Ring"]);
    let exported = contents(&files.path("resources"));
    files.ok("backup --all");
    write_shape(&files, "Arrow");
    let edited = contents(&files.path("resources"));
    files.ok("resources export a dart").says("is kept");
    files.ok("restore --all -y");
    assert!(contents(&files.path("resources")) == exported);
    files.ok("undo -y");
    assert!(contents(&files.path("resources")) == edited);
    files.ok("history --deleted").says("No deleted levels");
}
