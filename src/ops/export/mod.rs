//! `export`: what a level uses, as a folder or an archive.

mod map;
mod packing;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::planner::Planner;
use super::replace;
use crate::base::clock::{self, Clock};
use crate::base::error::{Error, IoContext, Result, if_found};
use crate::base::password::Password;
use crate::base::{names, text};
use crate::codec::archive::{self, Archive, Content, Form, Member};
use crate::disk::look::{Hash, Stamp};
use crate::disk::tree::{Item, Origin};
use crate::disk::{Action, Change, Expectation, Plan, Producer, Publication, Published, StoredPath};
use crate::kinds::uvtt::Uvtt;
use crate::kinds::{Code, Kind, Severity};
use crate::library::{Level, absolute};
use packing::{Packed, Packing, pack};

#[derive(Clone, Debug)]
pub struct Export {
    pub levels: Vec<PathBuf>,
    /// By default a zip, or for a map its own file.
    pub form: Option<Form>,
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
        let is_map = level.kind().is_one_file();
        let form = request.form.unwrap_or(if is_map { Form::File } else { Form::Zip });
        if !suits(form, level) {
            return Err(Error::refused(format!("a {} level has no such form. Leave out --as", level.kind().name())));
        }
        // The game names folders after ids, which tell a reader nothing.
        let is_unique =
            planner.library.levels.iter().filter(|other| other.words().name == level.words().name).count() == 1;
        let name = Some(names::tame(&level.name()))
            .filter(|name| is_unique && !name.is_empty() && uuid::Uuid::try_parse(&level.folder()).is_ok());
        let name = format!("{}{}", name.unwrap_or_else(|| level.folder().into_owned()), form.ending());
        let name = match form {
            Form::Gravewright => format!("{}-gravewright{}", level.name(), form.ending()),
            _ if is_map && form != Form::File => format!("{}{}", level.name(), form.ending()),
            _ => name,
        };
        change(planner, request, form, level, if out.is_dir() { out.join(name) } else { out.clone() })
    };
    Ok(planner.plan("export", planner.each_level(&request.levels, change)?))
}

pub fn suits(form: Form, level: &Level) -> bool {
    match form {
        Form::File => level.kind().is_one_file(),
        Form::Png => level.kind().has_scene(),
        Form::Gravewright => level.kind().name() == Uvtt.name(),
        Form::FolderGpg => level.kind().is_pair(),
        _ => true,
    }
}

fn change(planner: &Planner, request: &Export, form: Form, level: &Level, path: PathBuf) -> Result<Change> {
    if let Some(error) =
        level.findings.iter().find(|finding| finding.severity == Severity::Error && finding.code != Code::Interrupted)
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
    if there.as_ref().is_some_and(|there| form.is_folder() || !there.is_file()) {
        return Err(Error::refused(format!(
            "{} is there already, and only a file is ever replaced. Name another place",
            path.display()
        )));
    }
    let (says, replaces) = (
        format!("{} {}", if there.is_some() { "Overwrite" } else { "Write" }, path.display()),
        there.as_ref().map(Stamp::of),
    );
    if form.is_for_maps() {
        let (mut change, bytes) = map::export(level, form)?;
        let (size, content) =
            (bytes.len() as u64, Published::Items(vec![Item::made(StoredPath::top(), Producer::bytes(bytes))]));
        change.step(says, Action::Publish(Publication { path, replaces, size, content }));
        return Ok(change);
    }
    let Packing { files, notes, .. } = pack(level, request.password.as_ref().filter(|_| form == Form::FolderGpg))?;
    let size_of = |file: &Packed| if let Packed::Copy(_, stamp) = file { stamp.size } else { level.documents_size() };
    let (count, size) = (files.len(), files.values().map(size_of).sum());
    let is_too_large = count > archive::MOST_ENTRIES
        || size > archive::MOST_IN_ALL
        || files.values().any(|file| size_of(file) > archive::MOST_EACH);
    if is_too_large && !form.is_folder() {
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
    let content = if form.is_folder() {
        as_folder(files)
    } else {
        as_archive(files, form, request.password.clone(), planner.library.clock)
    };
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
