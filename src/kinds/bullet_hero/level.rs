//! What a Bullet Hero level file holds.

use super::codec::{Document, Root};
use super::content::source;
use crate::codec::{Encoded, Format};
use crate::level::card::Activity;
use crate::level::{Facts, Resource};

const DEFAULTS: &str = r#"{"g":1,"v":{}}"#;

/// What the game makes for a level whose file is gone: every default, and a 16:9 screen.
pub const EMPTY: &str =
    r#"{"g":1,"v":{"game":{"g":1,"v":{"events":{"g":1,"v":{"screen_limits":[{"slim":[1,{}]}]}}}}}}"#;

pub fn facts(level: &Document) -> Facts {
    let root = level.root();
    let objects = root.get("game").get("objs").len();
    let [frames, rate] = ["fdur", "fps"].map(|key| root.get("settings").get(key).int().filter(|&number| number > 0));
    let is = |json: &&str| {
        Document::read(json.as_bytes(), Format::Json, Root::Level).is_ok_and(|empty| empty.same_as(level))
    };
    let mut resources = Vec::new();
    for (list, noun, id) in [("audios", "audio", "auid"), ("textures", "texture", "txid"), ("fonts", "font", "fnid")] {
        resources.extend(root.get("resources").get(list).items().map(|resource| Resource {
            name: format!("{noun} {}", resource.get(id).int().unwrap_or_default()),
            sources: resource.get("src").items().filter_map(source).collect(),
        }));
    }
    Facts {
        objects,
        seconds: frames.zip(rate).map(|(frames, rate)| frames as f64 / rate as f64),
        is_empty: objects == 0 && resources.is_empty() && [DEFAULTS, EMPTY].iter().any(is),
        resources: Some(resources),
    }
}

pub fn activity(level: &Document) -> Option<Activity> {
    const STRETCHES: usize = 144;
    let game = level.root().get("game");
    let frames = level.root().get("settings").get("fdur").int().filter(|&frames| frames > 0)?;
    let stretch = |frame: i64| ((frame - 1).clamp(0, frames - 1) * STRETCHES as i64 / frames) as usize;
    let mut alive = vec![0; STRETCHES];
    for (start, duration) in game.get("objs").items().filter_map(|object| object.get("sp").span()) {
        if start <= frames {
            for count in alive[stretch(start)..=stretch(start + duration.max(1) - 1)].iter_mut() {
                *count += 1;
            }
        }
    }
    let checkpoints = game.get("events").get("checkpoints").items().filter_map(|checkpoint| checkpoint.get("f").int());
    if alive.iter().all(|&count| count == 0) {
        return None;
    }
    Some(Activity { checkpoints: checkpoints.map(stretch).collect(), alive })
}
