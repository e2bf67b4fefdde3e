//! `convert`: switching a level's documents between JSON and blob.

use std::path::PathBuf;
use std::sync::Arc;

use super::Planner;
use super::steps::replace::{self, Replacement};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::codec::{Content, Format, Style, json};
use crate::disk::{Change, Plan, Verb};
use crate::level::{Code, Document, DocumentFile, Role};
use crate::library::Level;

#[derive(Clone, Debug)]
pub struct Convert {
    pub levels: Vec<PathBuf>,
    pub to: Format,
    pub only: Option<Role>,
    pub style: Style,
}

pub fn plan(planner: &Planner, request: &Convert) -> Result<Plan> {
    Ok(planner.plan(Verb::Convert, planner.each_level(&request.levels, |level| change(planner, request, level))?))
}

fn change(planner: &Planner, request: &Convert, level: &Level) -> Result<Change> {
    let Some(blob_warning) = level.kind().blob_warning else {
        return Err(Error::refused(format!(
            "{} is of the kind {}, whose editors read only JSON. It stays as it is",
            level.title(),
            level.kind().name
        )));
    };
    level.refuse_if(&[Code::NestedFolder, Code::Unavailable])?;
    let mut change = Change::new(&level.path, "");
    let mut switched = Vec::new();
    for document in
        level.reading.documents.iter().filter(|document| request.only.is_none_or(|only| only == document.role))
    {
        if let Some(file) = document.file().filter(|file| file.format != request.to || request.style == Style::Indented)
        {
            planner.library.require_unlocked(file)?;
        }
        let file = usable_file(level, document, request.to)?;
        let replacement = match &file.content {
            Some(content) if file.format != request.to => {
                Some(switch(planner, request, level, document.role, file, content, &mut change)?)
            }
            Some(_) if request.to == Format::Json && request.style == Style::Indented => {
                indent(level, document.role, file)?
            }
            _ => None,
        };
        if let Some(replacement) = replacement {
            level.refuse_if(&[Code::ReadOnly])?;
            replace::replace(&mut change, planner.library, level, document, replacement)?;
            switched.push(document.role.name());
        }
    }
    change.summary = if switched.is_empty() {
        format!("Already {}", request.to)
    } else {
        format!("Switch the {} to {}", switched.join(" and the "), request.to)
    };
    if change.has_work() && request.to == Format::Blob {
        change.notes.insert(0, blob_warning.to_owned());
    }
    planner.warn_if_open(level, &mut change);
    Ok(change)
}

/// The document's one file, if it is already in `format` or can be brought there.
fn usable_file<'a>(level: &Level, document: &'a Document, format: Format) -> Result<&'a DocumentFile> {
    let in_the_way = document.findings().into_iter().find(|finding| match finding.code {
        Code::NotUnderstood | Code::NewerGeneration => document.files[0].format != format,
        code => !matches!(code, Code::ConflictCopy | Code::Protected),
    });
    let Some(finding) = in_the_way else { return Ok(&document.files[0]) };
    // The level's own finding knows the way out for a level that is read-only.
    let own = level.finding(finding.code).filter(|own| own.file == finding.file);
    Err(level.refusal(own.unwrap_or(&finding)))
}

fn switch(
    planner: &Planner,
    request: &Convert,
    level: &Level,
    role: Role,
    file: &DocumentFile,
    content: &Arc<Content>,
    change: &mut Change,
) -> Result<Replacement> {
    if let Some(obstacle) = content.obstacle() {
        let folder = level.title();
        let name = file.name();
        let to = request.to;
        return Err(Error::refused(format!(
            "{folder}/{name}: {obstacle}, so a {to} would lose it. Put that right in the file, or keep this format"
        )));
    }
    if let Some(document) = content.encoded()
        && document.rounded_numbers() > 0
    {
        let numbers = text::count(document.rounded_numbers(), "number");
        change.notes.push(format!(
            "{} has {numbers} with more digits than the game reads; the blob holds the 32-bit value that it does read.",
            file.name()
        ));
    }
    let kind = level.kind();
    let source = DocumentFile { content: None, ..file.clone() };
    let read_again = move || {
        let content = kind.read(role, source.format, replace::bytes_of(&source, role)?[..].into());
        content.map(Arc::new).map_err(|fault| Error::refused(fault.to_string()))
    };
    let content =
        planner.hold(content.clone(), file.stamp.map_or(0, |stamp| stamp.size as usize), Box::new(read_again));
    let producer = replace::encoded(kind, role, request.to, request.style, content);
    Ok(Replacement::new(request.to, producer, "with the same content, read back and compared"))
}

/// JSON that stays JSON only changes its spacing, so even keys that we do not know survive.
fn indent(level: &Level, role: Role, file: &DocumentFile) -> Result<Option<Replacement>> {
    let source = DocumentFile { content: None, ..file.clone() };
    let indented = move || Ok(Arc::new(json::indented(&replace::bytes_of(&source, role)?)));
    if *indented()? == replace::bytes_of(file, role)? {
        return Ok(None);
    }
    let producer = replace::verbatim(level.kind(), role, Format::Json, Box::new(indented));
    Ok(Some(Replacement::new(Format::Json, producer, "again, indented")))
}
