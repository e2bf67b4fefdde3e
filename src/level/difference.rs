//! One thing that differs between two states of a level.

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::document::Key;
use crate::base::text;
use crate::codec::json::ValueId;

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

/// A stretch of the song.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct When {
    pub from: f64,
    pub to: f64,
    /// Otherwise it is in the level's own unit, such as beats.
    pub is_in_seconds: bool,
}

impl When {
    pub fn and(self, other: Self) -> Self {
        Self { from: self.from.min(other.from), to: self.to.max(other.to), ..self }
    }
}

/// "1:12 to 1:20", "at 1:12".
impl std::fmt::Display for When {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let shown =
            |time: f64| if self.is_in_seconds { text::minutes(time) } else { ((time * 1e3).round() / 1e3).to_string() };
        let [from, to] = [self.from, self.to].map(shown);
        if from == to { write!(f, "at {from}") } else { write!(f, "{from} to {to}") }
    }
}

/// One value before and after, as compact JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Field {
    /// Empty for a whole thing.
    pub field: String,
    #[serde(serialize_with = "as_json")]
    pub old: Option<String>,
    #[serde(serialize_with = "as_json")]
    pub new: Option<String>,
}

/// As it is spelled, so that no number loses a digit.
pub fn as_json<S: Serializer>(json: &Option<String>, serializer: S) -> Result<S::Ok, S::Error> {
    match json.as_deref().map(serde_json::from_str::<&RawValue>) {
        Some(Ok(raw)) => raw.serialize(serializer),
        _ => json.serialize(serializer),
    }
}

/// Where one value lies in the old document and in the new.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spots {
    pub old: Option<ValueId>,
    pub new: Option<ValueId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub change: How,
    /// "object", "setting", "metadata", "file", "document", or another sort of thing.
    pub group: &'static str,
    pub id: String,
    /// The id that a thing declares.
    pub own_id: Option<String>,
    pub name: String,
    pub former_name: Option<String>,
    /// What a setting is called, where its id does not say.
    pub title: Option<String>,
    /// The members that changed, or the old and the new value.
    pub detail: String,
    /// What was done to a thing: "moved, recoloured".
    pub verbs: String,
    /// How many things it stands for: a layer's painted tiles are one difference.
    pub count: usize,
    pub when: Option<When>,
    /// A counter, which only follows from other changes.
    pub is_bookkeeping: bool,
    pub values: Vec<Field>,
    /// The document that it lies in. `None` for a whole file.
    pub document: Option<Key>,
    /// The values that it stands for.
    pub spots: Vec<Spots>,
    /// For a thing, all of it.
    pub whole: Option<Spots>,
    /// For a change of order, the list.
    pub order: Option<Spots>,
}

impl Difference {
    pub const OBJECT: &str = "object";
    pub const FILE: &str = "file";

    pub fn new(change: How, group: &'static str, id: String, detail: impl Into<String>) -> Self {
        Self {
            change,
            group,
            id,
            own_id: None,
            name: String::new(),
            former_name: None,
            title: None,
            detail: detail.into(),
            verbs: String::new(),
            count: 1,
            when: None,
            is_bookkeeping: false,
            values: Vec::new(),
            document: None,
            spots: Vec::new(),
            whole: None,
            order: None,
        }
    }

    /// Names this very difference, and no longer does once either side has changed there.
    pub fn handle(&self) -> String {
        let values =
            self.values.iter().flat_map(|one| [&one.old, &one.new]).map(|value| value.as_deref().unwrap_or_default());
        let all = [self.change.verb(""), self.group, &self.id, &self.detail].into_iter().chain(values);
        format!("{:012x}", all.fold(0, |seed, text| xxh3_64_with_seed(text.as_bytes(), seed)) >> 16)
    }

    /// A thing with another name and little else in common has more likely taken over the id than been edited.
    pub fn is_another_thing(&self) -> bool {
        let is_replaced = self.values.len() > 1 || self.values.iter().any(|one| one.field.is_empty());
        self.own_id.is_some() && self.former_name.is_some() && is_replaced
    }

    /// "object 12".
    pub fn reference(&self) -> String {
        format!("{} {}", self.group, self.id).trim_end().to_owned()
    }

    /// As its maker would say it: "Boss arm: moved, 1:12 to 1:20".
    pub fn says(&self) -> String {
        if self.whole.is_none() {
            let subject = self.title.clone().unwrap_or_else(|| self.reference());
            return format!("{subject}: {}", self.detail);
        }
        let subject = if self.name.is_empty() { self.reference() } else { self.name.clone() };
        let verbs = if self.change == How::Changed { &self.verbs } else { self.change.verb(self.group) };
        match self.when {
            Some(when) => format!("{subject}: {verbs}, {when}"),
            None => format!("{subject}: {verbs}"),
        }
    }
}

/// An item of `diff --json`.
#[derive(Serialize)]
pub struct Row<'a> {
    change: How,
    group: &'a str,
    id: &'a str,
    name: &'a str,
    detail: &'a str,
    count: usize,
    says: String,
    from: Option<f64>,
    to: Option<f64>,
    /// What `restore --only` takes for it.
    only: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<&'a [Field]>,
}

impl Difference {
    pub fn row(&self) -> Row<'_> {
        let Self { change, group, id, name, detail, count, when, .. } = self;
        let (from, to) = when.map(|when| (when.from, when.to)).unzip();
        let only = format!("part:{}", self.handle());
        Row { change: *change, group, id, name, detail, count: *count, says: self.says(), from, to, only, values: None }
    }

    pub fn row_with_values(&self) -> Row<'_> {
        Row { values: Some(&self.values), ..self.row() }
    }
}

impl Serialize for Difference {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.row().serialize(serializer)
    }
}
