//! What the term that is being typed could become.

use std::collections::BTreeSet;

use super::syntax::{KEYS, STATES};
use crate::base::text;
use crate::library::Level;

/// Where in `typed` that term starts, and each thing that could take its place.
pub fn completions<'a>(typed: &str, levels: impl Iterator<Item = &'a Level>) -> (usize, Vec<String>) {
    const MOST: usize = 8;
    let mut start = 0;
    let mut is_quoted = false;
    for (at, letter) in typed.char_indices() {
        is_quoted ^= letter == '"';
        if !is_quoted && (letter == ' ' || letter == '|' || (letter == '-' && at == start)) {
            start = at + 1;
        }
    }
    let term = text::fold(&typed[start..]).replace('"', "");
    let Some((key, value)) = term.split_once(':') else {
        return (start, KEYS.iter().filter(|key| key.starts_with(&term)).map(|key| format!("{key}:")).collect());
    };
    let mut values = BTreeSet::new();
    for level in levels {
        let words = level.words();
        match key {
            "tag" => values.extend(words.tags.iter().map(String::as_str)),
            "author" => values.extend(words.authors.iter().map(String::as_str)),
            "kind" => _ = values.insert(level.kind().name),
            "in" => values.extend(words.place.split('/')),
            _ => break,
        }
    }
    let values = match key {
        "is" => STATES.into(),
        "size" => vec![">10mb", "<1mb"],
        "changed" => vec!["<1d", "<1w", ">1y"],
        "length" => vec![">3:00", "<1:00"],
        "objects" => vec![">1000", "<100"],
        _ => Vec::from_iter(values),
    };
    if values.contains(&value) && !value.is_empty() {
        return (start, Vec::new());
    }
    let spelled =
        |one: &str| if one.contains([' ', '|']) { format!("{key}:\"{one}\"") } else { format!("{key}:{one}") };
    (
        start,
        values.into_iter().filter(|one| !one.is_empty() && one.starts_with(value)).take(MOST).map(spelled).collect(),
    )
}
