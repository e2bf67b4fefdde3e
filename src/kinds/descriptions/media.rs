//! The files that a described level names. It may use others too.

use std::collections::BTreeSet;
use std::path::Path;

use super::table::Medium;
use crate::codec::Content;
use crate::codec::json::Index;
use crate::level::{NeedsFiles, Reading, Resource, Source};

pub struct Media(pub Vec<Medium>);

/// A name with no ending is one of the game's own.
pub fn names_a_file(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|ending| ending.as_encoded_bytes().iter().any(u8::is_ascii_alphabetic))
}

fn files_meant(medium: &Medium, name: &str) -> Vec<String> {
    match name.split_once(|sign| medium.marks.contains(sign)) {
        Some((stem, _)) if !stem.is_empty() && !names_a_file(name) => {
            let without_ending = medium.endings.iter().find_map(|ending| stem.strip_suffix(ending)?.strip_suffix('.'));
            medium.endings.iter().map(|ending| format!("{}.{ending}", without_ending.unwrap_or(stem))).collect()
        }
        _ if names_a_file(name) => vec![name.to_owned()],
        _ => Vec::new(),
    }
}

impl NeedsFiles for Media {
    fn needs(&self, level: &Reading) -> Vec<Resource> {
        self.named_by_any(level.documents.iter().filter_map(|document| document.content()?.index()))
    }

    fn named_in(&self, document: &Content) -> Vec<Resource> {
        self.named_by_any(document.index().into_iter())
    }
}

impl Media {
    fn named_by_any<'a>(&self, documents: impl Iterator<Item = &'a Index>) -> Vec<Resource> {
        let mut seen = BTreeSet::new();
        let mut needs = Vec::new();
        for index in documents {
            for medium in &self.0 {
                let key = medium.at.keys().next_back().unwrap_or("file").trim_start_matches('_');
                for file in medium.at.texts(index).flat_map(|name| files_meant(medium, &name)) {
                    let source = if file.contains("://") { Source::Url(file.clone()) } else { Source::relative(&file) };
                    if seen.insert(file) {
                        needs.push(Resource::new(format!("its {key}"), vec![source]));
                    }
                }
            }
        }
        needs
    }
}
