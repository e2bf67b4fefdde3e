//! Text that is not UTF-8. Its bytes do not say what it is instead, so the user does.

use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};

use super::{Mended, recoded};
use crate::base::position::Position;
use crate::base::text;
use crate::codec::json::{self, diagnose};

pub use encoding_rs::Encoding;

/// What Windows saves as "ANSI", for the most languages.
pub static USUAL: [&Encoding; 7] = [WINDOWS_1252, WINDOWS_1250, WINDOWS_1251, SHIFT_JIS, GBK, BIG5, EUC_KR];

/// By any of the names that the web knows it by, such as `cp1250` or `latin1`.
pub fn named(name: &str) -> Result<&'static Encoding, String> {
    let usual = || USUAL.map(Encoding::name).join(", ");
    Encoding::for_label_no_replacement(name.as_bytes())
        .filter(|encoding| encoding.is_ascii_compatible() && *encoding != encoding_rs::UTF_8)
        .ok_or_else(|| format!("give the encoding that the file is in, such as {}", usual()))
}

/// Whether it has bytes that UTF-8 cannot, other than by being cut off or UTF-16.
pub fn is_in_doubt(bytes: &[u8]) -> bool {
    diagnose::utf_16(bytes).is_none() && str::from_utf8(bytes).is_err_and(|error| error.error_len().is_some())
}

/// Whether nothing speaks against Windows-1252.
pub fn may_be_western(bytes: &[u8]) -> bool {
    let has_utf_8 = bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii());
    let has_unassigned = bytes.iter().any(|byte| [0x81, 0x8d, 0x8f, 0x90, 0x9d].contains(byte));
    // Western text has accents among plain letters. A whole word of high bytes is another alphabet.
    let has_other_alphabet = bytes.windows(3).any(|run| run.iter().all(|&byte| byte >= 0xc0));
    !has_utf_8 && !has_unassigned && !has_other_alphabet
}

/// `bytes` as UTF-8 and mended, with some of the words that this reading gives. `None` if it gives no JSON.
pub fn mend_as(bytes: &[u8], encoding: &'static Encoding) -> Option<(Mended, String)> {
    let first = str::from_utf8(bytes).err()?.valid_up_to();
    if diagnose::conflict_marker(bytes).is_some() {
        return None;
    }
    let decoded = encoding.decode_without_bom_handling_and_without_replacement(json::without_bom(bytes))?;
    let mut words = Vec::new();
    for word in decoded.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric()).filter(|word| !word.is_ascii()) {
        if words.len() < 1000 && !words.contains(&word) {
            words.push(word);
        }
    }
    let words = text::some_of(&words.iter().map(|word| text::clip(word, 24)).collect::<Vec<_>>(), 8);
    let position = Position::of(bytes, first);
    let name = text::capitalized(encoding.name());
    Some((recoded(&decoded, format!("{position}: saved as UTF-8 instead of {name} ({words})"))?, words))
}
