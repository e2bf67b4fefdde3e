//! Going to another root, and levels in sub-folders.

use super::Journey;
use crate::library::Root;
use crate::testing::files::{Files, level_json};

impl Journey {
    /// What the main loop does once the browser has left a root for another.
    fn arrive(&mut self) -> &mut Self {
        assert!(self.app.is_finished());
        let path = self.app.next_root.take().unwrap();
        self.app.switch_to(Root::at(&path));
        self.settle()
    }
}

#[test]
fn the_last_save_is_kept_before_another_root_opens() {
    let other = Files::with_levels(&["far"]);
    let mut journey = Journey::over(Files::with_levels(&["near"]));
    let kept = journey.files.version_files().len();
    journey.files.write("levels/near/level.json", level_json(9));
    journey.app.rescan([]);
    journey.settle().press(&format!("Oanother f\n{}\n", other.root.display()));
    journey.arrive().shows("The far").hides("The near");
    assert_eq!(journey.files.version_files().len(), kept + 1);
}

#[test]
fn a_folder_that_does_not_open_leaves_the_user_where_they_were() {
    let mut journey = Journey::over(Files::with_levels(&["near"]));
    journey.press("Oanother f\nnowhere\n").arrive().shows("does not exist").press("⎋").shows("The near");
}

#[test]
fn the_list_shows_where_a_level_lies() {
    let files = Files::with_levels(&["top"]);
    files.plain("Strahd/cellar", "wine");
    Journey::over(files).shows("cellar  Strahd").shows("in Strahd").press("/in:strahd").hides("The top");
}
