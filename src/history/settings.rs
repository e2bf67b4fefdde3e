//! The game's autosave settings, read leniently and never written.

use std::path::Path;

use chrono::TimeDelta;

use crate::codec::json;
use crate::disk::look;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// How many copies a ring keeps.
    pub ring_size: usize,
    /// From the first unsaved edit to its save.
    pub countdown: TimeDelta,
}

impl Settings {
    const RING_SIZE: usize = 25;

    /// A file that is absent or damaged, or a value that makes no sense, leaves the default.
    pub fn of(root: &Path) -> Self {
        let bytes = look::read(&root.join("settings.json"), 16 << 20).unwrap_or_default();
        let bytes = json::mend::mend(&bytes).map_or(bytes, |mended| mended.bytes);
        let number = |key| {
            // Each record on the way may or may not have an envelope of its own.
            let unwrapped = |text| json::find(text, &["v"]).and_then(|span| text.get(span)).unwrap_or(text);
            let step = |text, key| Some(&unwrapped(text)[json::find(unwrapped(text), &[key])?]);
            let value = ["game_editor", "savings", key].into_iter().try_fold(&bytes[..], step)?;
            str::from_utf8(value).ok()?.trim_matches('"').parse::<f64>().ok()
        };
        Self {
            ring_size: number("max_autosave_files").map_or(0, |size| size as usize).max(Self::RING_SIZE),
            countdown: TimeDelta::seconds(
                number("rate").filter(|rate| (1.0..=86_400.0).contains(rate)).map_or(60, |rate| rate as i64),
            ),
        }
    }
}
