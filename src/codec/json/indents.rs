//! Where an indented text lacks one closing bracket. A parser notices that only at the end; the indents show the place.

use super::text::is_well_formed;
use super::{Bracket, Token, tokens};

pub struct Missing {
    pub closer: u8,
    /// Where its container opens.
    pub opener: usize,
    /// Where the container's last value ends.
    pub at: usize,
    /// Of the line in which it opens.
    indent: std::ops::Range<usize>,
}

struct Open {
    bracket: Bracket,
    at: usize,
    indent: std::ops::Range<usize>,
    /// A later line has been inside it.
    has_lines: bool,
}

fn closer_of(bracket: Bracket) -> u8 {
    if bracket == Bracket::Object { b'}' } else { b']' }
}

/// The first container that a line leaves without closing it.
fn first_left_open(text: &[u8]) -> Option<Missing> {
    let mut open = Vec::<Open>::new();
    let mut indent = 0..0;
    let mut end = 0;
    let mut value_end = 0;
    for (token, span) in tokens(text) {
        let newline = memchr::memrchr(b'\n', &text[end..span.start]);
        if let Some(newline) = newline {
            indent = end + newline + 1..span.start;
        }
        if let Some(inner) = open.last_mut() {
            let has_left = match token {
                Token::Close(bracket) => {
                    bracket != inner.bracket || (newline.is_some() && indent.len() < inner.indent.len())
                }
                _ => newline.is_some() && indent.len() <= inner.indent.len(),
            };
            if has_left {
                let closer = closer_of(inner.bracket);
                let indent = inner.indent.clone();
                // Text with no indents at all says nothing.
                let is_indented = open.iter().any(|outer| outer.has_lines);
                return is_indented.then(|| Missing { closer, opener: open[open.len() - 1].at, at: value_end, indent });
            }
            inner.has_lines |= newline.is_some();
        }
        match token {
            Token::Open(bracket) => {
                open.push(Open { bracket, at: span.start, indent: indent.clone(), has_lines: false })
            }
            Token::Close(_) => drop(open.pop()),
            _ => {}
        }
        end = span.end;
        if token != Token::Comma {
            value_end = end;
        }
    }
    None
}

/// The one closing bracket that `text` lacks before its end, if the indents agree with all the others.
pub fn missing_bracket(text: &[u8]) -> Option<Missing> {
    let depth = tokens(text).map(|(token, _)| match token {
        Token::Open(_) => 1,
        Token::Close(_) => -1,
        _ => 0,
    });
    if depth.sum::<i64>() != 1 {
        return None;
    }
    let missing = first_left_open(text)?;
    let (at, bytes) = missing.insertion(text);
    first_left_open(&[&text[..at], &bytes, &text[at..]].concat()).is_none().then_some(missing)
}

impl Missing {
    fn is_in_one_line(&self, text: &[u8]) -> bool {
        !text[self.opener..self.at].contains(&b'\n')
    }

    /// Where to put what, so that the bracket is laid out like the others.
    pub fn insertion(&self, text: &[u8]) -> (usize, Vec<u8>) {
        if self.is_in_one_line(text) {
            return (self.at, vec![self.closer]);
        }
        let gap = &text[self.at..text.len() - text[self.at..].trim_ascii_start().len()];
        let newline: &[u8] = if gap.starts_with(b"\r") { b"\r\n" } else { b"\n" };
        let own_line = [newline, &text[self.indent.clone()]].concat();
        // Its line may still be there, with nothing or only the comma on it.
        let rest = text[self.at..].strip_prefix(&own_line[..]);
        if rest.is_some_and(|rest| matches!(rest, [b',' | b'\r' | b'\n', ..])) {
            return (self.at + own_line.len(), vec![self.closer]);
        }
        (self.at, [&own_line[..], &[self.closer]].concat())
    }

    /// Within one line the indents do not say where a container ends, and `{"a": 1, "b": 2` may have been closed
    /// after either member.
    pub fn fits_only_there(&self, text: &[u8]) -> bool {
        const MOST_TO_READ: usize = 200 << 20;
        if !self.is_in_one_line(text) {
            return true;
        }
        let commas = tokens(&text[self.opener..self.at]).filter(|(token, _)| *token == Token::Comma);
        let others: Vec<_> = commas.map(|(_, span)| self.opener + span.start).collect();
        let fits = |&at: &usize| is_well_formed(&[&text[..at], &[self.closer], &text[at..]].concat());
        others.len().saturating_mul(text.len()) <= MOST_TO_READ && !others.iter().any(fits)
    }
}
