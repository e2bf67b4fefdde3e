//! The commands. They choose, show and confirm.

mod args;
mod change;
mod collections;
mod combining;
mod config;
mod console;
mod context;
mod desktop;
mod edit;
mod exit;
mod history;
mod kinds;
mod levels;
mod manual;
mod mods;
mod parsing;
mod passwords;
mod requests;
mod sharing;
mod snapshots;
mod status;
mod watch;
mod watch_voice;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::CommandFactory;
use serde_json::json;

use crate::base::clock::Clock;
use crate::base::error::{Error, Result};
use crate::base::line::{Line, Tone};
use crate::base::{platform, text};
use crate::cli::args::WatchArgs;
use crate::codec::Style;
use crate::level::Role;
use crate::library::{NoRoot, Root, Start, UserKinds};
use crate::ops::import::IfHere;
use crate::ops::{Convert, Import, Purge, Star};
use crate::session::{Request, demo};
use crate::tui;
use args::{Cli, Command, Globals};
use config::Config;
use console::Console;
use context::Context;
use desktop::OwnWindow;
use exit::Exit;

/// Runs levelkeep with this process's arguments.
pub fn run() -> ExitCode {
    platform::give_back_large_buffers();
    let arguments = platform::arguments();
    let parsed = parsing::parse(&arguments);
    let is_for_a_script =
        arguments.iter().take_while(|argument| *argument != "--").any(|argument| argument == "--json");
    let only_opens = parsed.as_ref().is_ok_and(|parsed| parsed.cli.command.is_none());
    let window = if is_for_a_script { None } else { OwnWindow::find(!only_opens) };
    if let Some(window) = window {
        window.keep_open_on_panic();
    }
    let exit = match parsed {
        Ok(parsing::Parsed { cli, filter }) => {
            let console = Console::new(&cli.globals);
            let how = if only_opens && window.is_some() { Start::FromTheDesktop } else { Start::FromAShell };
            let launched = match &cli.command {
                Some(Command::Watch(args)) if !cli.globals.dry_run => args.command.clone(),
                _ => Vec::new(),
            };
            match start(console, cli, filter, how) {
                Ok(exit) => exit,
                Err(error) if launched.is_empty() => fail(console, &error),
                Err(error) => watch::run_unwatched(console, &launched, &error),
            }
        }
        Err(error) if !error.use_stderr() => error.exit(),
        Err(error) if is_for_a_script => fail_in_json(&error),
        Err(error) => {
            // If this fails, there is nowhere left to say so.
            let _ = error.print();
            Exit::Usage
        }
    };
    if let Some(window) = window
        && exit != Exit::Done
    {
        window.keep_open();
    }
    ExitCode::from(exit as u8)
}

fn start(console: Console, cli: Cli, filter: String, start: Start) -> Result<Exit> {
    let Cli { path, more, mut globals, command } = cli;
    if let Some(slip) = path.as_deref().and_then(mistyped_command) {
        return Err(slip);
    }
    let paths: Vec<_> = path.iter().chain(&more).flat_map(|path| platform::expand_wildcards(path)).collect();
    let mut archives = Vec::new();
    match &paths[..] {
        [] => {}
        _ if command.is_none() && can_browse(console) && paths.iter().all(|path| desktop::is_archive(path)) => {
            archives = paths
        }
        [folder] => globals.root = Some(folder.clone()),
        [_, second, ..] => {
            return Err(Error::usage(format!(
                "{} is one path too many. Open one folder at a time, or run: levelkeep import FILE...",
                second.display()
            )));
        }
    }
    let config = match command {
        // A shell asks for completions at each start, and must not hear of a mistake in the settings.
        Some(Command::Completions { .. } | Command::Man) => Config::default(),
        // Nor must git.
        Some(Command::Git(ref command)) if !matches!(command, args::GitCommand::Setup) => {
            Config::load().unwrap_or_default()
        }
        Some(Command::Watch(WatchArgs { settings: Some(ref file), .. })) => Config::read(file)?,
        _ => Config::load()?,
    };
    let kinds = Arc::new(UserKinds::new(config.folder.clone()));
    let context = &Context {
        console,
        globals,
        config,
        clock: Clock::default(),
        keyring: Default::default(),
        start,
        kinds,
        filter: filter.into(),
    };
    context.read_password_file()?;
    match command {
        Some(command) => dispatch(context, command),
        None if archives.is_empty() => browse(context, context.find_root()?, archives, false),
        None => browse(context, Ok(context.root(None)?), archives, false),
    }
}

/// A mistake on a command line that asks for JSON is answered in JSON too.
fn fail_in_json(error: &clap::Error) -> Exit {
    let console = Console::new(&Globals { json: true, ..Globals::default() });
    let whole = error.render().to_string();
    let first_paragraph = whole.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    fail(console, &Error::usage(first_paragraph.split_whitespace().collect::<Vec<_>>().join(" ")))
}

fn fail(console: Console, error: &Error) -> Exit {
    console.tell(&[Line::led(Tone::Bad, "error: ", error.to_string())]);
    if console.json {
        // The message has gone to standard error already.
        let _ = console.print_json(&json!({"error": error.to_string()}));
    }
    if matches!(error, Error::Usage(_)) { Exit::Usage } else { Exit::Failed }
}

fn mistyped_command(path: &Path) -> Option<Error> {
    if path.exists() {
        return None;
    }
    let typed = path.to_str()?;
    let names = Cli::command().get_subcommands().map(|command| command.get_name().to_owned()).collect::<Vec<_>>();
    let distance = |name: &&String| strsim::damerau_levenshtein(name, typed);
    let nearest = names.iter().min_by_key(distance).filter(|name| distance(name) <= 2)?;
    Some(Error::usage(format!("{typed} is neither a command nor a folder. Did you mean: levelkeep {nearest}")))
}

fn dispatch(context: &Context, command: Command) -> Result<Exit> {
    match command {
        Command::Demo { dir } => demo(context, dir.as_deref()),
        Command::List { mut words, filter, sort } => {
            words.extend(filter);
            levels::list(context, &context.root(None)?, &words.join(" "), sort)
        }
        Command::Show { level } => levels::show(context, level.as_deref()),
        Command::Check(args) => levels::check(context, &args),
        Command::Cat { what, metadata, at } => {
            let role = if metadata { Role::Metadata } else { Role::Level };
            match at {
                Some(at) => snapshots::cat(context, what.as_deref(), &at, role),
                None => levels::cat(context, what.as_deref(), role),
            }
        }
        Command::Label { level, snapshot, text } => requests::label(context, &level, &snapshot, &text),
        Command::Purge { deleted, tidied } => {
            change::carry_out(context, &context.root(None)?, |_| Ok(Request::Purge(Purge { deleted, tidied })))
        }
        Command::History(args) => history::history(context, &args),
        Command::Diff { level, snapshots, raw, elsewhere } => {
            let shown = if raw { snapshots::Shown::WithValues } else { snapshots::Shown::InWords };
            snapshots::diff(context, level.as_deref(), &snapshots, &elsewhere, shown)
        }
        Command::Merge(args) => combining::merge(context, &args),
        Command::Duplicates => combining::duplicates(context),
        Command::Git(command) => combining::git(context, &command),
        Command::Verify { selection, elsewhere } => snapshots::verify(context, &selection, &elsewhere),
        Command::Log { level } => snapshots::log(context, level.as_deref()),
        Command::Repair { selection, using, encoding } => requests::repair(context, &selection, using, encoding),
        Command::Convert { selection, to, only, pretty } => {
            let style = if pretty { Style::Indented } else { Style::Compact };
            requests::on_levels(context, &selection, |levels| Request::Convert(Convert { levels, to, only, style }))
        }
        Command::Autosave { selection } => requests::on_levels(context, &selection, Request::Autosave),
        Command::Accept { selection } => requests::on_levels(context, &selection, Request::Accept),
        Command::Delete { selection } => requests::on_levels(context, &selection, Request::Delete),
        Command::Tidy { selection } => requests::on_levels(context, &selection, Request::Tidy),
        Command::New { name, kind } => requests::new(context, &name, kind.as_deref()),
        Command::Rename { level, folder, part } => requests::rename(context, &level, &folder, part.as_deref()),
        Command::Collect { selection } => requests::on_levels(context, &selection, Request::Collect),
        Command::Collections(command) => collections::collections(context, command),
        Command::Edit(args) => edit::edit(context, &args),
        Command::Watch(args) => watch::watch(context, &args),
        Command::Service(service) => {
            change::carry_out(context, &context.root(None)?, |_| Ok(Request::Service(service)))
        }
        Command::Status => status::status(context),
        Command::Import { sources, cells, cell_size, update, replace, only } => {
            change::carry_out(context, &context.root(None)?, |_| {
                let sources = sources.iter().flat_map(|source| platform::expand_wildcards(source)).collect();
                let if_here = match (update, replace) {
                    (false, _) => IfHere::Beside,
                    (true, false) => IfHere::Update,
                    (true, true) => IfHere::Replace,
                };
                Ok(Request::Import(Import { sources, cells, cell_size, if_here, only: only.clone() }))
            })
        }
        Command::Export { selection, form, out, without } => sharing::export(context, &selection, form, out, &without),
        Command::Protect { selection } => sharing::protect(context, &selection),
        Command::Unprotect { selection } => requests::on_levels(context, &selection, Request::Unprotect),
        Command::Resources(command) => sharing::resources(context, &command),
        Command::Mods(command) => mods::mods(context, command),
        Command::Kinds(command) => kinds::kinds(context, &command),
        Command::Roots => kinds::roots(context),
        Command::Completions { shell } => context.console.write(&manual::completions(shell)).map(|()| Exit::Done),
        Command::Man => context.console.write(&manual::man()).map(|()| Exit::Done),
        Command::Backup(args) => requests::backup(context, &args),
        Command::Restore(args) => requests::restore(context, &args),
        Command::Prune(args) => requests::prune(context, &args),
        Command::Undo { level } => requests::undo(context, level.as_deref()),
        Command::Redo { level } => requests::redo(context, level.as_deref()),
        Command::Star { selection, remove } => {
            requests::on_levels(context, &selection, |levels| Request::Star(Star { levels, is_wanted: !remove }))
        }
        Command::Copy { level, name, to } => requests::copy(context, level.as_deref(), name, to),
    }
}

fn can_browse(console: Console) -> bool {
    !console.json && io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// It opens on the plan to import the `archives`, if there are any. With no terminal, the list is printed instead.
fn browse(
    context: &Context,
    root: std::result::Result<Root, NoRoot>,
    archives: Vec<PathBuf>,
    is_demo: bool,
) -> Result<Exit> {
    if !can_browse(context.console) {
        return levels::list(context, &root.map_err(|none| Error::usage(none.to_string()))?, "", None);
    }
    let graphics = tui::Graphics::of(|name| std::env::var(name).unwrap_or_default());
    let options = tui::Options {
        graphics,
        colors: context.console.colors_on(&io::stdout()),
        dry_run: context.globals.dry_run,
        autosave: context.config.autosave.unwrap_or(true),
        interval: context.config.interval(),
        offers_service: !is_demo,
    };
    if let (Ok(root), false) = (&root, is_demo) {
        context.remember(root);
    }
    let open = |path: &Path| context.root_at(path).inspect(|root| context.remember(root));
    let tui::Farewell { demo, warnings } = tui::run(root, options, archives, &open)?;
    for warning in &warnings {
        context.console.tell(&[Line::led(Tone::Warning, "warning: ", warning)]);
    }
    if let Some(demo) = demo {
        tell_where(context, &demo);
    }
    Ok(Exit::failed_if(!warnings.is_empty()))
}

fn demo(context: &Context, folder: Option<&Path>) -> Result<Exit> {
    if context.globals.dry_run {
        return Err(Error::usage("the demo is a copy of the samples, and --dry-run writes nothing. Leave it out"));
    }
    let folder = demo::create(folder, context.clock)?;
    tell_where(context, &folder);
    // The samples' backups do not belong among the user's own.
    browse(context, Ok(Root { backup_to: None, ..context.root_at(&folder)? }), Vec::new(), true)
}

fn tell_where(context: &Context, demo: &Path) {
    let path = text::shell_word(&demo.to_string_lossy());
    context.console.tell(&[Line::new(Tone::Plain, format!("The demo's levels are in {path}"))]);
}
