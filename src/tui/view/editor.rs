//! A sitting's editor with its state, and the two raw ones: the tree and the text.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line as Row;

use super::bars::{Hint, hint};
use super::form::{self, Framing};
use super::parts::{self, Pane, cell, put, span, take_rows};
use crate::base::line::{Line, Tone};
use crate::base::position::Position;
use crate::base::text;
use crate::codec::json::{Index, ValueId};
use crate::tui::app::App;
use crate::tui::editor::text::Text;
use crate::tui::editor::tree::{Prompt, Tree};
use crate::tui::editor::{Body, Sitting};
use crate::tui::keys::Action;

/// Gives the keys that work in it.
pub fn draw(frame: &mut Frame, body: Rect, app: &App, sitting: &Sitting) -> Vec<Hint> {
    let opened = &sitting.save.opened;
    let state = match (sitting.deadline, &opened.locked) {
        _ if sitting.is_saving => "saving…".to_owned(),
        (Some(due), _) => {
            format!("unsaved · autosave in {} s", ((due - app.clock.now()).num_milliseconds().max(0) + 999) / 1000)
        }
        (_, Some(_)) => "read-only".to_owned(),
        _ if sitting.has_unsaved_edits() => "unsaved".to_owned(),
        _ if sitting.has_saved() => "saved".to_owned(),
        _ => String::new(),
    };
    let state = if opened.is_encrypted {
        format!("protected, so no draft is kept · {state}").trim_end_matches(" · ").into()
    } else {
        state
    };
    let problem = sitting.problem.as_ref().map(|problem| Line::led(Tone::Bad, "✗ ", problem));
    let has_focus = app.dialogs.is_empty();
    let title = format!("{} · {}", opened.level.name(), opened.file_name());
    let whole_pane =
        |frame: &mut Frame| parts::pane(frame, body, Pane { title: &title, remark: &state, has_focus, padding: 1 });
    let own = match &sitting.body {
        Body::Form(form) => {
            let title = format!("Edit {}", opened.level.name());
            form::draw(frame, body, form, Framing { title: &title, state: &state, problem, has_focus })
        }
        Body::Tree(tree) => {
            let inside = whole_pane(frame);
            self::tree(frame, inside, tree, problem, has_focus)
        }
        Body::Text(text) => {
            let fault = if text.splices.is_empty() { opened.fault.as_ref() } else { None };
            let fault = fault.map(|fault| Line::led(Tone::Bad, "✗ ", text::sentence(&fault.to_string())));
            let inside = whole_pane(frame);
            self::text(frame, inside, text, problem.or(fault), has_focus)
        }
    };
    match &sitting.body {
        Body::Tree(Tree { prompt: Some(_), .. }) => own,
        _ => [own, vec![hint(Action::Save), hint(Action::Leave)]].concat(),
    }
}

/// Draws `line` at the bottom of `area`, and takes its rows away.
fn remark(frame: &mut Frame, area: &mut Rect, line: Option<Line>) {
    let rows = parts::wrapped(line.as_slice(), area.width);
    let height = (rows.len() as u16).min(3);
    area.height -= height;
    put(frame, Rect { y: area.bottom(), height, ..*area }, rows);
}

fn tree(frame: &mut Frame, mut area: Rect, tree: &Tree, problem: Option<Line>, has_focus: bool) -> Vec<Hint> {
    let (index, width) = (tree.index(), usize::from(area.width));
    let label = |place: usize, value_id| index.key(value_id).map_or_else(|| format!("[{place}]"), String::from);
    let path = tree.current().map(|value_id| index.place(value_id)).unwrap_or_default();
    put(frame, take_rows(&mut area, 1), [Row::from(span(Tone::Faint, text::clip_start(&path, width)))]);
    remark(
        frame,
        &mut area,
        tree.complaint.as_ref().map(|complaint| Line::led(Tone::Warning, "! ", complaint)).or(problem),
    );
    if let Some(prompt) = &tree.prompt {
        area.height -= 1;
        let (label, field) =
            if let Prompt::Value(field) = prompt { ("New value: ", field) } else { ("Search: ", &tree.search) };
        parts::field(frame, Rect { y: area.bottom(), height: 1, ..area }, label, field);
    }
    let row = |at: usize| {
        let row = tree.rows[at];
        let is_current = at == tree.cursor.at;
        let sign = if !index.is_container(row.value_id) {
            ' '
        } else if tree.is_open(at) {
            '▾'
        } else {
            '▸'
        };
        let marks =
            format!("{}{}", if is_current { '>' } else { ' ' }, if tree.is_edited(row.value_id) { '*' } else { ' ' });
        let key = format!(
            "{}{sign} {}  ",
            "  ".repeat(row.depth.min(width / 5)),
            text::clip(&label(row.place, row.value_id), width / 3)
        );
        let (tone, value) = summary(tree, row.value_id);
        let value = cell(tone, &value, width.saturating_sub(2 + text::width(&key)));
        let row = Row::from(vec![span(Tone::Accent, marks), span(Tone::Plain, key), value]);
        if is_current { parts::selected(row, has_focus) } else { row }
    };
    put(frame, area, tree.cursor.window(area, tree.rows.len()).map(row));
    match tree.prompt {
        Some(_) => vec![hint(Action::Accept), hint(Action::Cancel)],
        None if tree.search.value().is_empty() => {
            [Action::Open, Action::Fold, Action::Search, Action::OtherDocument].map(hint).into()
        }
        None => [Action::Open, Action::NextMatch, Action::Search, Action::Fold].map(hint).into(),
    }
}

/// A value, or for a branch its size and the name that it goes by.
fn summary(tree: &Tree, value_id: ValueId) -> (Tone, String) {
    let index = tree.index();
    let start = |value: &[u8]| String::from_utf8_lossy(&value[..value.len().min(1000)]).into_owned();
    let name = |index: &Index| {
        let mut holders = vec![value_id];
        // A pair may be a tag and the members.
        if let [_, members] = index.children(value_id).take(3).collect::<Vec<_>>()[..] {
            holders.push(members);
        }
        holders.into_iter().filter_map(|holder| index.member(holder, "name")).find(|name| !index.is_container(*name))
    };
    match tree.value(value_id) {
        value @ [b'"', ..] => (Tone::Good, start(value)),
        value if !index.is_container(value_id) => (Tone::Accent, start(value)),
        value if value.len() <= 48 && !tree.is_edited(value_id) => {
            (Tone::Faint, start(value).split_whitespace().collect::<Vec<_>>().join(" "))
        }
        value => {
            let size = text::count(index.children(value_id).count(), if value[0] == b'[' { "item" } else { "key" });
            (Tone::Faint, name(index).map_or(size, |name| start(tree.value(name))))
        }
    }
}

fn text(frame: &mut Frame, mut area: Rect, text: &Text, problem: Option<Line>, has_focus: bool) -> Vec<Hint> {
    let place = format!(
        "As text, since it did not load · {}",
        Position::of(crate::codec::json::without_bom(&text.bytes), text.at)
    );
    put(frame, take_rows(&mut area, 1), [Row::from(span(Tone::Faint, place))]);
    remark(frame, &mut area, problem);
    let shown = |range: std::ops::Range<usize>| text::inert(&String::from_utf8_lossy(&text.bytes[range])).into_owned();
    // A row may start up to three bytes early, so as not to cut a character.
    let rows = text.window(usize::from(area.width) - 4, area.height.into());
    let own = text.cursor_row();
    let row = |(y, row): (u16, &std::ops::Range<usize>)| {
        if *row != own {
            return Row::from(span(Tone::Plain, shown(row.clone())));
        }
        let before = shown(row.start..text.at);
        let mut after = shown(text.at..row.end.max(text.at)) + " ";
        let rest = after.split_off(after.ceil_char_boundary(1));
        if has_focus {
            frame.set_cursor_position((area.x + text::width(&before) as u16, y));
        }
        Row::from(vec![
            span(Tone::Strong, before),
            span(Tone::Strong, after).patch_style(ratatui::style::Modifier::REVERSED),
            span(Tone::Strong, rest),
        ])
    };
    let rows: Vec<_> = (area.y..).zip(&rows).map(row).collect();
    put(frame, area, rows);
    vec![("←↑↓→", "move"), ("", "type to edit")]
}
