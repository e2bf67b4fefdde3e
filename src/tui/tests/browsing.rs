use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use proptest::prelude::*;

use super::*;
use crate::testing::files::contents;
use crate::testing::seeded;

#[test]
fn the_list_comes_first_and_deep_checks_fill_in_behind_it() {
    let Journey { files, app, size } = Journey::samples();
    let mut journey = Journey { app: App::new(app.root, app.options, app.clock), files, size };
    journey.run_one_job();
    journey.shows("· Glass Storm").shows("✗ Neon Drift").shows("2 broken");
    journey.settle().shows("✗ Glass Storm").shows("✓ Volcano").shows("4 broken");
}

#[test]
fn filtering_sorting_and_marking_write_nothing() {
    let mut journey = Journey::samples();
    let before = contents(&journey.files.root);
    journey.press("/etoile").shows("1 of 1").shows("Follow the falling star").press("⎋").shows("2 of 15");
    journey.press("!").shows("Problems").hides("Volcano").press("^a!/tag:boss\n").shows("5 marked, 4 hidden");
    journey.press("⎋").hides("marked").press("⎋sssg").shows("by length").shows("> ✓ Volcano");
    journey.press("?").shows("JSON or blob").press("qr⎋f⎋d⎋q");
    assert!(journey.app.is_finished() && contents(&journey.files.root) == before);
}

#[test]
fn a_level_given_as_the_path_is_selected() {
    let mut journey = Journey::samples();
    journey.app =
        App::new(Ok(Root::at(&journey.files.path("levels/volcano")).unwrap()), journey.app.options, journey.app.clock);
    journey.settle().shows("> ✓ Volcano");
}

#[test]
fn the_start_screen_says_where_it_looked_and_opens_the_demo() {
    let files = Files::empty();
    files.write("levels/photos/cat.png", "meow");
    let mut journey = Journey::over(files);
    journey.shows("No levels found").shows("photos (no level file or metadata in it)").press("\n").shows("Neon Drift");
    let demo = journey.app.demo.take().unwrap();
    // The browser holds a file in there.
    drop(journey);
    std::fs::remove_dir_all(demo).unwrap();
}

#[test]
fn the_wheel_and_a_click_move_the_cursor() {
    let mouse = |kind, column, row| Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE });
    let mut journey = Journey::samples();
    journey.send(mouse(MouseEventKind::Down(MouseButton::Left), 9, 8)).shows("> ✗ Neon Drift");
    journey.send(mouse(MouseEventKind::ScrollUp, 9, 8)).shows("> ✓ Moss Caves");
}

#[test]
fn wide_combining_and_right_to_left_names_keep_the_columns() {
    let files = Files::empty();
    for (folder, name) in
        ["弾幕".repeat(20), "e\u{301}toile".into(), "שלום\u{202e} עולם".into(), "\x1b[2J👩‍🚀".into()].iter().enumerate()
    {
        files.write(&format!("levels/{folder}/level.json"), "{}");
        files.write(&format!("levels/{folder}/metadata.json"), serde_json::json!({"name": name}).to_string());
    }
    let journey = Journey::over(files);
    for row in journey.screen().lines().skip(3).take(4) {
        assert_eq!(text::width(&row[..row.find("json").unwrap()]), 27, "{row}");
        assert!(!row.contains(text::is_active));
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn no_keys_at_any_size_panic_or_do_what_undo_cannot_take_back(
        steps in prop::collection::vec(("[jkgGrfbacduDLIevVTnmFCR+\\]②s!/? 1←→⌫\n\n\n\t⎋⎋↓↑é]{6}", 1..140u16, 1..50u16), 30)
    ) {
        let mut journey = Journey::samples();
        let before = journey.files.levels();
        for (keys, width, height) in steps {
            journey.size = (width, height);
            journey.press(&keys);
        }
        journey.size = (80, 24);
        journey.restart().press("⎋");
        while !journey.press("u").screen().contains("Nothing to undo") {
            journey.shows("Enter accepts").press("\n");
        }
        prop_assert!(journey.files.levels() == before);
    }
}

#[test]
fn the_first_screen_teaches_the_way_back() {
    let mut journey = Journey::samples();
    for filter in ["volcano", "swift", "guardhouse", "neon"] {
        journey.press(&format!("/^u{filter}\n")).shows("r repair  h history  u undo");
    }
    journey.press("?").shows("mod conflicts").hides("more line").press("passw").shows("Protect with a password");
    Journey::over(crate::testing::files::Files::with_levels(&["a"]))
        .press("?")
        .shows("ready to publish")
        .hides("mod conflicts");
}

#[test]
fn a_filter_completes_and_names_its_mistakes() {
    let mut journey = Journey::samples();
    journey
        .press("/-ta\tsyn\t")
        .shows("/ -tag:synthwave")
        .hides("Neon Drift")
        .press(" sise:1")
        .shows("Did you mean \"size:\"");
}

#[test]
fn a_star_is_found_and_a_wide_list_says_more() {
    let mut journey = Journey::samples();
    journey.press("/volcano\n*⎋/is:starred\n").shows("★ Volcano").shows("1 of 1");
    journey.size = (160, 40);
    for heading in ["Author", "Tags", "Objects", "Size", "Newest copy"] {
        journey.shows(heading);
    }
}

#[test]
fn a_capital_right_after_esc_is_two_keys() {
    use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
    let both = Event::Key(KeyEvent::new(KeyCode::Char('L'), KeyModifiers::ALT | KeyModifiers::SHIFT));
    Journey::samples().press("?").send(both).hides("Get it back").shows("No changes are on record");
}
