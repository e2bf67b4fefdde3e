//! `edit`: a level's name, description, authors, tags, version and cover, and its kind's own settings.

use std::path::{Path, PathBuf};

use image::ImageFormat;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, IoContext, Result};
use crate::base::{names, text};
use crate::codec::picture;
use crate::disk::look::{self, Hash};
use crate::disk::{Action, Change, Expectation, Plan, Producer, Verb};
use crate::level::{Card, CardEdit, Code, Role, Setting, Source};
use crate::library::{Level, absolute};
use crate::ops::Planner;
use crate::ops::steps::replace::{self, Replacement};

/// The details to set; the others stay. Stored in drafts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Details {
    pub name: Option<String>,
    pub description: Option<String>,
    pub authors: Option<Vec<String>>,
    pub tags: Option<Vec<String>>,
    pub version: Option<String>,
    /// A picture to copy in.
    pub cover: Option<PathBuf>,
    /// A mod's load order, as it was typed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub order: Option<String>,
    /// Values as they were typed, by each setting's key.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub settings: Vec<(String, String)>,
    /// The authors were added and removed by name, so none is a correction of another.
    #[serde(skip)]
    pub are_other_authors: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Edit {
    pub levels: Vec<PathBuf>,
    pub details: Details,
    pub add_tags: Vec<String>,
    pub remove_tags: Vec<String>,
    pub add_authors: Vec<String>,
    pub remove_authors: Vec<String>,
}

pub fn plan(planner: &Planner, request: &Edit) -> Result<Plan> {
    let change = |path: &PathBuf| change(planner, request, &planner.library.open(path));
    Ok(planner.plan(Verb::Edit, planner.each(&request.levels, PathBuf::clone, change)?))
}

/// Letter case tells no two names apart.
fn adjusted(names: &[String], add: &[String], remove: &[String]) -> Option<Vec<String>> {
    let has = |list: &[String], name: &str| {
        list.iter().any(|other| other.trim().to_lowercase() == name.trim().to_lowercase())
    };
    if add.is_empty() && remove.is_empty() {
        return None;
    }
    let mut new: Vec<_> = names.iter().filter(|name| !has(remove, name) && !name.trim().is_empty()).cloned().collect();
    for name in add.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
        if !has(&new, name) {
            new.push(name.to_owned());
        }
    }
    Some(new)
}

fn change(planner: &Planner, request: &Edit, level: &Level) -> Result<Change> {
    level.refuse_if(&[Code::ReadOnly, Code::NestedFolder, Code::MetadataMissing])?;
    let kind = level.kind();
    let card = level.card();
    let document =
        level.reading.document(Role::Metadata).ok_or_else(|| Error::refused("this kind of level has no metadata"))?;
    let file = document.file().ok_or_else(|| Error::refused(format!("{} is no longer there", level.path.display())))?;
    if file.content.is_none()
        && let Some(finding) = document.findings().first()
    {
        return Err(Error::refused(finding.message(&level.called())));
    }
    let details = Details {
        authors: adjusted(&card.authors, &request.add_authors, &request.remove_authors),
        tags: adjusted(&card.tags, &request.add_tags, &request.remove_tags),
        are_other_authors: true,
        ..request.details.clone()
    };
    let mut change = Change::new(&level.path, "");
    let edits = details.card_edits(level, card, &level.settings(), &mut change)?;
    let old = replace::bytes_of(file, Role::Metadata)?;
    let new = replace::edited_metadata(kind, &old, &edits)?;
    if new != old {
        let producer = replace::verbatim(kind, Role::Metadata, file.format, replace::given(new));
        replace::replace(
            &mut change,
            planner.library,
            level,
            document,
            Replacement::new(file.format, producer, "with all else as it is"),
        )?;
    }
    change.summary = if change.has_work() { summary(&edits) } else { "Nothing to change".into() };
    planner.warn_if_open(level, &mut change);
    Ok(change)
}

pub(super) fn summary(edits: &[CardEdit]) -> String {
    let listed = |names: &[String]| if names.is_empty() { "none".to_owned() } else { names.join(", ") };
    let describe = |edit: &CardEdit| match edit {
        CardEdit::Id(id) => format!("the id to {id}"),
        CardEdit::Name(name) => format!("the name to \"{name}\""),
        CardEdit::Description(description) => format!("the description to \"{}\"", text::clip(description, 40)),
        CardEdit::Version(version) => format!("the version to {version}"),
        CardEdit::Authors { names, .. } => format!("the authors to {}", listed(names)),
        CardEdit::Tags(tags) => format!("the tags to {}", listed(tags)),
        CardEdit::Order(order) => format!("the load order to {order}"),
        CardEdit::Set { setting, .. } if setting.value.is_empty() => format!("{} to none", setting.key),
        CardEdit::Set { setting, .. } => format!("{} to {}", setting.key, setting.value),
        CardEdit::ForgetCoverCredits => "the old cover's credits aside".into(),
        CardEdit::Disown => "it free of the Workshop".into(),
        CardEdit::Cover(file) => format!("the cover to {file}"),
    };
    match edits {
        [] => "Set the details back".into(),
        _ => format!("Set {}", edits.iter().map(describe).collect::<Vec<_>>().join("; ")),
    }
}

impl Details {
    /// The edits that make `card` say this. A new cover's file is a step of `change`.
    pub(super) fn card_edits(
        &self,
        level: &Level,
        card: &Card,
        known: &[Setting],
        change: &mut Change,
    ) -> Result<Vec<CardEdit>> {
        if self.name.as_ref().is_some_and(|name| name.trim().is_empty()) {
            return Err(Error::refused("the name cannot be empty"));
        }
        let Self { name, description, authors, tags, version, cover, order, settings, are_other_authors } =
            self.clone();
        let new_cover = cover.as_deref().map(|picture| locate(level, picture)).transpose()?;
        let number = |order: String| {
            order
                .trim()
                .parse::<i64>()
                .map_err(|_| Error::refused(format!("the order \"{order}\" is not a whole number")))
        };
        let differs =
            |new: &Vec<String>, old: &[String]| !new.iter().eq(old.iter().filter(|name| !name.trim().is_empty()));
        let edits = [
            name.filter(|name| *name != card.name).map(CardEdit::Name),
            description.filter(|description| *description != card.description).map(CardEdit::Description),
            authors
                .filter(|authors| differs(authors, &card.authors))
                .map(|names| CardEdit::Authors { names, respells: !are_other_authors }),
            tags.filter(|tags| differs(tags, &card.tags)).map(CardEdit::Tags),
            version.filter(|version| Some(version) != card.version.as_ref()).map(CardEdit::Version),
            order.map(number).transpose()?.filter(|order| Some(*order as f64) != card.order).map(CardEdit::Order),
            new_cover.as_deref().map(|picture| bring_cover(level, picture, change)).transpose()?.map(CardEdit::Cover),
        ];
        let mut edits: Vec<_> = edits.into_iter().flatten().collect();
        let sha256 = |file: &Path| look::sha256(file).doing("read", file);
        if let Some(picture) = &new_cover
            && let Some(old) = known.iter().find(|setting| setting.is_of_cover && !setting.value.is_empty())
            && old.file.as_deref().map(sha256).transpose()? != Some(sha256(picture)?)
        {
            edits.push(CardEdit::ForgetCoverCredits);
        }
        for (key, typed) in settings {
            let setting = Setting::typed(known, &key, &typed).map_err(Error::refused)?;
            if known.contains(&setting) && (setting.file.is_none() || setting.value.is_empty()) {
                continue;
            }
            let file = if setting.is_of_cover && new_cover.is_some() { &new_cover } else { &setting.file };
            edits.push(CardEdit::Set { sha256: file.as_deref().map(sha256).transpose()?, setting: Box::new(setting) });
        }
        Ok(edits)
    }
}

/// From the current folder, or else from the level's.
fn locate(level: &Level, picture: &Path) -> Result<PathBuf> {
    let beside = level.path.join(picture);
    if beside.is_file() && !picture.exists() { Ok(beside) } else { absolute(picture).doing("read", picture) }
}

/// Adds the steps that put `picture` into the level's folder, and gives its name there.
fn bring_cover(level: &Level, picture: &Path, change: &mut Change) -> Result<String> {
    if !level.kind().has_defaults() {
        return Err(Error::refused(format!("the cover of a {} level is chosen in its editor", level.kind().name)));
    }

    let bytes = look::read(picture, picture::MOST_BYTES).doing("read", picture)?;
    let format = picture::decode(&bytes)
        .and_then(|(_, header)| match header.format {
            ImageFormat::WebP => Err("a cover is a PNG or a JPEG".into()),
            format => Ok(format),
        })
        .map_err(|cause| Error::refused(format!("{}: {cause}. Choose another cover", picture.display())))?;
    let [png, jpeg] = level.kind().covers();
    let usual = if format == ImageFormat::Png { png } else { jpeg };
    let names_its_cover = level.kind().has_schema;
    if names_its_cover && let Some(inside) = picture.strip_prefix(&level.path).ok().and_then(Path::to_str) {
        return Ok(inside.replace(std::path::MAIN_SEPARATOR, "/"));
    }
    // The old cover may be one of the level's own textures too.
    let sources =
        level.reading.facts.iter().flat_map(|facts| facts.resources.iter().flatten()).flat_map(|one| &one.sources);
    let used: Vec<_> = sources.filter_map(Source::inside).map(|file| names::canonical(file.as_os_str())).collect();
    let numbered = (2..).map(|number| usual.replace('.', &format!("-{number}.")));
    let name = std::iter::once(usual.to_owned()).chain(numbered).find(|name| !used.contains(name)).unwrap_or_default();
    let path = level.path.join(&name);
    let hash = Hash::of(&bytes);
    let old = if path.exists() { Some(Hash::of_file(&path).doing("read", &path)?) } else { None };
    if old != Some(hash) {
        change.expects.push(Expectation::file(&path, old));
        let kept = if old.is_some() { "; undo brings the old one back" } else { "" };
        let producer = Producer::Copy { from: picture.to_owned(), hash: Some(hash) };
        change.step(
            format!("Copy {} to {name}{kept}", picture.display()),
            Action::Write { path, producer, succeeds: None },
        );
    }
    let hides_it = level.path.join(png);
    if !names_its_cover && name != png && hides_it.is_file() {
        change.step(format!("Remove {png}; undo brings it back"), Action::Remove(hides_it));
    }
    Ok(name)
}
