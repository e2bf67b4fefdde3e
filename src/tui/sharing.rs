//! Import, export, passwords and the libraries in the browser.

use std::path::PathBuf;

use clap::ValueEnum;

use super::app::App;
use super::dialog::{Dialog, Item, Pager, Picker, PlanDialog, Prompt};
use super::field::Field;
use super::jobs;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::codec::archive::Form;
use crate::games::bullet_hero::{Catalogue, Transfer, transfer};
use crate::kinds::bullet_hero::assets::Asset;
use crate::ops::{self, Import};
use crate::session::Request;

impl App {
    pub fn import(&mut self) {
        Prompt::for_path(
            self,
            "Import",
            "An archive, a level's folder, a map, or a picture to make a map of.",
            |app, typed| {
                let source = text::typed_path(typed);
                let (title, is_picture) =
                    (format!("Import {}", text::file_name(&source)), image::ImageFormat::from_path(&source).is_ok());
                let dialog =
                    PlanDialog::new(title, Request::Import(Import { sources: vec![source], ..Default::default() }));
                app.propose(if is_picture {
                    dialog.asking("Cells, and a cell size to scale to (20x15 70)", Field::default())
                } else {
                    dialog
                });
            },
        );
    }

    pub fn export(&mut self, levels: Vec<PathBuf>) {
        let title = format!("Export {}", self.subject());
        let item = |&form: &Form| {
            let (value, levels, title) = (form.to_possible_value()?, levels.clone(), title.clone());
            Some(Item::new(format!("{:12}{}", value.get_name(), value.get_help()?), "", move |app| {
                let dialog = move |title, password| {
                    let request = Request::Export(ops::Export { levels, form: Some(form), out: ".".into(), password });
                    PlanDialog::new(title, request).asking("To (a file or a folder)", Field::default())
                };
                match form.needs_password() {
                    true => Prompt::for_new_password(app, title.clone(), move |app, password| {
                        app.propose(dialog(title, Some(password)))
                    }),
                    false => app.propose(dialog(title, None)),
                }
            }))
        };
        let targets = self.listing.targets();
        let suits = |form: &&Form| targets.iter().all(|level| ops::suits(**form, level));
        let are_maps = targets.iter().all(|level| level.kind().layout.is_one_file());
        let mut forms: Vec<_> = Form::value_variants().iter().filter(suits).collect();
        forms.sort_by_key(|form| form.is_for_maps() != are_maps);
        let forms = forms.into_iter().filter_map(item).collect();
        self.dialogs.push(Picker::dialog(format!("{title} as"), Vec::new(), forms));
    }

    pub fn protect(&mut self, levels: Vec<PathBuf>) {
        let title = format!("Protect {}", self.subject());
        Prompt::for_new_password(self, title.clone(), |app, password| {
            app.root.iter().for_each(|root| root.keyring.add(password.clone()));
            app.propose(PlanDialog::new(title, Request::Protect(ops::Protect { levels, password })));
        });
    }

    /// Asks for a password, keeps it for this run, and goes on. `why` is the refusal that calls for it.
    pub fn unlock(&mut self, why: &str, then: impl FnOnce(&mut App) + Send + 'static) {
        let about = Line::new(Tone::Plain, text::sentence(why.rsplit_once(". ").map_or(why, |(cause, _)| cause)));
        Prompt::for_password(self, "Password", about, |app, password| {
            app.root.iter().for_each(|root| root.keyring.add(password.clone()));
            let protected: Vec<_> =
                app.listing.levels().filter(|level| level.is_protected()).map(|level| level.path.clone()).collect();
            app.rescan(protected);
            then(app);
        });
    }

    pub fn show_libraries(&mut self, level: PathBuf) {
        let title = format!("Libraries · Enter imports into {}", self.subject());
        self.start_on_library("Reading the libraries", |stub, library| {
            jobs::look(stub, move |_| Ok(libraries(title, Catalogue::of(&library)?, &level)))
        });
    }

    pub fn show_own_resources(&mut self, level: PathBuf) {
        let title = format!("In {} · Enter copies into the library", self.subject());
        self.start_on_library("Reading the level", |stub, library| {
            jobs::look(stub, move |_| {
                let assets = transfer::of_level(&library, &library.open(&level))?;
                Ok(picker(title, assets.iter().map(|asset| transfer(asset, String::new(), &level, false)).collect()))
            })
        });
    }
}

fn picker(title: String, items: Vec<Item>) -> Dialog {
    match items.is_empty() {
        true => Pager::dialog(
            "Nothing there",
            vec![Line::new(Tone::Plain, "There are no themes, effects, shapes or prefabs.")],
        ),
        false => Picker::dialog(title, Vec::new(), items),
    }
}

fn transfer(asset: &Asset, aside: String, level: &std::path::Path, into_level: bool) -> Item {
    let request = Transfer { level: level.to_owned(), asset: asset.id.to_string(), into_level, as_copy: false };
    let (title, name) = (
        format!("Copy the {}", asset.describe()),
        if asset.name.is_empty() { asset.id.to_string() } else { asset.name.clone() },
    );
    let mut item = Item::new(format!("✓ {:11}{name}", asset.sort.name()), aside, |app| {
        app.propose(PlanDialog::new(title, Request::Transfer(request)))
    });
    for color in &asset.colors {
        item.swatches.extend((item.swatches.len() < 12 && !item.swatches.contains(color)).then_some(*color));
    }
    item
}

fn libraries(title: String, Catalogue { files, collections }: Catalogue, level: &std::path::Path) -> Dialog {
    let explained = |label: String, tone, text: String| {
        Item::new(label, "", move |app| app.dialogs.push(Pager::dialog("Libraries", vec![Line::new(tone, text)])))
    };
    let broken = |sort: &str, name: &str, path: &PathBuf, fault: &str| {
        explained(format!("✗ {sort:11}{name} does not load"), Tone::Bad, format!("{}: {fault}", path.display()))
    };
    let assets = files.iter().map(|file| match &file.asset {
        Ok(asset) => transfer(
            asset,
            file.collection.map(|index| text::clip(&collections[index].name, 20)).unwrap_or_default(),
            level,
            true,
        ),
        Err(fault) => broken(file.sort.name(), &file.id(), &file.path, fault),
    });
    let collections = collections.iter().map(|one| match &one.fault {
        None => explained(
            format!("✓ collection {}", one.name),
            Tone::Plain,
            format!("{}. What it holds is listed with its name.", one.path.display()),
        ),
        Some(fault) => broken("collection", &one.name, &one.path, fault),
    });
    picker(title, assets.chain(collections).collect())
}
