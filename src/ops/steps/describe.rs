//! Adding a description to a root's own file.

use crate::base::error::Result;
use crate::codec::settings::Settings;
use crate::disk::look::Hash;
use crate::disk::{Action, Change, Expectation, Producer};
use crate::kinds;
use crate::level::described::Origin;
use crate::library::Root;

/// It is refused if the file would then have a mistake.
pub fn add(root: &Root, description: &str, summary: String) -> Result<Change> {
    let path = root.descriptions_file();
    let hash = Hash::of_file(&path).ok();
    let mut file = Settings::read(&path)?;
    if !file.text.is_empty() {
        file.text.push_str(if file.text.ends_with('\n') { "\n" } else { "\n\n" });
    }
    file.text.push_str(description);
    kinds::described_in(&file, &Origin::Root(path.clone()))?;
    let mut change = Change::new(&path, summary);
    change.expects.push(Expectation::file(&path, hash));
    change.texts.push((path.clone(), description.to_owned()));
    let says = format!("{} {}", if hash.is_some() { "Add it to" } else { "Write" }, kinds::DESCRIPTIONS_FILE);
    change.step(says, Action::Write { path, producer: Producer::bytes(file.text.into_bytes()), succeeds: None });
    Ok(change)
}

/// For the kinds that only backups still describe. Without them, their levels would come back unseen.
pub fn from_backups(root: &Root) -> Result<Option<Change>> {
    let mut names = Vec::new();
    let mut texts = indexmap::IndexSet::new();
    for kind in kinds::all() {
        if let Some(described) = kind.layout.described().filter(|one| one.origin == Origin::Backup) {
            names.push(kind.name);
            texts.insert(described.text.as_str());
        }
    }
    if names.is_empty() {
        return Ok(None);
    }
    let text = Vec::from_iter(texts).join("\n");
    add(root, &text, format!("Bring back the description of {}", names.join(", "))).map(Some)
}
