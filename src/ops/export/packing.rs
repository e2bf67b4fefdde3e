//! Which files go into an export, and what stays out.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::{IoContext, Result};
use crate::base::password::Password;
use crate::base::{names, text};
use crate::codec::archive::Form;
use crate::disk::Producer;
use crate::disk::look::{self, Stamp};
use crate::disk::tree::{Shape, Tree};
use crate::level::{self, Resource, Role, Source};
use crate::library::{Level, is_never_unused};
use crate::ops::steps::folders;
use crate::ops::steps::replace::{self, Replacement};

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
        self.add(path.strip_prefix(self.level.top()).unwrap_or(path), path.to_owned())
    }

    /// Those that work here, and would not for whoever gets the export.
    fn warn_of_names(&mut self) {
        let mut refused = Vec::new();
        let mut spellings = HashMap::new();
        for path in self.files.keys() {
            let name = text::slashed(path);
            if !names::suits_windows(path) {
                refused.push(name.clone());
            }
            if let Some(first) = spellings.insert(names::canonical(path.as_os_str()), name.clone()) {
                self.notes.push(format!("{first} and {name} are one name on Windows and macOS. Rename one of them."));
            }
        }
        if !refused.is_empty() {
            self.notes.push(format!(
                "Windows cannot have these names, so rename them for its users: {}",
                text::some_of(&refused, 10)
            ));
        }
    }

    /// Gives the new name of each path that was copied in from outside.
    fn add_resources(&mut self, resources: &[Resource]) -> Result<HashMap<String, String>> {
        let folder = self.level.top();
        let mut copied_in = HashMap::new();
        let inside = |resource: &'_ Resource| {
            resource
                .sources
                .iter()
                .filter_map(Source::inside)
                .map(|file| folder.join(file))
                .filter(|file| file.is_file())
                .collect::<Vec<_>>()
        };
        for file in resources.iter().flat_map(inside) {
            self.add_own(&file)?;
        }
        for resource @ Resource { name, sources, .. } in resources {
            let outside = sources.iter().find_map(|source| match source {
                Source::Outside(uri) | Source::Unclear(uri) => {
                    Some((uri, folder.join(uri))).filter(|(_, path)| path.is_file())
                }
                _ => None,
            });
            match (outside, sources.first()) {
                _ if !inside(resource).is_empty() || sources.contains(&Source::Shipped) => {}
                (Some((uri, _)), _) if copied_in.contains_key(uri) => {}
                // Nothing would point the level at the copy.
                (Some((uri, _)), _) if self.level.kind().sharing.is_none() => {
                    self.notes.push(format!("Left out, since {name} lies outside its folder: {uri}"))
                }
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
        let wanted = names::to_file_name(&text::file_name(source));
        let numbered = (2..).map(|number| {
            wanted
                .rsplit_once('.')
                .map_or(format!("{wanted}-{number}"), |(stem, ending)| format!("{stem}-{number}.{ending}"))
        });
        let is_free = |name: &String| !name.is_empty() && !taken.contains(&names::canonical(name.as_ref()));
        std::iter::once(wanted.clone()).chain(numbered).find(is_free).unwrap_or_default()
    }

    /// Points the documents at what was copied in, leaves no absolute path in them, and encrypts the level file or
    /// decrypts it as `form` needs.
    fn rewrite_documents(
        &mut self,
        copied_in: &HashMap<String, String>,
        form: Form,
        given: Option<&Password>,
    ) -> Result<()> {
        let kind = self.level.kind();
        let sources: Vec<_> = self.level.resources().into_iter().flat_map(|resource| resource.sources).collect();
        let names_outside = !copied_in.is_empty() || sources.iter().any(|source| matches!(source, Source::Outside(_)));
        for (document, file) in
            self.level.reading.documents.iter().filter_map(|document| Some((document, document.file()?)))
        {
            let password = match form {
                _ if holds_clear_level(form) => None,
                Form::FolderGpg if document.role == Role::Level && !file.is_encrypted => given,
                _ => file.password.as_ref(),
            };
            let relinked = if let Some(sharing) = kind.sharing
                && names_outside
                && file.content.is_some()
            {
                let bytes = replace::bytes_of(file, document.role)?;
                replace::rewritten(kind, document.role, &bytes, |json| Ok(sharing.relink(&json, copied_in)))?
            } else {
                None
            };
            let producer = match relinked {
                Some(bytes) => replace::verbatim(kind, document.role, file.format, replace::given(bytes)),
                None if file.is_encrypted && holds_clear_level(form) => {
                    Producer::bytes(replace::bytes_of(file, document.role)?)
                }
                None if password.is_some() && !file.is_encrypted => {
                    Producer::Copy { from: file.path.clone(), hash: file.hash }
                }
                None => continue,
            };
            let clear = Replacement::new(file.format, producer, "");
            let new = if let Some(password) = password { clear.encrypted(password.clone()) } else { clear };
            let name = text::file_name(&document.home(new.format, new.protected).unwrap_or_default()).into_owned();
            self.files.remove(Path::new(&file.name()));
            self.files.insert(name.into(), Packed::Made(Arc::new(new.producer)));
        }
        Ok(())
    }
}

/// The game cannot open an encrypted level file inside an archive. Here the archive's own password guards it.
pub fn holds_clear_level(form: Form) -> bool {
    form.needs_password() && !form.is_folder()
}

pub fn pack<'a>(level: &'a Level, form: Form, password: Option<&Password>) -> Result<Packing<'a>> {
    let mut packing = Packing { level, files: BTreeMap::new(), notes: Vec::new() };
    if !level.kind().layout.has_media() {
        for file in level.document_paths() {
            packing.add_own(&file)?;
        }
        packing.add_resources(&level.resources())?;
        packing.warn_of_names();
        return Ok(packing);
    }
    let own = level
        .reading
        .documents
        .iter()
        .filter_map(|document| Some(document.file()?.path.clone()))
        .chain(level.find_cover());
    for file in own {
        packing.add_own(&file)?;
    }
    let copied_in = packing.add_resources(&level.resources())?;
    if let Some(sharing) = level.kind().sharing
        && !form.needs_password()
    {
        for note in sharing.shared_notes(&level.path.join(sharing.notes_folder()))? {
            packing.add_own(&note)?;
        }
    }
    let knows_what_it_uses = level.knows_what_it_uses();
    // Spare copies of an encrypted level may be clear ones.
    let hides_spares = level.is_protected() || form == Form::FolderGpg || level.kind().has_schema;
    let mut left_out = Vec::new();
    let spares: std::collections::HashSet<_> = level
        .reading
        .documents
        .iter()
        .flat_map(|one| one.files.iter().chain(&one.conflicts))
        .map(|file| &file.path)
        .collect();
    for entry in Tree::without(&folders::staying_in(level), &level.path, &[])?
        .entries
        .iter()
        .filter(|entry| entry.shape != Shape::Folder)
    {
        let name = entry.path.as_path();
        let path = entry.path.under(&level.path);
        let is_spare = is_never_unused(&level.path, name) || spares.contains(&&path);
        let is_dead = level.kind().layout.may_use_any_file() && level::is_bak(&text::file_name(name));
        if packing.files.contains_key(name) || level.kind().layout.is_own_copy(name) {
            continue;
        }
        if knows_what_it_uses || (hides_spares && is_spare) || is_dead || !path.is_file() {
            left_out.push(entry.path.to_string());
        } else {
            packing.add(name, path)?;
        }
    }
    if !left_out.is_empty() {
        packing.notes.push(format!("Left out, as not used: {}", text::some_of(&left_out, 50)));
    }
    if !knows_what_it_uses && level.kind().has_schema {
        packing.notes.push("Its documents are not read here, so every file goes along, used or not.".into());
    }
    if level.is_protected() {
        packing.notes.push(match form {
            _ if holds_clear_level(form) => {
                "Its level file is decrypted, and guarded by the archive's password alone.".into()
            }
            Form::Zip | Form::TarGz => "Its level file stays encrypted, so the game will not import this archive. \
                                        For the game, export it as zip-aes."
                .into(),
            _ => "Its level file stays encrypted, with its own password.".into(),
        });
    }
    packing.rewrite_documents(&copied_in, form, password)?;
    packing.warn_of_names();
    Ok(packing)
}
