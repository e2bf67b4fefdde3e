//! A level's texts as a filter and a sort compare them.

use crate::base::text::fold;
use crate::level::Card;

/// A level's texts without case or accents.
#[derive(Clone, Debug)]
pub struct Words {
    pub name: String,
    /// Its last name.
    pub folder: String,
    /// The folders that it lies in, with a slash before and after each.
    pub place: String,
    pub folder_is_id: bool,
    pub authors: Vec<String>,
    pub tags: Vec<String>,
}

impl Words {
    pub(super) fn of(name: &str, folder: &str, card: &Card) -> Self {
        let (place, folder) = folder.rsplit_once('/').unwrap_or(("", folder));
        let all = |texts: &[String]| texts.iter().map(|text| fold(text)).collect();
        Self {
            name: fold(name),
            folder: fold(folder),
            place: if place.is_empty() { String::new() } else { format!("/{}/", fold(place)) },
            folder_is_id: uuid::Uuid::try_parse(folder).is_ok(),
            authors: all(&card.authors),
            tags: all(&card.tags),
        }
    }
}
