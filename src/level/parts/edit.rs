//! What is to change in a document, and making that change in its text. Every other byte stays as it is.

use foldhash::HashMap;

use super::value::Value;
use crate::codec::json;
use crate::codec::json::loose::Dialect;

/// Of one value.
pub enum Edit {
    Keep,
    Replace(Vec<u8>),
    /// `None` removes a member. One that is not there is added.
    Members(Vec<(String, Option<Edit>)>),
    /// The list as it is to be.
    Items(Vec<Item>),
}

pub enum Item {
    /// The one at this position.
    Own(usize, Edit),
    New(Vec<u8>),
}

impl Edit {
    pub fn is_keep(&self) -> bool {
        matches!(self, Self::Keep)
    }

    /// Of the body of a wrapper.
    pub fn inside(self, wrapper: Value, body: Value) -> Self {
        if self.is_keep() {
            return self;
        }
        if wrapper.is_object() {
            return Self::Members(vec![(body.key().into_owned(), Some(self))]);
        }
        let mut edit = Some(self);
        let item = |(position, child): (usize, Value)| {
            Item::Own(position, edit.take_if(|_| child.id == body.id).unwrap_or(Self::Keep))
        };
        Self::Items(wrapper.children().enumerate().map(item).collect())
    }

    /// The value alone, after the edit.
    pub fn result_for(&self, value: Value) -> Vec<u8> {
        let mut writer = Writer { out: Vec::new(), layout: None, dialect: value.index.dialect() };
        writer.value(self, value, value);
        writer.out
    }

    /// The whole text of `spelled`, after the edit. That is the document as it is stored: it may have other spacing
    /// than the `top` that the edit was made for, other keys besides, and none for a default.
    pub fn applied(&self, top: Value, spelled: Value) -> Vec<u8> {
        let text = spelled.index.text();
        let span = spelled.index.span(spelled.id);
        let mut writer = Writer {
            out: Vec::with_capacity(text.len() + 4096),
            layout: Layout::of(spelled),
            dialect: spelled.index.dialect(),
        };
        writer.out.extend_from_slice(&text[..span.start]);
        writer.value(self, top, spelled);
        writer.out.extend_from_slice(&text[span.end..]);
        writer.out
    }
}

/// Of an indented text.
struct Layout {
    newline: &'static [u8],
    step: Vec<u8>,
}

impl Layout {
    fn of(top: Value) -> Option<Self> {
        let gap = gap_before(top.children().next()?);
        let line = gap.iter().rposition(|&byte| byte == b'\n')?;
        Some(Self { newline: if gap.contains(&b'\r') { b"\r\n" } else { b"\n" }, step: gap[line + 1..].to_vec() })
    }
}

/// The spacing before a child and its key.
fn gap_before<'a>(child: Value<'a>) -> &'a [u8] {
    let before = &child.index.text()[..child.index.lead_start(child.id)];
    &before[before.trim_ascii_end().len()..]
}

fn has_lines(bytes: &[u8]) -> bool {
    memchr::memchr(b'\n', bytes).is_some()
}

/// A child of the container that is being written.
enum Child<'e, 'a> {
    Spelled { edit: &'e Edit, value: Value<'a>, spelled: Value<'a> },
    New { key: Option<&'e str>, json: std::borrow::Cow<'e, [u8]> },
}

struct Writer {
    out: Vec<u8>,
    layout: Option<Layout>,
    dialect: Dialect,
}

impl Writer {
    fn value<'a>(&mut self, edit: &Edit, value: Value<'a>, spelled: Value<'a>) {
        match edit {
            Edit::Keep => self.out.extend_from_slice(spelled.bytes()),
            Edit::Replace(json) => self.new_value(json, has_lines(spelled.bytes()) || spelled.bytes().len() <= 4),
            Edit::Members(changes) if spelled.is_object() => self.container(spelled, members(changes, value, spelled)),
            Edit::Items(items) if spelled.is_array() && spelled.children().count() == value.children().count() => {
                let own: Vec<_> = value.children().zip(spelled.children()).collect();
                let children = items.iter().map(|item| match item {
                    Item::Own(at, edit) => Child::Spelled { edit, value: own[*at].0, spelled: own[*at].1 },
                    Item::New(json) => Child::New { key: None, json: json.into() },
                });
                self.container(spelled, children.collect());
            }
            Edit::Items(items) if value.is_null() => {
                let new =
                    items.iter().filter_map(|item| if let Item::New(json) = item { Some(&json[..]) } else { None });
                self.new_value(&[b"[", &new.collect::<Vec<_>>().join(&b',')[..], b"]"].concat(), true);
            }
            // The stored text has another shape here, such as a null that stands for a default.
            _ => self.new_value(&edit.result_for(value), true),
        }
    }

    fn container(&mut self, spelled: Value, children: Vec<Child>) {
        let bytes = spelled.bytes();
        let is_empty = children.is_empty();
        let model = spelled.children().last();
        let (new_gap, last_gap) = match (model, &self.layout) {
            (Some(model), _) => {
                let inside = &bytes[..bytes.len() - 1];
                (gap_before(model).to_vec(), inside[inside.trim_ascii_end().len()..].to_vec())
            }
            (None, Some(Layout { newline, step })) => {
                let own_line = [newline, self.indent()].concat();
                ([&own_line[..], step].concat(), own_line)
            }
            (None, None) => Default::default(),
        };
        let first = spelled.children().next();
        let first_gap = first.map_or(&new_gap[..], gap_before);
        let may_break =
            has_lines(&new_gap) && model.is_none_or(|model| has_lines(model.bytes()) || !model.is_container());
        self.out.push(bytes[0]);
        for (position, child) in children.into_iter().enumerate() {
            if position > 0 {
                self.out.push(b',');
            }
            self.out.extend_from_slice(match &child {
                _ if position == 0 => first_gap,
                Child::Spelled { spelled, .. } if first.is_some_and(|first| first.id != spelled.id) => {
                    gap_before(*spelled)
                }
                _ => &new_gap,
            });
            match child {
                Child::Spelled { edit, value, spelled } => {
                    let Value { index, id } = spelled;
                    self.out.extend_from_slice(&index.text()[index.lead_start(id)..index.span(id).start]);
                    self.value(edit, value, spelled);
                }
                Child::New { key, json } => {
                    if let Some(key) = key {
                        self.out.extend_from_slice(json::quoted(key).as_bytes());
                        self.out.extend_from_slice(if self.layout.is_some() { b": " } else { b":" });
                    }
                    self.new_value(&json, may_break);
                }
            }
        }
        if !is_empty {
            self.out.extend_from_slice(&last_gap);
        }
        self.out.push(bytes[bytes.len() - 1]);
    }

    /// That of the line that is being written.
    fn indent(&self) -> &[u8] {
        let line = &self.out[memchr::memrchr(b'\n', &self.out).map_or(0, |end| end + 1)..];
        &line[..line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()]
    }

    fn new_value(&mut self, json: &[u8], may_break: bool) {
        // Spacing can matter to a game that reads loose JSON, so a line of theirs comes as that game wrote it.
        if self.dialect == Dialect::Loose && !has_lines(json) {
            return self.out.extend_from_slice(json);
        }
        let json = &*json::loose::strict(json);
        let Some(Layout { newline, step }) = self.layout.as_ref().filter(|_| may_break) else {
            return json::minify(json, &mut self.out);
        };
        let indent = self.indent().to_vec();
        for (number, line) in json::indented(json).trim_ascii_end().split(|&byte| byte == b'\n').enumerate() {
            let text = line.trim_ascii_start();
            if number > 0 {
                self.out.extend([newline, &indent[..], &step.repeat((line.len() - text.len()) / 2)].concat());
            }
            self.out.extend_from_slice(text);
        }
    }
}

fn members<'e, 'a>(changes: &'e [(String, Option<Edit>)], value: Value<'a>, spelled: Value<'a>) -> Vec<Child<'e, 'a>> {
    let by_key: HashMap<_, _> = changes.iter().map(|(key, edit)| (key.as_str(), edit.as_ref())).collect();
    // Of two members with one key, the last is the one that counts.
    let changed_in = |object: Value<'a>| -> HashMap<_, _> {
        object.children().map(|member| (member.key(), member)).filter(|(key, _)| by_key.contains_key(&**key)).collect()
    };
    let in_value = changed_in(value);
    let in_spelled = changed_in(spelled);
    let mut children = Vec::new();
    for member in spelled.children() {
        let key = member.key();
        match by_key.get(&*key) {
            Some(None) => {}
            Some(Some(edit)) if in_spelled[&key].id == member.id => {
                children.push(Child::Spelled { edit, value: *in_value.get(&key).unwrap_or(&member), spelled: member });
            }
            _ => children.push(Child::Spelled { edit: &Edit::Keep, value: member, spelled: member }),
        }
    }
    for (key, edit) in changes.iter().filter(|(key, _)| !in_spelled.contains_key(key.as_str())) {
        match (edit, in_value.get(key.as_str())) {
            (Some(Edit::Replace(json)), _) => children.push(Child::New { key: Some(key), json: json.into() }),
            (Some(edit), Some(default)) => {
                children.push(Child::New { key: Some(key), json: edit.result_for(*default).into() });
            }
            _ => {}
        }
    }
    children
}
