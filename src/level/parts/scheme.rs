//! What a kind tells the engine about its documents. Each answer has a default that suits any JSON.

use std::sync::Arc;

use rayon::prelude::*;

use super::super::Role;
use super::super::difference::When;
use super::links::Link;
use super::place::Place;
use super::prints::{self, Prints};
use super::rules::{Label, Sort, Treat};
use super::usual;
use super::value::{Parted, Value};
use crate::codec::Content;

pub trait Scheme: Sync {
    fn parted(&self, role: Role, content: &Arc<Content>) -> Parted {
        Parted::of_content(role, content)
    }

    /// For comparing these with each other only. A thing that is the same in all may be [abridged](Parted::ABRIDGED).
    fn parted_together(&self, role: Role, sides: &[&Arc<Content>]) -> Vec<Parted> {
        sides.par_iter().map(|side| self.parted(role, side)).collect()
    }

    fn prints(&self, role: Role, content: &Arc<Content>) -> Prints {
        prints::of(self.parted(role, content).top())
    }

    /// `sides` are the values at `place`, none of them absent.
    fn treat(&self, place: &Place, sides: &[Value]) -> Treat {
        usual::treat(place, sides)
    }

    /// For a wrapper, its tag if it has one, and its body.
    fn unwrap<'a>(&self, _value: Value<'a>) -> Option<(Option<Value<'a>>, Value<'a>)> {
        None
    }

    /// `value` has been unwrapped, as in all that follow.
    fn sort(&self, _place: &Place, value: Value) -> Sort {
        if value.is_container() { Sort::Section } else { Sort::Setting("field") }
    }

    fn label(&self, place: &Place, thing: Value) -> Label {
        usual::label(place, thing)
    }

    fn when(&self, thing: Value) -> Option<When> {
        usual::when(thing)
    }

    /// What a change of a thing's member is called: "moved".
    fn verb(&self, _group: &str, member: &str) -> Option<&'static str> {
        usual::verb(member)
    }

    /// What a setting is called, where its key does not say.
    fn title(&self, _place: &Place) -> Option<&'static str> {
        None
    }

    /// A setting's value in a few words. This one has not been unwrapped.
    fn shown(&self, value: Value) -> String {
        usual::shown(value)
    }

    /// Every id that the document declares or uses.
    fn links<'a>(&self, _role: Role, top: Value<'a>) -> Vec<Link<'a>> {
        usual::links(top)
    }

    /// Whether a part that points into a table by position means the same in `new` as it did in `old`.
    fn keeps_positions(&self, _old: Value, _new: Value) -> bool {
        true
    }

    /// Whether [`Scheme::links`] goes by the format's rules, and not by what keys are commonly called.
    fn knows_all_links(&self) -> bool {
        false
    }
}

impl dyn Scheme + '_ {
    pub fn body<'a>(&self, value: Value<'a>) -> Value<'a> {
        self.unwrap(value).map_or(value, |(_, body)| body)
    }

    /// Whether two sides can be merged part by part.
    pub fn can_combine(&self, [mine, theirs]: [&Parted; 2], base: Option<&Parted>) -> bool {
        let keeps = |old: &Parted, new: &Parted| self.keeps_positions(old.top(), new.top());
        (keeps(mine, theirs) || keeps(theirs, mine)) && base.is_none_or(|base| keeps(base, mine) && keeps(base, theirs))
    }

    /// Whether both are the same variant, or no variant at all.
    pub fn have_same_tag(&self, one: Value, other: Value) -> bool {
        let tag = |value| self.unwrap(value).map(|(tag, _)| tag.map(Value::bytes));
        tag(one) == tag(other)
    }
}
