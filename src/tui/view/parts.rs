//! What the views are made of. Text only gets on screen through here, and is made inert on the way.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Modifier, Style};
use ratatui::text::{Line as Row, Span};
use ratatui::widgets::{Block, BorderType, Padding};

use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::tui::field::Field;

pub fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Strong => Style::new().bold(),
        Tone::Faint => Style::new().dim(),
        Tone::Accent => Style::new().cyan(),
        Tone::Good => Style::new().green(),
        Tone::Warning => Style::new().yellow(),
        Tone::Bad => Style::new().red(),
    }
}

pub fn span(tone: Tone, text: impl AsRef<str>) -> Span<'static> {
    Span::styled(text::inert(text.as_ref()).into_owned(), style(tone))
}

/// Exactly `columns` wide.
pub fn cell(tone: Tone, text: &str, columns: usize) -> Span<'static> {
    span(tone, text::fit(text, columns))
}

/// The row under a cursor. Reverse video shows it with no colour too.
pub fn selected(mut row: Row<'static>, has_focus: bool) -> Row<'static> {
    for span in &mut row.spans {
        span.style = if has_focus { Style::new().reversed() } else { span.style.remove_modifier(Modifier::DIM).bold() };
    }
    row
}

pub fn put(frame: &mut Frame, area: Rect, rows: impl IntoIterator<Item = Row<'static>>) {
    for (place, row) in area.rows().zip(rows) {
        frame.render_widget(row, place);
    }
}

pub fn wrapped(lines: &[Line], width: u16) -> Vec<Row<'static>> {
    let mut rows = Vec::new();
    for line in lines {
        let indent = text::width(&line.lead);
        for (index, part) in text::wrap(&line.text, usize::from(width).saturating_sub(indent).max(1)).iter().enumerate()
        {
            let lead = cell(line.tone, if index == 0 { &line.lead } else { "" }, indent);
            rows.push(Row::from(vec![lead, span(line.text_tone(), part)]));
        }
    }
    rows
}

/// A frame with a title at the top and a remark at the bottom.
pub struct Pane<'a> {
    pub title: &'a str,
    pub remark: &'a str,
    pub has_focus: bool,
    pub padding: u16,
}

/// Gives the room inside.
pub fn pane(frame: &mut Frame, area: Rect, Pane { title, remark, has_focus, padding }: Pane) -> Rect {
    let label =
        |tone, label: &str| span(tone, format!(" {} ", text::clip(label, usize::from(area.width).saturating_sub(4))));
    let mut block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(style(if has_focus { Tone::Accent } else { Tone::Faint }))
        .padding(Padding::horizontal(padding))
        .title(label(Tone::Strong, title).patch_style(Style::new().not_dim()));
    if !remark.is_empty() {
        block = block.title_bottom(Row::from(label(Tone::Plain, remark)).right_aligned());
    }
    let inside = block.inner(area);
    frame.render_widget(block, area);
    inside
}

/// A label and a text field on one row, scrolled so that the terminal's cursor is in view.
pub fn field(frame: &mut Frame, area: Rect, label: &str, field: &Field) {
    let room = usize::from(area.width).saturating_sub(text::width(label));
    let [before, after] = field.around_cursor();
    let before = text::clip_start(before, room.saturating_sub(1 + text::width(after).min(room / 4)));
    let after = text::clip(after, room.saturating_sub(text::width(&before)));
    frame.set_cursor_position((area.x + (text::width(label) + text::width(&before)) as u16, area.y));
    put(frame, area, [Row::from(vec![span(Tone::Accent, label), span(Tone::Plain, before), span(Tone::Plain, after)])]);
}

/// Splits off the first `height` rows.
pub fn take_rows(area: &mut Rect, height: u16) -> Rect {
    let taken = Rect { height: height.min(area.height), ..*area };
    area.y += taken.height;
    area.height -= taken.height;
    taken
}
