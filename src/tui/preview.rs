//! What the side panes know of the level under the cursor.

use std::path::PathBuf;
use std::sync::Arc;

use ratatui_image::protocol::Protocol;

use super::cursor::Cursor;
use super::graphics::Cover;
use super::ticket::Ticket;
use crate::history::Snapshot;
use crate::query::course::Course;
use crate::query::timeline::Holding;

#[derive(Default)]
pub struct Preview {
    pub path: PathBuf,
    pub ticket: Ticket,
    /// Each is `None` until it has been read.
    pub snapshots: Option<Result<Vec<Snapshot>, String>>,
    pub course: Option<Arc<Course>>,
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
    Course(Arc<Course>),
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
                let all = snapshots.as_deref().unwrap_or_default();
                // A cursor on the newest stays at the top.
                let chosen = if self.cursor.at > 0 { self.snapshot() } else { None };
                self.cursor.at = all.iter().position(|snapshot| Some(snapshot) == chosen).unwrap_or(0);
                self.holdings = vec![None; all.len()];
                self.snapshots = Some(snapshots);
            }
            Piece::Holding(index, holding) => self.holdings[index] = Some(holding),
            Piece::Course(course) => self.course = Some(course),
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
}
