//! Keys as a Windows console reports them.

use crossterm::event::KeyEventKind;

use super::*;
use crate::tui::typing::Typing;

const NONE: KeyModifiers = KeyModifiers::NONE;
const ALT_GR: KeyModifiers = KeyModifiers::CONTROL.union(KeyModifiers::ALT);

fn down(c: char, modifiers: KeyModifiers) -> Event {
    Event::Key(KeyEvent::new(KeyCode::Char(c), modifiers))
}

fn up(c: char, modifiers: KeyModifiers) -> Event {
    Event::Key(KeyEvent::new_with_kind(KeyCode::Char(c), modifiers, KeyEventKind::Release))
}

impl Journey {
    fn type_one_by_one(&mut self, events: impl IntoIterator<Item = Event>) -> &mut Self {
        let mut typing = Typing::default();
        for event in events {
            self.app.update(Msg::Input(typing.as_meant(vec![event])));
        }
        self.settle()
    }

    fn send_at_once(&mut self, keys: &str) -> &mut Self {
        let mut burst = Vec::new();
        for key in events(keys).iter().filter_map(Event::as_key_event) {
            burst.extend([key, KeyEvent { kind: KeyEventKind::Release, ..key }].map(Event::Key));
        }
        self.app.update(Msg::Input(Typing::default().as_meant(burst)));
        self.settle()
    }
}

#[test]
fn alt_gr_and_alt_codes_write_and_other_keys_that_go_up_do_not() {
    let mut journey = Journey::over(Files::with_levels(&["a"]));
    let alt_gr = [down('{', ALT_GR), up('{', ALT_GR), down('@', ALT_GR), up('q', NONE)];
    let shift_goes_up_first = [down('A', KeyModifiers::SHIFT), up('a', NONE)];
    let dead_key = [up('^', NONE), down('ê', NONE), up('e', NONE)];
    let shortcuts = [down('x', ALT_GR), up('x', ALT_GR), down('d', KeyModifiers::ALT), up('d', KeyModifiers::ALT)];
    let alt_codes = [up('é', NONE), up(']', NONE)];
    journey.press("/").type_one_by_one([&alt_gr[..], &shift_goes_up_first, &dead_key, &shortcuts, &alt_codes].concat());
    assert_eq!(journey.app.listing.filter.value(), "{@Aêé]");
    journey.press("⎋").type_one_by_one([up('q', NONE)]);
    assert!(!journey.app.is_leaving);
    assert!(journey.type_one_by_one([down('C', KeyModifiers::CONTROL)]).app.is_leaving);
}

#[test]
fn a_paste_is_text_in_a_field_and_nothing_elsewhere() {
    let mut journey = Journey::over(Files::with_levels(&["a", "b", "c", "d"]));
    let before = journey.files.levels();
    journey.send_at_once("d\nd\n").press("/").send_at_once("one\nd\n");
    assert!(journey.app.listing.filter.value().starts_with("one") && journey.app.listing.filter.value().ends_with('d'));
    assert!(journey.app.dialogs.is_empty() && journey.files.levels() == before);
    journey.press("⎋").send_at_once("jjj");
    assert_eq!(journey.app.listing.current().unwrap().folder(), "d");
}
