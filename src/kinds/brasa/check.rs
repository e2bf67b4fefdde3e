//! Every reference and rule of a project. A field that the manual does not have is never a fault.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use rayon::prelude::*;

use super::assets::{self, Asset, AssetType, Assets, positive_whole, tiles_in};
use crate::base::text;
use crate::codec::json::{Index, ValueId};
use crate::level::faults::Faults;
use crate::level::{Code, Finding, Remedy, Severity};

const TOP: ValueId = Index::TOP;
const WHOLE: &str = "a whole number above 0";
const TYPES: [&str; 9] = ["number", "int", "bool", "string", "color", "room", "object", "sprite", "sound"];

/// The keys of texts whose meaning the manual gives. One of these that is no reference to an asset never is.
pub const DOCUMENTED_TEXTS: [&str; 9] =
    ["name", "type", "scale", "image", "collision", "startRoom", "object", "sprite", "tileset"];

pub fn faults(assets: &Assets) -> Vec<Finding> {
    let mut faults = check_all(assets);
    // A file that does not load may use anything.
    let knows_all = assets.project.settings().is_some() && assets.project.data().all(|(_, index)| index.is_some());
    for asset @ Asset { asset_type, name, path, .. } in &assets.all {
        let finding =
            |code, cause: String, advice| Finding::new(code, text::slashed(path), cause, Remedy::Advice(advice));
        match assets.get(*asset_type, name).filter(|first| !std::ptr::eq(*first, asset)) {
            Some(first) => faults.push(finding(
                Code::DuplicateName,
                format!("{} is a {} of the same name", text::slashed(first.path), asset_type.noun()),
                "Rename one of them.",
            )),
            None if knows_all
                && matches!(asset_type, AssetType::Room | AssetType::Object | AssetType::Sprite)
                && !asset.is_used() =>
            {
                faults.push(finding(
                    Code::UnusedAsset,
                    format!("no other data file uses the {} {name}", asset_type.noun()),
                    "Code may use it, so it is left alone.",
                ));
            }
            None => {}
        }
    }
    faults
}

fn check_all<'a>(assets: &Assets<'a>) -> Vec<Finding> {
    let check = |file: &str, index, asset: Option<&Asset>| Check::of(assets, index, asset, None).faults.in_file(file);
    let of_asset = |asset: &Asset<'a>| Some(check(&text::slashed(asset.path), asset.index?, Some(asset)));
    let mut faults = assets.project.settings().map(|(file, index)| check(&file, index, None)).unwrap_or_default();
    faults.par_extend(assets.all.par_iter().with_min_len(32).with_max_len(64).filter_map(of_asset).flatten_iter());
    faults
}

/// The places in one document that name `sought`. The document is `own`'s, or with none the settings.
pub fn references_to<'a>(
    assets: &Assets<'a>,
    sought: &Asset<'a>,
    index: &'a Index,
    own: Option<&Asset>,
) -> BTreeSet<ValueId> {
    Check::of(assets, index, own, Some(sought)).found
}

struct Check<'a, 'b> {
    sought: Option<&'b Asset<'a>>,
    found: BTreeSet<ValueId>,
    assets: &'b Assets<'a>,
    index: &'a Index,
    faults: Faults<'a>,
    reported: HashSet<(AssetType, Cow<'a, str>)>,
}

impl<'a, 'b> Check<'a, 'b> {
    fn of(assets: &'b Assets<'a>, index: &'a Index, own: Option<&Asset>, sought: Option<&'b Asset<'a>>) -> Self {
        let mut check =
            Self { sought, found: BTreeSet::new(), assets, index, faults: Faults::of(index), reported: HashSet::new() };
        match own.map(|asset| (asset.asset_type, asset)) {
            _ if !index.is_object(TOP) => check.faults.bad(TOP, "the file should hold an object"),
            None => check.settings(),
            Some((AssetType::Room, _)) => check.room(),
            Some((AssetType::Object, _)) => check.object(),
            Some((AssetType::Sprite, sprite)) => check.sprite(sprite),
            Some(_) => check.tileset(),
        }
        check
    }

    fn note_use(&mut self, value_id: ValueId, asset: &Asset<'a>) {
        asset.mark_as_used();
        if self.sought.is_some_and(|sought| std::ptr::eq(sought, asset)) {
            self.found.insert(value_id);
        }
    }
    fn broken<'n>(&mut self, value_id: ValueId, noun: &str, name: &str, known: impl IntoIterator<Item = &'n str>) {
        let hint =
            text::nearest(name, known).map(|nearest| format!(" (did you mean \"{nearest}\"?)")).unwrap_or_default();
        self.faults.add(
            Code::BrokenReference,
            value_id,
            &format!(" names the {noun} \"{name}\", which is not there{hint}"),
            Remedy::Edit,
        );
        if let Some(finding) = self.faults.found.last_mut() {
            finding.severity = Severity::Error;
        }
    }

    /// A name that is not there is reported once in each file. One that two files have gives neither.
    fn reference(&mut self, value_id: ValueId, asset_type: AssetType) -> Option<&'b Asset<'a>> {
        let Some(name) = self.index.string(value_id) else {
            self.faults.bad(value_id, &format!(" should be the name of a {}", asset_type.noun()));
            return None;
        };
        let assets = self.assets;
        let asset = self.assets.find(asset_type, &name);
        if let Some((asset, _)) = asset {
            self.note_use(value_id, asset);
        }
        if asset.is_none() && self.reported.insert((asset_type, name.clone())) {
            self.broken(value_id, asset_type.noun(), &name, assets.of_type(asset_type).map(|asset| asset.name));
            if let Some(finding) = self.faults.found.last_mut() {
                finding.wants = Some(format!("{name}{}", asset_type.ending()));
            }
        }
        asset.filter(|(_, has_twin)| !has_twin).map(|(asset, _)| asset)
    }

    fn needs_reference(&mut self, object: ValueId, key: &str, asset_type: AssetType) -> Option<&'b Asset<'a>> {
        let value_id = self.faults.need(object, key, "a name", Some)?;
        self.reference(value_id, asset_type)
    }

    fn may_refer(&mut self, value_id: ValueId, asset_type: AssetType) {
        if !matches!(self.index.value(value_id), b"\"\"" | b"null") {
            self.reference(value_id, asset_type);
        }
    }

    /// The manual does not say what lies here, so any text in it may be a name. One that only one asset has is taken for it.
    fn mentions(&mut self, place: ValueId) {
        let (index, assets) = (self.index, self.assets);
        if let Some(name) = index.string(place) {
            let key = index.key(place).unwrap_or_default();
            let named: Vec<_> = AssetType::ALL.iter().filter_map(|asset_type| assets.get(*asset_type, &name)).collect();
            for asset in &named {
                let is_followed = asset.asset_type == AssetType::Object && matches!(&*key, "follow" | "target");
                if key == asset.asset_type.noun()
                    || is_followed
                    || (named.len() == 1 && !DOCUMENTED_TEXTS.contains(&&*key))
                {
                    self.note_use(place, asset);
                }
                asset.mark_as_used();
            }
        }
        for child in index.children(place) {
            self.mentions(child);
        }
    }

    /// The layout is not documented, but a member called `sprite` can be only one thing.
    fn placed_sprites(&mut self, layer: ValueId) {
        let index = self.index;
        for place in index.value_ids_in(layer).filter(|&place| is_text(index, place)) {
            if index.has_key(place, "sprite") {
                self.may_refer(place, AssetType::Sprite);
            } else {
                self.mentions(place);
            }
        }
    }

    /// The manual does not say that a mask is a sprite, so one that is none is only a warning.
    fn mask(&mut self, mask: ValueId) {
        if !is_text(self.index, mask) {
            return self.mentions(mask);
        }
        let known = self.faults.found.len();
        self.may_refer(mask, AssetType::Sprite);
        for finding in &mut self.faults.found[known..] {
            finding.severity = Severity::Warning;
        }
    }

    fn list(&mut self, object: ValueId, key: &str) -> impl Iterator<Item = ValueId> + use<'a> {
        let index = self.index;
        self.faults.allow_if(object, key, "a list", Index::is_array).into_iter().flat_map(|list| index.children(list))
    }

    fn sizes<const N: usize>(&mut self, keys: [&str; N]) -> [Option<u32>; N] {
        let index = self.index;
        keys.map(|key| self.faults.need(TOP, key, WHOLE, |size| positive_whole(index, size)))
    }

    fn allow_each(&mut self, object: ValueId, keys: &[&str], what: &str, fits: impl Fn(&Index, ValueId) -> bool) {
        for key in keys {
            self.faults.allow_if(object, key, what, &fits);
        }
    }

    fn settings(&mut self) {
        let index = self.index;
        self.faults.need(TOP, "formatVersion", "2", |version| {
            index.number(version).filter(|version| *version == assets::VERSION)
        });
        self.faults.need(TOP, "name", "text", |name| index.string(name));
        self.sizes(["width", "height"]);
        self.needs_reference(TOP, "startRoom", AssetType::Room);
        self.allow_each(TOP, &["windowScale"], "a number above 0", |index, scale| index.number(scale) > Some(0.0));
        self.allow_each(TOP, &["fullscreen"], "true or false", is_boolean);
        self.allow_each(TOP, &["scale"], "integer, fit or stretch", |index, scale| {
            is_among(index, scale, &["integer", "fit", "stretch"])
        });
        self.allow_each(TOP, &["input"], "an object", Index::is_object);
        for keys in index.children_at(TOP, "input").filter(|&keys| index.key(keys).is_some()) {
            if !index.is_array(keys) || !index.children(keys).all(|key| is_text(index, key)) {
                self.faults.bad(keys, " should be a list of keys, such as [\"Left\"]");
            }
        }
        for object in self.list(TOP, "globalObjects") {
            self.reference(object, AssetType::Object);
        }
    }

    fn room(&mut self) {
        let index = self.index;
        self.sizes(["width", "height"]);
        for (_, other) in index.members(TOP).filter(|(key, _)| key != "layers") {
            self.mentions(other);
        }
        for layer in self.list(TOP, "layers") {
            self.allow_each(layer, &["name"], "text", is_text);
            self.allow_each(layer, &["depth"], "a number", Index::is_number);
            match index.string_at(layer, "type").as_deref() {
                Some("instances") => self.list(layer, "instances").for_each(|instance| self.instance(instance)),
                Some("tiles") => self.tiles(layer),
                Some("sprites") => self.placed_sprites(layer),
                Some("background") => self.allow_each(layer, &["color"], "[r, g, b], from 0 to 255", |index, color| {
                    is_color(index, color, 3)
                }),
                _ => self.faults.bad(layer, ".type should be instances, tiles, sprites or background"),
            }
        }
    }

    fn instance(&mut self, instance: ValueId) {
        let index = self.index;
        // Nearly every instance is just this, and needs no search for its members.
        let mut members = index.children(instance);
        if let [Some(object), Some(x), Some(y), None] = std::array::from_fn(|_| members.next())
            && index.has_key(object, "object")
            && [(x, "x"), (y, "y")].iter().all(|&(number, key)| index.has_key(number, key) && index.is_number(number))
        {
            self.reference(object, AssetType::Object);
            return;
        }
        let object = self.needs_reference(instance, "object", AssetType::Object).and_then(|object| object.index);
        for key in ["x", "y"] {
            self.faults.need_if(instance, key, "a number", Index::is_number);
        }

        self.allow_each(instance, &["scaleX", "scaleY", "angle"], "a number", Index::is_number);
        self.allow_each(instance, &["vars"], "an object", Index::is_object);
        let Some(object) = object else { return self.mentions(instance) };
        let declared = || {
            object.children_at(TOP, "vars").filter_map(|variable| Some((object.string_at(variable, "name")?, variable)))
        };
        for (name, value) in index.children_at(instance, "vars").filter_map(|value| Some((index.key(value)?, value))) {
            match declared().find(|(own, _)| *own == name) {
                Some((_, variable)) => self.value(value, &object.string_at(variable, "type").unwrap_or_default()),
                None => {
                    self.broken(value, "variable", &name, declared().collect::<Vec<_>>().iter().map(|(own, _)| &**own))
                }
            }
        }
    }

    fn value(&mut self, value: ValueId, of_type: &str) {
        let index = self.index;
        let (fits, what) = match of_type {
            "number" => (index.is_number(value), "a number"),
            "int" => (index.number(value).is_some_and(|number| number.fract() == 0.0), "a whole number"),
            "bool" => (is_boolean(index, value), "true or false"),
            "string" => (is_text(index, value), "text"),
            "color" => (is_color(index, value, 4), "[r, g, b, a], from 0 to 255"),
            _ => {
                for asset_type in AssetType::ALL.into_iter().filter(|asset_type| asset_type.noun() == of_type) {
                    self.may_refer(value, asset_type);
                }
                return;
            }
        };
        if !fits {
            self.faults.bad(value, &format!(" should be {what}"));
        }
    }

    fn tiles(&mut self, layer: ValueId) {
        let tileset = self.needs_reference(layer, "tileset", AssetType::Tileset);
        let tiles = tileset.and_then(|tileset| self.assets.sprite_of(tileset)?.whole("frames"));
        let mut width = None;
        for row in self.list(layer, "data") {
            let tally = |(length, highest): (usize, u32), cell: Option<u32>| Some((length + 1, highest.max(cell?)));
            let tallied = self.index.string(row).and_then(|row| tiles_in(&row).try_fold((0, 0), tally));
            if width.is_none() {
                width = tallied.map(|(length, _)| length);
            }
            let fault = match (tallied, tiles) {
                (None, _) => " should be numbers with commas between them, such as \"0,2,3\"".to_owned(),
                (Some((length, _)), _) if Some(length) != width => {
                    format!(" has {}, but the first row has {}", text::count(length, "cell"), width.unwrap_or(0))
                }
                (Some((_, highest)), Some(tiles)) if highest > tiles => {
                    format!(" has a {highest}, beyond the tileset's {}", text::count(tiles as usize, "tile"))
                }
                _ => continue,
            };
            self.faults.bad(row, &fault);
        }
    }

    fn object(&mut self) {
        let index = self.index;
        if let Some(sprite) = index.member(TOP, "sprite") {
            self.may_refer(sprite, AssetType::Sprite);
        }
        if let Some(mask) = index.member(TOP, "mask") {
            self.mask(mask);
        }
        self.allow_each(TOP, &["visible", "solid", "flipX", "persistent"], "true or false", is_boolean);
        self.allow_each(
            TOP,
            &["gravity", "gravityDirection", "friction", "maxFallSpeed"],
            "a number",
            Index::is_number,
        );
        let mut declared = HashSet::new();
        for variable in self.list(TOP, "vars") {
            if let Some(name) = self.faults.need(variable, "name", "text", |name| index.string(name))
                && !declared.insert(name.clone())
            {
                self.faults.bad(variable, &format!(" is a second variable called \"{name}\""));
            }
            match (
                index.string_at(variable, "type").filter(|own| TYPES.contains(&&**own)),
                index.member(variable, "default"),
            ) {
                (None, _) => self.faults.bad(variable, &format!(".type should be one of {}", TYPES.join(", "))),
                (Some(of_type), Some(default)) => self.value(default, &of_type),
                (Some(_), None) => {}
            }
        }
    }

    fn sprite(&mut self, sprite: &Asset) {
        self.faults.need(TOP, "image", "the path of a PNG in the project", |_| sprite.image_places().pop());
        let sizes = self.sizes(["frameW", "frameH", "frames"]);
        self.allow_each(TOP, &["origin"], "[x, y]", |index, origin| are_numbers(index, origin, 2));
        self.allow_each(TOP, &["bbox"], "[x, y, w, h]", |index, bbox| {
            are_numbers(index, bbox, 4) && index.children(bbox).skip(2).all(|side| index.number(side) >= Some(0.0))
        });
        self.allow_each(TOP, &["fps"], "above 0 and at most 120", |index, fps| {
            index.number(fps).is_some_and(|fps| fps > 0.0 && fps <= 120.0)
        });
        let Some(image) = self.assets.image_of(sprite) else { return };
        let Some((image::ImageFormat::Png, [across, down])) = self.assets.project.picture(&image) else {
            return self.faults.bad(TOP, "image names a file that is not a PNG");
        };
        if let [Some(width), Some(height), Some(frames)] = sizes
            && u64::from(across / width) * u64::from(down / height) < u64::from(frames)
        {
            self.faults
                .bad(TOP, &format!("frames: {frames} of {width}×{height} do not fit an image of {across}×{down}"));
        }
    }

    /// How many columns and how many tiles a tileset's sprite has.
    fn grid_of(&self, sprite: &Asset) -> Option<[f64; 2]> {
        let (_, [width, _]) = self.assets.project.picture(&self.assets.image_of(sprite)?)?;
        Some([width / sprite.whole("frameW")?, sprite.whole("frames")?].map(f64::from))
    }

    fn tileset(&mut self) {
        let index = self.index;
        let sprite = self.needs_reference(TOP, "sprite", AssetType::Sprite);
        let tiles = sprite.and_then(|sprite| sprite.whole("frames"));
        let is_for_each = |text: &str| {
            text.bytes().all(|tile| b"s.".contains(&tile))
                && (text.is_empty() || tiles.is_none_or(|tiles| text.len() == tiles as usize))
        };
        self.allow_each(TOP, &["collision"], "an s or a . for each tile", |index, collision| {
            index.string(collision).is_some_and(|text| is_for_each(&text))
        });
        let has_terrains = index.children_at(TOP, "terrains").next().is_some();
        let grid = match sprite {
            Some(sprite) if has_terrains => self.grid_of(sprite),
            _ => None,
        };
        for terrain in self.list(TOP, "terrains") {
            self.faults.need(terrain, "name", "text", |name| index.string(name));
            // The manual does not say whether `at` is a tile's number or its column and row.
            let fits = |at: f64| {
                at >= 0.0
                    && grid
                        .is_none_or(|[columns, tiles]| at % columns + 2.0 < columns && at + 2.0 * columns + 2.0 < tiles)
            };
            let is_a_corner =
                |index: &Index, at| match index.children(at).map(|one| index.number(one)).collect::<Vec<_>>()[..] {
                    [Some(column), Some(row)] => {
                        column >= 0.0
                            && row >= 0.0
                            && grid.is_none_or(|[columns, _]| column < columns && fits(row * columns + column))
                    }
                    _ => index.number(at).is_some_and(fits),
                };
            self.faults.need_if(terrain, "at", "the top left tile of a 3×3 block in the tileset", is_a_corner);
        }
    }
}

fn is_text(index: &Index, value_id: ValueId) -> bool {
    index.string(value_id).is_some()
}

fn is_boolean(index: &Index, value_id: ValueId) -> bool {
    index.boolean(value_id).is_some()
}

fn is_among(index: &Index, value_id: ValueId, choices: &[&str]) -> bool {
    index.string(value_id).is_some_and(|text| choices.contains(&&*text))
}

fn are_numbers(index: &Index, list: ValueId, count: usize) -> bool {
    index.is_array(list)
        && index.children(list).count() == count
        && index.children(list).all(|item| index.is_number(item))
}

fn is_color(index: &Index, list: ValueId, channels: usize) -> bool {
    are_numbers(index, list, channels)
        && index
            .children(list)
            .all(|channel| index.number(channel).is_some_and(|channel| (0.0..=255.0).contains(&channel)))
}
