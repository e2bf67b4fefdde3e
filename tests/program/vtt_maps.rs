use image::{ImageFormat, RgbImage};
use serde_json::{Value, json};

use crate::support::*;

const PATH: &str = "levels/m.uvtt";

fn picture(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    RgbImage::from_pixel(width, height, image::Rgb([9; 3])).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn base64(bytes: &[u8]) -> Value {
    base64_simd::STANDARD.encode_to_string(bytes).into()
}

fn map() -> Value {
    json!({
        "format": 0.2,
        "resolution": {"map_origin": {"x": 10, "y": 20}, "map_size": {"x": 4, "y": 3}, "pixels_per_grid": 20},
        "line_of_sight": [[{"x": 11, "y": 20}, {"x": 11, "y": 23}]],
        "portals": [{"bounds": [{"x": 12, "y": 22}, {"x": 13, "y": 22}], "closed": true}],
        "lights": [{"position": {"x": 13.5, "y": 20.5}, "range": 0.5, "intensity": 1, "color": "80ff0000"}],
        "image": base64(&picture(80, 60, ImageFormat::Png)),
    })
}

fn with(pointer: &str, value: Value) -> Files {
    let (files, mut map) = (Files::empty(), map());
    *map.pointer_mut(pointer).unwrap() = value;
    files.write(PATH, map.to_string());
    files
}

fn codes_for_gravewright(files: &Files, level: &str) -> Vec<String> {
    strings(&files.run(&format!("check {level} --for gravewright --json")).json()["levels"][0]["findings"], "code")
}

#[test]
fn soundness_and_the_importers_verdict_are_two_answers() {
    let png = picture(80, 60, ImageFormat::Png);
    let cases: [(&str, Value, &[&str], &str); 11] = [
        ("/format", json!(0.3), &[], "import-version"),
        ("/format", json!("0.2"), &[], "import-refused"),
        ("/image", base64(&picture(80, 60, ImageFormat::Jpeg)), &[], "import-refused"),
        ("/image", json!("map.png"), &["image-missing"], "import-refused"),
        ("/image", base64(&picture(81, 60, ImageFormat::Png)), &["image-size"], "import-refused"),
        ("/image", base64(&png[..png.len() - 20]), &["image-unreadable"], "import-refused"),
        ("/lights/0/color", json!("red"), &["bad-value"], "import-refused"),
        ("/lights/0/intensity", json!(2.5), &[], "import-approximate"),
        ("/line_of_sight/0", json!([{"x": 1, "y": 1}]), &[], "import-refused"),
        ("/line_of_sight/0/0/x", json!(60_000), &[], "import-refused"),
        ("/resolution", json!({}), &["level-unreadable"], "import-refused"),
    ];
    for (pointer, value, own, importers) in cases {
        let files = with(pointer, value.clone());
        assert_eq!(files.codes("m"), own, "{pointer} {value}");
        assert!(codes_for_gravewright(&files, "m").contains(&importers.into()), "{pointer} {value}");
    }
}

#[test]
fn a_refused_map_is_exported_as_one_that_passes() {
    let files = with("/image", base64(&picture(80, 60, ImageFormat::Jpeg)));
    files.run("check --for gravewright").exits(1).says("JPEG");
    files.ok("export m --as gravewright --out game/levels/n.uvtt").says("PNG");
    files.ok("check n --for gravewright");
    assert_eq!(
        serde_json::from_str::<Value>(&files.read("levels/n.uvtt")).unwrap()["line_of_sight"],
        map()["line_of_sight"]
    );
    with("/image", json!("")).refuses("export m --as gravewright", "picture");
}

#[test]
fn walls_line_up_on_a_cropped_map() {
    let files = with("", map());
    files.ok("export m --as png");
    let drawn = image::open(files.path("../m.png")).unwrap().into_rgb8();
    let is_marked = |x: u32, y: u32| drawn.get_pixel(x, y).0 != [9; 3];
    assert_eq!(drawn.dimensions(), (80, 60));
    assert_eq!((0..80).filter(|&x| is_marked(x, 55)).collect::<Vec<_>>(), [20]);
    assert_eq!((0..60).filter(|&y| is_marked(50, y)).collect::<Vec<_>>(), [40]);
    assert!(is_marked(70, 10));
}

#[test]
fn a_data_prefix_is_mended_and_a_cut_in_the_picture_keeps_the_geometry() {
    let files = with("/image", json!(format!("data:image/png;base64,{}", map()["image"].as_str().unwrap())));
    files.ok("repair -y");
    let whole = map().to_string();
    assert_eq!(files.read(PATH), whole);
    files.write(PATH, &whole[..whole.len() - 30]);
    files.ok("repair -y").says("version");
    assert_eq!(files.read(PATH), whole);
    files.remove(".levelkeep/versions");
    files.write(PATH, &whole[..whole.len() - 30]);
    files.refuses("repair -y", "✗ m.uvtt: the file is cut off");
    files.ok("repair --using salvage -y").says("the picture");
    assert_eq!(files.read(PATH), with("/image", json!("")).read(PATH));
}

#[test]
fn diff_speaks_of_walls_doors_lights_and_the_picture() {
    let (files, mut map) = (with("", map()), map());
    files.backup("m.uvtt");
    (map["portals"][0]["closed"], map["lights"]) = (json!(false), json!([]));
    map["line_of_sight"].as_array_mut().unwrap().push(json!([{"x": 0, "y": 0}, {"x": 1, "y": 1}]));
    map["image"] = base64(&picture(80, 60, ImageFormat::Jpeg));
    files.write(PATH, map.to_string());
    files.ok("diff m").says("1 wall added, 1 door changed, 1 light removed, 1 picture changed");
}

#[test]
fn a_picture_becomes_a_map_unless_it_claims_a_huge_size() {
    let (files, mut png) = (Files::empty(), picture(80, 60, ImageFormat::Png));
    files.write("../cellar.png", &png);
    files.refuses("import cellar.png", "--cells");
    files.ok("import cellar.png --cells 4x3 --cell-size 50");
    files.ok("check --strict --for gravewright");
    files.ok("show cellar").says("200×150 PNG");
    png[16..24].copy_from_slice(&[60_000u32.to_be_bytes(); 2].concat());
    let checksum = crc32fast::hash(&png[12..29]).to_be_bytes();
    png[29..33].copy_from_slice(&checksum);
    files.write("../huge.png", &png);
    files.refuses("import huge.png --cells 4x4", "100 million pixels");
    with("/image", base64(&png)).refuses("export m --as png", "100 million pixels");
}

#[test]
fn real_maps_are_read_with_their_measured_facts() {
    let Some(corpus) = std::env::var_os("LEVELKEEP_CORPUS").map(std::path::PathBuf::from) else {
        return say_skipped("LEVELKEEP_CORPUS names no folder of real maps");
    };
    let (files, facts) = (Files::empty(), std::fs::read_to_string(corpus.join("FACTS.tsv")).unwrap());
    for fact in facts.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let (name, number) = (fact[0], |column: usize| fact[column].parse::<usize>().unwrap_or(0));
        files.write(&format!("levels/{name}"), std::fs::read(corpus.join(name)).unwrap());
        let summary = files.row(name)["summary"].to_string().replace('×', "x");
        let counts = [(number(6) + number(7), "wall"), (number(8), "door"), (number(9), "light")];
        let counts = counts.map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
        for expected in
            [format!("{} cells of {} px", fact[2], fact[3]), fact[5].replace('-', "No picture"), counts.join(", ")]
        {
            assert!(summary.contains(&expected), "{name}: {expected} in {summary}");
        }
        let (is_empty, is_large) = (name.contains("empty-image"), name.contains("21-megapixels"));
        assert_eq!(files.codes(name), Vec::from_iter(is_empty.then_some("image-missing")));
        assert_eq!(
            codes_for_gravewright(&files, name).contains(&"import-refused".into()),
            is_empty || is_large,
            "{name}"
        );
        if is_large {
            files.ok(&format!("export {name} --as gravewright --out game/levels/smaller.uvtt"));
            files.ok("check smaller --for gravewright --strict");
        }
    }
    assert_eq!(files.names("levels").len(), 9);
}

#[test]
fn an_export_can_do_without_parts_in_every_form() {
    let files = with("", map());
    let before = files.levels();
    let counts = |file: &str| {
        let map: Value = serde_json::from_str(&files.read(file)).unwrap();
        ["line_of_sight", "portals", "lights"].map(|key| map[key].as_array().unwrap().len())
    };
    files.ok("export m.uvtt --without doors --out a.uvtt");
    files.ok("export m.uvtt --without walls,lights --as gravewright --out b.uvtt");
    files.ok("export m.uvtt --without lights --as folder --out c");
    assert_eq!(["../a.uvtt", "../b.uvtt", "../c/m.uvtt"].map(counts), [[1, 0, 1], [0, 1, 0], [1, 1, 0]]);
    let pixels = |without: &str| {
        files.ok(&format!("export m.uvtt --without {without} --out {without}.png"));
        image::open(files.path(&format!("../{without}.png"))).unwrap()
    };
    let own = image::load_from_memory(&picture(80, 60, ImageFormat::Png)).unwrap();
    assert!(pixels("walls,doors,lights") == own && pixels("walls,doors") != own);
    assert!(files.levels() == before);
    files.level("a", 1);
    files.refuses("export a --without walls", "is for VTT maps");
}
