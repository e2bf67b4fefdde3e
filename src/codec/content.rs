//! A document that reads whole, in a compact form.

use std::any::Any;
use std::borrow::Cow;
use std::fmt::Debug;
use std::io::{self, Write};
use std::sync::LazyLock;

use super::json::loose::Dialect;
use super::json::{self, Index};
use super::{Cause, Format, Style, plain};

#[derive(Debug)]
pub enum Content {
    /// In the form that its kind's own codec holds it in.
    Encoded(Box<dyn Encoded>),
    Plain(plain::Document),
    /// JSON that has no other form, with what its kind has made of it.
    Indexed(Index, Box<dyn Any + Send + Sync>),
}

/// A document whose kind has a schema, and a blob of its own.
pub trait Encoded: Any + Debug + Send + Sync {
    /// Compact.
    fn json(&self) -> Vec<u8>;

    fn write_blob(&self, out: &mut dyn Write) -> io::Result<()>;

    /// What writing it anew would lose, and where.
    fn obstacle(&self) -> Option<&Cause>;

    /// How many of its numbers had more digits than their type holds.
    fn rounded_numbers(&self) -> usize;

    /// Whether it had every member that the schema has, and nothing else.
    fn is_complete(&self) -> bool;

    fn same_as(&self, other: &dyn Encoded) -> bool;

    /// Two that have the same are the same, but not the other way round. `None` if it has an obstacle.
    fn fingerprint(&self) -> Option<u128>;
}

impl dyn Encoded {
    pub fn downcast<T: Encoded>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }
}

impl Content {
    pub fn from_encoded(document: impl Encoded) -> Self {
        Self::Encoded(Box::new(document))
    }

    /// What writing this document anew would lose, and where.
    pub fn obstacle(&self) -> Option<&Cause> {
        match self {
            Self::Encoded(document) => document.obstacle(),
            Self::Plain(_) => None,
            Self::Indexed(..) => {
                static ONLY_TEXT: LazyLock<Cause> = LazyLock::new(|| "it has no form but its own text".into());
                Some(&ONLY_TEXT)
            }
        }
    }

    pub fn to_bytes(&self, format: Format, style: Style) -> Vec<u8> {
        match (format, style) {
            (Format::Json, Style::Compact) => self.json().into_owned(),
            (Format::Json, Style::Indented) => json::indented(&self.json()),
            (Format::Blob, _) => self.blob(),
        }
    }

    fn blob(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let written = match self {
            Self::Encoded(document) => document.write_blob(&mut bytes),
            Self::Plain(document) => document.write_blob(&mut bytes),
            Self::Indexed(..) => return self.json().into_owned(),
        };
        written.expect("a Vec takes any bytes");
        bytes
    }

    pub fn json(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Encoded(document) => document.json().into(),
            Self::Plain(document) => document.json().into(),
            Self::Indexed(index, _) if index.dialect() == Dialect::Loose => {
                json::loose::strict(json::without_bom(index.text()))
            }
            Self::Indexed(index, _) => json::without_bom(index.text()).into(),
        }
    }

    pub fn encoded(&self) -> Option<&dyn Encoded> {
        if let Self::Encoded(document) = self { Some(&**document) } else { None }
    }

    pub fn index(&self) -> Option<&Index> {
        if let Self::Indexed(index, _) = self { Some(index) } else { None }
    }

    /// An indexed document, if its kind has made a `T` of it.
    pub fn model<T: 'static>(&self) -> Option<(&Index, &T)> {
        if let Self::Indexed(index, model) = self { Some((index, model.downcast_ref()?)) } else { None }
    }

    /// Whether both certainly hold the same values, whatever their formats.
    pub fn same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Encoded(a), Self::Encoded(b)) => a.same_as(&**b),
            (Self::Plain(a), Self::Plain(b)) => a.json() == b.json(),
            (Self::Indexed(a, _), Self::Indexed(b, _)) => a.fingerprint(Index::TOP) == b.fingerprint(Index::TOP),
            _ => false,
        }
    }
}
