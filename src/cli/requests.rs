//! The commands that change something: each turns its arguments into a request.

use std::ffi::OsStr;
use std::path::PathBuf;

use super::args::{BackupArgs, PruneArgs, RestoreArgs, Selection};
use super::change::carry_out;
use super::context::{self, Context, Otherwise};
use super::exit::Exit;
use super::snapshots::logged_level;
use crate::base::error::{Error, Result};
use crate::codec::json::mend::encoding::Encoding;
use crate::codec::{Format, Style};
use crate::disk::look;
use crate::level::Role;
use crate::library::{self, Root, Target, pick_snapshot};
use crate::ops::undo::Reach;
use crate::ops::{self, Purpose, Restore, Source};
use crate::query::Subject;
use crate::session::Request;

pub fn on_levels(context: &Context, selection: &Selection, request: impl Fn(Vec<PathBuf>) -> Request) -> Result<Exit> {
    carry_out(context, &context.root(selection.first())?, |library| {
        Ok(request(selection.paths(library, Otherwise::Refuse)?))
    })
}

pub fn repair(
    context: &Context,
    selection: &Selection,
    using: Option<Source>,
    encoding: Option<&'static Encoding>,
) -> Result<Exit> {
    carry_out(context, &context.root(selection.first())?, |library| {
        Ok(Request::Repair(ops::Repair {
            levels: selection.paths(library, Otherwise::All)?,
            named: selection.is_by_name(library),
            using,
            encoding,
            picked: Default::default(),
        }))
    })
}

pub fn convert(context: &Context, selection: &Selection, to: Format, only: Option<Role>, pretty: bool) -> Result<Exit> {
    let style = if pretty { Style::Indented } else { Style::Compact };
    on_levels(context, selection, |levels| Request::Convert(ops::Convert { levels, to, only, style }))
}

pub fn backup(context: &Context, args: &BackupArgs) -> Result<Exit> {
    let BackupArgs { selection, label, to, here, full, if_changed } = args;
    carry_out(context, &context.root(selection.first())?, |library| {
        let levels = selection.paths(library, Otherwise::Refuse)?;
        if selection.all && levels.is_empty() {
            return Err(Error::usage(format!("nothing was backed up. {}", library.why_empty())));
        }
        Ok(Request::Backup(ops::Backup {
            levels,
            label: label.clone(),
            to: to.clone(),
            here: *here,
            full: *full,
            if_changed: *if_changed,
            with_other_folders: selection.all,
        }))
    })
}

pub fn copy(context: &Context, level: Option<&OsStr>, name: Option<String>, to: Option<PathBuf>) -> Result<Exit> {
    carry_out(context, &context.root(level)?, |library| {
        let level = context::level(library, level)?.path.clone();
        Ok(Request::Copy(ops::Copy { level, name: name.clone(), to: to.clone(), purpose: Purpose::Copy }))
    })
}

pub fn undo(context: &Context, level: Option<&OsStr>) -> Result<Exit> {
    carry_out(context, &context.root(level)?, |library| {
        Ok(Request::Undo(logged_level(library, level)?.map_or(Reach::Newest, Reach::NewestOf)))
    })
}

pub fn prune(context: &Context, args: &PruneArgs) -> Result<Exit> {
    let elsewhere = context.store(&args.elsewhere)?;
    let [last, daily, weekly, monthly] =
        [args.keep_last, args.keep_daily, args.keep_weekly, args.keep_monthly].map(Option::unwrap_or_default);
    carry_out(context, &context.root(args.selection.first())?, |library| {
        let mut targets =
            args.selection.targets(library, elsewhere.as_ref().unwrap_or(&library.store), Otherwise::Refuse)?;
        if args.selection.is_by_name(library) {
            let mut seen = std::collections::HashSet::new();
            targets.retain(|target| seen.insert(target.path(library)));
        } else {
            // Another root that shares the disk prunes its own levels.
            targets.retain(|target| !matches!(target, Target::Gone(gone) if gone.other_root.is_some()));
        }
        let (keep, from) = (ops::Keep { last, daily, weekly, monthly }, args.elsewhere.from.clone());
        Ok(Request::Prune(ops::Prune { targets, keep, labelled_too: args.labelled, from }))
    })
}

pub fn restore(context: &Context, args: &RestoreArgs) -> Result<Exit> {
    let (elsewhere, from) = (context.store(&args.elsewhere)?, args.elsewhere.from.as_ref());
    let is_vacant = |path: &PathBuf| !path.is_file() && look::names_in(path).is_ok_and(|names| names.is_empty());
    let root = match (Root::named(context.globals.root.as_deref()).filter(is_vacant), from) {
        (Some(path), Some(from)) => library::root_for_rebuilding(&path, from, context.clock)?,
        _ => context.root(args.level.as_deref())?,
    };
    let selection =
        Selection { levels: args.level.iter().cloned().collect(), all: args.all, filter: args.filter.clone() };
    carry_out(context, &root, |library| {
        let store = elsewhere.as_ref().unwrap_or(&library.store);
        let mut targets = match args.level.as_deref() {
            Some(typed) if args.deleted => vec![context::deleted(library, store, typed, args.snapshot.as_deref())?],
            Some(typed) => vec![context::target(library, store, Some(typed), args.snapshot.as_deref())?],
            None => selection.targets(library, store, Otherwise::Refuse)?,
        };
        if !selection.is_by_name(library) {
            targets = ops::all_worth_restoring(library, store, targets)?;
        }
        let snapshot = match (&args.snapshot, &targets[..]) {
            (Some(typed), [target]) => {
                let Subject { folder, snapshots, .. } = Subject::of(library, target, store)?;
                Some(pick_snapshot(typed, &snapshots, &folder)?)
            }
            (Some(_), _) => return Err(Error::usage("a snapshot belongs to one level. Name that level")),
            (None, _) => None,
        };
        let only_newest = from.is_some() && !matches!(targets[..], [Target::Level(_)] if selection.is_by_name(library));
        Ok(Request::Restore(Restore { targets, snapshot, from: from.cloned(), only_newest, is_of_all: args.all }))
    })
}

pub fn new(context: &Context, name: &str, kind: Option<&str>) -> Result<Exit> {
    let new = ops::New { name: name.to_owned(), kind: kind.and_then(crate::kinds::named) };
    carry_out(context, &context.root(None)?, |_| Ok(Request::New(new.clone())))
}

pub fn rename(context: &Context, level: &OsStr, folder: &str) -> Result<Exit> {
    carry_out(context, &context.root(Some(level))?, |library| {
        Ok(Request::Rename(ops::Rename { level: library.level(level)?.path.clone(), folder: folder.to_owned() }))
    })
}
