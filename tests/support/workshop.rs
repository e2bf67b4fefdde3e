//! Bullet Hero levels to edit as an editor would. The data is model-made.

use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Work(pub Value);

impl Work {
    /// Objects 1 to `count`. Each lasts 8 seconds, and starts 10 after the one before.
    pub fn with(count: usize) -> Self {
        let settings = json!({"g": 1, "v": {"fps": 60, "fdur": 10800, "idctr": 1}});
        let audios = json!([{"auid": -1, "src": [{"uri_type": 1, "uri": "song.ogg"}]}]);
        let resources = json!({"g": 1, "v": {"audios": audios, "textures": [], "prefabs": []}});
        let mut work = Self(
            json!({"g": 1, "v": {"settings": settings, "game": {"g": 1, "v": {"objs": []}}, "resources": resources}}),
        );
        for number in 1..=count {
            work.add(&format!("bullet {number}"), 0);
        }
        work
    }

    pub fn of(json: &str) -> Self {
        Self(serde_json::from_str(json).unwrap())
    }

    pub fn objects(&mut self) -> &mut Vec<Value> {
        self.0["v"]["game"]["v"]["objs"].as_array_mut().unwrap()
    }

    pub fn setting(&mut self, key: &str) -> &mut Value {
        &mut self.0["v"]["settings"]["v"][key]
    }

    pub fn resources(&mut self, list: &str) -> &mut Vec<Value> {
        self.0["v"]["resources"]["v"][list].as_array_mut().unwrap()
    }

    /// Gives its id.
    pub fn add(&mut self, name: &str, parent: i64) -> i64 {
        let id = self.setting("idctr").as_i64().unwrap();
        *self.setting("idctr") = json!(id + 1);
        self.objects().push(
            json!([1, {"id": id, "pid": parent, "name": name, "sp": [(id - 1) * 600 + 1, 480], "l": 0, "pos": []}]),
        );
        id
    }

    /// Gives its id.
    pub fn add_texture(&mut self, file: &str) -> i64 {
        let id = -1 - self.resources("textures").len() as i64;
        self.resources("textures").push(json!({"txid": id, "src": [{"uri_type": 1, "uri": file}]}));
        id
    }

    #[track_caller]
    pub fn named(&mut self, name: &str) -> &mut Value {
        let found = self.objects().iter_mut().find(|object| object[1]["name"] == name);
        &mut found.unwrap_or_else(|| panic!("no object is called {name}"))[1]
    }

    pub fn shift(&mut self, name: &str, x: f64) {
        self.named(name)["pos"] = json!([{"v": [0, {"x": x, "y": 0.0}], "f": 1, "e": 0}]);
    }

    pub fn remove(&mut self, name: &str) {
        self.objects().retain(|object| object[1]["name"] != name);
    }

    pub fn names(&mut self) -> Vec<String> {
        self.objects().iter().map(|object| object[1]["name"].as_str().unwrap().to_owned()).collect()
    }

    pub fn json(&self) -> String {
        self.0.to_string()
    }
}
