//! The commands that change something: each turns its arguments into a request.

use std::ffi::OsStr;
use std::path::PathBuf;

use super::args::{BackupArgs, PruneArgs, RestoreArgs};
use super::change::carry_out;
use super::context::Context;
use super::exit::Exit;
use crate::base::error::Result;
use crate::codec::json::mend::encoding::Encoding;
use crate::disk::look;
use crate::library::Root;
use crate::ops::undo::Reach;
use crate::ops::{self, Purpose, Source};
use crate::query::Subject;
use crate::session::Request;
use crate::session::restoring::RestoreWords;
use crate::session::selection::{Otherwise, Selection, logged_level};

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
        Ok(Request::Repair(ops::Repair { using, encoding, ..selection.choose(library, Otherwise::All)?.repair() }))
    })
}

pub fn backup(context: &Context, args: &BackupArgs) -> Result<Exit> {
    let BackupArgs { selection, label, to, here, full, if_changed } = args;
    carry_out(context, &context.root(selection.first())?, |library| {
        Ok(Request::Backup(ops::Backup {
            label: label.clone(),
            to: to.clone(),
            here: *here,
            full: *full,
            if_changed: *if_changed,
            ..selection.backup(library)?
        }))
    })
}

pub fn copy(context: &Context, level: Option<&OsStr>, name: Option<String>, to: Option<PathBuf>) -> Result<Exit> {
    carry_out(context, &context.root(level)?, |library| {
        let level = library.named_or_selected(level)?.path.clone();
        Ok(Request::Copy(ops::Copy { level, name: name.clone(), to: to.clone(), purpose: Purpose::Copy }))
    })
}

pub fn undo(context: &Context, level: Option<&OsStr>) -> Result<Exit> {
    carry_out(context, &context.root(level)?, |library| {
        Ok(Request::Undo(logged_level(library, level)?.map_or(Reach::Newest, Reach::NewestOf)))
    })
}

pub fn redo(context: &Context, level: Option<&OsStr>) -> Result<Exit> {
    carry_out(context, &context.root(level)?, |library| {
        Ok(Request::Redo(logged_level(library, level)?.map_or(Reach::Newest, Reach::NewestOf)))
    })
}

pub fn prune(context: &Context, args: &PruneArgs) -> Result<Exit> {
    let elsewhere = context.store(&args.elsewhere)?;
    let keep = ops::Keep {
        last: args.keep_last.unwrap_or(0),
        daily: args.keep_daily.unwrap_or(0),
        weekly: args.keep_weekly.unwrap_or(0),
        monthly: args.keep_monthly.unwrap_or(0),
    };
    carry_out(context, &context.root(args.selection.first())?, |library| {
        let targets = args.selection.targets_to_prune(library, elsewhere.as_ref().unwrap_or(&library.store))?;
        Ok(Request::Prune(ops::Prune {
            targets,
            keep,
            labelled_too: args.labelled,
            only_automatic: false,
            from: args.elsewhere.from.clone(),
        }))
    })
}

pub fn restore(context: &Context, args: &RestoreArgs) -> Result<Exit> {
    let elsewhere = context.store(&args.elsewhere)?;
    let from = args.elsewhere.from.as_ref();
    let is_vacant = |path: &PathBuf| !path.is_file() && look::names_in(path).is_ok_and(|names| names.is_empty());
    let root = match (Root::named(context.globals.root.as_deref()).filter(is_vacant), from) {
        (Some(path), Some(from)) => context.root_for_rebuilding(&path, from)?,
        _ => context.root(args.level.as_deref())?,
    };
    if let Some(store) = &elsewhere {
        context.kinds.add_from(store);
    }
    let words = RestoreWords {
        selection: Selection { all: args.all, filter: args.filter.clone(), ..Selection::of(args.level.as_deref()) },
        snapshot: args.snapshot.clone(),
        is_of_deleted: args.deleted,
        from: from.cloned(),
        as_copy: args.as_copy,
        only: args.only.clone(),
    };
    carry_out(context, &root, |library| {
        Ok(Request::Restore(words.resolve(library, elsewhere.as_ref().unwrap_or(&library.store))?))
    })
}

pub fn new(context: &Context, name: &str, kind: Option<&str>) -> Result<Exit> {
    let new = ops::New { name: name.to_owned(), kind: kind.and_then(crate::kinds::named) };
    carry_out(context, &context.root(None)?, |_| Ok(Request::New(new.clone())))
}

pub fn rename(context: &Context, level: &OsStr, new: &str, part: Option<&str>) -> Result<Exit> {
    carry_out(context, &context.root(Some(level))?, |library| {
        let level = library.level(level)?.path.clone();
        Ok(match part {
            Some(part) => Request::RenamePart(ops::RenamePart { level, part: part.to_owned(), name: new.to_owned() }),
            None => Request::Rename(ops::Rename { level, folder: new.to_owned() }),
        })
    })
}

pub fn label(context: &Context, level: &OsStr, snapshot: &OsStr, text: &str) -> Result<Exit> {
    carry_out(context, &context.root(Some(level))?, |library| {
        let target = library.target(Some(level), Some(snapshot), &library.store)?;
        let snapshot = Subject::of(library, &target, &library.store)?.pick(snapshot, library.clock)?;
        Ok(Request::Label(ops::Label { target, snapshot, text: text.to_owned() }))
    })
}
