//! Mods of the strategy game Next Run: a `modinfo.json`, and files that go over the game's own.

pub mod across;
mod check;
mod files;
pub mod merge;
mod scheme;
mod table;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;

use crate::base::platform::places::{Home, System};
use crate::base::text::{self, count};
use crate::codec::json::{self, Index};
use crate::codec::{Content, Fault, Format};
use crate::disk::look;
use crate::level::lists::{self, Naming};
use crate::level::project::{self, Coded, Evidence, Project};
use crate::level::{
    Card, CardEdit, Cards, Checks, ChecksAcross, Codec, Detail, Finding, Inspection, Kind, Layout, Peer, Reading, Role,
    Seed, Site, Synced, abilities,
};
use files::{PREVIEW, top_folder};

use scheme::PUBLISHED;

pub static KIND: Kind = Kind {
    homes: &[Home { system: System::Windows, path: "{steam}/Next Run/Mods" }],
    cards: Some(&NextRun),
    checks: Some(&NextRun),
    checks_across: Some(&NextRun),
    sync: Some(&NextRun),
    scheme: &scheme::ModScheme,
    ..Kind::new("next-run", Layout::Project(Project::Coded(PROJECT)), &NextRun)
};

struct NextRun;

const MODS_FOLDER: &str = "Mods";
const MODINFO: &str = "modinfo.json";

const PROJECT: Coded = Coded {
    metadata: MODINFO,
    is_data: |path| (path.starts_with("data/") || path.starts_with("texts/")) && path.ends_with(".json"),
    is_own,
    is_orphan,
    first_files: &[],
    generated: &[],
    home: Some(MODS_FOLDER),
};

/// Any program has a folder called data, so the company that it keeps must say the rest.
fn is_orphan(site: &Site, evidence: Evidence) -> bool {
    if !["data", "texts", "icons", "tiles", "sounds"].iter().any(|folder| site.has(folder)) {
        return false;
    }
    if site.has(PREVIEW) {
        return true;
    }
    let Some(parent) = site.path.parent() else { return false };
    if parent.file_name().is_some_and(|name| name.eq_ignore_ascii_case(MODS_FOLDER)) {
        return true;
    }
    evidence == Evidence::Any && holds_a_mod(parent)
}

fn holds_a_mod(folder: &Path) -> bool {
    const MOST_ENTRIES: usize = 64;
    let Ok(entries) = std::fs::read_dir(folder) else { return false };
    entries.flatten().take(MOST_ENTRIES).any(|entry| entry.path().join(MODINFO).exists())
}

/// Other games have a `modinfo.json` too, and some a folder called data.
fn is_own(site: &Site) -> bool {
    let spelled = |wanted: &str| site.names.iter().find(|name| name.eq_ignore_ascii_case(wanted));
    let modinfo = spelled(MODINFO).map(|name| look::read(&site.path.join(name), Role::Metadata.size_limit()));
    // What cannot be read, or says nothing, may be a damaged one.
    let Some(Ok(modinfo)) = modinfo else { return true };
    let Ok(modinfo) = json::well_formed(&modinfo).map(|text| text.trim().as_bytes()) else { return true };
    let keys: Vec<_> = json::children(modinfo).iter().filter_map(|member| member.name(modinfo)).collect();
    let is_ours = |key: &String| ["title", "order", "steam_id"].contains(&key.as_str());
    let has_data = |folder: &std::ffi::OsString| {
        look::names_in(&site.path.join(folder))
            .unwrap_or_default()
            .iter()
            .any(|name| Path::new(name).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json")))
    };
    (modinfo.starts_with(b"{") && keys.is_empty())
        || keys.iter().any(is_ours)
        || ["texts", "icons", "tiles", "sounds"].iter().any(|folder| site.has(folder))
        || spelled("data").is_some_and(has_data)
}

impl Codec for NextRun {
    fn read(&self, role: Role, _format: Format, bytes: Cow<[u8]>) -> Result<Content, Fault> {
        project::read(role, bytes)
    }

    fn default_document(&self, role: Role, seed: &Seed) -> Vec<u8> {
        let modinfo = json!({"title": seed.name, "version": "1.0", "description": "", "tags": [], "order": 0});
        format!("{:#}\n", if role == Role::Metadata { modinfo } else { json!({}) }).into()
    }
}

impl Cards for NextRun {
    fn covers(&self) -> [&'static str; 2] {
        [PREVIEW; 2]
    }

    fn details(&self) -> &'static [Detail] {
        use Detail::*;
        &[Name, Description, Tags, Version, Order, Cover]
    }

    fn card(&self, metadata: &Content) -> Card {
        let Some(index) = metadata.index() else { return Card::default() };
        let as_text =
            |value| index.string(value).map(String::from).or_else(|| index.number(value).map(|_| index.shown(value)));
        let text = |key| as_text(index.member(Index::TOP, key)?);
        Card {
            name: text("title").unwrap_or_default(),
            description: text("description").unwrap_or_default(),
            authors: text("author").into_iter().collect(),
            tags: match index.string_at(Index::TOP, "tags") {
                Some(in_one_text) => lists::split(&in_one_text),
                None => index.children_at(Index::TOP, "tags").filter_map(as_text).collect(),
            },
            version: text("version"),
            order: index.member(Index::TOP, "order").map_or(Some(0.0), |order| index.number(order)),
            ..Card::default()
        }
    }

    fn edit_card(&self, json: &[u8], edit: &CardEdit) -> Result<Vec<u8>, String> {
        let has_a_number = |key| json::find(json, &[key]).is_some_and(|span| json[span.start].is_ascii_digit());
        match edit {
            CardEdit::Name(title) => project::with_text(json, "title", title),
            CardEdit::Description(description) => project::with_text(json, "description", description),
            CardEdit::Version(version) if has_a_number("version") && version.parse::<serde_json::Number>().is_ok() => {
                json::splice(json, &["version"], version)
            }
            CardEdit::Version(version) => project::with_text(json, "version", version),
            CardEdit::Order(order) => json::splice(json, &["order"], &order.to_string()),
            CardEdit::Tags(tags) if let Some(edited) = lists::set_in_one_text(json, "tags", tags) => Some(edited),
            CardEdit::Tags(tags) => {
                let naming = Naming {
                    respells: false,
                    name_of: &|tag| serde_json::from_slice(tag).ok(),
                    named: &|_, tag| Some(json::quoted(tag).into()),
                };
                lists::set(json, &["tags"], tags, &naming)
            }
            CardEdit::Disown => Some(PUBLISHED.iter().fold(json.to_vec(), |json, key| json::without(&json, key))),
            CardEdit::Id(_) | CardEdit::Cover(_) => Some(json.to_vec()),
            CardEdit::Set { .. } | CardEdit::ForgetCoverCredits => None,
            CardEdit::Authors { .. } => return Err("the Workshop sets a mod's author".into()),
        }
        .ok_or_else(|| abilities::NO_PLACE.into())
    }
}

impl Checks for NextRun {
    fn inspect(&self, own: &Reading) -> Inspection {
        let mut summary = Vec::from_iter(own.card.order.map(|order| format!("Load order {order}")));
        for (path, index) in own.data().filter_map(|(path, index)| Some((path, index?))).take(12) {
            let names: Vec<_> = index.members(Index::TOP).map(|(name, _)| name).collect();
            let what = if top_folder(path) == "texts" { count(names.len(), "text") } else { text::some_of(&names, 6) };
            summary.push(format!("{}: {what}", text::slashed(path)));
        }
        let mut media = BTreeMap::<_, usize>::new();
        for folder in own.others.iter().map(|other| top_folder(&other.path)).filter(|folder| !folder.is_empty()) {
            *media.entry(folder).or_default() += 1;
        }
        summary.extend(media.iter().map(|(folder, files)| format!("{folder}: {}", count(*files, "file"))));
        Inspection { summary, faults: check::inspect(own).faults, ..Inspection::default() }
    }
}

impl Synced for NextRun {
    fn is_synced(&self, metadata: &[u8], folder: &str) -> bool {
        let words: Vec<_> = json::tokens(metadata).map(|(_, span)| &metadata[span]).collect();
        let is_its_id = |id: &[u8]| id == folder.as_bytes() || id == json::quoted(folder).as_bytes();
        words.windows(3).any(|member| member[0] == b"\"steam_id\"" && is_its_id(member[2]))
    }
}

impl ChecksAcross for NextRun {
    fn findings_across(&self, mods: &[Peer]) -> Vec<Vec<Finding>> {
        across::findings(mods)
    }
}
