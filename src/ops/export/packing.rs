//! Which files go into an export, and what stays out.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::{IoContext, Result};
use crate::base::password::Password;
use crate::base::{names, text};
use crate::disk::Producer;
use crate::disk::look::{self, Stamp};
use crate::disk::tree::{Shape, Tree};
use crate::kinds::{Resource, Role, Source};
use crate::library::{Level, is_never_unused};
use crate::ops::replace::{self, Replacement};

/// A file of the export.
pub enum Packed {
    Copy(PathBuf, Stamp),
    /// A document that was rewritten or encrypted for the export.
    Made(Arc<Producer>),
}

pub struct Packing<'a> {
    level: &'a Level,
    pub files: BTreeMap<PathBuf, Packed>,
    pub notes: Vec<String>,
}

impl Packing<'_> {
    fn add(&mut self, name: &Path, source: PathBuf) -> Result<()> {
        let stamp = Stamp::of(&look::regular_file(&source).doing("read", &source)?);
        self.files.insert(name.to_owned(), Packed::Copy(source, stamp));
        Ok(())
    }

    fn add_own(&mut self, path: &Path) -> Result<()> {
        self.add(path.strip_prefix(&self.level.path).unwrap_or(path), path.to_owned())
    }

    /// Gives the new name of each path that was copied in from outside.
    fn add_resources(&mut self, resources: &[Resource]) -> Result<HashMap<String, String>> {
        let (folder, mut copied_in) = (&self.level.path, HashMap::new());
        let inside = |resource: &'_ Resource| {
            resource
                .sources
                .iter()
                .filter_map(Source::inside)
                .map(|file| folder.join(file))
                .filter(|file| file.is_file())
                .collect::<Vec<_>>()
        };
        resources.iter().flat_map(inside).try_for_each(|file| self.add_own(&file))?;
        for resource @ Resource { name, sources } in resources {
            let outside = sources.iter().find_map(|source| match source {
                Source::Outside(uri) | Source::Unclear(uri) => {
                    Some((uri, folder.join(uri))).filter(|(_, path)| path.is_file())
                }
                _ => None,
            });
            match (outside, sources.first()) {
                _ if !inside(resource).is_empty() || sources.contains(&Source::Shipped) => {}
                (Some((uri, _)), _) if copied_in.contains_key(uri) => {}
                (Some((uri, path)), _) => {
                    let file = self.free_name(&path);
                    self.notes.push(format!("Copied in as {file}, for {name}: {}", path.display()));
                    self.add(file.as_ref(), path)?;
                    copied_in.insert(uri.clone(), file);
                }
                (None, Some(Source::Url(url))) => self.notes.push(format!("Left out, since {name} is a URL: {url}")),
                (None, Some(Source::Inside(file))) => {
                    self.notes.push(format!("Missing, for {name}: {}", file.display()))
                }
                (None, Some(Source::Outside(uri) | Source::Unclear(uri))) => {
                    self.notes.push(format!("Missing, for {name}: {uri}"))
                }
                (None, _) => {}
            }
        }
        Ok(copied_in)
    }

    /// It is never a name that the level has for something else, there or missing.
    fn free_name(&self, source: &Path) -> String {
        let named: Vec<_> = self
            .level
            .resources()
            .iter()
            .flat_map(|one| &one.sources)
            .filter_map(|one| Some(one.inside()?.to_owned()))
            .collect();
        let taken: Vec<_> =
            self.files.keys().chain(&named).filter_map(|path| Some(names::canonical(path.iter().next()?))).collect();
        let wanted = names::tame(&text::file_name(source));
        let numbered = (2..).map(|number| {
            wanted
                .rsplit_once('.')
                .map_or(format!("{wanted}-{number}"), |(stem, ending)| format!("{stem}-{number}.{ending}"))
        });
        let is_free = |name: &String| !name.is_empty() && !taken.contains(&names::canonical(name.as_ref()));
        std::iter::once(wanted.clone()).chain(numbered).find(is_free).unwrap_or_default()
    }

    /// Points the documents at what was copied in, and encrypts the level file where it was or is asked to be.
    fn rewrite_documents(&mut self, copied_in: &HashMap<String, String>, password: Option<&Password>) -> Result<()> {
        let kind = self.level.kind();
        for (document, file) in
            self.level.reading.documents.iter().filter_map(|document| Some((document, document.file()?)))
        {
            let password =
                file.password.as_ref().or(password.filter(|_| document.role == Role::Level && !file.is_encrypted));
            let relinked = match copied_in.is_empty() {
                true => None,
                false => replace::rewritten(kind, document.role, &replace::bytes_of(file, document.role)?, |json| {
                    Ok(kind.relink(&json, copied_in))
                })?,
            };
            let producer = match relinked {
                Some(bytes) => replace::verbatim(kind, document.role, file.format, replace::given(bytes)),
                None if password.is_some() && !file.is_encrypted => {
                    Producer::Copy { from: file.path.clone(), hash: file.hash }
                }
                None => continue,
            };
            let clear = Replacement::new(file.format, producer, "");
            let new = if let Some(password) = password { clear.sealed(password.clone()) } else { clear };
            let name = text::file_name(&document.home(new.format, new.protected).unwrap_or_default()).into_owned();
            self.files.remove(Path::new(&file.name()));
            self.files.insert(name.into(), Packed::Made(Arc::new(new.producer)));
        }
        Ok(())
    }
}

pub fn pack<'a>(level: &'a Level, folder_password: Option<&Password>) -> Result<Packing<'a>> {
    let mut packing = Packing { level, files: BTreeMap::new(), notes: Vec::new() };
    if level.kind().is_one_file() {
        return packing.add(Path::new(&*level.folder()), level.path.clone()).map(|()| packing);
    }
    let own = level
        .reading
        .documents
        .iter()
        .filter_map(|document| Some(document.file()?.path.clone()))
        .chain(level.find_cover());
    own.into_iter().try_for_each(|file| packing.add_own(&file))?;
    let copied_in = packing.add_resources(&level.resources())?;
    let knows_what_it_uses = level.reading.facts.as_ref().is_some_and(|facts| facts.resources.is_some())
        && level.reading.content(Role::Metadata).is_some();
    // Spare copies of an encrypted level may be clear ones.
    let (hides_spares, mut left_out) =
        (level.is_protected() || folder_password.is_some() || level.kind().has_schema(), Vec::new());
    let spares: std::collections::HashSet<_> = level
        .reading
        .documents
        .iter()
        .flat_map(|one| one.files.iter().chain(&one.conflicts))
        .map(|file| &file.path)
        .collect();
    for entry in Tree::without(&crate::ops::folders::staying_in(level), &level.path, &[])?
        .entries
        .iter()
        .filter(|entry| entry.shape != Shape::Folder)
    {
        let (name, path) = (entry.path.as_path(), entry.path.under(&level.path));
        let is_spare = is_never_unused(name) || spares.contains(&&path);
        let is_dead = level.kind().is_project() && crate::kinds::is_bak(&text::file_name(name));
        match packing.files.contains_key(name) {
            true => {}
            false if knows_what_it_uses || (hides_spares && is_spare) || is_dead || !path.is_file() => {
                left_out.push(entry.path.to_string())
            }
            false => packing.add(name, path)?,
        }
    }
    packing
        .notes
        .extend((!left_out.is_empty()).then(|| format!("Left out, as not used: {}", text::some_of(&left_out, 50))));
    if !knows_what_it_uses && level.kind().has_schema() {
        packing.notes.push("Its documents are not read here, so every file goes along, used or not.".into());
    }
    packing.notes.extend(level.is_protected().then(|| "Its level file stays encrypted, with its own password.".into()));
    packing.rewrite_documents(&copied_in, folder_password)?;
    Ok(packing)
}
