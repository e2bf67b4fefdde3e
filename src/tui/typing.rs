//! Windows reports keys as they go down and up, where other terminals report what was typed. This turns one into the other.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

const ALT_GR: KeyModifiers = KeyModifiers::CONTROL.union(KeyModifiers::ALT);

#[derive(Default)]
pub struct Typing {
    /// The keys that have gone down and not yet up.
    down: Vec<KeyCode>,
}

impl Typing {
    /// `burst` is the events that came at once.
    pub fn as_meant(&mut self, burst: Vec<Event>) -> Vec<Event> {
        let mut events = Vec::new();
        for event in burst {
            match event {
                Event::Key(key) if key.kind == KeyEventKind::Release => events.extend(self.release(key)),
                Event::Key(key) => events.extend(self.press(key)),
                other => events.push(other),
            }
        }
        if let Some(text) = pasted_text(&events) {
            events.retain(|event| !matches!(event, Event::Key(_) | Event::Paste(_)));
            events.push(Event::Paste(text));
        }
        events
    }

    fn press(&mut self, key: KeyEvent) -> Option<Event> {
        if !self.down.contains(&key.code) {
            self.down.push(key.code);
        }
        let meant = match key.code {
            KeyCode::Char(_) if text_of(key).is_some() => key.code.into(),
            // Alt and a letter is no key of ours, and elsewhere it means Esc and then the letter.
            KeyCode::Char(_) if key.modifiers.contains(KeyModifiers::ALT) => return None,
            // Caps Lock turns Ctrl-c into Ctrl-C.
            KeyCode::Char(letter) => KeyEvent::new(KeyCode::Char(letter.to_ascii_lowercase()), KeyModifiers::CONTROL),
            _ => key,
        };
        Some(Event::Key(meant))
    }

    /// An Alt code is a character that goes up and never went down. It is given as a paste, which only a field takes.
    fn release(&mut self, key: KeyEvent) -> Option<Event> {
        if let Some(at) = self.down.iter().position(|code| *code == key.code) {
            self.down.remove(at);
            return None;
        }
        // Shift may go up first, and then the key goes up as another character.
        if !std::mem::take(&mut self.down).is_empty() {
            return None;
        }
        match key.code {
            KeyCode::Char(c) if !is_accent(c) && !key.modifiers.intersects(ALT_GR) => Some(Event::Paste(c.into())),
            _ => None,
        }
    }
}

/// A dead key only goes up too, and its accent comes with the next letter.
fn is_accent(c: char) -> bool {
    "^`~'\"´¨¸°΄΅".contains(c) || ('\u{2b0}'..='\u{2ff}').contains(&c)
}

/// The character that a key writes. AltGr arrives as Ctrl and Alt, and never gives a plain letter or digit.
fn text_of(key: KeyEvent) -> Option<char> {
    match key.code {
        KeyCode::Enter => Some('\n'),
        KeyCode::Tab => Some('\t'),
        KeyCode::Char(c) if !key.modifiers.intersects(ALT_GR) => Some(c),
        KeyCode::Char(c) if key.modifiers.contains(ALT_GR) && !c.is_ascii_alphanumeric() => Some(c),
        _ => None,
    }
}

/// The text of a burst that no hand could have typed: several keys at once, and not one that is held down.
pub fn pasted_text(burst: &[Event]) -> Option<String> {
    const FEWEST: usize = 3;
    let mut text = String::new();
    for event in burst {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => text.push(text_of(*key)?),
            Event::Paste(more) => text.push_str(more),
            _ => {}
        }
    }
    let first = text.chars().next()?;
    if text.chars().count() >= FEWEST && text.chars().any(|c| c != first) { Some(text) } else { None }
}
