use serde_json::json;

use super::Journey;
use crate::testing::files::{Files, level_json};

#[test]
fn a_silent_level_with_no_credits_gets_ready_without_leaving_the_browser() {
    let files = Files::with_levels(&["a"]);
    files.rename("levels/a/song.ogg", "../song.ogg");
    let outside = json!({"uri_type": 2, "uri": files.temp.path().join("song.ogg")}).to_string();
    files.write("levels/a/level.json", level_json(3).replace(r#"{"uri_type":1,"uri":"song.ogg"}"#, &outside));
    let mut journey = Journey::over(files);
    journey
        .shows("l Copy the file into the level")
        .press("P")
        .shows("Not ready for standard publishing: 4 things to do");
    journey
        .press("l")
        .shows("Collect 1 file")
        .press("\nPe\t\tMe\t\t\t\t\t→\tThem\thttps://freesound.org/1\tcc by 4\t\n");
    journey.press("P").shows("✓ Ready for standard publishing.").shows("✓ Ready for strict publishing.");
    assert_eq!(journey.files.read("levels/a/song.ogg"), "la la la");
}

#[test]
fn the_conflicts_follow_a_mod_as_it_moves() {
    let files = Files::empty();
    for (folder, order) in [("a", 1), ("b", 2), ("c", 3)] {
        files.write(&format!("levels/{folder}/modinfo.json"), json!({"title": folder, "order": order}).to_string());
        files.write(&format!("levels/{folder}/data/x.json"), json!({"Speed": {"Total": {"now": order}}}).to_string());
    }
    let before = files.levels();
    let mut journey = Journey::over(files);
    journey.press("+").shows("loses Speed.Total.now: 3, from c").press("+").shows("wins  Speed.Total.now: 1");
    journey.press("\nN\n").shows("Total.now 1, from a").press("⎋u\n");
    assert!(journey.files.levels() == before);
}

#[test]
fn a_part_is_picked_and_renamed() {
    let mut journey = Journey::samples();
    journey.press("/spark\n③room dusk\n^uNight").shows("Rename the room Dusk to Night").press("\n");
    assert!(journey.files.path("levels/spark-jump/rooms/Night.room.json").exists());
}

#[test]
fn a_profile_offers_its_levels() {
    let phone = Files::with_levels(&["a", "b", "c"]);
    phone.write("profile.json", "{}");
    let mut journey = Journey::over(Files::with_levels(&["mine"]));
    journey.press(&format!("i{}\n", phone.root.display())).shows("All 3 levels").press("↓\t↓\t\n\n");
    assert_eq!(journey.files.names("levels"), ["a", "c", "mine"]);
}

#[test]
fn a_collection_is_checked_and_exported() {
    let mut journey = Journey::samples();
    let out = journey.files.temp.path().join("pack.zip");
    journey.press("B\n").shows("No findings").press(&format!("x{}\n", out.display()));
    assert!(out.is_file());
}
