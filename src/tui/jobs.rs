//! The browser's work on the disk. Each function makes a job that answers with messages.

use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::app::Msg;
use super::dialog::{Dialog, Pager, Picker};
use super::workers::{Job, Lane};
use crate::base::clock::Clock;
use crate::base::error::{Error, Result};
use crate::base::line::{Line, Tone};
use crate::disk::{Plan, Progress};
use crate::games::next_run::Mods;
use crate::library::{self, Library, Root, Target};
use crate::ops::{self, Choice, Report, Restore};
use crate::present::{self, plans};
use crate::query::diff::{self, Side};
use crate::query::{Subject, log, verify};
use crate::session::saves::Saves;
use crate::session::{self, Request, demo};

/// Stands for a job that is still wanted. Dropping it cancels the job and makes its answers stale.
#[derive(Default)]
pub struct Ticket(Arc<Progress>);

/// The job's half of a ticket.
pub type Stub = Arc<Progress>;

impl Ticket {
    pub fn stub(&self) -> Stub {
        self.0.clone()
    }

    pub fn is_for(&self, stub: &Stub) -> bool {
        Arc::ptr_eq(&self.0, stub)
    }

    pub fn progress(&self) -> &Progress {
        &self.0
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

pub struct Scan {
    pub library: Arc<Library>,
    /// For each level, its index in the scan before, if it looks the same as then.
    pub earlier: Vec<Option<usize>>,
    pub saves: Saves,
    pub is_read_only: bool,
}

pub fn scan(stub: Stub, root: Root, clock: Clock, before: Option<Arc<Library>>) -> Job {
    Job::new(Lane::Scan, move |post| {
        if let Some(levels) = before.is_none().then(|| library::glimpse(&root, clock)).flatten() {
            let (shown, waiting) = mpsc::channel();
            post(Msg::Glimpse(stub.clone(), levels, shown));
            // The whole scan takes every core, so the first frame goes before it.
            let _ = waiting.recv_timeout(Duration::from_millis(50));
        }
        let scan = Library::scan(&root, clock).map(|library| {
            let saves = before.as_ref().map(|before| Saves::between(before, &library)).unwrap_or_default();
            let before = before.as_ref().map_or(&[][..], |before| &before.levels);
            let earlier = library.levels.iter().map(|level| {
                // Folding its words now keeps that work off the thread that takes the keys.
                level.words();
                before
                    .binary_search_by(|old| old.path.cmp(&level.path))
                    .ok()
                    .filter(|&old| before[old].looks_like(level))
            });
            Scan { earlier: earlier.collect(), saves, is_read_only: root.is_read_only(), library: Arc::new(library) }
        });
        post(Msg::Scanned(stub, scan));
    })
}

/// One level at a time, which leaves the other cores to whatever the user asks for.
pub fn check(stub: Stub, library: Arc<Library>, paths: Vec<PathBuf>) -> Job {
    Job::new(Lane::Check, move |post| {
        for path in paths.iter().take_while(|_| !stub.is_cancelled()) {
            let level = library.check(path);
            level.words();
            post(Msg::Checked(stub.clone(), Box::new(level)));
        }
    })
}

/// A plan with all that it takes to show it and to run it.
pub struct Prepared {
    library: Library,
    /// What was asked for, or first `Settle`.
    pub request: Request,
    pub plan: Plan,
    pub report: Report,
    pub choices: Vec<Choice>,
    pub lines: Vec<Line>,
}

impl Prepared {
    /// Scans afresh: the list on screen may be a moment behind the disk.
    pub fn make(root: &Root, clock: Clock, request: Request, progress: &Progress) -> Result<Box<Self>> {
        let library = Library::scan(root, clock)?;
        let request = if request.must_wait_for_settling(&library) { Request::Settle } else { request };
        let ops::Proposal { plan, choices } = session::propose(&library, &request, progress)?;
        let report = Report::of(&library, &request, &plan);
        let mut lines = plans::plan(&report);
        if let Request::Restore(Restore { targets, snapshot: Some(snapshot), .. }) = &request
            && let [Target::Level(path)] = &targets[..]
            && plan.has_work()
        {
            let differences =
                match diff::compare(&library, library.listed(path).kind(), Side::Level(path), Side::Snapshot(snapshot))
                {
                    Err(Error::Locked(_)) => vec![Line::new(
                        Tone::Plain,
                        "It is encrypted; with the password (p), the difference shows here.",
                    )],
                    differences => present::differences(&differences?),
                };
            lines.extend([Line::blank(), Line::new(Tone::Faint, "What the restore changes in the level:")]);
            lines.extend(differences);
        }
        Ok(Box::new(Self { library, request, plan, report, choices, lines }))
    }

    pub fn run(&self, progress: &Progress) -> Report {
        session::run(&self.library, &self.request, &self.plan, progress)
    }
}

pub fn plan(stub: Stub, root: Root, clock: Clock, request: Request) -> Job {
    Job::new(Lane::Plan, move |post| post(Msg::Planned(stub.clone(), Prepared::make(&root, clock, request, &stub))))
}

/// A plan, as it was shown and as it went.
pub struct Ran {
    pub request: Request,
    pub planned: Report,
    pub done: Report,
}

impl Ran {
    fn of(prepared: Prepared, progress: &Progress) -> Self {
        Self { done: prepared.run(progress), request: prepared.request, planned: prepared.report }
    }
}

pub fn run(stub: Stub, prepared: Box<Prepared>) -> Job {
    Job::new(Lane::Work, move |post| post(Msg::Ran(Ok(Box::new(Ran::of(*prepared, &stub))))))
}

/// For the one change that needs no dialog.
pub fn autosave(stub: Stub, root: Root, clock: Clock, levels: Vec<PathBuf>) -> Job {
    Job::new(Lane::Work, move |post| {
        let prepared = Prepared::make(&root, clock, Request::Autosave(levels), &stub);
        post(Msg::Ran(prepared.map(|prepared| Box::new(Ran::of(*prepared, &stub)))));
    })
}

/// Work that only reads, and ends in a dialog.
pub fn look(stub: Stub, work: impl FnOnce(&Progress) -> Result<Dialog> + Send + 'static) -> Job {
    Job::new(Lane::Work, move |post| post(Msg::Looked(work(&stub))))
}

pub fn verify(stub: Stub, library: Arc<Library>, levels: Vec<PathBuf>) -> Job {
    look(stub, move |progress| {
        let subject = |path| Subject::of(&library, &Target::Level(path), &library.store);
        let verdicts = verify::verify(&levels.into_iter().map(subject).collect::<Result<Vec<_>>>()?, progress)?;
        Ok(Pager::dialog("Verify", present::verdicts(&verdicts)))
    })
}

pub fn log(stub: Stub, library: Arc<Library>) -> Job {
    look(stub, move |_| {
        let entries: Vec<_> = log::log(&library, None)?.collect::<Result<_>>()?;
        Ok(Pager::dialog("Log", present::log(&entries, library.clock)))
    })
}

pub fn conflicts(stub: Stub, library: Arc<Library>) -> Job {
    look(stub, move |_| {
        let mods = Mods::of(&library);
        Ok(Pager::dialog("Conflicts", present::conflicts(&mods, &mods.conflicts())))
    })
}

pub fn shrinkage(stub: Stub, library: Arc<Library>, path: PathBuf) -> Job {
    look(stub, move |_| {
        let level = library.open(&path);
        let shrinkage =
            library.shrinkage(&level).ok_or_else(|| Error::refused("it is no longer smaller than it was"))?;
        Ok(Picker::of_shrinkage(&level, shrinkage, library.clock))
    })
}

pub fn deleted(stub: Stub, library: Arc<Library>) -> Job {
    look(stub, move |_| Ok(Picker::of_deleted(library.gone(&library.store)?, library.clock)))
}

pub fn demo(clock: Clock) -> Job {
    Job::new(Lane::Work, move |post| post(Msg::Demo(demo::create(None, clock).and_then(|path| Root::at(&path)))))
}
