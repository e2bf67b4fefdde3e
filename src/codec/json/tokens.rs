//! Splits JSON text into tokens without interpreting them, so that spellings survive.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Object,
    Array,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Open(Bracket),
    Close(Bracket),
    Comma,
    Colon,
    /// With its quotes.
    Text,
    /// A number, `true`, `false` or `null`; in a damaged file, anything else.
    Word,
}

/// Never fails: a string with no end is a word that runs to the end of `json`.
pub fn tokens(json: &[u8]) -> impl Iterator<Item = (Token, Range<usize>)> {
    let mut at = 0;
    std::iter::from_fn(
        #[inline(always)]
        move || {
            while json.get(at)?.is_ascii_whitespace() {
                at += if json[at..].starts_with(b"    ") { 4 } else { 1 };
            }
            let start = at;
            at += 1;
            let token = match json[start] {
                b'{' => Token::Open(Bracket::Object),
                b'[' => Token::Open(Bracket::Array),
                b'}' => Token::Close(Bracket::Object),
                b']' => Token::Close(Bracket::Array),
                b',' => Token::Comma,
                b':' => Token::Colon,
                b'"' => {
                    let end = end_of_string(json, at);
                    at = end.unwrap_or(json.len());
                    if end.is_some() { Token::Text } else { Token::Word }
                }
                _ => {
                    at += json[at..].iter().take_while(|&&byte| !ends_word(byte)).count();
                    Token::Word
                }
            };
            Some((token, start..at))
        },
    )
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, b'{' | b'[' | b'}' | b']' | b',' | b':' | b'"') || byte.is_ascii_whitespace()
}

#[inline]
fn end_of_string(json: &[u8], mut at: usize) -> Option<usize> {
    // Most strings are keys, which end before a vector search has begun.
    if let Some(length) = json.get(at..)?.iter().take(12).position(|byte| matches!(byte, b'"' | b'\\'))
        && json[at + length] == b'"'
    {
        return Some(at + length + 1);
    }
    loop {
        at += memchr::memchr2(b'"', b'\\', json.get(at..)?)?;
        if json[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}
