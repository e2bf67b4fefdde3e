//! JSON as text: checking it, naming its faults, and changing its layout without touching a value.

mod diagnose;
mod extents;
mod indents;
mod index;
pub mod loose;
pub mod mend;

mod splice;
mod text;
mod tokens;
mod validate;

pub use diagnose::offset_of;
#[cfg(any(test, fuzzing))]
pub use extents::assert_scan_agrees;
#[cfg(any(test, fuzzing))]
pub use index::assert_agrees_with_strict;
pub use index::{Index, ValueId};

pub use splice::{Child, children, find, list_like, member, splice, without};
pub use text::{DEPTH_LIMIT, defused, indented, minify, quoted, too_deep, without_bom};
pub use tokens::{Bracket, Token, tokens};
pub use validate::{conflict_markers_at, has_conflict_markers, well_formed};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codec::Fault;

    fn cause(bytes: &[u8]) -> String {
        well_formed(bytes).unwrap_err().to_string()
    }

    #[test]
    fn each_fault_is_named_with_its_line_and_column() {
        assert_eq!(cause(b"{\"a\": 1\n \"b\": 2}"), "a comma is missing at line 2, column 2");
        assert_eq!(cause("{\"é\": [1,]}".as_bytes()), "a comma has nothing after it at line 1, column 10");
        assert_eq!(cause(b"{\"a\": 1 // x\n}"), "a comment is not JSON at line 1, column 9");
        assert_eq!(cause(b"{\"a\": [1"), "the file is cut off at line 1, column 9");
        assert_eq!(cause(b"{\"a\": \"caf\xe9\"}"), "the text is not UTF-8 at line 1, column 11");
        assert_eq!(cause(b"{\"x\":1,5}"), "a number has a decimal comma at line 1, column 8");
        assert_eq!(cause(b"{}\0\0"), "NUL bytes begin at line 1, column 3");
        assert_eq!(cause(b"{\"a\": \"b\nc\"}"), "a string holds a raw line break at line 1, column 9");
        assert_eq!(cause(b"{, \"a\": 1}"), "there is a stray comma at line 1, column 2");
        for word in ["inf", "NaN", "-Infinity", "nan", "True"] {
            let quoted = format!("there is text that is not JSON, \"{word}\", at line 1, column 8");
            assert_eq!(cause(format!("{{\"hp\": {word}}}").as_bytes()), quoted);
        }
        assert!(cause(b"\xff\xfe{\0}\0").contains("UTF-16"));
        assert!(cause(b"{\n<<<<<<< HEAD\n\"a\":1\n=======\n").contains("merge-conflict markers at line 2"));
    }

    #[test]
    fn nesting_is_refused_only_past_the_limit() {
        let nested = |depth| ["[".repeat(depth), "]".repeat(depth)].concat();
        assert!(well_formed(nested(128).as_bytes()).is_ok());
        assert!(matches!(well_formed(nested(129).as_bytes()), Err(Fault::NotUnderstood(_))));
    }

    #[test]
    fn indenting_keeps_every_spelling() {
        let out = indented(br#"{"a":[1.0,{},"x\"]"],"b":1E400}"#);
        let expected = "{\n  \"a\": [\n    1.0,\n    {},\n    \"x\\\"]\"\n  ],\n  \"b\": 1E400\n}\n";
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }

    #[test]
    fn a_splice_changes_only_its_value() {
        let json = b"\xef\xbb\xbf{ \"v\": {\r\n \"id\" : 1 , \"x\": [1.50] } }";
        assert_eq!(
            splice(json, &["v", "id"], "22").unwrap(),
            b"\xef\xbb\xbf{ \"v\": {\r\n \"id\" : 22 , \"x\": [1.50] } }"
        );
        assert_eq!(splice(b"{\"a\":1}", &["b"], "2").unwrap(), b"{\"a\":1,\"b\":2}");
        assert_eq!(splice(b"{\r\n\t\"a\": 1\r\n}", &["b"], "2").unwrap(), b"{\r\n\t\"a\": 1,\r\n\t\"b\": 2\r\n}");
        assert_eq!(splice(b"[0, [1, 2]]", &["1", "0"], "9").unwrap(), b"[0, [9, 2]]");
        assert_eq!(splice(b"[]", &["b"], "2"), None);
    }
}
