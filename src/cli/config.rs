//! The optional settings file. A flag always beats it.

use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use etcetera::BaseStrategy;
use serde::Deserialize;

use crate::base::error::Result;
use crate::base::text;
use crate::codec::settings::{BACKSLASHES, Settings};
use crate::session::watch::USUAL_INTERVAL;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// In place of the game's folder.
    pub root: Option<Folder>,
    pub backup_to: Option<Folder>,
    pub autosave: Option<bool>,
    autosave_interval: Option<Seconds>,
    versions_budget: Option<Budget>,
    /// The one that the file lies in, or would.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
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
    pub fn usual_path() -> Option<PathBuf> {
        let usual = || Some(etcetera::choose_base_strategy().ok()?.config_dir().join("levelkeep").join("config.toml"));
        std::env::var_os("LEVELKEEP_CONFIG").map(PathBuf::from).or_else(usual)
    }

    pub fn load() -> Result<Self> {
        match Self::usual_path() {
            Some(path) => Self::read(&path),
            None => Ok(Self::default()),
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { folder: path.parent().map(Path::to_owned), ..Settings::read(path)?.parse()? })
    }

    pub fn versions_budget(&self) -> u64 {
        self.versions_budget.map_or(crate::history::versions::thinning::USUAL_BUDGET, |budget| budget.0)
    }

    pub fn interval(&self) -> TimeDelta {
        self.autosave_interval.map_or(USUAL_INTERVAL, |seconds| seconds.0)
    }
}
