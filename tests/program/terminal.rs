use crate::support::terminal::Terminal;
use crate::support::*;

#[test]
#[cfg_attr(wine, ignore = "Wine shows nothing through a pseudo-console")]
fn by_keyboard_alone_the_demo_is_repaired_switched_backed_up_and_restored() {
    let files = Files::empty();
    let mut terminal = Terminal::open(&files.command("demo game/demo"));
    terminal
        .wait_for("4 broken")
        .press("/neon\rr")
        .wait_for("Write level.json from")
        .press("\r")
        .wait_for("Done: Repair");
    let repaired = contents(&files.path("demo/levels/neon-drift"));
    terminal.wait_for("✓ Neon Drift").press("bsafe\r").wait_for("_safe").wait_for("backup   safe");
    terminal.press("f").wait_for("Write level.blob").press("y").wait_for("Done: Switch").wait_for(" blob ");
    terminal.press("f").wait_for("Write level.json").press("y").wait_for("Done: Switch");
    assert!(contents(&files.path("demo/levels/neon-drift")) == repaired);
    files.remove("demo/levels/neon-drift/logo.png");
    // Neither format held anything that the ring lacked.
    terminal.wait_for("4 snapshots").press("\t\r").wait_for("+ file logo.png").press("\r").wait_for("Done: Restore");
    assert!(contents(&files.path("demo/levels/neon-drift")) == repaired);
    assert_eq!(terminal.press("q").finish(), 0);
    assert!(!terminal.parser.screen().alternate_screen());
}

#[test]
#[cfg_attr(windows, ignore = "it sends a Unix signal")]
fn a_signal_gives_the_terminal_back() {
    let files = Files::with_levels(&["a"]);
    let mut terminal = Terminal::open(&files.command(""));
    terminal.wait_for("The a").signal("TERM").finish();
    assert!(!terminal.parser.screen().alternate_screen() && !terminal.parser.screen().hide_cursor());
}

#[test]
#[cfg_attr(wine, ignore = "Wine shows nothing through a pseudo-console")]
fn a_command_asks_and_refuses_a_plan_whose_files_changed_meanwhile() {
    let files = Files::with_levels(&["a"]);
    let ask = || Terminal::open(&files.command("convert a --to blob"));
    assert_eq!(ask().wait_for("[y/N]").press("\r").finish(), 2);
    let mut terminal = ask();
    terminal.wait_for("[y/N]");
    files.write("levels/a/level.json", level_json(4));
    assert_eq!(terminal.press("y\r").wait_for("plan was made").finish(), 1);
    assert_eq!(files.names("levels/a"), ["level.json", "metadata.json", "song.ogg"]);
    assert_eq!(ask().wait_for("[y/N]").press("y\r").finish(), 0);
    assert_eq!(files.row("a")["objects"], 4);
}

#[cfg(unix)]
#[test]
fn a_terminal_that_is_closed_ends_the_browser_cleanly_with_its_last_copy() {
    let files = Files::with_levels(&["a"]);
    let mut terminal = Terminal::open(&files.command(""));
    terminal.wait_for("autosave on");
    files.write("levels/a/level.json", level_json(4));
    assert!(terminal.signal("HUP").finish() == 0 && files.holds("backups", &level_json(4)));
}
