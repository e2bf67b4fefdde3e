//! The pieces of a level that salvage finds, whichever format they were in.

use crate::codec::salvage::readable_size;
use crate::kinds::bullet_hero::codec::schema::{Field, Record, Type};

/// What is left of one member of a section, as JSON.
#[derive(Default)]
pub enum Part {
    #[default]
    Lost,
    Whole(Vec<u8>),
    /// A list's whole items, and whether that is all of them.
    Items(Vec<Vec<u8>>, bool),
    Section(Section),
}

pub struct Section {
    pub record: &'static Record,
    /// One for each of the record's fields.
    pub parts: Vec<Part>,
    /// Members that the schema does not have, as `"key":value`.
    pub unknown: Vec<Vec<u8>>,
    /// It was read from end to end, so an absent member was never there.
    pub is_whole: bool,
}

impl Section {
    pub fn empty(record: &'static Record) -> Self {
        let parts = record.fields.iter().map(|_| Part::Lost).collect();
        Self { record, parts, unknown: Vec::new(), is_whole: false }
    }

    /// How much of the file's text is in it, with the keys and the punctuation.
    pub fn readable_size(&self) -> usize {
        const ENVELOPE: usize = r#"{"g":1,"v":{}}"#.len();
        const AROUND_KEY: usize = r#""":,"#.len();
        let in_list = |items: &[Vec<u8>]| items.iter().map(|item| readable_size(item) + 1).sum::<usize>();
        let member = |(field, part): (&Field, &Part)| match part {
            Part::Lost => 0,
            Part::Whole(value) => field.key.len() + AROUND_KEY + readable_size(value),
            Part::Items(items, _) => field.key.len() + AROUND_KEY + 1 + in_list(items),
            Part::Section(inner) => field.key.len() + AROUND_KEY + inner.readable_size(),
        };
        ENVELOPE + in_list(&self.unknown) + self.record.fields.iter().zip(&self.parts).map(member).sum::<usize>()
    }
}

pub fn section_of(field: &Field) -> Option<&'static Record> {
    if let Type::Record(id) = field.ty { Some(id.get()).filter(|record| record.domain.is_some()) } else { None }
}
