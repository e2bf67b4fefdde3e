//! Kinds that a user describes.

use serde_json::{Value, json};

use crate::support::*;

const LANTERN: &str = r#"[[kind]]
name = "lantern"
folder_with = ["stage.lvl"]
metadata = ["about.json", "stage.lvl"]
documents = ["*.lvl", "rooms/*.json"]
own_copies = ["backup/"]
card = { name = ["/title"], authors = ["/credits/*/name"], cover = ["/picture"] }
media = ["/music/file"]
parts = [{ at = "/things/*", id = "uid" }, { at = "/notes/*" }]
"#;

const STAGE: &str = "levels/cave/stage.lvl";

fn stage(things: &[(u32, u32)]) -> String {
    let things: Vec<_> = things.iter().map(|(uid, x)| json!({"uid": uid, "x": x})).collect();
    json!({"music": {"file": "drip.ogg"}, "things": things, "notes": [{"beat": 1}]}).to_string()
}

fn undescribed() -> Files {
    let files = Files::empty();
    files.write(STAGE, stage(&[(1, 10), (2, 20), (3, 30)]));
    let about = json!({"title": "The Cave", "credits": [{"name": "Ana"}, {"name": "Bo"}], "picture": "front.png"});
    files.write("levels/cave/about.json", about.to_string());
    files.write("levels/cave/rooms/hall.json", r#"{"doors": [1, 2, 3]}"#);
    files.write("levels/cave/backup/stage.lvl", stage(&[(1, 10)]));
    files.write("levels/cave/drip.ogg", "drip");
    image::RgbImage::new(4, 4).save(files.path("levels/cave/front.png")).unwrap();
    files
}

fn described() -> Files {
    let files = undescribed();
    files.write("levelkeep.toml", LANTERN);
    files
}

#[test]
fn a_description_gives_a_card_and_a_check() {
    let files = described();
    assert_eq!(files.folders("kind:lantern"), ["cave"]);
    let row = files.row("cave");
    assert_eq!((&row["name"], &row["authors"]), (&json!("The Cave"), &json!(["Ana", "Bo"])));
    files.ok("check --strict");
    files.remove("levels/cave/drip.ogg");
    assert_eq!(files.codes("cave"), ["resource-missing"]);
    files.refuses("convert cave --to blob -y", "lantern");
    files.ok("tidy cave -y").says("Nothing to tidy");
}

#[test]
fn each_document_is_repaired_by_itself() {
    for document in [STAGE, "levels/cave/about.json", "levels/cave/rooms/hall.json"] {
        let files = described();
        files.ok("autosave cave");
        let sound = files.read(document);
        files.write("levels/cave/later.lvl", "{}");
        files.cut(document);
        files.run("check").exits(1).says("cut off");
        files.ok("repair -y");
        assert_eq!((files.read(document), files.read("levels/cave/later.lvl")), (sound, "{}".into()));
    }
}

#[test]
fn the_games_own_copy_is_a_snapshot_and_repairs_a_level_with_no_other() {
    let files = described();
    assert_eq!(strings(&files.ok("history cave --json").json()["snapshots"], "type"), ["game-copy"]);
    files.write(STAGE, "");
    files.ok("repair -y");
    assert_eq!(files.read(STAGE), stage(&[(1, 10)]));
}

#[test]
fn parts_are_compared_brought_back_and_merged() {
    let files = described();
    let backup = files.backup("cave");
    let backup = backup.rsplit('/').next().unwrap();
    files.duplicate("levels/cave", "../friend");
    files.write(STAGE, stage(&[(1, 11), (3, 30)]));
    files.ok(&format!("diff cave {backup}")).says("1 object changed, 1 object removed");
    files.ok(&format!("restore cave {backup} --only removed -y"));
    assert_eq!(files.read(STAGE), stage(&[(1, 11), (2, 20), (3, 30)]));
    files.write("../friend/stage.lvl", stage(&[(1, 10), (2, 20), (3, 33), (4, 40)]));
    files.ok(&format!("merge cave friend --base {backup} -y"));
    assert_eq!(files.read(STAGE), stage(&[(1, 11), (2, 20), (3, 33), (4, 40)]));
}

#[test]
fn an_export_has_all_but_the_games_copies_and_comes_back() {
    let files = described();
    files.write("levels/cave/readme.txt", "hello");
    files.ok("export cave");
    files.remove("levels/cave/backup");
    let before = files.levels();
    files.remove("levels/cave");
    files.ok("import cave.zip");
    assert!(files.levels() == before, "{:?}", files.levels().keys());
}

#[test]
fn backups_bring_the_description_to_a_new_computer() {
    let files = described();
    std::fs::create_dir(files.path("../disk")).unwrap();
    files.ok("backup --all --to disk");
    let stage = files.read(STAGE);
    files.remove("");
    files.ok("restore --all --from disk -y");
    assert_eq!((files.read(STAGE), files.read("levelkeep.toml")), (stage, LANTERN.into()));
    assert_eq!(files.folders("kind:lantern"), ["cave"]);
}

#[test]
fn kinds_list_says_where_each_comes_from() {
    let files = undescribed();
    files.write("../config.toml", "");
    files.write("../kinds/lantern.toml", format!("\u{feff}{}", LANTERN.replace('\n', "\r\n")));
    let source = |name: &str| -> Value {
        let mut kinds = files.ok("kinds list --json").json();
        kinds["kinds"].as_array_mut().unwrap().iter_mut().find(|kind| kind["name"] == name).unwrap()["source"].take()
    };
    assert_eq!(["plain", "tiled", "lantern"].map(source), ["built-in", "shipped", "settings"]);
    assert_eq!(files.folders(""), ["cave"]);
    files.write("levelkeep.toml", LANTERN);
    assert_eq!(source("lantern"), "root");
}

#[test]
fn a_mistake_is_shown_with_its_line() {
    let files = undescribed();
    for (right, wrong, line) in [
        ("documents =", "documets =", 5),
        ("\"rooms/*.json\"", "\"../*.json\"", 5),
        ("\"about.json\"", "\"/etc/passwd\"", 4),
        ("\"backup/\"", "\"../backup/\"", 6),
        ("\"/title\"", "\"title\"", 7),
        ("\"lantern\"", "\"plain\"", 2),
        ("\"/notes/*\"", "\"/notes\"", 9),
        ("media = [", "media = ", 8),
    ] {
        files.write("levelkeep.toml", LANTERN.replace(right, wrong));
        files.run("list").exits(2).says("levelkeep.toml").says(&format!("at line {line},"));
    }
}

#[test]
fn a_first_description_is_enough_to_protect_the_level() {
    let files = undescribed();
    let printed = files.ok("kinds new game/levels/cave").out;
    assert!(!files.path("levelkeep.toml").exists());
    for line in [
        r#"folder_with = ["*.lvl"]"#,
        r#"metadata = ["about.json"]"#,
        r#"documents = ["*.lvl", "*.json", "rooms/*.json"]"#,
        r#"own_copies = ["backup/"]"#,
        r#"card.authors = ["/credits/*/name"]"#,
        r#"card.cover = ["/picture"]"#,
        r#"media = ["/music/file"]"#,
        r#"parts = [{ at = "/things/*", id = "uid" }, { at = "/notes/*" }]"#,
    ] {
        assert!(printed.lines().any(|own| own == line), "no {line} in\n{printed}");
    }
    files.ok("kinds new game/levels/cave --save");
    assert_eq!(files.read("levelkeep.toml"), printed);
    assert_eq!(files.row("cave")["name"], "The Cave");
    files.ok("undo -y");
    assert!(!files.path("levelkeep.toml").exists());
}

#[test]
fn odd_keys_stay_text_in_a_first_description() {
    let files = Files::empty();
    files.write("levels/a/a[1].stage", json!({"\"\n\u{1b}[2J/~": [{"id": 1}]}).to_string());
    assert!(!files.ok("kinds new game/levels/a").out.contains('\u{1b}'));
    files.ok("kinds new game/levels/a --save");
    assert_eq!(files.row("a")["objects"], 1);
    files.write("levels/b/song.osu", "[General]\nMode: 0");
    files.run("kinds new game/levels/b").exits(2).says("holds no JSON");
}
