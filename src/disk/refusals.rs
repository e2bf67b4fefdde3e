//! Why a change that was planned cannot be carried out.

use std::path::Path;

use crate::base::error::Error;

pub fn changed_meanwhile(path: &Path) -> Error {
    Error::Overtaken(format!(
        "{} changed after the plan was made, perhaps by a save in the game. That save stays, and nothing was changed; try again",
        path.display()
    ))
}

pub fn root_is_gone(root: &Path) -> Error {
    Error::refused(format!("{} is no longer there. Is its disk plugged in?", root.display()))
}
