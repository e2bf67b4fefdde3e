//! The game's rules for single values, shapes, beats and media.

use super::codec::{self, Bound, Breach, Document, Limit, Node, Offence};
use super::media::Media;
use super::objects::quoted_name;
use super::tally::Tally;
use crate::base::text;
use crate::level::{Code, Remedy};

/// `whole` is what to call the document, for a value that lies in nothing with a name.
pub fn check_limits(document: &Document, whole: &str, tally: &mut Tally) {
    for (number, Breach { offence, count, within }) in codec::breaches(document).into_iter().enumerate() {
        let (code, what) = match offence {
            Offence::NotFinite => (Code::BadValue, "has a number that is not finite".into()),
            Offence::TwoKeys(frame) => (Code::BadValue, format!("has two keys on frame {frame} of one track")),
            Offence::Beyond(limit, value) => beyond(limit, value),
        };
        let own_frame = if let (Offence::TwoKeys(frame), []) = (offence, &within[..]) { Some(frame) } else { None };
        let cause = || format!("{} {what}", subject(&within).unwrap_or_else(|| whole.to_owned()));
        tally.add(code, &format!("{whole} {number}"), own_frame.or(frame(&within)), cause).count = count;
    }
}

fn beyond(Limit { bound, noun }: &Limit, value: f64) -> (Code, String) {
    let whole = text::number(value as usize);
    // The shortest spelling of an `f32` is the one that the maker typed.
    let shown = if value.fract() == 0.0 && value.abs() < 1e10 { value.to_string() } else { (value as f32).to_string() };
    match bound {
        Bound::Range(low, high) => (Code::BadValue, format!("has a {noun} of {shown}, outside {low} to {high}")),
        Bound::Choices(_) => (Code::BadValue, format!("has the {noun} {shown}, which the game does not know")),
        Bound::Count(most) => {
            (Code::OverLimit, format!("has {whole} {noun}, over the limit of {}", text::number(*most)))
        }
        Bound::Length(most) => {
            (Code::OverLimit, format!("has a {noun} of {whole} characters, over the limit of {}", text::number(*most)))
        }
    }
}

fn subject(within: &[(&'static str, Node)]) -> Option<String> {
    let mut names = Vec::new();
    for &(list, item) in within {
        let id = |key| item.get(key).int().map(|id| id.to_string()).or(item.get(key).guid().map(|id| id.to_string()));
        let named = if list == "prefabs" { item.get("root") } else { item };
        if let Some((_, noun, key)) = super::scheme::KEYED.iter().find(|(own, ..)| *own == list)
            && let Some(id) = id(key)
        {
            names.push(format!("{noun} {id}{}", quoted_name(named)));
        } else if let "markers" | "checkpoints" | "beats" = list {
            names.push(format!("the {}{}", list.trim_end_matches('s'), quoted_name(item)));
        }
    }
    if names.is_empty() { None } else { Some(names.join(" in ")) }
}

/// Where the outermost thing starts in the song. A prefab and a resource have no such place.
fn frame(within: &[(&'static str, Node)]) -> Option<i64> {
    let (_, outermost) = within.last()?;
    outermost.get("sp").span().map(|(start, _)| start).or(outermost.get("f").int())
}

pub fn check_beats(level: Node, tally: &mut Tally) {
    let beats = level.get("game").get("events").get("beats");
    let mut beats: Vec<_> = beats.items().filter_map(|beat| Some((beat.get("sp").span()?, beat))).collect();
    beats.sort_by_key(|(span, _)| *span);
    let mut end = i64::MIN;
    for ((start, duration), beat) in beats {
        if start < end {
            let cause = || format!("the beat{} overlaps the one before it", quoted_name(beat));
            tally.add(Code::BadValue, "beats overlap", Some(start), cause);
        }
        end = end.max(start + duration);
    }
}

pub fn check_shape(shape: Node, tally: &mut Tally) {
    const MOST_TRIANGLES: usize = 128;
    let Some(id) = shape.get("shid").guid() else { return };
    let name = || format!("shape {id}{}", quoted_name(shape));
    let (corners, indexes) = (shape.get("vts").len(), shape.get("idxs"));
    if let Some(index) = indexes.ints().find(|index| !(0..corners as i64).contains(index)) {
        let cause = || format!("{} has the index {index}, but {}", name(), text::count(corners, "corner"));
        tally.add(Code::BadValue, "shape index", None, cause);
    }
    let triangles = indexes.len() / 3;
    if !indexes.len().is_multiple_of(3) {
        tally.add(Code::BadValue, "part of a triangle", None, || {
            format!("{} has a triangle with a corner missing", name())
        });
    } else if !(1..=MOST_TRIANGLES).contains(&triangles) {
        let cause = || format!("{} has {triangles} triangles, outside 1 to {MOST_TRIANGLES}", name());
        tally.add(Code::BadValue, "triangles", None, cause);
    }
}

pub fn check_media(media: &Media, tally: &mut Tally) {
    let endings = media.media_type.endings();
    for file in media.sources().filter_map(|source| source.file_name()) {
        let ending = file.rsplit_once('.').map(|(_, ending)| ending.to_lowercase()).unwrap_or_default();
        if !endings.contains(&ending.as_str()) {
            let cause = || format!("{} is {file}, but the game loads only {}", media.name(), endings.join(", "));
            let finding = tally.add(Code::MediaFormat, &format!("{} {ending}", media.media_type.noun()), None, cause);
            finding.remedy = Remedy::Advice("Convert the file, and choose it again in the game.");
        }
    }
}
