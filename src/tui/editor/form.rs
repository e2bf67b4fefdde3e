//! The details form: for one level its card, for several the tags and authors to add and remove.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use crossterm::event::{Event, KeyCode};

use crate::base::text::{self, fold};
use crate::level::{Card, Detail, Kind, Setting, Source};
use crate::library::Level;
use crate::ops::Edit;
use crate::ops::edit::Details;
use crate::tui::cursor::Cursor;
use crate::tui::field::Field;
use crate::tui::keys::{self, Action, Place};

type Names = Arc<Vec<String>>;

/// What the fields complete from.
pub struct Known {
    authors: Names,
    tags: Names,
}

impl Known {
    pub fn of<'a>(levels: impl IntoIterator<Item = &'a Level>) -> Self {
        let cards: Vec<_> = levels.into_iter().map(Level::card).collect();
        let all = |names: fn(&Card) -> &[String]| {
            let sorted: BTreeSet<_> = cards.iter().flat_map(|card| names(card)).cloned().collect();
            Arc::new(Vec::from_iter(sorted))
        };
        Self { authors: all(|card| &card.authors), tags: all(|card| &card.tags) }
    }
}

pub struct FormRow {
    pub label: String,
    pub field: Field,
    pub hint: &'static str,
    initial: String,
    detail: Option<Detail>,
    /// The key of the kind's own setting that it is for.
    setting: Option<String>,
    /// For a list of names.
    known: Option<Names>,
}

impl FormRow {
    fn new(label: &str, initial: String, edited: Option<String>, hint: &'static str, known: Option<Names>) -> Self {
        Self {
            label: label.to_owned(),
            field: Field::new(edited.unwrap_or(initial.clone())),
            hint,
            initial,
            detail: None,
            setting: None,
            known,
        }
    }

    pub fn is_edited(&self) -> bool {
        self.field.value() != self.initial
    }

    fn text(&self) -> Option<String> {
        if self.is_edited() { Some(self.field.value().trim().to_owned()) } else { None }
    }

    fn names(&self) -> Option<Vec<String>> {
        self.text().map(|text| split(&text))
    }

    /// What a setting can be, where it has only some values.
    pub fn choices(&self) -> &[String] {
        match (&self.setting, &self.known) {
            (Some(_), Some(choices)) => choices,
            _ => &[],
        }
    }

    /// To the next choice, or the one before.
    fn step_choice(&mut self, is_forward: bool) {
        let count = self.choices().len();
        let next = match self.choices().iter().position(|choice| choice == self.field.value()) {
            Some(at) => (at + if is_forward { 1 } else { count - 1 }) % count,
            None => 0,
        };
        self.field = Field::new(self.choices()[next].clone());
    }

    /// The known names that the last one typed could become.
    pub fn completions(&self) -> Vec<&str> {
        let ([typed, ""], Some(known)) = (self.field.around_cursor(), &self.known) else { return Vec::new() };
        let listed = split(typed);
        let start = fold(typed.rsplit(',').next().unwrap_or_default().trim_start());
        let is_whole = listed.last().is_some_and(|last| known.contains(last));
        let fits =
            |name: &&String| !start.is_empty() && !is_whole && fold(name).starts_with(&start) && !listed.contains(name);
        known.iter().filter(fits).map(String::as_str).take(8).collect()
    }
}

/// With commas between them, and in quotes if one has a comma or a quote of its own.
fn join(names: &[String]) -> String {
    let spell = |name: &String| {
        if name.contains([',', '"']) { format!("\"{}\"", name.replace('"', "\"\"")) } else { name.clone() }
    };
    names.iter().filter(|name| !name.trim().is_empty()).map(spell).collect::<Vec<_>>().join(", ")
}

fn split(text: &str) -> Vec<String> {
    let mut is_quoted = false;
    let is_separator = |c| {
        is_quoted ^= c == '"';
        c == ',' && !is_quoted
    };
    let mut names = Vec::new();
    for part in text.split(is_separator).map(str::trim) {
        let unquoted = part.strip_prefix('"').and_then(|part| part.strip_suffix('"'));
        let name = unquoted.map_or(part.to_owned(), |name| name.replace("\"\"", "\""));
        if !name.is_empty() && !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

pub struct Form {
    pub rows: Vec<FormRow>,
    pub cursor: Cursor,
}

const LIST_HINT: &str = "With commas between them.";

impl Form {
    pub fn of_level(kind: &Kind, card: &Card, settings: &[Setting], edited: &Details, known: Known) -> Self {
        let shown = |path: &std::path::Path| path.display().to_string();
        let row = |&detail: &Detail| {
            let row = match detail {
                Detail::Name => FormRow::new(
                    "Name",
                    card.name.clone(),
                    edited.name.clone(),
                    if kind.has_schema { "Of a name with translations, only this language changes." } else { "" },
                    None,
                ),
                Detail::Description => {
                    FormRow::new("Description", card.description.clone(), edited.description.clone(), "", None)
                }
                Detail::Authors => FormRow::new(
                    "Authors",
                    join(&card.authors),
                    edited.authors.as_deref().map(join),
                    LIST_HINT,
                    Some(known.authors.clone()),
                ),
                Detail::Tags => FormRow::new(
                    "Tags",
                    join(&card.tags),
                    edited.tags.as_deref().map(join),
                    LIST_HINT,
                    Some(known.tags.clone()),
                ),
                Detail::Version => FormRow::new(
                    "Version",
                    card.version.clone().unwrap_or_default(),
                    edited.version.clone(),
                    "Such as 1.0.",
                    None,
                ),
                Detail::Order => FormRow::new(
                    "Load order",
                    card.order.unwrap_or(0.0).to_string(),
                    edited.order.clone(),
                    "Where two mods set the same thing, the higher wins.",
                    None,
                ),
                Detail::Cover => {
                    let old = card.cover.as_ref().and_then(Source::inside).map(shown).unwrap_or_default();
                    FormRow::new(
                        "Cover",
                        old,
                        edited.cover.as_deref().map(shown),
                        "The path of a PNG or JPEG picture, which is copied in.",
                        None,
                    )
                }
            };
            FormRow { detail: Some(detail), ..row }
        };
        let own_row = |Setting { key, label, value, choices, hint, .. }: &Setting| {
            let typed = edited.settings.iter().find(|(own, _)| own == key).map(|(_, typed)| typed.clone());
            FormRow {
                setting: Some(key.clone()),
                ..FormRow::new(label, value.clone(), typed, hint, Some(Arc::new(choices.clone())))
            }
        };
        Self {
            rows: kind.details().iter().map(row).chain(settings.iter().map(own_row)).collect(),
            cursor: Cursor::default(),
        }
    }

    /// For a form made by [`Form::of_level`].
    pub fn details(&self) -> Details {
        let text = |detail| self.rows.iter().find(|row| row.detail == Some(detail))?.text();
        Details {
            are_other_authors: false,
            name: text(Detail::Name),
            description: text(Detail::Description),
            authors: text(Detail::Authors).as_deref().map(split),
            tags: text(Detail::Tags).as_deref().map(split),
            version: text(Detail::Version),
            cover: text(Detail::Cover).filter(|path| !path.is_empty()).map(|path| text::typed_path(&path)),
            order: text(Detail::Order),
            settings: self.rows.iter().filter_map(|row| Some((row.setting.clone()?, row.text()?))).collect(),
        }
    }

    pub fn of_several(anywhere: Known, marked: Known) -> Self {
        let lists = [
            ("Add tags", anywhere.tags),
            ("Remove tags", marked.tags),
            ("Add authors", anywhere.authors),
            ("Remove authors", marked.authors),
        ];
        Self {
            rows: lists.map(|(label, known)| FormRow::new(label, String::new(), None, LIST_HINT, Some(known))).into(),
            cursor: Cursor::default(),
        }
    }

    /// For a form made by [`Form::of_several`].
    pub fn edit(&self, levels: Vec<PathBuf>) -> Edit {
        let [add_tags, remove_tags, add_authors, remove_authors] =
            [0, 1, 2, 3].map(|at| self.rows[at].names().unwrap_or_default());
        Edit { levels, details: Details::default(), add_tags, remove_tags, add_authors, remove_authors }
    }

    /// Gives back an action that is not the form's own.
    pub fn take(&mut self, event: &Event) -> Option<Action> {
        let count = self.rows.len();
        let row = &mut self.rows[self.cursor.at];
        let completes = event.as_key_event().is_some_and(|key| matches!(key.code, KeyCode::Tab | KeyCode::Right));
        if completes && let Some(completion) = row.completions().first() {
            let typed = row.field.value();
            let earlier = typed.rfind(',').map(|comma| format!("{} ", &typed[..=comma])).unwrap_or_default();
            row.field = Field::new(earlier + &join(&[(*completion).to_owned()]));
            return None;
        }
        if let Some(arrow @ (KeyCode::Left | KeyCode::Right)) = event.as_key_event().map(|key| key.code)
            && !row.choices().is_empty()
        {
            row.step_choice(arrow == KeyCode::Right);
            return None;
        }
        match keys::action_beside_text(&[Place::Editor, Place::Form], event) {
            Some(Action::NextField) => self.cursor.at = (self.cursor.at + 1) % count,
            Some(Action::PreviousField) => self.cursor.at = (self.cursor.at + count - 1) % count,
            Some(other) => return Some(other),
            None => _ = row.field.take(event),
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_with_a_comma_or_a_quote_stays_one_name() {
        let names = ["Lee, Jr.", "say \"hi\"", "plain"].map(str::to_owned);
        assert_eq!(split(&join(&names)), names);
    }
}
