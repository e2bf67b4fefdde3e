//! The scan and the deep check that keep the list true to the disk.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use super::ticket::{JobHandle, Ticket};
use crate::library::Library;
use crate::session::saves::Saves;

pub struct Scan {
    pub library: Arc<Library>,
    /// For each level, its index in the scan before, if it looks the same as then.
    pub earlier: Vec<Option<usize>>,
    pub saves: Saves,
    pub is_read_only: bool,
}

#[derive(Default)]
pub struct Scanning {
    under_way: Option<Ticket>,
    pub check: Ticket,
    /// Levels to check again after the next scan, even if they look the same.
    touched: BTreeSet<PathBuf>,
    /// Where the cursor goes once the next scan is in.
    pub next_stop: Option<PathBuf>,
    /// The first scan waits until this is dropped, so that the first frame goes before it.
    pub until_drawn: Option<Sender<()>>,
}

impl Scanning {
    pub fn starting_at(level: Option<PathBuf>) -> Self {
        Self { next_stop: level, ..Self::default() }
    }

    /// A scan that is still under way becomes stale.
    pub fn begin(&mut self, touched: impl IntoIterator<Item = PathBuf>) -> JobHandle {
        self.touched.extend(touched);
        self.under_way.insert(Ticket::default()).handle()
    }

    pub fn is_under_way(&self) -> bool {
        self.under_way.is_some()
    }

    pub fn waits_for(&self, job: &JobHandle) -> bool {
        self.under_way.as_ref().is_some_and(|ticket| ticket.is_for(job))
    }

    pub fn end(&mut self) {
        self.under_way = None;
    }

    /// The levels whose checks no longer hold.
    pub fn take_touched(&mut self, library: &Library) -> BTreeSet<PathBuf> {
        let mut touched = library.levels_touched_by(&self.touched);
        let is_any_touched = !std::mem::take(&mut self.touched).is_empty();
        if is_any_touched {
            let depending = library.levels.iter().filter(|level| level.kind().checks_across.is_some());
            touched.extend(depending.map(|level| level.path.clone()));
        }
        touched
    }
}
