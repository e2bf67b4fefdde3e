use crate::support::*;

#[test]
fn game_documents_become_exactly_the_games_blobs_and_come_back() {
    let files = Files::empty();
    let case = |name: &str| std::fs::read(in_project("tests/data/bullet-hero").join(name)).unwrap();
    files.write("levels/a/level.json", case("level-every-type-1.json"));
    files.write("levels/a/metadata.json", case("metadata-generation-2.json"));
    files.ok("convert a --to blob -y").says("not been tried against the game");
    let blobs = files.levels();
    assert_eq!(files.names("levels/a"), ["level.blob", "metadata.blob"]);
    assert_eq!(blobs["a/level.blob"], Some(case("level-every-type-1.blob")));
    assert_eq!(blobs["a/metadata.blob"], Some(case("metadata-generation-2.blob")));
    assert_eq!(files.ok("cat a --metadata").out, files.ok("cat game/levels/a/metadata.blob").out);
    files.ok("convert a --to json --pretty -y");
    assert!(files.read("levels/a/level.json").starts_with("{\n  \"g\": 1,\n"));
    files.ok("convert a --to blob -y");
    assert!(files.levels() == blobs);
}

#[test]
fn a_plain_document_keeps_its_key_order_and_every_number() {
    let files = Files::empty();
    let level = r#"{"z":1.0,"a":[1,123456789012345678901234567890,1E400],"z":"é"}"#;
    files.write("levels/a/level.json", level);
    files.write("levels/a/metadata.json", "{}");
    files.ok("convert a --to blob --only level -y").says("Only levelkeep reads this blob");
    assert_eq!(files.names("levels/a"), ["level.blob", "metadata.json"]);
    files.ok("convert a --to json -y");
    assert_eq!(files.read("levels/a/level.json"), level);
}

#[test]
fn a_switch_that_would_lose_a_key_changes_neither_document_and_stops_no_other_level() {
    let files = Files::with_levels(&["a", "b"]);
    let mut metadata = metadata_json("a");
    metadata["v"]["my_note"] = "keep".into();
    files.write("levels/a/metadata.json", metadata.to_string());
    files.refuses("convert a --to blob -y", "my_note");
    files.run("convert --all --to blob -y").exits(1);
    assert_eq!(files.names("levels/a"), ["level.json", "metadata.json", "song.ogg"]);
    assert_eq!(files.names("levels/b"), ["level.blob", "metadata.blob", "song.ogg"]);
    assert_eq!(files.read(&format!("backups/{}/{}", id_of("b"), files.ring("b")[0])), level_json(3));
}
