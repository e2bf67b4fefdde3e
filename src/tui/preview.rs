//! What the side panes know of the level under the cursor, and the job that finds it out.

use std::path::PathBuf;
use std::sync::Arc;

use ratatui_image::protocol::Protocol;

use super::app::Msg;
use super::cursor::Cursor;
use super::graphics::Cover;
use super::jobs::Ticket;
use super::workers::{Job, Lane};
use crate::history::{self, Snapshot};
use crate::level::Remedy;
use crate::library::Library;
use crate::ops;
use crate::present::cover;
use crate::query::timeline::{self, Holding};
use crate::session::{self, Request};

#[derive(Default)]
pub struct Preview {
    pub path: PathBuf,
    pub ticket: Ticket,
    /// Each is `None` until it has been read.
    pub snapshots: Option<Result<Vec<Snapshot>, String>>,
    pub holdings: Vec<Option<Holding>>,
    pub snapshots_size: Option<u64>,
    /// The picture, or why there is none.
    pub cover: Option<Result<Box<Cover>, String>>,
    /// What `r` would do.
    pub repair: Option<String>,
    pub cursor: Cursor,
}

pub enum Piece {
    Snapshots(Result<Vec<Snapshot>, String>),
    Holding(usize, Holding),
    SnapshotsSize(u64),
    Cover(Option<Result<Box<Cover>, String>>),
    Encoded(Box<Protocol>),
    Repair(Option<String>),
}

impl Preview {
    pub fn take(&mut self, piece: Piece) {
        match piece {
            Piece::Snapshots(snapshots) if Some(&snapshots) == self.snapshots.as_ref() => {}
            Piece::Snapshots(snapshots) => {
                let (all, chosen) =
                    (snapshots.as_deref().unwrap_or_default(), self.snapshot().filter(|_| self.cursor.at > 0));
                self.cursor.at = all.iter().position(|snapshot| Some(snapshot) == chosen).unwrap_or(0);
                self.holdings = vec![None; all.len()];
                self.snapshots = Some(snapshots);
            }
            Piece::Holding(index, holding) => self.holdings[index] = Some(holding),
            Piece::SnapshotsSize(size) => self.snapshots_size = Some(size),
            Piece::Cover(cover) => self.cover = cover,
            Piece::Encoded(encoded) => {
                if let Some(Ok(cover)) = &mut self.cover {
                    cover.encoded = Some(*encoded);
                }
            }
            Piece::Repair(summary) => self.repair = summary,
        }
    }

    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.snapshots.as_ref()?.as_ref().ok()?.get(self.cursor.at)
    }

    /// Reads the quick things first, and stops once the cursor has moved on.
    pub fn job(&mut self, library: Arc<Library>) -> Job {
        self.ticket = Ticket::default();
        let (path, stub) = (self.path.clone(), self.ticket.stub());
        Job::new(Lane::Preview, move |post| {
            let tell = |piece| {
                post(Msg::Preview(stub.clone(), piece));
                !stub.is_cancelled()
            };
            let listed = library.listed(&path);
            let snapshots = library.snapshots(&listed, &library.store).map_err(|error| error.to_string());
            let cover = || Some(cover::thumbnail(&listed.find_cover()?).map(Cover::new));
            if !tell(Piece::Snapshots(snapshots.clone()))
                || !(listed.kind().drawing.is_some() || tell(Piece::Cover(cover())))
            {
                return;
            }
            let (level, snapshots) = (library.check(&path), snapshots.unwrap_or_default());
            let (kind, can_repair) = (level.kind(), level.findings.iter().any(|one| one.remedy == Remedy::Repair));
            post(Msg::Checked(stub.clone(), Box::new(level)));
            let repair = || {
                let request = Request::Repair(ops::Repair { levels: vec![path], named: true, ..Default::default() });
                let change = session::propose(&library, &request, &stub).ok()?.plan.changes.pop()?;
                change.has_work().then(|| change.summary.split("; ").next().unwrap_or_default().to_owned())
            };
            let drawn = || {
                let level = library.open(&listed.path);
                cover::of_scene(level.kind(), &level.reading).map(|picture| picture.map(Cover::new))
            };
            if kind.drawing.is_some() && (stub.is_cancelled() || !tell(Piece::Cover(drawn()))) {
                return;
            }
            if tell(Piece::Repair(can_repair.then(repair).flatten()))
                && tell(Piece::SnapshotsSize(history::space_on_disk(&snapshots)))
            {
                timeline::read(kind, &snapshots, |index, holding| tell(Piece::Holding(index, holding)));
            }
        })
    }
}
