//! Why a document could not be read.

use std::fmt::{self, Display};

use crate::base::position::Position;

/// Why a document could not be read. Only damage is ever repaired.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Unavailable(Cause),
    #[error("{0}")]
    NotUnderstood(Cause),
    /// A value that its generation has no place for. The file is intact, so it is replaced only if the user asks.
    #[error("{0}")]
    WrongValue(Cause),
    #[error("{0}")]
    Newer(Cause),
    #[error("{0}")]
    Damaged(Cause),
    /// Damage in a picture that the document holds.
    #[error("{0}")]
    DamagedPicture(Cause),
}

impl Fault {
    pub fn cause(&self) -> &Cause {
        match self {
            Self::Unavailable(cause)
            | Self::NotUnderstood(cause)
            | Self::WrongValue(cause)
            | Self::Newer(cause)
            | Self::Damaged(cause)
            | Self::DamagedPicture(cause) => cause,
        }
    }
}

/// A clause that says what is wrong and where. It keeps the two apart too, so that nobody has to parse it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    clause: String,
    without_place: Option<String>,
    pub position: Option<Position>,
}

impl Cause {
    pub fn at(what: impl Display, position: Position) -> Self {
        Self::in_place(what, position).pointing_to(position)
    }

    /// For a place that is no position in a text, such as the path to a value.
    pub fn in_place(what: impl Display, place: impl Display) -> Self {
        Self::from(format!("{what} at {place}")).in_short(what.to_string())
    }

    pub fn pointing_to(self, position: Position) -> Self {
        Self { position: Some(position), ..self }
    }

    pub fn in_short(self, without_place: String) -> Self {
        Self { without_place: Some(without_place), ..self }
    }

    pub fn without_place(&self) -> &str {
        self.without_place.as_ref().unwrap_or(&self.clause)
    }

    pub fn as_str(&self) -> &str {
        &self.clause
    }
}

impl<T: Into<String>> From<T> for Cause {
    fn from(clause: T) -> Self {
        Self { clause: clause.into(), without_place: None, position: None }
    }
}

impl Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.clause)
    }
}

/// Names the two kinds of damage that leave nothing to point at.
pub fn blank_cause(bytes: &[u8]) -> Option<Cause> {
    if bytes.is_empty() {
        return Some("the file is empty (0 bytes)".into());
    }
    if bytes.iter().all(|&byte| byte == 0) {
        return Some("the file holds only NUL bytes from byte 0 on, as after a power cut".into());
    }
    None
}
