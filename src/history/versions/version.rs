//! One version, and reading the documents in it.

use std::path::PathBuf;
use std::sync::Arc;

use super::bundle::Bundle;
use super::name::{Name, Scope};
use super::series::{Flaw, Series};
use crate::base::error::Error;
use crate::codec::Fault;
use crate::level::document::Key;
use crate::level::{DocumentFile, Kind, Packed, Role, State, load};

#[derive(Clone)]
pub struct Version {
    pub series: Arc<Series>,
    pub index: usize,
}

impl Version {
    pub fn name(&self) -> &Name {
        &self.series.names[self.index]
    }

    pub fn path(&self) -> PathBuf {
        self.series.path(self.index)
    }

    /// The kind that it was kept as, if that was no guess.
    pub fn kind(&self) -> Option<&'static Kind> {
        crate::kinds::named(self.series.header()?.kind.as_deref()?)
    }

    /// Whether it has the level's documents of this role.
    pub fn holds(&self, role: Role, kind: &Kind) -> bool {
        let has_role = kind.layout.has(role) || (role == Role::Data && kind.layout.has_companions());
        has_role && (self.name().scope == Scope::Whole || role == Role::Data || kind.layout.autosaves(role))
    }

    /// Whether its files are intact. Nothing is unpacked.
    pub fn check(&self) -> Result<(), Flaw> {
        self.series.check(self.name().hash, Default::default())
    }

    pub fn bundle(&self) -> Result<Bundle, Flaw> {
        let tar = self.series.unpack(self.name().hash)?;
        Bundle::parse(tar).map_err(|error| Flaw { file: self.path(), cause: error.to_string() })
    }

    /// Its copy of one document. `None` if it has none.
    pub fn read(&self, key: &Key, kind: &'static Kind) -> Option<DocumentFile> {
        if !self.holds(key.role, kind) {
            return None;
        }
        match self.bundle() {
            Ok(bundle) => self.read_in(&bundle, key, kind),
            Err(flaw) => {
                let state = State::Faulty(Fault::Damaged(flaw.to_string().into()));
                Some(DocumentFile { state, ..DocumentFile::by_ending(&self.path()) })
            }
        }
    }

    /// All but the level file of a level that is one.
    pub fn companions(&self, kind: &'static Kind) -> Vec<(PathBuf, DocumentFile)> {
        let Ok(bundle) = self.bundle() else { return Vec::new() };
        let own = bundle.document(&Role::Level.into(), &kind.layout).map(|(name, _)| name);
        let others = bundle.files().filter(|(name, _)| Some(*name) != own).map(|(name, _)| name.as_path());
        others.filter_map(|name| Some((name.to_owned(), self.read_in(&bundle, &Key::data(name), kind)?))).collect()
    }

    /// Like [`Version::read`], once it has been unpacked.
    pub fn read_in(&self, bundle: &Bundle, key: &Key, kind: &'static Kind) -> Option<DocumentFile> {
        let (name, bytes) = bundle.document(key, &kind.layout)?;
        let file = load::from_bytes(kind, key.role, &name.under(self.name().id().as_ref()), bytes);
        let version = self.clone();
        let key = key.clone();
        let unpack = move || {
            let bundle = version.bundle()?;
            let document = bundle.document(&key, &kind.layout).map(|(_, bytes)| bytes.to_vec());
            document.ok_or_else(|| crate::disk::changed_meanwhile(&version.path()))
        };
        Some(DocumentFile { packed: Some(Packed(Arc::new(unpack))), ..file })
    }
}

impl From<Flaw> for Error {
    fn from(flaw: Flaw) -> Self {
        Self::refused(format!(
            "the version cannot be read, for {flaw}. Name another; to see which read, run: levelkeep verify"
        ))
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Version {}

impl std::fmt::Debug for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.name().fmt(f)
    }
}
