//! Reading a level's documents, or an autosave's, and finding them fit for a version.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::bundle::{Bundle, Packer};
use super::name::{Name, Scope};
use crate::base::clock::{self, Time};
use crate::base::error::{IoContext, Result};
use crate::base::platform;
use crate::disk::look::{self, Hash};
use crate::disk::{StoredPath, changed_meanwhile};
use crate::level::{DocumentFile, Holds, Kind, LevelId, Reading, Role, load, verdicts};

/// The files that one version is made of.
#[derive(Clone, Debug)]
pub struct Source {
    kind: &'static Kind,
    top: PathBuf,
    files: Vec<SourceFile>,
    /// What a plan has parsed already, by the hash of its bytes.
    judged: HashMap<Hash, Option<usize>>,
    /// Of the level file, if a plan has read it.
    level_hash: Option<Hash>,
    scope: Scope,
}

#[derive(Clone, Debug)]
struct SourceFile {
    /// `None` for a project's code and other text.
    role: Option<Role>,
    path: PathBuf,
    name: StoredPath,
}

pub struct Save {
    pub bundle: Bundle,
    pub hash: Hash,
    pub modified: Time,
    pub scope: Scope,
    /// What its metadata declares.
    pub id: Option<LevelId>,
}

fn is_fit(file: &DocumentFile) -> bool {
    file.is_sound() && !file.has_wrong_value()
}

impl Source {
    /// `None` for a level that lacks its main file.
    pub fn of(kind: &'static Kind, level: &Reading) -> Option<Self> {
        level.main_file()?;
        let mut source = Self::empty(kind, level.top(), Scope::Whole);
        source.level_hash = level.file(Role::Level).and_then(|file| file.hash);
        let mut roles = HashMap::default();
        for document in level.documents.iter().filter(|one| kind.layout.has(one.role) || kind.layout.has_companions()) {
            let Some(file) = document.file() else {
                source.scope = Scope::Partial;
                continue;
            };
            roles.insert(&file.path, document.role);
            if let Some(hash) = file.hash.filter(|_| is_fit(file)) {
                let objects = level.facts.as_ref().map(|facts| facts.objects);
                source.judged.insert(hash, objects.filter(|_| !file.is_encrypted));
            }
            if !kind.layout.autosaves(document.role) {
                source.add(Some(document.role), &file.path)?;
            }
        }
        for (path, _) in level.autosaved() {
            source.add(roles.get(&path).copied(), &path)?;
        }
        source.files.sort_by(|a, b| a.name.cmp(&b.name));
        Some(source)
    }

    /// `copy` is a level file, or the folder of a project's text files.
    pub fn of_ring_copy(kind: &'static Kind, copy: &Path) -> Option<Self> {
        if kind.layout.autosave_holds() == Holds::TextFiles {
            let site = crate::kinds::site_of_backup(copy).ok()?;
            let reading = crate::kinds::read_known(&site, crate::level::Depth::Card, kind, || kind).reading;
            return Some(Self { scope: Scope::Ring, ..Self::of(kind, &reading)? });
        }
        let file = DocumentFile::by_ending(copy);
        let ending = kind.layout.endings().first().copied().unwrap_or(file.format.extension());
        let name = StoredPath::new(format!("level.{ending}{}", if file.is_encrypted { ".gpg" } else { "" }).into())?;
        let files = vec![SourceFile { role: Some(Role::Level), path: file.path, name }];
        Some(Self { files, ..Self::empty(kind, copy, Scope::Ring) })
    }

    fn empty(kind: &'static Kind, top: &Path, scope: Scope) -> Self {
        Self { kind, top: top.to_owned(), files: Vec::new(), judged: HashMap::default(), level_hash: None, scope }
    }

    fn add(&mut self, role: Option<Role>, path: &Path) -> Option<()> {
        let name = match self.kind.layout.endings().first() {
            // A level that is one file is the same under any name.
            Some(ending) if role == Some(Role::Level) => StoredPath::new(format!("level.{ending}").into())?,
            _ => StoredPath::within(&self.top, path).ok()?,
        };
        self.files.push(SourceFile { role, path: path.to_owned(), name });
        Some(())
    }

    pub fn kind(&self) -> &'static Kind {
        self.kind
    }

    /// Whether it is known, without reading again, to hold something else than this version.
    pub fn differs_from(&self, version: &Name) -> bool {
        self.level_hash.is_some_and(|own| own != version.autosaved_hash)
    }

    /// The files as they are now. Metadata that does not load is left out, where a level file can do without.
    pub fn read(&self) -> Result<Save> {
        let mut scope = self.scope;
        let mut modified = Time::UNIX_EPOCH;
        let mut id = None;
        let mut packer = Packer::new();
        for file in &self.files {
            let attributes = look::regular_file(&file.path).doing("read", &file.path)?;
            modified = modified.max(clock::from_system(attributes.modified().doing("read", &file.path)?));
            let limit = self.kind.layout.size_limit(file.role.unwrap_or(Role::Data));
            look::within_limit(attributes.len(), limit).doing("read", &file.path)?;
            if file.role != Some(Role::Metadata) {
                let opened = platform::open_patiently(&file.path).doing("read", &file.path)?;
                if !packer.add(&file.name, attributes.len(), opened).doing("read", &file.path)? {
                    return Err(changed_meanwhile(&file.path));
                }
                continue;
            }
            let bytes = look::read_sized(&file.path, attributes.len(), limit).doing("read", &file.path)?;
            let metadata = load::from_bytes(self.kind, Role::Metadata, &file.path, &bytes);
            id = metadata.content.as_ref().and_then(|content| self.kind.card(content).id);
            if is_fit(&metadata) || self.kind.layout.autosaves(Role::Metadata) {
                packer.add(&file.name, bytes.len() as u64, &bytes[..]).doing("read", &file.path)?;
            } else {
                scope = Scope::Partial;
            }
        }
        let bundle = packer.finish().doing("read", &self.top)?;
        Ok(Save { hash: Hash::of(bundle.tar()), bundle, modified, scope, id })
    }

    /// The name of its version, as yet with no base. `None` if a document is damaged.
    pub fn name_if_sound(&self, save: &Save, time: Time) -> Option<Name> {
        let roles: HashMap<_, _> = self.files.iter().filter_map(|file| Some((&file.name, file.role?))).collect();
        let mut count = Some(self.files.len());
        for (name, bytes) in save.bundle.files() {
            let Some(&role) = roles.get(name) else { continue };
            let hash = Hash::of(bytes);
            let objects = match (self.judged.get(&hash), verdicts::objects_in(self.kind, hash)) {
                (Some(objects), _) => *objects,
                (None, Some(objects)) if role == Role::Level => Some(objects),
                _ => {
                    let file = Some(load::from_bytes(self.kind, role, name.as_path(), bytes)).filter(is_fit)?;
                    file.content.filter(|_| role == Role::Level).map(|content| self.kind.facts(&content).objects)
                }
            };
            if role == Role::Level {
                count = objects;
            }
        }
        let autosaved_hash = save.bundle.autosaved_hash(&self.kind.layout);
        Some(Name {
            time,
            hash: save.hash,
            base: None,
            autosaved_hash,
            count,
            bytes: save.bundle.size(),
            scope: save.scope,
        })
    }
}
