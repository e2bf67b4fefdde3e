//! A one-line text field.

use crossterm::event::Event;
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use crate::base::text;

#[derive(Clone, Debug, Default)]
pub struct Field(Input);

impl Field {
    pub fn new(value: impl Into<String>) -> Self {
        Self(Input::new(value.into()))
    }

    pub fn value(&self) -> &str {
        self.0.value()
    }

    /// Takes a key or pasted text, and says whether the value changed.
    pub fn take(&mut self, event: &Event) -> bool {
        let Event::Paste(pasted) = event else {
            return self.0.handle_event(event).is_some_and(|change| change.value);
        };
        let pasted = pasted.trim_end_matches(['\r', '\n']).replace("\r\n", "\n");
        let [before, after] = self.around_cursor();
        let before = format!("{before}{}", text::inert(&pasted));
        self.0 = Input::new(format!("{before}{after}"));
        self.0.handle(InputRequest::SetCursor(before.chars().count()));
        true
    }

    pub fn around_cursor(&self) -> [&str; 2] {
        let value = self.value();
        value.split_at(value.char_indices().nth(self.0.cursor()).map_or(value.len(), |(at, _)| at)).into()
    }
}
