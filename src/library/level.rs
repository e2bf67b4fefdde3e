//! One row of the list: a level's files as they were read, and its findings.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rayon::prelude::*;

use super::words::Words;
use super::{LEVELS_FOLDER, ReadOnly};
use crate::base::clock::{self, Time};
use crate::base::error::{Error, Result};
use crate::base::line::Tone;
use crate::base::names;
use crate::base::password::Password;
use crate::base::text;
use crate::codec::Format;
use crate::codec::archive::Form;
use crate::disk::look;
use crate::history::{self, Owner};
use crate::kinds::{self, Recognised, has_documents};
use crate::level::finding::Status;
use crate::level::project::Other;
use crate::level::{
    self, Called, Card, Code, Depth, Finding, Inspection, Kind, LevelId, Namesakes, Reading, Remedy, Resource, Role,
    Setting, Severity, Site, Source, missing_resources,
};

#[derive(Clone, Debug)]
pub struct Level {
    pub path: PathBuf,
    /// How many folders lie between the folder of levels and it.
    pub(super) depth: usize,
    kind: &'static Kind,
    /// Names or bytes told the kind; it is not a guess.
    pub kind_is_known: bool,
    pub reading: Reading,
    /// From the metadata; where that does not read, from its bytes or the folder's name.
    pub id: Option<LevelId>,
    /// Worst first.
    pub findings: Vec<Finding>,
    /// The level file was read too.
    pub checked: bool,
    pub read_only: Option<ReadOnly>,
    /// The folder that really holds the level, if it lies too deep.
    pub nested: Option<PathBuf>,
    /// Of the whole folder, once it has been measured.
    pub size: Option<u64>,
    /// Without its faults, which are among the findings.
    pub inspection: Inspection,
    pub is_starred: bool,
    /// Once its history has been looked at.
    pub copies: Option<Copies>,
    pub namesakes: Namesakes,
    /// What its history calls it, if it has lost its metadata and its folder's name is an id.
    pub(super) former_name: Option<String>,
    words: OnceLock<Words>,
}

/// What there is to go back to.
#[derive(Clone, Copy, Debug)]
pub struct Copies {
    pub newest: Option<Time>,
    pub has_a_good_one: bool,
}

impl Level {
    /// A level whose folder is not there, or cannot be listed.
    pub fn absent(path: &Path) -> Self {
        Self::bare(path, kinds::read(&Site::empty(path), Depth::Card, kinds::fallback), Depth::Card)
    }

    fn bare(path: &Path, Recognised { kind, is_sure, reading }: Recognised, depth: Depth) -> Self {
        let mut id = reading.card.id.clone();
        if id.is_none() && reading.content(Role::Metadata).is_none() {
            id = kind.id_of_folder(&text::file_name(path));
        }
        Self {
            path: path.to_owned(),
            depth: 0,
            kind,
            kind_is_known: is_sure,
            id,
            reading,
            findings: Vec::new(),
            checked: depth == Depth::Whole,
            read_only: ReadOnly::by_path(path),
            nested: None,
            size: None,
            inspection: Inspection::default(),
            is_starred: false,
            copies: None,
            namesakes: Namesakes::default(),
            former_name: None,
            words: OnceLock::new(),
        }
    }

    /// For a folder that is no level of a root, such as a backup.
    pub fn examine(path: &Path, depth: Depth, passwords: &[Password], guess: impl FnOnce() -> &'static Kind) -> Self {
        Self::read(path, depth, passwords, |site| kinds::read(site, depth, guess))
    }

    pub(super) fn read(
        path: &Path,
        depth: Depth,
        passwords: &[Password],
        read: impl FnOnce(&Site) -> Recognised,
    ) -> Self {
        match kinds::site_at(path) {
            Ok(site) => Self::at(&site, depth, passwords, read(&site)),
            Err(error) => Self { checked: depth == Depth::Whole, ..Self::unavailable(path, &error) },
        }
    }

    /// As its files are now.
    pub fn read_again(&self, depth: Depth, passwords: &[Password], guess: impl FnOnce() -> &'static Kind) -> Self {
        let read = |site: &Site| kinds::read_known(site, depth, self.kind, guess);
        Self {
            depth: self.depth,
            is_starred: self.is_starred,
            namesakes: self.namesakes,
            former_name: self.former_name.clone(),
            ..Self::read(&self.path, depth, passwords, read)
        }
    }

    pub(super) fn lying_in(self, levels: &Path) -> Self {
        Self { depth: self.path.strip_prefix(levels).map_or(0, |within| within.iter().skip(1).count()), ..self }
    }

    pub(super) fn unavailable(path: &Path, error: &std::io::Error) -> Self {
        let remedy = Remedy::Advice("Make the folder readable, then check again.");
        let finding = Finding::new(Code::Unavailable, "", format!("the folder cannot be read: {error}"), remedy);
        Self { findings: vec![finding], ..Self::absent(path) }
    }

    pub(super) fn at(site: &Site, depth: Depth, passwords: &[Password], recognised: Recognised) -> Self {
        let mut level = Self::bare(&site.path, recognised, depth);
        if level.reading.files().next().is_none()
            && level.kind.layout.described().is_none()
            && let Some(inner) = nested_level(site)
        {
            let name = inner.path.strip_prefix(&site.path).unwrap_or(&inner.path).display().to_string();
            level = Self::bare(&site.path, kinds::read(&inner, depth, || level.kind()), depth);
            level.findings.push(Finding::new(
                Code::NestedFolder,
                name,
                "the level sits a folder too deep, as after unzipping",
                Remedy::Repair,
            ));
            level.nested = Some(inner.path);
        } else {
            level.reading.unlock(level.kind, passwords);
            level.findings = level.reading.findings();
            level.findings.extend(level.kind.frozen(&level.reading));
            if !passwords.is_empty() {
                for locked in level.findings.iter_mut().filter(|finding| finding.remedy == Remedy::Unlock) {
                    locked.cause += ", and the password is wrong";
                }
            }
        }
        if depth == Depth::Whole {
            level.look_closer();
        }
        if let Some(reason) = level.read_only {
            level.findings.push(Finding::new(Code::ReadOnly, "", reason.cause(), Remedy::Copy));
        }
        level.add_findings(Vec::new());
        level
    }

    /// What takes more than reading the documents.
    fn look_closer(&mut self) {
        /// Enough for both documents of a pair in both formats, and to tell a project that is locked whole.
        const FEW: usize = 4;
        let is_locked = self
            .reading
            .files()
            .take(FEW)
            .any(|file| file.path.metadata().is_ok_and(|file| file.permissions().readonly()));
        self.read_only = ReadOnly::of(&self.path).or(is_locked.then_some(ReadOnly::NotWritable));
        self.measure();
        if self.nested.is_none() {
            self.findings.extend(self.missing_media());
        }
    }

    fn missing_media(&self) -> Vec<Finding> {
        let resources = self.resources();
        let mut missing = missing_resources(self.top(), &resources);
        let mut remedy = Remedy::Repair;
        // What a map uses lies around it, often through `..`, and is in none of its backups.
        if self.kind.layout.has_ending() {
            remedy = Remedy::Advice("Put it back, or choose another in its editor.");
            for Resource { name, sources, .. } in &resources {
                if let [Source::Outside(place)] = &sources[..]
                    && !self.top().join(place).exists()
                {
                    missing.push((name.clone(), place.into()));
                }
            }
        }
        let finding = |(name, file): (String, PathBuf)| {
            if self.kind.layout.has_ending() {
                let cause = format!("it uses {} ({name}), which is not there", text::slashed(&file));
                return Finding::new(Code::ResourceMissing, self.last_name(), cause, remedy.clone());
            }
            let cause = format!("{name} is missing");
            Finding::new(Code::ResourceMissing, file.display().to_string(), cause, remedy.clone())
        };
        missing.into_iter().map(finding).collect()
    }

    /// What its export is, unless the user says otherwise.
    pub fn usual_form(&self) -> Form {
        if self.reading.companions().next().is_some() { Form::Zip } else { self.kind.layout.usual_form() }
    }

    /// The folder that the paths in it start from.
    pub fn top(&self) -> &Path {
        self.kind.layout.top(&self.path)
    }

    /// The first of the cover's possible files that is there.
    pub fn find_cover(&self) -> Option<PathBuf> {
        let folder = self.nested.as_deref().unwrap_or(self.top());
        let named = self.card().cover.as_ref().and_then(Source::inside);
        let usual = self.kind().covers().map(Path::new).into_iter().filter(|_| self.kind.layout.has_media());
        let covers = named.into_iter().chain(usual);
        covers.map(|cover| folder.join(cover)).find(|cover| cover.is_file())
    }

    /// The files that the level and its metadata name.
    pub fn resources(&self) -> Vec<Resource> {
        let cover = self.card().cover.clone().filter(|cover| self.card().needs_cover || cover.inside().is_none());
        let used = self.reading.facts.iter().flat_map(|facts| facts.resources.iter().flatten().cloned());
        used.chain(self.reading.needs.iter().cloned())
            .chain(cover.map(|cover| Resource::new("the cover", vec![cover])))
            .collect()
    }

    pub fn add_findings(&mut self, findings: Vec<Finding>) {
        self.findings.extend(findings);
        self.findings.sort_by_key(|finding| (finding.severity, finding.code != Code::Interrupted));
        let Some(read_only) = self.read_only else { return };
        for finding in self.findings.iter_mut().filter(|finding| finding.remedy == Remedy::Repair) {
            finding.remedy = match read_only {
                ReadOnly::Synced => Remedy::Fork,
                ReadOnly::BuiltIn | ReadOnly::Workshop if finding.code == Code::LevelMissing => {
                    Remedy::Advice("Download it again.")
                }
                _ => Remedy::Copy,
            };
        }
    }

    pub fn kind(&self) -> &'static Kind {
        self.kind
    }

    /// `None` where the kind is only a guess.
    pub fn known_kind(&self) -> Option<&'static Kind> {
        if self.kind_is_known { Some(self.kind) } else { None }
    }

    /// The id under which the game finds it. It finds none that lies too deep.
    pub(super) fn id_in_use(&self) -> Option<&LevelId> {
        if self.nested.is_some() { None } else { self.id.as_ref() }
    }

    pub fn can_be_repaired(&self) -> bool {
        // A document with conflict markers can also go back to a snapshot.
        let is_marked_document =
            |finding: &Finding| finding.remedy == Remedy::MergeSides && finding.code != Code::ConflictMarkers;
        self.findings.iter().any(|finding| finding.remedy == Remedy::Repair || is_marked_document(finding))
    }

    pub fn card(&self) -> &Card {
        &self.reading.card
    }

    /// None once its documents have been let go.
    pub fn settings(&self) -> Vec<Setting> {
        self.reading
            .content(Role::Metadata)
            .map(|metadata| self.kind.settings(metadata, &self.reading))
            .unwrap_or_default()
    }

    /// Its path from the folder of levels, with `/`.
    pub fn folder(&self) -> Cow<'_, str> {
        match self.os_folder() {
            Cow::Borrowed(name) => name.to_string_lossy(),
            Cow::Owned(path) => path.to_string_lossy().into_owned().into(),
        }
    }

    pub(super) fn os_folder(&self) -> Cow<'_, OsStr> {
        if self.depth == 0 {
            return self.path.file_name().unwrap_or(self.path.as_os_str()).into();
        }
        let levels = self.path.ancestors().nth(self.depth + 1).unwrap_or(&self.path);
        history::folder_of(self.path.strip_prefix(levels).unwrap_or(&self.path)).into()
    }

    /// Its own folder's or file's name.
    pub fn last_name(&self) -> Cow<'_, str> {
        text::file_name(&self.path)
    }

    /// The folders that it lies in, unless it lies at the top.
    pub fn place(&self) -> Option<String> {
        Some(self.folder().rsplit_once('/')?.0.to_owned())
    }

    /// The name in the metadata, or else the folder's.
    pub fn name(&self) -> Cow<'_, str> {
        if self.card().name.trim().is_empty() { self.last_name() } else { self.card().name.as_str().into() }
    }

    pub fn called(&self) -> Called {
        match &self.former_name {
            // No command finds it by that name.
            Some(name) if self.card().name.is_empty() => {
                Called::new(name, &self.folder(), Namesakes { by_name: true, ..self.namesakes })
            }
            _ => Called::new(&self.card().name, &self.folder(), self.namesakes),
        }
    }

    /// For a row of a list.
    pub fn shown_name(&self) -> Cow<'_, str> {
        match &self.former_name {
            Some(name) if self.card().name.is_empty() => name.into(),
            _ => self.name(),
        }
    }

    /// What a message calls it.
    pub fn title(&self) -> String {
        self.called().title
    }

    pub fn owner(&self) -> Owner {
        Owner { folder: self.os_folder().into_owned(), id: self.id.clone(), kind: self.known_kind() }
    }

    /// Its declared id, or the folder's name where its kind goes by that.
    pub fn shown_id(&self) -> Option<Cow<'_, str>> {
        match &self.id {
            Some(id) => Some(id.as_str().into()),
            None => self.kind().goes_by_folder().then(|| self.folder()),
        }
    }

    pub fn status(&self) -> Status {
        Status::of(&self.findings)
    }

    /// Tells the status without colour too. A level that looks fine but is not yet checked gets a dot.
    pub fn sign(&self) -> (&'static str, Tone) {
        match (self.status(), self.checked) {
            (Status::Ok, false) => ("·", Tone::Faint),
            (status, _) => status.sign(),
        }
    }

    /// Whether two scans saw the same files and findings.
    pub fn looks_like(&self, other: &Self) -> bool {
        let files =
            |level: &Self| level.reading.files().map(|file| (file.path.clone(), file.stamp)).collect::<Vec<_>>();
        self.findings == other.findings && files(self) == files(other)
    }

    pub fn measure(&mut self) {
        if self.kind().layout.has_companions() {
            self.size = Some(self.documents_size());
            return;
        }
        if !self.kind().layout.has(Role::Data) {
            self.size = fs_extra::dir::get_size(look::through_links(&self.path)).ok();
            return;
        }
        // Listing its data files has found the others too, and has left out `.git`.
        let size_of = |other: &Other| match other.text {
            Some(stamp) => stamp.size,
            None => self.path.join(&other.path).metadata().map_or(0, |file| file.len()),
        };
        let others: u64 = self.reading.others.par_iter().with_min_len(64).map(size_of).sum();
        self.size = Some(self.documents_size() + others);
    }

    /// What a filter looks through and a sort compares.
    pub fn words(&self) -> &Words {
        self.words.get_or_init(|| Words::of(&self.shown_name(), &self.folder(), self.card()))
    }

    /// Adds the findings of Gravewright's importer, for a kind that it imports.
    pub fn add_importers_findings(&mut self) {
        self.add_findings(self.inspection.importer.iter().flat_map(|(_, findings)| findings.clone()).collect());
    }

    /// Why a level that has been read does not load.
    pub fn damage(&self) -> Option<String> {
        use Code::*;
        let is_damage = |finding: &&Finding| {
            matches!(
                finding.code,
                LevelMissing
                    | LevelUnreadable
                    | MetadataMissing
                    | MetadataUnreadable
                    | FileUnreadable
                    | ImageUnreadable
            )
        };
        self.findings
            .iter()
            .filter(|finding| finding.severity == Severity::Error)
            .find(is_damage)
            .map(|finding| format!("{}: {}", finding.file, finding.cause))
    }

    /// It has no metadata, and its game writes none.
    pub fn does_without_metadata(&self) -> bool {
        self.finding(Code::MetadataMissing).is_some_and(|finding| finding.severity == Severity::Note)
    }

    /// Its documents that are damaged, or missing and needed.
    pub fn lost_documents(&self) -> impl Iterator<Item = &level::Document> {
        let is_needed = |document: &&level::Document| document.role != Role::Metadata || !self.does_without_metadata();
        self.reading.documents.iter().filter(|document| document.is_lost()).filter(is_needed)
    }

    pub fn is_protected(&self) -> bool {
        self.reading.file(Role::Level).is_some_and(|file| file.is_encrypted)
    }

    pub fn finding(&self, code: Code) -> Option<&Finding> {
        self.findings.iter().find(|finding| finding.code == code)
    }

    pub fn format(&self, role: Role) -> Option<Format> {
        match self.reading.file(role) {
            Some(file) => Some(file.format),
            // Data files stand in for a level file, and are always JSON.
            None if role == Role::Level && self.kind().layout.has(Role::Data) => Some(Format::Json),
            None => None,
        }
    }

    pub fn seconds(&self) -> Option<f64> {
        self.card().seconds.or(self.reading.facts.as_ref().and_then(|facts| facts.seconds))
    }

    /// When a document was last saved.
    pub fn modified(&self) -> Option<Time> {
        self.reading.files().filter_map(|file| file.stamp).map(|stamp| clock::from_system(stamp.modified)).max()
    }

    pub fn documents_size(&self) -> u64 {
        self.reading.files().filter_map(|file| file.stamp).map(|stamp| stamp.size).sum()
    }

    pub fn document_paths(&self) -> Vec<PathBuf> {
        self.reading.files().map(|file| file.path.clone()).collect()
    }

    /// Refuses a project whose files are never rewritten.
    pub fn refuse_if_frozen(&self) -> Result<()> {
        match self.kind().frozen(&self.reading) {
            Some(finding) => Err(self.refusal(&finding)),
            None => Ok(()),
        }
    }

    /// A refusal in the words of one of its findings.
    pub fn refusal(&self, finding: &Finding) -> Error {
        Error::refused(finding.message(&self.called()))
    }

    /// Refuses, in the finding's own words, if the level has one of these findings.
    pub fn refuse_if(&self, codes: &[Code]) -> Result<()> {
        match codes.iter().find_map(|code| self.finding(*code)) {
            Some(finding) => Err(self.refusal(finding)),
            None => Ok(()),
        }
    }
}

/// The level in a folder that holds nothing else, however many wrappers deep.
fn nested_level(outer: &Site) -> Option<Site> {
    const DEEPEST: usize = 4;
    let only_child = |site: &Site| {
        let mut names = site.names.iter().filter(|name| !names::is_hidden(name) && !level::is_clutter(name.as_ref()));
        // A folder that holds `levels` or mods is a root of its own.
        let is_a_root = |name: &OsStr| {
            name == LEVELS_FOLDER || kinds::is_home_of_projects(name.as_ref()) || kinds::is_home_of_projects(&site.path)
        };
        let only = names.next().filter(|name| names.next().is_none() && !is_a_root(name))?;
        Site::folder(&site.path.join(only)).ok().filter(|inner| !inner.path.is_symlink())
    };
    let inner = std::iter::successors(only_child(outer), only_child).take(DEEPEST).find(has_documents)?;
    if kinds::described_at(&inner).is_some() && kinds::by_metadata(&inner).is_none() { None } else { Some(inner) }
}
