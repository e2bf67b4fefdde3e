//! The two wrappers in the game's JSON: `[tag, {…}]` and `{"g": generation, "v": {…}}`.

use crate::level::parts::Value;

/// What a tag or an envelope holds.
pub fn unwrapped(value: Value) -> Option<(Option<Value>, Value)> {
    let mut children = value.children();
    let (first, body, None) = (children.next()?, children.next()?, children.next()) else { return None };
    if first.number().is_none() || !body.is_object() {
        None
    } else if value.is_array() {
        Some((Some(first), body))
    } else if first.key() == "g" {
        Some((None, body))
    } else {
        None
    }
}

pub fn body(value: Value) -> Value {
    unwrapped(value).map_or(value, |(_, body)| body)
}
