//! What was merged in from someone else's copy, so that their next one is merged from there. A record is a zstd tar
//! beside the level's versions, and goes wherever those go. Losing one loses no work.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::bundle::{Bundle, Packer, SIZE_LIMIT};
use super::name::TIME_PATTERN;
use super::series::Series;
use crate::base::clock::Time;
use crate::base::error::{IoContext, Result};
use crate::codec::delta::{self, Effort};
use crate::disk::look::{self, Hash};
use crate::disk::version_files::Writer;
use crate::disk::{Progress, StoredPath};
use crate::level::parts::Id;

pub const VERSION: u32 = 1;
const ENDING: &str = "merged";
/// No file of a level is hidden, so none has this name.
const ABOUT: &str = ".merge.json";
const KEPT: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Merged {
    pub version: u32,
    pub time: Time,
    /// What their copy was called.
    pub name: String,
    /// What their ids are called here.
    pub ids: Vec<(Id<'static>, String)>,
    /// Prints of some parts that the merge brought, and that it removed. They tell whether it was undone.
    pub brought: Vec<u64>,
    pub removed: Vec<u64>,
    /// Their other files, if those were known.
    pub media: Option<BTreeMap<String, Hash>>,
}

/// Oldest first.
pub fn all_in(series: &Path) -> Vec<PathBuf> {
    let paths = look::names_in(series).unwrap_or_default().into_iter().map(|name| series.join(name));
    paths.filter(|path| path.extension().is_some_and(|ending| ending == ENDING)).collect()
}

pub type Documents = Vec<(PathBuf, Vec<u8>)>;

/// `None` for one that is damaged, or a later levelkeep's.
pub fn read(path: &Path) -> Option<(Merged, Documents)> {
    let mut tar = Vec::new();
    delta::unpack(&look::read_record(path, SIZE_LIMIT).ok()?, None, SIZE_LIMIT, &mut tar).ok()?;
    if !path.file_stem()?.to_str()?.ends_with(&Hash::of(&tar).to_string()) {
        return None;
    }
    let bundle = Bundle::parse(tar).ok()?;
    let mut files = bundle.files();
    let about: Merged = serde_json::from_slice(files.next()?.1).ok()?;
    let documents = files.map(|(path, bytes)| (path.as_path().to_owned(), bytes.to_vec()));
    if about.version <= VERSION { Some((about, documents.collect())) } else { None }
}

/// Adds it to `series`, and removes the oldest there.
pub fn write(
    root: &Path,
    series: &Series,
    about: &Merged,
    documents: &[(PathBuf, &[u8])],
    progress: &Progress,
) -> Result<()> {
    let json = serde_json::to_vec(about).expect("a record is plain data");
    let mut packer = Packer::new();
    for (path, bytes) in [(ABOUT.into(), &json[..])].iter().chain(documents) {
        if let Some(name) = StoredPath::new(path.clone()) {
            packer.add(&name, bytes.len() as u64, *bytes).doing("pack", path)?;
        }
    }
    let bundle = packer.finish().doing("pack", &series.folder)?;
    let frame = delta::pack(bundle.tar(), None, Effort::Quick).doing("compress", &series.folder)?;
    let name = format!("{}_{}.{ENDING}", about.time.format(TIME_PATTERN), Hash::of(bundle.tar()));
    let writer = Writer::wait(root, &series.key(), progress)?;
    writer.put(&series.folder.join(name), &frame)?;
    for old in all_in(&series.folder).iter().rev().skip(KEPT) {
        writer.remove(old)?;
    }
    Ok(())
}
