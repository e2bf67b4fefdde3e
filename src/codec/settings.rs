//! A TOML file that a user writes, with each mistake at its line.

use std::path::Path;

use serde::de::DeserializeOwned;

use crate::base::error::{Error, Result, if_found};
use crate::base::position::Position;
use crate::disk::look;

pub const BACKSLASHES: &str = r"a path with backslashes needs single quotes, as in 'C:\levels'";

#[derive(Debug, PartialEq)]
pub struct Settings {
    /// As a message calls it.
    pub name: String,
    pub text: String,
}

impl Settings {
    /// A file that is not there is an empty one.
    pub fn read(path: &Path) -> Result<Self> {
        let mut settings = Self { name: path.display().to_string(), text: String::new() };
        let bytes = match if_found(look::read(path, 1 << 20)) {
            // A home folder that is closed to this user holds no settings of theirs.
            Err(_) if !path.exists() => None,
            read => read.map_err(|error| settings.mistake(&error.to_string()))?,
        };
        let bytes = bytes.unwrap_or_default();
        // This heeds a byte order mark: PowerShell writes UTF-16.
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        settings.text = text.into_owned();
        if is_malformed {
            let offset = settings.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            return Err(settings.mistake_at("it is not UTF-8", offset));
        }
        Ok(settings)
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line_so_far = self.text.get(..offset).and_then(|before| before.rsplit('\n').next()).unwrap_or_default();
            let is_in_an_escape = line_so_far.contains('"') && line_so_far.contains('\\');
            self.mistake_at(if is_in_an_escape { BACKSLASHES } else { error.message().trim() }, offset)
        })
    }

    fn mistake(&self, cause: &str) -> Error {
        Error::usage(format!("{}: {cause}. Put that right, or remove the file", self.name))
    }

    pub fn mistake_at(&self, cause: &str, offset: usize) -> Error {
        self.mistake(&format!("{cause}, at {}", Position::of(self.text.as_bytes(), offset)))
    }
}
