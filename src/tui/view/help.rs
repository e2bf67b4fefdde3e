//! The keys, in as many columns as fit.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line as Row;

use super::bars::{Hint, hint_as};
use super::parts::{self, cell, take_rows};
use super::popup::{open, room};
use super::popup::{scrolled, text_rows};
use crate::base::line::Tone;
use crate::base::text;
use crate::tui::dialog::Help;
use crate::tui::keys::Action;

pub fn draw(frame: &mut Frame, body: Rect, help: &Help) -> Vec<Hint> {
    let is_searching = !help.search.value().is_empty();
    let rows = if is_searching { text_rows(&help.found(), room(body)) } else { columns(help, room(body).into()) };
    let height = if is_searching { body.height.into() } else { rows.len() + 2 };
    let mut inside = open(frame, body, "Keys", height, "✓ sound  ✗ broken  ! warning  · not checked  * marked");
    let head = if rows.len() + 2 > inside.height.into() { 1 } else { 2 };
    parts::field(frame, take_rows(&mut inside, head), "Type to search all keys: ", &help.search);
    let close = hint_as(Action::Cancel, "close");
    if scrolled(frame, inside, rows, &help.scroll) { vec![("↑↓", "scroll"), close] } else { vec![close] }
}

fn columns(help: &Help, width: usize) -> Vec<Row<'static>> {
    let all = || help.groups.iter().flat_map(|(_, rows)| rows);
    let key_width = all().map(|(key, _)| text::width(key)).max().unwrap_or(0) + 1;
    let needed = key_width + all().map(|(_, says)| text::width(says)).max().unwrap_or(0) + 2;
    let count = (width / needed).clamp(1, 3);
    let width = width / count;
    let mut columns = vec![Vec::new(); count];
    for (heading, rows) in &help.groups {
        let Some(column) = columns.iter_mut().min_by_key(|column| column.len()) else { continue };
        column.push(vec![cell(Tone::Strong, heading, width)]);
        column.extend(
            rows.iter().map(|(key, says)| {
                vec![cell(Tone::Accent, key, key_width), cell(Tone::Plain, says, width - key_width)]
            }),
        );
    }
    let blank = vec![cell(Tone::Plain, "", width)];
    let height = columns.iter().map(Vec::len).max().unwrap_or(0);
    (0..height)
        .map(|row| columns.iter().flat_map(|column| column.get(row).unwrap_or(&blank).clone()).collect())
        .collect()
}
