//! What can be put right in a tile map that loads. Only the bytes concerned change.

use super::model::{EMPTY_LAYER, Map, WORLD};
use crate::codec::json::{self, Index};
use crate::level::PutRight;

pub fn put_right(index: &Index, map: &Map, how_far: PutRight) -> Option<(Vec<u8>, Vec<String>)> {
    let mut text = index.text().to_vec();
    let mut done = Vec::new();
    let is_upgraded = map.is_old && how_far != PutRight::Faults;
    if is_upgraded {
        text = upgraded(index);
        done.push("Upgrade the old form: its tiles, labels and markers become the layer world".to_owned());
    }
    let is_layer = |id: &str| id == WORLD || map.layers.iter().any(|layer| layer.id == id);
    let lacks_world = how_far != PutRight::Form && map.layers.iter().all(|layer| layer.id != WORLD);
    if lacks_world {
        text = json::splice(&text, &["layers", WORLD], EMPTY_LAYER)?;
        done.push("Add the missing layer world, empty".to_owned());
    }
    let list = index.member(Index::TOP, "layerOrder");
    if list.is_none_or(|list| index.is_array(list)) {
        let stays = |item: &_| how_far == PutRight::Form || index.string(*item).is_none_or(|id| is_layer(&id));
        let (kept, dropped): (Vec<_>, Vec<_>) = list.into_iter().flat_map(|list| index.children(list)).partition(stays);
        let adds_world =
            (is_upgraded || lacks_world) && kept.iter().all(|item| index.string(*item).as_deref() != Some(WORLD));
        let mut items: Vec<_> = kept.iter().map(|item| index.value(*item).to_vec()).collect();
        if adds_world {
            items.insert(0, json::quoted(WORLD).into_bytes());
        }
        if adds_world || !dropped.is_empty() {
            let order = json::list_like(list.map_or(b"[]", |list| index.value(list)), &items);
            text = json::splice(&text, &["layerOrder"], str::from_utf8(&order).ok()?)?;
        }
        done.extend(dropped.iter().map(|item| {
            format!("Drop {} from layerOrder, since it has no layer", String::from_utf8_lossy(index.value(*item)))
        }));
    }
    if done.is_empty() { None } else { Some((text, done)) }
}

/// `layers` takes the place of `tiles`; the other members stay where and as they are.
fn upgraded(index: &Index) -> Vec<u8> {
    const MOVED: [&str; 3] = ["tiles", "labels", "markers"];
    let text = index.text();
    let members = index.members(Index::TOP).collect::<Vec<_>>();
    let moved = MOVED.map(|key| {
        [format!(",\"{key}\":").as_bytes(), index.member(Index::TOP, key).map_or(b"{}", |value| index.value(value))]
            .concat()
    });
    let layers = [br#""layers":{"world":{"name":"World""#, &moved.concat()[..], b"}}"].concat();
    let first = members[0].1;
    let last = members[members.len() - 1].1;
    let tiles = index.member(Index::TOP, MOVED[0]);
    let between = &text[index.span(first).end..index.lead_start(members[1].1)];
    let mut spelled = Vec::new();
    for (key, value_id) in &members {
        if Some(*value_id) == tiles {
            spelled.push(&layers[..]);
        } else if !MOVED.contains(&&**key) {
            spelled.push(&text[index.lead_start(*value_id)..index.span(*value_id).end]);
        }
    }
    [&text[..index.lead_start(first)], &spelled.join(between), &text[index.span(last).end..]].concat()
}
