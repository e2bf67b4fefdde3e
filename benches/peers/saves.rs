//! A model-made level that is edited as in an editor: each save moves, adds and removes some objects.

use serde_json::{Value, json};

use crate::levels;

#[derive(Clone)]
pub struct Editor {
    /// The level's text before its objects, and after them.
    frame: [String; 2],
    samples: Vec<Value>,
    objects: Vec<String>,
    last_id: usize,
    draws: u64,
}

impl Editor {
    pub fn with(objects: usize) -> Self {
        let mut level: Value = serde_json::from_slice(&levels::large(3)).unwrap();
        let samples = level["v"]["game"]["v"]["objs"].take().as_array().unwrap().clone();
        let text = level.to_string();
        let (before, after) = text.split_once("\"objs\":null").unwrap();
        let frame = [format!("{before}\"objs\":["), format!("]{after}")];
        let mut editor = Self { frame, samples, objects: Vec::new(), last_id: 0, draws: 0 };
        for _ in 0..objects {
            editor.add();
        }
        editor
    }

    /// Someone else, who goes on from here in another way.
    pub fn parted_from(&self) -> Self {
        Self { draws: self.draws + (1 << 40), ..self.clone() }
    }

    /// A level that has no object in common with this one.
    pub fn another(&self, objects: usize) -> Self {
        let mut editor = Self { objects: Vec::new(), last_id: 0, ..self.clone() };
        for _ in 0..objects {
            editor.add();
        }
        editor
    }

    fn draw(&mut self, below: usize) -> usize {
        self.draws += 1;
        xxhash_rust::xxh3::xxh3_64(&self.draws.to_le_bytes()) as usize % below
    }

    /// Gives each position, size and angle a value of its own, as a hand does.
    fn scatter(&mut self, value: &mut Value) {
        match value {
            Value::Number(number) if number.is_f64() => *value = json!(self.draw(100_000) as f64 / 1000.0),
            Value::Array(items) => items.iter_mut().for_each(|item| self.scatter(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.scatter(field)),
            _ => {}
        }
    }

    fn add(&mut self) {
        self.last_id += 1;
        let mut object = self.samples[self.last_id % self.samples.len()].clone();
        object[1]["id"] = json!(self.last_id);
        object[1]["name"] = json!(format!("bullet {}", self.last_id));
        self.scatter(&mut object);
        self.objects.push(object.to_string());
    }

    /// Moves six objects in a thousand, adds two and removes two; and at least one each.
    pub fn save(&mut self) -> String {
        let some = (self.objects.len() / 500).max(1);
        for _ in 0..3 * some {
            let index = self.draw(self.objects.len());
            let mut object = serde_json::from_str(&self.objects[index]).unwrap();
            self.scatter(&mut object);
            self.objects[index] = object.to_string();
        }
        for _ in 0..some {
            let index = self.draw(self.objects.len());
            self.objects.remove(index);
            self.add();
        }
        self.frame.join(&self.objects.join(","))
    }
}
