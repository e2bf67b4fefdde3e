//! The viewer: one layer of a scene, to pan and zoom. It knows no kind.

use std::cell::Cell;

use crossterm::event::Event;

use super::Reply;
use crate::level::draw::View;
use crate::level::scene::{Layer, Point, Scene};
use crate::tui::keys::{self, Action, Place};

pub struct Viewer {
    pub title: String,
    pub scene: Scene,
    pub layer: usize,
    /// The centre and the scale. With none, the whole layer is shown.
    camera: Option<(Point, f64)>,
    /// The marker that was last gone to.
    visited: Option<usize>,
    pub hidden: Vec<usize>,
    /// In pixels, as last drawn.
    pub size: Cell<[u32; 2]>,
}

impl Viewer {
    pub fn new(title: String, scene: Scene) -> Box<Self> {
        Box::new(Self {
            title,
            scene,
            layer: 0,
            camera: None,
            visited: None,
            hidden: Vec::new(),
            size: Cell::new([1; 2]),
        })
    }

    pub fn shown(&self) -> &Layer {
        &self.scene.layers[self.layer]
    }

    pub fn view(&self) -> View {
        let whole = View::fitting(self.shown(), self.size.get());
        self.camera.map_or(whole, |(centre, scale)| View { centre, scale, ..whole })
    }

    /// The marker that was gone to, or else the linked one nearest to the middle.
    pub fn marked(&self) -> Option<usize> {
        let [x, y] = self.view().centre;
        let pins = &self.shown().pins;
        let distance = |index: &usize| (pins[*index].at[0] - x).hypot(pins[*index].at[1] - y);
        self.visited.or_else(|| {
            (0..pins.len())
                .filter(|&index| pins[index].link.is_some())
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        })
    }

    fn show_layer(&mut self, layer: usize) {
        self.layer = layer;
        self.camera = None;
        self.visited = None;
    }

    pub fn act(&mut self, action: Action) {
        let View { centre, scale, size } = self.view();
        let layers = self.scene.layers.len();
        let fitting = View::fitting(self.shown(), size).scale;
        match action {
            Action::Pan(right, down) => {
                // Whole pixels, so that the picture does not shimmer.
                let step =
                    |axis: usize, sign: i8| centre[axis] + f64::from(sign) * f64::from(size[axis] / 8 + 1) / scale;
                self.camera = Some(([step(0, right), step(1, down)], scale));
                self.visited = None;
            }
            Action::Zoom(sign) => {
                self.camera =
                    Some((centre, (scale * 1.5_f64.powi(sign.into())).max(fitting / 4.0).min(fitting.max(256.0))))
            }
            Action::Fit => self.camera = None,
            Action::NextLayer(sign) => {
                self.show_layer((self.layer + layers).saturating_add_signed(sign.into()) % layers)
            }
            Action::NextPin => {
                let pins = &self.shown().pins;
                let after = self.visited.map_or(0, |visited| visited + 1);
                let next = (after..pins.len()).chain(0..after).find(|&index| pins[index].size.is_some());
                if let Some(next) = next {
                    self.camera = Some((pins[next].at, scale.max(2.0)));
                }
                self.visited = next;
            }
            Action::Follow => {
                if let Some(layer) = self.marked().and_then(|pin| self.shown().pins[pin].link) {
                    self.show_layer(layer);
                }
            }
            Action::Toggle(overlay) if self.hidden.contains(&overlay) => {
                self.hidden.retain(|hidden| *hidden != overlay)
            }
            Action::Toggle(overlay) => self.hidden.push(overlay),
            _ => {}
        }
    }

    pub fn take_input(&mut self, event: &Event) -> Reply {
        match keys::action_of(&[Place::Viewer, Place::Anywhere], event) {
            Some(Action::Back | Action::Quit) => return Reply::Cancelled,
            Some(Action::Help) => return Reply::WantsHelp,
            Some(action) => self.act(action),
            None => {}
        }
        Reply::Open
    }
}
