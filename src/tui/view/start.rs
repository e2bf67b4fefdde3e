//! The start screen, for when there is no root or no level in it.

use ratatui::Frame;
use ratatui::layout::Rect;

use super::parts::{self, Pane, put};
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::kinds::WHAT_A_LEVEL_IS;
use crate::library::NoRoot;
use crate::present::kinds::about_root;
use crate::tui::app::App;

/// Each has a key.
const MOST_OFFERED: usize = 4;

pub fn draw(frame: &mut Frame, area: Rect, app: &App) {
    let NoRoot { looked, skipped } = match (&app.root, &app.listing.library) {
        (Err(none), _) => none.clone(),
        (_, Some(library)) => library.why_empty(),
        (Ok(root), None) => NoRoot { looked: vec![root.levels.clone()], skipped: Vec::new() },
    };
    let mut lines = vec![Line::blank()];
    let offered = app.other_roots(&app.known_roots);
    if !offered.is_empty() {
        lines.push(Line::new(Tone::Strong, "Levels on this computer"));
        for (index, root) in offered.iter().take(MOST_OFFERED).enumerate() {
            let about = about_root(root, app.clock);
            let room = usize::from(area.width).saturating_sub(text::width(&about) + 13);
            let path = text::clip_start(&text::short_path(&root.path), room);
            lines.push(Line::led(Tone::Accent, format!("  {}  ", index + 1), format!("{path}  {about}")));
        }
        lines.push(Line::blank());
    }
    let open = match offered.len().saturating_sub(MOST_OFFERED) {
        0 => "opens a game's folder, a folder of levels, or one level".into(),
        more => format!("opens one of {more} more, or any other folder"),
    };
    lines.push(Line::led(Tone::Accent, "O      ", open));
    if app.root.is_ok() {
        lines.push(Line::led(Tone::Accent, "K      ", "adds a game that levelkeep does not know yet"));
    }
    lines.push(Line::led(Tone::Accent, "Enter  ", "tries the demo, on a copy of the samples"));
    lines.extend([Line::blank(), Line::new(Tone::Strong, "Looked in")]);
    lines.extend(looked.iter().map(|path| Line::led(Tone::Plain, "  ", text::short_path(path))));
    if !skipped.is_empty() {
        lines.extend([Line::new(Tone::Strong, "Skipped"), Line::led(Tone::Plain, "  ", text::some_of(&skipped, 4))]);
    }
    lines.extend([Line::blank(), Line::new(Tone::Faint, WHAT_A_LEVEL_IS)]);
    let inside = parts::pane(
        frame,
        area,
        Pane { title: "No levels found", remark: "", has_focus: app.dialogs.is_empty(), padding: 2 },
    );
    put(frame, inside, parts::wrapped(&lines, inside.width));
}
