use crate::support::*;

/// The program with this settings file, and with no root in its environment.
fn with_settings(files: &Files, settings: &str, arguments: &str) -> Outcome {
    files.write("../config.toml", settings);
    Outcome::of(
        files.command(arguments).env_remove("LEVELKEEP_ROOT").env("LEVELKEEP_CONFIG", files.path("../config.toml")),
    )
}

#[test]
fn the_settings_give_the_root_and_where_backups_go() {
    let files = Files::with_levels(&["a"]);
    files.write("../disk/.keep", "");
    let settings = format!(
        "\u{feff}root = '{}'\r\nbackup_to = '{}'\r\n",
        files.root.display(),
        files.temp.path().join("disk").display()
    );
    with_settings(&files, &settings, "backup a").exits(0).says("--from");
    assert!(files.names("../disk/folder-backups") == ["a"] && !files.path("folder-backups").exists());
    with_settings(&files, &settings, "backup a --here").exits(0);
    assert_eq!(files.names("folder-backups"), ["a"]);
}

#[test]
fn a_mistake_in_the_settings_is_named_with_its_line() {
    let files = Files::empty();
    for mistake in
        ["rot = '/'", "autosave = 'no'", "autosave_interval = -1", "root = 'here'", "root = \"C:\\Users\"", "autosave"]
    {
        with_settings(&files, &format!("# mine\n\n{mistake}\n"), "list").exits(2).says("config.toml").says("line 3");
    }
    with_settings(&files, "?", "completions bash").exits(0);
}

#[cfg(unix)]
#[test]
fn the_settings_in_the_usual_folder_switch_autosave() {
    let files = Files::with_levels(&["a"]);
    files.write("../.config/levelkeep/config.toml", "autosave = false\nautosave_interval = 5");
    terminal::Terminal::open(&files.command("")).wait_for("autosave off");
    terminal::Terminal::open(&files.command("watch")).wait_for("5 s.");
}

#[test]
fn completions_and_the_manual_know_every_command() {
    let files = Files::empty();
    for command in ["completions bash", "completions zsh", "completions fish", "completions powershell", "man"] {
        files.ok(command).says("prune").says("conflicts").says("labelled");
    }
}

#[test]
fn imports_point_one_way() {
    const LAYERS: [&str; 9] = ["cli", "tui", "ops", "library", "history", "kinds", "codec", "disk", "base"];
    for (depth, layer) in LAYERS.iter().enumerate() {
        for (file, source) in contents(&in_project("src").join(layer)) {
            let source = String::from_utf8(source.unwrap_or_default()).unwrap();
            let upward = LAYERS[..depth].iter().find(|above| source.contains(&format!("crate::{above}")));
            assert_eq!(upward, None, "{layer}/{file}");
        }
    }
}
