//! Finding out what the side panes show of a level.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ratatui::layout::Size;

use crate::base::error::Error;
use crate::base::error::Result;
use crate::base::line::{Line, Tone};
use crate::history;
use crate::level::Kind;
use crate::library::Library;
use crate::present;
use crate::present::cover::{self, Picture};
use crate::query::course::Course;
use crate::query::diff::{self, Side};
use crate::query::timeline;
use crate::session;
use crate::tui::dialog::{Comparison, Pair};
use crate::tui::graphics::{Cover, Graphics};
use crate::tui::jobs::text;
use crate::tui::message::{Job, Msg};
use crate::tui::preview::Piece;
use crate::tui::ticket::JobHandle;
use crate::tui::workers::{Lane, Post};

pub fn read(job: JobHandle, library: Arc<Library>, path: PathBuf) -> Job {
    // Being cancelled is its only error, and then nobody waits.
    Job::new(Lane::Preview, move |post| drop(read_pieces(&job, &library, &path, post)))
}

/// The quick things come first, and it stops once the cursor has moved on.
fn read_pieces(job: &JobHandle, library: &Library, path: &Path, post: Post<Msg>) -> Result<()> {
    let tell = |piece| {
        post(Msg::Preview(job.clone(), piece));
        job.go_on()
    };
    let listed = library.listed(path);
    let snapshots = library.snapshots(&listed, &library.store).map_err(|error| error.to_string());
    tell(Piece::Snapshots(snapshots.clone()))?;
    tell(Piece::Course(Arc::new(Course::of(
        listed.kind(),
        library.versions(&listed, &library.store).unwrap_or_default(),
    ))))?;
    if listed.kind().drawing.is_none() {
        tell(Piece::Cover(listed.find_cover().map(|file| cover::thumbnail(&file).map(Cover::new))))?;
    }

    let checked = library.check(path);
    let kind = checked.kind();
    let can_be_repaired = checked.can_be_repaired();
    post(Msg::Checked(job.clone(), Box::new(checked)));
    if kind.drawing.is_some() {
        job.go_on()?;
        let level = library.open(path);
        tell(Piece::Cover(cover::of_scene(level.kind(), &level.reading).map(|picture| picture.map(Cover::new))))?;
    }
    let repair = if can_be_repaired { session::repair_in_short(library, path.to_owned(), job) } else { None };
    tell(Piece::Repair(repair))?;

    let snapshots = snapshots.unwrap_or_default();
    tell(Piece::SnapshotsSize(history::space_on_disk(&snapshots)))?;
    timeline::read(kind, &snapshots, |index, holding| tell(Piece::Holding(index, holding)).is_ok());
    Ok(())
}

pub fn encode_cover(job: JobHandle, graphics: Graphics, picture: Arc<Picture>, size: Size) -> Job {
    Job::new(Lane::Picture, move |post| {
        if let Some(encoded) = graphics.encode(&picture, size) {
            post(Msg::Preview(job, Piece::Encoded(Box::new(encoded))));
        }
    })
}

/// What changed between two versions of a timeline.
pub fn compare(job: JobHandle, library: Arc<Library>, kind: &'static Kind, (old, new): Pair) -> Job {
    Job::new(Lane::Compare, move |post| {
        let mut differences = Vec::new();
        let lines = match old.map(|old| diff::compare(&library, kind, Side::Snapshot(&old), Side::Snapshot(&new))) {
            None => vec![Line::new(Tone::Plain, "This is the first version that was kept.")],
            Some(Ok(found)) => {
                differences = found;
                present::differences(&differences)
            }
            Some(Err(Error::Locked(_))) => {
                vec![Line::new(Tone::Plain, "It is encrypted. In the list of levels, p takes its password.")]
            }
            Some(Err(error)) => vec![Line::led(Tone::Bad, "✗ ", text::sentence(&error.to_string()))],
        };
        post(Msg::Compared(job, Comparison { lines, differences: Arc::new(differences) }));
    })
}

/// What only each of two levels has.
pub fn compare_twins(job: JobHandle, library: Arc<Library>, [newer, older]: [PathBuf; 2]) -> Job {
    Job::new(Lane::Compare, move |post| {
        let kind = library.listed(&newer).kind();
        let sides = match diff::compare(&library, kind, Side::Level(&older), Side::Level(&newer)) {
            Ok(differences) => present::changes::only_in_each(&differences),
            Err(error) => [vec![Line::led(Tone::Bad, "✗ ", text::sentence(&error.to_string()))], Vec::new()],
        };
        post(Msg::TwinsCompared(job, sides));
    })
}
