//! The command line. Its names are a public contract: add to them, never rename.

use std::ffi::OsString;
use std::path::PathBuf;

use chrono::TimeDelta;
use clap::{ArgGroup, Args, ColorChoice, Parser, Subcommand};

use crate::codec::Format;
use crate::codec::archive::Form;
use crate::codec::json::mend::encoding::{self, Encoding};
use crate::kinds;
use crate::level::Role;
use crate::level::document::Key;
use crate::level::parts::Prefer;
use crate::library::Sort;
use crate::ops::restore::Only;
use crate::ops::{Import, Service, Source};
use crate::session::selection::Selection;

use crate::games::next_run::Towards;
use crate::level::MapPart;

/// Browse, repair, convert, autosave and back up game levels
#[derive(Parser)]
#[command(
    name = "levelkeep",
    version,
    subcommand_precedence_over_arg = true,
    after_help = "With no command, levelkeep opens the browser. To try it on sample levels: levelkeep demo\n\
                  LEVEL is a folder's name, a path, an id or its start, or a level's name."
)]
pub struct Cli {
    /// The folder to browse (a game folder, a folder of levels, or one level), or an archive to import
    pub path: Option<PathBuf>,
    /// More archives, as when several are dropped on the program
    #[arg(hide = true)]
    pub more: Vec<PathBuf>,
    #[command(flatten)]
    pub globals: Globals,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Global options")]
pub struct Globals {
    /// The folder to work in [default: LEVELKEEP_ROOT, the current folder, the settings file's, or the game's]
    #[arg(short = 'C', long, global = true, value_name = "PATH")]
    pub root: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long, global = true)]
    pub json: bool,
    /// Carry out the plan without asking
    #[arg(short, long, global = true)]
    pub yes: bool,
    /// Print the plan and change nothing
    #[arg(short = 'n', long, global = true)]
    pub dry_run: bool,
    /// List every level and step of a large plan
    #[arg(short, long, global = true)]
    pub verbose: bool,
    /// Print only problems
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub quiet: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// Take the password from this file's first line, instead of asking
    #[arg(long, global = true, value_name = "FILE")]
    pub password_file: Option<PathBuf>,
    /// You are the author of the published mods here, so they may be changed in place
    #[arg(long, global = true)]
    pub mine: bool,
}

#[derive(Args)]
pub struct Elsewhere {
    /// Read the backups that `backup --to DIR` wrote
    #[arg(long, value_name = "DIR")]
    pub from: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Open the browser on a copy of the sample levels
    Demo {
        /// A new or empty folder for the copy [default: a temporary one]
        dir: Option<PathBuf>,
    },
    /// List the levels, reading only their metadata
    List {
        /// Words, "a phrase", -not, this|that, and tag: author: kind: in: is: size:>10mb changed:<1d length: objects:
        #[arg(value_name = "FILTER")]
        words: Vec<String>,
        #[arg(long, hide = true, allow_hyphen_values = true)]
        filter: Vec<String>,
        /// [default: the best match first, then by name]
        #[arg(long)]
        sort: Option<Sort>,
    },
    /// Show all about one level
    Show { level: Option<OsString> },
    /// Read levels whole and report what is wrong
    Check(CheckArgs),
    /// Put broken levels right from the best source
    Repair {
        #[command(flatten)]
        selection: Selection,
        /// Take this source instead of the best
        #[arg(long, value_name = "SOURCE")]
        using: Option<Source>,
        /// Read text that is not UTF-8 as this, such as windows-1250 or shift_jis
        #[arg(long, value_name = "NAME", value_parser = encoding::named)]
        encoding: Option<&'static Encoding>,
    },
    /// Switch levels between JSON and blob
    Convert {
        #[command(flatten)]
        selection: Selection,
        /// The format to switch to
        #[arg(long, value_name = "FORMAT")]
        to: Format,
        /// Switch one of the two documents
        #[arg(long, value_name = "DOCUMENT")]
        only: Option<Role>,
        /// Indent the JSON
        #[arg(long)]
        pretty: bool,
    },
    /// Keep a version of levels, and copy their level files into their autosave rings
    Autosave {
        #[command(flatten)]
        selection: Selection,
    },
    /// Say that levels which have shrunk are meant to be that small
    Accept {
        #[command(flatten)]
        selection: Selection,
    },
    /// Make dated copies of whole levels
    Backup(BackupArgs),
    /// List a level's versions, autosaves and backups, newest first
    History(HistoryArgs),
    /// Bring back a snapshot, or a deleted level
    Restore(RestoreArgs),
    /// Give a version a name, by which it is found and kept for good
    Label {
        level: OsString,
        /// An id, a label, `latest` or a time
        snapshot: OsString,
        /// An empty one takes the label off
        text: String,
    },
    /// Compare a level with a snapshot, or two snapshots
    Diff {
        level: Option<OsString>,
        /// An id, a label, `latest`, a time or a path [default: the newest]
        #[arg(value_name = "SNAPSHOT", num_args = 0..=2)]
        snapshots: Vec<OsString>,
        /// Show the values themselves too
        #[arg(long)]
        raw: bool,
        #[command(flatten)]
        elsewhere: Elsewhere,
    },
    /// Bring another copy's changes into a level, beside its own
    Merge(MergeArgs),
    /// Find levels that are the same, or nearly so
    Duplicates,
    /// Have git diff and merge levels through levelkeep
    #[command(subcommand)]
    Git(GitCommand),
    /// Read every snapshot back and name each bad file
    Verify {
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        elsewhere: Elsewhere,
    },
    /// Remove old backups for good
    Prune(PruneArgs),
    /// Free for good what deleted levels and tidied files still hold
    #[command(group = ArgGroup::new("what").required(true).multiple(true))]
    Purge {
        /// The backups, autosaves and versions of deleted levels
        #[arg(long, group = "what")]
        deleted: bool,
        /// The files that `tidy` removed, from backups and the undo journal
        #[arg(long, group = "what")]
        tidied: bool,
    },
    /// List the changes that levelkeep made, newest first
    Log { level: Option<OsString> },
    /// Take back the newest change; run it again to go further back
    Undo {
        /// Take back this level's newest change
        level: Option<OsString>,
    },
    /// Take back an undo
    Redo {
        /// Take back this level's newest undo
        level: Option<OsString>,
    },
    /// Mark levels as favourites, which `is:starred` finds
    Star {
        #[command(flatten)]
        selection: Selection,
        /// Take the star off
        #[arg(long)]
        remove: bool,
    },
    /// Keep every save, and back up each level that has gone quiet, until Ctrl-C
    Watch(WatchArgs),
    /// Have a watcher start at login, or no longer
    #[command(subcommand)]
    Service(Service),
    /// Say whether the levels are safe
    Status,
    /// Change details, or open a document in $EDITOR
    Edit(EditArgs),
    /// Create an empty level
    New {
        name: String,
        /// [default: the kind that the root mostly holds]
        #[arg(long, value_parser = kinds::BUILT_IN.map(|kind| kind.name))]
        kind: Option<String>,
    },
    /// Rename a level's folder, and take its backups along
    Rename {
        level: OsString,
        #[arg(value_name = "NEW")]
        folder: String,
        /// Rename this sprite, object, room, tileset or sound of a Brasa project instead, and every reference to it
        #[arg(long, value_name = "TYPE:NAME")]
        part: Option<String>,
    },
    /// Copy in each file that levels name outside their folders, so that they play on any computer
    Collect {
        #[command(flatten)]
        selection: Selection,
    },
    /// Back levels up, then remove the files that they do not use
    Tidy {
        #[command(flatten)]
        selection: Selection,
    },
    /// Copy a level, with a new id
    Copy {
        level: Option<OsString>,
        /// The copy's name
        name: Option<String>,
        /// Copy it into another root [default for a read-only one: the game's folder]
        #[arg(long, value_name = "ROOT")]
        to: Option<PathBuf>,
    },
    /// Move levels to a backup labelled `deleted`
    Delete {
        #[command(flatten)]
        selection: Selection,
    },
    /// Bring in archives, folders and maps, or make a VTT map from a picture
    Import {
        #[arg(value_name = "FILE|FOLDER", required = true)]
        sources: Vec<PathBuf>,
        /// A picture's columns and rows
        #[arg(long, value_name = "WxH", value_parser = Import::parse_cells)]
        cells: Option<[u32; 2]>,
        /// Scale the picture to this many pixels a cell
        #[arg(long, value_name = "PIXELS", requires = "cells", value_parser = clap::value_parser!(u32).range(1..=10_000))]
        cell_size: Option<u32>,
        /// Put each in the place of the level that has its id, unless that has changed here too
        #[arg(long, conflicts_with = "cells")]
        update: bool,
        /// Even if it has; a backup keeps those changes
        #[arg(long, requires = "update")]
        replace: bool,
        /// Of the levels in it, only this one: its name, folder or id. May be repeated
        #[arg(long, value_name = "LEVEL")]
        only: Vec<String>,
    },
    /// Pack what levels use, for sharing
    Export {
        #[command(flatten)]
        selection: Selection,
        /// [default: the one that --out ends in, else zip, or a map's own file]
        #[arg(long = "as", value_name = "FORM")]
        form: Option<Form>,
        /// The result itself, or an existing folder for it [default: the current folder]
        #[arg(long, value_name = "PATH")]
        out: Option<PathBuf>,
        /// Leave these out of a VTT map. A png without all three is the map's own picture
        #[arg(long, value_name = "PARTS", value_delimiter = ',', ignore_case = true)]
        without: Vec<MapPart>,
    },
    /// Encrypt level files with a password
    Protect {
        #[command(flatten)]
        selection: Selection,
    },
    /// Decrypt protected level files for good
    Unprotect {
        #[command(flatten)]
        selection: Selection,
    },
    /// List the device's themes, effects, shapes and prefabs, or copy one out of or into a level
    #[command(subcommand)]
    Resources(ResourcesCommand),
    /// List, check, back up, export and import the device's collections
    #[command(subcommand)]
    Collections(CollectionsCommand),
    /// Show where Next Run mods disagree, order or merge them, or fork one
    #[command(subcommand)]
    Mods(ModsCommand),
    /// List the kinds of level, or describe another game's
    #[command(subcommand)]
    Kinds(KindsCommand),
    /// List the games' folders of levels on this computer, and those that were opened before
    Roots,
    /// Print a document, JSON or blob, as indented JSON
    Cat {
        #[arg(value_name = "LEVEL|FILE")]
        what: Option<OsString>,
        /// The level's metadata instead of its level file
        #[arg(long)]
        metadata: bool,
        /// As it was then: an id, a label, `latest` or a time
        #[arg(long, value_name = "SNAPSHOT")]
        at: Option<OsString>,
    },
    /// Print the script that makes a shell complete levelkeep's commands
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

#[derive(Subcommand)]
pub enum KindsCommand {
    /// List each kind, and where it comes from
    List,
    /// Look at one level of a game, and print a first description of its kind
    New {
        /// The level's folder, or its file
        folder: PathBuf,
        /// Add it to levelkeep.toml in the root [default: the folder that the level lies in]
        #[arg(long)]
        save: bool,
    },
}

#[derive(Subcommand)]
pub enum ResourcesCommand {
    /// List the libraries and collections, and flag files that do not load
    List {
        /// List this level's own instead
        level: Option<OsString>,
    },
    /// Copy one from a level into the library, with all that it names
    Export(TransferArgs),
    /// Copy one, or a whole collection, into a level, with all that it names
    Import(TransferArgs),
}

#[derive(Subcommand)]
pub enum CollectionsCommand {
    /// List them, with what each holds
    List,
    /// Report what is wrong with one, or with all
    Check {
        collection: Option<String>,
        /// Exit with 1 on warnings too
        #[arg(long)]
        strict: bool,
    },
    /// Back them up, together with the rest of the libraries
    Backup,
    /// Pack one for sharing
    Export {
        /// Its name or its id
        collection: String,
        /// zip, tar.gz or folder [default: the one that --out ends in, else zip]
        #[arg(long = "as", value_name = "FORM", hide_possible_values = true)]
        form: Option<Form>,
        /// The result itself, or an existing folder for it
        #[arg(long, value_name = "PATH", default_value = ".")]
        out: PathBuf,
    },
    /// Bring in those in an archive, a folder or a profile
    Import {
        #[arg(value_name = "FILE|FOLDER", required = true)]
        sources: Vec<PathBuf>,
    },
}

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

/// All but `setup` are for git to run.
#[derive(Subcommand)]
pub enum GitCommand {
    /// Register the diff and merge drivers in the enclosing repository, and ignore levelkeep's own folders
    Setup,
    #[command(hide = true)]
    Diff { path: PathBuf, sides: Vec<OsString> },
    #[command(hide = true)]
    Text { file: PathBuf },
    #[command(hide = true)]
    Merge { base: PathBuf, ours: PathBuf, theirs: PathBuf, path: PathBuf },
}

#[derive(Subcommand)]
pub enum ModsCommand {
    /// List each field or file that two mods set differently, and which wins
    Conflicts,
    /// Show each field of an entity: its final value, the mod that sets it, and what that overrides
    Entity {
        name: String,
        /// The game's own files, which the mods go over
        #[arg(long, value_name = "DIR")]
        base: Option<PathBuf>,
    },
    /// Move a mod one place in the load order
    Move {
        #[arg(value_name = "MOD")]
        level: OsString,
        towards: Towards,
    },
    /// Write what the game would load
    Merge {
        /// The game's own files, which the mods go over
        #[arg(long, value_name = "DIR")]
        base: Option<PathBuf>,
        /// A new or empty folder for the result
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Copy a mod so that the game's sync leaves the copy alone
    Fork {
        #[arg(value_name = "MOD")]
        level: OsString,
        folder: String,
    },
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

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_docs_hold_every_command_and_flag() {
        let mut table = "\n| command | does |\n|---|---|\n".to_owned();
        for command in Cli::command().get_subcommands() {
            let mut words = vec![command.get_name().to_owned()];
            words.extend(
                command
                    .get_subcommands()
                    .filter(|inner| !inner.is_hide_set())
                    .map(|inner| inner.get_name().to_owned())
                    .reduce(|a, b| format!("{a}|{b}")),
            );
            for argument in command.get_arguments().filter(|argument| !argument.is_hide_set()) {
                let choices: Vec<_> =
                    argument.get_possible_values().iter().map(|one| one.get_name().to_owned()).collect();
                let name = argument.get_value_names().map(|names| names[0].to_string()).unwrap_or_default();
                let value = if choices.is_empty() { name } else { choices.join("|") };
                let word = match (argument.get_long(), argument.get_action()) {
                    (Some(long), action) if action.takes_values() => format!("--{long} {value}"),
                    (Some(long), _) => format!("--{long}"),
                    (None, clap::ArgAction::Append) => format!("{value}..."),
                    (None, _) => value,
                };
                words.push(if argument.is_required_set() { word } else { format!("[{word}]") });
            }
            table += &format!("| `{}` | {} |\n", words.join(" ").replace('|', "\\|"), command.get_about().unwrap());
        }
        crate::testing::assert_in_docs("docs/commands.md", "commands", &table);
    }
}
