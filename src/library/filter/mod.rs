//! Narrowing a list of levels, the same way in the browser and in the commands.

use std::cell::RefCell;
use std::cmp::Reverse;

use nucleo_matcher::{Config, Matcher, Utf32Str};

use super::words::Words;
use super::{Level, Sort};
use crate::base::clock::Time;
use crate::level::Role;
use crate::level::finding::Status;
use amount::Quantity;
use syntax::{Clause, Mistake, Term};

mod amount;
mod completion;
mod syntax;

pub use completion::completions;

/// Clauses that must all hold, blind to case and accents.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    clauses: Vec<Clause>,
    pub mistakes: Vec<Mistake>,
    now: Time,
}

/// What a filter asks about, beyond what a scan knows.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Needs {
    pub health: bool,
    pub objects: bool,
    pub length: bool,
    pub size: bool,
    pub copies: bool,
}

impl Filter {
    pub fn parse(text: &str, now: Time) -> Self {
        let (clauses, mistakes) = syntax::parse(text);
        Self { clauses, mistakes, now }
    }

    pub fn needs(&self) -> Needs {
        let mut needs = Needs::default();
        for term in self.clauses.iter().flat_map(|clause| &clause.terms) {
            match term {
                Term::Is(word) if is_start_of("unprotected", word) => needs.copies = true,
                Term::Is(word) if !is_start_of("starred", word) => needs.health = true,
                Term::Amount(Quantity::Objects, _) => needs.objects = true,
                Term::Amount(Quantity::Length, _) => needs.length = true,
                Term::Amount(Quantity::Size, _) => needs.size = true,
                _ => {}
            }
        }
        needs
    }

    /// Where `level` comes among the matches, if it is one. Once the user has chosen a `sort`, all come alike.
    pub fn rank(&self, level: &Level, sort: Option<Sort>) -> Option<Reverse<u32>> {
        let score = self.score(level)?;
        Some(Reverse(if sort.is_some() { 0 } else { score }))
    }

    /// How well `level` matches, if it does. More is better; only fuzzy terms make a difference.
    pub fn score(&self, level: &Level) -> Option<u32> {
        let mut sum = 0;
        for Clause { is_negated, terms } in &self.clauses {
            match (terms.iter().filter_map(|term| self.score_of(term, level)).max(), is_negated) {
                (Some(score), false) => sum += score,
                (None, true) => {}
                _ => return None,
            }
        }
        Some(sum)
    }

    fn score_of(&self, term: &Term, level: &Level) -> Option<u32> {
        let words = level.words();
        let any_has = |texts: &[String], word: &str| texts.iter().any(|text| text.contains(word));
        let matches = match term {
            Term::Fuzzy(word) => return best_match(word, words),
            Term::Phrase(phrase) => {
                let in_folder =
                    if words.folder_is_id { words.folder == *phrase } else { words.folder.contains(phrase) };
                words.name.contains(phrase)
                    || in_folder
                    || words.place.contains(phrase)
                    || any_has(&words.tags, phrase)
                    || any_has(&words.authors, phrase)
            }
            Term::Tag(word) => any_has(&words.tags, word),
            Term::Author(word) => any_has(&words.authors, word),
            Term::Kind(word) => level.kind().name.starts_with(word),
            Term::Is(word) => is(level, word),
            Term::In(place) => lies_in(&words.place, place),
            Term::Amount(quantity, comparison) => {
                self.amount(*quantity, level).is_some_and(|value| comparison.holds_for(value))
            }
            Term::Unread => false,
        };
        if matches { Some(0) } else { None }
    }

    fn amount(&self, quantity: Quantity, level: &Level) -> Option<f64> {
        Some(match quantity {
            Quantity::Size => level.size? as f64,
            Quantity::Age => (self.now - level.modified()?).as_seconds_f64(),
            Quantity::Length => level.seconds()?.round(),
            Quantity::Objects => level.reading.facts.as_ref()?.objects as f64,
        })
    }
}

fn is_start_of(state: &str, word: &str) -> bool {
    !word.is_empty() && state.starts_with(word)
}

/// Only whole words count, since a command may delete what it finds: `in:act1` is not `act10`.
fn lies_in(place: &str, words: &str) -> bool {
    let parts_a_word =
        |before: &str, after: &str| before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
    let is_whole = |at: usize| !parts_a_word(&place[..at], words) && !parts_a_word(words, &place[at + words.len()..]);
    !place.is_empty() && place.match_indices(words).any(|(at, _)| is_whole(at))
}

fn is(level: &Level, word: &str) -> bool {
    let status = match level.status() {
        Status::Broken => "broken",
        Status::Warning => "warning",
        Status::Ok => "ok",
    };
    status.starts_with(word)
        || (level.is_starred && is_start_of("starred", word))
        || (level.copies.is_some_and(|copies| !copies.has_a_good_one) && is_start_of("unprotected", word))
        || level.format(Role::Level).is_some_and(|format| format.extension() == word)
        || level.findings.iter().any(|finding| finding.code.name() == word)
}

fn best_match(word: &str, words: &Words) -> Option<u32> {
    // Most short words can be picked out of the 32 digits of an id, so that matches only from its start.
    let may_match = |text: &&String| !words.folder_is_id || **text != words.folder || text.starts_with(word);
    let in_name = Some(&words.name).filter(may_match).and_then(|name| fuzzy(word, name));
    let others = [&words.folder, &words.place].into_iter().chain(&words.authors).chain(&words.tags).filter(may_match);
    in_name.map(|score| score + 1).or_else(|| others.filter_map(|text| fuzzy(word, text)).max())
}

fn fuzzy(word: &str, text: &str) -> Option<u32> {
    thread_local! {
        static MATCHER: RefCell<Matcher> = RefCell::new(Matcher::new(Config::DEFAULT));
    }
    let mut rest = text.chars();
    if !word.chars().all(|letter| rest.any(|other| other == letter)) {
        return None;
    }
    let mut text_chars = Vec::new();
    let mut word_chars = Vec::new();
    let text = Utf32Str::new(text, &mut text_chars);
    let word = Utf32Str::new(word, &mut word_chars);
    Some(MATCHER.with_borrow_mut(|matcher| matcher.fuzzy_match(text, word)).unwrap_or(0).into())
}
