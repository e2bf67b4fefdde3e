//! Bringing together three sides' lists or objects, child by child.

use super::super::conflict::Prefer;
use super::super::edit::{Edit, Item};
use super::super::matching::{self, children_of};
use super::super::place::Place;
use super::super::value::{Parted, Value};
use super::super::{Identity, Order, Treat};
use super::{Fate, Goal, Mark, Sides, ThreeWay};

/// One child, by its position on each side that has it.
#[derive(Clone, Copy, Default)]
struct Row {
    base: Option<usize>,
    mine: Option<usize>,
    theirs: Option<usize>,
}

/// Each side's children, and which is which.
struct Table<'a> {
    base: Vec<Value<'a>>,
    mine: Vec<Value<'a>>,
    theirs: Vec<Value<'a>>,
    /// Mine come first, in their order.
    rows: Vec<Row>,
    /// The row of each of theirs.
    their_rows: Vec<usize>,
}

impl<'a> Table<'a> {
    fn sides(&self, row: Row) -> Sides<'a> {
        Sides {
            base: row.base.map(|at| self.base[at]),
            mine: row.mine.map(|at| self.mine[at]),
            theirs: row.theirs.map(|at| self.theirs[at]),
        }
    }

    /// Every row, in the order of one side. The other's own follow the same neighbours as they did there.
    fn sequence(&self, leader: Prefer) -> Vec<usize> {
        let my_rows: Vec<_> = (0..self.mine.len()).collect();
        let (lead, other) =
            if leader == Prefer::Theirs { (&self.their_rows, &my_rows) } else { (&my_rows, &self.their_rows) };
        let is_common = |row: usize| self.rows[row].mine.is_some() && self.rows[row].theirs.is_some();
        let mut followers = vec![&other[..0]; self.rows.len()];
        let mut waiting = &other[..0];
        for run in other.chunk_by(|_, next| !is_common(*next)) {
            if is_common(run[0]) { followers[run[0]] = &run[1..] } else { waiting = run }
        }
        let mut sequence = Vec::with_capacity(self.rows.len());
        for &row in lead {
            if is_common(row) {
                sequence.extend(std::mem::replace(&mut waiting, followers[row]));
            }
            sequence.push(row);
        }
        sequence.extend(waiting);
        sequence
    }
}

impl ThreeWay<'_> {
    fn table<'a>(&self, treat: Treat, sides: Sides<'a>) -> Table<'a> {
        let [base, mine, theirs] = [sides.base, sides.mine, sides.theirs].map(children_of);
        let in_mine = match self.goal {
            Goal::Graft => (0..base.len()).map(Some).collect(),
            Goal::Merge(_) => matching::pair(self.scheme, treat, &mine, &base),
        };
        // A diff pairs a snapshot with the level in this direction too.
        let in_theirs = matching::pair(self.scheme, treat, &theirs, &base);
        let mut rows: Vec<_> = (0..mine.len()).map(|at| Row { mine: Some(at), ..Row::default() }).collect();
        let mut their_rows = vec![None; theirs.len()];
        for (at, (mine, theirs)) in in_mine.into_iter().zip(in_theirs).enumerate() {
            let row = Row { base: Some(at), mine, theirs };
            match mine {
                Some(mine) => rows[mine] = row,
                None if theirs.is_some() => rows.push(row),
                None => {}
            }
            if let Some(theirs) = theirs {
                their_rows[theirs] = Some(mine.unwrap_or(rows.len() - 1));
            }
        }
        let my_new: Vec<_> = (0..mine.len()).filter(|&at| rows[at].base.is_none()).collect();
        let their_new: Vec<_> = (0..theirs.len()).filter(|&at| their_rows[at].is_none()).collect();
        let values = |places: &[usize], all: &[Value<'a>]| places.iter().map(|&at| all[at]).collect::<Vec<_>>();
        let twins = matching::pair_additions(self.scheme, treat, &values(&my_new, &mine), &values(&their_new, &theirs));
        for (at, twin) in their_new.into_iter().zip(twins) {
            let row = twin.map_or(rows.len(), |twin| my_new[twin]);
            if twin.is_none() {
                rows.push(Row::default());
            }
            rows[row].theirs = Some(at);
            their_rows[at] = Some(row);
        }
        Table { base, mine, theirs, rows, their_rows: their_rows.into_iter().flatten().collect() }
    }

    pub(super) fn children(&mut self, place: &Place, treat: Treat, sides: Sides) -> Edit {
        let table = self.table(treat, sides);
        let group = self.group_at(place, sides);
        let earlier_conflicts = self.conflicts.len();
        let mut fates = Vec::with_capacity(table.rows.len());
        for row in &table.rows {
            let child = table.sides(*row);
            fates.push(match child.mine.or(child.theirs) {
                _ if self.is_settled(child) => Fate::Stays(Edit::Keep),
                Some(member) if treat == Treat::Members => self.fate(&place.member(&member.key()), group, child),
                _ => self.fate(&place.item(row.mine.or(row.theirs).unwrap_or_default()), group, child),
            });
        }
        if treat == Treat::Members {
            return members(&table, fates);
        }
        let mut sequence = table.sequence(self.leader(place, treat, sides, &table));
        sequence.retain(|&row| !matches!(fates[row], Fate::Absent));
        let is_untouched = fates.iter().enumerate().all(|(row, fate)| match fate {
            Fate::Stays(edit) => edit.is_keep(),
            Fate::Comes(_) => false,
            Fate::Absent => row >= table.mine.len(),
        });
        if is_untouched && sequence.is_sorted() {
            return Edit::Keep;
        }
        if let Treat::Items(identity, Order::By(key)) = treat
            && !self.sort_by_time(&mut sequence, &table, &fates, identity, key)
            && matches!(self.goal, Goal::Merge(_))
        {
            self.conflicts.truncate(earlier_conflicts);
            return self.whole(place, sides);
        }
        let item = |row: usize| match std::mem::replace(&mut fates[row], Fate::Absent) {
            Fate::Stays(edit) => Some(Item::Own(row, edit)),
            Fate::Comes(json) => Some(Item::New(json)),
            Fate::Absent => None,
        };
        Edit::Items(sequence.into_iter().filter_map(item).collect())
    }

    /// Whose order the result has.
    fn leader(&mut self, place: &Place, treat: Treat, sides: Sides, table: &Table) -> Prefer {
        if let Goal::Graft = self.goal {
            let is_chosen = sides.theirs.is_some_and(|list| self.theirs.is(list, Mark::Order));
            return if is_chosen { Prefer::Theirs } else { Prefer::Mine };
        }
        let in_all = |row: &&Row| row.base.is_some() && row.mine.is_some() && row.theirs.is_some();
        let by_me = table.rows.iter().filter(in_all).map(|row| row.base);
        let by_them = table.their_rows.iter().map(|&row| &table.rows[row]).filter(in_all).map(|row| row.base);
        if by_them.clone().is_sorted() || by_me.clone().eq(by_them) {
            Prefer::Mine
        } else if by_me.is_sorted() {
            Prefer::Theirs
        } else if matches!(treat, Treat::Items(_, Order::Matters)) {
            let [base, mine, theirs] = [&table.base, &table.mine, &table.theirs].map(|list| self.names(place, list));
            let names = Sides { base: Some(base.top()), mine: Some(mine.top()), theirs: Some(theirs.top()) };
            self.conflict(place, names, Some("both changed its order"))
        } else {
            Prefer::Mine
        }
    }

    /// A list of what each item is called.
    fn names(&self, place: &Place, items: &[Value]) -> Parted {
        let name = |item: &Value| match self.scheme.label(place, self.scheme.body(*item)) {
            label if !label.name.is_empty() => label.name,
            label => label.own_id.or(item.word().map(Into::into)).unwrap_or_else(|| item.shown()),
        };
        let names: Vec<_> = items.iter().map(name).collect();
        Parted::of_json(place.role, serde_json::to_vec(&names).expect("texts are plain data"))
    }

    /// Sorts the result if both sides were sorted. `false`: two items have come to share a slot.
    fn sort_by_time(
        &self,
        sequence: &mut [usize],
        table: &Table,
        fates: &[Fate],
        identity: Identity,
        key: &str,
    ) -> bool {
        let time_of = |item: Value| self.scheme.body(item).get(key).and_then(Value::number).unwrap_or_default();
        let time_in = |json: Vec<u8>| time_of(Parted::of_json(crate::level::Role::Data, json).top());
        let time = |(row, fate): (usize, &Fate)| match fate {
            Fate::Stays(Edit::Keep) => time_of(table.mine[row]),
            Fate::Stays(edit) => time_in(edit.result_for(table.mine[row])),
            Fate::Comes(json) => time_in(json.clone()),
            Fate::Absent => 0.0,
        };
        let times: Vec<_> = fates.iter().enumerate().map(time).collect();
        let own_times =
            [&table.mine, &table.theirs].map(|side| side.iter().map(|item| time_of(*item)).collect::<Vec<_>>());
        if own_times.iter().all(|times| times.is_sorted()) {
            sequence.sort_by(|a, b| times[*a].total_cmp(&times[*b]));
        }
        let has_twins = |mut times: Vec<f64>| {
            times.sort_by(f64::total_cmp);
            times.windows(2).any(|pair| pair[0] == pair[1])
        };
        !matches!(identity, Identity::Slot(_))
            || !has_twins(sequence.iter().map(|&row| times[row]).collect())
            || own_times.into_iter().any(has_twins)
    }
}

fn members(table: &Table, fates: Vec<Fate>) -> Edit {
    let mut changes = Vec::new();
    for (row, fate) in table.rows.iter().zip(fates) {
        let sides = table.sides(*row);
        let change = match fate {
            Fate::Stays(Edit::Keep) => continue,
            Fate::Absent if row.mine.is_none() => continue,
            Fate::Stays(edit) => Some(edit),
            Fate::Comes(json) => Some(Edit::Replace(json)),
            Fate::Absent => None,
        };
        changes.extend(sides.mine.or(sides.theirs).map(|member| (member.key().into_owned(), change)));
    }
    if changes.is_empty() { Edit::Keep } else { Edit::Members(changes) }
}
