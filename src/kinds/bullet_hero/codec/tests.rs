//! The game's codec against the paired cases, against bad input, and against random documents.

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;

use super::schema::{Record, Type};
use super::*;
use crate::codec::{Content, Style, blob};
use crate::testing::{case, seeded};

const PAIRS: [&str; 8] = [
    "level-empty",
    "level-small",
    "level-every-type-1",
    "level-every-type-2",
    "metadata-default",
    "metadata-generation-1",
    "metadata-generation-2",
    "metadata-generation-3",
];

fn read(bytes: &[u8], root: Root) -> Result<Content, Fault> {
    Document::read(bytes, Format::of(bytes).unwrap_or(Format::Json), root).map(Content::from_encoded)
}

fn root_of(name: &str) -> Root {
    if name.starts_with("level") { Root::Level } else { Root::Metadata }
}

fn small_with(from: &str, to: &str) -> Result<Content, Fault> {
    let json = String::from_utf8(case("bullet-hero/level-small.json")).unwrap();
    assert!(json.contains(from), "{from}");
    read(json.replacen(from, to, 1).as_bytes(), Root::Level)
}

fn rehashed(payload: &[u8]) -> Vec<u8> {
    blob::hashed_blob(MAGIC, payload)
}

#[test]
fn every_pair_converts_to_exactly_its_blob_and_back() {
    for name in PAIRS {
        let [json, blob] = Format::ALL.map(|format| case(&format!("bullet-hero/{name}.{format}")));
        let from_json = read(&json, root_of(name)).unwrap();
        assert_eq!(from_json.obstacle(), None, "{name}");
        assert!(assert_readers_agree(&json, root_of(name)), "{name}");
        assert!(from_json.to_bytes(Format::Blob, Style::Compact) == blob, "{name}");
        // Written again by one writer, equal values in equal order give equal text.
        let respelled = |json: &[u8]| serde_json::from_slice::<Value>(json).unwrap().to_string();
        assert_eq!(respelled(&read(&blob, root_of(name)).unwrap().json()), respelled(&json), "{name}");
    }
}

#[test]
fn a_collection_long_enough_for_two_threads_comes_back_whole_and_in_order() {
    let mut level: Value = serde_json::from_slice(&case("bullet-hero/level-small.json")).unwrap();
    let samples = level["v"]["game"]["v"]["objs"].take();
    for count in [1999, 2000, 2003] {
        let object = |id: usize| {
            let mut object = samples[id % 3].clone();
            (object[1]["id"], object[1]["name"]) = (id.into(), "é".repeat(id % 7).into());
            object
        };
        level["v"]["game"]["v"]["objs"] = (1..=count).map(object).collect();
        let blob =
            read(level.to_string().as_bytes(), Root::Level).unwrap().to_bytes(Format::Blob, Style::Compact).to_vec();
        let back: Value = serde_json::from_slice(&read(&blob, Root::Level).unwrap().json()).unwrap();
        assert!(back == level, "{count}");
    }
}

/// `value` with `change` made to everything in it, innermost first.
fn rewritten(value: Value, change: fn(Value) -> Value) -> Value {
    change(match value {
        Value::Object(map) => map.into_iter().map(|(key, value)| (key, rewritten(value, change))).collect(),
        Value::Array(items) => items.into_iter().map(|item| rewritten(item, change)).collect(),
        other => other,
    })
}

/// A level and its metadata give their own blobs, when `respell` writes their JSON.
fn assert_same_blobs(respell: impl Fn(Value) -> String) {
    for name in ["level-small", "metadata-generation-2"] {
        let json = respell(serde_json::from_slice(&case(&format!("bullet-hero/{name}.json"))).unwrap());
        assert!(is_game_document(json.as_bytes()));
        assert_eq!(
            read(json.as_bytes(), root_of(name)).unwrap().to_bytes(Format::Blob, Style::Compact),
            case(&format!("bullet-hero/{name}.blob"))
        );
    }
}

#[test]
fn key_order_and_spacing_change_nothing() {
    let reversed = |value| match value {
        Value::Object(map) => map.into_iter().rev().collect(),
        other => other,
    };
    assert_same_blobs(|value| format!("\u{feff}{:#}", rewritten(value, reversed)).replace('\n', "\r\n"));
}

#[test]
fn a_whole_number_may_be_spelled_as_a_float() {
    assert_same_blobs(|value| {
        let json = rewritten(value, |value| value.as_f64().map_or(value, Into::into)).to_string();
        assert!(json.contains(r#""g":1.0"#) || json.contains(r#""g":2.0"#));
        json
    });
}

#[test]
fn a_bad_generation_tag_or_frame_is_named_in_plain_words() {
    for (from, to, words) in [
        (r#"{"g":1"#, r#"{"g":1.5"#, "g is 1.5, and should be a whole number"),
        ("[2202,321]", "[2202.5,321]", "is 2202.5, and should be a whole number"),
        ("[2202,321]", "[-0,321]", "is -0.0, and should be a whole number"),
        ("[2202,321]", "[2202,3000000000]", "a frame is out of range"),
        ("[2202,321]", "[2202,-2147483648]", "a frame is out of range"),
        (r#"[1,{"tidx""#, r#"[257,{"tidx""#, "the tag 257 is unknown"),
    ] {
        let fault = small_with(from, to).unwrap_err();
        assert!(
            matches!(&fault, Fault::NotUnderstood(cause) | Fault::WrongValue(cause) if cause.as_str().contains(words)),
            "{to}: {fault:?}"
        );
    }
}

#[test]
fn absent_keys_take_their_defaults() {
    let empty = read(br#"{"g":1,"v":{}}"#, Root::Level).unwrap();
    assert_eq!(empty.to_bytes(Format::Blob, Style::Compact), case("bullet-hero/level-empty.blob"));
    let shake = small_with(r#""shake":[]"#, r#""shake":[{}]"#).unwrap();
    assert!(
        String::from_utf8_lossy(&shake.json()).contains(r#"[{"intns":0.0,"spd":1.0,"x":1.0,"y":1.0,"f":1,"e":1}]"#)
    );
}

#[test]
fn what_a_blob_has_no_room_for_is_named_with_its_place() {
    let obstacle = |from, to| small_with(from, to).unwrap().obstacle().unwrap().to_string();
    assert_eq!(
        obstacle(r#""id":2,"#, r#""id":2,"glow":1,"#),
        r#"the key "glow" is not in the game's format at game.objs[1]"#
    );
    assert_eq!(obstacle(r#""fps":60"#, r#""fps":60,"fps":30"#), r#"the key "fps" appears twice at settings"#);
    assert_eq!(obstacle(r#""id":2,"#, r#""id":1,"#), "an id is used twice at game.objs[1]");
}

#[test]
fn intact_but_unaccountable_json_is_never_called_damaged() {
    for (from, to, place) in [
        (r#"{"g":1"#, r#"{"g":"1""#, "g is"),
        (r#""orientation":1"#, r#""orientation":256"#, "settings.orientation"),
        (r#""fps":60"#, r#""fps":60.5"#, "settings.fps"),
        (r#""fps":60"#, r#""fps":"sixty""#, "settings.fps"),
        ("-2.17", "1e39", "game.objs[0].pos[0].v.y"),
        ("-2.17", "1e999", "game.objs[0].pos[0].v.y"),
        ("-2.17", "1e-60", "game.objs[0].pos[0].v.y"),
        (r#"[1,{"tidx""#, r#"[9,{"tidx""#, "game.objs[0].clr[0].clr"),
        ("[2202,321]", "[2202,321,4]", "game.objs[0].sp"),
        ("bullet 1", r"\ud800", "game.objs[0].name"),
    ] {
        let fault = small_with(from, to).unwrap_err();
        assert!(
            matches!(&fault, Fault::NotUnderstood(cause) | Fault::WrongValue(cause) if cause.as_str().starts_with(place)),
            "{to}: {fault:?}"
        );
    }
    assert!(matches!(read(&case("bullet-hero/metadata-default.json"), Root::Level), Err(Fault::NotUnderstood(_))));
    assert!(
        matches!(small_with(r#""audio":{"g":1"#, r#""audio":{"g":2"#), Err(Fault::Newer(cause)) if cause.as_str().ends_with("at audio"))
    );
    assert!(matches!(read(br#"{"settings":{}}"#, Root::Level), Err(Fault::Damaged(_))));
}

#[test]
fn a_blob_is_damaged_only_when_its_length_or_hash_says_so() {
    let blob = case("bullet-hero/level-small.blob");
    let changed = |at: usize, bytes: &[u8]| [&blob[..at], bytes, &blob[at + bytes.len()..]].concat();
    assert!(matches!(read(&changed(700, &[7]), Root::Level), Err(Fault::Damaged(_))));
    assert!(matches!(read(&changed(4, &[2]), Root::Level), Err(Fault::Newer(_))));
    assert!(matches!(read(&changed(6, &[3]), Root::Level), Err(Fault::NotUnderstood(_))));
    assert!(matches!(read(&rehashed(&changed(33, &[2])[24..]), Root::Level), Err(Fault::Newer(_))));
    let huge_count = rehashed(&changed(24, &2_000_000_000i32.to_le_bytes())[24..]);
    assert!(
        matches!(read(&huge_count, Root::Level), Err(Fault::NotUnderstood(cause)) if cause.as_str().contains("2000000000"))
    );
    for length in 0..blob.len() {
        assert!(matches!(Document::read(&blob[..length], Format::Blob, Root::Level), Err(Fault::Damaged(_))));
    }
}

#[test]
fn numbers_and_times_keep_their_exact_values() {
    assert_eq!(scalars::narrow(7.038531e-26), 7.038531e-26f32);
    let ticks = scalars::ticks_from_text("2026-10-03T20:05:03.1250+02:00").unwrap();
    assert_eq!(scalars::text_from_ticks(ticks), "2026-10-03T18:05:03.125Z");
    assert_eq!(scalars::ticks_from_text("0001-01-01T00:00:00"), Some(0));
    assert_eq!(scalars::ticks_from_text("2026-01-01T00:00:00.00000001Z"), None);
    let rounded = |number| match small_with("-2.17", number).unwrap() {
        Content::Encoded(document) => document.rounded_numbers(),
        _ => unreachable!(),
    };
    assert_eq!(
        ["0.333333343", "0.1", "1e-30", "0.30000000000000004", "0.1234567890123", "16777217"].map(rounded),
        [0, 0, 0, 0, 1, 1]
    );
}

/// Makes payloads straight from the schema, with no help from the codec under test.
pub struct Generator {
    rng: TestRng,
    out: Vec<u8>,
    next_key: u32,
}

impl Generator {
    pub fn blob(seed: u64, root: Root) -> Vec<u8> {
        let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
        let mut generator = Self { rng, out: Vec::new(), next_key: 1 };
        let generation = if root == Root::Level { 1 } else { 1 + seed as i64 % 3 }.max(1);
        generator.content(Record::of_domain(root.domain(), generation).unwrap(), None);
        rehashed(&generator.out)
    }

    fn below(&mut self, limit: usize) -> usize {
        self.rng.next_u32() as usize % limit
    }

    fn random(&mut self, length: usize) {
        (0..length).for_each(|_| self.out.push(self.rng.next_u32() as u8));
    }

    fn text(&mut self, text: &str) {
        self.out.extend((text.len() as u32).to_le_bytes().iter().chain(text.as_bytes()));
    }

    fn content(&mut self, record: &'static Record, key: Option<(&str, &[u8])>) {
        if let Some(domain) = record.domain {
            self.text(domain.name);
            self.out.extend([domain.generation as u8, 0, 0, 0, 0, 0, 0, 0]);
        }
        let start = self.out.len();
        for field in &record.fields {
            match key {
                Some((name, key)) if name == field.key => self.out.extend(key),
                _ => self.value(&field.ty, None),
            }
        }
        if record.domain.is_some() {
            let length = (self.out.len() - start) as u32;
            self.out[start - 4..start].copy_from_slice(&length.to_le_bytes());
        }
    }

    fn value(&mut self, ty: &'static Type, key: Option<(&str, &[u8])>) {
        let is_section = matches!(ty, Type::Record(id) if id.get().domain.is_some());
        let (null, pick) = (key.is_none() && !is_section && self.below(12) == 0, self.below(1 << 20));
        match ty {
            Type::Bool => self.out.push(pick as u8 % 2),
            Type::F32 => {
                let any = f32::from_bits(self.rng.next_u32());
                let number =
                    [if any.is_nan() { f32::NAN } else { any }, pick as f32 / 100.0, -0.0, f32::NEG_INFINITY][pick % 4];
                self.out.extend(number.to_le_bytes());
            }
            Type::DateTime => self.out.extend((self.rng.next_u64() % *scalars::TICKS.end() as u64).to_le_bytes()),
            Type::FrameSpan => self.out.extend([pick as u8 | 1, 2, 0, 0, 9, 1, 0, 0, pick as u8 % 4]),
            Type::Int(_) | Type::Guid | Type::ModificationKey => self.random(ty.width().unwrap()),
            Type::Record(_) if null => self.out.push(0),
            Type::Union(_) if null => self.out.push(0xff),
            _ if null => self.out.extend([0xff; 4]),
            Type::Text => self.text(["", "bullet", "弾幕 🐲", "say \"hi\"\\\n\0", "NaN", "],\"objs\":["][pick % 6]),
            Type::Modification => {
                self.out.push(1);
                self.out.extend(key.unwrap().1);
                self.text(["1.0", "null", "[0,{\"v\":1e400}]", "\"a b\""][pick % 4]);
            }
            Type::Record(id) => {
                self.out.push(1);
                self.content(id.get(), key);
            }
            Type::Union(id) => {
                let record = id.variants().nth(pick % id.variants().count()).unwrap();
                self.out.push(record.tag.unwrap());
                self.content(record, key);
            }
            Type::List(_) | Type::Pairs { .. } | Type::Keyed { .. } => {
                let (key_size, item) = ty.entries().unwrap();
                let count = pick % if key_size == 0 { 2 } else { 4 };
                self.out.extend((count as u32).to_le_bytes());
                for _ in 0..count {
                    self.next_key += 1;
                    let key = self.next_key.to_le_bytes().repeat(key_size / 4);
                    self.out.extend(&key);
                    let field = if let Type::Keyed { field, .. } = ty { Some((*field, &key[..])) } else { None };
                    self.value(item, field);
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn any_blob_survives_json_byte_for_byte(seed: u64, is_level: bool) {
        let root = if is_level { Root::Level } else { Root::Metadata };
        let blob = Generator::blob(seed, root);
        let json = read(&blob, root).unwrap().json().into_owned();
        prop_assert!(assert_readers_agree(&json, root));
        let again = read(&json, root).unwrap();
        prop_assert_eq!(again.obstacle(), None);
        prop_assert!(again.to_bytes(Format::Blob, Style::Compact) == blob);
    }

    #[test]
    fn both_json_readers_agree_with_any_byte_changed(at: prop::sample::Index, typed in r#"[-0-9e.,"\\ ]{0,2}"#) {
        let mut json = case("bullet-hero/level-small.json");
        let at = at.index(json.len());
        json.splice(at..=at, typed.bytes());
        assert_readers_agree(&json, Root::Level);
    }

    #[test]
    fn a_blob_with_any_byte_changed_is_refused_or_converts_whole(seed: u64, at: prop::sample::Index, byte: u8) {
        let mut payload = Generator::blob(seed, Root::Level).split_off(BlobHeader::SIZE);
        let at = at.index(payload.len());
        payload[at] = byte;
        if let Ok(content) = read(&rehashed(&payload), Root::Level) && content.obstacle().is_none() {
            prop_assert!(read(&content.json(), Root::Level).unwrap().same_as(&content));
        }
    }
}
