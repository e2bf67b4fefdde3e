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
use crate::history::{Snapshot, Store};
use crate::library::{Gone, Library};
use crate::query::Subject;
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
        rows.extend(subject.snapshots.iter().map(|snapshot| Row { snapshot, folder: &subject.folder, holding: None }));
    }
    rows.sort_by_key(|row| Reverse(row.snapshot.time));
    if context.console.json {
        let rows: Vec<_> = rows.iter().map(|row| snapshot_json(row.snapshot, row.folder, context.clock)).collect();
        context.console.print_json(&json!({"snapshots": rows}))?;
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
    if rows.is_empty() {
        page.lines(&[Line::new(Tone::Plain, "No snapshots yet. To take one, run: levelkeep backup LEVEL")]);
    } else {
        let cells: Vec<_> = rows.iter().map(|row| row.cells(context.clock)).collect();
        page.table(["Taken", "Type", "Size", about, "Snapshot"], &cells);
        explain_doubts(&mut page, &rows);
    }
    context.console.write(page.text.as_bytes())?;
    Ok(Exit::Done)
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
        let age = context.clock.age(gone.snapshots[0].time);
        [gone.name.clone(), age, gone.snapshots.len().to_string(), id, gone.folder()].map(|cell| (Tone::Plain, cell))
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
        let last_seen = clock.rfc3339(gone.snapshots[0].time);
        levels.push(json!({"folder": folder, "id": id, "name": gone.name, "time": last_seen}));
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
