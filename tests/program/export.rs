use serde_json::json;

use crate::support::*;

#[test]
fn every_form_comes_back_through_import() {
    for (form, name) in [
        ("folder", "a"),
        ("zip", "a.zip"),
        ("tar.gz", "a.tar.gz"),
        ("zip-aes", "a.zip"),
        ("zip.gpg", "a.zip.gpg"),
        ("tar.gz.gpg", "a.tar.gz.gpg"),
        ("folder-gpg", "a"),
    ] {
        let files = Files::with_levels(&["a"]).with_passwords();
        files.write(
            "levels/a/song.ogg",
            (0..40_000u32).flat_map(|n| xxhash_rust::xxh3::xxh3_64(&n.to_le_bytes()).to_le_bytes()).collect::<Vec<_>>(),
        );
        let before = files.levels();
        files.write("levels/a/unused.txt", "x");
        files.ok(&format!("export a --as {form} --password-file right")).says("Left out, as not used: unused.txt");
        assert_eq!(files.names(".."), [name, "game", "right", "wrong"]);
        files.remove("levels/a");
        files.ok(&format!("import {name} --password-file right"));
        files.ok("unprotect a -y --password-file right");
        assert!(files.levels() == before, "{form}");
    }
}

#[test]
fn an_absolute_path_is_copied_in_and_rewritten_in_the_export_only() {
    let files = Files::with_levels(&["a"]);
    files.write("../music/song.ogg", "another song");
    let audio = |id: i32, sort: u8, uri: &str| json!({"auid": id, "src": [{"uri_type": sort, "uri": uri}]});
    let outside = files.temp.path().join("music").join("song.ogg");
    let audios = [
        audio(-1, 1, "song.ogg"),
        audio(-2, 2, outside.to_str().unwrap()),
        audio(-3, 3, "https://example.org/s"),
        audio(-4, 1, "gone.ogg"),
    ];
    files.write(
        "levels/a/level.json",
        json!({"g": 1, "v": {"resources": {"g": 1, "v": {"audios": audios}}}}).to_string(),
    );
    files.ok("convert a --to blob --only level -y");
    let before = files.levels();
    files
        .ok("export a --as folder --out out")
        .says("is a URL: https://example.org/s")
        .says("Missing, for a song or sound: gone.ogg");
    assert!(
        files.levels() == before
            && files.read("../out/song-2.ogg") == "another song"
            && files.read("../out/song.ogg") == "la la la"
    );
    let exported = files.ok("cat out/level.blob").json();
    assert_eq!(exported["v"]["resources"]["v"]["audios"][1]["src"], json!([{"uri_type": 1, "uri": "song-2.ogg"}]));
}

#[test]
fn a_file_is_overwritten_only_when_the_user_agrees() {
    let files = Files::with_levels(&["a"]);
    files.write("../a.tar.gz", "mine");
    files.run("export a --out a.tar.gz").exits(2).says("Overwrite");
    assert_eq!(files.read("../a.tar.gz"), "mine");
    files.ok("export a --out a.tar.gz -y");
    assert_eq!(std::fs::read(files.path("../a.tar.gz")).unwrap()[..2], [0x1f, 0x8b]);
    assert_eq!(files.names(""), [".levelkeep", "levels"]);
    assert_eq!(files.names(".levelkeep"), ["keeping", "ledger.jsonl", "versions"]);
}

#[test]
fn a_refused_export_leaves_nothing() {
    let files = Files::with_levels(&["a", "broken"]);
    files.remove("levels/broken/level.json");
    files.refuses("export broken", "levelkeep repair 'The broken'");
    files.refuses("export a --as zip-aes", "no password was given");
    files.refuses("export a --out game/levels/a", "would lie in the level The a");
    files.refuses("export a --out nowhere/a.zip", "is not a folder that exists");
    assert_eq!(files.names(".."), ["game"]);
}

#[test]
fn every_file_of_a_plain_level_is_exported() {
    let files = Files::empty();
    ["level.json", "metadata.json", "art/tiles.png"]
        .iter()
        .for_each(|name| files.write(&format!("levels/p/{name}"), "{}"));
    files.ok("export p --as folder --out out");
    assert!(contents(&files.path("../out")) == contents(&files.path("levels/p")));
}
