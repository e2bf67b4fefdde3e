//! Every whole tile of a damaged map: those before the damage by their place, those after it by their shape.

use super::model::{Map, WORLD, cell_of};
use crate::base::position::Position;
use crate::base::text::count;
use crate::codec::json::{self, Index};
use crate::codec::salvage::{self, Salvaged};

/// The layer for tiles whose own is not certain.
const UNCERTAIN: &str = "salvaged";

/// What lies past the damage.
#[derive(Default)]
struct Beyond<'a> {
    wholes: Vec<(Home, &'a [u8])>,
    /// Runs of `"x_y":{…}`, each with its layer if that layer's start was seen.
    runs: Vec<(Option<String>, Vec<&'a [u8]>)>,
}

/// Where a whole value belongs.
enum Home {
    /// Under this key of the map itself.
    Top(String),
    Layer(String),
    /// Under this key of the layer that a run of tiles is in.
    BesideRun(usize, String),
}

fn whole_value(text: &[u8]) -> Option<&[u8]> {
    let mut stream = serde_json::Deserializer::from_slice(text).into_iter::<serde::de::IgnoredAny>();
    stream.next()?.ok()?;
    Some(&text[..stream.byte_offset()]).filter(|value| json::well_formed(value).is_ok())
}

impl<'a> Beyond<'a> {
    fn find(text: &'a [u8]) -> Self {
        let mut found = Self { runs: vec![(None, Vec::new())], ..Self::default() };
        let mut at = 0;
        while let Some(start) = memchr::memchr(b'"', &text[at..]).map(|offset| at + offset) {
            at = start + 1;
            let head: Vec<_> = json::tokens(&text[start..text.len().min(start + 512)])
                .take(4)
                .map(|(_, span)| start + span.start..start + span.end)
                .collect();
            let [key, colon, value, first] = &head[..] else { continue };
            if &text[colon.clone()] != b":" || !b"{[".contains(&text[value.start]) {
                continue;
            }
            let Ok(key) = serde_json::from_slice::<String>(&text[key.clone()]) else { continue };
            let whole = whole_value(&text[value.start..]);
            let has = |key| whole.is_some_and(|whole| json::member(whole, key).is_some());
            match whole {
                Some(whole) if cell_of(&key).is_some() && has("z") => {
                    if let Some((_, run)) = found.runs.last_mut() {
                        run.push(&text[start..value.start + whole.len()]);
                    }
                }
                Some(whole) if ["zones", "layers", "layerOrder"].contains(&&*key) => {
                    found.wholes.push((Home::Top(key), whole))
                }
                Some(whole) if has("tiles") => found.wholes.push((Home::Layer(key), whole)),
                Some(whole) if ["labels", "markers"].contains(&&*key) => {
                    found.wholes.push((Home::BesideRun(found.runs.len() - 1, key), whole))
                }
                None if key != "tiles" && [&b"\"name\""[..], b"\"tiles\""].contains(&&text[first.clone()]) => {
                    found.runs.push((Some(key), Vec::new()))
                }
                _ => continue,
            }
            at = whole.map_or(at, |whole| value.start + whole.len());
        }
        found
    }
}

/// `json` with `value` at `path`, and the objects on the way made where they are missing.
fn set(json: Vec<u8>, path: &[&str], value: &[u8]) -> Option<Vec<u8>> {
    let made = (1..path.len()).try_fold(json, |json, depth| match json::find(&json, &path[..depth]) {
        Some(_) => Some(json),
        None => json::splice(&json, &path[..depth], "{}"),
    })?;
    json::splice(&made, path, str::from_utf8(value).ok()?)
}

pub fn salvage(bytes: &[u8], snapshot: Option<&[u8]>) -> Option<Salvaged> {
    let text = json::without_bom(bytes).trim_ascii_start();
    let rescued = salvage::read_on(text).filter(|rescued| rescued.json.starts_with(b"{"));
    if let Some(rescued) = rescued.as_ref().filter(|rescued| !rescued.has_holes) {
        return finish(rescued.json.clone(), snapshot, rescued.losses(text), WORLD);
    }
    let damage = salvage::well_formed_prefix(text);
    let mut lost = Vec::new();
    let before = salvage::read_on(&text[..damage]).filter(|before| before.json.starts_with(b"{"));
    let mut json = before.map_or(b"{}".to_vec(), |before| before.json);
    // A zone has the same shape wherever it lies, which a tile's layer does not.
    if let Some(rescued) = &rescued
        && let Some(zones) = json::member(&rescued.json, "zones")
    {
        json = set(json, &["zones"], &rescued.json[zones])?;
    }
    lost.push(format!("what lay in the damage, from {}", Position::of(text, damage)));
    let is_old = json::member(&json, "tiles").is_some();
    let beyond = Beyond::find(&text[damage..]);
    let before = Index::of(json.clone());
    let layers = || {
        before
            .member(Index::TOP, "layers")
            .into_iter()
            .flat_map(|layers| before.members(layers))
            .map(|(id, _)| id.into_owned())
    };

    // The damage may have swallowed a layer's start. It has not if every layer that the map lists is accounted for.
    let order = beyond
        .wholes
        .iter()
        .find(|(home, _)| matches!(home, Home::Top(key) if key == "layerOrder"))
        .map(|(_, order)| *order);
    let order = order.or_else(|| {
        [Some(before.text()), snapshot]
            .into_iter()
            .flatten()
            .find_map(|map| Some(&map[json::member(map, "layerOrder")?]))
    });
    let order: Option<Vec<String>> = order.and_then(|order| serde_json::from_slice(order).ok());
    let later = beyond
        .wholes
        .iter()
        .filter_map(|(home, _)| if let Home::Layer(id) = home { Some(id.clone()) } else { None })
        .chain(beyond.runs.iter().filter_map(|(id, _)| id.clone()));
    let known: Vec<_> = layers().chain(later).collect();
    let unseen: Option<Vec<_>> = order.map(|order| order.into_iter().filter(|id| !known.contains(id)).collect());
    let torn = match (layers().last(), unseen.as_deref()) {
        (Some(last), Some([])) => last,
        (None, Some([only])) => only.clone(),
        (None, None) => WORLD.to_owned(),
        _ => UNCERTAIN.to_owned(),
    };
    let home = |run: usize, key: &str| {
        let layer = beyond.runs[run].0.clone().unwrap_or(torn.clone());
        if is_old { vec![key.to_owned()] } else { vec!["layers".to_owned(), layer, key.to_owned()] }
    };
    let mut additions: Vec<(Vec<String>, Vec<u8>)> = Vec::new();
    for (run, (_, tiles)) in beyond.runs.iter().enumerate().filter(|(_, (_, tiles))| !tiles.is_empty()) {
        let path = home(run, "tiles");
        let old = json::find(&json, &path.iter().map(String::as_str).collect::<Vec<_>>())
            .map(|span| json[span.start + 1..span.end - 1].trim_ascii());
        let all: Vec<_> = old.filter(|old| !old.is_empty()).into_iter().chain(tiles.iter().copied()).collect();
        additions.push((path, [b"{", &all.join(&b',')[..], b"}"].concat()));
    }
    for (own, value) in &beyond.wholes {
        let path = match own {
            Home::Top(key) => vec![key.clone()],
            Home::Layer(id) => vec!["layers".to_owned(), id.clone()],
            Home::BesideRun(run, key) => home(*run, key),
        };
        additions.push((path, value.to_vec()));
    }
    for (path, value) in additions {
        json = set(json, &path.iter().map(String::as_str).collect::<Vec<_>>(), &value)?;
    }
    finish(json, snapshot, lost, &torn)
}

/// Fills in what was lost whole, so that the result is a map. `torn` is the layer that got the tiles after the damage.
fn finish(mut json: Vec<u8>, snapshot: Option<&[u8]>, mut lost: Vec<String>, torn: &str) -> Option<Salvaged> {
    let mut filled = Vec::new();
    let is_old = json::member(&json, "tiles").is_some();
    let kept_size = Some(salvage::readable_size(&json));
    let saved = |path: &[&str]| snapshot.and_then(|snapshot| Some(snapshot[json::find(snapshot, path)?].to_vec()));
    let saved_layers = if is_old { None } else { saved(&["layers"]) };
    let saved_layers = saved_layers
        .map(|layers| json::children(&layers).iter().filter_map(|layer| layer.name(&layers)).collect::<Vec<_>>());
    let layers = saved_layers
        .iter()
        .flatten()
        .flat_map(|id| [vec!["layers", id], vec!["layers", id, "labels"], vec!["layers", id, "markers"]]);
    for path in [vec!["zones"], vec!["layerOrder"]].into_iter().chain(layers) {
        if json::find(&json, &path).is_none()
            && let Some(value) = saved(&path)
        {
            json = set(json, &path, &value)?;
            filled.push(path.join("."));
        }
    }
    if json::member(&json, "zones").is_none() {
        json = set(json, &["zones"], b"{}")?;
        lost.push("the zones".into());
    }
    // The editor expects every layer to have its three tables, and the main layer to be there.
    let index = Index::of(json.clone());
    let layers = index
        .member(Index::TOP, "layers")
        .into_iter()
        .flat_map(|layers| index.members(layers))
        .map(|(id, _)| id.into_owned());
    let layers: Vec<_> = if is_old { Vec::new() } else { layers.chain([WORLD.to_owned()]).collect() };
    for id in layers {
        for (key, empty) in
            [("name", json::quoted(&id)), ("tiles", "{}".into()), ("labels", "{}".into()), ("markers", "{}".into())]
        {
            if json::find(&json, &["layers", &id, key]).is_none() {
                json = set(json, &["layers", &id, key], empty.as_bytes())?;
            }
        }
    }
    let map = Map::read(&Index::of(json.clone())).ok()?;
    let mut kept: Vec<_> =
        map.layers.iter().map(|layer| format!("{} in {}", count(layer.tiles.len(), "tile"), layer.id)).collect();
    if torn == UNCERTAIN && map.layers.iter().any(|layer| layer.id == UNCERTAIN) {
        kept.push("(salvaged holds tiles whose layer is not certain)".into());
    }
    Some(Salvaged { json, kept, filled, lost, kept_size })
}
