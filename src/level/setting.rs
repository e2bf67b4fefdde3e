//! A line of the details form that only one kind has.

use std::path::PathBuf;

use serde::Serialize;

use crate::base::text;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Setting {
    /// As `edit --set` spells it. One that ends in `*` adds an entry, whose value is "name: rest".
    pub key: String,
    pub label: String,
    pub value: String,
    /// With any, the value is one of them, or empty.
    pub choices: Vec<String>,
    #[serde(skip)]
    pub hint: &'static str,
    /// What its kind finds it by.
    #[serde(skip)]
    pub address: String,
    /// The file that it credits, whose hash is kept with it.
    #[serde(skip)]
    pub file: Option<PathBuf>,
    #[serde(skip)]
    pub is_of_cover: bool,
}

impl Setting {
    pub fn new(key: impl Into<String>, label: impl Into<String>, value: impl Into<String>) -> Self {
        let key = key.into();
        Self { address: key.clone(), key, label: label.into(), value: value.into(), ..Self::default() }
    }

    pub fn one_of<'a>(self, choices: impl IntoIterator<Item = &'a str>) -> Self {
        Self { choices: choices.into_iter().map(String::from).collect(), ..self }
    }

    pub fn hinted(self, hint: &'static str) -> Self {
        Self { hint, ..self }
    }

    /// The one of `all` that `key` names, with the value that `typed` means. Otherwise why there is none.
    pub fn typed(all: &[Self], key: &str, typed: &str) -> Result<Self, String> {
        let typed = typed.trim();
        let spelled = |key: &str| text::fold(key).replace("license", "licence");
        if let Some(setting) =
            all.iter().find(|one| one.key == key).or(all.iter().find(|one| spelled(&one.key) == spelled(key)))
        {
            return Ok(Self { value: setting.choice(typed)?, ..setting.clone() });
        }
        for setting in all {
            if let Some(name) = setting.key.strip_suffix('*').and_then(|start| key.strip_prefix(start)) {
                return Ok(Self { value: format!("{name}: {typed}"), ..setting.clone() });
            }
        }
        let keys: Vec<_> = all.iter().map(|setting| &setting.key).collect();
        Err(match keys[..] {
            [] => format!("it has no field \"{key}\", nor any other that --set changes"),
            _ => format!("it has no field \"{key}\". It has {}", text::some_of(&keys, 30)),
        })
    }

    /// Case, spaces and punctuation do not count, and a start that only one choice has is enough.
    fn choice(&self, typed: &str) -> Result<String, String> {
        if typed.is_empty()
            || typed == self.value
            || self.choices.is_empty()
            || self.choices.iter().any(|one| one == typed)
        {
            return Ok(typed.to_owned());
        }
        let bare = |text: &str| text::fold(text).replace(|letter: char| !letter.is_alphanumeric(), "");
        let wanted = bare(typed);
        let mut fitting: Vec<_> = self.choices.iter().filter(|one| bare(one) == wanted).collect();
        if fitting.is_empty() && !wanted.is_empty() {
            fitting = self.choices.iter().filter(|one| bare(one).starts_with(&wanted)).collect();
        }
        match fitting[..] {
            [only] => Ok(only.clone()),
            [] => Err(format!("{} cannot be \"{typed}\". Give one of: {}", self.key, text::some_of(&self.choices, 24))),
            _ => Err(format!("for {}, \"{typed}\" could mean {}", self.key, text::some_of(&fitting, 12))),
        }
    }
}
