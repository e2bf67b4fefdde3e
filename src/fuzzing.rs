//! What must hold for any bytes. `fuzz/` feeds these, and a test replays every input that ever broke one.

use std::path::Path;

use crate::base::names;
use crate::codec::{Content, Format, Style, blob, delta, json};
use crate::disk::journal::Record;
use crate::history::manifest::Manifest;
use crate::history::times;
use crate::history::versions::{Bundle, Name, file};
use crate::kinds;
use crate::kinds::bullet_hero::codec as game;
use crate::level::{Audience, Depth, Document, DocumentFile, Kind, PutRight, Reading, Role, Site};
use crate::present::cover;

pub fn run(target: &str, bytes: &[u8]) {
    let [bullet_hero, plain_kind, ..] = kinds::BUILT_IN;
    match target {
        // The input is the payload, so that every one gets past the hash.
        "game_blob" => read(bullet_hero, Format::Blob, &blob::hashed_blob(game::MAGIC, bytes)),
        "plain_blob" => {
            let mut blob = blob::hashed_blob(blob::PLAIN_MARK, bytes);
            read(plain_kind, Format::Blob, &blob);
            blob[4] = blob::PLAIN_VERSION as u8;
            read(plain_kind, Format::Blob, &blob)
        }
        "loose_json" => json::assert_agrees_with_strict(bytes),
        "game_json" => {
            for root in [game::Root::Level, game::Root::Metadata] {
                game::assert_readers_agree(bytes, root);
            }
            read(bullet_hero, Format::Json, bytes)
        }
        "other_json" => kinds::all().skip(1).for_each(|kind| read(kind, Format::Json, bytes)),
        "json_index" => json::assert_scan_agrees(bytes),
        "mend" => mend(bytes),
        "salvage" => kinds::all().filter(|kind| kind.layout.has(Role::Level)).for_each(|kind| salvage(kind, bytes)),
        "snapshot_name" => snapshot_name(&String::from_utf8_lossy(bytes)),
        "manifest" => manifest(bytes),
        "journal" => journal(bytes),
        "version" => version(bytes),
        _ => panic!("there is no target {target}"),
    }
}

fn read(kind: &'static Kind, format: Format, bytes: &[u8]) {
    kind.codec.claim(bytes);
    for role in [Role::Level, Role::Metadata] {
        let Ok(content) = kind.read(role, format, bytes.into()) else { continue };
        let formats: &[Format] = if content.obstacle().is_none() { &Format::ALL } else { &[] };
        for &other in formats {
            let again = kind.read(role, other, content.to_bytes(other, Style::Compact).into());
            assert!(again.expect("what was written reads").same_as(&content), "{other} changed a value");
        }
        let content = std::sync::Arc::new(content);
        assert!(kind.compare(role, &content, &content).is_empty());
        if let Some((bytes, _)) = kind.put_right(&content, PutRight::Both) {
            kind.read(role, Format::Json, bytes.into()).expect("what was put right reads");
        }
        describe(kind, role, std::sync::Arc::into_inner(content).expect("nothing else holds it"));
    }
}

/// All that a kind makes of a document that loads.
fn describe(kind: &'static Kind, role: Role, content: Content) {
    if role == Role::Metadata {
        kind.card(&content);
    } else {
        kind.facts(&content);
    }
    if let Some(checks) = kind.checks {
        checks.correction(&content);
    }
    let file = DocumentFile { content: Some(content.into()), ..DocumentFile::new("level".into(), Format::Json, false) };
    let as_data = ["data/a.room.json", "a.obj.json", "a.sprite.json", "a.tileset.json", "data/list.json"]
        .map(|file| (Role::Data, Some(file.into())));
    let document =
        |(role, within)| Document { role, within, homes: Vec::new(), files: vec![file.clone()], conflicts: Vec::new() };
    let documents = [(Role::Level, None), (Role::Metadata, None)].into_iter().chain(as_data).map(document).collect();
    let nowhere = kinds::read(&Site::empty(Path::new("nowhere")), Depth::Card, kinds::fallback).reading;
    let reading = Reading { layout: &kind.layout, documents, ..nowhere };
    if let Some(checks) = kind.checks {
        checks.inspect(&reading);
    }
    if let Some(publishing) = kind.publishing {
        publishing.hindrances(&reading, Audience::Strict, Default::default());
    }
    if let Some(needed) = kind.needed_files {
        needed.needs(&reading);
    }
    // A picture in a map is the image crate's to decode.
    if kind.map_forms.is_none() {
        cover::of_scene(kind, &reading);
    }
}

fn mend(bytes: &[u8]) {
    if let Some(mended) = json::mend::mend(bytes) {
        assert!(json::well_formed(bytes).is_err(), "a sound document was changed");
        json::well_formed(&mended.bytes).expect("what was mended is well formed");
    }
    for kind in kinds::all() {
        kind.mend(Role::Level, bytes, None);
        kind.mend(Role::Level, bytes, Some(encoding_rs::SHIFT_JIS));
    }
}

fn salvage(kind: &Kind, bytes: &[u8]) {
    for role in [Role::Level, Role::Metadata] {
        kind.id_in_unread(bytes);
        // A repair reads the result, and offers it only if it loads.
        kind.salvage(role, bytes, None).map(|salvaged| kind.read(role, Format::Json, salvaged.json.into()));
    }
}

fn snapshot_name(name: &str) {
    assert!(times::parse_exact(name).is_none_or(|exact| exact.format("%Y-%m-%d_%H-%M-%S").to_string() == name));
    for time in times::parse_exact(name).into_iter().chain(times::parse_loose(name).map(|(time, _)| time)) {
        let clock = crate::base::clock::Clock::default();
        for time in times::resolve(&[(time, Path::new("."))], clock) {
            drop((clock.age(time), clock.rfc3339(time)));
        }
    }
    let escaped = names::escape(name.as_ref());
    assert!(names::unescape(&escaped) == name && !escaped.contains(['/', '\\']) && !escaped.starts_with('.'));
}

fn stays_inside(path: &crate::disk::StoredPath) {
    assert!(
        path.as_path().components().all(|part| matches!(part, std::path::Component::Normal(_))),
        "{path} leads out"
    );
}

fn manifest(bytes: &[u8]) {
    let Ok(manifest) = Manifest::parse(bytes, "manifest") else { return };
    for entry in &manifest.entries {
        stays_inside(&entry.path);
    }
    Manifest::parse(&serde_json::to_vec(&manifest).expect("plain data"), "manifest").expect("what was written reads");
}

fn journal(bytes: &[u8]) {
    let Ok(record) = Record::parse(bytes, Path::new("record")) else { return };
    stays_inside(&record.level);
    crate::base::clock::Clock::default().date_and_time(record.time);
    Record::parse(&serde_json::to_vec(&record).expect("plain data"), Path::new("record"))
        .expect("what was written reads");
}

/// The input stands in turn for a file's name, a whole file, a frame, and what a frame unpacks to.
fn version(bytes: &[u8]) {
    const LIMIT: u64 = 1 << 20;
    if let Some(name) = Name::parse(&String::from_utf8_lossy(bytes)) {
        assert_eq!(Name::parse(&name.to_string()).as_ref(), Some(&name));
        drop((name.id(), crate::base::clock::Clock::default().date_and_time(name.time)));
    }
    let frame = file::split(bytes).map_or(bytes, |(frame, _)| frame);
    let mut tars = vec![bytes.to_vec()];
    for base in [None, Some(bytes)] {
        let mut tar = Vec::new();
        if delta::unpack(frame, base, LIMIT, &mut tar).is_ok() {
            assert!(tar.len() as u64 <= LIMIT);
            tars.push(tar);
        }
    }
    for bundle in tars.into_iter().filter_map(|tar| Bundle::parse(tar).ok()) {
        for (path, _) in bundle.files() {
            stays_inside(path);
        }
        for kind in kinds::all() {
            bundle.autosaved_hash(&kind.layout);
        }
    }
    let (base, content) = bytes.split_at(bytes.len() / 2);
    let packed = delta::pack(content, Some(base), delta::Effort::Quick).expect("any bytes can be packed");
    let mut again = Vec::new();
    delta::unpack(&packed, Some(base), LIMIT, &mut again).expect("what was packed unpacks");
    assert!(again == content);
}

#[test]
fn every_input_that_once_broke_a_target_passes() {
    let finds = crate::testing::files::contents(&crate::testing::files::in_project("tests/data/fuzz"));
    assert!(!finds.is_empty());
    for (name, bytes) in &finds {
        if let Some(((target, _), bytes)) = name.split_once('/').zip(bytes.as_ref()) {
            run(target, bytes);
        }
    }
}
