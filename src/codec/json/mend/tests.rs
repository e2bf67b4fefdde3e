use proptest::prelude::*;

use super::*;
use crate::base::position::Position;
use crate::testing::{any_json, seeded};

fn mended(damaged: impl AsRef<[u8]>) -> Option<String> {
    mend(damaged.as_ref())
        .filter(|mended| !mended.needs_vouching)
        .map(|mended| String::from_utf8(mended.bytes).unwrap())
}

#[test]
fn each_slip_is_put_right_and_nothing_else_moves() {
    for (damaged, right) in [
        ("{\"a\": [1, 2,],\r\n}", "{\"a\": [1, 2]\r\n}"),
        ("{\"a\": 1\n \"b\": [{} {}]}", "{\"a\": 1,\n \"b\": [{}, {}]}"),
        ("// top\n{\"a\": 1 /* x */ \"url\": \"http://x/*y*/\"} // end", "\n{\"a\": 1,  \"url\": \"http://x/*y*/\"} "),
        ("{“a”: “b”, \"c”: \"say “hi”, ok\"}", "{\"a\": \"b\", \"c\": \"say “hi”, ok\"}"),
        ("{\"a\": \"one\r\ntwo\tthree\"}", "{\"a\": \"one\\r\\ntwo\\tthree\"}"),
        ("{\"x\":-1,25,\"y\":0,125,\"s\":\"1,5\"}", "{\"x\":-1.25,\"y\":0.125,\"s\":\"1,5\"}"),
        ("\u{feff}{\"a\":1}\0\0\0", "\u{feff}{\"a\":1}"),
        ("{\"a\":1}5,\"old\":[1]}]}", "{\"a\":1}"),
        ("{\"a\":1}}", "{\"a\":1}"),
        ("{\"a\": {},, \"b\": [{},,{}]}", "{\"a\": {}, \"b\": [{},{}]}"),
        ("{, \"a\": 1}", "{ \"a\": 1}"),
        ("```json\n{\"a\": \"```\"}\n```\n", "{\"a\": \"```\"}\n"),
        ("\"Speed\": {\"x\": 1},\n\"Gold\": {}\n", "{\"Speed\": {\"x\": 1},\n\"Gold\": {}\n}\n"),
    ] {
        assert_eq!(mended(damaged).as_deref(), Some(right), "{damaged}");
    }
}

#[test]
fn other_encodings_come_back_as_utf_8() {
    let text = "{\"n\":\"Étoile 弾幕 🐲\"}";
    for bom in ["\u{feff}", ""] {
        let units = || bom.encode_utf16().chain(text.encode_utf16());
        assert_eq!(mended(units().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap(), text);
        assert_eq!(mended(units().flat_map(u16::to_be_bytes).collect::<Vec<_>>()).unwrap(), text);
    }
}

#[test]
fn a_code_page_is_never_guessed_and_the_named_one_shows_its_words() {
    let polish = b"{\"n\":\"\xa3\xf3d\x9f noc\",}";
    assert_eq!(mended(polish), None);
    let (mended, words) = encoding::mend_as(polish, encoding::named("cp1250").unwrap()).unwrap();
    assert_eq!((&mended.bytes[..], &words[..]), ("{\"n\":\"Łódź noc\"}".as_bytes(), "Łódź"));
}

#[test]
fn any_one_closing_bracket_of_an_indented_file_is_found_by_the_indents() {
    let whole =
        serde_json::json!({"a": {"b": [{"c": 1}, {"c": [2, 3]}], "d": {}}, "e": [[1], []], "f": {"g": {"h": 0}}});
    for whole in [format!("{whole:#}"), format!("{whole:#}").replace('\n', "\r\n").replace("  ", "\t")] {
        for (at, _) in whole[..whole.len() - 1].match_indices(['}', ']']) {
            let damaged = [&whole[..at], &whole[at + 1..]].concat();
            assert_eq!(mended(&damaged).as_ref(), Some(&whole), "{damaged}");
            let line = well_formed(damaged.as_bytes()).unwrap_err().cause().position.unwrap().line;
            assert!(Position::of(whole.as_bytes(), at).line.abs_diff(line) <= 1, "{damaged}");
        }
        let without_a_line = whole.replacen("},", "", 1);
        let value = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
        assert_eq!(value(&mended(without_a_line).unwrap()), value(&whole));
    }
}

#[test]
fn what_could_mean_two_things_is_left_alone() {
    for damaged in [
        &b"{\n<<<<<<< HEAD\n\"a\":1\n=======\n\"a\":2\n>>>>>>> other\n}"[..],
        b"{\"gold\":1,500}",
        b"[1 000]",
        b"{\"x\":1,5,\"list\":[2,5]}",
        b"{\"a\":{\"b\":1}},\"c\":2}",
        b"{\"a\":1}{\"a\":2}",
        b"{\"a\":[1,,2]}",
        b"{\"a\":[1,2",
        b"{\"a\":\"b\0\0\0c\"}",
        b"{\"a\":\"\xc3\xa9 \xe9\"}",
        b"{\"a\":\"\xe2\xee\xeb\xed\xe0\"}",
        b"[1-2]",
        b"\"x\":1},{\"y\":2}]}",
        b"{\n  \"a\": {\"x\": 1, \"y\": 2,\n  \"b\": 3\n}",
        b"{\n  \"a\": {\n    \"x\": 1\n  }\n",
    ] {
        assert_eq!(mended(damaged), None, "{}", damaged.escape_ascii());
    }
}

#[test]
fn fixes_are_listed_with_line_and_column() {
    let fixes = mend("{\n  \"é\": 60 // was 30\n  \"b\": 1,\n}".as_bytes()).unwrap().fixes;
    let expected = [
        "line 2, column 10: added a missing comma",
        "line 2, column 11: removed a comment",
        "line 3, column 9: removed a trailing comma",
    ];
    assert_eq!(fixes, expected);
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn a_valid_document_is_never_changed(json in any_json()) {
        prop_assert!(mend(json.as_bytes()).is_none());
    }

    #[test]
    fn a_slip_beside_any_document_leaves_its_strings_alone(json in any_json()) {
        prop_assert_eq!(mended(format!("/**/[{json},]")), Some(format!("[{json}]")));
    }

    #[test]
    fn whatever_is_mended_is_well_formed(json in any_json(), at: prop::sample::Index, junk in "[,\"“”/*\\\\\\]}0 \n]{1,3}") {
        let mut bytes = json.into_bytes();
        let at = at.index(bytes.len());
        bytes.splice(at..=at, junk.bytes());
        prop_assert!(mend(&bytes).is_none_or(|mended| well_formed(&mended.bytes).is_ok()));
    }
}
