//! Keeping versions, finding one, and bringing it back.

use serde_json::json;

use crate::support::*;

/// Level `a`, with 10, 20 and 30 objects on one evening, and 40 on the next.
fn two_evenings() -> Files {
    let files = Files::with_levels(&["a"]);
    for (objects, time) in [(10, "10 19:04"), (20, "10 19:30"), (30, "10 20:15"), (40, "11 21:00")] {
        files.save_at("a", objects, &format!("2026-01-{time}"));
    }
    // Their copies in the ring are of today.
    files.remove("backups");
    files
}

#[test]
fn history_lists_versions_for_scripts_and_sittings_for_people() {
    let files = two_evenings();
    let versions = files.versions("a");
    assert_eq!(files.versions_objects("a"), [40, 30, 20, 10]);
    assert_eq!(versions[3]["time"].as_str().unwrap()[..19], *"2026-01-10T19:04:00");
    assert!(versions[0]["label"].is_null());
    let oldest = versions[3]["id"].as_str().unwrap();
    assert!(!files.ok("history a").says("19:04 to 20:15, 3 saves, +20 objects").out.contains(oldest));
    files.ok("history a --each").says(oldest);
}

#[test]
fn a_snapshot_is_named_by_an_id_a_label_latest_or_a_time() {
    let files = two_evenings();
    let id = files.versions("a")[2]["id"].as_str().unwrap().to_owned();
    files.ok("label a 2026-01-10T19:04 first-boss");
    let named = [
        (id.as_str(), 20),
        ("first-boss", 10),
        ("latest", 40),
        ("yesterday", 40),
        ("2026-01-10", 30),
        ("2026-01-10 19:30", 20),
        ("2026-01-10 19:29", 10),
    ];
    for (snapshot, objects) in named {
        let printed = Outcome::of(files.command("cat a --at").arg(snapshot)).exits(0).json();
        assert_eq!(printed["v"]["game"]["v"]["objs"].as_array().unwrap().len(), objects, "{snapshot}");
    }
    assert_eq!(files.ok("cat a --at first-boss --metadata").json(), metadata_json("a"));
    files.ok("diff a first-boss latest").says("30 objects added");
    files.run("cat a --at 2026-01-09").exits(2).says("its history starts on 2026-01-10 19:04");
    files.run("cat a --at nonsense").exits(2).says("levelkeep history 'The a'");
    files.refuses("label a latest first-boss", "has that label already");
    files.refuses("label a latest yesterday", "already stands for a time");
}

#[test]
fn a_version_brings_back_every_document_byte_for_byte_and_undo_takes_that_back() {
    let files = Files::with_levels(&["a"]);
    files.write("levels/a/level.json", format!("\u{feff}{}\r\n", level_json(7).replace(",", ",\r\n\t")));
    files.ok("autosave a");
    let then = files.levels();
    let id = files.versions("a")[0]["id"].as_str().unwrap().to_owned();
    files.ok("edit a --name Other -y");
    files.ok("convert a --to blob -y");
    let now = files.levels();
    files.ok(&format!("restore a {id} -y"));
    assert!(files.levels() == then);
    files.ok("undo -y");
    assert!(files.levels() == now);
}

#[test]
fn every_sound_sample_comes_back_from_its_version_alone() {
    let files = Files::copy_of("levels_sample");
    let before = files.levels();
    let rows = files.ok("check --filter is:ok --json").json()["levels"].take();
    let kinds: std::collections::BTreeSet<_> = strings(&rows, "kind").into_iter().collect();
    assert_eq!(kinds.len(), 6, "{kinds:?}");
    for folder in strings(&rows, "folder") {
        files.ok(&format!("autosave {folder}"));
        let id = files.versions(&folder)[0]["id"].as_str().unwrap().to_owned();
        let is_document = |name: &&String| {
            name.split('/').next() == Some(&folder)
                && [".json", ".blob", ".uvtt", ".dd2vtt", ".brasa"].iter().any(|ending| name.ends_with(ending))
        };
        let last = before.keys().rfind(is_document).unwrap();
        files.write(&format!("levels/{last}"), &before[last].as_ref().unwrap()[..20]);
        files.ok(&format!("restore {folder} {id} -y"));
        let mut now = files.levels();
        now.retain(|name, _| before.contains_key(name) || !name.ends_with(".bak"));
        let differing: Vec<_> =
            now.keys().chain(before.keys()).filter(|name| now.get(*name) != before.get(*name)).collect();
        assert!(differing.is_empty(), "{folder}: {differing:?}");
    }
}

#[test]
fn equal_content_and_a_damaged_save_get_no_version() {
    let files = two_evenings();
    files.write("levels/a/level.json", level_json(40));
    files.ok("autosave a");
    files.write("levels/a/level.json", &level_json(50)[..900]);
    files.run("autosave a").exits(1);
    files.ok("backup a");
    assert_eq!(files.versions_objects("a"), [40, 30, 20, 10]);
    files.ok("repair a -y");
    assert_eq!(files.read("levels/a/level.json"), level_json(40));
}

#[test]
fn backup_export_and_each_change_keep_one() {
    let files = Files::with_levels(&["a"]);
    for (objects, command) in [(4, "backup a"), (5, "export a"), (6, "edit a --name B -y"), (7, "delete a -y")] {
        files.write("levels/a/level.json", level_json(objects));
        files.ok(command);
    }
    // An edit keeps the state before it, and that after.
    assert_eq!(files.versions_objects("a"), [7, 6, 6, 5, 4]);
}

#[test]
fn the_games_ring_is_taken_in_with_its_times_and_outlasts_rotation() {
    let files = Files::with_levels(&["a"]);
    for minute in 0..25 {
        files.autosave("a", minute, level_json(minute + 4));
    }
    files.autosave("a", 30, "{\"cut");
    files.write("levels/a/level.json", level_json(29));
    files.ok("autosave a");
    assert!(!files.ring("a").iter().any(|name| name.contains("12-00-00")));
    let from_ring: Vec<_> = files.versions("a").into_iter().filter(|one| one["from_autosave"] == true).collect();
    assert_eq!(from_ring.len(), 25);
    assert_eq!(from_ring[24]["time"].as_str().unwrap()[..19], *"2026-01-10T12:00:00");
    files.ok("restore a 2026-01-10T12:00 -y");
    assert_eq!(files.read("levels/a/level.json"), level_json(4));
    assert_eq!(files.read("levels/a/metadata.json"), metadata_json("a").to_string());
}

#[test]
fn a_level_file_that_is_dated_before_its_autosaves_is_still_the_latest() {
    let files = Files::with_levels(&["a"]);
    files.autosave("a", 0, level_json(9));
    files.save_at("a", 8, "2026-01-02 10:00");
    assert_eq!(files.versions_objects("a"), [8, 9]);
}

#[test]
fn a_copy_of_an_old_version_is_a_level_of_its_own_with_the_media() {
    let files = two_evenings();
    let original = contents(&files.path("levels/a"));
    let copy = files.ok("restore a 2026-01-10 --as-copy -y --json").json()["changes"][0]["folder"].take();
    let copy = copy.as_str().unwrap().replace(' ', "_");
    files.rename(&format!("levels/{}", copy.replace('_', " ")), "levels/copy");
    assert!(contents(&files.path("levels/a")) == original);
    assert_eq!(files.read("levels/copy/level.json"), level_json(30));
    assert_eq!(files.read("levels/copy/song.ogg"), "la la la");
    assert!(files.row("copy")["id"] != json!(id_of("a")) && files.codes("copy").is_empty());
}

#[test]
fn repair_and_the_warning_of_a_shrunk_level_need_nothing_but_versions() {
    let files = two_evenings();
    files.write("levels/a/metadata.json", "");
    files.write("levels/a/level.json", [0; 64]);
    files.ok("repair a -y");
    assert_eq!(files.read("levels/a/level.json"), level_json(40));
    assert_eq!(files.read("levels/a/metadata.json"), metadata_json("a").to_string());
    files.write("levels/a/level.json", level_json(2));
    assert!(files.ring("a").is_empty());
    assert_eq!(files.codes("a"), ["level-shrank"]);
}

#[test]
fn versions_and_labels_travel_to_another_disk_and_back() {
    let files = two_evenings();
    files.ok("label a 2026-01-10 saturday-night");
    files.write("../disk/other.txt", "");
    files.ok("backup --all --to disk");
    files.save_at("a", 50, "2026-01-12 20:00");
    files.ok("backup --all --to disk --if-changed");
    let (levels, versions) = (files.levels(), files.versions("a"));
    files.remove("");
    files.ok("restore --all --from disk -y");
    assert!(files.levels() == levels);
    assert_eq!(strings(&json!(files.versions("a")), "id"), strings(&json!(versions), "id"));
    files.remove("../disk");
    files.ok("restore a saturday-night -y");
    assert_eq!(files.read("levels/a/level.json"), level_json(30));
}

#[test]
fn protecting_a_level_leaves_no_clear_version_to_restore_in_the_clear() {
    let files = two_evenings().with_passwords();
    files.ok("protect a -y --password-file right");
    files.run("restore a 2026-01-10 -y --password-file right");
    assert!(!files.path("levels/a/level.json").exists());
    files.write("levels/a/level.json.gpg", "");
    files.run("repair a -y --password-file right");
    assert!(!files.path("levels/a/level.json").exists());
}

#[test]
fn past_the_budget_the_oldest_go_but_a_labelled_one_and_each_levels_newest_stay() {
    let files = Files::with_levels(&["a", "idle"]);
    files.save_at("idle", 5, "2026-01-01 10:00");
    for day in 2..22 {
        files.save_at("a", day * 10, &format!("2026-01-{day:02} 20:00"));
    }
    files.remove("backups");
    files.ok("label a 2026-01-04 keep");
    let used = files.ok("status --json").json()["space"]["versions"].as_u64().unwrap();
    files.write("../config.toml", format!("versions_budget = {}", used / 2));
    files.write("levels/a/level.json", level_json(220));
    files.ok("autosave a").says("passed their budget").says("raise versions_budget");
    let left = files.versions_objects("a");
    assert!(left.len() < 12 && left[..3] == [220, 210, 200] && left.last() == Some(&40), "{left:?}");
    assert_eq!(files.versions_objects("idle"), [5]);
    assert!(files.ok("status --json").json()["space"]["versions"].as_u64().unwrap() <= used / 2);
    files.ok("verify");
    files.ok("restore a keep -y");
    assert_eq!(files.read("levels/a/level.json"), level_json(40));
}

#[test]
fn a_level_with_no_id_comes_back_once_and_with_its_own_versions_though_roots_have_had_one_path() {
    let files = Files::empty();
    files.write("../disk/other.txt", "someone's");
    for word in ["the lost root's", "the next root's"] {
        files.remove("");
        files.write("levels/map.json", map_json(word));
        files.ok("backup --all --to disk");
    }
    let rows = files.ok("history map.json --from disk --json").json()["versions"].take();
    assert_eq!(rows.as_array().unwrap().iter().map(|row| row["doubt"].is_null()).collect::<Vec<_>>(), [true, false]);
    files.remove("");
    files.ok("restore --all --from disk --yes");
    assert_eq!(files.names("levels"), ["map-2.json", "map.json"]);
    for name in files.names("levels") {
        assert_eq!(files.versions(&name).len(), 1);
        let [now, kept] = ["", "--at latest"].map(|at| files.ok(&format!("cat {name} {at}")).json());
        assert_eq!(now, kept);
    }
}
