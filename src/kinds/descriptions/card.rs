//! A described level's name, authors, cover and id.

use std::collections::BTreeMap;

use super::table;
use crate::codec::json::{self, Index};
use crate::codec::{Content, salvage};
use crate::level::described::Pointer;
use crate::level::{Card, CardEdit, Cards, Detail, FolderName, Ids, LevelId, NO_PLACE, Source, single};

pub struct DescribedCard {
    pointers: table::Card,
    details: &'static [Detail],
}

/// Those of the first pointer that leads to any.
fn texts(pointers: &[Pointer], index: &Index) -> Vec<String> {
    let found = pointers.iter().map(|pointer| pointer.texts(index).map(String::from).collect::<Vec<_>>());
    found.into_iter().find(|texts| !texts.is_empty()).unwrap_or_default()
}

impl DescribedCard {
    pub fn of(pointers: table::Card) -> Self {
        let all = [(Detail::Name, &pointers.name), (Detail::Authors, &pointers.authors)];
        let details: Vec<_> = all.into_iter().filter(|(_, own)| !own.is_empty()).map(|(detail, _)| detail).collect();
        Self { pointers, details: details.leak() }
    }

    /// Without its markup, and on one line.
    fn as_shown(&self, text: &str) -> String {
        let mut shown = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('<') {
            shown.push_str(before);
            let name =
                after.trim_start_matches('/').split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
            let is_a_tag = self.pointers.markup.iter().any(|tag| tag.eq_ignore_ascii_case(name));
            rest = match is_a_tag.then(|| after.split_once('>')).flatten() {
                Some((_, after_tag)) => after_tag,
                None => {
                    shown.push('<');
                    after
                }
            };
        }
        shown.push_str(rest);
        shown.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }

    fn id_in(&self, index: &Index) -> Option<LevelId> {
        LevelId::new(texts(&self.pointers.id, index).first()?)
    }
}

impl Cards for DescribedCard {
    fn card(&self, metadata: &Content) -> Card {
        const LONGEST: usize = 2000;
        let Some(index) = metadata.index() else { return Card::default() };
        let shown = |pointers| {
            texts(pointers, index).into_iter().map(|text| self.as_shown(&text[..text.floor_char_boundary(LONGEST)]))
        };
        let authors: indexmap::IndexSet<_> = shown(&self.pointers.authors).filter(|name| !name.is_empty()).collect();
        let cover = texts(&self.pointers.cover, index).into_iter().find(|name| super::media::names_a_file(name));
        Card {
            id: self.id_in(index),
            name: shown(&self.pointers.name).next().unwrap_or_default(),
            authors: authors.into_iter().collect(),
            needs_cover: cover.is_some(),
            cover: cover.map(|name| Source::relative(&name)),
            ..Card::default()
        }
    }

    fn edit_card(&self, json: &[u8], edit: &CardEdit) -> Result<Vec<u8>, String> {
        let (pointers, text) = match edit {
            CardEdit::Name(name) => (&self.pointers.name, name.clone()),
            CardEdit::Authors { names, .. } => (&self.pointers.authors, names.join(", ")),
            CardEdit::Id(id) if !self.pointers.id.is_empty() => (&self.pointers.id, id.to_string()),
            CardEdit::Id(_) | CardEdit::Disown => return Ok(json.to_vec()),
            _ => return Err(NO_PLACE.into()),
        };
        let index = Index::of(json.to_vec());
        let has_a_value = |pointer: &&Pointer| pointer.texts(&index).next().is_some();
        let is_there = |pointer: &&Pointer| !pointer.find(&index).is_empty();
        let pointer = pointers.iter().find(has_a_value).or(pointers.iter().find(is_there)).ok_or(NO_PLACE)?;
        match pointer.find(&index)[..] {
            [only] if index.string(only).is_some() => {
                Ok(index.with_values(&BTreeMap::from([(only, json::quoted(&text))])))
            }
            _ => Err("it keeps that field in another form than one text; change it in its editor".into()),
        }
    }

    fn details(&self) -> &'static [Detail] {
        self.details
    }
}

impl Ids for DescribedCard {
    fn folder_name(&self) -> FolderName {
        FolderName::SaysNothing
    }

    fn id_in_unread(&self, metadata: &[u8]) -> Option<LevelId> {
        let start = &metadata[..metadata.len().min(single::GLANCE as usize)];
        self.id_in(&Index::of(salvage::plain(&json::loose::strict(start), None)?.json))
    }
}
