//! The optional settings file. A flag always beats it.

use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use etcetera::BaseStrategy;
use serde::Deserialize;

use crate::base::error::{Error, Result, if_found};
use crate::base::position::Position;
use crate::base::text;
use crate::disk::look;
use crate::session::watch::USUAL_INTERVAL;

const BACKSLASHES: &str = r"a path with backslashes needs single quotes, as in 'C:\levels'";

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// In place of the game's folder.
    pub root: Option<Folder>,
    pub backup_to: Option<Folder>,
    pub autosave: Option<bool>,
    autosave_interval: Option<Seconds>,
    versions_budget: Option<Budget>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Folder(pub PathBuf);

impl TryFrom<String> for Folder {
    type Error = &'static str;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        if text.contains(char::is_control) {
            return Err(BACKSLASHES);
        }
        let path = text::typed_path(&text);
        if path.is_absolute() { Ok(Self(path)) } else { Err("give the whole path, or one that starts with ~") }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
struct Seconds(TimeDelta);

impl TryFrom<f64> for Seconds {
    type Error = String;

    fn try_from(seconds: f64) -> std::result::Result<Self, String> {
        super::args::interval(seconds).map(Self)
    }
}

/// In bytes.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
struct Budget(u64);

impl TryFrom<toml::Value> for Budget {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> std::result::Result<Self, Self::Error> {
        // Whoever writes 5 means gigabytes, and would lose every version to five bytes.
        const LEAST: u64 = 1000;
        let bytes = match value {
            toml::Value::Integer(bytes) => u64::try_from(bytes).ok(),
            toml::Value::String(text) => text.trim().parse::<bytesize::ByteSize>().ok().map(|size| size.as_u64()),
            _ => None,
        };
        bytes.filter(|&bytes| bytes >= LEAST).map(Self).ok_or("give a size with its unit, in quotes, such as \"5 GB\"")
    }
}

impl Config {
    pub fn load() -> Result<Self> {
        let usual = || Some(etcetera::choose_base_strategy().ok()?.config_dir().join("levelkeep").join("config.toml"));
        match std::env::var_os("LEVELKEEP_CONFIG").map(PathBuf::from).or_else(usual) {
            Some(path) => Self::read(&path),
            None => Ok(Self::default()),
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let mistake =
            |cause: String| Error::usage(format!("{}: {cause}. Put that right, or remove the file", path.display()));
        let bytes = match if_found(look::read(path, 1 << 20)) {
            // A home folder that is closed to this user holds no settings of theirs.
            Err(_) if !path.exists() => None,
            read => read.map_err(|error| mistake(error.to_string()))?,
        }
        .unwrap_or_default();
        // This heeds a byte order mark: PowerShell writes UTF-16.
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let at = |cause: &str, offset: usize| mistake(format!("{cause}, at {}", Position::of(text.as_bytes(), offset)));
        if is_malformed {
            return Err(at("it is not UTF-8", text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0)));
        }
        toml::from_str(&text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line_so_far = text.get(..offset).and_then(|before| before.rsplit('\n').next()).unwrap_or_default();
            let is_in_an_escape = line_so_far.contains('"') && line_so_far.contains('\\');
            at(if is_in_an_escape { BACKSLASHES } else { error.message().trim() }, offset)
        })
    }

    pub fn versions_budget(&self) -> u64 {
        self.versions_budget.map_or(crate::history::versions::thinning::USUAL_BUDGET, |budget| budget.0)
    }

    pub fn interval(&self) -> TimeDelta {
        self.autosave_interval.map_or(USUAL_INTERVAL, |seconds| seconds.0)
    }
}
