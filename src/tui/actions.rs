//! What each action of the key table does in the main view.

use std::path::PathBuf;

use super::app::{App, Focus};
use super::dialog::{Dialog, Pager, Picker, PlanDialog};
use super::editor::form::{Form, Known};
use super::field::Field;
use super::jobs;
use super::keys::{self, Action, Place};
use crate::base::line::Tone;
use crate::base::text;
use crate::codec::{Format, Style};
use crate::games::next_run::mods;
use crate::level::{Code, Remedy, Role};
use crate::library::{Level, Target};
use crate::ops::{self, Purpose, Restore};
use crate::present;
use crate::session::Request;

impl App {
    pub fn act(&mut self, action: Action) {
        self.last_action = Some(action);
        let (listing, clock) = (&mut self.listing, self.clock);
        match action {
            Action::Move(step) if self.focus == Focus::History => {
                self.preview.cursor.step(step, self.preview.holdings.len())
            }
            Action::Move(step) => listing.cursor.step(step, listing.shown.len()),
            Action::NextPane if self.focus == Focus::History => self.focus = Focus::Levels,
            Action::NextPane => self.focus = Focus::History,
            Action::Filter => self.focus = Focus::Filter,
            Action::Sort => {
                listing.sort = listing.sort.next();
                listing.resort();
            }
            Action::Problems => {
                listing.problems_only ^= true;
                listing.resort();
            }
            Action::Mark => {
                listing.are_marked_wholesale &= !listing.marks.is_empty();
                listing.toggle_mark();
            }
            Action::MarkAll => {
                listing.are_marked_wholesale = true;
                listing.mark_all_shown();
            }
            Action::Back => self.back(),
            Action::Menu => self.open_menu(),
            Action::Help => self.dialogs.push(Pager::help()),
            Action::Quit => self.quit(),
            Action::Reload => self.rescan(self.library().map(|library| library.paths()).unwrap_or_default()),
            Action::Demo if self.options.dry_run => {
                self.say(Tone::Warning, "This is a dry run, and the demo writes a copy.")
            }
            Action::Demo => self.start("Copying the samples", |_| jobs::demo(clock)),
            Action::Undo => self.propose(PlanDialog::new("Undo", Request::Undo(ops::undo::Reach::Newest))),
            Action::Log => self.start_on_library("Reading the log", jobs::log),
            Action::Deleted => self.start_on_library("Looking for deleted levels", jobs::deleted),
            Action::Restore => self.restore(),
            Action::Import => self.import(),
            Action::Watch => self.toggle_autosave(),
            Action::Drafts => self.look_for_drafts(true),
            Action::New => {
                let new = ops::New { name: String::new(), kind: self.library().map(|library| library.usual_kind()) };
                self.propose(PlanDialog::new("New level", Request::New(new)).asking("Name", Field::default()));
            }
            on_levels => self.act_on_levels(on_levels),
        }
    }

    /// The name of the one level that an action applies to, or else how many there are.
    pub fn subject(&self) -> String {
        match &self.listing.targets()[..] {
            [only] => only.name().into_owned(),
            several => text::count(several.len(), "level"),
        }
    }

    fn act_on_levels(&mut self, action: Action) {
        let targets = self.listing.targets();
        let Some(first) = targets.first() else {
            return self.say(Tone::Plain, "No level is shown. Esc clears the filter.");
        };
        let (levels, subject): (Vec<PathBuf>, _) =
            (targets.iter().map(|level| level.path.clone()).collect(), self.subject());
        let dialog = |verb: &str, request| PlanDialog::new(format!("{verb} {subject}"), request);
        let dialog = match action {
            _ if levels.len() > 1 && Self::takes_one_level(action) => {
                return self.say(Tone::Warning, "That works on one level at a time. Esc clears the marks.");
            }
            Action::Repair => {
                // As with `--all` and `--filter`, marking all that are shown is no choice between two that share an id.
                let named = self.listing.marks.is_empty() || !self.listing.are_marked_wholesale;
                dialog("Repair", Request::Repair(ops::Repair { levels, named, ..Default::default() }))
            }
            Action::Convert => {
                let blobs = targets.iter().filter(|level| level.format(Role::Level) == Some(Format::Blob)).count();
                let to = if blobs * 2 > targets.len() { Format::Blob } else { Format::Json }.other();
                dialog(
                    "Switch the format of",
                    Request::Convert(ops::Convert { levels, to, only: None, style: Style::Compact }),
                )
            }
            Action::Backup => dialog(
                "Back up",
                Request::Backup(ops::Backup {
                    with_other_folders: levels.len() > 1 && levels.len() == self.listing.total(),
                    levels,
                    ..Default::default()
                }),
            )
            .asking("Label (optional)", Field::default()),
            Action::Copy => dialog(
                "Copy",
                Request::Copy(ops::Copy { level: first.path.clone(), name: None, to: None, purpose: Purpose::Copy }),
            )
            .asking("Name (optional)", Field::default()),
            Action::Fork => {
                let folder = format!("{}-fork", crate::base::names::to_file_name(&first.name()));
                let request = Request::Copy(ops::Copy {
                    level: first.path.clone(),
                    name: Some(folder.clone()),
                    to: None,
                    purpose: Purpose::Fork,
                });
                dialog("Fork", request).asking("Folder", Field::new(folder))
            }
            Action::Conflicts => return self.start_on_library("Reading the mods", jobs::conflicts),
            Action::Raw(Role::Level) | Action::Outside(Role::Level) if first.kind().layout.is_project() => {
                return self.dialogs.push(Picker::of_documents(first, matches!(action, Action::Outside(_))));
            }
            Action::Rename => {
                let folder = first.folder().into_owned();
                let request = Request::Rename(ops::Rename { level: first.path.clone(), folder: folder.clone() });
                dialog("Rename", request).asking("Folder", Field::new(folder))
            }
            Action::View => return self.view(first.path.clone()),
            Action::Export => return self.export(levels),
            Action::Protect => return self.protect(levels),
            Action::Unprotect => dialog("Unprotect", Request::Unprotect(levels)),
            Action::Unlock => return self.unlock("it is kept in memory until you quit", |_| {}),
            Action::Libraries => return self.show_libraries(first.path.clone()),
            Action::OwnResources => return self.show_own_resources(first.path.clone()),
            Action::Tidy => dialog("Tidy", Request::Tidy(levels)),
            Action::Edit if levels.len() > 1 => {
                let form = Form::of_several(Known::of(self.listing.levels()), Known::of(targets));
                return self.dialogs.push(Dialog::Tagging(form));
            }
            Action::Edit => return self.open_editor(first.path.clone(), Role::Metadata.into(), true),
            Action::Raw(role) => return self.open_editor(first.path.clone(), role_to_open(first, role).into(), false),
            Action::Outside(role) => return self.lend(first.path.clone(), role_to_open(first, role).into()),
            Action::Delete => dialog("Delete", Request::Delete(levels)),
            Action::Prune => {
                let (targets, keep) = (levels.into_iter().map(Target::Level).collect(), PlanDialog::KEEPS[0].1);
                dialog("Prune the backups of", Request::Prune(ops::Prune { targets, keep, ..Default::default() }))
            }
            Action::Details => {
                return self.dialogs.push(Pager::dialog("Details", {
                    let mut level = (*first).clone();
                    level.add_importers_findings();
                    present::card(&level, self.clock)
                }));
            }
            Action::Verify => {
                return self.start_on_library("Verifying", |stub, library| jobs::verify(stub, library, levels));
            }
            Action::AcceptSize if levels.len() == 1 && first.finding(Code::LevelShrank).is_some() => {
                let path = first.path.clone();
                return self
                    .start_on_library("Reading its history", |stub, library| jobs::shrinkage(stub, library, path));
            }
            Action::AcceptSize => dialog("Accept", Request::Accept(levels)),
            Action::Autosave => return self.autosave(levels),
            _ => return,
        };
        self.propose(dialog);
    }

    fn takes_one_level(action: Action) -> bool {
        matches!(
            action,
            Action::Copy
                | Action::Fork
                | Action::View
                | Action::Details
                | Action::Rename
                | Action::Raw(_)
                | Action::Outside(_)
                | Action::Libraries
                | Action::OwnResources
        )
    }

    /// Whether the menu and the footer offer an action.
    pub fn applies(&self, action: Action) -> bool {
        let targets = self.listing.targets();
        match action {
            _ if keys::binding(action).place != Place::Level => true,
            Action::Repair => targets.iter().flat_map(|level| &level.findings).any(|one| one.remedy == Remedy::Repair),
            Action::AcceptSize => targets.iter().any(|level| level.finding(Code::LevelShrank).is_some()),
            Action::View => matches!(targets[..], [only] if only.kind().drawing.is_some()),
            Action::Fork => matches!(targets[..], [only] if mods::is_mod(only)),
            Action::Conflicts => targets.iter().any(|level| mods::is_mod(level)),
            Action::Convert | Action::Tidy | Action::Protect | Action::OwnResources | Action::Libraries
                if targets.iter().all(|level| !level.kind().layout.is_pair()) =>
            {
                false
            }
            Action::Edit | Action::Raw(Role::Metadata) | Action::Outside(Role::Metadata)
                if targets.iter().all(|level| level.kind().layout.is_one_file()) =>
            {
                false
            }
            Action::Protect => targets.iter().any(|level| !level.is_protected() && level.read_only.is_none()),
            Action::Unprotect | Action::Unlock => targets.iter().any(|level| level.is_protected()),
            _ if Self::takes_one_level(action) => targets.len() == 1,
            Action::Convert | Action::Delete | Action::Edit | Action::Tidy => {
                targets.iter().any(|level| level.read_only.is_none())
            }
            _ => !targets.is_empty(),
        }
    }

    fn open_menu(&mut self) {
        let places = [Place::Level, Place::Root, Place::Levels, Place::Anywhere];
        let bindings =
            places.iter().flat_map(|place| keys::TABLE.iter().filter(move |binding| binding.place == *place));
        let offered =
            bindings.filter(|one| !matches!(one.action, Action::Menu | Action::Back) && self.applies(one.action));
        self.dialogs.push(Picker::of_actions(self.subject(), offered));
    }

    fn restore(&mut self) {
        let (Some(level), Some(snapshot)) = (self.listing.current(), self.preview.snapshot()) else {
            return self.say(Tone::Plain, "There is no snapshot to restore. a takes an autosave, and b a backup.");
        };
        let (targets, snapshot) = (vec![Target::Level(level.path.clone())], Some(snapshot.clone()));
        let request = Request::Restore(Restore { targets, snapshot, ..Default::default() });
        self.propose(PlanDialog::new(format!("Restore {}", level.name()), request));
    }

    fn back(&mut self) {
        let listing = &mut self.listing;
        if let Some(work) = &self.work {
            work.ticket.progress().cancel();
        } else if self.focus == Focus::History {
            self.focus = Focus::Levels;
        } else if !listing.marks.is_empty() {
            listing.marks.clear();
        } else {
            (listing.filter, listing.problems_only) = Default::default();
            listing.resort();
        }
    }

    fn quit(&mut self) {
        match &self.work {
            Some(work) => self.dialogs.push(Picker::of_quitting(&work.title)),
            None => self.leave(),
        }
    }
}

/// With the metadata broken and the level file not, the metadata is what the user has come for.
fn role_to_open(level: &Level, asked: Role) -> Role {
    let has = |code| level.finding(code).is_some();
    if has(Code::MetadataUnreadable) && !has(Code::LevelUnreadable) { Role::Metadata } else { asked }
}
