//! Replacing one document without destroying what was there. Every operation goes through here.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::{Error, IoContext, Result};
use crate::base::password::Password;
use crate::base::text;
use crate::codec::{Content, Fault, Format, Style, pgp};
use crate::disk::{Action, Change, Expectation, Producer, Product, changed_meanwhile, look};
use crate::history::ledger::Event;
use crate::history::ring_folders;
use crate::level::{CardEdit, Document, DocumentFile, Holds, Kind, Role, verdicts};
use crate::library::{Level, Library};
use crate::ops::planner::Recipe;

pub struct Replacement {
    pub format: Format,
    pub protected: bool,
    pub producer: Producer,
    /// Finishes "Write level.json …".
    pub origin: String,
}

impl Replacement {
    pub fn new(format: Format, producer: Producer, origin: impl Into<String>) -> Self {
        Self { format, protected: false, producer, origin: origin.into() }
    }

    /// Encrypted in memory. What is read back must decrypt, and then pass the clear bytes' own check.
    pub fn encrypted(self, password: Password) -> Self {
        let clear = self.producer;
        let origin = format!("{}, encrypted", self.origin);
        let encrypt = move || {
            let Product { bytes: clear, check } = clear.product()?;
            let password = password.clone();
            let mut bytes = Vec::new();
            pgp::encrypt(&clear[..], &password, &mut bytes).doing("encrypt", "the level file".as_ref())?;
            let check = move |written: &[u8]| match pgp::decrypt(written, &[password], clear.len() as u64) {
                Ok(Some((_, again))) if again == clear => check(&again),
                _ => Err(Error::refused("the encrypted file did not decrypt to the same bytes")),
            };
            Ok(Product { bytes, check: Box::new(check) })
        };
        Self { protected: true, ..Self::new(self.format, Producer::Make(Box::new(encrypt)), origin) }
    }

    /// A snapshot's very bytes, unless `document` is a link, which cannot change its format.
    pub fn from_snapshot(kind: &'static Kind, document: &Document, copy: &DocumentFile, origin: String) -> Self {
        if let (Some(format), Some(content)) = (linked_format(document), &copy.content)
            && format != copy.format
            && content.obstacle().is_none()
            && !copy.is_encrypted
        {
            let content = content.clone();
            return Self::new(
                format,
                encoded(kind, document.role, format, Style::Compact, Box::new(move || Ok(content.clone()))),
                origin,
            );
        }
        Self { format: copy.format, protected: copy.is_encrypted, producer: copy.producer(), origin }
    }
}

/// The format that a document is bound to by being a link.
pub fn linked_format(document: &Document) -> Option<Format> {
    document.file().filter(|file| file.path.is_symlink()).map(|file| file.format)
}

/// Adds the steps that put `new` in place of every file that stands for `document`.
pub fn replace(
    change: &mut Change,
    library: &Library,
    level: &Level,
    document: &Document,
    new: Replacement,
) -> Result<()> {
    level.refuse_if_frozen()?;
    let new = match document.file().filter(|old| old.is_encrypted && !new.protected) {
        Some(old) => new.encrypted(password_of(old, library)?),
        None => new,
    };
    let home = document.home(new.format, new.protected);
    let home =
        home.ok_or_else(|| Error::refused(format!("a {} level has no {} form", level.kind().name, new.format)))?;
    // Where case is ignored, the right name may already lead to a misnamed file.
    let path =
        document.files.iter().find(|file| is_same_entry(&file.path, &home)).map_or(home, |file| file.path.clone());
    expect_unchanged(change, document);
    if document.files.iter().all(|file| file.path != path) {
        change.expects.push(Expectation::Absent(path.clone()));
    }
    for (index, file) in document.files.iter().enumerate() {
        if let Some(Fault::Unavailable(cause)) = file.fault() {
            return Err(Error::refused(format!(
                "{}: {cause}. Make the file readable, then try again",
                file.path.display()
            )));
        }
        if file.path != path && file.path.is_symlink() {
            return Err(cuts_a_link(file));
        }
        if file.is_damaged() || file.has_wrong_value() || (index > 0 && !file.same_as(&document.files[0])) {
            keep_as_bak(change, file)?;
        }
    }
    if level.kind().layout.autosaves(document.role) {
        keep_in_ring(change, library, level)?;
    }
    if document.file().is_some_and(DocumentFile::is_sound) {
        note_rewriting(change, level);
    }
    let succeeds = document.file().map(|file| file.path.clone());
    let says = format!(
        "Write {} {}",
        text::slashed(document.within.as_deref().unwrap_or(text::file_name(&path).as_ref().as_ref())),
        new.origin
    );
    change.step(says, Action::Write { path: path.clone(), producer: new.producer, succeeds });
    for file in document.files.iter().filter(|file| file.path != path) {
        remove(change, file);
    }
    Ok(())
}

/// Adds the steps that give a sound document what `edit` makes of its JSON, in its own format. Says if there are any.
pub fn amend(
    change: &mut Change,
    library: &Library,
    level: &Level,
    document: &Document,
    edit: impl FnOnce(Vec<u8>) -> Option<Vec<u8>>,
) -> Result<bool> {
    let Some(file) = document.file() else { return Ok(false) };
    let edit = |json| edit(json).ok_or_else(|| crate::level::NO_PLACE.to_owned());
    let Some(new) = rewritten(level.kind(), document.role, &bytes_of(file, document.role)?, edit)? else {
        return Ok(false);
    };
    let producer = verbatim(level.kind(), document.role, file.format, given(new));
    replace(change, library, level, document, Replacement::new(file.format, producer, "with all else as it is"))?;
    Ok(true)
}

/// Says once what it costs to rewrite a sound document of this level, if it costs anything.
pub fn note_rewriting(change: &mut Change, level: &Level) {
    if let Some(note) = level.kind().note_on_rewriting().map(text::sentence)
        && !change.notes.contains(&note)
    {
        change.notes.push(note);
    }
}

/// The password for what takes the place of an encrypted file.
fn password_of(old: &DocumentFile, library: &Library) -> Result<Password> {
    if let Some(password) = &old.password {
        return Ok(password.clone());
    }
    // A damaged file opens with no password, so the one that was given stands in.
    if old.is_damaged()
        && let Some(given) = library.root.keyring.all().into_iter().next()
    {
        return Ok(given);
    }
    library.require_unlocked(old)?;
    Err(Error::locked(old.name(), &[]))
}

fn is_same_entry(a: &Path, b: &Path) -> bool {
    a == b || (a.as_os_str().eq_ignore_ascii_case(b) && same_file::is_same_file(a, b).unwrap_or(false))
}

pub fn cuts_a_link(file: &DocumentFile) -> Error {
    let target = look::through_links(&file.path);
    Error::refused(format!(
        "{} is a link to {}, and this would remove the link. Put the file itself there first",
        file.path.display(),
        target.display()
    ))
}

pub fn remove(change: &mut Change, file: &DocumentFile) {
    change.step(format!("Remove {}; undo brings it back", file.name()), Action::Remove(file.path.clone()));
}

/// The change stops if, by its commit, one of the document's files differs or another has appeared.
pub fn expect_unchanged(change: &mut Change, document: &Document) {
    for file in &document.files {
        let by_stamp = || file.stamp.map(|stamp| Expectation::Stamp(file.path.clone(), stamp));
        change.expects.extend(file.hash.map(|hash| Expectation::Bytes(file.path.clone(), hash)).or_else(by_stamp));
    }
    let vacant =
        document.homes.iter().filter(|(_, home)| !document.files.iter().any(|file| is_same_entry(&file.path, home)));
    change.expects.extend(vacant.map(|(_, home)| Expectation::Absent(home.clone())));
}

/// `name.bak`, then `name.bak.2`, and so on: the first that is free.
pub fn free_bak_name(path: &Path) -> Result<PathBuf> {
    let first = path.with_added_extension("bak");
    for number in 1.. {
        let bak = if number == 1 { first.clone() } else { first.with_added_extension(number.to_string()) };
        if !look::is_taken(&bak).doing("read", &bak)? {
            return Ok(bak);
        }
    }
    unreachable!("the numbers never run out")
}

pub fn keep_as_bak(change: &mut Change, file: &DocumentFile) -> Result<()> {
    let bak = free_bak_name(&file.path)?;
    change.expects.push(Expectation::Absent(bak.clone()));
    // A copy and then an atomic replacement, so that the document's name is never vacant.
    let producer = Producer::Copy { from: file.path.clone(), hash: file.hash };
    let says = format!("Keep the old {} as {}", file.name(), text::file_name(&bak));
    change.step(says, Action::Write { path: bak, producer, succeeds: None });
    Ok(())
}

/// Adds an autosave of the level, if it is worth one. Otherwise says why not.
pub fn keep_in_ring(change: &mut Change, library: &Library, level: &Level) -> Result<Option<&'static str>> {
    let Some(file) = level.reading.main_file().filter(|file| file.is_sound()) else {
        return Ok(Some("is not sound"));
    };
    if level.reading.facts.as_ref().is_some_and(|facts| facts.is_empty) {
        return Ok(Some("is an empty level"));
    }
    let owner = library.owner_of(level);
    let past = library.past_of(&owner)?;
    let is_shared = past.is_shared;
    // Each of a project's documents that a change replaces asks for this.
    if change.steps.iter().any(|step| matches!(step.action, Action::Autosave { .. })) {
        return Ok(None);
    }
    let Some(autosave) = library.store.autosave(&owner, level.kind(), &level.reading, past)? else {
        return Ok(Some("equals the newest autosave"));
    };
    let what = match level.kind().layout.autosave_holds() {
        Holds::LevelFile => file.name(),
        Holds::TextFiles | Holds::Folder => "its text files".into(),
    };
    change.step(format!("Copy {what} to its autosaves"), autosave);
    if is_shared {
        mark_new_autosave(change, library, move |snapshot| Event::Shared { level: owner.key(), snapshot });
    }
    Ok(None)
}

/// Has the ledger record something of the autosave that `change` takes, if it takes one.
pub fn mark_new_autosave(
    change: &mut Change,
    library: &Library,
    mark: impl Fn(String) -> Event + Send + Sync + 'static,
) {
    change.remarks.push(library.ledger().remark(move |taken| {
        let ids = taken.iter().map(|snapshot| text::file_name(snapshot).into_owned());
        ids.filter(|id| id.starts_with(ring_folders::PREFIX)).map(&mark).collect()
    }));
}

/// Writes a document in `format`, and proves that it reads back with the same values.
pub fn encoded(
    kind: &'static Kind,
    role: Role,
    format: Format,
    style: Style,
    content: Recipe<Arc<Content>>,
) -> Producer {
    let recipe = Arc::new(content);
    Producer::Make(Box::new(move || {
        let (content, recipe) = (recipe()?, recipe.clone());
        let bytes = content.to_bytes(format, style);
        let print_of = |content: &Content| content.encoded()?.fingerprint();
        let print = print_of(&content);
        // With a fingerprint to go by, a large level is not held twice.
        let kept = if print.is_some() { None } else { Some(content) };
        let check = move |written: &[u8]| {
            let again = read_back(kind, role, format, written)?;
            let has_its_print = print.is_some() && print_of(&again) == print;
            if !has_its_print && !again.same_as(&*kept.map_or_else(&*recipe, Ok)?) {
                return Err(Error::refused(format!("the new {} did not read back with the same values", role.name())));
            }
            Ok(())
        };
        Ok(Product { bytes, check: Box::new(check) })
    }))
}

/// Writes these very bytes, and proves that they read whole.
pub fn verbatim(kind: &'static Kind, role: Role, format: Format, bytes: Recipe<Arc<Vec<u8>>>) -> Producer {
    Producer::Make(Box::new(move || {
        let check = move |written: &[u8]| read_back(kind, role, format, written).map(drop);
        Ok(Product { bytes: Arc::unwrap_or_clone(bytes()?), check: Box::new(check) })
    }))
}

pub fn given(bytes: Vec<u8>) -> Recipe<Arc<Vec<u8>>> {
    let bytes = Arc::new(bytes);
    Box::new(move || Ok(bytes.clone()))
}

fn read_back(kind: &Kind, role: Role, format: Format, bytes: &[u8]) -> Result<Content> {
    let content = kind
        .read(role, format, bytes.into())
        .map_err(|fault| Error::refused(format!("the new {} did not read back: {fault}", role.name())))?;
    if role == Role::Level {
        verdicts::note(kind, look::Hash::of(bytes), kind.facts(&content).objects);
    }
    Ok(content)
}

/// A file's bytes, which must be those that were read before. A file that a password opened gives its clear ones.
pub fn bytes_of(file: &DocumentFile, role: Role) -> Result<Vec<u8>> {
    let bytes = file.bytes()?;
    if Some(look::Hash::of(&bytes)) != file.hash {
        return Err(changed_meanwhile(&file.path));
    }
    let Some(password) = &file.password else { return Ok(bytes) };
    match pgp::decrypt(&bytes, std::slice::from_ref(password), role.size_limit()).doing("decrypt", &file.path)? {
        Some((_, clear)) => Ok(clear),
        None => Err(changed_meanwhile(&file.path)),
    }
}

/// Metadata with `edits` made. In JSON, every other byte stays as it was.
pub fn edited_metadata(kind: &Kind, bytes: &[u8], edits: &[CardEdit]) -> Result<Vec<u8>> {
    let edit = |json| edits.iter().try_fold(json, |json: Vec<u8>, edit| kind.edit_card(&json, edit));
    Ok(rewritten(kind, Role::Metadata, bytes, edit)?.unwrap_or_else(|| bytes.to_vec()))
}

/// A document in its own format, after `edit` has had its JSON. `None` if that changed nothing.
pub fn rewritten(
    kind: &Kind,
    role: Role,
    bytes: &[u8],
    edit: impl FnOnce(Vec<u8>) -> std::result::Result<Vec<u8>, String>,
) -> Result<Option<Vec<u8>>> {
    let cannot = |cause: &str| Error::refused(format!("its {} cannot be rewritten: {cause}", role.name()));
    let read = |format, bytes: &[u8]| kind.read(role, format, bytes.into()).map_err(|fault| cannot(&fault.to_string()));
    let blob = if Format::of(bytes) == Some(Format::Blob) { Some(read(Format::Blob, bytes)?) } else { None };
    let old = blob.as_ref().map_or(bytes.into(), Content::json);
    let new = edit(old.to_vec()).map_err(|cause| cannot(&cause))?;
    if new == *old {
        return Ok(None);
    }
    let Some(blob) = &blob else { return Ok(Some(new)) };
    if let Some(obstacle) = blob.obstacle() {
        return Err(cannot(obstacle.as_str()));
    }
    Ok(Some(read(Format::Json, &new)?.to_bytes(Format::Blob, Style::Compact)))
}
