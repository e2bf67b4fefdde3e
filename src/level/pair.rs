//! The layout of a level that is a folder with a level file and a metadata file.

use super::{Document, DocumentFile, Role, Site, State, conflict};
use crate::codec::{Fault, Format};
use crate::disk::look;

pub const COVERS: [&str; 2] = ["logo.png", "logo.jpg"];

pub fn documents(site: &Site) -> Vec<Document> {
    vec![document(site, Role::Level), document(site, Role::Metadata)]
}

pub fn is_at(site: &Site) -> bool {
    site.names.iter().any(|name| role_of(name.as_ref()).is_some())
}

pub fn has(site: &Site, role: Role) -> bool {
    site.names.iter().any(|name| role_of(name.as_ref()) == Some(role))
}

pub fn is_whole_at(site: &Site) -> bool {
    has(site, Role::Level) && has(site, Role::Metadata)
}

/// Many programs write a `level.json`, so one with no metadata beside it may be of any kind.
pub const LEVEL_FILE: &str = "level.json";

pub fn lone_level_file(site: &Site) -> Option<std::path::PathBuf> {
    if has(site, Role::Metadata) {
        return None;
    }
    site.names.iter().find(|name| name.eq_ignore_ascii_case(LEVEL_FILE)).map(|name| site.path.join(name))
}

/// The document that a file of this name stands for.
pub fn role_of(file: &std::path::Path) -> Option<Role> {
    let name = file.file_name()?.to_str()?;
    [Role::Level, Role::Metadata]
        .into_iter()
        .find(|role| classify(name, *role).is_some_and(|(standing, _)| standing != Standing::Conflict))
}

/// Whether a file of this name is a document, or a second copy of one.
pub fn is_any_copy(name: &str) -> bool {
    [Role::Level, Role::Metadata].into_iter().any(|role| classify(name, role).is_some())
}

/// What a file's name makes it. Earlier ones take precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Proper,
    Protected,
    /// iCloud's stand-in for a file that is not downloaded.
    Placeholder,
    Misnamed,
    Conflict,
}

fn document(site: &Site, role: Role) -> Document {
    let stem = role.name();
    let homes = Format::ALL.map(|format| (format, look::inside(&site.path, [stem, ".", format.extension()].concat())));
    let mut document =
        Document { role, within: None, homes: homes.into(), files: Vec::with_capacity(1), conflicts: Vec::new() };
    let mut found: Vec<_> =
        site.names.iter().filter_map(|name| Some((classify(name.to_str()?, role)?, name))).collect();
    // The game reads the first of `.json`, `.json.gpg`, `.blob` and `.blob.gpg`.
    let rank = |standing| if standing == Standing::Protected { Standing::Proper } else { standing };
    found.sort_by_key(|((standing, format), _)| (rank(*standing), *format != Format::Json, *standing));
    let best = found.first().map(|((standing, _), _)| rank(*standing));
    for ((standing, format), name) in found {
        let mut file = DocumentFile::new(look::inside(&site.path, name), format, standing == Standing::Protected);
        if standing == Standing::Conflict {
            file = DocumentFile::by_ending(&file.path);
        }
        if standing == Standing::Placeholder {
            file.state =
                State::Faulty(Fault::Unavailable("it is a cloud placeholder that has not been downloaded".into()));
        }
        match standing {
            Standing::Conflict => document.conflicts.push(file),
            _ if Some(rank(standing)) == best && (best == Some(Standing::Proper) || document.files.is_empty()) => {
                document.files.push(file)
            }
            _ => {}
        }
    }
    document
}

fn classify(name: &str, role: Role) -> Option<(Standing, Format)> {
    let hidden = name.starts_with('.');
    let name = name.strip_prefix('.').unwrap_or(name);
    let (stem, rest) =
        name.split_at_checked(role.name().len()).filter(|(stem, _)| stem.eq_ignore_ascii_case(role.name()))?;
    let is_proper =
        |format: &Format| !hidden && stem == role.name() && rest.strip_prefix('.') == Some(format.extension());
    if let Some(format) = Format::ALL.into_iter().find(is_proper) {
        return Some((Standing::Proper, format));
    }
    Format::ALL.into_iter().find_map(|format| {
        let lower = rest.to_ascii_lowercase();
        let at = lower.find(&[".", format.extension()].concat())?;

        let standing = match (&rest[..at], &lower[at + 1 + format.extension().len()..]) {
            ("", ".icloud") if hidden => Standing::Placeholder,
            _ if hidden => return None,

            ("", ".gpg") if role == Role::Level => Standing::Protected,
            ("" | " ", "" | ".txt" | ".json" | ".blob") => Standing::Misnamed,
            (mark, "" | ".gpg") if conflict::mark(mark).is_some() => Standing::Conflict,
            _ => return None,
        };
        Some((standing, format))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_told_apart() {
        let all_are = |standing, names: &[&str]| {
            for name in names {
                assert!(classify(name, Role::Level).map(|(standing, _)| standing) == standing, "{name}");
            }
        };
        all_are(Some(Standing::Proper), &["level.json", "level.blob"]);
        all_are(Some(Standing::Misnamed), &["Level.JSON", "level.json.txt", "level.json.json", "LEVEL.blob"]);
        all_are(
            Some(Standing::Conflict),
            &[
                "level (laptop's conflicted copy 2026-01-10).json",
                "level.sync-conflict-20260110-120000-ABCDEFG.blob",
                "level-DESKTOP-4F2K9A1.json",
                "level (1).json",
                "level(2).json",
                "level 2.json",
            ],
        );
        all_are(
            None,
            &[
                "level.json.bak",
                "level.json.bak.2",
                "level-2.json",
                "level-old.json",
                "levels.json",
                "._level.json",
                "levé",
            ],
        );
    }
}
