use serde_json::{Value, json};

use crate::support::*;

const PATH: &str = "levels/w.json";

fn map() -> Value {
    json!({
        "zones": {"sand": {"name": "Dunes", "color": "#d8c27a"}, "sea": {"name": "Sea", "color": "#0000ff"}},
        "layers": {
            "world": {
                "name": "Coast",
                "tiles": {"0_0": {"z": "sand"}, "1_0": {"z": "sand"}, "-4_7": {"z": "sea"}},
                "labels": {"a": {"x": 4, "y": 7, "text": "Low Tide"}},
                "markers": {"b": {"x": 4, "y": 7, "icon": "⛺", "scale": 1.5, "link": "cave"}},
            },
            "cave": {"name": "Cave", "tiles": {"2_2": {"z": "sea"}}, "labels": {}, "markers": {}},
        },
        "layerOrder": ["world", "cave"],
    })
}

fn with(map: &Value) -> Files {
    let files = Files::empty();
    files.write(PATH, format!("{map:#}"));
    files
}

fn stored(files: &Files, path: &str) -> Value {
    serde_json::from_str(&files.read(path)).unwrap()
}

#[test]
fn only_maps_are_listed_and_none_becomes_a_blob() {
    let files = with(&map());
    files.write("levels/package.json", r#"{"name":"tool","zones":3}"#);
    let rows = files.ok("check --strict --json").json()["levels"].take();
    assert_eq!(
        [strings(&rows, "folder"), strings(&rows, "name"), strings(&rows, "kind")],
        [["w.json"], ["w"], ["tile-map"]]
    );
    files.refuses("convert w --to blob -y", "read only JSON");
}

#[test]
fn each_rule_names_its_place() {
    let cases = [
        ("/zones/sand/color", json!("beige"), "bad-value", "zones.sand.color"),
        ("/layers/world/tiles/0_0/z", json!("lava"), "broken-reference", "layers.world.tiles.0_0.z"),
        ("/layers/cave/tiles", json!({"2-2": {"z": "sea"}}), "bad-value", "layers.cave.tiles.2-2"),
        ("/layers/world/labels/a/text", json!("é".repeat(201)), "bad-value", "layers.world.labels.a.text"),
        ("/layers/world/labels/a/x", json!("4"), "bad-value", "layers.world.labels.a.x"),
        ("/layers/world/markers/b/scale", json!(0.2), "bad-value", "layers.world.markers.b.scale"),
        ("/layers/world/markers/b/icon", json!("x".repeat(17)), "bad-value", "layers.world.markers.b.icon"),
        ("/layers/world/markers/b/link", json!("moon"), "broken-reference", "layers.world.markers.b.link"),
        ("/layerOrder/1", json!("moon"), "broken-reference", "layerOrder[1]"),
    ];
    for (pointer, value, code, place) in cases {
        let mut map = map();
        *map.pointer_mut(pointer).unwrap() = value;
        let files = with(&map);
        assert_eq!(files.codes("w"), [code], "{pointer}");
        files.ok("check").says(place);
    }
}

#[test]
fn repair_adds_the_world_and_drops_ids_with_no_layer() {
    let mut map = map();
    map["layers"].as_object_mut().unwrap().remove("world");
    map["layerOrder"] = json!(["cave", "moon"]);
    let files = with(&map);
    assert_eq!(files.codes("w"), ["world-missing", "broken-reference"]);
    files.ok("repair -y");
    let repaired = stored(&files, PATH);
    assert!(repaired["layerOrder"] == json!(["world", "cave"]) && repaired["layers"]["cave"] == map["layers"]["cave"]);
    files.ok("undo -y");
    assert_eq!(files.read(PATH), format!("{map:#}"));
}

#[test]
fn import_numbers_a_taken_name_and_upgrades_only_old_files() {
    let (files, world) = (with(&map()), &map()["layers"]["world"]);
    let old = json!({"zones": map()["zones"], "tiles": world["tiles"], "labels": world["labels"], "mine": 1});
    files.write("../old/w.json", old.to_string());
    files.ok("export w --out w.json");
    files.ok("import w.json old/w.json");
    assert!(files.read("../w.json") == files.read(PATH) && files.read("levels/w-2.json") == files.read(PATH));
    let new = stored(&files, "levels/w-3.json");
    assert!(new["layers"]["world"]["labels"] == world["labels"] && new["mine"] == 1 && new.get("tiles").is_none());
    files.write(PATH, old.to_string());
    assert_eq!(files.codes("w"), ["old-format"]);
    files.ok("repair w -y");
    assert_eq!(stored(&files, PATH), new);
}

#[test]
fn diff_speaks_of_tiles_labels_and_markers_by_layer() {
    let (files, mut map) = (with(&map()), map());
    files.ok("autosave w");
    map["layers"]["world"]["tiles"] = json!({"0_0": {"z": "sea"}, "-4_7": {"z": "sea"}});
    map["layers"]["cave"]["tiles"]["3_3"] = json!({"z": "sea"});
    map["layers"]["world"]["labels"]["a"]["text"] = json!("High Tide");
    files.write(PATH, map.to_string());
    let said = files.ok("diff w").says("in cave: 1 painted (3_3)").says("in world: 1 erased (1_0)");
    said.says("in world: 1 changed (0_0)").says("label a in world");
}

#[test]
fn salvage_keeps_every_whole_tile_on_both_sides_of_the_damage() {
    let (files, text) = (Files::empty(), map().to_string());
    files.write(PATH, text.replace(r#""1_0":{"z":"sa"#, "\0\0\0\0"));
    files.ok("repair -y");
    let (map, mut expected) = (stored(&files, PATH), map());
    expected["layers"]["world"]["tiles"].as_object_mut().unwrap().remove("1_0");
    assert_eq!(map, expected);
    assert!(files.read("levels/w.json.bak").contains('\0'));
}

#[test]
fn a_map_has_a_ring_backups_and_undo_like_any_level() {
    let files = with(&map());
    let (sound, before) = (files.read(PATH), files.levels());
    files.ok("autosave w");
    let backup = files.backup("w.json");
    assert_eq!(files.read(&format!("{backup}/w.json")), sound);
    let changes = ["rename w v", "copy v", "new fresh", "delete v", "restore v.json"];
    changes.iter().for_each(|change| drop(files.ok(&format!("{change} -y"))));
    assert_eq!(files.names("levels"), ["fresh.json", "v-copy.json", "v.json"]);
    assert!(files.read("levels/v.json") == sound && files.names("backups") == ["v.json"]);
    files.ok("verify");
    changes.iter().for_each(|_| drop(files.ok("undo -y")));
    assert!(files.levels() == before);
    files.write(PATH, [0; 64]);
    files.ok("repair -y");
    assert_eq!(files.read(PATH), sound);
}

#[test]
fn a_picture_of_a_map_has_its_zones_colours() {
    let files = with(&map());
    files.ok("export w --as png");
    let picture = image::open(files.path("../w.png")).unwrap().into_rgb8();
    // It starts a cell before the first tile, at 16 pixels a cell.
    assert_eq!(
        [(5, 1), (1, 8)].map(|(x, y)| picture.get_pixel(x * 16 + 8, y * 16 + 8).0),
        [[0xd8, 0xc2, 0x7a], [0, 0, 255]]
    );
}
