//! The viewer: one layer of a scene, to pan and zoom. It knows no kind.

use std::cell::Cell;
use std::path::PathBuf;

use crossterm::event::Event;

use super::Dialog;
use crate::base::error::Error;
use crate::level::draw::View;
use crate::level::scene::{Layer, Point, Scene};
use crate::tui::app::App;
use crate::tui::jobs;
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

impl App {
    pub fn view(&mut self, path: PathBuf) {
        self.start_on_library("Drawing the map", |stub, library| {
            jobs::look(stub, move |_| {
                let level = library.open(&path);
                let scene = level.kind().scene(&level.reading, usize::MAX);
                let why_not =
                    || level.findings.first().map_or("only maps are drawn".into(), |finding| finding.cause.clone());
                let scene = scene
                    .unwrap_or_else(|| Err(why_not()))
                    .map_err(|cause| Error::refused(format!("it cannot be drawn: {cause}")))?;
                let (title, size) = (level.name().into_owned(), Cell::new([1; 2]));
                Ok(Dialog::Viewer(Box::new(Viewer {
                    title,
                    scene,
                    layer: 0,
                    camera: None,
                    visited: None,
                    hidden: Vec::new(),
                    size,
                })))
            })
        });
    }
}

impl Viewer {
    pub fn shown(&self) -> &Layer {
        &self.scene.layers[self.layer]
    }

    pub fn view(&self) -> View {
        let whole = View::fitting(self.shown(), self.size.get());
        self.camera.map_or(whole, |(centre, scale)| View { centre, scale, ..whole })
    }

    /// The marker that was gone to, or else the linked one nearest to the middle.
    pub fn marked(&self) -> Option<usize> {
        let ([x, y], pins) = (self.view().centre, &self.shown().pins);
        let distance = |index: &usize| (pins[*index].at[0] - x).hypot(pins[*index].at[1] - y);
        self.visited.or_else(|| {
            (0..pins.len())
                .filter(|&index| pins[index].link.is_some())
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        })
    }

    fn show_layer(&mut self, layer: usize) {
        (self.layer, self.camera, self.visited) = (layer, None, None);
    }

    pub fn act(&mut self, action: Action) {
        let (View { centre, scale, size }, layers) = (self.view(), self.scene.layers.len());
        let fitting = View::fitting(self.shown(), size).scale;
        match action {
            Action::Pan(right, down) => {
                // Whole pixels, so that the picture does not shimmer.
                let step =
                    |axis: usize, sign: i8| centre[axis] + f64::from(sign) * f64::from(size[axis] / 8 + 1) / scale;
                (self.camera, self.visited) = (Some(([step(0, right), step(1, down)], scale)), None);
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
                let (pins, after) = (&self.shown().pins, self.visited.map_or(0, |visited| visited + 1));
                let next = (after..pins.len()).chain(0..after).find(|&index| pins[index].size.is_some());
                (self.camera, self.visited) = (next.map(|next| (pins[next].at, scale.max(2.0))).or(self.camera), next);
            }
            Action::Follow => self
                .marked()
                .and_then(|pin| self.shown().pins[pin].link)
                .into_iter()
                .for_each(|layer| self.show_layer(layer)),
            Action::Toggle(overlay) if self.hidden.contains(&overlay) => {
                self.hidden.retain(|hidden| *hidden != overlay)
            }
            Action::Toggle(overlay) => self.hidden.push(overlay),
            _ => {}
        }
    }

    pub(super) fn take_input(mut self: Box<Self>, event: &Event, app: &mut App) {
        let action = event.as_key_event().and_then(|key| keys::action(&[Place::Viewer, Place::Anywhere], key));
        if !matches!(action, Some(Action::Back | Action::Quit)) {
            action.into_iter().for_each(|action| self.act(action));
            app.dialogs.push(Dialog::Viewer(self));
            app.dialogs.extend((action == Some(Action::Help)).then(super::Pager::help));
        }
    }
}
