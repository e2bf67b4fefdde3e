//! The details pane: the cover, the card and the findings of the level under the cursor.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line as Row;

use super::cover;
use super::parts::{self, Pane, put, span, take_rows};
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::level::card::Activity;
use crate::level::finding::Status;
use crate::level::{Remedy, Role, Severity};
use crate::library::Level;
use crate::tui::app::App;
use crate::tui::keys::{self, Action};

/// Gives the room that it leaves for the history.
pub fn draw(frame: &mut Frame, mut area: Rect, app: &App) -> Rect {
    let height = (area.height * 2 / 3).min(26);
    let pane = take_rows(&mut area, height);
    let current = if app.is_loading() { None } else { app.listing.current() };
    let Some(level) = current else {
        parts::pane(frame, pane, Pane { title: "Details", remark: "", has_focus: false, padding: 1 });
        return area;
    };
    let (width, room) = (pane.width - 4, pane.height - 2);
    let picture = app.preview.cover.as_ref().and_then(|cover| cover.as_ref().ok());
    let (cover_width, cover_height) =
        picture.map_or((0, 0), |cover| cover::size_in(&cover.picture, width * 2 / 5, (room * 2 / 5 + 1).min(10)));
    let indent = if picture.is_some() { cover_width + 2 } else { 0 };
    let facts = facts(level, width - indent >= 26);
    let top_height = cover_height.max(facts.len() as u16).min(room);
    let mut rest = parts::wrapped(&below(level, app), width);
    rest.extend(level.inspection.activity.iter().flat_map(|activity| strip(activity, level, width)));
    let is_cut = rest.len() > usize::from(room - top_height);
    if is_cut {
        rest.retain(|row| row.width() > 0);
    }
    // Half a strip says nothing.
    if level.inspection.activity.is_some() && rest.len() > usize::from(room - top_height) {
        rest.truncate(rest.len() - 2);
    }
    let remark = if rest.len() > usize::from(room - top_height) {
        format!("{} shows all", keys::binding(Action::Details).key())
    } else {
        String::new()
    };
    let mut inside =
        parts::pane(frame, pane, Pane { title: &level.shown_name(), remark: &remark, has_focus: false, padding: 1 });
    let top = take_rows(&mut inside, top_height);
    if let Some(picture) = picture {
        cover::draw(frame, Rect { width: cover_width, height: cover_height, ..top }, picture, app);
    }
    let beside = Rect { x: top.x + indent, width: top.width - indent, ..top };
    put(
        frame,
        beside,
        facts.iter().map(|line| Row::from(span(line.tone, text::clip(&line.text, beside.width.into())))),
    );
    put(frame, inside, rest);
    area
}

fn facts(level: &Level, is_wide: bool) -> Vec<Line> {
    let card = level.card();
    let joined = |parts: &[Option<String>]| parts.iter().flatten().cloned().collect::<Vec<_>>().join(" · ");
    let formats = match [Role::Level, Role::Metadata].map(|role| level.format(role)) {
        [Some(level), Some(metadata)] if level != metadata => Some(format!("{level} + {metadata}")),
        _ => None,
    };
    let lines = [
        (Tone::Strong, joined(&[level.seconds().map(text::minutes), card.difficulty.map(|one| one.name.to_owned())])),
        (Tone::Plain, if card.authors.is_empty() { String::new() } else { format!("by {}", card.authors.join(", ")) }),
        (Tone::Accent, card.tags.join(", ")),
        (Tone::Plain, joined(&[level.reading.facts.as_ref().map(|facts| text::count(facts.objects, "object"))])),
        (
            Tone::Faint,
            joined(&[Some(level.kind().name.to_owned()), card.version.as_ref().map(|one| format!("v{one}")), formats]),
        ),
    ];
    let media = match level.size {
        Some(size) if level.kind().layout.has_media() => {
            Some(format!("{} media", text::size(size.saturating_sub(level.documents_size()))))
        }
        _ => None,
    };
    let own = level
        .reading
        .file(Role::Level)
        .and_then(|file| file.stamp)
        .map(|stamp| format!("{} level", text::size(stamp.size)));
    let sizes = [own, media];
    let sizes = if is_wide {
        vec![joined(&sizes), level.last_name().into_owned()]
    } else {
        sizes.into_iter().flatten().collect()
    };
    let sizes = sizes.into_iter().chain(level.place().map(|place| format!("in {place}")));
    let lines = lines.into_iter().chain(sizes.map(|size| (Tone::Faint, size)));
    lines.filter(|(_, text)| !text.is_empty()).map(|(tone, text)| Line::new(tone, text)).collect()
}

/// The findings come first: they are why the user is looking.
fn below(level: &Level, app: &App) -> Vec<Line> {
    const MOST_FINDINGS: usize = 24;
    let mut lines = vec![Line::blank()];
    let key = |action, says: &str| Line::led(Tone::Accent, format!("  {} ", keys::binding(action).key()), says);
    let findings = &level.findings[..level.findings.len().min(MOST_FINDINGS)];
    for (index, finding) in findings.iter().enumerate() {
        let (sign, tone) = finding.severity.sign();
        let cause = if finding.file.is_empty() || !level.kind().layout.has_media() {
            text::sentence(&finding.cause)
        } else {
            format!("{}: {}.", finding.file, finding.cause)
        };
        lines.push(Line::led(tone, format!("{sign} "), cause));
        if findings.get(index + 1).is_some_and(|next| next.remedy == finding.remedy) {
            continue;
        }
        match (&finding.remedy, keys::for_remedy(&finding.remedy), &app.preview.repair) {
            (Remedy::Repair, _, Some(planned)) => lines.push(key(Action::Repair, planned)),
            (Remedy::Advice(advice), ..) => lines.push(Line::led(Tone::Faint, "  ", *advice)),
            (_, way_out, _) => lines.extend(way_out.map(|(action, says)| key(action, says))),
        }
    }
    if !findings.is_empty() {
        lines.push(Line::blank());
    }
    if let Some(Err(reason)) = &app.preview.cover {
        lines.push(Line::led(Tone::Faint, "▧ ", format!("No cover: {reason}.")));
    }
    lines.extend(level.inspection.summary.iter().map(|line| Line::new(Tone::Plain, line)));
    if let Some((verdict, findings)) = &level.inspection.importer {
        let is_sound = level.status() == Status::Ok;
        if is_sound {
            lines.push(Line::led(Tone::Good, "✓ ", "The file is sound."));
        }
        let worst = findings.iter().map(|finding| finding.severity).min().filter(|worst| *worst != Severity::Note);
        let (sign, tone) = worst.map_or(("✓", Tone::Good), Severity::sign);
        lines.push(Line::led(tone, format!("{sign} "), verdict.split_inclusive('.').next().unwrap_or_default()));
    }
    let description = text::clip(&level.card().description, 2000);
    if !description.is_empty() {
        lines.extend([Line::new(Tone::Plain, description), Line::blank()]);
    }
    lines
}

/// How many objects are alive over the level's length, with a mark under each checkpoint.
fn strip(Activity { alive, checkpoints }: &Activity, level: &Level, width: u16) -> [Row<'static>; 2] {
    const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let width = usize::from(width);
    let peak = alive.iter().copied().max().unwrap_or(1).max(1);
    let stretches = |column: usize| {
        column * alive.len() / width..((column + 1) * alive.len() / width).max(column * alive.len() / width + 1)
    };
    let bar = |column| BARS[(alive[stretches(column)].iter().max().unwrap_or(&0) * 8).div_ceil(peak) as usize];
    let mark = |column| if checkpoints.iter().any(|at| stretches(column).contains(at)) { '▲' } else { '─' };
    let end = level.seconds().map(|seconds| format!(" {}", text::minutes(seconds))).unwrap_or_default();
    let axis: String = (0..width.saturating_sub(end.len())).map(mark).chain(end.chars()).collect();
    [span(Tone::Accent, (0..width).map(bar).collect::<String>()), span(Tone::Faint, axis)].map(Row::from)
}
