//! Bullet Hero's themes, effects, shapes and prefabs, as lists to copy one from.

use std::path::Path;

use super::{Dialog, Intent, Item, Pager, PlanDialog, Prompt};
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::games::bullet_hero::{Catalogue, Collection, Direction, ExportCollection, Transfer};
use crate::kinds::bullet_hero::assets::Asset;
use crate::level::finding::Status;
use crate::present;
use crate::session::Request;
use crate::tui::field::Field;
use crate::tui::keys::Action;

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
        items.push(match collection.fault() {
            Some(fault) => broken("collection", &collection.name, &collection.path, &fault),
            None => {
                Item::new(format!("✓ collection {}", collection.name), "all of it", into_level(collection, None, level))
            }
        });
        for entry in &collection.contents.media {
            let Some(file) = entry.resource.file_name() else { continue };
            let label = format!("✓ {:11}{file}", entry.id.0.noun());
            items.push(Item::new(label, text::clip(&collection.name, 20), into_level(collection, Some(&file), level)));
        }
    }
    menu(format!("Libraries · Enter imports into {name}"), items)
}

/// One of its media files, or with none all that it holds.
fn into_level(collection: &Collection, file: Option<&str>, level: &Path) -> Intent {
    let asset = file.map_or(collection.folder(), |file| format!("{}/{file}", collection.folder()));
    let transfer = Transfer { level: level.to_owned(), asset, direction: Direction::IntoLevel, as_copy: false };
    Intent::Propose(PlanDialog::new(format!("Copy {}", file.unwrap_or(&collection.name)), Request::Transfer(transfer)))
}

pub fn collections(catalogue: &Catalogue) -> Dialog {
    let mut items = Vec::new();
    for (index, one) in catalogue.collections.iter().enumerate() {
        let (sign, _) = Status::of(&catalogue.findings_of(index)).sign();
        let holds = text::clip(&present::collections::holdings(catalogue, index), 40);
        items.push(Item::new(format!("{sign} {}", one.name), holds, Intent::Collection(one.folder())));
    }
    if !items.is_empty() {
        let backup = PlanDialog::new("Back up the libraries", Request::backup_of_other_folders());
        items.push(Item::new("Back them up, with the rest of the libraries", "", Intent::Propose(backup)));
    }
    items.push(Item::new("Import collections…", "", Intent::Ask(Prompt::for_collections())));
    Dialog::menu("Collections", items)
}

pub fn collection(catalogue: &Catalogue, index: usize) -> Dialog {
    let one = &catalogue.collections[index];
    let findings = present::collections::findings(one, &catalogue.findings_of(index));
    let mut lines =
        vec![Line::new(Tone::Plain, format!("It holds {}.", present::collections::holdings(catalogue, index)))];
    let export = Request::ExportCollection(ExportCollection { collection: one.folder(), form: None, out: ".".into() });
    let export =
        PlanDialog::new(format!("Export {}", one.name), export).asking("To (a file or a folder)", Field::default());
    let mut answers = vec![
        Item::new("Export it as a zip", "x", Intent::Propose(export)),
        Item::new("Copy from it into the level under the cursor", "R", Intent::Act(Action::Libraries)),
    ];
    if findings.is_empty() {
        lines.push(Line::led(Tone::Good, "✓ ", "No findings."));
    } else {
        lines.extend(findings.iter().take(3).cloned());
        answers.push(Item::new(
            format!("Show {}", text::count(findings.len(), "finding")),
            "I",
            Intent::Read(Pager::new(&one.name, findings)),
        ));
    }
    Dialog::question(&one.name, lines, answers)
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
