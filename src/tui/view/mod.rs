//! Drawing. A view reads the state and never changes what it means.

mod bars;
mod chart;
mod combining;
mod cover;
mod details;
mod dialog;
mod editor;
mod form;
mod help;
mod history;
mod list;
mod parts;
mod popup;
mod start;
mod timeline;
mod viewer;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin};
use ratatui::style::Color;

use super::app::App;
use super::editor::Body;
use crate::base::line::{Line, Tone};
use crate::tui::dialog::Dialog;

const SMALLEST: (u16, u16) = (60, 16);

pub fn draw(frame: &mut Frame, app: &App) {
    let area = frame.area();
    if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        let (width, height) = SMALLEST;
        let notice = format!("The terminal is too small: levelkeep needs {width}×{height}. q quits.");
        return parts::put(frame, area, parts::wrapped(&[Line::new(Tone::Plain, notice)], area.width));
    }
    let warnings = parts::wrapped(&app.watching.warnings[..app.watching.warnings.len().min(3)], area.width - 2);
    let one = Constraint::Length(1);
    let banner = Constraint::Length((warnings.len() as u16).min(area.height - 13).min(5));
    let rows = [one, Constraint::Fill(1), banner, one, one];
    let [header, body, banner, status, footer] = Layout::vertical(rows).areas(area);
    bars::header(frame, header, app);
    parts::put(frame, banner.inner(Margin::new(1, 0)), warnings);
    if app.editing.sitting.as_ref().is_some_and(|sitting| !matches!(sitting.body, Body::Form(_))) {
        // The editor fills the body.
    } else if let Some(open) =
        app.dialogs.iter().find_map(|dialog| if let Dialog::Timeline(open) = dialog { Some(open) } else { None })
    {
        timeline::draw(frame, body, open, app);
    } else if app.shows_start_screen() {
        start::draw(frame, body, app);
    } else {
        let side_width = (area.width * 9 / 20).min((area.width * 7 / 25).clamp(44, 76));
        let [levels, side] = Layout::horizontal([Constraint::Fill(1), Constraint::Length(side_width)]).areas(body);
        list::draw(frame, levels, app);
        let rest = details::draw(frame, side, app);
        history::draw(frame, rest, app);
    }
    bars::status(frame, status, app);
    let in_editor = app.editing.sitting.as_ref().map(|sitting| editor::draw(frame, body, app, sitting));
    let in_dialog = app.dialogs.last().map(|top| dialog::draw(frame, body, app, top));
    bars::footer(frame, footer, in_dialog.or(in_editor).unwrap_or_else(|| bars::main_hints(app)));
    if !app.options.colors {
        for cell in &mut frame.buffer_mut().content {
            cell.set_fg(Color::Reset).set_bg(Color::Reset);
        }
    }
}
