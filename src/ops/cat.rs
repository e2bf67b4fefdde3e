//! `cat`: any document as indented JSON.

use std::path::Path;

use crate::base::error::{Error, IoContext, Result};
use crate::codec::{Fault, Format, Style, json};
use crate::disk::look;
use crate::kinds::{self, Kind, Role};

/// With no `role`, the file may be a level or metadata.
pub fn cat(path: &Path, role: Option<Role>, kind: Option<&'static dyn Kind>) -> Result<Vec<u8>> {
    let bytes = look::read(path, Role::Level.size_limit()).doing("read", path)?;
    // JSON is printed as it is spelled, so that keys which the schema lacks show too.
    if Format::of(&bytes) == Some(Format::Json) && json::well_formed(&bytes).is_ok() {
        let mut indented = Vec::new();
        json::indent(json::without_bom(&bytes), &mut indented).expect("a Vec takes any bytes");
        return Ok(indented);
    }
    let mut first_fault = None;
    for role in role.map_or(vec![Role::Level, Role::Metadata], |role| vec![role]) {
        let (file, _) = kinds::read_file(path, role, kind);
        match &file.content {
            Some(content) => return Ok(content.to_bytes(Format::Json, Style::Indented)),
            None => first_fault = first_fault.or(file.fault().cloned()),
        }
    }
    Err(Error::refused(match first_fault {
        Some(Fault::Damaged(cause)) => format!("{}: {cause}. Run: levelkeep repair", path.display()),
        Some(fault) => format!("{}: {fault}. A newer levelkeep may read it", path.display()),
        None => format!("{} is encrypted. Decrypt it in the game, or with gpg", path.display()),
    }))
}
