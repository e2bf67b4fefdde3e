//! A description as it is written, and the mistakes that it can have.

use serde::Deserialize;
use toml::{Spanned, Value};

use crate::base::platform::places::STARTS;
use crate::base::text;
use crate::codec::json::loose::Dialect;
use crate::level::described::{Pattern, Pointer};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    #[serde(default)]
    pub kind: Vec<Spanned<Table>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    pub name: Spanned<String>,
    #[serde(default)]
    pub folder_with: Vec<Spanned<Pattern>>,
    #[serde(default)]
    pub files: Vec<Spanned<Pattern>>,
    #[serde(default)]
    pub holds: Holds,
    #[serde(default)]
    pub signs: Vec<String>,
    #[serde(default)]
    pub metadata: Vec<Spanned<Pattern>>,
    #[serde(default)]
    pub documents: Vec<Spanned<Pattern>>,
    #[serde(default)]
    pub named_by: Vec<Pointer>,
    #[serde(default)]
    pub own_copies: Vec<OwnCopies>,
    #[serde(default)]
    pub json: Dialect,
    pub never_rewrite: Option<String>,
    #[serde(default)]
    pub card: Card,
    #[serde(default)]
    pub media: Vec<Medium>,
    #[serde(default)]
    pub parts: Vec<Part>,
    #[serde(default)]
    pub tables: Vec<Spanned<Pointer>>,
    #[serde(default)]
    pub homes: Homes,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Card {
    pub id: Vec<Pointer>,
    pub name: Vec<Pointer>,
    pub authors: Vec<Pointer>,
    pub cover: Vec<Pointer>,
    /// The tags that the game strips from names.
    pub markup: Vec<String>,
}

impl Card {
    pub fn is_empty(&self) -> bool {
        [&self.id, &self.name, &self.authors, &self.cover].iter().all(|pointers| pointers.is_empty())
    }
}

#[derive(Default, Deserialize)]
#[serde(try_from = "toml::Table")]
pub struct Holds(pub Vec<(Pointer, Option<String>)>);

impl TryFrom<toml::Table> for Holds {
    type Error = String;

    fn try_from(table: toml::Table) -> Result<Self, String> {
        let test = |(pointer, value): (String, Value)| match value {
            Value::Boolean(true) => Ok((pointer.try_into()?, None)),
            Value::String(text) => Ok((pointer.try_into()?, Some(text))),
            _ => Err(format!("give {pointer} the text that it must have, or true if any value will do")),
        };
        table.into_iter().map(test).collect::<Result<_, _>>().map(Self)
    }
}

/// A table, or a text that stands for one with only `at`.
fn with_at<T: serde::de::DeserializeOwned>(value: Value) -> Result<T, String> {
    let value = if value.is_str() { Value::Table([("at".to_owned(), value)].into_iter().collect()) } else { value };
    value.try_into().map_err(|error: toml::de::Error| error.message().trim().to_owned())
}

#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct OwnCopies {
    pub at: Pattern,
    pub dated: Option<String>,
}

impl TryFrom<Value> for OwnCopies {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Written {
            at: Pattern,
            dated: Option<String>,
        }
        let Written { at, dated } = with_at(value)?;
        if dated.as_ref().is_some_and(|dated| chrono::format::StrftimeItems::new(dated).parse().is_err()) {
            return Err("dated should be spelled like \"%Y-%m-%d_%H-%M-%S\"".into());
        }
        Ok(Self { at, dated })
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct Medium {
    pub at: Pointer,
    /// A name with one of these signs stands for what comes before it, with each of the `endings`.
    pub marks: String,
    pub endings: Vec<String>,
}

impl TryFrom<Value> for Medium {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Written {
            at: Pointer,
            #[serde(default)]
            marks: String,
            #[serde(default)]
            endings: Vec<String>,
        }
        let Written { at, marks, endings } = with_at(value)?;
        Ok(Self { at, marks, endings })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    #[serde(rename = "at")]
    pub lists: Lists,
    pub id: Option<String>,
    pub noun: Option<String>,
    pub counter: Option<Pointer>,
}

/// What holds the parts that a pointer stands for.
#[derive(Deserialize)]
#[serde(try_from = "Pointer")]
pub struct Lists(pub Pointer);

impl TryFrom<Pointer> for Lists {
    type Error = &'static str;

    fn try_from(parts: Pointer) -> Result<Self, Self::Error> {
        parts.container().map(Self).ok_or("parts are the items of a list, so end this in /*")
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Homes {
    pub windows: Vec<HomePath>,
    pub macos: Vec<HomePath>,
    pub linux: Vec<HomePath>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct HomePath(pub String);

impl TryFrom<String> for HomePath {
    type Error = String;

    fn try_from(path: String) -> Result<Self, String> {
        match path.split_once('/') {
            Some((start, _)) if STARTS.contains(&start) => Ok(Self(path)),
            _ => Err(format!("a game's folder starts with one of {}, and a slash", STARTS.join(" "))),
        }
    }
}

pub struct Mistake {
    pub cause: String,
    /// `None`: in the table as a whole.
    pub offset: Option<usize>,
}

fn at<T>(value: &Spanned<T>, cause: impl Into<String>) -> Option<Mistake> {
    Some(Mistake { cause: cause.into(), offset: Some(value.span().start) })
}

impl Table {
    /// The first of those that no value shows by itself.
    pub fn mistake(&self) -> Option<Mistake> {
        let name = self.name.get_ref();
        let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || matches!(c, '-' | '_');
        if name.is_empty() || name.len() > 40 || !name.chars().all(is_allowed) {
            return at(&self.name, "a kind's name has up to 40 small letters, digits and hyphens, as in \"my-game\"");
        }
        let mut markers = self.folder_with.iter().chain(&self.files);
        if let Some(marker) = markers.find(|one| one.get_ref().depth().is_none() || one.get_ref().follows_the_name()) {
            return at(marker, "this tells what a level is, so it takes neither ** nor {name}");
        }
        match (self.folder_with.first(), self.files.first()) {
            (Some(_), Some(files)) => at(files, "a level is a folder or a file: give folder_with or files, not both"),
            (Some(_), None) => self.mistake_for_folders(),
            (None, Some(_)) => self.mistake_for_files(),
            (None, None) => {
                let cause = format!("{} needs folder_with or files, to tell what a level is", text::clip(name, 40));
                Some(Mistake { cause, offset: None })
            }
        }
    }

    fn mistake_for_folders(&self) -> Option<Mistake> {
        let pattern = self.metadata.iter().chain(&self.documents).find(|one| one.get_ref().follows_the_name())?;
        at(pattern, "{name} is for levels that are files")
    }

    fn mistake_for_files(&self) -> Option<Mistake> {
        if let Some(pattern) = self.files.iter().find(|one| one.get_ref().ending().is_none()) {
            return at(pattern, "give each glob one ending, as in [\"*.lvl\", \"*.map\"]");
        }
        if let Some(table) = self.tables.first() {
            return at(table, "tables is for levels that are folders");
        }
        let is_other = |pattern: &&Spanned<Pattern>| {
            self.files.iter().all(|own| own.get_ref().as_str() != pattern.get_ref().as_str())
        };
        if let Some(pattern) = self.metadata.iter().find(is_other) {
            return at(pattern, "a level that is a file holds its own card; leave metadata out, or use folder_with");
        }
        let shared = self.documents.iter().filter(is_other).find(|one| !one.get_ref().follows_the_name())?;
        at(shared, "all the levels in a folder would share this; start it with {name}, or use folder_with")
    }
}
