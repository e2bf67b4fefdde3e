//! `kinds new --save`: a first description of a level's kind, added to the root's own.

use std::path::Path;

use super::{Planner, steps};
use crate::base::error::Result;
use crate::disk::{Plan, Verb};
use crate::kinds;

pub fn plan(planner: &Planner, level: &Path) -> Result<Plan> {
    let description = kinds::first_description(level)?;
    let summary = format!("Describe the kind {}", description.name);
    let change = steps::describe::add(&planner.library.root, &description.text, summary)?;
    Ok(planner.plan(Verb::Other("describe".into()), vec![change]))
}
