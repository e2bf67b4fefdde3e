//! A line of text with a meaning, which a command and the browser each colour and wrap in their own way.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Accent,
    Good,
    Warning,
    Bad,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub tone: Tone,
    /// A sign or a label. It takes the tone, and wrapped text hangs beside it.
    pub lead: String,
    pub text: String,
}

impl Line {
    /// A line that is all in one tone.
    pub fn new(tone: Tone, text: impl Into<String>) -> Self {
        Self::led(tone, "", text)
    }

    pub fn led(tone: Tone, lead: impl Into<String>, text: impl Into<String>) -> Self {
        Self { tone, lead: lead.into(), text: text.into() }
    }

    pub fn blank() -> Self {
        Self::new(Tone::Plain, "")
    }

    pub fn text_tone(&self) -> Tone {
        if self.lead.trim().is_empty() { self.tone } else { Tone::Plain }
    }
}
