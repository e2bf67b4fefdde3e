//! `new`: an empty level with default metadata.

use super::folders;
use super::planner::Planner;
use crate::base::error::{Error, Result};
use crate::base::{names, text};
use crate::disk::tree::Item;
use crate::disk::{Action, Change, Expectation, Plan, Producer, StoredPath};
use crate::kinds::{Kind, Role, Seed, Site};

#[derive(Clone, Debug)]
pub struct New {
    pub name: String,
    /// By default, the kind that the root mostly holds.
    pub kind: Option<&'static dyn Kind>,
}

pub fn plan(planner: &Planner, request: &New) -> Result<Plan> {
    let (library, name) = (planner.library, request.name.trim());
    let kind = request.kind.unwrap_or_else(|| library.usual_kind());
    let folder = names::tame(name);
    if folder.is_empty() {
        return Err(Error::usage("the new level needs a name"));
    }
    folders::refuse_if_read_only(&library.root)?;
    let path = folders::free_name(&library.root.levels, &folder, kind.endings().first().copied())?;
    let like =
        library.levels.iter().find(|level| level.kind().name() == kind.name()).and_then(|level| level.id.as_ref());
    let (id, site, neighbours) = (kind.fresh_id(like, &library.ids()), Site::empty(&path), library.some_metadata(kind));
    let seed = Seed { name, id: &id, id_is_known: false, site: &site, neighbours: &neighbours };
    let mut items = Vec::new();
    for document in kind.documents(&site) {
        let home = StoredPath::within(&path, &document.homes[0].1)?;
        items.push(Item::made(home, Producer::bytes(kind.default_document(document.role, &seed))));
    }
    for file in kind.first_files().iter().map(|file| path.join(file)) {
        let bytes = kind.default_document(Role::Data, &Seed { name: &text::file_name(&file), ..seed });
        items.push(Item::made(StoredPath::within(&path, &file)?, Producer::bytes(bytes)));
    }
    let mut change = Change::new(&path, format!("Create \"{name}\", an empty {} level", kind.name()));
    change.expects.push(Expectation::Absent(path.clone()));
    change.step(format!("Create {}", text::file_name(&path)), Action::Place { path, items: Item::with_folders(items) });
    Ok(planner.plan("new", vec![change]))
}
