//! `service`: a watcher for this root that starts at login.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Planner;
use crate::base::error::{Error, IoContext, Result};
use crate::base::platform::{self, login};
use crate::base::text;
use crate::disk::{Change, Plan, Undo, Verb, own_notes};
use crate::library::Root;
use crate::ops::steps::folders;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::Subcommand)]
pub enum Service {
    /// Start a watcher for this root now and at every login, with no window
    Install,
    /// Stop that watcher, and start it no more
    Remove,
}

pub fn plan(planner: &Planner, request: Service) -> Result<Plan> {
    let root = &planner.library.root;
    let login = root
        .login()
        .ok_or_else(|| Error::refused("this user has no home folder, and so no login. Run: levelkeep watch"))?;
    let mut change = Change { undo: Undo::NotNeeded, ..Change::new(&root.path, "") };
    let (summary, steps) = match request {
        Service::Install => {
            folders::refuse_if_read_only(root)?;
            let program = std::env::current_exe().doing("find", "levelkeep itself".as_ref())?;
            let steps = login.install(&as_text(&program)?, &arguments(root)?).map_err(Error::refused)?;
            change.notes.push(format!("It logs to {}.", own_notes::log_path(&root.path).display()));
            change.notes.push("After moving or updating levelkeep, install it again.".into());
            ("Start a watcher now and at every login", steps)
        }
        Service::Remove if login.is_installed() => {
            ("Stop the watcher that starts at login. All that it kept stays", login.remove())
        }
        Service::Remove => ("Nothing to remove: no watcher starts at login for this folder", Vec::new()),
    };
    change.summary = summary.into();
    for step in steps {
        if let login::Step::Write(text) = &step {
            change.texts.push((login.file.clone(), text.clone()));
        }
        let file = login.file.clone();
        change.task(describe(&step, &file), move |_, outcome| {
            if let Err(error) = carry_out(&step, &file) {
                // Its file alone would make `status` say that a watcher starts at login.
                let _ = own_notes::remove(&file);
                return Err(error);
            }
            outcome.applied |= !matches!(step, login::Step::Try(_));
            Ok(())
        });
    }
    Ok(planner.plan(Verb::Service, vec![change]))
}

fn as_text(path: &Path) -> Result<String> {
    let text = path.to_str().map(str::to_owned);
    text.ok_or_else(|| {
        Error::refused(format!("{} is not Unicode, which a login's settings must be. Rename it", path.display()))
    })
}

fn arguments(root: &Root) -> Result<Vec<String>> {
    let mut arguments = vec!["-C".into(), as_text(&root.path)?, "watch".into(), "--log".into()];
    // A login does not have this shell's variables.
    if let Some(settings) = std::env::var_os("LEVELKEEP_CONFIG").map(PathBuf::from) {
        arguments.extend(["--settings".into(), as_text(&std::path::absolute(&settings).doing("find", &settings)?)?]);
    }
    Ok(arguments)
}

fn shown(command: &[String]) -> String {
    command.iter().map(|word| text::shell_word(word)).collect::<Vec<_>>().join(" ")
}

fn describe(step: &login::Step, file: &Path) -> String {
    match step {
        login::Step::Write(_) => format!("Write {}", file.display()),
        login::Step::CopyWithoutWindow(_) => {
            format!("Write {}, a copy of levelkeep that opens no window", file.display())
        }
        login::Step::Remove => format!("Remove {}", file.display()),
        login::Step::Run(command) | login::Step::Try(command) => format!("Run {}", shown(command)),
        login::Step::Launch(command) => format!("Start {}", shown(command)),
    }
}

fn carry_out(step: &login::Step, file: &Path) -> Result<()> {
    let command = |words: &[String]| {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::null()).stdout(Stdio::null());
        command
    };
    let failed = |words: &[String], cause: &str| {
        Error::refused(format!(
            "no watcher was started, for {} failed: {}. Until that works, leave this running: levelkeep watch",
            shown(words),
            cause.trim().trim_end_matches('.')
        ))
    };
    match step {
        login::Step::Write(text) => own_notes::replace(file, text.as_bytes()),
        login::Step::CopyWithoutWindow(program) => {
            own_notes::replace(file, &login::without_window(program).doing("read", program)?)
        }
        login::Step::Remove => own_notes::remove(file),
        login::Step::Try(words) => {
            let _ = command(words).output();
            Ok(())
        }
        login::Step::Run(words) => match command(words).output() {
            Ok(output) if output.status.success() => Ok(()),
            Ok(output) => {
                Err(failed(words, &format!("{} ({})", String::from_utf8_lossy(&output.stderr).trim(), output.status)))
            }
            Err(error) => Err(failed(words, &error.to_string())),
        },
        login::Step::Launch(words) => {
            platform::keep_streams_to_itself();
            // Its current folder could not be moved while it runs.
            let started = command(words).stderr(Stdio::null()).current_dir(file.parent().unwrap_or(file)).spawn();
            started.map(drop).map_err(|error| failed(words, &error.to_string()))
        }
    }
}
