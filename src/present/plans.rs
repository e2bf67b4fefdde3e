//! A plan as lines of text.

use super::changes;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::ops::{ChangeReport, Report};

/// What a plan would do, or did. A note that several levels share is given once, at the end.
pub fn plan(report: &Report) -> Vec<Line> {
    plan_with(report, 12)
}

/// With so many of the differences that it makes, or of its conflicts.
pub fn plan_with(report: &Report, most: usize) -> Vec<Line> {
    let mut counts = std::collections::HashMap::<&str, usize>::new();
    for note in report.changes.iter().flat_map(|change| &change.notes) {
        *counts.entry(note).or_default() += 1;
    }
    let working = report.changes.iter().filter(|change| !change.steps.is_empty()).count();
    let is_shared = |note: &str| working > 1 && counts[note] == working;
    let mut lines = Vec::new();
    let mut shared = Vec::new();
    for change in &report.changes {
        lines.push(headline(change));
        if change.error.is_none() || change.applied {
            lines.extend(change.steps.iter().map(|step| Line::led(Tone::Faint, "  - ", step)));
        }
        lines.extend(change.snapshots.iter().map(|id| Line::led(Tone::Faint, "  + ", id)));
        for file in change.files.iter().filter(|_| !change.applied && change.error.is_none()) {
            lines.push(Line::new(Tone::Faint, format!("  {} would hold:", text::file_name(file.path.as_ref()))));
            lines.extend(file.text.lines().map(|line| Line::led(Tone::Faint, "    ", line)));
        }
        if change.error.is_none() {
            lines.extend(shortcomings(change).into_iter().map(|text| Line::led(Tone::Warning, "  ! ", text)));
        }
        for note in &change.notes {
            if !is_shared(note) {
                lines.push(Line::led(Tone::Warning, "  ! ", note));
            } else if !shared.contains(&note) {
                shared.push(note);
            }
        }
        if change.applied
            && let Some(error) = &change.error
        {
            lines.push(Line::led(Tone::Bad, "  ✗ ", error));
        }
    }
    lines.extend(shared.into_iter().map(|note| Line::led(Tone::Warning, "! ", note)));
    lines.extend(changes::conflicts(&report.combination.conflicts, most));
    let mut rows = changes::rows(&report.combination.differences);
    if !rows.is_empty() {
        let more = rows.len().saturating_sub(most);
        rows.truncate(most);
        lines.push(Line::new(Tone::Faint, "In the level:"));
        lines.append(&mut rows);
        if more > 0 {
            lines.push(Line::new(Tone::Faint, format!("  and {} more", text::number(more))));
        }
    }
    lines.extend(skipped(report));
    lines
}

pub(super) fn skipped(report: &Report) -> impl Iterator<Item = Line> {
    report
        .skipped
        .iter()
        .map(|one| Line::led(Tone::Warning, "! ", format!("{} is not backed up: {}.", one.file, one.reason)))
}

/// What failed or fell short, and what running the plan added to its notes.
pub fn problems(planned: &Report, done: &Report) -> Vec<Line> {
    let mut lines = Vec::new();
    for (planned, done) in planned.changes.iter().zip(&done.changes) {
        lines.extend(done.error.iter().map(|error| Line::led(Tone::Bad, "✗ ", about(done, error))));
        let warnings = shortcomings(done).into_iter().chain(done.notes.iter().skip(planned.notes.len()).cloned());
        lines.extend(warnings.map(|text| Line::led(Tone::Warning, "! ", about(done, &text))));
    }
    lines.extend(
        changes::conflicts(&done.combination.conflicts, usize::MAX).into_iter().filter(|_| done.has_failures()),
    );
    lines.extend(skipped(done));
    lines
}

/// `text` after the level's name, unless it starts with that.
pub(super) fn about(change: &ChangeReport, text: &str) -> String {
    match text.strip_prefix(&change.name) {
        Some(rest) if rest.starts_with(['/', ':', ' ']) => text.to_owned(),
        _ => format!("{}: {text}", change.name),
    }
}

/// How a copy falls short of what its user would take it for.
pub(super) fn shortcomings(change: &ChangeReport) -> Vec<String> {
    const LISTED: usize = 20;
    let mut texts = Vec::new();
    if let Some(damage) = &change.damaged {
        texts.push(format!("The level is damaged, and so is this copy of it ({damage})."));
    }
    texts.extend(change.left_out.iter().take(LISTED).map(|one| format!("Left out: {} ({}).", one.file, one.reason)));
    if change.left_out.len() > LISTED {
        texts.push(format!("Left out: {} more.", change.left_out.len() - LISTED));
    }
    texts
}

pub fn headline(change: &ChangeReport) -> Line {
    let about = |text: &str| about(change, text);
    match (&change.error, change.applied) {
        (Some(error), false) => Line::led(Tone::Bad, "✗ ", about(error)),
        (_, true) if change.damaged.is_some() => Line::led(Tone::Warning, "! ", about(&change.summary)),
        (_, true) => Line::led(Tone::Good, "✓ ", about(&change.summary)),
        (None, false) if change.steps.is_empty() => Line::led(Tone::Faint, "· ", about(&change.summary)),
        (None, false) => Line::led(Tone::Accent, "→ ", about(&change.summary)),
    }
}

/// What running a plan brought that the plan itself did not say: failures and new notes.
pub fn surprises(planned: &Report, done: &Report) -> Vec<Line> {
    let mut lines = Vec::new();
    for (planned, done) in planned.changes.iter().zip(&done.changes) {
        let about = |text: &String| about(done, text);
        if let (None, Some(error)) = (&planned.error, &done.error) {
            lines.push(Line::led(Tone::Bad, "✗ ", about(error)));
        }
        lines.extend(
            done.notes.iter().skip(planned.notes.len()).map(|note| Line::led(Tone::Warning, "! ", about(note))),
        );
    }
    lines
}
