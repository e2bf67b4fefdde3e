//! `cat`: any document as indented JSON.

use std::path::Path;

use crate::base::error::{Error, IoContext, Result};
use crate::base::password::Password;
use crate::codec::{Fault, Format, Style, json, pgp};
use crate::disk::look;
use crate::kinds;
use crate::level::{DocumentFile, Kind, Role};

/// With no `role`, the file may be a level, metadata, or one from the libraries.
pub fn cat(path: &Path, role: Option<Role>, kind: Option<&'static Kind>, passwords: &[Password]) -> Result<Vec<u8>> {
    let mut bytes = look::read(path, Role::Level.size_limit()).doing("read", path)?;
    if pgp::begins_like_a_message(&bytes) {
        let clear = pgp::decrypt(&bytes, passwords, Role::Level.size_limit()).doing("decrypt", path)?;
        bytes = clear.ok_or_else(|| Error::locked(path.display(), !passwords.is_empty()))?.1;
    }
    // JSON is printed as it is spelled, so that keys which the schema lacks show too.
    if Format::of(&bytes) == Some(Format::Json) && json::well_formed(&bytes).is_ok() {
        return Ok(json::indented(&bytes));
    }
    let kind = kind.or_else(|| kinds::kind_of_bytes(&[&bytes])).unwrap_or(kinds::fallback());
    let format = Format::of(&bytes).unwrap_or(DocumentFile::by_ending(path).format);
    let as_other = |fault| match role {
        Some(_) => Err(fault),
        None => kind
            .read(Role::Metadata, format, bytes[..].into())
            .or_else(|_| kinds::games().find_map(|game| game.read_other_document(&bytes)).ok_or(fault)),
    };
    match kind.read(role.unwrap_or(Role::Level), format, bytes[..].into()).or_else(as_other) {
        Ok(content) => Ok(content.to_bytes(Format::Json, Style::Indented)),
        Err(Fault::Damaged(cause) | Fault::WrongValue(cause)) => {
            Err(Error::refused(format!("{}: {cause}. Run: levelkeep repair", path.display())))
        }
        Err(fault) => Err(Error::refused(format!("{}: {fault}. A newer levelkeep may read it", path.display()))),
    }
}
