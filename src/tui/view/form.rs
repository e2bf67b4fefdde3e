//! The details form.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line as Row;

use super::bars::{Hint, hint, hint_as};
use super::parts::{self, put, span, take_rows};
use super::{Line, Tone, popup};
use crate::base::text;
use crate::tui::editor::form::Form;
use crate::tui::keys::Action;

pub struct Framing<'a> {
    pub title: &'a str,
    pub state: &'a str,
    pub problem: Option<Line>,
    pub has_focus: bool,
}

pub fn draw(frame: &mut Frame, body: Rect, form: &Form, framing: Framing) -> Vec<Hint> {
    let Framing { title, state, problem, has_focus } = framing;
    let current = &form.rows[form.cursor.at];
    let completions = form.rows[form.cursor.at].completions();
    let below = problem.unwrap_or_else(|| match completions[..] {
        [] if !current.choices().is_empty() => Line::led(Tone::Accent, "← → ", text::some_of(current.choices(), 6)),
        [] => Line::new(Tone::Faint, current.hint),
        _ => Line::led(Tone::Accent, "Tab ", completions.join("  ·  ")),
    });
    let below = parts::wrapped(&[below], popup::room(body));
    let spacing = if usize::from(body.height) >= 6 + 2 * form.rows.len().max(6) { 2 } else { 1 };
    let foot = below.len().max(2) + 2 - spacing;
    let mut inside = popup::open(frame, body, title, 1 + form.rows.len() * spacing + foot, state);
    take_rows(&mut inside, 1);
    let widest = form.rows.iter().map(|row| text::width(&row.label)).max().unwrap_or(0);
    let room = Rect { height: inside.height.saturating_sub(foot as u16) / spacing as u16, ..inside };
    let window = form.cursor.window(room, form.rows.len());
    let more = form.rows.len() - window.end;
    for (at, row) in window.map(|at| (at, &form.rows[at])) {
        let area = take_rows(&mut inside, spacing as u16);
        let is_current = at == form.cursor.at;
        let label = format!(
            "{} {} {} ",
            if is_current { '>' } else { ' ' },
            text::fit(&row.label, widest),
            if row.is_edited() { '*' } else { ' ' }
        );
        if is_current && has_focus {
            parts::field(frame, area, &label, &row.field);
        } else {
            let value = text::clip(row.field.value(), usize::from(area.width).saturating_sub(widest + 5));
            put(frame, area, [Row::from(vec![span(Tone::Faint, label), span(Tone::Plain, value)])]);
        }
    }
    if spacing == 1 {
        let edge = if more > 0 { format!("  ↓ {}", text::count(more, "more field")) } else { String::new() };
        put(frame, take_rows(&mut inside, 1), [Row::from(span(Tone::Faint, edge))]);
    }
    put(frame, inside, below);
    vec![
        hint_as(Action::NextField, if completions.is_empty() { "next field" } else { "complete" }),
        hint(Action::Finish),
    ]
}
