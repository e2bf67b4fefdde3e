//! What to call a level, in a message and in a command that can be pasted.

use std::path::Path;

use crate::base::text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Called {
    /// From the folder of levels. JSON goes by this.
    pub folder: String,
    /// Its maker's name for it, with the folder only if another level has that name too.
    pub title: String,
    /// What finds it and no other, quoted for the shell.
    pub word: String,
}

/// Whether another level in the root answers to a level's name, or to its folder.
#[derive(Clone, Copy, Debug, Default)]
pub struct Namesakes {
    pub by_name: bool,
    pub by_folder: bool,
}

impl Called {
    pub fn of_folder(folder: &str) -> Self {
        Self::new("", folder, Namesakes::default())
    }

    pub fn new(name: &str, folder: &str, namesakes: Namesakes) -> Self {
        const LONGEST: usize = 60;
        // A map with no name but its file's goes by the file, ending and all.
        let name = if Path::new(folder).extension().is_some() && super::single::stem(folder.as_ref()) == name {
            ""
        } else {
            name
        };
        let shown = text::clip(name.trim(), LONGEST);
        let title = match namesakes.by_name {
            _ if shown.is_empty() || shown == folder => folder.to_owned(),
            true => format!("{shown} ({})", Self::short(folder)),
            false => shown.clone(),
        };
        // A slash would make it a path, and the shells of Windows disagree on these signs.
        let is_awkward = |letter| text::is_active(letter) || "/\\\"%$`".contains(letter);
        let word = if !name.is_empty() && shown == name && !namesakes.by_name && !name.contains(is_awkward) {
            text::level_word(name)
        } else if namesakes.by_folder {
            text::level_word(&format!("{folder}/"))
        } else {
            text::level_word(folder)
        };
        Self { folder: folder.to_owned(), title, word }
    }

    /// The start of an id is enough to tell two apart.
    pub fn short(folder: &str) -> &str {
        if uuid::Uuid::try_parse(folder).is_ok() { &folder[..8] } else { folder }
    }

    /// One of its files. With an empty one, the level as a whole.
    pub fn file(&self, file: &str) -> String {
        let folder = Path::new(&self.folder);
        let is_a_file = folder.extension().is_some();
        if file.is_empty() || (is_a_file && folder.ends_with(file)) {
            self.title.clone()
        } else if self.title != self.folder {
            format!("{}: {file}", self.title)
        } else if is_a_file && file.starts_with(&format!("{}/", super::single::stem(folder))) {
            // The companions of a level that is a file lie in a folder of its name.
            text::slashed(&folder.with_file_name(file))
        } else {
            format!("{}/{file}", self.folder)
        }
    }
}

impl std::fmt::Display for Called {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.title)
    }
}

impl AsRef<str> for Called {
    fn as_ref(&self) -> &str {
        &self.title
    }
}

impl serde::Serialize for Called {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.folder)
    }
}
