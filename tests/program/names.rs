//! From a word to one level, and from no word to one root.

use crate::support::*;

/// As the game keeps them: each in a folder named after its id.
fn named_by_id(names: &[&str]) -> Files {
    let files = Files::with_levels(names);
    for name in names {
        files.write(&format!("levels/{name}/metadata.json"), metadata_json(name).to_string().replace("The ", ""));
        files.rename(&format!("levels/{name}"), &format!("levels/{}", id_of(name)));
    }
    files
}

#[test]
fn a_copy_lies_in_a_folder_named_as_its_neighbours_and_never_takes_its_originals_name() {
    let files = named_by_id(&["Bloom", "Drift"]);
    for command in ["copy Bloom", "copy Bloom bloom"] {
        files.ok(command);
    }
    let rows = files.ok("list --json").json()["levels"].take();
    assert_eq!(strings(&rows, "name"), ["Bloom", "Bloom (copy 2)", "Bloom (copy)", "Drift"]);
    assert_eq!(strings(&rows, "folder"), strings(&rows, "id"));
    assert_eq!(files.ok("delete Bloom -y --json").says("every device").json()["changes"][0]["folder"], id_of("Bloom"));
}

#[test]
fn a_word_that_is_one_levels_folder_and_anothers_name_is_refused_with_both() {
    let files = named_by_id(&["Bloom"]);
    files.level("Bloom", 1);
    files.write("levels/Bloom/metadata.json", metadata_json("other").to_string());
    files.run("delete Bloom -y").exits(2).says(&id_of("Bloom")).says("Bloom (The other)").says("Bloom/");
    assert_eq!(files.row("Bloom/")["name"], "The other");
}

#[test]
fn a_live_level_comes_before_a_deleted_one() {
    let files = named_by_id(&["Bloom"]);
    for command in ["backup Bloom", "export Bloom", "import Bloom.zip", "undo -y"] {
        files.ok(command);
    }
    assert_eq!(strings(&files.ok("history Bloom --json").json()["snapshots"], "folder"), [id_of("Bloom")]);
}

#[test]
fn a_filter_matches_an_id_only_from_its_start() {
    let files = Files::empty();
    for folder in ["0000face-0000-4000-8000-000000000001", "face0000-0000-4000-8000-000000000002"] {
        files.write(&format!("levels/{folder}/level.json"), level_json(1));
    }
    let found = strings(&files.ok("list face --json").json()["levels"], "folder");
    assert_eq!(found, ["face0000-0000-4000-8000-000000000002"]);
}

#[test]
#[cfg_attr(wine, ignore = "Wine shows nothing through a pseudo-console")]
fn a_root_that_nobody_named_is_named_and_import_asks_at_a_terminal() {
    let files = Files::with_levels(&["a"]);
    files.ok("export a");
    let here = |arguments| {
        let mut command = files.command(arguments);
        command.env_remove("LEVELKEEP_ROOT").current_dir(files.path("levels"));
        command
    };
    Outcome::of(&mut here("backup --all")).exits(0).says("In ").says("levels:");
    assert!(!files.ok("backup --all").out.starts_with("In "));
    let mut terminal = terminal::Terminal::open(&here("import ../../a.zip"));
    assert_eq!(terminal.wait_for("Go ahead?").press("n\r").finish(), 2);
    assert_eq!(files.names("levels"), ["a"]);
}

#[test]
fn a_command_inside_a_level_walks_up_to_it() {
    let files = Files::copy_of("levels_sample");
    files.write("levels/first-light/resources/a.ogg", "la");
    let before = files.levels();
    for (inside, level) in
        [("spark-jump/rooms", "spark-jump"), ("slow-mud/data", "slow-mud"), ("first-light/resources", "first-light")]
    {
        for arguments in ["check --json", "repair -y --json"] {
            let mut command = files.command(arguments);
            let report =
                Outcome::of(command.env_remove("LEVELKEEP_ROOT").current_dir(files.path("levels").join(inside)));
            let report = report.exits(0).json();
            assert_eq!(strings(report.get("levels").unwrap_or(&report["changes"]), "folder"), [level]);
        }
    }
    assert!(files.levels() == before);
}

#[test]
fn two_exports_that_ask_for_one_name_both_get_one() {
    let files = Files::empty();
    for name in ["ok.uvtt", "ok.dd2vtt"] {
        files.write(
            &format!("levels/{name}"),
            std::fs::read(in_project("levels_sample/levels/old-guardhouse.uvtt")).unwrap(),
        );
    }
    std::fs::create_dir(files.path("../out")).unwrap();
    files.ok("export --all --as zip --out out");
    assert_eq!(files.names("../out"), ["ok-2.zip", "ok.zip"]);
    files.refuses("diff ok.uvtt out/ok.zip", "levelkeep import out/ok.zip");
}
