//! Draws a scene's layer into pixels, for the viewer, the thumbnail and `export --as png` alike.
//! The work grows with the pixels and with what is in view, never with a map's extent.

use font8x8::{BASIC_FONTS, GREEK_FONTS, HIRAGANA_FONTS, LATIN_FONTS, UnicodeFonts};
use image::{Rgb, RgbImage};

use super::scene::{Backdrop, Cell, Color, Glow, Layer, Point, Stamp};

const VOID: Color = [18, 18, 24];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// In cells.
    pub centre: Point,
    /// Pixels to a cell.
    pub scale: f64,
    pub size: [u32; 2],
}

impl View {
    /// All of `layer` in a picture of `size`.
    pub fn fitting(layer: &Layer, size: [u32; 2]) -> Self {
        let [low, high] = layer.bounds;
        let scale = [0, 1].map(|axis| f64::from(size[axis]) / (high[axis] - low[axis]));
        let scale = Some(scale[0].min(scale[1])).filter(|scale| scale.is_normal()).unwrap_or(1.0);
        Self { centre: [0, 1].map(|axis| low[axis].midpoint(high[axis])), scale, size }
    }

    /// All of `layer` and no more, in at most `side` pixels each way and `largest` to a cell.
    pub fn whole(layer: &Layer, side: u32, largest: f64) -> Self {
        let [low, high] = layer.bounds;
        let view = Self::fitting(layer, [side; 2]);
        let scale = view.scale.min(largest);
        Self {
            scale,
            size: [0, 1].map(|axis| (((high[axis] - low[axis]) * scale).round_ties_even() as u32).clamp(1, side)),
            ..view
        }
    }

    pub fn pixel(&self, point: Point) -> Point {
        [0, 1].map(|axis| (point[axis] - self.centre[axis]) * self.scale + f64::from(self.size[axis]) / 2.0)
    }

    fn point(&self, pixel: Point) -> Point {
        [0, 1].map(|axis| (pixel[axis] - f64::from(self.size[axis]) / 2.0) / self.scale + self.centre[axis])
    }
}

/// Leaves out the overlays that are `hidden`, and the pins: the terminal writes those as text.
pub fn render(layer: &Layer, view: &View, hidden: &[usize]) -> RgbImage {
    let mut canvas = Canvas { pixels: RgbImage::from_pixel(view.size[0], view.size[1], Rgb(VOID)), view };
    if let Some(backdrop) = &layer.backdrop {
        canvas.backdrop(backdrop, layer.bounds[0]);
    }
    canvas.cells(&layer.cells);
    for stamp in &layer.stamps {
        canvas.stamp(stamp);
    }
    let overlays =
        || layer.overlays.iter().enumerate().filter(|(index, _)| !hidden.contains(index)).map(|(_, overlay)| overlay);
    let width = (view.scale / 14.0).clamp(1.0, f64::from(view.size[0].max(view.size[1])) / 160.0 + 1.0).floor();
    for glow in overlays().flat_map(|overlay| &overlay.glows) {
        canvas.glow(glow);
    }
    for overlay in overlays() {
        for ends in &overlay.lines {
            canvas.line(ends.map(|end| view.pixel(end)), width, overlay.color);
        }
        for glow in &overlay.glows {
            canvas.dot(view.pixel(glow.at), 2.0 * width, overlay.color);
        }
    }
    canvas.pixels
}

/// A whole layer with its pins, at its picture's own size or else at 16 pixels a cell.
pub fn poster(layer: &Layer) -> RgbImage {
    let view = match &layer.backdrop {
        Some(backdrop) => View::whole(layer, 10_000, backdrop.pixels_per_cell),
        None if !layer.stamps.is_empty() => View::whole(layer, 10_000, 1.0),
        None => View::whole(layer, 4096, if layer.overlays.is_empty() { 16.0 } else { 64.0 }),
    };
    let mut canvas = Canvas { pixels: render(layer, &view, &[]), view: &view };
    for pin in &layer.pins {
        let at = view.pixel(pin.at);
        match pin.size.map(|size| (size * view.scale * 0.6).max(3.0)) {
            Some(side) => {
                canvas.dot(at, side + 4.0, VOID);
                canvas.dot(at, side, if pin.link.is_some() { [255, 208, 64] } else { [255; 3] });
            }
            None => canvas.label(at, &pin.text),
        }
    }
    canvas.pixels
}

struct Canvas<'a> {
    pixels: RgbImage,
    view: &'a View,
}

impl Canvas<'_> {
    /// The pixels from `low` to `high` that are on the canvas: at least one each way, however small.
    fn covered(&self, low: Point, high: Point) -> [std::ops::Range<u32>; 2] {
        [0, 1].map(|axis| {
            let (from, to) = (low[axis].round(), high[axis].round());
            let (from, to) = if from == to { (low[axis].floor(), low[axis].floor() + 1.0) } else { (from, to) };
            from as u32..(to as u32).min(self.view.size[axis])
        })
    }

    fn fill(&mut self, low: Point, high: Point, color: Color) {
        let [columns, rows] = self.covered(low, high);
        for y in rows {
            for x in columns.clone() {
                self.pixels.put_pixel(x, y, Rgb(color));
            }
        }
    }

    fn dot(&mut self, at: Point, side: f64, color: Color) {
        self.fill(at.map(|middle| middle - side / 2.0), at.map(|middle| middle + side / 2.0), color);
    }

    fn backdrop(&mut self, backdrop: &Backdrop, corner: Point) {
        let halvings = ((backdrop.pixels_per_cell / self.view.scale).log2() as usize).min(backdrop.sizes.len() - 1);
        let picture = &backdrop.sizes[halvings];
        let density = backdrop.pixels_per_cell / f64::from(1 << halvings);
        for (x, y, pixel) in self.pixels.enumerate_pixels_mut() {
            let point = self.view.point([x, y].map(|pixel| f64::from(pixel) + 0.5));
            let [across, down] = [0, 1].map(|axis| (point[axis] - corner[axis]) * density);
            if across >= 0.0
                && down >= 0.0
                && let Some(found) = picture.get_pixel_checked(across as u32, down as u32)
            {
                *pixel = *found;
            }
        }
    }

    fn cells(&mut self, cells: &[Cell]) {
        let view = self.view;
        let [left, top] = self.view.point([0.0; 2]).map(|edge| edge.floor() as i64);
        let [right, bottom] = view.point(view.size.map(f64::from)).map(|edge| edge.ceil() as i64);
        // From far away many cells share a pixel, and one of them is enough.
        let stride = ((1.0 / view.scale) as i64).max(1);
        // Rows are skipped only where there are far more cells than pixels, so that a sparse map loses none.
        let rows = if cells.len() > 16 * self.pixels.pixels().len() { stride } else { 1 };
        let mut rest = cells;
        let mut skip_to = |y: i64, x: i64| {
            let near = std::iter::successors(Some(1), |reach| Some(reach * 2))
                .find(|&reach| rest.get(reach).is_none_or(|cell| (cell.y, cell.x) >= (y, x)));
            rest = &rest[rest[..near.unwrap_or(0).min(rest.len())].partition_point(|cell| (cell.y, cell.x) < (y, x))..];
            rest.first().copied().filter(|cell| cell.y <= bottom)
        };
        let mut next = skip_to(top, left);
        while let Some(Cell { x, y, color }) = next {
            if (left..=right).contains(&x) {
                let corner = view.pixel([x as f64, y as f64]);
                self.fill(corner, corner.map(|edge| edge + view.scale), color);
            }
            next = match x.checked_add(stride).filter(|&onward| onward <= right) {
                Some(onward) => skip_to(y, if x < left { left } else { onward }),
                None if x < left => skip_to(y, left),
                None => y.checked_add(rows).and_then(|below| skip_to(below, left)),
            };
        }
    }

    fn stamp(&mut self, Stamp { picture, part: [corner, size], origin, at, scale, angle }: &Stamp) {
        let (sin, cos) = angle.to_radians().sin_cos();
        let view = self.view;
        let corners = [[0, 0], [size[0], 0], [0, size[1]], *size].map(|pixel| {
            let [x, y] = [0, 1].map(|axis| (f64::from(pixel[axis]) - origin[axis]) * scale[axis]);
            view.pixel([at[0] + x * cos + y * sin, at[1] - x * sin + y * cos])
        });
        let [low, high] = [f64::min, f64::max].map(|pick| {
            [0, 1].map(|axis| corners.iter().fold(corners[0][axis], |edge, corner| pick(edge, corner[axis])))
        });
        let [columns, rows] = self.covered(low, high);
        for (column, row) in rows.flat_map(|row| columns.clone().map(move |column| (column, row))) {
            let point = view.point([column, row].map(|pixel| f64::from(pixel) + 0.5));
            let (x, y) = (point[0] - at[0], point[1] - at[1]);
            let own = [(x * cos - y * sin) / scale[0] + origin[0], (x * sin + y * cos) / scale[1] + origin[1]];
            let is_inside = (0..2).all(|axis| (0.0..f64::from(size[axis])).contains(&own[axis]));
            let [x, y] = [0, 1].map(|axis| corner[axis].saturating_add(own[axis] as u32));
            if is_inside && let Some(&image::Rgba([r, g, b, alpha])) = picture.get_pixel_checked(x, y) {
                self.blend(column, row, [r, g, b], f64::from(alpha) / 255.0);
            }
        }
    }

    fn blend(&mut self, x: u32, y: u32, color: Color, share: f64) {
        for (channel, new) in self.pixels.get_pixel_mut(x, y).0.iter_mut().zip(color) {
            *channel = (f64::from(*channel) * (1.0 - share) + f64::from(new) * share) as u8;
        }
    }

    fn line(&mut self, [from, to]: [Point; 2], width: f64, color: Color) {
        // Only the stretch that crosses the canvas is walked.
        let (mut start, mut end) = (0.0_f64, 1.0_f64);
        for axis in 0..2 {
            let [enter, leave] = [-width, f64::from(self.view.size[axis]) + width]
                .map(|edge| (edge - from[axis]) / (to[axis] - from[axis]));
            start = start.max(enter.min(leave));
            end = end.min(enter.max(leave));
        }
        if start > end {
            return;
        }
        let longest = f64::from(self.view.size[0] + self.view.size[1]);
        let steps = ((to[0] - from[0]).hypot(to[1] - from[1]) * (end - start)).min(longest).ceil();
        for step in 0..=steps as u32 {
            let share = start + (end - start) * f64::from(step) / steps.max(1.0);
            self.dot([0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * share), width, color);
        }
    }

    fn glow(&mut self, glow: &Glow) {
        let middle = self.view.pixel(glow.at);
        let radius = glow.radius * self.view.scale;
        let [columns, rows] = self.covered(middle.map(|middle| middle - radius), middle.map(|middle| middle + radius));
        for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            let distance = ((f64::from(x) - middle[0]).powi(2) + (f64::from(y) - middle[1]).powi(2)).sqrt();
            let share = (1.0 - distance / radius).max(0.0).powi(2) * glow.strength * 0.6;
            self.blend(x, y, glow.color, share);
        }
    }

    fn label(&mut self, [x, y]: Point, text: &str) {
        let half = text.chars().count() as f64 * 4.0;
        self.fill([x - half - 2.0, y - 6.0], [x + half + 2.0, y + 6.0], VOID);
        for (place, letter) in text.chars().enumerate() {
            let known = BASIC_FONTS
                .get(letter)
                .or(LATIN_FONTS.get(letter))
                .or(GREEK_FONTS.get(letter))
                .or(HIRAGANA_FONTS.get(letter));
            let glyph = known.or(BASIC_FONTS.get('?')).unwrap_or_default();
            for (row, column) in
                (0..64).map(|bit| (bit / 8, bit % 8)).filter(|&(row, column)| glyph[row] >> column & 1 == 1)
            {
                self.dot([x - half + (place * 8 + column) as f64 + 0.5, y - 3.5 + row as f64], 1.0, [255; 3]);
            }
        }
    }
}
