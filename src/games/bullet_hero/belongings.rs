//! What comes into a level along with a collection's assets: their media, and the credit records.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use uuid::Uuid;

use super::catalogue::Collection;
use crate::base::error::{Error, IoContext, Result};
use crate::base::text;
use crate::disk::{Change, look};
use crate::kinds::bullet_hero::collection::{CreditRecord, MediaEntry, Subject};
use crate::kinds::bullet_hero::media::MediaId;
use crate::level::{Code, Role, Source};
use crate::library::{Level, Library};
use crate::ops::steps::bringing_in::Intake;
use crate::ops::steps::replace;

#[derive(Default)]
pub struct Belongings<'a> {
    /// For each of the collection's that is used, its id in the level.
    pub ids: HashMap<MediaId, i64>,
    /// Those that the level does not have yet, each with its file here if it has one.
    new: Vec<(&'a MediaEntry, Option<PathBuf>)>,
}

impl<'a> Belongings<'a> {
    pub fn of(collection: &'a Collection, used: &BTreeSet<MediaId>, level: &Level) -> Result<Self> {
        let own = level.reading.content(Role::Level).map(|content| MediaEntry::in_level(content)).unwrap_or_default();
        let sha256 = |file: &Path| look::sha256(file).doing("read", file);
        let mut hashes = Vec::new();
        if !used.is_empty() {
            for entry in &own {
                hashes.push(entry.resource.file_in(&level.path).as_deref().map(sha256).transpose()?);
            }
        }
        let mut belongings = Self::default();
        for entry in collection.contents.media.iter().filter(|entry| used.contains(&entry.id)) {
            // A collection is someone else's, so a path out of it is never followed.
            let inside =
                entry.resource.sources.iter().filter_map(Source::inside).map(|file| collection.path.join(file));
            let file = inside.into_iter().find(|file| file.is_file());
            let is_a_file = |source: &Source| matches!(source, Source::Inside(_) | Source::Outside(_));
            if file.is_none() && entry.resource.sources.iter().any(is_a_file) {
                let (name, lacking) = (&collection.name, entry.resource.label());
                return Err(Error::refused(format!(
                    "the collection {name} lacks {lacking}. Run: levelkeep collections check"
                )));
            }
            let hash = file.as_deref().map(sha256).transpose()?;
            let is_it = |(other, theirs): &(&MediaEntry, &Option<String>)| {
                **theirs == hash
                    && entry.is_set_up_like(other)
                    && (hash.is_some() || other.resource.sources == entry.resource.sources)
            };
            let id = match own.iter().zip(&hashes).find(is_it) {
                Some((same, _)) => same.id.1,
                None => {
                    belongings.new.push((entry, file));
                    let given = belongings.ids.iter().map(|((media_type, _), id)| (*media_type, *id));
                    let taken = own
                        .iter()
                        .map(|other| other.id)
                        .chain(given)
                        .filter(|(media_type, _)| *media_type == entry.id.0);
                    taken.map(|(_, id)| id).fold(0, i64::min) - 1
                }
            };
            belongings.ids.insert(entry.id, id);
        }
        Ok(belongings)
    }

    /// Forgets the new ones that nothing needs after all.
    pub fn keep(&mut self, is_needed: impl Fn(MediaId) -> bool) {
        self.new.retain(|(entry, _)| is_needed((entry.id.0, self.ids[&entry.id])));
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.new.iter().map(|(entry, _)| entry.resource.file_name().unwrap_or_else(|| entry.resource.name.clone()))
    }

    /// Adds the steps that copy the files, and gives the path that each has in the level.
    pub fn bring(&self, level: &Level, change: &mut Change) -> Result<Vec<Option<String>>> {
        let mut intake = Intake::of(level)?;
        self.new.iter().map(|(_, file)| file.as_ref().map(|file| intake.bring(file, change)).transpose()).collect()
    }

    /// A level's JSON with an entry for each of those `files`.
    pub fn add_to(&self, mut json: Vec<u8>, files: &[Option<String>]) -> Option<Vec<u8>> {
        for ((entry, _), file) in self.new.iter().zip(files) {
            json = entry.add_to(json, self.ids[&entry.id], file.as_deref())?;
        }
        Some(json)
    }

    /// Adds the steps that copy the records of the new media, and of the `assets` with their old and new ids.
    pub fn credit(
        &self,
        library: &Library,
        from: &Collection,
        assets: &[(Uuid, Uuid)],
        level: &Level,
        change: &mut Change,
    ) -> Result<()> {
        let media = self
            .new
            .iter()
            .map(|(entry, _)| (Subject::Media(entry.id), Subject::Media((entry.id.0, self.ids[&entry.id]))));
        let subjects: HashMap<_, _> =
            media.chain(assets.iter().map(|&(old, new)| (Subject::Asset(old), Subject::Asset(new)))).collect();
        let records: Vec<_> =
            from.contents.records.iter().filter_map(|record| Some((record, *subjects.get(&record.is_for)?))).collect();
        if records.is_empty() {
            return Ok(());
        }
        level.refuse_if(&[Code::MetadataMissing, Code::MetadataUnreadable])?;
        let (Some(document), Some(content)) =
            (level.reading.document(Role::Metadata), level.reading.content(Role::Metadata))
        else {
            return Err(Error::refused("its metadata is not read here, so the credits could not come along"));
        };
        let known: Vec<_> = CreditRecord::in_metadata(content).iter().map(|record| record.is_for).collect();
        let mut left_out = 0;
        replace::amend(change, library, level, document, |mut json| {
            for (record, subject) in records
                .into_iter()
                .filter(|(_, subject)| matches!(subject, Subject::Media(_)) || !known.contains(subject))
            {
                match record.add_to(&json, subject) {
                    Some(longer) => json = longer,
                    None => left_out += 1,
                }
            }
            Some(json)
        })?;
        if left_out > 0 {
            let records = text::count(left_out, "credit record");
            change.notes.push(format!(
                "Left out: {records}. This level's metadata is of generation 1, and credits only media."
            ));
        }
        Ok(())
    }
}
