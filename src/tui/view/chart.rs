//! A level's size at each save, oldest on the left, with its drops marked.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line as Row;

use super::parts::{put, span};
use crate::base::clock::Clock;
use crate::base::line::Tone;
use crate::base::text;
use crate::present::versions::day;
use crate::query::course::Course;

const EIGHTHS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];

struct Column {
    size: u64,
    has_drop: bool,
    is_current: bool,
}

/// `current` are the versions at the cursor.
pub fn draw(frame: &mut Frame, area: Rect, course: &Course, current: Range<usize>, clock: Clock) {
    let scale = if course.counts_objects { text::number(course.largest as usize) } else { text::size(course.largest) };
    let margin = text::width(&scale) + 1;
    let width = usize::from(area.width).saturating_sub(margin);
    let height = u64::from(area.height).saturating_sub(2);
    let count = course.versions.len();
    let column = |x: usize| {
        // The versions are newest first.
        let from_right = width - 1 - x;
        let first = from_right * count / width;
        let versions = first..((from_right + 1) * count / width).max(first + 1);
        let drop = course.first_drop_in(versions.clone());
        let is_current = versions.start < current.end && current.start < versions.end;
        Column { size: course.size(drop.unwrap_or(first)), has_drop: drop.is_some(), is_current }
    };
    let columns: Vec<_> = (0..width).map(column).collect();
    let tone = |column: &Column| match column {
        Column { is_current: true, .. } => Tone::Accent,
        Column { has_drop: true, .. } => Tone::Bad,
        _ => Tone::Faint,
    };
    let mut rows = Vec::new();
    for level in (0..height).rev() {
        let label = if level + 1 == height {
            scale.as_str()
        } else if level == 0 {
            "0"
        } else {
            ""
        };
        let mut row = Row::from(span(Tone::Faint, format!("{label:>0$} ", margin - 1)));
        for (x, column) in columns.iter().enumerate() {
            let eighths = (column.size * height * 8).div_ceil(course.largest.max(1));
            let is_just_above = level == eighths.div_ceil(8).min(height - 1);
            let starts_a_drop =
                column.has_drop && (x == 0 || !columns[x - 1].has_drop || columns[x - 1].size != column.size);
            row.push_span(if starts_a_drop && is_just_above {
                span(Tone::Bad, "▼")
            } else {
                span(tone(column), EIGHTHS[eighths.saturating_sub(level * 8).min(8) as usize])
            });
        }
        rows.push(row);
    }
    // It shows the cursor without colour too.
    let axis =
        columns.iter().map(|column| if column.is_current { span(Tone::Accent, "▲") } else { span(Tone::Faint, "─") });
    rows.push(std::iter::once(span(Tone::Plain, " ".repeat(margin))).chain(axis).collect());
    let [oldest, newest] = [count - 1, 0].map(|index| day(course.versions[index].time, clock));
    let unit = if course.counts_objects { "objects at each save" } else { "size at each save" };
    let between = width.saturating_sub(text::width(&oldest) + text::width(&newest));
    rows.push(Row::from(span(Tone::Faint, format!("{:margin$}{oldest}{unit:^between$}{newest}", ""))));
    put(frame, area, rows);
}
