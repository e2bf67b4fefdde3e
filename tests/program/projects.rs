use serde_json::{Value, json};

use crate::support::*;

fn project() -> Files {
    let files = Files::empty();
    for (name, bytes) in contents(&in_project("levels_sample/levels/spark-jump")) {
        bytes.into_iter().for_each(|bytes| files.write(&at(&name), bytes));
    }
    files
}

fn at(file: &str) -> String {
    format!("levels/p/{file}")
}

fn set(files: &Files, file: &str, pointer: &str, value: Value) {
    let mut document: Value = serde_json::from_str(&files.read(&at(file))).unwrap();
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    match document.pointer_mut(pointer) {
        Some(old) => *old = value,
        None => document.pointer_mut(parent).unwrap()[key] = value,
    }
    files.write(&at(file), format!("{document:#}"));
}

const MEADOW: &str = "rooms/Meadow.room.json";
const DUSK: &str = "rooms/Dusk.room.json";

#[test]
fn each_reference_and_rule_names_its_file_and_place() {
    let (broken, bad) = ("broken-reference", "bad-value");
    let cases = [
        ("project.brasa", "/startRoom", json!("Medow"), broken, "did you mean \"Meadow\""),
        ("project.brasa", "/globalObjects", json!(["Nobody"]), broken, "globalObjects[0]"),
        (DUSK, "/layers/1", json!({"type": "sprites", "sprites": [{"sprite": "ghost"}]}), broken, "sprites[0].sprite"),
        ("project.brasa", "/scale", json!("huge"), bad, "integer, fit or stretch"),
        ("project.brasa", "/input/jump", json!("Space"), bad, "input.jump"),
        (DUSK, "/layers/0/instances/0/object", json!("Sprak"), broken, "did you mean \"Spark\""),
        (DUSK, "/layers/0/instances/1/vars", json!({"leadTo": "Dusk"}), broken, "did you mean \"leadsTo\""),
        (DUSK, "/layers/0/instances/1/vars/leadsTo", json!("Moon"), broken, "the room \"Moon\""),
        (DUSK, "/layers/1/tileset", json!("Grund"), broken, "layers[1].tileset"),
        (DUSK, "/layers/1/data/1", json!("0,0"), bad, "has 2 cells, but the first row has 12"),
        (DUSK, "/layers/1/data", json!(["0,3"]), bad, "beyond the tileset's 2 tiles"),
        (DUSK, "/layers/2/color", json!([0, 0, 256]), bad, "layers[2].color"),
        (
            "objects/Spark.obj.json",
            "/vars",
            json!([{"name": "a", "type": "sound", "default": "hop"}]),
            broken,
            "the sound \"hop\"",
        ),
        (
            "objects/Spark.obj.json",
            "/vars",
            json!([{"name": "a", "type": "int", "default": 1.5}]),
            bad,
            "vars[0].default",
        ),
        ("art/gem.sprite.json", "/frames", json!(2), bad, "do not fit an image of 16×16"),
        ("art/gem.sprite.json", "/fps", json!(121), bad, "fps"),
        ("art/Ground.tileset.json", "/collision", json!("sx"), bad, "collision"),
    ];
    assert!(project().codes("p").is_empty());
    for (file, pointer, value, code, words) in cases {
        let files = project();
        set(&files, file, pointer, value);
        let row = files.row("p");
        assert!(strings(&row["findings"], "code") == [code] && row["findings"][0]["file"] == file, "{pointer}: {row}");
        files.run("check").exits((code == broken).into()).says(words);
    }
}

#[test]
fn what_nothing_uses_is_a_note_that_tidy_leaves() {
    let files = project();
    files.write(&at("more/Ghost.obj.json"), r#"{"visible":true,"solid":false,"vars":[],"mine":1}"#);
    assert_eq!(files.codes("p"), ["unused-asset"]);
    let before = files.levels();
    files.ok("tidy p -y");
    assert!(files.levels() == before);
    files.write(&at("more/Gem.obj.json"), "{}");
    files.remove(&at("objects/Spark.cpp"));
    files.remove(&at("art/gem.png"));
    assert_eq!(files.codes("p"), ["resource-missing", "resource-missing", "duplicate-name", "unused-asset"]);
}

#[test]
fn one_dead_room_comes_back_and_later_work_in_other_files_stays() {
    let files = project();
    files.ok("autosave p");
    files.backup("p");
    set(&files, MEADOW, "/width", json!(400));
    let (mut expected, gem) = (files.levels(), files.read(&at("objects/Gem.obj.json")));
    files.write(&at(DUSK), [0; 99]);
    assert_eq!(files.codes("p"), ["file-unreadable"]);
    files.refuses("autosave p", DUSK);
    files.write(&at("objects/Gem.obj.json"), gem.replace("false,", "false,, // not solid").replace(",,", ","));
    files.remove(&at("art/gem.png"));
    files.ok("repair -y").says("Mend objects/Gem.obj.json");
    let mut repaired = files.levels();
    assert_eq!(repaired.remove("p/rooms/Dusk.room.json.bak"), Some(Some(vec![0; 99])));
    for levels in [&mut repaired, &mut expected] {
        levels.retain(|name, _| !name.contains("Gem.obj"));
    }
    assert!(repaired == expected && files.codes("p").is_empty());
}

#[test]
fn a_lost_file_with_no_source_and_a_broken_reference_are_left_standing() {
    let files = project();
    files.write(&at(DUSK), "");
    files.refuses("repair -y", "--using default");
    files.remove(&at(DUSK));
    files.refuses("repair -y", "the room \"Dusk\"");
}

#[test]
fn lost_settings_take_their_size_and_start_room_from_the_rooms() {
    let files = project();
    set(&files, DUSK, "/layers/0/instances/1/vars", json!({}));
    files.remove(&at("project.brasa"));
    assert_eq!(files.codes("p"), ["metadata-missing"]);
    files.ok("-C game/levels/p repair -y");
    let settings: Value = serde_json::from_str(&files.read(&at("project.brasa"))).unwrap();
    assert_eq!(settings, json!({"formatVersion": 2, "name": "p", "width": 192, "height": 112, "startRoom": "Meadow"}));
}

#[test]
fn an_autosave_holds_the_text_files_and_is_compared_by_file_and_field() {
    let files = project();
    [".git/a.json", ".brasa/b.json"].iter().for_each(|file| files.write(&at(file), "{}"));
    files.ok("autosave p");
    files.ok("autosave p").says("equals the newest");
    let copy = contents(&files.path(&format!("backups/p/{}", files.names("backups/p")[0])));
    assert!(
        copy.contains_key("objects/Spark.cpp")
            && copy.keys().all(|name| !name.starts_with('.') && !name.ends_with(".png"))
    );
    files.write(&at("art/gem.png"), "repainted");
    let before = files.levels();
    set(&files, DUSK, "/layers/0/instances/0/x", json!(30));
    files.write(&at("notes.txt"), "new");
    let differences = files.ok("diff p --json").json()["differences"].take();
    assert_eq!(strings(&differences, "id"), ["notes.txt", "rooms/Dusk.room.json: layers[0].instances[0].x"]);
    files.ok("restore p -y");
    assert!(files.levels() == before);
    files.ok("undo -y");
    assert_eq!(files.read(&at("notes.txt")), "new");
}

#[test]
fn the_ring_of_a_project_rotates() {
    let files = project();
    for width in 1..=27 {
        set(&files, DUSK, "/width", json!(width));
        files.ok("autosave p");
    }
    assert_eq!(files.names("backups/p").len(), 25);
}

#[test]
fn git_and_build_output_stay_out_and_stay_in_place() {
    let files = project();
    [".git/HEAD", ".brasa/game"].iter().for_each(|file| files.write(&at(file), "old"));
    let (backup, room) = (files.backup("p"), files.read(&at(DUSK)));
    assert!(files.path(&backup).join(".git").exists() && !files.path(&backup).join(".brasa").exists());
    [".git/HEAD", ".brasa/game", DUSK].iter().for_each(|file| files.write(&at(file), "{}"));
    let before = files.levels();
    files.ok("restore p -y");
    assert_eq!([".git/HEAD", ".brasa/game", DUSK].map(|file| files.read(&at(file))), ["{}", "{}", &room]);
    assert!(contents(&files.path("folder-backups")).keys().all(|name| !name.contains(".brasa/")));
    files.write(&at("rooms/Dusk.room.json.bak"), "{");
    files.ok("export p").says("Left out");
    files.remove(&at("rooms/Dusk.room.json.bak"));
    files.ok("import p.zip");
    assert!(
        contents(&files.path("levels/p-2"))
            == project()
                .levels()
                .into_iter()
                .filter_map(|(name, bytes)| Some((name.strip_prefix("p/")?.to_owned(), bytes)))
                .collect()
    );
    files.write(&at(".git/later"), "a commit");
    (0..2).for_each(|_| drop(files.ok("undo -y")));
    files.remove(&at(".git/later"));
    assert!(files.levels() == before);
}

#[test]
fn a_deleted_project_comes_back_from_its_autosave_and_its_backup() {
    let files = project();
    files.backup("p");
    set(&files, DUSK, "/width", json!(5));
    files.ok("autosave p");
    let before = files.levels();
    files.remove("levels/p");
    files.ok("restore p -y");
    assert!(files.levels() == before);
}

#[test]
fn an_old_or_newer_project_is_backed_up_and_never_rewritten() {
    let (old, newer) = (project(), project());
    old.write(&at("assets/sprites.json"), "{}");
    set(&newer, "project.brasa", "/formatVersion", json!(3));
    for (files, code, words) in
        [(old, "old-format", "brasa_cli migrate"), (newer, "newer-generation", "formatVersion is 3")]
    {
        assert!(files.codes("p") == [code] && files.row("p")["status"] == "warning");
        files.backup("p");
        files.refuses("edit p --name Other -y", words);
        files.write(&at(DUSK), "{,}");
        files.refuses("repair -y", words);
    }
}

#[test]
fn an_edit_changes_only_its_own_line_and_a_new_project_is_sound() {
    let files = project();
    let settings = format!("\u{feff}{}", files.read(&at("project.brasa")).replace("  ", "\t").replace('\n', "\r\n"));
    files.write(&at("project.brasa"), &settings);
    files.ok("edit p --name Étincelle -y");
    assert_eq!(files.read(&at("project.brasa")), settings.replace("Spark Jump", "Étincelle"));
    for command in ["new fresh", "copy p twin", "rename p q -y", "check --strict"] {
        files.ok(command);
    }
    assert_eq!(strings(&files.ok("list --json").json()["levels"], "kind"), ["brasa"; 3]);
}

#[test]
fn the_start_room_is_drawn_with_its_real_sprites_in_depth_order() {
    let files = project();
    let pixels = |points: [(u32, u32); 3]| {
        files.ok("export p --as png -y");
        let picture = image::open(files.path("../p.png")).unwrap().into_rgb8();
        assert_eq!(picture.dimensions(), (192, 112));
        points.map(|(x, y)| picture.get_pixel(x, y).0)
    };
    let (sky, grass, spark) = ([120, 190, 240], [0x5f, 0xae, 0x4a], [0xff, 0xb0, 0x2e]);
    assert_eq!(pixels([(0, 0), (2, 81), (22, 74)]), [sky, grass, spark]);
    set(&files, MEADOW, "/layers/0/instances/0/y", json!(90));
    assert_eq!(pixels([(22, 81), (22, 78), (22, 70)]), [spark, spark, sky]);
    set(&files, MEADOW, "/layers/0/depth", json!(150));
    assert_eq!(pixels([(22, 81), (22, 78), (22, 70)]), [grass, spark, sky]);
}

#[test]
#[cfg_attr(wine, ignore = "Wine shows nothing through a pseudo-console")]
fn watch_sees_a_save_in_a_sub_folder() {
    let files = project();
    let mut terminal = terminal::Terminal::open(&files.command("watch --interval 0"));
    terminal.wait_for("Spark Jump: saved");
    files.write(&at("objects/Spark.cpp"), "// later");
    eventually(|| files.names("backups/p").iter().filter(|name| !name.starts_with('.')).count() == 2);
    files.write(&at(DUSK), "{");
    terminal.wait_for("warning: Spark Jump: rooms/Dusk.room.json");
}

#[test]
fn renaming_any_part_keeps_the_project_sound_and_is_one_undo() {
    let files = project();
    set(&files, DUSK, "/camera", json!({"follow": "Spark"}));
    let (before, findings) = (files.levels(), files.codes("p"));
    let endings = [
        ("room", ".room.json"),
        ("object", ".obj.json"),
        ("sprite", ".sprite.json"),
        ("tileset", ".tileset.json"),
        ("sound", ".wav"),
    ];
    let mut renamed = 0;
    for file in contents(&files.path("levels/p")).into_keys() {
        let Some((noun, name)) =
            endings.iter().find_map(|(noun, ending)| Some((noun, file.strip_suffix(ending)?.rsplit('/').next()?)))
        else {
            continue;
        };
        files.ok(&format!("rename p Fresh --part {noun}:{name} -y"));
        assert!(files.codes("p") == findings && !files.path(&at(&file)).exists(), "{file}");
        assert_eq!(files.holds("levels/p", "\"follow\": \"Fresh\""), name == "Spark");
        files.ok("undo -y");
        assert!(files.levels() == before, "{file}");
        renamed += 1;
    }
    assert_eq!(renamed, 8);
}

#[test]
fn a_rename_lists_the_code_and_refuses_what_it_cannot_do_whole() {
    let files = project();
    files.write(&at("shared.cpp"), "int Sparks;\r\nspawn<Spark>(1);\r\n");
    files.refuses("rename p Meadow --part room:Dusk -y", "another has that name");
    files.refuses("rename p a-b --part object:Spark -y", "C++");
    files.refuses("rename p X --part object:Sprak -y", "Did you mean Spark?");
    let said = files.ok("rename p Hero --part object:Spark -y").says("shared.cpp:2: spawn<Spark>(1);").out;
    assert!(!said.contains("shared.cpp:1") && files.read(&at("shared.cpp")).contains("<Spark>"));
    files.cut(&at(DUSK));
    files.refuses("rename p X --part object:Hero -y", "Dusk.room.json");
}

#[test]
fn every_setting_can_be_set_and_keeps_its_type() {
    let files = project();
    files.refuses("edit p -y --set width=wide", "a whole number");
    files.refuses("edit p -y --set startRoom=Moon", "Dusk");
    files.ok(
        "edit p -y --set width=640 --set startRoom=dusk --set fullscreen=true --set windowScale=1.5 --set scale=fit \
              --set globalObjects=Spark --set input.dash=X,Pad:B --set input.jump=",
    );
    let settings: Value = serde_json::from_str(&files.read(&at("project.brasa"))).unwrap();
    let expected = json!([640, "Dusk", true, 1.5, "fit", ["Spark"]]);
    assert_eq!(
        json!(["width", "startRoom", "fullscreen", "windowScale", "scale", "globalObjects"].map(|key| &settings[key])),
        expected
    );
    assert!(settings["input"]["dash"] == json!(["X", "Pad:B"]) && settings["input"].get("jump").is_none());
    files.ok("check --strict");
}
