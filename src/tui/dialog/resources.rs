//! Bullet Hero's themes, effects, shapes and prefabs, as lists to copy one from.

use std::path::Path;

use super::{Dialog, Intent, Item, Pager, PlanDialog};
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::games::bullet_hero::{Catalogue, Direction, Transfer};
use crate::kinds::bullet_hero::assets::Asset;
use crate::session::Request;

pub fn of_level(assets: &[Asset], level: &Path, name: &str) -> Dialog {
    let items = assets.iter().map(|asset| to_copy(asset, String::new(), level, Direction::IntoLibrary)).collect();
    menu(format!("In {name} · Enter copies into the library"), items)
}

pub fn of_device(Catalogue { files, collections }: &Catalogue, level: &Path, name: &str) -> Dialog {
    let mut items = Vec::new();
    for file in files {
        let collection = file.collection.map(|index| text::clip(&collections[index].name, 20)).unwrap_or_default();
        items.push(match &file.asset {
            Ok(asset) => to_copy(asset, collection, level, Direction::IntoLevel),
            Err(fault) => broken(file.asset_type.name(), &file.id(), &file.path, fault),
        });
    }
    for collection in collections {
        items.push(match &collection.fault {
            Some(fault) => broken("collection", &collection.name, &collection.path, fault),
            None => {
                let about = format!("{}. What it holds is listed with its name.", collection.path.display());
                to_explain(format!("✓ collection {}", collection.name), Line::new(Tone::Plain, about))
            }
        });
    }
    menu(format!("Libraries · Enter imports into {name}"), items)
}

fn menu(title: String, items: Vec<Item>) -> Dialog {
    if items.is_empty() {
        let none = Line::new(Tone::Plain, "There are no themes, effects, shapes or prefabs.");
        return Dialog::pager("Nothing there", vec![none]);
    }
    Dialog::menu(title, items)
}

fn to_copy(asset: &Asset, aside: String, level: &Path, direction: Direction) -> Item {
    const MOST_SWATCHES: usize = 12;
    let transfer = Transfer { level: level.to_owned(), asset: asset.id.to_string(), direction, as_copy: false };
    let dialog = PlanDialog::new(format!("Copy the {}", asset.describe()), Request::Transfer(transfer));
    let name = if asset.name.is_empty() { asset.id.to_string() } else { asset.name.clone() };
    let mut item = Item::new(format!("✓ {:11}{name}", asset.asset_type.name()), aside, Intent::Propose(dialog));
    for color in &asset.colors {
        if item.swatches.len() < MOST_SWATCHES && !item.swatches.contains(color) {
            item.swatches.push(*color);
        }
    }
    item
}

fn broken(what: &str, name: &str, path: &Path, fault: &str) -> Item {
    let explanation = Line::new(Tone::Bad, format!("{}: {fault}", path.display()));
    to_explain(format!("✗ {what:11}{name} does not load"), explanation)
}

fn to_explain(label: String, explanation: Line) -> Item {
    Item::new(label, "", Intent::Read(Pager::new("Libraries", vec![explanation])))
}
