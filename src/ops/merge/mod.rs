//! `merge`: another copy's changes since both parted come into a level, beside its own.

mod files;
mod merging;
mod record;
mod request;
mod sides;

use rayon::prelude::*;

use super::steps::combining::{self, Backing, Rewrite};
use super::steps::replace;
use super::{Combination, Planner, Proposal};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::disk::{Action, Change, Expectation, Verb};
use crate::history::backup_folders::BEFORE_MERGE;
use crate::level::parts::{Conflict, Prefer};
use crate::level::{Code, Role};
use crate::library::Level;
use crate::query::diff;
use merging::Merging;
use sides::Sides;

pub use request::{Ancestor, Merge, Other};

pub fn propose(planner: &Planner, request: &Merge) -> Result<Proposal> {
    let mut combination = Combination::default();
    let read = |level: &Level| request.other.as_ref().map(|other| sides::read(planner, level, other));
    let listed = planner.library.listed(&request.level);
    let (level, mut theirs) = rayon::join(|| planner.library.open(&request.level), || read(&listed));
    // Without metadata, only the level file tells its kind.
    if level.kind() != listed.kind() {
        theirs = read(&level);
    }
    let change = match change(planner, request, &level, theirs, &mut combination) {
        Err(error @ (Error::Usage(_) | Error::Cancelled)) => return Err(error),
        change => change.unwrap_or_else(|error| Change::refused(&level.path, &error)),
    };
    Ok(Proposal { combination, ..planner.plan(Verb::Merge, vec![change]).into() })
}

fn change(
    planner: &Planner,
    request: &Merge,
    level: &Level,
    theirs: Option<Result<sides::Read>>,
    combination: &mut Combination,
) -> Result<Change> {
    let library = planner.library;
    level.refuse_if(&[Code::ReadOnly, Code::NestedFolder, Code::Unavailable])?;
    let sides = Sides::read(planner, request, level, theirs.transpose()?)?;
    planner.progress.go_on()?;
    let Sides { mine, theirs, base, .. } = &sides;
    let mut merging = Merging {
        request,
        sides: &sides,
        rewrite: Rewrite::new(
            library,
            level,
            sides.on_disk.as_ref().unwrap_or(mine),
            format!("merged with {}", theirs.name),
        ),
        ids: base.as_ref().map(|base| base.ids.clone()).unwrap_or_default(),
        conflicts: Vec::new(),
        notes: sides.notes.clone(),
        merged: Vec::new(),
    };
    merging.rewrite.archive = sides.archive.clone();
    merging.everything()?;
    let Merging { mut rewrite, ids, conflicts, mut notes, merged, .. } = merging;
    notes.extend(combining::notes_on_ids(mine, "theirs", ids.fresh()));
    notes.extend(conflicts.iter().filter_map(settlement).take(20));
    let open = conflicts.iter().filter(|conflict| conflict.chosen.is_none()).count();
    combination.conflicts = conflicts;
    if open > 0 {
        let cause = format!("{} with {}, so nothing is merged", text::count(open, "conflict"), theirs.name);
        return Ok(Change { notes: sides.notes.clone(), ..Change::refused(&level.path, &Error::refused(cause)) });
    }
    let (fault, record) = match rewrite.changes_nothing() {
        true => (None, None),
        false => rayon::join(
            || rewrite.new_fault(theirs),
            || record::of(library, level, &sides, &rewrite.result, &ids, merged),
        ),
    };
    if let Some(fault) = fault {
        let cause = format!("each side is sound, but together {}: {}", fault.place(&level.called()), fault.cause);
        if request.choices.usual.is_none() {
            return Err(Error::refused(format!(
                "{cause}. Put that right on one side, or to merge all the same add --prefer"
            )));
        }
        notes.push(text::sentence(&cause));
    }
    let mut change = Change { notes, ..Change::new(&level.path, "") };
    if rewrite.changes_nothing() {
        change.summary = format!("Nothing to merge: it has all that {} has changed", theirs.name);
    } else {
        combination.differences = std::mem::take(&mut rewrite.differences);
        change.summary = format!("Merge {}: {}", theirs.name, diff::headline(&combination.differences));

        rewrite.add_to(&mut change, Backing::IfMediaGo(BEFORE_MERGE))?;
        if let Some(record) = record {
            change.task("Remember their copy, so that their next is merged from there", record);
        }
    }
    put_away(&sides, &mut change)?;
    planner.warn_if_open(level, &mut change);
    Ok(change)
}

fn settlement(conflict: &Conflict) -> Option<String> {
    let side = if conflict.chosen? == Prefer::Theirs { "Theirs is taken" } else { "Yours stays" };
    Some(format!("{}. {side}.", conflict.says))
}

fn put_away(sides: &Sides, change: &mut Change) -> Result<()> {
    for (copy, hash) in &sides.copies {
        let bak = replace::free_bak_name(copy)?;
        change.expects.extend([Expectation::file(copy, *hash), Expectation::Absent(bak.clone())]);
        let says = format!("Put the conflict copy away, as {}", text::file_name(&bak));
        change.step(says, Action::Rename { from: copy.clone(), to: bak });
    }
    Ok(())
}

impl Merging<'_> {
    fn everything(&mut self) -> Result<()> {
        let Sides { mine, theirs, base, .. } = self.sides;
        let new_names = self.new_names();
        let mut named = combining::Names::new(mine);
        let mut named_by_me = combining::Names::new(mine);
        // The level file goes first, since the metadata follows its ids.
        for role in theirs.documents.keys().copied() {
            let Some((own, other)) = mine.content(role).zip(theirs.content(role)) else {
                self.notes.push(format!("The {} here does not load, so theirs is not merged.", role.name()));
                continue;
            };
            let contents: Vec<_> =
                [own, other].into_iter().chain(base.as_ref().and_then(|base| base.edition.content(role))).collect();
            // Where an earlier merge has renumbered theirs, equal bytes may be two things.
            let parted = match base.as_ref().is_some_and(|base| !base.ids.is_empty()) {
                true => contents.par_iter().map(|content| mine.kind.parted(role, content)).collect(),
                false => mine.kind.scheme.parted_together(role, &contents),
            };
            let (own, common) = (&parted[0], parted.get(2));
            let other = files::relinked(parted[1].clone(), &new_names);
            let file = mine.documents[&role].name();
            let stored = || combining::stored_json(&mine.documents[&role], role);
            let (combined, stored) = rayon::join(|| self.document(&file, [own, &other], common), stored);
            if combined.changes_something() || self.sides.is_marked(role) {
                self.rewrite.set_document(role, own, &combined, stored?)?;
            }
            if combined.changes_something() && mine.kind.layout.has_media() {
                rayon::join(
                    || named.extend(combining::words_in(&combined.result)),
                    || named_by_me.extend(combining::words_in(own)),
                );
            }
            if role == Role::Level && theirs.content(role).and_then(|own| own.encoded()?.obstacle()).is_some() {
                self.notes
                    .push("Their level file has keys that its format does not know. Those do not come along.".into());
            }
            self.merged.push((role, record::document(theirs, role, &new_names)?));
        }
        self.files(&new_names)?;
        self.bring_named(&named, &named_by_me);
        Ok(())
    }
}
