//! Merging what is no level file and no metadata: media, and all of a project.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{Merging, Sides};
use crate::base::error::Result;
use crate::base::text;
use crate::codec::{json, markers};
use crate::level::parts::{Conflict, Parted, Prefer};
use crate::level::{Role, Source};
use crate::ops::steps::combining::Names;
use crate::query::edition::{Edition, File};

/// For each file of theirs that has the name of another of mine, its name here.
pub type NewNames = BTreeMap<PathBuf, PathBuf>;

/// The document with each of those files under its new name.
pub fn relinked(document: Parted, names: &NewNames) -> Parted {
    let mut values = BTreeMap::new();
    for value in document.top().descendants().filter(|_| !names.is_empty()) {
        if let Some(Source::Inside(path)) = value.text().map(|text| Source::relative(&text))
            && let Some(new) = names.get(&path)
        {
            values.insert(value.id, json::quoted(&text::slashed(new)));
        }
    }
    if values.is_empty() { document } else { Parted::of_json(document.role, document.index().with_values(&values)) }
}

/// The files in its folder that its level file is known to use.
fn used_by(edition: &Edition) -> BTreeSet<PathBuf> {
    let resources =
        edition.content(Role::Level).and_then(|level| edition.kind.facts(level).resources).unwrap_or_default();
    resources
        .iter()
        .flat_map(|resource| &resource.sources)
        .filter_map(|source| Some(source.inside()?.to_owned()))
        .collect()
}

/// What the base says of one file.
#[derive(Clone, Copy)]
enum InBase<'a> {
    Had(&'a File),
    Lacked,
    Unknown,
}

impl<'a> Merging<'a> {
    fn in_base(&self, path: &Path) -> InBase<'a> {
        match self.sides.base.as_ref().map(|base| (base.edition.files.get(path), base.edition.covers(path))) {
            Some((Some(file), _)) => InBase::Had(file),
            Some((None, true)) => InBase::Lacked,
            _ => InBase::Unknown,
        }
    }

    /// Two people who each add a `boss.png` have added two pictures.
    pub(super) fn new_names(&mut self) -> NewNames {
        let Sides { mine, theirs, base, .. } = self.sides;
        let used_before = base.as_ref().map(|base| used_by(&base.edition));
        let mut names = NewNames::new();
        for path in used_by(theirs) {
            let Some((own, other)) = mine.files.get(&path).zip(theirs.files.get(&path)) else { continue };
            let is_new = used_before.as_ref().is_some_and(|used| !used.contains(&path));
            if own.hash == other.hash
                || !is_new
                || matches!(self.in_base(&path), InBase::Had(old) if old.hash == own.hash)
            {
                continue;
            }
            let (stem, ending) = (path.file_stem().unwrap_or_default().display(), path.extension().unwrap_or_default());
            let mut numbered =
                (2..).map(|number| path.with_file_name(format!("{stem}-{number}")).with_added_extension(ending));
            let is_free = |name: &PathBuf| match mine.files.get(name) {
                Some(file) => file.hash == other.hash,
                None => !theirs.files.contains_key(name) && !names.values().any(|given| given == name),
            };
            let name = numbered.find(is_free).expect("the numbers never run out");
            if !mine.files.contains_key(&name) {
                self.notes.push(format!(
                    "Both added a {}. Theirs comes as {}.",
                    text::slashed(&path),
                    text::slashed(&name)
                ));
            }
            names.insert(path, name);
        }
        names
    }

    pub(super) fn files(&mut self, new_names: &NewNames) -> Result<()> {
        let Sides { mine, theirs, .. } = self.sides;
        let mut dropped = Vec::new();
        for (path, other) in &theirs.files {
            match (new_names.get(path), mine.files.get(path), self.in_base(path)) {
                (Some(name), ..) => self.rewrite.put(name, other.clone()),
                (_, Some(own), base) => {
                    let merged = self.file(path, base, own, other)?;
                    self.rewrite.put(path, merged);
                }
                (_, None, InBase::Had(old)) if old.hash == other.hash => dropped.push((path, other, mine)),
                (_, None, InBase::Had(old)) => {
                    if self.settle(path, "you removed it, and they changed it", [Some(old), None, Some(other)])
                        == Prefer::Theirs
                    {
                        self.rewrite.put(path, other.clone());
                    }
                }
                (_, None, _) => self.rewrite.put(path, other.clone()),
            }
        }
        // An export leaves unused media out, so only a project's files are ever taken to have been removed.
        let is_removed =
            |path: &Path| mine.kind.layout.has(Role::Data) && theirs.covers(path) && !theirs.files.contains_key(path);
        for (path, own) in mine.files.iter().filter(|(path, _)| is_removed(path)) {
            let InBase::Had(old) = self.in_base(path) else { continue };
            let cause = "they removed it, and you changed it";
            if old.hash == own.hash || self.settle(path, cause, [Some(old), Some(own), None]) == Prefer::Theirs {
                dropped.push((path, own, theirs));
            }
        }
        if mine.kind.layout.has(Role::Data) {
            self.drop_unless_named(dropped);
        }
        Ok(())
    }

    /// Each comes with the side that removed it.
    fn drop_unless_named(&mut self, mut dropped: Vec<(&PathBuf, &File, &Edition)>) {
        if dropped.is_empty() {
            return;
        }
        let Sides { mine, theirs, .. } = self.sides;
        let [by_me, by_them] = [mine, theirs].map(Names::in_files_of);
        let mut result = self.rewrite.result.clone();
        result.files.retain(|path, _| dropped.iter().all(|(own, ..)| *own != path));
        loop {
            let named = Names::in_files_of(&result);
            // A side that removed a file and still names it has had its way.
            let is_needed = |(path, _, remover): &mut (&PathBuf, &File, &Edition)| {
                named.has(path) && !if std::ptr::eq(*remover, mine) { &by_me } else { &by_them }.has(path)
            };
            let needed: Vec<_> = dropped.extract_if(.., is_needed).collect();
            if needed.is_empty() {
                break;
            }
            for (path, file, _) in needed {
                self.notes.push(format!(
                    "Kept, though one side removed it, since the other's work names it: {}.",
                    text::slashed(path)
                ));
                result.files.insert(path.clone(), file.clone());
                self.rewrite.put(path, file.clone());
            }
        }
        for (path, ..) in dropped {
            self.rewrite.remove(path);
        }
    }

    /// For one that both have.
    fn file(&mut self, path: &Path, base: InBase, own: &File, other: &File) -> Result<File> {
        let mine = &self.sides.mine;
        let old = if let InBase::Had(old) = base { Some(old) } else { None };
        if own.hash == other.hash || old.is_some_and(|old| old.hash == other.hash) {
            return Ok(own.clone());
        }
        let (own_parts, other_parts) = (mine.parted_file(path, own), mine.parted_file(path, other));
        // Nothing in a described kind's document is a level's own, and its very bytes may matter.
        let is_only_theirs = old.is_some_and(|old| old.hash == own.hash);
        if is_only_theirs && other_parts.is_some() && mine.kind.layout.described().is_some() {
            return Ok(other.clone());
        }
        if let (Some(own_parts), Some(other_parts)) = (&own_parts, &other_parts) {
            let common = old.and_then(|old| mine.parted_file(path, old));
            if !mine.kind.scheme.can_combine([own_parts, other_parts], common.as_ref()) {
                let cause = "its parts point into a list by position, and that has changed, so it goes whole";
                let side = self.settle(path, cause, [old, Some(own), Some(other)]);
                return Ok(if side == Prefer::Theirs { other } else { own }.clone());
            }
            // Each of a project's documents has ids of its own.
            let ids = std::mem::take(&mut self.ids);
            let combined = self.document(&text::slashed(path), [own_parts, other_parts], common.as_ref());
            let own_ids = std::mem::replace(&mut self.ids, ids);
            self.notes.extend(crate::ops::steps::combining::notes_on_ids(mine, "theirs", own_ids.fresh()));
            return Ok(File::held(combined.result.json().to_vec()));
        }
        let is_document = mine.is_text(path) && mine.kind.layout.is_document(path);
        if is_document && own_parts.is_some() {
            let file = text::slashed(path);
            return Err(crate::base::error::Error::refused(format!(
                "their {file} does not load. It has to be repaired first"
            )));
        }
        if is_only_theirs {
            return Ok(other.clone());
        }
        if let Some(old) = old.filter(|_| mine.is_text(path) && !is_document)
            && let Ok(original) = old.bytes()
        {
            match markers::merge_lines(&original, &own.bytes()?, &other.bytes()?) {
                Ok(merged) => return Ok(File::held(merged)),
                Err(Some(sides)) => {
                    let [own, other] = [sides.mine, sides.theirs].map(File::held);
                    let side = self.settle(path, "both changed the same lines", [None, Some(&own), Some(&other)]);
                    return Ok(if side == Prefer::Theirs { other } else { own });
                }
                Err(None) => {}
            }
        }
        let cause = match base {
            _ if self.sides.on_disk.is_some() => "both changed the same lines",
            InBase::Had(_) => "both changed it",
            InBase::Lacked => "both added a file of this name",
            InBase::Unknown => "it differs, and nothing shows who changed it",
        };
        Ok(if self.settle(path, cause, [old, Some(own), Some(other)]) == Prefer::Theirs { other } else { own }.clone())
    }

    fn settle(&mut self, path: &Path, cause: &str, files: [Option<&File>; 3]) -> Prefer {
        let file = text::slashed(path);
        let is_text = self.sides.mine.is_text(path);
        let [base, mine, theirs] = files.map(|side| {
            let side = side?;
            let whole = if is_text { side.bytes().ok() } else { None }
                .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
            Some(json::quoted(
                &whole.unwrap_or_else(|| format!("a file of {} ({})", text::size(side.stamp.size), side.hash)),
            ))
        });
        let conflict = Conflict {
            says: format!("{file}: {cause}"),
            file,
            place: String::new(),
            part: None,
            base,
            mine,
            theirs,
            chosen: None,
        };
        self.request.choices.settle(conflict, &mut self.conflicts)
    }

    /// Brings what the result has come to name and the level lacks, from wherever their side has it.
    pub(super) fn bring_named(&mut self, named: &Names, named_before: &Names) {
        let Sides { mine, theirs, beside, .. } = self.sides;
        let mut wanted: Vec<_> = named
            .paths()
            .filter(|path| !named_before.has(path) && !self.rewrite.result.files.contains_key(*path))
            .collect();
        wanted.retain(|path| crate::query::edition::is_other_work(mine.kind, path));
        wanted.sort();
        let used = used_by(&self.rewrite.result);
        for path in wanted {
            // A folder of downloads holds much else, so only what is known to be media is taken from there.
            let own = beside.as_ref().filter(|_| used.contains(path)).map(|folder| folder.join(path));
            let on_disk = || File::at(&own.filter(|own| !own.is_symlink())?);
            if let Some(file) = theirs.files.get(path).cloned().or_else(on_disk) {
                self.rewrite.put(path, file);
            } else if used.contains(path) {
                self.notes.push(format!(
                    "Their work uses {}, which {} does not hold.",
                    text::slashed(path),
                    theirs.name
                ));
            }
        }
    }
}
