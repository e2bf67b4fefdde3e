//! The browser's work on the disk, which runs on other threads and answers with messages.

pub mod editing;
pub mod looking;
pub mod preview;

use std::path::{MAIN_SEPARATOR, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::dialog::{Planned, split_typed_path};
use super::message::{Job, Msg};
use super::scanning::Scan;
use super::status::Ran;
use super::ticket::JobHandle;
use super::workers::Lane;
use crate::base::clock::Clock;
use crate::base::error::Result;
use crate::base::text;
use crate::disk::{Progress, look};
use crate::library::known_roots::{self, KnownRoot};
use crate::library::{self, Library, Root};
use crate::session::saves::Saves;
use crate::session::watch::{BackupRound, Round};
use crate::session::{Prepared, Request, demo, offers};

pub fn scan(job: JobHandle, root: Root, clock: Clock, before: Option<Arc<Library>>) -> Job {
    Job::new(Lane::Scan, move |post| {
        if before.is_none()
            && let Some(levels) = library::glimpse(&root, clock)
        {
            let (shown, waiting) = mpsc::channel();
            post(Msg::Glimpse(job.clone(), levels, shown));
            // The whole scan takes every core, so the first frame goes before it.
            let _ = waiting.recv_timeout(Duration::from_millis(50));
        }
        post(Msg::Scanned(job, scan_after(before.as_deref(), &root, clock)));
    })
}

fn scan_after(before: Option<&Library>, root: &Root, clock: Clock) -> Result<Scan> {
    let library = Library::scan(root, clock)?;
    let saves = before.map(|before| Saves::between(before, &library)).unwrap_or_default();
    let old_levels = before.map_or(&[][..], |before| &before.levels);
    let mut earlier = Vec::with_capacity(library.levels.len());
    for level in &library.levels {
        // Folding its words now keeps that work off the thread that takes the keys.
        level.words();
        let index = old_levels.binary_search_by(|old| old.path.cmp(&level.path)).ok();
        earlier.push(index.filter(|&index| old_levels[index].looks_like(level)));
    }
    Ok(Scan { earlier, saves, is_read_only: root.is_read_only(), library: Arc::new(library) })
}

/// One level at a time, which leaves the other cores to whatever the user asks for.
pub fn check(job: JobHandle, library: Arc<Library>, paths: Vec<PathBuf>) -> Job {
    Job::new(Lane::Check, move |post| {
        for path in &paths {
            if job.is_cancelled() {
                return;
            }
            let mut level = library.check(path);
            level.copies = Some(library.copies_of(&level));
            level.words();
            post(Msg::Checked(job.clone(), Box::new(level)));
        }
    })
}

/// Scans afresh: the list on screen may be a moment behind the disk.
pub fn plan(job: JobHandle, root: Root, clock: Clock, request: Request) -> Job {
    Job::new(Lane::Plan, move |post| {
        let planned = Prepared::next_step(&root, clock, request, &job).and_then(Planned::of);
        post(Msg::Planned(job, planned));
    })
}

pub fn run(job: JobHandle, prepared: Prepared) -> Job {
    Job::new(Lane::Work, move |post| post(Msg::Ran(Ok(ran(prepared, &job)))))
}

/// For a change that needs no dialog.
pub fn plan_and_run(job: JobHandle, root: Root, clock: Clock, request: Request) -> Job {
    Job::new(Lane::Work, move |post| {
        let prepared = Prepared::next_step(&root, clock, request, &job);
        post(Msg::Ran(prepared.map(|prepared| ran(prepared, &job))));
    })
}

fn ran(prepared: Prepared, progress: &Progress) -> Box<Ran> {
    let done = prepared.run(progress);
    Box::new(Ran { done, can_be_undone: prepared.can_be_undone(), request: prepared.request, planned: prepared.report })
}

pub fn watch_round(round: Round, library: Arc<Library>) -> Job {
    Job::new(Lane::Watch, move |post| post(Msg::Copied(round.run(&library))))
}

pub fn back_up(round: BackupRound, library: Arc<Library>, is_last: bool) -> Job {
    Job::new(Lane::Backup, move |post| {
        post(Msg::BackedUp(if is_last { round.run_last(&library) } else { round.run(&library) }))
    })
}

pub fn offer_service(root: Root) -> Job {
    Job::new(Lane::Backup, move |post| {
        if offers::take_offer_of_service(&root) {
            post(Msg::OfferOfService);
        }
    })
}

pub fn demo(clock: Clock) -> Job {
    Job::new(Lane::Work, move |post| post(Msg::Demo(demo::create(None, clock).and_then(|path| Root::at(&path)))))
}

pub fn known_roots(answer: fn(Vec<KnownRoot>) -> Msg) -> Job {
    Job::new(Lane::Edit, move |post| post(answer(known_roots::all())))
}

/// The names that a path could go on with.
pub fn completions(typed: String) -> Job {
    Job::new(Lane::Complete, move |post| {
        let (folder, start) = split_typed_path(&typed);
        let folder = if folder.is_empty() { ".".into() } else { text::typed_path(folder) };
        let mut names = Vec::new();
        for name in look::names_in(&folder).unwrap_or_default() {
            let Ok(name) = name.into_string() else { continue };
            let is_hidden = name.starts_with('.') && start.is_empty();
            if !is_hidden && name.to_lowercase().starts_with(&start.to_lowercase()) {
                names.push(if folder.join(&name).is_dir() { format!("{name}{MAIN_SEPARATOR}") } else { name });
            }
        }
        post(Msg::Completions(typed, names));
    })
}
