//! The device's libraries, under `resources/`: its own four folders, and each collection's.

use std::path::{Path, PathBuf};

use crate::base::error::{IoContext, Result};
use crate::base::text;
use crate::codec::{Format, json};
use crate::disk::look;
use crate::kinds::bullet_hero::assets::{self, Asset, AssetType};
use crate::kinds::bullet_hero::{LIBRARIES, codec};
use crate::level::{DocumentFile, Role};
use crate::library::Library;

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
    pub fault: Option<String>,
}

fn visible_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let names = look::names_in(folder).doing("read", folder)?;
    Ok(names.iter().filter(|name| !name.as_encoded_bytes().starts_with(b".")).map(|name| folder.join(name)).collect())
}

fn read(path: &Path) -> std::result::Result<Vec<u8>, String> {
    look::read(path, Role::Level.size_limit()).map_err(|error| error.to_string())
}

impl Catalogue {
    pub fn of(library: &Library) -> Result<Self> {
        let mut catalogue = Self::default();
        let Some(top) = library.path_of(&LIBRARIES) else { return Ok(catalogue) };
        catalogue.add_files(&top, None)?;
        for path in visible_in(&top.join("collections"))?.into_iter().filter(|path| path.is_dir()) {
            catalogue.add_files(&path, Some(catalogue.collections.len()))?;
            catalogue.collections.push(Collection::at(path));
        }
        Ok(catalogue)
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
        let name = declared_name(&path);
        let fault = name.as_ref().err().map(|cause| format!("its collection file: {cause}"));
        Self { name: name.ok().flatten().unwrap_or_else(|| text::file_name(&path).into_owned()), path, fault }
    }
}

/// The name in a collection's own file, or why that does not load. Only JSON is read for it.
fn declared_name(collection: &Path) -> std::result::Result<Option<String>, String> {
    let [as_json, as_blob] = Format::ALL.map(|format| collection.join("collection").with_extension(format.extension()));
    if as_blob.exists() && !as_json.exists() {
        codec::check_game_blob(&read(&as_blob)?).map_err(|fault| fault.to_string())?;
        return Ok(None);
    }
    let bytes = read(&as_json)?;
    let text = json::well_formed(&bytes).map_err(|fault| fault.to_string())?;
    Ok(assets::collection_name(text.as_bytes()))
}
