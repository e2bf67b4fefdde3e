//! What differs between two documents of one kind.

use std::collections::HashMap;

use serde::Serialize;

use crate::base::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum How {
    Added,
    Removed,
    Changed,
}

impl How {
    pub fn verb(self, group: &str) -> &'static str {
        match (self, group) {
            (Self::Added, "tile") => "painted",
            (Self::Removed, "tile") => "erased",
            (Self::Added, _) => "added",
            (Self::Removed, _) => "removed",
            (Self::Changed, _) => "changed",
        }
    }

    pub fn sign(self) -> char {
        match self {
            Self::Added => '+',
            Self::Removed => '-',
            Self::Changed => '~',
        }
    }
}

/// Serialised as an item of `diff --json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Difference {
    pub change: How,
    /// "object", "setting", "metadata", "file", "document", or another sort of thing with an id.
    pub group: &'static str,
    pub id: String,
    pub name: String,
    /// The members that changed, or the old and the new value.
    pub detail: String,
    /// How many things it stands for: a layer's painted tiles are one difference.
    pub count: usize,
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", self.group, self.id)?;
        if !self.name.is_empty() {
            write!(f, " \"{}\"", self.name)?;
        }
        if self.detail.is_empty() { Ok(()) } else { write!(f, ": {}", self.detail) }
    }
}

/// Compares two outlines.
pub fn between(old: &[Part], new: &[Part]) -> Vec<Difference> {
    let (old, new) = (numbered(old), numbered(new));
    let mut unmatched: HashMap<_, _> = old.iter().copied().collect();
    let value = |part: &Part| text::clip(&part.shown, 60);
    let difference = |change, part: &Part, detail| Difference {
        change,
        group: part.group,
        id: part.key.clone(),
        name: if part.is_setting() { String::new() } else { part.shown.clone() },
        detail,
        count: 1,
    };
    let alone =
        |change, part: &Part| difference(change, part, if part.is_setting() { value(part) } else { String::new() });
    let mut differences = Vec::new();
    for (key, after) in new {
        match unmatched.remove(&key) {
            None => differences.push(alone(How::Added, after)),
            Some(before) if before.members == after.members => {}
            Some(before) if after.is_setting() => {
                let detail = if value(before) == value(after) {
                    format!("{}, edited", value(after))
                } else {
                    format!("{} → {}", value(before), value(after))
                };
                differences.push(difference(How::Changed, after, detail));
            }
            Some(before) => {
                let added_or_changed = after.members.iter().filter(|member| !before.members.contains(member));
                let removed =
                    before.members.iter().filter(|(name, _)| after.members.iter().all(|(other, _)| other != name));
                let names: Vec<_> = added_or_changed.chain(removed).map(|(name, _)| name).collect();
                if !names.is_empty() {
                    differences.push(difference(How::Changed, after, text::some_of(&names, 8)));
                }
            }
        }
    }
    differences
        .extend(old.iter().filter(|(key, _)| unmatched.contains_key(key)).map(|(_, part)| alone(How::Removed, part)));
    differences
}

/// A part's group, its key, and which of those with both it is: parts that share an id are matched in their order.
type Identity<'a> = (&'a str, &'a str, usize);

fn numbered(parts: &[Part]) -> Vec<(Identity<'_>, &Part)> {
    let mut seen = HashMap::new();
    let mut numbered = Vec::with_capacity(parts.len());
    for part in parts {
        let count = seen.entry((part.group, &part.key)).or_insert(0);
        *count += 1;
        numbered.push(((part.group, part.key.as_str(), *count), part));
    }
    numbered
}

/// A piece of a document that can be added, removed or changed.
#[derive(Clone, Debug)]
pub struct Part {
    /// What sort of thing it is, in the singular: "object", "setting".
    pub group: &'static str,
    /// Tells it from the others of its group: an id, or a path.
    pub key: String,
    /// A thing's name, or a setting's value.
    pub shown: String,
    /// A fingerprint for each member of a thing; a setting has one, with no name.
    pub members: Vec<(std::borrow::Cow<'static, str>, u64)>,
}

impl Part {
    pub const OBJECT: &str = "object";

    pub fn is_setting(&self) -> bool {
        matches!(&self.members[..], [(name, _)] if name.is_empty())
    }
}
