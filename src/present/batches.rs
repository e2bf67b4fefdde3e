//! A plan for many levels on one screen: what happens to how many, and then the exceptions.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::plans;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::ops::{ChangeReport, Report};

/// A plan for no more levels than this is shown whole.
pub(super) const FEW: usize = 4;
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
    lines.extend(failures(report));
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

type Said<'a> = (&'a ChangeReport, String);

/// The largest group first.
fn alike<'a>(sentences: impl Iterator<Item = Said<'a>>) -> Vec<Vec<Said<'a>>> {
    let mut groups = IndexMap::<String, Vec<Said>>::new();
    for (change, sentence) in sentences {
        groups.entry(gist(&sentence.replace(&change.name, "it"))).or_default().push((change, sentence));
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    groups
}

/// The first of each sort in full, and the others by name.
fn failures(report: &Report) -> Vec<Line> {
    const SORTS: usize = 3;
    const NAMED: usize = 6;
    let groups = alike(report.changes.iter().filter_map(|change| Some((change, change.error.clone()?))));
    let named =
        |others: &[&Said]| text::some_of(&others.iter().map(|(change, _)| &change.name).collect::<Vec<_>>(), NAMED);
    let mut lines = Vec::new();
    for group in groups.iter().take(SORTS) {
        lines.push(Line::led(Tone::Bad, "✗ ", plans::about(group[0].0, &group[0].1)));
        if group.len() > 1 {
            lines.push(Line::led(Tone::Bad, "  likewise ", named(&Vec::from_iter(&group[1..]))));
        }
    }
    if groups.len() > SORTS {
        lines.push(Line::led(
            Tone::Bad,
            "✗ for other reasons: ",
            named(&Vec::from_iter(groups[SORTS..].iter().flatten())),
        ));
    }
    lines
}

/// One line for each set of sentences that begin alike. It quotes the first, so it says nothing that the plan does not.
fn grouped<'a>(sentences: impl Iterator<Item = Said<'a>>, tone: Tone, sign: &str, most: usize) -> Vec<Line> {
    let groups = alike(sentences);
    let levels = |groups: &[Vec<Said>]| {
        let all: HashSet<_> = groups.iter().flatten().map(|(change, _)| &change.level).collect();
        text::count(all.len(), "level")
    };
    let mut lines = Vec::new();
    for group in groups.iter().take(most) {
        let (first, sentence) = &group[0];
        let said = match group.len() {
            1 => plans::about(first, sentence),
            _ if group.iter().all(|(_, other)| other == sentence) => {
                format!("{}: {sentence}", levels(std::slice::from_ref(group)))
            }
            _ => format!("{}, such as {}", levels(std::slice::from_ref(group)), plans::about(first, sentence)),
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
        sentence.split(|letter: char| letter.is_ascii_digit() || "\"'(;".contains(letter)).next().unwrap_or_default();
    start.split_whitespace().take(6).collect::<Vec<_>>().join(" ")
}
