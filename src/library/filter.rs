//! Narrowing and ordering a list of levels, the same way in the browser and in `list`.

use std::borrow::Borrow;
use std::cmp::Reverse;

use super::Level;
use crate::base::text::fold;
use crate::kinds::Status;

/// Words that must all match, blind to case and accents.
#[derive(Clone, Debug, Default)]
pub struct Filter(Vec<Term>);

#[derive(Clone, Debug)]
enum Term {
    Anywhere(String),
    Tag(String),
    Author(String),
    Kind(String),
    Is(String),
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
            _ => Term::Anywhere(word),
        };
        Self(words.map(|word| word.replace('"', "")).filter(|word| !word.is_empty()).map(term).collect())
    }

    /// Whether the answer depends on the deep check.
    pub fn asks_about_health(&self) -> bool {
        self.0.iter().any(|term| matches!(term, Term::Is(_)))
    }

    pub fn matches(&self, level: &Level) -> bool {
        let card = level.card();
        let any_has = |texts: &[String], word: &str| texts.iter().any(|text| fold(text).contains(word));
        self.0.iter().all(|term| match term {
            Term::Anywhere(word) => {
                fold(&card.name).contains(word)
                    || fold(&level.folder()).contains(word)
                    || any_has(&card.authors, word)
                    || any_has(&card.tags, word)
            }
            Term::Tag(word) => any_has(&card.tags, word),
            Term::Author(word) => any_has(&card.authors, word),
            Term::Kind(word) => level.kind().name().starts_with(word),
            Term::Is(word) => {
                let status = match level.status() {
                    Status::Broken => "broken",
                    Status::Warning => "warning",
                    Status::Ok => "ok",
                };
                let is_format =
                    level.format(crate::kinds::Role::Level).is_some_and(|format| format.extension() == word);
                status.starts_with(word)
                    || is_format
                    || level.findings.iter().any(|finding| finding.code.name() == *word)
            }
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Sort {
    #[default]
    Name,
    /// Newest first
    Modified,
    /// Largest first
    Size,
    /// Longest first
    Length,
    /// Hardest first
    Difficulty,
    /// Broken first
    Status,
}

impl Sort {
    pub fn next(self) -> Self {
        let all = <Self as clap::ValueEnum>::value_variants();
        all[(self as usize + 1) % all.len()]
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Levels that tie go by name.
    pub fn apply<T: Borrow<Level>>(self, levels: &mut [T]) {
        levels.sort_by_cached_key(|level| {
            let level = level.borrow();
            let rank = match self {
                Self::Name => None,
                Self::Modified => level.modified().map(|time| time.timestamp_micros()),
                Self::Size => Some(level.size.unwrap_or_else(|| level.documents_size()) as i64),
                Self::Length => level.seconds().map(|seconds| (seconds * 1e3) as i64),
                Self::Difficulty => level.card().difficulty.map(|difficulty| difficulty.rank),
                Self::Status => Some(-(level.status() as i64)),
            };
            (Reverse(rank), fold(&level.name()))
        });
    }
}
