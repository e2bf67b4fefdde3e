use serde_json::json;

use super::*;
use crate::level::document::Role;
use crate::testing::files::{contents, level_json, metadata_json};

const METADATA: &str = "levels/a/metadata.json";
const LEVEL: &str = "levels/a/level.json";

fn one_level() -> Journey {
    Journey::over(Files::with_levels(&["a"]))
}

fn named(name: &str) -> String {
    metadata_json("a").to_string().replace("The a", name)
}

#[test]
fn the_first_edit_starts_a_countdown_and_then_it_is_saved() {
    let mut journey = one_level();
    journey.press("e").hides("autosave in").press("!").shows("autosave in 60 s");
    journey.at_second(59).press("?").shows("autosave in 1 s");
    assert_eq!(journey.files.read(METADATA), named("The a"));
    journey.at_second(60).shows(" saved ");
    assert_eq!(journey.files.read(METADATA), named("The a!?"));
    assert!(journey.files.names(".levelkeep/drafts").is_empty());
}

#[test]
fn the_countdown_follows_the_games_setting_and_a_level_file_goes_to_the_ring_first() {
    let files = Files::with_levels(&["a"]);
    files.write("settings.json", r#"{"g":1,"v":{"game_editor":{"savings":{"rate":20.0}}}}"#);
    let mut journey = Journey::over(files);
    journey.press("v/bullet 2\n\n!\n").shows("autosave in 20 s").at_second(20);
    assert_eq!(journey.files.read(LEVEL), level_json(3).replace("bullet 2", "bullet 2!"));
    assert_eq!(
        contents(&journey.files.path("backups")).into_values().flatten().collect::<Vec<_>>(),
        [level_json(3).into_bytes()]
    );
}

#[test]
fn one_sitting_is_one_undo_and_discard_goes_back_past_its_saves() {
    let mut journey = one_level();
    let before = journey.files.levels();
    journey.press("e1^s2").at_second(60).press("3⎋").shows("There are unsaved changes").press("c4⎋s");
    assert_eq!(journey.files.read(METADATA), named("The a1234"));
    journey.press("u\n");
    assert!(journey.files.levels() == before);
    journey
        .press("u")
        .shows("Nothing to undo")
        .press("e1^s2")
        .at_second(120)
        .press("⎋")
        .shows("were autosaved")
        .press("d");
    assert!(journey.files.levels() == before && journey.files.names(".levelkeep/drafts").is_empty());
}

#[test]
fn a_change_on_disk_is_never_overwritten_unasked() {
    let theirs = named("The a").replace("]}}", r#"],"tags":["theirs"]}}"#);
    let conflict = |answer: &str| {
        let mut journey = one_level();
        journey.press("e!").files.write(METADATA, &theirs);
        journey.at_second(60).shows("has changed on disk");
        assert_eq!(journey.files.read(METADATA), theirs);
        journey.press("^s").shows("Keep both").press(answer);
        journey
    };
    assert_eq!(conflict("t").files.read(METADATA), theirs);
    let mut mine = conflict("m");
    assert_eq!(mine.files.read(METADATA), theirs.replace("The a", "The a!"));
    assert_eq!(mine.press("⎋u\n").files.read(METADATA), theirs);
    let both = conflict("b").files;
    assert_eq!(both.read(METADATA), theirs);
    assert_eq!(both.read("levels/a/metadata (conflicted copy 2026-12-25 12-01-00).json"), named("The a!"));
}

#[test]
fn every_editor_comes_back_from_its_draft() {
    let mut journey = one_level();
    journey.press("e1^s2").restart().shows("unsaved changes").press("\n").shows("The a12").press("\nu\n");
    assert_eq!(journey.files.read(METADATA), named("The a"));
    journey.press("v/bullet 1\n\n!\n/bullet 3\n\n?").restart().press("\n").shows("New value: bullet 3?").press("^s⎋");
    assert_eq!(
        journey.files.read(LEVEL),
        level_json(3).replace("bullet 1", "bullet 1!").replace("bullet 3", "bullet 3?")
    );
    journey.files.write(LEVEL, level_json(3).replace("2,", "2"));
    journey.press("v,").restart().press("\n^s⎋").restart().hides("unsaved");
    assert_eq!(journey.files.read(LEVEL), level_json(3));
}

#[test]
fn a_draft_that_another_browser_has_open_is_not_offered() {
    let mut journey = one_level();
    journey.press("e!");
    let other = App::new(journey.app.root.clone(), journey.app.options, journey.app.clock);
    let first = std::mem::replace(&mut journey.app, other);
    journey.settle().hides("unsaved changes");
    drop(first);
    journey.press("\nunsaved\n").shows("Reopen The a");
}

#[test]
fn drafts_of_version_1_reopen() {
    let mut journey = Journey::over(Files::copy_of("tests/data/versions/drafts-v1"));
    for _ in 0..3 {
        journey.restart().press("\n^s⎋");
    }
    assert_eq!(journey.files.read("levels/form/metadata.json"), r#"{"name":"Form edited"}"#);
    assert_eq!(journey.files.read("levels/tree/level.json"), r#"{"a":12,"b":"x typed"}"#);
    assert_eq!(journey.files.read("levels/text/level.json"), r#"{"a":1 ,"b":2}"#);
}

#[test]
fn tags_complete_and_are_added_to_and_removed_from_every_marked_level() {
    let mut journey = Journey::samples();
    journey.press("/first\n /⎋").press("/moss\n e").shows("Edit 2 levels").press("syn").shows("Tab synthwave");
    journey.press("\t, new\tTUTORIAL\n").shows("Set the tags to ambient, synthwave, new").press("\n");
    let tags = |path: &str| serde_json::from_str::<serde_json::Value>(&journey.files.read(path)).unwrap();
    assert_eq!(tags("levels/first-light/metadata.json")["v"]["tags"], json!(["ambient", "synthwave", "new"]));
    assert_eq!(tags("levels/moss-caves/metadata.json")["tags"], json!(["platformer", "synthwave", "new"]));
}

#[test]
fn a_value_is_held_to_its_type_and_a_blob_stays_a_blob() {
    let mut journey = Journey::samples();
    journey.press("/volcano\nv/fps\n\n.5\n").shows("This value is a whole number from").press("⌫⌫⌫⌫30\n^s⎋");
    let blob = std::fs::read(journey.files.path("levels/volcano/level.blob")).unwrap();
    let level = crate::kinds::fallback().read(Role::Level, crate::codec::Format::Blob, blob[..].into()).unwrap();
    assert!(str::from_utf8(&level.json()).unwrap().contains(r#""fps":30,"#));
    let before = journey.files.read("levels/moss-caves/level.json");
    journey.press("⎋/moss\nv/gravity\n\nx\n").shows("This value is a number").press("⌫0\n^s");
    assert_eq!(journey.files.read("levels/moss-caves/level.json"), before.replace("9.5", "9.50"));
}

#[test]
fn search_goes_round_in_both_directions() {
    let mut journey = one_level();
    journey
        .press("v/BULLET\n")
        .shows("objs[0][1].name")
        .press("nn")
        .shows("objs[2][1].name")
        .press("n")
        .shows("objs[0][1].name");
    journey.press("N").shows("objs[2][1].name").press("/zebra").shows("No match").press("⎋\t").shows("metadata.json");
}

#[test]
fn a_file_that_does_not_load_opens_at_the_fault_and_is_saved_only_once_it_does() {
    let (mut journey, whole) = (one_level(), level_json(300));
    let broken = whole.replace("200,", "200").replace("250,", "250");
    journey.files.write(LEVEL, &broken);
    journey
        .press("v")
        .shows("A comma is missing at line 1")
        .shows("bullet 200")
        .press(",^s")
        .shows("Not saved")
        .shows("bullet 250");
    assert_eq!(journey.files.read(LEVEL), broken);
    journey.press(",^s");
    assert_eq!([journey.files.read(LEVEL), journey.files.read("levels/a/level.json.bak")], [whole, broken]);
}

#[test]
fn new_copy_and_rename_put_the_cursor_on_their_level() {
    let mut journey = one_level();
    journey
        .press("nZed\n")
        .shows("> ✓ Zed")
        .press("cYew\n")
        .shows("> ✓ Yew")
        .press("②?")
        .shows("allows no '?'")
        .press("⌫2\n");
    assert_eq!(journey.shows("> ✓ Yew").files.names("levels"), ["Yew2", "Zed", "a"]);
}

#[test]
fn a_corrupt_or_huge_cover_is_a_placeholder_with_the_reason() {
    let mut journey = one_level();
    journey.files.write("levels/a/logo.png", "not a picture");
    journey.restart().shows("No cover: logo.png: it is not");
    let mut jpeg = std::io::Cursor::new(Vec::new());
    image::DynamicImage::new_rgb8(8, 8).write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
    let mut jpeg = jpeg.into_inner();
    let frame = memchr::memmem::find(&jpeg, &[0xff, 0xc0]).unwrap();
    jpeg[frame + 5..frame + 9].copy_from_slice(&[0x3a, 0x98, 0x3a, 0x98]);
    journey.files.write("levels/a/logo.png", jpeg);
    journey.restart().shows("15000×15000");
}

#[test]
fn a_sitting_is_one_journal_entry_however_often_it_saves() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    let before = journey.files.levels();
    journey.press("e").press(&"x^s".repeat(5));
    assert_eq!(journey.files.names(".levelkeep/journal").len(), 1);
    journey.press("y⎋d").shows("it is as it was when it was opened");
    assert!(journey.files.levels() == before);
}

#[test]
fn keeping_both_says_where_the_edit_went() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    journey
        .press("eX")
        .files
        .write("levels/a/metadata.json", crate::testing::files::metadata_json("theirs").to_string());
    journey.press("\nb").shows("Your edit is in metadata (conflicted copy").hides("Saved metadata.json");
}
