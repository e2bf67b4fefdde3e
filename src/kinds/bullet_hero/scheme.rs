//! A Bullet Hero document as parts: which lists hold what, and what a change to each is called.

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::codec::{self, Abridging, Node};
use super::content::as_game;
use super::wrappers::{body, unwrapped};
use super::{links, prints};
use crate::base::text;
use crate::codec::Content;
use crate::codec::json::Index;
use crate::level::difference::When;
use crate::level::parts::{Identity, Label, Link, Order, Parted, Place, Prints, Scheme, Sort, Treat, Value};
use crate::level::{Difference, Role};

pub struct GameScheme;

/// The lists of things with ids: the list's key, what each is called, and the member that holds its id.
pub const KEYED: [(&str, &str, &str); 10] = [
    ("objs", Difference::OBJECT, "id"),
    ("tracks", "track", "aid"),
    ("textures", "texture", "txid"),
    ("fonts", "font", "fnid"),
    ("audios", "audio file", "auid"),
    ("shapes", "shape", "shid"),
    ("themes", "theme", "thid"),
    ("eff", "effect", "eid"),
    ("prefabs", "prefab", "pfid"),
    ("fontchrs", "font hint", "fnid"),
];

/// What each list of the level's own keyframes sets, by its section and its key.
const TRACKS: [(&str, &str, &str); 27] = [
    ("events", "screen_limits", "Screen limit"),
    ("events", "backgrounds", "Background"),
    ("events", "themes", "Theme"),
    ("camera_events", "pos", "Camera position"),
    ("camera_events", "rot", "Camera angle"),
    ("camera_events", "zoom", "Camera zoom"),
    ("camera_events", "pv", "Camera pivot"),
    ("camera_events", "shake", "Camera shake"),
    ("postprocessing_events", "blm", "Bloom"),
    ("postprocessing_events", "chr", "Chromatic aberration"),
    ("postprocessing_events", "vgn", "Vignette"),
    ("postprocessing_events", "lns", "Lens distortion"),
    ("postprocessing_events", "grn", "Film grain"),
    ("postprocessing_events", "mbr", "Motion blur"),
    ("postprocessing_events", "ccv", "Colour curves"),
    ("postprocessing_events", "lgg", "Lift, gamma and gain"),
    ("postprocessing_events", "smh", "Shadows and highlights"),
    ("postprocessing_events", "wbl", "White balance"),
    ("postprocessing_events", "agl", "Analog glitch"),
    ("postprocessing_events", "dgl", "Digital glitch"),
    ("player_events", "velocity", "Player velocity"),
    ("player_events", "velocity_point", "Player velocity point"),
    ("player_events", "visibles", "Player visibility"),
    ("player_events", "controls", "Player controls"),
    ("player_events", "collisions", "Player collisions"),
    ("player_events", "sz", "Player size"),
    ("player_events", "spd", "Player speed"),
];

fn track_at(list: &Place) -> Option<&'static str> {
    TRACKS.iter().find(|(section, key, _)| *section == list.outer_key() && *key == list.key()).map(|track| track.2)
}

/// What its things are called, and the member that holds their ids.
fn keyed_at(list: &Place) -> Option<(&'static str, &'static str)> {
    let (_, group, id) = KEYED.iter().find(|(key, ..)| *key == list.key() && track_at(list).is_none())?;
    Some((group, id))
}

fn treat_list(place: &Place, sides: &[Value]) -> Treat {
    let first = sides.iter().find_map(|side| side.children().next()).map(body);
    match place.key() {
        _ if let Some((_, id)) = keyed_at(place) => Treat::Items(Identity::Id(id), Order::Free),
        "ids" => Treat::Items(Identity::Id("k"), Order::Free),
        "mod" => Treat::Items(Identity::Id("key"), Order::Free),
        "strs" => Treat::Items(Identity::Id("lang"), Order::Free),
        "markers" | "checkpoints" => Treat::Items(Identity::Likeness, Order::By("f")),
        "beats" => Treat::Items(Identity::Likeness, Order::Free),
        "resources_meta" => {
            Treat::Items(Identity::Ids(&["resource_type", "resource_id", "resource_guid"]), Order::Free)
        }
        "tags" | "authors" | "hashes" | "permissions" => Treat::Items(Identity::Equality, Order::Matters),
        "mtx" | "clrn" => Treat::Cells,
        _ if first.is_some_and(|item| item.get("f").is_some()) => Treat::Items(Identity::Slot("f"), Order::By("f")),
        _ => Treat::Whole,
    }
}

/// A text, or the first of its translations.
fn text_of(value: Value) -> Option<String> {
    let own = body(value);
    let text =
        own.text().or_else(|| own.get("v")?.text()).or_else(|| own.children_at(&["strs"]).next()?.get("v")?.text());
    Some(text?.into_owned())
}

impl Scheme for GameScheme {
    /// An object that is the same on every side keeps only what ties it to the others.
    fn parted_together(&self, role: Role, sides: &[&Arc<Content>]) -> Vec<Parted> {
        let roots: Vec<_> = sides.iter().filter_map(|side| Some(as_game(side)?.root())).collect();
        let lists: Vec<_> = roots.iter().map(|root| root.get("game").get("objs")).collect();
        let prints: Vec<Vec<_>> = lists.par_iter().map(|list| list.items().map(Node::fingerprint).collect()).collect();
        let mut holders = HashMap::<u64, Vec<usize>>::default();
        for (side, print) in
            prints.iter().enumerate().flat_map(|(side, all)| all.iter().map(move |print| (side, *print)))
        {
            holders.entry(print).or_default().push(side);
        }
        let parted = |side: usize| {
            let is_common = |print: &u64| holders[print].iter().copied().eq(0..sides.len());
            let is_abridged = &prints[side].iter().map(is_common).collect::<Vec<_>>();
            let abridging =
                Abridging { list: lists[side], is_abridged, kept: &["id", "pid", "ids"], mark: Parted::ABRIDGED };
            Parted::of_json(role, codec::write_with(roots[side], Some(abridging)))
        };
        (0..roots.len()).into_par_iter().map(parted).collect()
    }

    fn prints(&self, role: Role, content: &Arc<Content>) -> Prints {
        prints::of(role, content)
    }

    fn treat(&self, place: &Place, sides: &[Value]) -> Treat {
        let is_in_section = !place.is_in_a_list();
        match place.key() {
            "level_id" | "demand" if is_in_section => Treat::Own,
            "idctr" | "aidctr" | "min_generation" => Treat::Highest,
            _ if is_in_section && place.outer_key() == "limits" => Treat::Highest,
            // These make sense only as a whole: a file's type and its path, a pair of ids, and an override's value.
            "logo" | "chrs" if sides.iter().all(|side| side.get("mixl").is_none()) => Treat::Whole,
            "" if matches!(place.outer_key(), "ids" | "mod") => Treat::Whole,
            _ if sides.iter().all(|side| unwrapped(*side).is_some()) => Treat::Wrapped,
            _ if sides.iter().all(|side| side.is_object()) => Treat::Members,
            _ if sides.iter().all(|side| side.is_array() && unwrapped(*side).is_none()) => treat_list(place, sides),
            _ => Treat::Whole,
        }
    }

    fn unwrap<'a>(&self, value: Value<'a>) -> Option<(Option<Value<'a>>, Value<'a>)> {
        unwrapped(value)
    }

    fn sort(&self, place: &Place, value: Value) -> Sort {
        const SECTIONS: [&str; 9] = [
            "settings",
            "game",
            "audio",
            "resources",
            "hints",
            "events",
            "camera_events",
            "postprocessing_events",
            "player_events",
        ];
        match place.key() {
            _ if place.depth() == 0 => Sort::Section,
            _ if place.role == Role::Metadata => Sort::Setting("metadata"),
            key if SECTIONS.contains(&key) => Sort::Section,
            _ if !value.is_array() => Sort::Setting("setting"),
            _ if let Some((group, _)) = keyed_at(place) => Sort::Things(group),
            _ if track_at(place).is_some() => Sort::Things("keyframe"),
            "markers" => Sort::Things("marker"),
            "beats" => Sort::Things("beat"),
            "checkpoints" => Sort::Things("checkpoint"),
            _ => Sort::Setting("setting"),
        }
    }

    fn label(&self, place: &Place, thing: Value) -> Label {
        let list = place.outer();
        let own_id = list.and_then(keyed_at).and_then(|(_, key)| thing.get(key)?.word()).map(String::from);
        let in_prefab = list.filter(|list| list.key() == "objs" && list.is_in_a_list());
        let id = match (&own_id, in_prefab) {
            (Some(id), Some(list)) => format!("{id} in {}", list.outer().map(ToString::to_string).unwrap_or_default()),
            (Some(id), None) => id.clone(),
            (None, _) => place.to_string(),
        };
        let name = ["name", "shname"].iter().find_map(|key| thing.get(key)?.text());
        let name = name.or_else(|| body(thing.get("root")?).get("name")?.text());
        let name = name.or_else(|| thing.children_at(&["src"]).next()?.get("uri")?.text());
        let name = name.map(String::from).or_else(|| Some(track_at(list?)?.to_owned()));
        Label { id, own_id: own_id.filter(|_| in_prefab.is_none()), name: name.unwrap_or_default() }
    }

    fn when(&self, thing: Value) -> Option<When> {
        let top = Value { id: Index::TOP, ..thing };
        let rate = top.at(&["v", "settings", "v", "fps"])?.number().filter(|rate| *rate > 0.0)?;
        // A prefab's objects count from wherever it is placed.
        if top.at(&["v", "resources"])?.holds(thing.id) {
            return None;
        }
        // Frames count from 1, and a sign marks an anchor.
        let mut span = thing.children_at(&["sp"]).filter_map(Value::number).map(f64::abs);
        let start = span.next().or_else(|| thing.get("f")?.number())? - 1.0;
        Some(When { from: start / rate, to: (start + span.next().unwrap_or_default()) / rate, is_in_seconds: true })
    }

    fn verb(&self, group: &str, member: &str) -> Option<&'static str> {
        Some(match (group, member) {
            (_, "sp" | "f") => "retimed",
            (_, "name" | "shname") => "renamed",
            (_, "clr" | "mtx") => "recoloured",
            (_, "a") => "switched on or off",
            (_, "src") => "given another file",
            ("keyframe", "e") => "eased differently",
            ("keyframe", _) => "set to another value",
            ("shape", "vts" | "idxs") => "reshaped",
            ("track", "vlm") => "made louder or softer",
            ("track", "auid") => "given another song",
            ("track", "eff") => "given other effects",
            (_, "pos") => "moved",
            (Difference::OBJECT, _) => match member {
                "rot" => "turned",
                "sca" | "sz" => "resized",
                "minanc" | "maxanc" | "pv" => "anchored anew",
                "pid" => "given another parent",
                "l" => "put on another layer",
                "shid" => "reshaped",
                "cid" => "given another hitbox",
                "txid" | "uv" | "sh" => "retextured",
                "text" => "reworded",
                "fnid" | "fsize" => "given another font",
                "eid" => "given another effect",
                "pfid" | "ids" | "mod" => "placed differently",
                _ => return None,
            },
            _ => return None,
        })
    }

    fn title(&self, place: &Place) -> Option<&'static str> {
        Some(match place.key() {
            "fps" => "Frames a second",
            "fdur" => "Length in frames",
            "idctr" => "Next object id",
            "aidctr" => "Next track id",
            "seed" => "Random seed",
            "limits" => "Peak counts",
            "desc" => "Description",
            "vrs" => "Version",
            "logo" => "Cover",
            "resources_meta" => "Credits",
            _ => return None,
        })
    }

    fn shown(&self, value: Value) -> String {
        if let Some(text) = text_of(value) {
            return format!("\"{text}\"");
        }
        if !value.is_array() || unwrapped(value).is_some() {
            return value.shown();
        }
        let names: Option<Vec<_>> = value.children().map(|item| text_of(item.get("name").unwrap_or(item))).collect();
        match names.filter(|names| !names.is_empty()) {
            Some(names) => text::some_of(&names, 6),
            None => text::count(value.children().count(), "item"),
        }
    }

    fn links<'a>(&self, role: Role, top: Value<'a>) -> Vec<Link<'a>> {
        links::of(role, top)
    }

    fn knows_all_links(&self) -> bool {
        true
    }
}
