//! The kinds that are shipped as descriptions. The levels here are model-made look-alikes.

use std::path::Path;

use serde_json::json;

use crate::support::*;

const LOOSE: &str = "\u{feff}{\r\n\t\"settings\": {\"song\": \"<color=#00A2FF>Blue</color> Moon\", \"author\": \"Ana\",, \"levelDesc\": \"one\r\ntwo\", }\r\n\t\"actions\": [{\"floor\": 1,}, {\"floor\": 2},],\r\n\t\"events\": [{\"bar\": 1},],\r\n}";

/// Each with its kind, its name and its documents.
const LEVELS: [(&str, &str, &str, &[&str]); 7] = [
    ("saber", "beat-saber", "Swing", &["saber/info.dat", "saber/Easy.dat"]),
    ("pack/block", "beatblock", "Paddle", &["pack/block/level.json", "pack/block/chart.json"]),
    ("fire", "adofai", "Blue Moon", &["fire/main.adofai"]),
    ("doctor", "rhythm-doctor", "Blue Moon", &["doctor/level.rdlevel"]),
    ("world.ldtk", "ldtk", "world", &["world.ldtk", "world/Level_0.ldtkl"]),
    ("maps/cave.tmj", "tiled", "cave", &["maps/cave.tmj"]),
    ("maps/level.json", "tiled", "level", &["maps/level.json"]),
];

fn games() -> Files {
    let files = Files::empty();
    let write = |path: &str, value: serde_json::Value| files.write(&format!("levels/{path}"), value.to_string());
    let sets = json!([{"_difficultyBeatmaps": [{"_beatmapFilename": "Easy.dat"}]}]);
    write("saber/info.dat", json!({"_version": "2.0.0", "_songName": "Swing", "_difficultyBeatmapSets": sets}));
    write("saber/Easy.dat", json!({"_notes": [{"_time": 1}, {"_time": 2}]}));
    let events = json!([{"type": "play", "time": 0, "angle": 0}]);
    write("pack/block/level.json", json!({"properties": {}, "events": events, "metadata": {"songName": "Paddle"}}));
    write("pack/block/chart.json", json!([{"type": "block", "angle": 90, "time": 0}]));
    files.write("levels/fire/main.adofai", LOOSE);
    files.write("levels/doctor/level.rdlevel", LOOSE);
    write("world.ldtk", json!({"iid": "w", "levels": [{"iid": "a", "externalRelPath": "world/Level_0.ldtkl"}]}));
    write("world/Level_0.ldtkl", json!({"iid": "a", "layerInstances": []}));
    let layers = json!([{"id": 1, "objects": [{"id": 1}], "type": "objectgroup"}]);
    for name in ["cave.tmj", "level.json"] {
        write(&format!("maps/{name}"), json!({"height": 1, "infinite": false, "layers": layers, "type": "map"}));
    }
    write("maps/tiles.json", json!({"name": "tiles", "type": "tileset"}));
    files
}

#[test]
fn what_the_games_write_is_sound_and_is_left_as_it_is() {
    let files = games();
    let before = files.levels();
    assert_eq!(files.folders("").len(), LEVELS.len());
    for (folder, kind, name, _) in LEVELS {
        let row = files.row(folder);
        assert_eq!((&row["kind"], &row["name"], &row["findings"]), (&json!(kind), &json!(name), &json!([])));
    }
    for command in ["check --strict", "backup --all", "repair --all -y", "repair fire doctor -y", "verify"] {
        files.ok(command);
    }
    assert!(files.levels() == before);
}

#[test]
fn a_document_that_is_cut_short_or_emptied_comes_back_byte_for_byte() {
    for keep in ["autosave --all", "backup --all"] {
        let files = games();
        files.ok(keep);
        for (folder, _, _, documents) in LEVELS {
            for path in documents.iter().map(|document| format!("levels/{document}")) {
                let sound = files.read(&path);
                for damaged in [&sound[..sound.len() - 2], ""] {
                    files.write(&path, damaged);
                    files.run(&format!("check {folder}")).exits(1);
                    files.ok(&format!("repair {folder} -y"));
                    assert_eq!(files.read(&path), sound, "{keep}");
                }
            }
        }
    }
}

#[test]
fn a_document_that_another_names_is_missed_and_brought_back() {
    let files = games();
    files.ok("backup --all");
    let before = files.levels();
    files.remove("levels/saber/Easy.dat");
    files.remove("levels/world/Level_0.ldtkl");
    files.run("check").exits(1).says("2 broken");
    files.ok("repair -y");
    assert!(files.levels() == before);
}

#[test]
fn the_games_copies_are_dated_by_their_names_and_are_no_levels() {
    let files = games();
    for (day, notes) in [("02-01-2026_10-00-00", "[1]"), ("01-02-2026_10-00-00", "[1, 2]")] {
        files.write(&format!("levels/saber/autosaves/{day}/info.dat"), files.read("levels/saber/info.dat"));
        files.write(&format!("levels/saber/autosaves/{day}/Easy.dat"), format!("{{\"_notes\": {notes}}}"));
    }
    files.write("levels/fire/backup.adofai", LOOSE);
    assert_eq!(files.folders("").len(), LEVELS.len());
    let times = strings(&files.ok("history saber --json").json()["snapshots"], "time");
    assert!(times[0].starts_with("2026-02-01") && times[1].starts_with("2026-01-02"), "{times:?}");
    files.write("levels/saber/Easy.dat", "");
    files.cut("levels/fire/main.adofai");
    files.ok("repair -y");
    assert_eq!(files.read("levels/saber/Easy.dat"), "{\"_notes\": [1, 2]}");
    assert_eq!(files.read("levels/fire/main.adofai"), LOOSE);
}

#[test]
fn an_edit_changes_one_value_and_says_what_a_new_hash_costs() {
    let files = games();
    files.ok("edit saber --name Cut -n").says("Score servers");
    files.ok("edit fire --name Red -y");
    assert_eq!(files.read("levels/fire/main.adofai"), LOOSE.replace("<color=#00A2FF>Blue</color> Moon", "Red"));
}

#[test]
fn a_sound_plain_level_keeps_its_kind_whatever_its_level_file_holds() {
    let files = games();
    files.write("levels/pack/block/metadata.json", "{}");
    files.write("levels/maps/metadata.json", "{}");
    assert_eq!(files.folders("kind:plain"), ["maps", "pack/block"]);
}

#[test]
fn a_level_file_that_has_always_been_alone_needs_no_metadata() {
    let files = Files::empty();
    files.write("levels/a/level.json", plain_json("a"));
    files.ok("check --strict");
    files.ok("backup a");
    let before = files.levels();
    files.remove("levels/a/level.json");
    files.ok("repair -y");
    assert!(files.levels() == before);
}

#[test]
fn real_levels_have_their_names_and_survive_damage() {
    let Some(corpus) = std::env::var_os("LEVELKEEP_REAL_LEVELS") else {
        return say_skipped("LEVELKEEP_REAL_LEVELS names no folder of real levels");
    };
    let files = Files::empty();
    for (name, bytes) in contents(Path::new(&corpus)) {
        bytes.into_iter().for_each(|bytes| files.write(&format!("levels/{name}"), bytes));
    }
    let checked = files.ok("check --json").json();
    let names = strings(&checked["levels"], "name");
    files.ok("backup --all");
    let mut damaged = Vec::new();
    for line in files.read("levels/FACTS.tsv").lines().skip(1) {
        let [game, level, document, name, ..] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        assert!(name.is_empty() || document.ends_with(".ldtkl") || names.iter().any(|own| own == name), "{name}");
        let is_no_levels =
            ["template", "demo-tileset", "modinfo", "backup"].iter().any(|one| document.starts_with(one));
        if !is_no_levels {
            let path = format!("{game}/{level}/{document}");
            files.cut(&format!("levels/{path}"));
            damaged.push(path);
        }
    }
    files.run("check").exits(1).says(&format!("{} broken", names.len()));
    files.ok("repair -y");
    for path in damaged {
        assert!(files.levels()[&path] == std::fs::read(Path::new(&corpus).join(&path)).ok(), "{path}");
    }
}
