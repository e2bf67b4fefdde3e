//! The start screen, for when there is no root or no level in it.

use ratatui::Frame;
use ratatui::layout::Rect;

use super::parts::{self, Pane, put};
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::kinds::WHAT_A_LEVEL_IS;
use crate::library::NoRoot;
use crate::tui::app::App;

pub fn draw(frame: &mut Frame, area: Rect, app: &App) {
    let NoRoot { looked, skipped } = match (&app.root, &app.listing.library) {
        (Err(none), _) => none.clone(),
        (_, Some(library)) => library.why_empty(),
        (Ok(root), None) => NoRoot { looked: vec![root.levels.clone()], skipped: Vec::new() },
    };
    let mut lines = vec![Line::blank(), Line::new(Tone::Strong, "Looked in")];
    lines.extend(looked.iter().map(|path| Line::led(Tone::Plain, "  ", text::short_path(path))));
    if !skipped.is_empty() {
        lines.extend([Line::new(Tone::Strong, "Skipped"), Line::led(Tone::Plain, "  ", text::some_of(&skipped, 4))]);
    }
    lines.extend([
        Line::blank(),
        Line::new(Tone::Plain, WHAT_A_LEVEL_IS),
        Line::blank(),
        Line::led(Tone::Accent, "levelkeep PATH  ", "opens a game folder, a folder of levels, or one level"),
        Line::led(Tone::Accent, "Enter           ", "tries the demo, on a copy of the samples"),
    ]);
    let inside = parts::pane(
        frame,
        area,
        Pane { title: "No levels found", remark: "", has_focus: app.dialogs.is_empty(), padding: 2 },
    );
    put(frame, inside, parts::wrapped(&lines, inside.width));
}
