//! `mods move`: a new load order, by changing the `order` of as few mods as will do.

use std::path::PathBuf;

use super::{Mods, mods};
use crate::base::error::{Error, Result};
use crate::disk::{Change, Plan, Verb};
use crate::level::{CardEdit, Role};
use crate::library::Level;
use crate::ops::Planner;
use crate::ops::steps::replace;

#[derive(Clone, Debug)]
pub struct Reorder {
    /// Every mod that loads, the one that wins last.
    pub mods: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Towards {
    /// Past the next mod that wins over it
    Up,
    /// Under the next mod that it wins over
    Down,
}

impl Towards {
    /// Where the mod at this place in the load order goes, unless it is at that end.
    pub fn from(self, place: usize, count: usize) -> Option<usize> {
        match self {
            Self::Up => Some(place + 1).filter(|next| *next < count),
            Self::Down => place.checked_sub(1),
        }
    }
}

impl Reorder {
    pub fn moving(mods: &Mods, level: &Level, towards: Towards) -> Result<Self> {
        let mut paths: Vec<_> = mods.loaded.iter().map(|one| one.path.clone()).collect();
        let not_loaded = || Error::refused(format!("{} is no mod that the game loads", level.title()));
        let place = paths.iter().position(|path| *path == level.path).ok_or_else(not_loaded)?;
        paths.swap(place, towards.from(place, mods.loaded.len()).unwrap_or(place));
        Ok(Self { mods: paths })
    }
}

pub fn plan(planner: &Planner, request: &Reorder) -> Result<Plan> {
    let mods = Mods::of(planner.library);
    let wanted: Vec<_> =
        request.mods.iter().filter_map(|path| mods.loaded.iter().position(|one| one.path == *path)).collect();
    if wanted.len() != mods.loaded.len() {
        return Err(Error::refused("the mods have changed meanwhile. Try again"));
    }
    let place = |&rank: &usize| {
        let level = &mods.loaded[rank];
        Place {
            rank,
            order: mods::load_order(level),
            is_fixed: level.read_only.is_some() || level.reading.content(Role::Metadata).is_none(),
        }
    };
    let Some(orders) = renumbered(&wanted.iter().map(place).collect::<Vec<_>>()) else {
        return Err(Error::refused(
            "that takes a new order for a mod that is read-only or does not load. Fork or repair it first; for your own, add --mine",
        ));
    };
    let mut changes = Vec::new();
    for (level, order) in wanted.iter().map(|&rank| &mods.loaded[rank]).zip(orders) {
        let (Some(order), Some(modinfo)) = (order, level.reading.document(Role::Metadata)) else { continue };
        let summary = format!("Set the load order from {} to {order}", mods::load_order(level));
        let mut change = Change { is_joined: !changes.is_empty(), ..Change::new(&level.path, summary) };
        replace::amend(&mut change, planner.library, level, modinfo, |json| {
            level.kind().edit_card(&json, &CardEdit::Order(order)).ok()
        })?;
        changes.push(change);
    }
    Ok(planner.plan(Verb::Edit, changes))
}

#[derive(Clone, Copy)]
struct Place {
    /// In today's load order.
    rank: usize,
    order: f64,
    is_fixed: bool,
}

/// For each place, its new order if it needs one. `None` if one that is fixed would.
fn renumbered(places: &[Place]) -> Option<Vec<Option<i64>>> {
    let mirrored =
        places.iter().rev().map(|place| Place { rank: places.len() - place.rank, order: -place.order, ..*place });
    let falling = rising(&mirrored.collect::<Vec<_>>());
    let falling = falling.map(|orders| orders.into_iter().rev().map(|order| Some(-order?)).collect());
    [rising(places), falling].into_iter().flatten().min_by_key(|orders: &Vec<_>| orders.iter().flatten().count())
}

/// Raises each one that would otherwise come before its predecessor.
fn rising(places: &[Place]) -> Option<Vec<Option<i64>>> {
    let mut orders = Vec::new();
    // The predecessor's order, and its rank if it has kept that order: equals go by folder name, as they do today.
    let mut last: Option<(f64, Option<usize>)> = None;
    for place in places {
        let needed = match last {
            Some((order, rank))
                if place.order < order || (place.order == order && rank.is_none_or(|rank| rank > place.rank)) =>
            {
                Some(order.floor() + 1.0)
            }
            _ => None,
        };
        /// Past this a float cannot count by ones.
        const EXACT: f64 = 9e15;
        if needed.is_some_and(|order| place.is_fixed || order.abs() > EXACT) {
            return None;
        }
        last = Some(needed.map_or((place.order, Some(place.rank)), |order| (order, None)));
        orders.push(needed.map(|order| order as i64));
    }
    Some(orders)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn orders(places: &[(usize, f64, bool)]) -> Option<Vec<Option<i64>>> {
        renumbered(&places.iter().map(|&(rank, order, is_fixed)| Place { rank, order, is_fixed }).collect::<Vec<_>>())
    }

    #[test]
    fn few_mods_get_a_new_order_and_never_a_fixed_one() {
        assert_eq!(orders(&[(1, 20.0, false), (0, 10.0, false), (2, 30.0, false)]), Some(vec![None, Some(21), None]));
        assert_eq!(orders(&[(1, 20.0, false), (0, 10.0, true)]), Some(vec![Some(9), None]));
        assert_eq!(orders(&[(1, 0.0, false), (0, 0.0, false), (2, 0.0, false)]), Some(vec![Some(-1), None, None]));
        assert_eq!(orders(&[(1, 20.0, true), (0, 10.0, true)]), None);
    }
}
