use serde_json::{Value, json};

use crate::support::*;

fn add(files: &Files, folder: &str, order: i64, data: &[(&str, Value)]) {
    files.write(&format!("levels/{folder}/modinfo.json"), json!({"title": folder, "order": order}).to_string());
    for (file, value) in data {
        files.write(&format!("levels/{folder}/{file}"), value.as_str().map_or(value.to_string(), str::to_owned));
    }
}

fn merged(files: &Files, file: &str) -> Value {
    serde_json::from_str(&files.read(&format!("../out/{file}"))).unwrap()
}

#[test]
fn each_rule_names_its_file_and_place() {
    let entity = |components: Value| json!({"E": components});
    let cases = [
        ("data/a.json", entity(json!({"Total": {"now": "25"}})), "bad-value", "E.Total.now should be a number"),
        ("data/a.json", entity(json!({"Mob": {"type": "Bards"}})), "bad-value", "one of Warriors"),
        ("data/a.json", entity(json!({"Biome": {"mobLevel8": 1}})), "bad-value", "mobLevel8"),
        ("data/a.json", entity(json!({"Mods": [{"radius": 1.5}]})), "bad-value", "E.Mods[0].radius"),
        (
            "data/a.json",
            entity(json!({"Childs": {"list": [{"Button": {"color": "teal"}}]}})),
            "bad-value",
            "list[0].Button.color",
        ),
        ("data/list.json", json!({"RndEvent": []}), "unknown-name", "did you mean \"RndEvents\""),
        ("data/list.json", json!({"Generator_mages": {"level1": "a"}}), "unknown-name", "lvl1, lvl2"),
        ("data/list.json", json!({"LevelMobs_1": "Rat"}), "bad-value", "a list of creatures"),
        ("texts/enUS.json", json!(["Hello"]), "bad-value", "should hold an object"),
        ("data/a.json", entity(json!({"Totl": {}})), "unknown-name", "did you mean \"Total\""),
        ("data/a.json", entity(json!({"Item": {"stackble": true}})), "unknown-name", "did you mean \"stackable\""),
        ("data/a.json", entity(json!({"Shop": {"type": "ShopX"}})), "broken-reference", "no mod has"),
        ("data/list.json", json!({"Loot_cave": [{"obj": "Gem", "min": "1"}]}), "bad-value", "Loot_cave[0].min"),
        ("data/list.json", json!({"Generator_hill_addons2": [1]}), "bad-value", "a list of names"),
        ("texts/enGB.json", json!({}), "bad-value", "enUS"),
        ("sounds/a.ogg", json!("RIFF"), "bad-value", "OGG"),
        ("icons/a.png", json!("GIF89a"), "bad-value", "PNG"),
        ("data/a.json", json!("{"), "file-unreadable", "line 1"),
    ];
    for (file, value, code, words) in cases {
        let files = Files::empty();
        add(&files, "m", 0, &[(file, value)]);
        let row = files.row("m");
        assert!(strings(&row["findings"], "code") == [code] && row["findings"][0]["file"] == file, "{row}");
        files.run("check").says(words);
    }
}

#[test]
fn unknown_names_false_and_another_mods_list_are_no_fault() {
    let files = Files::empty();
    add(
        &files,
        "a",
        0,
        &[(
            "data/a.json",
            json!({"E": {"Weather": {"x": []}, "Total": {"max": false, "extra": 1}, "Shop": {"type": "ShopX"}}}),
        )],
    );
    add(&files, "b", 0, &[("data/list.json", json!({"ShopX": []}))]);
    assert!(files.codes("a").is_empty());
    image::RgbImage::new(4, 2).save(files.path("levels/a/preview.png")).unwrap();
    files.ok("check").says("the preview is 4×2");
}

fn three_mods() -> Files {
    let files = Files::empty();
    let lists = |events: Value, loot: Value| json!({"RndEvents": events, "Loot_a": loot});
    files.write(
        "../base/data/s.json",
        r#"{"Speed":{"Total":{"now":1,"max":9,"overMax":true}},"Big":{"Cost":{"raw":18446744073709551615}}}"#,
    );
    files.write("../base/data/only.json", "{ \"A\" : {} }");
    add(
        &files,
        "z-low",
        -1,
        &[
            ("data/s.json", json!({"Speed": {"Total": {"now": 2, "min": 1.0}}})),
            ("data/list.json", lists(json!(["a", "b"]), json!([{"obj": "Gem", "min": 1}, {"obj": "Ore", "min": 5}]))),
            ("readme.txt", json!("low")),
        ],
    );
    add(
        &files,
        "b-high",
        5,
        &[
            ("data/s.json", json!({"Speed": {"Total": {"now": 4, "min": 1, "overMax": false}}})),
            ("data/list.json", lists(json!(["c"]), json!([{"obj": "Ore", "max": 7}]))),
            ("readme.txt", json!("high")),
        ],
    );
    add(&files, "a-high", 5, &[("data/s.json", json!({"Speed": {"Total": {"now": 3}}}))]);
    files
}

#[test]
fn merge_goes_by_order_and_field_by_field() {
    let files = three_mods();
    files
        .ok("mods merge --base base --out out")
        .says("z-low, a-high, b-high")
        .says("by folder name")
        .says("matched by obj");
    assert_eq!(
        merged(&files, "data/s.json"),
        json!({"Speed": {"Total": {"now": 4, "max": 9, "overMax": false, "min": 1}}, "Big": {"Cost": {"raw": u64::MAX}}})
    );
    assert_eq!(
        merged(&files, "data/list.json"),
        json!({"RndEvents": ["c"], "Loot_a": [{"obj": "Gem", "min": 1}, {"obj": "Ore", "min": 5, "max": 7}]})
    );
    assert_eq!(
        ["readme.txt", "data/only.json"].map(|file| files.read(&format!("../out/{file}"))),
        ["high", "{ \"A\" : {} }"]
    );
    assert_eq!(files.names("../out"), ["data", "readme.txt"]);
    files.refuses("mods merge --out out", "not an empty folder");
    files.write("levels/a-high/modinfo.json", r#"{"order":"9"}"#);
    files.ok("mods merge --out other").says("The order of a-high is no number");
    files.refuses("mods merge --out game/levels/a-high/out", "among the files");
}

#[test]
fn merge_refuses_rather_than_leave_a_mod_out() {
    let files = three_mods();
    files.write("levels/a-high/data/s.json", "{");
    files.refuses("mods merge --out out", "a-high/data/s.json");
    files.write("levels/a-high/modinfo.json", "{");
    files.refuses("mods merge --out out", "a-high/modinfo.json");
    assert!(!files.path("../out").exists());
    files.ok("mods conflicts").says("a-high/data/s.json").says("3 conflicts");
}

#[test]
fn conflicts_say_who_wins_and_a_tie_is_a_warning() {
    let files = three_mods();
    let conflicts = files.ok("mods conflicts --json").json()["conflicts"].take();
    let found: Vec<_> = conflicts
        .as_array()
        .unwrap()
        .iter()
        .map(|one| json!([one["file"], one["field"], one["winner"], one["tie"]]))
        .collect();
    assert_eq!(
        json!(found),
        json!([
            ["data/list.json", "RndEvents", "b-high", false],
            ["data/s.json", "Speed.Total.now", "b-high", true],
            ["readme.txt", null, "b-high", false]
        ])
    );
    assert_eq!(
        ["z-low", "a-high", "b-high"].map(|folder| files.row(folder)["status"].clone()),
        ["ok", "warning", "warning"]
    );
    files.ok("edit a-high --order -7 -y");
    assert!(files.row("a-high")["order"] == -7 && files.codes("a-high") == ["mod-conflict"]);
    files.ok("check --strict");
}

#[test]
fn a_synced_mod_is_forked_and_its_steam_id_keeps_every_digit() {
    let (files, id) = (Files::empty(), "18446744073709551557");
    let kept = "{\r\n\t\"title\": \"T\",\r\n\t\"mine\": 1.50";
    let modinfo = format!(
        "{kept},\r\n\t\"steam_id\": {id},\r\n\t\"author\": \"A\",\r\n\t\"created_time\": \"x\",\r\n\t\"changed_time\": 1\r\n}}\r\n"
    );
    files.write(&format!("levels/{id}/modinfo.json"), &modinfo);
    assert_eq!(files.codes(id), ["read-only"]);
    files.refuses("edit T --order 2 -y", "levelkeep mods fork");
    files.refuses(&format!("mods fork T {id}"), "steam_id");
    files.ok("edit T --name U --mine -y");
    assert_eq!(files.read(&format!("levels/{id}/modinfo.json")), modinfo.replace("\"T\"", "\"U\""));
    files.ok("mods fork U own");
    assert_eq!(files.read("levels/own/modinfo.json"), format!("{kept}\r\n}}\r\n").replace("\"T\"", "\"U\""));
}

#[test]
fn in_a_mods_folder_lost_modinfo_takes_the_folders_name() {
    let files = Files::empty();
    files.write("../Mods/Swift/data/a.json", "{}");
    files.run("-C Mods check").exits(1).says("metadata-missing");
    files.ok("-C Mods repair -y");
    files.ok("-C Mods new Other");
    assert_eq!(strings(&files.ok("-C Mods check --strict --json").json()["levels"], "name"), ["Other", "Swift"]);
}

#[test]
fn a_move_is_one_change_and_the_entity_follows() {
    let files = Files::empty();
    for (folder, now) in [("a", 1), ("b", 2), ("c", 3), ("d", 4)] {
        add(
            &files,
            folder,
            0,
            &[("data/x.json", json!({"Speed": {"Total": {"now": now}, "Tooltip": {folder: true}}}))],
        );
    }
    let now = || {
        let field = files.ok("mods entity speed --json").json()["fields"][0].take();
        assert_eq!(field["field"], "Total.now");
        (field["set_by"].as_str().unwrap().to_owned(), strings(&field["overrides"], "folder").concat())
    };
    let before = files.levels();
    files.ok("mods move b up -y");
    assert_eq!(now(), ("d".into(), "bca".into()));
    files.ok("undo -y");
    assert!(files.levels() == before);
    files.ok("mods move d up -y").says("stays as it is");
    files.ok("mods move d down -y");
    assert_eq!(now(), ("c".into(), "dba".into()));
    files.ok("mods entity Speed").says("Tooltip.a true, from a").says("overrides 4, from d");
    files.run("mods entity Sped").exits(2).says("Did you mean Speed?");
}
