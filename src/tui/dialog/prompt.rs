//! One line to type before something can go on: a password, which is hidden, or a path, which completes.

use std::path::{MAIN_SEPARATOR, PathBuf};

use crossterm::event::Event;

use super::Reply;
use crate::base::line::{Line, Tone};
use crate::base::password::Password;
use crate::base::text;
use crate::codec::archive::Form;
use crate::tui::field::Field;
use crate::tui::keys::{self, Action, Place};

pub enum Asked {
    PathToImport,
    PathToOpen,
    PathToCollections,
    PathToDescribe,
    /// Into this level.
    PathToMerge(PathBuf),
    Password(AfterUnlocking),
    NewPassword(Encrypting),
    /// A new one is typed twice, since a slip would lock the level for good.
    SamePassword(Encrypting, Password),
}

pub enum AfterUnlocking {
    Nothing,
    Repeat(Action),
    /// The dialog below has waited for it.
    PlanAgain,
}

/// What a new password is for.
pub enum Encrypting {
    Export(Vec<PathBuf>, Form),
    Protect(Vec<PathBuf>),
}

pub struct Prompt {
    pub title: String,
    pub about: Line,
    pub field: Field,
    pub asked: Asked,
    completions: Option<Completions>,
    /// Tab came before they did.
    wants_completion: bool,
}

struct Completions {
    typed: String,
    /// That it could go on with.
    names: Vec<String>,
}

impl Prompt {
    fn new(title: String, about: &str, asked: Asked) -> Box<Self> {
        let about = Line::new(Tone::Plain, about);
        Box::new(Self { title, about, field: Field::default(), asked, completions: None, wants_completion: false })
    }

    pub fn for_import() -> Box<Self> {
        let about = "An archive, a profile, a level's folder, a map, or a picture to make a map of.";
        Self::new("Import".into(), about, Asked::PathToImport)
    }

    pub fn for_collections() -> Box<Self> {
        let about = "A collection's archive or folder, or a profile. Dragging it here types its path.";
        Self::new("Import collections".into(), about, Asked::PathToCollections)
    }

    pub fn for_root() -> Box<Self> {
        let about = "A game's folder, a folder of levels, or one level. Dragging it here types its path.";
        Self::new("Open a folder".into(), about, Asked::PathToOpen)
    }

    /// It starts in the folder of `levels`.
    pub fn for_description(levels: &std::path::Path) -> Box<Self> {
        let about = "One level of that game: its folder, or its file. Tab completes.";
        let mut prompt = Self::new("Add a game".into(), about, Asked::PathToDescribe);
        prompt.field = Field::new(format!("{}{MAIN_SEPARATOR}", levels.display()));
        prompt
    }

    pub fn for_merge(name: &str, level: PathBuf) -> Box<Self> {
        let about = "The other copy: an archive, a folder, or one file. Dragging it here types its path.";
        Self::new(format!("Merge into {name}"), about, Asked::PathToMerge(level))
    }

    pub fn for_password(why: &str, then: AfterUnlocking) -> Box<Self> {
        Self::new("Password".into(), &text::sentence(why), Asked::Password(then))
    }

    pub fn for_new_password(title: String, purpose: Encrypting) -> Box<Self> {
        Self::new(title, "Choose a password. Without it, nobody can open the result.", Asked::NewPassword(purpose))
    }

    pub fn for_same_password(title: String, purpose: Encrypting, first: Password) -> Box<Self> {
        Self::new(title, "Once more.", Asked::SamePassword(purpose, first))
    }

    pub fn is_password(&self) -> bool {
        matches!(self.asked, Asked::Password(_) | Asked::NewPassword(_) | Asked::SamePassword(..))
    }

    /// `None` until those for what is typed now have come.
    pub fn completions(&self) -> Option<&[String]> {
        let found = self.completions.as_ref()?;
        if found.typed == self.field.value() { Some(&found.names) } else { None }
    }

    pub fn take_completions(&mut self, typed: String, names: Vec<String>) -> Reply {
        self.completions = Some(Completions { typed, names });
        if self.wants_completion { self.complete() } else { Reply::Open }
    }

    /// Goes on as far as all the names agree.
    fn complete(&mut self) -> Reply {
        self.wants_completion = self.completions().is_none();
        let (folder, start) = split_typed_path(self.field.value());
        match self.completions().and_then(shared_start) {
            Some(shared) if shared.len() >= start.len() => {
                self.field = Field::new(format!("{folder}{shared}"));
                Reply::Changed
            }
            _ => Reply::Open,
        }
    }

    pub fn take_input(&mut self, event: &Event) -> Reply {
        match keys::action_beside_text(&[Place::Dialog], event) {
            Some(Action::Cancel) => Reply::Cancelled,
            Some(Action::Accept) if !self.field.value().is_empty() => Reply::Accepted,
            Some(Action::NextChoice) => self.complete(),
            Some(_) => Reply::Open,
            None => {
                if self.field.take(event) {
                    Reply::Changed
                } else {
                    Reply::Open
                }
            }
        }
    }
}

fn shared_start(names: &[String]) -> Option<&str> {
    let first = names.first()?;
    let mut starts = (0..=first.len()).rev().filter_map(|end| first.get(..end));
    starts.find(|start| names.iter().all(|name| name.starts_with(start)))
}

/// The folder with its last slash, and the start of a name in it.
pub fn split_typed_path(typed: &str) -> (&str, &str) {
    typed.split_at(typed.rfind(['/', MAIN_SEPARATOR]).map_or(0, |slash| slash + 1))
}
