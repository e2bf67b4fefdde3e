//! The one error type. Its message says what happened, where, and what to do next.

use std::io;
use std::path::{Path, PathBuf};

use super::password::Password;
use super::position::Position;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request itself is wrong: no such root, level or snapshot.
    #[error("{0}")]
    Usage(String),
    /// The request is clear, but carrying it out would lose or harm something.
    #[error("{0}")]
    Refused(String),
    /// An edit would not load.
    #[error("{message}")]
    Faulty { message: String, position: Option<Position> },
    /// Another program saved while a change was under way. Trying again may do.
    #[error("{0}")]
    Overtaken(String),
    /// It takes a password that has not been given. A face asks for it and tries again.
    #[error("{0}")]
    Locked(Locked),
    #[error("cannot {action} {}: {source}{}", path.display(), way_out(source))]
    Io { action: &'static str, path: PathBuf, source: io::Error },
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub fn refused(message: impl Into<String>) -> Self {
        Self::Refused(message.into())
    }

    /// None of the passwords that were `tried` opens `what`.
    pub fn locked(what: impl std::fmt::Display, tried: &[Password]) -> Self {
        let what = what.to_string();
        Self::Locked(if tried.is_empty() { Locked::NoPassword(what) } else { Locked::WrongPassword(what) })
    }

    /// Where in a text its cause lies.
    pub fn position(&self) -> Option<Position> {
        if let Self::Faulty { position, .. } = self { *position } else { None }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::Usage(message.into())
    }
}

/// Why something that is encrypted, and named here, did not open.
#[derive(Clone, Debug)]
pub enum Locked {
    NoPassword(String),
    WrongPassword(String),
}

impl Locked {
    /// Without the way out, for a face that is asking for the password already.
    pub fn cause(&self) -> String {
        match self {
            Self::NoPassword(what) => format!("{what} is encrypted, and no password was given"),
            Self::WrongPassword(what) => format!("{what} is encrypted, and the password is wrong"),
        }
    }
}

impl std::fmt::Display for Locked {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let way_out = match self {
            Self::NoPassword(_) => "Type it at a terminal, or use --password-file",
            Self::WrongPassword(_) => "Try again with the right one",
        };
        write!(f, "{}. {way_out}", self.cause())
    }
}

fn way_out(source: &io::Error) -> &'static str {
    if let Some(way_out) = super::platform::way_out(source) {
        return way_out;
    }
    match source.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => ". Free some space and try again",
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => ". Check its permissions and try again",
        _ => "",
    }
}

/// Names the action and the path that an `io::Error` leaves out.
pub trait IoContext<T> {
    fn doing(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn doing(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|source| Error::Io { action, path: path.to_owned(), source })
    }
}

/// Turns "not found" into `None`, and keeps every other failure.
pub fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error),
    }
}
