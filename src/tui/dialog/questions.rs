//! What the browser asks before work could be lost, with a key for each answer.

use std::path::PathBuf;

use super::{Dialog, Intent, Item, PlanDialog};
use crate::base::clock::Clock;
use crate::base::error::Result;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::ops::Save;
use crate::ops::edit::OnConflict;
use crate::ops::edit::draft::Draft;
use crate::session::outside::OutsideEdit;
use crate::tui::editor::{AfterSave, Sitting};

const KEEP_BOTH: &str = "Keep both: mine goes beside it as a conflict copy";
const SAVE_MINE: &str = "Save mine; undo brings the other back";

pub fn quitting(work: &str) -> Dialog {
    let question = Line::new(Tone::Plain, format!("This is still running: {work}. Levels that are done stay done."));
    let answers = vec![Item::new("Stay", "n", Intent::Nothing), Item::new("Cancel it and quit", "y", Intent::Quit)];
    Dialog::question("Quit?", vec![question], answers)
}

pub fn leaving_editor(sitting: &Sitting) -> Dialog {
    let state = if sitting.has_unsaved_edits() { "There are unsaved changes." } else { "Your changes were autosaved." };
    let answers = vec![
        Item::new("Save and leave", "s", Intent::SaveEdit(AfterSave::Close)),
        Item::new("Discard: go back to how it was when it was opened", "d", Intent::DiscardEdit),
        Item::new("Cancel: keep editing", "c", Intent::Nothing),
    ];
    Dialog::question("Leave?", vec![Line::new(Tone::Plain, state)], answers)
}

pub fn drafts(drafts: Vec<(PathBuf, Result<Draft>)>, clock: Clock) -> Dialog {
    let mut question = vec![Line::new(Tone::Plain, "There are unsaved changes from an editor that was cut off.")];
    let mut answers = Vec::new();
    for (path, draft) in drafts {
        match draft {
            Ok(draft) => {
                let label = format!("Reopen {} ({}, {})", draft.name, draft.key(), clock.age(draft.time));
                answers.push(Item::new(label, "", Intent::ReopenDraft(path)));
            }
            Err(error) => question.push(Line::led(Tone::Bad, "✗ ", text::sentence(&error.to_string()))),
        }
    }
    answers.push(Item::new("Later: they are kept, and the menu has them", "", Intent::Nothing));
    Dialog::question("Unsaved changes", question, answers)
}

pub fn conflict(save: &Save, then: AfterSave) -> Dialog {
    let answers = vec![
        Item::new(KEEP_BOTH, "b", Intent::SaveAnyway(OnConflict::Beside, AfterSave::Close)),
        Item::new(SAVE_MINE, "m", Intent::SaveAnyway(OnConflict::Overwrite, then)),
        Item::new("Take the one on disk, and drop my unsaved changes", "t", Intent::CloseEditor),
    ];
    Dialog::question("Changed on disk", vec![has_changed(save)], answers)
}

pub fn outside_conflict(edit: &OutsideEdit, save: &Save) -> Dialog {
    let propose =
        |on_conflict| Intent::Propose(PlanDialog::of_outside_edit(edit, Save { on_conflict, ..save.clone() }));
    let answers = vec![
        Item::new(KEEP_BOTH, "b", propose(OnConflict::Beside)),
        Item::new(SAVE_MINE, "m", propose(OnConflict::Overwrite)),
        Item::new("Leave the one on disk", "t", Intent::Nothing),
    ];
    Dialog::question("Changed on disk", vec![has_changed(save), Line::new(Tone::Faint, edit.where_it_is())], answers)
}

pub fn outside_fault(edit: OutsideEdit, cause: &str) -> Dialog {
    let question = vec![Line::led(Tone::Bad, "✗ ", text::sentence(cause)), Line::new(Tone::Faint, edit.where_it_is())];
    let answers = vec![
        Item::new("Reopen it at the fault", "y", Intent::ReopenOutside(edit)),
        Item::new("Leave it", "n", Intent::Nothing),
    ];
    Dialog::question("Nothing was changed", question, answers)
}

fn has_changed(save: &Save) -> Line {
    let file = save.opened.file_name();
    let name = save.opened.level.name();
    Line::led(Tone::Warning, "! ", format!("The {file} of {name} has changed on disk since you opened it."))
}
