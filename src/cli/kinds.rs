//! `kinds` and `roots`.

use std::path::Path;

use serde_json::{Value, json};

use super::args::KindsCommand;
use super::change::carry_out;
use super::context::Context;
use super::exit::Exit;
use crate::base::error::{IoContext, Result};
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::kinds;
use crate::level::Kind;
use crate::level::described::Origin;
use crate::library::known_roots::{self, KnownRoot};
use crate::library::{self, Root};
use crate::present::kinds::{about_root, origin, shape};
use crate::session::Request;

pub fn kinds(context: &Context, command: &KindsCommand) -> Result<Exit> {
    match command {
        KindsCommand::List => list(context),
        KindsCommand::New { folder, save } => new(context, &library::absolute(folder).doing("find", folder)?, *save),
    }
}

fn list(context: &Context) -> Result<Exit> {
    // With no root, there are still the settings' kinds.
    let _ = context.find_root()?;
    if context.console.json {
        let entry = |kind: &Kind| {
            let described = kind.layout.described();
            let (source, file) = match described.map(|described| &described.origin) {
                None => ("built-in", None),
                Some(Origin::Shipped | Origin::Backup) => ("shipped", None),
                Some(Origin::Settings(file)) => ("settings", Some(file.to_string_lossy())),
                Some(Origin::Root(file)) => ("root", Some(file.to_string_lossy())),
            };
            let description = described.map(|described| &described.text);
            json!({"name": kind.name, "source": source, "file": file, "level": shape(kind), "description": description})
        };
        context.console.print_json(&json!({"kinds": kinds::all().map(entry).collect::<Value>()}))?;
        return Ok(Exit::Done);
    }
    let row =
        |kind: &Kind| [(Tone::Strong, kind.name.to_owned()), (Tone::Plain, shape(kind)), (Tone::Faint, origin(kind))];
    let mut page = context.console.page();
    page.table(["KIND", "A LEVEL IS", "FROM"], &Vec::from_iter(kinds::all().map(row)));
    page.lines(&[Line::new(Tone::Faint, "To add a game, run: levelkeep kinds new FOLDER")]);
    context.console.write(page.text.as_bytes()).map(|()| Exit::Done)
}

fn new(context: &Context, level: &Path, save: bool) -> Result<Exit> {
    let beside = level.parent().unwrap_or(level);
    if save {
        let root = context.root_at(&Root::named(context.globals.root.as_deref()).unwrap_or_else(|| beside.into()))?;
        return carry_out(context, &root, |_| Ok(Request::Describe(level.to_owned())));
    }
    context.kinds.install_near(beside);
    let description = kinds::first_description(level)?;
    if context.console.json {
        context.console.print_json(&json!({"name": description.name, "description": description.text}))?;
    } else {
        context.console.write(description.text.as_bytes())?;
        let typed = text::shell_word(&level.to_string_lossy());
        let way_on = format!("To start from this, run: levelkeep kinds new {typed} --save");
        context.console.tell(&[Line::new(Tone::Faint, way_on)]);
    }
    Ok(Exit::Done)
}

pub fn roots(context: &Context) -> Result<Exit> {
    context.kinds.install(None)?;
    let roots = known_roots::all();
    let entry = |root: &KnownRoot| {
        json!({
            "path": root.path.to_string_lossy(),
            "kind": root.game.map(|(kind, _)| kind.name),
            "source": root.game.map_or(json!("opened"), |(_, place)| json!(place)),
            "last_opened": root.opened.map(|time| context.clock.rfc3339(time)),
        })
    };
    let lines = || {
        let mut lines = Vec::new();
        for root in &roots {
            lines.push(Line::new(Tone::Strong, root.path.display().to_string()));
            lines.push(Line::new(Tone::Faint, format!("  {}", about_root(root, context.clock))));
        }
        if roots.is_empty() {
            lines.push(Line::new(
                Tone::Plain,
                "No known game has a folder of levels here. To open one, run: levelkeep PATH",
            ));
        }
        lines
    };
    context.console.answer(&json!({"roots": roots.iter().map(entry).collect::<Value>()}), lines).map(|()| Exit::Done)
}
