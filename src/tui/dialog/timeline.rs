//! The timeline: a level's sittings, which open into their saves.

use std::collections::BTreeSet;
use std::sync::Arc;

use crossterm::event::Event;

use super::plan::PlanDialog;
use super::reply::Reply;
use crate::base::clock::Time;
use crate::base::line::Line;
use crate::history::Snapshot;
use crate::level::Difference;
use crate::library::Target;
use crate::ops::{Label, Restore};
use crate::query::course::Course;
use crate::session::Request;
use crate::tui::cursor::Cursor;
use crate::tui::field::Field;
use crate::tui::keys::{self, Action, Place};
use crate::tui::ticket::Ticket;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    Sitting(usize),
    /// A version, with its sitting.
    Save(usize, usize),
}

/// Two versions to compare, the older first. With no older one, the other is the first.
pub type Pair = (Option<Snapshot>, Snapshot);

/// What differs between a pair.
#[derive(Clone)]
pub struct Comparison {
    /// A headline and the first rows; or why there are none.
    pub lines: Vec<Line>,
    pub differences: Arc<Vec<Difference>>,
}

pub struct Timeline {
    pub target: Target,
    pub name: String,
    /// `None` until it has been read.
    pub course: Option<Arc<Course>>,
    /// By their starts, which stay as saves are added.
    open: BTreeSet<Time>,
    pub entries: Vec<Entry>,
    pub cursor: Cursor,
    /// What the version at the cursor is compared with.
    pub mark: Option<Snapshot>,
    /// What was last asked for, and its differences once they have come.
    pub compared: Option<Pair>,
    pub differences: Option<Comparison>,
    pub ticket: Ticket,
    /// What the last key asked for, for a reply that is [`Reply::Accepted`].
    pub chosen: Option<Action>,
}

impl Timeline {
    pub fn new(target: Target, name: String, course: Option<Arc<Course>>) -> Box<Self> {
        let mut timeline = Box::new(Self {
            target,
            name,
            course: None,
            open: BTreeSet::new(),
            entries: Vec::new(),
            cursor: Cursor::default(),
            mark: None,
            compared: None,
            differences: None,
            ticket: Ticket::default(),
            chosen: None,
        });
        if let Some(course) = course {
            timeline.take_course(course);
        }
        timeline
    }

    /// The cursor stays on its version, or at the top.
    pub fn take_course(&mut self, course: Arc<Course>) {
        let was_on_a_save = matches!(self.entry(), Some(Entry::Save(..)));
        let time = self.version().filter(|_| self.cursor.at > 0).map(|version| version.time);
        if let (None, [only]) = (&self.course, &course.sittings[..]) {
            self.open.insert(only.start);
        }
        let index = time.map(|time| course.versions.partition_point(|version| version.time > time));
        self.course = Some(course);
        self.list();
        self.cursor.at = 0;
        if let Some(index) = index {
            self.go_to(index, was_on_a_save);
        }
    }

    fn list(&mut self) {
        self.entries.clear();
        for (at, sitting) in self.course.iter().flat_map(|course| course.sittings.iter().enumerate()) {
            self.entries.push(Entry::Sitting(at));
            if self.open.contains(&sitting.start) {
                self.entries.extend(sitting.saves.clone().map(|index| Entry::Save(index, at)));
            }
        }
    }

    /// To a version's own row, or to its sitting's.
    fn go_to(&mut self, index: usize, opens: bool) {
        let Some(course) = self.course.clone() else { return };
        let Some(at) = course.sittings.iter().position(|sitting| sitting.saves.contains(&index)) else { return };
        if opens && self.open.insert(course.sittings[at].start) {
            self.list();
        }
        let wanted = if opens { Entry::Save(index, at) } else { Entry::Sitting(at) };
        self.cursor.at = self.entries.iter().position(|entry| *entry == wanted).unwrap_or(0);
    }

    pub fn is_open(&self, start: Time) -> bool {
        self.open.contains(&start)
    }

    fn entry(&self) -> Option<Entry> {
        self.entries.get(self.cursor.at).copied()
    }

    /// The versions at the cursor. A sitting stands for its last save, which is the first of them.
    pub fn saves(&self) -> Option<std::ops::Range<usize>> {
        Some(match self.entry()? {
            Entry::Sitting(at) => self.course.as_ref()?.sittings[at].saves.clone(),
            Entry::Save(index, _) => index..index + 1,
        })
    }

    pub fn version(&self) -> Option<&Snapshot> {
        self.course.as_ref()?.versions.get(self.saves()?.start)
    }

    pub fn pair(&self) -> Option<Pair> {
        let versions = &self.course.as_ref()?.versions;
        let saves = self.saves()?;
        let own = versions[saves.start].clone();
        Some(match self.mark.clone().filter(|mark| mark.path != own.path) {
            Some(mark) if mark.time > own.time => (Some(own), mark),
            Some(mark) => (Some(mark), own),
            None => (versions.get(saves.end).or(versions.last().filter(|_| saves.len() > 1)).cloned(), own),
        })
    }

    pub fn take_input(&mut self, event: &Event) -> Reply {
        let Some(action) = keys::action_of(&[Place::Timeline, Place::Lists, Place::Anywhere], event) else {
            return Reply::Open;
        };
        match (action, self.saves(), self.course.clone()) {
            (Action::Help, ..) => return Reply::WantsHelp,
            (Action::Back, ..) if self.mark.is_some() => self.mark = None,
            (Action::Back | Action::Quit, ..) => return Reply::Cancelled,
            (Action::Move(step), ..) => self.cursor.step(step, self.entries.len()),
            (Action::Unfold, Some(saves), _) => self.go_to(saves.start, true),
            (Action::Fold, Some(saves), Some(course)) => {
                self.open.retain(|start| {
                    course.sittings.iter().any(|one| one.start == *start && !one.saves.contains(&saves.start))
                });
                self.list();
                self.go_to(saves.start, false);
            }
            (Action::Mark, ..) => self.mark = self.version().filter(|own| Some(*own) != self.mark.as_ref()).cloned(),
            (Action::BeforeDrop, Some(saves), Some(course)) => {
                if let Some(drop) =
                    course.first_drop_in(saves.start..course.versions.len()).or(course.drops.first().copied())
                {
                    self.go_to(drop + 1, true);
                }
            }
            (_, Some(_), _) => {
                self.chosen = Some(action);
                return Reply::Accepted;
            }
            _ => {}
        }
        Reply::Open
    }

    /// The change that `action` asks for, of the version at the cursor.
    pub fn plan_for(&self, action: Action) -> Option<Box<PlanDialog>> {
        let snapshot = self.version()?.clone();
        let target = self.target.clone();
        if action == Action::Label {
            let text = snapshot.label.clone().unwrap_or_default();
            let request = Request::Label(Label { target, snapshot, text: text.clone() });
            return Some(
                PlanDialog::new(format!("Label a version of {}", self.name), request).asking("Label", Field::new(text)),
            );
        }
        let as_copy = action == Action::OpenAsCopy;
        let restore = Restore { targets: vec![target], snapshot: Some(snapshot), as_copy, ..Restore::default() };
        Some(PlanDialog::new(
            format!("{} {}", if as_copy { "Open a copy of" } else { "Restore" }, self.name),
            Request::Restore(restore),
        ))
    }

    /// Shows a label that has just been written.
    pub fn take_label(&mut self, label: &Label) {
        let Some(course) = &self.course else { return };
        let mut versions = course.versions.clone();
        for version in versions.iter_mut().filter(|version| version.path == label.snapshot.path) {
            version.label = Some(label.text.clone()).filter(|text| !text.is_empty());
        }
        self.take_course(Arc::new(Course::of(course.kind, versions)));
    }
}
