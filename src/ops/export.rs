//! `export`: what a level uses, as a folder or an archive.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::planner::Planner;
use super::replace::{self, Replacement};
use crate::base::clock::{self, Clock};
use crate::base::error::{Error, IoContext, Result, if_found};
use crate::base::password::Password;
use crate::base::{names, text};
use crate::codec::archive::{self, Archive, Content, Form, Member};
use crate::disk::look::{self, Hash, Stamp};
use crate::disk::tree::{Item, Origin, Shape, Tree};
use crate::disk::{Action, Change, Expectation, Plan, Producer, Publication, Published, StoredPath};
use crate::kinds::{Code, Resource, Role, Severity, Source};
use crate::library::{Level, absolute, is_never_unused};

#[derive(Clone, Debug)]
pub struct Export {
    pub levels: Vec<PathBuf>,
    pub form: Form,
    /// The result itself, unless it is a folder that exists.
    pub out: PathBuf,
    /// For a form that needs one.
    pub password: Option<Password>,
}

pub fn plan(planner: &Planner, request: &Export) -> Result<Plan> {
    let out = absolute(&request.out).doing("read", &request.out)?;
    if !out.is_dir() && (request.levels.len() > 1 || !out.parent().is_some_and(Path::is_dir)) {
        let folder = if request.levels.len() > 1 { &out } else { out.parent().unwrap_or(&out) };
        return Err(Error::refused(format!("{} is not a folder that exists. Make it first", folder.display())));
    }
    let change = |level: &Level| {
        // The game names folders after ids, which tell a reader nothing.
        let is_unique =
            planner.library.levels.iter().filter(|other| other.words().name == level.words().name).count() == 1;
        let name = Some(names::tame(&level.name()))
            .filter(|name| is_unique && !name.is_empty() && uuid::Uuid::try_parse(&level.folder()).is_ok());
        let name = format!("{}{}", name.unwrap_or_else(|| level.folder().into_owned()), request.form.ending());
        change(planner, request, level, if out.is_dir() { out.join(name) } else { out.clone() })
    };
    Ok(planner.plan("export", planner.each_level(&request.levels, change)?))
}

/// A file of the export.
enum Packed {
    Copy(PathBuf, Stamp),
    /// A document that was rewritten or encrypted for the export.
    Made(Arc<Producer>),
}

struct Packing<'a> {
    level: &'a Level,
    files: BTreeMap<PathBuf, Packed>,
    notes: Vec<String>,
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

fn pack<'a>(level: &'a Level, request: &Export) -> Result<Packing<'a>> {
    let mut packing = Packing { level, files: BTreeMap::new(), notes: Vec::new() };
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
    let folder_password = request.password.as_ref().filter(|_| request.form == Form::FolderGpg);
    // Spare copies of an encrypted level may be clear ones.
    let (hides_spares, mut left_out) =
        (level.is_protected() || folder_password.is_some() || level.kind().has_schema(), Vec::new());
    let spares: Vec<_> = level
        .reading
        .documents
        .iter()
        .flat_map(|one| one.files.iter().chain(&one.conflicts))
        .map(|file| &file.path)
        .collect();
    for entry in Tree::walk(&level.path, &[])?.entries.iter().filter(|entry| entry.shape != Shape::Folder) {
        let (name, path) = (entry.path.as_path(), entry.path.under(&level.path));
        let is_spare = is_never_unused(name) || spares.contains(&&path);
        match packing.files.contains_key(name) {
            true => {}
            false if knows_what_it_uses || (hides_spares && is_spare) || !path.is_file() => {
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

fn change(planner: &Planner, request: &Export, level: &Level, path: PathBuf) -> Result<Change> {
    if let Some(error) =
        level.findings.iter().find(|finding| finding.severity() == Severity::Error && finding.code != Code::Interrupted)
    {
        return Err(Error::refused(error.message(&level.folder())));
    }
    let real = path.parent().and_then(|parent| parent.canonicalize().ok()).unwrap_or_default();
    if let Some(home) = planner.library.levels.iter().find(|home| real.starts_with(&home.path) || home.path == path) {
        return Err(Error::refused(format!(
            "{} would lie in the level {}. Name another place with --out",
            path.display(),
            home.folder()
        )));
    }
    let there = if_found(path.symlink_metadata()).doing("read", &path)?;
    if there.as_ref().is_some_and(|there| request.form.is_folder() || !there.is_file()) {
        return Err(Error::refused(format!(
            "{} is there already, and only a file is ever replaced. Name another place",
            path.display()
        )));
    }
    let Packing { files, notes, .. } = pack(level, request)?;
    let size_of = |file: &Packed| if let Packed::Copy(_, stamp) = file { stamp.size } else { level.documents_size() };
    let (count, size) = (files.len(), files.values().map(size_of).sum());
    let is_too_large = count > archive::MOST_ENTRIES
        || size > archive::MOST_IN_ALL
        || files.values().any(|file| size_of(file) > archive::MOST_EACH);
    if is_too_large && !request.form.is_folder() {
        return Err(Error::refused(
            "it is past an archive's limits of 4,096 files, 512 MiB each and 1 GiB in all. Export it as a folder",
        ));
    }
    let mut change = Change {
        notes,
        ..Change::new(&level.path, format!("Export {} ({})", text::count(count, "file"), text::size(size)))
    };
    level.reading.documents.iter().for_each(|document| replace::expect_unchanged(&mut change, document));
    for file in files.values() {
        change.expects.extend(if let Packed::Copy(source, stamp) = file {
            Some(Expectation::Stamp(source.clone(), *stamp))
        } else {
            None
        });
    }
    let content =
        if request.form.is_folder() { as_folder(files) } else { as_archive(files, request, planner.library.clock) };
    let says = format!("{} {}", if there.is_some() { "Overwrite" } else { "Write" }, path.display());
    change.step(says, Action::Publish(Publication { path, replaces: there.as_ref().map(Stamp::of), size, content }));
    Ok(change)
}

fn as_folder(files: BTreeMap<PathBuf, Packed>) -> Published {
    let item = |(name, file)| {
        Some(match (StoredPath::new(name)?, file) {
            (name, Packed::Copy(source, stamp)) => Item::file(name, stamp, None, Origin::Copy(source)),
            (name, Packed::Made(producer)) => Item::made(name, Producer::Make(Box::new(move || producer.product()))),
        })
    };
    Published::Folder(Item::with_folders(files.into_iter().filter_map(item).collect()))
}

fn as_archive(files: BTreeMap<PathBuf, Packed>, request: &Export, clock: Clock) -> Published {
    let (form, password, files) = (request.form, request.password.clone(), Arc::new(files));
    let passwords: Vec<_> = password.iter().cloned().collect();
    let sources = files.clone();
    let member = move |(name, file): (&PathBuf, &Packed)| {
        let name = name.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
        let (size, time, content) = match file {
            Packed::Copy(source, stamp) => {
                (stamp.size, clock::from_system(stamp.modified), Content::File(source.clone()))
            }
            Packed::Made(producer) => {
                let product = producer.product()?;
                (product.check)(&product.bytes)?;
                (product.bytes.len() as u64, clock.now(), Content::Bytes(product.bytes))
            }
        };
        Ok(Member { name, size, modified: clock.local(time), content })
    };
    let fill = move |out: &mut std::fs::File, progress: &crate::disk::Progress| {
        let members = files.iter().map(member).collect::<Result<Vec<_>>>().map_err(std::io::Error::other)?;
        let tick = |bytes| (progress.advance(bytes), progress.go_on().map_err(std::io::Error::other)).1;
        archive::write(form, &members, password.as_ref(), out, &tick)
    };
    let check = move |written: &Path| {
        let mut sources = sources.values();
        let differs = || Error::refused("the archive did not read back with the level's bytes");
        Archive::open(written, passwords.clone(), clock)?.walk(&mut |_, bytes| match sources
            .next()
            .ok_or_else(differs)?
        {
            Packed::Copy(source, _)
                if Hash::of_stream(bytes).ok() != Some(Hash::of_file(source).doing("read", source)?) =>
            {
                Err(differs())
            }
            _ => Ok(()),
        })?;
        sources.next().map_or(Ok(()), |_| Err(differs()))
    };
    Published::File(Box::new(fill), Box::new(check))
}
