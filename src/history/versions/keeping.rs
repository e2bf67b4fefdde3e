//! Keeping a level's present state as a version, and what its ring holds that no version does.

use std::path::PathBuf;

use chrono::{SubsecRound, TimeDelta};
use foldhash::HashSet;

use super::file::Header;
use super::name::{Name, Scope};
use super::save::{Save, Source};
use super::series::Series;
use super::writing;
use crate::base::clock::{self, Clock, Time};
use crate::base::error::Error;
use crate::base::error::Result;
use crate::base::text;
use crate::codec::delta::Effort;
use crate::disk::look::Hash;
use crate::disk::version_files::{self, Writer};
use crate::disk::{Outcome, Progress, changed_meanwhile};
use crate::history::times;
use crate::level::{Holds, LevelId};

/// All that it takes, as a plan has found it.
pub struct Keeping {
    pub root: PathBuf,
    pub level: PathBuf,
    pub key: String,
    pub header: Header,
    /// The series under this key that are not surely the level's.
    pub others: Vec<PathBuf>,
    /// `None` while the level is damaged: its ring is still worth taking in.
    pub source: Option<Source>,
    /// Its own autosaves, oldest first.
    pub ring: Vec<RingCopy>,
    pub effort: Effort,
    pub clock: Clock,
}

pub struct RingCopy {
    pub path: PathBuf,
    pub time: Time,
    pub kind: &'static crate::level::Kind,
}

impl RingCopy {
    /// It changes while the game is still writing the copy.
    fn mark(&self) -> String {
        let stamp =
            self.path.metadata().map(|file| (file.len(), file.modified().map(clock::from_system).unwrap_or_default()));
        let (size, time) = stamp.unwrap_or_default();
        format!("{} {size} {}", text::file_name(&self.path), time.timestamp_millis())
    }
}

impl Keeping {
    fn home(&self) -> PathBuf {
        version_files::folder_in(&self.root).join(&self.key)
    }

    fn own_series(&self) -> Result<Vec<Series>> {
        let mut all = Series::all_in(&self.home())?;
        all.retain(|series| !self.others.contains(&series.folder));
        Ok(all)
    }

    /// The copies that have not been looked at before, and the note that says so of all.
    fn unseen(&self) -> (Vec<&RingCopy>, String) {
        if self.ring.is_empty() {
            return Default::default();
        }
        let remembered = version_files::remembered(&self.root, &self.key);
        let remembered = if self.home().is_dir() { String::from_utf8_lossy(&remembered) } else { "".into() };
        let seen: HashSet<_> = remembered.lines().collect();
        let marks: Vec<_> = self.ring.iter().map(RingCopy::mark).collect();
        let unseen = self.ring.iter().zip(&marks).filter(|(_, mark)| !seen.contains(mark.as_str()));
        (unseen.map(|(copy, _)| copy).collect(), marks.join("\n"))
    }

    /// The newest version that was the level's own state.
    fn last_saved<'a>(&self, own: &'a [Series]) -> Option<(&'a Series, &'a Name)> {
        let counts = |name: &&Name| name.scope != Scope::Ring && !times::is_future(name.time, self.clock);
        own.iter()
            .filter_map(|series| Some((series, series.names.iter().rfind(counts)?)))
            .max_by_key(|(_, name)| name.time)
    }

    fn is_kept(&self, own: &[Series], save: &Save) -> bool {
        self.last_saved(own)
            .is_some_and(|(series, last)| last.hash == save.hash && series.check(last.hash, HashSet::default()).is_ok())
    }

    /// Whether the level's present state has no version that reads.
    pub fn lacks_the_present(&self) -> Result<bool> {
        let Some(source) = &self.source else { return Ok(false) };
        let own = self.own_series()?;
        if self.last_saved(&own).is_none_or(|(_, last)| source.differs_from(last)) {
            return Ok(true);
        }
        Ok(!self.is_kept(&own, &source.read()?))
    }

    /// Whether the ring holds something that no version does.
    pub fn lacks_a_ring_copy(&self) -> Result<bool> {
        let (unseen, _) = self.unseen();
        let own = if unseen.is_empty() { Vec::new() } else { self.own_series()? };
        Ok(unseen.into_iter().any(|copy| new_in_ring(copy, &own, None).is_some()))
    }

    pub fn run(&self, progress: &Progress, outcome: &mut Outcome) -> Result<()> {
        let writer = Writer::wait(&self.root, &self.key, progress)?;
        let mut own = self.own_series()?;
        let present = self.source.as_ref().map(Source::read).transpose()?;
        if present.as_ref().and_then(|save| save.id.as_ref()).is_some_and(|id| Some(id) != self.id().as_ref()) {
            return Err(changed_meanwhile(&self.level));
        }
        let present = self.source.as_ref().zip(present.as_ref());
        let present_hash = present.map(|(source, save)| save.bundle.autosaved_hash(&source.kind().layout));
        let (unseen, marks) = self.unseen();
        for copy in &unseen {
            progress.go_on()?;
            if let Some((name, save)) = new_in_ring(copy, &own, present_hash) {
                self.add(&writer, &mut own, name, &save, outcome)?;
            }
        }
        if let Some((source, save)) = present
            && !self.is_kept(&own, save)
            && let Some(name) = source.name_if_sound(save, self.time_for(save, &own))
        {
            self.add(&writer, &mut own, name, save, outcome)?;
        }
        if unseen.is_empty() { Ok(()) } else { writer.remember(marks.as_bytes()) }
    }

    /// The series and the id of a version with what `source` held at `time`. One is added if there is none.
    pub fn take_in(
        &self,
        source: &Source,
        time: Time,
        progress: &Progress,
        outcome: &mut Outcome,
    ) -> Result<(PathBuf, String)> {
        let writer = Writer::wait(&self.root, &self.key, progress)?;
        let mut own = self.own_series()?;
        let save = source.read()?;
        let name = source.name_if_sound(&save, time.trunc_subsecs(3));
        let name = name.ok_or_else(|| Error::refused("that snapshot is damaged. Name another"))?;
        let is_equal = |other: &&Name| {
            other.hash == name.hash || (name.scope == Scope::Ring && other.autosaved_hash == name.autosaved_hash)
        };
        for series in &own {
            if let Some(equal) = around(series, time).iter().find(is_equal) {
                return Ok((series.folder.clone(), equal.id()));
            }
        }
        let id = name.id();
        Ok((self.add(&writer, &mut own, name, &save, outcome)?, id))
    }

    /// Gives the folder of its series.
    fn add(
        &self,
        writer: &Writer,
        own: &mut Vec<Series>,
        mut name: Name,
        save: &Save,
        outcome: &mut Outcome,
    ) -> Result<PathBuf> {
        let is_continued = |series: &Series| series.header().is_some_and(|earlier| self.header.continues(earlier));
        let series = match own.iter().rposition(is_continued) {
            Some(index) => &mut own[index],
            None => own.push_mut(Series::new(&self.home(), self.clock.now())),
        };
        name.base = writing::usual_base(series, &name);
        let id = name.id();
        outcome.version_bytes += writing::add(writer, series, name, save.bundle.tar(), &self.header, self.effort)?;
        outcome.versions.push(id);
        outcome.applied = true;
        Ok(series.folder.clone())
    }

    fn id(&self) -> Option<LevelId> {
        self.header.id.as_deref().and_then(LevelId::new)
    }

    /// When it was saved; but a file that was put back with its old time is new from now on.
    fn time_for(&self, save: &Save, own: &[Series]) -> Time {
        let now = self.clock.now().trunc_subsecs(3);
        let saved = save.modified.trunc_subsecs(3);
        let newest_in = |series: &Series| {
            series.names.iter().rfind(|name| !times::is_future(name.time, self.clock)).map(|name| name.time)
        };
        let earliest = own.iter().filter_map(newest_in).max().unwrap_or(Time::UNIX_EPOCH) + TimeDelta::milliseconds(1);
        if (earliest..=now).contains(&saved) { saved } else { now.max(earliest) }
    }
}

/// An autosave as a version, unless it is damaged, or holds the `present` state or that of a version of its time.
fn new_in_ring(copy: &RingCopy, own: &[Series], present: Option<Hash>) -> Option<(Name, Save)> {
    let time = copy.time.trunc_subsecs(3);
    let is_known = |hash: Hash| {
        let has_it = |series: &Series| around(series, time).iter().any(|name| name.autosaved_hash == hash);
        present == Some(hash) || own.iter().any(has_it)
    };
    // Most are our own copies of what is kept already, and need not be held whole to tell.
    if copy.kind.layout.autosave_holds() == Holds::LevelFile && is_known(Hash::of_file(&copy.path).ok()?) {
        return None;
    }
    let source = Source::of_ring_copy(copy.kind, &copy.path)?;
    let save = source.read().ok()?;
    if is_known(save.bundle.autosaved_hash(&copy.kind.layout)) {
        return None;
    }
    Some((source.name_if_sound(&save, time)?, save))
}

/// The versions that were the newest at about `time`, and the next.
fn around(series: &Series, time: Time) -> &[Name] {
    // A change of ours copies the old state to the ring at the same moment as it writes the new one.
    let moment = TimeDelta::seconds(times::SLACK);
    let first = series.names.partition_point(|name| name.time < time - moment).saturating_sub(1);
    let next = series.names.partition_point(|name| name.time <= time + moment);
    &series.names[first..series.names.len().min(next + 1)]
}
