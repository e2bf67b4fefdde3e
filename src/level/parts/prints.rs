//! A document as hashes of its parts: enough to tell how near two are, without holding either.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::usual;
use super::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Print {
    pub content: u64,
    /// Of a thing's id and name, which an edit of it leaves as they are. 0 where it has neither.
    pub looks: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Prints {
    pub parts: Vec<Print>,
    /// No counter is among them, since two sides that add as much have the same.
    pub settings: Vec<Print>,
    /// Equal for equal documents.
    pub whole: u64,
}

impl Print {
    pub fn of(content: u64) -> Self {
        Self { content, looks: 0 }
    }
}

pub fn mixed(one: u64, other: u64) -> u64 {
    xxh3_64_with_seed(&one.to_le_bytes(), other)
}

pub fn keyed(key: &str, hash: u64) -> u64 {
    xxh3_64_with_seed(key.as_bytes(), hash)
}

impl Prints {
    /// Takes in those of a level's file of this name.
    pub fn add(&mut self, file: &str, other: Self) {
        let seed = keyed(file, 0);
        let own = |print: Print| Print {
            content: mixed(print.content, seed),
            looks: if print.looks == 0 { 0 } else { mixed(print.looks, seed) },
        };
        self.parts.extend(other.parts.into_iter().map(own));
        self.settings.extend(other.settings.into_iter().map(own));
        self.whole = self.whole.wrapping_add(mixed(other.whole, seed));
    }

    /// Of a text that is no JSON, line by line.
    pub fn of_text(text: &[u8]) -> Self {
        let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
        let parts = lines.map(|line| Print::of(xxh3_64_with_seed(line, 0))).collect();
        Self { parts, settings: Vec::new(), whole: xxh3_64_with_seed(text, 0) }
    }

    fn add_value(&mut self, value: Value, path: u64, depth: usize) {
        const TOP_LEVELS: usize = 2;
        const TUPLE: usize = 4;
        if value.is_object() {
            for member in value.children().filter(|member| member.is_container() || !usual::is_counter(&member.key())) {
                self.add_value(member, keyed(&member.key(), path), depth + 1);
            }
        } else if holds_things(value) {
            for item in value.children() {
                self.add_thing(item, path);
            }
        } else if value.children().nth(TUPLE).is_some() {
            let cell = |(at, cell): (usize, Value)| Print::of(mixed(cell.meaning(), mixed(at as u64, path)));
            self.parts.extend(value.children().enumerate().map(cell));
        } else {
            let list = if depth <= TOP_LEVELS { &mut self.settings } else { &mut self.parts };
            list.push(Print::of(mixed(value.meaning(), path)));
        }
    }

    fn add_thing(&mut self, thing: Value, path: u64) {
        if !thing.is_object() {
            return self.parts.push(Print::of(mixed(thing.meaning(), path)));
        }
        let mut content = path;
        let mut looks = 0u64;
        for member in thing.children() {
            let key = member.key();
            if holds_things(member) || (member.is_array() && member.bytes().len() > 256) {
                self.add_value(member, keyed(&key, path), usize::MAX / 2);
                continue;
            }
            let field = keyed(&key, member.meaning());
            content = content.wrapping_add(field);
            if matches!(&*key, "id" | "name") {
                looks = looks.wrapping_add(field);
            }
        }
        self.parts.push(Print { content, looks });
    }
}

fn holds_things(value: Value) -> bool {
    let is_thing = |item: Value| item.is_object() || item.children().next().is_some_and(Value::is_object);
    value.is_array() && value.children().next().is_some_and(is_thing)
}

/// Of any JSON.
pub fn of(top: Value) -> Prints {
    let mut prints = Prints { whole: top.meaning(), ..Prints::default() };
    prints.add_value(top, 0, 0);
    prints
}
