//! A document in memory is its blob's payload: compact, and quick to walk.

use super::schema::Record;
use crate::codec::{Cause, Fault};

pub const MAGIC: &[u8; 4] = b"BHBO";

/// What a whole file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    Level,
    Metadata,
    Theme,
    Effect,
    Shape,
    Prefab,
    Collection,
}

impl Root {
    pub fn domain(self) -> &'static str {
        match self {
            Self::Level => "Level",
            Self::Metadata => "LevelMeta",
            Self::Theme => "ThemeData",
            Self::Effect => "EffectData",
            Self::Shape => "CompositeShape",
            Self::Prefab => "Prefab",
            Self::Collection => "Collection",
        }
    }
}

#[derive(Debug)]
pub struct Document {
    pub record: &'static Record,
    /// Always accounted for by the schema, so walking it cannot fail.
    pub payload: Vec<u8>,
    pub remarks: Remarks,
}

/// What a reader noticed in a document that still reads whole.
#[derive(Debug, Default)]
pub struct Remarks {
    /// The first thing that the other format has no room for.
    pub obstacle: Option<Cause>,
    /// Numbers with more digits than an `f32` holds.
    pub rounded: usize,
    /// Members that were absent and took their default, though it is not null.
    pub defaulted: usize,
    /// The id was absent, and the reader made one up as the game would.
    pub fresh_id: bool,
}

impl Remarks {
    pub fn is_incomplete(&self) -> bool {
        self.defaulted > 0 || self.obstacle.is_some()
    }
}

/// The record for a generation of a domain.
pub fn record_at(domain: &str, generation: i64) -> Result<&'static Record, Fault> {
    Record::of_domain(domain, generation).map_err(|newest| {
        if generation > newest {
            Fault::Newer(format!("{domain} is at generation {generation} (levelkeep knows up to {newest})").into())
        } else {
            Fault::NotUnderstood(format!("{domain} has no generation {generation}").into())
        }
    })
}
