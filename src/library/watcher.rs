//! Tells which folders of a root change: by the system's events, or else by polling.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::{Event, PathOp, RecommendedWatcher, RecursiveMode, Watcher};

use crate::base::names;
use crate::base::platform;
use crate::disk::look::{self, Stamp};
use crate::history::{BACKUPS_FOLDER, DEEPEST};
use crate::kinds;
use crate::level::project::{Evidence, Found};
use crate::level::{Site, pair};
use std::sync::atomic::{AtomicBool, Ordering};

/// A save is over once its folder has been quiet this long; but a busy folder is not waited for forever.
pub const QUIET: Duration = Duration::from_millis(200);
const PATIENCE: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_secs(2);
/// How often it is checked that the folder is still the one that is watched.
const GLANCE: Duration = Duration::from_millis(1500);
/// Events get lost, on network disks all of them, so everything is looked at now and then.
const SLOW_RESCAN: Duration = Duration::from_secs(10);
const SLOWEST_RESCAN: Duration = Duration::from_secs(300);

#[derive(Debug)]
pub enum News {
    /// Levels, files in them, or folders of them. With none, watching has just begun, and whatever came before has to
    /// be looked for.
    Changed(BTreeSet<PathBuf>),
    /// Events cannot be had, for this reason.
    Polling(String),
    /// The folder is gone, or another has its name. Watching begins anew once there is one.
    Lost,
}

/// Watches the folders in `levels` on a thread of its own, until `tell` returns false.
pub fn watch(levels: PathBuf, tell: impl Fn(News) -> bool + Send + 'static) {
    std::thread::spawn(move || {
        let Err(error) = listen_for_good(&levels, &tell) else { return };
        let reason = match error.kind {
            notify::ErrorKind::MaxFilesWatch => "the system's limit on watched folders is reached".into(),
            _ => format!("the system cannot watch this folder ({error})"),
        };
        if tell(News::Polling(format!("Polling every {} s: {reason}.", POLL.as_secs()))) {
            poll(&levels, POLL, &tell);
        }
    });
}

/// Tells which rings in `rings` get a copy, until `tell` returns false.
pub fn watch_rings(rings: PathBuf, tell: impl Fn(BTreeSet<PathBuf>) -> bool + Send + 'static) {
    // What is there now is looked at anyway. A folder that comes later may have a copy before it is watched.
    let has_been_seen = AtomicBool::new(rings.is_dir());
    watch(rings.clone(), move |news| match news {
        News::Changed(changed) if !changed.is_empty() => tell(changed),
        News::Changed(_) => has_been_seen.swap(false, Ordering::Relaxed) || tell(visible_in(&rings).collect()),
        News::Polling(_) | News::Lost => true,
    });
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(names::is_hidden)
}

/// What cannot be listed shows up in the scan.
fn visible_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    look::names_in(folder).unwrap_or_default().into_iter().map(|name| folder.join(name)).filter(|path| !is_hidden(path))
}

/// The levels at or under some paths, as far as names tell, and the folders on the way to them.
#[derive(Default)]
struct Places {
    /// With any other file beside them.
    levels: Vec<PathBuf>,
    folders: Vec<PathBuf>,
}

impl Places {
    fn under(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        /// A root may be anyone's home folder. Past this, a folder's own files are watched and nothing below.
        const MOST_FOLDERS: usize = 4000;
        let mut places = Self::default();
        let mut pending: VecDeque<_> = paths.into_iter().map(|path| (path, 0)).collect();
        while let Some((path, depth)) = pending.pop_front() {
            let may_hold_levels = |site: &Site| {
                !pair::is_whole_at(site)
                    && kinds::by_metadata(site).is_none()
                    && (pair::lone_level_file(site).is_some() || !kinds::has_documents(site))
            };
            let has_room = depth < DEEPEST && places.folders.len() < MOST_FOLDERS && !path.ends_with(BACKUPS_FOLDER);
            if has_room && Site::folder(&path).is_ok_and(|site| may_hold_levels(&site)) {
                pending.extend(visible_in(&path).map(|inner| (inner, depth + 1)));
                places.folders.push(path);
            } else {
                places.levels.push(path);
            }
        }
        places
    }
}

/// A project's work lies in its sub-folders, but never in hidden ones such as `.git`.
fn inner_folders(level: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    if Site::folder(level)
        .is_ok_and(|site| kinds::project_at(&site, Evidence::Strong).or_else(|| kinds::described_at(&site)).is_some())
    {
        kinds::walk(level, &mut |path, found| {
            if matches!(found, Found::Folder) {
                folders.push(level.join(path));
            }
            true
        });
    }
    folders
}

struct Listener {
    watcher: RecommendedWatcher,
    /// The level that each watched path stands for. A link's target stands for the level that links to it.
    owners: HashMap<PathBuf, PathBuf>,
    /// The watched folders that are no levels. What changes in one stands for itself.
    folders: BTreeSet<PathBuf>,
}

impl Listener {
    /// One watch for each level and each folder of levels, and none below a level but in a project.
    fn follow(&mut self, levels: impl IntoIterator<Item = PathBuf>) -> notify::Result<()> {
        if platform::WATCHES_WHOLE_TREES {
            // The root's one watch covers them. What lies behind a link is left to the slow rescan.
            return Ok(());
        }
        let Places { levels, folders } = Places::under(levels);
        let mut folders = BTreeSet::from_iter(folders);
        self.folders.extend(folders.iter().cloned());
        for level in levels {
            self.folders.remove(&level);
            let entries = std::fs::read_dir(&level).into_iter().flatten().flatten();
            let links = entries.filter(|entry| entry.file_type().is_ok_and(|sort| sort.is_symlink()));
            let mut links: Vec<_> = links.map(|link| link.path()).collect();
            if level.is_symlink() {
                links.push(level.clone());
            }
            for target in links.iter().filter_map(|link| link.canonicalize().ok()).filter(|target| target.is_file()) {
                folders.extend(target.parent().map(Path::to_owned));
                self.owners.insert(target, level.clone());
            }
            if let Ok(real) = level.canonicalize() {
                self.owners.insert(real, level.clone());
            }
            for folder in inner_folders(&level) {
                self.owners.insert(folder.clone(), level.clone());
                folders.insert(folder);
            }
            self.owners.insert(level.clone(), level.clone());
            if level.is_dir() {
                folders.insert(level);
            }
        }
        let mut rest: Vec<_> = folders.into_iter().map(PathOp::watch_non_recursive).collect();
        // A folder that is closed or just gone must not cost the others their watches.
        while let Err(stopped) = self.watcher.update_paths(rest) {
            if matches!(stopped.source.kind, notify::ErrorKind::MaxFilesWatch) || stopped.origin.is_none() {
                return Err(stopped.source);
            }
            rest = stopped.remaining;
        }
        Ok(())
    }
}

/// `path` as it lies in `levels`, unless it is hidden on the way. macOS reports a path from the `real` folder.
fn visible_under(path: &Path, levels: &Path, real: &Path) -> Option<PathBuf> {
    let inside = path.strip_prefix(levels).or(path.strip_prefix(real)).ok()?;
    if inside.as_os_str().is_empty() || inside.ancestors().any(is_hidden) { None } else { Some(levels.join(inside)) }
}

enum Ending {
    NobodyListens,
    FolderIsLost,
}

fn listen_for_good(levels: &Path, tell: &impl Fn(News) -> bool) -> notify::Result<()> {
    loop {
        // A game folder may get its `levels` only with the first level.
        while !levels.is_dir() {
            std::thread::sleep(GLANCE);
        }
        let ending = match listen(levels, tell) {
            Err(_) if !levels.is_dir() => Ending::FolderIsLost,
            ending => ending?,
        };
        if matches!(ending, Ending::NobodyListens) || !tell(News::Lost) {
            return Ok(());
        }
    }
}

fn listen(levels: &Path, tell: &impl Fn(News) -> bool) -> notify::Result<Ending> {
    let (sender, events) = mpsc::channel();
    let config = notify::Config::default().with_event_kinds(notify::EventKindMask::CORE);
    let mut listener = Listener {
        watcher: RecommendedWatcher::new(sender, config)?,
        owners: HashMap::new(),
        folders: BTreeSet::new(),
    };
    let watched = same_file::Handle::from_path(levels).map_err(notify::Error::io)?;
    let depth = if platform::WATCHES_WHOLE_TREES { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
    listener.watcher.watch(levels, depth)?;
    let real = levels.canonicalize().map_err(notify::Error::io)?;
    listener.follow(visible_in(levels))?;
    let mut survey = Survey::of(levels);
    let mut goes_on = tell(News::Changed(BTreeSet::new()));
    while goes_on {
        let burst = next_burst(&events)?;
        if !same_file::Handle::from_path(levels).is_ok_and(|now| now == watched) {
            return Ok(Ending::FolderIsLost);
        }
        let owner = |path: &PathBuf| match path.parent()? {
            _ if platform::WATCHES_WHOLE_TREES => visible_under(path, levels, &real),
            parent if parent == levels || listener.folders.contains(parent) => Some(path.clone()),
            parent => listener.owners.get(path).or(listener.owners.get(parent)).cloned(),
        };
        let mut changed: BTreeSet<_> =
            burst.iter().flat_map(|event| &event.paths).filter(|path| !is_hidden(path)).filter_map(owner).collect();
        if burst.iter().any(Event::need_rescan) {
            changed.extend(visible_in(levels));
        }
        if survey.is_stale() {
            changed.extend(survey.repeat(levels));
        }
        if !changed.is_empty() {
            // A folder may be new, or another under the old name. It is watched before anyone reads it.
            listener.follow(changed.iter().cloned())?;
            goes_on = tell(News::Changed(changed));
        }
    }
    Ok(Ending::NobodyListens)
}

/// The events of one save, or none if nothing happens for a moment.
///
/// notify-debouncer-full waits for each file by itself. A save touches several, and is over once all are quiet.
fn next_burst(events: &Receiver<notify::Result<Event>>) -> notify::Result<Vec<Event>> {
    let Ok(first) = events.recv_timeout(GLANCE) else { return Ok(Vec::new()) };
    let start = Instant::now();
    let mut burst = vec![first?];
    while start.elapsed() < PATIENCE
        && let Ok(event) = events.recv_timeout(QUIET)
    {
        burst.push(event?);
    }
    Ok(burst)
}

/// Each level with a fingerprint of its files' names, sizes and times.
struct Survey {
    levels: BTreeSet<(PathBuf, u64)>,
    stale_at: Instant,
}

impl Survey {
    fn of(levels: &Path) -> Self {
        let fingerprint = |folder: PathBuf| {
            let stamped = |file: PathBuf| (file.metadata().ok().map(|file| Stamp::of(&file)), file);
            let mut files: Vec<_> = visible_in(&folder).map(stamped).collect();
            for inner in inner_folders(&folder) {
                files.extend(visible_in(&inner).map(stamped));
            }
            if folder.is_file() {
                files.push(stamped(folder.clone()));
            }
            (folder, BuildHasherDefault::<DefaultHasher>::default().hash_one(files))
        };
        let start = Instant::now();
        let levels = Places::under(visible_in(levels)).levels.into_iter().map(fingerprint).collect();
        // It takes a four-thousandth of the time, or for a huge or slow library up to a hundredth.
        let took = start.elapsed();
        Self { levels, stale_at: start + (took * 4000).clamp(SLOW_RESCAN, SLOWEST_RESCAN.max(took * 100)) }
    }

    fn is_stale(&self) -> bool {
        Instant::now() >= self.stale_at
    }

    /// Gives the levels that have changed since.
    fn repeat(&mut self, levels: &Path) -> BTreeSet<PathBuf> {
        let before = std::mem::replace(self, Self::of(levels));
        self.levels.symmetric_difference(&before.levels).map(|(folder, _)| folder.clone()).collect()
    }
}

fn poll(levels: &Path, interval: Duration, tell: &impl Fn(News) -> bool) {
    let mut survey = Survey::of(levels);
    let mut was_there = levels.is_dir();
    let mut goes_on = tell(News::Changed(BTreeSet::new()));
    while goes_on {
        std::thread::sleep(interval);
        let changed = survey.repeat(levels);
        let is_there = levels.is_dir();
        goes_on = match (was_there, is_there) {
            (true, false) => tell(News::Lost),
            (false, true) => tell(News::Changed(changed)),
            _ => changed.is_empty() || tell(News::Changed(changed)),
        };
        was_there = is_there;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::files::Files;

    #[test]
    fn an_event_anywhere_in_a_tree_counts_unless_it_is_hidden() {
        let level = |path: &str| visible_under(path.as_ref(), "/var/levels".as_ref(), "/private/var/levels".as_ref());
        assert_eq!(level("/var/levels/a/rooms/b.json"), Some("/var/levels/a/rooms/b.json".into()));
        assert_eq!(level("/private/var/levels/a"), Some("/var/levels/a".into()));
        for path in ["/var/levels/a/.git/HEAD", "/var/levels/.levelkeep/lock", "/var/levels", "/var/other/a"] {
            assert_eq!(level(path), None, "{path}");
        }
    }

    #[test]
    fn polling_finds_a_changed_a_new_and_a_removed_level() {
        let files = Files::with_levels(&["changed", "removed", "same"]);
        poll(&files.path("levels"), Duration::ZERO, &|news| {
            let News::Changed(folders) = news else { panic!("{news:?}") };
            if !folders.is_empty() {
                assert_eq!(folders, ["changed", "new", "removed"].map(|name| files.path("levels").join(name)).into());
                return false;
            }
            ["changed", "new"].iter().for_each(|folder| files.level(folder, 4));
            files.remove("levels/removed");
            true
        });
    }
}
