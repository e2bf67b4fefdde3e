//! The path to the value that a reader is at, such as `game.objs[3].pos[0].v`.

use std::fmt;

#[derive(Clone, Copy)]
pub enum Step {
    Key(&'static str),
    Index(usize),
}

/// A reader leaves the steps in place when it fails, so they name the fault.
#[derive(Default)]
pub struct Place(pub Vec<Step>);

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("the top level");
        }
        self.0.iter().enumerate().try_for_each(|(position, step)| match step {
            Step::Key(key) if position == 0 => f.write_str(key),
            Step::Key(key) => write!(f, ".{key}"),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}
