//! `mods`: conflicts, entity, move, merge and fork.

use std::path::Path;

use serde_json::json;

use super::args::ModsCommand;
use super::change::carry_out;
use super::context::Context;
use super::exit::Exit;
use crate::base::error::Result;
use crate::games::next_run::{Entity, MergeMods, Mods, Reorder, mods};
use crate::kinds::next_run::merge::Setters;
use crate::level::Called;
use crate::ops::{self, Purpose};
use crate::present;
use crate::session::Request;

pub fn mods(context: &Context, command: ModsCommand) -> Result<Exit> {
    match command {
        ModsCommand::Conflicts => conflicts(context),
        ModsCommand::Entity { name, base } => entity(context, &name, base.as_deref()),
        ModsCommand::Move { level, towards } => carry_out(context, &context.root(Some(&level))?, |library| {
            Reorder::moving(&Mods::of(library), library.level(&level)?, towards).map(Request::Reorder)
        }),
        ModsCommand::Merge { base, out } => {
            let merge = MergeMods { base, out };
            carry_out(context, &context.root(None)?, |_| Ok(Request::MergeMods(merge.clone())))
        }
        ModsCommand::Fork { level, folder } => carry_out(context, &context.root(Some(&level))?, |library| {
            Ok(Request::Copy(ops::Copy {
                level: library.level(&level)?.path.clone(),
                name: Some(folder.clone()),
                to: None,
                purpose: Purpose::Fork,
            }))
        }),
    }
}

fn conflicts(context: &Context) -> Result<Exit> {
    let mods = Mods::of(&context.library(None)?);
    let conflicts = mods.conflicts();
    let setter = |(layer, value): &(usize, String)| {
        let level = &mods.loaded[*layer];
        json!({"folder": level.folder(), "order": order(mods::load_order(level)), "value": value})
    };
    let row = |conflict: &Setters| {
        json!({
            "file": conflict.file, "field": conflict.field, "tie": mods.is_tie(conflict),
            "winner": conflict.values.last().map(|(layer, _)| mods.loaded[*layer].folder()),
            "mods": conflict.values.iter().map(setter).collect::<Vec<_>>(),
        })
    };
    let unread: Vec<_> =
        mods.unread().map(|(level, finding)| finding.place(&Called::of_folder(&level.folder()))).collect();
    let value =
        json!({"conflicts": conflicts.iter().map(row).collect::<Vec<_>>(), "unread": unread, "notes": mods.left_out});
    context.console.answer(&value, || present::conflicts(&mods, &conflicts)).map(|()| Exit::Done)
}

fn entity(context: &Context, name: &str, base: Option<&Path>) -> Result<Exit> {
    let mods = Mods::of(&context.library(None)?);
    let entity = Entity::named(&mods, base, name)?;
    let setter = |(layer, value): &(usize, String)| json!({"folder": entity.layers[*layer], "value": value});
    let row = |Setters { file, field, values }: &Setters| {
        let ((layer, value), overridden) = values.split_last()?;
        let overrides: Vec<_> = overridden.iter().rev().map(setter).collect();
        Some(
            json!({"file": file, "field": field, "value": value, "set_by": entity.layers[*layer], "overrides": overrides}),
        )
    };
    let unread: Vec<_> =
        mods.unread().map(|(level, finding)| finding.place(&Called::of_folder(&level.folder()))).collect();
    let value = json!({"entity": entity.name, "fields": entity.fields.iter().filter_map(row).collect::<Vec<_>>(), "unread": unread});
    let lines = || [present::mods::left_out(&mods), present::mods::entity(&entity)].concat();
    context.console.answer(&value, lines).map(|()| Exit::Done)
}

/// A whole number is written as one.
pub fn order(order: f64) -> Option<serde_json::Number> {
    order.to_string().parse().ok()
}
