//! From a filter's text to its terms, with what is wrong in it.

use super::amount::{Comparison, Quantity};
use crate::base::text;
use crate::kinds;
use crate::level::Code;

pub const KEYS: [&str; 9] = ["tag", "author", "kind", "in", "is", "size", "changed", "length", "objects"];

/// What `is:` takes, beside the code of any finding.
pub const STATES: [&str; 7] = ["broken", "warning", "ok", "starred", "unprotected", "json", "blob"];

/// One of its terms must match, or with `is_negated` none.
#[derive(Clone, Debug)]
pub struct Clause {
    pub is_negated: bool,
    pub terms: Vec<Term>,
}

#[derive(Clone, Debug)]
pub enum Term {
    /// Its letters, in order, in the name, the folder, an author or a tag.
    Fuzzy(String),
    /// In one of those, as it stands.
    Phrase(String),
    Tag(String),
    Author(String),
    Kind(String),
    Is(String),
    In(String),
    Amount(Quantity, Comparison),
    /// An amount that does not read. It matches nothing.
    Unread,
}

#[derive(Clone, Debug)]
pub struct Mistake {
    pub says: String,
    /// The filter may pick levels that were meant to be spared.
    pub is_grave: bool,
}

/// At each character that `parts` and is not between double quotes.
fn split_outside_quotes(text: &str, parts: fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let pieces = text.split(move |letter| {
        is_quoted ^= letter == '"';
        parts(letter) && !is_quoted
    });
    pieces.filter(|piece| !piece.is_empty())
}

pub fn parse(text: &str) -> (Vec<Clause>, Vec<Mistake>) {
    let mut words: Vec<String> = Vec::new();
    for word in split_outside_quotes(&text::fold(text), char::is_whitespace) {
        match words.last_mut() {
            Some(last) if last.ends_with('|') || word.starts_with('|') => *last += word,
            _ => words.push(word.to_owned()),
        }
    }
    let mut clauses = Vec::new();
    let mut mistakes = Vec::new();
    for word in &words {
        let negated = word.strip_prefix('-').filter(|rest| !rest.is_empty());
        let mut clause = Clause { is_negated: negated.is_some(), terms: Vec::new() };
        let mut key = "";
        for alternative in split_outside_quotes(negated.unwrap_or(word), |letter| letter == '|') {
            let mut value = alternative;
            let mut mistake = None;
            match alternative.split_once(':').filter(|(own, _)| !own.is_empty() && own.chars().all(char::is_alphabetic))
            {
                Some((own, rest)) if KEYS.contains(&own) => (key, value) = (own, rest),
                Some((own, _)) => {
                    let nearest = KEYS
                        .into_iter()
                        .min_by_key(|known| strsim::damerau_levenshtein(known, own))
                        .unwrap_or_default();
                    mistake = Some(format!("\"{own}:\" is not a filter word. Did you mean \"{nearest}:\"?"));
                    key = "";
                }
                // In `tag:boss|easy`, both are tags.
                None => {}
            }
            clause.terms.push(term(key, value, clause.is_negated, &mut mistake));
            mistakes.extend(mistake.map(|says| Mistake { says, is_grave: clause.is_negated }));
        }
        if !clause.terms.is_empty() {
            clauses.push(clause);
        }
    }
    (clauses, mistakes)
}

fn term(key: &str, typed: &str, is_negated: bool, mistake: &mut Option<String>) -> Term {
    let value = typed.replace('"', "");
    let quantity = match key {
        "tag" => return Term::Tag(value),
        "author" => return Term::Author(value),
        "in" => return Term::In(value.replace('\\', "/")),
        "kind" | "is" => {
            let known: Vec<_> = if key == "is" { STATES.into() } else { kinds::all().map(|kind| kind.name).collect() };
            if !known.iter().any(|one| one.starts_with(&value)) && (key != "is" || Code::named(&value).is_none()) {
                let nearest = text::nearest(&value, known.iter().copied()).unwrap_or(known[0]);
                *mistake = Some(format!("\"{key}:{value}\" is not known. Did you mean \"{key}:{nearest}\"?"));
            }
            return if key == "is" { Term::Is(value) } else { Term::Kind(value) };
        }
        "size" => Quantity::Size,
        "changed" => Quantity::Age,
        "length" => Quantity::Length,
        "objects" => Quantity::Objects,
        // Loosely, a word would rule out far too much.
        _ if is_negated || typed.starts_with('"') => return Term::Phrase(value),
        _ => return Term::Fuzzy(value),
    };
    let Some(comparison) = quantity.comparison(&value) else {
        *mistake = Some(format!("\"{key}:{value}\" is no amount. Write it like {key}:{}", quantity.example()));
        return Term::Unread;
    };
    Term::Amount(quantity, comparison)
}
