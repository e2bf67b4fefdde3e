//! What the demo has beyond the samples. It is made for each demo, so that its month ends today.

use std::path::PathBuf;

use chrono::TimeDelta;
use serde_json::{Value, json};

use crate::base::clock::{Clock, Time};
use crate::history::RINGS_FOLDER;

/// The sample that gets a month of saves and a friend's copy, and the one that has shrunk.
pub const WITH_A_PAST: &str = "first-light";
const SHRUNK: &str = "comet-tail";
const SHRUNK_ID: &str = "5b0f8c1e-6a43-4c57-9d2e-7e1f3a9b4c60";

/// A file in the demo's root, and when it was saved.
pub type Made = (PathBuf, Vec<u8>, Time);

/// `sample` gives the bytes of one of the samples' files.
pub fn files(sample: impl Fn(&str) -> &'static [u8], clock: Clock) -> Vec<Made> {
    let own = |file: &str| sample(&format!("levels/{WITH_A_PAST}/{file}"));
    let read = |file| serde_json::from_slice::<Value>(own(file)).expect("the samples are JSON");
    let (level, metadata) = (read("level.json"), read("metadata.json"));
    let ago = |hours: i64| clock.now() - TimeDelta::hours(hours);
    let autosave = |id: &str, time: Time, level: Value| {
        let name = clock.local(time).format("backup_level_%Y-%m-%d_%H-%M-%S.json");
        (format!("{RINGS_FOLDER}/{id}/{name}").into(), level.to_string().into(), time)
    };
    let all = objects(&mut level.clone()).len();
    let with_objects = |count: usize| {
        let mut earlier = level.clone();
        objects(&mut earlier).truncate(count);
        earlier
    };

    let mut files = Vec::new();
    const SAVES: usize = 20;
    for save in 0..SAVES {
        let time = ago(24 * (31 - 3 * (save as i64 / 2))) + TimeDelta::minutes(20 * (save as i64 % 2));
        files.push(autosave(
            metadata["v"]["level_id"].as_str().unwrap_or_default(),
            time,
            with_objects(all * (save + 1) / (SAVES + 1)),
        ));
    }

    // The friend started from the last of those, and added a finale.
    let mut theirs = with_objects(all * SAVES / (SAVES + 1));
    for number in 1..=4 {
        let mut object = objects(&mut theirs)[number].clone();
        (object[1]["id"], object[1]["name"]) = (json!(all + number), json!(format!("finale {number}")));
        objects(&mut theirs).push(object);
    }
    theirs["v"]["settings"]["v"]["idctr"] = json!(all + 5);
    let copy = clock.local(ago(2)).format("level (a friend's conflicted copy %Y-%m-%d).json");
    files.push((format!("levels/{WITH_A_PAST}/{copy}").into(), theirs.to_string().into(), ago(2)));

    let mut small = metadata.clone();
    small["v"]["level_id"] = json!(SHRUNK_ID);
    small["v"]["name"] = json!([0, {"v": "Comet Tail"}]);
    small["v"]["desc"] = json!([0, {"v": "One slip deleted most of it, and the game saved that."}]);
    let mut full = level.clone();
    objects(&mut full).reverse();
    files.push(autosave(SHRUNK_ID, ago(27), full.clone()));
    objects(&mut full).truncate(3);
    let shrunk = [("level.json", full.to_string().into()), ("metadata.json", small.to_string().into())];
    let media = ["song.wav", "logo.png"].map(|file| (file, own(file).to_vec()));
    files.extend(
        shrunk.into_iter().chain(media).map(|(file, bytes)| (format!("levels/{SHRUNK}/{file}").into(), bytes, ago(3))),
    );

    let notes = (0..48).map(|beat| json!({"_time": 4 + beat, "_lineIndex": beat % 4, "_lineLayer": 0, "_type": beat % 2, "_cutDirection": 1}));
    let info = json!({
        "_version": "2.0.0", "_songName": "Twin Blades", "_levelAuthorName": "levelkeep", "_beatsPerMinute": 120,
        "_songFilename": "song.wav", "_coverImageFilename": "cover.png",
        "_difficultyBeatmapSets": [{"_beatmapCharacteristicName": "Standard", "_difficultyBeatmaps": [{"_difficulty": "Easy", "_beatmapFilename": "Easy.dat"}]}],
    });
    let chart = json!({"_version": "2.0.0", "_notes": Value::from_iter(notes), "_obstacles": [], "_events": []});
    let map = [
        ("Info.dat", info.to_string().into()),
        ("Easy.dat", chart.to_string().into()),
        ("song.wav", own("song.wav").to_vec()),
        ("cover.png", own("logo.png").to_vec()),
    ];
    files.extend(map.map(|(file, bytes)| (format!("levels/twin-blades/{file}").into(), bytes, ago(50))));
    files
}

fn objects(level: &mut Value) -> &mut Vec<Value> {
    level["v"]["game"]["v"]["objs"].as_array_mut().expect("the sample has objects")
}
