//! Fitting Bullet Hero: its own bytes, its folder, its cloud and what it imports.

use std::io::{Read, Write};
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::support::*;

fn is_recent(files: &Files, path: &str) -> bool {
    files.path(path).metadata().unwrap().modified().unwrap() > SystemTime::now() - Duration::from_secs(600)
}

fn make_old(files: &Files, path: &str) {
    files.write(path, std::fs::read(files.path(path)).unwrap());
}

#[test]
fn the_games_own_exports_import_pass_and_come_back_from_blob_the_same() {
    for name in ["export", "export-generation-2"] {
        let (files, archive) = (Files::empty(), in_project(&format!("tests/data/game-written/{name}.tar.gz")));
        Outcome::of(files.command("import").arg(archive)).exits(0);
        files.ok("check --strict");
        assert!(is_recent(&files, &format!("levels/{name}/resources/song.ogg")));
        let read = || ["level", "metadata"].map(|document| files.read(&format!("levels/{name}/{document}.json")));
        let written = read();
        files.ok("convert --all --to blob -y");
        files.ok("check --strict");
        files.ok("convert --all --to json -y");
        assert!(written.iter().all(|text| text.starts_with('\u{feff}')));
        assert_eq!(read(), written.map(|text| text.replace('\u{feff}', "")));
    }
}

#[test]
fn a_new_ring_is_spelled_as_the_other_rings_or_else_as_the_level_folders() {
    let bare = |folder| id_of(folder).replace('-', "");
    let files = Files::with_levels(&["a", "b"]);
    files.rename("levels/b", &format!("levels/{}", bare("b")));
    files.ok("autosave a");
    assert_eq!(files.names("backups"), [bare("a")]);
    files.remove("backups");
    files.autosave("other", 1, level_json(1));
    files.ok("autosave a");
    assert_eq!(files.ring("a").len(), 1);
}

#[test]
fn of_two_spellings_both_are_read_and_only_the_one_written_to_is_rotated() {
    let (files, bare) = (Files::with_levels(&["a"]), id_of("a").replace('-', ""));
    for minute in 0..25 {
        files.write(&format!("backups/{bare}/backup_level_2025-01-01_10-{minute:02}-00.json"), level_json(1));
        files.autosave("a", minute, level_json(2));
    }
    files.ok("autosave a");
    assert_eq!(
        [files.names(&format!("backups/{bare}")).len(), files.ring("a").len(), files.doubts("a").len()],
        [25, 25, 50]
    );
}

#[test]
fn the_scores_give_a_lost_name_or_id_back() {
    let files = Files::with_levels(&["a", "Night"]);
    for (folder, name) in [("a", "Toxic Bloom"), ("Night", "Night")] {
        let scores = json!({"g": 1, "v": {"level_id": id_of(folder), "name": name}});
        files.write(&format!("stats/{}.json", id_of(folder)), format!("\u{feff}{scores}"));
        files.remove(&format!("levels/{folder}/metadata.json"));
    }
    files.rename("levels/a", &format!("levels/{}", id_of("a")));
    files.ok("repair -y");
    assert_eq!([&files.row(&id_of("a"))["name"], &files.row("Night")["id"]], ["Toxic Bloom", &id_of("Night")]);
}

#[test]
fn an_encrypted_json_is_read_before_a_blob() {
    let files = Files::with_levels(&["a"]).with_passwords();
    files.ok("convert a --to blob --only level -y");
    let blob = std::fs::read(files.path("levels/a/level.blob")).unwrap();
    files.ok("undo -y");
    files.ok("protect a --password-file right -y");
    files.write("levels/a/level.blob", blob);
    files.ok("check").says("level.blob: it lies beside level.json.gpg");
}

#[test]
fn every_change_of_a_document_makes_the_level_file_the_newest_for_the_cloud() {
    let (files, level) = (Files::with_levels(&["a"]), "levels/a/level.json");
    files.autosave("a", 1, level_json(1));
    std::fs::create_dir(files.path("../disk")).unwrap();
    files.ok("backup --all --to disk");
    for command in ["edit a --add-tag x", "undo", "restore a --from disk", "restore a", "undo"] {
        make_old(&files, level);
        if command.contains("disk") {
            files.write(level, level_json(9));
        }
        assert!(
            !files.ok(&format!("{command} -y")).out.contains("It was saved") && is_recent(&files, level),
            "{command}"
        );
    }
    assert!(!files.ok("edit a --add-tag y -y").out.contains("It was saved"));
    make_old(&files, level);
    files.ok("rename a b -y");
    assert!(!is_recent(&files, "levels/b/level.json"));
    for (command, is_touched) in [("restore --all", false), ("restore a", true)] {
        files.remove("levels");
        files.ok(&format!("{command} --from disk -y"));
        assert_eq!(is_recent(&files, level), is_touched, "{command}");
    }
}

/// Each entry of `a.zip`, which `password` opens.
fn unzipped(files: &Files, password: &str) -> std::collections::BTreeMap<String, String> {
    let mut zip = zip::ZipArchive::new(std::fs::File::open(files.path("../a.zip")).unwrap()).unwrap();
    let count = zip.len();
    let entry = |index| {
        let (mut file, mut bytes) = (zip.by_index_decrypt(index, password.as_bytes()).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        (file.name().unwrap().into_owned(), String::from_utf8_lossy(&bytes).into_owned())
    };
    (0..count).map(entry).collect()
}

#[test]
fn a_password_form_holds_a_protected_levels_clear_file_and_a_clear_form_warns() {
    let files = Files::with_levels(&["a"]).with_passwords();
    files.ok("protect a --password-file right -y");
    files.ok("export a").says("the game will not import");
    files.refuses("export a --as zip-aes --password-file wrong -y", "password is wrong");
    files.ok("export a --as zip-aes --password-file right -y");
    assert_eq!(unzipped(&files, "sésame ouvre")["level.json"], level_json(3));
}

#[test]
fn the_authors_notes_travel_only_as_their_manifest_allows() {
    let files = Files::with_levels(&["a"]).with_passwords();
    for name in ["plan.md", "sketch.png", "deep/more.md"] {
        files.write(&format!("levels/a/ai/{name}"), "x");
    }
    files.write("levels/a/ai/huge.md", vec![b'x'; (256 << 10) + 1]);
    for (manifest, form, travels) in
        [("{}", "zip", true), (r#"{"share":false}"#, "zip", false), ("{", "zip", false), ("{}", "zip-aes", false)]
    {
        files.write("levels/a/ai/manifest.json", manifest);
        files.ok(&format!("export a --as {form} --password-file right -y"));
        let notes: Vec<_> =
            unzipped(&files, "sésame ouvre").into_keys().filter(|name| name.starts_with("ai/")).collect();
        assert_eq!(notes, if travels { &["ai/manifest.json", "ai/plan.md"][..] } else { &[] }, "{manifest} {form}");
    }
}

#[test]
fn no_absolute_path_stays_in_an_export_and_no_long_name_goes_into_a_tar() {
    let files = Files::with_levels(&["a"]);
    let (inside, outside) = (r#"{"uri_type":1,"uri":"song.ogg"}"#, r#"{"uri_type":2,"uri":"C:\\Users\\me\\song.ogg"}"#);
    for sources in [format!("{inside},{outside}"), outside.to_owned()] {
        files.write("levels/a/level.json", level_json(3).replace(inside, &sources));
        files.ok("export a -y");
        assert_eq!(unzipped(&files, "")["level.json"], level_json(3));
    }
    let long = format!("{}.ogg", "é".repeat(49));
    files.write("levels/a/level.json", level_json(3).replace("song.ogg", &long));
    files.write(&format!("levels/a/{long}"), "la");
    files.refuses("export a --as tar.gz", "over 100 bytes");
}

/// A zip of a level that uses `used`, with the song's name packed as these bytes.
fn zip_with_song(used: &str, packed: &[u8], method: zip::CompressionMethod) -> Vec<u8> {
    let (mut zip, stand_in) = (zip::ZipWriter::new(std::io::Cursor::new(Vec::new())), "#".repeat(packed.len()));
    let level = level_json(1).replace("song.ogg", used);
    for (name, text) in
        [("level.json", &level[..]), ("metadata.json", &metadata_json("a").to_string()), (&stand_in, "la")]
    {
        zip.start_file(name, zip::write::SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    let mut bytes = zip.finish().unwrap().into_inner();
    for at in memchr::memmem::find_iter(&bytes.clone(), &stand_in) {
        bytes[at..at + packed.len()].copy_from_slice(packed);
    }
    bytes
}

#[test]
fn a_level_finds_its_song_whatever_system_packed_it() {
    for (used, packed) in [
        ("Песня.ogg", &b"\x8f\xa5\xe1\xad\xef.ogg"[..]),
        // Its second byte is a backslash.
        ("ソング.ogg", b"\x83\x5c\x83\x93\x83\x4f.ogg"),
        ("音乐.ogg", b"\xd2\xf4\xc0\xd6.ogg"),
        ("Łódź.ogg", b"\x9d\xa2d\xab.ogg"),
        ("canção.ogg", b"can\x87\xc6o.ogg"),
        ("été.ogg", "e\u{301}te\u{301}.ogg".as_bytes()),
        ("Song.ogg", b"SONG.OGG"),
    ] {
        let files = Files::empty();
        files.write("../a.zip", zip_with_song(used, packed, zip::CompressionMethod::Stored));
        files.ok("import a.zip");
        assert!(files.read(&format!("levels/a/{used}")) == "la" && files.codes("a").is_empty(), "{used}");
    }
}

#[test]
fn bzip2_is_read_and_another_method_is_named() {
    let files = Files::empty();
    files.write("../a.zip", zip_with_song("song.ogg", b"song.ogg", zip::CompressionMethod::Bzip2));
    files.ok("import a.zip");
    let mut lzma = zip_with_song("song.ogg", b"song.ogg", zip::CompressionMethod::Stored);
    for (mark, method_at) in [(b"PK\x03\x04", 8), (b"PK\x01\x02", 10)] {
        memchr::memmem::find_iter(&lzma.clone(), mark).for_each(|at| lzma[at + method_at] = 14);
    }
    files.write("../a.zip", lzma);
    files.refuses("import a.zip", "packed with LZMA");
}
