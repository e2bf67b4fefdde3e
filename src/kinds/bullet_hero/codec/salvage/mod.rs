//! Reads every whole part out of a damaged game document, and builds one that loads.
//!
//! A section (a record with an envelope) announces itself in both formats, so each is looked for
//! on its own, and damage in one does not cost the others.

mod in_blob;
mod in_json;
mod section;
#[cfg(test)]
mod tests;

use super::{Document, Node, Root};
use crate::codec::salvage::Salvaged;
use crate::codec::{Format, json};
use section::{Part, Section};

/// `None` if nothing whole is left, or if the document is of a generation that we do not know.
pub fn salvage(bytes: &[u8], root: Root, snapshot: Option<&Document>) -> Option<Salvaged> {
    let mut report = Salvaged::default();
    let is_blob = match Format::of(bytes) {
        Some(format) => format == Format::Blob,
        None => in_blob::has_sections(bytes),
    };
    let found = if is_blob { in_blob::read(bytes, root, &mut report.lost)? } else { in_json::read(bytes, root)? };
    if !is_blob {
        report.kept_size = Some(found.readable_size());
    }
    let mut json = Vec::with_capacity(bytes.len());
    assemble(&found, "", snapshot.map(Document::root), &mut json, &mut report);
    report.json = if root == Root::Level { with_free_ids(json)? } else { json };
    if report.kept.is_empty() { None } else { Some(report) }
}

/// Writes `section`, and reports its parts by the largest name that is true of all of them.
/// What a maker calls the member `key` of the section that is called `section`.
fn in_words(key: &str, section: &str) -> String {
    match (key, section) {
        ("objs", _) => "the objects".into(),
        ("game", _) => "the objects and events".into(),
        ("events", _) => "the markers, beats and checkpoints".into(),
        ("camera_events", _) => "the camera's keys".into(),
        ("postprocessing_events", _) => "the screen effects".into(),
        ("player_events", _) => "the player's keys".into(),
        ("audio" | "tracks", _) => "the audio tracks".into(),
        ("hints", _) => "the game's own estimates".into(),
        ("settings" | "resources", _) => format!("the {key}"),
        (_, "") => key.to_owned(),
        _ => format!("{key} in {section}"),
    }
}

fn assemble(section: &Section, name: &str, snapshot: Option<Node>, out: &mut Vec<u8>, report: &mut Salvaged) {
    let generation = section.record.domain.map_or(1, |domain| domain.generation);
    out.extend(format!(r#"{{"g":{generation},"v":{{"#).as_bytes());
    let mut own = Salvaged::default();
    for (field, part) in section.record.fields.iter().zip(&section.parts) {
        let name = in_words(field.key, name);
        let in_snapshot =
            snapshot.and_then(|snapshot| snapshot.fields().find(|(key, _)| *key == field.key)).map(|(_, node)| node);
        let start = out.len();
        out.extend(format!("\"{}\":", field.key).as_bytes());
        match (part, in_snapshot) {
            (Part::Section(inner), _) => assemble(inner, &name, in_snapshot, out, &mut own),
            (Part::Whole(value), _) => {
                out.extend(value);
                own.kept.push(name);
            }
            (Part::Items(items, is_all), _) if *is_all || !items.is_empty() => {
                out.push(b'[');
                out.extend(items.join(&b','));
                out.push(b']');
                own.kept.push(if *is_all { name.clone() } else { format!("{} of {name}", items.len()) });
                if !is_all {
                    own.lost.push(format!("the rest of {name}"));
                }
            }
            (_, Some(node)) if !section.is_whole => {
                out.extend(node.json());
                own.filled.push(name);
            }
            _ => {
                out.truncate(start);
                if !section.is_whole {
                    own.lost.push(name);
                }
                continue;
            }
        }
        out.push(b',');
    }
    for member in &section.unknown {
        out.extend(member.iter().chain(b","));
    }
    out.pop_if(|last| *last == b',');
    out.extend(b"}}");
    let lists = [(own.kept, &mut report.kept), (own.filled, &mut report.filled), (own.lost, &mut report.lost)];
    let is_uniform = !name.is_empty() && lists.iter().filter(|(own, _)| !own.is_empty()).count() == 1;
    for (own, all) in lists.into_iter().filter(|(own, _)| !own.is_empty()) {
        all.extend(if is_uniform { vec![name.to_owned()] } else { own });
    }
}

/// Raises the id counters past every id in use. Settings that were lost, or came from an older
/// snapshot, would otherwise make the game hand out ids that salvaged objects have.
fn with_free_ids(mut json: Vec<u8>) -> Option<Vec<u8>> {
    const LEAD: &[u8] = br#"{"g":1,"v":{"#;
    const KEY: &[u8] = br#""settings":"#;
    let level = Document::read(&json, Format::Json, Root::Level).ok()?;
    for (counter, section, list, id) in [("idctr", "game", "objs", "id"), ("aidctr", "audio", "tracks", "aid")] {
        let highest = level.root().get(section).get(list).items().filter_map(|item| item.get(id).int()).max();
        let next = level.root().get("settings").get(counter).int();
        if let Some(highest) = highest.filter(|&highest| Some(highest) >= next && highest < i32::MAX.into()) {
            // The settings come first, so the rest of a large level need not be walked.
            let start = LEAD.len();
            if !json[start..].starts_with(KEY) {
                json.splice(start..start, [KEY, br#"{"g":1,"v":{}},"#].concat());
            }
            let start = start + KEY.len();
            let end = start + json::children(&json[start..]).last()?.value.end + 1;
            let raised = json::splice(&json[start..end], &["v", counter], &(highest + 1).to_string())?;
            json.splice(start..end, raised);
        }
    }
    Some(json)
}
