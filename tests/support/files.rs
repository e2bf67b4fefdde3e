//! Real files in a temporary folder. The unit tests and the tests of the program share this.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

/// Every name under a folder, with a file's bytes.
pub type Contents = BTreeMap<String, Option<Vec<u8>>>;

pub fn contents(folder: &Path) -> Contents {
    let entries = walkdir::WalkDir::new(folder).min_depth(1).into_iter().flatten();
    let entry = |entry: walkdir::DirEntry| {
        let name = entry.path().strip_prefix(folder).unwrap().to_string_lossy().replace('\\', "/");
        (name, entry.file_type().is_file().then(|| fs::read(entry.path()).unwrap_or_default()))
    };
    entries.map(entry).collect()
}

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A Bullet Hero level with this many objects, which uses `song.ogg`.
pub fn level_json(objects: usize) -> String {
    let objs: Vec<_> = (1..=objects).map(|id| json!([1, {"id": id, "name": format!("bullet {id}")}])).collect();
    let audios = json!([{"auid": -1, "src": [{"uri_type": 1, "uri": "song.ogg"}]}]);
    let settings = json!({"g": 1, "v": {"idctr": 1_000_000}});
    json!({"g": 1, "v": {"settings": settings, "game": {"g": 1, "v": {"objs": objs}}, "resources": {"g": 1, "v": {"audios": audios}}}})
        .to_string()
}

/// The id that [`Files::level`] gives to a folder.
pub fn id_of(folder: &str) -> String {
    uuid::Uuid::from_u128(xxhash_rust::xxh3::xxh3_128(folder.as_bytes())).to_string()
}

pub fn metadata_json(folder: &str) -> Value {
    json!({"g": 1, "v": {"level_id": id_of(folder), "name": [0, {"v": format!("The {folder}")}]}})
}

pub struct Files {
    pub root: PathBuf,
    /// Holds the root, and whatever must lie outside it.
    pub temp: tempfile::TempDir,
}

impl Files {
    pub fn empty() -> Self {
        let temp = tempfile::tempdir().unwrap();
        let root = temp.path().join("game");
        fs::create_dir_all(root.join("levels")).unwrap();
        Self { root, temp }
    }

    pub fn copy_of(folder: &str) -> Self {
        let files = Self::empty();
        for (name, bytes) in contents(&in_project(folder)) {
            bytes.into_iter().for_each(|bytes| files.write(&name, bytes));
        }
        files
    }

    pub fn with_levels(folders: &[&str]) -> Self {
        let files = Self::empty();
        folders.iter().for_each(|folder| files.level(folder, 3));
        files
    }

    pub fn level(&self, folder: &str, objects: usize) {
        self.write(&format!("levels/{folder}/level.json"), level_json(objects));
        self.write(&format!("levels/{folder}/metadata.json"), metadata_json(folder).to_string());
        self.write(&format!("levels/{folder}/song.ogg"), "la la la");
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    /// Each write gets a time of its own, long ago, so that no level looks open in the game.
    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        static WRITES: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        let millis = 1_700_000_000_000 + WRITES.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        let time = SystemTime::UNIX_EPOCH + Duration::from_millis(millis);
        fs::File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
    }

    /// As if at `time`, which is UTC and such as `2026-01-10 12:07`.
    pub fn write_at(&self, path: &str, bytes: impl AsRef<[u8]>, time: &str) {
        self.write(path, bytes);
        let time = chrono::NaiveDateTime::parse_from_str(time, "%Y-%m-%d %H:%M").unwrap().and_utc();
        fs::File::options().write(true).open(self.path(path)).unwrap().set_modified(time.into()).unwrap();
    }

    /// The files of every version in the root, oldest first for each level.
    pub fn version_files(&self) -> Vec<String> {
        let names = contents(&self.path(".levelkeep/versions")).into_keys().filter(|name| name.ends_with(".zst"));
        names.map(|name| format!(".levelkeep/versions/{name}")).collect()
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).or_else(|_| fs::remove_dir_all(self.path(path))).unwrap();
    }

    pub fn names(&self, folder: &str) -> Vec<String> {
        contents(&self.path(folder)).into_keys().filter(|name| !name.contains('/')).collect()
    }

    pub fn levels(&self) -> Contents {
        contents(&self.path("levels"))
    }
}

/// A plain level file with one thing in it, which is called `name`.
pub fn plain_json(name: &str) -> String {
    json!({"things": [{"name": name}]}).to_string()
}

/// A tile map whose one zone is called `name`.
pub fn map_json(name: &str) -> String {
    let world = json!({"name": "World", "tiles": {"0_0": {"z": "a"}}, "labels": {}, "markers": {}});
    json!({"zones": {"a": {"name": name, "color": "#ffffff"}}, "layers": {"world": world}, "layerOrder": ["world"]})
        .to_string()
}

impl Files {
    /// A plain level that declares no id.
    pub fn plain(&self, folder: &str, thing: &str) {
        self.write(&format!("levels/{folder}/level.json"), plain_json(thing));
        self.write(&format!("levels/{folder}/metadata.json"), "{}");
    }

    /// As a file manager would.
    pub fn duplicate(&self, from: &str, to: &str) {
        for (name, bytes) in contents(&self.path(from)) {
            bytes.into_iter().for_each(|bytes| self.write(&format!("{to}/{name}"), bytes));
        }
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }
}
