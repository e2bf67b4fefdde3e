//! A level's snapshots with what each holds, and what changed at each.

use std::sync::Arc;

use super::diff;
use crate::codec::Content;
use crate::history::Snapshot;
use crate::level::difference::How;
use crate::level::{Holds, Kind, Role};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Holding {
    /// With how many parts were added, removed and changed since the sound snapshot before it.
    Level {
        count: usize,
        noun: &'static str,
        delta: Option<[usize; 3]>,
    },
    /// Intact, but encrypted or beyond us.
    Unreadable,
    Damaged,
    Unavailable,
    NoLevelFile,
}

impl Holding {
    pub fn describe(&self) -> String {
        match self {
            Self::Level { count, noun, .. } => crate::base::text::count(*count, noun),
            Self::Unreadable => "sealed".into(),
            Self::Damaged => "damaged".into(),
            Self::Unavailable => "unavailable".into(),
            Self::NoLevelFile => "no level file".into(),
        }
    }

    /// "+12 -1 ~3", or "=" for no change.
    pub fn delta(&self) -> String {
        let Self::Level { delta: Some(counts), .. } = self else { return String::new() };
        let signed = HOWS
            .iter()
            .zip(counts)
            .filter(|(_, count)| **count > 0)
            .map(|(how, count)| format!("{}{count}", how.sign()));
        let signed: Vec<_> = signed.collect();
        if signed.is_empty() { "=".into() } else { signed.join(" ") }
    }
}

const HOWS: [How; 3] = [How::Added, How::Removed, How::Changed];

/// Reads `snapshots` from the newest on, holding two at a time. `tell` gets each one's index and
/// holding, again once its delta is known, and says whether to go on.
pub fn read(kind: &'static Kind, snapshots: &[Snapshot], mut tell: impl FnMut(usize, Holding) -> bool) {
    let mut newer: Option<(usize, State)> = None;
    for (index, snapshot) in snapshots.iter().enumerate() {
        let file = snapshot.main_file(kind);
        let state = file.as_ref().and_then(|file| file.content.clone()).and_then(|content| {
            match (&snapshot.only, kind.layout.autosave_holds()) {
                (None, Holds::TextFiles) => {
                    diff::project_files(kind, &snapshot.path, Holds::TextFiles).ok().map(State::Files)
                }
                (Some(key), _) if key.role != Role::Level => None,
                _ => Some(State::Level(content)),
            }
        });
        let holding = match (file, &state) {
            (_, Some(state)) => state.holding(kind, None),
            (None, _) => Holding::NoLevelFile,
            (Some(file), _) if file.content.is_some() => Holding::NoLevelFile,
            (Some(file), _) if file.is_sound() => Holding::Unreadable,
            (Some(file), _) if file.is_damaged() => Holding::Damaged,
            (Some(_), _) => Holding::Unavailable,
        };
        if let Some(before) = state {
            if let Some((index, after)) = &newer {
                tell(*index, after.holding(kind, Some(&before)));
            }
            newer = Some((index, before));
        }
        if !tell(index, holding) {
            return;
        }
    }
}

enum State {
    Level(Arc<Content>),
    /// A project's text files.
    Files(diff::Files),
}

impl State {
    fn holding(&self, kind: &Kind, before: Option<&Self>) -> Holding {
        let differences = match (before, self) {
            (Some(Self::Level(old)), Self::Level(new)) => Some(kind.compare(Role::Level, old, new)),
            (Some(Self::Files(old)), Self::Files(new)) => Some(diff::files(old, new)),
            _ => None,
        };
        let delta = differences
            .map(|all| HOWS.map(|how| diff::telling(&all).filter(|one| one.change == how).map(|one| one.count).sum()));
        match self {
            Self::Level(content) => Holding::Level { count: kind.facts(content).objects, noun: "object", delta },
            Self::Files(files) => Holding::Level { count: files.len(), noun: "text file", delta },
        }
    }
}
