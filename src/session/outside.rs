//! `$EDITOR`: a document goes out as indented JSON, and comes back in its own format.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use crate::base::error::{Error, IoContext, Result};
use crate::base::platform;
use crate::base::position::Position;
use crate::codec::{Format, json};
use crate::disk::look::{self, Hash};
use crate::disk::{Change, drafts};
use crate::level::Role;
use crate::level::document::Key;
use crate::library::{Level, Library};
use crate::ops::Save;
use crate::ops::edit::draft::stem;
use crate::ops::edit::{Amendment, Opened};

/// A document that is out with the editor.
#[derive(Clone, Debug)]
pub struct OutsideEdit {
    opened: Arc<Opened>,
    pub path: PathBuf,
    /// Of the file as the editor was given it.
    original: Hash,
    /// It was indented for the editor only.
    is_compact: bool,
    fault: Option<Position>,
}

pub enum Returned {
    Unchanged,
    /// Why it cannot be saved. The edit stays open, at the fault.
    Faulty(String),
    Ready(Box<Save>),
}

impl OutsideEdit {
    /// Refuses before anyone is asked for a password.
    pub fn open(library: &Library, path: &Path, key: Key) -> Result<Arc<Opened>> {
        match library.listed(path) {
            level if level.is_protected() && key.role == Role::Level => Err(refusal_of_protected(&level)),
            _ => Opened::read(library, path, key),
        }
    }

    pub fn begin(root: &Path, opened: Arc<Opened>) -> Result<Self> {
        if let Some(reason) = &opened.locked {
            return Err(Error::refused(format!("{} cannot be changed: {reason}", opened.file_name())));
        }
        if opened.is_encrypted {
            return Err(refusal_of_protected(&opened.level));
        }
        let mut text = opened.json();
        // A file with lines of its own keeps them; one that does not parse goes out as it is.
        let is_compact = !text.trim_ascii().contains(&b'\n') && json::well_formed(&text).is_ok();
        if is_compact {
            text = json::indented(&text);
        }
        let fault = opened
            .fault
            .as_ref()
            .and_then(|_| opened.kind().read(opened.key.role, Format::Json, text[..].into()).err());
        let path = drafts::scratch(root, &stem(&opened.level, opened.key.role), &text)?;
        let fault = fault.and_then(|fault| fault.cause().position);
        Ok(Self { opened, path, original: Hash::of(&text), is_compact, fault })
    }

    /// The user's editor, at the fault where we know how to tell it. The path is an argument, never shell text.
    pub fn command(&self) -> Command {
        let named = |name| std::env::var(name).ok().filter(|editor| !editor.trim().is_empty());
        let editor = named("EDITOR").or_else(|| named("VISUAL")).unwrap_or_else(|| platform::DEFAULT_EDITOR.into());
        let first_word = match editor.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => editor.split_whitespace().next(),
        };
        let program = Path::new(first_word.unwrap_or_default()).file_stem().unwrap_or_default();
        let mut command = platform::shell_command(&editor);
        let placed = |Position { line, column }| format!("{}:{line}:{column}", self.path.display());
        match (program.to_str().unwrap_or_default(), self.fault) {
            ("vi" | "vim" | "nvim" | "emacs" | "micro" | "kak", Some(at)) => {
                command.arg(format!("+{}", at.line)).arg(&self.path)
            }
            ("nano", Some(at)) => command.arg(format!("+{},{}", at.line, at.column)).arg(&self.path),
            ("code" | "codium", Some(at)) => command.arg("--goto").arg(placed(at)),
            ("hx" | "subl" | "zed", Some(at)) => command.arg(placed(at)),
            _ => command.arg(&self.path),
        };
        command
    }

    /// Looks at what the editor left, given how it `ended`.
    pub fn take_back(&mut self, ended: std::io::Result<std::process::ExitStatus>) -> Result<Returned> {
        let text = look::read(&self.path, 4 * self.opened.key.role.size_limit()).doing("read", &self.path)?;
        let failure = match ended {
            Ok(status) if status.success() => None,
            Ok(status) => Some(format!("the editor ended with {status}")),
            Err(error) => Some(format!("the editor did not start: {error}")),
        };
        if Hash::of(&text) == self.original {
            drafts::discard(&self.path)?;
            let refusal =
                |failure| Error::refused(format!("{failure}, and nothing was changed. Check the EDITOR variable"));
            return match failure {
                Some(failure) => Err(refusal(failure)),
                None => Ok(Returned::Unchanged),
            };
        }
        let save = |json| Save {
            scratch: Some(self.path.clone()),
            ..Save::new(self.opened.clone(), Amendment::Whole(Arc::new(json)))
        };
        let level = &self.opened.level;
        if let Err(error) = save(text.clone()).result(level, &mut Change::new(&level.path, "")) {
            self.fault = error.position();
            return Ok(Returned::Faulty(error.to_string()));
        }
        if let Some(failure) = failure {
            self.fault = None;
            return Ok(Returned::Faulty(failure));
        }
        if !self.is_compact {
            return Ok(Returned::Ready(Box::new(save(text))));
        }
        let old = &self.opened.bytes[..];
        let mut compact = old[..old.len() - json::without_bom(old).len()].to_vec();
        json::minify(json::without_bom(&text), &mut compact);
        if self.opened.format == Format::Json {
            compact.extend(&old[old.trim_ascii_end().len()..]);
        }
        Ok(Returned::Ready(Box::new(save(compact))))
    }

    pub fn where_it_is(&self) -> String {
        format!("Your edit is kept in {}", self.path.display())
    }
}

fn refusal_of_protected(level: &Level) -> Error {
    let folder = level.title();
    Error::refused(format!(
        "{folder} is protected, and an outside editor needs a clear file. Use the browser's raw data, or unprotect it"
    ))
}
