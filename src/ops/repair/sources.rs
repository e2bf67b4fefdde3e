//! Where a missing or damaged document can come from, best first.

use super::choice::Source;
use crate::base::text;
use crate::codec::json::mend::encoding::Encoding;
use crate::level::{Called, Document, LevelId, Resource, Role};
use crate::library::{Level, Library};
use crate::ops::steps::replace::Replacement;

/// The id that a level has, or will have once its metadata is repaired.
pub struct Identity {
    pub id: LevelId,
    pub is_known: bool,
    /// By the game's scores, or else its folder's.
    pub name: String,
}

impl Identity {
    pub fn of(library: &Library, level: &Level) -> Self {
        let by_folder = || if level.kind().goes_by_folder() { LevelId::new(&level.last_name()) } else { None };
        let known = library.owner_of(level).id.or_else(by_folder);
        let has_lost_name = level.reading.document(Role::Metadata).is_some_and(Document::is_lost);
        let scored = if has_lost_name { known.as_ref().and_then(|id| library.name_in_scores(id)) } else { None };
        Self {
            is_known: known.is_some(),
            id: known.unwrap_or_else(|| level.kind().fresh_id(None, &[])),
            name: scored.unwrap_or_else(|| level.last_name().into_owned()),
        }
    }
}

pub struct Candidate {
    pub source: Source,
    /// One line for choosing.
    pub offer: String,
    pub summary: String,
    pub notes: Vec<String>,
    pub objects: Option<usize>,
    pub resources: Vec<Resource>,
    /// It may be taken without the user picking it.
    pub is_automatic: bool,
    /// Nothing speaks against its being this level's.
    pub is_sure: bool,
    pub replacement: Replacement,
}

#[derive(Clone, Copy)]
pub enum Question {
    WhichEncoding,
    WhichSide,
}

#[derive(Default)]
pub struct Candidates {
    pub list: Vec<Candidate>,
    /// Snapshots that were passed over, and why.
    pub skipped: Vec<String>,
    /// A snapshot that cannot be read now, and may be the best.
    pub unavailable: Option<String>,
    /// Why nothing is taken unasked, though there may be a sound snapshot: the file holds newer work, and only the
    /// user can say what that is.
    pub question: Option<Question>,
    pub is_not_utf_8: bool,
    /// Those in which it would load, each with the words that result.
    pub encodings: Vec<(&'static Encoding, String)>,
}

impl Candidates {
    pub fn get(&self, source: Source) -> Option<&Candidate> {
        self.list.iter().find(|candidate| candidate.source == source)
    }

    pub fn best(&self) -> Option<Source> {
        if self.question.is_some() {
            return None;
        }
        self.list.iter().find(|candidate| candidate.is_automatic).map(|candidate| candidate.source)
    }

    /// The candidate from `source`, which must be one, and what the user should know about taking it.
    pub fn take(mut self, source: Source, called: &Called) -> (Candidate, Vec<String>) {
        let salvageable = self.get(Source::Salvage).and_then(|salvage| salvage.objects);
        let index = self.list.iter().position(|candidate| candidate.source == source).expect("it was offered");
        let mut candidate = self.list.swap_remove(index);
        if let Some(more) = salvageable.filter(|&more| Some(more) > candidate.objects && candidate.objects.is_some()) {
            let more = text::count(more, "object");
            let level = &called.word;
            candidate.summary +=
                &format!("; salvage would hold more, {more} (levelkeep repair --using salvage {level})");
        }
        if source != Source::Mend && !self.skipped.is_empty() {
            candidate.summary += &format!("; skipped {}", text::some_of(&self.skipped, 25));
        }
        let notes = std::mem::take(&mut candidate.notes);
        (candidate, notes)
    }

    /// Why there is no source that was `asked` for, or none to take unasked.
    pub fn why_not(&self, asked: Option<Source>, called: &Called, document: &Document) -> String {
        let level = &called.word;
        let noun = noun(document);
        let options: Vec<_> = self.list.iter().map(|candidate| candidate.source.name()).collect();
        let way_out = match &options[..] {
            [] => format!("For its earlier states, run: levelkeep history {level}"),
            [only] => format!("To take {only}, run: levelkeep repair --using {only} {level}"),
            [first, ..] => format!(
                "There is {}. To take the first, run: levelkeep repair --using {first} {level}",
                options.join(", ")
            ),
        };
        let fault = document
            .file()
            .and_then(|file| Some(format!("{}: {}. ", called.file(&document.name_of(file)), file.fault()?)))
            .unwrap_or_default();
        let skipped = if self.skipped.is_empty() {
            String::new()
        } else {
            format!(" Skipped {}.", text::some_of(&self.skipped, 25))
        };
        match (asked, &self.unavailable) {
            (_, None) if self.list.is_empty() && self.question.is_none() => {
                format!("{fault}No snapshot has a sound copy of the {noun}.{skipped} Put one back by hand")
            }
            (None | Some(Source::Mend), _) if matches!(self.question, Some(Question::WhichEncoding)) => {
                let readings = self
                    .encodings
                    .iter()
                    .map(|(encoding, words)| format!("{} ({})", encoding.name(), text::clip(words, 30)));
                format!(
                    "{fault}Say what it is in: levelkeep repair --encoding NAME {level}. It would read as {}. {}",
                    text::some_of(&readings.collect::<Vec<_>>(), 3),
                    way_out.replacen("To choose", "For another source", 1)
                )
            }
            (None, _) if matches!(self.question, Some(Question::WhichSide)) => {
                format!(
                    "{fault}Both sides are newer than any snapshot. Keep them with levelkeep merge, or give them up. {way_out}"
                )
            }
            (None | Some(Source::Autosave | Source::Backup | Source::Version), Some(snapshot)) => {
                format!(
                    "{snapshot}, and may be the newest good copy of the {noun}. Make it readable, or pick a snapshot: levelkeep history {level}"
                )
            }
            (Some(Source::Mend), _) => format!("{fault}The {noun} cannot be mended without guessing. {way_out}"),
            (Some(source), _) => {
                format!("{fault}There is no {} to take the {noun} from.{skipped} {way_out}", source.name())
            }
            (None, None) => {
                let salvage =
                    self.get(Source::Salvage).map(|one| format!(" Salvage takes {}.", one.offer)).unwrap_or_default();
                format!(
                    "{fault}No source is safe to take unasked, and the {noun} may hold work.{salvage}{skipped} {way_out}"
                )
            }
        }
    }
}

pub fn noun(document: &Document) -> String {
    if document.within.is_some() { format!("file {}", document.key()) } else { document.role.name().to_owned() }
}
