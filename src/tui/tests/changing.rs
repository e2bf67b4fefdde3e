use super::*;
use crate::disk::faults::{self, Failure};
use crate::testing::files::contents;

#[test]
fn the_repair_dialog_offers_every_source_with_the_best_preselected() {
    let mut journey = Journey::samples();
    journey.press("/glass\nr").shows("(•) autosave  4 days ago: 32 objects").shows("( ) salvage").shows("( ) default");
    journey.press("↓").shows("(•) salvage").shows("Filled in from the newest sound snapshot").press("\n");
    let whole_objects = journey.files.read("levels/glass-storm/level.json.bak").matches(r#""pv":[]}]"#).count();
    journey.shows("✓ Glass Storm").shows(&format!("{whole_objects} objects")).shows("u undoes it");
}

#[test]
fn a_plan_that_was_never_on_screen_is_not_accepted() {
    let mut journey = Journey::samples();
    let before = journey.files.levels();
    journey.app.update(Msg::Input(events("d\n")));
    journey.settle().shows("Delete Clockwork Garden").shows("Enter accepts");
    assert!(journey.files.levels() == before);
}

#[test]
fn an_action_applies_to_hidden_marks_and_is_one_undo() {
    let mut journey = Journey::over(Files::with_levels(&["a", "b", "c"]));
    let before = journey.files.levels();
    journey.press(" j /zzz\nf").shows("Switch the format of 2 levels").press("y");
    assert_eq!(
        ["a", "b", "c"].map(|folder| journey.files.names(&format!("levels/{folder}"))[0].clone()),
        ["level.blob", "level.blob", "level.json"]
    );
    journey.press("u\n");
    assert!(journey.files.levels() == before);
}

#[test]
fn autosave_needs_no_dialog_and_a_label_takes_y_and_n_as_text() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    journey.files.write("levels/a/level.json", crate::testing::files::level_json(4));
    journey.press("a").shows("Saved backup_level_2026-12-25_12-00-01.json").press("bany\n");
    assert_eq!(journey.files.names("folder-backups/a")[0], "2026-12-25_12-00-00_any");
}

#[test]
fn pasted_text_is_text_and_never_keys() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    journey.send(Event::Paste("d\nyq".into())).hides("Delete").press("b").send(Event::Paste("one\r\ntwo\n".into()));
    journey.shows("Label (optional): one two");
}

#[test]
fn the_last_level_is_deleted_and_brought_back_from_the_deleted_view() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    let before = journey.files.levels();
    journey.press("dy").shows("No levels found").press("D").shows("The a").press("\n\n").shows("> ✓ The a");
    assert!(journey.files.levels() == before);
    journey.press("L").shows("delete   The a: Delete \"The a\"");
}

#[test]
fn the_menu_finds_the_rarer_actions() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    journey.press("b\nb\nb\n\nverify\n").shows("4 snapshots read back whole");
    journey.press("⎋\nprune\n↓↓").shows("Remove 2 backups and keep 1").press("\n").shows("2 snapshots,");
}

#[test]
fn escape_cancels_running_work_and_quitting_asks_first() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    let before = contents(&journey.files.root);
    journey.press("b").app.update(Msg::Input(events("\nq")));
    journey.shows("This is still running").shows("░ ").app.update(Msg::Input(events("n⎋")));
    journey.settle().shows("Cancelled");
    assert!(!journey.app.is_finished() && contents(&journey.files.root) == before);
}

#[test]
fn what_a_crash_cut_off_is_flagged_and_settled_before_the_next_change() {
    let crashed = (0..).map(|calls| {
        let mut journey = Journey::over(Files::with_levels(&["a"]));
        faults::inject(&journey.files.root.clone(), calls, Failure::Killed, || _ = journey.press("fy"));
        journey
    });
    let mut journey = crashed.take(200).find(|journey| journey.files.path("levels/a/level.blob").exists()).unwrap();
    journey.press("⎋").shows("A crash cut off its convert").press("f").shows("Settle the convert").press("\n");
    journey.shows("was rolled back").press("⎋↓↓↓").shows("(•)");
    assert_eq!(journey.files.names("levels/a"), ["level.json", "metadata.json", "song.ogg"]);
}

#[test]
fn keys_for_levels_do_nothing_on_a_snapshot() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    for key in ["b", "d", " "] {
        journey.press("\t").press(key).shows("not on a snapshot").press("\t");
        assert!(journey.app.dialogs.is_empty() && journey.app.listing.marks.is_empty());
    }
}

#[test]
fn marking_all_that_a_filter_shows_chooses_no_twin_to_get_a_new_id() {
    let files = Files::with_levels(&["a", "other"]);
    files.duplicate("levels/a", "levels/twin");
    let mut journey = Journey::over(files);
    journey.press("/twin\n^ar").shows("Nothing shows whether").press("⎋⎋r").shows("Give it a new id");
}

#[test]
fn the_repair_dialog_offers_each_encoding_with_its_words() {
    let files = Files::empty();
    files.plain("a", "");
    files.write("levels/a/metadata.json", b"{\"name\":\"\xa3\xf3d\x9f\"}");
    let mut journey = Journey::over(files);
    journey
        .press("r")
        .shows("as windows-1250: Łódź")
        .press("\n")
        .shows("as windows-1250")
        .press("↓↓\n")
        .shows("> ✓ Łódź");
}

#[test]
fn the_history_pane_counts_a_shared_song_once() {
    let files = Files::with_levels(&["a"]);
    files.write("levels/a/song.ogg", vec![0; 1_000_000]);
    Journey::over(files).press("b\nb\nb\n").shows("4 snapshots, 1.0 MB");
}
