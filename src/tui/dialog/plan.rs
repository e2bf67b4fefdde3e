//! The dialog before a change: its plan, with the choices and the text field that shape it.

use crossterm::event::Event;

use super::Dialog;
use crate::base::error::Result;
use crate::base::line::Line;
use crate::base::text;
use crate::codec::json::mend::encoding::Encoding;
use crate::codec::{Format, Style};
use crate::kinds;
use crate::ops::{Choice, Import, Keep, Source};
use crate::session::Request;
use crate::tui::app::App;
use crate::tui::cursor::{Scroll, Step};
use crate::tui::field::Field;
use crate::tui::jobs::{Prepared, Ticket};
use crate::tui::keys::{self, Action, Place};

pub struct PlanDialog {
    pub title: String,
    pub request: Request,
    pub field: Option<(&'static str, Field)>,
    /// The newest plan, or why there is none. It stays on screen while the next is made.
    pub outcome: Option<std::result::Result<Box<Prepared>, String>>,
    pub planning: Option<Ticket>,
    /// Enter came while the plan was being made again.
    pub is_accepted: bool,
    /// Which of the groups the arrows pick in.
    pub group: usize,
    pub scroll: Scroll,
    /// For a password.
    pub has_asked: bool,
    pub if_cancelled: Option<Line>,
}

/// Choices of which one holds.
pub struct Group {
    pub title: String,
    /// A word, and what it means.
    pub options: Vec<(String, String)>,
    pub picked: Option<usize>,
}

/// One way to repair a document.
struct Answer {
    source: Source,
    encoding: Option<&'static Encoding>,
    shown: (String, String),
}

/// Text that is not UTF-8 can be mended in a way for each encoding.
fn answers_to(choice: &Choice) -> Vec<Answer> {
    let mut answers = Vec::new();
    for (encoding, words) in &choice.encodings {
        let shown = (Source::Mend.name(), format!("as {}: {words}", encoding.name()));
        answers.push(Answer { source: Source::Mend, encoding: Some(encoding), shown });
    }
    for (source, offer) in
        choice.options.iter().filter(|(source, _)| *source != Source::Mend || choice.encodings.is_empty())
    {
        answers.push(Answer { source: *source, encoding: None, shown: (source.name(), offer.clone()) });
    }
    answers
}

impl PlanDialog {
    pub const KEEPS: [(&str, Keep); 3] = [
        ("and one of each of 7 days, 4 weeks and 12 months", Keep { last: 10, daily: 7, weekly: 4, monthly: 12 }),
        ("", Keep { last: 5, daily: 0, weekly: 0, monthly: 0 }),
        ("", Keep { last: 1, daily: 0, weekly: 0, monthly: 0 }),
    ];
    const FORMATS: [(&str, &str, Format, Style); 3] = [
        ("blob", "small and quick to load", Format::Blob, Style::Compact),
        ("json", "text, as the game writes it", Format::Json, Style::Compact),
        ("json", "indented, for reading and editing", Format::Json, Style::Indented),
    ];

    pub fn new(title: impl Into<String>, request: Request) -> Box<Self> {
        let (field, outcome, planning, scroll, if_cancelled) = Default::default();
        Box::new(Self {
            title: title.into(),
            request,
            field,
            outcome,
            planning,
            is_accepted: false,
            has_asked: false,
            group: 0,
            scroll,
            if_cancelled,
        })
    }

    pub fn asking(mut self: Box<Self>, label: &'static str, field: Field) -> Box<Self> {
        self.field = Some((label, field));
        self
    }

    pub fn prepared(&self) -> Option<&Prepared> {
        self.outcome.as_ref()?.as_deref().ok()
    }

    pub fn can_run(&self) -> bool {
        self.prepared().is_some_and(|prepared| prepared.plan.has_work())
    }

    pub fn take_plan(&mut self, prepared: Result<Box<Prepared>>) {
        self.planning = None;
        self.outcome = Some(prepared.map_err(|error| text::sentence(&error.to_string())));
    }

    /// What to say instead of a dialog that has nothing to accept, choose or explain.
    pub fn nothing_to_show(&self) -> Option<String> {
        let prepared =
            self.prepared().filter(|_| !self.can_run() && self.field.is_none() && self.groups().is_empty())?;
        match &prepared.lines[..] {
            [] => Some(self.request.nothing_to_do().to_owned()),
            [only] if !prepared.report.has_failures() && text::width(&only.text) < 76 => {
                Some(text::sentence(&only.text))
            }
            _ => None,
        }
    }

    pub fn groups(&self) -> Vec<Group> {
        match &self.request {
            Request::Convert(convert) => vec![Group {
                title: "Switch to".into(),
                options: Self::FORMATS.iter().map(|&(word, meaning, ..)| (word.into(), meaning.into())).collect(),
                picked: Self::FORMATS.iter().position(|&(.., to, style)| (to, style) == (convert.to, convert.style)),
            }],
            Request::Prune(prune) => vec![Group {
                title: "Keep the labelled backups, and".into(),
                options: Self::KEEPS
                    .iter()
                    .map(|&(more, keep)| (format!("the newest {}", keep.last), more.into()))
                    .collect(),
                picked: Self::KEEPS.iter().position(|(_, keep)| keep.last == prune.keep.last),
            }],
            Request::Transfer(transfer) => vec![Group {
                title: "Where the same id is there with other content".into(),
                options: [("keep", "what is there"), ("copy", "bring this one in under a new id")]
                    .map(|(a, b)| (a.into(), b.into()))
                    .into(),
                picked: Some(transfer.as_copy.into()),
            }],
            Request::New(new) => vec![Group {
                title: "Kind".into(),
                options: kinds::all().map(|kind| (kind.name.into(), String::new())).collect(),
                picked: kinds::all().position(|kind| new.kind == Some(kind)),
            }],
            Request::Repair(repair) => {
                let choices = self.prepared().into_iter().flat_map(|prepared| &prepared.choices);
                let groups = choices.map(|choice| {
                    let (picked, answers) =
                        (repair.picked.get(&choice.key).copied().or(choice.picked), answers_to(choice));
                    let encoding = repair.encoding.or(answers.first().and_then(|first| first.encoding));
                    let is_picked = |one: &Answer| {
                        Some(one.source) == picked && one.encoding.is_none_or(|own| Some(own) == encoding)
                    };
                    Group {
                        title: format!(
                            "Take {}{} from",
                            if choice.key.file.is_some() { "" } else { "the " },
                            choice.key
                        ),
                        picked: answers.iter().position(is_picked),
                        options: answers.into_iter().map(|answer| answer.shown).collect(),
                    }
                });
                groups.collect()
            }
            _ => Vec::new(),
        }
    }

    fn pick(&mut self, index: usize) {
        let source = self.prepared().and_then(|prepared| prepared.choices.get(self.group));
        let answer = source.map(|choice| (choice.key.clone(), answers_to(choice).swap_remove(index)));
        match &mut self.request {
            Request::Convert(convert) => (_, _, convert.to, convert.style) = Self::FORMATS[index],
            Request::Prune(prune) => prune.keep = Self::KEEPS[index].1,
            Request::Transfer(transfer) => transfer.as_copy = index == 1,
            Request::New(new) => new.kind = kinds::all().nth(index),
            Request::Repair(repair) if let Some((key, answer)) = answer => {
                repair.picked.insert(key, answer.source);
                repair.encoding = answer.encoding.or(repair.encoding);
            }
            _ => {}
        }
    }

    fn take_text(&mut self) {
        let typed =
            self.field.as_ref().map(|(_, field)| field.value().trim().to_owned()).filter(|typed| !typed.is_empty());
        match &mut self.request {
            Request::Backup(backup) => backup.label = typed,
            Request::Copy(copy) => copy.name = typed,
            Request::Export(export) => export.out = text::typed_path(typed.as_deref().unwrap_or(".")),
            Request::Import(import) => {
                let mut words = typed.as_deref().unwrap_or_default().split_whitespace();
                import.cells = words.next().and_then(|cells| Import::parse_cells(cells).ok());
                import.cell_size = words.next().and_then(|size| size.parse().ok());
            }
            Request::New(new) => new.name = typed.unwrap_or_default(),
            Request::Rename(rename) => rename.folder = typed.unwrap_or_default(),
            _ => {}
        }
    }

    pub(super) fn take_input(mut self: Box<Self>, event: &Event, app: &mut App) {
        let lookup = if self.field.is_some() { keys::action_beside_text } else { keys::action };
        let action = event.as_key_event().and_then(|key| lookup(&[Place::Dialog, Place::Lists], key));
        let groups = self.groups();
        let pick = |dialog: &mut Self, group: &Group, forward: bool, app: &mut App| {
            let count = group.options.len();
            dialog.pick(group.picked.map_or(0, |at| (at + if forward { 1 } else { count - 1 }) % count));
            app.replan(dialog);
        };
        match (action, groups.get(self.group)) {
            (Some(Action::Cancel), _) => return app.watching.warnings.extend(self.if_cancelled),
            // A plan runs unseen only where the user has typed what it is to do.
            (Some(Action::Accept), _) if self.planning.is_some() => {
                self.is_accepted = self.field.is_some() || self.outcome.is_some();
            }
            (Some(Action::Accept), _) if self.can_run() => return app.accept(self),
            (Some(Action::Accept), None) if self.field.is_none() => return,
            (Some(Action::NextChoice), Some(_)) if groups.len() > 1 => self.group = (self.group + 1) % groups.len(),
            (Some(Action::NextChoice | Action::Move(Step::Down)), Some(group)) => pick(&mut self, group, true, app),
            (Some(Action::Move(Step::Up)), Some(group)) => pick(&mut self, group, false, app),
            (Some(Action::Move(step)), _) => self.scroll.step(step),
            (None, _) if self.field.as_mut().is_some_and(|(_, field)| field.take(event)) => {
                self.take_text();
                app.replan(&mut self);
            }
            _ => {}
        }
        app.dialogs.push(Dialog::Plan(self));
    }
}
