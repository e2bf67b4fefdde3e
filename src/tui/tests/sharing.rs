use super::*;
use crate::testing::files::{contents, level_json};

impl Journey {
    fn paste_outside(&mut self, name: &str) -> &mut Self {
        let path = self.files.temp.path().join(name);
        self.send(Event::Paste(path.display().to_string()))
    }
}

#[test]
fn an_encrypted_export_is_imported_by_a_completed_path_and_its_password() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    journey.press("xzip.gpg\npw\npw\n").paste_outside("shared.zip.gpg").press("\n").shows("shared.zip.gpg");
    journey.press("i").paste_outside("sh").press("\t\n").shows("is encrypted, and no").press("no\n").shows("wrong.");
    journey
        .press("pw")
        .shows("Password: ••")
        .press("\n")
        .shows("An identical level is already here")
        .press("\n")
        .shows("2 of 2");
    assert_eq!(journey.files.read("levels/shared/level.json"), level_json(3));
}

#[test]
fn an_export_over_a_file_is_shown_before_it_runs() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    journey.files.write("../mine.zip", "mine");
    let path = journey.files.temp.path().join("mine.zip").display().to_string();
    journey.press("x\n").app.update(Msg::Input([vec![Event::Paste(path)], events("\n")].concat()));
    assert_eq!(journey.settle().shows("Overwrite").files.read("../mine.zip"), "mine");
}

#[test]
fn a_protected_level_is_edited_with_one_password_and_no_clear_copy() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    journey.press("\nprotect\npw\npx\n").shows("passwords differ").press("\nprotect\npw\npw\n");
    journey.shows("Still clear, and yours to remove").press("\n").files.remove("backups");
    journey.app.root.as_mut().unwrap().keyring = Default::default();
    journey
        .restart()
        .press("v")
        .shows("Password")
        .press("pw\n/bullet 2\n\n!\n")
        .shows("no draft is kept")
        .press("^s\n?\n^s⎋fy");
    let is_clear = |bytes: &Vec<u8>| memchr::memmem::find(bytes, b"bullet 1").is_some();
    assert!(!contents(&journey.files.root).values().flatten().any(is_clear));
    journey.press("u\n\nunprotect\n\n");
    assert_eq!(journey.files.read("levels/a/level.json"), level_json(3).replace("bullet 2", "bullet 2!?"));
}

#[test]
fn a_prefab_is_imported_from_the_libraries_view() {
    let mut journey = Journey::samples();
    journey
        .press("/first\nR")
        .shows("████")
        .shows("Starter patterns")
        .press("ring\n")
        .shows("the shape \"Dart\"")
        .press("\n");
    assert!(journey.files.read("levels/first-light/level.json").contains("Dart ring"));
}
