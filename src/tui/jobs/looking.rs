//! Work that only reads, and ends in a dialog.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::disk::Progress;
use crate::games::bullet_hero::{Catalogue, transfer};
use crate::games::next_run::{Entity, Mods, Towards};
use crate::history::Snapshot;
use crate::level::Audience;
use crate::library::{Library, Target};
use crate::present;
use crate::present::status::WaysOut;
use crate::query::diff::{self, Side};
use crate::query::readiness::Readiness;
use crate::query::{Subject, duplicates, log, status, verify};
use crate::tui::dialog::{Changes, Dialog, Ordering, Twins, Viewer, menus, publishing, resources};

pub enum Look {
    /// All of them, or the one in this folder.
    Collections(Option<String>),
    Entities,
    /// With this mod moved one place.
    Ordering(PathBuf, Towards),
    ProjectParts(PathBuf),
    Readiness(PathBuf),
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
            Self::Conflicts | Self::Entities | Self::Ordering(..) => "Reading the mods",
            Self::Deleted => "Looking for deleted levels",
            Self::Collections(_) | Self::Libraries { .. } => "Reading the libraries",
            Self::Duplicates | Self::Parts(..) => "Comparing",
            Self::Log => "Reading the log",
            Self::Map(_) => "Drawing the map",
            Self::ProjectParts(_) | Self::Readiness(_) | Self::OwnResources { .. } => "Reading the level",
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
            Self::Collections(None) => Ok(resources::collections(&Catalogue::of(library)?)),
            Self::Collections(Some(folder)) => {
                let catalogue = Catalogue::of(library)?;
                Ok(resources::collection(&catalogue, catalogue.collection(&folder)?))
            }
            Self::Entities => {
                let mods = Mods::of(library);
                Ok(menus::entities(&mods, &Entity::all(&mods, None)?))
            }
            Self::Ordering(level, towards) => match Mods::of(library) {
                mods if mods.loaded.iter().any(|one| one.path == level) => {
                    Ok(Dialog::Ordering(Ordering::new(mods, &level, towards)))
                }
                _ => Err(Error::refused("only a mod that the game loads has a place in the order")),
            },
            Self::ProjectParts(level) => {
                let level = library.open(&level);
                let parts =
                    level.kind().renaming.ok_or_else(|| Error::refused("only a Brasa project has parts to rename"))?;
                Ok(menus::parts(&level, parts.parts(&level.reading)))
            }
            Self::Readiness(level) => {
                let level = library.check(&level);
                let verdicts: Option<Vec<_>> =
                    Audience::ALL.map(|one| Readiness::of(library, &mut level.clone(), one)).into_iter().collect();
                let no_rules = || Error::refused(format!("a {} level has no rules for publishing", level.kind().name));
                Ok(publishing::verdicts(&level, &verdicts.ok_or_else(no_rules)?))
            }
            Self::Deleted => Ok(menus::deleted(library.gone(&library.store)?, library.clock)),
            Self::Libraries { level, name } => Ok(resources::of_device(&Catalogue::of(library)?, &level, &name)),
            Self::Kinds => library.root.read_kinds().map(|()| menus::kinds(&library.root)),
            Self::Log => {
                let entries: Vec<_> = log::log(library, None)?.collect::<Result<_>>()?;
                Ok(Dialog::pager("Log", present::log(&entries, false, library.clock)))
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
        None => match level.findings.first() {
            Some(finding) if level.kind().drawing.is_some() => finding.cause.clone(),
            _ => "only maps are drawn".into(),
        },
    };
    Err(Error::refused(format!("it cannot be drawn: {cause}")))
}
