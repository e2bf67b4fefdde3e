//! Checking the values of a JSON document that loads, with each fault at its place.

use super::{Code, Finding, Remedy};
use crate::codec::json::{Index, ValueId};

/// Collects the faults in a document that loads.
pub struct Faults<'a> {
    pub index: &'a Index,
    pub found: Vec<Finding>,
}

impl<'a> Faults<'a> {
    pub fn of(index: &'a Index) -> Self {
        Self { index, found: Vec::new() }
    }

    /// `rest` follows the place of `value_id`: " is not a number", or ".scale is missing".
    pub fn add(&mut self, code: Code, value_id: ValueId, rest: &str, remedy: Remedy) {
        // Naming a place walks the document, and the list is cut long before this.
        const NAMED: usize = 500;
        let place = if self.found.len() < NAMED { self.index.place(value_id) } else { "another value".into() };
        self.found.push(Finding::new(code, "", format!("{place}{rest}").trim_start_matches(['.', ' ']), remedy));
    }

    pub fn bad(&mut self, value_id: ValueId, rest: &str) {
        self.add(Code::BadValue, value_id, rest, Remedy::Edit);
    }

    /// The member `key` as `read` makes it. If there is none, it should have been `what`.
    pub fn need<T>(
        &mut self,
        object: ValueId,
        key: &str,
        what: &str,
        read: impl FnOnce(ValueId) -> Option<T>,
    ) -> Option<T> {
        let value = self.index.member(object, key).and_then(read);
        if value.is_none() {
            self.bad(object, &format!(".{key} should be {what}"));
        }
        value
    }

    /// Like [`Faults::need`], for a member that only has to be of the right sort.
    pub fn need_if(
        &mut self,
        object: ValueId,
        key: &str,
        what: &str,
        fits: impl Fn(&Index, ValueId) -> bool,
    ) -> Option<ValueId> {
        let index = self.index;
        self.need(object, key, what, |value| if fits(index, value) { Some(value) } else { None })
    }

    /// Like [`Faults::need_if`], for a member that may be absent or null.
    pub fn allow_if(
        &mut self,
        object: ValueId,
        key: &str,
        what: &str,
        fits: impl Fn(&Index, ValueId) -> bool,
    ) -> Option<ValueId> {
        let index = self.index;
        self.allow(object, key, what, |value| if fits(index, value) { Some(value) } else { None })
    }

    /// Like [`Faults::need`], for a member that may be absent or null.
    pub fn allow<T>(
        &mut self,
        object: ValueId,
        key: &str,
        what: &str,
        read: impl FnOnce(ValueId) -> Option<T>,
    ) -> Option<T> {
        self.index.member(object, key).filter(|&value| self.index.value(value) != b"null")?;
        self.need(object, key, what, read)
    }

    pub fn in_file(self, file: &str) -> Vec<Finding> {
        self.found.into_iter().map(|finding| Finding { file: file.to_owned(), ..finding }).collect()
    }
}
