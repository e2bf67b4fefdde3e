//! A first description of a game's levels, guessed from one of them.

mod files;
mod values;

use std::fmt::Write;
use std::path::Path;

use crate::base::error::Result;
use crate::base::text;
use files::Sample;
use values::Guesses;

pub struct FirstDescription {
    pub name: String,
    pub text: String,
}

/// `level` is a folder, or a file that is a level by itself.
pub fn of(level: &Path, taken: &[&str]) -> Result<FirstDescription> {
    let sample = Sample::read(level)?;
    let guesses = Guesses::from(&sample);
    let name = free_name(&sample, taken);
    let mut page = Page(format!("# Guessed from {}. Change what is wrong.\n", text::inert(&text::file_name(level))));
    page.0.push_str("# In a pointer such as /things/*/name, * is any key or index, and ** any depth.\n[[kind]]\n");
    page.value("As kind: and --json spell it.", "name", &quoted(&name));
    if sample.is_one_file {
        page.list("A file is a level when one of these matches.", "files", &[sample.marker()], "");
    } else {
        page.list("A folder is a level when one of these matches in it.", "folder_with", &[sample.marker()], "");
    }
    if sample.has_a_common_name() && !guesses.telling_keys.is_empty() {
        let holds: Vec<_> = guesses.telling_keys.iter().map(|key| format!("{} = true", quoted(key))).collect();
        page.value("Other files have such names too, so it must hold these.", "holds", &table(&holds));
    }
    if !sample.is_one_file {
        if let Some(metadata) = guesses.card_file.filter(|file| *file != sample.main()) {
            page.list("The first that is there holds the card.", "metadata", &[files::glob_of(metadata)], "");
        }
        page.list("Checked, kept as versions, and repaired one by one.", "documents", &sample.documents(), "*.json");
    }
    page.list(
        "The game's own copies: offered as snapshots, never listed.",
        "own_copies",
        &sample.own_copies,
        "backup/",
    );
    if sample.documents.iter().any(|document| document.is_loose) {
        page.value("The game writes JSON that is not strict, and that is no damage.", "json", &quoted("loose"));
    }
    page.list("The level's name: the first pointer that has a value.", "card.name", &guesses.name, "/title");
    page.list("Who made it.", "card.authors", &guesses.authors, "/author");
    page.list("Its picture.", "card.cover", &guesses.cover, "/picture");
    page.list("The names of files that should be there.", "media", &guesses.media, "/music/file");
    let parts = guesses.parts.iter().map(|(at, id)| {
        let id = id.map(|id| format!("id = {}", quoted(id)));
        table(&Vec::from_iter([format!("at = {}", quoted(at))].into_iter().chain(id)))
    });
    let says = "What diff and merge tell apart. With no id, parts are matched by content.";
    page.items(says, "parts", &Vec::from_iter(parts), r#"{ at = "/things/*", id = "uid" }"#);
    Ok(FirstDescription { name, text: page.0 })
}

/// After its files' ending, if that is the game's own.
fn free_name(sample: &Sample, taken: &[&str]) -> String {
    let ending = sample.own_ending().filter(|ending| ending.chars().all(|letter| letter.is_ascii_alphanumeric()));
    let wanted = ending.filter(|ending| ending.len() < 30).unwrap_or_else(|| "my-game".into());
    let mut name = wanted.clone();
    for number in 2.. {
        if !taken.contains(&name.as_str()) {
            break;
        }
        name = format!("{wanted}-{number}");
    }
    name
}

/// As a TOML string, with nothing in it that a terminal acts on.
fn quoted(value: &str) -> String {
    let mut spelled = String::from('"');
    for letter in value.chars() {
        match letter {
            '"' | '\\' => spelled.extend(['\\', letter]),
            _ if letter.is_control() || text::is_active(letter) => _ = write!(spelled, "\\U{:08X}", u32::from(letter)),
            _ => spelled.push(letter),
        }
    }
    spelled + "\""
}

fn table(pairs: &[String]) -> String {
    format!("{{ {} }}", pairs.join(", "))
}

struct Page(String);

impl Page {
    fn value(&mut self, comment: &str, key: &str, value: &str) {
        self.0.push_str(&format!("# {comment}\n{key} = {value}\n"));
    }

    fn list(&mut self, comment: &str, key: &str, texts: &[String], example: &str) {
        self.items(comment, key, &Vec::from_iter(texts.iter().map(|text| quoted(text))), &quoted(example));
    }

    /// With none, the example stands there as a comment.
    fn items(&mut self, comment: &str, key: &str, items: &[String], example: &str) {
        let in_a_row = items.join(", ");
        if items.is_empty() {
            self.value(&format!("{comment} None was found."), &format!("# {key}"), &format!("[{example}]"));
        } else if key.len() + in_a_row.len() < 72 {
            self.value(comment, key, &format!("[{in_a_row}]"));
        } else {
            self.value(comment, key, &format!("[\n    {},\n]", items.join(",\n    ")));
        }
    }
}
