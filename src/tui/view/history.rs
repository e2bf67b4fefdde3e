//! The history pane: the level's snapshots, and what changed at each.

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Line as Row;

use super::parts::{self, Pane, cell, put, span};
use crate::base::clock::{Clock, Time};
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::history::SnapshotType;
use crate::query::timeline::Holding;
use crate::tui::app::App;
use crate::tui::keyboard::Focus;

pub fn draw(frame: &mut Frame, area: Rect, app: &App) {
    let preview = &app.preview;
    let has_focus = app.keyboard.focus == Focus::History && app.dialogs.is_empty();
    let remark = match preview.holdings.len() {
        0 => String::new(),
        all if has_focus => format!("{} of {all}", preview.cursor.at + 1),
        all => {
            text::count(all, "snapshot")
                + &preview.snapshots_size.map(|size| format!(", {}", text::size(size))).unwrap_or_default()
        }
    };
    let title = match preview.course.as_ref().map_or(0, |course| course.versions.len()) {
        0 => "History".into(),
        versions => format!("History · h: {}", text::count(versions, "version")),
    };
    let inside = parts::pane(frame, area, Pane { title: &title, remark: &remark, has_focus, padding: 0 });
    let window = preview.cursor.window(inside, preview.holdings.len());
    let mut say = |tone, message: &str| {
        let inside = inside.inner(Margin::new(1, 0));
        put(frame, inside, parts::wrapped(&[Line::new(tone, message)], inside.width));
    };
    let snapshots = match &preview.snapshots {
        None => return,
        Some(Err(error)) => return say(Tone::Bad, error),
        Some(Ok(none)) if none.is_empty() => {
            return say(Tone::Faint, "No snapshots yet. b makes a backup, and a an autosave.");
        }
        Some(Ok(snapshots)) => snapshots,
    };
    let is_wide = inside.width >= 50;
    let row = |index: usize| {
        let snapshot = &snapshots[index];
        let holding = preview.holdings[index].as_ref();
        let is_current = has_focus && index == preview.cursor.at;
        let type_name = match snapshot.snapshot_type {
            SnapshotType::ConflictCopy => "conflict",
            SnapshotType::GameCopy => "game's",
            other => other.name(),
        };
        let mut spans = vec![
            span(Tone::Accent, if is_current { ">" } else { " " }),
            cell(Tone::Plain, &when(snapshot.time, app.clock, is_wide), if is_wide { 14 } else { 7 }),
            cell(Tone::Faint, type_name, 9),
        ];
        let room = usize::from(inside.width) - spans.iter().map(|span| span.width()).sum::<usize>();

        let (tone, about) = match (holding, &snapshot.label) {
            _ if let Some(doubt) = snapshot.doubt => (Tone::Warning, format!("? {}", doubt.word())),
            (Some(holding @ (Holding::Damaged | Holding::Unavailable)), _) => {
                (Tone::Bad, format!("✗ {}", holding.describe()))
            }
            (Some(holding), Some(label)) if is_wide => (Tone::Plain, format!("{}, {label}", holding.describe())),
            (_, Some(label)) => (Tone::Plain, label.clone()),
            (holding, None) => (Tone::Plain, holding.map(Holding::describe).unwrap_or_default()),
        };
        let mut delta = String::new();
        for count in holding.map(Holding::delta).unwrap_or_default().split_whitespace() {
            if delta.is_empty() || text::width(&about) + delta.len() + count.len() + 2 <= room {
                delta += &format!(" {count}");
            }
        }
        let delta = text::clip(&format!("{delta} "), room);
        spans.extend([cell(tone, &about, room - text::width(&delta)), span(Tone::Accent, delta)]);
        if is_current { parts::selected(Row::from(spans), true) } else { Row::from(spans) }
    };
    put(frame, inside, window.map(row));
}

/// The time for today, the day for this year, and otherwise the month.
fn when(time: Time, clock: Clock, is_wide: bool) -> String {
    let then = clock.local(time);
    let now = clock.local(clock.now());
    let pattern = match ((now.date_naive() - then.date_naive()).num_days(), is_wide) {
        (0, true) => "today %H:%M",
        (0, false) => "%H:%M",
        (1..330, true) => "%b %-d %H:%M",
        (1..330, false) => "%b %-d",
        (_, true) => "%Y-%m-%d",
        (_, false) => "%b’%y",
    };
    then.format(pattern).to_string()
}
