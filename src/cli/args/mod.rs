//! The command line. Its names are a public contract: add to them, never rename.

mod flags;
mod groups;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgGroup, Args, ColorChoice, Parser, Subcommand};

use crate::codec::Format;
use crate::codec::archive::Form;
use crate::codec::json::mend::encoding::{self, Encoding};
use crate::kinds;
use crate::level::{MapPart, Role};
use crate::library::Sort;
use crate::ops::{Import, Service, Source};
use crate::session::selection::Selection;

pub use flags::*;
pub use groups::*;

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
