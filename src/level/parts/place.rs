//! Where a value lies in a document. A kind's wrappers, such as an envelope or a tag, are no step.

use std::fmt;

use super::super::Role;

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub role: Role,
    step: Option<(Step<'a>, &'a Place<'a>)>,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Item(usize),
}

impl<'a> Place<'a> {
    pub fn top(role: Role) -> Self {
        Self { role, step: None }
    }

    pub fn member(&'a self, key: &'a str) -> Self {
        Self { role: self.role, step: Some((Step::Key(key), self)) }
    }

    pub fn item(&'a self, position: usize) -> Self {
        Self { role: self.role, step: Some((Step::Item(position), self)) }
    }

    pub fn outer(&self) -> Option<&'a Place<'a>> {
        Some(self.step?.1)
    }

    pub fn depth(&self) -> usize {
        self.outer().map_or(0, |outer| outer.depth() + 1)
    }

    /// Empty for an item and for the top.
    pub fn key(&self) -> &'a str {
        if let Some((Step::Key(key), _)) = self.step { key } else { "" }
    }

    /// The key of the list or the object that it lies in.
    pub fn outer_key(&self) -> &'a str {
        self.outer().map_or("", Place::key)
    }

    pub fn position(&self) -> Option<usize> {
        if let Some((Step::Item(position), _)) = self.step { Some(position) } else { None }
    }

    /// Whether it is an item of some list, or lies in one.
    pub fn is_in_a_list(&self) -> bool {
        self.position().is_some() || self.outer().is_some_and(Place::is_in_a_list)
    }
}

/// "layers[0].instances[3].x".
impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.step {
            None => Ok(()),
            Some((Step::Item(position), outer)) => write!(f, "{outer}[{position}]"),
            Some((Step::Key(key), outer)) if outer.step.is_none() => f.write_str(key),
            Some((Step::Key(key), outer)) => write!(f, "{outer}.{key}"),
        }
    }
}
