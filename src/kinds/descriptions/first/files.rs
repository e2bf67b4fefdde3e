//! Which of a level's files are its documents, and which the game's copies of them.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::base::names;
use crate::base::text;
use crate::codec::json::loose;
use crate::disk::look;

const MOST_FILES: usize = 2000;
const DEEPEST: usize = 4;
/// Of the documents that are parsed, together.
const MOST_BYTES: u64 = 64 << 20;
const USUAL_STEMS: [&str; 8] = ["level", "main", "map", "info", "meta", "metadata", "manifest", "project"];
const COMMON_ENDINGS: [&str; 5] = ["json", "txt", "dat", "data", "cfg"];

pub struct Document {
    pub path: PathBuf,
    pub value: Value,
    pub is_loose: bool,
    /// Any level of the game seems to have a file of this name.
    is_usual: bool,
    size: usize,
}

pub struct Sample {
    /// The level's folder, or the one that its file lies in.
    pub top: PathBuf,
    pub is_one_file: bool,
    /// The one that marks a level comes first.
    pub documents: Vec<Document>,
    pub own_copies: Vec<String>,
}

impl Document {
    fn read(top: &Path, path: &Path, most_bytes: u64) -> Option<Self> {
        let start = look::start_of(&top.join(path), 256).ok()?;
        let start = start.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&start).trim_ascii_start();
        if !matches!(start.first(), Some(b'{' | b'[')) {
            return None;
        }
        let bytes = look::read(&top.join(path), most_bytes).ok()?;
        let text = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&bytes);
        let (value, is_loose) = match serde_json::from_slice(text) {
            Ok(value) => (value, false),
            Err(_) => (serde_json::from_slice(&loose::strict(text)).ok()?, true),
        };
        Some(Self { path: path.to_owned(), value, is_loose, is_usual: false, size: bytes.len() })
    }

    fn lies_at_the_top(&self) -> bool {
        self.path.iter().count() == 1
    }
}

impl Sample {
    pub fn read(level: &Path) -> Result<Self> {
        let mut sample =
            Self { top: level.to_owned(), is_one_file: !level.is_dir(), documents: Vec::new(), own_copies: Vec::new() };
        let refusal = |cause: &str| Err(Error::usage(format!("{} {cause}", level.display())));
        if !level.exists() {
            return refusal("does not exist. Name one level's folder, or its file");
        }
        if sample.is_one_file {
            sample.top.pop();
            sample.documents.extend(Document::read(
                &sample.top,
                level.file_name().unwrap_or_default().as_ref(),
                MOST_BYTES,
            ));
        } else {
            sample.read_folder();
        }
        let neighbours = if sample.is_one_file { Vec::new() } else { neighbours_of(level) };
        for document in sample.documents.iter_mut().filter(|document| document.lies_at_the_top()) {
            let stem = document.path.file_stem().unwrap_or_default().to_ascii_lowercase();
            document.is_usual = USUAL_STEMS.iter().any(|usual| stem == *usual)
                || (!neighbours.is_empty() && neighbours.iter().all(|folder| folder.join(&document.path).is_file()));
        }
        sample.documents.sort_by_key(|one| {
            (!one.lies_at_the_top(), own_ending(&one.path).is_none(), !one.is_usual, std::cmp::Reverse(one.size))
        });
        match sample.documents.first() {
            None => refusal(
                "holds no JSON that reads. A description is for levels that are saved as JSON; name a sound one",
            ),
            Some(main) if !main.lies_at_the_top() => {
                let inner = level.join(main.path.iter().next().unwrap_or_default());
                refusal(&format!("has JSON only in its folders. Name one level, such as {}", inner.display()))
            }
            Some(main) if sample.is_one_file && main.path.extension().is_none() => {
                refusal("has no ending to know it by. Name the folder that it lies in")
            }
            Some(_) => Ok(sample),
        }
    }

    fn read_folder(&mut self) {
        let mut room = MOST_BYTES;
        let mut copies = IndexSet::new();
        let mut walk = walkdir::WalkDir::new(&self.top).min_depth(1).max_depth(DEEPEST).sort_by_file_name().into_iter();
        for _ in 0..MOST_FILES {
            let Some(Ok(entry)) = walk.next() else { break };
            let path = entry.path().strip_prefix(&self.top).unwrap_or(entry.path());
            let name = text::file_name(path).to_lowercase();
            let is_a_copy = is_called_a_copy(&name);
            if entry.file_type().is_dir() {
                if is_a_copy {
                    copies.insert(format!("{}/", glob_of(path)));
                }
                if is_a_copy || name.starts_with('.') {
                    walk.skip_current_dir();
                }
            } else if !name.starts_with('.')
                && let Some(document) = Document::read(&self.top, path, room)
            {
                if !is_a_copy {
                    room -= document.size as u64;
                    self.documents.push(document);
                } else if name.ends_with(".bak") {
                    copies.insert(glob_by_ending(path));
                } else {
                    copies.insert(glob_of(path));
                }
            }
        }
        self.own_copies = copies.into_iter().collect();
    }

    pub fn main(&self) -> &Path {
        &self.documents[0].path
    }

    pub fn own_ending(&self) -> Option<String> {
        own_ending(self.main())
    }

    /// Whether another game's file could match its marker.
    pub fn has_a_common_name(&self) -> bool {
        self.own_ending().is_none()
    }

    /// The file's very name, if that is the game's choice and not the maker's.
    pub fn marker(&self) -> String {
        if !self.is_one_file && self.has_a_common_name() && self.documents[0].is_usual {
            glob_of(self.main())
        } else {
            glob_by_ending(self.main())
        }
    }

    pub fn documents(&self) -> Vec<String> {
        let globs: IndexSet<_> = self.documents.iter().map(|document| self.glob_for(&document.path)).collect();
        globs.into_iter().collect()
    }

    /// A text file that is no JSON would be called broken, so those go by name.
    fn glob_for(&self, path: &Path) -> String {
        let is_other = |name: &std::ffi::OsString| {
            let other = path.with_file_name(name);
            other.extension() == path.extension()
                && !is_called_a_copy(&name.to_string_lossy().to_lowercase())
                && self.documents.iter().all(|document| document.path != other)
        };
        let beside = self.top.join(path).parent().and_then(|folder| look::names_in(folder).ok()).unwrap_or_default();
        if beside.iter().any(is_other) { glob_of(path) } else { glob_by_ending(path) }
    }
}

/// A few of the folders beside `level`.
fn neighbours_of(level: &Path) -> Vec<PathBuf> {
    let Some(parent) = level.parent() else { return Vec::new() };
    let names = look::names_in(parent).unwrap_or_default().into_iter();
    let visible = names.filter(|name| !names::is_hidden(name)).map(|name| parent.join(name));
    visible.filter(|folder| folder != level && folder.is_dir()).take(8).collect()
}

fn is_called_a_copy(name: &str) -> bool {
    let first_word = name.split(|letter: char| !letter.is_alphabetic()).find(|word| !word.is_empty());
    matches!(first_word, Some("backup" | "backups" | "autosave" | "autosaves")) || name.ends_with(".bak")
}

fn own_ending(path: &Path) -> Option<String> {
    let ending = path.extension()?.to_str()?.to_lowercase();
    if COMMON_ENDINGS.contains(&ending.as_str()) { None } else { Some(ending) }
}

/// That matches this path alone.
pub fn glob_of(path: &Path) -> String {
    globset::escape(&text::slashed(path))
}

fn glob_by_ending(path: &Path) -> String {
    let Some(ending) = path.extension() else { return glob_of(path) };
    match path.parent().map(glob_of).filter(|folder| !folder.is_empty()) {
        Some(folder) => format!("{folder}/*.{}", glob_of(ending.as_ref())),
        None => format!("*.{}", glob_of(ending.as_ref())),
    }
}
