//! `collections`: one of the device's collections into an archive, and those in an archive onto the device.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use uuid::Uuid;

use super::catalogue::{COLLECTIONS, Catalogue};
use crate::base::error::{Error, IoContext, Result};
use crate::base::{names, text};
use crate::codec::archive::Form;
use crate::disk::tree::Item;
use crate::disk::{Action, Change, Expectation, Plan, Producer, StoredPath, Verb};
use crate::kinds::bullet_hero::LIBRARIES;
use crate::kinds::bullet_hero::collection::{self, Contents, DOCUMENTS};
use crate::level::{DocumentFile, Finding, Severity};
use crate::library::{Library, absolute};
use crate::ops::steps::survey::{self, Files, Incoming, Survey};
use crate::ops::steps::{arrival, folders};
use crate::ops::{Planner, export};

#[derive(Clone, Debug)]
pub struct ExportCollection {
    /// Its name, its folder or its id.
    pub collection: String,
    /// By default the one that `out` ends in, else a zip.
    pub form: Option<Form>,
    /// The result itself, unless it is a folder that exists.
    pub out: PathBuf,
}

pub fn plan_export(planner: &Planner, request: &ExportCollection) -> Result<Plan> {
    let catalogue = Catalogue::of(planner.library)?;
    let index = catalogue.collection(&request.collection)?;
    let collection = &catalogue.collections[index];
    let mut out = absolute(&request.out).doing("read", &request.out)?;
    let form = request.form.or(export::Export::form_by_name(&out)).unwrap_or(Form::Zip);
    if !matches!(form, Form::Zip | Form::TarGz | Form::Folder) {
        return Err(Error::usage("a collection is exported as zip, tar.gz or folder"));
    }
    if out.is_dir() {
        out.push(format!("{}{}", names::to_file_name(&collection.name), form.ending()));
    }
    if out.starts_with(&collection.path) {
        return Err(Error::refused(format!(
            "{} would lie in the collection. Name another place with --out",
            out.display()
        )));
    }
    let findings = catalogue.findings_of(index);
    let said = |finding: &Finding| format!("{}: {}", finding.file, finding.cause);
    if let Some(error) = findings.iter().find(|finding| finding.severity == Severity::Error) {
        return Err(Error::refused(format!("{}/{}. Run: levelkeep collections check", collection.name, said(error))));
    }
    let change = Change {
        notes: findings.iter().map(said).collect(),
        ..export::of_folder(planner.library, &collection.path, form, out)?
    };
    Ok(planner.plan(Verb::Export, vec![change]))
}

pub fn plan_import(planner: &Planner, sources: &[PathBuf]) -> Result<Plan> {
    let mut changes = Vec::new();
    for source in sources {
        let source = absolute(source).doing("read", source)?;
        let found = Survey::of(&source, planner.library, planner.progress)
            .and_then(|survey| arriving(planner.library, &source, survey));
        match found {
            Ok(found) if found.is_empty() => {
                let none =
                    Error::refused(format!("{} holds no collection: it has no {}", source.display(), DOCUMENTS[0]));
                changes.push(Change::refused(&source, &none));
            }
            Ok(found) => changes.extend(found),
            Err(error) => changes.push(Change::refused(&source, &error)),
        }
    }
    Ok(planner.plan(Verb::Import, changes))
}

/// A change for each collection in `source`. Nothing that is here is replaced.
pub fn arriving(library: &Library, source: &Path, Survey { archive, mut files, .. }: Survey) -> Result<Vec<Change>> {
    let documents = files.keys().filter(|file| DOCUMENTS.iter().any(|name| file.ends_with(name)));
    let mut homes: Vec<_> = documents.filter_map(|file| Some(file.parent()?.to_owned())).collect();
    homes.dedup();
    if homes.is_empty() {
        return Ok(Vec::new());
    }
    folders::refuse_if_read_only(&library.root)?;
    let catalogue = Catalogue::of(library)?;
    let top = super::catalogue::top_of(library)?.join(COLLECTIONS);
    let mut taken: HashSet<_> = catalogue.collections.iter().flat_map(|one| [one.id(), one.folder()]).collect();
    let mut changes: Vec<Change> = Vec::new();
    let mut wanted = HashSet::new();
    for home in homes {
        let mut own = survey::take_folder(&mut files, &home);
        let Some(name) = DOCUMENTS.into_iter().map(Path::new).find(|name| own.contains_key(*name)) else { continue };
        let bytes = arrival::bytes_of(vec![&own[name]], archive.as_ref(), source)?.remove(0);
        let contents = Contents::read(&bytes, DocumentFile::by_ending(name).format).map_err(|fault| {
            Error::refused(format!("{}: {}: {fault}. Nothing was imported", source.display(), name.display()))
        })?;
        if let Some(twin) = catalogue.collections.iter().find(|one| has_all(&one.path, &own)) {
            changes.insert(
                0,
                Change::new(&twin.path, format!("Nothing to import: the collection \"{}\" is here already", twin.name)),
            );
            continue;
        }
        let id = contents.id.filter(|id| taken.insert(id.to_string())).unwrap_or_else(Uuid::new_v4);
        let path = top.join(id.to_string());
        let summary = format!("Import the collection \"{}\" ({})", contents.name, text::count(own.len(), "file"));
        let mut change = Change {
            is_joined: changes.iter().any(Change::has_work),
            ..Change::new(&path, summary).named(&contents.name)
        };
        let mut items = Vec::new();
        if contents.id != Some(id) {
            let renamed = collection::with_id(&bytes, id)
                .ok_or_else(|| Error::refused("the collection's id is taken, and cannot be changed"))?;
            own.remove(name);
            items.extend(StoredPath::new(name.to_owned()).map(|name| Item::made(name, Producer::bytes(renamed))));
            change
                .notes
                .push(format!("Its id is taken by one that differs, so both are kept, and this one gets {id}."));
        }
        wanted.extend(own.values().filter_map(Incoming::number_in_archive));
        items.extend(survey::items_of(own));
        change.expects.push(Expectation::Absent(path.clone()));
        let says = format!("Create {}/{COLLECTIONS}/{id}", LIBRARIES.name);
        change.step(says, Action::Place { path, items: Item::with_folders(items) });
        changes.push(change);
    }
    if let Some(archive) = archive {
        survey::unpack_first(&mut changes, archive, wanted);
    }
    Ok(changes)
}

fn has_all(folder: &Path, files: &Files) -> bool {
    files.iter().all(|(name, file)| file.is_same_as(&folder.join(name)))
}
