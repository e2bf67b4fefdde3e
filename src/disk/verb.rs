//! The command that makes a change.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The journal stores these names, and `log --json` gives them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Accept,
    Autosave,
    Backup,
    Convert,
    Copy,
    Delete,
    Edit,
    Export,
    Git,
    Import,
    Label,
    Merge,
    New,
    Protect,
    Prune,
    Purge,
    Redo,
    Rename,
    Repair,
    Restore,
    Service,
    Tidy,
    Undo,
    Unprotect,
    /// One game's own command, or a later levelkeep's.
    #[serde(untagged)]
    Other(String),
}

impl fmt::Display for Verb {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Other(name) => f.pad(name),
            known => f.pad(&format!("{known:?}").to_lowercase()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verb_is_stored_as_it_is_shown_even_if_it_is_unknown() {
        for (verb, name) in [(Verb::Rename, "rename"), (Verb::Other("teleport".into()), "teleport")] {
            assert_eq!(verb.to_string(), name);
            assert_eq!(serde_json::to_value(&verb).unwrap(), name);
            assert_eq!(serde_json::from_value::<Verb>(name.into()).unwrap(), verb);
        }
    }
}
