//! The screens that hold two states against each other: differences, conflicts and duplicates.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line as Row;
use ratatui::widgets::Clear;

use super::bars::{Hint, hint, hint_as};
use super::parts::{self, Pane, cell, put, span, take_rows};
use crate::base::clock::Clock;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::level::parts::Prefer;
use crate::present::changes as words;
use crate::query::duplicates::Relation;
use crate::tui::cursor::{Cursor, Scroll};
use crate::tui::dialog::{Changes, Conflicts, Twins};
use crate::tui::keys::Action;

/// Draws the rows around the cursor. Each has a sign, a text that takes what room is left, and something on the right.
fn list(frame: &mut Frame, area: Rect, cursor: &Cursor, length: usize, row: impl Fn(usize) -> (Line, String)) {
    let drawn = |at: usize| {
        let (line, aside) = row(at);
        let room = usize::from(area.width).saturating_sub(1 + text::width(&line.lead) + text::width(&aside));
        let row = Row::from(vec![
            span(Tone::Accent, if at == cursor.at { ">" } else { " " }),
            span(line.tone, &line.lead),
            cell(Tone::Plain, &line.text, room),
            span(Tone::Faint, aside),
        ]);
        if at == cursor.at { parts::selected(row, true) } else { row }
    };
    put(frame, area, cursor.window(area, length).map(drawn));
}

/// A list as tall as it needs, up to a third, and what is below it.
fn split(frame: &mut Frame, body: Rect, rows: usize) -> [Rect; 2] {
    frame.render_widget(Clear, body);
    let height = (rows + 2).min(usize::from(body.height) * 2 / 5) as u16;
    Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(body)
}

/// One of two columns.
struct Column {
    title: String,
    has_focus: bool,
    lines: Vec<Line>,
}

/// Says whether there is more than fits.
fn side_by_side(frame: &mut Frame, area: Rect, columns: [Column; 2], scroll: &Scroll) -> bool {
    const MOST: usize = 2000;
    let areas: [Rect; 2] = Layout::horizontal([Constraint::Fill(1); 2]).areas(area);
    let rows =
        columns.each_ref().map(|own| parts::wrapped(&own.lines[..own.lines.len().min(MOST)], areas[0].width - 4));
    let longest = rows[0].len().max(rows[1].len());
    let window = scroll.window(usize::from(area.height).saturating_sub(2), longest);
    for ((column, area), rows) in columns.iter().zip(areas).zip(rows) {
        let remark =
            if rows.len() > window.end { format!("↓ {} more", rows.len() - window.end) } else { String::new() };
        let inside = parts::pane(
            frame,
            area,
            Pane { title: &column.title, remark: &remark, has_focus: column.has_focus, padding: 1 },
        );
        put(frame, inside, rows.into_iter().skip(window.start));
    }
    window.len() < longest
}

pub fn changes(frame: &mut Frame, body: Rect, changes: &Changes) -> Vec<Hint> {
    frame.render_widget(Clear, body);
    let current = changes.rows.get(changes.cursor.at).filter(|_| changes.shows_values);
    let below = if current.is_some() { body.height / 2 } else { 0 };
    let [top, below] = Layout::vertical([Constraint::Fill(1), Constraint::Length(below)]).areas(body);
    let remark = match changes.marks.len() {
        0 => format!("{} of {}", (changes.cursor.at + 1).min(changes.rows.len()), text::number(changes.rows.len())),
        marked => format!("{} marked", text::number(marked)),
    };
    let mut inside =
        parts::pane(frame, top, Pane { title: &changes.title, remark: &remark, has_focus: true, padding: 0 });
    let headline = parts::wrapped(&[Line::led(Tone::Strong, " ", text::sentence(&changes.headline))], inside.width);
    put(frame, take_rows(&mut inside, headline.len().min(2) as u16), headline);
    list(frame, inside, &changes.cursor, changes.rows.len(), |at| {
        let row = &changes.rows[at];
        let lead = format!("{}{} ", if changes.marks.contains(&at) { "*" } else { " " }, row.change.sign());
        let aside = if row.own_id.is_some() && !row.name.is_empty() {
            format!(" {} ", text::clip(&row.reference(), 24))
        } else {
            String::new()
        };
        (Line::led(words::tone(row.change), lead, row.says()), aside)
    });
    if let Some(row) = current {
        let inside = parts::pane(
            frame,
            below,
            Pane { title: "Raw values", remark: &row.reference(), has_focus: false, padding: 1 },
        );
        // Each value gets its share of the room.
        let count =
            row.values.iter().map(|one| usize::from(one.old.is_some()) + usize::from(one.new.is_some())).sum::<usize>();
        let share = (usize::from(inside.height) / count.max(1)).max(1) * usize::from(inside.width).saturating_sub(2);
        let mut lines = words::values(row, share.saturating_sub(20).max(20));
        for line in &mut lines {
            line.lead = line.lead.trim_start().to_owned();
        }
        put(frame, inside, parts::wrapped(&lines, inside.width));
    }
    let mut hints = Vec::new();
    if changes.can_take_back() {
        hints.extend([
            hint_as(Action::Restore, "take back"),
            hint(Action::Mark),
            hint_as(Action::MarkAll, "all removed"),
        ]);
    }
    hints.extend([
        hint(Action::Values),
        hint(Action::Help),
        hint_as(Action::Back, if changes.marks.is_empty() { "back" } else { "unmark" }),
    ]);
    hints
}

pub fn conflicts(frame: &mut Frame, body: Rect, conflicts: &Conflicts) -> Vec<Hint> {
    let [top, mut below] = split(frame, body, conflicts.all.len());
    let title = format!("{}: {}", conflicts.title(), text::count(conflicts.all.len(), "conflict"));
    let remark = match conflicts.open() {
        0 => "each has a choice".to_owned(),
        open => format!("{} to choose", text::number(open)),
    };
    let inside = parts::pane(frame, top, Pane { title: &title, remark: &remark, has_focus: true, padding: 0 });
    list(frame, inside, &conflicts.cursor, conflicts.all.len(), |at| {
        let (tone, lead) = match conflicts.all[at].chosen {
            None => (Tone::Bad, " ?       "),
            Some(Prefer::Theirs) => (Tone::Good, " theirs  "),
            Some(_) => (Tone::Good, " mine    "),
        };
        (Line::led(tone, lead, &conflicts.all[at].says), String::new())
    });
    let conflict = &conflicts.all[conflicts.cursor.at];
    let before = conflict.base.as_ref().filter(|base| base.len() <= 36).map(|base| format!(", which was {base}"));
    let place = [&conflict.file, &conflict.place]
        .into_iter()
        .filter(|part| !part.is_empty())
        .cloned()
        .collect::<Vec<_>>()
        .join(": ");
    let about = [format!("{place}{}", before.unwrap_or_default()), conflicts.about.clone()];
    let width = usize::from(below.width) - 2;
    put(
        frame,
        take_rows(&mut below, 2),
        about.map(|text| Row::from(span(Tone::Faint, format!(" {}", text::clip(&text, width))))),
    );
    let sides = [&conflict.mine, &conflict.theirs].map(|value| words::side(value.as_deref()));
    // The first lines that differ may lie far down.
    let same = sides[0].iter().zip(&sides[1]).take_while(|(mine, theirs)| mine == theirs).count();
    let skipped = same.saturating_sub(3);
    let column = |side: Prefer, title: &str, own: &[String], other: &[String]| {
        let other: std::collections::HashSet<_> = other.iter().collect();
        let line = |text: &String| {
            let indent = &text[..text.len() - text.trim_start_matches(' ').len()];
            Line::led(
                if other.contains(text) { Tone::Faint } else { Tone::Warning },
                &indent[..indent.len().min(16)],
                text.trim_start(),
            )
        };
        let cut = (skipped > 0).then(|| Line::new(Tone::Faint, "…"));
        let has_focus = conflict.chosen == Some(side);
        let title = format!("{title}{}", if has_focus { " ✓" } else { "" });
        Column { title, has_focus, lines: cut.into_iter().chain(own[skipped..].iter().map(line)).collect() }
    };
    let columns = [
        column(Prefer::Mine, "← Mine", &sides[0], &sides[1]),
        column(Prefer::Theirs, "Theirs →", &sides[1], &sides[0]),
    ];
    let is_long = side_by_side(frame, below, columns, &conflicts.scroll);
    let mut hints = Vec::new();
    if conflicts.open() == 0 {
        hints.push(hint_as(Action::Accept, "show the plan"));
    }
    hints.extend([Prefer::Mine, Prefer::Theirs].map(|side| hint(Action::Choose(side))));
    if conflicts.open() > 1 {
        hints.extend([Prefer::Mine, Prefer::Theirs].map(|side| hint(Action::ChooseAll(side))));
    }
    if is_long {
        hints.push(("PgDn", "scroll"));
    }
    hints.extend([hint(Action::Help), hint_as(Action::Back, "cancel")]);
    hints
}

pub fn twins(frame: &mut Frame, body: Rect, twins: &Twins, clock: Clock) -> Vec<Hint> {
    let [top, mut below] = split(frame, body, twins.pairs.len());
    let remark = format!("{} of {}", twins.cursor.at + 1, text::count(twins.pairs.len(), "pair"));
    let inside = parts::pane(frame, top, Pane { title: "Duplicates", remark: &remark, has_focus: true, padding: 0 });
    list(frame, inside, &twins.cursor, twins.pairs.len(), |at| {
        let (relation, [newer, older]) = twins.pair(at);
        let (tone, lead) =
            if relation == Relation::Same { (Tone::Good, " same  ") } else { (Tone::Warning, " near  ") };
        let names = if newer.name == older.name { [&newer.folder, &older.folder] } else { [&newer.name, &older.name] };
        (Line::led(tone, lead, format!("{}  and  {}", names[0], names[1])), String::new())
    });
    if let Some(unread) = words::unread(&twins.found) {
        let text = text::clip(&unread.text, usize::from(below.width) - 4);
        put(frame, take_rows(&mut below, 1), [Row::from(vec![span(unread.tone, " ! "), span(Tone::Plain, text)])]);
    }
    let (_, members) = twins.pair(twins.cursor.at);
    let column = |side: usize| {
        let member = members[side];
        let is_newer = member.modified > members[1 - side].modified;
        let saved = member
            .modified
            .map(|time| format!("Saved {}{}", clock.age(time), if is_newer { ": the newer" } else { "" }));
        let mut lines = vec![
            Line::new(Tone::Faint, &member.folder),
            Line::new(if is_newer { Tone::Accent } else { Tone::Plain }, saved.unwrap_or_default()),
            Line::blank(),
        ];
        match twins.only_in_each.as_ref().map(|each| &each[side]) {
            None => lines.push(Line::new(Tone::Faint, "Comparing…")),
            Some(own) if own.is_empty() => lines.push(Line::new(Tone::Plain, "No part or file is only here.")),
            Some(own) => {
                lines.push(Line::new(Tone::Strong, "Only here:"));
                lines.extend(own.iter().take(2000).cloned());
            }
        }
        Column { title: member.name.clone(), has_focus: false, lines }
    };
    let is_long = side_by_side(frame, below, [column(0), column(1)], &twins.scroll);
    let mut hints = vec![("↑↓", "pair"), hint_as(Action::Open, "go to the older"), hint(Action::Merge)];
    if is_long {
        hints.push(("PgDn", "scroll"));
    }
    hints.extend([hint(Action::Help), hint(Action::Back)]);
    hints
}
