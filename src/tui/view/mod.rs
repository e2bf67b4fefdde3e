//! Drawing. A view reads the state and never changes what it means.

mod bars;
mod cover;
mod details;
mod dialog;
mod history;
mod list;
mod parts;
mod start;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::Color;

use super::app::App;
use crate::base::line::{Line, Tone};

const SMALLEST: (u16, u16) = (60, 16);

pub fn draw(frame: &mut Frame, app: &App) {
    let area = frame.area();
    if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        let (width, height) = SMALLEST;
        let notice = format!("The terminal is too small: levelkeep needs {width}×{height}. q quits.");
        return parts::put(frame, area, parts::wrapped(&[Line::new(Tone::Plain, notice)], area.width));
    }
    let rows = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1), Constraint::Length(1)];
    let [header, body, status, footer] = Layout::vertical(rows).areas(area);
    bars::header(frame, header, app);
    if app.shows_start_screen() {
        start::draw(frame, body, app);
    } else {
        let side_width = (area.width * 9 / 20).min(76);
        let [levels, side] = Layout::horizontal([Constraint::Fill(1), Constraint::Length(side_width)]).areas(body);
        list::draw(frame, levels, app);
        let rest = details::draw(frame, side, app);
        history::draw(frame, rest, app);
    }
    bars::status(frame, status, app);
    let hints = match app.dialogs.last() {
        Some(top) => dialog::draw(frame, body, app, top),
        None => bars::main_hints(app),
    };
    bars::footer(frame, footer, hints);
    if !app.options.colors {
        for cell in &mut frame.buffer_mut().content {
            cell.set_fg(Color::Reset).set_bg(Color::Reset);
        }
    }
}
