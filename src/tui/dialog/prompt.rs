//! One line to type before something can go on: a password, which is hidden, or a path, which completes.

use std::path::MAIN_SEPARATOR;

use crossterm::event::Event;

use super::Dialog;
use crate::base::line::{Line, Tone};
use crate::base::password::Password;
use crate::base::text;
use crate::tui::app::{App, Msg};
use crate::tui::field::Field;
use crate::tui::keys::{self, Action, Place};
use crate::tui::workers::{Job, Lane};

type Then = Box<dyn FnOnce(&mut App, &str) + Send>;

pub struct Prompt {
    pub title: String,
    pub about: Line,
    pub is_password: bool,
    pub field: Field,
    /// For a path: the text that they were found for, and the names that it could go on with.
    completions: (String, Vec<String>),
    /// Tab came before they did.
    wants_completion: bool,
    then: Then,
}

impl Prompt {
    fn open(app: &mut App, title: &str, about: Line, is_password: bool, then: Then) {
        let (field, completions) = (Field::default(), ("\0".into(), Vec::new()));
        let prompt =
            Self { title: title.into(), about, is_password, field, completions, wants_completion: false, then };
        app.jobs.extend(prompt.job());
        app.dialogs.push(Dialog::Prompt(Box::new(prompt)));
    }

    pub fn for_path(app: &mut App, title: &str, about: &str, then: impl FnOnce(&mut App, &str) + Send + 'static) {
        Self::open(app, title, Line::new(Tone::Plain, about), false, Box::new(then));
    }

    pub fn for_password(
        app: &mut App,
        title: &str,
        about: Line,
        then: impl FnOnce(&mut App, Password) + Send + 'static,
    ) {
        Self::open(
            app,
            title,
            about,
            true,
            Box::new(|app, typed| {
                Password::new(typed).into_iter().zip([then]).for_each(|(password, then)| then(app, password))
            }),
        );
    }

    /// Typed twice, since a slip would lock the level for good.
    pub fn for_new_password(app: &mut App, title: String, then: impl FnOnce(&mut App, Password) + Send + 'static) {
        let about = Line::new(Tone::Plain, "Choose a password. Without it, nobody can open the result.");
        Self::for_password(app, &title.clone(), about, move |app, first| {
            Self::for_password(app, &title, Line::new(Tone::Plain, "Once more."), move |app, second| {
                match first == second {
                    true => then(app, first),
                    false => app.say(Tone::Warning, "The two passwords differ, and nothing was changed."),
                }
            });
        });
    }

    pub fn completions(&self) -> &[String] {
        if self.completions.0 == self.field.value() { &self.completions.1 } else { &[] }
    }

    fn job(&self) -> Option<Job> {
        let typed = Some(self.field.value().to_owned()).filter(|_| !self.is_password)?;
        Some(Job::new(Lane::Complete, move |post| {
            let (folder, start) = split(&typed);
            let folder = if folder.is_empty() { ".".into() } else { text::typed_path(folder) };
            let names = crate::disk::look::names_in(&folder)
                .unwrap_or_default()
                .into_iter()
                .filter_map(|name| name.into_string().ok());
            let names = names.filter(|name| {
                name.to_lowercase().starts_with(&start.to_lowercase()) && (!name.starts_with('.') || !start.is_empty())
            });
            let marked =
                |name: String| if folder.join(&name).is_dir() { format!("{name}{MAIN_SEPARATOR}") } else { name };
            post(Msg::Completions(typed.clone(), names.map(marked).collect()));
        }))
    }

    pub fn take_completions(&mut self, typed: String, names: Vec<String>) -> Option<Job> {
        let is_awaited = typed == self.field.value() && std::mem::take(&mut self.wants_completion);
        self.completions = (typed, names);
        is_awaited.then(|| self.complete()).flatten()
    }

    /// Goes on as far as all the names agree.
    fn complete(&mut self) -> Option<Job> {
        self.wants_completion = self.completions.0 != self.field.value();
        let ((folder, start), (first, others)) = (split(self.field.value()), self.completions().split_first()?);
        let shared = (0..=first.len())
            .rev()
            .filter_map(|end| first.get(..end))
            .find(|shared| others.iter().all(|name| name.starts_with(shared)));
        self.field = Field::new(format!("{folder}{}", shared.filter(|shared| shared.len() >= start.len())?));
        self.job()
    }

    pub(super) fn take_input(mut self: Box<Self>, event: &Event, app: &mut App) {
        match event.as_key_event().and_then(|key| keys::action_beside_text(&[Place::Dialog], key)) {
            Some(Action::Cancel) => return,
            Some(Action::Accept) if !self.field.value().is_empty() => return (self.then)(app, self.field.value()),
            Some(Action::NextChoice) => app.jobs.extend(self.complete()),
            None if self.field.take(event) => app.jobs.extend(self.job()),
            _ => {}
        }
        app.dialogs.push(Dialog::Prompt(self));
    }
}

/// The folder with its last slash, and the start of a name in it.
fn split(typed: &str) -> (&str, &str) {
    typed.split_at(typed.rfind(['/', MAIN_SEPARATOR]).map_or(0, |slash| slash + 1))
}
