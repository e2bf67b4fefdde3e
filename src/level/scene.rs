//! What a kind gives the viewer to draw. Everything is measured in cells.

use std::sync::Arc;

use image::{RgbImage, RgbaImage};

pub type Color = [u8; 3];
pub type Point = [f64; 2];

pub struct Scene {
    /// Never none.
    pub layers: Vec<Layer>,
}

#[derive(Default)]
pub struct Layer {
    pub name: String,
    /// The top left and the bottom right of what is worth looking at.
    pub bounds: [Point; 2],
    pub backdrop: Option<Backdrop>,
    /// By row, then by column. Only painted cells exist, however far apart.
    pub cells: Vec<Cell>,
    /// From back to front. Where there are any, a cell is one of their pixels.
    pub stamps: Vec<Stamp>,
    pub overlays: Vec<Overlay>,
    pub pins: Vec<Pin>,
    pub legend: Vec<(String, Color)>,
}

/// A picture whose top left lies at that of the bounds.
pub struct Backdrop {
    pub pixels_per_cell: f64,
    /// The picture, and then ever smaller halves of it.
    pub sizes: Vec<RgbImage>,
}

impl Backdrop {
    pub fn new(picture: RgbImage, pixels_per_cell: f64) -> Self {
        let halve = |larger: &RgbImage| {
            let average = |x: u32, y: u32| {
                let sum = |channel: usize| {
                    [(0, 0), (1, 0), (0, 1), (1, 1)]
                        .iter()
                        .map(|(right, down)| u16::from(larger.get_pixel(2 * x + right, 2 * y + down)[channel]))
                        .sum::<u16>()
                };
                image::Rgb([0, 1, 2].map(|channel| (sum(channel) / 4) as u8))
            };
            (larger.width().min(larger.height()) >= 32)
                .then(|| RgbImage::from_fn(larger.width() / 2, larger.height() / 2, average))
        };
        Self { pixels_per_cell, sizes: std::iter::successors(Some(picture), halve).collect() }
    }
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub y: i64,
    pub x: i64,
    pub color: Color,
}

/// A part of a picture, put somewhere.
pub struct Stamp {
    pub picture: Arc<RgbaImage>,
    /// Its top left in the picture, and its size.
    pub part: [[u32; 2]; 2],
    /// The point of the part that lies `at`, and that it is scaled and turned around.
    pub origin: Point,
    pub at: Point,
    pub scale: Point,
    /// In degrees, against the clock.
    pub angle: f64,
}

/// Things of one sort, which can be switched off together.
#[derive(Default)]
pub struct Overlay {
    /// With their number: "12 walls".
    pub name: String,
    pub color: Color,
    pub lines: Vec<[Point; 2]>,
    pub glows: Vec<Glow>,
}

pub struct Glow {
    pub at: Point,
    pub radius: f64,
    pub color: Color,
    /// From 0 to 1.
    pub strength: f64,
}

pub struct Pin {
    pub at: Point,
    pub text: String,
    /// A marker's size in cells. A label has none.
    pub size: Option<f64>,
    /// The layer that it leads to.
    pub link: Option<usize>,
}
