//! `repair`: puts right what is really damaged, document by document, from the best source.

mod choice;
mod duplicate_id;
mod layout;
mod resources;
mod search;
mod sources;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;

use super::steps::{cloud, replace};
use super::{Planner, Proposal};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::codec::Format;
use crate::codec::json::mend::encoding::Encoding;
use crate::disk::{Action, Change, Verb, look};
use crate::history::{Owner, Snapshot};
use crate::level::document::Key;
use crate::level::{Code, Correction, Document, DocumentFile, PutRight, Remedy, Resource, Role, Severity};
use crate::library::Level;
use sources::{Candidates, Identity};

pub use choice::{Choice, Source};

#[derive(Clone, Debug, Default)]
pub struct Repair {
    pub levels: Vec<PathBuf>,
    /// The user chose these levels one by one, rather than all of them or a filter's.
    pub named: bool,
    /// The source to take in place of the best: for every document, and for single ones.
    pub using: Option<Source>,
    pub picked: HashMap<Key, Source>,
    /// What text that is not UTF-8 is in.
    pub encoding: Option<&'static Encoding>,
}

impl Repair {
    /// Of levels that the user chose one by one, each from its best source.
    pub fn of_named(levels: Vec<PathBuf>) -> Self {
        Self { levels, named: true, ..Self::default() }
    }

    fn source_for(&self, document: &Document) -> Option<Source> {
        self.picked.get(&document.key()).copied().or(self.using)
    }
}

pub fn propose(planner: &Planner, request: &Repair) -> Result<Proposal> {
    let choices = Mutex::new(Vec::new());
    let mut changes = planner.each_level(&request.levels, |level| {
        let mut repairing = Repairing {
            planner,
            request,
            level,
            change: Change::new(&level.path, ""),
            done: Vec::new(),
            choices: Vec::new(),
        };
        let outcome = repairing.run();
        if let (Ok(mut choices), [_]) = (choices.lock(), &request.levels[..]) {
            *choices = repairing.choices;
        }
        outcome.map(|()| Change { summary: summary(level, &repairing.done), ..repairing.change })
    })?;
    changes.retain(|change| request.named || change.has_work() || change.refusal.is_some() || !change.notes.is_empty());
    Ok(Proposal { choices: choices.into_inner().unwrap_or_default(), ..planner.plan(Verb::Repair, changes).into() })
}

fn summary(level: &Level, done: &[String]) -> String {
    let left_alone =
        level.findings.iter().find(|finding| finding.remedy != Remedy::Repair && finding.code != Code::ReadOnly);
    match (done, left_alone) {
        ([], Some(finding)) => format!("Nothing to repair. {}", finding.message(&level.called())),
        ([], None) => "Nothing to repair".to_owned(),
        _ => done.join(". "),
    }
}

/// The repair of one level.
struct Repairing<'a> {
    planner: &'a Planner<'a>,
    request: &'a Repair,
    level: &'a Level,
    change: Change,
    /// A sentence for each thing that the change puts right.
    done: Vec<String>,
    choices: Vec<Choice>,
}

impl Repairing<'_> {
    fn run(&mut self) -> Result<()> {
        let level = self.level;
        // What cannot be read may hold the id, or the very file that seems to be missing.
        if !level.kind().layout.has(Role::Data) {
            level.refuse_if(&[Code::Unavailable])?;
        }
        if let Some(read_only) = level.read_only {
            let needs_repair = level
                .findings
                .iter()
                .find(|finding| finding.severity == Severity::Error || finding.code == Code::BothFormats);
            return match needs_repair {
                Some(finding) => {
                    Err(Error::refused(format!("{}. {}", read_only.cause(), finding.message(&level.called()))))
                }
                None => Ok(()),
            };
        }
        if let Some(inner) = &level.nested {
            return self.move_up(inner);
        }
        let identity = Identity::of(self.planner.library, level);
        let mut obstacles = Vec::new();
        let mut resources = level.resources();
        for document in &level.reading.documents {
            if self.keep_the_sound_twin(document)? || self.give_its_right_name(document) {
                continue;
            }
            let is_given_up = self.request.source_for(document).is_some()
                && document.file().is_some_and(DocumentFile::has_wrong_value);
            if document.role == Role::Metadata && level.does_without_metadata() && !self.wants_metadata(document) {
                continue;
            }
            if document.is_lost() || is_given_up {
                if let Err(obstacle) = self.replace_lost(document, &identity, &mut resources) {
                    obstacles.push(obstacle);
                }
            } else if document.role == Role::Level {
                self.put_right(document)?;
            }
        }
        self.give_a_new_id()?;
        self.bring_back(&resources)?;
        self.bring_back_wanted_files()?;
        if !self.change.has_work() && !obstacles.is_empty() {
            return Err(obstacles.remove(0));
        }
        if !self.change.has_work()
            && level.kind().layout.has(Role::Data)
            && let Some(standing) = self.planner.library.errors_in(&level.path).next()
        {
            return Err(level.refusal(&standing));
        }
        self.change.notes.extend(obstacles.iter().map(|obstacle| format!("Not repaired: {obstacle}")));
        self.planner.warn_if_open(level, &mut self.change);
        Ok(())
    }

    /// A level that does without gets some only if that is all that the user can mean.
    fn wants_metadata(&self, metadata: &Document) -> bool {
        self.request.source_for(metadata) == Some(Source::Default) && self.level.lost_documents().next().is_none()
    }

    /// What its kind can put right in a level that loads. An old form is upgraded only in a level that the user named.
    fn put_right(&mut self, document: &Document) -> Result<()> {
        let kind = self.level.kind();
        if let Some(Correction { done, edit }) = document.content().and_then(|content| kind.checks?.correction(content))
        {
            self.done.extend(done);
            return replace::amend(&mut self.change, self.planner.library, self.level, document, edit).map(drop);
        }
        let how_far = if self.request.named { PutRight::Both } else { PutRight::Faults };
        let Some((bytes, done)) = document.content().and_then(|content| kind.put_right(content, how_far)) else {
            return Ok(());
        };
        let producer = replace::verbatim(kind, document.role, Format::Json, replace::given(bytes));
        self.done.extend(done);
        replace::replace(
            &mut self.change,
            self.planner.library,
            self.level,
            document,
            replace::Replacement::new(Format::Json, producer, "with all else as it is"),
        )
    }

    fn replace_lost(&mut self, document: &Document, identity: &Identity, resources: &mut Vec<Resource>) -> Result<()> {
        let library = self.planner.library;
        let level = self.level;
        let found = Candidates::find(self.planner, level, document, identity, self.request.encoding)?;
        let by_encoding = (self.request.encoding.is_some() && found.is_not_utf_8).then_some(Source::Mend);
        let asked = self.request.source_for(document).or(by_encoding);
        let is_the_only_loss = level.lost_documents().count() == 1;
        // One `--using` serves every lost document, and metadata has no autosaves.
        let asked =
            asked.filter(|&source| is_the_only_loss || document.role != Role::Metadata || found.get(source).is_some());
        let picked = asked.or_else(|| found.best());
        let options = found.list.iter().map(|candidate| (candidate.source, candidate.offer.clone())).collect();
        self.choices.push(Choice { key: document.key(), options, picked, encodings: found.encodings.clone() });
        let Some(picked) = picked.filter(|&source| found.get(source).is_some()) else {
            return Err(Error::refused(found.why_not(asked, &level.called(), document)));
        };
        let (candidate, notes) = found.take(picked, &level.called());
        self.done.push(candidate.summary.clone());
        self.change.notes.extend(notes);
        resources.extend(candidate.resources.iter().cloned());
        if document.role == Role::Metadata
            && level.kind().ids.is_some()
            && level.kind().has_defaults()
            && !identity.is_known
            && matches!(picked, Source::Default | Source::Salvage)
        {
            self.change.notes.push(format!("Its old id could not be found, so it gets a new one: {}", identity.id));
            self.change.notes.extend(cloud::note_on_new_id(level.kind()));
            self.adopt_ring(identity)?;
        }
        replace::replace(&mut self.change, library, level, document, candidate.replacement)
    }

    /// Autosaves taken while the level had no id follow it to its new one.
    fn adopt_ring(&mut self, identity: &Identity) -> Result<()> {
        let store = &self.planner.library.store;
        let owners = [None, Some(identity.id.clone())].map(|id| Owner { id, ..self.level.owner() });
        let from = store.ring_folders(&owners[0])?.remove(0);
        let to = store.ring_folders(&owners[1])?.remove(0);
        let copies = self.planner.library.past_of(&owners[0])?.copies;
        if !copies.is_empty() && copies.iter().all(Snapshot::is_own) && matches!(look::is_taken(&to), Ok(false)) {
            self.change.step(
                format!("File its autosaves under the new id, {}", text::file_name(&to)),
                Action::Rename { from, to },
            );
        }
        Ok(())
    }
}

/// The bytes that a repair would give to lost metadata.
pub fn best_metadata(planner: &Planner, level: &Level, document: &Document) -> Result<Vec<u8>> {
    let found = Candidates::find(planner, level, document, &Identity::of(planner.library, level), None)?;
    // The damaged file goes along as it is, so nothing is lost by taking what can be read of it.
    let best = found.best().or(found.get(Source::Salvage).map(|salvage| salvage.source)).unwrap_or(Source::Default);
    found.take(best, &level.called()).0.replacement.producer.product().map(|product| product.bytes)
}
