//! What follows from a dialog's reply. The top one is taken off while it has the key, and put back if it stays open.

use std::path::PathBuf;

use crossterm::event::{Event, KeyCode};
use ratatui::layout::Position;

use crate::base::line::Tone;
use crate::base::password::Password;
use crate::base::text;
use crate::codec::archive::Form;
use crate::ops::merge::Other;
use crate::ops::{Export, Merge, Protect};
use crate::session::Request;
use crate::tui::app::App;
use crate::tui::cursor::Step;
use crate::tui::dialog::{AfterUnlocking, Asked, Conflicts, Dialog, Encrypting, Intent, PlanDialog, Prompt, Reply};
use crate::tui::jobs;
use crate::tui::jobs::editing::EditJob;
use crate::tui::jobs::looking::Look;
use crate::tui::keys::Action;

impl App {
    pub(super) fn take_dialog_input(&mut self, event: &Event) {
        let Some(mut dialog) = self.dialogs.pop() else { return };
        let reply = match &mut dialog {
            Dialog::Plan(plan) => plan.take_input(event),
            Dialog::Picker(picker) => picker.take_input(event),
            Dialog::Pager(pager) => pager.take_input(event),
            Dialog::Prompt(prompt) => prompt.take_input(event),
            Dialog::Help(help) => help.take_input(event),
            Dialog::Viewer(viewer) => viewer.take_input(event),
            Dialog::Timeline(timeline) => timeline.take_input(event),
            Dialog::Changes(changes) => changes.take_input(event),
            Dialog::Conflicts(conflicts) => conflicts.take_input(event),
            Dialog::Twins(twins) => twins.take_input(event),
            Dialog::Ordering(ordering) => ordering.take_input(event),
            Dialog::Tagging(form) => match form.take(event) {
                None => Reply::Open,
                Some(Action::Leave) => Reply::Cancelled,
                Some(_) => Reply::Accepted,
            },
        };
        match (reply, dialog) {
            (Reply::Changed, Dialog::Plan(plan)) => self.show_and_plan(plan),
            (Reply::Changed, Dialog::Prompt(prompt)) => self.ask(prompt),
            (Reply::Open | Reply::Changed, dialog) => self.dialogs.push(dialog),
            (Reply::WantsHelp, dialog) => {
                let help = dialog.help();
                self.dialogs.extend([dialog, help]);
            }
            (Reply::Accepted, Dialog::Plan(plan)) if plan.can_run() => self.run_plan(plan),
            (Reply::Accepted, Dialog::Plan(plan)) => {
                self.dialogs.extend(Conflicts::of(plan).ok().map(Dialog::Conflicts))
            }
            (Reply::Accepted, Dialog::Conflicts(conflicts)) => self.propose(conflicts.into_plan()),
            (Reply::Accepted, Dialog::Ordering(ordering)) => {
                // The user has just made this order, and seen what follows from it.
                let mut plan = ordering.plan();
                plan.is_accepted = !self.options.dry_run;
                self.propose(plan);
            }
            (Reply::Accepted, Dialog::Twins(twins)) => self.act_in_twins(twins),
            (Reply::Accepted, Dialog::Changes(changes)) => {
                let plan = changes.plan();
                self.dialogs.push(Dialog::Changes(changes));
                if let Some(plan) = plan {
                    self.propose(plan);
                }
            }
            (Reply::Accepted, Dialog::Picker(picker)) => self.carry_out(picker.into_intent()),
            (Reply::Accepted, Dialog::Timeline(timeline)) => self.act_in_timeline(timeline),
            (Reply::Accepted, Dialog::Prompt(prompt)) => self.take_answer(*prompt),
            (Reply::Accepted, Dialog::Tagging(form)) => {
                let request = Request::Edit(form.edit(self.listing.chosen().levels));
                self.propose(PlanDialog::new(format!("Edit {}", self.listing.subject()), request));
            }
            (Reply::Cancelled, Dialog::Plan(plan)) => self.watching.warnings.extend(plan.if_cancelled),
            (Reply::Accepted | Reply::Cancelled, _) => {}
        }
    }

    /// The wheel gives a `step`; with none it is a click.
    pub(super) fn take_dialog_mouse(&mut self, step: Option<Step>, position: Position) {
        match (self.dialogs.last_mut(), step) {
            (Some(Dialog::Plan(dialog)), Some(step)) => dialog.scroll.step(step),
            (Some(Dialog::Pager(pager)), Some(step)) => pager.scroll.step(step),
            (Some(Dialog::Viewer(viewer)), Some(step)) => {
                viewer.act(Action::Zoom(if step == Step::Up { 1 } else { -1 }))
            }
            (Some(Dialog::Timeline(timeline)), _) => {
                timeline.cursor.follow_mouse(step, position, timeline.entries.len());
            }
            (Some(Dialog::Changes(changes)), _) => _ = changes.cursor.follow_mouse(step, position, changes.rows.len()),
            (Some(Dialog::Conflicts(open)), _) => _ = open.cursor.follow_mouse(step, position, open.all.len()),
            (Some(Dialog::Twins(twins)), _) => _ = twins.cursor.follow_mouse(step, position, twins.pairs.len()),
            (Some(Dialog::Picker(picker)), _) => {
                let is_hit = picker.cursor.follow_mouse(step, position, picker.shown.len());
                if is_hit && step.is_none() {
                    self.take_dialog_input(&Event::Key(KeyCode::Enter.into()));
                }
            }
            _ => {}
        }
    }

    fn carry_out(&mut self, intent: Intent) {
        match intent {
            Intent::Nothing => {}
            Intent::Act(action) => self.act(action),
            Intent::Propose(dialog) => self.propose(dialog),
            Intent::Timeline(timeline) => self.dialogs.push(Dialog::Timeline(timeline)),
            Intent::Read(pager) => self.dialogs.push(Dialog::Pager(pager)),
            Intent::Export { title, levels, form } if form.needs_password() => {
                self.ask(Prompt::for_new_password(title, Encrypting::Export(levels, form)));
            }
            Intent::Export { title, levels, form } => self.propose_export(title, levels, form, None),
            Intent::Collection(folder) => self.look(Look::Collections(Some(folder))),
            Intent::ImportOnly(import) => {
                self.propose(PlanDialog::new("Import from the profile", Request::Import(import)))
            }
            Intent::Open { level, key, tool } => self.open_document(level, key, tool),

            Intent::OpenRoot(path) => self.leave_for(path),
            Intent::Ask(prompt) => self.ask(prompt),
            Intent::ReopenDraft(path) => {
                self.keyboard.is_held = true;
                self.start_edit_job(EditJob::Reopen(path));
            }
            Intent::ReopenOutside(edit) => {
                self.keyboard.is_held = true;
                self.editing.needs_terminal = true;
                self.editing.outside_edit = Some(edit);
            }
            Intent::SaveEdit(then) => self.save_edit(then),
            Intent::SaveAnyway(on_conflict, then) => {
                if let Some(sitting) = &mut self.editing.sitting {
                    sitting.save.on_conflict = on_conflict;
                }
                self.save_edit(then);
            }
            Intent::DiscardEdit => self.discard_edit(),
            Intent::CloseEditor => self.close_editor(),
            Intent::Quit => self.leave(),
        }
    }

    fn propose_export(&mut self, title: String, levels: Vec<PathBuf>, form: Form, password: Option<Password>) {
        let has_map_parts = self.listing.targets().iter().all(|level| level.kind().map_forms.is_some());
        let export = Export { levels, form: Some(form), out: ".".into(), password, without: Vec::new() };
        self.propose(PlanDialog::of_export(title, export, has_map_parts));
    }

    pub(super) fn ask(&mut self, prompt: Box<Prompt>) {
        if !prompt.is_password() {
            self.jobs.push(jobs::completions(prompt.field.value().to_owned()));
        }
        self.dialogs.push(Dialog::Prompt(prompt));
    }

    pub(super) fn take_completions(&mut self, typed: String, names: Vec<String>) {
        if let Some(Dialog::Prompt(prompt)) = self.dialogs.last_mut()
            && prompt.take_completions(typed, names) == Reply::Changed
        {
            self.jobs.push(jobs::completions(prompt.field.value().to_owned()));
        }
    }

    fn take_answer(&mut self, prompt: Prompt) {
        let typed = prompt.field.value();
        match (prompt.asked, Password::new(typed)) {
            (Asked::PathToImport, _) => self.propose(PlanDialog::of_import(vec![text::typed_path(typed)])),
            (Asked::PathToMerge(level), _) => {
                let request = Request::Merge(Merge::of(level, Some(Other::Path(text::typed_path(typed)))));
                self.propose(PlanDialog::new(prompt.title, request));
            }
            (Asked::PathToCollections, _) => {
                self.propose(PlanDialog::new(prompt.title, Request::ImportCollections(vec![text::typed_path(typed)])));
            }
            (Asked::PathToOpen, _) => self.leave_for(text::typed_path(typed)),
            (Asked::PathToDescribe, _) => {
                self.propose(PlanDialog::new(prompt.title, Request::Describe(text::typed_path(typed))));
            }
            (_, None) => {}
            (Asked::Password(then), Some(password)) => self.unlock(password, then),
            (Asked::NewPassword(purpose), Some(first)) => {
                self.ask(Prompt::for_same_password(prompt.title, purpose, first))
            }
            (Asked::SamePassword(_, first), Some(second)) if first != second => {
                self.status.say(Tone::Warning, "The two passwords differ, and nothing was changed.");
            }
            (Asked::SamePassword(Encrypting::Export(levels, form), password), _) => {
                self.propose_export(prompt.title, levels, form, Some(password));
            }
            (Asked::SamePassword(Encrypting::Protect(levels), password), _) => {
                self.keep_password(password.clone());
                self.propose(PlanDialog::new(prompt.title, Request::Protect(Protect { levels, password })));
            }
        }
    }

    /// For this run.
    fn keep_password(&self, password: Password) {
        if let Ok(root) = &self.root {
            root.keyring.add(password);
        }
    }

    fn unlock(&mut self, password: Password, then: AfterUnlocking) {
        self.keep_password(password);
        let protected = self.listing.levels().filter(|level| level.is_protected());
        self.rescan(protected.map(|level| level.path.clone()).collect::<Vec<_>>());
        match then {
            AfterUnlocking::Nothing => {}
            AfterUnlocking::Repeat(action) => self.act(action),
            AfterUnlocking::PlanAgain => {
                if let Some(Dialog::Plan(mut dialog)) = self.dialogs.pop_if(|dialog| matches!(dialog, Dialog::Plan(_)))
                {
                    dialog.has_asked_for_password = false;
                    dialog.outcome = None;
                    self.propose(dialog);
                }
            }
        }
    }
}
