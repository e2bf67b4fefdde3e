//! Passwords live in memory only, for one run.

use std::sync::{Arc, Mutex, PoisonError};

#[derive(Clone, PartialEq, Eq)]
pub struct Password(Arc<str>);

impl Password {
    /// `None` for no text.
    pub fn new(text: &str) -> Option<Self> {
        (!text.is_empty()).then(|| Self(text.into()))
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Debug for Password {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Password")
    }
}

/// The passwords given so far. Its clones share them.
#[derive(Clone, Debug, Default)]
pub struct Keyring(Arc<Mutex<Vec<Password>>>);

impl Keyring {
    pub fn add(&self, password: Password) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|known| *known != password);
        all.insert(0, password);
    }

    /// Newest first.
    pub fn all(&self) -> Vec<Password> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
