//! `new`: an empty level with default metadata.

use super::Planner;
use super::steps::folders;
use crate::base::error::{Error, Result};
use crate::base::{names, text};
use crate::disk::tree::Item;
use crate::disk::{Action, Change, Expectation, Plan, Producer, StoredPath, Verb};
use crate::kinds;
use crate::level::{Kind, Role, Seed, Site};

#[derive(Clone, Debug)]
pub struct New {
    pub name: String,
    /// By default, the kind that the root mostly holds.
    pub kind: Option<&'static Kind>,
}

pub fn plan(planner: &Planner, request: &New) -> Result<Plan> {
    let library = planner.library;
    let name = request.name.trim();
    let kind = request.kind.unwrap_or_else(|| library.usual_kind());
    let folder = names::to_file_name(name);
    if folder.is_empty() {
        return Err(Error::usage("the new level needs a name"));
    }
    if !kind.has_defaults() {
        return Err(Error::refused(format!(
            "levelkeep does not know what an empty {} level holds. Make one in its editor, or copy one that is here",
            kind.name
        )));
    }
    folders::refuse_if_read_only(&library.root)?;
    let path = folders::free_name(library.root.place_for_new(), &folder, kind.layout.endings().first().copied())?;
    let like = library.levels.iter().find(|level| level.kind() == kind).and_then(|level| level.id.as_ref());
    let id = kind.fresh_id(like, &library.ids());
    let site = Site::empty(&path);
    let neighbours = library.some_metadata(kind);
    let seed = Seed { name, id: &id, id_is_known: false, site: &site, remains: None, neighbours: &neighbours };
    let mut items = Vec::new();
    for document in kinds::documents(kind, &site) {
        let home = StoredPath::within(&path, &document.homes[0].1)?;
        items.push(Item::made(home, Producer::bytes(kind.codec.default_document(document.role, &seed))));
    }
    for file in kind.layout.first_files().iter().map(|file| path.join(file)) {
        let bytes = kind.codec.default_document(Role::Data, &Seed { name: &text::file_name(&file), ..seed });
        items.push(Item::made(StoredPath::within(&path, &file)?, Producer::bytes(bytes)));
    }
    let mut change = Change::new(&path, format!("Create \"{name}\", an empty {} level", kind.name)).named(name);
    change.expects.push(Expectation::Absent(path.clone()));
    change.step(format!("Create {}", text::file_name(&path)), Action::Place { path, items: Item::with_folders(items) });
    Ok(planner.plan(Verb::New, vec![change]))
}
