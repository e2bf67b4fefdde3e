//! A list to pick one thing from: the action menu, the deleted levels, the answers to a question.

use crossterm::event::{Event, KeyCode};

use super::{Dialog, Pager, PlanDialog};
use crate::base::clock::Clock;
use crate::base::line::{Line, Tone};
use crate::base::text::{self, fold};
use crate::history::shrink::Shrinkage;
use crate::level::Document;
use crate::library::{Gone, Level, Target};
use crate::ops::Restore;
use crate::session::Request;
use crate::tui::app::App;
use crate::tui::cursor::Cursor;
use crate::tui::field::Field;
use crate::tui::keys::{self, Action, Binding, Place};

pub struct Item {
    pub label: String,
    /// On the right: a key, or an age.
    pub aside: String,
    /// A theme's colours.
    pub swatches: Vec<[u8; 3]>,
    then: Box<dyn FnOnce(&mut App) + Send>,
}

impl Item {
    pub fn new(
        label: impl Into<String>,
        aside: impl Into<String>,
        then: impl FnOnce(&mut App) + Send + 'static,
    ) -> Self {
        Self { label: label.into(), aside: aside.into(), swatches: Vec::new(), then: Box::new(then) }
    }
}

pub struct Picker {
    pub title: String,
    /// With a question, the items are its answers, and each one's `aside` is its key. Otherwise typing searches.
    pub question: Vec<Line>,
    pub search: Field,
    pub items: Vec<Item>,
    pub shown: Vec<usize>,
    pub cursor: Cursor,
}

impl Picker {
    pub fn dialog(title: impl Into<String>, question: Vec<Line>, items: Vec<Item>) -> Dialog {
        let (title, shown) = (title.into(), (0..items.len()).collect());
        Dialog::Picker(Box::new(Self {
            title,
            question,
            search: Field::default(),
            items,
            shown,
            cursor: Cursor::default(),
        }))
    }

    pub fn of_actions(title: String, bindings: impl Iterator<Item = &'static Binding>) -> Dialog {
        let item = |binding: &'static Binding| Item::new(binding.help, binding.key(), |app| app.act(binding.action));
        Self::dialog(title, Vec::new(), bindings.map(item).collect())
    }

    pub fn of_deleted(all: Vec<Gone>, clock: Clock) -> Dialog {
        const TITLE: &str = "Deleted levels";
        let item = |gone: Gone| {
            let id = gone.owner.id.as_ref().map(ToString::to_string).filter(|id| *id != gone.name);
            let label = format!("{}  {}", gone.name, id.unwrap_or_default());
            let aside =
                format!("{}, {}", text::count(gone.snapshots.len(), "snapshot"), clock.age(gone.snapshots[0].time));
            let title = format!("Bring back {}", gone.name);
            let request = Request::Restore(Restore { targets: vec![Target::Gone(gone)], ..Restore::default() });
            Item::new(label, aside, |app| app.propose(PlanDialog::new(title, request)))
        };
        match all.is_empty() {
            true => Pager::dialog(
                TITLE,
                vec![Line::new(Tone::Plain, "None: every snapshot belongs to a level that is here.")],
            ),
            false => Self::dialog(TITLE, Vec::new(), all.into_iter().map(item).collect()),
        }
    }

    pub fn of_shrinkage(level: &Level, shrinkage: Shrinkage, clock: Clock) -> Dialog {
        let Shrinkage { now, then, last_full, .. } = shrinkage;
        let [count, full] = [now.count, then].map(|count| text::count(count, now.noun()));
        let question = vec![Line::new(Tone::Plain, format!("It has {count} now, and had {full}."))];
        let go_back = format!("Go back to {}", last_full.describe(clock));
        let targets = vec![Target::Level(level.path.clone())];
        let restore = Request::Restore(Restore { targets, snapshot: Some(last_full), ..Restore::default() });
        let restore = PlanDialog::new(format!("Restore {}", level.name()), restore);
        let accept = PlanDialog::new(format!("Accept {}", level.name()), Request::Accept(vec![level.path.clone()]));
        let answers = vec![
            Item::new(go_back, full, |app| app.propose(restore)),
            Item::new("It is meant: accept it as it is", count, |app| app.propose(accept)),
        ];
        Self::dialog(format!("{} has shrunk", level.name()), question, answers)
    }

    /// A project's documents, those with findings first. With `is_outside`, for `$EDITOR`.
    pub fn of_documents(project: &Level, is_outside: bool) -> Dialog {
        let item = |document: &Document| {
            let (path, key, name) = (project.path.clone(), document.key(), document.name_of(document.file()?));
            let finding =
                project.findings.iter().find(|finding| finding.file == name).map(|finding| finding.code.name());
            Some(Item::new(name, finding.unwrap_or_default(), move |app| {
                if is_outside { app.lend(path, key) } else { app.open_editor(path, key, false) }
            }))
        };
        let mut items: Vec<_> = project.reading.documents.iter().filter_map(item).collect();
        items.sort_by_key(|item| item.aside.is_empty());
        Self::dialog(format!("Open a file of {}", project.name()), Vec::new(), items)
    }

    pub fn of_quitting(work: &str) -> Dialog {
        let question =
            Line::new(Tone::Plain, format!("This is still running: {work}. Levels that are done stay done."));
        let answers = vec![Item::new("Stay", "n", |_| {}), Item::new("Cancel it and quit", "y", App::leave)];
        Self::dialog("Quit?", vec![question], answers)
    }

    pub(super) fn take_input(mut self: Box<Self>, event: &Event, app: &mut App) {
        let (key, places) = (event.as_key_event(), &[Place::Dialog, Place::Lists]);
        let is_question = !self.question.is_empty();
        let is_its_key = |item: &Item| item.aside.chars().next().map(KeyCode::Char) == key.map(|key| key.code);
        if let Some(index) = self.items.iter().position(|item| is_question && is_its_key(item)) {
            return (self.items.swap_remove(index).then)(app);
        }
        match key.and_then(|key| {
            keys::action_beside_text(places, key).or(keys::action(&places[1..], key).filter(|_| is_question))
        }) {
            Some(Action::Cancel) => return,
            Some(Action::Accept) if !self.shown.is_empty() => {
                return (self.items.swap_remove(self.shown[self.cursor.at]).then)(app);
            }
            Some(Action::Move(step)) => self.cursor.step(step, self.shown.len()),
            None if !is_question && self.search.take(event) => self.narrow(),
            _ => {}
        }
        app.dialogs.push(Dialog::Picker(self));
    }

    /// Items with every word, those that begin with the search first. Spaces count for nothing: "backup" finds "Back up".
    fn narrow(&mut self) {
        let search = fold(self.search.value());
        let place = |(index, item): (usize, &Item)| {
            let label = fold(&item.label).replace(' ', "");
            let places: Option<Vec<_>> = search.split_whitespace().map(|word| label.find(word)).collect();
            Some((places?.first().is_some_and(|&at| at > 0), index))
        };
        let mut found: Vec<_> = self.items.iter().enumerate().filter_map(place).collect();
        found.sort();
        (self.shown, self.cursor.at) = (found.into_iter().map(|(_, index)| index).collect(), 0);
    }
}
