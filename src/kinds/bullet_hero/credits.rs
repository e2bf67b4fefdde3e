//! The licence and age rating of a level, and the credit record of each file that it uses, as settings.

use std::collections::HashMap;
use std::path::Path;

use serde_json::json;
use uuid::Uuid;

use super::codec::{Document, Node};
use super::content::appended;
use super::licences::{self, Licence, TYPICAL};
use super::media::MediaType;
use super::metadata;
use crate::base::text;
use crate::codec::json;
use crate::level::{Reading, Resource, Setting, Source, lists};

const RECORDS: [&str; 2] = ["v", "resources_meta"];
const AGES: [(i64, &str); 5] = [(3, "Everyone"), (6, "6+"), (12, "12+"), (16, "16+"), (18, "18+")];

/// What a record is for: its `resource_type` and `resource_id`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Credited(pub i64, pub i64);

impl Credited {
    pub const COVER: Self = Self(9, 0);

    fn new(resource_type: i64, id: i64) -> Self {
        if resource_type == Self::COVER.0 { Self::COVER } else { Self(resource_type, id) }
    }

    pub fn by(record: Node) -> Self {
        let number = |key| record.get(key).int().unwrap_or_default();
        Self::new(number("resource_type"), number("resource_id"))
    }

    fn by_json(record: &[u8]) -> Self {
        let number = |key| serde_json::from_slice::<f64>(&record[json::find(record, &[key])?]).ok();
        Self::new(number("resource_type").unwrap_or(0.0) as i64, number("resource_id").unwrap_or(0.0) as i64)
    }
}

/// The level's own media, and its cover if it has one.
pub fn creditable(level: &Reading) -> Vec<(Credited, Resource)> {
    let mut all = Vec::new();
    for resource in level.facts.iter().flat_map(|facts| facts.resources.iter().flatten()) {
        if resource.sources.iter().any(|source| *source != Source::Shipped) {
            all.extend(resource.number.map(|(resource_type, id)| (Credited(resource_type, id), resource.clone())));
        }
    }
    let cover = Resource::new("the cover", level.card.cover.iter().cloned().collect());
    if cover.file_in(level.top()).is_some() || level.card.cover.as_ref().is_some_and(|cover| cover.inside().is_none()) {
        all.push((Credited::COVER, cover));
    }
    all
}

pub fn author_names(holder: Node<'_>) -> Vec<&str> {
    let names = holder.get("authors").items().map(|author| metadata::shown(author.get("name")));
    names.filter(|name| !name.trim().is_empty()).collect()
}

pub fn hashes(record: Node<'_>) -> impl Iterator<Item = &str> {
    let hashes = record.get("hashes").items().filter_map(|hash| hash.text()?.strip_prefix("sha256:"));
    hashes.filter(|hex| hex.len() == 64 && hex.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

pub fn settings(metadata: &Document, level: &Reading) -> Vec<Setting> {
    let root = metadata.root();
    let licences = || TYPICAL.iter().map(|typical| typical.name);
    let rating = AGES.iter().find(|(age, _)| Some(*age) == root.get("age_rating").int());
    let mut settings = vec![
        Setting::new("licence", "Licence", Licence::of(root.get("license")).name()).one_of(licences()),
        Setting::new("age-rating", "Age rating", rating.map_or("", |(_, name)| name))
            .one_of(AGES.map(|(_, name)| name)),
    ];
    let records: HashMap<_, _> =
        root.get("resources_meta").items().map(|record| (Credited::by(record), record)).collect();
    let all = creditable(level);
    let file_names: Vec<_> = all.iter().map(|(_, resource)| resource.file_name()).collect();
    let mut bearers = HashMap::<_, usize>::new();
    for name in file_names.iter().flatten() {
        *bearers.entry(name).or_default() += 1;
    }
    for ((credited, resource), file_name) in all.iter().zip(&file_names) {
        let record = records.get(credited).copied();
        let name = match file_name {
            // Metadata of generation 1 has no record for the cover.
            _ if *credited == Credited::COVER && record.is_none() && root.get("ai_generated").int().is_none() => {
                continue;
            }
            _ if *credited == Credited::COVER => "cover".to_owned(),
            Some(name) if bearers[name] == 1 => name.clone(),
            _ => {
                let media_type = MediaType::ALL.into_iter().find(|media_type| *media_type as i64 == credited.0);
                format!("{}{}", media_type.map_or("", MediaType::noun), credited.1)
            }
        };
        let setting = |what: &str, value: Option<String>| Setting {
            address: format!("{what} {} {}", credited.0, credited.1),
            file: resource.file_in(level.top()),
            is_of_cover: *credited == Credited::COVER,
            ..Setting::new(
                format!("{name}.{what}"),
                format!("{} {what}", text::clip(&name, 18)),
                value.unwrap_or_default(),
            )
        };
        settings.extend([
            setting("author", record.map(|record| author_names(record).join(", ")))
                .hinted("Who made it, with commas between names."),
            setting("source", record.and_then(|record| record.get("url").text()).map(String::from))
                .hinted("The web page that it came from."),
            setting("licence", record.map(|record| Licence::of(record.get("license")).name())).one_of(licences()),
        ]);
        if record.is_some_and(|record| hashes(record).next().is_none()) {
            settings.push(setting("hash", None).one_of(["fill in"]));
        }
    }
    settings
}

/// `sha256` is that of the setting's file, if that is there.
pub fn set(json: &[u8], setting: &Setting, sha256: Option<&str>) -> Option<Vec<u8>> {
    let value = setting.value.as_str();
    let (what, credited) = match setting.address.split(' ').collect::<Vec<_>>()[..] {
        ["licence"] => return json::splice(json, &["v", "license"], &licences::json_of(value)),
        ["age-rating"] => {
            let age = AGES.iter().find(|(_, name)| *name == value).map_or(0, |(age, _)| *age);
            return json::splice(json, &["v", "age_rating"], &age.to_string());
        }
        [what, resource_type, id] => (what, Credited(resource_type.parse().ok()?, id.parse().ok()?)),
        _ => return None,
    };
    let old = records(json).into_iter().rfind(|span| Credited::by_json(&json[span.clone()]) == credited);
    let mut record = match &old {
        Some(span) => json[span.clone()].to_vec(),
        None => new_record(json, credited, setting.file.as_deref()),
    };
    record = match what {
        "author" => metadata::set_authors(&record, &["authors"], &lists::split(value), true)?,
        "source" => json::splice(&record, &["url"], &json::quoted(value))?,
        "licence" => json::splice(&record, &["license"], &licences::json_of(value))?,
        _ => record,
    };
    if let Some(hash) = sha256.map(|hex| json::quoted(&format!("sha256:{hex}")))
        && memchr::memmem::find(&record, hash.as_bytes()).is_none()
    {
        record = appended(&record, &["hashes"], [hash.into()])?;
    }
    match old {
        Some(span) => Some([&json[..span.start], &record, &json[span.end..]].concat()),
        None => appended(json, &RECORDS, [record]),
    }
}

/// Where each lies in the metadata's JSON.
fn records(json: &[u8]) -> Vec<std::ops::Range<usize>> {
    let Some(list) = json::find(json, &RECORDS) else { return Vec::new() };
    let items = json::children(&json[list.clone()]);
    items.into_iter().map(|item| list.start + item.value.start..list.start + item.value.end).collect()
}

/// Whether this metadata's records can be for a theme, an effect, a shape or a prefab.
pub fn takes_guids(metadata: &[u8]) -> bool {
    json::find(metadata, &["g"]).is_some_and(|span| &metadata[span] != b"1")
}

fn new_record(metadata: &[u8], Credited(resource_type, id): Credited, file: Option<&Path>) -> Vec<u8> {
    let title = file.and_then(Path::file_stem).unwrap_or_default().to_string_lossy();
    let mut record = json!({
        "resource_type": resource_type, "resource_id": id, "title": [0, {"v": title}], "desc": [0, {"v": ""}], "url": "",
        "license": [0, {"src": 0}], "permissions": [], "hashes": [], "src": [], "authors": [], "featured": false,
    });
    if takes_guids(metadata) {
        record["resource_guid"] = Uuid::nil().to_string().into();
        record["ai_generated"] = 0.into();
    }
    record.to_string().into()
}

/// As the game does when the cover changes.
pub fn without_cover_record(json: &[u8]) -> Option<Vec<u8>> {
    let list = json::find(json, &RECORDS)?;
    let records = records(json).into_iter().map(|span| json[span].to_vec());
    let kept: Vec<_> = records.filter(|record| Credited::by_json(record) != Credited::COVER).collect();
    Some([&json[..list.start], &json::list_like(&json[list.clone()], &kept), &json[list.end..]].concat())
}
