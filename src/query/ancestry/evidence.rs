//! What the parts of three states say about which came from which.

use foldhash::HashSet;

use crate::level::parts::{Print, Prints};

/// The parts and settings of one state.
#[derive(Default)]
pub struct Traces {
    prints: Vec<Print>,
    /// How many of those are parts. They come first.
    parts: usize,
    contents: HashSet<u64>,
    looks: HashSet<u64>,
}

impl Traces {
    pub fn of(Prints { parts: mut prints, settings, .. }: Prints) -> Self {
        let parts = prints.len();
        prints.extend(settings);
        let contents = prints.iter().map(|print| print.content).collect();
        let looks = prints.iter().map(|print| print.looks).filter(|looks| *looks != 0).collect();
        Self { prints, parts, contents, looks }
    }

    fn has(&self, print: &Print) -> bool {
        self.contents.contains(&print.content)
    }

    /// As it is, or edited.
    fn has_the_thing(&self, print: &Print) -> bool {
        self.has(print) || self.looks.contains(&print.looks)
    }

    fn beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Print> {
        self.prints.iter().filter(|print| !other.has(print))
    }

    /// The looks of a thing that is new here, and otherwise the content.
    pub fn only_here<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = u64> {
        self.beyond(other)
            .map(|print| if print.looks == 0 || other.has_the_thing(print) { print.content } else { print.looks })
    }

    /// Whether a change that `brought` and `removed` these has left anything of itself.
    pub fn still_shows(&self, brought: &[u64], removed: &[u64]) -> bool {
        let is_here = |hash: &u64| self.contents.contains(hash) || self.looks.contains(hash);
        if brought.is_empty() { !removed.iter().any(is_here) } else { brought.iter().any(is_here) }
    }

    pub fn distance(&self, other: &Self) -> usize {
        self.contents.symmetric_difference(&other.contents).count()
    }

    /// A thing that one lacks altogether weighs more than one that was edited.
    pub fn distance_with_looks(&self, other: &Self) -> usize {
        self.distance(other) + 2 * self.looks.symmetric_difference(&other.looks).count()
    }

    /// Of its parts, how many `other` has, and how many there are.
    pub fn share_in(&self, other: &Self) -> (usize, usize) {
        (self.prints[..self.parts].iter().filter(|print| other.has_the_thing(print)).count(), self.parts)
    }

    /// Whether it has something as it was `before`, and no longer was `after`.
    pub fn takes_back(&self, before: &Self, after: &Self) -> bool {
        before.beyond(after).any(|print| self.has(print))
    }

    /// Whether it has all of the step from `before` to `after` that the `other` side still has.
    pub fn follows(&self, before: &Self, after: &Self, other: &Self) -> bool {
        let is_missed = |print: &Print| {
            let is_addition = !before.has_the_thing(print);
            if is_addition {
                !self.has_the_thing(print) && other.has_the_thing(print)
            } else {
                !self.has(print) && other.has(print)
            }
        };
        !after.beyond(before).any(is_missed) && !before.beyond(after).any(|print| self.has(print) && !other.has(print))
    }

    /// Whether it has so much of that step that it cannot have made the same changes by chance.
    pub fn surely_follows(&self, before: &Self, after: &Self) -> bool {
        const BEYOND_CHANCE: usize = 3;
        let shared: Vec<_> = after.beyond(before).filter(|print| self.has(print)).collect();
        shared.len() >= BEYOND_CHANCE || shared.iter().any(|print| print.looks != 0 && !before.has_the_thing(print))
    }

    /// Whether it lacks some of that step, and has no more of it than chance would explain.
    pub fn predates(&self, before: &Self, after: &Self) -> bool {
        let additions = || after.beyond(before).filter(|print| !before.has_the_thing(print));
        let lacks_some = self.takes_back(before, after) || additions().any(|print| !self.has_the_thing(print));
        lacks_some && !self.surely_follows(before, after) && !additions().any(|print| self.looks.contains(&print.looks))
    }
}
