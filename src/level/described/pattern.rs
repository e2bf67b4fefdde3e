//! A glob for paths in a level. Letter case counts for nothing, as on the systems where the games run.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobMatcher};

use crate::base::names;
use crate::base::text;
use crate::disk::STATE_FOLDER;

/// At a pattern's start, it stands for the name of a level that is one file, without its ending.
const NAME: &str = "{name}";
const WILDCARDS: [char; 6] = ['*', '?', '[', ']', '{', '}'];
/// How far `**` is followed when files are looked for.
const DEEPEST: usize = 8;

#[derive(Debug, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern {
    spelled: String,
    /// In lower case, with `*` for the level's name.
    glob: Glob,
    /// Compiling takes longer than listing many a root, and most patterns never need it.
    matcher: OnceLock<GlobMatcher>,
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(spelled: String) -> Result<Self, String> {
        let spelled = spelled.trim_start_matches("./").to_owned();
        if spelled.starts_with(['/', '~'])
            || spelled.contains(':')
            || spelled.split(['/', '\\']).any(|part| part == "..")
        {
            return Err(format!("\"{spelled}\" leads outside the level. Give a path from the level's own folder"));
        }
        let spelled = spelled.trim_end_matches('/').to_owned();
        if spelled.contains('\\') {
            return Err("write / between folders, on every system".into());
        }
        if spelled.split('/').any(|part| matches!(part, "" | ".") || part.eq_ignore_ascii_case(STATE_FOLDER)) {
            return Err(format!("\"{spelled}\" names no file of a level"));
        }
        if spelled.rfind(NAME).is_some_and(|at| at > 0) {
            return Err(format!("{NAME} can only stand at the start"));
        }
        let lower = spelled.replace(&format!("{NAME}*"), "*").replace(NAME, "*").to_lowercase();
        let glob = GlobBuilder::new(&lower).literal_separator(true).backslash_escape(false).build();
        let glob = glob.map_err(|error| format!("\"{spelled}\" is no glob: {}", error.kind()))?;
        Ok(Self { spelled, glob, matcher: OnceLock::new() })
    }
}

impl Pattern {
    pub fn as_str(&self) -> &str {
        &self.spelled
    }

    /// The one path that it stands for, if it has no wildcard.
    pub fn literal(&self) -> Option<&str> {
        if self.spelled.contains(WILDCARDS) { None } else { Some(&self.spelled) }
    }

    pub fn follows_the_name(&self) -> bool {
        self.spelled.starts_with(NAME)
    }

    /// What all its matches end in, in lower case.
    fn tail(&self) -> &str {
        self.glob.glob().rsplit(WILDCARDS).next().unwrap_or_default()
    }

    /// The ending that all its matches have, in lower case and without the dot.
    pub fn ending(&self) -> Option<&str> {
        let (_, ending) = self.tail().rsplit_once('.')?;
        if ending.is_empty() || ending.contains('/') { None } else { Some(ending) }
    }

    /// How many names its matches have. `None`: any number.
    pub fn depth(&self) -> Option<usize> {
        if self.spelled.contains("**") { None } else { Some(self.spelled.split('/').count()) }
    }

    /// Whatever the level is called.
    pub fn matches(&self, path: &Path) -> bool {
        let path = text::slashed(path).to_lowercase();
        let tail = self.tail();
        match self.glob.glob().strip_suffix(tail) {
            _ if !path.ends_with(tail) => false,
            Some("") => path == tail,
            Some("*") => !path[..path.len() - tail.len()].contains('/'),
            _ => self.matcher.get_or_init(|| self.glob.compile_matcher()).is_match(path),
        }
    }

    /// What all its matches start with, for the level called `name`, in lower case.
    fn head(&self, name: &str) -> String {
        let (name, rest) = self.spelled.strip_prefix(NAME).map_or(("", &*self.spelled), |rest| (name, rest));
        format!("{name}{}", rest.split(WILDCARDS).next().unwrap_or_default()).to_lowercase()
    }

    pub fn matches_for(&self, name: &str, path: &Path) -> bool {
        self.matches(path) && text::slashed(path).to_lowercase().starts_with(&self.head(name))
    }

    /// The files and folders in `top` that match for the level called `name`, in order.
    pub fn find_in(&self, top: &Path, name: &str) -> Vec<PathBuf> {
        let head = self.head(name);
        let within = |entry: &walkdir::DirEntry| entry.path().strip_prefix(top).unwrap_or(entry.path()).to_owned();
        let may_lead_there = |entry: &walkdir::DirEntry| {
            let path = text::slashed(&within(entry)).to_lowercase();
            let is_hidden = names::is_hidden(entry.file_name());
            head == path || head.starts_with(&format!("{path}/")) || (path.starts_with(&head) && !is_hidden)
        };
        let walk = walkdir::WalkDir::new(top).min_depth(1).max_depth(self.depth().unwrap_or(DEEPEST));
        let found = walk.sort_by_file_name().into_iter().filter_entry(may_lead_there).flatten();
        found.map(|entry| within(&entry)).filter(|path| self.matches_for(name, path)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(text: &str) -> Result<Pattern, String> {
        text.to_owned().try_into()
    }

    #[test]
    fn a_star_stays_in_its_folder_and_case_counts_for_nothing() {
        for (glob, path, fits) in [
            ("Info.dat", "INFO.DAT", true),
            ("Info.dat", "BPMInfo.dat", false),
            ("*.lvl", "Étoile.LVL", true),
            ("*.lvl", "old/a.lvl", false),
            ("rooms/*.json", "Rooms/a.json", true),
            ("**/*.json", "a/b/c.json", true),
            ("*.{lvl,map}", "a.map", true),
            ("chart-*.json", "chart.json", false),
        ] {
            assert_eq!(pattern(glob).unwrap().matches(path.as_ref()), fits, "{glob} {path}");
        }
        let beside = pattern("{name}/*.room").unwrap();
        assert!(beside.matches_for("Cave", "cave/a.room".as_ref()));
        assert!(!beside.matches_for("Cave", "Cave 2/a.room".as_ref()));
    }

    #[test]
    fn no_pattern_leads_outside() {
        for glob in ["../a.json", "/etc/*", "a/../../b", "C:/a", "..\\a", "~/a", ".levelkeep/*", "", "a//b", "[a"] {
            assert!(pattern(glob).is_err(), "{glob}");
        }
    }
}
