//! A cover: by the terminal's image protocol, or else in half blocks, two square pixels to a cell.

use image::RgbImage;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Color;

use crate::present::cover::Picture;
use crate::tui::Graphics;
use crate::tui::app::App;
use crate::tui::graphics::Cover;

/// The columns and rows that a picture takes, with its proportions kept, in at most this room.
pub fn size_in(picture: &Picture, columns: u16, rows: u16) -> (u16, u16) {
    let ratio = f64::from(picture.width()) / f64::from(picture.height().max(1));
    let width = (f64::from(rows) * 2.0 * ratio).round().clamp(1.0, f64::from(columns.max(1)));
    (width as u16, (width / ratio / 2.0).round().clamp(1.0, f64::from(rows.max(1))) as u16)
}

pub fn draw(frame: &mut Frame, area: Rect, cover: &Cover, app: &App) {
    cover.room.set(area.as_size());
    // A dialog cannot be drawn over a real picture.
    let is_covered = !app.dialogs.is_empty() || app.editing.sitting.is_some();
    if !is_covered
        && let Some(encoded) = &cover.encoded
        && encoded.size() == area.as_size()
    {
        return frame.render_widget(ratatui_image::Image::new(encoded), area);
    }
    let pixels = cover.picture.thumbnail_exact(area.width.into(), u32::from(area.height) * 2).into_rgba8();
    let on_black = |x, y| {
        let [r, g, b, a] = pixels.get_pixel(x, y).0;
        image::Rgb([r, g, b].map(|channel| (u16::from(channel) * u16::from(a) / 255) as u8))
    };
    blocks(frame, area, &RgbImage::from_fn(pixels.width(), pixels.height(), on_black), app);
}

/// `pixels` must be as wide as `area`, and twice as tall.
pub fn blocks(frame: &mut Frame, area: Rect, pixels: &RgbImage, app: &App) {
    for position in area.positions() {
        let [upper, lower] = [0, 1]
            .map(|half| pixels.get_pixel((position.x - area.x).into(), u32::from(position.y - area.y) * 2 + half).0);
        let cell = &mut frame.buffer_mut()[position];
        if app.options.colors {
            cell.set_char('▀').set_fg(color(upper, app)).set_bg(color(lower, app));
        } else {
            cell.set_char(shade(&[upper, lower]));
        }
    }
}

/// With no colour, brightness is all that can be shown.
pub fn shade(colors: &[[u8; 3]]) -> char {
    let light = colors.iter().flatten().map(|&channel| usize::from(channel)).sum::<usize>() / (3 * colors.len());
    [' ', '░', '▒', '▓', '█'][(light / 40).min(4)]
}

/// The nearest that the terminal has.
pub fn color([r, g, b]: [u8; 3], app: &App) -> Color {
    match app.options.graphics {
        Graphics::Palette => {
            Color::Indexed(16 + [r, g, b].iter().fold(0, |index, channel| index * 6 + channel.saturating_sub(35) / 40))
        }
        _ => Color::Rgb(r, g, b),
    }
}
