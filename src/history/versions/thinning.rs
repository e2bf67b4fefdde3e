//! Keeping a root's versions within their budget, by removing the oldest.

use std::path::Path;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::name::{Name, Scope};
use super::series::{Series, keys_in};
use super::{file, writing};
use crate::base::clock::{Clock, Time};
use crate::base::error::Result;
use crate::base::text;
use crate::codec::delta::Effort;
use crate::disk::Progress;
use crate::disk::version_files::{self, Tally, Writer};
use crate::history::times;

pub const USUAL_BUDGET: u64 = 2_000_000_000;

/// It saves measuring every file after each save.
#[derive(Serialize, Deserialize)]
struct Estimate {
    bytes: u64,
    /// Since it was measured.
    additions: u32,
}

pub fn space_in(root: &Path) -> u64 {
    let files = walkdir::WalkDir::new(version_files::folder_in(root)).into_iter().flatten();
    files.filter_map(|entry| entry.metadata().ok()).filter(|file| file.is_file()).map(|file| file.len()).sum()
}

/// Counts the bytes that were `added`, and thins if the budget is passed. Gives what the user should hear of that.
pub fn keep_within(budget: u64, root: &Path, added: u64, clock: Clock, progress: &Progress) -> Result<Option<String>> {
    const MOST_UNMEASURED: u32 = 500;
    let tally = Tally::wait(root, progress)?;
    let mut news = None;
    let estimate = match serde_json::from_slice(&tally.read()) {
        Ok(Estimate { bytes, additions }) if bytes.saturating_add(added) <= budget && additions < MOST_UNMEASURED => {
            Estimate { bytes: bytes + added, additions: additions + 1 }
        }
        _ => {
            let mut bytes = space_in(root);
            if bytes > budget {
                news = Some(thin(budget, root, &mut bytes, clock, progress)?);
            }
            Estimate { bytes, additions: 0 }
        }
    };
    tally.write(&serde_json::to_vec(&estimate).expect("two numbers")).map(|()| news)
}

fn thin(budget: u64, root: &Path, used: &mut u64, clock: Clock, progress: &Progress) -> Result<String> {
    // With room to spare, the next save need not thin again.
    let target = budget - budget / 10;
    let mut removed = 0;
    let mut up_to = None;
    while *used > target {
        let (all, last) = oldest_for(*used - target, root, clock)?;
        let Some(last) = last else { break };
        let mut now_removed = 0;
        for series in all {
            now_removed += remove_up_to(last, root, &series, clock, progress)?;
        }
        if now_removed == 0 {
            break;
        }
        removed += now_removed;
        up_to = Some(last);
        *used = space_in(root);
    }
    let passed = format!("Versions have passed their budget of {}", text::size(budget));
    let way_out = "To keep more, raise versions_budget in the settings.";
    Ok(match up_to {
        Some(time) => {
            format!(
                "{passed}, so the oldest {} went, up to {}. {way_out}",
                text::number(removed),
                clock.date_and_time(time)
            )
        }
        None => format!("{passed}, but each is labelled or a level's newest, and stays. {way_out}"),
    })
}

/// Every series, and the time up to which versions must go to free so many bytes. `None` if none may.
fn oldest_for(mut bytes: u64, root: &Path, clock: Clock) -> Result<(Vec<Series>, Option<Time>)> {
    let versions = version_files::folder_in(root);
    let mut all = Vec::new();
    for key in keys_in(&versions)? {
        all.extend(Series::all_in(&versions.join(key))?);
    }
    let mut candidates = Vec::new();
    for series in &all {
        candidates
            .extend(removable(series, clock).into_iter().map(|index| (series.names[index].time, series.path(index))));
    }
    candidates.sort();
    let mut last = None;
    for (time, path) in candidates {
        last = Some(time);
        bytes = bytes.saturating_sub(path.metadata().map_or(0, |file| file.len()));
        if bytes == 0 {
            break;
        }
    }
    Ok((all, last))
}

/// All but the labelled, the newest that reads, and the last from before the level shrank.
fn removable(series: &Series, clock: Clock) -> Vec<usize> {
    // A later levelkeep's series is not ours to judge.
    if series.header().is_none() {
        return Vec::new();
    }
    let past = || series.names.iter().rev().filter(|name| !times::is_future(name.time, clock));
    let reads = |name: &&Name| series.check(name.hash, HashSet::default()).is_ok();
    let newest = past().find(reads);
    let newest_whole = past().filter(|name| name.scope == Scope::Whole).find(reads);
    let now = newest_whole.or(newest).and_then(|name| name.count);
    let is_full =
        |name: &&Name| now.zip(name.count).is_some_and(|(now, then)| crate::history::extent::has_shrunk(then, now));
    let spared = [series.names.last(), newest, newest_whole, past().find(is_full)];
    let is_removable = |name: &Name| {
        !spared.iter().flatten().any(|own| own.is_same_version(name))
            && (series.labels.is_empty() || !series.labels.contains_key(&name.id()))
    };
    (0..series.names.len()).filter(|&index| is_removable(&series.names[index])).collect()
}

fn remove_up_to(last: Time, root: &Path, listed: &Series, clock: Clock, progress: &Progress) -> Result<usize> {
    if listed.names[0].time > last {
        return Ok(0);
    }
    let writer = Writer::wait(root, &listed.key(), progress)?;
    // A label may have been added since it was listed.
    let mut series = Series::read(listed.folder.clone(), listed.started)?;
    let mut going: Vec<Name> = removable(&series, clock).into_iter().map(|index| series.names[index].clone()).collect();
    going.retain(|name| name.time <= last);
    let count = going.len();
    let lost: HashSet<_> = going.iter().map(|name| name.hash).collect();
    let mut previous = None;
    for name in series.names.clone() {
        if going.binary_search_by_key(&name.time, |gone| gone.time).is_ok() && going.contains(&name) {
            continue;
        }
        if name.base.is_some_and(|base| lost.contains(&base)) && repack(&writer, &mut series, &name, previous, &going)?
        {
            let place = going.partition_point(|gone| gone.time < name.time);
            going.insert(place, name.clone());
        }
        previous = Some(name.hash);
    }
    // Newest first, so that whatever a crash leaves still has its base.
    for name in going.iter().rev() {
        writer.remove(&series.folder.join(name.to_string()))?;
    }
    Ok(count)
}

/// Gives a version that stays a second file, which needs none of those that are `going`. `false`: it gets none.
fn repack(
    writer: &Writer,
    series: &mut Series,
    name: &Name,
    previous: Option<crate::disk::look::Hash>,
    going: &[Name],
) -> Result<bool> {
    const MOST_STEPS: usize = 4;
    let going: HashSet<_> = going.iter().map(Name::to_string).collect();
    let avoided: HashSet<_> =
        (0..series.names.len()).filter(|&at| going.contains(&series.names[at].to_string())).collect();
    let stands = |hash| series.check(hash, avoided.clone()).is_ok();
    if name.base.is_some_and(stands) {
        return Ok(false);
    }
    let header = file::Header::of_file(&series.folder.join(name.to_string())).ok().or(series.header().cloned());
    // One that is damaged already loses nothing more.
    let (Ok(tar), Some(header)) = (series.unpack(name.hash), header) else { return Ok(false) };
    let is_near =
        |hash| series.route(hash, |index| !avoided.contains(&index)).is_some_and(|route| route.len() < MOST_STEPS);
    let base = previous.filter(|&hash| is_near(hash) && stands(hash));
    writing::add(writer, series, Name { base, ..name.clone() }, &tar, &header, Effort::Thorough)?;
    Ok(true)
}
