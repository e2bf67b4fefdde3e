//! `completions` and `man`, both made from the command line's own definition.

use std::io::{self, Write};

use clap::{Args, CommandFactory, Subcommand};
use clap_complete::Shell;
use clap_mangen::Man;

use super::args::{Cli, Command, Globals};

pub fn completions(shell: Shell) -> Vec<u8> {
    let mut script = Vec::new();
    // Without the browser's PATH, which zsh would take for the place where the command belongs.
    let mut cli = Command::augment_subcommands(Globals::augment_args(clap::Command::new(env!("CARGO_PKG_NAME"))));
    clap_complete::generate(shell, &mut cli, env!("CARGO_PKG_NAME"), &mut script);
    script
}

/// One page, with a part for each command.
pub fn man() -> Vec<u8> {
    let mut page = Vec::new();
    write_page(&mut page).expect("a Vec takes any bytes");
    page
}

const LAST_SECTIONS: &str = "\
.SH EXIT STATUS
0: done, or nothing to do. 1: an error was found, or an operation failed or was refused.
2: wrong usage, no such root or level, or no confirmation.
.SH ENVIRONMENT
LEVELKEEP_ROOT, LEVELKEEP_CONFIG, LEVELKEEP_PICTURES, EDITOR, VISUAL, NO_COLOR
.SH FILES
.TP
~/.config/levelkeep/config.toml
Optional: root, backup_to, autosave, autosave_interval.
";

fn write_page(page: &mut Vec<u8>) -> io::Result<()> {
    let cli = Cli::command();
    let man = Man::new(Cli::command());
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    writeln!(
        page,
        ".SH DESCRIPTION\n{}",
        cli.get_after_help().unwrap_or(&Default::default()).to_string().replace('\n', "\n.PP\n")
    )?;
    man.render_options_section(page)?;
    writeln!(page, ".SH COMMANDS")?;
    for command in cli.get_subcommands() {
        write_command(page, command, cli.get_name())?;
    }
    page.write_all(LAST_SECTIONS.as_bytes())
}

fn write_command(page: &mut Vec<u8>, command: &clap::Command, parent: &str) -> io::Result<()> {
    let name = format!("{parent} {}", command.get_name());
    let man = Man::new(command.clone().bin_name(&name).disable_help_flag(true).disable_help_subcommand(true));
    let mut part = Vec::new();
    man.render_description_section(&mut part)?;
    if command.get_arguments().next().is_some() {
        man.render_options_section(&mut part)?;
    }
    writeln!(page, ".SS {name}")?;
    // Each section comes with a heading and a preamble of its own.
    let is_body = |line: &&str| ![".SH", ".ie", ".el"].iter().any(|request| line.starts_with(request));
    for line in String::from_utf8_lossy(&part).lines().filter(is_body) {
        writeln!(page, "{line}")?;
    }
    command.get_subcommands().try_for_each(|inner| write_command(page, inner, &name))
}
