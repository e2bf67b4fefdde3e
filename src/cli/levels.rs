//! The commands that look at levels: `list`, `show`, `check` and `cat`.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::args::CheckArgs;
use super::context::Context;
use super::exit::Exit;
use crate::base::clock::Clock;
use crate::base::error::Result;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::codec::{Format, json};
use crate::level::finding::Status;
use crate::level::{Audience, Called, Code, Depth, Role, Severity};
use crate::library::{Filter, Level, Library, Root, Sort};
use crate::present::{self, Measure};
use crate::query::cat;
use crate::query::readiness::Readiness;
use crate::session::selection::Otherwise;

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
    peak_shapes: Option<u64>,
    starred: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    publishing: Option<Publishing>,
}

#[derive(Serialize)]
struct Publishing {
    target: Audience,
    ready: bool,
    verdict: String,
    todo: Vec<String>,
}

#[derive(Serialize)]
struct FindingRow<'a> {
    code: Code,
    severity: Severity,
    file: &'a str,
    message: String,
    count: usize,
}

impl<'a> Listing<'a> {
    fn of(levels: impl IntoParallelIterator<Item = &'a Level>, clock: Clock) -> Self {
        Self { levels: levels.into_par_iter().map(|level| Row::of(level, clock)).collect() }
    }
}

impl<'a> Row<'a> {
    fn of(level: &'a Level, clock: Clock) -> Self {
        let card = level.card();
        let folder = level.folder();
        let findings = level.findings.iter().map(|finding| FindingRow {
            code: finding.code,
            severity: finding.severity,
            file: &finding.file,
            message: finding.message(&Called::of_folder(&folder)),
            count: finding.count,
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
            peak_shapes: level.inspection.peak_shapes,
            starred: level.is_starred,
            publishing: None,
            gravewright: level.inspection.importer.as_ref().map(|(verdict, _)| verdict.as_str()),
        }
    }
}

fn say_if_empty(context: &Context, library: &Library) -> Result<()> {
    if library.levels.is_empty() {
        context.console.print(&[Line::new(Tone::Plain, library.why_empty().to_string())])?;
    }
    Ok(())
}

pub fn list(context: &Context, root: &Root, filter: &str, sort: Option<Sort>) -> Result<Exit> {
    // The process is about to end, and freeing each level of a large library takes a while.
    let mut library = ManuallyDrop::new(Library::scan(root, context.clock)?);
    say_if_empty(context, &library)?;
    if sort == Some(Sort::Size) {
        library.levels.par_iter_mut().for_each(Level::measure);
    }
    let filter = Filter::parse(filter, context.clock.now());
    let informed = library.informed(&filter, false);
    let levels = library.ranked(&informed, &filter, sort);
    if context.console.json {
        context.console.print_json(&Listing::of(levels, context.clock))?;
    } else if !library.levels.is_empty() {
        let mut page = context.console.page();
        if !levels.is_empty() {
            let measure = Measure::for_sort(sort.unwrap_or_default());
            let clock = context.clock;
            let rows: Vec<_> = levels.par_iter().map(|level| cells(level, measure, clock)).collect();
            page.table(["", "Name", "Format", measure.heading(), "Changed", "Folder"], &ManuallyDrop::new(rows));
        }
        let summary = format!("{}. Level files were not read; for that, run: levelkeep check", present::tally(levels));
        page.lines(&[Line::new(Tone::Faint, summary)]);
        context.console.write(page.text.as_bytes())?;
    }
    Ok(Exit::Done)
}

fn cells(level: &Level, measure: Measure, clock: Clock) -> [(Tone, String); 6] {
    let (sign, tone) = level.sign();
    let or_dash = |cell: Option<String>| (Tone::Plain, cell.unwrap_or_else(|| "-".into()));
    let mut folder = level.folder().into_owned();
    if let Some(worst) = level.findings.first()
        && worst.severity != Severity::Note
    {
        folder += &format!("  [{}]", worst.code.name());
    }
    [
        (tone, sign.to_owned()),
        (
            Tone::Plain,
            if level.is_starred { format!("{} ★", level.shown_name()) } else { level.shown_name().into_owned() },
        ),
        or_dash(level.format(Role::Level).map(|format| format.to_string())),
        or_dash(measure.of(level)),
        or_dash(level.modified().map(|time| clock.age(time))),
        (Tone::Plain, folder),
    ]
}

pub fn show(context: &Context, typed: Option<&OsStr>) -> Result<Exit> {
    let library = context.library(typed)?;
    let level = library.check(&library.named_or_selected(typed)?.path);
    context.console.answer(&Listing::of([&level], context.clock), || present::card(&level, context.clock))?;
    Ok(Exit::Done)
}

pub fn check(context: &Context, args: &CheckArgs) -> Result<Exit> {
    let root = context.root(args.selection.first())?;
    let library = ManuallyDrop::new(Library::scan_to(Depth::Name, &root, context.clock)?);
    let paths = args.selection.paths(&library, Otherwise::All)?;
    say_if_empty(context, &library)?;
    let mut levels = context.console.with_progress("Checking", |progress| library.check_all(&paths, progress))?;
    if let Some(audience) = Audience::ALL.into_iter().find(|audience| Some(audience.name()) == args.target.as_deref()) {
        return for_publishing(context, &library, levels, audience, args.strict);
    }
    if args.target.is_some() {
        levels.iter_mut().for_each(Level::add_importers_findings);
    }
    let worst = levels.iter().map(Level::status).min().unwrap_or(Status::Ok);
    context.console.report(&Listing::of(&levels, context.clock), || {
        let mut lines = Vec::new();
        for level in &levels {
            lines.extend(level.findings.iter().map(|finding| present::finding(finding, &level.called())));
        }
        for level in &levels {
            if args.target.is_some()
                && let Some((verdict, _)) = &level.inspection.importer
            {
                lines.push(Line::new(Tone::Plain, format!("{}: {verdict}", level.title())));
            }
        }
        if !library.levels.is_empty() {
            let tally = present::tally(&levels);
            lines.push(match worst {
                Status::Ok => Line::led(Tone::Good, "✓ ", format!("Checked {tally}: no errors, no warnings.")),
                _ => Line::new(Tone::Strong, format!("Checked {tally}.")),
            });
        }
        lines
    })?;
    Ok(Exit::failed_if(worst == Status::Broken || (args.strict && worst == Status::Warning)))
}

fn for_publishing(
    context: &Context,
    library: &Library,
    mut levels: Vec<Level>,
    audience: Audience,
    strict: bool,
) -> Result<Exit> {
    let verdicts: Vec<_> = levels.par_iter_mut().map(|level| Readiness::of(library, level, audience)).collect();
    let mut listing = Listing::of(&levels, context.clock);
    let mut lines = Vec::new();
    for ((level, verdict), row) in levels.iter().zip(&verdicts).zip(&mut listing.levels) {
        let Some(verdict) = verdict else {
            lines.extend(level.findings.iter().map(|finding| present::finding(finding, &level.called())));
            lines.push(Line::led(
                Tone::Faint,
                "· ",
                format!("{}: a {} level has no rules for publishing.", level.name(), level.kind().name),
            ));
            continue;
        };
        lines.extend(present::readiness(verdict, level));
        let todo = verdict.to_do.iter().map(|finding| finding.message(&level.called())).collect();
        row.publishing =
            Some(Publishing { target: audience, ready: verdict.is_ready(), verdict: verdict.verdict(), todo });
    }
    let judged = verdicts.iter().flatten().count();
    let ready = verdicts.iter().flatten().filter(|verdict| verdict.is_ready()).count();
    if levels.len() > 1 {
        lines.push(Line::new(
            Tone::Strong,
            format!("Ready for {audience}: {ready} of {}.", text::count(judged, "level")),
        ));
    }
    context.console.report(&listing, || lines)?;
    let worst = levels.iter().map(Level::status).min().unwrap_or(Status::Ok);
    Ok(Exit::failed_if(ready < judged || worst == Status::Broken || (strict && worst == Status::Warning)))
}

pub fn cat(context: &Context, typed: Option<&OsStr>, role: Role) -> Result<Exit> {
    let indented = match typed.and_then(|typed| file_at(context, typed.as_ref())) {
        Some(file) => context.with_password(|| cat::file(&file, &context.keyring.all()))?,
        None => {
            let library = context.library(typed)?;
            let level = library.named_or_selected(typed)?;
            context.with_password(|| cat::document(level, role, &context.keyring.all()))?
        }
    };
    context.console.write(&json::defused(&indented))?;
    Ok(Exit::Done)
}

/// From the current folder, or else from the one that `-C` names.
fn file_at(context: &Context, path: &Path) -> Option<PathBuf> {
    if path.is_file() {
        return Some(path.to_owned());
    }
    let in_root = context.globals.root.as_ref()?.join(path);
    if in_root.is_file() { Some(in_root) } else { None }
}
