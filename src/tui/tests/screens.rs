//! Each view at 80×24, with and without colour. `INSTA_UPDATE=always cargo test` takes new pictures.

use ratatui::buffer::Cell;
use ratatui::style::{Color, Modifier};

use super::*;
use crate::library::NoRoot;

/// Reverse video, else the colour's initial (`#` for a picture), else bold or dim.
fn mark(cell: &Cell) -> char {
    match cell.fg {
        _ if cell.modifier.contains(Modifier::REVERSED) => '=',
        Color::Rgb(..) | Color::Indexed(_) => '#',
        Color::Reset if cell.symbol() == " " => ' ',
        Color::Reset if cell.modifier.contains(Modifier::BOLD) => 'B',
        Color::Reset if cell.modifier.contains(Modifier::DIM) => '.',
        Color::Reset => ' ',
        color => color.to_string().to_lowercase().remove(0),
    }
}

/// The text beside its styles, without the header, which holds a temporary path.
fn picture(journey: &mut Journey) -> String {
    let mut both = String::new();
    for colors in [true, false] {
        journey.app.options.colors = colors;
        let (screen, buffer) = (journey.screen(), journey.buffer());
        assert!(colors || buffer.content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
        both += if colors { "In colour\n" } else { "With NO_COLOR\n" };
        for (row, cells) in screen.lines().zip(buffer.content.chunks(80)).skip(1) {
            both += format!("{} {}", text::fit(row, 80), cells.iter().map(mark).collect::<String>()).trim_end();
            both.push('\n');
        }
    }
    both
}

#[test]
fn every_view_looks_as_it_did() {
    let views = [
        ("levels", "j jjjj"),
        ("history", "/volcano\n\tj"),
        ("menu", "\n"),
        ("help", "?"),
        ("repair", "/glass\nr"),
        ("restore", "/volcano\n\tj\n"),
        ("form", "/volcano\ne\t\t\t, s"),
        ("tagging", "^ae"),
        ("tree", "/volcano\nv/pos\nnn"),
        ("text", "v"),
        ("export", "x"),
        ("rooms", "/spark\nm"),
        ("conflicts", "/swift\nC"),
        ("files", "/spark\nv"),
        ("tile-map", "/salt\nm"),
        ("vtt-map", "/guard\nm2"),
        ("libraries", "R"),
        ("leaving", "/volcano\ne!⎋"),
    ];
    for (name, keys) in views {
        // A hint is quoted for the system's shell.
        let picture =
            picture(Journey::samples().press(keys)).replace("salvage \"Glass Storm\"", "salvage 'Glass Storm'");
        insta::assert_snapshot!(name, picture);
    }
    let mut start = Journey::over(Files::empty());
    start.app.root = Err(NoRoot { looked: vec!["here".into(), "the game's folder".into()], skipped: Vec::new() });
    insta::assert_snapshot!("start", picture(start.restart()));
}

#[test]
fn a_terminal_that_is_too_small_is_told_so() {
    let mut journey = Journey::samples();
    journey.size = (40, 10);
    journey.shows("too small");
}

#[test]
fn a_terminal_with_an_image_protocol_gets_the_real_picture() {
    use crate::tui::Graphics::*;
    for (graphics, start) in [(Kitty, "\x1b_G"), (Iterm2, "\x1b]1337;"), (Sixel, "\x1bP")] {
        let mut journey = Journey::samples();
        journey.app.options.graphics = graphics;
        journey.app.after_drawing();
        journey.run_one_job();
        assert!(journey.buffer().content.iter().any(|cell| cell.symbol().contains(start)), "{graphics:?}");
    }
}
