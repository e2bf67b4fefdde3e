//! A level that worked for its sender must find its files here, however the sender's system spelled their names.

use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, IBM866, WINDOWS_874, WINDOWS_1253, WINDOWS_1254, WINDOWS_1255, WINDOWS_1256};
use unicode_normalization::UnicodeNormalization;

use super::incoming::Files;
use crate::base::{names, platform, text};
use crate::codec::archive::safe_path;
use crate::codec::json::mend::encoding;
use crate::codec::json::{self, Token};

const LONGEST_NAME: usize = 1024;

/// The short texts in some JSON that are not all ASCII.
pub fn words_in(json: &[u8]) -> Vec<String> {
    const MOST: usize = 10_000;
    if json.is_ascii() && memchr::memmem::find(json, b"\\u").is_none() {
        return Vec::new();
    }
    let texts = json::tokens(json).filter(|(token, span)| *token == Token::Text && span.len() < LONGEST_NAME);
    let unusual = texts.map(|(_, span)| &json[span]).filter(|text| !text.is_ascii() || text.contains(&b'\\'));
    unusual
        .filter_map(|text| serde_json::from_slice::<String>(text).ok())
        .filter(|text| !text.is_ascii())
        .take(MOST)
        .collect()
}

/// Windows packs names in the code page of its language, and does not say which. The right one gives names that the
/// documents have too. `packed` is each such file, with the bytes of its name.
pub fn read_legacy_names(files: &mut Files, packed: Vec<(PathBuf, Vec<u8>)>) {
    if packed.is_empty() {
        return;
    }
    let mut mentioned = std::collections::HashSet::new();
    for file in files.values() {
        for word in file.words.iter().cloned().chain(file.uses.iter().map(|path| text::slashed(path))) {
            mentioned.extend(word.split(['/', '\\']).map(stem));
        }
    }
    let decoded = |encoding: &'static Encoding| -> Option<Vec<PathBuf>> {
        let decode = |name: &[u8]| encoding.decode_without_bom_handling_and_without_replacement(name).map(String::from);
        packed.iter().map(|(_, name)| safe_path(decode(name)?.as_bytes())).collect()
    };
    let evidence = |names: &[PathBuf]| {
        let parts = names.iter().flatten().map(|part| stem(&part.to_string_lossy()));
        parts.filter(|part| !part.is_ascii() && mentioned.contains(part)).count()
    };
    let others = [IBM866, WINDOWS_874, WINDOWS_1253, WINDOWS_1254, WINDOWS_1255, WINDOWS_1256];
    let as_read: Vec<_> = packed.iter().map(|(path, _)| path.clone()).collect();
    let readings = encoding::USUAL.into_iter().chain(others).filter_map(decoded);
    let Some(best) = readings.max_by_key(|names| evidence(names)).filter(|best| evidence(best) > evidence(&as_read))
    else {
        return;
    };
    for (old, new) in as_read.iter().zip(best) {
        rename(files, old, new);
    }
}

/// A project names its files without their endings.
fn stem(name: &str) -> String {
    name.split('.').next().unwrap_or(name).nfc().collect()
}

fn rename(files: &mut Files, old: &Path, new: PathBuf) -> bool {
    if files.contains_key(&new) {
        return false;
    }
    let Some(file) = files.remove(old) else { return false };
    files.insert(new, file);
    true
}

/// Gives each file that the level uses the name that it is used by, and says so where that shows.
pub fn respell(files: &mut Files, mut used: Vec<PathBuf>) -> Vec<String> {
    used.extend(files.values().flat_map(|file| file.uses.clone()));
    used.retain(|name| !platform::IS_WINDOWS || names::suits_windows(name));
    used.sort();
    used.dedup();
    // macOS has another Unicode form and Windows ignores case. A code page that we have no table for, or a tool that
    // had none, leaves only the ASCII of a name.
    let spellings: [fn(&Path) -> String; 3] = [|path| names::canonical(path.as_os_str()), blanked, blanked_by_run];
    let mut notes = Vec::new();
    for spelling in spellings {
        let missing: Vec<_> =
            used.iter().filter(|name| !files.contains_key(*name)).map(|name| (spelling(name), name)).collect();
        if missing.is_empty() {
            break;
        }
        let spare: Vec<_> = files
            .keys()
            .filter(|file| used.binary_search(file).is_err())
            .map(|file| (spelling(file), file.clone()))
            .collect();
        for (wanted, name) in &missing {
            let mut fitting = spare.iter().filter(|(own, _)| own == wanted);
            let is_only_one_wanted = missing.iter().filter(|(other, _)| other == wanted).count() == 1;
            if is_only_one_wanted
                && let (Some((_, file)), None) = (fitting.next(), fitting.next())
                && rename(files, file, (*name).clone())
                && !file.to_string_lossy().nfc().eq(name.to_string_lossy().nfc())
            {
                notes.push(format!(
                    "{} comes in as {}, the name that the level uses.",
                    text::slashed(file),
                    text::slashed(name)
                ));
            }
        }
    }
    notes
}

/// A name with `?` for each character that is not ASCII.
fn blanked(path: &Path) -> String {
    text::slashed(path).nfc().map(|c| if c.is_ascii() { c.to_ascii_lowercase() } else { '?' }).collect()
}

/// Likewise, with one `?` for each run of them.
fn blanked_by_run(path: &Path) -> String {
    let mut characters: Vec<_> = blanked(path).chars().collect();
    characters.dedup_by(|a, b| *a == '?' && *b == '?');
    characters.into_iter().collect()
}
