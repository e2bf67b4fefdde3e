use serde_json::{Value, json};

use crate::support::*;

fn home() -> String {
    format!("resources/collections/{}", id_of("pack"))
}

fn with_pack() -> Files {
    let files = Files::with_levels(&["a"]);
    let media = |key: &str, id: i64, file: &str| {
        files.write(&format!("{}/media/{file}", home()), file);
        json!({key: id, "src": [{"uri_type": 1, "uri": format!("media/{file}")}]})
    };
    let document = json!({"g": 2, "v": {
        "collection_id": id_of("pack"), "name": [0, {"v": "Pack"}],
        "textures": [media("txid", -1, "unused.png"), media("txid", -7, "dart.png"), media("txid", -8, "red.png")],
        "fonts": [media("fnid", -5, "bold.ttf")],
        "resources_meta": [{"resource_type": 2, "resource_id": -7, "url": "https://kenney.nl"}, {"resource_type": 8, "resource_guid": id_of("ring")}],
    }});
    files.write(&format!("{}/collection.json", home()), document.to_string());
    let overrides = [(0x0204, -8), (0x0302, -5), (0x0101, -8)]
        .map(|(field, value)| json!({"key": {"id": 1, "f": field, "i": 0}, "v": value}));
    let objs = json!([[1, {"id": 1, "pid": -3, "txid": -7}], [4, {"id": 2, "pid": -3, "mod": overrides}]]);
    let prefab = json!({"g": 1, "v": {"pfid": id_of("ring"), "root": [0, {"id": -3, "name": "Ring"}], "objs": objs, "idctr": 3}});
    files.write(&format!("{}/prefabs/{}.json", home(), id_of("ring")), prefab.to_string());
    files
}

#[test]
fn check_names_what_is_missing_or_damaged() {
    let files = with_pack();
    files.ok("collections list").says("1 prefab, 3 textures, 1 font");
    files.ok("collections check --strict");
    files.remove(&format!("{}/media/dart.png", home()));
    files.run("collections check pack --strict").exits(1).says("Pack/media/dart.png: a picture is missing");
    files.refuses("resources import a ring -y", "lacks dart.png");
    files.cut(&format!("{}/collection.json", home()));
    assert_eq!(
        files.run("collections check --json").exits(1).json()["collections"][0]["findings"][0]["code"],
        "metadata-unreadable"
    );
}

#[test]
fn an_export_and_a_backup_bring_it_back_and_replace_nothing() {
    let files = with_pack();
    let before = contents(&files.path(&home()));
    let backup = files.ok("collections backup --json").json()["changes"][0]["snapshots"][0].take();
    files.ok("collections export Pack");
    files.ok("import Pack.zip").says("here already");
    for source in ["Pack.zip".to_owned(), format!("game/folder-backups/_resources/{}", backup.as_str().unwrap())] {
        files.remove("resources");
        files.ok(&format!("collections import {source}"));
        assert!(contents(&files.path(&home())) == before);
    }
    files.write(&format!("{}/media/red.png", home()), "my own red");
    files.ok("import Pack.zip").says("both are kept");
    assert_eq!(files.read(&format!("{}/media/red.png", home())), "my own red");
    assert_eq!(files.names("resources/collections").len(), 2);
    files.ok("collections check --strict");
    files.ok("undo -y");
    assert_eq!(files.names("resources/collections"), [id_of("pack")]);
}

#[test]
fn an_import_into_a_level_brings_media_and_credits_under_new_ids() {
    let files = with_pack();
    files.write("levels/a/metadata.json", metadata_json("a").to_string().replace("\"g\":1", "\"g\":3"));
    files.write("levels/a/mine.png", "red.png");
    let mut level: Value = serde_json::from_str(&level_json(1)).unwrap();
    level["v"]["resources"]["v"]["textures"] = json!([{"txid": -1, "src": [{"uri_type": 1, "uri": "mine.png"}]}]);
    files.write("levels/a/level.json", level.to_string());
    let before = files.levels();

    files.ok("resources import a ring -y");
    assert_eq!(
        files.names("levels/a"),
        ["bold.ttf", "dart.png", "level.json", "metadata.json", "mine.png", "song.ogg"]
    );
    let objs = files.ok("cat a").json()["v"]["resources"]["v"]["prefabs"][0]["v"]["objs"].take();
    let overridden: Vec<_> =
        objs[1][1]["mod"].as_array().unwrap().iter().map(|one| one["v"].as_i64().unwrap()).collect();
    assert!(objs[0][1]["txid"] == -2 && overridden == [-1, -1, -8], "{objs}");
    let records = files.ok("cat a --metadata").json()["v"]["resources_meta"].take();
    assert!(records[0]["resource_id"] == -2 && records[1]["resource_guid"] == id_of("ring"));
    files.ok("check --strict");
    files.ok("resources import a ring -y").says("Nothing to copy");
    files.ok("undo -y");
    assert!(files.levels() == before);
    files.ok("resources import a Pack -y").says("unused.png");
    files.ok("check --strict");
}
