//! `?`: the keys that matter here on one screen, and a search through all.

use std::collections::HashSet;

use crossterm::event::Event;

use super::Reply;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::games::next_run::Towards;
use crate::level::Role;
use crate::library::Level;
use crate::session::offers::Operation;
use crate::tui::cursor::Scroll;
use crate::tui::field::Field;
use crate::tui::keys::{self, Action, Binding, Place};
use crate::tui::listing::Listing;

pub struct Help {
    pub groups: Vec<(&'static str, Vec<(&'static str, &'static str)>)>,
    pub search: Field,
    pub scroll: Scroll,
}

type Group = (&'static str, &'static [(Action, &'static str)]);

/// What every root has.
#[rustfmt::skip]
const USUAL: [Group; 5] = {
    use Action::*;
    [
        ("Get it back", &[(Repair, "repair"), (Timeline, "history of saves"), (Undo, "undo"), (Redo, "redo"), (Deleted, "deleted levels"), (Merge, "merge a copy"), (Log, "log of changes")]),
        ("Keep it safe", &[(Status, "am I safe?"), (Backup, "back up"), (Autosave, "autosave now"), (Service, "keep every save")]),
        ("Find", &[(Filter, "filter"), (Sort, "sort"), (Problems, "only problems"), (Star, "star"), (Mark, "mark"), (Duplicates, "duplicates"), (Roots, "another folder")]),
        ("Change", &[(Edit, "edit details"), (Raw(Role::Level), "raw data"), (New, "new level"), (Copy, "copy"), (Rename, "rename the folder"), (Delete, "delete"), (Export, "export"), (Import, "import")]),
        ("More", &[(Menu, "every action"), (Details, "all details"), (Quit, "quit")]),
    ]
};

/// Shown if some level here has a use for it.
#[rustfmt::skip]
const OF_SOME_KINDS: &[(Action, &str)] = {
    use Action::*;
    &[
        (Publish, "ready to publish?"), (Collect, "collect files"), (Convert, "JSON or blob"), (Tidy, "tidy"), (Collections, "collections"),
        (View, "view the map"), (RenamePart, "rename a part"), (Conflicts, "mod conflicts"), (Shift(Towards::Up), "move a mod up"),
        (Entities, "mod entities"), (Fork, "fork a mod"), (Unlock, "give a password"),
    ]
};

impl Help {
    fn new(groups: Vec<(&'static str, Vec<(&'static str, &'static str)>)>) -> Box<Self> {
        Box::new(Self { groups, search: Field::default(), scroll: Scroll::default() })
    }

    pub fn for_levels(listing: &Listing) -> Box<Self> {
        let row = |&(action, says): &(Action, &'static str)| (keys::binding(action).key(), says);
        // Nothing else decides about these keys, and asking each of 10,000 levels takes longer than a frame.
        let mut sorts = HashSet::new();
        let is_of_a_new_sort =
            |level: &&Level| sorts.insert((level.kind().name, level.read_only.is_some(), level.is_protected()));
        let examples: Vec<_> = listing.levels().filter(is_of_a_new_sort).collect();
        let is_of_use = |(action, _): &&(Action, &str)| {
            let operation = action.operation().unwrap_or(Operation::Publish);
            examples.iter().any(|level| operation.suits(&[level]))
        };
        let mut groups: Vec<_> =
            USUAL.iter().map(|(heading, rows)| (*heading, rows.iter().map(row).collect())).collect();
        let own: Vec<_> = OF_SOME_KINDS.iter().filter(is_of_use).map(row).collect();
        if !own.is_empty() {
            groups.insert(USUAL.len() - 2, ("For these levels", own));
        }
        Self::new(groups)
    }

    pub fn for_places(places: &[Place]) -> Box<Self> {
        let rows =
            |bindings: &'static [Binding]| bindings.iter().map(|binding| (binding.key(), binding.help)).collect();
        Self::new(
            keys::groups()
                .filter(|(place, _)| places.contains(place))
                .map(|(place, own)| (place.heading(), rows(own)))
                .collect(),
        )
    }

    /// Of every key anywhere, those with each word that was typed.
    pub fn found(&self) -> Vec<Line> {
        let search = text::fold(self.search.value());
        let mut lines = Vec::new();
        for (place, group) in keys::groups() {
            let fits = |binding: &&Binding| {
                let words =
                    text::fold(&format!("{}{}{}", binding.help, binding.word, place.heading())).replace(' ', "");
                search.split_whitespace().all(|word| words.contains(word))
                    || binding.keys.contains(&self.search.value())
            };
            for (at, binding) in group.iter().filter(fits).enumerate() {
                if at == 0 {
                    lines.push(Line::new(Tone::Strong, place.heading()));
                }
                let keys = if binding.keys.is_empty() { "(menu)".into() } else { binding.keys.join(" ") };
                lines.push(Line::led(Tone::Accent, format!("  {} ", text::fit(&keys, 12)), binding.help));
            }
        }
        if lines.is_empty() { vec![Line::new(Tone::Faint, "No key does that.")] } else { lines }
    }

    pub fn take_input(&mut self, event: &Event) -> Reply {
        if self.search.value().is_empty() {
            match keys::action_of(&[Place::Anywhere, Place::Levels], event) {
                Some(Action::Help | Action::Quit) => return Reply::Cancelled,
                Some(Action::Filter) => return Reply::Open,
                _ => {}
            }
        }
        match keys::action_beside_text(&[Place::Dialog, Place::Lists], event) {
            Some(Action::Accept | Action::Cancel) => return Reply::Cancelled,
            Some(Action::Move(step)) => self.scroll.step(step),
            Some(_) => {}
            None => _ = self.search.take(event),
        }
        Reply::Open
    }
}
