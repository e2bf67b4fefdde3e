//! The editors: the details form, the raw data as a tree, and raw text.

pub mod form;
mod sitting;
pub mod text;
pub mod tree;

pub use sitting::{AfterSave, Body, Sitting};

use crate::session::outside::OutsideEdit;

/// What a document is opened in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Form,
    Raw,
    /// `$EDITOR`.
    Outside,
}

#[derive(Default)]
pub struct Editing {
    pub sitting: Option<Box<Sitting>>,
    /// A save that was asked for while another ran.
    pub next_save: Option<AfterSave>,
    /// An outside editor is about to start, so no more keys are read.
    pub needs_terminal: bool,
    /// Its file is ready.
    pub outside_edit: Option<OutsideEdit>,
    /// The browser does not end before each has answered.
    pub jobs_under_way: usize,
}
