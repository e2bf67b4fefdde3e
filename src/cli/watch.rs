//! `watch`: runs until it is stopped, and says what it copies and what breaks.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use chrono::TimeDelta;

use super::Exit;
use super::change::carry_out;
use super::context::Context;
use crate::base::error::{IoContext, Result};
use crate::base::line::{Line, Tone};
use crate::base::{platform, text};
use crate::disk::Progress;
use crate::library::Library;
use crate::library::watcher::{self, News};
use crate::ops::watch::{self, Saves, Schedule};
use crate::ops::{Report, Request};

pub fn watch(context: &Context, interval: Option<TimeDelta>) -> Result<Exit> {
    let (root, clock, interval) = (context.root(None)?, context.clock, interval.unwrap_or(context.config.interval()));
    let chosen = |library: &Library| root.selected.clone().map_or_else(|| library.paths(), |level| vec![level]);
    if context.globals.dry_run {
        return carry_out(context, &root, |library| Ok(Request::Autosave(chosen(library))));
    }
    let say = |tone, text: String| {
        context.console.print(&[Line::led(tone, clock.local(clock.now()).format("%H:%M:%S ").to_string(), text)])
    };
    let warn = |text: String| context.console.tell(&[Line::led(Tone::Warning, "warning: ", text)]);

    // `None` ends the watch.
    let (sender, news) = mpsc::channel();
    let (progress, on_signal) = (Arc::new(Progress::default()), sender.clone());
    let stop = progress.clone();
    let stop = move || {
        stop.cancel();
        drop(on_signal.send(None));
    };
    platform::on_termination(stop).doing("listen for", "Ctrl-C".as_ref())?;
    watcher::watch(root.levels.clone(), move |news| sender.send(Some(news)).is_ok());

    let (mut library, mut schedule, mut whole) =
        (Library::scan(&root, clock)?, Schedule::every(interval), Report::default());
    let levels = chosen(&library);
    let (count, seconds) = (text::count(levels.len(), "level"), interval.as_seconds_f64());
    say(
        Tone::Faint,
        format!("Watching {count} in {}, with a copy at most every {seconds} s. Ctrl-C stops.", root.levels.display()),
    )?;
    levels.iter().filter_map(|level| watch::warning(&library, level)).for_each(warn);
    schedule.add(levels);
    while !progress.is_cancelled() {
        let due = schedule.take_due(clock.now());
        for change in watch::copy(&library, due, &progress).unwrap_or_default().changes {
            change.error.iter().chain(&change.notes).for_each(|problem| warn(format!("{}: {problem}", change.folder)));
            if change.applied {
                schedule.rest(change.level.clone(), clock.now());
                say(Tone::Good, format!("{}: saved {}", change.folder, change.snapshots.join(", ")))?;
            }
            whole.applied |= change.applied;
            whole.changes.extend(context.console.json.then_some(change));
        }
        match news.recv_timeout(schedule.next_in(clock.now()).unwrap_or(Duration::MAX)) {
            Ok(Some(News::Polling(why))) => warn(why),
            Ok(Some(News::Changed(_))) => match Library::scan(&root, clock) {
                Ok(now) => {
                    let Saves { changed, warnings } = Saves::between(&std::mem::replace(&mut library, now), &library);
                    warnings.into_iter().for_each(|(_, text)| warn(text));
                    schedule.add(
                        changed.into_iter().filter(|level| root.selected.as_ref().is_none_or(|only| only == level)),
                    );
                }
                Err(error) => warn(error.to_string()),
            },
            Ok(None) | Err(_) => {}
        }
    }
    context.console.answer(&whole, Vec::new).map(|()| Exit::Done)
}
