use super::*;
use crate::disk::faults::{self, Failure};
use crate::library::watcher::News;
use crate::testing::files::{contents, level_json};

impl Journey {
    pub(super) fn saved_outside(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.files.write("levels/a/level.json", bytes);
        self.app.update(Msg::Watched(News::Changed([self.files.path("levels/a")].into())));
        self.settle()
    }

    fn ring(&self) -> Vec<String> {
        contents(&self.files.path("backups"))
            .into_values()
            .flatten()
            .map(|bytes| String::from_utf8(bytes).unwrap())
            .collect()
    }
}

#[test]
fn a_level_that_changes_is_copied_at_most_once_an_interval() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    assert_eq!(journey.shows("autosave on").ring(), [level_json(3)]);
    journey.saved_outside(level_json(4)).shows("4 objects").saved_outside(level_json(5)).saved_outside(level_json(6));
    assert_eq!(journey.at_second(59).ring(), [3, 4].map(level_json));
    assert_eq!(journey.at_second(60).ring(), [3, 4, 6].map(level_json));
}

#[test]
fn with_autosave_off_the_rows_still_follow_the_disk() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    journey.press("w").shows("autosave off").saved_outside(level_json(7)).shows("7 objects");
    assert_eq!(journey.at_second(120).press("q").ring(), [level_json(3)]);
}

#[test]
fn a_broken_save_is_never_copied_and_raises_a_warning_with_the_last_good_copy() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    journey
        .saved_outside(level_json(4))
        .saved_outside(&level_json(5)[..90])
        .shows("> ✗ The a")
        .shows("backup_level_2026-12-25_12-00-01.json");
    assert_eq!(journey.at_second(120).ring(), [3, 4].map(level_json));
}

#[test]
fn quitting_copies_a_save_that_waits_and_one_that_nobody_has_heard_of() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    journey.saved_outside(level_json(4)).saved_outside(level_json(5)).press("q");
    assert!(journey.app.is_finished());
    assert_eq!(journey.ring(), [3, 4, 5].map(level_json));
    journey.restart().files.write("levels/a/level.json", level_json(6));
    assert_eq!(journey.press("q").ring(), [3, 4, 5, 6].map(level_json));
}

#[test]
fn a_copy_that_fails_is_tried_again_and_until_then_autosave_is_not_called_on() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    let root = journey.files.root.clone();
    faults::inject(&root, 0, Failure::Killed, || {
        journey.saved_outside(level_json(4)).shows("autosave failing for 1").hides("autosave on");
        journey.at_second(2).shows("autosave failing for 1");
    });
    assert_eq!(journey.at_second(10).shows("autosave on").ring(), [3, 4].map(level_json));
}

#[test]
#[cfg_attr(wine, ignore = "Wine cannot remove a folder while the browser holds its lock file")]
fn autosave_is_paused_while_the_folder_is_gone_and_its_successor_gets_first_copies() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    journey.files.remove("");
    journey.app.update(Msg::Watched(News::Lost));
    assert!(!journey.settle().at_second(5).hides("autosave on").files.root.exists());
    journey.files.level("a", 8);
    assert_eq!(journey.saved_outside(level_json(8)).shows("autosave on").ring(), [level_json(8)]);
}

#[test]
fn a_level_that_shrinks_is_flagged_and_one_key_goes_back_or_accepts() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    journey.saved_outside(level_json(200)).saved_outside(level_json(2)).shows("shrunk to 2 objects");
    journey.press("A").shows("Go back to the autosave").press("\n\n");
    assert_eq!(journey.files.read("levels/a/level.json"), level_json(200));
    journey.saved_outside(level_json(1)).press("A↓\n\n").shows("> ✓ The a");
    assert_eq!(journey.files.read("levels/a/level.json"), level_json(1));
}
