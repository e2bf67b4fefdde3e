//! The commands that look at the past: `diff`, `verify` and `log`.

use std::ffi::{OsStr, OsString};

use serde_json::{Value, json};

use super::args::Elsewhere;
use super::context::Context;
use super::exit::Exit;
use crate::base::clock::Clock;
use crate::base::error::{Error, Result};
use crate::base::line::{Line, Tone};
use crate::history::doubt::Doubt;
use crate::history::versions::Scope;
use crate::history::{Snapshot, Store};
use crate::level::difference::Row;
use crate::level::{Difference, Role};
use crate::library::{Library, Root, Target};
use crate::present;
use crate::query::Subject;
use crate::query::cat;
use crate::query::diff::{self, Side};
use crate::query::log::{self, Logged};
use crate::query::verify::{self, Verdict};
use crate::session::selection::{Otherwise, Selection, logged_level};

/// Backups on another disk can be read on a machine that has no root yet.
pub fn library_for(context: &Context, level: Option<&OsStr>, elsewhere: &Elsewhere) -> Result<Library> {
    let library = match (context.library(level), &elsewhere.from) {
        (Err(Error::Usage(_)), Some(from)) => {
            let named = Root::named(context.globals.root.as_deref()).unwrap_or_else(|| ".".into());
            Library::scan(&context.root_for_rebuilding(&named, from)?, context.clock)
        }
        (library, _) => library,
    }?;
    if let Some(store) = context.store(elsewhere)? {
        context.kinds.add_from(&store);
    }
    Ok(library)
}

pub fn snapshot_json(snapshot: &Snapshot, folder: &str, clock: Clock) -> Value {
    json!({
        "id": snapshot.id(),
        "type": snapshot.snapshot_type,
        "time": clock.rfc3339(snapshot.time),
        "path": snapshot.path.to_string_lossy(),
        "bytes": snapshot.size(),
        "label": snapshot.label,
        "folder": folder,
        "doubt": snapshot.doubt.map(Doubt::reason),
        "damaged": snapshot.recorded_damage(),
    })
}

pub fn version_json(version: &Snapshot, folder: &str, clock: Clock) -> Value {
    let mut row = snapshot_json(version, folder, clock);
    row["objects"] = json!(version.count());
    row["from_autosave"] = json!(version.version.as_ref().is_some_and(|own| own.name().scope == Scope::Ring));
    row
}

pub fn cat(context: &Context, typed: Option<&OsStr>, at: &OsStr, role: Role) -> Result<Exit> {
    let library = context.library(typed)?;
    let subject = Subject::of(&library, &library.target(typed, Some(at), &library.store)?, &library.store)?;
    let snapshot = subject.pick(at, context.clock)?;
    let text =
        context.with_password(|| cat::document_in(&snapshot, subject.likely_kind(), role, &context.keyring.all()))?;
    context.console.write(&crate::codec::json::defused(&text)).map(|()| Exit::Done)
}

pub fn subjects(library: &Library, selection: &Selection, store: &Store) -> Result<Vec<Subject>> {
    selection
        .targets(library, store, Otherwise::All)?
        .iter()
        .map(|target| Subject::of(library, target, store))
        .collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shown {
    InWords,
    WithValues,
}

#[derive(serde::Serialize)]
struct Compared<'a> {
    from: String,
    to: &'a str,
    same: bool,
    differences: Vec<Row<'a>>,
}

pub fn diff(
    context: &Context,
    typed: Option<&OsStr>,
    named: &[OsString],
    elsewhere: &Elsewhere,
    depth: Shown,
) -> Result<Exit> {
    let library = context.library(typed)?;
    let elsewhere = context.store(elsewhere)?;
    let store = elsewhere.as_ref().unwrap_or(&library.store);
    let target = library.target(typed, named.first().map(OsString::as_os_str), store)?;
    let subject = Subject::of(&library, &target, store)?;
    let path = target.path(&library);
    let folder = &subject.called;
    let named: Vec<_> = named.iter().map(|typed| subject.pick(typed, context.clock)).collect::<Result<_>>()?;
    let old = match named.first() {
        Some(old) => old,
        None => subject.usual_for_comparing()?,
    };
    if matches!(target, Target::Gone(_)) && named.len() < 2 {
        return Err(Error::usage(format!("{folder} is deleted. Name two of its snapshots")));
    }
    let (new, to) = match named.get(1) {
        Some(new) => (Side::Snapshot(new), new.id()),
        None => (Side::Level(&path), folder.title.clone()),
    };
    let differences =
        context.with_password(|| diff::compare(&library, subject.likely_kind(), Side::Snapshot(old), new))?;
    if context.console.json {
        let row = if depth == Shown::WithValues { Difference::row_with_values } else { Difference::row };
        let rows = differences.iter().map(row).collect();
        context.console.print_json(&Compared {
            from: old.id(),
            to: &to,
            same: differences.is_empty(),
            differences: rows,
        })?;
    } else {
        let lines = if depth == Shown::WithValues { present::changes::raw_differences } else { present::differences };
        context.console.print(
            &[vec![Line::new(Tone::Faint, format!("From {} to {to}", old.id()))], lines(&differences)].concat(),
        )?;
    }
    Ok(Exit::Done)
}

pub fn verify(context: &Context, selection: &Selection, elsewhere: &Elsewhere) -> Result<Exit> {
    let library = library_for(context, selection.first(), elsewhere)?;
    let elsewhere = context.store(elsewhere)?;
    let subjects = subjects(&library, selection, elsewhere.as_ref().unwrap_or(&library.store))?;
    let verdicts = context.console.with_progress("Verifying", |progress| verify::verify(&subjects, progress))?;
    let row = |verdict: &Verdict| {
        let describe = if verdict.snapshot.version.is_some() { version_json } else { snapshot_json };
        let mut row = describe(&verdict.snapshot, &verdict.called.folder, context.clock);
        row["ok"] = json!(verdict.problems.is_empty());
        row["hashed"] = json!(verdict.is_hashed);
        row["problems"] = json!(verdict.problems);
        row["damaged"] = json!(verdict.damage);
        row
    };
    let is_ok = verdicts.iter().all(|verdict| verdict.problems.is_empty());
    let rows = |of_versions| {
        verdicts.iter().filter(move |one| one.snapshot.version.is_some() == of_versions).map(row).collect::<Vec<_>>()
    };
    let value = if context.console.json {
        json!({"ok": is_ok, "snapshots": rows(false), "versions": rows(true)})
    } else {
        Value::Null
    };
    context.console.report(&value, || present::verdicts(&verdicts))?;
    Ok(Exit::failed_if(!is_ok))
}

pub fn log(context: &Context, typed: Option<&OsStr>) -> Result<Exit> {
    let library = context.library(typed)?;
    let clock = context.clock;
    let level = logged_level(&library, typed)?;
    let entries: Vec<_> = log::log(&library, level.as_deref())?.collect::<Result<_>>()?;
    let row = |Logged { entry, record, is_undone, folder, title, .. }: &Logged| {
        json!({
            "id": entry.name,
            "time": clock.rfc3339(record.time),
            "command": record.verb,
            "folder": folder,
            "name": title,
            "summary": record.summary,
            "undone": is_undone,
        })
    };
    let value = json!({"entries": entries.iter().map(row).collect::<Vec<_>>()});
    context.console.answer(&value, || present::log(&entries, context.console.is_verbose, clock)).map(|()| Exit::Done)
}
