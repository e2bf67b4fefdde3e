//! The lists to pick from: actions, deleted levels, a project's files, the forms of an export.

use std::path::PathBuf;
use std::sync::Arc;

use clap::ValueEnum;

use super::timeline::Timeline;
use super::{Dialog, Intent, Item, Pager, PlanDialog, Prompt};
use crate::base::clock::Clock;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::codec::archive::Form;
use crate::games::next_run::{Entity, Mods};
use crate::history::shrink::Shrinkage;
use crate::library::known_roots::KnownRoot;
use crate::library::{Gone, Level, Root, Target};
use crate::ops::merge::Other;
use crate::ops::{Import, Purge, RenamePart, Restore, Service};
use crate::query::course::Course;
use crate::session::{Request, offers};
use crate::tui::editor::Tool;
use crate::tui::field::Field;
use crate::tui::keys::{self, Action, Place};
use crate::tui::listing::Listing;
use crate::{kinds, present};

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

pub fn roots(known: &[&KnownRoot], clock: Clock) -> Dialog {
    let mut items = Vec::new();
    for root in known {
        let about = present::kinds::about_root(root, clock);
        let path = text::clip_start(&text::short_path(&root.path), 66usize.saturating_sub(text::width(&about)).max(24));
        items.push(Item::new(path, about, Intent::OpenRoot(root.path.clone())));
    }
    items.push(Item::new("Another folder…", "", Intent::Ask(Prompt::for_root())));
    Dialog::menu("Open a folder", items)
}

/// A described kind opens its description.
pub fn kinds(root: &Root) -> Dialog {
    let mut items =
        vec![Item::new("Add a game, from one of its levels…", "", Intent::Ask(Prompt::for_description(&root.levels)))];
    for kind in kinds::all() {
        let mut lines = vec![Line::new(Tone::Faint, format!("From: {}", present::kinds::origin(kind)))];
        match kind.layout.described() {
            Some(described) => lines.extend(described.text.lines().map(|line| Line::new(Tone::Plain, line))),
            None => lines.push(Line::new(Tone::Plain, format!("A level is {}.", present::kinds::shape(kind)))),
        }
        let label = format!("{} {}", text::fit(kind.name, 14), present::kinds::shape(kind));
        let origin = text::clip_start(&present::kinds::origin(kind), 16);
        items.push(Item::new(label, origin, Intent::Read(Pager::new(kind.name, lines))));
    }
    Dialog::menu("Kinds of level", items)
}

pub fn deleted(all: Vec<Gone>, clock: Clock) -> Dialog {
    const TITLE: &str = "Deleted levels";
    if all.is_empty() {
        return Dialog::pager(
            TITLE,
            vec![Line::new(Tone::Plain, "None: every snapshot belongs to a level that is here.")],
        );
    }
    let mut items = Vec::new();
    for gone in all {
        let name = gone.name.clone();
        let id = gone.owner.id.as_ref().map(ToString::to_string).filter(|id| *id != name);
        let label = format!("{name}  {}", id.unwrap_or_default());
        let aside = format!(
            "{}, {}",
            text::count(gone.snapshots.len() + gone.versions.len(), "snapshot"),
            clock.age(gone.last_seen())
        );
        let course = Course::of(gone.kind().unwrap_or(kinds::fallback()), gone.versions.clone());
        let target = Target::Gone(gone);
        let request = Request::Restore(Restore { targets: vec![target.clone()], ..Restore::default() });
        items.push(Item::new(label, aside, Intent::Propose(PlanDialog::new(format!("Bring back {name}"), request))));
        if course.versions.len() > 1 {
            let label = format!("  └ {name} as it was on an earlier day");
            let aside = format!("timeline, {}", text::count(course.versions.len(), "version"));
            items.push(Item::new(label, aside, Intent::Timeline(Timeline::new(target, name, Some(Arc::new(course))))));
        }
    }
    let purge = Request::Purge(Purge { deleted: true, tidied: false });
    let purge = Intent::Propose(PlanDialog::new("Purge for good", purge));
    items.push(Item::new("Free the space that these take", "asks first", purge));
    Dialog::menu(TITLE, items)
}

/// What can be merged into `level`.
pub fn merge(listing: &Listing, level: &Level) -> Dialog {
    let name = level.name();
    let with = |other| Intent::Propose(PlanDialog::of_merge(&name, level.path.clone(), other));
    let mut items = Vec::new();
    if offers::has_two_sides(level) {
        items.push(Item::new("Its conflict copy, or the sides of its conflict markers", "", with(None)));
    }
    items.push(Item::new(
        "An archive, a folder or a file…",
        "",
        Intent::Ask(Prompt::for_merge(&name, level.path.clone())),
    ));
    let mut others: Vec<_> =
        listing.levels().filter(|other| other.kind() == level.kind() && other.path != level.path).collect();
    others.sort_by_cached_key(|other| (!other.name().starts_with(&*name), text::fold(&other.name())));
    for other in others {
        items.push(Item::new(
            other.name(),
            text::clip(&other.folder(), 36),
            with(Some(Other::Level(other.path.clone()))),
        ));
    }
    Dialog::menu(format!("Merge into {name}"), items)
}

pub fn service(is_installed: bool) -> Dialog {
    const TITLE: &str = "A watcher at login";
    let propose = |service| Intent::Propose(PlanDialog::new(TITLE, Request::Service(service)));
    let (state, answers) = if is_installed {
        let again = Item::new("Install it again, as after updating levelkeep", "i", propose(Service::Install));
        ("One starts at login for this folder.", vec![again, Item::new("Remove it", "r", propose(Service::Remove))])
    } else {
        let about =
            "It keeps every save of these levels, and backs them up, while levelkeep is closed. It has no window.";
        (
            about,
            vec![
                Item::new("Start one now, and at every login", "y", propose(Service::Install)),
                Item::new("Not now", "n", Intent::Nothing),
            ],
        )
    };
    Dialog::question(TITLE, vec![Line::new(Tone::Plain, state)], answers)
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

/// For the plan to import a profile whole: the choice among its levels. Any other plan is given back.
pub fn profile(mut plan: Box<PlanDialog>) -> std::result::Result<Dialog, Box<PlanDialog>> {
    let (Request::Import(import), Some(report), false) = (&plan.request, plan.report(), plan.has_offered_levels) else {
        return Err(plan);
    };
    let offered = &report.combination.offered;
    if offered.len() < 2 || !import.only.is_empty() {
        return Err(plan);
    }
    let mut items = Vec::new();
    for one in offered {
        let aside = if one.same_as.is_some() { "here already".into() } else { text::count(one.autosaves, "autosave") };
        let only = Intent::ImportOnly(Import { only: vec![one.folder.clone()], ..import.clone() });
        items.push(Item::new(if one.name.is_empty() { &one.folder } else { &one.name }, aside, only).markable());
    }
    let (title, all) = (plan.title.clone(), format!("All {}", text::count(offered.len(), "level")));
    plan.has_offered_levels = true;
    items.insert(0, Item::new(all, "", Intent::Propose(plan)));
    Ok(Dialog::menu(title, items))
}

/// A project's parts, to rename one.
pub fn parts(level: &Level, parts: Vec<String>) -> Dialog {
    let item = |part: String| {
        let (noun, name) = part.split_once(':')?;
        let request =
            Request::RenamePart(RenamePart { level: level.path.clone(), part: part.clone(), name: name.to_owned() });
        let dialog = PlanDialog::new(format!("Rename the {noun} {name}"), request)
            .asking("New name", Field::new(name.to_owned()));
        Some(Item::new(format!("{noun:8}{name}"), "", Intent::Propose(dialog)))
    };
    Dialog::menu(format!("Rename in {}", level.name()), parts.into_iter().filter_map(item).collect())
}

pub fn entities(mods: &Mods, all: &[Entity]) -> Dialog {
    let item = |entity: &Entity| {
        let overridden = entity.fields.iter().filter(|field| field.values.len() > 1).count();
        let aside = if overridden > 0 { format!("{overridden} overridden") } else { String::new() };
        let lines = [present::mods::left_out(mods), present::mods::entity(entity)].concat();
        Item::new(&entity.name, aside, Intent::Read(Pager::new(&entity.name, lines)))
    };
    Dialog::menu("Entities, as the mods leave them", all.iter().map(item).collect())
}
