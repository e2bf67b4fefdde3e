//! A JSON pointer in which `*` is any key or index, and `**` any depth.

use crate::codec::json::{Index, ValueId};
use crate::level::parts::Place;

#[derive(Clone, Debug, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Pointer {
    steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Step {
    /// In a list, an index.
    Key(String),
    Any,
    AnyDepth,
}

impl TryFrom<String> for Pointer {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let Some(rest) = text.strip_prefix('/') else {
            return Err(format!("a pointer starts with a slash, as in \"/{text}\""));
        };
        let step = |step: &str| match step {
            "*" => Step::Any,
            "**" => Step::AnyDepth,
            key => Step::Key(key.replace("~1", "/").replace("~0", "~")),
        };
        let steps: Vec<_> = rest.split('/').map(step).collect();
        // Each one multiplies the ways in which a place can match.
        if steps.iter().filter(|step| **step == Step::AnyDepth).count() > 2 {
            return Err("a pointer takes at most two **".into());
        }
        Ok(Self { steps })
    }
}

impl Pointer {
    /// For one that ends in `*`: the lists or objects whose children it stands for.
    pub fn container(&self) -> Option<Self> {
        let (Step::Any, steps) = self.steps.split_last()? else { return None };
        Some(Self { steps: steps.to_vec() })
    }

    /// The keys that it spells out.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.steps.iter().filter_map(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None })
    }

    /// In the order of the text.
    pub fn find(&self, index: &Index) -> Vec<ValueId> {
        let mut found = vec![Index::TOP];
        for step in &self.steps {
            let mut next = Vec::new();
            for value in found {
                match step {
                    Step::Any => next.extend(index.children(value)),
                    Step::AnyDepth if next.last().is_some_and(|last| *last >= value) => {}
                    Step::AnyDepth => next.extend(index.value_ids_in(value)),
                    Step::Key(key) if index.is_array(value) => {
                        next.extend(key.parse().ok().and_then(|position| index.children(value).nth(position)))
                    }
                    Step::Key(key) => next.extend(index.member(value, key)),
                }
            }
            next.sort_unstable();
            found = next;
        }
        found
    }

    /// The texts that it leads to.
    pub fn texts<'a>(&self, index: &'a Index) -> impl Iterator<Item = std::borrow::Cow<'a, str>> + use<'a> {
        self.find(index).into_iter().filter_map(|value| index.string(value)).filter(|text| !text.trim().is_empty())
    }

    pub fn leads_to(&self, place: &Place) -> bool {
        matches(&self.steps, place)
    }
}

fn matches(steps: &[Step], place: &Place) -> bool {
    match (steps.split_last(), place.outer()) {
        (None, outer) => outer.is_none(),
        (Some((Step::AnyDepth, before)), outer) => {
            matches(before, place) || outer.is_some_and(|outer| matches(steps, outer))
        }
        (Some(_), None) => false,
        (Some((Step::Any, before)), Some(outer)) => matches(before, outer),
        (Some((Step::Key(key), before)), Some(outer)) => {
            let is_it = place.position().map_or(place.key() == key, |position| key.parse() == Ok(position));
            is_it && matches(before, outer)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::Role;

    fn pointer(text: &str) -> Pointer {
        text.to_owned().try_into().unwrap()
    }

    #[test]
    fn wildcards_find_each_value_once() {
        let index = Index::of(br#"{"a/b":"1","l":[{"n":"2","l":[{"n":"3"}]},{"n":"4"}],"n":"5"}"#.to_vec());
        for (text, found) in
            [("/a~1b", "1"), ("/l/*/n", "24"), ("/l/1/n", "4"), ("/**/n", "2345"), ("/**/l/**/n", "234"), ("/x/*", "")]
        {
            assert_eq!(pointer(text).texts(&index).collect::<String>(), found, "{text}");
        }
    }

    #[test]
    fn a_place_matches_as_its_value_would() {
        let top = Place::top(Role::Level);
        let layers = top.member("layers");
        let group = layers.item(2);
        let inner = group.member("layers");
        for (text, fits) in [("/layers", false), ("/**/layers", true), ("/layers/*/layers", true), ("/*/1/*", false)] {
            assert_eq!(pointer(text).leads_to(&inner), fits, "{text}");
        }
        assert!(pointer("/**/layers").leads_to(&layers) && pointer("/*").container().unwrap().leads_to(&top));
    }
}
