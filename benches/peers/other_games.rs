//! Model-made Beat Saber maps, of the size and the shape of real ones.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::measure::{Report, command, levelkeep, race};

const DIFFICULTIES: [&str; 3] = ["Normal", "Hard", "Expert"];

fn difficulty() -> String {
    let time = |number: usize| number as f64 * 0.25;
    let note = |n: usize| json!({"_time": time(n), "_lineIndex": n % 4, "_lineLayer": n % 3, "_type": n % 2, "_cutDirection": n % 9});
    let event = |n: usize| json!({"_time": time(n), "_type": n % 13, "_value": n % 8});
    let [notes, events]: [Value; 2] = [(0..900).map(note).collect(), (0..4000).map(event).collect()];
    json!({"_version": "2.2.0", "_notes": notes, "_obstacles": [], "_events": events}).to_string()
}

pub fn beat_saber(root: &Path, report: &mut Report) {
    let difficulty = difficulty();
    let files = DIFFICULTIES.map(|name| json!({"_difficulty": name, "_beatmapFilename": format!("{name}.dat")}));
    for number in 0..200 {
        let folder = root.join(format!("map-{number}"));
        let info = json!({
            "_version": "2.0.0", "_songName": format!("Song {number}"), "_levelAuthorName": "Ana",
            "_songFilename": "song.egg", "_difficultyBeatmapSets": [{"_difficultyBeatmaps": files}],
        });
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("Info.dat"), info.to_string()).unwrap();
        fs::write(folder.join("song.egg"), "").unwrap();
        for name in DIFFICULTIES {
            fs::write(folder.join(format!("{name}.dat")), &difficulty).unwrap();
        }
    }
    let peer = command(root, "find . -name *.dat -exec jq empty {} +");
    let [ours, jq] = race([levelkeep(root, "check --strict"), peer], || {});
    let size = (difficulty.len() * DIFFICULTIES.len()) as f64 / 1e6;
    report.time(&format!("`check`, 200 Beat Saber maps of {size:.1} MB"), ours, "`jq empty`", jq, 0.1);
}
