//! The lists to pick from: actions, deleted levels, a project's files, the forms of an export.

use std::path::PathBuf;

use clap::ValueEnum;

use super::{Dialog, Intent, Item, PlanDialog};
use crate::base::clock::Clock;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::codec::archive::Form;
use crate::history::shrink::Shrinkage;
use crate::library::{Gone, Level, Target};
use crate::ops::Restore;
use crate::session::Request;
use crate::tui::editor::Tool;
use crate::tui::keys::{self, Action, Place};
use crate::tui::listing::Listing;

pub fn actions(listing: &Listing) -> Dialog {
    let mut items = Vec::new();
    for place in [Place::Level, Place::Root, Place::Levels, Place::Anywhere] {
        for binding in keys::TABLE.iter().filter(|binding| binding.place == place) {
            if !matches!(binding.action, Action::Menu | Action::Back) && listing.offers(binding.action) {
                items.push(Item::new(binding.help, binding.key(), Intent::Act(binding.action)));
            }
        }
    }
    Dialog::menu(listing.subject(), items)
}

pub fn deleted(all: Vec<Gone>, clock: Clock) -> Dialog {
    const TITLE: &str = "Deleted levels";
    if all.is_empty() {
        return Dialog::pager(
            TITLE,
            vec![Line::new(Tone::Plain, "None: every snapshot belongs to a level that is here.")],
        );
    }
    let item = |gone: Gone| {
        let id = gone.owner.id.as_ref().map(ToString::to_string).filter(|id| *id != gone.name);
        let label = format!("{}  {}", gone.name, id.unwrap_or_default());
        let aside = format!("{}, {}", text::count(gone.snapshots.len(), "snapshot"), clock.age(gone.snapshots[0].time));
        let title = format!("Bring back {}", gone.name);
        let request = Request::Restore(Restore { targets: vec![Target::Gone(gone)], ..Restore::default() });
        Item::new(label, aside, Intent::Propose(PlanDialog::new(title, request)))
    };
    Dialog::menu(TITLE, all.into_iter().map(item).collect())
}

pub fn shrinkage(level: &Level, shrinkage: Shrinkage, clock: Clock) -> Dialog {
    let Shrinkage { now, then, last_full, .. } = shrinkage;
    let [count, full] = [now.count, then].map(|count| text::count(count, now.noun()));
    let question = vec![Line::new(Tone::Plain, format!("It has {count} now, and had {full}."))];
    let go_back = format!("Go back to {}", last_full.describe(clock));
    let restore = Request::Restore(Restore::of_snapshot(level.path.clone(), last_full));
    let restore = PlanDialog::new(format!("Restore {}", level.name()), restore);
    let accept = PlanDialog::new(format!("Accept {}", level.name()), Request::Accept(vec![level.path.clone()]));
    let answers = vec![
        Item::new(go_back, full, Intent::Propose(restore)),
        Item::new("It is meant: accept it as it is", count, Intent::Propose(accept)),
    ];
    Dialog::question(format!("{} has shrunk", level.name()), question, answers)
}

/// A project's documents, those with findings first.
pub fn documents(project: &Level, tool: Tool) -> Dialog {
    let mut items = Vec::new();
    for document in &project.reading.documents {
        let Some(file) = document.file() else { continue };
        let name = document.name_of(file);
        let finding = project.findings.iter().find(|finding| finding.file == name);
        let code = finding.map(|finding| finding.code.name()).unwrap_or_default();
        items.push(Item::new(name, code, Intent::Open { level: project.path.clone(), key: document.key(), tool }));
    }
    items.sort_by_key(|item| item.aside.is_empty());
    Dialog::menu(format!("Open a file of {}", project.name()), items)
}

pub fn export_forms(title: &str, levels: &[PathBuf], forms: Vec<Form>) -> Dialog {
    let item = |form: Form| {
        let value = form.to_possible_value()?;
        let intent = Intent::Export { title: title.to_owned(), levels: levels.to_vec(), form };
        Some(Item::new(format!("{:12}{}", value.get_name(), value.get_help()?), "", intent))
    };
    Dialog::menu(format!("{title} as"), forms.into_iter().filter_map(item).collect())
}
