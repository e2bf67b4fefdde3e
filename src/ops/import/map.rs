//! Importing a map's file, and making a map from a picture.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use image::imageops::FilterType;

use super::Import;
use crate::base::error::{Error, IoContext, Result};
use crate::base::{names, text};
use crate::codec::picture;
use crate::disk::look::{self, Hash};
use crate::disk::{Change, Producer};
use crate::kinds;
use crate::level::single::{self, GLANCE};
use crate::level::{Kind, MapForms, Role};
use crate::library::Library;
use crate::ops::steps::companions::Placing;
use crate::ops::steps::folders::{self, Names};
use crate::ops::steps::survey::described;
use crate::ops::steps::survey::maps::{self, kind_at, upgraded};

/// The change that brings a map in under a free name, still without its step.
pub fn arrival(library: &Library, kind: &Kind, file: &Path, names: &mut Names) -> Change {
    let own =
        file.extension().and_then(|own| kind.layout.endings().iter().find(|ending| own.eq_ignore_ascii_case(ending)));
    let stem =
        Some(names::to_file_name(&single::stem(file))).filter(|stem| !stem.is_empty()).unwrap_or_else(|| "map".into());
    let name = names.take_for(kind, &stem, own.or(kind.layout.endings().first()).copied());
    let mut change = Change::new(
        &library.root.place_for_new().join(&name),
        format!("Import the {} {}", kind.name, text::file_name(file)),
    );
    if single::stem(name.as_ref()) != stem {
        change.notes.push(format!("The name {stem} is taken, so it gets a number."));
    }
    change
}

pub fn note_twin(library: &Library, hash: Hash, size: u64, change: &mut Change) {
    let mut alike =
        library.levels.iter().filter(|level| !level.kind().layout.has_media() && level.documents_size() == size);
    if let Some(twin) = alike.find(|level| Hash::of_file(&level.path).is_ok_and(|own| own == hash)) {
        let twin = twin.title();
        change.notes.push(format!("An identical level is already here, as {twin}. It is imported all the same."));
    }
}

/// `None` if `source` is neither a map nor a picture.
pub fn from_file(library: &Library, request: &Import, source: &Path, names: &mut Names) -> Result<Option<Change>> {
    let start = if source.is_dir() { Vec::new() } else { look::start_of(source, GLANCE).doing("read", source)? };
    let (kind, (bytes, notes)): (&'static Kind, _) = match kind_at(source, &start) {
        _ if image::guess_format(&start).is_ok() => {
            let (kind, forms) = kinds::all().find_map(|kind| Some((kind, kind.map_forms?))).expect("one is built in");
            (kind, from_picture(forms, request, source)?)
        }
        Some(kind) => {
            let bytes = look::read(source, Role::Level.size_limit()).doing("read", source)?;
            (kind, upgraded(kind, &bytes).unwrap_or((bytes, Vec::new())))
        }
        None => return Ok(None),
    };
    let mut change = arrival(library, kind, source, names);
    change.notes.extend(notes.iter().map(|note| text::sentence(note)));
    note_twin(library, Hash::of(&bytes), bytes.len() as u64, &mut change);
    let says = format!("Write {}", change.folder());
    let Some(described) = kind.layout.described() else {
        folders::place_file(&mut change, says, Producer::bytes(bytes));
        return Ok(Some(change));
    };
    let mut others = BTreeMap::new();
    let by_their_places = if described.named_by.is_empty() { described.companions(source, None) } else { Vec::new() };
    for name in maps::named_by(kind, &bytes).into_iter().chain(by_their_places) {
        let path = kind.layout.top(source).join(&name);
        if path.is_file() && !path.is_symlink() && !name.ends_with(kinds::DESCRIPTIONS_FILE) {
            others.insert(name, look::read(&path, Role::Data.size_limit()).doing("read", &path)?);
        }
    }
    place(library, kind, source, bytes, others.into_iter().collect(), &mut change)?;
    Ok(Some(change))
}

/// Adds the steps that bring in a described map, with the `others` that go with it.
pub fn place(
    library: &Library,
    kind: &'static Kind,
    former_name: &Path,
    bytes: Vec<u8>,
    others: Vec<(PathBuf, Vec<u8>)>,
    change: &mut Change,
) -> Result<()> {
    let id = kind.ids.and_then(|_| described::card_in(kind, &bytes).id);
    let original = id.as_ref().and_then(|id| library.holders(id).next());
    if let Some(original) = original {
        change.notes.push(format!(
            "It is a copy of {}, which can be updated from it or merged with it instead.",
            original.title()
        ));
    }
    let new_id = original.map(|_| kind.fresh_id(id.as_ref(), &library.ids()));
    let says = format!("Write {}", change.folder());
    Placing { kind, former_name, bytes, new_id, others }.add_to(change, says)
}

fn from_picture(forms: &dyn MapForms, request: &Import, source: &Path) -> Result<(Vec<u8>, Vec<String>)> {
    const MOST_BYTES: u64 = 25_000_000;
    let refuse = |cause: &str| Error::refused(format!("{}: {cause}", source.display()));
    let cells = request.cells.ok_or_else(|| refuse("a picture needs its grid. Give it as in --cells 20x15"))?;
    if source.metadata().doing("read", source)?.len() > MOST_BYTES {
        return Err(refuse("it is over the limit of 25 MB. Save it smaller, or as WebP"));
    }
    let bytes = look::read(source, MOST_BYTES).doing("read", source)?;
    let (decoded, header) = picture::decode(&bytes).map_err(|cause| refuse(&cause))?;
    let own = [header.width, header.height];
    let size = request.cell_size.unwrap_or((header.width + cells[0] / 2) / cells[0]).max(1);
    match cells.map(|cells| u64::from(cells) * u64::from(size)) {
        wanted if wanted == own.map(u64::from) => Ok((forms.map_of_picture(&bytes, cells, size), Vec::new())),
        _ if request.cell_size.is_none() => Err(refuse(&format!(
            "{}×{} pixels make no whole, square cells on that grid. To scale it, add --cell-size {size}",
            own[0], own[1]
        ))),
        [width, height] if width.saturating_mul(height) > picture::MOST_PIXELS => {
            Err(refuse("that is over the limit of 100 million pixels. Choose a smaller cell size"))
        }
        [width, height] => {
            let scaled = picture::png(&decoded.resize_exact(width as u32, height as u32, FilterType::Triangle));
            Ok((
                forms.map_of_picture(&scaled, cells, size),
                vec![format!("the picture is scaled from {}×{} to {width}×{height}", own[0], own[1])],
            ))
        }
    }
}
