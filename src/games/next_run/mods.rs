//! A root's mods in their load order, and where they disagree.

use rayon::prelude::*;

use crate::kinds::next_run::merge::{Merge, Setters};
use crate::kinds::next_run::{self, across};
use crate::level::{Code, Finding, Severity};
use crate::library::{Level, Library};

pub struct Mods {
    /// Read whole, in load order: by `order`, and then by folder name.
    pub loaded: Vec<Level>,
    /// A sentence for each folder that the game would not load.
    pub left_out: Vec<String>,
}

pub fn is_mod(level: &Level) -> bool {
    *level.kind() == next_run::KIND
}

pub fn load_order(level: &Level) -> f64 {
    across::load_order(&level.reading)
}

impl Mods {
    pub fn of(library: &Library) -> Self {
        let mods = library.levels.iter().filter(|level| is_mod(level));
        let (loaded, without_modinfo): (Vec<_>, Vec<_>) = mods.partition(|level| across::is_loaded(&level.reading));
        let mut loaded: Vec<_> = loaded.par_iter().map(|level| library.open(&level.path)).collect();
        loaded.sort_by(|a, b| across::by_load_order(a.as_peer(), b.as_peer()));
        let note = |level: &Level| format!("{} has no modinfo.json, so it is left out, as in the game.", level.title());
        Self { loaded, left_out: without_modinfo.into_iter().map(note).collect() }
    }

    /// Each conflict's layers are indexes into the mods.
    pub fn conflicts(&self) -> Vec<Setters> {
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
    pub fn is_tie(&self, conflict: &Setters) -> bool {
        let Some(((winner, won), losers)) = conflict.values.split_last() else { return false };
        losers.iter().any(|(loser, lost)| {
            load_order(&self.loaded[*loser]) == load_order(&self.loaded[*winner])
                && (lost != won || conflict.field.is_none())
        })
    }
}
