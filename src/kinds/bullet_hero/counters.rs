//! Id counters that are behind the ids in use, so that the editor would give an id twice.

use std::collections::{BTreeMap, HashMap};

use uuid::Uuid;

use super::codec::Node;
use super::objects::{self, Scope};
use super::tally::Tally;
use crate::codec::json::{self, Index};
use crate::level::{Code, Correction, Remedy};

/// The highest id, if the counter is not above it.
fn overtaken_by(scope: &Scope) -> Option<i64> {
    scope.ids().max().filter(|highest| *highest >= scope.counter.max(1))
}

fn can_be_passed(id: i64) -> bool {
    id < i32::MAX.into()
}

pub fn check(scopes: &[Scope], tally: &mut Tally) {
    for scope in scopes {
        let Some(highest) = overtaken_by(scope) else { continue };
        let cause = || {
            let (name, counter) = (scope.name(), scope.counter);
            format!(
                "the id counter (idctr) of {name} is {counter}, but the id {highest} is in use, so a new object may get a used id"
            )
        };
        let sort = if scope.prefab.is_some() { "counter of a prefab" } else { "counter" };
        let finding = tally.add(Code::IdCounter, sort, None, cause);
        if can_be_passed(highest) {
            finding.remedy = Remedy::Repair;
        }
    }
}

pub fn correction(level: Node) -> Option<Correction> {
    let mut counters = HashMap::new();
    let mut done = Vec::new();
    for scope in objects::scopes(level) {
        if let Some(highest) = overtaken_by(&scope).filter(|id| can_be_passed(*id)) {
            counters.insert(scope.prefab.map(|(id, _)| id), (highest + 1).to_string());
            done.push(format!("Raise the id counter of {} from {} to {}", scope.name(), scope.counter, highest + 1));
        }
    }
    if done.is_empty() { None } else { Some(Correction { done, edit: Box::new(move |json| raised(json, &counters)) }) }
}

/// `counters` are by prefab, and with none the level's.
fn raised(json: Vec<u8>, counters: &HashMap<Option<Uuid>, String>) -> Option<Vec<u8>> {
    let index = Index::of(json);
    let prefabs = ["v", "resources", "v", "prefabs"].iter().try_fold(Index::TOP, |at, key| index.member(at, key));
    let mut values = BTreeMap::new();
    for prefab in prefabs.into_iter().flat_map(|list| index.children(list)) {
        let Some(body) = index.member(prefab, "v") else { continue };
        let id = index.string_at(body, "pfid").and_then(|id| id.parse().ok()).unwrap_or_default();
        if let Some(counter) = counters.get(&Some(id)) {
            values.insert(body, String::from_utf8(json::splice(index.value(body), &["idctr"], counter)?).ok()?);
        }
    }
    let json = index.with_values(&values);
    match counters.get(&None) {
        Some(counter) => {
            json::splice(&super::content::with_section(json, "settings")?, &["v", "settings", "v", "idctr"], counter)
        }
        None => Some(json),
    }
}
