//! Plans, differences, verdicts and cards as lines of text, so that both faces say the same.

use super::diff;
use super::undo::Logged;
use super::verify::Verdict;
use super::{ChangeReport, Report};
use crate::base::clock::Clock;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::kinds::next_run::merge::Conflict;
use crate::kinds::{Difference, Finding, How, Role};
use crate::library::Level;
use crate::library::mods::Mods;

/// What a plan would do, or did. A note that several levels share is given once, at the end.
pub fn plan(report: &Report) -> Vec<Line> {
    let mut counts = std::collections::HashMap::<&str, usize>::new();
    report.changes.iter().flat_map(|change| &change.notes).for_each(|note| *counts.entry(note).or_default() += 1);
    let working = report.changes.iter().filter(|change| !change.steps.is_empty()).count();
    let is_shared = |note: &str| working > 1 && counts[note] == working;
    let (mut lines, mut shared) = (Vec::new(), Vec::new());
    for change in &report.changes {
        lines.push(headline(change));
        if change.error.is_none() || change.applied {
            lines.extend(change.steps.iter().map(|step| Line::led(Tone::Faint, "  - ", step)));
        }
        lines.extend(change.snapshots.iter().map(|id| Line::led(Tone::Faint, "  + ", id)));
        if change.error.is_none() {
            lines.extend(shortcomings(change).into_iter().map(|text| Line::led(Tone::Warning, "  ! ", text)));
        }
        for note in &change.notes {
            match is_shared(note) {
                false => lines.push(Line::led(Tone::Warning, "  ! ", note)),
                true if !shared.contains(&note) => shared.push(note),
                true => {}
            }
        }
        lines.extend(change.error.iter().filter(|_| change.applied).map(|error| Line::led(Tone::Bad, "  ✗ ", error)));
    }
    lines.extend(shared.into_iter().map(|note| Line::led(Tone::Warning, "! ", note)));
    for one in &report.skipped {
        lines.push(Line::led(Tone::Warning, "! ", format!("{} is not backed up: {}.", one.file, one.reason)));
    }
    lines
}

/// How a copy falls short of what its user would take it for.
fn shortcomings(change: &ChangeReport) -> Vec<String> {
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

fn headline(change: &ChangeReport) -> Line {
    let about =
        |text: &str| match text.strip_prefix(&change.folder).is_some_and(|rest| rest.starts_with(['/', ':', ' '])) {
            true => text.to_owned(),
            false => format!("{}: {text}", change.folder),
        };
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
        let about = |text| format!("{}: {text}", done.folder);
        let error = done.error.iter().filter(|_| planned.error.is_none());
        lines.extend(error.map(|error| Line::led(Tone::Bad, "✗ ", about(error))));
        lines.extend(
            done.notes.iter().skip(planned.notes.len()).map(|note| Line::led(Tone::Warning, "! ", about(note))),
        );
    }
    lines
}

pub fn differences(differences: &[Difference]) -> Vec<Line> {
    let line = |difference: &Difference| {
        let tone = match difference.change {
            How::Added => Tone::Good,
            How::Removed => Tone::Bad,
            How::Changed => Tone::Warning,
        };
        Line::led(tone, format!("  {} ", difference.change.sign()), difference.to_string())
    };
    let headline = Line::new(Tone::Strong, text::sentence(&diff::headline(differences)));
    std::iter::once(headline).chain(differences.iter().map(line)).collect()
}

pub fn verdicts(verdicts: &[Verdict]) -> Vec<Line> {
    let mut lines = Vec::new();
    for verdict in verdicts {
        for problem in &verdict.problems {
            let (folder, id) = (&verdict.folder, verdict.snapshot.id());
            let place =
                if problem.file.is_empty() || problem.file == id { id } else { format!("{id}/{}", problem.file) };
            lines.push(Line::led(Tone::Bad, "✗ ", format!("{folder}: {place}: {}", problem.message)));
        }
        if let Some(damage) = &verdict.damage {
            let (folder, id) = (&verdict.folder, verdict.snapshot.id());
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

pub fn log(entries: &[Logged], clock: Clock) -> Vec<Line> {
    let line = |Logged { record, is_undone, .. }: &Logged| {
        let lead = format!("{}  {:8} ", clock.date_and_time(record.time), record.verb);
        let undone = if *is_undone { " (undone)" } else { "" };
        Line::led(Tone::Faint, lead, format!("{}: {}{undone}", record.folder(), record.summary))
    };
    match entries {
        [] => vec![Line::new(Tone::Plain, "No changes are on record.")],
        _ => entries.iter().map(line).collect(),
    }
}

/// Each field or file that mods set differently, with the winner first.
pub fn conflicts(mods: &Mods, conflicts: &[Conflict]) -> Vec<Line> {
    let mut lines: Vec<_> = mods.unread().map(|(level, one)| finding(one, &level.folder())).collect();
    lines.extend(mods.left_out.iter().map(|note| Line::led(Tone::Warning, "! ", note)));
    for conflict in conflicts {
        lines.push(Line::new(
            Tone::Strong,
            conflict.field.as_ref().map_or(conflict.file.clone(), |field| format!("{}: {field}", conflict.file)),
        ));
        for (rank, (layer, value)) in conflict.values.iter().rev().enumerate() {
            let (level, (tone, lead)) =
                (&mods.loaded[*layer], if rank == 0 { (Tone::Good, "  wins  ") } else { (Tone::Faint, "  loses ") });
            lines.push(Line::led(
                tone,
                lead,
                format!("{} (order {}): {}", level.folder(), level.load_order(), text::clip(value, 100)),
            ));
        }
        lines.extend(mods.is_tie(conflict).then(|| {
            Line::led(
                Tone::Warning,
                "  ! ",
                "Their order is equal. The guide leaves that open; here they go by folder name.",
            )
        }));
    }
    let [found, among] =
        [(conflicts.len(), "conflict"), (mods.loaded.len(), "mod")].map(|(amount, noun)| text::count(amount, noun));
    lines.push(Line::new(Tone::Faint, format!("{found} among {among}. The higher order wins.")));
    lines
}

pub fn finding(finding: &Finding, folder: &str) -> Line {
    let (sign, tone) = finding.severity.sign();
    Line::led(tone, format!("{sign} "), format!("{} [{}]", finding.message(folder), finding.code.name()))
}

/// All that is known of a level, with its findings.
pub fn card(level: &Level, clock: Clock) -> Vec<Line> {
    let (card, facts) = (level.card(), level.reading.facts.as_ref());
    let file = |role| {
        let file = level.reading.file(role)?;
        Some(format!("{}, {}", file.name(), text::size(file.stamp?.size)))
    };
    let fields = [
        ("Description", Some(card.description.clone())),
        ("Authors", Some(card.authors.join(", "))),
        ("Tags", Some(card.tags.join(", "))),
        ("Version", card.version.clone()),
        ("Length", level.seconds().map(text::minutes)),
        ("Difficulty", card.difficulty.map(|difficulty| difficulty.name.to_owned())),
        ("Objects", facts.map(|facts| text::number(facts.objects))),
        ("Kind", Some(level.kind().name().to_owned())),
        ("Id", level.shown_id().map(String::from)),
        ("Folder", Some(text::short_path(&level.path))),
        ("Level", file(Role::Level)),
        ("Metadata", file(Role::Metadata)),
        ("Size", level.size.map(text::size)),
        ("Changed", level.modified().map(|time| format!("{} ({})", clock.date_and_time(time), clock.age(time)))),
    ];
    let mut lines = vec![Line::new(Tone::Strong, level.name())];
    for (label, value) in fields {
        let value = value.filter(|value| !value.is_empty());
        lines.extend(value.map(|value| Line::led(Tone::Faint, format!("{label:13}"), value)));
    }
    let about = level.inspection.summary.iter().chain(level.inspection.importer.iter().map(|(verdict, _)| verdict));
    lines.extend(about.map(|line| Line::new(Tone::Plain, line)));
    lines.push(Line::blank());
    lines.extend(level.findings.iter().map(|one| finding(one, &level.folder())));
    lines.extend(level.findings.is_empty().then(|| Line::led(Tone::Good, "✓ ", "No findings.")));
    lines
}
