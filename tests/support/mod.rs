//! Running the real program on real files.

mod files;
pub mod terminal;
pub mod workshop;

use std::path::Path;
use std::process::{Command, Stdio};

pub use files::*;
use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_levelkeep");

pub struct Outcome {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        // Hints are quoted for the system's own shell.
        let spellings = [text.to_owned(), text.replace('\'', "\"")];
        let text = spellings
            .iter()
            .find(|one| cfg!(windows) && (self.out.contains(*one) || self.err.contains(*one)))
            .map_or(text, String::as_str);
        assert!(self.out.contains(text) || self.err.contains(text), "no {text:?} in:\n{}{}", self.out, self.err);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {}{}", self.out, self.err))
    }
}

impl Files {
    /// The program with no terminal, in the root, and with a home folder of its own. Arguments part at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(arguments.split_whitespace()).current_dir(self.temp.path()).stdin(Stdio::null());
        command.env("HOME", self.temp.path()).env("USERPROFILE", self.temp.path()).env_remove("XDG_CONFIG_HOME");
        command.env("LOCALAPPDATA", self.temp.path()).env_remove("XDG_STATE_HOME").env_remove("XDG_DATA_HOME");
        command
            .env("LEVELKEEP_ROOT", &self.root)
            .env("TZ", "UTC")
            .env("LC_ALL", "en_US.UTF-8")
            .env_remove("LANGUAGE")
            .env_remove("LEVELKEEP_CONFIG");
        if self.path("../config.toml").exists() {
            command.env("LEVELKEEP_CONFIG", self.temp.path().join("config.toml"));
        }
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> Outcome {
        self.run(arguments).exits(0)
    }

    /// Cuts a file to half its length.
    pub fn cut(&self, path: &str) {
        let bytes = std::fs::read(self.path(path)).unwrap();
        self.write(path, &bytes[..bytes.len() / 2]);
    }

    /// Runs a command that must fail with exit code 1, say why, and leave every level as it was.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, cause: &str) {
        let before = self.levels();
        self.run(arguments).exits(1).says(cause);
        assert!(self.levels() == before, "{arguments} changed a level");
    }

    /// Writes the files `right` and `wrong`, for `--password-file`.
    pub fn with_passwords(self) -> Self {
        self.write("../right", "\u{feff}sésame ouvre\r\nnot this line");
        self.write("../wrong", "other");
        self
    }

    pub fn row(&self, folder: &str) -> Value {
        self.ok(&format!("show {folder} --json")).json()["levels"][0].take()
    }

    /// Of the levels that `list` finds with this filter, sorted.
    pub fn folders(&self, filter: &str) -> Vec<String> {
        let mut folders = strings(&self.ok(&format!("list {filter} --json")).json()["levels"], "folder");
        folders.sort();
        folders
    }

    pub fn codes(&self, folder: &str) -> Vec<String> {
        strings(&self.row(folder)["findings"], "code")
    }

    pub fn ring(&self, folder: &str) -> Vec<String> {
        self.names(&format!("backups/{}", id_of(folder)))
    }

    /// Adds an autosave, named for this minute of an hour long past. Gives its id.
    pub fn autosave(&self, folder: &str, minute: usize, bytes: impl AsRef<[u8]>) -> String {
        let name = format!("backup_level_2026-01-10_12-{minute:02}-00.json");
        self.write(&format!("backups/{}/{name}", id_of(folder)), bytes);
        name
    }

    /// Each of a level's snapshots as its doubt, or an empty text. Newest first.
    pub fn doubts(&self, level: &str) -> Vec<String> {
        let history = self.ok(&format!("history {level} --json")).json();
        history["snapshots"].as_array().unwrap().iter().map(|one| one["doubt"].as_str().unwrap_or("").into()).collect()
    }

    /// Newest first.
    pub fn versions(&self, level: &str) -> Vec<Value> {
        self.ok(&format!("history {level} --json")).json()["versions"].as_array().unwrap().clone()
    }

    /// How many objects each of its versions has, newest first.
    pub fn versions_objects(&self, level: &str) -> Vec<u64> {
        self.versions(level).iter().map(|version| version["objects"].as_u64().unwrap()).collect()
    }

    /// Saves the level with this many objects at `time`, and has that kept.
    pub fn save_at(&self, folder: &str, objects: usize, time: &str) {
        self.write_at(&format!("levels/{folder}/level.json"), level_json(objects), time);
        self.ok(&format!("autosave {folder}"));
    }

    pub fn deleted(&self) -> Vec<String> {
        strings(&self.ok("history --deleted --json").json()["levels"], "name")
    }

    /// Whether any file under `folder` has `text` in it.
    pub fn holds(&self, folder: &str, text: &str) -> bool {
        contents(&self.path(folder))
            .values()
            .flatten()
            .any(|bytes| memchr::memmem::find(bytes, text.as_bytes()).is_some())
    }

    /// Writes the settings file that sends backups to `disk`, and makes that folder.
    pub fn back_up_to(&self, disk: &Path) {
        std::fs::create_dir_all(disk).unwrap();
        self.write("../config.toml", format!("backup_to = {}", Value::from(disk.to_str().unwrap())));
    }

    /// Makes a backup, and gives its path in the root.
    pub fn backup(&self, folder: &str) -> String {
        let report = self.ok(&format!("backup {folder} --json")).json();
        format!("folder-backups/{folder}/{}", report["changes"][0]["snapshots"][0].as_str().unwrap())
    }
}

/// A path as this system writes it.
pub fn native(path: &str) -> String {
    path.replace('/', std::path::MAIN_SEPARATOR_STR)
}

pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> std::io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    if link.as_ref().with_file_name(target.as_ref()).is_dir() {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
}

pub fn zip_of(entries: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in entries {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, text.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// One field of each item in a list.
pub fn strings(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
}

/// Waits for another process. The limit only ends a test that has already failed.
#[track_caller]
pub fn eventually(holds: impl Fn() -> bool) {
    assert!((0..6000).inspect(|_| std::thread::sleep(std::time::Duration::from_millis(10))).any(|_| holds()));
}

/// Written directly, since the harness hides what a passing test prints.
pub fn say_skipped(why: &str) {
    let line = format!("skipped {}: {why}\n", std::thread::current().name().unwrap());
    std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()).unwrap();
}
