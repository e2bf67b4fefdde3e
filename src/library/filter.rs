//! Narrowing a list of levels, the same way in the browser and in the commands.

use std::cell::RefCell;
use std::cmp::Reverse;

use nucleo_matcher::{Config, Matcher, Utf32Str};

use super::words::Words;
use super::{Level, Sort};
use crate::base::text::fold;
use crate::level::Role;
use crate::level::finding::Status;

/// Terms that must all match, blind to case and accents.
#[derive(Clone, Debug, Default)]
pub struct Filter(Vec<Term>);

#[derive(Clone, Debug)]
enum Term {
    /// Its letters, in order, in the name, the folder, an author or a tag.
    Fuzzy(String),
    Tag(String),
    Author(String),
    Kind(String),
    Is(String),
    In(String),
}

impl Filter {
    /// Double quotes keep words together, as in `tag:"boss rush"`.
    pub fn parse(text: &str) -> Self {
        let mut quoted = false;
        let folded = fold(text);
        let words = folded.split(|c: char| {
            quoted ^= c == '"';
            c.is_whitespace() && !quoted
        });
        let term = |word: String| match word.split_once(':') {
            Some(("tag", rest)) => Term::Tag(rest.into()),
            Some(("author", rest)) => Term::Author(rest.into()),
            Some(("kind", rest)) => Term::Kind(rest.into()),
            Some(("is", rest)) => Term::Is(rest.into()),
            Some(("in", rest)) => Term::In(rest.replace('\\', "/")),
            _ => Term::Fuzzy(word),
        };
        Self(words.map(|word| word.replace('"', "")).filter(|word| !word.is_empty()).map(term).collect())
    }

    /// Whether the answer depends on the deep check.
    pub fn asks_about_health(&self) -> bool {
        self.0.iter().any(|term| matches!(term, Term::Is(_)))
    }

    /// Where `level` comes among the matches, if it is one. Once the user has chosen a `sort`, all come alike.
    pub fn rank(&self, level: &Level, sort: Option<Sort>) -> Option<Reverse<u32>> {
        let score = self.score(level)?;
        Some(Reverse(if sort.is_some() { 0 } else { score }))
    }

    /// How well `level` matches, if it does. More is better; only fuzzy terms make a difference.
    pub fn score(&self, level: &Level) -> Option<u32> {
        let any_has = |texts: &[String], word: &str| texts.iter().any(|text| text.contains(word));
        let score = |term: &Term| match term {
            Term::Fuzzy(word) => best_match(word, level.words()),
            Term::Tag(word) => any_has(&level.words().tags, word).then_some(0),
            Term::Author(word) => any_has(&level.words().authors, word).then_some(0),
            Term::Kind(word) => level.kind().name.starts_with(word).then_some(0),
            Term::Is(word) => is(level, word).then_some(0),
            Term::In(words) => lies_in(&level.words().place, words).then_some(0),
        };
        self.0.iter().map(score).sum()
    }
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
