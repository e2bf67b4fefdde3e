//! `cat`: any document as indented JSON.

use std::path::Path;

use crate::base::error::{Error, IoContext, Result};
use crate::base::password::Password;
use crate::codec::{Fault, Format, Style, json, pgp};
use crate::disk::look;
use crate::history::Snapshot;
use crate::kinds;
use crate::level::{Called, DocumentFile, Kind, Role};
use crate::library::Level;

/// A file that may be a level, metadata, or one from the libraries.
pub fn file(path: &Path, passwords: &[Password]) -> Result<Vec<u8>> {
    let name = Path::new(path.file_name().unwrap_or_default());
    let kind = kinds::all()
        .find(|kind| kind.reads_loosely() && (kind.layout.is_document(name) || kind.layout.is_own_copy(name)));
    indented(look::read(path, Role::Level.size_limit()).doing("read", path)?, path, None, kind, passwords)
}

/// A level's document in this role, or else its first.
pub fn document(level: &Level, role: Role, passwords: &[Password]) -> Result<Vec<u8>> {
    let document = level.reading.document(role).unwrap_or(&level.reading.documents[0]);
    let Some(file) = document.file() else {
        let Called { title, word, .. } = level.called();
        return Err(Error::refused(format!(
            "{title} has no {} file. Run: levelkeep repair {word}",
            document.role.name()
        )));
    };
    indented(file.bytes()?, &file.path, Some(document.role), level.known_kind(), passwords)
}

/// Like [`document`], as a snapshot has it.
pub fn document_in(snapshot: &Snapshot, kind: &'static Kind, role: Role, passwords: &[Password]) -> Result<Vec<u8>> {
    let role = [role, Role::Level, Role::Metadata].into_iter().find(|role| kind.layout.has(*role)).unwrap_or(role);
    let found = match &snapshot.version {
        Some(version) => {
            let bundle = version.bundle()?;
            bundle
                .document(&role.into(), &kind.layout)
                .map(|(name, bytes)| (bytes.to_vec(), name.under(snapshot.id().as_ref())))
        }
        None => match snapshot
            .path_of(snapshot.only.as_ref().filter(|key| key.file.is_some()).unwrap_or(&role.into()), kind)
        {
            Some(path) => Some((look::read(&path, Role::Level.size_limit()).doing("read", &path)?, path)),
            None => None,
        },
    };
    let Some((bytes, path)) = found else {
        let id = snapshot.id();
        return Err(Error::refused(format!(
            "{id} has no {} file: an autosave holds only the level's. Name another snapshot",
            role.name()
        )));
    };
    indented(bytes, &path, Some(role), Some(kind), passwords)
}

/// `path` names the bytes in a message.
fn indented(
    mut bytes: Vec<u8>,
    path: &Path,
    role: Option<Role>,
    kind: Option<&'static Kind>,
    passwords: &[Password],
) -> Result<Vec<u8>> {
    if pgp::begins_like_a_message(&bytes) {
        let clear = pgp::decrypt(&bytes, passwords, Role::Level.size_limit()).doing("decrypt", path)?;
        bytes = clear.ok_or_else(|| Error::locked(path.display(), passwords))?.1;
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
