//! What the tests of every module share.

#[allow(dead_code, reason = "the tests of the program use the rest")]
#[path = "../tests/support/files.rs"]
pub mod files;
#[allow(dead_code, reason = "the tests of the program use the rest")]
#[path = "../tests/support/workshop.rs"]
pub mod workshop;

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

pub fn case(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)).unwrap()
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(25), failure_persistence: None, ..Config::default() }
}

/// A compact JSON object or array, with numbers of any size and strings that look like mistakes.
pub fn any_json() -> impl Strategy<Value = String> {
    let text = || {
        prop_oneof![".{0,6}", Just("1,5 // “x” /* ,] */".to_owned())].prop_map(|text| crate::codec::json::quoted(&text))
    };
    let leaf = prop_oneof!["null|true|false", r"-?(0|[1-9][0-9]{0,30})(\.[0-9]{1,20})?([eE][-+]?[0-9]{1,3})?", text()];
    let container = move |inner: BoxedStrategy<String>| {
        let member = (text(), inner.clone()).prop_map(|(key, value)| format!("{key}:{value}"));
        prop_oneof![
            prop::collection::vec(inner, 0..5).prop_map(|items| format!("[{}]", items.join(","))),
            prop::collection::vec(member, 0..5).prop_map(|members| format!("{{{}}}", members.join(","))),
        ]
    };
    container(leaf.prop_recursive(4, 32, 4, container).boxed())
}

/// Holds the text between `<!-- name -->` and `<!-- /name -->` to `expected`. `LEVELKEEP_UPDATE_DOCS=1` rewrites it.
pub fn assert_in_docs(page: &str, name: &str, expected: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(page);
    let text = std::fs::read_to_string(&path).unwrap();
    let (open, close) = (format!("<!-- {name} -->\n"), format!("\n<!-- /{name} -->"));
    let span = text.find(&open).unwrap() + open.len()..text.find(&close).unwrap();
    if std::env::var_os("LEVELKEEP_UPDATE_DOCS").is_some() {
        std::fs::write(path, [&text[..span.start], expected, &text[span.end..]].concat()).unwrap();
    } else {
        assert_eq!(&text[span], expected, "{page} is out of date. Run: LEVELKEEP_UPDATE_DOCS=1 cargo test");
    }
}
