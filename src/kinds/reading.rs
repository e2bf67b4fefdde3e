//! Reads a site's documents, tells its kind, and says what is wrong with each document.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{
    Card, Claim, Code, Document, DocumentFile, Facts, Finding, KINDS, Key, Kind, Remedy, Resource, Role, Site, State,
    pair, project,
};
use crate::base::password::Password;
use crate::base::text;
use crate::codec::{self, Fault, Format, pgp};
use crate::disk::look::{self, Hash, Stamp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Like `Card`, without listing a project's files: for a scan whose levels are about to be read whole.
    Name,
    /// Names, sizes and the metadata. No level file is opened.
    Card,
    Whole,
}

/// A level's or a backup's own files, as they are now.
#[derive(Clone, Debug)]
pub struct Reading {
    pub kind: &'static dyn Kind,
    /// The bytes told the kind; it is not a guess.
    pub kind_is_known: bool,
    pub documents: Vec<Document>,
    pub card: Card,
    pub facts: Option<Facts>,
    pub path: PathBuf,
    /// A project's other files.
    pub others: Vec<project::Other>,
    pub needs: Vec<Resource>,
    pub is_synced: bool,
}

impl Reading {
    /// `guess` gives the kind when no document's bytes do.
    pub fn of(site: &Site, depth: Depth, guess: impl FnOnce() -> &'static dyn Kind) -> Self {
        let guess = std::cell::LazyCell::new(guess);
        let by_names = site.file_of.or_else(|| project::kind_at(site, project::Evidence::Any));
        let laid_out = by_names.or_else(|| (!pair::is_at(site)).then(|| *guess).filter(|kind| kind.is_project()));
        // Every kind that is a pair has the same two documents, and only their bytes tell which it is.
        let (mut documents, others) = match laid_out.and_then(Kind::project) {
            Some(layout) if depth == Depth::Name && site.has(layout.metadata) => {
                (vec![layout.metadata_at(site)], Vec::new())
            }
            Some(layout) => layout.list(site),
            None => (laid_out.unwrap_or(KINDS[0]).documents(site), Vec::new()),
        };
        let mut unparsed = Vec::new();
        for Document { role, files, .. } in documents.iter_mut().take_while(|document| document.role != Role::Data) {
            for file in files {
                let bytes = fetch(file, *role, depth == Depth::Whole || *role == Role::Metadata);
                unparsed.extend(bytes.map(|bytes| (*role, file, bytes)));
            }
        }
        let claimed =
            laid_out.or_else(|| kind_of_bytes(&unparsed.iter().map(|(.., bytes)| &bytes[..]).collect::<Vec<_>>()));
        let kind = claimed.or_else(|| Some(*guess).filter(|kind| kind.is_pair())).unwrap_or(KINDS[0]);
        let (folder, mut unread_id, mut is_synced) = (text::file_name(&site.path), None, false);
        for (role, file, bytes) in unparsed {
            if role == Role::Level {
                parse(kind, role, file, bytes.into());
                continue;
            }
            parse(kind, role, file, bytes[..].into());
            is_synced = kind.is_synced(&bytes, &folder);
            if file.content.is_none() {
                unread_id = unread_id.or_else(|| kind.id_in_unread(&bytes));
            }
        }
        if kind.is_project() {
            documents[1..]
                .par_iter_mut()
                .with_min_len(32)
                .with_max_len(64)
                .flat_map_iter(|document| &mut document.files)
                .for_each(|file| {
                    if let Some(bytes) = fetch(file, Role::Data, depth == Depth::Whole) {
                        parse(kind, Role::Data, file, bytes.into());
                    }
                });
        }
        let (card, facts, needs) = Default::default();
        let mut reading = Self {
            kind,
            kind_is_known: claimed.is_some(),
            documents,
            card,
            facts,
            path: site.path.clone(),
            others,
            needs,
            is_synced,
        };
        reading.card = match reading.content(Role::Metadata) {
            Some(metadata) => kind.card(metadata, &folder),
            None => Card {
                id: unread_id,
                name: site.file_of.map(|_| super::single::stem(&site.path)).unwrap_or_default(),
                ..Card::default()
            },
        };
        reading.facts = reading.content(Role::Level).map(|level| kind.facts(level));
        if depth == Depth::Whole {
            reading.needs = kind.needs(&reading);
        }
        reading
    }

    pub fn unlock(&mut self, passwords: &[Password]) {
        for Document { role, files, .. } in &mut self.documents {
            files.iter_mut().for_each(|file| file.unlock(self.kind, *role, passwords));
        }
        self.facts = self.facts.take().or_else(|| self.content(Role::Level).map(|level| self.kind.facts(level)));
    }

    pub fn document(&self, key: impl Into<Key>) -> Option<&Document> {
        let Key { role, file } = key.into();
        self.documents.iter().find(|document| document.role == role && document.within == file)
    }

    pub fn file(&self, key: impl Into<Key>) -> Option<&DocumentFile> {
        self.document(key)?.file()
    }

    /// The file that stands or falls with the level: its level file; or in a project one that is not sound, else its metadata.
    pub fn main_file(&self) -> Option<&DocumentFile> {
        match self.kind.is_project() {
            true => self.files().find(|file| file.is_damaged() || file.is_unavailable()).or(self.file(Role::Metadata)),
            false => self.file(Role::Level),
        }
    }

    /// What an autosave holds: the level file, or a project's text files.
    pub fn autosaved(&self) -> Vec<(PathBuf, Option<Stamp>)> {
        let documents = self.documents.iter().filter(|document| self.kind.is_project() || document.role == Role::Level);
        let texts = self
            .others
            .iter()
            .filter(|other| other.text.is_some())
            .map(|other| (self.path.join(&other.path), other.text));
        documents.filter_map(Document::file).map(|file| (file.path.clone(), file.stamp)).chain(texts).collect()
    }

    /// Its level file, if its kind has made a `T` of it.
    pub fn model<T: 'static>(&self) -> Option<(&codec::json::Index, &T)> {
        self.content(Role::Level)?.model()
    }

    pub fn content(&self, role: Role) -> Option<&Arc<codec::Content>> {
        self.document(role)?.content()
    }

    pub fn files(&self) -> impl Iterator<Item = &DocumentFile> {
        self.documents.iter().flat_map(|document| &document.files)
    }

    /// Lets go of the parsed documents, and keeps what was learned from them.
    pub fn release(&mut self) {
        let release = |document: &mut Document| document.files.iter_mut().for_each(|file| file.content = None);
        self.documents.iter_mut().for_each(release);
    }

    pub fn findings(&self) -> Vec<Finding> {
        self.documents.iter().flat_map(Document::findings).chain(self.kind.frozen(self)).collect()
    }
}

/// Of the kinds that are pairs, the one with the strongest claim to any of these documents.
pub fn kind_of_bytes(documents: &[&[u8]]) -> Option<&'static dyn Kind> {
    let mut best = (Claim::None, None);
    for (kind, bytes) in
        KINDS.iter().filter(|kind| kind.is_pair()).flat_map(|kind| documents.iter().map(move |bytes| (*kind, bytes)))
    {
        match kind.claim(bytes) {
            Claim::Certain => return Some(kind),
            claim if claim > best.0 => best = (claim, Some(kind)),
            _ => {}
        }
    }
    best.1
}

/// Reads one file on its own, such as an autosave. With no `kind`, its bytes tell.
pub fn read_file(path: &Path, role: Role, kind: Option<&'static dyn Kind>) -> (DocumentFile, &'static dyn Kind) {
    let mut file = DocumentFile::by_ending(path);
    let bytes = fetch(&mut file, role, true);
    let kind = kind.or_else(|| kind_of_bytes(&[bytes.as_ref()?])).unwrap_or(KINDS[0]);
    if let Some(bytes) = bytes {
        parse(kind, role, &mut file, bytes.into());
    }
    (file, kind)
}

/// Notes a file's size and time. If it is to be `opened`, gives its bytes, unless they are encrypted.
fn fetch(file: &mut DocumentFile, role: Role, opened: bool) -> Option<Vec<u8>> {
    if file.is_unavailable() {
        return None;
    }
    let bytes = look::regular_file(&file.path).and_then(|attributes| {
        file.stamp = Some(Stamp::of(&attributes));
        opened.then(|| look::read_sized(&file.path, attributes.len(), role.size_limit())).transpose()
    });
    let bytes = bytes.unwrap_or_else(|error| {
        let fault = if error.kind() == ErrorKind::FileTooLarge { Fault::NotUnderstood } else { Fault::Unavailable };
        file.state = State::Faulty(fault(error.to_string()));
        None
    })?;
    file.hash = Some(Hash::of(&bytes));
    if file.state == State::Protected && codec::holds_no_data(&bytes) {
        file.state = State::Faulty(Fault::Damaged("the encrypted file holds no data from byte 0 on".into()));
    }
    if file.state == State::Protected && pgp::is_cut_off(&bytes) {
        file.state = State::Faulty(Fault::Damaged(format!("the encrypted file is cut off at byte {}", bytes.len())));
    }
    (file.state == State::Unread).then_some(bytes)
}

impl DocumentFile {
    /// Reads an encrypted file, if one of `passwords` opens it.
    pub fn unlock(&mut self, kind: &dyn Kind, role: Role, passwords: &[Password]) {
        if self.state != State::Protected || passwords.is_empty() {
            return;
        }
        let bytes = look::read(&self.path, role.size_limit()).ok().filter(|bytes| Some(Hash::of(bytes)) == self.hash);
        // What is no password message at all may be a later format of the game's, and is left alone.
        let Some(bytes) = bytes.filter(|bytes| pgp::begins_like_a_message(bytes)) else { return };
        match pgp::unseal(&bytes, passwords, role.size_limit()) {
            Ok(None) => {}
            Ok(Some((password, clear))) => {
                self.password = Some(password);
                parse(kind, role, self, clear.into());
            }
            Err(error) if error.kind() == ErrorKind::FileTooLarge => {
                self.state = State::Faulty(Fault::NotUnderstood(error.to_string()))
            }
            Err(error) => {
                self.state = State::Faulty(Fault::Damaged(format!(
                    "the encrypted file is damaged between byte 0 and byte {} ({error})",
                    bytes.len()
                )))
            }
        }
    }
}

fn parse(kind: &dyn Kind, role: Role, file: &mut DocumentFile, bytes: std::borrow::Cow<[u8]>) {
    let format = Format::of(&bytes).filter(|_| kind.is_pair()).unwrap_or(file.format);
    let read = kind.read(role, format, bytes);
    if !matches!(read, Err(Fault::Damaged(_))) {
        file.format = format;
    }
    match read {
        Ok(content) => (file.state, file.content) = (State::Whole, Some(Arc::new(content))),
        Err(fault) => file.state = State::Faulty(fault),
    }
}

impl Document {
    pub fn findings(&self) -> Vec<Finding> {
        findings_of(self)
    }
}

fn findings_of(document: &Document) -> Vec<Finding> {
    const LEFT_ALONE: Remedy = Remedy::Advice("It is left as it is, and can still be backed up.");
    let (missing, unreadable, noun) = match document.role {
        Role::Level => (Code::LevelMissing, Code::LevelUnreadable, "level file"),
        Role::Metadata => (Code::MetadataMissing, Code::MetadataUnreadable, "metadata"),
        Role::Data => (Code::FileUnreadable, Code::FileUnreadable, "file"),
    };
    let mut findings = Vec::new();
    if let (None, Some((_, home))) = (document.file(), document.homes.first()) {
        findings.push(Finding::new(missing, text::file_name(home), format!("the {noun} is missing"), Remedy::Repair));
    }
    for (index, file) in document.files.iter().enumerate() {
        let mut add =
            |code, cause: &str, remedy| findings.push(Finding::new(code, document.name_of(file), cause, remedy));
        if index > 0 {
            let cause = format!("it lies beside {}, which is the one that the game reads", document.files[0].name());
            add(Code::BothFormats, &cause, Remedy::Repair);
        } else if let Some(right) = document.right_name_for(file) {
            add(Code::WrongName, &format!("it should be called {}", text::file_name(&right)), Remedy::Repair);
        }
        match &file.state {
            State::Faulty(Fault::Unavailable(cause)) => {
                add(Code::Unavailable, cause, Remedy::Advice("Make the file readable, then check again."));
            }
            _ if index > 0 => {}
            State::Faulty(Fault::Damaged(cause)) => add(unreadable, cause, Remedy::Repair),
            State::Faulty(Fault::DamagedPicture(cause)) => add(Code::ImageUnreadable, cause, Remedy::Repair),
            State::Faulty(Fault::NotUnderstood(cause)) => add(Code::NotUnderstood, cause, LEFT_ALONE),
            State::Faulty(Fault::WrongValue(cause)) => add(Code::NotUnderstood, cause, Remedy::Restore),
            State::Faulty(Fault::Newer(cause)) => add(Code::NewerGeneration, cause, LEFT_ALONE),
            State::Protected => add(Code::Protected, "the level file is encrypted", Remedy::Unlock),
            State::Whole if file.is_encrypted => {
                add(Code::Protected, "the level file is encrypted", Remedy::Advice("The password opens it."));
            }
            State::Unread | State::Whole => {}
        }
    }
    findings.extend(document.conflicts.iter().map(|copy| {
        let cause = format!("a sync tool or a browser left this second copy of the {noun}");
        Finding::new(Code::ConflictCopy, document.name_of(copy), cause, Remedy::Compare(copy.name()))
    }));
    findings
}
