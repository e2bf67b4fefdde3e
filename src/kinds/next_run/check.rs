//! A mod's files held to the table. What the guide does not have is never a fault.

use std::path::Path;

use image::ImageFormat;

use super::files::{self, PREVIEW, is_lists, top_folder};
use super::table::{self, Field, Row};
use crate::base::text;
use crate::codec::json::{Index, ValueId};
use crate::disk::look;
use crate::level::faults::Faults;
use crate::level::{Code, Finding, Reading, Remedy, Severity, single};

#[derive(Default)]
pub struct Checked {
    pub faults: Vec<Finding>,
    /// The lists that the mod names, each with the finding for when no mod has it.
    pub named_lists: Vec<(String, Finding)>,
}

pub fn inspect(own: &Reading) -> Checked {
    let mut inspection = Checked::default();
    let mut check = |file: &str, index, work: &dyn Fn(&mut Check)| {
        let mut check = Check { own, index, file, faults: Faults::of(index), named_lists: &mut inspection.named_lists };
        if index.is_object(Index::TOP) {
            work(&mut check)
        } else {
            check.faults.bad(Index::TOP, "the file should hold an object")
        }
        inspection.faults.extend(check.faults.in_file(file));
    };
    if let Some((file, index)) = own.settings() {
        check(&file, index, &|check| check.modinfo());
    }
    for (path, index) in
        own.data().filter_map(|(path, index)| Some((path, index?))).filter(|(path, _)| top_folder(path) == "data")
    {
        check(&text::slashed(path), index, &|check| {
            for (name, value) in index.members(Index::TOP) {
                if is_lists(path) {
                    check.list(&name, value)
                } else {
                    check.entity(value)
                };
            }
        });
    }
    for (path, index) in own.data().filter_map(|(path, index)| Some((path, index?))) {
        if top_folder(path) == "texts" {
            check(&text::slashed(path), index, &|_| {});
        }
    }
    for path in own.data().map(|(path, _)| path).chain(own.others.iter().map(|other| other.path.as_path())) {
        let finding = |code, cause, advice| Finding::new(code, text::slashed(path), cause, Remedy::Advice(advice));
        if let Some(cause) = wrong_file(own, path) {
            inspection.faults.push(finding(Code::BadValue, cause, "The game expects otherwise; replace or rename it."));
        } else if let Some(cause) = unusual_size(own, path) {
            inspection.faults.push(finding(Code::ImageSize, cause, "Look at it in the game.").graded(Severity::Note));
        }
    }
    inspection
}

fn unusual_size(own: &Reading, path: &Path) -> Option<String> {
    let (usual, words): (&[[u32; 2]], _) = match &*top_folder(path) {
        _ if files::is_spare(path) => return None,
        "tiles" => (&[[256, 384]], "a tile is normally 256×384"),
        _ if path.as_os_str().eq_ignore_ascii_case(PREVIEW) => {
            (&[[256; 2], [512; 2]], "a preview is best at 256 or 512 a side")
        }
        _ => return None,
    };
    let (_, size @ [width, height]) = own.picture(path)?;
    if usual.contains(&size) { None } else { Some(format!("it is {width}×{height}; {words}")) }
}

fn wrong_file(own: &Reading, path: &Path) -> Option<String> {
    let has_ending = |ending| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
    let is_ogg = || has_ending("ogg") && look::start_of(&own.path.join(path), 4).is_ok_and(|start| start == b"OggS");
    match &*top_folder(path) {
        _ if files::is_spare(path) => None,
        "sounds" if !is_ogg() => Some("a sound should be OGG".into()),
        "icons" | "tiles" if !has_ending("png") || !matches!(own.picture(path), Some((ImageFormat::Png, _))) => {
            Some("an icon or a tile should be PNG".into())
        }
        "texts"
            if !has_ending("json")
                || table::section("language").all(|language| language.name != single::stem(path)) =>
        {
            let nearest = text::nearest(&single::stem(path), table::section("language").map(|language| language.name));
            Some(format!("it is named after no language of the game's (such as {}.json)", nearest.unwrap_or("enUS")))
        }
        _ if path.as_os_str().eq_ignore_ascii_case(PREVIEW) => match own.picture(path) {
            Some((ImageFormat::Png | ImageFormat::Jpeg, [width, height])) => {
                if width == height {
                    return None;
                }
                Some(format!("the preview is {width}×{height}, and should be square"))
            }
            _ => Some("the preview should be a PNG or JPEG picture".into()),
        },
        _ => None,
    }
}

struct Check<'a, 'b> {
    own: &'a Reading,
    index: &'a Index,
    file: &'b str,
    faults: Faults<'a>,
    named_lists: &'b mut Vec<(String, Finding)>,
}

impl Check<'_, '_> {
    /// `false` turns off an entity, a component, a list or a field of any type.
    fn is_off(&self, value_id: ValueId) -> bool {
        self.index.boolean(value_id) == Some(false)
    }

    fn slip<'n>(&mut self, value_id: ValueId, name: &str, known: impl Iterator<Item = &'n str> + Clone) {
        let by_case = known.clone().find(|known| known.eq_ignore_ascii_case(name));
        if let Some(meant) = by_case.or_else(|| {
            known.into_iter().find(|known| known.len() > 1 && strsim::damerau_levenshtein(known, name) == 1)
        }) {
            self.faults.add(
                Code::UnknownName,
                value_id,
                &format!(" is not documented (did you mean \"{meant}\"?)"),
                Remedy::Edit,
            );
        }
    }

    fn modinfo(&mut self) {
        let index = self.index;
        for field in table::section("modinfo").flat_map(|row| &row.fields) {
            if let Some(value) = index.member(Index::TOP, &field.name) {
                self.field(field, value);
            }
        }
        self.faults.allow_if(Index::TOP, "steam_id", "a whole number", |index, id| {
            index.string(id).map_or_else(|| index.shown(id), String::from).bytes().all(|digit| digit.is_ascii_digit())
        });
        const KEYS: [&str; 9] =
            ["title", "version", "description", "tags", "order", "steam_id", "author", "created_time", "changed_time"];
        for (key, value) in index.members(Index::TOP).filter(|(key, _)| !KEYS.contains(&&**key)) {
            self.slip(value, &key, KEYS.into_iter().filter(|known| index.member(Index::TOP, known).is_none()));
        }
        self.faults.allow_if(Index::TOP, "version", "text or a number", |index, version| {
            !index.is_container(version) && index.boolean(version).is_none()
        });
    }

    fn entity(&mut self, entity: ValueId) {
        let index = self.index;
        if !index.is_object(entity) && !self.is_off(entity) {
            self.faults.bad(entity, " should be an object of components");
        }
        for (name, value) in index.members(entity) {
            match table::section("component").find(|row| row.name == name) {
                None => self.slip(
                    value,
                    &name,
                    table::section("component").map(|row| row.name).collect::<Vec<_>>().into_iter(),
                ),
                Some(row) if row.section == "components" => {
                    let list = Some(value).filter(|&list| index.is_array(list)).or(index.member(value, "list"));
                    for item in list.map_or(vec![value], |list| index.children(list).collect()) {
                        self.component(row, item);
                    }
                }
                Some(row) => self.component(row, value),
            }
        }
    }

    fn component(&mut self, row: &Row, component: ValueId) {
        if !self.index.is_object(component) && !self.is_off(component) && !row.fields.is_empty() {
            self.faults.bad(component, " should be an object of fields");
        }
        for (name, value) in self.index.members(component) {
            match row.fields.iter().find(|field| field.name == name) {
                Some(field) if !self.is_off(value) => self.field(field, value),
                Some(_) => {}
                None => self.slip(value, &name, row.fields.iter().map(|field| field.name.as_str())),
            }
        }
    }

    fn field(&mut self, field: &Field, value: ValueId) {
        let index = self.index;
        let text = self.index.string(value);
        let is_list_of = |fits: &dyn Fn(ValueId) -> bool| index.is_array(value) && index.children(value).all(fits);
        let (fits, what) = match field.of_type {
            "s" if field.choices.is_empty() => (text.is_some(), "text".to_owned()),
            "s" => (
                text.as_deref().is_some_and(|text| field.choices.contains(&text)),
                format!("one of {}", field.choices.join(", ")),
            ),
            "n" => (index.number(value).is_some(), "a number".into()),
            "i" => (index.number(value).is_some_and(|number| number.fract() == 0.0), "a whole number".into()),
            "b" => (index.boolean(value).is_some(), "true or false".into()),
            "[s]" => (is_list_of(&|item| index.string(item).is_some()), "a list of texts".into()),
            "[n]" => (is_list_of(&|item| index.number(item).is_some()), "a list of numbers".into()),
            _ => {
                for child in index.children(value).filter(|&child| index.is_object(child)) {
                    self.entity(child);
                }
                (index.is_container(value), "a list of entities".into())
            }
        };
        if !fits {
            self.faults.bad(value, &format!(" should be {what}"));
        }
        let Some(name) = text.filter(|text| !text.is_empty()) else { return };
        if field.names_a_list {
            let cause = format!("{} names the list \"{name}\", which no mod has", index.place(value));
            let finding = Finding::new(
                Code::BrokenReference,
                self.file,
                cause,
                Remedy::Advice("It may be one of the game's own."),
            );
            self.named_lists.push((name.to_string(), finding.graded(Severity::Note)));
        }
        let is_it = |path: &&Path| single::stem(path) == single::stem(Path::new(&*name));
        let mut namesakes = self.own.others.iter().map(|other| other.path.as_path()).filter(is_it);
        if let Some([width, height]) = field.picture
            && let Some((_, [across, down])) = namesakes.find_map(|path| self.own.picture(path))
            && [width, height] != [across, down]
        {
            self.faults.add(
                Code::ImageSize,
                value,
                &format!(" names a picture of {across}×{down}; the game's are {width}×{height}"),
                Remedy::Advice("Look at it in the game."),
            );
            if let Some(finding) = self.faults.found.last_mut() {
                finding.severity = Severity::Note;
            }
        }
    }

    fn list(&mut self, name: &str, list: ValueId) {
        let index = self.index;
        if self.is_off(list) {
            return;
        }
        let rows: Vec<_> = ["names", "levels", "creatures", "entries"].into_iter().flat_map(table::section).collect();
        let Some(row) = rows.iter().find(|row| row.matches(name)) else {
            return self.slip(list, name, rows.iter().map(|row| row.name).filter(|known| !known.contains('*')));
        };
        let is_a_level = |key: &str| key.strip_prefix("lvl").is_some_and(|number| number.parse::<u32>().is_ok());
        let has_names = index.children(list).all(|item| index.string(item).is_some() || self.is_off(item));
        match row.section {
            "names" if !index.is_array(list) || !has_names => self.faults.bad(list, " should be a list of names"),
            "levels" if !index.is_object(list) || !has_names => {
                self.faults.bad(list, " should give a name to lvl1, lvl2 and so on")
            }
            "levels" => {
                for (_, value) in index.members(list).filter(|(key, _)| !is_a_level(key)) {
                    self.faults.add(
                        Code::UnknownName,
                        value,
                        " is not documented (the keys are lvl1, lvl2 and so on)",
                        Remedy::Edit,
                    );
                }
            }
            "creatures" if !index.is_container(list) => self.faults.bad(list, " should be a list of creatures"),
            "entries" if !index.is_container(list) => self.faults.bad(list, " should be a list of entries"),
            "entries" => {
                for entry in index.children(list).filter(|&entry| index.is_object(entry)) {
                    self.component(row, entry);
                }
            }
            _ => {}
        }
    }
}
