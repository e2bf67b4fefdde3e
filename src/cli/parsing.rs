//! Reading the command line, where a filter's `-term` looks like a flag.

use std::ffi::OsString;

use clap::{ArgMatches, CommandFactory, FromArgMatches};

use super::args::Cli;

pub struct Parsed {
    pub cli: Cli,
    /// The text of `--filter`, or the words of `list`.
    pub filter: String,
}

pub fn parse(arguments: &[OsString]) -> std::result::Result<Parsed, clap::Error> {
    let matches = match Cli::command().try_get_matches_from(arguments) {
        Err(error) if arguments.iter().any(|argument| argument == "list") => {
            Cli::command().try_get_matches_from(with_terms_as_filters(arguments)).map_err(|_| error)?
        }
        matches => matches?,
    };
    Ok(Parsed {
        cli: Cli::from_arg_matches(&matches)?,
        filter: matches.subcommand().map(|(_, own)| filter_in(own)).unwrap_or_default(),
    })
}

/// Each `-term` after `list` becomes `--filter=-term`.
fn with_terms_as_filters(arguments: &[OsString]) -> Vec<OsString> {
    let is_flags =
        |letters: &str| letters.starts_with(['-', 'C']) || letters.chars().all(|letter| "ynvqh".contains(letter));
    let mut is_after_list = false;
    let mut rewritten: Vec<OsString> = Vec::new();
    for argument in arguments {
        let is_a_value = rewritten.last().is_some_and(|last| last == "--filter");
        match argument.to_str().and_then(|word| word.strip_prefix('-')) {
            Some(term) if is_after_list && !is_a_value && !is_flags(term) => {
                rewritten.push(format!("--filter=-{term}").into())
            }
            _ => rewritten.push(argument.clone()),
        }
        is_after_list |= argument == "list";
    }
    rewritten
}

fn filter_in(matches: &ArgMatches) -> String {
    let words = ["words", "filter"].into_iter().filter_map(|id| matches.try_get_many::<String>(id).ok()?).flatten();
    words.map(String::as_str).collect::<Vec<_>>().join(" ")
}
