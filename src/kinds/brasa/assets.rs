//! A project's files by their type and name.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::{HashMap, HashMapExt, HashSet};

use crate::codec::json::{Index, ValueId};
use crate::level::Reading;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AssetType {
    Room,
    Object,
    Sprite,
    Tileset,
    Sound,
}

impl AssetType {
    pub const ALL: [Self; 5] = [Self::Room, Self::Object, Self::Sprite, Self::Tileset, Self::Sound];

    /// As a variable's `type` spells it.
    pub fn noun(self) -> &'static str {
        ["room", "object", "sprite", "tileset", "sound"][self as usize]
    }

    pub fn ending(self) -> &'static str {
        [".room.json", ".obj.json", ".sprite.json", ".tileset.json", ".wav"][self as usize]
    }

    /// A file's type, and the name that it goes by.
    pub fn of(file: &str) -> Option<(Self, &str)> {
        Self::ALL.into_iter().find_map(|asset_type| {
            let ending = asset_type.ending();
            let (name, own) = file.split_at_checked(file.len().checked_sub(ending.len())?)?;
            own.eq_ignore_ascii_case(ending).then_some((asset_type, name))
        })
    }
}

pub struct Asset<'a> {
    pub asset_type: AssetType,
    pub name: &'a str,
    pub path: &'a Path,
    /// `None` for a sound, and for a file that does not load.
    pub index: Option<&'a Index>,
    is_used: AtomicBool,
}

pub fn positive_whole(index: &Index, value_id: ValueId) -> Option<u32> {
    index
        .number(value_id)
        .filter(|number| number.fract() == 0.0 && *number >= 1.0 && *number <= f64::from(u32::MAX))
        .map(|number| number as u32)
}

impl Asset<'_> {
    /// "sprite:hero".
    pub fn part(&self) -> String {
        format!("{}:{}", self.asset_type.noun(), self.name)
    }

    pub fn mark_as_used(&self) {
        if !self.is_used() {
            self.is_used.store(true, Ordering::Relaxed);
        }
    }

    pub fn is_used(&self) -> bool {
        self.is_used.load(Ordering::Relaxed)
    }

    pub fn whole(&self, key: &str) -> Option<u32> {
        positive_whole(self.index?, self.index?.member(Index::TOP, key)?)
    }

    /// Where a sprite's image may be: beside its file, or else from the project's top.
    pub fn image_places(&self) -> Vec<PathBuf> {
        let image = self.index.and_then(|index| index.string_at(Index::TOP, "image")).filter(|image| !image.is_empty());
        let Some(image) = image else { return Vec::new() };
        self.path.parent().into_iter().chain([Path::new("")]).filter_map(|folder| followed(folder, &image)).collect()
    }
}

/// Where `relative` leads from `folder`, unless that is out of the project.
fn followed(folder: &Path, relative: &str) -> Option<PathBuf> {
    let mut path = folder.to_owned();
    for part in relative.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => path = path.parent()?.to_owned(),
            drive if drive.contains(':') => return None,
            name => path.push(name),
        }
    }
    Some(path)
}

pub struct Assets<'a> {
    pub project: &'a Reading,
    pub all: Vec<Asset<'a>>,
    /// Of several with one name, the first; and whether there are others.
    by_name: HashMap<(AssetType, &'a str), (usize, bool)>,
    others: HashSet<&'a OsStr>,
}

impl<'a> Assets<'a> {
    pub fn of(project: &'a Reading) -> Self {
        let others = || project.others.iter().map(|other| other.path.as_path());
        let asset = |(path, index): (&'a Path, _)| {
            AssetType::of(path.file_name()?.to_str()?).map(|(asset_type, name)| Asset {
                asset_type,
                name,
                path,
                index,
                is_used: AtomicBool::new(false),
            })
        };
        let all: Vec<_> = project.data().chain(others().map(|path| (path, None))).filter_map(asset).collect();
        let mut by_name = HashMap::with_capacity(all.len());
        for (at, asset) in all.iter().enumerate() {
            by_name
                .entry((asset.asset_type, asset.name))
                .and_modify(|(_, has_twin)| *has_twin = true)
                .or_insert((at, false));
        }
        Self { project, all, by_name, others: others().map(Path::as_os_str).collect() }
    }

    pub fn has(&self, file: &Path) -> bool {
        self.others.contains(file.as_os_str())
    }

    pub fn of_type(&self, asset_type: AssetType) -> impl Iterator<Item = &Asset<'a>> {
        self.all.iter().filter(move |asset| asset.asset_type == asset_type)
    }

    /// With whether another has its name too.
    pub fn find(&self, asset_type: AssetType, name: &str) -> Option<(&Asset<'a>, bool)> {
        let by_name: &HashMap<(AssetType, &str), _> = &self.by_name;
        by_name.get(&(asset_type, name)).map(|&(at, has_twin)| (&self.all[at], has_twin))
    }

    pub fn get(&self, asset_type: AssetType, name: &str) -> Option<&Asset<'a>> {
        self.find(asset_type, name).map(|(asset, _)| asset)
    }

    /// The sprite of an object or a tileset.
    pub fn sprite_of(&self, asset: &Asset) -> Option<&Asset<'a>> {
        self.get(AssetType::Sprite, &asset.index?.string_at(Index::TOP, "sprite")?)
    }

    pub fn image_of(&self, sprite: &Asset) -> Option<PathBuf> {
        sprite.image_places().into_iter().find(|place| self.has(place) || self.project.path.join(place).is_file())
    }
}

/// A row of a tile layer, where 0 is no tile. A cell that is no number is `None`.
pub fn tiles_in(row: &str) -> impl Iterator<Item = Option<u32>> {
    let mut rest = Some(row.as_bytes()).filter(|row| !row.is_empty());
    std::iter::from_fn(move || {
        // Most tiles are one digit.
        if let [digit @ b'0'..=b'9', b',', after @ ..] = rest? {
            rest = Some(after);
            return Some(Some(u32::from(digit - b'0')));
        }
        let mut parts = rest?.splitn(2, |&byte| byte == b',');
        let digits = Some(parts.next()?.trim_ascii()).filter(|digits| !digits.is_empty());
        rest = parts.next();
        Some(digits.and_then(|digits| {
            digits
                .iter()
                .try_fold(0u32, |number, &digit| number.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?))
        }))
    })
}

pub const VERSION: f64 = 2.0;
