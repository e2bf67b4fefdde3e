//! `export`, `protect` and `resources`.

use std::ffi::OsStr;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::args::ResourcesCommand;
use super::change::carry_out;
use super::context::Context;
use super::exit::Exit;
use super::requests::on_levels;
use crate::base::error::Result;
use crate::base::line::{Line, Tone};
use crate::base::password::Password;
use crate::base::text;
use crate::codec::archive::Form;
use crate::games::bullet_hero::{Catalogue, Direction, Transfer, transfer};
use crate::kinds::bullet_hero::assets::Asset;
use crate::level::MapPart;
use crate::ops;
use crate::session::Request;
use crate::session::selection::{Otherwise, Selection};

/// A mistyped level is named before anyone types a password twice.
fn password_for(context: &Context, selection: &Selection) -> Result<Password> {
    selection.paths(&context.library(selection.first())?, Otherwise::Refuse)?;
    context.new_password()
}

pub fn export(
    context: &Context,
    selection: &Selection,
    form: Option<Form>,
    out: Option<PathBuf>,
    without: &[MapPart],
) -> Result<Exit> {
    let out = out.unwrap_or_else(|| ".".into());
    let form = form.or_else(|| ops::Export::form_by_name(&out));
    let password = if form.is_some_and(Form::needs_password) { Some(password_for(context, selection)?) } else { None };
    on_levels(context, selection, |levels| {
        Request::Export(ops::Export {
            levels,
            form,
            out: out.clone(),
            password: password.clone(),
            without: without.to_vec(),
        })
    })
}

pub fn protect(context: &Context, selection: &Selection) -> Result<Exit> {
    let password = password_for(context, selection)?;
    on_levels(context, selection, |levels| Request::Protect(ops::Protect { levels, password: password.clone() }))
}

pub fn resources(context: &Context, command: &ResourcesCommand) -> Result<Exit> {
    let (args, direction) = match command {
        ResourcesCommand::List { level } => return list(context, level.as_deref()),
        ResourcesCommand::Export(args) => (args, Direction::IntoLibrary),
        ResourcesCommand::Import(args) => (args, Direction::IntoLevel),
    };
    carry_out(context, &context.root(Some(&args.level))?, |library| {
        let level = library.level(&args.level)?.path.clone();
        Ok(Request::Transfer(Transfer { level, asset: args.id.clone(), direction, as_copy: args.as_copy }))
    })
}

/// One row of `resources list`.
#[derive(Default)]
struct Row {
    asset_type: &'static str,
    id: String,
    name: String,
    collection: Option<String>,
    path: PathBuf,
    colors: Vec<[u8; 3]>,
    error: Option<String>,
}

impl Row {
    fn of(asset: &Asset) -> Self {
        Self {
            asset_type: asset.asset_type.name(),
            id: asset.id.to_string(),
            name: asset.name.clone(),
            colors: asset.colors.clone(),
            ..Self::default()
        }
    }

    fn hex_colors(&self) -> Vec<String> {
        self.colors.iter().map(|[r, g, b]| format!("#{r:02x}{g:02x}{b:02x}")).collect()
    }

    fn json(&self) -> Value {
        json!({
            "type": self.asset_type,
            "id": self.id,
            "name": self.name,
            "collection": self.collection,
            "path": self.path.to_string_lossy(),
            "colors": self.hex_colors(),
            "status": if self.error.is_some() { "broken" } else { "ok" },
            "error": self.error,
        })
    }

    fn cells(&self) -> [(Tone, String); 5] {
        let mut seen = std::collections::HashSet::new();
        let colors: Vec<_> = self.hex_colors().into_iter().filter(|color| seen.insert(color.clone())).collect();
        let about = self
            .collection
            .iter()
            .map(|name| format!("in {name}"))
            .chain([text::some_of(&colors, 6)])
            .collect::<Vec<_>>()
            .join("  ");
        let (sign, about) = match &self.error {
            Some(error) => ((Tone::Bad, "✗".into()), format!("{}: {error}", self.path.display())),
            None => ((Tone::Good, "✓".into()), about),
        };
        let [asset_type, name, id, about] =
            [self.asset_type.into(), self.name.clone(), self.id.clone(), about].map(|cell| (Tone::Plain, cell));
        [sign, asset_type, name, id, about]
    }
}

fn list(context: &Context, typed: Option<&OsStr>) -> Result<Exit> {
    let library = context.library(typed)?;
    let mut rows = Vec::new();
    if let Some(typed) = typed {
        let path = &library.level(typed)?.path;
        let assets = context.with_password(|| transfer::of_level(&library, &library.open(path)))?;
        rows.extend(assets.iter().map(|asset| Row { path: path.clone(), ..Row::of(asset) }));
    } else {
        let Catalogue { files, collections } = Catalogue::of(&library)?;
        for file in files {
            let row = match &file.asset {
                Ok(asset) => Row::of(asset),
                Err(fault) => Row {
                    asset_type: file.asset_type.name(),
                    id: file.id(),
                    error: Some(fault.clone()),
                    ..Row::default()
                },
            };
            rows.push(Row {
                collection: file.collection.map(|index| collections[index].name.clone()),
                path: file.path,
                ..row
            });
        }
        for one in collections {
            rows.push(Row {
                asset_type: "collection",
                id: text::file_name(&one.path).into_owned(),
                error: one.fault(),
                name: one.name,
                path: one.path,
                ..Row::default()
            });
        }
    }
    if context.console.json {
        return context
            .console
            .print_json(&json!({"resources": rows.iter().map(Row::json).collect::<Vec<_>>()}))
            .map(|()| Exit::Done);
    }
    let mut page = context.console.page();
    if rows.is_empty() {
        page.lines(&[Line::new(Tone::Plain, "No themes, effects, shapes or prefabs are there.")]);
    } else {
        page.table(["", "Type", "Name", "Id", ""], &rows.iter().map(Row::cells).collect::<Vec<_>>());
    }
    context.console.write(page.text.as_bytes()).map(|()| Exit::Done)
}
