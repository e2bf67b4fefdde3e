//! `E`: the terminal goes to the user's editor, and what comes back becomes a plan.

use std::path::PathBuf;
use std::process::ExitStatus;

use super::{Answer, conflict_question};
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::level::document::Key;
use crate::ops::Save;
use crate::ops::edit::OnConflict;
use crate::session::Request;
use crate::session::outside::{OutsideEdit, Returned};
use crate::tui::app::App;
use crate::tui::dialog::{Item, Picker, PlanDialog};

impl App {
    pub fn lend(&mut self, path: PathBuf, key: Key) {
        if self.options.dry_run {
            return self.say(Tone::Warning, "This is a dry run, and the editor needs a file to work on.");
        }
        if self.is_free() {
            (self.holds_keys, self.needs_terminal) = (true, true);
            self.edit_job(move |library| {
                OutsideEdit::begin(&library.root.path, OutsideEdit::open(library, &path, key)?).map(Answer::Lent)
            });
        }
    }

    pub fn editor_has_ended(&mut self, mut outside_edit: OutsideEdit, ended: std::io::Result<ExitStatus>) {
        self.needs_terminal = false;
        self.edit_job(move |library| {
            let returned = outside_edit.take_back(ended)?;
            let is_conflict =
                matches!(&returned, Returned::Ready(save) if save.on_disk(library) != Some(save.expected));
            Ok(Answer::Returned(outside_edit, returned, is_conflict))
        });
    }

    pub(super) fn take_return(&mut self, outside_edit: OutsideEdit, returned: Returned, is_conflict: bool) {
        let kept = Line::new(Tone::Faint, outside_edit.where_it_is());
        let propose = |save: &Save, on_conflict| {
            let (save, kept) = (Save { on_conflict, ..save.clone() }, kept.clone());
            move |app: &mut App| {
                let mut dialog = PlanDialog::new(format!("Save {}", save.opened.level.name()), Request::Save(save));
                dialog.if_cancelled = Some(kept);
                app.propose(dialog);
            }
        };
        match returned {
            Returned::Unchanged => self.say(Tone::Plain, "Nothing was changed."),
            Returned::Ready(save) if !is_conflict => propose(&save, OnConflict::Refuse)(self),
            Returned::Ready(save) => {
                let answers = vec![
                    Item::new(
                        "Keep both: mine goes beside it as a conflict copy",
                        "b",
                        propose(&save, OnConflict::Beside),
                    ),
                    Item::new("Save mine; undo brings the other back", "m", propose(&save, OnConflict::Overwrite)),
                    Item::new("Leave the one on disk", "t", |_| {}),
                ];
                self.dialogs.push(Picker::dialog(
                    "Changed on disk",
                    [conflict_question(&save), vec![kept]].concat(),
                    answers,
                ));
            }
            Returned::Faulty(cause) => {
                let reopen = |app: &mut App| {
                    (app.holds_keys, app.needs_terminal, app.outside_edit) = (true, true, Some(outside_edit))
                };
                let answers =
                    vec![Item::new("Reopen it at the fault", "y", reopen), Item::new("Leave it", "n", |_| {})];
                let question = vec![Line::led(Tone::Bad, "✗ ", text::sentence(&cause)), kept];
                self.dialogs.push(Picker::dialog("Nothing was changed", question, answers));
            }
        }
    }
}
