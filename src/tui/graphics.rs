//! Covers as real pictures, in terminals that have an image protocol.
//!
//! The protocol is told from the environment. Asking the terminal would hold up the first frame
//! where it does not answer, and could take the user's first keys for the answer.

use std::cell::Cell;
use std::sync::Arc;

use ratatui::layout::Size;
use ratatui_image::protocol::Protocol;
use ratatui_image::protocol::iterm2::Iterm2;
use ratatui_image::protocol::kitty::Kitty;
use ratatui_image::protocol::sixel::Sixel;

use crate::present::cover::Picture;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Graphics {
    Kitty,
    Iterm2,
    Sixel,
    /// Half blocks.
    TrueColor,
    Palette,
}

impl Graphics {
    /// `LEVELKEEP_PICTURES` overrules what the terminal's variables say.
    pub fn of(variable: impl Fn(&str) -> String) -> Self {
        let term = variable("TERM");
        let program = variable("TERM_PROGRAM");
        let has_true_color =
            ["truecolor", "24bit"].contains(&&*variable("COLORTERM")) || !variable("WT_SESSION").is_empty();
        let blocks = if has_true_color { Self::TrueColor } else { Self::Palette };
        match &*variable("LEVELKEEP_PICTURES") {
            "kitty" => Self::Kitty,
            "iterm2" => Self::Iterm2,
            "sixel" => Self::Sixel,
            "blocks" => blocks,
            // A multiplexer inherits the outer terminal's variables, but does not pass its pictures on.
            _ if ["TMUX", "STY", "ZELLIJ"].iter().any(|name| !variable(name).is_empty()) => blocks,
            _ if ["xterm-kitty", "xterm-ghostty"].contains(&&*term) => Self::Kitty,
            _ if ["iTerm.app", "WezTerm", "mintty", "rio"].contains(&&*program) => Self::Iterm2,
            _ if ["foot", "mlterm", "contour"].iter().any(|name| term.starts_with(name)) => Self::Sixel,
            _ => blocks,
        }
    }

    pub fn encode(self, picture: &Picture, cells: Size) -> Option<Protocol> {
        // Each cover replaces the one before in the terminal's memory.
        const KITTY_ID: u32 = 0x004c_564b;
        let window = crossterm::terminal::window_size()
            .ok()
            .filter(|window| window.width > 0 && window.columns > 0 && window.rows > 0);
        let (width, height) =
            window.map_or((10, 20), |window| (window.width / window.columns, window.height / window.rows));
        let pixels = |cells: u16, each: u16| u32::from(cells) * u32::from(each.max(1));
        let fitted = || {
            picture.resize_to_fill(pixels(cells.width, width), pixels(cells.height, height), image::imageops::Triangle)
        };
        match self {
            Self::Kitty => Kitty::new(fitted(), cells, KITTY_ID, false, false, false).map(Protocol::Kitty).ok(),
            Self::Iterm2 => Iterm2::new(fitted(), cells, false).map(Protocol::ITerm2).ok(),
            Self::Sixel => Sixel::new(fitted(), cells, false).map(Protocol::Sixel).ok(),
            Self::TrueColor | Self::Palette => None,
        }
    }
}

/// A decoded cover, and its form for the terminal once that is ready.
pub struct Cover {
    pub picture: Arc<Picture>,
    pub encoded: Option<Protocol>,
    /// The room that it was last drawn in, and the size that has been asked for.
    pub room: Cell<Size>,
    asked: Size,
}

impl Cover {
    pub fn new(picture: Picture) -> Box<Self> {
        Box::new(Self { picture: Arc::new(picture), encoded: None, room: Cell::default(), asked: Size::default() })
    }

    /// The size to encode it for, once after each change. Only drawing tells that.
    pub fn take_new_size(&mut self) -> Option<Size> {
        if self.asked == self.room.get() {
            return None;
        }
        self.asked = self.room.get();
        Some(self.asked)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_protocol_is_used_only_where_it_gets_through() {
        let with = |variables: &[(&str, &str)]| {
            Graphics::of(|name| variables.iter().find(|(own, _)| *own == name).map_or("", |(_, value)| value).into())
        };
        assert_eq!(with(&[("TERM", "xterm-kitty")]), Graphics::Kitty);
        assert_eq!(
            with(&[("TERM_PROGRAM", "WezTerm"), ("TMUX", "1"), ("COLORTERM", "truecolor")]),
            Graphics::TrueColor
        );
        assert_eq!(with(&[("TERM", "xterm"), ("LEVELKEEP_PICTURES", "sixel")]), Graphics::Sixel);
        assert_eq!(with(&[("TERM", "xterm")]), Graphics::Palette);
    }
}
