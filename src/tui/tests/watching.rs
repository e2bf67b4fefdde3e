use super::*;
use crate::library::watcher::News;
use crate::testing::files::{contents, level_json};

impl Journey {
    fn saved_outside(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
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
    assert!(journey.shows("autosave on").ring().is_empty());
    journey.saved_outside(level_json(4)).shows("4 objects").saved_outside(level_json(5)).saved_outside(level_json(6));
    assert_eq!(journey.at_second(59).ring(), [level_json(4)]);
    assert_eq!(journey.at_second(60).ring(), [4, 6].map(level_json));
}

#[test]
fn with_autosave_off_the_rows_still_follow_the_disk() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    journey.press("w").shows("autosave off").saved_outside(level_json(7)).shows("7 objects");
    assert!(journey.at_second(120).ring().is_empty());
}

#[test]
fn a_broken_save_is_never_copied_and_raises_a_warning_with_the_last_good_copy() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    journey
        .saved_outside(level_json(4))
        .saved_outside(&level_json(5)[..90])
        .shows("> ✗ The a")
        .shows("backup_level_2026-12-25_12-00-00.json");
    assert_eq!(journey.at_second(120).ring(), [level_json(4)]);
}
