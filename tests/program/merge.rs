//! Two people's work on one level, brought together.

use serde_json::{Value, json};

use crate::support::workshop::Work;
use crate::support::*;

const LEVEL: &str = "levels/a/level.json";

/// Level `a` with this work, exported to the folder `sent`, where a friend has it.
fn shared(work: &Work) -> Files {
    let files = Files::with_levels(&["a"]);
    files.write(LEVEL, work.json());
    files.ok("export a --as folder --out sent");
    files
}

fn send_back(files: &Files, work: &Work) {
    files.write("../sent/level.json", work.json());
}

fn now(files: &Files) -> Work {
    Work::of(&files.ok("cat a").out)
}

fn stored(files: &Files, path: &str) -> Value {
    serde_json::from_str(&files.read(path)).unwrap()
}

#[test]
fn both_peoples_edits_and_additions_stay_and_theirs_are_renumbered_with_their_references() {
    let base = Work::with(4);
    let files = shared(&base);
    let (mut mine, mut theirs) = (base.clone(), base);
    mine.shift("bullet 1", 5.0);
    mine.remove("bullet 2");
    let tower = mine.add("tower", 0);
    mine.named("tower")["txid"] = json!(mine.add_texture("art/stone.png"));
    files.write("levels/a/art/stone.png", "my stone");
    files.write(LEVEL, mine.json());
    files.ok("edit a --add-tag mine -y");
    theirs.named("bullet 1")["l"] = json!(7);
    theirs.remove("bullet 3");
    let boss = theirs.add("boss", 0);
    theirs.add("arm", boss);
    theirs.named("boss")["txid"] = json!(theirs.add_texture("art/stone.png"));
    theirs.named("arm")["txid"] = json!(theirs.add_texture("new/skin.png"));
    let mut details = metadata_json("a");
    details["v"]["tags"] = json!(["theirs"]);
    details["v"]["resources_meta"] = json!([{"resource_type": 2, "resource_id": -1, "url": "their stone"}]);
    let entries = [
        ("level.json", theirs.json()),
        ("metadata.json", details.to_string()),
        ("song.ogg", "la la la".into()),
        ("art/stone.png", "their stone".into()),
        ("new/skin.png", "skin".into()),
    ];
    files.write("../back.zip", zip_of(&entries));
    let before = files.levels();

    files.ok("merge a back.zip -n").says("which was exported").says("object 5 is now 7").says("+ boss: added");
    assert!(files.levels() == before);
    files.ok("merge a back.zip -y");
    let mut merged = now(&files);
    assert_eq!(merged.names(), ["bullet 1", "bullet 4", "tower", "boss", "arm"]);
    assert!(merged.named("bullet 1")["l"] == 7 && merged.named("bullet 1")["pos"][0]["v"][1]["x"] == 5.0);
    assert!(merged.named("tower")["id"] == tower && merged.named("tower")["txid"] == -1);
    assert!(merged.named("boss")["id"] == 7 && merged.named("arm")["pid"] == 7 && *merged.setting("idctr") == 8);
    let stone = merged.named("boss")["txid"].clone();
    let texture = merged.resources("textures").iter().find(|texture| texture["txid"] == stone).unwrap().clone();
    assert_eq!(texture["src"][0]["uri"], "art/stone-2.png");
    assert_eq!(
        ["art/stone.png", "art/stone-2.png", "new/skin.png"].map(|file| files.read(&format!("levels/a/{file}"))),
        ["my stone", "their stone", "skin"]
    );
    let details = stored(&files, "levels/a/metadata.json");
    assert!(
        details["v"]["tags"] == json!(["mine", "theirs"]) && details["v"]["resources_meta"][0]["resource_id"] == stone
    );
    files.ok("check a --strict");

    let after = files.levels();
    files.ok("merge a back.zip -y").says("Nothing to merge");
    assert!(files.levels() == after);
    files.ok("undo -y");
    assert!(files.levels() == before);
    files.ok("merge a back.zip -y");
    assert!(files.levels() == after, "a merge that was undone is no base");
}

#[test]
fn a_conflict_writes_nothing_is_listed_and_is_settled_by_prefer_alone() {
    let base = Work::with(3);
    let files = shared(&base);
    let (mut mine, mut theirs) = (base.clone(), base);
    (mine.named("bullet 1")["l"], theirs.named("bullet 1")["l"]) = (json!(1), json!(2));
    mine.remove("bullet 2");
    theirs.shift("bullet 2", 1.0);
    theirs.add("boss", 0);
    files.write(LEVEL, mine.json());
    send_back(&files, &theirs);
    files.refuses("merge a sent -y", "bullet 1: put on another layer by both");
    let conflicts = files.run("merge a sent -y --json").exits(1).json()["conflicts"].take();
    assert_eq!(strings(&conflicts, "part"), ["object 1", "object 2"]);
    assert_eq!([&conflicts[0]["base"], &conflicts[0]["mine"], &conflicts[0]["theirs"]], [0, 1, 2]);
    for (side, layer, names) in [
        ("mine", 1, &["bullet 1", "bullet 3", "boss"][..]),
        ("theirs", 2, &["bullet 1", "bullet 2", "bullet 3", "boss"]),
    ] {
        assert_eq!(files.ok(&format!("merge a sent --prefer {side} -y --json")).json()["conflicts"], json!([]));
        assert!(now(&files).named("bullet 1")["l"] == layer && now(&files).names() == names);
        files.ok("undo -y");
    }
}

#[test]
fn their_next_copy_is_merged_from_their_last() {
    let base = Work::with(2);
    let files = shared(&base);
    let (mut mine, mut theirs) = (base.clone(), base);
    mine.add("tower", 0);
    files.write(LEVEL, mine.json());
    let boss = theirs.add("boss", 0);
    send_back(&files, &theirs);
    files.ok("merge a sent -y");
    let mut mine = now(&files);
    mine.named("boss")["l"] = json!(9);
    files.write(LEVEL, mine.json());
    theirs.shift("boss", 3.0);
    theirs.add("arm", boss);
    send_back(&files, &theirs);
    files.ok("merge a sent -y").says("as it was merged on");
    let mut merged = now(&files);
    assert_eq!(merged.names(), ["bullet 1", "bullet 2", "tower", "boss", "arm"]);
    assert!(merged.named("boss")["l"] == 9 && merged.named("boss")["pos"][0]["v"][1]["x"] == 3.0);
    assert_eq!(merged.named("arm")["pid"].clone(), merged.named("boss")["id"]);
    files.ok("check a --strict");
}

#[test]
fn with_no_export_the_base_is_the_closest_ancestor_and_never_a_save_with_work_that_they_lack() {
    let files = Files::with_levels(&["a"]);
    let mut mine = Work::with(3);
    let mut theirs = mine.clone();
    for step in 0..12 {
        mine.add(&format!("mine {step}"), 0);
        files.write(LEVEL, mine.json());
        files.ok("autosave a");
        if step == 4 {
            theirs = mine.clone();
        }
        // Both make these same changes, which brings the saves after them nearer to theirs.
        if step == 5 {
            for work in [&mut mine, &mut theirs] {
                work.shift("bullet 1", 1.0);
                work.shift("bullet 2", 1.0);
            }
            files.write(LEVEL, mine.json());
            files.ok("autosave a");
        }
    }
    theirs.remove("bullet 3");
    theirs.add("boss", 0);
    files.write("../theirs.json", theirs.json());
    files.ok("merge a theirs.json -y").says("the closest to theirs");
    mine.remove("bullet 3");
    let mut names = now(&files).names();
    assert!(names.contains(&"boss".to_owned()));
    names.retain(|name| name != "boss");
    assert_eq!(names, mine.names());
}

#[test]
fn an_export_that_went_to_someone_else_later_is_not_their_base() {
    let files = Files::with_levels(&["a"]);
    let (mut mine, mut theirs) = (Work::with(3), Work::with(3));
    files.write(LEVEL, mine.json());
    files.ok("autosave a");
    mine.add("tower", 0);
    mine.shift("bullet 1", 1.0);
    files.write(LEVEL, mine.json());
    files.ok("export a --out other.zip");
    theirs.named("bullet 1")["l"] = json!(3);
    files.write("../theirs.json", theirs.json());
    files.ok("merge a theirs.json -y");
    mine.named("bullet 1")["l"] = json!(3);
    assert_eq!(files.read(LEVEL), mine.json());
}

#[test]
fn with_no_known_base_nothing_is_removed() {
    let files = Files::with_levels(&["a"]);
    let (mut mine, mut theirs) = (Work::with(3), Work::with(3));
    mine.add("tower", 0);
    mine.shift("tower", 1.0);
    files.write(LEVEL, mine.json());
    files.ok("autosave a");
    theirs.add("boss", 0);
    theirs.remove("bullet 1");
    files.write("../theirs.json", theirs.json());
    files.ok("merge a theirs.json -y").says("nothing is removed");
    assert_eq!(now(&files).names(), ["bullet 1", "bullet 2", "bullet 3", "tower", "boss"]);
    files.ok("undo -y");
    files.write("../base.json", Work::with(3).json());
    for _ in 0..2 {
        files.ok("merge a theirs.json --base base.json -y");
        assert_eq!(now(&files).names(), ["bullet 2", "bullet 3", "tower", "boss"]);
    }
}

#[test]
fn what_one_removed_and_the_other_builds_on_stays_and_a_circle_of_parents_is_a_conflict() {
    let base = Work::with(4);
    let files = shared(&base);
    let (mut mine, mut theirs) = (base.clone(), base.clone());
    mine.remove("bullet 1");
    mine.add("mine", 2);
    theirs.remove("bullet 2");
    theirs.add("theirs", 1);
    files.write(LEVEL, mine.json());
    send_back(&files, &theirs);
    files.ok("merge a sent -y").says("Kept").says("bullet 1").says("bullet 2");
    files.ok("check a --strict");
    let (mut mine, mut theirs) = (base.clone(), base.clone());
    (mine.named("bullet 3")["pid"], theirs.named("bullet 4")["pid"]) = (json!(4), json!(3));
    files.write(LEVEL, mine.json());
    files.write("../base.json", base.json());
    send_back(&files, &theirs);
    files.refuses("merge a sent --base base.json -y", "its own parent");
    files.ok("merge a sent --base base.json --prefer theirs -y");
    files.ok("check a --strict");
}

#[test]
fn a_placed_prefabs_ids_and_overrides_follow_what_is_renumbered() {
    const PREFAB: &str = "11111111-1111-1111-1111-111111111111";
    let mut base = Work::with(1);
    let prefab = json!({"pfid": PREFAB, "root": [0, {"name": "gun"}], "objs": [[1, {"id": 1, "pid": -3, "name": "barrel"}]], "idctr": 2});
    base.resources("prefabs").push(json!({"g": 1, "v": prefab}));
    let files = shared(&base);
    let (mut mine, mut theirs) = (base.clone(), base);
    for (work, name) in [(&mut mine, "sight"), (&mut theirs, "grip")] {
        let texture = work.add_texture(&format!("{name}.png"));
        let prefab = &mut work.resources("prefabs")[0]["v"];
        prefab["objs"].as_array_mut().unwrap().push(json!([1, {"id": 2, "pid": 1, "name": name}]));
        prefab["idctr"] = json!(3);
        let change = json!({"key": {"id": 2, "f": 0x0204, "i": 0}, "v": texture});
        let placed = json!({"id": 2, "name": format!("with {name}"), "pfid": PREFAB, "ids": [{"k": 1, "v": 3}, {"k": 2, "v": 4}], "mod": [change]});
        work.objects().push(json!([4, placed]));
        *work.setting("idctr") = json!(5);
        work.add(&format!("on {name}"), 4);
    }
    files.write(LEVEL, mine.json());
    files.write("levels/a/sight.png", "sight");
    send_back(&files, &theirs);
    files.write("../sent/grip.png", "grip");
    files.ok("merge a sent -y");
    let mut merged = now(&files);
    assert_eq!(merged.named("with grip")["ids"], json!([{"k": 1, "v": 7}, {"k": 3, "v": 8}]));
    assert_eq!(merged.named("with grip")["mod"], json!([{"key": {"id": 3, "f": 0x0204, "i": 0}, "v": -2}]));
    assert!(
        merged.named("on grip")["pid"] == 8
            && *merged.setting("idctr") == 10
            && merged.resources("prefabs")[0]["v"]["idctr"] == 4
    );
    files.ok("check a --strict");
}

#[test]
fn my_layout_and_my_unknown_keys_stay() {
    let base = Work::with(2);
    let files = shared(&base);
    let (mut mine, mut theirs) = (base.clone(), base);
    mine.named("bullet 1")["future"] = json!(1.50);
    let spelled = |work: &Work| format!("\u{feff}{:#}\n", work.0).replace("  ", "\t").replace('\n', "\r\n");
    files.write(LEVEL, spelled(&mine));
    theirs.named("bullet 1")["l"] = json!(4);
    theirs.remove("bullet 2");
    send_back(&files, &theirs);
    files.ok("merge a sent -y");
    mine.named("bullet 1")["l"] = json!(4);
    mine.remove("bullet 2");
    assert_eq!(files.read(LEVEL), spelled(&mine));
}

#[test]
fn a_copy_made_here_merges_back_without_its_name_or_id_and_a_blob_stays_one() {
    let files = Files::with_levels(&["a"]);
    files.write(LEVEL, Work::with(3).json());
    files.ok("copy a Twin");
    let twin = files.names("levels").into_iter().find(|name| name != "a").unwrap();
    let (mut mine, mut theirs) = (Work::with(3), Work::with(3));
    mine.add("tower", 0);
    theirs.remove("bullet 1");
    files.write(LEVEL, mine.json());
    files.write(&format!("levels/{twin}/level.json"), theirs.json());
    files.ok("convert a --to blob -y");
    files.ok("merge a Twin -y");
    assert_eq!(now(&files).names(), ["bullet 2", "bullet 3", "tower"]);
    assert!(
        files.row("a")["name"] == "The a"
            && files.row("a")["id"] == id_of("a")
            && files.path("levels/a/level.blob").exists()
    );
}

#[test]
fn a_conflict_copy_is_offered_merged_and_put_away() {
    const COPY: &str = "levels/a/level (laptop's conflicted copy 2026-01-10).json";
    let files = Files::with_levels(&["a"]);
    let (mut here, mut there) = (Work::with(3), Work::with(3));
    here.add("tower", 0);
    there.remove("bullet 2");
    there.add("boss", 0);
    // This machine's save becomes the conflict copy, and the other's takes its place.
    for work in [&Work::with(3), &here, &there] {
        files.write(LEVEL, work.json());
        files.ok("autosave a");
    }
    files.write(COPY, here.json());
    files.run("check a").says("levelkeep merge 'The a'");
    let before = files.levels();
    files.ok("merge a -y");
    assert_eq!(now(&files).names(), ["bullet 1", "bullet 3", "boss", "tower"]);
    assert!(
        !files.path(COPY).exists() && files.read(&format!("{COPY}.bak")) == here.json() && files.codes("a").is_empty()
    );
    files.ok("undo -y");
    assert!(files.levels() == before);
}

#[test]
fn a_maps_conflict_copy_beside_it_is_offered_too() {
    const COPY: &str = "levels/w (conflicted copy 2026-01-10).json";
    let files = Files::empty();
    files.write("levels/w.json", map_json("Sand"));
    files.write(COPY, map_json("Sand").replace("0_0", "1_1"));
    files.ok("check").says("levelkeep merge w.json");
    files.ok("merge w.json -y");
    assert!(!files.path(COPY).exists() && files.row("w.json")["objects"] == 2);
}

#[test]
fn an_update_finds_a_level_with_no_id_by_its_name() {
    let files = Files::copy_of("levels_sample");
    let entries = [("modinfo.json", files.read("levels/slow-mud/modinfo.json")), ("data/other.json", "{}".into())];
    files.write("../from-a-friend.zip", zip_of(&entries));
    files.ok("import from-a-friend.zip --update -y").says("does not show whether it has changed here too");
    assert!(
        files.names("levels/slow-mud/data") == ["other.json"] && files.path("levels/slow-mud/preview.png").exists()
    );
}

#[test]
fn a_file_with_conflict_markers_is_merged_from_its_two_sides() {
    let files = Files::empty();
    files.write("levels/p/metadata.json", "{}");
    let thing = |name: &str| format!("    {{\"id\": 2, \"name\": \"{name}\", \"x\": {}}}\n", name.len());
    let marked = format!(
        "{{\n  \"things\": [\n    {{\"id\": 1}},\n<<<<<<< HEAD\n{}=======\n{}>>>>>>> other\n  ]\n}}\n",
        thing("tower"),
        thing("boss")
    );
    files.write("levels/p/level.json", &marked);
    files.run("check p").exits(1).says("levelkeep merge p");
    files.ok("merge p -y");
    assert_eq!(
        stored(&files, "levels/p/level.json")["things"],
        json!([{"id": 1}, {"id": 2, "name": "tower", "x": 5}, {"id": 3, "name": "boss", "x": 4}])
    );
    assert_eq!(files.read("levels/p/level.json.bak"), marked);
}

#[test]
fn a_plain_levels_notes_merge_by_content_and_its_ids_by_what_keys_are_called() {
    let note = |time: u32, lane: u32| json!({"time": time, "lane": lane, "hold": false});
    let level = |notes: Vec<Value>, doors: Value, keys: Value, next: u32| json!({"nextId": next, "notes": notes, "doors": doors, "keys": keys});
    let files = Files::empty();
    files.write("levels/p/metadata.json", "{}");
    files.write("../base.json", level(vec![note(1, 0), note(4, 0)], json!([{"id": 1}]), json!([]), 2).to_string());
    let mine = level(vec![note(1, 0), note(3, 1), note(4, 2)], json!([{"id": 1}, {"id": 2, "x": 1}]), json!([]), 3);
    files.write("levels/p/level.json", mine.to_string());
    let held = json!({"time": 4, "lane": 0, "hold": true});
    let theirs = level(
        vec![note(1, 0), note(2, 3), held],
        json!([{"id": 1}, {"id": 2, "x": 9}]),
        json!([{"id": 7, "doorId": 2}]),
        8,
    );
    files.write("../theirs.json", theirs.to_string());
    files.ok("merge p theirs.json --base base.json -y");
    let notes = vec![note(1, 0), note(2, 3), note(3, 1), json!({"time": 4, "lane": 2, "hold": true})];
    let doors = json!([{"id": 1}, {"id": 2, "x": 1}, {"id": 8, "x": 9}]);
    assert_eq!(stored(&files, "levels/p/level.json"), level(notes, doors, json!([{"id": 7, "doorId": 8}]), 9));
}

#[test]
fn a_tile_map_merges_tile_by_tile_and_a_vtt_map_wall_by_wall() {
    let files = Files::copy_of("levels_sample");
    for (level, theirs) in [("salt-coast.json", "theirs.json"), ("old-guardhouse.uvtt", "theirs.uvtt")] {
        let path = format!("levels/{level}");
        files.ok(&format!("export {level} --out {theirs}"));
        let mut both = stored(&files, &path);
        for (side, number) in [(path.clone(), 70), (format!("../{theirs}"), 80)] {
            let mut own = stored(&files, &side);
            for (map, label) in [(&mut own, "new"), (&mut both, if number == 70 { "new" } else { "new-2" })] {
                if map["layers"].is_object() {
                    let zone = map["zones"].as_object().unwrap().keys().next().unwrap().clone();
                    map["layers"]["world"]["tiles"][format!("{number}_0")] = json!({"z": zone});
                    map["layers"]["world"]["labels"][label] = json!({"x": number, "y": 0, "text": "here"});
                } else {
                    map["line_of_sight"]
                        .as_array_mut()
                        .unwrap()
                        .push(json!([{"x": 1, "y": 1}, {"x": 2, "y": number / 40}]));
                }
            }
            files.write(&side, own.to_string());
        }
        files.ok(&format!("merge {level} {theirs} -y"));
        assert_eq!(stored(&files, &path), both);
    }
}

#[test]
fn a_project_merges_file_by_file_and_its_code_line_by_line() {
    let files = Files::copy_of("levels_sample");
    let [mine, theirs] = ["levels/spark-jump", "../sent"].map(|top| move |file: &str| format!("{top}/{file}"));
    files.write(&mine("notes.txt"), "one\ntwo\nthree\nfour\nfive\n");
    files.ok("export spark-jump --as folder --out sent");
    let room = "rooms/Meadow.room.json";
    let edit = |path: &str, cell: usize, x: u32| {
        let mut room = stored(&files, path);
        for layer in room["layers"].as_array_mut().unwrap() {
            if let Some(instances) = layer.get_mut("instances") {
                instances.as_array_mut().unwrap().push(json!({"object": "Gem", "x": x, "y": x}));
            } else if let Some(rows) = layer.get_mut("data") {
                let mut cells: Vec<_> = rows[0].as_str().unwrap().split(',').map(String::from).collect();
                cells[cell] = "1".into();
                rows[0] = json!(cells.join(","));
            }
        }
        files.write(path, format!("{room:#}"));
    };
    files.write("../both.json", files.read(&mine(room)));
    for (path, cell, x) in
        [(&*mine(room), 0, 11), (&theirs(room), 1, 22), ("../both.json", 0, 11), ("../both.json", 1, 22)]
    {
        edit(path, cell, x);
    }
    files.write(&mine("notes.txt"), "ONE\ntwo\nthree\nfour\nfive\n");
    files.write(&theirs("notes.txt"), "one\ntwo\nthree\nfour\nFIVE\n");
    files.write(&theirs("more/plan.md"), "new");
    files.remove(&theirs("rooms/Dusk.room.json"));
    let before = files.levels();
    files.run("merge spark-jump sent --prefer mine -y").exits(0);
    assert_eq!(files.read(&mine(room)), files.read("../both.json"));
    assert!(
        files.read(&mine("notes.txt")) == "ONE\ntwo\nthree\nfour\nFIVE\n" && files.read(&mine("more/plan.md")) == "new"
    );
    assert!(!files.path(&mine("rooms/Dusk.room.json")).exists());
    files.ok("undo -y");
    assert!(files.levels() == before);
}

#[test]
fn what_cannot_be_merged_is_refused_with_its_cause() {
    let files = Files::with_levels(&["a"]);
    files.plain("p", "thing");
    files.refuses("merge a p -y", "of the kind plain");
    files.write("../cut.json", &level_json(4)[..60]);
    files.refuses("merge a cut.json -y", "cut off");
    files.write("../none.zip", zip_of(&[("readme.txt", "hello")]));
    files.refuses("merge a none.zip -y", "holds no level");
    files.run("merge a -y").exits(2).says("no conflict copy");
    files.run("merge a a -y").exits(2).says("itself");
    files.run("merge a nothing -y").exits(2).says("no file, folder or level");
}

#[test]
fn a_protected_level_is_merged_with_its_password_and_leaves_nothing_in_the_clear() {
    let files = Files::with_levels(&["a"]).with_passwords();
    let mut theirs = Work::with(2);
    files.write(LEVEL, theirs.json());
    files.write("../base.json", theirs.json());
    files.ok("protect a -y --password-file right");
    theirs.add("the secret boss", 0);
    files.write("../theirs.json", theirs.json());
    files.refuses("merge a theirs.json --base base.json -y", "password");
    files.ok("merge a theirs.json --base base.json -y --password-file right");
    files.ok("cat a --password-file right").says("the secret boss");
    assert!(contents(&files.root).keys().all(|name| !name.ends_with(".merged") && !name.ends_with("level.json")));
}

#[test]
fn an_update_replaces_a_level_in_place_unless_it_has_changed_here_too() {
    let base = Work::with(2);
    let files = shared(&base);
    files.write("levels/a/unused.txt", "mine alone");
    let mut theirs = base.clone();
    let pack = |work: &Work, song: &str| {
        let entries =
            [("level.json", work.json()), ("metadata.json", metadata_json("a").to_string()), ("song.ogg", song.into())];
        files.write("../back.zip", zip_of(&entries));
    };
    theirs.add("boss", 0);
    pack(&theirs, "new song");
    let before = files.levels();
    files.run("import back.zip --update").exits(2);
    files.ok("import back.zip --update -y").says("1 object added");
    assert!(
        files.names("levels") == ["a"]
            && files.read(LEVEL) == theirs.json()
            && files.read("levels/a/song.ogg") == "new song"
    );
    assert!(files.read("levels/a/unused.txt") == "mine alone" && files.versions_objects("a") == [3, 2]);
    files.ok("import back.zip --update -y").says("Nothing to update");
    files.ok("undo -y");
    assert!(files.levels() == before);
    files.ok("import back.zip --update -y");

    let mut mine = theirs.clone();
    mine.add("tower", 0);
    files.write(LEVEL, mine.json());
    theirs.add("arm", 0);
    pack(&theirs, "new song");
    files.refuses("import back.zip --update -y", "levelkeep merge 'The a'");
    files.ok("import back.zip --update --replace -y").says("changed here too");
    assert_eq!(files.read(LEVEL), theirs.json());
}

#[test]
fn an_update_brings_in_a_level_that_is_not_here_yet() {
    let files = Files::with_levels(&["a"]);
    let level = |name: &str, objects| {
        [
            (format!("{name}/level.json"), level_json(objects)),
            (format!("{name}/metadata.json"), metadata_json(name).to_string()),
        ]
    };
    let entries = [level("a", 9), level("b", 2)].concat();
    files.write("../two.zip", zip_of(&entries.iter().map(|(name, text)| (name.as_str(), text)).collect::<Vec<_>>()));
    files.ok("import two.zip --update -y");
    assert!(
        files.names("levels") == ["a", "b"] && files.read(LEVEL) == level_json(9) && files.row("b")["id"] == id_of("b")
    );
}
