//! Projects of the 2D engine Brasa: settings, and rooms, objects, sprites and tilesets that name each other.

mod assets;
mod check;
mod renaming;
mod rooms;
mod scheme;
mod settings;

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::Path;

use serde_json::json;

use crate::base::text::{self, count};
use crate::codec::json::Index;
use crate::codec::{Content, Fault, Format};
use crate::level::project::{self, Coded, Evidence, Found, Project};
use crate::level::scene::Scene;
use crate::level::{
    Card, CardEdit, Cards, Checks, Code, Codec, Detail, Draws, Finding, Freezes, Inspection, Kind, Layout, NeedsFiles,
    PartRenaming, Reading, Remedy, RenamesParts, Resource, Role, Seed, Setting, Severity, Site, Source, abilities,
};
use assets::{AssetType, Assets, VERSION};

pub static KIND: Kind = Kind {
    cards: Some(&Brasa),
    checks: Some(&Brasa),
    needed_files: Some(&Brasa),
    freezing: Some(&Brasa),
    drawing: Some(&Brasa),
    renaming: Some(&Brasa),
    scheme: &scheme::ProjectScheme,
    ..Kind::new("brasa", Layout::Project(Project::Coded(PROJECT)), &Brasa)
};

struct Brasa;

const OLD_INDEX: &str = "assets/sprites.json";
const USUAL_SIZE: [u32; 2] = [320, 180];
const METADATA: &str = "project.brasa";
const GENERATED: &str = ".brasa";

const PROJECT: Coded = Coded {
    metadata: METADATA,
    is_data: |path| AssetType::of(path).is_some_and(|(asset_type, _)| asset_type != AssetType::Sound),
    is_own: |_| true,
    is_orphan: has_rooms,
    first_files: &["rooms/Start.room.json"],
    generated: &[GENERATED],
    home: None,
};

fn has_rooms(site: &Site, evidence: Evidence) -> bool {
    if evidence == Evidence::Any || site.has(GENERATED) {
        return holds_a_room(&site.path);
    }
    let is_usual = |name: &&OsString| ["rooms", "assets"].iter().any(|usual| name.eq_ignore_ascii_case(usual));
    let mut usual_folders = site.names.iter().filter(is_usual).map(|name| site.path.join(name));
    site.names.iter().any(|name| is_room(name.as_ref()))
        || usual_folders.any(|folder| !folder.join(METADATA).exists() && holds_a_room(&folder))
}

fn is_room(file: &Path) -> bool {
    matches!(AssetType::of(&text::file_name(file)), Some((AssetType::Room, _)))
}

/// Any folder may be asked, a home folder too, so the search is short.
fn holds_a_room(folder: &Path) -> bool {
    const MOST_ENTRIES: usize = 2000;
    let mut seen = 0;
    let mut is_found = false;
    project::walk(folder, &[METADATA], &mut |path, found| {
        seen += 1;
        is_found = matches!(found, Found::File) && is_room(path);
        !is_found && seen < MOST_ENTRIES
    });
    is_found
}

impl Codec for Brasa {
    fn read(&self, role: Role, _format: Format, bytes: Cow<[u8]>) -> Result<Content, Fault> {
        project::read(role, bytes)
    }

    fn default_document(&self, role: Role, seed: &Seed) -> Vec<u8> {
        let [width, height] = USUAL_SIZE;
        let document = match AssetType::of(seed.name) {
            _ if role == Role::Metadata => default_settings(seed),
            Some((AssetType::Room, _)) => json!({"width": width, "height": height, "layers": []}),
            Some((AssetType::Object, _)) => json!({"visible": true, "solid": false, "vars": []}),
            _ => json!({}),
        };
        format!("{document:#}\n").into()
    }
}

impl Cards for Brasa {
    fn details(&self) -> &'static [Detail] {
        &[Detail::Name]
    }

    fn settings(&self, metadata: &Content, project: &Reading) -> Vec<Setting> {
        metadata.index().map(|index| settings::all(index, &Assets::of(project))).unwrap_or_default()
    }

    fn card(&self, metadata: &Content) -> Card {
        let name = metadata.index().and_then(|index| index.string_at(Index::TOP, "name"));
        Card { name: name.unwrap_or_default().into_owned(), ..Card::default() }
    }

    fn edit_card(&self, json: &[u8], edit: &CardEdit) -> Result<Vec<u8>, String> {
        match edit {
            CardEdit::Name(name) => project::with_text(json, "name", name),
            CardEdit::Set { setting, .. } => return settings::set(json, setting),
            CardEdit::Id(_) | CardEdit::Disown => Some(json.to_vec()),
            _ => None,
        }
        .ok_or_else(|| abilities::NO_PLACE.into())
    }
}

impl Checks for Brasa {
    fn inspect(&self, project: &Reading) -> Inspection {
        let assets = Assets::of(project);
        let mut summary = Vec::new();
        if let Some((_, index)) = project.settings() {
            let [width, height, start] = ["width", "height", "startRoom"].map(|key| {
                index.member(Index::TOP, key).map_or("?".into(), |value| index.shown(value).replace('"', ""))
            });
            summary.push(format!("{width}×{height}, starts in {start}"));
            let actions: Vec<_> =
                index.children_at(Index::TOP, "input").filter_map(|action| index.key(action)).collect();
            if !actions.is_empty() {
                summary.push(format!("Input: {}", text::some_of(&actions, 12)));
            }
        }
        summary.push(
            AssetType::ALL.map(|asset_type| count(assets.of_type(asset_type).count(), asset_type.noun())).join(", "),
        );
        let faults = if self.frozen(project).is_some() { Vec::new() } else { check::faults(&assets) };
        Inspection { faults, summary, ..Inspection::default() }
    }
}

impl NeedsFiles for Brasa {
    fn needs(&self, project: &Reading) -> Vec<Resource> {
        if self.frozen(project).is_some() {
            return Vec::new();
        }
        let assets = Assets::of(project);
        let mut needs = Vec::new();
        for asset in &assets.all {
            let mut need = |what: &str, files: Vec<_>| {
                needs.push(Resource {
                    number: None,
                    name: format!("{what} {}", text::slashed(asset.path)),
                    sources: files.into_iter().map(Source::Inside).collect(),
                })
            };
            match asset.asset_type {
                AssetType::Sprite => {
                    let places = asset.image_places();
                    if !places.iter().any(|place| assets.has(place)) {
                        need("the image of", places);
                    }
                }
                AssetType::Object => {
                    let halves =
                        ["hpp", "cpp"].map(|ending| asset.path.with_file_name(format!("{}.{ending}", asset.name)));
                    let missing: Vec<_> = halves.into_iter().filter(|half| !assets.has(half)).collect();
                    if missing.len() == 1 {
                        need("half the code of", missing);
                    }
                }
                _ => {}
            }
        }
        needs
    }
}

impl Freezes for Brasa {
    fn frozen(&self, project: &Reading) -> Option<Finding> {
        if let Some(old) = project.others.iter().find(|other| {
            other.path.as_os_str().len() == OLD_INDEX.len()
                && text::slashed(&other.path).eq_ignore_ascii_case(OLD_INDEX)
        }) {
            let remedy = Remedy::Advice("Back it up, then run: brasa_cli migrate <folder>");
            return Some(
                Finding::new(
                    Code::OldFormat,
                    text::slashed(&old.path),
                    "the project has the old layout, and is never rewritten",
                    remedy,
                )
                .graded(Severity::Warning),
            );
        }
        let (file, index) = project.settings()?;
        let version = index.number_at(Index::TOP, "formatVersion").filter(|version| *version > VERSION)?;
        let remedy = Remedy::Advice("It is left as it is, and can still be backed up.");
        Some(Finding::new(
            Code::NewerGeneration,
            file,
            format!("formatVersion is {version}; levelkeep knows {VERSION}"),
            remedy,
        ))
    }
}

impl RenamesParts for Brasa {
    fn parts(&self, project: &Reading) -> Vec<String> {
        let assets = Assets::of(project);
        AssetType::ALL.into_iter().flat_map(|asset_type| assets.of_type(asset_type)).map(|asset| asset.part()).collect()
    }

    fn renaming(&self, project: &Reading, part: &str, new_name: &str) -> Result<PartRenaming, String> {
        renaming::of(&Assets::of(project), part, new_name)
    }
}

impl Draws for Brasa {
    fn scene(&self, project: &Reading, most_layers: usize) -> Option<Result<Scene, String>> {
        Some(rooms::scene(&Assets::of(project), most_layers))
    }
}

/// The start room is the first by name of those that no other room leads to, and gives the size.
fn default_settings(seed: &Seed) -> serde_json::Value {
    let assets = seed.remains.map(Assets::of);
    let start = assets.as_ref().and_then(|assets| {
        // Checking marks what is used.
        check::faults(assets);
        assets.of_type(AssetType::Room).min_by_key(|room| (room.index.is_none(), room.is_used(), room.name))
    });
    let side = |key, usual| start.and_then(|room| room.whole(key)).unwrap_or(usual);
    json!({
        "formatVersion": VERSION as u32,
        "name": seed.name,
        "width": side("width", USUAL_SIZE[0]),
        "height": side("height", USUAL_SIZE[1]),
        "startRoom": start.map_or("Start", |room| room.name),
    })
}
