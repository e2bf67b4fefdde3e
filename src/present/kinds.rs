//! The kinds that there are, and the folders of their games.

use crate::base::clock::Clock;
use crate::base::platform::places::Place;
use crate::base::text;
use crate::level::described::Origin;
use crate::level::project::Project;
use crate::level::{Kind, Layout};
use crate::library::known_roots::KnownRoot;

/// What a level of the kind looks like on the disk.
pub fn shape(kind: &Kind) -> String {
    match (kind.layout.described(), &kind.layout) {
        (Some(described), layout) => {
            let markers = Vec::from_iter(described.markers.iter().map(|pattern| pattern.as_str())).join(" or ");
            if layout.has_ending() { markers } else { format!("a folder with {markers}") }
        }
        (None, Layout::File { endings, .. }) => {
            Vec::from_iter(endings.iter().map(|one| format!("*.{one}"))).join(" or ")
        }
        (None, Layout::Project(Project::Coded(project))) => format!("a folder with {}", project.metadata),
        (None, _) => "a folder with level.json or level.blob".into(),
    }
}

pub fn origin(kind: &Kind) -> String {
    match kind.layout.described().map(|described| &described.origin) {
        None => "built in".into(),
        Some(Origin::Shipped) => "shipped".into(),
        Some(Origin::Backup) => "a backup".into(),
        Some(Origin::Settings(file) | Origin::Root(file)) => text::short_path(file),
    }
}

/// Whose folder it is, and when it was last opened.
pub fn about_root(root: &KnownRoot, clock: Clock) -> String {
    let game = root.game.map(|(kind, place)| match place {
        Place::Game => kind.name.to_owned(),
        Place::Steam => format!("{} (Steam)", kind.name),
        Place::Proton => format!("{} (Proton)", kind.name),
    });
    let opened = root.opened.map(|time| format!("opened {}", clock.age(time)));
    Vec::from_iter(game.into_iter().chain(opened)).join(", ")
}
