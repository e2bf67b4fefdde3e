//! The header, the status line and the footer.

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line as Row, Span};

use super::parts::{self, put, span};
use crate::base::line::Tone;
use crate::base::text;
use crate::level::finding::Status;
use crate::tui::app::App;
use crate::tui::keyboard::Focus;
use crate::tui::keys::{self, Action};

/// A key and its word.
pub type Hint = (&'static str, &'static str);

pub fn hint(action: Action) -> Hint {
    (keys::binding(action).key(), keys::binding(action).word)
}

/// The action's key, with a word that suits the moment better.
pub fn hint_as(action: Action, word: &'static str) -> Hint {
    (keys::binding(action).key(), word)
}

pub fn header(frame: &mut Frame, area: Rect, app: &App) {
    let area = area.inner(Margin::new(1, 0));
    let mut facts = Vec::new();
    if app.is_loading() {
        facts.push(span(Tone::Faint, "reading…"));
    } else if app.listing.library.is_some() {
        facts.push(span(Tone::Plain, text::count(app.listing.total(), "level")));
        let [broken, warned] = [Status::Broken, Status::Warning].map(|status| app.listing.count(status));
        if broken > 0 {
            facts.push(span(Tone::Bad, format!("{broken} broken")));
        }
        if warned > 0 && area.width > 90 {
            facts.push(span(Tone::Warning, text::count(warned, "warning")));
        }
        let (tone, state) = app.watching.state();
        facts.push(span(tone, state));
        if app.watching.is_polling {
            facts.push(span(Tone::Warning, "polling"));
        }
    }
    if app.options.dry_run {
        facts.push(span(Tone::Warning, "dry run"));
    }
    let facts: Row = facts.into_iter().flat_map(|fact| [span(Tone::Faint, " · "), fact]).skip(1).collect();
    let name = span(Tone::Accent, "levelkeep  ").patch_style(parts::style(Tone::Strong));
    let room = usize::from(area.width).saturating_sub(name.width() + facts.width() + 2);
    let path = app.root.as_ref().map(|root| text::clip_start(&text::short_path(&root.path), room)).unwrap_or_default();
    put(frame, area, [Row::from(vec![name, span(Tone::Faint, path)])]);
    put(frame, area, [facts.right_aligned()]);
}

pub fn status(frame: &mut Frame, area: Rect, app: &App) {
    let area = area.inner(Margin::new(1, 0));
    let (width, listing) = (usize::from(area.width), &app.listing);
    let row: Vec<Span> = if app.keyboard.focus == Focus::Filter && app.dialogs.is_empty() {
        parts::field(frame, area, "/ ", &listing.filter);
        let room = width.saturating_sub(text::width(listing.filter.value()) + 6);
        let aside = match (&listing.completions.1[..], &listing.filter_mistake) {
            ([], Some(mistake)) => span(Tone::Warning, text::clip(mistake, room)),
            (completions, _) => span(Tone::Faint, text::clip(&completions.join("  "), room)),
        };
        let width = aside.width() as u16;
        return put(frame, Rect { x: area.right() - width, width, ..area }, [Row::from(aside)]);
    } else if let Some(notice) = &app.status.notice {
        let text = text::clip(&notice.text, width - text::width(&notice.lead));
        vec![span(notice.tone, &notice.lead), span(notice.text_tone(), text)]
    } else if let Some(work) = &app.status.work {
        let progress = work.ticket.progress();
        let doing = if progress.is_cancelled() { "cancelling…".into() } else { progress.subject() };
        let title = span(Tone::Plain, format!("{} ", text::clip(&work.title, width / 3)));
        [vec![title], bar(progress.fraction()), vec![span(Tone::Faint, doing)]].concat()
    } else if !listing.marks.is_empty() && app.editing.sitting.is_none() {
        let marked = match listing.hidden_marks() {
            0 => format!("{} marked", listing.marks.len()),
            hidden => format!("{} marked, {hidden} hidden", listing.marks.len()),
        };
        vec![span(Tone::Accent, marked), span(Tone::Faint, " · actions apply to all of them · Esc clears")]
    } else {
        Vec::new()
    };
    put(frame, area, [Row::from(row)]);
}

pub fn bar(fraction: f64) -> Vec<Span<'static>> {
    const WIDTH: usize = 20;
    let done = (fraction * WIDTH as f64) as usize;
    let percent = span(Tone::Plain, format!(" {:3.0}% ", (fraction * 100.0).floor()));
    vec![span(Tone::Accent, "█".repeat(done)), span(Tone::Faint, "░".repeat(WIDTH - done)), percent]
}

/// What works here and now, the most useful first.
pub fn main_hints(app: &App) -> Vec<Hint> {
    use Action::*;
    let actions: &[Action] = match app.keyboard.focus {
        _ if app.listing.library.is_none() => &[Demo, Roots],
        _ if app.shows_start_screen() => &[Demo, Roots, Kinds, New, Import, Deleted, Undo],
        Focus::Filter => {
            return vec![
                hint_as(Accept, "keep"),
                hint_as(Cancel, "clear"),
                hint_as(NextChoice, "complete"),
                ("", "also -not  this|that  \"a phrase\""),
            ];
        }
        Focus::History => &[Restore, Parts, Timeline, Undo, Back],
        Focus::Levels => &[
            Repair, Timeline, Undo, Menu, Filter, AcceptSize, View, Conflicts, Backup, Edit, Convert, NextPane,
            Autosave, Mark, Sort, Problems,
        ],
    };
    let cancel = app.status.work.as_ref().map(|_| hint_as(Back, "cancel"));
    // The way back is learnt before it is needed.
    let offered = actions
        .iter()
        .filter(|action| matches!(action, Repair | Timeline) || app.listing.offers(**action))
        .map(|action| hint(*action));
    cancel.into_iter().chain(offered).chain([hint(Help), hint(Quit)]).collect()
}

/// Hints that do not fit are dropped from the end, but the last two stay.
pub fn footer(frame: &mut Frame, area: Rect, mut hints: Vec<Hint>) {
    let width =
        |hints: &[Hint]| hints.iter().map(|(key, word)| text::width(key) + text::width(word) + 3).sum::<usize>();
    while hints.len() > 2 && width(&hints) > usize::from(area.width) + 1 {
        hints.remove(hints.len() - 3);
    }
    let spans = hints
        .iter()
        .flat_map(|(key, word)| [span(Tone::Accent, format!(" {key}")), span(Tone::Plain, format!(" {word} "))]);
    put(frame, area, [spans.collect()]);
}
