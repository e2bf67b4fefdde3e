//! The frame in the middle of the screen, as tall as its content needs.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::Line as Row;
use ratatui::widgets::Clear;

use super::parts::{self, Pane, put, span};
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::tui::cursor::Scroll;

/// The width inside a dialog.
pub fn room(body: Rect) -> u16 {
    body.width.min(100) - 4
}

pub fn open(frame: &mut Frame, body: Rect, title: &str, rows: usize, remark: &str) -> Rect {
    let height = (rows + 2).min(body.height.into()) as u16;
    let area = body.centered(Constraint::Length(room(body) + 4), Constraint::Length(height));
    frame.buffer_mut().set_style(body, Style::new().dim());
    // A wide letter just outside would spill over the frame.
    frame.render_widget(Clear, Rect { x: area.x.saturating_sub(1), width: area.width + 2, ..area }.intersection(body));
    parts::pane(frame, area, Pane { title, remark, has_focus: true, padding: 1 })
}

/// Wrapping a plan for thousands of levels at each key would be slow, and nobody reads that far.
pub fn text_rows(lines: &[Line], width: u16) -> Vec<Row<'static>> {
    const MOST: usize = 2000;
    let mut rows = parts::wrapped(&lines[..lines.len().min(MOST)], width);
    if lines.len() > MOST {
        rows.push(Row::from(span(Tone::Faint, format!("… and {}", text::count(lines.len() - MOST, "more line")))));
    }
    rows
}

/// Says whether there is more than fits.
pub fn scrolled(frame: &mut Frame, area: Rect, mut rows: Vec<Row<'static>>, scroll: &Scroll) -> bool {
    let length = rows.len();
    let window = scroll.window(area.height.into(), rows.len());
    let below = length - window.end;
    put(frame, area, rows.drain(window));
    if below > 0 {
        let edge = Rect { y: area.bottom(), height: 1, ..area };
        put(frame, edge, [Row::from(span(Tone::Plain, format!(" ↓ {} ", text::count(below, "more line"))))]);
    }
    length > area.height.into()
}
