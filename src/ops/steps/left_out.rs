//! What a level needs on another machine, and a copy of its folder does not hold.

use crate::base::text;
use crate::disk::LeftOut;
use crate::disk::tree::{Shape, Tree};
use crate::level::{Source, missing_resources};
use crate::library::Level;

pub fn of(level: &Level, tree: &Tree) -> Vec<LeftOut> {
    let mut all = Vec::new();
    let mut add = |file: String, reason: String| all.push(LeftOut { file, reason });
    for path in &tree.skipped {
        add(text::slashed(path.as_path()), "it is a pipe or a device".into());
    }
    for name in tree.left_out.iter().filter(|name| level.path.join(name).exists()) {
        add((*name).to_owned(), "it is build output, which the engine makes again".into());
    }
    let inside = level.path.canonicalize().unwrap_or_default();
    for entry in &tree.entries {
        let Shape::Link(target) = &entry.shape else { continue };
        let leads_inside = entry.path.under(&tree.top).canonicalize().is_ok_and(|real| real.starts_with(&inside));
        if !leads_inside || target.is_absolute() {
            let reason = format!("it is a link to {}, and only the link is kept", target.display());
            add(text::slashed(entry.path.as_path()), reason);
        }
    }
    let resources = level.resources();
    for resource in &resources {
        if let Some(Source::Outside(place)) = level.source_outside(resource) {
            add(place.clone(), format!("{} lies outside the level's folder", resource.name));
        } else if let Some(file) = resource.sources.iter().find_map(Source::inside)
            && !level.kind().layout.has_media()
            && level.top().join(file).exists()
        {
            add(text::slashed(file), format!("the map uses it ({}), but it is a file of its own", resource.name));
        }
    }
    for (name, file) in missing_resources(level.top(), &resources) {
        add(text::slashed(&file), format!("{name} is missing"));
    }
    all
}
