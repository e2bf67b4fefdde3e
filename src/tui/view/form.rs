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
    let current = &form.rows[form.at];
    let completions = form.rows[form.at].completions();
    let below = problem.unwrap_or_else(|| match completions[..] {
        [] => Line::new(Tone::Faint, current.hint),
        _ => Line::led(Tone::Accent, "Tab ", completions.join("  ·  ")),
    });
    let below = parts::wrapped(&[below], popup::room(body));
    let spacing = if body.height >= 18 { 2 } else { 1 };
    let mut inside = popup::open(frame, body, title, 1 + form.rows.len() * spacing + below.len().max(2), state);
    take_rows(&mut inside, 1);
    let widest = form.rows.iter().map(|row| row.label.len()).max().unwrap_or(0);
    for (at, row) in form.rows.iter().enumerate() {
        let area = take_rows(&mut inside, spacing as u16);
        let is_current = at == form.at;
        let label = format!(
            "{} {:widest$} {} ",
            if is_current { '>' } else { ' ' },
            row.label,
            if row.is_edited() { '*' } else { ' ' }
        );
        if is_current && has_focus {
            parts::field(frame, area, &label, &row.field);
        } else {
            let value = text::clip(row.field.value(), usize::from(area.width) - label.len());
            put(frame, area, [Row::from(vec![span(Tone::Faint, label), span(Tone::Plain, value)])]);
        }
    }
    put(frame, inside, below);
    vec![
        hint_as(Action::NextField, if completions.is_empty() { "next field" } else { "complete" }),
        hint(Action::Finish),
    ]
}
