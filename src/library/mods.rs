//! What only shows across a root's mods: their load order, and where they disagree.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use rayon::prelude::*;

use super::contents::capped;
use super::{Level, Library, ReadOnly, Root};
use crate::base::{names, text};
use crate::kinds::next_run::merge::{Conflict, Merge};
use crate::kinds::next_run::{self, NextRun};
use crate::kinds::{Code, Finding, Kind, Remedy, Role, Severity};

pub struct Mods {
    /// Read whole, in load order: by `order`, and then by folder name.
    pub loaded: Vec<Level>,
    /// A sentence for each folder that the game would not load.
    pub left_out: Vec<String>,
}

impl Level {
    pub fn is_mod(&self) -> bool {
        self.kind().name() == NextRun.name()
    }

    /// The game leaves such a folder out.
    pub fn lacks_modinfo(&self) -> bool {
        self.is_mod() && self.reading.file(Role::Metadata).is_none()
    }

    pub fn load_order(&self) -> f64 {
        self.card().order.unwrap_or(0.0)
    }
}

impl Mods {
    pub fn of(library: &Library) -> Self {
        let mut mods: Vec<_> = library
            .levels
            .par_iter()
            .filter(|level| level.is_mod() && !level.lacks_modinfo())
            .map(|level| library.open(&level.path))
            .collect();
        let name = |level: &Level| names::canonical(level.path.as_os_str());
        mods.sort_by(|a, b| a.load_order().total_cmp(&b.load_order()).then_with(|| name(a).cmp(&name(b))));
        let without_modinfo = library.levels.iter().filter(|level| level.lacks_modinfo());
        let left_out = without_modinfo
            .map(|level| format!("{} has no modinfo.json, so it is left out, as in the game.", level.folder()));
        Self { loaded: mods, left_out: left_out.collect() }
    }

    /// Each conflict's layers are indexes into the mods.
    pub fn conflicts(&self) -> Vec<Conflict> {
        Merge::of(self.loaded.iter().map(|level| &level.reading)).conflicts()
    }

    /// The files that play no part, since they do not load.
    pub fn unread(&self) -> impl Iterator<Item = (&Level, &Finding)> {
        let is_unread = |finding: &&Finding| finding.severity == Severity::Error || finding.code == Code::NotUnderstood;
        self.loaded
            .iter()
            .flat_map(move |level| level.findings.iter().filter(is_unread).map(move |finding| (level, finding)))
    }

    /// Whether only a folder's name decides who wins.
    pub fn is_tie(&self, conflict: &Conflict) -> bool {
        let Some(((winner, won), losers)) = conflict.values.split_last() else { return false };
        losers.iter().any(|(loser, lost)| {
            self.loaded[*loser].load_order() == self.loaded[*winner].load_order()
                && (lost != won || conflict.field.is_none())
        })
    }
}

/// What each mod's check needs to know of the others.
#[derive(Debug, Default)]
pub(super) struct Among {
    conflicts: HashMap<PathBuf, Vec<Finding>>,
    lists: HashSet<String>,
}

impl Among {
    fn of(mods: &Mods) -> Self {
        let mut among = Self {
            lists: mods.loaded.iter().flat_map(|level| next_run::lists_of(&level.reading)).collect(),
            ..Self::default()
        };
        for Conflict { file, field, values } in &mods.conflicts() {
            for (at, (own, value)) in values.iter().enumerate() {
                let differs = |(_, (other, theirs)): &(usize, &(usize, String))| {
                    other != own && (theirs != value || field.is_none())
                };
                let is_equal = |(_, (other, _)): &(usize, &(usize, String))| {
                    mods.loaded[*other].load_order() == mods.loaded[*own].load_order()
                };
                let rivals = || values.iter().enumerate().rev().filter(differs);
                let Some(rival @ (place, (other, theirs))) = rivals().find(is_equal).or_else(|| rivals().next()) else {
                    continue;
                };
                let (other, who) = (mods.loaded[*other].folder(), if place > at { "that one" } else { "this one" });
                let what = field.as_ref().map_or("has another file of this name".into(), |field| {
                    format!("sets {field} to {}, not {}", text::clip(theirs, 40), text::clip(value, 40))
                });
                let (why, severity) = if is_equal(&rival) {
                    ("their order is equal, so by folder name ", Severity::Warning)
                } else {
                    ("", Severity::Note)
                };
                let finding = Finding::new(
                    Code::ModConflict,
                    file,
                    format!("{other} {what}; {why}{who} wins"),
                    Remedy::Conflicts,
                );
                among.conflicts.entry(mods.loaded[*own].path.clone()).or_default().push(finding.graded(severity));
            }
        }
        among
    }
}

/// A mod that the game's sync would overwrite is never changed in place.
pub(super) fn guard(level: &mut Level, root: &Root) {
    if level.reading.is_synced && !root.is_mine && level.read_only.is_none() {
        level.read_only = Some(ReadOnly::Synced);
        level.findings.push(Finding::new(Code::ReadOnly, "", ReadOnly::Synced.cause(), Remedy::Fork));
    }
}

impl Library {
    /// Reading the mods uses every core, so it must not be waited for from one of them.
    fn among_mods(&self) -> &Among {
        self.among_mods.get().unwrap_or_else(|| {
            let among = Among::of(&Mods::of(self));
            self.among_mods.get_or_init(|| among)
        })
    }

    /// Saves each of many checks at once from reading all the mods itself.
    pub(super) fn prepare_to_check(&self, paths: &[PathBuf]) {
        if paths.iter().filter_map(|path| self.level_at(path)).any(Level::is_mod) {
            self.among_mods();
        }
    }

    pub(super) fn compare_with_other_mods(&self, level: &mut Level) {
        if !level.is_mod() {
            return;
        }
        let Among { conflicts, lists } = self.among_mods();
        let unknown = std::mem::take(&mut level.inspection.named_lists)
            .into_iter()
            .filter(|(name, _)| !lists.contains(name))
            .map(|(_, finding)| finding);
        level.add_findings(capped(unknown.chain(conflicts.get(&level.path).cloned().unwrap_or_default()).collect()));
    }
}
