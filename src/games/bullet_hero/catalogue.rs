//! The device's libraries, under `resources/`: its own four folders, and each collection's.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, IoContext, Result};
use crate::base::names;
use crate::base::text;
use crate::codec::{Fault, Format};
use crate::disk::look;
use crate::kinds::bullet_hero::LIBRARIES;
use crate::kinds::bullet_hero::assets::{Asset, AssetType};
use crate::kinds::bullet_hero::collection::{Contents, DOCUMENTS, name_in_unread};
use crate::level::{Code, DocumentFile, Finding, Remedy, Role, Severity, Source, missing_resources};
use crate::library::Library;

pub const COLLECTIONS: &str = "collections";
const FROM_A_BACKUP: Remedy =
    Remedy::Advice("An earlier state may be in folder-backups/_resources, which `collections import` takes.");

#[derive(Default)]
pub struct Catalogue {
    /// The device's own first.
    pub files: Vec<Filed>,
    pub collections: Vec<Collection>,
}

pub struct Filed {
    pub path: PathBuf,
    pub asset_type: AssetType,
    /// An index into the collections.
    pub collection: Option<usize>,
    /// Or why it does not load.
    pub asset: std::result::Result<Asset, String>,
}

pub struct Collection {
    pub path: PathBuf,
    pub name: String,
    /// Empty if its document is not read.
    pub contents: Contents,
    /// Why that is not.
    pub unread: Option<Finding>,
}

fn visible_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let names = look::names_in(folder).doing("read", folder)?;
    Ok(names.iter().filter(|name| !names::is_hidden(name)).map(|name| folder.join(name)).collect())
}

fn read(path: &Path) -> std::result::Result<Vec<u8>, String> {
    look::read(path, Role::Level.size_limit()).map_err(|error| error.to_string())
}

impl Catalogue {
    pub fn of(library: &Library) -> Result<Self> {
        let mut catalogue = Self::default();
        let Some(top) = library.path_of(&LIBRARIES) else { return Ok(catalogue) };
        catalogue.add_files(&top, None)?;
        for path in visible_in(&top.join(COLLECTIONS))?.into_iter().filter(|path| path.is_dir()) {
            catalogue.add_files(&path, Some(catalogue.collections.len()))?;
            catalogue.collections.push(Collection::at(path));
        }
        Ok(catalogue)
    }

    pub fn files_of(&self, collection: usize) -> impl Iterator<Item = &Filed> {
        self.files.iter().filter(move |file| file.collection == Some(collection))
    }

    /// By its name, its folder, or the start of its id.
    pub fn collection(&self, typed: &str) -> Result<usize> {
        let fitting = |fits: &dyn Fn(&Collection) -> bool| -> Vec<usize> {
            (0..self.collections.len()).filter(|&index| fits(&self.collections[index])).collect()
        };
        let mut found = fitting(&|one| one.folder() == typed);
        if found.is_empty() {
            found = fitting(&|one| {
                text::fold(&one.name) == text::fold(typed) || (typed.len() > 3 && one.id().starts_with(typed))
            });
        }
        match found[..] {
            [only] => Ok(only),
            [] => {
                Err(Error::usage(format!("there is no collection called \"{typed}\". Run: levelkeep collections list")))
            }
            _ => Err(Error::usage(format!("several collections are called \"{typed}\". Name one by its id"))),
        }
    }

    /// Worst first.
    pub fn findings_of(&self, index: usize) -> Vec<Finding> {
        let Collection { path, contents, unread, .. } = &self.collections[index];
        let mut findings: Vec<_> = unread.iter().chain(&contents.faults).cloned().collect();
        let resources: Vec<_> = contents.media.iter().map(|entry| entry.resource.clone()).collect();
        for (name, file) in missing_resources(path, &resources) {
            let cause = format!("{name} is missing");
            findings.push(Finding::new(Code::ResourceMissing, text::slashed(&file), cause, FROM_A_BACKUP));
        }
        for resource in
            resources.iter().filter(|resource| resource.sources.iter().any(|one| matches!(one, Source::Outside(_))))
        {
            let cause = format!("{} lies outside the collection, so it will not travel with it", resource.label());
            findings.push(Finding::new(Code::ResourceOutside, DOCUMENTS[0], cause, Remedy::Edit));
        }
        for filed in self.files_of(index) {
            let file = text::slashed(filed.path.strip_prefix(path).unwrap_or(&filed.path));
            let asset = match &filed.asset {
                Ok(asset) => asset,
                Err(fault) => {
                    findings.push(Finding::new(Code::FileUnreadable, file, fault, FROM_A_BACKUP));
                    continue;
                }
            };
            if filed.path.file_stem().and_then(|stem| stem.to_str()?.parse().ok()) != Some(asset.id) {
                let cause = format!(
                    "the {} has the id {}, and its file should be named after that",
                    asset.describe(),
                    asset.id
                );
                findings.push(
                    Finding::new(Code::WrongName, &file, cause, Remedy::Advice("Rename the file."))
                        .graded(Severity::Warning),
                );
            }
            for (media_type, id) in asset
                .media()
                .into_iter()
                .filter(|id| unread.is_none() && contents.media.iter().all(|own| own.id != *id))
            {
                let cause = format!(
                    "the {} uses the {} {id}, which the collection does not have",
                    asset.describe(),
                    media_type.noun()
                );
                findings.push(Finding::new(Code::BrokenReference, &file, cause, Remedy::Edit));
            }
        }
        findings.sort_by_key(|finding| finding.severity);
        findings
    }

    fn add_files(&mut self, home: &Path, collection: Option<usize>) -> Result<()> {
        for asset_type in AssetType::ALL {
            let is_document = |path: &PathBuf| {
                Format::ALL.iter().any(|format| {
                    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(format.extension()))
                })
            };
            let mut paths: Vec<_> =
                visible_in(&home.join(asset_type.folder()))?.into_iter().filter(is_document).collect();
            // Of two formats, the game reads the JSON.
            paths.sort_by_key(|path| (path.with_extension(""), DocumentFile::by_ending(path).format != Format::Json));
            self.files.extend(paths.into_iter().map(|path| {
                let format = DocumentFile::by_ending(&path).format;
                let asset = read(&path)
                    .and_then(|bytes| Asset::read(asset_type, format, &bytes).map_err(|fault| fault.to_string()));
                Filed { path, asset_type, collection, asset }
            }));
        }
        Ok(())
    }
}

impl Filed {
    /// Of a file that does not load, its name stands in.
    pub fn id(&self) -> String {
        self.asset
            .as_ref()
            .map_or_else(|_| text::file_name(&self.path.with_extension("")).into_owned(), |asset| asset.id.to_string())
    }
}

impl Collection {
    fn at(path: PathBuf) -> Self {
        let name = DOCUMENTS.into_iter().find(|name| path.join(name).exists()).unwrap_or(DOCUMENTS[0]);
        let file = path.join(name);
        let unread = |code, cause: String| Some(Finding::new(code, name, cause, FROM_A_BACKUP));
        let (mut contents, unread) = match read(&file) {
            Err(cause) if file.exists() => (Contents::default(), unread(Code::Unavailable, cause)),
            Err(_) => (Contents::default(), unread(Code::MetadataMissing, "it is missing".into())),
            Ok(bytes) => match Contents::read(&bytes, DocumentFile::by_ending(&file).format) {
                Ok(contents) => (contents, None),
                Err(fault @ (Fault::Newer(_) | Fault::NotUnderstood(_))) => {
                    let contents = Contents { name: name_in_unread(&bytes).unwrap_or_default(), ..Contents::default() };
                    (
                        contents,
                        Some(Finding::new(
                            Code::NotUnderstood,
                            name,
                            fault.to_string(),
                            Remedy::Advice("It is left as it is."),
                        )),
                    )
                }
                Err(fault) => (Contents::default(), unread(Code::MetadataUnreadable, fault.to_string())),
            },
        };
        for fault in &mut contents.faults {
            fault.file = name.to_owned();
        }
        let name =
            if contents.name.trim().is_empty() { text::file_name(&path).into_owned() } else { contents.name.clone() };
        Self { path, name, contents, unread }
    }

    pub fn folder(&self) -> String {
        text::file_name(&self.path).into_owned()
    }

    /// Where it declares none, its folder stands in.
    pub fn id(&self) -> String {
        self.contents.id.map_or_else(|| self.folder(), |id| id.to_string())
    }

    /// Why its document does not load.
    pub fn fault(&self) -> Option<String> {
        let error = self.unread.as_ref().filter(|finding| finding.severity == Severity::Error)?;
        Some(format!("its collection file: {}", error.cause))
    }
}

/// Where the libraries are, or would be.
pub(super) fn top_of(library: &Library) -> Result<PathBuf> {
    library
        .path_of(&LIBRARIES)
        .ok_or_else(|| Error::refused("a level here is called resources, where the libraries belong. Rename it"))
}
