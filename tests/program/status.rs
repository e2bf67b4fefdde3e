use serde_json::{Value, json};

use crate::support::*;

fn status(files: &Files) -> Value {
    let before = contents(files.temp.path());
    let status = files.run("status --json").json();
    assert!(contents(files.temp.path()) == before, "status wrote something");
    status
}

#[test]
fn status_names_what_has_no_good_copy_or_no_copy_of_today() {
    let files = Files::with_levels(&["kept", "new", "rotted", "saved"]);
    files.autosave("rotted", 0, "{\"cut");
    files.ok("backup kept");
    files.ok("autosave saved");
    files.write("levels/saved/level.json", level_json(9));
    let status = status(&files);
    assert_eq!(status["watching"], false);
    assert_eq!(status["unprotected"], json!(["new", "rotted"]));
    assert_eq!(status["behind"], json!(["saved"]));
    assert_eq!(status["without_backup"], json!(["saved"]));
    let on_disk: u64 = files.version_files().iter().map(|file| files.path(file).metadata().unwrap().len()).sum();
    assert_eq!(status["space"]["versions"], on_disk);
    assert_eq!(status["space"]["versions_budget"], 2_000_000_000);
}

#[test]
fn status_gives_the_age_of_the_other_disks_copy_even_while_that_is_unplugged() {
    let files = Files::with_levels(&["a"]);
    assert!(status(&files)["elsewhere"].is_null());
    files.back_up_to(&files.temp.path().join("disk"));
    files.ok("backup --all");
    files.level("b", 1);
    assert_eq!(status(&files)["elsewhere"]["lacks"], json!(["b"]));
    files.rename("../disk", "../unplugged");
    assert!(status(&files)["elsewhere"]["time"].is_string());
    files.run("status").says("just now");
}
