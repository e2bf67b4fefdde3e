use crate::support::*;

#[test]
fn every_damaged_case_is_found_and_repaired_as_expected() {
    let files = Files::copy_of("tests/data/damaged");
    let (table, before) = (files.read("expected.tsv"), files.levels());
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows.len(), files.names("levels").len());
    for row in &rows {
        let [folder, finding, objects, name, id, _] = row[..] else { panic!("{row:?}") };
        // Where letter case counts for nothing, the song is there.
        let is_found = folder == "song-in-capitals" && files.path("LEVELS").exists();
        let finding = if is_found { "-" } else { finding };
        assert_eq!(files.codes(folder).first().map_or("-", String::as_str), finding, "{folder}");
        files.ok(&format!("repair {folder} --yes"));
        let after = files.row(folder);
        assert!(
            after["status"] == "ok" && after["name"] == name && after["objects"] == objects.parse::<u64>().unwrap(),
            "{after}"
        );
        assert!(after["id"] == id || (id == "new" && after["id"].is_string()), "{after}");
    }
    let after = files.levels();
    assert_eq!(after["blob-cut-short/level.blob.bak"], before["blob-cut-short/level.blob"]);
    assert_eq!(after["metadata-bad-twice/metadata.json.bak"], before["metadata-bad-twice/metadata.json.bak"]);
    assert_eq!(after["metadata-bad-twice/metadata.json.bak.2"], before["metadata-bad-twice/metadata.json"]);
    assert_eq!(after["byte-order-mark/level.json"], before["byte-order-mark/level.json"]);
    assert!(!after.contains_key("switch-interrupted/level.blob"));
    files.ok("repair").says("Nothing to repair");
}

#[test]
fn what_only_looks_like_damage_is_left_alone() {
    let files = Files::with_levels(&["newer", "odd", "locked", "folder"]);
    files.write("levels/newer/level.json", r#"{"g":99,"v":{}}"#);
    files.write("levels/odd/level.json", r#"{"g":1,"v":{"settings":{"g":1,"v":{"fps":"many"}}}}"#);
    files.remove("levels/locked/level.json");
    files.write("levels/locked/level.json.gpg", [0x8c, 0x0d, 4, 9, 3, 2]);
    files.remove("levels/folder/level.json");
    files.write("levels/folder/level.json/inner", "x");
    for (folder, code) in
        [("newer", "newer-generation"), ("odd", "not-understood"), ("locked", "protected"), ("folder", "unavailable")]
    {
        files.autosave(folder, 1, level_json(9));
        assert_eq!(files.codes(folder), [code]);
    }
    files.refuses("repair --yes", "The folder: level.json: it is a folder");
}

#[test]
fn a_file_that_holds_data_gives_way_to_an_empty_level_only_when_asked() {
    let files = Files::with_levels(&["a"]);
    files.write("levels/a/level.json", "months of work, in no known form");
    files.refuses("repair a --yes", "--using default");
    files.ok("repair a --using default --yes");
    assert_eq!(files.row("a")["objects"], 0);
    assert_eq!(files.read("levels/a/level.json.bak"), "months of work, in no known form");
}

#[test]
fn salvage_can_be_picked_over_an_autosave_and_fills_lost_sections_from_it() {
    let files = Files::with_levels(&["a"]);
    let whole = level_json(9);
    files.write("levels/a/level.json", &whole[..whole.find("bullet 8").unwrap()]);
    files.autosave("a", 1, level_json(2));
    files.ok("repair a -n").says("(2 objects); salvage would hold more, 7 objects");
    files.ok("repair a --using salvage -y").says("Filled in");
    assert!(files.row("a")["objects"] == 7 && files.read("levels/a/level.json").contains("song.ogg"));
}

#[test]
fn merge_conflict_markers_are_named_and_never_mended() {
    let files = Files::with_levels(&["a"]);
    files.write("levels/a/level.json", "{\"g\":1,\"v\":{\n<<<<<<< ours\n\"a\":1\n=======\n\"a\":2\n>>>>>>> theirs\n}}");
    files.refuses("repair a --using mend -y", "merge-conflict markers at line 2");
}

#[test]
fn metadata_comes_from_a_backup_and_later_work_stays() {
    let files = Files::with_levels(&["a"]);
    files.backup("a");
    files.write("levels/a/level.json", level_json(8));
    files.remove("levels/a/metadata.json");
    files.ok("repair -y");
    assert_eq!(files.read("levels/a/metadata.json"), metadata_json("a").to_string());
    assert_eq!(files.read("levels/a/level.json"), level_json(8));
}

#[test]
fn default_metadata_keeps_the_id_that_the_folder_is_named_after() {
    let (files, id) = (Files::empty(), id_of("x"));
    files.write(&format!("levels/{id}/level.json"), level_json(1));
    files.ok("repair -y");
    assert!(files.read(&format!("levels/{id}/metadata.json")).contains(&format!("\"level_id\":\"{id}\"")));
}

#[test]
fn of_two_formats_that_differ_the_other_becomes_a_bak() {
    let files = Files::with_levels(&["a"]);
    files.ok("convert a --to blob --only level -y");
    let blob = files.levels()["a/level.blob"].clone();
    files.write("levels/a/level.json", level_json(4));
    files.ok("repair -y");
    assert_eq!((&files.levels()["a/level.blob.bak"], files.read("levels/a/level.json")), (&blob, level_json(4)));
}

#[test]
fn of_two_levels_with_one_id_the_one_that_equals_the_ring_keeps_it() {
    let files = Files::with_levels(&["a", "twin"]);
    files.write("levels/twin/metadata.json", metadata_json("a").to_string());
    files.write("levels/a/level.json", level_json(5));
    let before = files.levels();
    files.ok("repair -y").says("To give this one a new id, run: levelkeep repair twin");
    assert!(files.levels() == before);
    files.autosave("a", 1, level_json(3));
    files.ok("repair -y");
    assert!(files.row("twin")["id"] == id_of("a") && files.row("a")["id"] != id_of("a"));
}

#[test]
fn a_missing_resource_is_found_by_a_backups_hash_or_copied_from_it() {
    let files = Files::with_levels(&["renamed", "lost"]);
    files.ok("backup --all");
    let before = files.levels();
    std::fs::rename(files.path("levels/renamed/song.ogg"), files.path("levels/renamed/final mix.ogg")).unwrap();
    files.remove("levels/lost/song.ogg");
    files.ok("repair -y");
    assert!(files.levels() == before);
}

#[test]
fn a_conflict_copy_is_never_repaired_and_serves_as_a_snapshot() {
    let files = Files::with_levels(&["a"]);
    files.write("levels/a/level(1).json", level_json(4));
    assert_eq!(files.codes("a"), ["conflict-copy"]);
    files.ok("repair").says("Nothing to repair");
    files.ok("diff a level(1).json").says("1 object removed");
    files.ok("restore a level(1).json -y");
    assert_eq!(files.read("levels/a/level.json"), level_json(4));
}

#[test]
#[cfg_attr(wine, ignore = "Wine makes no symbolic links")]
fn an_unavailable_snapshot_stops_a_repair_and_a_linked_document_stays_a_link() {
    let files = Files::with_levels(&["a"]);
    files.remove("levels/a/level.json");
    files.write("../real.json", "");
    symlink(files.path("../real.json"), files.path("levels/a/level.json")).unwrap();
    files.autosave("a", 1, level_json(2));
    let dangling = format!("backups/{}/backup_level_2026-01-10_12-02-00.json", id_of("a"));
    symlink("nowhere", files.path(&dangling)).unwrap();
    files.refuses("repair -y", "12-02-00.json is unavailable");
    files.remove(&dangling);
    files.ok("repair -y");
    assert!(files.path("levels/a/level.json").is_symlink() && files.read("../real.json") == level_json(2));
}
