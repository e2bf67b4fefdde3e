//! The list of levels.

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line as Row, Span};

use super::parts::{self, Pane, cell, put, span, take_rows};
use crate::base::clock::Clock;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::level::{Called, Role};
use crate::library::{Level, Sort};
use crate::present::Measure;
use crate::tui::app::App;
use crate::tui::keyboard::Focus;

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Format,
    Measure(Measure),
    Changed,
    /// Without the "ago".
    Age,
    Author,
    Tags,
    Objects,
    NewestCopy,
}

impl Column {
    fn heading_and_width(self) -> (&'static str, usize) {
        match self {
            Self::Format => ("Format", 6),
            Self::Measure(measure @ Measure::Length) => (measure.heading(), 6),
            Self::Measure(measure @ Measure::Difficulty) => (measure.heading(), 11),
            Self::Measure(measure @ Measure::Size) => (measure.heading(), 8),
            Self::Changed => ("Changed", 13),
            Self::Age => ("Changed", 9),
            Self::Author => ("Author", 12),
            Self::Tags => ("Tags", 14),
            Self::Objects => ("Objects", 7),
            Self::NewestCopy => ("Newest copy", 11),
        }
    }

    fn of(self, level: &Level, clock: Clock) -> Option<String> {
        let short_age = |time| clock.age(time).replace(" ago", "").replace("in the ", "");
        match self {
            Self::Format => level.format(Role::Level).map(|format| format.to_string()),
            Self::Measure(Measure::Length) => {
                Some(format!("{:>5}", Measure::Length.of(level).as_deref().unwrap_or("-")))
            }
            Self::Measure(measure) => measure.of(level),
            Self::Changed => level.modified().map(|time| clock.age(time)),
            Self::Age => level.modified().map(short_age),
            Self::Author => Some(level.card().authors.join(", ")),
            Self::Tags => Some(level.card().tags.join(", ")),
            Self::Objects => level.reading.facts.as_ref().map(|facts| format!("{:>7}", text::number(facts.objects))),
            Self::NewestCopy => level
                .copies
                .map(|copies| copies.newest.filter(|_| copies.has_a_good_one).map_or("none".into(), short_age)),
        }
    }
}

/// As many as fit beside a readable name, and always the one that the list is sorted by.
fn columns(width: u16, sort: Sort) -> Vec<Column> {
    use Column::{Age, Author, Changed, Format, NewestCopy, Objects, Tags};
    let measure = Column::Measure(Measure::for_sort(sort));
    let [length, difficulty, size] = [Measure::Length, Measure::Difficulty, Measure::Size].map(Column::Measure);
    match width {
        ..40 if matches!(sort, Sort::Name | Sort::Status) => vec![Format],
        ..40 => vec![if sort == Sort::Modified { Age } else { measure }],
        40..48 if matches!(sort, Sort::Name | Sort::Status | Sort::Modified) => vec![Format, Age],
        40..48 => vec![Format, measure],
        48..58 => vec![Format, measure, Age],
        58..68 => vec![Format, measure, Changed],
        68..76 => vec![Author, measure, Age, NewestCopy],
        76..86 => vec![Author, Format, measure, Age, NewestCopy],
        86..94 => vec![Author, Format, measure, Objects, Age, NewestCopy],
        94..108 => vec![Author, Tags, Objects, if sort == Sort::Name { size } else { measure }, Age, NewestCopy],
        108..124 => vec![
            Author,
            Tags,
            Format,
            if sort == Sort::Difficulty { difficulty } else { length },
            Objects,
            size,
            Age,
            NewestCopy,
        ],
        124.. => vec![Author, Tags, Format, length, difficulty, Objects, size, Age, NewestCopy],
    }
}

/// The folder that it lies in gets the room that the name leaves.
fn name_and_place(level: &Level, tone: Tone, width: usize) -> Vec<Span<'static>> {
    const LEAST: usize = 6;
    let name = if level.is_starred { format!("★ {}", level.shown_name()).into() } else { level.shown_name() };
    let room = width.saturating_sub(text::width(&name) + 2);
    let to_tell_it_apart =
        if level.namesakes.by_name { Some(Called::short(&level.last_name()).to_owned()) } else { None };
    match level.place().or(to_tell_it_apart.filter(|folder| *folder != name)) {
        Some(place) if room >= LEAST => {
            vec![cell(tone, &name, width - room), cell(Tone::Faint, &text::clip_start(&place, room), room)]
        }
        _ => vec![cell(tone, &name, width)],
    }
}

pub fn draw(frame: &mut Frame, area: Rect, app: &App) {
    let listing = &app.listing;
    let mut title = vec![if listing.problems_only { "Problems" } else { "Levels" }.to_owned()];
    if listing.sort != Sort::default() {
        title.push(format!("by {}", listing.sort.name()));
    }
    if !listing.filter.value().is_empty() {
        title.push(format!("/{}", listing.filter.value()));
    }
    let place = match listing.shown.len() {
        _ if app.is_loading() => String::new(),
        0 => String::new(),
        all => format!("{} of {}", text::number(listing.cursor.at + 1), text::number(all)),
    };
    let has_focus = app.keyboard.focus != Focus::History && app.dialogs.is_empty();
    let mut inside =
        parts::pane(frame, area, Pane { title: &title.join(" · "), remark: &place, has_focus, padding: 0 });
    let columns = columns(inside.width, listing.sort);
    let name_width =
        usize::from(inside.width) - 4 - columns.iter().map(|one| one.heading_and_width().1 + 1).sum::<usize>();
    let cells = |text: &dyn Fn(Column) -> String| {
        let one = |column: &Column| cell(Tone::Faint, &format!(" {}", text(*column)), column.heading_and_width().1 + 1);
        columns.iter().map(one).collect::<Vec<_>>()
    };
    let heading =
        [vec![cell(Tone::Faint, "    Name", name_width + 4)], cells(&|column| column.heading_and_width().0.into())];
    put(frame, take_rows(&mut inside, 1), [Row::from(heading.concat())]);
    let row = |row: usize| {
        let level = listing.level(listing.shown[row]);
        let is_current = row == listing.cursor.at && !app.is_loading();
        let (sign, tone) = level.sign();
        let is_marked = listing.marks.contains(&level.path);
        let marks = format!("{}{}", if is_current { ">" } else { " " }, if is_marked { "*" } else { " " });
        let mut start = vec![span(Tone::Accent, marks), cell(tone, sign, 2)];
        start.extend(name_and_place(level, if is_marked { Tone::Accent } else { Tone::Plain }, name_width));
        let row =
            Row::from([start, cells(&|column| column.of(level, app.clock).unwrap_or_else(|| "-".into()))].concat());
        if is_current { parts::selected(row, has_focus) } else { row }
    };
    put(frame, inside, listing.cursor.window(inside, listing.shown.len()).map(row));
    if listing.shown.is_empty() && !app.is_loading() {
        let why = match listing.filter.value() {
            "" => "No level has a problem. ! shows them all.",
            _ => "No level matches. Esc clears the filter.",
        };
        let inside = inside.inner(Margin::new(2, 1));
        put(frame, inside, parts::wrapped(&[Line::new(Tone::Plain, why)], inside.width));
    }
}
