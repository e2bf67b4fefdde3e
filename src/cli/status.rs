//! `status`.

use serde_json::json;

use super::context::Context;
use super::exit::Exit;
use crate::base::error::Result;
use crate::present::status::{WaysOut, lines};
use crate::query::status;

const WAYS_OUT: WaysOut = WaysOut {
    watch: "Run: levelkeep service install",
    back_up: "Run: levelkeep backup --all --if-changed",
    send: "Run: levelkeep backup --all --to DIR",
};

pub fn status(context: &Context) -> Result<Exit> {
    let library = context.library(None)?;
    let clock = context.clock;
    let safety = context.console.with_progress("Looking", |progress| status::of(&library, progress))?;
    let elsewhere = safety.elsewhere.as_ref().map(|one| {
        json!({
            "folder": one.folder.to_string_lossy(),
            "time": one.newest.map(|time| clock.rfc3339(time)),
            "present": one.lacks.is_some(),
            "lacks": one.lacks,
            "same_disk": one.is_on_same_disk,
        })
    });
    let value = json!({
        "root": library.root.path.to_string_lossy(),
        "levels": safety.levels,
        "watching": safety.is_watched,
        "service": safety.starts_at_login,
        "unprotected": safety.unprotected,
        "behind": safety.behind,
        "without_backup": safety.without_backup,
        "elsewhere": elsewhere,
        "space": safety.space,
    });
    context.console.report(&value, || lines(&safety, &WAYS_OUT, clock)).map(|()| Exit::Done)
}
