//! The commands that look at the past: `history`, `diff`, `verify` and `log`.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::args::{Elsewhere, Selection};
use super::context::{self, Context, Otherwise};
use super::exit::Exit;
use crate::base::clock::Clock;
use crate::base::error::{Error, Result};
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::history::doubt::Doubt;
use crate::history::{Snapshot, SnapshotType, Store};
use crate::library::{self, Library, Root, Target, pick_snapshot};
use crate::present;
use crate::query::Subject;
use crate::query::diff::{self, Side};
use crate::query::log::{self, Logged};
use crate::query::timeline::{self, Holding};
use crate::query::verify::{self, Verdict};

/// Backups on another disk can be read on a machine that has no root yet.
fn library_for(context: &Context, level: Option<&OsStr>, elsewhere: &Elsewhere) -> Result<Library> {
    match (context.library(level), &elsewhere.from) {
        (Err(Error::Usage(_)), Some(from)) => {
            let named = Root::named(context.globals.root.as_deref()).unwrap_or_else(|| ".".into());
            Library::scan(&library::root_for_rebuilding(&named, from, context.clock)?, context.clock)
        }
        (library, _) => library,
    }
}

fn snapshot_json(snapshot: &Snapshot, folder: &str, clock: Clock) -> Value {
    json!({
        "id": snapshot.id(),
        "type": snapshot.sort,
        "time": clock.rfc3339(snapshot.time),
        "path": snapshot.path.to_string_lossy(),
        "bytes": snapshot.size(),
        "label": snapshot.label,
        "folder": folder,
        "doubt": snapshot.doubt.map(Doubt::reason),
        "damaged": damage_of(snapshot),
    })
}

fn damage_of(snapshot: &Snapshot) -> Option<String> {
    if snapshot.sort == SnapshotType::Backup { snapshot.provenance().damage } else { None }
}

pub fn history(context: &Context, typed: Option<&OsStr>, deleted: bool, elsewhere: &Elsewhere) -> Result<Exit> {
    let (library, elsewhere) = (library_for(context, typed, elsewhere)?, context.store(elsewhere)?);
    let (store, clock) = (elsewhere.as_ref().unwrap_or(&library.store), context.clock);
    if deleted && typed.is_none() {
        return deleted_levels(context, &library, store);
    }
    let selection = Selection { levels: typed.map(OsStr::to_owned).into_iter().collect(), ..Selection::default() };
    let subjects = match typed {
        Some(typed) if deleted && let Ok(target) = context::deleted(&library, store, typed, None) => {
            vec![Subject::of(&library, &target, store)?]
        }
        _ => subjects(&library, &selection, store)?,
    };
    let mut all: Vec<_> =
        subjects.iter().flat_map(|one| one.snapshots.iter().map(|snapshot| (snapshot, one.folder.as_str()))).collect();
    all.sort_by_key(|(snapshot, _)| std::cmp::Reverse(snapshot.time));
    if context.console.json {
        let rows: Vec<_> = all.iter().map(|(snapshot, folder)| snapshot_json(snapshot, folder, clock)).collect();
        return context.console.print_json(&json!({"snapshots": rows})).map(|()| Exit::Done);
    }
    let mut abouts: Vec<_> = all.iter().map(|(_, folder)| (Tone::Plain, (*folder).to_owned())).collect();
    let only = subjects.first().filter(|_| selection.is_by_name(&library));
    if let Some(only) = only {
        timeline::read(only.likely_kind(), &only.snapshots, |index, holding| {
            let tone = if matches!(holding, Holding::Level { .. }) { Tone::Plain } else { Tone::Warning };
            abouts[index] = (tone, format!("{} {}", holding.describe(), holding.delta()));
            true
        });
    }
    let row = |((snapshot, _), mut about): (&(&Snapshot, &str), (Tone, String))| {
        let damaged = damage_of(snapshot).map(|_| "damaged").filter(|word| !about.1.contains(word));
        for word in damaged.into_iter().chain(snapshot.doubt.map(Doubt::word)) {
            about = (Tone::Warning, format!("{} ({word})", about.1.trim_end()));
        }
        let plain = |text: String| (Tone::Plain, text);
        let [age, sort, size] =
            [clock.age(snapshot.time), snapshot.sort.name().into(), text::size(snapshot.size())].map(plain);
        [age, sort, size, about, plain(snapshot.id())]
    };
    let mut page = context.console.page();
    if all.is_empty() {
        page.lines(&[Line::new(Tone::Plain, "No snapshots yet. To take one, run: levelkeep backup LEVEL")]);
    } else {
        let heads = ["Taken", "Type", "Size", if only.is_some() { "Holds" } else { "Level" }, "Snapshot"];
        page.table(heads, &all.iter().zip(abouts).map(row).collect::<Vec<_>>());
        let mut doubts = Vec::new();
        for doubt in all.iter().filter_map(|(snapshot, _)| snapshot.doubt) {
            if !doubts.contains(&doubt) {
                doubts.push(doubt);
                let text =
                    format!("{}: {}. Such a snapshot is restored only if you name it.", doubt.word(), doubt.reason());
                page.lines(&[Line::led(Tone::Warning, "! ", text)]);
            }
        }
    }
    context.console.write(page.text.as_bytes()).map(|()| Exit::Done)
}

fn deleted_levels(context: &Context, library: &Library, store: &Store) -> Result<Exit> {
    let (all, clock) = (library.gone(store)?, context.clock);
    if context.console.json {
        let (mut levels, mut snapshots) = (Vec::new(), Vec::new());
        for gone in &all {
            let (folder, id) = (gone.folder(), gone.shown_id());
            levels.push(
                json!({"folder": folder, "id": id, "name": gone.name, "time": clock.rfc3339(gone.snapshots[0].time)}),
            );
            for snapshot in &gone.snapshots {
                let mut row = snapshot_json(snapshot, &folder, clock);
                (row["level_id"], row["name"]) = (json!(id), json!(gone.name));
                snapshots.push((std::cmp::Reverse(snapshot.time), row));
            }
        }
        snapshots.sort_by_key(|(time, _)| *time);
        let snapshots: Vec<_> = snapshots.into_iter().map(|(_, row)| row).collect();
        return context.console.print_json(&json!({"levels": levels, "snapshots": snapshots})).map(|()| Exit::Done);
    }
    let row = |gone: &crate::library::Gone| {
        let id = gone.shown_id().unwrap_or_else(|| "-".into());
        let (age, snapshots) = (clock.age(gone.snapshots[0].time), gone.snapshots.len().to_string());
        [gone.name.clone(), age, snapshots, id, gone.folder()].map(|cell| (Tone::Plain, cell))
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
    context.console.write(page.text.as_bytes()).map(|()| Exit::Done)
}

fn subjects(library: &Library, selection: &Selection, store: &Store) -> Result<Vec<Subject>> {
    selection
        .targets(library, store, Otherwise::All)?
        .iter()
        .map(|target| Subject::of(library, target, store))
        .collect()
}

pub fn diff(context: &Context, typed: Option<&OsStr>, named: &[OsString], elsewhere: &Elsewhere) -> Result<Exit> {
    let (library, elsewhere) = (context.library(typed)?, context.store(elsewhere)?);
    let store = elsewhere.as_ref().unwrap_or(&library.store);
    let target = context::target(&library, store, typed, named.first().map(OsString::as_os_str))?;
    let (subject, path) = (Subject::of(&library, &target, store)?, target.path(&library));
    let Subject { folder, snapshots, .. } = &subject;
    let named: Vec<_> = named.iter().map(|typed| pick_snapshot(typed, snapshots, folder)).collect::<Result<_>>()?;
    let newest = snapshots.iter().find(|one| one.sort != SnapshotType::ConflictCopy && one.doubt.is_none());
    let newest = newest.or(snapshots.first());
    let old = named.first().or(newest).ok_or_else(|| {
        let level = text::level_word(folder);
        Error::refused(format!("{folder} has no snapshot to compare with. To take one, run: levelkeep backup {level}"))
    })?;
    if matches!(target, Target::Gone(_)) && named.len() < 2 {
        return Err(Error::usage(format!("{folder} is deleted. Name two of its snapshots")));
    }
    let (new, to) = named.get(1).map_or((Side::Level(&path), folder.clone()), |new| (Side::Snapshot(new), new.id()));
    let differences =
        context.with_password(|| diff::compare(&library, subject.likely_kind(), Side::Snapshot(old), new))?;
    let value = json!({"from": old.id(), "to": to, "same": differences.is_empty(), "differences": differences});
    context.console.answer(&value, || {
        [vec![Line::new(Tone::Faint, format!("From {} to {to}", old.id()))], present::differences(&differences)]
            .concat()
    })?;
    Ok(Exit::Done)
}

pub fn verify(context: &Context, selection: &Selection, elsewhere: &Elsewhere) -> Result<Exit> {
    let (library, elsewhere) = (library_for(context, selection.first(), elsewhere)?, context.store(elsewhere)?);
    let subjects = subjects(&library, selection, elsewhere.as_ref().unwrap_or(&library.store))?;
    let verdicts = context.console.with_progress("Verifying", |progress| verify::verify(&subjects, progress))?;
    let row = |verdict: &Verdict| {
        let mut row = snapshot_json(&verdict.snapshot, &verdict.folder, context.clock);
        (row["ok"], row["hashed"]) = (json!(verdict.problems.is_empty()), json!(verdict.is_hashed));
        (row["problems"], row["damaged"]) = (json!(verdict.problems), json!(verdict.damage));
        row
    };
    let is_ok = verdicts.iter().all(|verdict| verdict.problems.is_empty());
    let value = json!({"ok": is_ok, "snapshots": verdicts.iter().map(row).collect::<Vec<_>>()});
    context.console.answer(&value, || present::verdicts(&verdicts))?;
    Ok(Exit::failed_if(!is_ok))
}

/// The level that `log` or `undo` is limited to, which may be gone.
pub fn logged_level(library: &Library, typed: Option<&OsStr>) -> Result<Option<PathBuf>> {
    let Some(typed) = typed else { return Ok(library.root.selected.clone()) };
    Ok(Some(context::target(library, &library.store, Some(typed), None)?.path(library)))
}

pub fn log(context: &Context, typed: Option<&OsStr>) -> Result<Exit> {
    let (library, clock) = (context.library(typed)?, context.clock);
    let level = logged_level(&library, typed)?;
    let entries: Vec<_> = log::log(&library, level.as_deref())?.collect::<Result<_>>()?;
    let row = |Logged { entry, record, is_undone }: &Logged| {
        json!({
            "id": entry.name,
            "time": clock.rfc3339(record.time),
            "command": record.verb,
            "folder": record.folder(),
            "summary": record.summary,
            "undone": is_undone,
        })
    };
    let value = json!({"entries": entries.iter().map(row).collect::<Vec<_>>()});
    context.console.answer(&value, || present::log(&entries, clock)).map(|()| Exit::Done)
}
