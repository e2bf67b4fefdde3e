use super::*;
use crate::library::watcher::News;
use crate::testing::files::{contents, level_json, metadata_json};

/// After the last of an evening's three saves.
fn objects_on(day: usize) -> usize {
    day * 6 + 2
}

impl Journey {
    fn at(&mut self, time: &str) -> &mut Self {
        self.app.clock = Clock::stopped_at(&format!("{}:00Z", time.replace(' ', "T")));
        self.settle()
    }

    fn saved_at(&mut self, time: &str, objects: usize) -> &mut Self {
        self.at(time).files.write_at("levels/a/level.json", level_json(objects), time);
        self.notices_a()
    }

    fn notices_a(&mut self) -> &mut Self {
        self.app.update(Msg::Watched(News::Changed([self.files.path("levels/a")].into())));
        self.settle()
    }

    /// The browser was open while level `a` was made, on the first evenings of January.
    fn after_evenings(days: usize) -> Self {
        let mut journey = Self::over(Files::empty());
        journey.at("2027-01-01 18:00").files.level("a", 1);
        for day in 1..=days {
            for (time, lacking) in [("19:04", 2), ("19:50", 1), ("20:31", 0)] {
                journey.saved_at(&format!("2027-01-{day:02} {time}"), objects_on(day) - lacking);
            }
            journey.at(&format!("2027-01-{day:02} 21:00"));
        }
        journey
    }
}

#[test]
fn a_month_of_work_that_was_emptied_and_deleted_by_hand_comes_back_as_on_any_evening() {
    let mut journey = Journey::after_evenings(30);
    journey.saved_at("2027-01-31 10:00", 0).at("2027-01-31 12:00");
    // The emptying is a sitting, and the restores after it are another.
    for (day, down, sitting) in
        [(1, 30, "Fri 1 Jan 19:04 to 20:31"), (12, 20, "Tue 12 Jan 19:04 to 20:31"), (30, 2, "Yesterday 19:04")]
    {
        journey.files.remove("levels/a");
        journey.notices_a().restart().press("D").shows("as it was on an earlier day").press("↓\n");
        journey.shows("Timeline of The a (deleted)").shows("▼");
        journey.press(&"↓".repeat(down)).shows(&format!(">▸ {sitting}"));
        journey.press("\n").shows("Bring back").press("\n").hides("Timeline of");
        assert_eq!(journey.files.read("levels/a/level.json"), level_json(objects_on(day)), "day {day}");
        assert_eq!(journey.files.read("levels/a/metadata.json"), metadata_json("a").to_string());
        assert_eq!(journey.files.read("levels/a/song.ogg"), "la la la");
    }
}

#[test]
fn the_timeline_tells_what_changed_compares_any_two_and_finds_the_save_before_a_drop() {
    let mut journey = Journey::after_evenings(4);
    journey.saved_at("2027-01-04 21:10", 3).press("h").shows("13 saves in 4 sittings");
    journey.press("↓").shows("What this sitting changed").shows("6 objects added");
    journey.press("→↓").shows("What this save changed").shows("1 object added");
    journey.press(" G").shows("Compared with the mark").shows("11 objects added");
    journey.press("⎋gb").shows("20:31:00  26 objects").press("\n").shows("23 objects added").press("\n");
    assert_eq!(journey.files.read("levels/a/level.json"), level_json(objects_on(4)));
}

#[test]
fn a_version_is_labelled_and_opened_as_a_copy_from_the_timeline() {
    let mut journey = Journey::after_evenings(2);
    let level = contents(&journey.files.path("levels/a"));
    journey.press("h↓lboss done\n").shows("★ boss done");
    journey.restart().press("h").shows("★ boss done").press("↓c\n");
    let copy = journey.files.names("levels").into_iter().find(|name| name != "a").unwrap();
    assert_eq!(journey.files.read(&format!("levels/{copy}/level.json")), level_json(objects_on(1)));
    assert!(contents(&journey.files.path("levels/a")) == level);
}

#[test]
fn the_timeline_fits_any_size_and_a_level_with_no_version() {
    let mut journey = Journey::after_evenings(2);
    journey.press("h→");
    for size in [(1, 1), (20, 6), (40, 12), (61, 17), (300, 90)] {
        journey.size = size;
        journey.press("↓ ↓⎋");
    }
    journey.shows("Timeline of").press("⎋w").files.remove(".levelkeep/versions");
    journey.app.options.autosave = false;
    journey.restart().press("h").shows("No version has been kept yet").press("\ncl b⎋").hides("Timeline of");
}

#[test]
fn status_and_purge_are_in_the_browser_too() {
    let mut journey = Journey::after_evenings(1);
    journey.press("S").shows("The last save of every level is kept").press("⎋");
    journey.files.remove("levels/a");
    journey.notices_a().press("D↓↓\n").shows("for good").press("\n");
    assert!(journey.files.version_files().is_empty());
}
