//! What a copy of a level is called.

use crate::base::text;
use crate::level::{Kind, LevelId};
use crate::library::{Level, Library};

pub fn is_named_after_its_id(level: &Level) -> bool {
    level.id.is_some() && level.kind().id_of_folder(&level.last_name()) == level.id
}

/// Where most levels of its kind lie in folders named after their ids, the copy's is too, and is spelled as theirs.
pub fn folder_by_id(neighbours: &Library, kind: &Kind, id: &LevelId) -> Option<String> {
    let alike = neighbours.levels.iter().filter(|other| other.kind() == kind);
    let (by_id, others): (Vec<_>, Vec<_>) = alike.partition(|other| is_named_after_its_id(other));
    if by_id.len() <= others.len() {
        return None;
    }
    let guid = id.guid()?;
    Some(if by_id[0].last_name().contains('-') { guid.to_string() } else { guid.simple().to_string() })
}

/// A copy never takes a word by which its original is found.
pub fn is_called(level: &Level, word: &str) -> bool {
    [level.name(), level.last_name()].iter().any(|own| text::fold(own) == text::fold(word))
}

/// "Name (copy)", then "Name (copy 2)", for the `remark` "copy".
pub fn free_title(library: &Library, original: &str, remark: &str) -> String {
    let numbered = (2..).map(|number| format!("{original} ({remark} {number})"));
    let mut names = std::iter::once(format!("{original} ({remark})")).chain(numbered);
    names.find(|name| !library.levels.iter().any(|level| is_called(level, name))).expect("the numbers never run out")
}
/// Whether a copy gets another title, with nobody asking for one.
pub fn is_retitled(kind: &Kind, title: &str) -> bool {
    kind.has_defaults() || (!title.is_empty() && kind.note_on_rewriting().is_none())
}
