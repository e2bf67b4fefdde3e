//! The two sides of a text in which git, or a tool like it, has left conflict markers; and writing such a text.

use diffy::{ConflictStyle, MergeOptions};

const GITS_LENGTH: usize = 7;

pub struct Sides {
    pub mine: Vec<u8>,
    /// Only git's `diff3` style has it.
    pub base: Option<Vec<u8>>,
    pub theirs: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    All,
    Mine,
    Base,
    Theirs,
}

/// `None` for a text with no markers, or whose markers are not whole.
pub fn sides(text: &[u8]) -> Option<Sides> {
    split(text, GITS_LENGTH)
}

fn split(text: &[u8], length: usize) -> Option<Sides> {
    let mut mine = Vec::new();
    let mut base = Vec::new();
    let mut theirs = Vec::new();
    let mut within = Within::All;
    let mut conflicts = 0;
    let mut bases = 0;
    for line in super::json::without_bom(text).split_inclusive(|&byte| byte == b'\n') {
        let is_marker = line.len() >= length
            && line[..length].iter().all(|byte| *byte == line[0])
            && line.get(length).is_none_or(u8::is_ascii_whitespace);
        within = match (within, if is_marker { line[0] } else { 0 }) {
            (Within::All, b'<') => Within::Mine,
            (_, b'<') => return None,
            (Within::Mine, b'|') => {
                bases += 1;
                Within::Base
            }
            (Within::Mine | Within::Base, b'=') => Within::Theirs,
            (Within::Theirs, b'>') => {
                conflicts += 1;
                Within::All
            }
            _ => {
                for (side, own) in [(&mut mine, Within::Mine), (&mut base, Within::Base), (&mut theirs, Within::Theirs)]
                {
                    if within == Within::All || within == own {
                        side.extend_from_slice(line);
                    }
                }
                within
            }
        };
    }
    if conflicts == 0 || within != Within::All {
        return None;
    }
    Some(Sides { mine, base: (bases == conflicts).then_some(base), theirs })
}

/// Merges texts line by line. Where they conflict, gives the merge with each side's lines in those places.
pub fn merge_lines(base: &[u8], mine: &[u8], theirs: &[u8]) -> Result<Vec<u8>, Option<Sides>> {
    // No text of anyone's has such a line by chance.
    const LENGTH: usize = 61;
    let mut options = MergeOptions::new();
    options.set_conflict_marker_length(LENGTH).set_conflict_style(ConflictStyle::Diff3);
    options.merge_bytes(base, mine, theirs).map_err(|marked| split(&marked, LENGTH))
}

/// One text from which [`sides`] gives these three back, with markers around the lines in which they differ.
pub fn marked(base: &[u8], mine: &[u8], theirs: &[u8]) -> Vec<u8> {
    let ended = |text: &[u8]| [super::json::without_bom(text).trim_ascii_end(), b"\n"].concat();
    let [base, mine, theirs] = [base, mine, theirs].map(ended);
    if let Err(text) = MergeOptions::new().set_conflict_style(ConflictStyle::Diff3).merge_bytes(&base, &mine, &theirs)
        && sides(&text).is_some_and(|sides| sides.mine == mine && sides.theirs == theirs)
    {
        return text;
    }
    [&b"<<<<<<< ours\n"[..], &mine, b"||||||| original\n", &base, b"=======\n", &theirs, b">>>>>>> theirs\n"].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_are_read_with_either_line_ending_and_broken_markers_are_not() {
        let text = "a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> other\nd\n";
        for newline in ["\n", "\r\n"] {
            let found = sides(text.replace('\n', newline).as_bytes()).unwrap();
            assert_eq!(found.mine, "a\nb\nd\n".replace('\n', newline).as_bytes());
            assert_eq!(found.theirs, "a\nc\nd\n".replace('\n', newline).as_bytes());
            assert!(found.base.is_none());
        }
        assert!(sides(text.replace(">>>>>>> other\n", "").as_bytes()).is_none());
        assert!(sides(b"Title\n=======\n").is_none());
    }
}
