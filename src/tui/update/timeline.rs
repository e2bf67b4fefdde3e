//! Opening the timeline, keeping it fed, and what its keys lead to.

use std::sync::Arc;

use crate::base::line::Tone;
use crate::library::Target;
use crate::query::course::Course;
use crate::session::Request;
use crate::tui::app::App;
use crate::tui::dialog::{Changes, Comparison, Dialog, Timeline};
use crate::tui::jobs;
use crate::tui::jobs::looking::Look;
use crate::tui::keys::Action;
use crate::tui::ticket::JobHandle;

fn timeline_in(dialogs: &mut [Dialog]) -> Option<&mut Timeline> {
    dialogs.iter_mut().find_map(|dialog| match dialog {
        Dialog::Timeline(timeline) => Some(&mut **timeline),
        _ => None,
    })
}

impl App {
    /// Of the level under the cursor, whose versions the preview has read or is reading.
    pub(super) fn open_timeline(&mut self) {
        if let Some(level) = self.listing.current() {
            let timeline = Timeline::new(
                Target::Level(level.path.clone()),
                level.name().into_owned(),
                self.preview.course.clone(),
            );
            self.dialogs.push(Dialog::Timeline(timeline));
        }
    }

    pub(super) fn take_course(&mut self, course: &Arc<Course>) {
        if let Some(timeline) = timeline_in(&mut self.dialogs)
            && matches!(&timeline.target, Target::Level(path) if *path == self.preview.path)
        {
            timeline.take_course(course.clone());
        }
    }

    /// Keeps the differences on the versions at the cursor.
    pub(super) fn follow_timeline(&mut self) {
        let library = self.library();
        if let Some(timeline) = timeline_in(&mut self.dialogs)
            && let (Some(library), Some(course), Some(pair)) = (library, &timeline.course, timeline.pair())
            && timeline.compared.as_ref() != Some(&pair)
        {
            self.jobs.push(jobs::preview::compare(timeline.ticket.renew(), library, course.kind, pair.clone()));
            timeline.compared = Some(pair);
            timeline.differences = None;
        }
    }

    pub(super) fn take_differences(&mut self, job: &JobHandle, differences: Comparison) {
        if let Some(timeline) = timeline_in(&mut self.dialogs).filter(|timeline| timeline.ticket.is_for(job)) {
            timeline.differences = Some(differences);
        }
    }

    /// The timeline stays open below what follows.
    pub(super) fn act_in_timeline(&mut self, mut timeline: Box<Timeline>) {
        let Some(action) = timeline.chosen.take() else { return };
        let differences = timeline.differences.clone();
        let plan = timeline.plan_for(action);
        let (version, older) = (timeline.version().cloned(), timeline.pair().and_then(|(older, _)| older));
        let level = if let Target::Level(path) = &timeline.target { Some(path.clone()) } else { None };
        self.dialogs.push(Dialog::Timeline(timeline));
        match (action, plan) {
            (Action::AllDifferences, _) => match (differences, older) {
                (Some(found), Some(older)) if !found.differences.is_empty() => {
                    self.dialogs.push(Dialog::Changes(Changes::new(
                        "What changed".into(),
                        level,
                        older,
                        &found.differences,
                    )));
                }
                (found, _) => self.dialogs.extend(found.map(|found| Dialog::pager("What changed", found.lines))),
            },
            (Action::Parts, _) => match level.zip(version) {
                Some((level, version)) => self.look(Look::Parts(level, version)),
                None => self
                    .status
                    .say(Tone::Plain, "Parts come back into a level that is here. Enter brings this one back."),
            },
            (_, Some(plan)) => self.propose(plan),
            (_, None) => {}
        }
    }

    /// For a change that was made.
    pub(super) fn tell_timeline_of(&mut self, request: &Request) {
        match (request, timeline_in(&mut self.dialogs)) {
            (Request::Label(label), Some(timeline)) => timeline.take_label(label),
            (Request::Restore(_) | Request::Merge(_), _) => {
                self.dialogs
                    .retain(|dialog| !matches!(dialog, Dialog::Timeline(_) | Dialog::Changes(_) | Dialog::Twins(_)));
            }
            _ => {}
        }
    }
}
