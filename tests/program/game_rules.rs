use serde_json::{Value, json};

use crate::support::*;

const LEVEL: &str = "levels/a/level.json";

fn wrapped(body: Value) -> Value {
    json!({"g": 1, "v": body})
}

fn prefab(name: &str, objs: Value) -> Value {
    wrapped(
        json!({"pfid": id_of(name), "root": [0, {"id": -3, "name": name, "sp": [1, 600]}], "objs": objs, "idctr": 5000}),
    )
}

fn placing(id: usize, name: &str, span: [i64; 2]) -> Value {
    json!([4, {"id": id, "pfid": id_of(name), "sp": span}])
}

fn level(objs: Value, events: Value, resources: Value) -> Value {
    let game = wrapped(json!({"objs": objs, "events": wrapped(events)}));
    wrapped(
        json!({"settings": wrapped(json!({"idctr": 5000, "fdur": 9000})), "game": game, "resources": wrapped(resources)}),
    )
}

fn with(level: &Value) -> Files {
    let files = Files::with_levels(&["a"]);
    files.remove("levels/a/song.ogg");
    files.write(LEVEL, format!("{level:#}"));
    files
}

#[test]
fn each_rule_is_one_warning_that_names_the_thing_and_its_time() {
    let boss = |more: Value| {
        let mut object = json!({"id": 7, "name": "boss", "sp": [3721, 60]});
        object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        level(json!([[1, object]]), json!({}), json!({}))
    };
    let events = |events: Value| level(json!([]), events, json!({}));
    let resources = |resources: Value| level(json!([]), json!({}), resources);
    let shape = |vts: Value, idxs: Value| {
        resources(json!({"shapes": [wrapped(json!({"shid": id_of("s"), "shname": "Dart", "vts": vts, "idxs": idxs}))]}))
    };
    let corner = json!([0, {"x": 0.5, "y": 0}]);
    let placed = |more: &str, value: Value| {
        let mut placement = placing(1, "ring", [1, 9]);
        placement[1][more] = value;
        level(json!([placement]), json!({}), json!({"prefabs": [prefab("ring", json!([[1, {"id": 1, "pid": -3}]]))]}))
    };
    let chain = |length: usize| Value::from_iter((1..=length).map(|id| json!([0, {"id": id, "pid": id - 1}])));
    let nest = |deep: usize| {
        let inner = |at: usize| if at == deep { json!([]) } else { json!([placing(1, &(at + 1).to_string(), [1, 9])]) };
        resources(json!({"prefabs": Value::from_iter((0..=deep).map(|at| prefab(&at.to_string(), inner(at))))}))
    };
    let keys = |count: usize| Value::from_iter((1..=count).map(|frame| json!({"f": frame})));
    let (bad, over, broken) = ("bad-value", "over-limit", "broken-reference");
    let cases = [
        (boss(json!({"l": 1001})), bad, "object 7 \"boss\" has a layer of 1001, outside -1000 to 1000 (at 1:02)"),
        (boss(json!({"pos": [{"v": [1, {"maxx": 10000.5}]}]})), bad, "a position of 10000.5"),
        (boss(json!({"rot": [{"v": [0, {"v": "NaN"}]}]})), bad, "not finite (at 1:02)"),
        (boss(json!({"sca": [{"f": 4}, {"f": 1}, {"f": 4}]})), bad, "two keys on frame 4"),
        (boss(json!({"pos": [{"e": 29}]})), bad, "EaseType 29"),
        (boss(json!({"clr": [[0, {"clr": [1, {"tidx": 64}]}]]})), bad, "theme slot of 64"),
        (boss(json!({"pid": -3})), bad, "only objects inside a prefab"),
        (boss(json!({"id": 0})), bad, "not above 0"),
        (boss(json!({"pos": keys(513)})), over, "513 keys in one track"),
        (boss(json!({"name": "😀".repeat(257)})), over, "a name of 514 characters"),
        (level(chain(17), json!({}), json!({})), over, "object 17 has 16 parents"),
        (nest(9), over, "holds prefabs 9 deep"),
        (
            events(json!({"beats": [{"sp": [1, 121]}, {"sp": [121, 9], "name": "drop"}]})),
            bad,
            "\"drop\" overlaps the one before it (at 0:02)",
        ),
        (events(json!({"beats": [{"bpm": 0.5}]})), bad, "bpm of 0.5"),
        (events(json!({"checkpoints": keys(129)})), over, "129 checkpoints"),
        (
            resources(json!({"prefabs": [prefab("ring", json!([[1, {"id": 1, "pid": -1}]]))]})),
            bad,
            "only objects outside a prefab",
        ),
        (
            resources(json!({"audios": [{"auid": -1, "src": [{"uri_type": 2, "uri": "C:\\a.flac"}]}]})),
            "media-format",
            "a.flac",
        ),
        (shape(json!([corner]), json!([0, 0, 1])), bad, "\"Dart\" has the index 1"),
        (shape(json!([corner]), json!([])), bad, "0 triangles"),
        (shape(json!([[0, {"x": 0.6}]]), json!([0, 0, 0])), bad, "corner of 0.6"),
        (placed("ids", json!([{"k": 2, "v": 9}])), broken, "an id for object 2"),
        (placed("mod", json!([{"key": {"id": 3, "f": 1, "i": 0}, "v": 1}])), broken, "an override for object 3"),
        (placed("ids", json!([{"k": 1, "v": 5000}])), "id-counter", "the id 5000 is in use"),
    ];
    for (level, code, words) in cases {
        let row = with(&level).row("a");
        let warnings: Vec<_> =
            row["findings"].as_array().unwrap().iter().filter(|one| one["severity"] == "warning").collect();
        assert!(
            matches!(warnings[..], [one] if one["code"] == code && one["message"].as_str().unwrap().contains(words)),
            "{words}: {row:#}"
        );
    }
    let at_the_limits = [
        boss(json!({"l": -1000, "pos": keys(512), "name": "😀".repeat(256)})),
        level(
            chain(16),
            json!({"beats": [{"sp": [1, 120]}, {"sp": [121, 9]}], "markers": [{"f": 1}, {"f": 1}]}),
            json!({}),
        ),
        nest(8),
        shape(json!([corner]), json!([0, 0, 0])),
    ];
    for level in at_the_limits {
        with(&level).ok("check --strict");
    }
}

#[test]
fn the_metadata_has_limits_of_its_own() {
    let files = Files::with_levels(&["a"]);
    files.ok(&format!("edit a -y --name {}", "n".repeat(1024)));
    files.ok("check --strict");
    files.ok(&format!("edit {} -y --name {}", id_of("a"), "n".repeat(1025)));
    files.run("check --strict").exits(1).says("metadata.json: the metadata has a name of 1,025 characters");
}

#[test]
fn one_fault_a_thousand_times_is_one_finding() {
    let objs = (1..=1000).map(|id| json!([1, {"id": id, "l": 2000 + id, "txid": -4}]));
    let findings = with(&level(objs.collect(), json!({}), json!({}))).row("a")["findings"].take();
    assert_eq!(strings(&findings, "code"), ["broken-reference", "bad-value"]);
    assert!(findings[0]["count"] == 1000 && findings[1]["count"] == 1000);
    assert!(strings(&findings, "message")[1].contains("1,000 like this"));
}

#[test]
fn repair_raises_the_counters_and_changes_nothing_else() {
    let ring = prefab("ring", json!([[1, {"id": 6000, "pid": -3}]]));
    let files = with(&level(json!([[1, {"id": 7000}]]), json!({}), json!({"prefabs": [ring]})));
    let right = files.read(LEVEL).replacen("5000", "7001", 1).replacen("5000", "6001", 1);
    files.duplicate("levels/a", "../as-it-was");
    files.ok("repair a -y").says("from 5000 to 7001");
    assert_eq!(files.read(LEVEL), right);
    files.duplicate("../as-it-was", "levels/a");
    files.ok("convert a --to blob -y");
    files.ok("repair -y");
    files.ok("check --strict");
    assert_eq!(files.names("levels/a"), ["level.blob", "metadata.blob"]);
}

#[test]
fn the_peak_counts_the_copies_that_are_alive_together() {
    let darts = |first: usize, span: [i64; 2]| {
        (first..first + 600).map(move |id| json!([1, {"id": id, "pid": -3, "sp": span}]))
    };
    let prefabs = json!({"prefabs": [prefab("ring", darts(1, [1, 60]).chain(darts(601, [61, 60])).collect())]});
    let peak = |objs: Value| with(&level(objs, json!({}), prefabs.clone())).row("a");
    assert_eq!(peak(json!([placing(1, "ring", [1, 600]), placing(2, "ring", [121, 600])]))["peak_shapes"], 600);
    let mut late = placing(2, "ring", [601, 600]);
    late[1]["off"] = 120.into();
    assert_eq!(peak(json!([placing(1, "ring", [601, 600]), late]))["peak_shapes"], 600);
    let row = peak(
        json!([placing(1, "ring", [1, 600]), placing(2, "ring", [61, 600]), [1, {"id": 3, "sp": [1, 600]}], [3, {"id": 4}]]),
    );
    assert_eq!(row["summary"][0], "Peak: 1,201 shapes at once, at 0:01 (phone heavy, weak PC fine, average PC fine)");
}
