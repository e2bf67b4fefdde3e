//! The map viewer: the layer in half blocks, its pins as text, and a legend.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line as Row;
use ratatui::widgets::Clear;

use super::bars::{Hint, hint, hint_as};
use super::cover;
use super::parts::{self, Pane, put, span};
use crate::base::line::Tone;
use crate::base::text;
use crate::level::draw;
use crate::tui::app::App;
use crate::tui::dialog::Viewer;
use crate::tui::keys::Action;

pub fn draw(frame: &mut Frame, body: Rect, viewer: &Viewer, app: &App) -> Vec<Hint> {
    frame.render_widget(Clear, body);
    let [map, side] =
        Layout::horizontal([Constraint::Fill(1), Constraint::Length((body.width / 4).min(28))]).areas(body);
    viewer.size.set([u32::from(map.width - 2), u32::from(map.height - 2) * 2]);
    let layer = viewer.shown();
    let view = viewer.view();
    let layers = &viewer.scene.layers;
    let title = if layers.len() > 1 { format!("{} · {}", viewer.title, layer.name) } else { viewer.title.clone() };
    let inside = parts::pane(
        frame,
        map,
        Pane {
            title: &title,
            remark: &format!("at {:.0}, {:.0}", view.centre[0].floor(), view.centre[1].floor()),
            has_focus: true,
            padding: 0,
        },
    );
    cover::blocks(frame, inside, &draw::render(layer, &view, &viewer.hidden), app);

    // Labels first, and a row below their place, so that a marker on the same cell shows.
    let marked = viewer.marked();
    for (index, pin) in layer.pins.iter().enumerate() {
        let [x, y] = view.pixel(pin.at);
        let column = x - text::width(&pin.text) as f64 / 2.0;
        let row = y / 2.0 + if pin.size.is_none() { 1.0 } else { 0.0 };
        if (0.0..f64::from(inside.width)).contains(&x) && (0.0..f64::from(inside.height)).contains(&row) {
            let column = (column.round() as u16).min(inside.width - 1);
            let shown = text::clip(&pin.text, usize::from(inside.width - column));
            let style = if Some(index) == marked { Style::reset().bold().reversed() } else { Style::reset().bold() };
            frame.buffer_mut().set_string(inside.x + column, inside.y + row as u16, shown, style);
        }
    }

    let inside = parts::pane(frame, side, Pane { title: "Legend", remark: "", has_focus: false, padding: 1 });
    let clip = |name: &str| text::clip(name, usize::from(inside.width).saturating_sub(3));
    let swatch = |color, sign: &str, name: String| {
        Row::from(vec![
            span(Tone::Plain, sign).patch_style(Style::new().fg(cover::color(color, app))),
            span(Tone::Plain, name),
        ])
    };
    let mut rows = Vec::new();
    let listed = if layers.len() > 1 { 6 } else { 0 };
    for (index, one) in layers.iter().enumerate().skip(viewer.layer.saturating_sub(3)).take(listed) {
        let (tone, sign) = if index == viewer.layer { (Tone::Accent, ">") } else { (Tone::Faint, " ") };
        rows.push(Row::from(span(tone, format!("{sign}  {}", clip(&one.name)))));
    }
    if let Some((pin, link)) = marked.map(|pin| &layer.pins[pin]).and_then(|pin| Some((pin, pin.link?))) {
        rows.extend([
            Row::default(),
            Row::from(span(Tone::Warning, clip(&format!("{} → {}", pin.text, layers[link].name)))),
        ]);
    }
    if !rows.is_empty() {
        rows.push(Row::default());
    }
    for (index, overlay) in layer.overlays.iter().enumerate() {
        let sign = format!("{} [{}] ", index + 1, if viewer.hidden.contains(&index) { ' ' } else { 'x' });
        rows.push(swatch(overlay.color, &sign, overlay.name.clone()));
    }
    let shade =
        |color| if app.options.colors { "██ ".to_owned() } else { format!("{0}{0} ", cover::shade(&[color])) };
    rows.extend(
        layer.legend.iter().take(inside.height.into()).map(|(name, color)| swatch(*color, &shade(*color), clip(name))),
    );
    put(frame, inside, rows);

    let mut hints = vec![("←↑↓→", "pan"), ("+ -", "zoom"), hint(Action::Fit)];
    if layers.len() > 1 {
        hints.push(("[ ]", "layer"));
    }
    if layer.pins.iter().any(|pin| pin.size.is_some()) {
        hints.push(hint(Action::NextPin));
    }
    if marked.is_some_and(|pin| layer.pins[pin].link.is_some()) {
        hints.push(hint(Action::Follow));
    }
    if !layer.overlays.is_empty() {
        hints.push(("1 2 3", "show or hide"));
    }
    hints.push(hint_as(Action::Back, "close"));
    hints
}
