//! `history`: a level's snapshots, or the levels that survive only as snapshots.

use std::cmp::Reverse;

use serde_json::json;

use super::args::HistoryArgs;
use super::console::Page;
use super::context::Context;
use super::exit::Exit;
use super::snapshots::{library_for, snapshot_json, subjects};
use crate::base::clock::Clock;
use crate::base::error::Result;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::cli::snapshots::version_json;
use crate::history::{Snapshot, Store};
use crate::library::{Gone, Library};
use crate::present;
use crate::query::Subject;
use crate::query::sittings;
use crate::query::timeline::{self, Holding};
use crate::session::selection::Selection;

struct Row<'a> {
    snapshot: &'a Snapshot,
    folder: &'a str,
    /// Read only where one level's history is shown.
    holding: Option<Holding>,
}

pub fn history(context: &Context, args: &HistoryArgs) -> Result<Exit> {
    let typed = args.level.as_deref();
    let library = library_for(context, typed, &args.elsewhere)?;
    let elsewhere = context.store(&args.elsewhere)?;
    let store = elsewhere.as_ref().unwrap_or(&library.store);
    let selection = Selection::of(typed);
    let subjects = match typed {
        None if args.deleted => return deleted_levels(context, &library, store),
        Some(typed)
            if args.deleted
                && let Ok(target) = library.deleted(typed, None, store) =>
        {
            vec![Subject::of(&library, &target, store)?]
        }
        _ => subjects(&library, &selection, store)?,
    };
    let mut rows = Vec::new();
    for subject in &subjects {
        rows.extend(subject.snapshots.iter().map(|snapshot| Row {
            snapshot,
            folder: &subject.called.folder,
            holding: None,
        }));
    }
    rows.sort_by_key(|row| Reverse(row.snapshot.time));
    if context.console.json {
        let rows: Vec<_> = rows.iter().map(|row| snapshot_json(row.snapshot, row.folder, context.clock)).collect();
        let mut versions: Vec<_> =
            subjects.iter().flat_map(|one| one.versions.iter().map(|version| (version, &one.called.folder))).collect();
        versions.sort_by_key(|(version, _)| Reverse(version.time));
        let versions: Vec<_> =
            versions.iter().map(|(version, folder)| version_json(version, folder, context.clock)).collect();
        context.console.print_json(&json!({"snapshots": rows, "versions": versions}))?;
        return Ok(Exit::Done);
    }
    let mut about = "Level";
    if selection.is_one_by_one(&library)
        && let Some(only) = subjects.first()
    {
        about = "Holds";
        timeline::read(only.likely_kind(), &only.snapshots, |index, holding| {
            rows[index].holding = Some(holding);
            true
        });
    }
    let mut page = context.console.page();
    let versions: usize = subjects.iter().map(|subject| subject.versions.len()).sum();
    match &subjects[..] {
        _ if versions == 0 => {}
        [only] if selection.is_one_by_one(&library) => list_versions(&mut page, only, args.each, context.clock),
        _ if args.each => subjects.iter().for_each(|subject| list_versions(&mut page, subject, true, context.clock)),
        _ => {
            let all = text::count(versions, "version");
            page.lines(&[
                Line::new(Tone::Plain, format!("{all}. To see a level's, run: levelkeep history LEVEL")),
                Line::blank(),
            ]);
        }
    }
    if rows.is_empty() && versions == 0 {
        page.lines(&[Line::new(Tone::Plain, "No snapshots yet. To take one, run: levelkeep backup LEVEL")]);
    } else if !rows.is_empty() {
        let cells: Vec<_> = rows.iter().map(|row| row.cells(context.clock)).collect();
        page.table(["Taken", "Type", "Size", about, "Snapshot"], &cells);
        explain_doubts(&mut page, &rows);
    }
    context.console.write(page.text.as_bytes())?;
    Ok(Exit::Done)
}

fn list_versions(page: &mut Page, subject: &Subject, each: bool, clock: Clock) {
    let versions = &subject.versions;
    if versions.is_empty() {
        return;
    }
    let noun = present::versions::noun(subject.likely_kind());
    let marks = |index: usize| {
        let version: &Snapshot = &versions[index];
        let drop = sittings::is_drop(versions, index).then(|| "▼ drop".to_owned());
        let label = version.label.as_ref().map(|label| format!("\"{label}\""));
        let doubt = version.doubt.map(|doubt| format!("({})", doubt.word()));
        [drop, label, doubt].into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    let row = |index: usize| {
        let version = &versions[index];
        let growth = versions.get(index + 1).and_then(|before| sittings::growth(before, version));
        [
            (Tone::Plain, clock.date_and_time(version.time)),
            (Tone::Plain, version.id()),
            (Tone::Plain, present::versions::holding(version, noun)),
            (Tone::Plain, growth.filter(|&amount| amount != 0).map(|amount| format!("{amount:+}")).unwrap_or_default()),
            (Tone::Warning, marks(index)),
        ]
    };
    page.lines(&[Line::new(Tone::Strong, format!("{} of {}", text::count(versions.len(), "version"), subject.called))]);
    if each {
        page.table(["Saved", "Version", "Holds", "Change", ""], &(0..versions.len()).map(row).collect::<Vec<_>>());
    } else {
        for sitting in sittings::of(versions) {
            let last = format!("{}  ", versions[sitting.saves.start].id());
            page.lines(&[Line::led(Tone::Faint, last, present::versions::sitting(&sitting, noun, clock))]);
            for index in
                sitting.saves.filter(|&index| versions[index].label.is_some() || sittings::is_drop(versions, index))
            {
                let version = &versions[index];
                let time = clock.local(version.time).format("%H:%M");
                let text = format!("{time} {}, {}", marks(index), present::versions::holding(version, noun));
                page.lines(&[Line::led(Tone::Faint, format!("{}    ", version.id()), text)]);
            }
        }
        let level = &subject.called.word;
        page.lines(&[Line::new(
            Tone::Faint,
            format!("Each id is a sitting's last save. For all, run: levelkeep history --each {level}"),
        )]);
    }
    page.lines(&[Line::blank()]);
}

impl Row<'_> {
    fn cells(&self, clock: Clock) -> [(Tone, String); 5] {
        let mut about = match &self.holding {
            None => (Tone::Plain, self.folder.to_owned()),
            Some(holding) => {
                let tone = if matches!(holding, Holding::Level { .. }) { Tone::Plain } else { Tone::Warning };
                (tone, format!("{} {}", holding.describe(), holding.delta()))
            }
        };
        let mut warn = |word: &str| about = (Tone::Warning, format!("{} ({word})", about.1.trim_end()));
        if self.snapshot.recorded_damage().is_some() && self.holding != Some(Holding::Damaged) {
            warn("damaged");
        }
        if let Some(doubt) = self.snapshot.doubt {
            warn(doubt.word());
        }
        [
            (Tone::Plain, clock.age(self.snapshot.time)),
            (Tone::Plain, self.snapshot.snapshot_type.name().into()),
            (Tone::Plain, text::size(self.snapshot.size())),
            about,
            (Tone::Plain, self.snapshot.id()),
        ]
    }
}

fn explain_doubts(page: &mut Page, rows: &[Row]) {
    let mut explained = Vec::new();
    for doubt in rows.iter().filter_map(|row| row.snapshot.doubt) {
        if !explained.contains(&doubt) {
            explained.push(doubt);
            let text =
                format!("{}: {}. Such a snapshot is restored only if you name it.", doubt.word(), doubt.reason());
            page.lines(&[Line::led(Tone::Warning, "! ", text)]);
        }
    }
}

fn deleted_levels(context: &Context, library: &Library, store: &Store) -> Result<Exit> {
    let all = library.gone(store)?;
    if context.console.json {
        context.console.print_json(&deleted_json(&all, context.clock))?;
        return Ok(Exit::Done);
    }
    let row = |gone: &Gone| {
        let id = gone.shown_id().unwrap_or_else(|| "-".into());
        let age = context.clock.age(gone.last_seen());
        [gone.name.clone(), age, (gone.snapshots.len() + gone.versions.len()).to_string(), id, gone.folder()]
            .map(|cell| (Tone::Plain, cell))
    };
    let mut page = context.console.page();
    if all.is_empty() {
        page.lines(&[Line::new(Tone::Plain, "No deleted levels: every snapshot belongs to a level that is here.")]);
    } else {
        page.table(["Name", "Last seen", "Snapshots", "Id", "Folder"], &all.iter().map(row).collect::<Vec<_>>());
        page.lines(&[Line::new(Tone::Faint, "To bring one back, run: levelkeep restore FOLDER")]);
        if all.iter().any(|gone| library.level_at(&library.root.levels.join(&gone.owner.folder)).is_some()) {
            page.lines(&[Line::new(Tone::Faint, "Where another level has that name now, add --deleted")]);
        }
    }
    context.console.write(page.text.as_bytes())?;
    Ok(Exit::Done)
}

fn deleted_json(all: &[Gone], clock: Clock) -> serde_json::Value {
    let mut levels = Vec::new();
    let mut snapshots = Vec::new();
    for gone in all {
        let folder = gone.folder();
        let id = gone.shown_id();
        let last_seen = clock.rfc3339(gone.last_seen());
        levels.push(
            json!({"folder": folder, "id": id, "name": gone.name, "time": last_seen, "versions": gone.versions.len()}),
        );
        for snapshot in &gone.snapshots {
            let mut row = snapshot_json(snapshot, &folder, clock);
            row["level_id"] = json!(id);
            row["name"] = json!(gone.name);
            snapshots.push((snapshot.time, row));
        }
    }
    snapshots.sort_by_key(|(time, _)| Reverse(*time));
    let snapshots: Vec<_> = snapshots.into_iter().map(|(_, row)| row).collect();
    json!({"levels": levels, "snapshots": snapshots})
}
