//! What each action of the key table does in the main view.

use crate::base::line::Tone;
use crate::codec::Style;
use crate::level::Role;
use crate::library::Target;
use crate::ops::undo::Reach;
use crate::ops::{self, Purpose, Restore};
use crate::present;
use crate::session::Request;
use crate::session::offers::{self, Operation};
use crate::tui::app::App;
use crate::tui::dialog::{AfterUnlocking, Dialog, Encrypting, Help, PlanDialog, Prompt, menus, questions};
use crate::tui::editor::Tool;
use crate::tui::editor::form::{Form, Known};
use crate::tui::field::Field;
use crate::tui::jobs::editing::EditJob;
use crate::tui::jobs::looking::Look;
use crate::tui::keyboard::Focus;
use crate::tui::keys::Action;
use crate::tui::listing::Listing;
use crate::tui::message::{DraftSearch, Job, Msg};
use crate::tui::workers::Lane;

impl App {
    pub(super) fn act(&mut self, action: Action) {
        self.keyboard.last_action = Some(action);
        let is_in_history = self.keyboard.focus == Focus::History;
        match action {
            Action::Move(step) if is_in_history => self.preview.cursor.step(step, self.preview.holdings.len()),
            Action::Move(step) => self.listing.cursor.step(step, self.listing.shown.len()),
            Action::NextPane => self.keyboard.focus = if is_in_history { Focus::Levels } else { Focus::History },
            Action::Filter => {
                self.keyboard.focus = Focus::Filter;
                self.listing.completions =
                    crate::library::completions(self.listing.filter.value(), self.listing.levels());
            }
            Action::Sort => {
                self.listing.sort = self.listing.sort.next();
                self.listing.resort();
            }
            Action::Problems => {
                self.listing.problems_only = !self.listing.problems_only;
                self.listing.resort();
            }
            Action::Mark => self.listing.toggle_mark(),
            Action::MarkAll => self.listing.mark_all_shown(),
            Action::Back => self.back(),
            Action::Menu => self.dialogs.push(menus::actions(&self.listing)),
            Action::Help => self.dialogs.push(Dialog::Help(Help::for_levels(&self.listing))),
            Action::Quit => match &self.status.work {
                Some(work) => self.dialogs.push(questions::quitting(&work.title)),
                None => self.leave(),
            },
            Action::Reload => self.rescan(self.library().map(|library| library.paths()).unwrap_or_default()),
            Action::Demo => self.start_demo(),
            Action::Roots => self.ask_for_root(),
            Action::OfferedRoot(index) => {
                if let Some(root) = self.other_roots(&self.known_roots).get(index) {
                    self.leave_for(root.path.clone());
                }
            }
            Action::Kinds => self.look(Look::Kinds),
            Action::Collections => self.look(Look::Collections(None)),
            Action::Undo => self.propose(PlanDialog::new("Undo", Request::Undo(Reach::Newest))),
            Action::Redo => self.propose(PlanDialog::new("Redo", Request::Redo(Reach::Newest))),
            Action::Log => self.look(Look::Log),
            Action::Deleted => self.look(Look::Deleted),
            Action::Restore => self.restore(),
            Action::Parts => {
                if let (Some(level), Some(snapshot)) = (self.listing.current(), self.preview.snapshot()) {
                    self.look(Look::Parts(level.path.clone(), snapshot.clone()));
                }
            }
            Action::Merge => self.start_merge(),
            Action::Duplicates => self.look(Look::Duplicates),
            Action::GitSetup => self.propose(PlanDialog::new("Set up git", Request::GitSetup)),
            Action::Timeline => self.open_timeline(),
            Action::Status => self.look(Look::Status),
            Action::Service => self.look(Look::Service),
            Action::PurgeDeleted | Action::PurgeTidied => {
                let purge =
                    ops::Purge { deleted: action == Action::PurgeDeleted, tidied: action == Action::PurgeTidied };
                self.propose(PlanDialog::new("Purge for good", Request::Purge(purge)));
            }
            Action::Import => self.ask(Prompt::for_import()),
            Action::Watch => self.toggle_autosave(),
            Action::Drafts if self.options.dry_run => {}
            Action::Drafts => self.start_edit_job(EditJob::FindDrafts(DraftSearch::Asked)),
            Action::New => {
                let new = ops::New { name: String::new(), kind: self.library().map(|library| library.usual_kind()) };
                self.propose(PlanDialog::new("New level", Request::New(new)).asking("Name", Field::default()));
            }
            on_levels => self.act_on_levels(on_levels),
        }
    }

    fn act_on_levels(&mut self, action: Action) {
        let targets = self.listing.targets();
        let Some(&first) = targets.first() else {
            return self.status.say(Tone::Plain, "No level is shown. Esc clears the filter.");
        };
        if targets.len() > 1 && action.operation().is_some_and(Operation::takes_one_level) {
            return self.status.say(Tone::Warning, "That works on one level at a time. Esc clears the marks.");
        }
        let level = first.path.clone();
        let levels = self.listing.chosen().levels;
        let name = self.listing.subject();
        match action {
            Action::AcceptSize if targets.len() == 1 && Operation::Accept.suits(&targets) => {
                self.look(Look::Shrinkage(level))
            }
            Action::Conflicts => self.look(Look::Conflicts),
            Action::Entities => self.look(Look::Entities),
            Action::Shift(towards) => self.look(Look::Ordering(level, towards)),
            Action::Publish => self.look(Look::Readiness(level)),
            Action::RenamePart => self.look(Look::ProjectParts(level)),
            Action::Libraries => self.look(Look::Libraries { level, name }),
            Action::OwnResources => self.look(Look::OwnResources { level, name }),
            Action::Verify => self.look(Look::Verify(levels)),
            Action::View => self.look(Look::Map(level)),
            Action::Autosave => self.run_unasked("Autosave", Request::Autosave(levels)),
            Action::Star => {
                let is_wanted = !targets.iter().all(|level| level.is_starred);
                self.run_unasked("Star", Request::Star(ops::Star { levels, is_wanted }));
            }
            Action::Details => {
                let mut level = first.clone();
                level.add_importers_findings();
                self.dialogs.push(Dialog::pager("Details", present::card(&level, self.clock)));
            }
            Action::Edit if targets.len() > 1 => {
                let form = Form::of_several(Known::of(self.listing.levels()), Known::of(targets));
                self.dialogs.push(Dialog::Tagging(form));
            }
            Action::Edit => self.open_document(level, Role::Metadata.into(), Tool::Form),
            Action::Raw(asked) | Action::Outside(asked) => {
                let tool = if action == Action::Raw(asked) { Tool::Raw } else { Tool::Outside };
                match offers::role_to_open(first, asked) {
                    Some(role) => self.open_document(level, role.into(), tool),
                    None => self.dialogs.push(menus::documents(first, tool)),
                }
            }
            Action::Export => {
                let forms = offers::export_forms(&targets);
                self.dialogs.push(menus::export_forms(&format!("Export {name}"), &levels, forms));
            }
            Action::Protect => {
                self.ask(Prompt::for_new_password(format!("Protect {name}"), Encrypting::Protect(levels)))
            }
            Action::Unlock => {
                self.ask(Prompt::for_password("it is kept in memory until you quit", AfterUnlocking::Nothing))
            }
            change => {
                if let Some(dialog) = dialog_for(change, &self.listing) {
                    self.propose(dialog);
                }
            }
        }
    }

    pub(super) fn look(&mut self, look: Look) {
        if let Some(library) = self.library()
            && let Some(job) = self.status.begin(look.title())
        {
            self.jobs.push(Job::new(Lane::Work, move |post| post(Msg::Looked(look.run(&library, &job)))));
        }
    }

    fn restore(&mut self) {
        let (Some(level), Some(snapshot)) = (self.listing.current(), self.preview.snapshot()) else {
            return self
                .status
                .say(Tone::Plain, "There is no snapshot to restore. a takes an autosave, and b a backup.");
        };
        let request = Request::Restore(Restore::of_snapshot(level.path.clone(), snapshot.clone()));
        self.propose(PlanDialog::new(format!("Restore {}", level.name()), request));
    }

    fn toggle_autosave(&mut self) {
        if self.watching.watch.is_some() || self.options.dry_run {
            self.watching.watch = None;
            self.status.say(Tone::Plain, "Autosave is off.");
        } else {
            self.watching.switch_on(self.options.interval, self.listing.library.as_deref());
            self.status.say(Tone::Plain, "Autosave is on: every save is kept, and a level that changes is backed up.");
        }
    }

    fn back(&mut self) {
        if self.status.work.is_some() {
            self.status.cancel_work();
        } else if self.keyboard.focus == Focus::History {
            self.keyboard.focus = Focus::Levels;
        } else if !self.listing.marks.is_empty() {
            self.listing.marks.clear();
        } else {
            self.listing.clear_filter();
        }
    }
}

/// For an action that goes straight to a plan.
fn dialog_for(action: Action, listing: &Listing) -> Option<Box<PlanDialog>> {
    let targets = listing.targets();
    let first = *targets.first()?;
    let level = first.path.clone();
    let chosen = listing.chosen();
    let dialog = |verb: &str, request| PlanDialog::new(format!("{verb} {}", listing.subject()), request);
    Some(match action {
        Action::AcceptSize => dialog("Accept", Request::Accept(chosen.levels)),
        Action::Backup => {
            dialog("Back up", Request::Backup(chosen.backup())).asking("Label (optional)", Field::default())
        }
        Action::Convert => {
            let to = offers::other_format(&targets);
            let convert = ops::Convert { levels: chosen.levels, to, only: None, style: Style::Compact };
            dialog("Switch the format of", Request::Convert(convert))
        }
        Action::Copy => {
            let copy = ops::Copy { level, name: None, to: None, purpose: Purpose::Copy };
            dialog("Copy", Request::Copy(copy)).asking("Name (optional)", Field::default())
        }
        Action::Collect => dialog("Collect the files of", Request::Collect(chosen.levels)),
        Action::Delete => dialog("Delete", Request::Delete(chosen.levels)),
        Action::Fork => {
            let folder = offers::folder_for_fork(first);
            let fork = ops::Copy { level, name: Some(folder.clone()), to: None, purpose: Purpose::Fork };
            dialog("Fork", Request::Copy(fork)).asking("Folder", Field::new(folder))
        }
        Action::Prune => {
            let targets = chosen.levels.into_iter().map(Target::Level).collect();
            let prune = ops::Prune { targets, keep: offers::KEEPS[0].0, ..Default::default() };
            dialog("Prune the backups of", Request::Prune(prune))
        }
        Action::Rename => {
            let folder = first.last_name().into_owned();
            let rename = ops::Rename { level, folder: folder.clone() };
            dialog("Rename", Request::Rename(rename)).asking("Folder", Field::new(folder))
        }
        Action::Repair => dialog("Repair", Request::Repair(chosen.repair())),
        Action::Tidy => dialog("Tidy", Request::Tidy(chosen.levels)),
        Action::Unprotect => dialog("Unprotect", Request::Unprotect(chosen.levels)),
        _ => return None,
    })
}
