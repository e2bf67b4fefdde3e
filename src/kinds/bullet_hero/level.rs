//! What a Bullet Hero level file holds.

use super::codec::{Document, Node, Root};
use super::media::Media;
use super::objects::Object;
use crate::codec::{Encoded, Format};
use crate::level::Facts;
use crate::level::card::Activity;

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
    let resources: Vec<_> = Media::all_in(root.get("resources")).iter().map(Media::resource).collect();
    Facts {
        objects,
        seconds: frames.zip(rate).map(|(frames, rate)| frames as f64 / rate as f64),
        is_empty: objects == 0 && resources.is_empty() && [DEFAULTS, EMPTY].iter().any(is),
        resources: Some(resources),
    }
}

pub fn activity(level: Node, objects: &[Object]) -> Option<Activity> {
    const STRETCHES: usize = 144;
    let game = level.get("game");
    let frames = level.get("settings").get("fdur").int().filter(|&frames| frames > 0)?;
    let stretch = |frame: i64| ((frame - 1).clamp(0, frames - 1) * STRETCHES as i64 / frames) as usize;
    let mut alive = vec![0; STRETCHES];
    for &Object { start, duration, .. } in objects {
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
