//! Kinds that are described in TOML, and so have no code of their own.

mod card;
mod documents;
pub mod first;
mod media;
mod scheme;
mod table;

use std::sync::LazyLock;

use toml::Spanned;

use crate::base::error::Result;
use crate::base::platform::places::{Home, System};
use crate::codec::settings::Settings;
use crate::level::described::{ContentTest, Described, Origin, OwnCopies};
use crate::level::project::Project;
use crate::level::{Kind, Layout};
use card::DescribedCard;
use documents::DescribedCodec;
use media::Media;
use scheme::DescribedParts;
use table::{File, Table};

pub static SHIPPED: LazyLock<Vec<&'static Kind>> = LazyLock::new(|| {
    let texts = [
        include_str!("shipped/beat-saber.toml"),
        include_str!("shipped/beatblock.toml"),
        include_str!("shipped/adofai.toml"),
        include_str!("shipped/rhythm-doctor.toml"),
        include_str!("shipped/ldtk.toml"),
        include_str!("shipped/tiled.toml"),
    ];
    let read = |text: &str| kinds_in(&Settings { name: String::new(), text: text.into() }, &Origin::Shipped, &[]);
    texts.into_iter().flat_map(|text| read(text).expect("a shipped description has no mistake")).collect()
});

/// None may have a name that is `taken`.
pub fn kinds_in(file: &Settings, origin: &Origin, taken: &[&str]) -> Result<Vec<&'static Kind>> {
    let mut kinds: Vec<&'static Kind> = Vec::new();
    for table in file.parse::<File>()?.kind {
        let name = &table.get_ref().name;
        if taken.contains(&name.get_ref().as_str()) || kinds.iter().any(|kind| kind.name == name.get_ref()) {
            let cause = format!("there is a kind called {} already; choose another name", name.get_ref());
            return Err(file.mistake_at(&cause, name.span().start));
        }
        if let Some(mistake) = table.get_ref().mistake() {
            return Err(file.mistake_at(&mistake.cause, mistake.offset.unwrap_or(table.span().start)));
        }
        kinds.push(kind_of(table.into_inner(), origin, &file.text));
    }
    Ok(kinds)
}

/// A kind lasts as long as the program does.
fn kept<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn unspanned<T>(values: Vec<Spanned<T>>) -> Vec<T> {
    values.into_iter().map(Spanned::into_inner).collect()
}

fn kind_of(table: Table, origin: &Origin, text: &str) -> &'static Kind {
    let is_a_file = !table.files.is_empty();
    let mut documents = unspanned(table.documents);
    if is_a_file {
        // The others only repeat `files`.
        documents.retain(|pattern| pattern.follows_the_name());
    }
    let own_copies = table.own_copies.into_iter().map(|copies| OwnCopies { pattern: copies.at, dated: copies.dated });
    let described = kept(Described {
        origin: origin.clone(),
        text: text.to_owned(),
        markers: unspanned(if is_a_file { table.files } else { table.folder_with }),
        test: ContentTest { holds: table.holds.0, signs: table.signs },
        metadata: if is_a_file { Vec::new() } else { unspanned(table.metadata) },
        documents,
        named_by: table.named_by,
        own_copies: own_copies.collect(),
        dialect: table.json,
        has_card: !table.card.is_empty(),
        never_rewrite: table.never_rewrite,
    });
    let layout = if is_a_file {
        let mut endings: Vec<_> = described.markers.iter().filter_map(|pattern| pattern.ending()).collect();
        endings.dedup();
        Layout::File { endings: endings.leak(), described: Some(described) }
    } else {
        Layout::Project(Project::Described(described))
    };
    let mut homes = Vec::new();
    let table::Homes { windows, macos, linux } = table.homes;
    for (system, paths) in [(System::Windows, windows), (System::MacOs, macos), (System::Linux, linux)] {
        homes.extend(paths.into_iter().map(|path| Home { system, path: path.0.leak() }));
    }
    let has_id = !table.card.id.is_empty();
    let card = kept(DescribedCard::of(table.card));
    let parts = kept(DescribedParts::of(table.parts, unspanned(table.tables)));
    kept(Kind {
        homes: homes.leak(),
        cards: Some(card),
        ids: if has_id { Some(card) } else { None },
        parts: Some(parts),
        scheme: parts,
        checks: Some(parts),
        needed_files: Some(kept(Media(table.media))),
        ..Kind::new(table.name.into_inner().leak(), layout, kept(DescribedCodec(described)))
    })
}
