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
    with_settings(&files, &settings, "backup a").exits(0).says("The settings file sends backups there");
    assert!(files.names("../disk/folder-backups") == ["a"] && !files.path("folder-backups").exists());
    with_settings(&files, &settings, "backup a --here").exits(0);
    assert_eq!(files.names("folder-backups"), ["a"]);
}

fn backing_up_to_a_disk(files: &Files) -> String {
    files.write("../disk/.keep", "");
    format!("root = '{}'\nbackup_to = '{}'\n", files.root.display(), files.temp.path().join("disk").display())
}

#[test]
fn backups_on_the_usual_disk_repair_a_level_and_bring_a_lost_one_back() {
    let files = Files::with_levels(&["a", "b"]);
    let (settings, before) = (backing_up_to_a_disk(&files), files.levels());
    let run = |arguments| with_settings(&files, &settings, arguments).exits(0);
    run("backup --all");
    files.autosave("b", 1, level_json(1));
    assert_eq!(strings(&run("history a --json").json()["snapshots"], "type"), ["backup"]);
    assert_eq!(run("verify --json").json()["snapshots"].as_array().unwrap().len(), 3);
    for lost in ["a/level.json", "a/metadata.json", "a/song.ogg", "b"] {
        files.remove(&format!("levels/{lost}"));
    }
    assert_eq!(strings(&run("history --deleted --json").json()["levels"], "folder"), ["b"]);
    run("repair -y");
    run("restore b -y");
    assert!(files.levels() == before);
}

#[test]
fn another_roots_level_of_the_same_name_on_the_usual_disk_is_not_ours() {
    let files = Files::with_levels(&["a"]);
    for folder in ["a", "b"] {
        files.write(&format!("../other/levels/{folder}/level.json"), "[1]");
        files.write(&format!("../other/levels/{folder}/metadata.json"), "{}");
    }
    let settings = backing_up_to_a_disk(&files);
    let run = |arguments| with_settings(&files, &settings, arguments).exits(0);
    run("-C other backup --all");
    assert_eq!(strings(&run("-C other history a --json").json()["snapshots"], "type"), ["backup"]);
    assert!(strings(&run("history a --json").json()["snapshots"], "id").is_empty());
    assert!(strings(&run("history --deleted --json").json()["levels"], "folder").is_empty());
}

#[test]
fn a_repair_says_that_the_usual_disk_is_not_plugged_in() {
    let files = Files::with_levels(&["a"]);
    let settings = backing_up_to_a_disk(&files);
    files.remove("../disk");
    files.remove("levels/a/level.json");
    with_settings(&files, &settings, "repair -n").says("is its disk plugged in?");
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

#[test]
#[cfg_attr(windows, ignore = "Windows has its settings in another folder")]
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
