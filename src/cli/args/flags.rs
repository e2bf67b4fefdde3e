//! The flags of the commands that have many.

use std::ffi::OsString;
use std::path::PathBuf;

use chrono::TimeDelta;
use clap::{ArgGroup, Args};

use super::Elsewhere;
use crate::kinds;
use crate::level::Role;
use crate::level::document::Key;
use crate::level::parts::Prefer;
use crate::ops::restore::Only;
use crate::session::selection::Selection;

#[derive(Args)]
pub struct MergeArgs {
    pub level: OsString,
    /// A level, a folder, an archive, a snapshot or one document [default: its conflict copy or conflict markers]
    pub other: Option<OsString>,
    /// What both started from, or `none` [default: what was exported, or else the closest in its history]
    #[arg(long, value_name = "SNAPSHOT-OR-FILE")]
    pub base: Option<OsString>,
    /// Which side wins where both changed the same value
    #[arg(long, value_name = "SIDE")]
    pub prefer: Option<Prefer>,
}

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    pub selection: Selection,
    /// Exit with 1 on warnings too
    #[arg(long)]
    pub strict: bool,
    /// Also say whether each level is ready to publish there, or whether Gravewright's importer takes each VTT map
    #[arg(long = "for", value_name = "TARGET", value_parser = ["workshop", "standard", "strict", "gravewright"])]
    pub target: Option<String>,
}

#[derive(Args)]
pub struct HistoryArgs {
    pub level: Option<OsString>,
    /// List every version, instead of the sittings
    #[arg(long)]
    pub each: bool,
    /// List the levels that survive only as snapshots
    #[arg(long)]
    pub deleted: bool,
    #[command(flatten)]
    pub elsewhere: Elsewhere,
}

#[derive(Args)]
pub struct WatchArgs {
    /// The least time between two autosaves of a level. A backup follows twice this after its last change [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub interval: Option<TimeDelta>,
    /// Write to .levelkeep/watch.log instead of the terminal, and wait for a root that is not there yet
    #[arg(long)]
    pub log: bool,
    /// In place of LEVELKEEP_CONFIG, which a login does not have
    #[arg(long, hide = true, value_name = "FILE")]
    pub settings: Option<PathBuf>,
    /// Run this, watch until it ends, and exit with its code
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,
}

#[derive(Args)]
pub struct TransferArgs {
    pub level: OsString,
    /// Its guid, the start of that, or its name
    pub id: String,
    /// Where that id is there with other content, bring it under a new id instead of keeping what is there
    #[arg(long)]
    pub as_copy: bool,
}

fn document(text: &str) -> Result<Key, String> {
    match <Role as clap::ValueEnum>::from_str(text, false) {
        Ok(role) => Ok(role.into()),
        Err(_) if kinds::kind_of_metadata(text.as_ref()).is_some() => Ok(Role::Metadata.into()),
        Err(_) if text.contains('.') => Ok(Key::data(text)),
        Err(_) => Err("give level, metadata, or the path of a document in the level".into()),
    }
}

fn assignment(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("give FIELD=VALUE; --fields lists the fields")?;
    Ok((key.trim().to_owned(), value.to_owned()))
}

pub fn seconds(text: &str) -> Result<TimeDelta, String> {
    interval(text.parse().unwrap_or(f64::NAN))
}

pub fn interval(seconds: f64) -> Result<TimeDelta, String> {
    if !(0.0..=1e6).contains(&seconds) {
        return Err("give 0 to 1000000 seconds".into());
    }
    Ok(TimeDelta::milliseconds((seconds * 1e3) as i64))
}

#[derive(Args)]
#[command(group = ArgGroup::new("details").multiple(true))]
pub struct EditArgs {
    #[command(flatten)]
    pub selection: Selection,
    /// Of a name with translations, only the language shown changes
    #[arg(long, group = "details", value_name = "TEXT")]
    pub name: Option<String>,
    #[arg(long, group = "details", value_name = "TEXT")]
    pub description: Option<String>,
    /// The level's own version, such as 1.1
    #[arg(long, group = "details", value_name = "TEXT")]
    pub level_version: Option<String>,
    #[arg(long, group = "details", value_name = "TAG")]
    pub add_tag: Vec<String>,
    #[arg(long, group = "details", value_name = "TAG")]
    pub remove_tag: Vec<String>,
    #[arg(long, group = "details", value_name = "AUTHOR")]
    pub add_author: Vec<String>,
    #[arg(long, group = "details", value_name = "AUTHOR")]
    pub remove_author: Vec<String>,
    /// A PNG or JPEG picture to copy in
    #[arg(long, group = "details", value_name = "FILE")]
    pub cover: Option<PathBuf>,
    /// A mod's place in the load order; the higher wins
    #[arg(long, group = "details", value_name = "N", allow_negative_numbers = true)]
    pub order: Option<i64>,
    /// Set a credit, a licence or a project's setting, as in song.ogg.licence="CC BY 4.0". May be repeated
    #[arg(long, group = "details", value_name = "FIELD=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    /// List the fields that --set takes, with their values
    #[arg(long, conflicts_with_all = ["details", "editor"])]
    pub fields: bool,
    /// Open `level`, `metadata` or a project's file in $EDITOR, as indented JSON
    #[arg(long, value_name = "DOCUMENT", value_parser = document, conflicts_with = "details", required_unless_present_any = ["details", "fields"])]
    pub editor: Option<Key>,
}

#[derive(Args)]
pub struct BackupArgs {
    #[command(flatten)]
    pub selection: Selection,
    /// Add this to the backup's name; `prune` keeps labelled backups
    #[arg(long, value_name = "TEXT")]
    pub label: Option<String>,
    /// Write under this folder, such as one on another disk
    #[arg(long, value_name = "DIR")]
    pub to: Option<PathBuf>,
    /// Write in the root, whatever the settings file says
    #[arg(long, conflicts_with = "to")]
    pub here: bool,
    /// Copy all media instead of linking to the previous backup's
    #[arg(long)]
    pub full: bool,
    /// Skip a level that equals its newest backup
    #[arg(long)]
    pub if_changed: bool,
}

#[derive(Args)]
pub struct RestoreArgs {
    pub level: Option<OsString>,
    /// An id, a label, `latest`, a time or a path [default: the newest sound one that differs]
    pub snapshot: Option<OsString>,
    /// Every level; with --from, those that are only there too
    #[arg(long, conflicts_with_all = ["level", "filter"])]
    pub all: bool,
    /// The levels that match, as in `list`
    #[arg(long, conflicts_with = "level", allow_hyphen_values = true)]
    pub filter: Option<String>,
    /// Bring back the deleted level of this name, beside the one that has the name now
    #[arg(long, requires = "level")]
    pub deleted: bool,
    /// Make a new level of it, and leave this one as it is
    #[arg(long, conflicts_with_all = ["all", "filter"])]
    pub as_copy: bool,
    /// Only this, and keep today's work: object:ID, name:GLOB, time:FROM-TO, file:PATH or removed
    #[arg(long, value_name = "WHAT", value_parser = Only::parse, requires = "snapshot", conflicts_with_all = ["as_copy", "deleted"])]
    pub only: Vec<Only>,
    #[command(flatten)]
    pub elsewhere: Elsewhere,
}

#[derive(Args)]
#[command(group = ArgGroup::new("keep").required(true).multiple(true))]
pub struct PruneArgs {
    #[command(flatten)]
    pub selection: Selection,
    /// Keep the newest N backups
    #[arg(long, group = "keep", value_name = "N")]
    pub keep_last: Option<usize>,
    /// Keep the newest backup of each of the last N days that have one
    #[arg(long, group = "keep", value_name = "N")]
    pub keep_daily: Option<usize>,
    /// Likewise for weeks
    #[arg(long, group = "keep", value_name = "N")]
    pub keep_weekly: Option<usize>,
    /// Likewise for months
    #[arg(long, group = "keep", value_name = "N")]
    pub keep_monthly: Option<usize>,
    /// Remove labelled backups too
    #[arg(long)]
    pub labelled: bool,
    #[command(flatten)]
    pub elsewhere: Elsewhere,
}
