//! Where every value of a JSON text lies, so that a tree of millions can be walked at once.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use super::extents::{self, Extent};
use super::loose::{self, Dialect};
use super::tokens;

/// One value. They are numbered in the order of the text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(u32);

pub struct Index {
    text: Vec<u8>,
    extents: Vec<Extent>,
    /// What its text needs.
    dialect: Dialect,
}

impl std::fmt::Debug for Index {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} values", self.extents.len())
    }
}

impl Index {
    pub const TOP: ValueId = ValueId(0);

    /// Like `well_formed`, which is asked only for the cause of a fault.
    pub fn checked(text: Vec<u8>) -> Result<Self, crate::codec::Fault> {
        let is_utf8 = || str::from_utf8(&text).is_ok();
        let find = || extents::find(&text);
        let (is_utf8, extents) = if text.len() > 1 << 20 { rayon::join(is_utf8, find) } else { (is_utf8(), find()) };
        match extents {
            Some(extents) if is_utf8 => Ok(Self { text, extents, dialect: Dialect::Strict }),
            _ => Err(super::well_formed(&text).expect_err("it is not JSON, or it is too deep")),
        }
    }

    pub fn checked_as(dialect: Dialect, text: Vec<u8>) -> Result<Self, crate::codec::Fault> {
        if dialect == Dialect::Strict {
            return Self::checked(text);
        }
        match extents::find_loosely(&text) {
            Some(extents) if str::from_utf8(&text).is_ok() => Ok(Self { text, extents, dialect }),
            _ => Err(loose::fault(&text)),
        }
    }

    /// For text that is known to read, in either dialect. Any other is one value with nothing inside.
    pub fn of(text: Vec<u8>) -> Self {
        if let Some(extents) = extents::find(&text) {
            return Self { text, extents, dialect: Dialect::Strict };
        }
        if let Some(extents) = extents::find_loosely(&text) {
            return Self { text, extents, dialect: Dialect::Loose };
        }
        let opaque = Extent { lead: 0, start: 0, end: text.len() as u32, after: 1 };
        Self { text, extents: vec![opaque], dialect: Dialect::Strict }
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// A value as real JSON, whatever liberties its text takes.
    pub fn strict_value(&self, value_id: ValueId) -> Cow<'_, [u8]> {
        match self.dialect {
            Dialect::Strict => self.value(value_id).into(),
            Dialect::Loose => loose::strict(self.value(value_id)),
        }
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    fn extent(&self, value_id: ValueId) -> &Extent {
        &self.extents[value_id.0 as usize]
    }

    pub fn span(&self, value_id: ValueId) -> Range<usize> {
        self.extent(value_id).start as usize..self.extent(value_id).end as usize
    }

    pub fn value(&self, value_id: ValueId) -> &[u8] {
        &self.text[self.span(value_id)]
    }

    /// Where its key starts, or else it does itself.
    pub fn lead_start(&self, value_id: ValueId) -> usize {
        self.extent(value_id).lead as usize
    }

    /// The key and colon before it, as they are spelled.
    fn lead(&self, value_id: ValueId) -> &[u8] {
        &self.text[self.lead_start(value_id)..self.span(value_id).start]
    }

    pub fn key(&self, value_id: ValueId) -> Option<Cow<'_, str>> {
        unquoted(self.lead(value_id).trim_ascii_end().strip_suffix(b":")?.trim_ascii_end())
    }

    /// Of its key, with the quotes.
    pub fn key_span(&self, value_id: ValueId) -> Range<usize> {
        let length = self.lead(value_id).iter().rposition(|&byte| byte == b'"').map_or(0, |quote| quote + 1);
        self.lead_start(value_id)..self.lead_start(value_id) + length
    }

    /// With any escapes as they are.
    pub fn spelled_key(&self, value_id: ValueId) -> &[u8] {
        let span = self.key_span(value_id);
        self.text.get(span.start + 1..span.end.saturating_sub(1)).unwrap_or_default()
    }

    /// The value itself and all that it holds.
    pub fn value_ids_in(&self, value_id: ValueId) -> impl Iterator<Item = ValueId> + use<> {
        (value_id.0..self.extent(value_id).after).map(ValueId)
    }

    pub fn string(&self, value_id: ValueId) -> Option<Cow<'_, str>> {
        unquoted(self.value(value_id))
    }

    pub fn is_number(&self, value_id: ValueId) -> bool {
        matches!(self.value(value_id), [b'-' | b'0'..=b'9', ..])
    }

    pub fn number(&self, value_id: ValueId) -> Option<f64> {
        if !self.is_number(value_id) {
            return None;
        }
        str::from_utf8(self.value(value_id)).ok()?.parse().ok()
    }

    pub fn is_object(&self, value_id: ValueId) -> bool {
        self.value(value_id).starts_with(b"{")
    }

    pub fn is_array(&self, value_id: ValueId) -> bool {
        self.value(value_id).starts_with(b"[")
    }

    /// An object's members in order; none for anything else.
    pub fn members(&self, value_id: ValueId) -> impl Iterator<Item = (Cow<'_, str>, ValueId)> {
        self.children(value_id).map_while(|child| Some((self.key(child)?, child)))
    }

    pub fn value_ids(&self) -> impl Iterator<Item = ValueId> + use<> {
        (0..self.extents.len() as u32).map(ValueId)
    }

    /// "layers.world.tiles", "portals[3].bounds".
    pub fn place(&self, value_id: ValueId) -> String {
        let step = |(place, value_id)| self.key(value_id).map_or(format!("[{place}]"), |key| format!(".{key}"));
        let place: String = self.trail(value_id).into_iter().map(step).collect();
        place.strip_prefix('.').unwrap_or(&place).to_owned()
    }

    /// The same for values that differ only in spacing.
    pub fn fingerprint(&self, value_id: ValueId) -> u64 {
        let value = self.strict_value(value_id);
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        for (_, span) in tokens(&value) {
            hasher.update(&value[span]);
        }
        hasher.digest()
    }

    /// The same for equal values, whatever their key order, their escapes, and whether 1 is spelled 1.0.
    pub fn meaning(&self, value_id: ValueId) -> u64 {
        use xxhash_rust::xxh3::xxh3_64_with_seed as hash;
        /// Past this a float has lost digits.
        const EXACT: f64 = 9e15;
        match self.value(value_id)[0] {
            b'{' => self
                .members(value_id)
                .fold(1, |sum, (key, value)| hash(key.as_bytes(), self.meaning(value)).wrapping_add(sum)),
            b'[' => self.children(value_id).fold(2, |seed, item| hash(&self.meaning(item).to_le_bytes(), seed)),
            _ => match (self.string(value_id), self.number(value_id)) {
                (Some(text), _) => hash(text.as_bytes(), 3),
                (_, Some(number)) if number.abs() < EXACT => hash(&number.to_le_bytes(), 4),
                _ => hash(&self.strict_value(value_id), 5),
            },
        }
    }

    /// The start of a value on one line, for people.
    pub fn shown(&self, value_id: ValueId) -> String {
        let mut shown = Vec::new();
        let value = self.value(value_id);
        super::minify(&loose::strict(&value[..value.len().min(2000)]), &mut shown);
        String::from_utf8_lossy(&shown).into_owned()
    }

    /// The member `key`, if it is a string.
    pub fn string_at(&self, value_id: ValueId, key: &str) -> Option<Cow<'_, str>> {
        self.string(self.member(value_id, key)?)
    }

    pub fn number_at(&self, value_id: ValueId, key: &str) -> Option<f64> {
        self.number(self.member(value_id, key)?)
    }

    /// What the member `key` holds; nothing if it is absent.
    pub fn children_at(&self, value_id: ValueId, key: &str) -> impl Iterator<Item = ValueId> + use<'_> {
        self.member(value_id, key).into_iter().flat_map(|list| self.children(list))
    }

    pub fn boolean(&self, value_id: ValueId) -> Option<bool> {
        match self.value(value_id) {
            b"true" => Some(true),
            b"false" => Some(false),
            _ => None,
        }
    }

    pub fn is_container(&self, value_id: ValueId) -> bool {
        matches!(self.value(value_id), [b'{' | b'[', ..])
    }

    pub fn children(&self, value_id: ValueId) -> impl Iterator<Item = ValueId> {
        let inside = move |next: u32| (next < self.extent(value_id).after).then_some(ValueId(next));
        std::iter::successors(inside(value_id.0 + 1), move |child| inside(self.extent(*child).after))
    }

    pub fn member(&self, value_id: ValueId, key: &str) -> Option<ValueId> {
        // Of two equal keys the last counts, as for most readers.
        self.children(value_id).filter(|child| self.has_key(*child, key)).last()
    }

    #[inline]
    pub fn has_key(&self, value_id: ValueId, key: &str) -> bool {
        let [b'"', spelled @ ..] = self.lead(value_id) else { return false };
        // Most keys differ at once, and only an escape there needs a closer look.
        let same = spelled
            .iter()
            .zip(key.bytes())
            .take_while(|(own, wanted)| **own == *wanted && !matches!(wanted, b'\\' | b'"'))
            .count();
        match spelled.get(same) {
            Some(b'"') => same == key.len(),
            Some(b'\\') => self.key(value_id).is_some_and(|own| own == key),
            _ => false,
        }
    }

    pub fn holds(&self, outer: ValueId, inner: ValueId) -> bool {
        (outer.0..self.extent(outer).after).contains(&inner.0)
    }

    /// From below the top down to `value_id`: each value, and its place among its siblings.
    pub fn trail(&self, value_id: ValueId) -> Vec<(usize, ValueId)> {
        let toward = |from: ValueId| self.children(from).enumerate().find(|(_, child)| self.holds(*child, value_id));
        std::iter::successors(toward(Self::TOP), |(_, from)| toward(*from)).collect()
    }

    /// A name for `value_id` that does not depend on spacing.
    pub fn route(&self, value_id: ValueId) -> Vec<usize> {
        self.trail(value_id).into_iter().map(|(place, _)| place).collect()
    }

    pub fn follow(&self, route: &[usize]) -> Option<ValueId> {
        route.iter().try_fold(Self::TOP, |value_id, &place| self.children(value_id).nth(place))
    }

    /// The last value whose key or text starts at or before `offset`.
    pub fn value_at(&self, offset: usize) -> ValueId {
        ValueId(self.extents.partition_point(|extent| extent.lead as usize <= offset).saturating_sub(1) as u32)
    }

    /// The text with these values, none of them inside another, in place of the old.
    pub fn with_values(&self, values: &BTreeMap<ValueId, String>) -> Vec<u8> {
        let mut out = Vec::with_capacity(self.text.len());
        let mut copied = 0;
        for (span, value) in values.iter().map(|(value_id, value)| (self.span(*value_id), value)) {
            out.extend_from_slice(self.text.get(copied..span.start).unwrap_or_default());
            out.extend_from_slice(value.as_bytes());
            copied = span.end;
        }
        [&out, &self.text[copied..]].concat()
    }

    /// A small document with `value` at `value_id`: only the way to it, and the small values along that way.
    pub fn excerpt(&self, value_id: ValueId, value: &[u8]) -> Vec<u8> {
        const FEW: usize = 64;
        const SMALL: usize = 1024;
        let way: Vec<_> =
            std::iter::once(Self::TOP).chain(self.trail(value_id).into_iter().map(|(_, value_id)| value_id)).collect();
        way.windows(2).rev().fold(value.to_vec(), |inner, pair| {
            let whole = self.value(pair[0]);
            let has_few = self.children(pair[0]).nth(FEW).is_none();
            let kept = self
                .children(pair[0])
                .filter(|&child| child == pair[1] || (has_few && self.value(child).len() < SMALL));
            let spelled =
                |child| [self.lead(child), if child == pair[1] { &inner } else { self.value(child) }].concat();
            [&whole[..1], &kept.map(spelled).collect::<Vec<_>>().join(&b','), &whole[whole.len() - 1..]].concat()
        })
    }
}

fn unquoted(quoted: &[u8]) -> Option<Cow<'_, str>> {
    let inside = quoted.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
    match memchr::memchr(b'\\', inside) {
        None => str::from_utf8(inside).ok().map(Cow::Borrowed),
        Some(_) => serde_json::from_slice(&loose::strict(quoted)).ok().map(Cow::Owned),
    }
}

/// What reads loosely has the same values as its strict form, and what is strict reads loosely as it is.
#[cfg(any(test, fuzzing))]
pub fn assert_agrees_with_strict(text: &[u8]) {
    let strict = loose::strict(text);
    let is_strict = super::well_formed(text).is_ok();
    assert!(!is_strict || strict == text, "{}", text.escape_ascii());
    match Index::checked_as(Dialect::Loose, text.to_vec()) {
        Ok(loose) => {
            let strict = Index::checked(strict.to_vec()).expect("what reads loosely has a strict form");
            assert_eq!(loose.value_ids().count(), strict.value_ids().count());
            assert_eq!(loose.meaning(Index::TOP), strict.meaning(Index::TOP), "{}", text.escape_ascii());
        }
        Err(_) => assert!(!is_strict, "{}", text.escape_ascii()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{any_json, seeded};

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn every_value_is_found_again_and_can_be_replaced_alone(json in any_json(), pick in any::<prop::sample::Index>()) {
            let text = super::super::indented(json.as_bytes());
            let index = Index::of(text.clone());
            let value_id = ValueId(pick.index(index.extents.len()) as u32);
            prop_assert_eq!(index.follow(&index.route(value_id)), Some(value_id));
            prop_assert_eq!(index.value_at(index.span(value_id).start), value_id);
            let edited = Index::of(index.with_values(&[(value_id, "[7]".to_owned())].into()));
            prop_assert!(super::super::well_formed(edited.text()).is_ok() && edited.value(value_id) == b"[7]");
            prop_assert!(super::super::well_formed(&index.excerpt(value_id, b"7")).is_ok());
        }
    }
}
