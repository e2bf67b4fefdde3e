//! Reading a level's documents from the disk, and parsing them as a kind.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::{
    Card, Depth, Document, DocumentFile, Facts, Kind, Layout, Reading, Role, Site, State, project, single, verdicts,
};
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
    /// The start of a level file that is not read at this depth, and has no metadata to speak for it.
    glimpse: Option<Vec<u8>>,
}

struct Fetched {
    document: usize,
    file: usize,
    bytes: Vec<u8>,
}

impl Unparsed {
    pub fn at(site: &Site, layout: &'static Layout, markers: &[&str], depth: Depth) -> Self {
        let (mut documents, others) = match layout.project() {
            Some(project)
                if depth == Depth::Name
                    && let Some(metadata) = project.metadata_at(site) =>
            {
                (vec![metadata], Vec::new())
            }
            Some(project) => project.list(site, markers),
            None => (layout.documents(site, markers), Vec::new()),
        };
        let is_its_own_metadata = layout.described().is_some_and(|one| one.has_card || !one.named_by.is_empty());
        let own_depth = if is_its_own_metadata { Depth::Whole } else { depth };
        let mut fetched = Vec::new();
        for (document, Document { role, files, .. }) in documents.iter_mut().enumerate() {
            if *role == Role::Data {
                break;
            }

            for (index, file) in files.iter_mut().enumerate() {
                if let Some(bytes) = fetch(file, *role, own_depth, layout.size_limit(*role)) {
                    fetched.push(Fetched { document, file: index, bytes });
                }
            }
        }
        let glimpse = match (layout, &documents[..]) {
            (Layout::Pair, [level, metadata]) if fetched.is_empty() && metadata.files.is_empty() => {
                level.file().filter(|file| !file.is_encrypted).and_then(|file| look::start_of(&file.path, 1024).ok())
            }
            _ => None,
        };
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
        Self { reading, depth, is_file: site.is_file, fetched, glimpse }
    }

    pub fn bytes(&self) -> Vec<&[u8]> {
        self.fetched.iter().map(|fetched| &fetched.bytes[..]).chain(self.glimpse.as_deref()).collect()
    }

    pub fn parse_as(self, kind: &Kind) -> Reading {
        let Self { mut reading, depth, is_file, fetched, .. } = self;
        let mut unread_id = None;
        for Fetched { document, file, bytes } in fetched {
            let role = reading.documents[document].role;
            let file = &mut reading.documents[document].files[file];
            if role != reading.layout.card_role() || (kind.ids.is_none() && kind.sync.is_none()) {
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
        follow_names(&mut reading);
        if reading.layout.has(Role::Data) || reading.layout.has_companions() {
            read_data_files(kind, &mut reading.documents[1..], depth);
        }
        reading.card = match reading.content(reading.layout.card_role()) {
            Some(metadata) => kind.card(metadata),
            None => Card { id: unread_id, ..Card::default() },
        };
        if is_file && reading.card.name.is_empty() {
            reading.card.name = single::stem(&reading.path);
        }
        reading.facts = reading.content(Role::Level).map(|level| kind.facts(level));
        if let (Some(facts), Some(hash)) = (&reading.facts, reading.file(Role::Level).and_then(|file| file.hash)) {
            verdicts::note(kind, hash, facts.objects);
        }
        if depth == Depth::Whole && kind.parts.is_some() && reading.layout.has(Role::Data) {
            let contents = reading.documents.iter().filter_map(Document::content);
            reading.facts =
                Some(Facts { objects: contents.map(|one| kind.facts(one).objects).sum(), ..Facts::default() });
        }
        if let (Depth::Whole, Some(needed)) = (depth, kind.needed_files) {
            reading.needs = needed.needs(&reading);
        }
        reading
    }
}

/// Makes its data files those that a described level names.
fn follow_names(reading: &mut Reading) {
    let Some(described) = reading.layout.described() else { return };
    let content = reading.content(reading.layout.card_role()).cloned();
    let index = content.as_ref().and_then(|content| content.index());
    let top = reading.top().to_owned();
    if reading.layout.has_companions() {
        for within in described.companions(&reading.path, index) {
            let file = DocumentFile::new(top.join(&within), Format::Json, false);
            reading.documents.push(match file.path.symlink_metadata() {
                Ok(_) => project::document(Role::Data, Some(within), file),
                Err(_) => project::missing(Role::Data, &top, within),
            });
        }
    } else if let Some(index) = index.filter(|_| !described.named_by.is_empty()) {
        let mut named = described.named_in(index);
        named.extend(reading.data().map(|(path, _)| path.to_owned()).skip(1).filter(|path| described.is_marker(path)));
        project::keep_named(named, &top, &mut reading.documents, &mut reading.others);
    }
}

fn read_data_files(kind: &Kind, documents: &mut [Document], depth: Depth) {
    documents.par_iter_mut().with_min_len(32).with_max_len(64).for_each(|document| {
        for file in &mut document.files {
            if let Some(bytes) = fetch(file, Role::Data, depth, Role::Data.size_limit()) {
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
pub fn fetch(file: &mut DocumentFile, role: Role, depth: Depth, limit: u64) -> Option<Vec<u8>> {
    if file.is_unavailable() {
        return None;
    }
    let bytes = match stamp_and_read(file, role, depth, limit) {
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

fn stamp_and_read(file: &mut DocumentFile, role: Role, depth: Depth, limit: u64) -> std::io::Result<Option<Vec<u8>>> {
    let attributes = look::regular_file(&file.path)?;
    file.stamp = Some(Stamp::of(&attributes));
    if depth != Depth::Whole && role != Role::Metadata {
        return Ok(None);
    }
    look::read_sized(&file.path, attributes.len(), limit).map(Some)
}

impl DocumentFile {
    /// Reads an encrypted file, if one of `passwords` opens it.
    pub fn unlock(&mut self, kind: &Kind, role: Role, passwords: &[Password]) {
        if self.state != State::Protected || passwords.is_empty() {
            return;
        }
        let bytes = self.bytes().ok().filter(|bytes| Some(Hash::of(bytes)) == self.hash);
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
