//! Lists the levels of a root on every core, without opening a level file that has metadata to speak for it.
//!
//! It goes down until it meets a level, and never into one, into levelkeep's own folders or into a game's own copies.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{LEVELS_FOLDER, Level, Root, RootLayout};
use crate::base::clock::Clock;
use crate::base::error::{IoContext, Result};
use crate::base::names;
use crate::disk::look;
use crate::history::ledger::Ledger;
use crate::history::{self, BACKUPS_FOLDER, DEEPEST, Owner, RINGS_FOLDER, Snapshot, Store};
use crate::kinds::{self, Recognised};
use crate::level::project::Evidence;
use crate::level::{self, Depth, Kind, Layout, Role, Site, pair};

/// Something among the levels that is not one.
#[derive(Clone, Debug)]
pub struct Skipped {
    pub path: PathBuf,
    pub reason: String,
}

/// What lies at one path, or in one folder.
#[derive(Default)]
struct Found {
    levels: Vec<Level>,
    skipped: Vec<Skipped>,
}

enum Finding {
    Level(Box<Level>),
    Skipped(String),
    Inside(Found),
}

fn skipped(reason: &str) -> Finding {
    Finding::Skipped(reason.to_owned())
}

struct Scan<'a> {
    root: &'a Root,
    store: &'a Store,
    depth: Depth,
    /// How many folders it goes down.
    deepest: usize,
}

pub fn levels(root: &Root, store: &Store, depth: Depth) -> Result<(Vec<Level>, Vec<Skipped>)> {
    let mut names = look::names_in(&root.levels).doing("read", &root.levels)?;
    let selected = root.selected.as_ref().filter(|path| path.parent() == Some(&root.levels));
    let selected = selected.and_then(|path| path.file_name());
    names.retain(|name| Some(&**name) == selected || (!names::is_hidden(name) && name != kinds::DESCRIPTIONS_FILE));
    let Found { levels, skipped } = Scan { root, store, depth, deepest: DEEPEST }.among(&root.levels, &names, 0);
    Ok((levels, skipped))
}

/// Some of the levels of a root that has many, to show while the rest is read.
pub fn glimpse(root: &Root, clock: Clock) -> Option<Vec<Level>> {
    const SOME: usize = 24;
    const MANY: usize = 100;
    let entries = std::fs::read_dir(&root.levels).ok()?.flatten().take(MANY);
    let names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    if names.len() < MANY {
        return None;
    }
    let store = &Store::new(&root.path, &root.snapshots_home(), clock);
    let scan = Scan { root, store, depth: Depth::Card, deepest: 0 };
    let found =
        names.iter().filter(|name| !names::is_hidden(name)).take(SOME).map(|name| scan.at(&root.levels.join(name), 0));
    Some(found.filter_map(|one| if let Finding::Level(level) = one { Some(*level) } else { None }).collect())
}

impl Scan<'_> {
    /// `below` is how many folders lie between the folder of levels and these `names`.
    fn among(&self, folder: &Path, names: &[OsString], below: usize) -> Found {
        let findings: Vec<_> = names.par_iter().map(|name| self.at(&look::inside(folder, name), below)).collect();
        let mut found = Found { levels: Vec::with_capacity(names.len()), skipped: Vec::new() };
        for (name, finding) in names.iter().zip(findings) {
            match finding {
                Finding::Level(level) => found.levels.push(*level),
                Finding::Skipped(reason) => found.skipped.push(Skipped { path: folder.join(name), reason }),
                Finding::Inside(inner) => {
                    found.levels.extend(inner.levels);
                    found.skipped.extend(inner.skipped);
                }
            }
        }
        let companions = found.levels.iter().flat_map(|level| level.reading.companions());
        let companions: Vec<_> = companions.map(|(_, document)| &document.homes[0].1).collect();
        found.skipped.retain(|one| !companions.iter().any(|path| path.starts_with(&one.path)));
        found
    }

    fn at(&self, path: &Path, below: usize) -> Finding {
        let mut finding = match kinds::site_at(path) {
            Ok(site) if site.is_file => self.file(&site),
            Ok(site) => self.folder(&site, below),
            Err(error) if error.kind() == ErrorKind::NotADirectory || path.is_file() => {
                skipped("a file that is no map")
            }
            Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => skipped("it is gone"),
            // In `levels`, every folder is meant to be one. Elsewhere a closed folder could be anything.
            Err(error) if below == 0 && (self.root.layout == RootLayout::Game || path.is_symlink()) => {
                Finding::Level(Level::unavailable(path, &error).into())
            }
            Err(error) if self.has_snapshots(&self.owner_at(path)) => {
                Finding::Level(Level::unavailable(path, &error).into())
            }
            Err(error) => Finding::Skipped(error.to_string()),
        };
        if let Finding::Level(level) = &mut finding {
            level.depth = below;
            level.reading.release();
        }
        finding
    }

    fn level(&self, site: &Site, recognised: Recognised) -> Box<Level> {
        Box::new(Level::at(site, self.depth, &[], recognised))
    }

    fn level_of_kind(&self, site: &Site, kind: &'static Kind) -> Finding {
        Finding::Level(self.level(site, kinds::read_as(site, self.depth, kind)))
    }

    fn file(&self, site: &Site) -> Finding {
        let within = site.path.strip_prefix(&self.root.levels).unwrap_or(&site.path);
        let is_a_copy = |kind: &Kind| kind.layout.described().is_some_and(|own| own.lies_among_copies(within));
        match kinds::kind_of_file(&site.path) {
            Some(kind) if is_a_copy(kind) => skipped("the game's own copy of a level"),
            Some(kind) => self.level_of_kind(site, kind),
            // A map that is damaged past knowing is still told by its snapshots.
            None => {
                let owner = self.owner_at(&site.path);
                let by_ending = || kinds::kind_by_ending(&site.path).filter(|_| self.has_snapshots(&owner));
                match self.past_kind(&owner).filter(|kind| kind.layout.has_ending()).or_else(by_ending) {
                    Some(kind) => self.level_of_kind(site, kind),
                    None => skipped("JSON, but no map"),
                }
            }
        }
    }

    fn folder(&self, site: &Site, below: usize) -> Finding {
        if let Some(file) = pair::lone_level_file(site)
            && kinds::by_metadata(site).is_none()
            && let Some(finding) = self.with_lone_level_file(site, &file, below)
        {
            return finding;
        }
        let level = self.level(site, kinds::read(site, self.depth, kinds::fallback));
        let has_files = level.reading.files().next().is_some();
        // Anything that holds a room may be a project that has lost its metadata, a folder of projects too.
        let is_a_guess = level.kind().layout.project().is_some_and(|project| project.coded().is_some())
            && level.reading.file(Role::Metadata).is_none()
            && kinds::project_at(site, Evidence::Strong).is_none();
        let is_wrapped = level.nested.as_ref().is_some_and(|inner| self.lies_too_deep(&level, inner, below));
        if has_files && (is_wrapped || (level.nested.is_none() && !is_a_guess)) {
            return Finding::Level(level);
        }
        if !has_files && kinds::by_metadata(site).is_some() {
            return skipped("a mod of another game");
        }
        let copied_kind = kinds::by_own_copies(site);
        let inside = self.inside(site, below, copied_kind);
        if let Finding::Inside(found) = &inside
            && (!is_a_guess || level.nested.is_some() || found.levels.iter().any(|one| one.damage().is_none()))
        {
            return if copied_kind.is_some() { self.inside(site, below, None) } else { inside };
        }
        let owner = Owner { folder: self.owner_at(&site.path).folder, ..level.owner() };
        let past_kind = || self.past_kind(&owner).filter(|kind| kind.layout.has(Role::Data) && !kind.has_defaults());
        if let Some(kind) = copied_kind.or_else(past_kind) {
            self.level_of_kind(site, kind)
        } else if has_files || self.has_snapshots(&owner) {
            Finding::Level(level)
        } else {
            inside
        }
    }

    /// It leaves out what is named like the copies of the kind `but`.
    fn inside(&self, site: &Site, below: usize, but: Option<&Kind>) -> Finding {
        let has = |name| site.path.with_file_name(name).is_dir();
        let is_ours = site.path.ends_with(BACKUPS_FOLDER)
            || (site.path.ends_with(RINGS_FOLDER) && (has(LEVELS_FOLDER) || has(BACKUPS_FOLDER)));
        if is_ours {
            return skipped("snapshots of levels");
        }
        let mut names = site.names.clone();
        names.retain(|name| !names::is_hidden(name) && !level::is_clutter(name.as_ref()));
        names.retain(|name| !but.is_some_and(|kind| kind.layout.is_own_copy(name.as_ref())));
        if below >= self.deepest && !names.is_empty() {
            return Finding::Skipped(format!("levels are looked for only {DEEPEST} folders down"));
        }
        if site.path.is_symlink() && self.leads_back(&site.path) {
            return skipped("a link to a folder that is listed anyway");
        }
        let found = self.among(&site.path, &names, below + 1);
        match found.skipped.iter().find(|one| one.path.iter().count() > self.root.levels.iter().count() + DEEPEST) {
            _ if !found.levels.is_empty() => Finding::Inside(found),
            Some(too_deep) => Finding::Skipped(too_deep.reason.clone()),
            None => skipped("no level file or metadata in it"),
        }
    }

    fn leads_back(&self, link: &Path) -> bool {
        let Ok(target) = link.canonicalize() else { return true };
        let mut above = link.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.root.levels));
        above
            .any(|folder| folder.canonicalize().is_ok_and(|real| real.starts_with(&target) || target.starts_with(real)))
    }

    /// Many programs write a `level.json`. `None`: it is a folder like any other.
    fn with_lone_level_file(&self, site: &Site, file: &Path, below: usize) -> Option<Finding> {
        let owner = self.owner_at(&site.path);
        let described = kinds::described_at(site);
        let is_a_map = described.is_none() && (kinds::is_a_map_alone(site) || self.has_snapshots(&self.owner_at(file)));
        let is_damaged = || kinds::read_file(file, Role::Level, None).0.is_damaged();
        let past_kind = || self.past_kind(&owner).filter(|kind| kinds::is_called_like_a_pair(kind) && is_damaged());
        let kind = described.or_else(past_kind).filter(|kind| !kind.layout.has_ending());
        if kind.is_none() && !is_a_map {
            return None;
        }
        if self.had_metadata(&owner) {
            let as_pair = kinds::read_known(site, self.depth, kinds::fallback(), kinds::fallback);
            return Some(Finding::Level(self.level(site, as_pair)));
        }
        Some(kind.map_or_else(|| self.inside(site, below, None), |kind| self.level_of_kind(site, kind)))
    }

    /// Whether a level that is alone in a folder was unzipped there, rather than filed there.
    fn lies_too_deep(&self, level: &Level, inner: &Path, below: usize) -> bool {
        let name = inner.file_name().unwrap_or_default();
        if Some(name) == level.path.file_name() {
            return true;
        }
        let in_a_games_own_folder = match level.kind().layout {
            Layout::Pair => self.root.layout == RootLayout::Game && level.kind().game.is_some(),
            _ => kinds::is_home_of_projects(&self.root.levels),
        };
        let was_called_so = |series: &history::versions::Series| {
            series.header().is_some_and(|header| Path::new(&names::unescape(&header.folder)).ends_with(name))
        };
        let was_filed = || {
            [name, &self.owner_at(inner).folder].iter().any(|folder| self.store.backups_folder(folder).is_dir())
                || self.store.series(&level.owner().key()).is_ok_and(|all| all.iter().any(was_called_so))
        };
        below == 0 && in_a_games_own_folder && !was_filed()
    }

    fn owner_at(&self, path: &Path) -> Owner {
        Owner { folder: self.root.folder_of(path), id: None, kind: None }
    }

    fn backups_of(&self, owner: &Owner) -> Vec<Snapshot> {
        let is_ours = |backup: &Snapshot| backup.provenance().is_from(backup, self.store, &Ledger::of(&self.root.path));
        let on_usual_disk = self.root.usual_disk(self.store.clock).and_then(|disk| disk.backups(&owner.folder).ok());
        let mut backups = self.store.backups(&owner.folder).unwrap_or_default();
        backups.extend(on_usual_disk.unwrap_or_default().into_iter().filter(is_ours));
        backups
    }

    fn has_snapshots(&self, owner: &Owner) -> bool {
        self.store.autosaves(owner).is_ok_and(|copies| !copies.is_empty())
            || self.store.series(&owner.key()).is_ok_and(|series| !series.is_empty())
            || !self.backups_of(owner).is_empty()
    }

    /// The kind that it was last kept as.
    fn past_kind(&self, owner: &Owner) -> Option<&'static Kind> {
        let by_versions = || self.store.series(&owner.key()).ok()?.last()?.header()?.kind.clone();
        kinds::named(&by_versions().or_else(|| self.backups_of(owner).first()?.provenance().kind)?)
    }

    /// Whether the folder was a whole pair when it was last copied.
    fn had_metadata(&self, owner: &Owner) -> bool {
        let by_versions = || {
            let series = self.store.series(&owner.key()).ok()?.pop()?;
            let is_a_pair = matches!(kinds::named(series.header()?.kind.as_deref()?)?.layout, Layout::Pair);
            Some(is_a_pair && series.names.iter().any(|name| name.scope == history::versions::Scope::Whole))
        };
        let by_backups = || Some(pair::is_whole_at(&Site::folder(&self.backups_of(owner).first()?.path).ok()?));
        by_versions().unwrap_or(false) || by_backups().unwrap_or(false)
    }
}
