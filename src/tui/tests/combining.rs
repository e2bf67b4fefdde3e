use serde_json::json;

use super::*;
use crate::codec::{Format, Style};
use crate::level::Role;
use crate::testing::files::metadata_json;
use crate::testing::workshop::Work;

const LEVEL: &str = "levels/a/level.json";

fn over(work: &Work) -> Journey {
    let files = Files::with_levels(&["a"]);
    files.write_at(LEVEL, work.json(), "2026-12-20 12:00");
    Journey::over(files)
}

impl Journey {
    fn save(&mut self, work: &Work) -> &mut Self {
        self.files.write_at(LEVEL, work.json(), "2026-12-25 11:00");
        self.at_second(600).restart()
    }

    /// Gives the path of a zip with this work in it, as a blob.
    fn zip_of_a_blob(&self, work: &Work) -> String {
        use std::io::Write;
        let level = crate::kinds::fallback().read(Role::Level, Format::Json, work.json().into_bytes().into()).unwrap();
        let path = self.files.temp.path().join("back.zip");
        let mut zip = zip::ZipWriter::new(std::fs::File::create(&path).unwrap());
        let entries = [
            ("level.blob", level.to_bytes(Format::Blob, Style::Compact)),
            ("metadata.json", metadata_json("a").to_string().into()),
        ];
        for (name, bytes) in entries {
            zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(&bytes).unwrap();
        }
        zip.finish().unwrap();
        path.display().to_string()
    }
}

#[test]
fn two_copies_each_edited_and_added_to_merge_into_a_sound_level_with_a_choice_for_each_conflict() {
    let (mut mine, mut theirs) = (Work::with(3), Work::with(3));
    let mut journey = over(&mine);
    let out = journey.files.temp.path().join("sent.zip");
    journey.press("x\n").send(Event::Paste(out.display().to_string())).press("\n").shows("Done");
    for (work, name, amount) in [(&mut mine, "tower", 1), (&mut theirs, "boss", 2)] {
        let parent = work.add(name, 0);
        work.add(&format!("{name} top"), parent);
        work.named("bullet 1")["l"] = json!(amount);
        work.named("bullet 2")["l"] = json!(amount);
    }
    mine.shift("bullet 3", 4.0);
    let zip = journey.zip_of_a_blob(&theirs);
    journey
        .save(&mine)
        .press("J")
        .shows("An archive, a folder or a file")
        .press("\n")
        .send(Event::Paste(zip.clone()))
        .press("\n");
    journey.shows("2 conflicts").shows("bullet 1: put on another layer by both").shows("← Mine").shows("Theirs →");
    journey.press("←\n").shows("1 to choose").press("→\n").shows("exported.").shows("+ boss: added").press("\n");
    let mut merged = Work::of(&journey.files.read(LEVEL));
    assert_eq!(merged.names(), ["bullet 1", "bullet 2", "bullet 3", "tower", "tower top", "boss", "boss top"]);
    assert!(
        merged.named("bullet 1")["l"] == 1
            && merged.named("bullet 2")["l"] == 2
            && merged.named("bullet 3")["pos"] != json!([])
    );
    assert_eq!(merged.named("boss top")["pid"].clone(), merged.named("boss")["id"]);
    journey.shows("✓ The a").press("u\n");
    assert_eq!(journey.files.read(LEVEL), mine.json());

    journey.press("i").send(Event::Paste(zip)).press("\n").shows("This level is here already");
    journey.press("↓↓").shows("changed here too").press("↑").shows("Enter settles the conflicts").press("\nT\n\n");
    assert!(Work::of(&journey.files.read(LEVEL)).names().len() == 7 && journey.files.names("levels") == ["a"]);
}

#[test]
fn marked_rows_of_a_diff_come_back_and_the_raw_values_are_one_key_away() {
    let mut work = Work::with(4);
    let mut journey = over(&work);
    work.remove("bullet 1");
    work.remove("bullet 3");
    work.shift("bullet 2", 2.5);
    work.add("friday", 0);
    journey.save(&work).press("h↓o").shows("bullet 2: moved, 0:10 to 0:18").hides("2.5");
    journey
        .press("↓v")
        .shows("\"x\":2.5")
        .press("v↓ ")
        .shows("1 marked")
        .press("\n")
        .shows("+ bullet 3: added")
        .press("\n");
    let mut restored = Work::of(&journey.files.read(LEVEL));
    assert!(
        restored.names() == ["bullet 2", "bullet 3", "bullet 4", "friday"]
            && restored.named("bullet 2")["pos"] != json!([])
    );
    journey.hides("Timeline of").press("\t↓↓o").shows("bullet 1: removed");
}

#[test]
fn duplicates_are_side_by_side_with_which_is_newer_and_what_only_each_has() {
    let files = Files::with_levels(&["a", "b"]);
    for (folder, name, time) in [("a", "tower", "2026-12-01 12:00"), ("b", "boss", "2026-12-24 12:00")] {
        let mut work = Work::with(30);
        work.add(name, 0);
        work.remove(if folder == "a" { "bullet 1" } else { "bullet 2" });
        files.write_at(&format!("levels/{folder}/level.json"), work.json(), time);
        files.write_at(&format!("levels/{folder}/metadata.json"), metadata_json(folder).to_string(), time);
    }
    let mut journey = Journey::over(files);
    journey
        .press("=")
        .shows("near  The b  and  The a")
        .shows("1 day ago: the newer")
        .shows("+ bullet 1, 0:00")
        .shows("+ bullet 2, 0:10");
    journey.press("J").shows("Merge into The b");
}
