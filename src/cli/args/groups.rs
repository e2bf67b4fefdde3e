//! The commands that stand under another, such as `mods merge`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Subcommand;

use super::flags::TransferArgs;
use crate::codec::archive::Form;
use crate::games::next_run::Towards;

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
