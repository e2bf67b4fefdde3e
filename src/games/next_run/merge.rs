//! `mods merge`: what the game would load, written to a folder of its own.

use std::path::{Path, PathBuf};

use super::{Mods, mods};
use crate::base::error::{Error, IoContext, Result, if_found};
use crate::base::text;
use crate::disk::look::{self, Stamp};
use crate::disk::tree::{Item, Origin};
use crate::disk::{Action, Change, Plan, Producer, Publication, Published, StoredPath, Verb};
use crate::kinds::next_run::merge::{Merge, Merged};
use crate::kinds::{self, next_run};
use crate::level::{Code, Depth, Reading, Site};
use crate::library::{Library, absolute};
use crate::ops::Planner;

#[derive(Clone, Debug)]
pub struct MergeMods {
    /// The game's own files.
    pub base: Option<PathBuf>,
    pub out: PathBuf,
}

pub fn plan(planner: &Planner, request: &MergeMods) -> Result<Plan> {
    let library = planner.library;
    let out = absolute(&request.out).doing("read", &request.out)?;
    let replaces = vacancy(library, &out, request.base.as_deref())?;
    let mods = Mods::of(library);
    let base = request.base.as_deref().map(read_base).transpose()?;
    if mods.loaded.is_empty() {
        return Err(Error::refused(format!(
            "{} holds no mods. Name the game's Mods folder with -C",
            library.root.levels.display()
        )));
    }
    let closed = library
        .levels
        .iter()
        .filter_map(|level| Some((level, level.finding(Code::Unavailable).filter(|finding| finding.file.is_empty())?)));
    if let Some((level, finding)) = mods.unread().chain(closed).next() {
        return Err(Error::refused(format!(
            "nothing was merged, since a mod would be left out. {}",
            finding.message(&level.called())
        )));
    }
    let merge = Merge::of(base.iter().chain(mods.loaded.iter().map(|level| &level.reading)));
    let mut items = Vec::new();
    let mut size = 0;
    for (file, merged) in merge.files() {
        let path = StoredPath::within(&out, &out.join(file))?;
        items.push(match merged {
            Merged::Json(bytes) => {
                size += bytes.len() as u64;
                Item::made(path, Producer::bytes(bytes))
            }
            Merged::Copy(source) => {
                let stamp = Stamp::of(&look::regular_file(&source).doing("read", &source)?);
                size += stamp.size;
                Item::file(path, stamp, None, Origin::Copy(source))
            }
        });
    }
    let folders: Vec<_> = mods.loaded.iter().map(|level| level.title()).collect();
    let mut change = Change::new(
        &out,
        format!("Merge {}, in this order: {}", text::count(folders.len(), "mod"), text::some_of(&folders, 12)),
    );
    change.notes = [mods.left_out.clone(), guesses(&mods, &merge)].concat();
    let says = format!("Write {} to {}", text::count(items.len(), "file"), out.display());
    let items = if items.is_empty() { vec![Item::folder(StoredPath::top())] } else { Item::with_folders(items) };
    change.step(says, Action::Publish(Publication { path: out, replaces, size, content: Published::Items(items) }));
    Ok(planner.plan(Verb::Other("merge".into()), vec![change]))
}

/// The stamp of the empty folder at `out`, if there is one.
fn vacancy(library: &Library, out: &Path, base: Option<&Path>) -> Result<Option<Stamp>> {
    let refuse = |why: &str| Err(Error::refused(format!("{} {why}. Name another place with --out", out.display())));
    let Some(parent) = out.parent().and_then(|parent| parent.canonicalize().ok()) else {
        return refuse("lies in a folder that does not exist");
    };
    let is_in = |source: &Path| source.canonicalize().is_ok_and(|source| parent.starts_with(source));
    if library.levels.iter().map(|level| level.path.as_path()).chain(base).any(is_in)
        || library.root.levels.canonicalize().is_ok_and(|levels| levels == parent)
    {
        return refuse("would lie among the files that are merged");
    }
    match if_found(out.symlink_metadata()).doing("read", out)? {
        Some(there) if !there.is_dir() || !look::names_in(out).doing("read", out)?.is_empty() => {
            refuse("is there already, and is not an empty folder")
        }
        there => Ok(there.as_ref().map(Stamp::of)),
    }
}

pub(super) fn read_base(folder: &Path) -> Result<Reading> {
    let base = kinds::read(&Site::folder(folder).doing("read", folder)?, Depth::Whole, || &next_run::KIND).reading;
    match base.findings().iter().find(|finding| !matches!(finding.code, Code::MetadataMissing | Code::ConflictCopy)) {
        Some(finding) => Err(Error::refused(format!(
            "{}: {}. Nothing was merged; take the file from the game again",
            folder.join(&finding.file).display(),
            finding.cause
        ))),
        None => Ok(base),
    }
}

/// What the game's guide leaves open, and how it was decided here.
fn guesses(mods: &Mods, merge: &Merge) -> Vec<String> {
    let tie = |equals: &[crate::library::Level]| {
        let folders: Vec<_> = equals.iter().map(|level| level.title()).collect();
        format!(
            "{} have the same order. The guide leaves that open; here they go by folder name.",
            text::some_of(&folders, 8)
        )
    };
    let mut notes: Vec<_> = mods
        .loaded
        .chunk_by(|a, b| mods::load_order(a) == mods::load_order(b))
        .filter(|equals| equals.len() > 1)
        .map(tie)
        .collect();
    let unordered = mods.loaded.iter().filter(|level| level.card().order.is_none());
    notes.extend(unordered.map(|level| format!("The order of {} is no number, and counts as 0.", level.title())));
    let lists = merge.guesses();
    for (by_obj, how) in [(true, "had their items matched by obj"), (false, "were replaced whole")] {
        let places: Vec<_> = lists.iter().filter(|(_, own)| *own == by_obj).map(|(place, _)| place).collect();
        if !places.is_empty() {
            let places = text::some_of(&places, 5);
            notes.push(format!("The guide does not say how lists of objects merge; these {how}: {places}."));
        }
    }
    notes
}
