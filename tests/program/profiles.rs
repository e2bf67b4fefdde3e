use crate::support::*;

const AUTOSAVE: &str = "backup_level_2026-01-10_12-01-00.json";

fn with_profile(padding: usize) -> Files {
    let mut entries = vec![("profile.json".to_owned(), "{}".to_owned())];
    for name in ["one", "two"] {
        let id = id_of(name);
        entries.push((format!("levels/{id}/level.json"), level_json(3)));
        entries.push((format!("levels/{id}/metadata.json"), metadata_json(name).to_string()));
        entries.push((format!("levels/{id}/song.ogg"), name.into()));
        entries.push((format!("backups/{id}/{AUTOSAVE}"), level_json(2)));
    }
    entries.extend((0..padding).map(|number| (format!("stats/{number}"), String::new())));
    let files = Files::empty();
    files.write("../p.zip", zip_of(&entries.iter().map(|(name, text)| (name.as_str(), text)).collect::<Vec<_>>()));
    files
}

#[test]
fn chosen_levels_come_with_their_autosaves_and_never_twice() {
    let files = with_profile(0);
    assert_eq!(strings(&files.ok("import p.zip -n --json").json()["offered"], "name").len(), 2);
    files.run("import p.zip --only three").exits(2).says("no level called \"three\"");
    files.ok(&format!("import p.zip --only {}", id_of("two"))).says("with 1 autosave");
    assert_eq!(files.names("levels"), [id_of("two")]);
    assert_eq!(files.read(&format!("backups/{}/{AUTOSAVE}", id_of("two"))), level_json(2));
    files.ok("import p.zip").says("here already");
    assert!(files.names("levels").len() == 2 && files.ring("one") == [AUTOSAVE]);
    files.write(&format!("levels/{}/level.json", id_of("one")), "");
    files.ok("repair -y");
    files.ok("check --strict");
}

#[test]
fn a_profile_may_have_more_entries_and_replaces_no_autosave() {
    let files = with_profile(4100);
    files.autosave("one", 1, "mine");
    files.autosave("two", 2, "mine");
    files.ok("import p.zip");
    assert_eq!(files.read(&format!("backups/{}/{AUTOSAVE}", id_of("one"))), "mine");
    assert_eq!(files.ring("two").len(), 2);
    files.ok("undo -y");
    assert!(files.names("levels").is_empty() && files.ring("two").len() == 2);
}
