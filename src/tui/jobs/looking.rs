//! Work that only reads, and ends in a dialog.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::disk::Progress;
use crate::games::bullet_hero::{Catalogue, transfer};
use crate::games::next_run::Mods;
use crate::history::Snapshot;
use crate::library::{Library, Target};
use crate::present;
use crate::present::status::WaysOut;
use crate::query::diff::{self, Side};
use crate::query::status;
use crate::query::{Subject, duplicates, log, verify};
use crate::tui::dialog::{Changes, Dialog, Twins, Viewer, menus, resources};

pub enum Look {
    Conflicts,
    Deleted,
    Duplicates,
    /// How a level differs from one of its snapshots.
    Parts(PathBuf, Snapshot),
    Libraries {
        level: PathBuf,
        name: String,
    },
    Kinds,
    Log,
    Map(PathBuf),
    OwnResources {
        level: PathBuf,
        name: String,
    },
    Service,
    Shrinkage(PathBuf),
    Status,
    Verify(Vec<PathBuf>),
}

impl Look {
    /// For the progress bar.
    pub fn title(&self) -> &'static str {
        match self {
            Self::Conflicts => "Reading the mods",
            Self::Deleted => "Looking for deleted levels",
            Self::Libraries { .. } => "Reading the libraries",
            Self::Duplicates | Self::Parts(..) => "Comparing",
            Self::Log => "Reading the log",
            Self::Map(_) => "Drawing the map",
            Self::OwnResources { .. } => "Reading the level",
            Self::Shrinkage(_) => "Reading its history",
            Self::Kinds | Self::Service | Self::Status => "Looking",
            Self::Verify(_) => "Verifying",
        }
    }

    pub fn run(self, library: &Library, progress: &Progress) -> Result<Dialog> {
        match self {
            Self::Conflicts => {
                let mods = Mods::of(library);
                Ok(Dialog::pager("Conflicts", present::conflicts(&mods, &mods.conflicts())))
            }
            Self::Deleted => Ok(menus::deleted(library.gone(&library.store)?, library.clock)),
            Self::Libraries { level, name } => Ok(resources::of_device(&Catalogue::of(library)?, &level, &name)),
            Self::Kinds => library.root.read_kinds().map(|()| menus::kinds(&library.root)),
            Self::Log => {
                let entries: Vec<_> = log::log(library, None)?.collect::<Result<_>>()?;
                Ok(Dialog::pager("Log", present::log(&entries, library.clock)))
            }
            Self::Duplicates => Ok(match duplicates::find(library, progress)? {
                found if found.groups.is_empty() => {
                    Dialog::pager("Duplicates", present::changes::duplicates(&found, library.clock))
                }
                found => Dialog::Twins(Twins::new(found)),
            }),
            Self::Parts(level, snapshot) => {
                let differences = diff::compare(
                    library,
                    library.listed(&level).kind(),
                    Side::Snapshot(&snapshot),
                    Side::Level(&level),
                )?;
                let title = format!("Since {}", snapshot.describe(library.clock));
                Ok(Dialog::Changes(Changes::new(title, Some(level), snapshot, &differences)))
            }
            Self::Map(level) => map(library, &level),
            Self::OwnResources { level, name } => {
                let assets = transfer::of_level(library, &library.open(&level))?;
                Ok(resources::of_level(&assets, &level, &name))
            }
            Self::Shrinkage(level) => {
                let level = library.open(&level);
                let shrinkage =
                    library.shrinkage(&level).ok_or_else(|| Error::refused("it is no longer smaller than it was"))?;
                Ok(menus::shrinkage(&level, shrinkage, library.clock))
            }
            Self::Service => Ok(menus::service(library.root.login().is_some_and(|login| login.is_installed()))),
            Self::Status => {
                let ways_out = WaysOut {
                    watch: "W sets one up.",
                    back_up: "Ctrl-a marks every level, and b backs them up.",
                    send: "Name a folder there as backup_to in the settings.",
                };
                Ok(Dialog::pager(
                    "Am I safe?",
                    present::status::lines(&status::of(library, progress)?, &ways_out, library.clock),
                ))
            }
            Self::Verify(levels) => {
                let subject = |path| Subject::of(library, &Target::Level(path), &library.store);
                let subjects: Vec<_> = levels.into_iter().map(subject).collect::<Result<_>>()?;
                Ok(Dialog::pager("Verify", present::verdicts(&verify::verify(&subjects, progress)?)))
            }
        }
    }
}

fn map(library: &Library, path: &Path) -> Result<Dialog> {
    let level = library.open(path);
    let cause = match level.kind().scene(&level.reading, usize::MAX) {
        Some(Ok(scene)) => return Ok(Dialog::Viewer(Viewer::new(level.name().into_owned(), scene))),
        Some(Err(cause)) => cause,
        None => level.findings.first().map_or("only maps are drawn".into(), |finding| finding.cause.clone()),
    };
    Err(Error::refused(format!("it cannot be drawn: {cause}")))
}
