//! Text for people: safe for a terminal, measured in columns, with sizes and counts spelled out.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Whether a terminal would act on `c` instead of showing it.
pub fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with nothing in it that a terminal would act on.
pub fn inert(text: &str) -> Cow<'_, str> {
    if is_printable_ascii(text) || !text.contains(is_active) {
        return Cow::Borrowed(text);
    }
    let replace = |c| match c {
        '\n' | '\r' | '\t' => ' ',
        c if is_active(c) => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    Cow::Owned(text.chars().map(replace).collect())
}

fn is_printable_ascii(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

pub fn width(text: &str) -> usize {
    if is_printable_ascii(text) { text.len() } else { text.width() }
}

/// Inert `text` in at most `columns` columns, ending in an ellipsis if it was cut.
pub fn clip(text: &str, columns: usize) -> String {
    let text = inert(text);
    if width(&text) <= columns {
        return text.into_owned();
    }
    let mut used = 0;
    let fitting = text.graphemes(true).take_while(|grapheme| {
        used += grapheme.width();
        used < columns
    });
    let mut clipped: String = fitting.collect();
    if columns > 0 {
        clipped.push('…');
    }
    clipped
}

/// Like [`clip`], but keeps the end, which is what tells paths apart.
pub fn clip_start(text: &str, columns: usize) -> String {
    let backwards = |text: &str| text.graphemes(true).rev().collect::<String>();
    backwards(&clip(&backwards(text), columns))
}

/// Inert `text` in exactly `columns` columns.
pub fn fit(text: &str, columns: usize) -> String {
    let mut text = clip(text, columns);
    text.extend(std::iter::repeat_n(' ', columns.saturating_sub(width(&text))));
    text
}

/// Inert `text` broken at spaces into lines of at most `columns` columns.
pub fn wrap(text: &str, columns: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    let mut used = 0;
    for word in inert(text).split_inclusive(' ') {
        let fits_alone = word.trim_end().width() <= columns;
        let pieces = if fits_alone { vec![word] } else { word.graphemes(true).collect() };
        for piece in pieces {
            if used > 0 && used + piece.trim_end().width() > columns {
                lines.push(std::mem::take(&mut line).trim_end().to_owned());
                used = 0;
            }
            line.push_str(piece);
            used += piece.width();
        }
    }
    lines.push(line.trim_end().to_owned());
    lines
}

/// `text` without case or accents, for matching and sorting.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.nfkd().filter(|c| !is_combining_mark(*c)).flat_map(char::to_lowercase).collect()
}

/// "19,341".
pub fn number(amount: usize) -> String {
    let digits = amount.to_string();
    let mut text = String::new();
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// "1 object", "19,341 objects".
pub fn count(amount: usize, noun: &str) -> String {
    let text = number(amount);
    match (amount, noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e']))) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{text} {stem}ies"),
        (_, None) if noun.ends_with('x') => format!("{text} {noun}es"),
        (_, None) => format!("{text} {noun}s"),
    }
}

/// "a, b, c and 4 more".
pub fn some_of(items: &[impl AsRef<str>], most: usize) -> String {
    let shown: Vec<&str> = items.iter().take(most).map(AsRef::as_ref).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

pub fn size(bytes: u64) -> String {
    match bytes {
        ..1_000 => format!("{bytes} B"),
        1_000..999_500 => format!("{:.0} kB", bytes as f64 / 1e3),
        999_500..999_950_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

pub fn capitalized(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().map(|first| first.to_uppercase().chain(chars).collect()).unwrap_or_default()
}

/// `text` with a full stop, and a capital first letter unless it starts with a name, in which case matters.
pub fn sentence(text: &str) -> String {
    let first = text.split([' ', ',', '\'']).next().unwrap_or_default();
    let text = if first.chars().all(char::is_alphabetic) { capitalized(text) } else { text.to_owned() };
    if text.ends_with(['.', '?', '!']) { text } else { text + "." }
}

/// "3:04".
pub fn minutes(seconds: f64) -> String {
    let seconds = seconds.round() as u64;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// `text` as one argument that is safe to paste into a shell.
pub fn shell_word(text: &str) -> String {
    if super::platform::IS_WINDOWS { windows_word(text) } else { posix_word(text) }
}

fn is_plain_word(text: &str, signs: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || signs.contains(c))
}

fn posix_word(text: &str) -> String {
    if is_plain_word(text, "-_./+") { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// For `cmd` and PowerShell alike. Where they disagree it suits PowerShell, which would otherwise run `$(…)`.
fn windows_word(text: &str) -> String {
    if is_plain_word(text, r"-_./+\:") {
        return text.to_owned();
    }
    let mut word = String::from('"');
    for c in text.chars() {
        match c {
            '$' | '`' | '“' | '”' | '„' => word.push('`'),
            '"' => word.push('"'),
            _ => {}
        }
        word.push(c);
    }
    // A single one would escape the closing quote.
    if text.ends_with('\\') {
        word.push('\\');
    }
    word + "\""
}

/// A level's name as a command's argument, which no parser takes for a flag.
pub fn level_word(name: &str) -> String {
    let separator = if name.starts_with('-') { "-- " } else { "" };
    format!("{separator}{}", shell_word(name))
}

/// The last part of `path`.
pub fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()
}

/// A relative path with `/` on every system.
pub fn slashed(path: &Path) -> String {
    let text = path.to_string_lossy();
    if std::path::MAIN_SEPARATOR == '/' { text.into_owned() } else { text.replace(std::path::MAIN_SEPARATOR, "/") }
}

/// The one of `names` that is most like `typed`, unless none is at all.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = fold(typed);
    let scored = names.into_iter().map(|name| (strsim::jaro_winkler(&fold(name), &typed), name));
    scored
        .filter(|(likeness, _)| *likeness > 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))
        .map(|(_, name)| name)
}

/// `path` with `~` for the home folder.
pub fn short_path(path: &Path) -> String {
    match super::platform::home().and_then(|home| path.strip_prefix(home).ok()) {
        Some(rest) => Path::new("~").join(rest).display().to_string(),
        None => path.display().to_string(),
    }
}

/// A path as someone types, pastes or drops it into a field: perhaps in quotes, perhaps with `~`.
pub fn typed_path(typed: &str) -> PathBuf {
    let typed = typed.trim();
    let path = Path::new(
        ['"', '\''].iter().find_map(|quote| typed.strip_prefix(*quote)?.strip_suffix(*quote)).unwrap_or(typed),
    );
    match (path.strip_prefix("~"), super::platform::home()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_direction_overrides_never_pass() {
        assert_eq!(inert("a\x1b[2J\u{9b}b\u{202e}\nc"), "a\u{fffd}[2J\u{fffd}b\u{fffd} c");
    }

    #[test]
    fn wide_and_combining_text_keeps_its_columns() {
        assert_eq!(fit("弾幕弾幕", 6), "弾幕… ");
        assert_eq!(fit("e\u{301}toile", 7), "e\u{301}toile ");
        assert_eq!(clip_start("/home/me/levels", 8), "…/levels");
        assert_eq!(wrap("one two abcdefghij", 7), ["one two", "abcdefg", "hij"]);
    }

    #[test]
    fn a_sentence_leaves_a_leading_name_as_it_is_spelled() {
        assert_eq!(sentence("élan, at last"), "Élan, at last.");
        for text in ["level.json is gone.", "neon-drift is gone.", "volcano: is it gone?"] {
            assert_eq!(sentence(text), text);
        }
    }

    #[test]
    fn counts_and_sizes_read_well() {
        assert_eq!(count(19_341, "object"), "19,341 objects");
        assert_eq!([count(2, "copy"), count(2, "day"), count(2, "fix")], ["2 copies", "2 days", "2 fixes"]);
        assert_eq!([size(999), size(999_600), size(15_700_000)], ["999 B", "1.0 MB", "15.7 MB"]);
    }

    #[test]
    fn a_name_stays_one_shell_word() {
        assert_eq!(level_word("volcano"), "volcano");
        assert_eq!(level_word("--all"), "-- --all");
        assert_eq!(posix_word("it's $(rm x)"), r"'it'\''s $(rm x)'");
        for (text, word) in [
            (r"C:\levels\a", r"C:\levels\a"),
            ("my level & more", r#""my level & more""#),
            ("it's $(rm x)", r#""it's `$(rm x)""#),
            (r#"a" & calc ”"#, r#""a"" & calc `”""#),
            (r"C:\my levels\", r#""C:\my levels\\""#),
        ] {
            assert_eq!(windows_word(text), word);
        }
    }
}
