//! A battle map that is nearly all picture, and a tile map of a million tiles.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use serde_json::json;

use crate::measure::{FRAME, Report, command, levelkeep, median, peak_memory, race, timed};
use crate::terminal::Terminal;

pub fn maps(root: &Path, report: &mut Report) {
    let noise = |x: u32, y: u32| {
        image::Rgb(*xxhash_rust::xxh3::xxh3_64(&(x << 16 | y).to_le_bytes()).to_le_bytes().first_chunk().unwrap())
    };
    let mut png = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::NoFilter);
    image::RgbImage::from_fn(3550, 3550, noise).write_with_encoder(encoder).unwrap();
    let resolution = json!({"map_origin": {"x": 0, "y": 0}, "map_size": {"x": 50, "y": 50}, "pixels_per_grid": 71});
    let map = json!({"format": 0.2, "resolution": resolution, "image": base64_simd::STANDARD.encode_to_string(png)})
        .to_string();
    fs::write(root.join("big.uvtt"), &map).unwrap();
    let [ours, jq] = race([levelkeep(root, "check --strict"), command(root, "jq empty big.uvtt")], || {});
    report.time(&format!("`check`, a VTT map of {:.0} MB", map.len() as f64 / 1e6), ours, "`jq empty`", jq, 0.2);
    report.memory("its peak memory", peak_memory(levelkeep(root, "check")), "the map's size", map.len(), 3.0);
    fs::remove_file(root.join("big.uvtt")).unwrap();

    let mut tiles = String::new();
    (0..1_000_000).for_each(|cell| {
        write!(tiles, r#""{}_{}":{{"z":"{}"}},"#, cell % 1000, cell / 1000, ["a", "b"][cell / 7 % 2]).unwrap()
    });
    let zones = json!({"a": {"name": "A", "color": "#d8c27a"}, "b": {"name": "B", "color": "#1f5f8b"}});
    let tiles = tiles.trim_end_matches(',');
    fs::write(root.join("big.json"), format!(r#"{{"zones":{zones},"layers":{{"world":{{"tiles":{{{tiles}}}}}}}}}"#))
        .unwrap();
    report.memory(
        "what `list` reads of a tile map",
        bytes_read(&levelkeep(root, "list"), "big.json"),
        "64 KiB",
        64 << 10,
        1.0,
    );
    let mut terminal = Terminal::open(&levelkeep(root, ""));
    terminal.wait_for("1,000,000 tiles").press("m").wait_for("at 500, 500");
    let pan = |_| {
        timed(|| {
            _ = terminal.press("l").wait_until(|screen| !screen.contains("at 500,")).press("0").wait_for("at 500, 500")
        }) / 2
    };
    report.time(
        "a pan with a million tiles in view",
        median((0..21).map(pan).collect()),
        "a frame at 60 Hz",
        FRAME,
        1.0,
    );
}

fn bytes_read(command: &Command, file: &str) -> usize {
    let trace = Command::new("strace")
        .args(["-fy", "-e", "trace=read"])
        .arg(command.get_program())
        .args(command.get_args())
        .output();
    let trace = String::from_utf8_lossy(&trace.expect("strace is installed").stderr).into_owned();
    let sizes = trace
        .lines()
        .filter(|line| line.contains(file))
        .filter_map(|line| line.rsplit_once("= ")?.1.parse::<usize>().ok());
    sizes.reduce(|sum, size| sum + size).expect("the file is read")
}
