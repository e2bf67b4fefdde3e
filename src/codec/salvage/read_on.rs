//! Reading damaged JSON to its end with no schema, and keeping what is whole.
//!
//! A bad value costs only the thing that it is in. A hole, where brackets and quotes may be gone too, is harder: what
//! follows it is kept only where its shape, or the brackets from there to the end, show that it belongs.

use std::ops::Range;

use serde::de::IgnoredAny;

use crate::base::position::Position;
use crate::base::text::count;
use crate::codec::json::{self, Bracket, Token};

/// Each takes a pass over the rest of the file.
const MOST_HOLES: usize = 100;
/// More than the few values that belong together, like the x and y of a point.
const MANY: usize = 5;

pub struct Rescued {
    pub json: Vec<u8>,
    /// Where each piece of damage starts, apart from a cut at the end.
    damage: Vec<usize>,
    /// Where reading stopped short of the document's end.
    stopped: Option<usize>,
    /// Its structure was broken, and not only a value.
    pub has_holes: bool,
}

impl Rescued {
    pub fn losses(&self, text: &[u8]) -> Vec<String> {
        let mut losses = Vec::new();
        if let Some(first) = self.damage.first() {
            let from = if self.damage.len() == 1 { "at" } else { "the first at" };
            losses.push(format!(
                "{} ({from} {})",
                count(self.damage.len(), "damaged part"),
                Position::of(text, *first)
            ));
        }
        if let Some(stopped) = self.stopped {
            losses.push(format!("the rest of the file from {}", Position::of(text, stopped)));
        }
        losses
    }
}

/// A container that is known to have damage in it.
struct Frame {
    bracket: Bracket,
    /// Its own, in its parent.
    key: Option<Range<usize>>,
    /// The children that are kept, with commas between them.
    body: Vec<u8>,
    children: usize,
    /// Containers among them, and among theirs if those are damaged.
    things: usize,
    /// The keys of its last whole child, if that is an object.
    shape: Option<Vec<u8>>,
}

impl Frame {
    fn new(bracket: Bracket, key: Option<Range<usize>>) -> Self {
        Self { bracket, key, body: Vec::new(), children: 0, things: 0, shape: None }
    }

    fn add(&mut self, key: Option<&[u8]>, value: &[u8]) {
        if self.children > 0 {
            self.body.push(b',');
        }
        if let Some(key) = key {
            self.body.extend(key.iter().chain(b":"));
        }
        self.body.extend(value);
        self.children += 1;
    }

    fn json(&self) -> Vec<u8> {
        let [open, close] = if self.bracket == Bracket::Object { *b"{}" } else { *b"[]" };
        [&[open], &self.body[..], &[close]].concat()
    }
}

/// The whole value that `text` starts with. A number that runs to the end may have had more digits.
fn whole_value(text: &[u8]) -> Option<&[u8]> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let (value, rest) = text.split_at(values.byte_offset());
    let is_closed = matches!(value.last(), Some(b'"' | b'}' | b']'));
    (str::from_utf8(value).is_ok() && (is_closed || !rest.is_empty())).then_some(value)
}

fn shape_of(value: &[u8]) -> Option<Vec<u8>> {
    let keys = json::children(value).into_iter().map(|child| Some(&value[child.key?]));
    keys.collect::<Option<Vec<_>>>().map(|keys| keys.concat()).filter(|shape| !shape.is_empty())
}

struct Reader<'a> {
    text: &'a [u8],
    at: usize,
    /// Outermost first, and never none.
    frames: Vec<Frame>,
    damage: Vec<usize>,
}

enum Step {
    GoesOn,
    Hole,
    CutOff,
    Done,
}

/// `None` if nothing in it is whole.
pub fn read_on(text: &[u8]) -> Option<Rescued> {
    let (Token::Open(bracket), span) = json::tokens(text).next()? else { return None };
    let mut reader = Reader { text, at: span.end, frames: vec![Frame::new(bracket, None)], damage: Vec::new() };
    let mut holes = 0;
    let stopped = loop {
        let start = reader.at;
        match reader.step() {
            Step::GoesOn => {}
            Step::Done => break Some(reader.at).filter(|end| super::readable_size(&text[*end..]) > 0),
            Step::CutOff => break Some(start),
            Step::Hole => {
                holes += 1;
                if holes > MOST_HOLES || !reader.find_way_back(start) {
                    break Some(start);
                }
                reader.damage.push(start);
            }
        }
    };
    reader.close_down_to(1);
    let top = &reader.frames[0];
    if top.children == 0 {
        return None;
    }
    Some(Rescued { json: top.json(), damage: reader.damage, stopped, has_holes: holes > 0 })
}

impl Reader<'_> {
    fn token_at(&self, at: usize) -> Option<(Token, Range<usize>)> {
        json::tokens(&self.text[at..]).next().map(|(token, span)| (token, at + span.start..at + span.end))
    }

    /// For the child of a `bracket` at `at`: its key, and where its value starts.
    fn child_at(&self, bracket: Bracket, at: usize) -> Result<(Option<Range<usize>>, usize), Step> {
        let next = |at| self.token_at(at).ok_or(Step::CutOff);
        let (token, first) = next(at)?;
        if bracket == Bracket::Array {
            return Ok((None, first.start));
        }
        if token != Token::Text || whole_value(&self.text[first.clone()]).is_none() {
            return Err(Step::Hole);
        }
        match next(first.end)? {
            (Token::Colon, colon) => Ok((Some(first), next(colon.end)?.1.start)),
            _ => Err(Step::Hole),
        }
    }

    /// Whether a value can end at `at`.
    fn ends_value(&self, at: usize) -> bool {
        let rest = &self.text[at..];
        let after = rest.trim_ascii_start();
        let starts_line = rest[..rest.len() - after.len()].contains(&b'\n');
        starts_line || matches!(after.first(), None | Some(b',' | b'}' | b']'))
    }

    fn step(&mut self) -> Step {
        let text = self.text;
        let bracket = self.frames[self.frames.len() - 1].bracket;
        let Some((token, span)) = self.token_at(self.at) else { return Step::CutOff };
        match token {
            Token::Comma => {
                self.at = span.end;
                return Step::GoesOn;
            }
            Token::Close(own) if own == bracket => {
                self.at = span.end;
                if self.frames.len() == 1 {
                    return Step::Done;
                }
                self.close_down_to(self.frames.len() - 1);
                return Step::GoesOn;
            }
            _ => {}
        }
        let (key, start) = match self.child_at(bracket, self.at) {
            Ok(child) => child,
            Err(step) => return step,
        };
        let is_container = matches!(text[start], b'{' | b'[');
        if let Some(value) = whole_value(&text[start..])
            && (is_container || self.ends_value(start + value.len()))
        {
            let frame = self.frames.last_mut().expect("the top is never closed");
            frame.add(key.map(|key| &text[key]), value);
            if is_container {
                frame.things += 1;
                frame.shape = shape_of(value);
            }
            self.at = start + value.len();
            return Step::GoesOn;
        }
        match self.token_at(start) {
            Some((Token::Open(inner), span)) if self.frames.len() < json::DEPTH_LIMIT => {
                self.frames.push(Frame::new(inner, key));
                self.at = span.end;
                Step::GoesOn
            }
            Some((Token::Word, span)) if span.end == text.len() && !text[span.clone()].contains(&0) => Step::CutOff,
            Some((Token::Word | Token::Text, span))
                if self.ends_value(span.end) && !text[span.clone()].iter().any(u8::is_ascii_control) =>
            {
                self.damage.push(start);
                self.at = span.end;
                Step::GoesOn
            }
            _ => Step::Hole,
        }
    }

    /// Half a thing goes. What is damaged stays only if it is a list or a table with whole things in it.
    fn close_down_to(&mut self, depth: usize) {
        while self.frames.len() > depth {
            let frame = self.frames.pop().expect("there are more than `depth`");
            let parent = self.frames.last_mut().expect("the top is never closed");
            let is_worth_keeping = match parent.bracket {
                Bracket::Object => frame.things > 0 || frame.children >= MANY,
                Bracket::Array => frame.things >= MANY,
            };
            if is_worth_keeping {
                parent.add(frame.key.clone().map(|key| &self.text[key]), &frame.json());
                parent.things += frame.things + 1;
            }
        }
    }

    /// The first place after a hole at `from` that is surely outside a string: a comma before a container or a key.
    fn first_sure_place(&self, from: usize) -> Option<usize> {
        memchr::memchr2_iter(b',', b'{', &self.text[from + 1..]).map(|offset| from + 1 + offset).find(|&at| {
            // A key is short, and looking further would make a long hole slow.
            let near = &self.text[at + 1..self.text.len().min(at + 512)];
            let mut next = json::tokens(near).map(|(token, _)| token);
            match (next.next(), next.next()) {
                (Some(Token::Open(_)), _) => self.text[at] == b',',
                pair => pair == (Some(Token::Text), Some(Token::Colon)),
            }
        })
    }

    /// Moves on to the first child after a hole that can be seen to belong to an open container.
    fn find_way_back(&mut self, hole: usize) -> bool {
        let Some(start) = self.first_sure_place(hole) else { return false };
        let rest = &self.text[start..];
        let mut opened = 0;
        let mut closed = 0;
        let mut commas = Vec::new();
        let mut last_close = None;
        for (token, span) in json::tokens(rest) {
            match token {
                Token::Open(_) => opened += 1,
                Token::Close(_) if opened > 0 => opened -= 1,
                Token::Close(bracket) => {
                    closed += 1;
                    last_close = Some((bracket, span.end));
                }
                Token::Comma if opened == 0 => commas.push((start + span.end, closed)),
                _ => {}
            }
        }
        // Where the end of the file is intact, what lies just inside its last bracket is at the top.
        let is_end_intact = last_close
            .is_some_and(|(bracket, end)| bracket == self.frames[0].bracket && rest[end..].trim_ascii().is_empty());
        for (at, closed_before) in commas {
            let is_at_top = is_end_intact && closed_before + 1 == closed;
            let depth = if is_at_top { Some(0) } else { self.frames.iter().rposition(|frame| self.fits(frame, at)) };
            if let Some(depth) = depth {
                self.close_down_to(depth + 1);
                self.at = at;
                return true;
            }
        }
        false
    }

    fn fits(&self, frame: &Frame, at: usize) -> bool {
        let Ok((_, start)) = self.child_at(frame.bracket, at) else { return false };
        frame.shape.is_some() && whole_value(&self.text[start..]).and_then(shape_of) == frame.shape
    }
}
