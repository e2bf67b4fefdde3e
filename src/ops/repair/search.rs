//! Looking through the damaged file, the snapshots and the defaults for what could take a document's place.

use std::sync::Arc;

use super::Source;
use super::sources::{Candidate, Candidates, Identity, Question, noun};
use crate::base::error::{Error, IoContext, Result};
use crate::base::text;
use crate::codec::json::mend::encoding::{self, Encoding};
use crate::codec::salvage::Salvaged;
use crate::codec::{self, Content, Format, Style, json};
use crate::history::manifest::Manifest;
use crate::history::{Owner, Snapshot, SnapshotType};
use crate::kinds;
use crate::level::{CardEdit, Document, DocumentFile, Kind, Role, Seed};
use crate::library::Level;
use crate::ops::Planner;
use crate::ops::planner::Recipe;
use crate::ops::steps::replace::{self, Replacement};

const MOST_LOST_UNASKED: f64 = 0.1;
/// One damaged file costs fewer than this.
const MOST_VERSIONS_TRIED: usize = 100;

struct Search<'a> {
    planner: &'a Planner<'a>,
    level: &'a Level,
    document: &'a Document,
    identity: &'a Identity,
    found: Candidates,
}

impl Candidates {
    pub fn find(
        planner: &Planner,
        level: &Level,
        document: &Document,
        identity: &Identity,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self> {
        let mut search = Search { planner, level, document, identity, found: Self::default() };
        let damaged = document
            .file()
            .map(|file| replace::bytes_of(file, document.role).map(|bytes| (file, bytes)))
            .transpose()?;
        let mut is_mended = false;
        if let Some((file, bytes)) = &damaged {
            let encoding = search.look_for_questions(bytes, encoding);
            is_mended = search.mend(file, bytes, encoding) && encoding.is_none();
        }
        let newest_sound = search.snapshots();
        if !is_mended && let Some((file, bytes)) = &damaged {
            search.salvage(file, bytes, newest_sound);
        }
        if level.kind().has_defaults() {
            search.default(damaged.as_ref().map_or(&[], |(_, bytes)| bytes))?;
        }
        Ok(search.found)
    }
}

impl Search<'_> {
    fn kind(&self) -> &'static Kind {
        self.level.kind()
    }

    /// A candidate with what `content` holds. Its texts are still to be written.
    fn candidate(&self, source: Source, content: Option<&Content>, replacement: Replacement) -> Candidate {
        let facts = match content {
            Some(content) if self.document.role == Role::Level => Some(self.kind().facts(content)),
            _ => None,
        };
        let objects = facts.as_ref().map(|facts| facts.objects);
        let offer = match (content, objects) {
            (_, Some(objects)) => text::count(objects, "object"),
            (Some(content), None) if self.document.role == Role::Metadata && self.kind().has_defaults() => {
                format!("\"{}\"", self.kind().card(content).name)
            }
            (Some(_), None) => "it loads".into(),
            (None, None) => "not readable here".into(),
        };
        Candidate {
            source,
            offer,
            summary: String::new(),
            notes: Vec::new(),
            objects,
            resources: facts.and_then(|facts| facts.resources).unwrap_or_default(),
            is_automatic: self.found.unavailable.is_none(),
            is_sure: true,
            replacement,
        }
    }

    /// A replacement that `remake` derives from the damaged file's bytes, and that has given `bytes`.
    fn derived(
        &self,
        file: &DocumentFile,
        bytes: Vec<u8>,
        origin: &str,
        remake: impl Fn(&[u8]) -> Option<Vec<u8>> + Send + Sync + 'static,
    ) -> Replacement {
        let role = self.document.role;
        let format = Format::of(&bytes).unwrap_or(Format::Json);
        let size = bytes.len();
        let file = file.clone();
        let redo: Recipe<_> = Box::new(move || {
            remake(&replace::bytes_of(&file, role)?)
                .map(Arc::new)
                .ok_or_else(|| crate::disk::changed_meanwhile(&file.path))
        });
        Replacement::new(
            format,
            replace::verbatim(self.kind(), role, format, self.planner.hold(Arc::new(bytes), size, redo)),
            origin,
        )
    }

    /// Gives the encoding to mend the file from, if it is not UTF-8: the `named` one, or else Windows-1252.
    fn look_for_questions(&mut self, bytes: &[u8], named: Option<&'static Encoding>) -> Option<&'static Encoding> {
        if Format::of(bytes) == Some(Format::Blob) {
            return None;
        }
        if json::has_conflict_markers(bytes) {
            self.found.question = Some(Question::WhichSide);
        }
        if !encoding::is_in_doubt(bytes) {
            return None;
        }
        self.found.is_not_utf_8 = true;
        for usual in encoding::USUAL {
            if let Some((mended, words)) = encoding::mend_as(bytes, usual)
                && self.kind().read(self.document.role, Format::Json, mended.bytes.into()).is_ok()
            {
                self.found.encodings.push((usual, words));
                self.found.question = Some(Question::WhichEncoding);
            }
        }
        named.or(encoding::may_be_western(bytes).then_some(encoding::USUAL[0]))
    }

    fn mend(&mut self, file: &DocumentFile, bytes: &[u8], encoding: Option<&'static Encoding>) -> bool {
        const LISTED: usize = 200;
        let kind = self.kind();
        let role = self.document.role;
        let Some((mended, content)) = kind.mend(role, bytes, encoding) else { return false };
        let fixes = text::count(mended.fixes.len(), "fix");
        let remake = move |bytes: &[u8]| Some(kind.mend(role, bytes, encoding)?.0.bytes);
        let mut candidate = self.candidate(
            Source::Mend,
            Some(&content),
            self.derived(file, mended.bytes, &format!("with {fixes}"), remake),
        );
        candidate.summary = format!("Mend {} with {fixes} ({})", self.document.name_of(file), candidate.offer);
        candidate.offer = match encoding {
            Some(encoding) => format!("the file itself, read as {}: {}", encoding.name(), candidate.offer),
            None => format!("the file itself, with {fixes}: {}; loses nothing", candidate.offer),
        };
        candidate.notes = mended.fixes.iter().take(LISTED).map(|fix| format!("{}, {fix}", file.name())).collect();
        if mended.fixes.len() > LISTED {
            candidate.notes.push(format!("… and {} more fixes", mended.fixes.len() - LISTED));
        }
        self.found.list.push(candidate);
        true
    }

    /// Adds the newest sound autosave, backup and version, newer first. Gives the best one's content.
    fn snapshots(&mut self) -> Option<Arc<Content>> {
        let library = self.planner.library;
        let owner = library.owner_of(self.level);
        if let Some(disk) = library.missing_disk() {
            self.found.skipped.push(format!("the backups in {} (is its disk plugged in?)", disk.display()));
        }
        let mut snapshots = library.history_of(&owner).unwrap_or_else(|error| {
            self.found.unavailable = Some(error.to_string());
            Vec::new()
        });
        let mut versions = library.versions_of(&owner).unwrap_or_default();
        versions.retain(|one| one.version.as_ref().is_some_and(|own| own.holds(self.document.role, self.kind())));
        versions.sort_by_key(|one| one.doubt.is_some());
        versions.truncate(MOST_VERSIONS_TRIED);
        snapshots.extend(versions);
        snapshots.extend(library.game_copies(self.level));
        crate::history::newest_first(&mut snapshots);
        let mut version_hash = None;
        let mut best = None;
        let mut stopped = Vec::new();
        for snapshot in &snapshots {
            let source = match snapshot.snapshot_type {
                SnapshotType::Backup => Source::Backup,
                SnapshotType::Version => Source::Version,
                SnapshotType::GameCopy => Source::GameCopy,
                SnapshotType::Autosave | SnapshotType::ConflictCopy => Source::Autosave,
            };
            let doubt = self.doubt_about(snapshot, &owner);
            let is_settled = self.found.get(source).is_some_and(|known| known.is_sure || doubt.is_some());
            if is_settled || stopped.contains(&source) {
                continue;
            }
            let Some(copy) = snapshot.read(self.document.key(), self.kind()) else { continue };
            // Like the ring, versions offer no empty level.
            let is_empty =
                |content: &Arc<Content>| self.document.role == Role::Level && self.kind().facts(content).is_empty;
            if source == Source::Version && copy.content.as_ref().is_some_and(is_empty) {
                continue;
            }
            let is_first_in_line =
                !self.found.list.iter().any(|known| known.is_automatic && known.source != Source::Mend);
            let flaw = match copy.fault() {
                Some(fault) if !copy.is_sound() || copy.has_wrong_value() => Some(fault.to_string()),
                _ => hash_mismatch(snapshot, &copy),
            };
            if let Some(flaw) = flaw {
                if copy.is_unavailable() {
                    stopped.push(source);
                    if is_first_in_line {
                        self.found
                            .unavailable
                            .get_or_insert_with(|| format!("{} is unavailable ({flaw})", snapshot.id()));
                    }
                } else if is_first_in_line {
                    self.found.skipped.push(format!("{} ({flaw})", snapshot.id()));
                }
                continue;
            }
            let mut candidate = self.candidate_in(source, snapshot, &copy);
            candidate.is_sure = doubt.is_none();
            if let Some(doubt) = doubt {
                candidate.is_automatic = false;
                candidate.offer += &format!("; {doubt}");
                candidate.notes.push(format!("Take care: {doubt}."));
                if is_first_in_line {
                    self.found.skipped.push(format!("{} ({doubt})", snapshot.id()));
                }
            } else {
                best = best.or(copy.content);
            }
            self.found.list.retain(|known| known.source != source);
            // A plain copy goes before a version with the same bytes.
            let equal_version =
                self.found.list.iter().position(|known| known.source == Source::Version && known.is_automatic);
            match equal_version.filter(|_| version_hash == copy.hash && candidate.is_automatic) {
                Some(place) => self.found.list.insert(place, candidate),
                None => self.found.list.push(candidate),
            }
            if source == Source::Version {
                version_hash = copy.hash;
            }
        }
        best
    }

    /// Why a sound snapshot is not taken unasked.
    fn doubt_about(&self, snapshot: &Snapshot, owner: &Owner) -> Option<&'static str> {
        let has_old_id = || snapshot.provenance().id.zip(owner.id.as_ref()).is_some_and(|(then, now)| then != *now);
        match snapshot.doubt {
            Some(doubt) => Some(doubt.reason()),
            None if self.document.role == Role::Metadata
                && snapshot.only.is_none()
                && snapshot.snapshot_type != SnapshotType::Autosave
                && has_old_id() =>
            {
                Some("it has the id that the level had before")
            }
            None => None,
        }
    }

    fn candidate_in(&self, source: Source, snapshot: &Snapshot, copy: &DocumentFile) -> Candidate {
        let clock = self.planner.library.clock;
        let replacement =
            Replacement::from_snapshot(self.kind(), self.document, copy, format!("from {}", snapshot.id()));
        let mut candidate = self.candidate(source, copy.content.as_deref(), replacement);
        candidate.summary =
            format!("Restore the {} from {} ({})", noun(self.document), snapshot.describe(clock), candidate.offer);
        candidate.offer = format!("{}: {}; loses what was done since", clock.age(snapshot.time), candidate.offer);
        candidate
    }

    fn salvage(&mut self, file: &DocumentFile, bytes: &[u8], snapshot: Option<Arc<Content>>) {
        let kind = self.kind();
        let role = self.document.role;
        let format = Format::of(bytes).unwrap_or(file.format);
        let fallback = [CardEdit::Id(self.identity.id.clone()), CardEdit::Name(self.identity.name.clone())];
        let rebuild = move |bytes: &[u8]| -> Option<(Salvaged, Content)> {
            let mut salvaged = kind.salvage(role, bytes, snapshot.as_deref())?;
            let mut content = kind.read(role, Format::Json, salvaged.json[..].into()).ok()?;
            if role == Role::Metadata && kind.has_defaults() {
                let card = kind.card(&content);
                for (edit, is_lacking) in fallback.iter().zip([card.id.is_none(), card.name.is_empty()]) {
                    if is_lacking && let Ok(json) = kind.edit_card(&salvaged.json, edit) {
                        salvaged.json = json;
                    }
                }
                content = kind.read(role, Format::Json, salvaged.json[..].into()).ok()?;
            }
            // Written anew it has every member, as the game's own files do; but keys that we do not know must stay.
            if content.obstacle().is_none() {
                salvaged.json = content.to_bytes(format, Style::Compact);
            }
            Some((salvaged, content))
        };
        let Some((mut salvaged, content)) = rebuild(bytes) else { return };
        let lost_share = salvaged.lost_share(bytes);
        if lost_share > MOST_LOST_UNASKED {
            salvaged.lost.insert(0, format!("{:.0}% of its text", lost_share * 100.0));
        }
        let replacement =
            self.derived(file, salvaged.json, "from its whole parts", move |bytes| Some(rebuild(bytes)?.0.json));
        let mut candidate = self.candidate(Source::Salvage, Some(&content), replacement);
        // With no objects it is an empty level by another name.
        candidate.is_automatic &= candidate.objects != Some(0) && lost_share <= MOST_LOST_UNASKED;
        candidate.summary = format!("Salvage what is whole in {} ({})", self.document.name_of(file), candidate.offer);
        let lost = if salvaged.lost.is_empty() {
            "nothing that is still there".into()
        } else {
            text::some_of(&salvaged.lost, 3)
        };
        candidate.offer = format!("what is whole in the file: {}; loses {lost}", candidate.offer);
        let reports = [
            ("Kept", salvaged.kept),
            ("Filled in from the newest sound snapshot", salvaged.filled),
            ("Lost", salvaged.lost),
        ];
        candidate.notes = reports
            .iter()
            .filter(|(_, parts)| !parts.is_empty())
            .map(|(what, parts)| format!("{what}: {}.", text::some_of(parts, 30)))
            .collect();
        if !kind.has_defaults() {
            candidate.notes.push("Only its game can tell whether that is enough for it. Open the level there.".into());
        }
        self.found.list.push(candidate);
    }

    fn default(&mut self, damaged: &[u8]) -> Result<()> {
        let holds_data = !codec::holds_no_data(damaged);
        let kind = self.kind();
        let role = self.document.role;
        let level = self.level;
        let neighbours = if role == Role::Metadata { self.planner.library.some_metadata(kind) } else { Vec::new() };
        let site = kinds::site_at(&level.path).doing("read", &level.path)?;
        let name = match &self.document.within {
            Some(file) => text::file_name(file),
            None => self.identity.name.as_str().into(),
        };
        let seed = Seed {
            name: &name,
            id: &self.identity.id,
            id_is_known: self.identity.is_known,
            site: &site,
            remains: Some(&level.reading),
            neighbours: &neighbours,
        };
        let mut bytes = kind.codec.default_document(role, &seed);
        let content =
            kind.read(role, Format::Json, bytes[..].into()).map_err(|fault| Error::refused(fault.to_string()))?;
        let format = replace::linked_format(self.document).unwrap_or(Format::Json);
        if format == Format::Blob {
            bytes = content.to_bytes(format, Style::Compact);
        }
        let (what, origin) = match role {
            Role::Level => ("an empty level".to_owned(), "as an empty level"),
            Role::Data => (format!("an empty {name}"), "empty"),
            Role::Metadata => (format!("default metadata named \"{}\"", seed.name), "with default values"),
        };
        let replacement =
            Replacement::new(format, replace::verbatim(kind, role, format, replace::given(bytes)), origin);
        let mut candidate = self.candidate(Source::Default, Some(&content), replacement);
        // Work in a damaged file, or in a snapshot that may be this level's, is not given up unasked.
        let may_hold_work = holds_data
            || self.level.is_protected()
            || !self.document.conflicts.is_empty()
            || self
                .found
                .list
                .iter()
                .any(|snapshot| matches!(snapshot.source, Source::Autosave | Source::Version) || !snapshot.is_sure);
        // An empty data file would hide that one is lost, and Git may have it.
        candidate.is_automatic &= match role {
            Role::Metadata => json::well_formed(damaged).is_err() && self.found.get(Source::Salvage).is_none(),
            Role::Level => !may_hold_work,
            Role::Data => false,
        };
        candidate.summary = format!("Write {what}");
        candidate.offer =
            format!("{what}; {}", if holds_data { "loses all that the file holds" } else { "starts afresh" });
        self.found.list.push(candidate);
        Ok(())
    }
}

/// Whether a backup's copy of a document has changed since the backup was made.
fn hash_mismatch(snapshot: &Snapshot, copy: &DocumentFile) -> Option<String> {
    let manifest = Manifest::of(&snapshot.path).ok()??;
    let recorded = manifest.entries.iter().find(|entry| entry.path.under(&snapshot.path) == copy.path)?.hash?;
    (recorded != copy.hash?).then(|| format!("{} does not match its hash", copy.name()))
}
