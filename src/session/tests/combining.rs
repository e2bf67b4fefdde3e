//! What holds for every diff, graft and merge.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::Index as Pick;
use serde_json::{Value, json};

use crate::codec::Format;
use crate::kinds;
use crate::level::parts::{self, Choices, Combined, Parted, Prefer, Renumbering, Wanted};
use crate::level::{Depth, Kind, Role};
use crate::library::Level;
use crate::testing::files::Files;
use crate::testing::workshop::Work;
use crate::testing::{any_json, seeded};

fn game() -> &'static Kind {
    kinds::named("bullet-hero").unwrap()
}

fn plain() -> &'static Kind {
    kinds::named("plain").unwrap()
}

fn parted(kind: &Kind, json: &[u8]) -> Parted {
    kind.parted(Role::Level, &Arc::new(kind.read(Role::Level, Format::Json, json.into()).unwrap()))
}

fn merged(kind: &Kind, [base, mine, theirs]: [&Parted; 3], prefer: Option<Prefer>) -> Combined {
    parts::merge(kind.scheme, "", [mine, theirs], Some(base), &mut Renumbering::default(), &Choices::all(prefer))
}

/// But for counters, which only rise.
fn differences(kind: &Kind, old: &Parted, new: &Parted) -> Vec<String> {
    let rows = parts::between(kind.scheme, &parted(kind, old.json()), &parted(kind, new.json()));
    rows.iter().filter(|row| !row.is_bookkeeping).map(|row| row.says()).collect()
}

fn with_the_diff_applied(kind: &Kind, from: &Parted, to: &Parted) -> Parted {
    let rows = parts::between(kind.scheme, to, from);
    let rows: Vec<_> = rows.iter().map(|row| (row, Wanted::AsShown)).collect();
    parts::graft(kind.scheme, [to, from], &rows, &mut Renumbering::default()).result
}

fn value(document: &Parted) -> Value {
    serde_json::from_slice(document.json()).unwrap()
}

/// As a reader takes it: of two equal keys the last counts, and a number is its value.
fn last_keys_only(value: parts::Value) -> Value {
    match (value.is_object(), value.is_array()) {
        (true, _) => {
            Value::Object(value.children().map(|member| (member.key().into_owned(), last_keys_only(member))).collect())
        }
        (_, true) => value.children().map(last_keys_only).collect(),
        _ => json!(value.meaning()),
    }
}

fn broken_references(level: &Parted) -> Vec<String> {
    let files = Files::with_levels(&["a"]);
    files.write("levels/a/level.json", level.json());
    let level = Level::examine(&files.path("levels/a"), Depth::Whole, &[], game);
    game().checks.unwrap().inspect(&level.reading).faults.into_iter().map(|fault| fault.cause).collect()
}

type Edits = Vec<(u8, Pick, Pick)>;

fn edits() -> impl Strategy<Value = Edits> {
    prop::collection::vec((0..7u8, any::<Pick>(), any::<Pick>()), 0..8)
}

const OBJECTS: usize = 8;

/// As an editor would, it leaves no child without its parent. Of the first objects, it only touches those that `may` be.
fn edited(who: &str, edits: &Edits, may: impl Fn(i64) -> bool) -> Work {
    let mut work = Work::with(OBJECTS);
    for (step, (edit, one, other)) in edits.iter().enumerate() {
        let id = |object: &Value| object[1]["id"].as_i64().unwrap();
        let mut own = work.objects().clone();
        own.retain(|object| id(object) > OBJECTS as i64 || may(id(object)));
        if own.is_empty() {
            break;
        }
        let [one, other] = [one.get(&own), other.get(&own)];
        let name = one[1]["name"].as_str().unwrap();
        let is_a_parent = work.objects().iter().any(|child| child[1]["pid"] == id(one));
        let amount = (step + 10 * who.len()) as i64;
        match edit {
            0 => _ = work.add(&format!("{who} {step}"), 0),
            1 => _ = work.add(&format!("{who} {step}"), id(one)),
            2 if !is_a_parent => work.remove(name),
            3 if !is_a_parent && id(one) != id(other) => work.named(name)["pid"] = json!(id(other)),
            4 => work.named(name)["txid"] = json!(work.add_texture(&format!("{who}-{step}.png"))),
            5 => work.shift(name, amount as f64),
            _ => work.named(name)["l"] = json!(amount),
        }
    }
    work
}

/// Each object by its name, with names in place of ids.
fn by_name(level: &Parted) -> Value {
    let mut work = Work(value(level));
    let (objects, textures) = (work.objects().clone(), work.resources("textures").clone());
    let described = objects.iter().map(|object| {
        let parent = objects.iter().find(|other| other[1]["id"] == object[1]["pid"]).map(|other| &other[1]["name"]);
        let texture =
            textures.iter().find(|texture| texture["txid"] == object[1]["txid"]).map(|texture| &texture["src"]);
        let fields = json!({"parent": parent, "texture": texture, "pos": object[1]["pos"], "l": object[1]["l"]});
        (object[1]["name"].as_str().unwrap().to_owned(), fields)
    });
    Value::Object(described.collect())
}

fn three(mine: &Work, theirs: &Work) -> [Parted; 3] {
    [&Work::with(OBJECTS), mine, theirs].map(|work| parted(game(), work.json().as_bytes()))
}

/// Lists with no ids, with many equal items.
fn notes() -> impl Strategy<Value = String> {
    let note = (0..4u8, 0..3u8, 0..2u8).prop_map(|(x, y, c)| json!({"x": x, "y": y, "c": c}));
    let lists = (prop::collection::vec(note, 0..7), prop::collection::vec("[ab]", 0..4), prop::option::of(0..3u8));
    lists.prop_map(|(notes, words, speed)| {
        let mut level = json!({"map": {"notes": notes}, "words": words});
        speed.into_iter().for_each(|speed| level["speed"] = json!(speed));
        level.to_string()
    })
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn applying_the_diff_of_two_levels_to_the_one_gives_the_other(one in edits(), other in edits()) {
        let [_, one, other] = three(&edited("mine", &one, |_| true), &edited("theirs", &other, |_| true));
        prop_assert_eq!(differences(game(), &with_the_diff_applied(game(), &one, &other), &other), [""; 0]);
    }

    #[test]
    fn that_holds_with_no_ids_too_and_a_merge_with_an_unchanged_side_gives_the_other(one in notes(), other in notes()) {
        let [one, other] = [one, other].map(|json| parted(plain(), json.as_bytes()));
        prop_assert_eq!(value(&with_the_diff_applied(plain(), &one, &other)), value(&other));
        prop_assert_eq!(value(&merged(plain(), [&one, &one, &other], None).result), value(&other));
        prop_assert_eq!(value(&merged(plain(), [&one, &other, &one], None).result), value(&other));
    }

    #[test]
    fn any_json_merges_to_json_and_to_the_side_that_changed(base in any_json(), mine in any_json(), theirs in any_json()) {
        let [base, mine, theirs] = [base, mine, theirs].map(|json| parted(plain(), format!("{{\"a\":{json}}}").as_bytes()));
        prop_assert_eq!(last_keys_only(merged(plain(), [&base, &base, &theirs], None).result.top()), last_keys_only(theirs.top()));
        prop_assert_eq!(last_keys_only(with_the_diff_applied(plain(), &mine, &theirs).top()), last_keys_only(theirs.top()));
        let result = merged(plain(), [&base, &mine, &theirs], Some(Prefer::Theirs)).result;
        prop_assert!(crate::codec::json::well_formed(result.json()).is_ok());
    }

    #[test]
    fn a_level_merged_with_an_unchanged_side_is_the_other(changes in edits()) {
        let [base, changed, _] = three(&edited("mine", &changes, |_| true), &Work::with(0));
        for sides in [[&base, &base, &changed], [&base, &changed, &base]] {
            let combined = merged(game(), sides, None);
            prop_assert!(combined.conflicts.is_empty());
            prop_assert_eq!(value(&combined.result), value(&changed));
        }
    }

    #[test]
    fn changes_to_different_parts_commute(mine in edits(), theirs in edits()) {
        let [base, mine, theirs] = three(&edited("mine", &mine, |id| id % 2 == 0), &edited("theirs", &theirs, |id| id % 2 == 1));
        let [one, other] = [[&base, &mine, &theirs], [&base, &theirs, &mine]].map(|sides| merged(game(), sides, None));
        prop_assert!(one.conflicts.is_empty() && other.conflicts.is_empty());
        prop_assert_eq!(by_name(&one.result), by_name(&other.result));
    }

    #[test]
    fn nothing_that_one_side_changed_is_lost_no_reference_dangles_and_again_changes_nothing(
        mine in edits(), theirs in edits(), prefers_mine in any::<bool>()
    ) {
        let [base, mine, theirs] = three(&edited("mine", &mine, |_| true), &edited("theirs", &theirs, |_| true));
        let prefer = Some(if prefers_mine { Prefer::Mine } else { Prefer::Theirs });
        let combined = merged(game(), [&base, &mine, &theirs], prefer);
        prop_assert_eq!(broken_references(&combined.result), [""; 0]);
        let has_circle = combined.conflicts.iter().any(|conflict| conflict.says.contains("own parent"));
        let [before, after] = [&base, &combined.result].map(by_name);
        for (own, other) in [(by_name(&mine), by_name(&theirs)), (by_name(&theirs), by_name(&mine))] {
            for (name, fields) in own.as_object().unwrap() {
                for (field, value) in fields.as_object().unwrap().iter().filter(|(field, _)| !has_circle || *field != "parent") {
                    let is_only_theirs = before.get(name).is_none() || (other.get(name).is_some() && other[name][field] == before[name][field]);
                    prop_assert!(!is_only_theirs || after[name][field] == *value && after.get(name).is_some(), "{name} lost its {field}");
                }
            }
            for (name, fields) in before.as_object().unwrap().iter().filter(|(name, _)| own.get(name).is_none()) {
                let is_needed = combined.needed.iter().any(|one| one.contains(name));
                prop_assert!(other[name] != *fields || is_needed || after.get(name).is_none(), "{name} came back");
            }
        }
        if combined.conflicts.is_empty() {
            let again = merged(game(), [&base, &parted(game(), combined.result.json()), &theirs], None);
            prop_assert_eq!(differences(game(), &combined.result, &again.result), [""; 0]);
        }
    }

    #[test]
    fn abridging_what_is_the_same_on_every_side_changes_no_result(mine in edits(), theirs in edits()) {
        let whole = three(&edited("mine", &mine, |_| true), &edited("theirs", &theirs, |_| true));
        let contents = whole.each_ref().map(|side| Arc::new(game().read(Role::Level, Format::Json, side.json().into()).unwrap()));
        let abridged = game().scheme.parted_together(Role::Level, &contents.each_ref());
        let quick = merged(game(), [&abridged[0], &abridged[1], &abridged[2]], Some(Prefer::Theirs));
        let slow = merged(game(), whole.each_ref(), Some(Prefer::Theirs));
        prop_assert_eq!(String::from_utf8(quick.spelled_like(whole[1].index())), String::from_utf8(slow.result.json().to_vec()));
        prop_assert_eq!(quick.conflicts, slow.conflicts);
    }

    #[test]
    fn whichever_parts_come_back_no_reference_dangles(then in edits(), now in edits(), picks in prop::collection::vec(any::<bool>(), 24)) {
        let [_, then, now] = three(&edited("then", &then, |_| true), &edited("today", &now, |_| true));
        let rows = parts::between(game().scheme, &then, &now);
        let rows: Vec<_> = rows.iter().zip(picks).map(|(row, is_picked)| (row, if is_picked { Wanted::Thing } else { Wanted::No })).collect();
        let result = parts::graft(game().scheme, [&then, &now], &rows, &mut Renumbering::default()).result;
        prop_assert_eq!(broken_references(&result), [""; 0]);
    }
}
