//! `mods`: conflicts, merge and fork.

use serde_json::json;

use super::args::ModsCommand;
use super::change::carry_out;
use super::context::Context;
use super::exit::Exit;
use crate::base::error::Result;
use crate::games::next_run::{MergeMods, Mods, mods};
use crate::kinds::next_run::merge::Conflict;
use crate::ops::{self, Purpose};
use crate::present;
use crate::session::Request;

pub fn mods(context: &Context, command: ModsCommand) -> Result<Exit> {
    match command {
        ModsCommand::Conflicts => conflicts(context),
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
    let row = |conflict: &Conflict| {
        json!({
            "file": conflict.file, "field": conflict.field, "tie": mods.is_tie(conflict),
            "winner": conflict.values.last().map(|(layer, _)| mods.loaded[*layer].folder()),
            "mods": conflict.values.iter().map(setter).collect::<Vec<_>>(),
        })
    };
    let unread: Vec<_> = mods.unread().map(|(level, finding)| finding.place(&level.folder())).collect();
    let value =
        json!({"conflicts": conflicts.iter().map(row).collect::<Vec<_>>(), "unread": unread, "notes": mods.left_out});
    context.console.answer(&value, || present::conflicts(&mods, &conflicts)).map(|()| Exit::Done)
}

/// A whole number is written as one.
pub fn order(order: f64) -> Option<serde_json::Number> {
    order.to_string().parse().ok()
}
