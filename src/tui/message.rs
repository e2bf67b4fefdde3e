//! All that can happen to the browser: input, the clock, and each job's answers.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::Sender;

use crossterm::event::Event;

use super::dialog::{Comparison, Dialog, Planned};
use super::editor::{AfterSave, Sitting};
use super::preview::Piece;
use super::scanning::Scan;
use super::status::Ran;
use super::ticket::JobHandle;
use super::workers;
use crate::base::error::{Error, Result};
use crate::base::line::Line;
use crate::library::known_roots::KnownRoot;
use crate::library::watcher::News;
use crate::library::{Level, Root};
use crate::ops::Save;
use crate::ops::edit::draft::Draft;
use crate::session::outside::{OutsideEdit, Returned};
use crate::session::sitting::TakenBack;
use crate::session::watch::{BackedUp, Copies};

pub type Job = workers::Job<Msg>;

pub enum Msg {
    Input(Vec<Event>),
    Tick,
    /// A signal, or the terminal is gone.
    Terminate,
    /// The scan goes on once the sender is dropped.
    Glimpse(JobHandle, Vec<Level>, Sender<()>),
    Scanned(JobHandle, Result<Scan>),
    Checked(JobHandle, Box<Level>),
    Preview(JobHandle, Piece),
    Planned(JobHandle, Result<Box<Planned>>),
    Ran(Result<Box<Ran>>),
    Looked(Result<Dialog>),
    Demo(Result<Root>),
    /// For the start screen.
    Roots(Vec<KnownRoot>),
    RootsToPick(Vec<KnownRoot>),
    Editor(Box<EditorMsg>),
    Watched(News),
    /// What was typed, and the names that it could go on with.
    Completions(String, Vec<String>),
    Copied(Copies),
    BackedUp(BackedUp),
    /// The rings that have got a copy.
    Rings(BTreeSet<PathBuf>),
    Compared(JobHandle, Comparison),
    /// What only each of two levels has.
    TwinsCompared(JobHandle, [Vec<Line>; 2]),
    OfferOfService,
}

pub enum EditorMsg {
    Opened(Box<Sitting>),
    Drafted(Result<()>),
    /// With `None`, the file has changed on disk.
    Saved(Box<Result<Option<Save>>>, AfterSave),
    Discarded(PathBuf, TakenBack),
    Drafts(Vec<(PathBuf, Result<Draft>)>, DraftSearch),
    ReadyToGoOutside(OutsideEdit),
    BackFromOutside(OutsideEdit, Returned),
    /// It came back ready to be saved, but the file has changed on disk meanwhile.
    BackInConflict(OutsideEdit, Box<Save>),
    Failed(Error),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DraftSearch {
    /// Finding none goes without saying.
    AtStart,
    Asked,
}
