//! A plan for many levels on one screen: what happens to how many, and then the exceptions.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::plans;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::ops::{ChangeReport, Report};

/// A plan for no more levels than this is shown whole.
const FEW: usize = 4;
/// Of each sort of line.
const MOST: usize = 4;

pub fn is_batch(report: &Report) -> bool {
    report.changes.len() > FEW
}

/// `where_else` says how to see what is left out.
pub fn plan(report: &Report, where_else: &str) -> Vec<Line> {
    if !is_batch(report) {
        return plans::plan(report);
    }
    let sound = || report.changes.iter().filter(|change| change.error.is_none());
    let mut lines = Vec::new();
    for has_work in [true, false] {
        let summaries =
            sound().filter(|change| change.steps.is_empty() != has_work).map(|change| (change, change.summary.clone()));
        let (tone, sign) = match (has_work, report.applied) {
            (false, _) => (Tone::Faint, "· "),
            (true, true) => (Tone::Good, "✓ "),
            (true, false) => (Tone::Accent, "→ "),
        };
        lines.extend(grouped(summaries, tone, sign, if has_work { MOST } else { 1 }));
    }
    let failed: Vec<_> = report.changes.iter().filter_map(|change| Some((change, change.error.as_ref()?))).collect();
    lines.extend(
        failed.iter().take(MOST).map(|(change, error)| Line::led(Tone::Bad, "✗ ", plans::about(change, error))),
    );
    if failed.len() > MOST {
        let names: Vec<_> = failed[MOST..].iter().map(|(change, _)| &change.name).collect();
        lines.push(Line::led(Tone::Bad, "✗ ", format!("{} more failed: {}", names.len(), text::some_of(&names, 3))));
    }
    let warnings = sound().flat_map(|change| plans::shortcomings(change).into_iter().map(move |text| (change, text)));
    let notes = sound().flat_map(|change| change.notes.iter().map(move |note| (change, note.clone())));
    lines.extend(grouped(warnings.chain(notes), Tone::Warning, "! ", MOST));
    lines.extend(plans::skipped(report).take(2));
    if report.skipped.len() > 2 {
        lines.push(Line::led(Tone::Warning, "! ", format!("{} more are not backed up.", report.skipped.len() - 2)));
    }
    lines.push(Line::new(Tone::Faint, format!("{} in all; {where_else}.", text::count(report.changes.len(), "level"))));
    lines
}

/// One line for each set of sentences that begin alike. It quotes the first, so it says nothing that the plan does not.
fn grouped<'a>(
    sentences: impl Iterator<Item = (&'a ChangeReport, String)>,
    tone: Tone,
    sign: &str,
    most: usize,
) -> Vec<Line> {
    let mut groups = IndexMap::<String, Vec<(&ChangeReport, String)>>::new();
    for (change, sentence) in sentences {
        groups.entry(gist(&sentence.replace(&change.name, "\""))).or_default().push((change, sentence));
    }
    let levels = |groups: &[&Vec<(&ChangeReport, String)>]| {
        let all: HashSet<_> = groups.iter().copied().flatten().map(|(change, _)| &change.level).collect();
        text::count(all.len(), "level")
    };
    let mut groups: Vec<_> = groups.values().collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let mut lines = Vec::new();
    for group in groups.iter().take(most) {
        let (first, sentence) = &group[0];
        let said = match group.len() {
            1 => plans::about(first, sentence),
            _ if group.iter().all(|(_, other)| other == sentence) => format!("{}: {sentence}", levels(&[group])),
            _ => format!("{}, such as {}", levels(&[group]), plans::about(first, sentence)),
        };
        lines.push(Line::led(tone, sign, said));
    }
    if groups.len() > most {
        lines.push(Line::led(tone, sign, format!("and otherwise for {}", levels(&groups[most..]))));
    }
    lines
}

/// A sentence's first words, up to where levels begin to differ: a number, a name, or a detail.
fn gist(sentence: &str) -> String {
    let start =
        sentence.split(|letter: char| letter.is_ascii_digit() || "\"'(:;".contains(letter)).next().unwrap_or_default();
    start.split_whitespace().take(6).collect::<Vec<_>>().join(" ")
}
