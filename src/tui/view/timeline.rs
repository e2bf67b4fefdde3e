//! The timeline: the chart, the sittings, and what changed at the cursor.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line as Row;

use super::bars::{Hint, hint, hint_as};
use super::chart;
use super::parts::{self, Pane, cell, put, span};
use crate::base::clock::Clock;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::history::Snapshot;
use crate::library::Target;
use crate::present::versions as words;
use crate::query::course::Course;
use crate::query::sittings;
use crate::tui::app::App;
use crate::tui::dialog::{Entry, Timeline};
use crate::tui::keys::Action;

pub fn hints(timeline: &Timeline) -> Vec<Hint> {
    let mut hints = Vec::new();
    if timeline.version().is_some() {
        let is_on_a_sitting = matches!(timeline.entries[timeline.cursor.at], Entry::Sitting(_));
        let fold = if is_on_a_sitting { hint_as(Action::Unfold, "saves") } else { hint_as(Action::Fold, "sittings") };
        hints.extend([
            hint(Action::Restore),
            fold,
            hint(Action::Parts),
            hint(Action::OpenAsCopy),
            hint(Action::Label),
            hint_as(Action::Mark, "compare"),
        ]);
        if timeline.course.as_ref().is_some_and(|course| !course.drops.is_empty()) {
            hints.push(hint(Action::BeforeDrop));
        }
        hints.push(hint(Action::AllDifferences));
    }
    hints.extend([hint(Action::Help), hint_as(Action::Back, if timeline.mark.is_some() { "unmark" } else { "back" })]);
    hints
}

pub fn draw(frame: &mut Frame, body: Rect, timeline: &Timeline, app: &App) {
    let deleted = if matches!(timeline.target, Target::Gone(_)) { " (deleted)" } else { "" };
    let title = format!("Timeline of {}{deleted}", timeline.name);
    let (Some(course), Some(current)) = (&timeline.course, timeline.saves()) else {
        let inside = parts::pane(frame, body, Pane { title: &title, remark: "", has_focus: true, padding: 1 });
        let none =
            "No version has been kept yet. While autosave is on, every save gets one; in the list, a keeps one now.";
        let message = if timeline.course.is_some() { none } else { "Reading…" };
        return put(frame, inside, parts::wrapped(&[Line::new(Tone::Faint, message)], inside.width));
    };
    let [top, below] =
        Layout::vertical([Constraint::Length((body.height * 3 / 8).clamp(6, 14)), Constraint::Fill(1)]).areas(body);
    let remark =
        format!("{} in {}", text::count(course.versions.len(), "save"), text::count(course.sittings.len(), "sitting"));
    let inside = parts::pane(frame, top, Pane { title: &title, remark: &remark, has_focus: false, padding: 1 });
    chart::draw(frame, inside, course, current, app.clock);
    let list_width = (body.width * 3 / 5).min(80);
    let [left, right] = Layout::horizontal([Constraint::Length(list_width), Constraint::Fill(1)]).areas(below);
    let inside = parts::pane(frame, left, Pane { title: "Sittings", remark: "", has_focus: true, padding: 0 });
    let row = |at: usize| {
        let row = entry(timeline, course, at, inside.width.into(), app.clock);
        if at == timeline.cursor.at { parts::selected(row, true) } else { row }
    };
    put(frame, inside, timeline.cursor.window(inside, timeline.entries.len()).map(row));
    changes(frame, right, timeline, course, app.clock);
}

fn entry(timeline: &Timeline, course: &Course, at: usize, width: usize, clock: Clock) -> Row<'static> {
    let (saves, sign, when, growth) = match timeline.entries[at] {
        Entry::Sitting(sitting) => {
            let sitting = &course.sittings[sitting];
            let sign = if timeline.is_open(sitting.start) { "▾ " } else { "▸ " };
            let when = format!("{}, {}", words::span(sitting, clock), text::count(sitting.saves.len(), "save"));
            (sitting.saves.clone(), sign, when, sitting.growth)
        }
        Entry::Save(index, _) => {
            let version = &course.versions[index];
            let when = format!(
                "{}  {}",
                clock.local(version.time).format("%H:%M:%S"),
                words::holding(version, words::noun(course.kind))
            );
            (
                index..index + 1,
                "    ",
                when,
                course.versions.get(index + 1).and_then(|before| sittings::growth(before, version)),
            )
        }
    };
    let versions = &course.versions[saves.clone()];
    let is_marked = timeline
        .mark
        .as_ref()
        .is_some_and(|mark| (versions[versions.len() - 1].time..=versions[0].time).contains(&mark.time));
    let has_drop = course.first_drop_in(saves).is_some();
    let growth = growth.filter(|&amount| amount != 0).map(|amount| format!("{amount:+}")).unwrap_or_default();
    let growth = format!("{}{growth} ", if has_drop { " ▼" } else { " " });
    let remark = match (versions.iter().find_map(|version| version.label.as_ref()), versions) {
        (Some(label), _) => format!(" ★ {label}"),
        (None, [Snapshot { doubt: Some(doubt), .. }]) => format!(" ? {}", doubt.word()),
        _ => String::new(),
    };
    let room = width.saturating_sub(1 + text::width(sign) + text::width(&growth));
    // A label says more than the count of saves.
    let is_crowded = text::width(&when) + text::width(&remark) > room;
    let when = when.split_once(", ").filter(|_| is_crowded).map_or(&*when, |(span, _)| span);
    let when = text::clip(when, room.saturating_sub(text::width(&remark).min(2)));
    let remark_room = room - text::width(&when);
    Row::from(vec![
        span(
            Tone::Accent,
            if is_marked {
                "*"
            } else if at == timeline.cursor.at {
                ">"
            } else {
                " "
            },
        ),
        span(Tone::Faint, sign),
        span(Tone::Plain, when),
        cell(
            Tone::Warning,
            if remark_room < 6 { remark.get(..remark.ceil_char_boundary(2)).unwrap_or_default() } else { &remark },
            remark_room,
        ),
        span(if has_drop { Tone::Bad } else { Tone::Accent }, growth),
    ])
}

fn changes(frame: &mut Frame, area: Rect, timeline: &Timeline, course: &Course, clock: Clock) {
    let Some(version) = timeline.version() else { return };
    let moment = |version: &Snapshot| {
        format!("{} {}", words::day(version.time, clock), clock.local(version.time).format("%H:%M:%S"))
    };
    let mut lines = vec![Line::new(
        Tone::Plain,
        format!("{}: {}", moment(version), words::holding(version, words::noun(course.kind))),
    )];
    lines.extend(version.label.iter().map(|label| Line::led(Tone::Warning, "★ ", label)));
    lines.extend(version.doubt.map(|doubt| Line::led(Tone::Warning, "? ", text::sentence(doubt.reason()))));
    let title = match (&timeline.mark, timeline.entries[timeline.cursor.at]) {
        (Some(mark), _) if mark.path == version.path => {
            lines.push(Line::led(Tone::Accent, "* ", "Marked. Move to another save to compare the two."));
            "Marked"
        }
        (Some(mark), _) => {
            lines.push(Line::led(Tone::Accent, "* ", format!("{}, older to newer:", moment(mark))));
            "Compared with the mark"
        }
        (None, Entry::Sitting(_)) => "What this sitting changed",
        (None, Entry::Save(..)) => "What this save changed",
    };
    let inside = parts::pane(frame, area, Pane { title, remark: &version.id(), has_focus: false, padding: 1 });
    let differences = timeline.differences.as_ref().map_or(&[][..], |found| &found.lines);
    lines.extend(differences.first().cloned());
    let mut rows = parts::wrapped(&lines, inside.width);
    let short = |line: &Line| {
        let lead = line.lead.trim_start();
        Row::from(vec![
            span(line.tone, lead),
            span(Tone::Plain, text::clip(&line.text, usize::from(inside.width).saturating_sub(lead.len()))),
        ])
    };
    let room = usize::from(inside.height).saturating_sub(rows.len());
    let listed = differences.get(1..).unwrap_or_default();
    let shown = if listed.len() > room { room.saturating_sub(1) } else { listed.len() };
    rows.extend(listed[..shown].iter().map(short));
    if shown < listed.len() {
        rows.push(Row::from(span(Tone::Faint, format!("d shows {} more", text::number(listed.len() - shown)))));
    }
    put(frame, inside, rows);
}
