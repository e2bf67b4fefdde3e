//! What is worth offering for some levels, and what each offer starts from. A planner still refuses what it must.

use clap::ValueEnum;

use crate::base::names;
use crate::codec::Format;
use crate::codec::archive::Form;
use crate::disk::own_notes;
use crate::games::next_run::mods;
use crate::level::{Code, Remedy, Role};
use crate::library::{Level, Root};
use crate::ops::Keep;

/// Something to do with levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Accept,
    Autosave,
    Backup,
    Collect,
    Publish,
    RenamePart,
    Conflicts,
    Convert,
    Copy,
    Delete,
    Draw,
    EditDetails,
    Export,
    Fork,
    Merge,
    Open(Role),
    Protect,
    Prune,
    Rename,
    Repair,
    Resources,
    Show,
    Tidy,
    Timeline,
    Unlock,
    Unprotect,
    Verify,
}

impl Operation {
    pub fn takes_one_level(self) -> bool {
        matches!(
            self,
            Self::Copy
                | Self::Draw
                | Self::Fork
                | Self::Open(_)
                | Self::Publish
                | Self::RenamePart
                | Self::Rename
                | Self::Resources
                | Self::Show
                | Self::Timeline
        )
    }

    pub fn suits(self, levels: &[&Level]) -> bool {
        if self.takes_one_level() && levels.len() != 1 {
            return false;
        }
        levels.iter().any(|level| self.suits_one(level))
    }

    fn suits_one(self, level: &Level) -> bool {
        let layout = &level.kind().layout;
        let is_writable = level.read_only.is_none();
        match self {
            Self::Accept => level.finding(Code::LevelShrank).is_some(),
            Self::Conflicts | Self::Fork => mods::is_mod(level),
            Self::Collect => is_writable && level.kind().sharing.is_some(),
            Self::Publish => level.kind().publishing.is_some(),
            Self::RenamePart => is_writable && level.kind().renaming.is_some(),
            Self::Convert => is_writable && layout.has_two_formats(),
            Self::Delete | Self::Merge => is_writable,
            Self::Draw => level.kind().drawing.is_some(),
            Self::EditDetails => is_writable && layout.has(Role::Metadata) && !level.kind().details().is_empty(),
            Self::Open(role) => role != Role::Metadata || layout.has(role),
            Self::Protect => is_writable && layout.can_be_encrypted() && !level.is_protected(),
            Self::Repair => level.can_be_repaired(),
            Self::Resources => layout.has(Role::Level) && layout.has_media(),
            Self::Tidy => is_writable && layout.why_nothing_is_unused().is_none(),
            Self::Unlock | Self::Unprotect => level.is_protected(),
            Self::Autosave
            | Self::Backup
            | Self::Copy
            | Self::Export
            | Self::Prune
            | Self::Rename
            | Self::Show
            | Self::Timeline
            | Self::Verify => true,
        }
    }
}

/// Whether it has a conflict copy or conflict markers, and so something to merge with no other named.
pub fn has_two_sides(level: &Level) -> bool {
    level.findings.iter().any(|finding| matches!(finding.remedy, Remedy::MergeCopy(_) | Remedy::MergeSides))
}

/// Ways to prune, the most careful first, each with what it keeps beside the newest.
pub const KEEPS: [(Keep, &str); 3] = [
    (Keep { last: 10, daily: 7, weekly: 4, monthly: 12 }, "and one of each of 7 days, 4 weeks and 12 months"),
    (Keep { last: 5, daily: 0, weekly: 0, monthly: 0 }, ""),
    (Keep { last: 1, daily: 0, weekly: 0, monthly: 0 }, ""),
];

/// The format that most of them are not in.
pub fn other_format(levels: &[&Level]) -> Format {
    let blobs = levels.iter().filter(|level| level.format(Role::Level) == Some(Format::Blob)).count();
    let usual = if blobs * 2 > levels.len() { Format::Blob } else { Format::Json };
    usual.other()
}

/// The forms that all of them can take, the likely ones first.
pub fn export_forms(levels: &[&Level]) -> Vec<Form> {
    let mut forms = Form::value_variants().to_vec();
    forms.retain(|form| levels.iter().all(|level| level.kind().can_be_exported_as(*form)));
    let are_maps = levels.iter().all(|level| level.usual_form().is_for_maps());
    forms.sort_by_key(|form| form.is_for_maps() != are_maps);
    forms
}

pub fn folder_for_fork(level: &Level) -> String {
    format!("{}-fork", names::to_file_name(&level.name()))
}

/// The document to open for someone who `asked` for this one. `None`: there are many, and the user has to pick.
pub fn role_to_open(level: &Level, asked: Role) -> Option<Role> {
    if asked == Role::Level && (level.kind().layout.has(Role::Data) || level.reading.companions().next().is_some()) {
        return None;
    }
    // With the metadata broken and the level file not, the metadata is what the user has come for.
    let has = |code| level.finding(code).is_some();
    Some(if has(Code::MetadataUnreadable) && !has(Code::LevelUnreadable) { Role::Metadata } else { asked })
}

/// Whether to tell the user of a watcher at login. It is true once for each root.
pub fn take_offer_of_service(root: &Root) -> bool {
    let Some(mark) = root.login().filter(|login| !login.is_installed()).and_then(|login| login.offer_mark()) else {
        return false;
    };
    !mark.exists() && own_notes::replace(&mark, &[]).is_ok()
}
