//! The frame in the middle of the screen, as tall as its content needs.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::widgets::Clear;

use super::parts::{self, Pane};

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
