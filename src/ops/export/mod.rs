//! `export`: what a level uses, as a folder or an archive.

mod map;
mod packing;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Planner;
use super::steps::replace;
use crate::base::clock::{self, Clock};
use crate::base::error::{Error, IoContext, Result, if_found};
use crate::base::password::Password;
use crate::base::{names, text};
use crate::codec::archive::{self, Archive, Content, Form, Member};
use crate::disk::look::{self, Hash, Stamp};
use crate::disk::tree::{Item, Origin, Shape, Tree};
use crate::disk::{Action, Change, Expectation, Plan, Producer, Publication, Published, StoredPath, Verb};
use crate::level::{Code, MapPart, Role, Severity, single};
use crate::library::{Level, Library, RealPlaces, absolute};
use packing::{Packed, Packing, pack};

#[derive(Clone, Debug, Default)]
pub struct Export {
    /// Of a VTT map.
    pub without: Vec<MapPart>,
    pub levels: Vec<PathBuf>,
    /// By default a zip, or for a map its own file.
    pub form: Option<Form>,
    /// The result itself, unless it is a folder that exists.
    pub out: PathBuf,
    /// For a form that needs one.
    pub password: Option<Password>,
}

impl Export {
    /// The form that a result of this name is meant to have.
    pub fn form_by_name(out: &Path) -> Option<Form> {
        if out.is_dir() { None } else { Form::by_name(&text::file_name(out)) }
    }
}

pub fn plan(planner: &Planner, request: &Export) -> Result<Plan> {
    let out = absolute(&request.out).doing("read", &request.out)?;
    if !out.is_dir() && (request.levels.len() > 1 || !out.parent().is_some_and(Path::is_dir)) {
        let folder = if request.levels.len() > 1 { &out } else { out.parent().unwrap_or(&out) };
        return Err(Error::refused(format!("{} is not a folder that exists. Make it first", folder.display())));
    }
    let form_of = |level: &Level| request.form.unwrap_or(level.usual_form());
    // Two levels may ask for one name, as `ok.uvtt` and `ok.dd2vtt` do.
    let mut taken = HashSet::new();
    let mut places = HashMap::new();
    for level in request.levels.iter().map(|path| planner.library.listed(path)) {
        let stem = stem_for(planner.library, &level, form_of(&level));
        let ending = match (form_of(&level), level.kind().layout.endings().first()) {
            (Form::Gravewright, Some(usual)) => format!(".{usual}"),
            (form, _) => form.ending().to_owned(),
        };
        let numbered = (2..).map(|number| format!("{stem}-{number}{ending}"));
        let name = std::iter::once(format!("{stem}{ending}"))
            .chain(numbered)
            .find(|name| taken.insert(names::canonical(name.as_ref())));
        places.insert(level.path, if out.is_dir() { out.join(name.unwrap_or_default()) } else { out.clone() });
    }
    let real_places = planner.library.real_places();
    let change = |level: &Level| {
        if !level.kind().can_be_exported_as(form_of(level)) {
            return Err(Error::refused(format!("a {} level has no such form. Leave out --as", level.kind().name)));
        }
        change(planner, request, form_of(level), level, places[&level.path].clone(), &real_places)
    };
    Ok(planner.plan(Verb::Export, planner.each_level(&request.levels, change)?))
}

/// The export's name without the form's ending.
fn stem_for(library: &Library, level: &Level, form: Form) -> String {
    if form == Form::Gravewright {
        return format!("{}-gravewright", level.name());
    }
    if level.kind().layout.has_ending() && form != Form::File {
        return single::stem(&level.path);
    }
    // The game names folders after ids, which tell a reader nothing.
    if uuid::Uuid::try_parse(&level.last_name()).is_ok() {
        let name = names::to_file_name(&level.name());
        let words = &level.words().name;
        if !name.is_empty() && library.levels.iter().filter(|other| other.words().name == *words).count() == 1 {
            return name;
        }
    }
    level.last_name().into_owned()
}

fn change(
    planner: &Planner,
    request: &Export,
    form: Form,
    level: &Level,
    path: PathBuf,
    levels: &RealPlaces,
) -> Result<Change> {
    if let Some(error) =
        level.findings.iter().find(|finding| finding.severity == Severity::Error && finding.code != Code::Interrupted)
    {
        return Err(Error::refused(error.message(&level.called())));
    }
    let (says, replaces) = claim(&path, form, levels)?;
    if form.is_for_maps() {
        let (mut change, bytes) = map::export(level, form, &request.without)?;
        if !level.reading.needs.is_empty() || level.reading.companions().next().is_some() {
            change.notes.push("The files that it names stay behind. A zip takes along those beside it.".into());
        }
        let size = bytes.len() as u64;
        let content = Published::Items(vec![Item::made(StoredPath::top(), Producer::bytes(bytes))]);
        change.step(says, Action::Publish(Publication { path, replaces, size, content }));
        return Ok(change);
    }
    if let Some(file) = level.reading.file(Role::Level)
        && packing::holds_clear_level(form)
    {
        planner.library.require_unlocked(file)?;
    }
    let Packing { mut files, notes, .. } = pack(level, form, request.password.as_ref())?;
    if let Some(text) = map::stripped(level, &request.without)? {
        files.insert(level.last_name().as_ref().into(), Packed::Made(Arc::new(Producer::bytes(text))));
    }
    if let (Form::TarGz | Form::TarGzGpg, Some(sharing)) = (form, level.kind().sharing)
        && let longest = sharing.longest_tar_name()
        && let Some(name) = files.keys().find(|name| name.as_os_str().len() > longest)
    {
        return Err(Error::refused(format!(
            "the game refuses a tar with a name of over {longest} bytes, such as {}. Export it as a zip",
            name.display()
        )));
    }
    let size_of = |file: &Packed| if let Packed::Copy(_, stamp) = file { stamp.size } else { level.documents_size() };
    let count = files.len();
    let size = files.values().map(size_of).sum();
    refuse_if_too_large(form, &files.values().map(size_of).collect::<Vec<_>>())?;
    let mut change = Change {
        notes,
        ..Change::new(
            &level.path,
            format!("Export {}{} ({})", text::count(count, "file"), map::words_for(&request.without), text::size(size)),
        )
    };
    for document in &level.reading.documents {
        replace::expect_unchanged(&mut change, document);
    }
    for file in files.values() {
        if let Packed::Copy(source, stamp) = file {
            change.expects.push(Expectation::Stamp(source.clone(), *stamp));
        }
    }
    let content = if form.is_folder() {
        as_folder(files)
    } else {
        as_archive(files, form, request.password.clone(), planner.library.clock)
    };
    change.step(says, Action::Publish(Publication { path, replaces, size, content }));
    Ok(change)
}

/// The words for the step that writes `path`, and the stamp of the file that it replaces.
fn claim(path: &Path, form: Form, levels: &RealPlaces) -> Result<(String, Option<Stamp>)> {
    if let Some(home) = levels.level_holding(path) {
        return Err(Error::refused(format!(
            "{} would lie in the level {}. Name another place with --out",
            path.display(),
            home.title()
        )));
    }
    let there = if_found(path.symlink_metadata()).doing("read", path)?;
    if there.as_ref().is_some_and(|there| form.is_folder() || !there.is_file()) {
        return Err(Error::refused(format!(
            "{} is there already, and only a file is ever replaced. Name another place",
            path.display()
        )));
    }
    Ok((
        format!("{} {}", if there.is_some() { "Overwrite" } else { "Write" }, path.display()),
        there.as_ref().map(Stamp::of),
    ))
}

fn refuse_if_too_large(form: Form, sizes: &[u64]) -> Result<()> {
    let is_too_large = sizes.len() > archive::MOST_ENTRIES
        || sizes.iter().sum::<u64>() > archive::MOST_IN_ALL
        || sizes.iter().any(|size| *size > archive::MOST_EACH);
    if is_too_large && !form.is_folder() {
        return Err(Error::refused(
            "it is past an archive's limits of 4,096 files, 512 MiB each and 1 GiB in all. Export it as a folder",
        ));
    }
    Ok(())
}

/// The export of a folder that is no level: all its files, as they are.
pub fn of_folder(library: &Library, folder: &Path, form: Form, path: PathBuf) -> Result<Change> {
    let (says, replaces) = claim(&path, form, &library.real_places())?;
    let mut change = Change::new(folder, "");
    let mut files = BTreeMap::new();
    let mut sizes = Vec::new();
    for entry in Tree::walk(folder, &[])?.entries.iter().filter(|entry| entry.shape != Shape::Folder) {
        let source = entry.path.under(folder);
        let stamp = Stamp::of(&look::regular_file(&source).doing("read", &source)?);
        sizes.push(stamp.size);
        change.expects.push(Expectation::Stamp(source.clone(), stamp));
        files.insert(entry.path.as_path().to_owned(), Packed::Copy(source, stamp));
    }
    refuse_if_too_large(form, &sizes)?;
    let size = sizes.iter().sum();
    change.summary = format!("Export {} ({})", text::count(files.len(), "file"), text::size(size));
    let content = if form.is_folder() { as_folder(files) } else { as_archive(files, form, None, library.clock) };
    change.step(says, Action::Publish(Publication { path, replaces, size, content }));
    Ok(change)
}

fn as_folder(files: BTreeMap<PathBuf, Packed>) -> Published {
    let item = |(name, file)| {
        Some(match (StoredPath::new(name)?, file) {
            (name, Packed::Copy(source, stamp)) => Item::file(name, stamp, None, Origin::Copy(source)),
            (name, Packed::Made(producer)) => Item::made(name, Producer::Make(Box::new(move || producer.product()))),
        })
    };
    Published::Items(Item::with_folders(files.into_iter().filter_map(item).collect()))
}

fn as_archive(files: BTreeMap<PathBuf, Packed>, form: Form, password: Option<Password>, clock: Clock) -> Published {
    let files = Arc::new(files);
    let passwords: Vec<_> = password.iter().cloned().collect();
    let sources = files.clone();
    let member = move |(name, file): (&PathBuf, &Packed)| {
        let name = text::slashed(name);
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
        let tick = |bytes| {
            progress.advance(bytes);
            progress.go_on().map_err(std::io::Error::other)
        };
        archive::write(form, &members, password.as_ref(), out, &tick)
    };
    let check = move |written: &Path| {
        let mut sources = sources.values();
        let differs = || Error::refused("the archive did not read back with the level's bytes");
        Archive::open(written, passwords.clone(), clock)?.walk(&mut |_, bytes| {
            if let Packed::Copy(source, _) = sources.next().ok_or_else(differs)?
                && Hash::of_stream(bytes).ok() != Some(Hash::of_file(source).doing("read", source)?)
            {
                return Err(differs());
            }
            Ok(())
        })?;
        if sources.next().is_some() { Err(differs()) } else { Ok(()) }
    };
    Published::File(Box::new(fill), Box::new(check))
}
