//! A tolerant reader, without recursion, that finds the edits which make some text JSON.

use std::ops::Range;

use memchr::memmem;

use crate::codec::json::DEPTH_LIMIT;
use crate::codec::json::text::is_well_formed;

pub struct Edit {
    pub span: Range<usize>,
    pub text: &'static str,
    pub what: &'static str,
}

/// The edits, and whether a schema must vouch for their result. `None` if there is no certain way.
pub fn edits(text: &[u8]) -> Option<(Vec<Edit>, bool)> {
    const UNFENCED: &str = "removed a Markdown fence";
    let inside = inside_fence(text);
    let mut reader =
        Reader { text: &text[..inside.end], at: inside.start, edits: Vec::new(), evidence: Evidence::default() };
    reader.document()?;
    if inside.start > 0 {
        reader.edits.extend([0..inside.start, inside.end..text.len()].map(|span| Edit {
            span,
            text: "",
            what: UNFENCED,
        }));
        reader.edits.retain(|edit| !edit.span.is_empty() || edit.what != UNFENCED);
    }
    let doubtful_tail = reader.tail()?;
    let Evidence { decimal_commas, decimal_points, adjacent_integers } = reader.evidence;
    Some((reader.edits, doubtful_tail || (decimal_commas && adjacent_integers && !decimal_points)))
}

/// The text between the lines of backticks that a chat or a guide puts around code; or else all of it.
fn inside_fence(text: &[u8]) -> Range<usize> {
    const FENCE: &[u8] = b"```";
    let opening = text.len() - text.trim_ascii_start().len();
    let Some(rest) = text[opening..].strip_prefix(FENCE) else { return 0..text.len() };
    let language = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    let start = text.len() - rest[language..].trim_ascii_start().len();
    let end = text[start..].trim_ascii_end().strip_suffix(FENCE).map_or(text.len(), |inside| start + inside.len());
    start..end
}

/// A program that writes `1,5` in objects writes it in lists too, where it reads as two numbers.
#[derive(Default)]
struct Evidence {
    decimal_commas: bool,
    decimal_points: bool,
    adjacent_integers: bool,
}

struct Reader<'a> {
    text: &'a [u8],
    at: usize,
    edits: Vec<Edit>,
    evidence: Evidence,
}

#[derive(Clone, Copy)]
enum Expect {
    /// A member or an item, or the closing bracket; after a comma there, if there was one.
    Child(Option<usize>),
    Value,
    /// A comma or the closing bracket.
    More,
}

const CURLY_SIZE: usize = 3;

fn starts_with_curly(text: &[u8]) -> bool {
    matches!(text, [0xe2, 0x80, 0x9c..=0x9e, ..])
}

fn digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// Whether `whole`, a separator and `rest` could be one number with its thousands set apart.
fn could_be_thousands(whole: &[u8], rest: &[u8]) -> bool {
    let whole = whole.strip_prefix(b"-").unwrap_or(whole);
    whole.len() <= 3 && digits(whole) == whole.len() && whole != b"0" && digits(rest) == 3
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    fn step_over(&mut self, expected: u8) -> Option<()> {
        if self.rest().first() != Some(&expected) {
            return None;
        }
        self.at += 1;
        Some(())
    }

    fn replace(&mut self, length: usize, text: &'static str, what: &'static str) {
        self.edits.push(Edit { span: self.at..self.at + length, text, what });
        self.at += length;
    }

    fn document(&mut self) -> Option<()> {
        let mut closers = Vec::new();
        let mut expect = Expect::Value;
        let mut value = 0..0;
        loop {
            self.skip_space()?;
            let next = *self.rest().first()?;
            let closer = closers.last().copied();
            expect = match expect {
                Expect::Child(_) | Expect::More if Some(next) == closer => {
                    if let Expect::Child(Some(comma)) = expect {
                        self.edits.push(Edit { span: comma..comma + 1, text: "", what: "removed a trailing comma" });
                    }
                    self.at += 1;
                    value = self.at - 1..self.at;
                    closers.pop();
                    if closers.is_empty() {
                        return Some(());
                    }
                    Expect::More
                }
                Expect::Child(comma) if next == b',' => {
                    // Between plain values in a list, one of them may have been lost.
                    let follows_a_value = comma.is_some() && !matches!(self.text[value.end - 1], b'}' | b']');
                    let after = self.rest()[1..].trim_ascii_start();
                    if closer == Some(b']') && (follows_a_value || !matches!(after.first(), Some(b'{' | b'[' | b']'))) {
                        return None;
                    }
                    self.replace(1, "", "removed a stray comma");
                    expect
                }
                Expect::More if next == b',' => {
                    self.at += 1;
                    let between_digits = value.end + 1 == self.at
                        && self.text[value.end - 1].is_ascii_digit()
                        && digits(self.rest()) > 0;
                    self.evidence.adjacent_integers |= between_digits;
                    Expect::Child(Some(self.at - 1))
                }
                Expect::More => {
                    let gap = &self.text[value.end..self.at];
                    if gap == b" " && could_be_thousands(&self.text[value.clone()], self.rest()) {
                        return None;
                    }
                    self.edits.push(Edit { span: value.end..value.end, text: ",", what: "added a missing comma" });
                    Expect::Child(None)
                }
                Expect::Child(_) if closer == Some(b'}') => {
                    self.string()?;
                    self.skip_space()?;
                    self.step_over(b':')?;
                    Expect::Value
                }
                Expect::Child(_) | Expect::Value if matches!(next, b'{' | b'[') && closers.len() < DEPTH_LIMIT => {
                    closers.push(if next == b'{' { b'}' } else { b']' });
                    self.at += 1;
                    Expect::Child(None)
                }
                Expect::Child(_) | Expect::Value => {
                    let start = self.at;
                    self.scalar(closer?)?;
                    value = start..self.at;
                    Expect::More
                }
            };
        }
    }

    fn skip_space(&mut self) -> Option<()> {
        loop {
            self.at = self.text.len() - self.rest().trim_ascii_start().len();
            let rest = self.rest();
            let length = match rest {
                [b'/', b'/', ..] => memchr::memchr2(b'\r', b'\n', rest).unwrap_or(rest.len()),
                [b'/', b'*', body @ ..] => memmem::find(body, b"*/")? + 4,
                [0xc2, 0xa0, ..] => {
                    self.replace(2, " ", "replaced a no-break space");
                    continue;
                }
                _ => return Some(()),
            };
            self.replace(length, "", "removed a comment");
        }
    }

    fn scalar(&mut self, closer: u8) -> Option<()> {
        let rest = self.rest();
        let length = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
        if length == 0 {
            return self.string();
        }
        let (word, after) = rest.split_at(length);
        self.at += length;
        self.evidence.decimal_points |= word.contains(&b'.');
        // In an object a comma is followed by a key, so digits there belong to the number before it.
        if let (b'}', [b',', fraction @ ..]) = (closer, after)
            && digits(fraction) > 0
        {
            if could_be_thousands(word, fraction) {
                return None;
            }
            self.replace(1, ".", "changed a decimal comma to a point");
            self.at += fraction.iter().take_while(|byte| byte.is_ascii_digit() || b"eE+-".contains(byte)).count();
            self.evidence.decimal_commas = true;
        }
        Some(())
    }

    fn string(&mut self) -> Option<()> {
        const STRAIGHTENED: &str = "straightened a curly quote";
        let opens_curly = starts_with_curly(self.rest());
        if opens_curly {
            self.replace(CURLY_SIZE, "\"", STRAIGHTENED);
        } else {
            self.step_over(b'"')?;
        }
        let end = self.end_of_string(opens_curly)?;
        while self.at < end {
            match self.text[self.at] {
                b'\n' => self.replace(1, "\\n", "escaped a line break in a string"),
                b'\r' if self.rest().starts_with(b"\r\n") => {
                    self.replace(2, "\\r\\n", "escaped a line break in a string")
                }
                b'\r' => self.replace(1, "\\r", "escaped a line break in a string"),
                b'\t' => self.replace(1, "\\t", "escaped a tab in a string"),
                _ => self.at += 1,
            }
        }
        if starts_with_curly(self.rest()) {
            self.replace(CURLY_SIZE, "\"", STRAIGHTENED);
        } else {
            self.at += 1;
        }
        Some(())
    }

    /// Where the closing quote is. A curly quote is text, unless only it can end the string.
    fn end_of_string(&self, opens_curly: bool) -> Option<usize> {
        let could_follow_string = |at: usize| {
            let rest = &self.text[at..];
            let spaces = rest.len() - rest.trim_ascii_start().len();
            rest[..spaces].contains(&b'\n') || matches!(rest.get(spaces), Some(b':' | b',' | b']' | b'}' | b'/'))
        };
        let mut at = self.at;
        let mut first_curly = None;
        loop {
            match self.text.get(at..) {
                None | Some([]) => return first_curly,
                Some([b'\\', ..]) => at += 1,
                Some([b'"', after @ ..]) => {
                    let fits = could_follow_string(at + 1) || after.trim_ascii_start().starts_with(b"\"");
                    return Some(if fits { at } else { first_curly.unwrap_or(at) });
                }
                Some(rest)
                    if first_curly.is_none() && starts_with_curly(rest) && could_follow_string(at + CURLY_SIZE) =>
                {
                    first_curly = Some(at);
                    if opens_curly {
                        return first_curly;
                    }
                }
                Some(_) => {}
            }
            at += 1;
        }
    }

    /// Drops what an older, longer file left after the document. Says whether that is in any doubt.
    fn tail(&mut self) -> Option<bool> {
        let closer = self.text[self.at - 1];
        let is_untouched = self.edits.is_empty();
        let edits = self.edits.len();
        let end = self.at;
        if self.skip_space().is_some() && self.rest().is_empty() {
            return Some(false);
        }
        self.edits.truncate(edits);
        self.at = end;
        let tail = self.rest().trim_ascii();
        // A program overwrote the file without shortening it: its part is flawless, and the old part
        // ends as such a file ends. A second whole document might be the newer one.
        let is_document = matches!(tail.first(), Some(b'{' | b'[')) && is_well_formed(tail);
        if !is_untouched || tail.last() != Some(&closer) || is_document {
            return None;
        }
        self.replace(self.rest().len(), "", "removed the tail of an older, longer file");
        let after_closers = tail.iter().find(|byte| !matches!(byte, b'}' | b']') && !byte.is_ascii_whitespace());
        let could_go_on = after_closers.is_some() && {
            // With the early bracket taken out, would the tail be more of this document?
            let opener = if closer == b'}' { &b"{\"\":0"[..] } else { b"[0" };
            let more = &tail[tail.iter().take_while(|byte| Some(*byte) != after_closers).count()..];
            [&b""[..], b","].iter().any(|comma| is_one_document(&[opener, comma, more].concat()))
        };
        Some(could_go_on)
    }
}

/// Whether `text` reads as a document, allowing for slips.
pub fn is_one_document(text: &[u8]) -> bool {
    let mut reader = Reader { text, at: 0, edits: Vec::new(), evidence: Evidence::default() };
    reader.document().is_some() && reader.rest().trim_ascii().is_empty()
}
