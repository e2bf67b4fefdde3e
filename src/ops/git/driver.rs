//! What git runs on one document: a diff, its text, and a merge. Each side is a temporary file of git's.

use std::path::Path;
use std::sync::Arc;

use crate::base::error::{IoContext, Result};
use crate::codec::{Content, Format, Style, json, markers};
use crate::disk::look;
use crate::kinds;
use crate::level::described::Described;
use crate::level::parts::{self, Choices, Conflict, Prefer, Renumbering};
use crate::level::project::Project;
use crate::level::{Difference, Kind, Role, Site, pair, single};

pub fn read(side: &Path) -> Result<Vec<u8>> {
    // For a file that one side lacks.
    if side == Path::new("/dev/null") || side.as_os_str().eq_ignore_ascii_case("nul") {
        return Ok(Vec::new());
    }
    look::read(side, Role::Level.size_limit()).doing("read", side)
}

/// What a file is taken for, by its path in the repository and by its bytes.
#[derive(Clone, Copy)]
pub struct Document {
    kind: &'static Kind,
    role: Role,
}

impl Document {
    pub fn at(path: &Path, sides: &[&[u8]]) -> Option<Self> {
        let project_in = |folder: &Path| {
            let has_its_file = |kind: &&Kind| {
                kind.layout.project().and_then(Project::coded).is_some_and(|own| folder.join(own.metadata).is_file())
            };
            kinds::all().find(has_its_file)
        };
        let start = |side: &&[u8]| kinds::kind_by_bytes(&side[..side.len().min(single::GLANCE as usize)]);
        let (kind, role) = if let Some(kind) = kinds::kind_of_metadata(path) {
            (kind, Role::Metadata)
        } else if let Some(kind) = path.ancestors().skip(1).find_map(project_in) {
            (kind, Role::Data)
        } else if let Some(document) = Self::of_a_described_kind(path, sides) {
            return Some(document);
        } else if let Some(role) = pair::role_of(path) {
            (kinds::kind_of_bytes(sides)?, role)
        } else {
            (sides.iter().find_map(start)?, Role::Level)
        };
        Some(Self { kind, role })
    }

    fn of_a_described_kind(path: &Path, sides: &[&[u8]]) -> Option<Self> {
        let from_here = Path::new(".").join(path);
        for folder in from_here.ancestors().skip(1).filter(|folder| folder.is_dir()) {
            let site = Site::folder(folder).ok()?;
            if pair::is_whole_at(&site) {
                return None;
            }
            let within = from_here.strip_prefix(folder).ok()?;
            let is_a_companion = |described: &Described| described.is_document(within) && !described.is_marker(within);
            let of_a_file =
                || kinds::file_kinds().find(|(_, described)| is_a_companion(described)).map(|(kind, _)| kind);
            if let Some(kind) =
                kinds::described_at(&site).filter(|kind| kind.layout.is_document(within)).or_else(of_a_file)
            {
                return Some(Self { kind, role: Role::Data });
            }
        }
        let kind =
            sides.iter().find_map(|side| kinds::kind_of_content(path, side)).filter(|kind| !kind.has_defaults())?;
        Some(Self { kind, role: Role::Level })
    }

    fn content(self, bytes: &[u8]) -> Option<Arc<Content>> {
        self.kind.read(self.role, Format::of(bytes)?, bytes.into()).ok().map(Arc::new)
    }

    /// `None` if a side does not load, or they may differ in keys that the format does not have.
    pub fn differences(self, old: &[u8], new: &[u8]) -> Option<Vec<Difference>> {
        let (old, new) = (self.content(old)?, self.content(new)?);
        let has_unknown_keys = |content: &Content| content.encoded().is_some_and(|own| own.obstacle().is_some());
        if has_unknown_keys(&old) || has_unknown_keys(&new) {
            None
        } else {
            Some(self.kind.compare(self.role, &old, &new))
        }
    }

    /// `None` if a side does not load.
    fn merge(self, name: &str, [base, mine, theirs]: [&[u8]; 3]) -> Option<Merged> {
        let Self { kind, role } = self;
        let parted = |bytes| Some(kind.parted(role, &self.content(bytes)?));
        let (own, other) = (self.content(mine)?, self.content(theirs)?);
        // Only its lines can bring those along.
        if other.encoded().is_some_and(|other| other.obstacle().is_some()) {
            return None;
        }
        let common = if base.is_empty() { None } else { Some(parted(base)?) };
        let format = Format::of(mine)?;
        let sides = [&kind.parted(role, &own), &kind.parted(role, &other)];
        if !kind.scheme.can_combine(sides, common.as_ref()) {
            let whole = [b"<<<<<<< mine\n", mine, b"\n=======\n", theirs, b"\n>>>>>>> theirs\n"].concat();
            return Some(Merged { bytes: whole, conflicts: Vec::new(), is_clean: false });
        }
        let with = |prefer| {
            let combined = parts::merge(
                kind.scheme,
                name,
                sides,
                common.as_ref(),
                &mut Renumbering::default(),
                &Choices::all(prefer),
            );
            let is_spelled = format == Format::Json && own.index().is_none();
            (
                if is_spelled {
                    combined.spelled_like(&json::Index::of(mine.to_vec()))
                } else {
                    combined.result.json().to_vec()
                },
                combined.conflicts,
            )
        };
        let (json, conflicts) = with(None);
        if !conflicts.is_empty() {
            let lines = |json: Vec<u8>| if format == Format::Blob { json::indented(&json) } else { json };
            let [base, theirs] = [Prefer::Base, Prefer::Theirs].map(|side| lines(with(Some(side)).0));
            return Some(Merged { bytes: markers::marked(&base, &lines(json), &theirs), conflicts, is_clean: false });
        }
        let content = self.content(&json)?;
        let bytes = match format {
            Format::Json => json,
            Format::Blob if content.obstacle().is_some() => return None,
            Format::Blob => content.to_bytes(format, Style::Compact),
        };
        if format == Format::Blob && !self.content(&bytes)?.same_as(&content) {
            return None;
        }
        Some(Merged { bytes, conflicts, is_clean: true })
    }
}

/// Indented JSON for anything that loads as a level's, and otherwise the bytes as they are.
pub fn text_of(bytes: Vec<u8>) -> Vec<u8> {
    if Format::of(&bytes) != Some(Format::Blob) {
        return if json::well_formed(&bytes).is_ok() { json::indented(&bytes) } else { bytes };
    }
    let in_role = |role| Document { kind: kinds::kind_of_bytes(&[&bytes])?, role }.content(&bytes);
    in_role(Role::Level)
        .or_else(|| in_role(Role::Metadata))
        .map_or(bytes.clone(), |content| json::indented(&content.json()))
}

pub struct Merged {
    /// With conflict markers, unless it is clean.
    pub bytes: Vec<u8>,
    pub conflicts: Vec<Conflict>,
    pub is_clean: bool,
}

/// By parts; or by lines, as git would, where a side does not load.
pub fn merge(path: &Path, sides @ [base, mine, theirs]: [&[u8]; 3]) -> Merged {
    if let Some(merged) =
        Document::at(path, &[mine, theirs]).and_then(|own| own.merge(&crate::base::text::slashed(path), sides))
    {
        return merged;
    }
    let is_binary = sides.iter().any(|side| side.contains(&0));
    let (bytes, is_clean) = match diffy::merge_bytes(base, mine, theirs) {
        _ if is_binary => (mine.to_vec(), false),
        Ok(merged) => (merged, true),
        Err(marked) => (marked, false),
    };
    Merged { bytes, conflicts: Vec::new(), is_clean }
}
