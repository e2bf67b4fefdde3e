//! All the checks of a level that loads.

use super::codec::Document;
use super::content::as_game;
use super::media::Media;
use super::tally::Tally;
use super::{counters, graph, level, objects, rules, weight};
use crate::level::{Finding, Inspection, Reading, Remedy, Role};

pub fn inspect(own: &Reading) -> Inspection {
    let document = |role| as_game(own.content(role)?);
    let mut inspection = document(Role::Level).map(of_level).unwrap_or_default();
    if let (Some(metadata), Some(file)) = (document(Role::Metadata), own.file(Role::Metadata)) {
        let mut tally = Tally::of(metadata.root());
        rules::check_limits(metadata, "the metadata", &mut tally);
        for finding in tally.findings() {
            inspection.faults.push(Finding { file: file.name(), remedy: Remedy::EditMetadata, ..finding });
        }
    }
    inspection
}

fn of_level(document: &Document) -> Inspection {
    let root = document.root();
    let resources = root.get("resources");
    let scopes = objects::scopes(root);
    let mut tally = Tally::of(root);
    let prefab_order = graph::check(root, &scopes, &mut tally);
    counters::check(&scopes, &mut tally);
    rules::check_limits(document, "the level", &mut tally);
    rules::check_beats(root, &mut tally);
    for shape in resources.get("shapes").items() {
        rules::check_shape(shape, &mut tally);
    }
    for media in Media::all_in(resources) {
        rules::check_media(&media, &mut tally);
    }
    let peak = weight::peak(&scopes, &prefab_order, root.get("settings").get("fdur").int().unwrap_or(i64::MAX));
    Inspection {
        summary: if peak.shapes > 0 { vec![peak.describe(&tally.time(peak.frame))] } else { Vec::new() },
        peak_shapes: Some(peak.shapes as u64),
        activity: level::activity(root, &scopes[0].objects),
        faults: tally.findings(),
        ..Inspection::default()
    }
}
