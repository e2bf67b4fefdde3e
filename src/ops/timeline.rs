//! A level's snapshots with what each holds, and what changed at each.

use std::sync::Arc;

use crate::codec::Content;
use crate::history::Snapshot;
use crate::kinds::{How, Kind, Role};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Holding {
    /// With how many parts were added, removed and changed since the sound snapshot before it.
    Level {
        objects: usize,
        delta: Option<[usize; 3]>,
    },
    /// Intact, but encrypted or beyond us.
    Sealed,
    Damaged,
    Unavailable,
    NoLevelFile,
}

impl Holding {
    pub fn describe(&self) -> String {
        match self {
            Self::Level { objects, .. } => crate::base::text::count(*objects, "object"),
            Self::Sealed => "sealed".into(),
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
        Some(signed.collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty()).unwrap_or_else(|| "=".into())
    }
}

const HOWS: [How; 3] = [How::Added, How::Removed, How::Changed];

/// Reads `snapshots` from the newest on, holding two at a time. `tell` gets each one's index and
/// holding, again once its delta is known, and says whether to go on.
pub fn read(kind: &'static dyn Kind, snapshots: &[Snapshot], mut tell: impl FnMut(usize, Holding) -> bool) {
    let mut newer: Option<(usize, usize, Arc<Content>)> = None;
    for (index, snapshot) in snapshots.iter().enumerate() {
        let file = snapshot.read(Role::Level, kind);
        let holding = match file.as_ref().map(|file| (file, &file.content)) {
            None => Holding::NoLevelFile,
            Some((file, None)) if file.is_sound() => Holding::Sealed,
            Some((file, None)) if file.is_damaged() => Holding::Damaged,
            Some((_, None)) => Holding::Unavailable,
            Some((_, Some(content))) => {
                let objects = kind.facts(content).objects;
                if let Some((index, objects, after)) = &newer {
                    let differences = kind.compare(Role::Level, content, after);
                    let delta = HOWS.map(|how| {
                        differences
                            .iter()
                            .filter(|difference| difference.change == how)
                            .map(|difference| difference.count)
                            .sum()
                    });
                    tell(*index, Holding::Level { objects: *objects, delta: Some(delta) });
                }
                newer = Some((index, objects, content.clone()));
                Holding::Level { objects, delta: None }
            }
        };
        if !tell(index, holding) {
            return;
        }
    }
}
