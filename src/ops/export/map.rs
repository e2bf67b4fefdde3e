//! The forms that are one file and no archive: a map's own, a picture, and a copy for Gravewright.

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::codec::archive::Form;
use crate::codec::picture;
use crate::disk::Change;
use crate::level::{Role, draw};
use crate::library::Level;
use crate::ops::steps::replace;

/// The change, still without its step, and the bytes to write.
pub fn export(level: &Level, form: Form) -> Result<(Change, Vec<u8>)> {
    let cannot = |cause: &str| Error::refused(format!("{} cannot be exported in that form: {cause}", level.folder()));
    let file = || level.reading.file(Role::Level).ok_or_else(|| cannot("its file is gone"));
    let content = || file()?.content.as_ref().ok_or_else(|| cannot("it is not read here"));
    let (what, (bytes, notes)) = match form {
        Form::Gravewright => {
            let forms = level.kind().map_forms.ok_or_else(|| cannot("it is no VTT map"))?;
            ("a copy for Gravewright", forms.copy_for_importer(content()?).map_err(|cause| cannot(&cause))?)
        }
        Form::Png => {
            let scene = level
                .kind()
                .scene(&level.reading, 2)
                .unwrap_or(Err("it has no picture".into()))
                .map_err(|cause| cannot(&cause))?;
            let mut notes = Vec::new();
            if scene.layers.len() > 1 {
                notes.push(format!("It shows only {}.", scene.layers[0].name));
            }
            ("a picture", (picture::png(&draw::poster(&scene.layers[0]).into()), notes))
        }
        _ => ("the file as it is", (replace::bytes_of(file()?, Role::Level)?, Vec::new())),
    };
    Ok((
        Change { notes, ..Change::new(&level.path, format!("Export {what} ({})", text::size(bytes.len() as u64))) },
        bytes,
    ))
}
