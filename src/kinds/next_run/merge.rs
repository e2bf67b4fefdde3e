//! Mods laid over each other as the game does it: what comes out, and where they disagree.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::files::{PREVIEW, is_spare, top_folder};
use crate::base::{names, text};
use crate::codec::json::{self, Index, ValueId};
use crate::disk::look::Hash;
use crate::level::Reading;

/// A value that one of the layers gives.
#[derive(Clone, Copy)]
struct Given<'a> {
    layer: usize,
    index: &'a Index,
    value_id: ValueId,
}

/// One place in a document: every value that was given for it, in order.
#[derive(Default)]
struct Node<'a> {
    given: Vec<Given<'a>>,
    /// By key, or by `obj`. Those that a later value has replaced are gone.
    children: IndexMap<String, Node<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Object,
    ByObj,
    Whole,
}

impl Given<'_> {
    fn shape(self) -> Shape {
        let index = self.index;
        let mut items = self.index.children(self.value_id).peekable();
        if index.is_object(self.value_id) {
            Shape::Object
        } else if items.peek().is_some() && items.all(|item| index.string_at(item, "obj").is_some()) {
            Shape::ByObj
        } else {
            Shape::Whole
        }
    }
}

impl<'a> Node<'a> {
    fn add(&mut self, new: Given<'a>) {
        let index = new.index;
        let shape = new.shape();
        if self.given.last().is_some_and(|old| old.shape() != shape) {
            self.children.clear();
        }
        self.given.push(new);
        if shape == Shape::Whole {
            return;
        }
        let mut seen = std::collections::HashMap::<_, usize>::new();
        for value_id in index.children(new.value_id) {
            let key = index.key(value_id).map(String::from).unwrap_or_else(|| {
                // Items with the same `obj` are matched in their order.
                let obj = index.string_at(value_id, "obj").unwrap_or_default();
                match *seen.entry(obj.clone()).and_modify(|count| *count += 1).or_insert(1) {
                    1 => format!("[{obj}]"),
                    count => format!("[{obj} #{count}]"),
                }
            });
            self.children.entry(key).or_default().add(Given { value_id, ..new });
        }
    }

    fn write(&self, out: &mut Vec<u8>) {
        let Some(last) = self.given.last() else { return };
        let [open, close] = match last.shape() {
            Shape::Whole => return out.extend(last.index.value(last.value_id)),
            Shape::Object => *b"{}",
            Shape::ByObj => *b"[]",
        };
        out.push(open);
        for (at, (key, child)) in self.children.iter().enumerate() {
            if at > 0 {
                out.push(b',');
            }
            if open == b'{' {
                out.extend(json::quoted(key).bytes().chain([b':']));
            }
            child.write(out);
        }
        out.push(close);
    }

    /// Each place at or below this one that holds a value and no others.
    fn fields(&self, place: &str, visit: &mut impl FnMut(&str, &[Given<'a>])) {
        if self.children.is_empty() {
            visit(place, &self.given);
        }
        for (key, child) in &self.children {
            child.fields(&below(place, key), visit);
        }
    }

    fn visit(&self, place: &str, visit: &mut impl FnMut(&str, &[Given<'a>])) {
        if self.given.len() > 1 {
            visit(place, &self.given);
            for (key, child) in &self.children {
                child.visit(&below(place, key), visit);
            }
        }
    }
}

fn below(place: &str, key: &str) -> String {
    format!("{place}{}{key}", if place.is_empty() || key.starts_with('[') { "" } else { "." })
}

struct File<'a> {
    /// As the first layer spells it.
    path: &'a Path,
    /// Each layer that has it, with the file's whole path.
    sources: Vec<(usize, PathBuf)>,
    fields: Node<'a>,
}

pub struct Merge<'a> {
    files: IndexMap<String, File<'a>>,
}

pub enum Merged {
    Copy(PathBuf),
    Json(Vec<u8>),
}

/// A field, or with none a whole file, and what each layer sets it to.
#[derive(Clone, Debug)]
pub struct Setters {
    pub file: String,
    pub field: Option<String>,
    /// Each layer and its value, in order: the last wins.
    pub values: Vec<(usize, String)>,
}

impl<'a> Merge<'a> {
    /// `layers` are in load order. A file that does not load is not merged.
    pub fn of(layers: impl IntoIterator<Item = &'a Reading>) -> Self {
        let mut files = IndexMap::new();
        for (layer, own) in layers.into_iter().enumerate() {
            let others = own
                .others
                .iter()
                .map(|other| other.path.as_path())
                .filter(|path| !is_spare(path) && !path.as_os_str().eq_ignore_ascii_case(PREVIEW));
            for (path, index) in own.data().filter(|(_, index)| index.is_some()).chain(others.map(|path| (path, None)))
            {
                let file = files.entry(names::canonical(path.as_os_str())).or_insert_with(|| File {
                    path,
                    sources: Vec::new(),
                    fields: Node::default(),
                });
                file.sources.push((layer, own.path.join(path)));
                if let Some(index) = index {
                    file.fields.add(Given { layer, index, value_id: Index::TOP });
                }
            }
        }
        Self { files }
    }

    /// A file that only one layer has stays as it is, byte for byte.
    pub fn files(&self) -> impl Iterator<Item = (&'a Path, Merged)> {
        self.files.values().map(|file| match &file.sources[..] {
            [.., (_, last)] if file.fields.given.len() < 2 => (file.path, Merged::Copy(last.clone())),
            _ => {
                let mut compact = Vec::new();
                file.fields.write(&mut compact);
                (file.path, Merged::Json(json::indented(&compact)))
            }
        })
    }

    /// The places where layers have lists of objects, for which the guide gives no rule; and whether they were matched by `obj`.
    pub fn guesses(&self) -> Vec<(String, bool)> {
        let mut guesses = Vec::new();
        for file in self.files.values() {
            file.fields.visit("", &mut |place, given| {
                let has_objects = |one: &Given| {
                    one.index.is_array(one.value_id)
                        && one.index.children(one.value_id).any(|item| one.index.is_object(item))
                };
                if given.iter().all(has_objects) {
                    guesses.push((
                        format!("{}: {place}", text::slashed(file.path)),
                        given.iter().all(|one| one.shape() == Shape::ByObj),
                    ));
                }
            });
        }
        guesses
    }

    fn entity_files(&self) -> impl Iterator<Item = &File<'a>> {
        self.files.values().filter(|file| top_folder(file.path) == "data")
    }

    /// The names of all entities and lists, sorted.
    pub fn entities(&self) -> Vec<&str> {
        let names: BTreeSet<_> =
            self.entity_files().flat_map(|file| file.fields.children.keys()).map(String::as_str).collect();
        names.into_iter().collect()
    }

    /// Every field of an entity, whether layers disagree on it or not.
    pub fn fields_of(&self, entity: &str) -> Vec<Setters> {
        let mut fields = Vec::new();
        for file in self.entity_files() {
            let Some(node) = file.fields.children.get(entity) else { continue };
            node.fields("", &mut |place, given| {
                let values = given.iter().map(|one| (one.layer, one.index.shown(one.value_id))).collect();
                fields.push(Setters { file: text::slashed(file.path), field: Some(place.to_owned()), values });
            });
        }
        fields
    }

    pub fn conflicts(&self) -> Vec<Setters> {
        let mut conflicts = Vec::new();
        for file in self.files.values().filter(|file| file.sources.len() > 1) {
            let mut add = |field, values| conflicts.push(Setters { file: text::slashed(file.path), field, values });
            let hash = |(_, path): &(usize, PathBuf)| Hash::of_file(path).ok();
            if file.fields.given.is_empty()
                && file.sources.iter().map(hash).collect::<std::collections::HashSet<_>>().len() > 1
            {
                add(
                    None,
                    file.sources
                        .iter()
                        .map(|(layer, path)| (*layer, text::size(path.metadata().map_or(0, |file| file.len()))))
                        .collect(),
                );
            }
            file.fields.visit("", &mut |place, given| {
                let agree = |a: &Given, b: &Given| {
                    a.layer == b.layer
                        || (a.shape() == b.shape()
                            && (a.shape() != Shape::Whole
                                || a.index.meaning(a.value_id) == b.index.meaning(b.value_id)))
                };
                if !given.windows(2).all(|pair| agree(&pair[0], &pair[1])) {
                    add(
                        Some(place.to_owned()),
                        given.iter().map(|one| (one.layer, one.index.shown(one.value_id))).collect(),
                    );
                }
            });
        }
        conflicts
    }
}
