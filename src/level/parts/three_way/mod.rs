//! Deciding, value by value, what to take from their side into mine.
//!
//! A merge takes whatever they have changed since the base. A graft takes only what is marked as chosen.

mod children;
mod marks;

pub use marks::{Mark, Marks};

use super::conflict::{Choices, Conflict, Prefer};
use super::edit::Edit;
use super::place::Place;
use super::value::Value;
use super::{Scheme, Sort, Treat};

#[derive(Clone, Copy)]
pub enum Goal<'g> {
    Merge(&'g Choices),
    /// Mine is also the base.
    Graft,
}

/// The values at one place.
#[derive(Clone, Copy)]
pub struct Sides<'a> {
    pub base: Option<Value<'a>>,
    pub mine: Option<Value<'a>>,
    pub theirs: Option<Value<'a>>,
}

impl<'a> Sides<'a> {
    fn present(self) -> Vec<Value<'a>> {
        [self.base, self.mine, self.theirs].into_iter().flatten().collect()
    }

    fn map(self, change: impl Fn(Value<'a>) -> Value<'a>) -> Self {
        Self { base: self.base.map(&change), mine: self.mine.map(&change), theirs: self.theirs.map(&change) }
    }

    fn of(self, side: Prefer) -> Option<Value<'a>> {
        match side {
            Prefer::Mine => self.mine,
            Prefer::Theirs => self.theirs,
            Prefer::Base => self.base,
        }
    }
}

/// What becomes of one child.
enum Fate {
    Stays(Edit),
    Comes(Vec<u8>),
    Absent,
}

/// The thing that a place lies in.
struct Subject {
    group: &'static str,
    reference: String,
    name: String,
    /// Of its place.
    depth: usize,
}

pub struct ThreeWay<'w> {
    scheme: &'w dyn Scheme,
    goal: Goal<'w>,
    file: &'w str,
    mine: &'w Marks,
    theirs: &'w Marks,
    subject: Option<Subject>,
    pub conflicts: Vec<Conflict>,
}

impl<'w> ThreeWay<'w> {
    pub fn new(scheme: &'w dyn Scheme, goal: Goal<'w>, file: &'w str, mine: &'w Marks, theirs: &'w Marks) -> Self {
        Self { scheme, goal, file, mine, theirs, subject: None, conflicts: Vec::new() }
    }

    /// Whether it can be seen at a glance that mine stays as it is.
    fn is_settled(&self, sides: Sides) -> bool {
        let (Some(mine), Some(theirs)) = (sides.mine, sides.theirs) else { return false };
        let is_marked = self.mine.any_in(mine) || self.theirs.any_in(theirs);
        match self.goal {
            Goal::Graft => !is_marked,
            Goal::Merge(_) if mine.bytes() == theirs.bytes() => true,
            Goal::Merge(_) => !is_marked && sides.base.is_some_and(|base| base.bytes() == theirs.bytes()),
        }
    }

    /// For a value that both have.
    pub fn edit(&mut self, place: &Place, sides: Sides) -> Edit {
        let (Some(mine), Some(theirs)) = (sides.mine, sides.theirs) else { return Edit::Keep };
        if self.is_settled(sides) {
            return Edit::Keep;
        }
        let treat = self.scheme.treat(place, &sides.present());
        if treat != Treat::Own && self.theirs.is(theirs, Mark::Chosen) {
            return if mine.same_as(theirs) { Edit::Keep } else { Edit::Replace(theirs.bytes().into()) };
        }
        let all = sides.present();
        match treat {
            Treat::Own => Edit::Keep,
            Treat::Highest if theirs.number() > mine.number() => Edit::Replace(theirs.bytes().into()),
            Treat::Highest => Edit::Keep,
            Treat::Wrapped if all.iter().all(|side| self.scheme.have_same_tag(*side, mine)) => {
                self.wrapped(place, sides)
            }
            Treat::Members | Treat::Items(..) => self.children(place, treat, sides),
            Treat::Cells if all.iter().all(|side| side.children().count() == mine.children().count()) => {
                self.children(place, treat, sides)
            }
            Treat::Row(separator) => self.row(place, separator, sides).unwrap_or_else(|| self.whole(place, sides)),
            _ => self.whole(place, sides),
        }
    }

    fn wrapped(&mut self, place: &Place, sides: Sides) -> Edit {
        let bodies = sides.map(|side| self.scheme.body(side));
        let (Some(mine), Some(body), Some(theirs)) = (sides.mine, bodies.mine, sides.theirs) else { return Edit::Keep };
        let mut edit = self.edit(place, bodies).inside(mine, body);
        // An envelope's generation must cover every member that it has been given.
        if let Edit::Members(changes) = &mut edit {
            for (own, other) in mine.children().filter_map(|own| Some((own, theirs.get(&own.key())?))) {
                if other.number() > own.number() {
                    changes.push((own.key().into_owned(), Some(Edit::Replace(other.bytes().into()))));
                }
            }
        }
        edit
    }

    fn whole(&mut self, place: &Place, sides: Sides) -> Edit {
        let (Some(mine), Some(theirs), Goal::Merge(_)) = (sides.mine, sides.theirs, self.goal) else {
            return Edit::Keep;
        };
        let is_contested = self.mine.is(mine, Mark::Contested);
        let is_unchanged = |side: Value| !is_contested && sides.base.is_some_and(|base| base.same_as(side));
        let taken = if mine.same_as(theirs) || is_unchanged(theirs) {
            Prefer::Mine
        } else if is_unchanged(mine) {
            Prefer::Theirs
        } else if is_contested {
            self.conflict(place, sides, Some("with both sides' changes it would be its own parent"))
        } else {
            self.conflict(place, sides, None)
        };
        match sides.of(taken) {
            _ if taken == Prefer::Mine => Edit::Keep,
            Some(value) => Edit::Replace(value.bytes().into()),
            // There was none before.
            None => Edit::Replace(b"null".into()),
        }
    }

    /// `None` where the rows cannot be compared cell by cell.
    fn row(&mut self, place: &Place, separator: char, sides: Sides) -> Option<Edit> {
        let texts = [sides.base?.text()?, sides.mine?.text()?, sides.theirs?.text()?];
        let [base, mine, theirs] = texts.each_ref().map(|text| text.split(separator).collect::<Vec<_>>());
        if matches!(self.goal, Goal::Graft) || base.len() != mine.len() || base.len() != theirs.len() {
            return None;
        }
        let mut choice = None;
        let mut cells = Vec::with_capacity(base.len());
        for ((base, mine), theirs) in base.into_iter().zip(mine).zip(theirs) {
            cells.push(if theirs == base || theirs == mine {
                mine
            } else if mine == base {
                theirs
            } else {
                match *choice.get_or_insert_with(|| self.conflict(place, sides, None)) {
                    Prefer::Mine => mine,
                    Prefer::Theirs => theirs,
                    Prefer::Base => base,
                }
            });
        }
        let row = cells.join(&separator.to_string());
        Some(if row == texts[1] { Edit::Keep } else { Edit::Replace(crate::codec::json::quoted(&row).into()) })
    }

    /// `group` is that of a child which is a thing.
    fn fate(&mut self, place: &Place, group: Option<&'static str>, sides: Sides) -> Fate {
        let Some((group, thing)) = group.zip(sides.mine.or(sides.theirs)) else { return self.decide(place, sides) };
        let label = self.scheme.label(place, self.scheme.body(thing));
        let subject =
            Subject { group, reference: format!("{group} {}", label.id), name: label.name, depth: place.depth() };
        let outer = self.subject.replace(subject);
        let fate = self.decide(place, sides);
        self.subject = outer;
        fate
    }

    fn decide(&mut self, place: &Place, sides: Sides) -> Fate {
        let is_own = |side: Value| self.scheme.treat(place, &[side]) == Treat::Own;
        let taken = match (sides.base, sides.mine, sides.theirs) {
            (_, Some(_), Some(_)) => return Fate::Stays(self.edit(place, sides)),
            (_, None, None) => return Fate::Absent,
            (_, Some(only), _) | (_, _, Some(only)) if is_own(only) => Prefer::Mine,
            _ if matches!(self.goal, Goal::Graft) => return self.grafted(place, sides),
            (None, Some(_), None) => Prefer::Mine,
            (None, None, Some(_)) => Prefer::Theirs,
            (Some(base), Some(mine), None) if base.same_as(mine) => Prefer::Theirs,
            (Some(base), None, Some(theirs)) if base.same_as(theirs) => Prefer::Mine,
            _ => self.conflict(place, sides, None),
        };
        match (sides.of(taken), sides.mine, sides.theirs) {
            (Some(_), Some(_), _) if taken == Prefer::Mine => Fate::Stays(Edit::Keep),
            (Some(value), Some(_), _) => Fate::Stays(Edit::Replace(value.bytes().into())),
            (Some(value), None, _) => Fate::Comes(value.bytes().into()),
            (None, Some(mine), _) if self.mine.has_in(mine, Mark::Needed) => Fate::Stays(Edit::Keep),
            (None, _, Some(theirs)) if self.theirs.has_in(theirs, Mark::Needed) => Fate::Comes(theirs.bytes().into()),
            (None, ..) => Fate::Absent,
        }
    }

    /// For what only one side has.
    fn grafted(&mut self, place: &Place, sides: Sides) -> Fate {
        match (sides.mine, sides.theirs) {
            (_, Some(theirs)) if self.theirs.any_in(theirs) => Fate::Comes(self.theirs.marked_part(theirs)),
            (Some(mine), _) if self.mine.covers(mine) && !self.mine.has_in(mine, Mark::Needed) => Fate::Absent,
            (Some(mine), _) if self.mine.any_in(mine) && !self.mine.is(mine, Mark::Chosen) => {
                match self.scheme.treat(place, &[mine]) {
                    treat @ (Treat::Members | Treat::Items(..)) => Fate::Stays(self.children(place, treat, sides)),
                    _ => Fate::Stays(Edit::Keep),
                }
            }
            (Some(_), _) => Fate::Stays(Edit::Keep),
            (None, _) => Fate::Absent,
        }
    }

    fn conflict(&mut self, place: &Place, sides: Sides, cause: Option<&str>) -> Prefer {
        let Goal::Merge(choices) = self.goal else { return Prefer::Mine };
        let mut member = place;
        let subject = match &self.subject {
            Some(subject) => {
                while let Some(outer) = member.outer().filter(|outer| outer.depth() > subject.depth) {
                    member = outer;
                }
                if subject.name.is_empty() { subject.reference.clone() } else { subject.name.clone() }
            }
            None => self.scheme.title(place).map_or_else(|| place.to_string(), str::to_owned),
        };
        let field = self.subject.as_ref().filter(|subject| place.depth() > subject.depth);
        let verb = field.and_then(|subject| self.scheme.verb(subject.group, member.key()));
        let what = field.map_or("it".to_owned(), |_| format!("its {}", member.key()));
        let cause = match (cause, sides.mine, sides.theirs, verb) {
            (Some(cause), ..) => cause.to_owned(),
            (_, None, Some(theirs), _) if field.is_none() => {
                format!("removed by you, {} by them", self.deeds(sides.base, theirs))
            }
            (_, Some(mine), None, _) if field.is_none() => {
                format!("removed by them, {} by you", self.deeds(sides.base, mine))
            }
            (_, None, ..) => format!("you removed from {what} what they changed"),
            (_, _, None, _) => format!("they removed from {what} what you changed"),
            (.., Some(verb)) => format!("{verb} by both"),
            _ => format!("both changed {what}"),
        };
        let conflict = Conflict {
            file: self.file.to_owned(),
            place: place.to_string(),
            part: self.subject.as_ref().map(|subject| subject.reference.clone()),
            says: format!("{subject}: {cause}"),
            base: sides.base.map(Value::compact),
            mine: sides.mine.map(Value::compact),
            theirs: sides.theirs.map(Value::compact),
            chosen: None,
        };
        choices.settle(conflict, &mut self.conflicts)
    }

    /// What one side has done to a thing: "moved and recoloured".
    fn deeds(&self, base: Option<Value>, side: Value) -> String {
        let (Some(base), Some(subject)) = (base, &self.subject) else { return "changed".into() };
        let base = self.scheme.body(base);
        let mut verbs = Vec::new();
        for member in self.scheme.body(side).children().take(64) {
            let verb = self.scheme.verb(subject.group, &member.key()).unwrap_or("changed");
            if !verbs.contains(&verb) && !base.get(&member.key()).is_some_and(|old| old.same_as(member)) {
                verbs.push(verb);
            }
        }
        if (1..=2).contains(&verbs.len()) { verbs.join(" and ") } else { "changed".into() }
    }

    fn group_at(&self, place: &Place, sides: Sides) -> Option<&'static str> {
        let group = |side| if let Sort::Things(group) = self.scheme.sort(place, side) { Some(group) } else { None };
        sides.present().into_iter().find_map(group)
    }
}
