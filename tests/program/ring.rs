use crate::support::*;

fn with_full_ring() -> (Files, Vec<String>) {
    let files = Files::empty();
    files.level("a", 40);
    let ring = (1..=25).map(|minute| files.autosave("a", minute, level_json(minute))).collect();
    (files, ring)
}

#[test]
fn rotation_keeps_25_and_touches_only_copies() {
    let (files, ring) = with_full_ring();
    files.write(&format!("backups/{}/a-note.txt", id_of("a")), "mine");
    files.ok("autosave a");
    assert_eq!(files.ring("a")[..25], [&["a-note.txt".to_owned()], &ring[1..]].concat());
    assert_eq!(files.ring("a").len(), 26);
}

#[test]
fn restore_from_oldest_autosave_survives_rotation() {
    let (files, ring) = with_full_ring();
    files.ok(&format!("restore a {} -y", ring[0]));
    assert_eq!(files.read("levels/a/level.json"), level_json(1));
    assert_eq!(files.read(&format!("backups/{}/{}", id_of("a"), files.ring("a")[24])), level_json(40));
}

#[test]
fn a_larger_game_setting_a_copy_in_the_future_and_a_shared_id_each_hold_rotation() {
    let holds: [fn(&Files); 3] = [
        |files| files.write("settings.json", r#"{"g":1,"v":{"game_editor":{"savings":{"max_autosave_files":40}}}}"#),
        |files| files.write(&format!("backups/{}/backup_level_2099-01-01_00-00-00.json", id_of("a")), "{}"),
        |files| files.write("levels/twin/metadata.json", metadata_json("a").to_string()),
    ];
    for hold in holds {
        let (files, ring) = with_full_ring();
        hold(&files);
        files.ok("autosave a");
        assert!(files.ring("a").len() > 25 && files.ring("a")[..25] == ring);
    }
}

#[test]
fn no_copy_is_taken_of_an_equal_an_empty_or_a_damaged_file() {
    let files = Files::with_levels(&["a"]);
    files.ok("autosave a");
    files.ok("autosave a").says("equals the newest");
    files.write("levels/a/level.json", r#"{"g":1,"v":{}}"#);
    files.ok("autosave a").says("empty level");
    files.write("levels/a/level.json", &level_json(4)[..50]);
    files.refuses("autosave a", "cut off");
    assert_eq!(files.ring("a").len(), 1);
}

#[test]
fn copies_in_one_second_get_names_in_order() {
    let files = Files::empty();
    for objects in 1..=4 {
        files.level("a", objects);
        files.ok("autosave a");
    }
    let copies: Vec<_> =
        files.ring("a").iter().map(|name| files.read(&format!("backups/{}/{name}", id_of("a")))).collect();
    assert_eq!(copies, [1, 2, 3, 4].map(level_json));
}

#[test]
fn the_games_own_spelling_of_the_id_is_used() {
    let files = Files::with_levels(&["a"]);
    let spelled = id_of("a").replace('-', "").to_uppercase();
    files.write(&format!("backups/{spelled}/backup_level_2026-01-10_12-00-00.json"), level_json(1));
    files.ok("autosave a");
    assert_eq!((files.names(&format!("backups/{spelled}")).len(), files.names("backups")), (2, vec![spelled]));
}

#[test]
#[cfg_attr(windows, ignore = "Windows does not take its time zone from TZ")]
fn a_copy_that_the_game_named_in_utc_is_dated_by_its_file() {
    let files = Files::with_levels(&["a"]);
    let [in_utc, _] = [1, 2].map(|minute| files.autosave("a", minute, level_json(minute)));
    let file = std::fs::File::open(files.path(&format!("backups/{}/{in_utc}", id_of("a")))).unwrap();
    file.set_modified("2026-01-10T12:01:00Z".parse::<chrono::DateTime<chrono::Utc>>().unwrap().into()).unwrap();
    let history = Outcome::of(files.command("history a --json").env("TZ", "JST-9")).json();
    assert_eq!(strings(&history["snapshots"], "time"), ["2026-01-10T21:01:00+09:00", "2026-01-10T12:02:00+09:00"]);
}

#[test]
fn a_restored_autosave_keeps_its_format_and_the_other_file_goes() {
    let files = Files::with_levels(&["a"]);
    files.autosave("a", 1, level_json(1));
    files.ok("convert a --to blob -y");
    files.ok("restore a -y");
    assert_eq!(files.names("levels/a"), ["level.json", "metadata.blob", "song.ogg"]);
    assert_eq!(files.read("levels/a/level.json"), level_json(1));
}
