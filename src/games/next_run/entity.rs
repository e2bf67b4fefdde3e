//! `mods entity`: what one entity comes out as, and which mod has the last word on each field.

use std::path::Path;
use std::sync::Arc;

use super::Mods;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::kinds::next_run::merge::{Merge, Setters};

pub struct Entity {
    pub name: String,
    /// The folder of each mod in load order, after the game's own files if those were given.
    pub layers: Arc<[String]>,
    pub fields: Vec<Setters>,
}

impl Entity {
    pub fn all(mods: &Mods, base: Option<&Path>) -> Result<Vec<Self>> {
        let base = base.map(super::merge::read_base).transpose()?;
        let merge = Merge::of(base.iter().chain(mods.loaded.iter().map(|level| &level.reading)));
        let folders = mods.loaded.iter().map(|level| level.folder().into_owned());
        let layers: Arc<[_]> = base.iter().map(|_| "the game".to_owned()).chain(folders).collect();
        let entity = |name: &str| Self { name: name.to_owned(), layers: layers.clone(), fields: merge.fields_of(name) };
        Ok(merge.entities().into_iter().map(entity).collect())
    }

    pub fn named(mods: &Mods, base: Option<&Path>, name: &str) -> Result<Self> {
        let mut all = Self::all(mods, base)?;
        let found = all
            .iter()
            .position(|one| one.name == name)
            .or(all.iter().position(|one| one.name.eq_ignore_ascii_case(name)));
        if let Some(at) = found {
            return Ok(all.swap_remove(at));
        }
        let names: Vec<_> = all.iter().map(|one| one.name.as_str()).collect();
        Err(Error::usage(match text::nearest(name, names.iter().copied()) {
            Some(nearest) => format!("no mod has an entity called {name}. Did you mean {nearest}?"),
            None if names.is_empty() => "no mod here has an entity".into(),
            None => format!("no mod has an entity called {name}. There are {}", text::some_of(&names, 20)),
        }))
    }
}
