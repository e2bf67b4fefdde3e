//! How many shapes are alive at once, with the copies that prefabs bring.

use foldhash::HashMap;
use uuid::Uuid;

use super::objects::Scope;
use crate::base::text;

/// How many shapes each shows with ease, and at most.
const DEVICES: [(&str, i64, i64); 3] =
    [("phone", 1_000, 2_000), ("weak PC", 5_000, 20_000), ("average PC", 50_000, 100_000)];

/// Prefabs in prefabs multiply. Counts stop here, so that their sums cannot overflow.
const MOST_ALIVE: i64 = 10_000_000_000;

/// From each frame on, how many are alive. Frames rise, and the last count is 0.
type Course = Vec<(i64, i64)>;

pub struct Peak {
    pub shapes: i64,
    pub frame: i64,
    /// Otherwise it is an upper bound.
    is_exact: bool,
}

/// `order` has the prefabs among `scopes` with each after those that it places.
pub fn peak(scopes: &[Scope], order: &[usize], frames: i64) -> Peak {
    let mut weigher = Weigher { prefabs: HashMap::default(), steps_left: 20_000_000, is_exact: true };
    for scope in order.iter().map(|&index| &scopes[index]) {
        let course = weigher.course(scope);
        let most = course.iter().map(|(_, alive)| *alive).max().unwrap_or(0);
        weigher.prefabs.extend(scope.prefab.map(|(id, _)| (id, (course, most))));
    }
    let played = weigher.course(&scopes[0]).into_iter().filter(|(frame, _)| *frame <= frames);
    let (frame, shapes) = played.min_by_key(|(_, alive)| -alive).unwrap_or((1, 0));
    Peak { shapes, frame, is_exact: weigher.is_exact }
}

struct Weigher {
    /// Each one's course, and its highest count.
    prefabs: HashMap<Uuid, (Course, i64)>,
    /// Once they are used up, a placement counts as its prefab's peak all through.
    steps_left: usize,
    is_exact: bool,
}

impl Weigher {
    fn course(&mut self, scope: &Scope) -> Course {
        let mut changes = HashMap::<i64, i64>::default();
        let mut add = |from: i64, to: i64, alive: i64| {
            if from < to && alive > 0 {
                *changes.entry(from).or_default() += alive;
                *changes.entry(to).or_default() -= alive;
            }
        };
        for object in scope.objects.iter().filter(|object| object.is_active) {
            let (start, end) = (object.start, object.start + object.duration.max(1));
            let Some(placement) = &object.placement else {
                add(start, end, object.is_shape().into());
                continue;
            };
            let Some((course, most)) = self.prefabs.get(&placement.prefab) else { continue };
            let Some(left) = self.steps_left.checked_sub(course.len()) else {
                self.is_exact = false;
                add(start, end, *most);
                continue;
            };
            self.steps_left = left;
            let shift = start - 1 - placement.offset;
            for pair in course.windows(2) {
                add((pair[0].0 + shift).max(start), (pair[1].0 + shift).min(end), pair[0].1);
            }
        }
        let mut course: Course = changes.into_iter().collect();
        course.sort_unstable();
        let mut alive = 0;
        for (_, change) in &mut course {
            alive += *change;
            *change = alive.min(MOST_ALIVE);
        }
        course
    }
}

impl Peak {
    /// A line for the card.
    pub fn describe(&self, time: &str) -> String {
        let verdicts = DEVICES.map(|(device, easy, most)| match self.shapes {
            shapes if shapes <= easy => format!("{device} fine"),
            shapes if shapes <= most => format!("{device} heavy"),
            _ => format!("{device} too heavy"),
        });
        let bound = if self.is_exact { "" } else { "at most " };
        format!(
            "Peak: {bound}{} at once, at {time} ({})",
            text::count(self.shapes as usize, "shape"),
            verdicts.join(", ")
        )
    }
}
