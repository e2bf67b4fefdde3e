//! Reading the three sides of a merge.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Ancestor, Merge, Other};
use crate::base::error::{Error, IoContext, Result};
use crate::base::text;
use crate::codec::archive::Archive;
use crate::codec::markers;
use crate::disk::look::{self, Hash};
use crate::history::{Snapshot, SnapshotType};
use crate::kinds;
use crate::level::described::Verdict;
use crate::level::document::Key;
use crate::level::{CardEdit, Code, Kind, Role};
use crate::library::{Level, Library};
use crate::ops::Planner;
use crate::ops::steps::arrival::{self, Arrival};
use crate::ops::steps::replace;
use crate::query::ancestry::{self, Base, Lineage};
use crate::query::diff;
use crate::query::edition::{Edition, File, Reach, held_document};

pub struct Sides {
    pub mine: Edition,
    /// The level as it is, where `mine` is one side of its conflict markers.
    pub on_disk: Option<Edition>,
    pub theirs: Edition,
    pub base: Option<Base>,
    pub archive: Option<Arc<Archive>>,
    /// The folder that a single document of theirs lies in, and so perhaps the files that it names.
    pub beside: Option<PathBuf>,
    /// The conflict copies that `theirs` was read from.
    pub copies: Vec<(PathBuf, Option<Hash>)>,
    pub notes: Vec<String>,
}

impl Sides {
    /// `theirs` is what the request names, if it names any.
    pub fn read(planner: &Planner, request: &Merge, level: &Level, theirs: Option<Read>) -> Result<Self> {
        let library = planner.library;
        let other_level = if let Some(Other::Level(path)) = &request.other { library.level_at(path) } else { None };
        let mut sides = match theirs {
            None => Self::of_leftovers(library, level)?,
            Some(theirs) => Self::with(library, level, theirs)?,
        };
        let lineage = match other_level {
            _ if sides.on_disk.is_some() || !sides.copies.is_empty() => Lineage::Shared,
            Some(other) => Lineage::Copied(other),
            None => Lineage::Sent,
        };
        sides.keep_my_name()?;
        match &request.base {
            Ancestor::None => sides.base = None,
            Ancestor::FromHistory if sides.base.is_some() => {}
            Ancestor::FromHistory => sides.base = ancestry::find(library, level, [&sides.mine, &sides.theirs], lineage),
            Ancestor::Given(given) => {
                let mut edition = read(planner, level, given)?.edition;
                sides.complete(&mut edition, || ancestry::find(library, level, [&sides.mine, &sides.theirs], lineage));
                sides.base = Some(Base { described: edition.name.clone(), edition, ids: Default::default() });
            }
        }
        sides.notes.insert(0, match (&sides.base, &request.base) {
            (Some(base), _) => format!("The base is {}.", base.described),
            (None, Ancestor::None) => "With no base, nothing is removed, and whatever differs is a conflict.".into(),
            (None, _) => "The history has no state that both are sure to have started from. So nothing is removed, and whatever \
                          differs is a conflict. If you know that state, name it with --base."
                .into(),
        });
        Ok(sides)
    }

    fn of(mine: Edition, theirs: Edition) -> Self {
        Self {
            mine,
            on_disk: None,
            theirs,
            base: None,
            archive: None,
            beside: None,
            copies: Vec::new(),
            notes: Vec::new(),
        }
    }

    fn with(library: &Library, level: &Level, Read { edition, archive, document }: Read) -> Result<Self> {
        level.refuse_if(&[Code::LevelMissing, Code::LevelUnreadable])?;
        let mut sides = Self { archive, ..Self::of(Edition::of_level(library, level, Reach::Everything)?, edition) };

        if let Some(path) = document {
            sides.beside = path.parent().map(Path::to_owned);
            if conflict_copies(library, level).iter().any(|(_, copy)| crate::library::is_same(copy, &path)) {
                sides.copies.push((path.clone(), Hash::of_file(&path).ok()));
            }
        }
        Ok(sides)
    }

    fn of_leftovers(library: &Library, level: &Level) -> Result<Self> {
        if let Some(sides) = Self::of_markers(library, level)? {
            return Ok(sides);
        }
        let kind = level.kind();
        let mut sides =
            Self::of(Edition::of_level(library, level, Reach::Everything)?, Edition::empty("", kind, Reach::OwnFiles));
        let mut copies = conflict_copies(library, level);
        let count = copies.len();
        copies.dedup_by(|a, b| a.0 == b.0);
        for (key, path) in &copies {
            let snapshot = Snapshot::at(path.clone(), SnapshotType::ConflictCopy, Some(key.clone()));
            let copy = Edition::of_snapshot(library, &snapshot, kind, Reach::OwnFiles)?;
            sides.theirs.documents.extend(copy.documents);
            sides.theirs.files.extend(copy.files);
            sides.copies.push((path.clone(), Hash::of_file(path).ok()));
        }
        sides.theirs.name = match &copies[..] {
            [] => {
                let level = level.called().word;
                return Err(Error::usage(format!(
                    "it has no conflict copy and no conflict markers. Name what to merge in: levelkeep merge {level} OTHER"
                )));
            }
            [(_, only)] => text::file_name(only).into_owned(),
            _ => "its conflict copies".into(),
        };
        if count > copies.len() {
            sides.notes.push("It has more conflict copies. Merge again for those.".into());
        }
        Ok(sides)
    }

    /// `None` if no file has any.
    fn of_markers(library: &Library, level: &Level) -> Result<Option<Self>> {
        let kind = level.kind();
        let mut on_disk = Edition::empty(level.title(), kind, Reach::Everything);
        on_disk.add_folder(&level.path, &level.document_paths())?;
        let mut mine = on_disk.clone();
        let mut theirs = Edition::empty("the other side of the conflict markers", kind, Reach::OwnFiles);
        let mut base = Some(Edition::empty("what the conflict markers give as the original", kind, Reach::OwnFiles));

        for role in mine.roles() {
            let Some(file) = level.reading.file(role) else { continue };
            let Some(split) = file.bytes().ok().filter(|_| file.is_damaged()).and_then(|bytes| markers::sides(&bytes))
            else {
                mine.add_document(library, role, Some(file.clone()))?;
                continue;
            };
            let side = |bytes| {
                let side = held_document(kind, role, &file.path, bytes);
                match side.fault() {
                    Some(fault) => Err(Error::refused(format!(
                        "{}: one side of its conflict markers does not load ({fault}). Edit the file",
                        file.name()
                    ))),
                    None => Ok(side),
                }
            };
            mine.documents.insert(role, side(split.mine)?);
            theirs.documents.insert(role, side(split.theirs)?);
            match (&mut base, split.base.and_then(|bytes| side(bytes).ok())) {
                (Some(base), Some(side)) => _ = base.documents.insert(role, side),
                _ => base = None,
            }
        }
        for (path, file) in on_disk.files.iter().filter(|(path, _)| on_disk.is_text(path)) {
            let Some(split) = markers::sides(&file.bytes()?) else { continue };
            mine.files.insert(path.clone(), File::held(split.mine));
            theirs.files.insert(path.clone(), File::held(split.theirs));
            match (&mut base, split.base) {
                (Some(base), Some(bytes)) => _ = base.files.insert(path.clone(), File::held(bytes)),
                _ => base = None,
            }
        }
        if theirs.documents.is_empty() && theirs.files.is_empty() {
            return Ok(None);
        }
        on_disk.documents = mine.documents.clone();
        let base = base.map(|edition| Base { described: edition.name.clone(), edition, ids: Default::default() });
        Ok(Some(Self { on_disk: Some(on_disk), base, ..Self::of(mine, theirs) }))
    }

    /// An autosave as the base says nothing of the metadata or the media. Where those differ, the history may.
    fn complete(&self, base: &mut Edition, from_history: impl FnOnce() -> Option<Base>) {
        let Self { mine, theirs, .. } = self;
        let metadata = mine.content(Role::Metadata).zip(theirs.content(Role::Metadata));
        let lacks_metadata =
            base.content(Role::Metadata).is_none() && metadata.is_some_and(|(mine, theirs)| !mine.same_as(theirs));
        let differs = |(path, file): (&PathBuf, &File)| {
            !mine.is_text(path) && mine.files.get(path).is_some_and(|own| own.hash != file.hash)
        };
        let lacks_media =
            base.reach < Reach::Everything && mine.kind.layout.has(Role::Level) && theirs.files.iter().any(differs);
        if (lacks_metadata || lacks_media)
            && let Some(Base { mut edition, .. }) = from_history()
        {
            if lacks_metadata {
                base.documents.extend(edition.documents.remove_entry(&Role::Metadata));
            }
            if lacks_media && edition.reach == Reach::Everything {
                base.know_media(&edition.media());
            }
        }
    }

    /// Whether this document has to be written even if nothing of theirs is taken.
    pub fn is_marked(&self, role: Role) -> bool {
        self.on_disk.is_some() && self.theirs.documents.contains_key(&role)
    }

    /// A copy that was made as a level of its own has a name to tell it apart, which is no change to the work.
    fn keep_my_name(&mut self) -> Result<()> {
        let kind = self.mine.kind;
        let Some((mine, theirs)) = self.mine.content(Role::Metadata).zip(self.theirs.content(Role::Metadata)) else {
            return Ok(());
        };
        let (mine, theirs) = (kind.card(mine), kind.card(theirs));
        if mine.id != theirs.id && mine.name != theirs.name {
            let file = &self.theirs.documents[&Role::Metadata];
            let bytes = replace::bytes_of(file, Role::Metadata)?;
            if let Ok(edited) = replace::edited_metadata(kind, &bytes, &[CardEdit::Name(mine.name)]) {
                let edited = held_document(kind, Role::Metadata, &file.path, edited);
                self.theirs.documents.insert(Role::Metadata, edited);
            }
        }
        Ok(())
    }
}

/// Each with the document that it is a copy of. That of a level which is one file lies beside it.
fn conflict_copies(library: &Library, level: &Level) -> Vec<(Key, PathBuf)> {
    let mut copies = Vec::new();
    for document in &level.reading.documents {
        copies.extend(document.conflicts.iter().map(|copy| (document.key(), copy.path.clone())));
    }
    for other in library.levels.iter().filter(|_| !level.kind().layout.has_media()) {
        if library.original_of(other).is_some_and(|original| original.path == level.path) {
            copies.push((Role::Level.into(), other.path.clone()));
        }
    }
    copies
}

/// Another copy, as it was read.
pub struct Read {
    edition: Edition,
    archive: Option<Arc<Archive>>,
    /// Its path, if it is one file.
    document: Option<PathBuf>,
}

pub fn read(planner: &Planner, level: &Level, other: &Other) -> Result<Read> {
    let library = planner.library;
    let kind = level.kind();
    let of_snapshot = |snapshot: &Snapshot| {
        let edition = Edition::of_snapshot(library, snapshot, kind, Reach::Everything)?;
        Ok(Read { edition, archive: None, document: snapshot.only.as_ref().map(|_| snapshot.path.clone()) })
    };
    match other {
        Other::Snapshot(snapshot) => of_snapshot(snapshot),
        Other::Level(path) if *path == level.path => {
            Err(Error::usage("a level cannot be merged with itself. Name another copy"))
        }
        Other::Level(path) => {
            let other = library.open(path);
            refuse_another_kind(level, other.kind(), &other.title())?;
            other.refuse_if(&[Code::NestedFolder, Code::LevelMissing])?;
            let document = if kind.layout.has_media() { None } else { Some(path.clone()) };
            Ok(Read { edition: Edition::of_level(library, &other, Reach::Everything)?, archive: None, document })
        }
        Other::Path(path) if path.is_dir() || arrival::is_archive(path) => {
            let arrival = Arrival::of(path, library, planner.progress)?;
            let is_its_copy =
                |one: &&arrival::Candidate| one.originals(library).iter().any(|own| own.path == level.path);
            let candidate = match &arrival.levels[..] {
                [only] => only,
                several => several.iter().find(is_its_copy).ok_or_else(|| {
                    let (path, count) = (path.display(), several.len());
                    Error::refused(format!(
                        "{path} holds {count} levels, and none has this one's id. Unpack it, and name one"
                    ))
                })?,
            };
            refuse_another_kind(level, candidate.kind, &text::file_name(path))?;
            Ok(Read { edition: arrival.read(library, candidate)?, archive: arrival.archive.clone(), document: None })
        }
        Other::Path(path) => {
            of_snapshot(&Snapshot::at(path.clone(), SnapshotType::Autosave, Some(key_for(library, level, path)?)))
        }
    }
}

fn refuse_another_kind(level: &Level, kind: &Kind, name: &str) -> Result<()> {
    if kind == level.kind() {
        return Ok(());
    }
    Err(Error::refused(format!(
        "it is of the kind {}, and {name} of the kind {}. Name a copy of it",
        level.kind().name,
        kind.name
    )))
}

/// Which of the level's documents a single file is a copy of.
fn key_for(library: &Library, level: &Level, path: &Path) -> Result<Key> {
    let kind = level.kind();
    let name = text::file_name(path);
    if let Some((key, _)) =
        conflict_copies(library, level).into_iter().find(|(_, copy)| crate::library::is_same(copy, path))
    {
        return Ok(key);
    }
    if kind.layout.has(Role::Level) {
        let start = look::start_of(path, crate::level::single::GLANCE).doing("read", path)?;
        let is_its_own = kind.layout.described().is_some_and(|own| own.judge(path) != Verdict::Fails);
        let claimed = kinds::kind_by_bytes(&start)
            .filter(|_| !kind.layout.has_media())
            .or_else(|| kinds::kind_of_bytes(&[&start]));
        if let Some(claimed) = claimed
            .filter(|_| !is_its_own)
            .filter(|claimed| kind.layout.has_media() || !claimed.layout.has_media() || claimed.has_schema)
        {
            refuse_another_kind(level, claimed, &name)?;
        }
        let is_metadata = kind.layout.has(Role::Metadata) && name.to_lowercase().contains(Role::Metadata.name());
        return Ok(if is_metadata { Role::Metadata } else { Role::Level }.into());
    }
    if diff::role_of(kind, &*name) == Role::Metadata {
        return Ok(Role::Metadata.into());
    }
    let documents = level.reading.documents.iter().filter_map(|document| document.within.as_ref());
    let all = documents.chain(level.reading.others.iter().map(|other| &other.path));
    match all.filter(|own| own.file_name() == path.file_name()).collect::<Vec<_>>()[..] {
        [only] => Ok(Key::data(only)),
        _ => Err(Error::refused(format!(
            "it does not have just one file called {name}. Merge their whole folder instead"
        ))),
    }
}
