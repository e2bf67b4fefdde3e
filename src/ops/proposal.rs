//! A plan, with what the user can still choose about it.

use std::path::PathBuf;

use serde::{Serialize, Serializer};

use super::Choice;
use crate::disk::Plan;
use crate::level::Difference;
use crate::level::parts::Conflict;

pub struct Proposal {
    pub plan: Plan,
    /// For the repair of one level: each lost document's possible sources.
    pub choices: Vec<Choice>,
    pub combination: Combination,
}

/// What is known where two states of a level meet.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Combination {
    /// What the plan changes in the level.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<Difference>,
    /// Settled or not. The JSON has those that are not.
    #[serde(serialize_with = "open_ones")]
    pub conflicts: Vec<Conflict>,
    /// For the import of one level: the level here that it is a copy of.
    #[serde(skip)]
    pub original: Option<PathBuf>,
    /// For the import of a profile: all its levels, chosen or not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub offered: Vec<Offered>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Offered {
    pub folder: String,
    pub name: String,
    pub autosaves: usize,
    /// The level here that is the same in every file.
    pub same_as: Option<String>,
}

impl From<Plan> for Proposal {
    fn from(plan: Plan) -> Self {
        Self { plan, choices: Vec::new(), combination: Combination::default() }
    }
}

fn open_ones<S: Serializer>(conflicts: &[Conflict], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(conflicts.iter().filter(|conflict| conflict.chosen.is_none()))
}
