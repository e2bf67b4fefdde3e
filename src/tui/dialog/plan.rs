//! The dialog before a change: its plan, with the choices and the text field that shape it.

use std::path::PathBuf;

use crossterm::event::Event;

use super::Reply;
use crate::base::error::{Locked, Result};
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::codec::json::mend::encoding::Encoding;
use crate::codec::{Format, Style};
use crate::games::bullet_hero::ExportCollection;
use crate::kinds;
use crate::level::MapPart;
use crate::ops::import::IfHere;
use crate::ops::merge::Other;
use crate::ops::{Choice, Export, Import, Merge, Report, Save, Source};
use crate::session::offers::KEEPS;
use crate::session::outside::OutsideEdit;
use crate::session::{Prepared, Request};
use crate::tui::cursor::{Scroll, Step};
use crate::tui::field::Field;
use crate::tui::keys::{self, Action, Place};
use crate::tui::ticket::{JobHandle, Ticket};

pub struct PlanDialog {
    pub title: String,
    pub request: Request,
    pub field: Option<(&'static str, Field)>,
    /// The newest plan, or why there is none. It stays on screen while the next is made.
    pub outcome: Option<std::result::Result<Box<Planned>, String>>,
    pub planning: Option<Ticket>,
    /// Enter came while the plan was being made again.
    pub is_accepted: bool,
    /// Which of the groups the arrows pick in.
    pub group: usize,
    pub scroll: Scroll,
    pub has_asked_for_password: bool,
    /// Those of a profile, to choose from.
    pub has_offered_levels: bool,
    /// It is the export of VTT maps, which can do without some parts.
    has_map_parts: bool,
    pub if_cancelled: Option<Line>,
    /// For the import of a level that is here already: that import, and that level.
    arrival: Option<(Import, PathBuf)>,
}

/// A plan, with the lines that show it.
pub struct Planned {
    pub prepared: Prepared,
    pub lines: Vec<Line>,
}

impl Planned {
    pub fn of(prepared: Prepared) -> Result<Box<Self>> {
        Ok(Box::new(Self { lines: prepared.in_detail()?, prepared }))
    }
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
    const FORMATS: [(&str, &str, Format, Style); 3] = [
        ("blob", "small and quick to load", Format::Blob, Style::Compact),
        ("json", "text, as the game writes it", Format::Json, Style::Compact),
        ("json", "indented, for reading and editing", Format::Json, Style::Indented),
    ];

    /// With no way to import it, it is merged.
    const ARRIVALS: [(&str, &str, Option<IfHere>); 4] = [
        ("beside", "keep both, as two levels", Some(IfHere::Beside)),
        ("merge", "one level with both people's work", None),
        ("update", "take theirs, unless it has changed here too", Some(IfHere::Update)),
        ("replace", "take theirs, and keep this one as a backup", Some(IfHere::Replace)),
    ];

    const WITHOUT: [(&str, &[MapPart]); 8] = {
        use crate::level::MapPart::*;
        [
            ("nothing", &[]),
            ("all three", &[Walls, Doors, Lights]),
            ("walls", &[Walls]),
            ("doors", &[Doors]),
            ("lights", &[Lights]),
            ("walls and doors", &[Walls, Doors]),
            ("walls and lights", &[Walls, Lights]),
            ("doors and lights", &[Doors, Lights]),
        ]
    };

    pub fn new(title: impl Into<String>, request: Request) -> Box<Self> {
        Box::new(Self {
            title: title.into(),
            request,
            field: None,
            outcome: None,
            planning: None,
            is_accepted: false,
            group: 0,
            scroll: Scroll::default(),
            has_asked_for_password: false,
            has_offered_levels: false,
            has_map_parts: false,
            if_cancelled: None,
            arrival: None,
        })
    }

    pub fn of_export(title: String, export: Export, has_map_parts: bool) -> Box<Self> {
        let mut dialog = Self::new(title, Request::Export(export)).asking("To (a file or a folder)", Field::default());
        dialog.has_map_parts = has_map_parts;
        dialog
    }

    pub fn of_import(sources: Vec<PathBuf>) -> Box<Self> {
        let (title, is_picture) = match &sources[..] {
            [only] => (format!("Import {}", text::file_name(only)), image::ImageFormat::from_path(only).is_ok()),
            several => (format!("Import {}", text::count(several.len(), "file")), false),
        };
        let dialog = Self::new(title, Request::Import(Import { sources, ..Import::default() }));
        if is_picture {
            dialog.asking("Cells, and a cell size to scale to (20x15 70)", Field::default())
        } else {
            dialog
        }
    }

    pub fn of_merge(name: &str, level: PathBuf, other: Option<Other>) -> Box<Self> {
        Self::new(format!("Merge into {name}"), Request::Merge(Merge::of(level, other)))
    }

    pub fn of_outside_edit(edit: &OutsideEdit, save: Save) -> Box<Self> {
        let mut dialog = Self::new(format!("Save {}", save.opened.level.name()), Request::Save(save));
        dialog.if_cancelled = Some(Line::new(Tone::Faint, edit.where_it_is()));
        dialog
    }

    pub fn asking(mut self: Box<Self>, label: &'static str, field: Field) -> Box<Self> {
        self.field = Some((label, field));
        self
    }

    fn planned(&self) -> Option<&Planned> {
        self.outcome.as_ref()?.as_deref().ok()
    }

    fn prepared(&self) -> Option<&Prepared> {
        Some(&self.planned()?.prepared)
    }

    pub fn report(&self) -> Option<&Report> {
        Some(&self.prepared()?.report)
    }

    /// Whether Enter leads on to a merge's conflicts. Where it is one choice among others, they wait for that.
    pub fn holds_conflicts_back(&self) -> bool {
        let is_open = |report: &Report| report.combination.conflicts.iter().any(|conflict| conflict.chosen.is_none());
        self.arrival.is_some() && self.report().is_some_and(is_open)
    }

    pub fn waits_for(&self, job: &JobHandle) -> bool {
        self.planning.as_ref().is_some_and(|ticket| ticket.is_for(job))
    }

    /// It asks once, and again only while the answer is wrong.
    pub fn password_to_ask_for(&self) -> Option<Locked> {
        if self.has_asked_for_password { None } else { self.prepared()?.plan.wants_password().cloned() }
    }

    /// Whether an Enter that came early holds for this plan.
    pub fn may_run_unseen(&self) -> bool {
        self.is_accepted && self.can_run() && !self.prepared().is_some_and(|prepared| prepared.plan.overwrites())
    }

    pub fn can_run(&self) -> bool {
        self.prepared().is_some_and(|prepared| prepared.plan.has_work())
    }

    pub fn take_plan(&mut self, planned: Result<Box<Planned>>) {
        self.planning = None;
        self.outcome = Some(planned.map_err(|error| text::sentence(&error.to_string())));
        if let (Request::Import(import), Some(report)) = (&self.request, self.report())
            && let Some(original) = report.combination.original.clone()
        {
            self.arrival = Some((import.clone(), original));
        }
    }

    /// What to say instead of a dialog that has nothing to accept, choose or explain.
    pub fn nothing_to_show(&self) -> Option<String> {
        if self.can_run() || self.field.is_some() || !self.groups().is_empty() {
            return None;
        }
        let Planned { prepared, lines } = self.planned()?;
        match &lines[..] {
            [] => Some(self.request.nothing_to_do().to_owned()),
            [only] if !prepared.report.has_failures() && text::width(&only.text) < 76 => {
                Some(text::sentence(&only.text))
            }
            _ => None,
        }
    }

    pub fn groups(&self) -> Vec<Group> {
        match &self.request {
            request if self.arrival.is_some() => vec![Group {
                title: "This level is here already".into(),
                options: Self::ARRIVALS.iter().map(|&(word, meaning, _)| (word.into(), meaning.into())).collect(),
                picked: Self::ARRIVALS.iter().position(|(.., if_here)| match request {
                    Request::Import(import) => *if_here == Some(import.if_here),
                    _ => if_here.is_none(),
                }),
            }],
            Request::Convert(convert) => vec![Group {
                title: "Switch to".into(),
                options: Self::FORMATS.iter().map(|&(word, meaning, ..)| (word.into(), meaning.into())).collect(),
                picked: Self::FORMATS.iter().position(|&(.., to, style)| (to, style) == (convert.to, convert.style)),
            }],
            Request::Export(export) if self.has_map_parts => {
                let meaning = |parts: &[MapPart]| if parts.len() == 3 { "as png, the players' handout" } else { "" };
                vec![Group {
                    title: "Of walls, doors and lights, leave out".into(),
                    options: Self::WITHOUT.iter().map(|&(word, parts)| (word.into(), meaning(parts).into())).collect(),
                    picked: Self::WITHOUT.iter().position(|(_, parts)| *parts == export.without),
                }]
            }
            Request::Prune(prune) => vec![Group {
                title: "Keep the labelled backups, and".into(),
                options: KEEPS.iter().map(|&(keep, more)| (format!("the newest {}", keep.last), more.into())).collect(),
                picked: KEEPS.iter().position(|(keep, _)| keep.last == prune.keep.last),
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
                options: kinds::with_defaults().map(|kind| (kind.name.into(), String::new())).collect(),
                picked: kinds::with_defaults().position(|kind| new.kind == Some(kind)),
            }],
            Request::Repair(repair) => {
                let choices = self.prepared().into_iter().flat_map(|prepared| &prepared.choices);
                let groups = choices.map(|choice| {
                    let picked = repair.picked.get(&choice.key).copied().or(choice.picked);
                    let answers = answers_to(choice);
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
        if let Some((import, level)) = self.arrival.clone() {
            self.request = match Self::ARRIVALS[index].2 {
                Some(if_here) => Request::Import(Import { if_here, ..import }),
                None => Request::Merge(Merge::of(level, import.sources.into_iter().next().map(Other::Path))),
            };
            return;
        }
        let source = self.prepared().and_then(|prepared| prepared.choices.get(self.group));
        let answer = source.map(|choice| (choice.key.clone(), answers_to(choice).swap_remove(index)));
        match &mut self.request {
            Request::Convert(convert) => (_, _, convert.to, convert.style) = Self::FORMATS[index],
            Request::Export(export) => export.without = Self::WITHOUT[index].1.to_vec(),
            Request::Prune(prune) => prune.keep = KEEPS[index].0,
            Request::Transfer(transfer) => transfer.as_copy = index == 1,
            Request::New(new) => new.kind = kinds::with_defaults().nth(index),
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
            Request::Export(Export { out, .. }) | Request::ExportCollection(ExportCollection { out, .. }) => {
                *out = text::typed_path(typed.as_deref().unwrap_or("."))
            }
            Request::RenamePart(rename) => rename.name = typed.unwrap_or_default(),
            Request::Import(import) => {
                let mut words = typed.as_deref().unwrap_or_default().split_whitespace();
                import.cells = words.next().and_then(|cells| Import::parse_cells(cells).ok());
                import.cell_size = words.next().and_then(|size| size.parse().ok());
            }
            Request::Label(label) => label.text = typed.unwrap_or_default(),
            Request::New(new) => new.name = typed.unwrap_or_default(),
            Request::Rename(rename) => rename.folder = typed.unwrap_or_default(),
            _ => {}
        }
    }

    pub fn take_input(&mut self, event: &Event) -> Reply {
        let places = &[Place::Dialog, Place::Lists];
        let action =
            if self.field.is_some() { keys::action_beside_text(places, event) } else { keys::action_of(places, event) };
        let groups = self.groups();
        match (action, groups.get(self.group)) {
            (Some(Action::Cancel), _) => return Reply::Cancelled,
            // A plan runs unseen only where the user has typed what it is to do.
            (Some(Action::Accept), _) if self.planning.is_some() => {
                self.is_accepted = self.field.is_some() || self.outcome.is_some();
            }
            (Some(Action::Accept), _) if self.can_run() || self.holds_conflicts_back() => return Reply::Accepted,
            (Some(Action::Accept), None) if self.field.is_none() => return Reply::Accepted,
            (Some(Action::NextChoice), Some(_)) if groups.len() > 1 => self.group = (self.group + 1) % groups.len(),
            (Some(action @ (Action::NextChoice | Action::Move(Step::Down | Step::Up))), Some(group)) => {
                let count = group.options.len();
                let forward = if action == Action::Move(Step::Up) { count - 1 } else { 1 };
                self.pick(group.picked.map_or(0, |at| (at + forward) % count));
                return Reply::Changed;
            }
            (Some(Action::Move(step)), _) => self.scroll.step(step),
            (None, _) => {
                if let Some((_, field)) = &mut self.field
                    && field.take(event)
                {
                    self.take_text();
                    return Reply::Changed;
                }
            }
            _ => {}
        }
        Reply::Open
    }
}
