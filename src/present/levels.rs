//! A level's card and findings as lines of text.

use crate::base::clock::Clock;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::level::finding::Status;
use crate::level::{Called, Finding, Remedy, Role};
use crate::library::{Level, Sort};
use crate::query::readiness::Readiness;

pub fn finding(finding: &Finding, called: &Called) -> Line {
    let (sign, tone) = finding.severity.sign();
    Line::led(tone, format!("{sign} "), format!("{}: {}", finding.place(called), without_place(finding, called)))
}

/// The way out comes last, so that its command can be pasted.
fn without_place(finding: &Finding, called: &Called) -> String {
    format!("{} [{}]. {}", finding.cause, finding.code.name(), finding.way_out(called))
}

/// All that is known of a level, with its findings.
pub fn card(level: &Level, clock: Clock) -> Vec<Line> {
    let card = level.card();
    let facts = level.reading.facts.as_ref();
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
        ("Kind", Some(level.kind().name.to_owned())),
        ("Id", level.shown_id().map(String::from)),
        ("Folder", Some(text::short_path(&level.path))),
        ("Level", file(Role::Level)),
        ("Metadata", file(Role::Metadata)),
        ("Size", level.size.map(text::size)),
        ("Changed", level.modified().map(|time| format!("{} ({})", clock.date_and_time(time), clock.age(time)))),
    ];
    let mut lines = vec![Line::new(Tone::Strong, level.name())];
    for (label, value) in fields {
        if let Some(value) = value
            && !value.is_empty()
        {
            lines.push(Line::led(Tone::Faint, format!("{label:13}"), value));
        }
    }
    let about = level.inspection.summary.iter().chain(level.inspection.importer.iter().map(|(verdict, _)| verdict));
    lines.extend(about.map(|line| Line::new(Tone::Plain, line)));
    lines.push(Line::blank());
    lines.extend(level.findings.iter().map(|one| finding(one, &level.called())));
    if level.findings.is_empty() {
        lines.push(Line::led(Tone::Good, "✓ ", "No findings."));
    }
    lines
}

/// "12 levels, 2 broken, 1 with warnings".
pub fn tally<'a>(levels: impl IntoIterator<Item = &'a Level>) -> String {
    let statuses: Vec<_> = levels.into_iter().map(Level::status).collect();
    let mut tally = text::count(statuses.len(), "level");
    for (status, words) in [(Status::Broken, "broken"), (Status::Warning, "with warnings")] {
        let count = statuses.iter().filter(|one| **one == status).count();
        if count > 0 {
            tally += &format!(", {count} {words}");
        }
    }
    tally
}

/// A column of the list that says how large or how hard a level is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Length,
    Difficulty,
    Size,
}

impl Measure {
    /// Where there is room for one.
    pub fn for_sort(sort: Sort) -> Self {
        match sort {
            Sort::Size => Self::Size,
            Sort::Difficulty => Self::Difficulty,
            _ => Self::Length,
        }
    }

    pub fn heading(self) -> &'static str {
        match self {
            Self::Length => "Length",
            Self::Difficulty => "Difficulty",
            Self::Size => "Size",
        }
    }

    pub fn of(self, level: &Level) -> Option<String> {
        match self {
            Self::Length => level.seconds().map(text::minutes),
            Self::Difficulty => level.card().difficulty.map(|difficulty| difficulty.name.to_owned()),
            Self::Size => level.size.map(text::size),
        }
    }
}

/// The verdict, and below it what to do.
pub fn readiness(readiness: &Readiness, level: &Level) -> Vec<Line> {
    let (tone, sign) = if readiness.is_ready() { (Tone::Good, "✓ ") } else { (Tone::Bad, "✗ ") };
    let mut lines = vec![Line::led(tone, sign, format!("{}: {}", level.title(), readiness.verdict()))];
    let numbered = readiness.to_do.iter().zip(1..).map(|(one, number)| (Tone::Bad, format!("  {number}. "), one));
    let others = readiness.to_consider.iter().map(|one| (Tone::Warning, "  ! ".to_owned(), one));
    for (tone, lead, one) in numbered.chain(others) {
        let file =
            if one.file.is_empty() || one.remedy == Remedy::Credit { String::new() } else { format!("{}: ", one.file) };
        lines.push(Line::led(tone, lead, file + &without_place(one, &level.called())));
    }
    lines
}
