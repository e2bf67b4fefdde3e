//! Reading a level's documents from the disk, and parsing them as a kind.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Card, Depth, Document, DocumentFile, Kind, Layout, Reading, Role, Site, State, single, verdicts};
use crate::base::password::Password;
use crate::base::text;
use crate::codec::{self, Fault, Format, pgp};
use crate::disk::look::{self, Hash, Stamp};

/// A site's documents, with the bytes of those that can tell its kind.
pub struct Unparsed {
    reading: Reading,
    depth: Depth,
    is_file: bool,
    fetched: Vec<Fetched>,
}

struct Fetched {
    document: usize,
    file: usize,
    bytes: Vec<u8>,
}

impl Unparsed {
    pub fn at(site: &Site, layout: &'static Layout, markers: &[&str], depth: Depth) -> Self {
        let (mut documents, others) = match layout.project() {
            Some(project) if depth == Depth::Name && site.has(project.metadata) => {
                (vec![project.metadata_at(site)], Vec::new())
            }
            Some(project) => project.list(site, markers),
            None => (layout.documents(site, markers), Vec::new()),
        };
        let mut fetched = Vec::new();
        for (document, Document { role, files, .. }) in documents.iter_mut().enumerate() {
            if *role == Role::Data {
                break;
            }

            for (index, file) in files.iter_mut().enumerate() {
                if let Some(bytes) = fetch(file, *role, depth) {
                    fetched.push(Fetched { document, file: index, bytes });
                }
            }
        }
        let reading = Reading {
            layout,
            documents,
            card: Card::default(),
            facts: None,
            path: site.path.clone(),
            others,
            needs: Vec::new(),
            is_synced: false,
        };
        Self { reading, depth, is_file: site.is_file, fetched }
    }

    pub fn bytes(&self) -> Vec<&[u8]> {
        self.fetched.iter().map(|fetched| &fetched.bytes[..]).collect()
    }

    pub fn parse_as(self, kind: &Kind) -> Reading {
        let Self { mut reading, depth, is_file, fetched } = self;
        let mut unread_id = None;
        for Fetched { document, file, bytes } in fetched {
            let role = reading.documents[document].role;
            let file = &mut reading.documents[document].files[file];
            if role == Role::Level {
                parse(kind, role, file, bytes.into());
                continue;
            }
            parse(kind, role, file, bytes[..].into());
            if file.content.is_none() && unread_id.is_none() {
                unread_id = kind.id_in_unread(&bytes);
            }
            if let Some(sync) = kind.sync {
                reading.is_synced = sync.is_synced(&bytes, &text::file_name(&reading.path));
            }
        }
        if reading.layout.has(Role::Data) {
            read_data_files(kind, &mut reading.documents[1..], depth);
        }
        reading.card = match reading.content(Role::Metadata) {
            Some(metadata) => kind.card(metadata),
            None if is_file => Card { name: single::stem(&reading.path), ..Card::default() },
            None => Card { id: unread_id, ..Card::default() },
        };
        reading.facts = reading.content(Role::Level).map(|level| kind.facts(level));
        if let (Some(facts), Some(hash)) = (&reading.facts, reading.file(Role::Level).and_then(|file| file.hash)) {
            verdicts::note(kind, hash, facts.objects);
        }
        if let (Depth::Whole, Some(needed)) = (depth, kind.needed_files) {
            reading.needs = needed.needs(&reading);
        }
        reading
    }
}

fn read_data_files(kind: &Kind, documents: &mut [Document], depth: Depth) {
    documents.par_iter_mut().with_min_len(32).with_max_len(64).for_each(|document| {
        for file in &mut document.files {
            if let Some(bytes) = fetch(file, Role::Data, depth) {
                parse(kind, Role::Data, file, bytes.into());
            }
        }
    });
}

impl Reading {
    pub fn unlock(&mut self, kind: &Kind, passwords: &[Password]) {
        for Document { role, files, .. } in &mut self.documents {
            for file in files {
                file.unlock(kind, *role, passwords);
            }
        }
        if self.facts.is_none() {
            self.facts = self.content(Role::Level).map(|level| kind.facts(level));
        }
    }
}

/// Notes a file's size and time. If it is opened at this `depth`, gives its bytes, unless they are encrypted.
pub fn fetch(file: &mut DocumentFile, role: Role, depth: Depth) -> Option<Vec<u8>> {
    if file.is_unavailable() {
        return None;
    }
    let bytes = match stamp_and_read(file, role, depth) {
        Ok(bytes) => bytes?,
        Err(error) => {
            let fault = match error.kind() {
                ErrorKind::FileTooLarge => Fault::NotUnderstood(error.to_string().into()),
                _ => Fault::Unavailable(error.to_string().into()),
            };
            file.state = State::Faulty(fault);
            return None;
        }
    };
    glance(file, &bytes);
    if file.state == State::Unread { Some(bytes) } else { None }
}

/// What can be told of a file's bytes without parsing or decrypting them.
fn glance(file: &mut DocumentFile, bytes: &[u8]) {
    file.hash = Some(Hash::of(bytes));
    if file.state == State::Protected && codec::holds_no_data(bytes) {
        file.state = State::Faulty(Fault::Damaged("the encrypted file holds no data from byte 0 on".into()));
    }
    if file.state == State::Protected && pgp::is_cut_off(bytes) {
        file.state =
            State::Faulty(Fault::Damaged(format!("the encrypted file is cut off at byte {}", bytes.len()).into()));
    }
}

/// A document whose bytes are at hand. `path` only names it.
pub fn from_bytes(kind: &Kind, role: Role, path: &Path, bytes: &[u8]) -> DocumentFile {
    let mut file = DocumentFile::by_ending(path);
    glance(&mut file, bytes);
    if file.state == State::Unread {
        parse(kind, role, &mut file, bytes.into());
    }
    file
}

fn stamp_and_read(file: &mut DocumentFile, role: Role, depth: Depth) -> std::io::Result<Option<Vec<u8>>> {
    let attributes = look::regular_file(&file.path)?;
    file.stamp = Some(Stamp::of(&attributes));
    if depth != Depth::Whole && role != Role::Metadata {
        return Ok(None);
    }
    look::read_sized(&file.path, attributes.len(), role.size_limit()).map(Some)
}

impl DocumentFile {
    /// Reads an encrypted file, if one of `passwords` opens it.
    pub fn unlock(&mut self, kind: &Kind, role: Role, passwords: &[Password]) {
        if self.state != State::Protected || passwords.is_empty() {
            return;
        }
        let bytes = self.bytes(role).ok().filter(|bytes| Some(Hash::of(bytes)) == self.hash);
        // What is no password message at all may be a later format of the game's, and is left alone.
        let Some(bytes) = bytes.filter(|bytes| pgp::begins_like_a_message(bytes)) else { return };
        match pgp::decrypt(&bytes, passwords, role.size_limit()) {
            Ok(None) => {}
            Ok(Some((password, clear))) => {
                self.password = Some(password);
                parse(kind, role, self, clear.into());
            }
            Err(error) if error.kind() == ErrorKind::FileTooLarge => {
                self.state = State::Faulty(Fault::NotUnderstood(error.to_string().into()))
            }
            Err(error) => {
                self.state = State::Faulty(Fault::Damaged(
                    format!("the encrypted file is damaged between byte 0 and byte {} ({error})", bytes.len()).into(),
                ))
            }
        }
    }
}

pub fn parse(kind: &Kind, role: Role, file: &mut DocumentFile, bytes: std::borrow::Cow<[u8]>) {
    let format = match Format::of(&bytes) {
        Some(by_bytes) if kind.layout.has_two_formats() => by_bytes,
        _ => file.format,
    };
    // A map takes its bytes along, so this cannot wait for it to fail. Nothing that loads has such a line.
    file.has_conflict_markers = Format::of(&bytes) != Some(Format::Blob) && codec::json::has_conflict_markers(&bytes);
    let read = kind.read(role, format, bytes);
    if !matches!(read, Err(Fault::Damaged(_))) {
        file.format = format;
    }
    match read {
        Ok(content) => {
            file.state = State::Whole;
            file.content = Some(Arc::new(content));
        }
        Err(fault) => file.state = State::Faulty(fault),
    }
}
