//! The forms that are one file and no archive: a map's own, a picture, and a copy for Gravewright.

use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::codec::archive::Form;
use crate::codec::{Content, Format, picture};
use crate::disk::Change;
use crate::level::{MapPart, Role, draw};
use crate::library::Level;
use crate::ops::steps::replace;

fn cannot(level: &Level, cause: &str) -> Error {
    Error::refused(format!("{} cannot be exported in that form: {cause}", level.title()))
}

fn content(level: &Level) -> Result<&Arc<Content>> {
    level.reading.content(Role::Level).ok_or_else(|| cannot(level, "it is not read here"))
}

/// The map's text without these parts. `None` if there are none to leave out.
pub fn stripped(level: &Level, without: &[MapPart]) -> Result<Option<Vec<u8>>> {
    if without.is_empty() {
        return Ok(None);
    }
    let forms = level.kind().map_forms.ok_or_else(|| cannot(level, "--without is for VTT maps"))?;
    forms.without(content(level)?, without).map(Some).ok_or_else(|| cannot(level, "it is not read here"))
}

/// ", without walls, doors", for a summary.
pub fn words_for(without: &[MapPart]) -> String {
    let names: Vec<_> = MapPart::ALL.into_iter().filter(|part| without.contains(part)).map(MapPart::name).collect();
    if names.is_empty() { String::new() } else { format!(", without {}", names.join(", ")) }
}

/// The change, still without its step, and the bytes to write.
pub fn export(level: &Level, form: Form, without: &[MapPart]) -> Result<(Change, Vec<u8>)> {
    let kind = level.kind();
    let refuse = |cause: String| cannot(level, &cause);
    let stripped = stripped(level, without)?;
    let mut level = level.clone();
    if let Some(text) = &stripped {
        let content =
            kind.read(Role::Level, Format::Json, text[..].into()).map_err(|fault| refuse(fault.to_string()))?;
        level.reading.documents[0].files[0].content = Some(Arc::new(content));
    }
    let (what, (bytes, notes)) = match (form, kind.map_forms, stripped) {
        (Form::Gravewright, Some(forms), _) => {
            ("a copy for Gravewright", forms.copy_for_importer(content(&level)?).map_err(refuse)?)
        }
        (Form::Png, Some(forms), _) if MapPart::ALL.iter().all(|part| without.contains(part)) => {
            ("the map's own picture", (forms.own_picture(content(&level)?).map_err(refuse)?, Vec::new()))
        }
        (Form::Png, ..) => {
            let scene = kind.scene(&level.reading, 2).unwrap_or(Err("it has no picture".into())).map_err(refuse)?;
            let mut notes = Vec::new();
            if scene.layers.len() > 1 {
                notes.push(format!("It shows only {}.", scene.layers[0].name));
            }
            ("a picture", (picture::png(&draw::poster(&scene.layers[0]).into()), notes))
        }
        (.., Some(text)) => ("the file", (text, Vec::new())),
        _ => {
            let file = level.reading.file(Role::Level).ok_or_else(|| refuse("its file is gone".into()))?;
            ("the file as it is", (replace::bytes_of(file, Role::Level)?, Vec::new()))
        }
    };
    let summary = format!("Export {what}{} ({})", words_for(without), text::size(bytes.len() as u64));
    Ok((Change { notes, ..Change::new(&level.path, summary) }, bytes))
}
