//! What differs between two documents, as rows that a level's maker can read.

use super::super::difference::{Difference, Field, How, Spots, When};
use super::matching::{self, children_of};
use super::place::Place;
use super::value::{Parted, Value};
use super::{Order, Scheme, Sort, Treat};
use crate::base::text;

/// What turns `old` into `new`. Things that have a time come in its order.
pub fn between(scheme: &dyn Scheme, old: &Parted, new: &Parted) -> Vec<Difference> {
    let mut comparison = Comparison { scheme, found: Vec::new() };
    comparison.values(&Place::top(new.role), Some(old.top()), Some(new.top()));
    comparison.found
}

/// Each thing in a document, as if it had been removed.
pub fn all_in(scheme: &dyn Scheme, document: &Parted) -> Vec<Difference> {
    fn visit(comparison: &mut Comparison, place: &Place, value: Value) {
        let body = comparison.scheme.body(value);
        let sort = comparison.scheme.sort(place, body);
        for (position, child) in body.children().enumerate() {
            let key = child.key();
            let place = if body.is_object() { place.member(&key) } else { place.item(position) };
            match sort {
                Sort::Things(group) => {
                    comparison.thing(&place, group, (Some(child), None));
                    for member in comparison.scheme.body(child).children() {
                        visit(comparison, &place.member(&member.key()), member);
                    }
                }
                Sort::Section => visit(comparison, &place, child),
                Sort::Cells(_) | Sort::Setting(_) => return,
            }
        }
    }
    let mut comparison = Comparison { scheme, found: Vec::new() };
    visit(&mut comparison, &Place::top(document.role), document.top());
    comparison.found
}

type Sides<'a> = (Option<Value<'a>>, Option<Value<'a>>);

struct Comparison<'s> {
    scheme: &'s dyn Scheme,
    found: Vec<Difference>,
}

fn how((old, new): Sides) -> How {
    match (old, new) {
        (None, _) => How::Added,
        (_, None) => How::Removed,
        _ => How::Changed,
    }
}

fn is_same((old, new): Sides) -> bool {
    old.zip(new).is_some_and(|(old, new)| old.same_as(new))
}

fn either<'a>((old, new): Sides<'a>) -> Value<'a> {
    new.or(old).expect("one side has it")
}

fn spots((old, new): Sides) -> Spots {
    Spots { old: old.map(|value| value.id), new: new.map(|value| value.id) }
}

fn field(name: &str, (old, new): Sides) -> Field {
    Field { field: name.to_owned(), old: old.map(Value::compact), new: new.map(Value::compact) }
}

/// The children of two containers, paired, each with its position.
struct Paired<'a> {
    /// Only those whose bytes differ: the new side's in their order, and then those that are gone.
    children: Vec<(usize, Sides<'a>)>,
    is_reordered: bool,
}

impl<'s> Comparison<'s> {
    fn bodies<'a>(&self, (old, new): Sides<'a>) -> Sides<'a> {
        (old.map(|old| self.scheme.body(old)), new.map(|new| self.scheme.body(new)))
    }

    /// `None` where they can only be compared whole.
    fn paired<'a>(&self, place: &Place, sides: Sides<'a>) -> Option<Paired<'a>> {
        if sides.0.zip(sides.1).is_some_and(|(old, new)| !self.scheme.have_same_tag(old, new)) {
            return None;
        }
        let (old, new) = self.bodies(sides);
        let treat = self.scheme.treat(place, &Vec::from_iter(old.into_iter().chain(new)));
        let (old, new) = (children_of(old), children_of(new));
        match treat {
            Treat::Members | Treat::Items(..) => {}
            Treat::Cells if old.len() == new.len() => {}
            _ => return None,
        }
        let pairs = matching::pair(self.scheme, treat, &old, &new);
        let mut is_gone = vec![true; old.len()];
        let mut children = Vec::new();
        for (position, (partner, value)) in pairs.iter().zip(new).enumerate() {
            if let Some(partner) = *partner {
                is_gone[partner] = false;
            }
            if partner.is_none_or(|partner| old[partner].bytes() != value.bytes()) {
                children.push((position, (partner.map(|partner| old[partner]), Some(value))));
            }
        }
        children.extend((0..old.len()).filter(|&at| is_gone[at]).map(|at| (at, (Some(old[at]), None))));
        let is_reordered = matches!(treat, Treat::Items(_, Order::Matters)) && matching::is_reordered(&pairs);
        Some(Paired { children, is_reordered })
    }

    /// Calls `visit` with the place of each.
    fn each<'a>(&mut self, place: &Place, paired: &Paired<'a>, mut visit: impl FnMut(&mut Self, &Place, Sides<'a>)) {
        for &(position, sides) in &paired.children {
            let child = either(sides);
            match child.index.key(child.id) {
                Some(key) => visit(self, &place.member(&key), sides),
                None => visit(self, &place.item(position), sides),
            }
        }
    }

    fn values(&mut self, place: &Place, old: Option<Value>, new: Option<Value>) {
        let sides = (old, new);
        if old.map(Value::bytes) == new.map(Value::bytes) {
            return;
        }
        // A list that has been emptied no longer shows what sort it is.
        let sort = match [new, old].map(|side| Some(self.scheme.sort(place, self.scheme.body(side?)))) {
            [Some(Sort::Setting(_)), Some(things @ Sort::Things(_))] => things,
            [new, old] => new.or(old).expect("one side has it"),
        };
        let paired = match sort {
            Sort::Section if how(sides) != How::Changed => None,
            Sort::Setting(_) => None,
            _ => self.paired(place, sides).filter(|paired| how(sides) == How::Changed || !paired.children.is_empty()),
        };
        let Some(paired) = paired else { return self.setting(place, sort, sides) };
        let first = self.found.len();
        match sort {
            Sort::Things(group) => {
                self.each(place, &paired, |this, place, sides| this.thing(place, group, sides));
                let start = |row: &Difference| row.when.map_or(f64::INFINITY, |when| when.from);
                self.found[first..].sort_by(|a, b| start(a).total_cmp(&start(b)));
            }
            Sort::Cells(group) => self.cells(place, group, &paired),
            _ => self.each(place, &paired, |this, place, (old, new)| this.values(place, old, new)),
        }
        if paired.is_reordered {
            let mut row = Difference::new(How::Changed, "order", place.to_string(), "its items are in another order");
            row.order = Some(spots(self.bodies(sides)));
            self.found.push(row);
        }
    }

    fn setting(&mut self, place: &Place, sort: Sort, sides: Sides) {
        if is_same(sides) {
            return;
        }
        let shown = |value| text::clip(&self.scheme.shown(value), 60);
        let detail = match (sides.0.map(shown), sides.1.map(shown)) {
            (Some(old), Some(new)) if old == new => format!("{new}, edited"),
            (Some(old), Some(new)) => format!("{old} → {new}"),
            _ => shown(either(sides)),
        };
        let group = match sort {
            Sort::Setting(group) => group,
            // A value with nothing inside is of the group that settings have here.
            _ => match either(sides).descendants().filter(|inner| !inner.is_container()).last() {
                Some(leaf) if let Sort::Setting(group) = self.scheme.sort(&place.member(""), leaf) => group,
                _ => "setting",
            },
        };
        let mut row = Difference::new(how(sides), group, place.to_string(), detail);
        row.title = self.scheme.title(place).map(str::to_owned);
        row.is_bookkeeping = matches!(self.scheme.treat(place, &[either(sides)]), Treat::Highest);
        row.values = vec![field(place.key(), sides)];
        row.spots = vec![spots(sides)];
        self.found.push(row);
    }

    fn cells(&mut self, place: &Place, group: &'static str, paired: &Paired) {
        const NAMED: usize = 6;
        const MOST_VALUES: usize = 1000;
        for change in [How::Added, How::Removed, How::Changed] {
            let all = paired.children.iter().map(|(_, sides)| *sides);
            let cells: Vec<_> = all.filter(|sides| how(*sides) == change && !is_same(*sides)).collect();
            if cells.is_empty() {
                continue;
            }
            let first: Vec<_> = cells.iter().take(NAMED).map(|sides| either(*sides).key()).collect();
            let more = if cells.len() > NAMED { ", …" } else { "" };
            let detail = format!("{} {} ({}{more})", text::number(cells.len()), change.verb(group), first.join(", "));
            let mut row = Difference::new(change, group, format!("in {}", place.outer_key()), detail);
            row.count = cells.len();
            row.values = cells.iter().take(MOST_VALUES).map(|sides| field(&either(*sides).key(), *sides)).collect();
            row.spots = cells.into_iter().map(spots).collect();
            self.found.push(row);
        }
    }

    fn thing(&mut self, place: &Place, group: &'static str, sides: Sides) {
        let bodies = self.bodies(sides);
        let label = self.scheme.label(place, either(bodies));
        let mut row = Difference::new(how(sides), group, label.id, "");
        row.own_id = label.own_id;
        row.name = label.name;
        row.when =
            [bodies.0, bodies.1].into_iter().flatten().filter_map(|body| self.scheme.when(body)).reduce(When::and);
        row.whole = Some(spots(sides));
        let at = self.found.len();
        let mut fields = Vec::new();
        let paired = if either(bodies).is_object() { self.paired(place, sides) } else { None };
        if let Some(paired) = &paired {
            self.each(place, paired, |this, place, member| {
                match this.scheme.sort(place, this.scheme.body(either(member))) {
                    Sort::Cells(_) => this.values(place, member.0, member.1),
                    Sort::Things(_) if how(sides) == How::Changed => this.values(place, member.0, member.1),
                    _ if is_same(member) => {}
                    _ => fields.push(member),
                }
            });
        }
        if row.change == How::Changed && paired.is_some() {
            if fields.is_empty() {
                return;
            }
            row.values = fields.iter().map(|member| field(&either(*member).key(), *member)).collect();
            row.spots = fields.into_iter().map(spots).collect();
        } else if is_same(sides) {
            return;
        } else {
            row.values = vec![field("", sides)];
            row.spots = vec![spots(sides)];
        }
        if let (Some(old), Some(_)) = bodies {
            let former_name = self.scheme.label(place, old).name;
            row.former_name = Some(former_name).filter(|former| *former != row.name);
            self.put_in_words(&mut row);
        }
        self.found.insert(at, row);
    }

    fn put_in_words(&self, row: &mut Difference) {
        let names: Vec<_> =
            row.values.iter().map(|one| if one.field.is_empty() { "value" } else { &one.field }).collect();
        row.detail = text::some_of(&names, 8);
        let mut verbs = Vec::new();
        for Field { field, old, new } in &row.values {
            let is_short = |value: &Option<String>| value.as_ref().is_none_or(|value| value.len() <= 20);
            let verb = match (self.scheme.verb(row.group, field), &row.former_name) {
                (_, Some(former))
                    if !former.is_empty() && old.as_ref() == Some(&crate::codec::json::quoted(former)) =>
                {
                    format!("renamed from \"{former}\"")
                }
                (Some(verb), _) => verb.to_owned(),
                (None, _) if field.is_empty() => "replaced".to_owned(),
                (None, _) if is_short(old) && is_short(new) => {
                    let [old, new] = [old, new].map(|value| value.as_deref().unwrap_or("none"));
                    format!("{field} {old} → {new}")
                }
                (None, _) => format!("{field} changed"),
            };
            if !verbs.contains(&verb) {
                verbs.push(verb);
            }
        }
        row.verbs = text::some_of(&verbs, 4);
    }
}
