//! A plain document as things and settings. A thing is an object in a list.

use crate::codec::json::{self, Bracket, Token};
use crate::level::parts::{Place, Scheme, Sort, Value};
use crate::level::{Difference, Role};

/// Counts things, but not the things inside them.
pub fn count_objects(json: &[u8]) -> usize {
    let mut open = Vec::new();
    let mut count = 0;
    let mut thing_depth = None;
    for (token, _) in json::tokens(json) {
        match token {
            Token::Open(bracket) => {
                if thing_depth.is_none() && bracket == Bracket::Object && open.last() == Some(&Bracket::Array) {
                    thing_depth = Some(open.len());
                    count += 1;
                }
                open.push(bracket);
            }
            Token::Close(_) => {
                open.pop();
                thing_depth = thing_depth.filter(|&depth| depth < open.len());
            }
            _ => {}
        }
    }
    count
}

pub struct PlainScheme;

impl Scheme for PlainScheme {
    fn sort(&self, place: &Place, value: Value) -> Sort {
        if value.is_object() && !place.is_in_a_list() {
            Sort::Section
        } else if place.role != Role::Level {
            Sort::Setting("metadata")
        } else if value.is_array() && !place.is_in_a_list() && value.children().any(Value::is_object) {
            Sort::Things(Difference::OBJECT)
        } else {
            Sort::Setting("setting")
        }
    }
}
