//! What it takes to give a room, an object, a sprite, a tileset or a sound another name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::assets::{Asset, AssetType, Assets};
use super::check;
use crate::base::{names, text};
use crate::codec::json::{self, Index};
use crate::disk::look;
use crate::level::{PartRenaming, Role};

const LISTED: usize = 20;

pub fn of(assets: &Assets, part: &str, new: &str) -> Result<PartRenaming, String> {
    let asset = find(assets, part)?;
    let (noun, old) = (asset.asset_type.noun(), asset.name);
    if let Some(objection) = objection(assets, asset, new) {
        return Err(format!("the {noun} {old} cannot be called \"{new}\": {objection}"));
    }
    let mut renaming = PartRenaming::default();
    let mut rename = |file: &Path| {
        let new_file = format!("{new}{}", &text::file_name(file)[old.len()..]);
        renaming.moves.push((file.to_owned(), file.with_file_name(&new_file)));
        new_file
    };
    rename(asset.path);
    if asset.asset_type == AssetType::Object {
        let halves = ["hpp", "cpp"].map(|ending| asset.path.with_file_name(format!("{old}.{ending}")));
        for half in halves.iter().filter(|half| assets.has(half)) {
            rename(half);
        }
    }
    let new_image = own_image(assets, asset).map(|image| rename(&image));

    let mut references = 0;
    let mut doubts = Vec::new();
    let settings = assets.project.settings();
    let documents = settings.iter().map(|(file, index)| (Path::new(file), *index, None));
    for (file, index, own) in
        documents.chain(assets.all.iter().filter_map(|one| Some((one.path, one.index?, Some(one)))))
    {
        let places = check::references_to(assets, asset, index, own);
        references += places.len();
        for value in
            index.value_ids().filter(|value| index.string(*value).as_deref() == Some(old) && !places.contains(value))
        {
            if index.key(value).is_none_or(|key| !check::DOCUMENTED_TEXTS.contains(&&*key)) {
                doubts.push(format!("{}: {}", text::slashed(file), index.place(value)));
            }
        }
        let mut values: BTreeMap<_, _> = places.into_iter().map(|place| (place, json::quoted(new))).collect();
        if let (Some(name), Some(place), true) = (&new_image, index.member(Index::TOP, "image"), file == asset.path) {
            let path = index.string(place).unwrap_or_default();
            let folder = path.rfind(['/', '\\']).map_or("", |slash| &path[..=slash]);
            values.insert(place, json::quoted(&format!("{folder}{name}")));
        }
        if !values.is_empty() {
            renaming.texts.push((file.to_owned(), index.with_values(&values)));
        }
    }
    if !doubts.is_empty() {
        renaming.notes.push(format!(
            "These say \"{old}\" too, may mean something else, and stay: {}",
            text::some_of(&doubts, LISTED)
        ));
    }
    let mentions = mentions_in_code(assets, old, &renaming.moves);
    renaming.notes.extend(mentions.iter().map(|mention| format!("Code is left alone: {mention}")));
    renaming.summary = format!("Rename the {noun} {old} to {new}, with {} to it", text::count(references, "reference"));
    Ok(renaming)
}

fn find<'a, 'b>(assets: &'b Assets<'a>, part: &str) -> Result<&'b Asset<'a>, String> {
    let typed = part.split_once(':').and_then(|(noun, name)| {
        Some((AssetType::ALL.into_iter().find(|own| own.noun().eq_ignore_ascii_case(noun.trim()))?, name.trim()))
    });
    let Some((asset_type, name)) = typed else {
        return Err(format!(
            "\"{part}\" is no part. Give sprite, object, room, tileset or sound, and a name, as in sprite:hero"
        ));
    };
    let noun = asset_type.noun();
    match assets.find(asset_type, name) {
        Some((asset, false)) => Ok(asset),
        Some(_) => {
            Err(format!("two {noun}s are called {name}, so a reference may mean either. Rename one's file first"))
        }
        None => {
            let nearest = text::nearest(name, assets.of_type(asset_type).map(|asset| asset.name));
            Err(format!(
                "it has no {noun} called {name}{}",
                nearest.map(|near| format!(". Did you mean {near}?")).unwrap_or_default()
            ))
        }
    }
}

fn is_in_a_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn objection(assets: &Assets, asset: &Asset, new: &str) -> Option<String> {
    let is_a_class = new.chars().all(is_in_a_word) && !new.starts_with(|first: char| first.is_ascii_digit());
    let is_taken = |other: &Asset| !std::ptr::eq(other, asset) && other.name.to_lowercase() == new.to_lowercase();
    match names::objection(new) {
        Some(objection) => Some(objection),
        None if new == asset.name => Some("that is its name now".into()),
        None if assets.of_type(asset.asset_type).any(is_taken) => Some("another has that name".into()),
        None if asset.asset_type == AssetType::Object && !is_a_class => {
            Some("an object's name is used in C++, so it takes letters, digits and _".into())
        }
        None => None,
    }
}

/// A sprite's image, if that has its name and serves no other sprite.
fn own_image(assets: &Assets, sprite: &Asset) -> Option<PathBuf> {
    let image = assets.image_of(sprite).filter(|_| sprite.asset_type == AssetType::Sprite)?;
    let users = assets.of_type(AssetType::Sprite).filter(|other| assets.image_of(other).as_ref() == Some(&image));
    if users.count() == 1 && image.file_stem()? == sprite.name { Some(image) } else { None }
}

/// Each line with `name` as a whole word, under the name that its file is about to have.
fn mentions_in_code(assets: &Assets, name: &str, moves: &[(PathBuf, PathBuf)]) -> Vec<String> {
    let mut mentions = Vec::new();
    for file in assets.project.others.iter().map(|other| &other.path) {
        let ending = file.extension().unwrap_or_default();
        if !["cpp", "hpp", "h", "cc", "cxx", "inl"].iter().any(|own| ending.eq_ignore_ascii_case(own)) {
            continue;
        }
        let shown = text::slashed(moves.iter().find(|(old, _)| old == file).map_or(file, |(_, new)| new));
        let Ok(code) = look::read(&assets.project.path.join(file), Role::Data.size_limit()) else {
            mentions.push(format!("{shown} could not be read"));
            continue;
        };
        for (number, line) in (1..).zip(String::from_utf8_lossy(&code).lines()) {
            let is_whole =
                |at: usize| !line[..at].ends_with(is_in_a_word) && !line[at + name.len()..].starts_with(is_in_a_word);
            if line.match_indices(name).any(|(at, _)| is_whole(at)) {
                mentions.push(format!("{shown}:{number}: {}", text::clip(line.trim(), 80)));
            }
        }
    }
    mentions
}
