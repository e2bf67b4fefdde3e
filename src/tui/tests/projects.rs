use super::*;

#[test]
fn any_file_of_a_project_is_edited_as_raw_data_and_its_draft_survives() {
    let (mut journey, room) = (Journey::samples(), "levels/spark-jump/rooms/Dusk.room.json");
    let before = journey.files.read(room);
    journey.press("/spark\n").shows("starts in Meadow").shows("left, right, jump");
    journey.press("vdusk\n").shows("rooms/Dusk.room.json").press("\n0\n").restart();
    journey.shows("Reopen Spark Jump (rooms/Dusk.room.json").press("\n^s");
    assert_eq!(journey.files.read(room), before.replace("192", "1920"));
    journey.press("\t").shows("Open a file of Spark Jump");
}

#[test]
fn the_viewer_starts_in_the_start_room() {
    Journey::samples().press("/spark\nm").shows("Spark Jump · Meadow").press("]").shows("Spark Jump · Dusk");
}

#[test]
fn a_new_load_order_changes_which_mod_wins() {
    let mut journey = Journey::samples();
    journey.press("/mud\nC").shows("wins  Swift Boots (order 2): 25").press("⎋e\t\t\t\t0\n");
    journey.press("C").shows("wins  Slow Mud (order 10): 8").press("⎋F\n");
    assert_eq!(
        journey.files.read("levels/Slow Mud-fork/modinfo.json"),
        journey.files.read("levels/slow-mud/modinfo.json")
    );
}
