//! The layout that `bullet-hero` and `plain` share: a folder with a level file and a metadata file.

use super::{Document, DocumentFile, Role, Site, State};
use crate::codec::{Fault, Format};
use crate::disk::look;

pub const COVERS: [&str; 2] = ["logo.png", "logo.jpg"];

pub(super) fn documents(site: &Site) -> Vec<Document> {
    vec![document(site, Role::Level), document(site, Role::Metadata)]
}

pub fn is_at(site: &Site) -> bool {
    site.names.iter().any(|name| role_of(name.as_ref()).is_some())
}

/// The document that a file of this name stands for.
pub fn role_of(file: &std::path::Path) -> Option<Role> {
    let name = file.file_name()?.to_str()?;
    [Role::Level, Role::Metadata]
        .into_iter()
        .find(|role| classify(name, *role).is_some_and(|(standing, _)| standing != Standing::Conflict))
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
    found.sort_by_key(|((standing, format), _)| (*standing, *format != Format::Json));
    let best = found.first().map(|((standing, _), _)| *standing);
    for ((standing, format), name) in found {
        let mut file = DocumentFile::new(look::inside(&site.path, name), format, standing == Standing::Protected);
        if standing == Standing::Placeholder {
            file.state =
                State::Faulty(Fault::Unavailable("it is a cloud placeholder that has not been downloaded".into()));
        }
        match standing {
            Standing::Conflict => document.conflicts.push(file),
            _ if Some(standing) == best && (standing == Standing::Proper || document.files.is_empty()) => {
                document.files.push(file)
            }
            _ => {}
        }
    }
    document
}

fn classify(name: &str, role: Role) -> Option<(Standing, Format)> {
    let (hidden, name) = name.strip_prefix('.').map_or((false, name), |name| (true, name));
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
            (mark, "") if is_conflict_mark(mark) => Standing::Conflict,
            _ => return None,
        };
        Some((standing, format))
    })
}

/// What sync tools and browsers put between a file's stem and its ending.
fn is_conflict_mark(mark: &str) -> bool {
    let is_number = |text: &str| (1..4).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
    let in_brackets = mark.trim_start().strip_prefix('(').and_then(|mark| mark.strip_suffix(')'));
    let dropbox = in_brackets.is_some_and(|inner| inner.to_lowercase().contains("conflict"));
    let syncthing = mark.starts_with(".sync-conflict-");
    let browser_or_icloud = in_brackets.is_some_and(is_number) || mark.strip_prefix(' ').is_some_and(is_number);
    // OneDrive adds the computer's name, which must not be confused with `level-2` or `level-old`.
    let onedrive = mark.strip_prefix('-').is_some_and(|computer| {
        let is_windows_name = computer.len() > 3
            && computer.starts_with(|c: char| c.is_ascii_uppercase())
            && computer.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'-');
        is_windows_name || ["MacBook", "iMac", "Mac mini", "PC"].iter().any(|word| computer.contains(word))
    });
    dropbox || syncthing || browser_or_icloud || onedrive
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
