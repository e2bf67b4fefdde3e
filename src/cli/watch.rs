//! `watch`: runs until it is stopped, and says what it copies and what breaks.

use std::sync::mpsc;
use std::time::Duration;

use chrono::TimeDelta;

use super::change::carry_out;
use super::context::Context;
use super::exit::Exit;
use crate::base::error::{IoContext, Result};
use crate::base::line::{Line, Tone};
use crate::base::{platform, text};
use crate::library::Library;
use crate::library::watcher::{self, News};
use crate::ops::Report;
use crate::session::Request;
use crate::session::saves::{self, Saves};
use crate::session::watch::{Round, Watch};

pub fn watch(context: &Context, interval: Option<TimeDelta>) -> Result<Exit> {
    let root = context.root(None)?;
    let clock = context.clock;
    let interval = interval.unwrap_or(context.config.interval());
    let chosen = |library: &Library| root.selected.clone().map_or_else(|| library.paths(), |level| vec![level]);
    if context.globals.dry_run {
        return carry_out(context, &root, |library| Ok(Request::Autosave(chosen(library))));
    }
    // A terminal that has been closed must not cost the last copy.
    let say = |tone, text: String| {
        let time = clock.local(clock.now()).format("%H:%M:%S ").to_string();
        let _ = context.console.print(&[Line::led(tone, time, text)]);
    };
    let warn = |text: String| context.console.tell(&[Line::led(Tone::Warning, "warning: ", text)]);

    // `None` ends the watch.
    let (sender, news) = mpsc::channel();
    let on_signal = sender.clone();
    platform::on_termination(move || drop(on_signal.send(None))).doing("listen for", "Ctrl-C".as_ref())?;
    watcher::watch(root.levels.clone(), move |news| sender.send(Some(news)).is_ok());

    let mut library = Library::scan(&root, clock)?;
    let mut watch = Watch::new(interval, root.selected.clone());
    let levels = chosen(&library);
    let count = text::count(levels.len(), "level");
    let seconds = interval.as_seconds_f64();
    let folder = root.levels.display();
    say(Tone::Faint, format!("Watching {count} in {folder}, with a copy at most every {seconds} s. Ctrl-C stops."));
    for warning in levels.iter().filter_map(|level| saves::warning(&library, level)) {
        warn(warning.message());
    }
    watch.take_scan(&library, Vec::new());

    let mut whole = Report { root: root.path.display().to_string(), ..Report::default() };
    // Says whether every copy was taken.
    let mut run = |watch: &mut Watch, round: Option<Round>, library: &Library| {
        let changes = round.map(|round| watch.take_copies(round.run(library), clock.now())).unwrap_or_default();
        for change in &changes {
            for problem in change.error.iter().chain(&change.notes) {
                warn(format!("{}: {problem}", change.folder));
            }
            if change.applied {
                say(Tone::Good, format!("{}: saved {}", change.folder, change.snapshots.join(", ")));
            }
            whole.applied |= change.applied;
        }
        let is_complete = changes.iter().all(|change| change.error.is_none());
        if context.console.json {
            whole.changes.extend(changes);
        }
        is_complete
    };
    loop {
        let round = watch.due(clock.now());
        run(&mut watch, round, &library);
        match news.recv_timeout(watch.next_in(clock.now()).unwrap_or(Duration::MAX)) {
            Ok(Some(News::Polling(why))) => warn(why),
            Ok(Some(News::Lost)) => {
                warn(format!("{folder} is gone or was replaced. Watching goes on in the folder that has its name."));
                watch.lose_sight();
            }
            Ok(Some(News::Changed(_))) => match Library::scan(&root, clock) {
                Ok(now) => {
                    let Saves { changed, warnings } = Saves::between(&library, &now);
                    library = now;
                    for (_, warning) in warnings {
                        warn(warning.message());
                    }
                    watch.take_scan(&library, changed);
                }
                Err(error) => {
                    warn(error.to_string());
                    watch.lose_sight();
                }
            },
            Ok(None) => break,
            Err(_) => {}
        }
    }
    let round = watch.last();
    let is_complete = run(&mut watch, round, &library);
    context.console.answer(&whole, Vec::new).map(|()| Exit::failed_if(!is_complete))
}
