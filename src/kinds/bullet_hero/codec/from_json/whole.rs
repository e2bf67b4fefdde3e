//! The whole numbers that give a document its shape: generations, tags and the parts of a span.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, Unexpected, Visitor};

/// Spelled `3`, or `3.0` by a script that has only floats.
pub struct Whole(pub i64);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(AnySpelling).map(Self)
    }
}

struct AnySpelling;

impl Visitor<'_> for AnySpelling {
    type Value = i64;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a whole number")
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<i64, E> {
        Ok(value)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<i64, E> {
        i64::try_from(value).map_err(|_| E::custom(format!("{value} is out of range")))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<i64, E> {
        // By bits, to refuse `-0`: in a span the sign is the anchor, and would be lost.
        let is_whole = (value as i64 as f64).to_bits() == value.to_bits();
        if is_whole { Ok(value as i64) } else { Err(E::invalid_value(Unexpected::Float(value), &self)) }
    }
}
