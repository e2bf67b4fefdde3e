//! Model-made levels of realistic sizes.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

fn case(name: &str) -> Value {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/bullet-hero").join(name);
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn metadata(number: usize) -> String {
    const WORDS: [&str; 7] = ["Neon", "Drift", "Étoile", "Storm", "Garden", "Pulse", "Tide"];
    let word = |step: usize| WORDS[number / step % WORDS.len()];
    let mut metadata = case("metadata-default.json");
    metadata["v"]["level_id"] = json!(uuid::Uuid::new_v4().to_string());
    metadata["v"]["name"] = json!([0, {"v": format!("{} {} {number}", word(1), word(7))}]);
    metadata["v"]["authors"] = json!([{"name": [0, {"v": word(49)}], "credit": [0, {"v": ""}], "url": ""}]);
    metadata["v"]["tags"] = json!([word(3), "boss"]);
    metadata["v"]["duration"] = json!(90.5 + (number % 200) as f64);
    metadata.to_string()
}

pub fn many(root: &Path, count: usize) {
    many_of(root, count, case("level-small.json").to_string().as_bytes());
}

pub fn many_of(root: &Path, count: usize, level: &[u8]) {
    for number in 0..count {
        let folder = root.join(format!("levels/level-{number}"));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("level.json"), level).unwrap();
        fs::write(folder.join("metadata.json"), metadata(number)).unwrap();
        fs::write(folder.join("song.ogg"), "").unwrap();
    }
}

pub fn large(objects: usize) -> Vec<u8> {
    let mut level = case("level-small.json");
    level["v"]["settings"]["v"]["idctr"] = json!(objects + 1);
    let samples = level["v"]["game"]["v"]["objs"].take();
    let object = |id: usize| {
        let mut object = samples[id % 3].clone();
        (object[1]["id"], object[1]["name"]) = (json!(id), json!(format!("bullet {id}")));
        object.to_string()
    };
    let objects = (1..=objects).map(object).collect::<Vec<_>>().join(",");
    level.to_string().replacen("\"objs\":null", &format!("\"objs\":[{objects}]"), 1).into_bytes()
}

/// Makes `big` the root's only level, with no history, and on the disk as after the game's own save.
pub fn only(root: &Path, name: &str, bytes: &[u8]) {
    for folder in
        ["levels", "backups", ".levelkeep"].map(|name| root.join(name)).iter().filter(|folder| folder.exists())
    {
        fs::remove_dir_all(folder).unwrap();
    }
    let folder = root.join("levels/big");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("metadata.json"), metadata(0)).unwrap();
    fs::write(folder.join("song.ogg"), "").unwrap();
    fs::write(folder.join(name), bytes).unwrap();
    fs::File::open(folder.join(name)).unwrap().sync_all().unwrap();
}

/// As incompressible as music, and different for each `seed`.
pub fn noise(path: &Path, bytes: u64, seed: u64) {
    let noise = (0..bytes / 8)
        .flat_map(|number| xxhash_rust::xxh3::xxh3_64_with_seed(&number.to_le_bytes(), seed).to_le_bytes());
    fs::write(path, noise.collect::<Vec<_>>()).unwrap();
    fs::File::open(path).unwrap().sync_all().unwrap();
}
