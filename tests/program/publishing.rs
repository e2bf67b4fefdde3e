use serde_json::{Value, json};

use crate::support::*;

const METADATA: &str = "levels/a/metadata.json";
const SONG_HASH: &str = "sha256:d488288a90852227c137cc78556c8f55fe20c052d61df3b4987643b42def93c3";

fn name(text: &str) -> Value {
    json!({"name": [0, {"v": text}]})
}

fn typical(number: i64) -> Value {
    json!([1, {"license_type": number}])
}

/// A level that passes everywhere, until `change` has had its metadata.
fn level(change: impl FnOnce(&mut Value)) -> Files {
    let files = Files::with_levels(&["a"]);
    let mut metadata = metadata_json("a");
    metadata["g"] = 3.into();
    metadata["v"]["age_rating"] = 3.into();
    metadata["v"]["authors"] = json!([name("Me")]);
    metadata["v"]["resources_meta"] = json!([{
        "resource_type": 3, "resource_id": -1, "url": "https://www.freesound.org/s/1", "license": typical(101),
        "authors": [name("Them")], "hashes": [SONG_HASH],
    }]);
    change(&mut metadata["v"]);
    files.write(METADATA, metadata.to_string());
    files
}

/// For the Workshop, standard and strict: `.` nothing, `w` a warning, `E` an error.
fn verdicts(files: &Files) -> String {
    let verdict = |target| {
        let outcome = files.run(&format!("check a --for {target} --json"));
        let row = outcome.json()["levels"][0].take();
        assert_eq!(row["publishing"]["ready"], outcome.code == 0);
        match (outcome.code, &row["status"]) {
            (1, _) => 'E',
            (_, status) if status == "warning" => 'w',
            _ => '.',
        }
    };
    ["workshop", "standard", "strict"].map(verdict).iter().collect()
}

#[test]
fn each_rule_weighs_as_the_table_says() {
    let permission = |expires: &str| json!([{"permission_scope": 1, "proof_text": "a mail", "expires_at": expires}]);
    let record = |more: Value| {
        level(|metadata| {
            metadata["resources_meta"][0].as_object_mut().unwrap().extend(more.as_object().unwrap().clone())
        })
    };
    let cases = [
        (level(|_| {}), "..."),
        (level(|metadata| metadata["resources_meta"] = json!([])), "wEE"),
        (level(|metadata| metadata["age_rating"] = 0.into()), ".EE"),
        (level(|metadata| metadata["authors"] = json!([])), ".EE"),
        (level(|metadata| metadata["license"] = json!([0, {}])), "wEE"),
        (level(|metadata| metadata["name"] = json!([0, {"v": "n".repeat(129)}])), "E.."),
        (level(|metadata| metadata["logo"] = json!({"uri_type": 3, "uri": "https://a.example/b.png"})), "..E"),
        (record(json!({"hashes": []})), "..E"),
        (record(json!({"authors": []})), "..E"),
        (record(json!({"url": ""})), "www"),
        (record(json!({"url": "https://music.YouTube.com/watch"})), "EEE"),
        (record(json!({"url": "https://kenney.nl@notkenney.nl/kenney.nl"})), "www"),
        (record(json!({"license": typical(3)})), "EEE"),
        (record(json!({"license": typical(105)})), "wEE"),
        (record(json!({"license": [2, {"name": "mine"}]})), "EEE"),
        (record(json!({"license": typical(0), "permissions": permission("0001-01-01T00:00:00")})), "www"),
        (record(json!({"license": typical(0), "permissions": permission("2020-01-01T00:00:00")})), "EEE"),
        (record(json!({"license": typical(108)})), "wEE"),
        (
            level(|metadata| {
                (metadata["license"], metadata["resources_meta"][0]["license"]) = (typical(102), typical(108))
            }),
            ".EE",
        ),
        (
            level(|metadata| {
                (metadata["license"], metadata["resources_meta"][0]["license"]) = (typical(108), typical(102))
            }),
            "wEE",
        ),
    ];
    for (number, (files, expected)) in cases.iter().enumerate() {
        assert_eq!(verdicts(files), *expected, "case {number}");
        files.ok("check --strict");
    }
    let files = level(|_| {});
    std::fs::File::options().write(true).open(files.path("levels/a/song.ogg")).unwrap().set_len(33 << 20).unwrap();
    assert_eq!(verdicts(&files), "..E");
    files.remove("levels/a/song.ogg");
    assert_eq!(verdicts(&files), "EEE");
}

#[test]
fn a_level_that_was_not_read_is_never_ready() {
    let files = level(|_| {}).with_passwords();
    files.ok("protect a -y --password-file right");
    assert_eq!(verdicts(&files), "EEE");
    files.ok("check --for standard --password-file right");
    files.run("check --for workshop --password-file right").exits(1).says("no protected level");
}

#[test]
fn credits_are_set_by_name_and_get_their_hash() {
    let files = Files::with_levels(&["a"]);
    files.run("check --for strict").exits(1).says("Not ready for strict publishing: 3 things to do");
    files.refuses("edit a -y --set song.ogg.licence=cc-by", "could mean CC BY 4.0");
    files.refuses("edit a -y --set tune.ogg.author=x", "song.ogg.author");
    files.ok("edit a -y --add-author Me --set age-rating=12 --set song.ogg.author=Them,Others \
              --set song.ogg.license=cc-by-4.0 --set song.ogg.source=https://incompetech.com/x");
    assert_eq!(verdicts(&files), "...");
    let record = files.ok("cat a --metadata").json()["v"]["resources_meta"][0].take();
    assert!(
        record["hashes"] == json!([SONG_HASH])
            && record["license"] == typical(101)
            && record["authors"][1]["name"][1]["v"] == "Others"
    );
    assert_eq!(strings(&files.ok("edit a --fields --json").json()["fields"], "value")[1..3], ["12+", "Them, Others"]);
    files.ok("convert a --to blob -y");
    assert_eq!(verdicts(&files), "...");
}

#[test]
fn a_new_cover_does_not_inherit_the_old_ones_credits() {
    let files = level(|_| {});
    for (file, shade) in [("levels/a/logo.png", 1), ("../new.png", 2)] {
        image::RgbImage::from_pixel(2, 2, image::Rgb([shade; 3])).save(files.path(file)).unwrap();
    }
    files.ok("edit a -y --set cover.author=Painter");
    files.ok("edit a -y --cover logo.png");
    assert!(files.read(METADATA).contains("Painter"));
    files.ok("edit a -y --cover new.png");
    assert!(!files.read(METADATA).contains("Painter") && files.read(METADATA).contains("Them"));
}

#[test]
fn collect_copies_each_file_once_and_keeps_what_it_cannot_find() {
    let files = Files::with_levels(&["a"]);
    files.write("../music/song.ogg", "another song");
    files.write("../music/same.ogg", "la la la");
    let outside = |file: &str| files.temp.path().join("music").join(file).to_str().unwrap().to_owned();
    let level = |sources: [(u8, String); 4]| {
        let audios = sources
            .iter()
            .zip(1..)
            .map(|((uri_type, uri), id)| json!({"auid": -id, "src": [{"uri_type": uri_type, "uri": uri}]}));
        format!("{:#}", json!({"g": 1, "v": {"resources": {"g": 1, "v": {"audios": Value::from_iter(audios)}}}}))
    };
    files.write(
        "levels/a/level.json",
        level(["song.ogg", "song.ogg", "same.ogg", "gone.ogg"].map(|file| (2, outside(file)))),
    );
    let before = files.levels();
    files.ok("check").says("levelkeep collect");
    files.ok("collect a -y").says("gone.ogg");
    let inside = |file: &str| (1, file.to_owned());
    assert_eq!(
        files.read("levels/a/level.json"),
        level([inside("song-2.ogg"), inside("song-2.ogg"), inside("song.ogg"), (2, outside("gone.ogg"))])
    );
    assert_eq!([files.read("levels/a/song-2.ogg"), files.read("levels/a/song.ogg")], ["another song", "la la la"]);
    files.refuses("collect a -y", "this computer has no");
    files.ok("undo -y");
    assert!(files.levels() == before && files.path("../music/song.ogg").exists());
}
