use proptest::prelude::*;

use super::*;
use crate::codec::{Content, Style};
use crate::kinds::bullet_hero::codec::node::{self, Shape};
use crate::kinds::bullet_hero::codec::tests::Generator;
use crate::testing::{case, seeded};

fn level(bytes: &[u8]) -> Document {
    Document::read(bytes, Format::of(bytes).unwrap(), Root::Level).unwrap()
}

fn objects(level: &Document) -> Vec<Vec<u8>> {
    level.root().get("game").get("objs").items().map(Node::json).collect()
}

fn salvaged_objects(damaged: &[u8]) -> Vec<Vec<u8>> {
    salvage(damaged, Root::Level, None).map(|salvaged| objects(&level(&salvaged.json))).unwrap_or_default()
}

/// Where each of the level's own objects lies in `bytes`.
fn object_spans(bytes: &[u8]) -> Vec<std::ops::Range<usize>> {
    if Format::of(bytes) == Some(Format::Json) {
        let list = json::find(bytes, &["v", "game", "v", "objs"]).unwrap().start;
        return json::children(&bytes[list..])
            .iter()
            .map(|item| list + item.value.start..list + item.value.end)
            .collect();
    }
    let span = |item: Node| {
        let Shape::Record(record) = item.shape else { panic!("objects are records") };
        let start = bytes.len() - item.bytes.len();
        start - 5..start + node::content_size(record, item.bytes)
    };
    level(bytes).root().get("game").get("objs").items().map(span).collect()
}

/// Forty objects, with the song of `level-small` and the prefabs of `level-every-type-1` after them.
fn long_level(format: Format) -> Vec<u8> {
    let (small, rich) = (case("bullet-hero/level-small.json"), case("bullet-hero/level-every-type-1.json"));
    let text = |json: &[u8], path: &[&str]| String::from_utf8(json[json::find(json, path).unwrap()].to_vec()).unwrap();
    let (objs, prefabs) = (["v", "game", "v", "objs"], ["v", "resources", "v", "prefabs"]);
    let first = text(&small, &["v", "game", "v", "objs", "0"]);
    let many: Vec<_> = (1..=40).map(|id| first.replace("\"id\":1,", &format!("\"id\":{id},"))).collect();
    let json = json::splice(&small, &objs, &format!("[{}]", many.join(","))).unwrap();
    Content::from_encoded(level(&json::splice(&json, &prefabs, &text(&rich, &prefabs)).unwrap()))
        .to_bytes(format, Style::Compact)
}

#[test]
fn every_cut_of_a_level_keeps_exactly_the_whole_objects_before_it() {
    for format in Format::ALL {
        let bytes = case(&format!("bullet-hero/level-small.{format}"));
        let (all, spans) = (objects(&level(&bytes)), object_spans(&bytes));
        for cut in 0..bytes.len() {
            let whole = spans.iter().filter(|span| span.end <= cut).count();
            assert_eq!(salvaged_objects(&bytes[..cut]), all[..whole], "{format} cut at {cut}");
        }
    }
}

#[test]
fn sections_lost_whole_come_from_the_snapshot_and_are_reported() {
    for format in Format::ALL {
        let bytes = case(&format!("bullet-hero/level-small.{format}"));
        let cut = &bytes[..object_spans(&bytes)[2].start + 20];
        let alone = salvage(cut, Root::Level, None).unwrap();
        assert_eq!(
            alone.lost,
            ["the rest of the objects", "the audio tracks", "the resources", "the game's own estimates"]
        );
        let filled = salvage(cut, Root::Level, Some(&level(&bytes))).unwrap();
        assert_eq!(filled.filled, ["the audio tracks", "the resources", "the game's own estimates"]);
        assert!(filled.kept.contains(&"2 of the objects".to_owned()));
        assert_eq!(level(&filled.json).root().get("resources").json(), level(&bytes).root().get("resources").json());
    }
}

#[test]
fn with_its_start_zeroed_a_level_keeps_its_later_objects_and_gets_free_ids() {
    for format in Format::ALL {
        let mut bytes = long_level(format);
        let (all, spans) = (objects(&level(&bytes)), object_spans(&bytes));
        bytes[..spans[9].start + 30].fill(0);
        let salvaged = level(&salvage(&bytes, Root::Level, None).unwrap().json);
        assert_eq!(objects(&salvaged), all[10..], "{format}");
        assert_eq!(salvaged.root().get("settings").get("idctr").int(), Some(41));
        assert_eq!(salvaged.root().get("resources").get("audios").len(), 1);
    }
}

#[test]
fn metadata_keeps_its_id_and_name_and_a_newer_generation_is_not_touched() {
    for format in Format::ALL {
        let bytes = case(&format!("bullet-hero/metadata-generation-3.{format}"));
        let read = |bytes: &[u8], format| Document::read(bytes, format, Root::Metadata).unwrap();
        let salvaged = read(&salvage(&bytes[..200], Root::Metadata, None).unwrap().json, Format::Json);
        for key in ["level_id", "name"] {
            assert_eq!(salvaged.root().get(key).json(), read(&bytes, format).root().get(key).json());
        }
    }
    assert!(
        salvage(br#"{"g":9,"v":{"level_id":"21636369-8b52-4b4a-97b7-50923ceb3ffd","na"#, Root::Metadata, None)
            .is_none()
    );
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn any_level_cut_at_any_byte_keeps_exactly_the_whole_objects_before_it(seed: u64, as_json: bool, cut: prop::sample::Index) {
        let blob = Generator::blob(seed, Root::Level);
        let bytes = if as_json { level(&blob).root().json() } else { blob };
        let cut = cut.index(bytes.len());
        let whole = object_spans(&bytes).iter().filter(|span| span.end <= cut).count();
        prop_assert_eq!(salvaged_objects(&bytes[..cut]), &objects(&level(&bytes))[..whole]);
    }

    #[test]
    fn a_zeroed_stretch_costs_only_the_objects_that_it_touches(as_json: bool, start: prop::sample::Index, length in 80..6000usize) {
        let mut bytes = long_level(if as_json { Format::Json } else { Format::Blob });
        let (all, spans) = (objects(&level(&bytes)), object_spans(&bytes));
        let start = start.index(spans[39].end);
        let end = (start + length).min(bytes.len());
        bytes[start..end].fill(0);
        let kept = salvaged_objects(&bytes);
        prop_assert!(kept.iter().all(|object| all.contains(object)), "a half object, or a prefab's");
        // A blob's object that ends in zeros cannot be told from the stretch right after it.
        let margin = if as_json { 0 } else { 16 };
        for (object, span) in all.iter().zip(&spans) {
            prop_assert!(kept.contains(object) || (span.end + margin > start && span.start < end), "{span:?} is outside {start}..{end}");
        }
    }

    #[test]
    fn whatever_is_salvaged_from_noise_loads(seed: u64, as_json: bool, at: prop::sample::Index, noise: [u8; 6]) {
        let blob = Generator::blob(seed, Root::Level);
        let mut bytes = if as_json { level(&blob).root().json() } else { blob };
        let at = at.index(bytes.len() - noise.len());
        bytes[at..at + noise.len()].copy_from_slice(&noise);
        if let Some(salvaged) = salvage(&bytes, Root::Level, None) {
            prop_assert!(Document::read(&salvaged.json, Format::Json, Root::Level).is_ok());
        }
    }
}
