//! The dialogs.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line as Row;

use super::bars::{self, Hint, hint, hint_as};
use super::form::{self, Framing};
use super::parts::{self, cell, put, span, take_rows};
use super::popup::{open, room, scrolled, text_rows};
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::tui::app::App;
use crate::tui::dialog::{Asked, Dialog, Ordering, Picker, PlanDialog, Prompt};
use crate::tui::field::Field;
use crate::tui::keys::Action;

/// Gives the keys that work in it.
pub fn draw(frame: &mut Frame, body: Rect, app: &App, dialog: &Dialog) -> Vec<Hint> {
    match dialog {
        Dialog::Tagging(form) => {
            let title = format!("Edit {}", app.listing.subject());
            let hints =
                form::draw(frame, body, form, Framing { title: &title, state: "", problem: None, has_focus: true });
            vec![hints[0], hint_as(Action::Finish, "show the plan"), hint(Action::Cancel)]
        }
        Dialog::Prompt(dialog) => prompt(frame, body, dialog),
        Dialog::Viewer(viewer) => super::viewer::draw(frame, body, viewer, app),
        Dialog::Timeline(open) => super::timeline::hints(open),
        Dialog::Changes(changes) => super::combining::changes(frame, body, changes),
        Dialog::Conflicts(conflicts) => super::combining::conflicts(frame, body, conflicts),
        Dialog::Twins(twins) => super::combining::twins(frame, body, twins, app.clock),
        Dialog::Ordering(dialog) => ordering(frame, body, dialog),
        Dialog::Help(help) => super::help::draw(frame, body, help),
        Dialog::Plan(dialog) => plan(frame, body, dialog),
        Dialog::Picker(dialog) => picker(frame, body, dialog, app),
        Dialog::Pager(pager) => {
            let rows = text_rows(&pager.lines, room(body));
            let inside = open(frame, body, &pager.title, rows.len(), "");
            let is_long = scrolled(frame, inside, rows, &pager.scroll);
            let close = hint_as(Action::Cancel, "close");
            if is_long { vec![("↑↓", "scroll"), close] } else { vec![close] }
        }
    }
}

fn plan(frame: &mut Frame, body: Rect, dialog: &PlanDialog) -> Vec<Hint> {
    let (width, groups) = (room(body), dialog.groups());
    let mut head = Vec::new();
    for (index, group) in groups.iter().enumerate() {
        head.push(Line::new(
            if index == dialog.group { Tone::Strong } else { Tone::Faint },
            format!("{}:", group.title),
        ));
        let widest = group.options.iter().map(|(word, _)| word.len()).max().unwrap_or(0);
        for (at, (word, meaning)) in group.options.iter().enumerate() {
            let (tone, dot) = if Some(at) == group.picked { (Tone::Accent, "•") } else { (Tone::Faint, " ") };
            head.push(Line::led(tone, format!(" ({dot}) {word:widest$}  "), meaning));
        }
        head.push(Line::blank());
    }
    let head = parts::wrapped(&head, width);
    let is_undecided = groups.iter().any(|group| group.picked.is_none());
    let rows = match (&dialog.outcome, &dialog.planning) {
        (Some(Ok(_)), _) if is_undecided && !dialog.can_run() => {
            text_rows(&[Line::led(Tone::Warning, "! ", "No source is safe to take unasked. Pick one with ↓.")], width)
        }
        (Some(Ok(planned)), _) => text_rows(&planned.lines, width),
        (Some(Err(error)), _) if dialog.field.as_ref().is_some_and(|(_, field)| field.value().is_empty()) => {
            text_rows(&[Line::new(Tone::Faint, error)], width)
        }
        (Some(Err(error)), _) => text_rows(&[Line::led(Tone::Bad, "✗ ", error)], width),
        (None, planning) => {
            let fraction = planning.as_ref().map_or(0.0, |ticket| ticket.progress().fraction());
            vec![Row::from([vec![span(Tone::Faint, "Planning ")], bars::bar(fraction)].concat())]
        }
    };
    let field_height = if dialog.field.is_some() { 2 } else { 0 };
    let remark = match (dialog.can_run(), dialog.holds_conflicts_back()) {
        (true, _) => "Enter accepts · Esc cancels",
        (false, true) => "Enter settles the conflicts · Esc cancels",
        (false, false) => "Esc closes",
    };
    let mut inside = open(frame, body, &dialog.title, usize::from(field_height) + head.len() + rows.len(), remark);
    if let Some((label, field)) = &dialog.field {
        parts::field(frame, take_rows(&mut inside, field_height), &format!("{label}: "), field);
    }
    put(frame, take_rows(&mut inside, head.len() as u16), head);
    let is_long = scrolled(frame, inside, rows, &dialog.scroll);
    let mut hints = Vec::new();
    if dialog.can_run() {
        hints.push(hint(Action::Accept));
    }
    hints.push(hint(Action::Cancel));
    if !groups.is_empty() {
        hints.push(("↑↓", "choose"));
    }
    if groups.len() > 1 {
        hints.push(hint_as(Action::NextChoice, "other document"));
    }
    if is_long {
        hints.push((if groups.is_empty() { "↑↓" } else { "PgDn" }, "scroll"));
    }
    hints
}

fn ordering(frame: &mut Frame, body: Rect, ordering: &Ordering) -> Vec<Hint> {
    let count = ordering.mods.loaded.len();
    let remark = if ordering.is_changed() { "Enter saves · Esc cancels" } else { "Esc closes" };
    let mut inside = open(frame, body, "Load order: the top one wins", body.height.into(), remark);
    let height = count.min(usize::from(inside.height) / 2) as u16;
    let list = take_rows(&mut inside, height);
    let row = |row: usize| {
        let level = &ordering.mods.loaded[ordering.in_row(row)];
        let is_current = row == ordering.cursor.at;
        let lock = if level.read_only.is_some() { "  (read-only)" } else { "" };
        let label = format!("{} {:2}. {}{lock}", if is_current { ">" } else { " " }, row + 1, level.name());
        let row = Row::from(cell(Tone::Plain, &label, list.width.into()));
        if is_current { parts::selected(row, true) } else { row }
    };
    put(frame, list, ordering.cursor.window(list, count).map(row));
    take_rows(&mut inside, 1);
    let is_long = scrolled(frame, inside, text_rows(&ordering.conflicts(), room(body)), &ordering.scroll);
    let mut hints =
        vec![("+ -", "move it"), ("↑↓", "other mod"), hint_as(Action::Accept, "save"), hint(Action::Cancel)];
    if is_long {
        hints.push(("PgDn", "scroll"));
    }
    hints
}

fn prompt(frame: &mut Frame, body: Rect, prompt: &Prompt) -> Vec<Hint> {
    const NAMES: usize = 8;
    let about = parts::wrapped(std::slice::from_ref(&prompt.about), room(body));
    let mut inside =
        open(frame, body, &prompt.title, about.len() + if prompt.is_password() { 2 } else { 3 + NAMES }, "");
    put(frame, take_rows(&mut inside, about.len() as u16 + 1), about);
    if prompt.is_password() {
        parts::field(frame, inside, "Password: ", &Field::new("•".repeat(prompt.field.value().chars().count())));
        return vec![hint(Action::Accept), hint(Action::Cancel)];
    }
    parts::field(frame, take_rows(&mut inside, 2), "Path: ", &prompt.field);
    put(
        frame,
        inside,
        prompt
            .completions()
            .unwrap_or_default()
            .iter()
            .map(|name| Row::from(span(Tone::Faint, format!("      {name}")))),
    );
    let next = if matches!(prompt.asked, Asked::PathToOpen) { "open" } else { "show the plan" };
    vec![hint_as(Action::NextChoice, "complete"), hint_as(Action::Accept, next), hint(Action::Cancel)]
}

fn picker(frame: &mut Frame, body: Rect, picker: &Picker, app: &App) -> Vec<Hint> {
    let question = parts::wrapped(&picker.question, room(body));
    let head_height = question.len().max(1) + 1;
    let mut inside = open(frame, body, &picker.title, head_height + picker.items.len(), "");
    let answers_height = picker.items.len().min(6) as u16;
    let head_height = (head_height as u16).min(inside.height.saturating_sub(answers_height));
    let head = take_rows(&mut inside, head_height);
    let is_question = !question.is_empty();
    if is_question {
        put(frame, head, question);
    } else {
        parts::field(frame, head, "Search: ", &picker.search);
    }
    let row = |row: usize| {
        let item = &picker.items[picker.shown[row]];
        let is_current = row == picker.cursor.at;
        let swatch =
            |color: &[u8; 3]| span(Tone::Plain, "██").patch_style(Style::new().fg(super::cover::color(*color, app)));
        let swatches: Vec<_> = if app.options.colors { item.swatches.iter().map(swatch).collect() } else { Vec::new() };
        let mark = item.is_marked.map_or("", |is_marked| if is_marked { "[*] " } else { "[ ] " });
        let label = format!("{} {mark}{}", if is_current { ">" } else { " " }, item.label);
        let label = cell(
            Tone::Plain,
            &label,
            usize::from(inside.width).saturating_sub(text::width(&item.aside) + 2 + 2 * swatches.len()),
        );
        let row = Row::from(vec![label, span(Tone::Accent, format!(" {} ", item.aside))]);
        let mut row = if is_current { parts::selected(row, true) } else { row };
        row.spans.splice(1..1, swatches);
        row
    };
    put(frame, inside, picker.cursor.window(inside, picker.shown.len()).map(row));
    if picker.shown.is_empty() {
        put(frame, inside, [Row::from(span(Tone::Faint, "  Nothing matches."))]);
    }
    let mut hints = vec![
        ("↑↓", "move"),
        hint_as(Action::Accept, "pick"),
        hint_as(Action::Cancel, if is_question { "cancel" } else { "close" }),
    ];
    if picker.items.iter().any(|item| item.is_marked.is_some()) {
        hints.insert(1, hint_as(Action::NextChoice, "mark"));
    }
    hints
}
