//! `merge`, `duplicates`, and what git runs.

use std::ffi::OsString;
use std::path::Path;

use serde_json::{Value, json};

use super::args::{GitCommand, MergeArgs};
use super::change::carry_out;
use super::context::Context;
use super::exit::Exit;
use crate::base::error::{IoContext, Result};
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::disk::own_notes;
use crate::level::parts::Choices;
use crate::ops::Merge;
use crate::ops::git::driver::{self, Document};
use crate::present::{self, changes};
use crate::query::duplicates::{self, Group, Member};
use crate::session::{Request, merging};

pub fn merge(context: &Context, args: &MergeArgs) -> Result<Exit> {
    carry_out(context, &context.root(Some(&args.level))?, |library| {
        let level = library.level(&args.level)?;
        Ok(Request::Merge(Merge {
            level: level.path.clone(),
            other: args.other.as_deref().map(|typed| merging::other(library, level, typed)).transpose()?,
            base: merging::ancestor(library, level, args.base.as_deref())?,
            choices: Choices::all(args.prefer),
        }))
    })
}

pub fn duplicates(context: &Context) -> Result<Exit> {
    let library = context.library(None)?;
    let found = context.console.with_progress("Comparing", |progress| duplicates::find(&library, progress))?;
    let member = |member: &Member| {
        json!({
            "folder": member.folder,
            "name": member.name,
            "modified": member.modified.map(|time| context.clock.rfc3339(time)),
            "parts": member.parts,
            "own_parts": member.own_parts,
            "own_files": member.own_files,
            "parts_not_in_first": member.parts_not_in_first,
            "files_not_in_first": member.files_not_in_first,
        })
    };
    let group = |group: &Group| {
        let mut folders: Vec<_> = group.members.iter().map(|member| &member.folder).collect();
        folders.sort();
        json!({"relation": group.relation, "folders": folders, "levels": group.members.iter().map(member).collect::<Value>()})
    };
    let value = json!({"groups": found.groups.iter().map(group).collect::<Value>(), "unread": found.unread});
    context.console.answer(&value, || changes::duplicates(&found, context.clock))?;
    Ok(Exit::Done)
}

pub fn git(context: &Context, command: &GitCommand) -> Result<Exit> {
    if let GitCommand::Diff { path, .. } | GitCommand::Merge { path, .. } = command {
        context.kinds.install_near(path);
    }
    match command {
        GitCommand::Setup => carry_out(context, &context.root(None)?, |_| Ok(Request::GitSetup)),
        GitCommand::Text { file } => context.console.write(&driver::text_of(driver::read(file)?)).map(|()| Exit::Done),
        GitCommand::Diff { path, sides } => diff_for_git(context, path, sides),
        GitCommand::Merge { base, ours: mine, theirs, path } => {
            let merged = driver::merge(path, [&driver::read(base)?, &driver::read(mine)?, &driver::read(theirs)?]);
            own_notes::replace(&std::path::absolute(mine).doing("find", mine)?, &merged.bytes)?;
            if !merged.conflicts.is_empty() {
                let level = if path.iter().count() > 1 { path.clone() } else { Path::new(".").join(path) };
                let way_out = format!(
                    "To choose, run: levelkeep merge {} --prefer mine|theirs",
                    text::shell_word(&text::slashed(&level))
                );
                context.console.tell(&changes::conflicts(&merged.conflicts, 12));
                context.console.tell(&[Line::new(Tone::Plain, way_out)]);
            }
            Ok(Exit::failed_if(!merged.is_clean))
        }
    }
}

/// git gives each side's file, hash and mode; or nothing, for a file that is not merged yet.
fn diff_for_git(context: &Context, path: &Path, sides: &[OsString]) -> Result<Exit> {
    let mut lines = vec![Line::new(Tone::Strong, format!("diff --levelkeep {}", text::slashed(path)))];
    let [old, _, _, new, ..] = sides else {
        lines.push(Line::new(Tone::Plain, "It is not merged yet."));
        return context.console.print(&lines).map(|()| Exit::Done);
    };
    let (old, new) = (driver::read(old.as_ref())?, driver::read(new.as_ref())?);
    match Document::at(path, &[&old, &new]).and_then(|document| document.differences(&old, &new)) {
        _ if old.is_empty() => {
            lines.push(Line::new(Tone::Good, format!("It is new, with {}.", text::size(new.len() as u64))))
        }
        _ if new.is_empty() => lines.push(Line::new(Tone::Bad, "It is gone, or empty.")),
        Some(differences) => lines.extend(present::differences(&differences)),
        None => {
            let [old, new] = [old, new].map(|side| String::from_utf8_lossy(&driver::text_of(side)).into_owned());
            lines.extend(diffy::create_patch(&old, &new).to_string().lines().map(|line| Line::new(Tone::Plain, line)));
        }
    }
    context.console.print(&lines).map(|()| Exit::Done)
}
