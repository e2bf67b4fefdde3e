//! Verdicts and the log as lines of text.

use crate::base::clock::Clock;
use crate::base::line::{Line, Tone};
use crate::base::text;

use crate::query::log::Logged;
use crate::query::verify::{BUILDS_ON_DAMAGE, Verdict};

pub fn verdicts(verdicts: &[Verdict]) -> Vec<Line> {
    let (versions, verdicts): (Vec<_>, Vec<_>) =
        verdicts.iter().partition(|verdict| verdict.snapshot.version.is_some());
    let mut lines =
        if verdicts.is_empty() && !versions.is_empty() { Vec::new() } else { verdicts_on_copies(&verdicts) };
    lines.extend(verdicts_on_versions(&versions));
    lines
}

/// A damaged file is named once, with what it costs.
fn verdicts_on_versions(verdicts: &[&Verdict]) -> Vec<Line> {
    let problems =
        || verdicts.iter().flat_map(|verdict| verdict.problems.iter().map(move |problem| (verdict, problem)));
    let mut lines = Vec::new();
    for (verdict, problem) in problems().filter(|(_, problem)| problem.message != BUILDS_ON_DAMAGE) {
        let others = match problems().filter(|(_, other)| other.file == problem.file).count() - 1 {
            0 => String::new(),
            others => format!(" ({} built on it)", text::count(others, "later version")),
        };
        lines.push(Line::led(
            Tone::Bad,
            "✗ ",
            format!("{}: {}: {}{others}", verdict.called.title, problem.file, problem.message),
        ));
    }
    let all = text::count(verdicts.len(), "version");
    match verdicts.iter().filter(|verdict| !verdict.problems.is_empty()).count() {
        _ if verdicts.is_empty() => {}
        0 => lines.push(Line::led(Tone::Good, "✓ ", format!("{all} read back whole."))),
        bad => lines.push(Line::new(
            Tone::Strong,
            format!("{bad} of {all} failed. The others read, and new ones are kept as before."),
        )),
    }
    lines
}

fn verdicts_on_copies(verdicts: &[&Verdict]) -> Vec<Line> {
    let mut lines = Vec::new();
    for verdict in verdicts {
        for problem in &verdict.problems {
            let folder = &verdict.called.title;
            let id = verdict.snapshot.id();
            let place =
                if problem.file.is_empty() || problem.file == id { id } else { format!("{id}/{}", problem.file) };
            lines.push(Line::led(Tone::Bad, "✗ ", format!("{folder}: {place}: {}", problem.message)));
        }
        if let Some(damage) = &verdict.damage {
            let folder = &verdict.called.title;
            let id = verdict.snapshot.id();
            lines.push(Line::led(
                Tone::Warning,
                "! ",
                format!("{folder}: {id} is a copy of a damaged level ({damage})"),
            ));
        }
    }
    let all = text::count(verdicts.len(), "snapshot");
    lines.push(match verdicts.iter().filter(|verdict| !verdict.problems.is_empty()).count() {
        _ if verdicts.is_empty() => Line::new(Tone::Plain, "There are no snapshots to verify."),
        0 => match verdicts.iter().filter(|verdict| verdict.damage.is_some()).count() {
            0 => Line::led(Tone::Good, "✓ ", format!("{all} read back whole.")),
            damaged => Line::new(Tone::Strong, format!("{all} read back whole; the level was damaged in {damaged}.")),
        },
        bad => {
            Line::new(Tone::Strong, format!("{bad} of {all} failed. Take a new backup; a repair skips damaged copies."))
        }
    });
    lines
}

/// A command on many levels is one line, unless `lists_each`.
pub fn log(entries: &[Logged], lists_each: bool, clock: Clock) -> Vec<Line> {
    let line = |Logged { record, is_undone, title, .. }: &Logged, how_many: &str| {
        let lead = format!("{}  {:8} ", clock.date_and_time(record.time), record.verb);
        let undone = if *is_undone { " (undone)" } else { "" };
        Line::led(Tone::Faint, lead, format!("{how_many}{title}: {}{undone}", record.summary))
    };
    let mut lines = Vec::new();
    for batch in entries.chunk_by(|a, b| a.entry.batch == b.entry.batch) {
        for alike in
            [false, true].map(|is_undone| Vec::from_iter(batch.iter().filter(|one| one.is_undone == is_undone)))
        {
            if lists_each || alike.len() <= super::batches::FEW {
                lines.extend(alike.iter().map(|one| line(one, "")));
            } else {
                lines.push(line(alike[0], &format!("{}, such as ", text::count(alike.len(), "level"))));
            }
        }
    }
    if lines.is_empty() { vec![Line::new(Tone::Plain, "No changes are on record.")] } else { lines }
}
