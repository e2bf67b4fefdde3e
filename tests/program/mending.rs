//! A repair never makes it worse: it guesses nothing, and gives up little unasked.

use serde_json::{Value, json};

use crate::support::*;

fn with_plain(level: impl AsRef<[u8]>) -> Files {
    let files = Files::empty();
    files.plain("a", "");
    files.write("levels/a/level.json", level);
    files
}

fn with_mod(folder: &str) -> Files {
    let files = Files::empty();
    files.write(&format!("levels/{folder}/modinfo.json"), json!({"title": folder, "tags": "a, b"}).to_string());
    files.write(&format!("levels/{folder}/data/stats.json"), r#"{"Hero": {"Speed": {"x": 1}}}"#);
    files
}

#[test]
fn each_slip_is_named_and_mended() {
    let map = format!("{:#}", map_json("Sea").parse::<Value>().unwrap());
    for (damaged, cause, right) in [
        (map.replacen("},", "},,", 1), "stray comma", map.clone()),
        (map.replacen("  },", "  ,", 1), "lacks its } at line 6", map.clone()),
        (format!("```json\n{map}```"), "Markdown fence", map.clone()),
    ] {
        let files = Files::empty();
        files.write("levels/world.json", damaged);
        files.run("check").exits(1).says(cause);
        files.ok("repair -y").says("Mend");
        assert_eq!(files.read("levels/world.json"), right);
    }
    let files = with_mod("m");
    files.write("levels/m/data/stats.json", "\"Speed\": {}");
    files.run("check").exits(1).says("outer braces");
    files.ok("repair -y");
    assert_eq!(files.read("levels/m/data/stats.json"), "{\"Speed\": {}\n}\n");
}

#[test]
fn salvage_reads_on_and_must_be_picked_where_it_loses_over_a_tenth() {
    let blocks = |bad: std::ops::Range<usize>| {
        let block = |at| if bad.contains(&at) { r#"{"hp": inf}"#.to_owned() } else { format!(r#"{{"hp": {at}}}"#) };
        format!(r#"{{"blocks": [{}], "name": "x"}}"#, (0..50).map(block).collect::<Vec<_>>().join(", "))
    };
    let files = with_plain(blocks(1..2));
    files.run("check").exits(1).says("\"inf\"");
    files.ok("repair -y").says("1 damaged part");
    assert!(files.row("a")["objects"] == 49 && files.read("levels/a/level.json").contains("\"name\""));
    let files = with_plain(blocks(1..11));
    files.refuses("repair -y", "% of its text");
    files.ok("repair --using salvage -y").says("10 damaged parts");
    assert_eq!(files.row("a")["objects"], 40);
}

#[test]
fn a_vtt_map_keeps_its_picture_past_a_bad_value_and_a_wrong_grid_is_named() {
    let files = Files::copy_of("levels_sample");
    let (path, whole) = ("levels/old-guardhouse.uvtt", files.read("levels/old-guardhouse.uvtt"));
    let mut map: Value = whole.parse().unwrap();
    map["line_of_sight"][0][0]["x"] = json!("?");
    files.write(path, map.to_string().replace("\"?\"", "NaN"));
    files.ok("repair old-guardhouse.uvtt -y");
    assert_eq!(files.read(path).parse::<Value>().unwrap()["image"], map["image"]);
    map["resolution"]["map_size"]["x"] = json!("20");
    files.write(path, map.to_string());
    files
        .run("check old-guardhouse.uvtt")
        .exits(1)
        .says("resolution.map_size.x is \"20\", and should be a number above 0");
}

#[test]
fn text_that_is_not_utf_8_waits_for_its_encoding_though_there_is_a_sound_copy() {
    let files = with_plain(plain_json("old"));
    files.ok("autosave a");
    let polish = b"{\"things\":[{\"name\":\"\xa3\xf3d\x9f\"}]}";
    files.write("levels/a/level.json", polish);
    files.run("check").exits(1).says("not UTF-8");
    files.refuses("repair -y", "--encoding NAME");
    files.run("repair --encoding klingon").exits(2).says("windows-1250");
    files.ok("repair --encoding cp1250 -n").says("Łódź");
    for (flags, name) in [("--encoding windows-1250", "Łódź"), ("--using mend", "£ódŸ"), ("--using autosave", "old")]
    {
        files.write("levels/a/level.json", polish);
        files.ok(&format!("repair {flags} -y"));
        assert_eq!(files.read("levels/a/level.json"), plain_json(name));
    }
}

#[test]
fn conflict_markers_leave_nothing_automatic_and_are_flagged_in_code() {
    let marked = "{\n<<<<<<< HEAD\n\"a\": 1\n=======\n\"a\": 2\n>>>>>>> theirs\n}\n";
    let files = with_plain(plain_json("old"));
    files.ok("autosave a");
    files.ok("backup a");
    for document in ["level", "metadata"] {
        files.plain("a", "new");
        files.write(&format!("levels/a/{document}.json"), marked);
        files.refuses("repair -y", "merge-conflict markers");
    }
    let files = Files::copy_of("levels_sample");
    files.write("levels/spark-jump/objects/Spark.cpp", marked);
    files.run("check spark-jump").exits(1).says("Spark.cpp: it holds merge-conflict markers at line 2");
}

#[test]
fn another_games_modinfo_is_not_claimed_and_no_default_replaces_well_formed_json() {
    let files = with_mod("ours");
    files.write("levels/list/modinfo.json", r#"[{"modid": "x"}]"#);
    files.write("levels/anno/modinfo.json", r#"{"ModID": "x", "Version": "1.2"}"#);
    files.write("levels/anno/data/assets.xml", "<x/>");
    assert_eq!(strings(&files.ok("list --json").json()["levels"], "folder"), ["ours"]);
    files.write("levels/ours/modinfo.json", "[1, 2]");
    files.refuses("repair -y", "--using");
}

#[test]
fn a_folder_with_no_modinfo_and_a_conflict_copy_take_no_part_in_a_merge() {
    let files = with_mod("ours");
    files.write("levels/stray/data/stats.json", r#"{"Hero": {"Speed": {"x": 2}}}"#);
    files.write("levels/ours/data/stats-DESKTOP-4F2K9A1.json", "{}");
    files.write("levels/ours/data/stats 2.json", "{}");
    assert_eq!(files.codes("stray"), ["metadata-missing"]);
    assert!(files.codes("ours").contains(&"conflict-copy".into()));
    assert_eq!(files.ok("mods conflicts --json").json()["conflicts"], json!([]));
    files.ok("mods merge --out out").says("stray has no modinfo.json");
    assert_eq!(files.names("../out/data"), ["stats 2.json", "stats.json"]);
    assert_eq!(files.read("../out/data/stats.json"), files.read("levels/ours/data/stats.json"));
}

#[test]
fn a_deleted_room_comes_back_alone() {
    let files = Files::copy_of("levels_sample");
    files.ok("autosave spark-jump");
    files.write("levels/spark-jump/objects/Spark.cpp", "// today's work");
    let before = files.levels();
    files.remove("levels/spark-jump/rooms/Meadow.room.json");
    files.run("check spark-jump").exits(1).says("Run: levelkeep repair 'Spark Jump'");
    files.ok("repair spark-jump -y");
    assert!(files.levels() == before);
}

#[test]
fn the_one_unused_file_of_its_type_is_the_missing_song() {
    let files = Files::with_levels(&["a"]);
    let before = files.levels();
    files.rename("levels/a/song.ogg", "levels/a/final mix.ogg");
    assert!(!files.ok("check").out.contains("tidy"));
    files.write("levels/a/another.ogg", "?");
    files.ok("repair -y").says("Put it back by hand");
    files.remove("levels/a/another.ogg");
    files.ok("repair -y");
    assert!(files.levels() == before);
}

#[test]
fn a_wrong_value_is_named_and_replaced_only_when_asked() {
    let files = Files::with_levels(&["a"]);
    files.ok("autosave a");
    let wrong = r#"{"g":1,"v":{"settings":{"g":1,"v":{"fps":"sixty"}}}}"#;
    files.write("levels/a/level.json", wrong);
    files.ok("check").says("settings.fps is \"sixty\", and should be a whole number").says("levelkeep restore 'The a'");
    files.ok("autosave a");
    files.ok("repair a -y").says("Nothing to repair");
    files.ok("repair a --using autosave -y");
    assert_eq!([files.read("levels/a/level.json"), files.read("levels/a/level.json.bak")], [&level_json(3), wrong]);
}

#[test]
fn a_plain_levels_other_json_is_checked_once_a_backup_shows_that_it_loaded() {
    let files = with_plain(plain_json("x"));
    files.write("levels/a/charts/hard.json", plain_json("note"));
    files.write("levels/a/loose.json", "{a: 1}");
    files.ok("backup a");
    files.ok("check");
    files.write("levels/a/charts/hard.json", &plain_json("note")[..9]);
    files.run("check").exits(1).says("a/charts/hard.json: the file is cut off");
    files.ok("autosave a");
    files.ok("repair -y");
    assert_eq!(
        [files.read("levels/a/charts/hard.json"), files.read("levels/a/loose.json")],
        [&plain_json("note"), "{a: 1}"]
    );
}

#[test]
fn a_tile_map_is_listed_and_flagged_with_no_zones_when_cut_early_and_with_a_key_twice() {
    let (files, map) = (Files::empty(), map_json("Sea"));
    let marker = r#""m":{"x":1,"y":1,"icon":"x"}"#;
    files.write("levels/bare.json", format!("{{{}", &map[map.find("\"layers\"").unwrap()..]));
    files.write("levels/early.json", &map[..30]);
    files.write("levels/twice.json", map.replace(r#""markers":{}"#, &format!(r#""markers":{{{marker},{marker}}}"#)));
    files.write("levels/timezones.json", r#"{"zones": ["UTC"]}"#);
    files
        .run("check")
        .exits(1)
        .says("Checked 3 levels")
        .says("zones are missing")
        .says("early.json: the file is cut off");
    assert_eq!(files.codes("twice.json"), ["bad-value"]);
}

#[test]
fn tags_in_one_text_stay_one_text_and_an_added_author_is_a_new_entry() {
    let files = with_mod("m");
    files.plain("p", "");
    files
        .write("levels/p/metadata.json", r#"{"tags":"a, b","authors":[{"name":"Ana Lima","mail":"ana@example.com"}]}"#);
    files.ok("edit --all --add-tag c -y");
    assert!(files.read("levels/m/modinfo.json").contains(r#""tags":"a, b, c""#));
    let mut command = files.command("edit p -y --remove-author");
    Outcome::of(command.args(["Ana Lima", "--add-author", "Ani Lima"])).exits(0);
    assert_eq!(files.read("levels/p/metadata.json"), r#"{"tags":"a, b, c","authors":[{"name":"Ani Lima"}]}"#);
}
