//! The shape of the code: imports point down, no files form a circle, and a kind is named only where it may be.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::support::*;

const LAYERS: [&str; 14] = [
    "cli", "tui", "session", "present", "games", "ops", "query", "library", "history", "kinds", "level", "codec",
    "disk", "base",
];

/// The files of a recursive reader, which have to call each other.
const RECURSIVE_READERS: [&[&str]; 1] = [&[
    "kinds/bullet_hero/codec/from_json/reader",
    "kinds/bullet_hero/codec/from_json/records",
    "kinds/bullet_hero/codec/from_json/values",
]];

/// A module, or an item in one, as its segments.
type ItemPath = Vec<String>;

#[derive(Default)]
struct Module {
    /// Each name that a `use` brings in.
    imports: BTreeMap<String, ItemPath>,
    /// Every path that it imports or spells out, apart from what it only exports again.
    mentions: Vec<ItemPath>,
    /// Its names and texts, without comments, in lower case and with only letters.
    words: Vec<String>,
}

impl Module {
    fn read(&mut self, source: TokenStream) {
        let tokens: Vec<_> = source.into_iter().collect();
        let mut rest = &tokens[..];
        while let [first, after @ ..] = rest {
            rest = match (first, after) {
                (TokenTree::Punct(mark), [.., _]) if mark.as_char() == '#' => after_attribute(after),
                (TokenTree::Ident(word), [TokenTree::Ident(name), _, rest @ ..])
                    if word == "mod" && name == "tests" =>
                {
                    rest
                }
                (TokenTree::Ident(word), [TokenTree::Ident(next), tree @ ..]) if word == "pub" && next == "use" => {
                    self.import(tree, &[], false)
                }
                (TokenTree::Ident(word), tree) if word == "use" => self.import(tree, &[], true),
                (TokenTree::Ident(_), _) => {
                    let (path, rest) = path_at(rest);
                    self.words.extend(path.iter().map(|name| letters(name)));
                    self.mentions.push(path);
                    rest
                }
                (TokenTree::Group(group), _) => {
                    self.read(group.stream());
                    after
                }
                (other, _) => {
                    self.words.push(letters(&other.to_string()));
                    after
                }
            };
        }
    }

    /// Reads one tree of a `use`, and gives what follows it.
    fn import<'a>(&mut self, tree: &'a [TokenTree], prefix: &[String], is_mention: bool) -> &'a [TokenTree] {
        let (own, rest) = path_at(tree);
        let mut path = [prefix, &own].concat();
        if let [TokenTree::Group(group), rest @ ..] = rest {
            let inner: Vec<_> = group.stream().into_iter().collect();
            for branch in inner.split(|token| token.to_string() == ",").filter(|branch| !branch.is_empty()) {
                self.import(branch, &path, is_mention);
            }
            return rest;
        }
        path.pop_if(|last| last == "self");
        let name = match rest {
            [word, alias, ..] if word.to_string() == "as" => Some(alias.to_string()),
            _ => path.last().cloned(),
        };
        self.imports.extend(name.map(|name| (name, path.clone())));
        if is_mention {
            self.mentions.push(path);
        }
        rest
    }
}

fn after_attribute(tokens: &[TokenTree]) -> &[TokenTree] {
    let is_brackets =
        |token: &TokenTree| matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket);
    tokens.iter().take(2).position(is_brackets).map_or(tokens, |at| &tokens[at + 1..])
}

fn letters(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_lowercase()
}

/// The `a::b::c` that `tokens` begin with, and the rest.
fn path_at(mut tokens: &[TokenTree]) -> (ItemPath, &[TokenTree]) {
    let mut path = Vec::new();
    while let [TokenTree::Ident(name), rest @ ..] = tokens {
        path.push(name.to_string());
        match rest {
            [a, b, rest @ ..] if a.to_string() == ":" && b.to_string() == ":" => tokens = rest,
            _ => return (path, rest),
        }
    }
    (path, tokens)
}

/// Each module by its path from `src`, such as `ops/repair/search`.
struct Crate(BTreeMap<String, Module>);

impl Crate {
    fn of<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut modules = BTreeMap::from([(String::new(), Module::default())]);
        for (file, source) in files {
            let name = file.trim_end_matches(".rs").trim_end_matches("/mod");
            modules.entry(name.to_owned()).or_default().read(source.parse().unwrap());
        }
        Self(modules)
    }

    /// The module that defines the item at `path`, as `from` spells it. `None` for another crate's, or a whole module.
    fn home_of(&self, from: &str, path: &[String]) -> Option<String> {
        let (first, rest) = path.split_first()?;
        let child = if from.is_empty() { first.clone() } else { format!("{from}/{first}") };
        match (first.as_str(), self.0[from].imports.get(first)) {
            ("crate", _) => self.home_of("", rest),
            ("self", _) => self.home_of(from, rest),
            ("super", _) => self.home_of(from.rsplit_once('/').map_or("", |(parent, _)| parent), rest),
            _ if self.0.contains_key(&child) && !rest.is_empty() => self.home_of(&child, rest),
            (_, Some(import)) if import[0] != *first || import.len() > 1 && self.0.contains_key(&child) => {
                self.home_of(from, &[import, rest].concat())
            }
            _ if self.0.contains_key(&child) => None,
            _ => Some(from.to_owned()),
        }
    }

    fn imports(&self) -> BTreeMap<&str, BTreeSet<String>> {
        let mut imports = BTreeMap::new();
        for (name, module) in &self.0 {
            let homes = module.mentions.iter().filter_map(|path| self.home_of(name, path));
            imports.insert(name.as_str(), homes.filter(|home| home != name && !home.is_empty()).collect());
        }
        imports
    }

    fn upward_imports(&self) -> Vec<String> {
        let mut found = Vec::new();
        for (from, homes) in self.imports() {
            found.extend(homes.iter().filter(|to| depth(to) < depth(from)).map(|to| format!("{from} imports {to}")));
        }
        found
    }

    /// Each group of files that reach each other.
    fn circles(&self) -> BTreeSet<Vec<&str>> {
        let imports = self.imports();
        let reach = |start: &str| {
            let mut reached = BTreeSet::new();
            let mut pending: Vec<_> = imports[start].iter().collect();
            while let Some(next) = pending.pop() {
                if reached.insert(next.as_str()) {
                    pending.extend(&imports[next.as_str()]);
                }
            }
            reached
        };
        let reached: BTreeMap<_, _> = imports.keys().map(|&name| (name, reach(name))).collect();
        let circle_of = |name: &str| {
            imports
                .keys()
                .copied()
                .filter(|other| reached[name].contains(other) && reached[other].contains(name))
                .collect::<Vec<_>>()
        };
        imports.keys().map(|name| circle_of(name)).filter(|circle| !circle.is_empty()).collect()
    }

    /// From `ops` down, only the registry imports a kind. Below the registry, none is even named.
    fn kinds_out_of_place(&self) -> Vec<String> {
        let kind_of = |module: &str| {
            let kind = module.strip_prefix("kinds/")?.split('/').next()?;
            self.0.keys().any(|other| other.starts_with(&format!("kinds/{kind}/"))).then(|| kind.to_owned())
        };
        // "Plain" is also the word for JSON with no schema, and for its blob.
        let names: BTreeSet<_> =
            self.0.keys().filter_map(|module| kind_of(module)).filter(|kind| kind != "plain").collect();
        let mut found = Vec::new();
        for (from, homes) in self.imports() {
            if depth(from) >= depth("ops") && from != "kinds/registry" {
                let foreign = homes.iter().filter(|to| kind_of(to).is_some() && kind_of(to) != kind_of(from));
                found.extend(foreign.map(|to| format!("{from} imports {to}")));
            }
            if depth(from) > depth("kinds") {
                let is_named = |kind: &&String| self.0[from].words.iter().any(|word| word.contains(&letters(kind)));
                found.extend(names.iter().filter(is_named).map(|kind| format!("{from} names {kind}")));
            }
        }
        found
    }
}

fn depth(module: &str) -> usize {
    let top = module.split('/').next().unwrap();
    if top.is_empty() { 0 } else { LAYERS.iter().position(|layer| *layer == top).expect("every folder is a layer") }
}

fn levelkeep() -> Crate {
    let files = contents(&in_project("src"));
    let is_code = |file: &str| file.contains('/') && file.ends_with(".rs") && !file.contains("tests");
    let code = files.iter().filter(|(file, _)| is_code(file));
    Crate::of(code.map(|(file, bytes)| (file.as_str(), str::from_utf8(bytes.as_ref().unwrap()).unwrap())))
}

#[test]
fn imports_point_down() {
    assert_eq!(levelkeep().upward_imports(), [""; 0]);
}

#[test]
fn no_files_import_each_other() {
    let code = levelkeep();
    assert_eq!(Vec::from_iter(code.circles()), RECURSIVE_READERS);
}

#[test]
fn no_kind_is_named_below_the_registry() {
    assert_eq!(levelkeep().kinds_out_of_place(), [""; 0]);
}

#[test]
fn each_breach_is_found_through_exports_and_inside_macros() {
    let code = Crate::of([
        ("ops/mod.rs", "mod a; mod b; pub use b::{B, make as new_b};"),
        ("ops/a.rs", "use super::B; pub struct A(B);"),
        (
            "ops/b.rs",
            "use crate::kinds::{self, x}; pub struct B; fn make() { dbg!(super::a::A, kinds::tile_map::TILE); }",
        ),
        ("kinds/mod.rs", "pub mod tile_map;"),
        ("kinds/tile_map/mod.rs", "mod model; pub const TILE: u8 = 0;"),
        ("kinds/tile_map/model.rs", ""),
        ("level/mod.rs", "/// Not a tile map.\nfn f() { crate::ops::new_b() }"),
        ("disk/mod.rs", r#"const NAME: &str = "Tile-Map";"#),
    ]);
    assert_eq!(code.upward_imports(), ["level imports ops/b"]);
    assert_eq!(Vec::from_iter(code.circles()), [["ops/a", "ops/b"]]);
    assert_eq!(code.kinds_out_of_place(), ["disk names tile_map", "ops/b imports kinds/tile_map"]);
}
