//! Diffs in their maker's words, bringing back one part, and finding duplicates.

use serde_json::{Value, json};

use crate::support::workshop::Work;
use crate::support::*;

const LEVEL: &str = "levels/a/level.json";

fn now(files: &Files) -> Work {
    Work::of(&files.ok("cat a").out)
}

/// A level with a boss, whose arm has a picture. That state is labelled `boss-done`.
fn with_a_boss() -> (Files, Work) {
    let files = Files::with_levels(&["a"]);
    let mut work = Work::with(3);
    let boss = work.add("Boss", 0);
    work.add("Boss arm", boss);
    work.named("Boss arm")["txid"] = json!(work.add_texture("art/arm.png"));
    files.write("levels/a/art/arm.png", "arm");
    files.write(LEVEL, work.json());
    files.ok("backup a");
    files.ok("label a latest boss-done");
    (files, work)
}

#[test]
fn a_diff_names_each_object_in_the_order_of_the_song_with_its_values_on_request() {
    let (files, mut work) = with_a_boss();
    work.objects().reverse();
    work.shift("Boss arm", 2.5);
    work.named("bullet 1")["name"] = json!("opener");
    work.remove("bullet 2");
    files.write(LEVEL, work.json());
    let differences = files.ok("diff a boss-done --raw --json").json()["differences"].take();
    let says = [
        "opener: renamed from \"bullet 1\", 0:00 to 0:08",
        "bullet 2: removed, 0:10 to 0:18",
        "Boss arm: moved, 0:40 to 0:48",
    ];
    assert_eq!(strings(&differences, "says"), says);
    assert!(
        differences[2]["id"] == "5"
            && differences[2]["detail"] == "pos"
            && differences[2]["values"][0]["new"][0]["v"][1]["x"] == 2.5
    );
    files.ok("diff a boss-done").says("~ Boss arm: moved, 0:40 to 0:48 (object 5)");
    files.ok("diff a boss-done --raw").says("\"x\":2.5");
}

#[test]
fn notes_with_no_ids_that_are_put_in_between_change_no_others() {
    let files = Files::empty();
    let notes = |beats: &mut dyn Iterator<Item = u32>| json!({"notes": beats.map(|beat| json!({"b": beat, "x": beat % 4, "y": 0, "c": 0})).collect::<Value>()});
    files.write("levels/p/metadata.json", "{}");
    files.write("levels/p/level.json", notes(&mut (0..300).filter(|beat| !(20..73).contains(beat))).to_string());
    files.ok("autosave p");
    files.write("levels/p/level.json", notes(&mut (0..300)).to_string());
    files.ok("diff p").says("53 objects added.").says("notes: 53 objects added, 20 to 72");
}

#[test]
fn a_part_comes_back_with_its_parent_and_its_picture_and_todays_work_stays() {
    let (files, mut work) = with_a_boss();
    for name in ["Boss", "Boss arm", "bullet 3"] {
        work.remove(name);
    }
    work.resources("textures").clear();
    work.shift("bullet 1", 1.0);
    work.add("friday", 0);
    files.write(LEVEL, work.json());
    files.remove("levels/a/art");
    let before = files.levels();
    for only in ["object:5", "name:*ARM", "time:0:39-41"] {
        files.ok(&format!("restore a boss-done --only {only} -y")).says("\"Boss\"");
        let mut restored = now(&files);
        assert_eq!(restored.names(), ["bullet 1", "bullet 2", "friday", "Boss", "Boss arm"], "{only}");
        assert!(restored.named("bullet 1")["pos"] != json!([]) && files.read("levels/a/art/arm.png") == "arm");
        files.ok("check a --strict");
        files.ok(&format!("restore a boss-done --only {only} -y")).says("Nothing to restore");
        files.ok("undo -y");
        assert!(files.levels() == before);
    }
    files.ok("restore a boss-done --only removed --only object:1 -y");
    assert!(now(&files).names().len() == 6 && now(&files).named("bullet 1")["pos"] == json!([]));
}

#[test]
fn an_id_that_was_taken_since_is_renumbered_once() {
    let (files, _) = with_a_boss();
    let mut work = Work::with(3);
    work.add("Cloud", 0);
    work.shift("Cloud", 1.0);
    files.write(LEVEL, work.json());
    for _ in 0..2 {
        files.ok("restore a boss-done --only name:Boss* -y");
        let mut restored = now(&files);
        assert_eq!(restored.names(), ["bullet 1", "bullet 2", "bullet 3", "Cloud", "Boss", "Boss arm"]);
        assert!(
            restored.named("Cloud")["id"] == 4
                && restored.named("Boss")["id"] == 6
                && restored.named("Boss arm")["pid"] == 6
        );
        assert_eq!(*restored.setting("idctr"), 7);
    }
}

#[test]
fn any_row_of_a_diff_is_taken_back_by_its_handle_but_only_while_it_is_true() {
    let (files, mut work) = with_a_boss();
    work.add("mistake", 0);
    *work.setting("fps") = json!(30);
    files.write(LEVEL, work.json());
    let differences = files.ok("diff a boss-done --json").json()["differences"].take();
    let handle = |id: &str| {
        differences.as_array().unwrap().iter().find(|row| row["id"] == id).unwrap()["only"].as_str().unwrap().to_owned()
    };
    files.ok(&format!("restore a boss-done --only {} -y", handle("settings.fps")));
    assert!(*now(&files).setting("fps") == 60 && now(&files).names().len() == 6);
    files.refuses(&format!("restore a boss-done --only {} -y", handle("settings.fps")), "Compare it afresh");
    files.ok(&format!("restore a boss-done --only {} -y", handle("6")));
    assert_eq!(now(&files).names().len(), 5);
    files.refuses("restore a boss-done --only object:99 -y", "has nothing that is object:99");
    files.run("restore a boss-done --only time:soon").exits(2);
}

#[test]
fn a_file_comes_back_alone_and_a_projects_object_brings_its_sprite() {
    let (files, _) = with_a_boss();
    files.write("levels/a/song.ogg", "spoilt");
    files.write("levels/a/art/arm.png", "repainted");
    files.ok("restore a boss-done --only file:song.ogg -y");
    assert!(files.read("levels/a/song.ogg") == "la la la" && files.read("levels/a/art/arm.png") == "repainted");

    let files = Files::copy_of("levels_sample");
    files.ok("backup spark-jump --label whole");
    let mut expected = contents(&files.path("levels/spark-jump"));
    for file in ["objects/Gem.obj.json", "art/gem.sprite.json", "art/gem.png", "objects/Spark.cpp"] {
        files.remove(&format!("levels/spark-jump/{file}"));
    }
    files.ok("restore spark-jump whole --only file:objects/Gem.obj.json -y");
    expected.remove("objects/Spark.cpp");
    assert!(contents(&files.path("levels/spark-jump")) == expected);
}

#[test]
fn erased_tiles_come_back_and_new_ones_stay() {
    let files = Files::empty();
    files.write("levels/w.json", map_json("Sand"));
    files.ok("backup w --label then");
    files.write("levels/w.json", map_json("Dunes").replace("0_0", "5_5"));
    files.ok("restore w then --only removed -y");
    assert_eq!(
        files.read("levels/w.json"),
        map_json("Dunes").replace(r#""0_0":{"z":"a"}"#, r#""5_5":{"z":"a"},"0_0":{"z":"a"}"#)
    );
}

#[test]
fn duplicates_are_found_whatever_their_id_name_or_format_and_near_ones_apart_from_those() {
    let files = Files::with_levels(&["a", "blob", "near", "far", "song", "broken"]);
    let with = |count, changed: usize| {
        let mut work = Work::with(count);
        (1..=changed).for_each(|number| work.shift(&format!("bullet {number}"), changed as f64));
        work.json()
    };
    for (folder, json) in
        [("a", with(50, 0)), ("blob", with(50, 0)), ("song", with(50, 0)), ("near", with(50, 4)), ("far", with(50, 9))]
    {
        files.write_at(&format!("levels/{folder}/level.json"), json, "2026-01-10 12:00");
    }
    files.write("levels/song/song.ogg", "another song");
    files.write("levels/broken/level.json", "{\"g\":1,\"v\":{");
    files.ok("convert blob --to blob -y");
    let before = contents(&files.root);
    let found = files.ok("duplicates --json").json();
    assert_eq!(strings(&found["groups"], "relation"), ["same", "near"]);
    assert_eq!(
        [&found["groups"][0]["folders"], &found["groups"][1]["folders"]],
        [&json!(["a", "blob"]), &json!(["a", "blob", "near", "song"])]
    );
    assert!(found["groups"][0]["levels"][0]["folder"] == "blob" && found["unread"] == json!(["broken"]));
    files.ok("duplicates").says("only here: 4 parts").says("only here: song.ogg");
    assert!(contents(&files.root) == before);
}

#[test]
fn duplicates_says_what_two_older_twins_have_that_the_newest_lacks() {
    let files = Files::with_levels(&["new", "old", "twin"]);
    let older = ["old", "twin"];
    for folder in older {
        files.write_at(&format!("levels/{folder}/level.json"), Work::with(50).json(), "2026-01-10 12:00");
        files.write_at(&format!("levels/{folder}/art.png"), "a picture", "2026-01-10 12:00");
    }
    let mut work = Work::with(50);
    work.shift("bullet 1", 1.0);
    files.write_at("levels/new/level.json", work.json(), "2026-01-10 12:00");
    files.write("levels/new/metadata.json", files.read("levels/new/metadata.json"));
    let near = &files.ok("duplicates --json").json()["groups"][1];
    assert_eq!(near["folders"], json!(["new", "old", "twin"]));
    for twin in &near["levels"].as_array().unwrap()[1..] {
        assert!(twin["own_parts"] == 0 && twin["own_files"] == json!([]));
        assert!(twin["parts_not_in_first"] == 1 && twin["files_not_in_first"] == json!(["art.png"]));
    }
    files.ok("duplicates").says("not in The new: 1 part");
}
