//! Turning any text into a file name that is safe on every system, and back.

use std::ffi::{OsStr, OsString};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::platform;

pub fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

fn is_forbidden(c: char) -> bool {
    super::text::is_active(c) || r#"/\:*?"<>|"#.contains(c)
}

/// Windows opens a device for these, whatever follows the first dot.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    match stem.strip_prefix("COM").or(stem.strip_prefix("LPT")) {
        Some(number) => number.chars().count() == 1 && "123456789¹²³".contains(number),
        None => ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem),
    }
}

fn is_refused_by_windows(c: char) -> bool {
    c < ' ' || r#"\:*?"<>|"#.contains(c)
}

/// Another name for a file, if Windows would refuse this one or change it.
pub fn stand_in_on_windows(name: &str) -> Option<String> {
    if is_device(name) {
        let marked = format!("_{name}");
        return stand_in_on_windows(&marked).or(Some(marked));
    }
    if !name.contains(is_refused_by_windows) && !name.ends_with(['.', ' ']) {
        return None;
    }
    let is_dropped = |at: usize, c: char| at + 1 == name.len() && matches!(c, '.' | ' ');
    Some(percent_encode(name.as_ref(), |at, c| is_refused_by_windows(c) || is_dropped(at, c)))
}

/// Whether Windows takes each name in a relative path as it is.
pub fn suits_windows(path: &Path) -> bool {
    path.iter().all(|name| stand_in_on_windows(&name.to_string_lossy()).is_none())
}

/// `%XX` for `%`, for bytes that are not UTF-8, and for each character that `needs_escape`.
fn percent_encode(name: &OsStr, needs_escape: impl Fn(usize, char) -> bool) -> String {
    let mut out = String::new();
    let mut offset = 0;
    let escape = |out: &mut String, bytes: &[u8]| {
        for byte in bytes.iter() {
            write!(out, "%{byte:02X}").expect("a String takes any text");
        }
    };
    for chunk in name.as_encoded_bytes().utf8_chunks() {
        for (index, c) in chunk.valid().char_indices() {
            if c == '%' || needs_escape(offset + index, c) {
                escape(&mut out, c.encode_utf8(&mut [0; 4]).as_bytes());
            } else {
                out.push(c);
            }
        }
        escape(&mut out, chunk.invalid());
        offset += chunk.valid().len() + chunk.invalid().len();
    }
    out
}

/// `name` as one visible path component. [`unescape`] gives it back.
pub fn escape(name: &OsStr) -> String {
    let device = is_device(&name.to_string_lossy());
    percent_encode(name, |at, c| {
        let at_an_end = at == 0 || at + 1 == name.len();
        is_forbidden(c) || (at_an_end && matches!(c, '.' | ' ')) || (at == 0 && device)
    })
}

/// `name` as UTF-8 for a JSON record. [`unescape`] gives it back.
pub fn to_text(name: &OsStr) -> String {
    percent_encode(name, |_, _| false)
}

pub fn unescape(text: &str) -> OsString {
    let mut bytes = Vec::new();
    let mut at = 0;
    while let Some(&byte) = text.as_bytes().get(at) {
        let digits = if byte == b'%' { text.get(at + 1..at + 3) } else { None };
        let escaped = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(escaped.unwrap_or(byte));
        at += if escaped.is_some() { 3 } else { 1 };
    }
    platform::name_from_bytes(bytes)
}

/// A readable name for a new folder or a label, with `-` for what a file name cannot hold.
pub fn to_file_name(text: &str) -> String {
    const LONGEST: usize = 120;
    let safe: String = text.chars().map(|c| if is_forbidden(c) { '-' } else { c }).collect();
    let safe = safe[..safe.floor_char_boundary(LONGEST)].trim_matches(['.', ' ']);
    if is_device(safe) { format!("_{safe}") } else { safe.to_owned() }
}

/// The same for names that Windows or macOS takes for one: letter case and Unicode form count for nothing.
pub fn canonical(name: &OsStr) -> String {
    name.to_string_lossy().nfc().flat_map(char::to_lowercase).collect()
}

/// Why some system would refuse a folder of this name, change it, or hide it.
pub fn objection(name: &str) -> Option<String> {
    const LONGEST: usize = 255;
    Some(match name.chars().find(|&c| is_forbidden(c)) {
        _ if name.is_empty() => "it is empty".into(),
        Some(c) => format!("Windows or macOS allows no {c:?} in a name"),
        None if name.starts_with('.') => "a name that starts with a dot is hidden".into(),
        None if name.ends_with(['.', ' ']) || name.starts_with(' ') => {
            "Windows drops a dot or a space at a name's end or start".into()
        }
        None if is_device(name) => "on Windows that is the name of a device".into(),
        None if name.len() > LONGEST => format!("it is longer than {LONGEST} bytes"),
        None => return None,
    })
}

/// The name under which a second version lies beside `path`, in the words that Dropbox uses.
pub fn conflict_copy(path: &Path, time: chrono::NaiveDateTime) -> PathBuf {
    let name = super::text::file_name(path);
    let clear = name.strip_suffix(".gpg").unwrap_or(&name);
    let (stem, ending) = name.split_at(clear.rfind('.').unwrap_or(clear.len()));
    path.with_file_name(format!("{stem} (conflicted copy {}){ending}", time.format("%Y-%m-%d %H-%M-%S")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaping_is_reversible_and_never_leaves_the_folder() {
        for (name, escaped) in [
            ("Étoile 2", "Étoile 2"),
            ("../../x", "%2E.%2F..%2Fx"),
            ("..", "%2E%2E"),
            ("100%2F", "100%252F"),
            ("con.txt", "%63on.txt"),
            ("a\\b\n", "a%5Cb%0A"),
        ] {
            assert_eq!(escape(name.as_ref()), escaped);
            assert_eq!(unescape(escaped), name);
        }
    }

    #[test]
    fn a_name_that_windows_refuses_has_a_stand_in_that_it_takes() {
        for (name, stand_in) in [
            ("what?.png", "what%3F.png"),
            ("c:d", "c%3Ad"),
            ("aux.png", "_aux.png"),
            ("Com².a?", "_Com².a%3F"),
            ("dot.", "dot%2E"),
            (".. ", "..%20"),
        ] {
            assert_eq!(stand_in_on_windows(name).as_deref(), Some(stand_in));
            assert_eq!(stand_in_on_windows(stand_in), None);
        }
        assert!(suits_windows(Path::new(".git/100% com10.é")));
    }

    #[test]
    fn any_text_as_a_name_is_one_visible_component() {
        assert_eq!(to_file_name("../boss: v2?"), "-boss- v2-");
        assert_eq!(to_file_name("NUL"), "_NUL");
        assert_eq!(to_file_name(&"é".repeat(200)).len(), 120);
    }
}
