//! The commands that look at levels: `list`, `show`, `check` and `cat`.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ffi::OsStr;
use std::mem::ManuallyDrop;
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::args::Selection;
use super::context::{self, Context, Otherwise};
use super::exit::Exit;
use crate::base::clock::Clock;
use crate::base::error::{Error, Result};
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::codec::{Format, json};
use crate::level::finding::Status;
use crate::level::{Code, Depth, Role, Severity};
use crate::library::{Filter, Level, Library, Root, Sort};
use crate::present;
use crate::query::cat;

#[derive(Serialize)]
struct Listing<'a> {
    levels: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    folder: Cow<'a, str>,
    path: Cow<'a, str>,
    kind: &'static str,
    id: Option<Cow<'a, str>>,
    name: Cow<'a, str>,
    level_format: Option<Format>,
    metadata_format: Option<Format>,
    status: Status,
    checked: bool,
    findings: Vec<FindingRow<'a>>,
    description: &'a str,
    authors: &'a [String],
    tags: &'a [String],
    version: Option<&'a str>,
    seconds: Option<f64>,
    difficulty: Option<&'static str>,
    modified: Option<String>,
    objects: Option<usize>,
    bytes: Option<u64>,
    summary: &'a [String],
    gravewright: Option<&'a str>,
    order: Option<serde_json::Number>,
}

#[derive(Serialize)]
struct FindingRow<'a> {
    code: Code,
    severity: Severity,
    file: &'a str,
    message: String,
}

impl<'a> Listing<'a> {
    fn of(levels: impl IntoParallelIterator<Item = &'a Level>, clock: Clock) -> Self {
        Self { levels: levels.into_par_iter().map(|level| Row::of(level, clock)).collect() }
    }
}

impl<'a> Row<'a> {
    fn of(level: &'a Level, clock: Clock) -> Self {
        let (card, folder) = (level.card(), level.folder());
        let findings = level.findings.iter().map(|finding| FindingRow {
            code: finding.code,
            severity: finding.severity,
            file: &finding.file,
            message: finding.message(&folder),
        });
        Self {
            findings: findings.collect(),
            folder,
            path: level.path.to_string_lossy(),
            kind: level.kind().name,
            id: level.shown_id(),
            name: level.name(),
            level_format: level.format(Role::Level),
            metadata_format: level.format(Role::Metadata),
            status: level.status(),
            checked: level.checked,
            description: &card.description,
            authors: &card.authors,
            tags: &card.tags,
            version: card.version.as_deref(),
            seconds: level.seconds(),
            difficulty: card.difficulty.map(|difficulty| difficulty.name),
            modified: level.modified().map(|time| clock.rfc3339(time)),
            objects: level.reading.facts.as_ref().map(|facts| facts.objects),
            bytes: level.size,
            order: card.order.and_then(super::mods::order),
            summary: &level.inspection.summary,
            gravewright: level.inspection.importer.as_ref().map(|(verdict, _)| verdict.as_str()),
        }
    }
}

/// "12 levels, 2 broken, 1 with warnings".
fn tally<'a>(levels: impl IntoIterator<Item = &'a Level>) -> String {
    let statuses: Vec<_> = levels.into_iter().map(Level::status).collect();
    let mut tally = text::count(statuses.len(), "level");
    for (status, words) in [(Status::Broken, "broken"), (Status::Warning, "with warnings")] {
        let count = statuses.iter().filter(|one| **one == status).count();
        tally.extend((count > 0).then(|| format!(", {count} {words}")));
    }
    tally
}

fn say_if_empty(context: &Context, library: &Library) -> Result<bool> {
    if library.levels.is_empty() {
        context.console.print(&[Line::new(Tone::Plain, library.why_empty().to_string())])?;
    }
    Ok(library.levels.is_empty())
}

pub fn list(context: &Context, root: &Root, filter: &str, sort: Option<Sort>) -> Result<Exit> {
    // The process is about to end, and freeing each level of a large library takes a while.
    let mut library = ManuallyDrop::new(Library::scan(root, context.clock)?);
    let (filter, clock, is_empty) = (Filter::parse(filter), context.clock, say_if_empty(context, &library)?);
    if sort == Some(Sort::Size) {
        library.levels.par_iter_mut().for_each(Level::measure);
    }
    let rank = |level| {
        let score = filter.score(level)?;
        Some(((Reverse(if sort.is_some() { 0 } else { score }), sort.unwrap_or_default().key(level)), level))
    };
    let mut ranked: Vec<_> = library.levels.par_iter().filter_map(rank).collect();
    ranked.par_sort_by(|a, b| a.0.cmp(&b.0));
    let levels: Vec<&Level> = ranked.into_iter().map(|(_, level)| level).collect();
    if context.console.json {
        context.console.print_json(&Listing::of(levels, clock))?;
    } else if !is_empty {
        let (heading, cell): (_, fn(&Level) -> Option<String>) = match sort {
            Some(Sort::Size) => ("Size", |level| level.size.map(text::size)),
            Some(Sort::Difficulty) => ("Difficulty", |level| Some(level.card().difficulty?.name.to_owned())),
            _ => ("Length", |level| level.seconds().map(text::minutes)),
        };
        let row = |level: &&Level| {
            let ((sign, tone), or_dash) = (level.sign(), |cell: Option<String>| cell.unwrap_or_else(|| "-".into()));
            let finding = level.findings.first().filter(|finding| finding.severity != Severity::Note);
            [
                (tone, sign.to_owned()),
                (Tone::Plain, level.name().into_owned()),
                (Tone::Plain, or_dash(level.format(Role::Level).map(|format| format.to_string()))),
                (Tone::Plain, or_dash(cell(level))),
                (Tone::Plain, or_dash(level.modified().map(|time| clock.age(time)))),
                (
                    Tone::Plain,
                    level.folder().into_owned()
                        + &finding.map(|one| format!("  [{}]", one.code.name())).unwrap_or_default(),
                ),
            ]
        };
        let mut page = context.console.page();
        if !levels.is_empty() {
            let rows = ManuallyDrop::new(levels.par_iter().map(row).collect::<Vec<_>>());
            page.table(["", "Name", "Format", heading, "Changed", "Folder"], &rows);
        }
        let summary = format!("{}. Level files were not read; for that, run: levelkeep check", tally(levels));
        page.lines(&[Line::new(Tone::Faint, summary)]);
        context.console.write(page.text.as_bytes())?;
    }
    Ok(Exit::Done)
}

pub fn show(context: &Context, typed: Option<&OsStr>) -> Result<Exit> {
    let library = context.library(typed)?;
    let level = library.check(&context::level(&library, typed)?.path);
    context.console.answer(&Listing::of([&level], context.clock), || present::card(&level, context.clock))?;
    Ok(Exit::Done)
}

pub fn check(context: &Context, selection: &Selection, strict: bool, for_importer: bool) -> Result<Exit> {
    let library = ManuallyDrop::new(Library::scan_to(Depth::Name, &context.root(selection.first())?, context.clock)?);
    let (paths, is_empty) = (selection.paths(&library, Otherwise::All)?, say_if_empty(context, &library)?);
    let mut levels = context.console.with_progress("Checking", |progress| library.check_all(&paths, progress))?;
    levels.iter_mut().filter(|_| for_importer).for_each(Level::add_importers_findings);
    let worst = levels.iter().map(Level::status).min().unwrap_or(Status::Ok);
    context.console.answer(&Listing::of(&levels, context.clock), || {
        let findings = levels
            .iter()
            .flat_map(|level| level.findings.iter().map(|finding| present::finding(finding, &level.folder())));
        let summary = match worst {
            Status::Ok => Line::led(Tone::Good, "✓ ", format!("Checked {}: no errors, no warnings.", tally(&levels))),
            _ => Line::new(Tone::Strong, format!("Checked {}.", tally(&levels))),
        };
        let verdict = |level: &Level| {
            Some(Line::new(Tone::Plain, format!("{}: {}", level.folder(), level.inspection.importer.as_ref()?.0)))
        };
        findings
            .chain(levels.iter().filter(|_| for_importer).filter_map(verdict))
            .chain((!is_empty).then_some(summary))
            .collect()
    })?;
    Ok(Exit::failed_if(worst == Status::Broken || (strict && worst == Status::Warning)))
}

pub fn cat(context: &Context, typed: Option<&OsStr>, metadata: bool) -> Result<Exit> {
    let role = if metadata { Role::Metadata } else { Role::Level };
    let in_root = |path: &Path| context.globals.root.as_ref().map(|root| root.join(path));
    let file = typed
        .map(Path::new)
        .and_then(|path| [Some(path.to_owned()), in_root(path)].into_iter().flatten().find(|path| path.is_file()));
    let cat = |file: &Path, role, kind| context.with_password(|| cat::cat(file, role, kind, &context.keyring.all()));
    let indented = match file {
        Some(file) => cat(&file, None, None)?,
        None => {
            let library = context.library(typed)?;
            let level = context::level(&library, typed)?;
            let role = if level.reading.document(role).is_some() { role } else { level.reading.documents[0].role };
            let file = level.reading.file(role).ok_or_else(|| {
                let folder = level.folder();
                Error::refused(format!(
                    "{folder} has no {} file. Run: levelkeep repair {}",
                    role.name(),
                    text::level_word(&folder)
                ))
            })?;
            cat(&file.path, Some(role), Some(level.kind()).filter(|_| level.kind_is_known))?
        }
    };
    context.console.write(&json::defused(&indented)).map(|()| Exit::Done)
}
