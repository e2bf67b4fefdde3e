//! What only shows across a root's mods: their load order, where they disagree, and lists that none of them has.

use std::cmp::Ordering;
use std::collections::HashSet;

use rayon::prelude::*;

use super::check;
use super::files::lists_of;
use super::merge::{Merge, Setters};
use crate::base::{names, text};
use crate::level::{Code, Finding, Peer, Reading, Remedy, Role, Severity};

pub fn load_order(own: &Reading) -> f64 {
    own.card.order.unwrap_or(0.0)
}

/// The game leaves a folder with no `modinfo.json` out.
pub fn is_loaded(own: &Reading) -> bool {
    own.file(Role::Metadata).is_some()
}

/// By `order`, and then by folder name.
pub fn by_load_order(a: Peer, b: Peer) -> Ordering {
    let name = |one: Peer| names::canonical(one.path.as_os_str());
    load_order(a.reading).total_cmp(&load_order(b.reading)).then_with(|| name(a).cmp(&name(b)))
}

pub fn findings(mods: &[Peer]) -> Vec<Vec<Finding>> {
    let mut loaded: Vec<_> = (0..mods.len()).filter(|&index| is_loaded(mods[index].reading)).collect();
    loaded.sort_by(|&a, &b| by_load_order(mods[a], mods[b]));
    let layers: Vec<_> = loaded.iter().map(|&index| mods[index]).collect();
    let lists: HashSet<_> = layers.iter().flat_map(|layer| lists_of(layer.reading)).collect();
    let mut findings: Vec<_> = mods.par_iter().map(|own| unknown_lists(*own, &lists)).collect();
    for conflict in Merge::of(layers.iter().map(|layer| layer.reading)).conflicts() {
        for (place, (layer, _)) in conflict.values.iter().enumerate() {
            findings[loaded[*layer]].extend(against_rival(&conflict, place, &layers));
        }
    }
    findings
}

fn unknown_lists(own: Peer, known: &HashSet<String>) -> Vec<Finding> {
    // A mod that lies a folder too deep is checked once it has been moved up.
    if own.reading.path != own.path {
        return Vec::new();
    }
    let named = check::inspect(own.reading).named_lists;
    named.into_iter().filter(|(name, _)| !known.contains(name)).map(|(_, finding)| finding).collect()
}

/// For the value at `place` in `conflict`: the last that differs from it, or rather one of equal order.
fn against_rival(conflict: &Setters, place: usize, layers: &[Peer]) -> Option<Finding> {
    let Setters { file, field, values } = conflict;
    let (own, value) = &values[place];
    let differs = |&at: &usize| values[at].0 != *own && (values[at].1 != *value || field.is_none());
    let has_equal_order = |&at: &usize| load_order(layers[values[at].0].reading) == load_order(layers[*own].reading);
    let rivals = || (0..values.len()).rev().filter(differs);
    let rival = rivals().find(has_equal_order).or_else(|| rivals().next())?;

    let (other, theirs) = &values[rival];
    let other = text::file_name(layers[*other].path);
    let what = match field {
        Some(field) => format!("sets {field} to {}, not {}", text::clip(theirs, 40), text::clip(value, 40)),
        None => "has another file of this name".into(),
    };
    let winner = if rival > place { "that one" } else { "this one" };
    let (why, severity) = if has_equal_order(&rival) {
        ("their order is equal, so by folder name ", Severity::Warning)
    } else {
        ("", Severity::Note)
    };
    let cause = format!("{other} {what}; {why}{winner} wins");
    Some(Finding::new(Code::ModConflict, file, cause, Remedy::Conflicts).graded(severity))
}
