use serde_json::json;

use crate::support::*;

/// Folders are named after ids, as the game names them.
fn library(names: &[String]) -> Files {
    let files = Files::empty();
    for (number, name) in names.iter().enumerate() {
        let id = id_of(&number.to_string());
        files.level(&id, 3 + number);
        files.write(
            &format!("levels/{id}/metadata.json"),
            json!({"g": 1, "v": {"level_id": id, "name": [0, {"v": name}]}}).to_string(),
        );
    }
    files
}

fn level_file(number: usize) -> String {
    format!("levels/{}/level.json", id_of(&number.to_string()))
}

#[test]
fn a_batch_fits_a_screen_and_names_its_exceptions() {
    let files = library(&Vec::from_iter((0..40).map(|number| format!("Song {number}"))));
    files.cut(&level_file(7));
    for command in [
        "backup --all",
        "autosave --all",
        "convert --all --to blob -y",
        "undo -y",
        "delete --all -y",
        "undo -y",
        "status",
        "log",
    ] {
        let said = files.run(command).out;
        assert!(said.lines().map(|line| line.chars().count().div_ceil(80)).sum::<usize>() < 24, "{said}");
        assert!(!said.contains(&id_of("7")) && !said.contains(&id_of("0")), "{said}");
    }
    let convert = |flag: &str| files.run(&format!("convert --all --to blob -n {flag}")).exits(1);
    convert("").says("39 levels: Switch the level and the metadata to blob").says("✗ Song 7: level.json");
    assert_eq!(convert("--verbose").out.matches('→').count(), 39);
    assert_eq!(convert("--quiet").out.lines().count(), 1);
    assert_eq!(files.run("check -q").out.lines().count(), 1);
    files.ok("log --verbose").says("Song 39: Delete");
    files.remove(&level_file(8).replace("level.json", "metadata.json"));
    files.run("check").says(&format!("Song 8 ({}): metadata.json", &id_of("8")[..8]));
    files.ok("repair -y");
    assert_eq!(files.ok("backup --all --quiet").out + &files.ok("check --quiet").out, "");
}

#[cfg(unix)]
#[test]
fn every_hint_can_be_pasted_as_it_stands() {
    let names = ["It's. Over", "Twin", "Twin", "-dash", "a/b", "$(touch x)", "tab\there", ""].map(String::from);
    let files = library(&names);
    files.ok("backup --all");
    (0..names.len()).for_each(|number| files.cut(&level_file(number)));
    let said = Outcome::of(files.command("check -C game").env_remove("LEVELKEEP_ROOT"))
        .exits(1)
        .says("Twin (")
        .says("✗ It's. Over: level.json")
        .out;
    let hints: Vec<_> = said.lines().filter_map(|line| Some(line.split_once("Run: levelkeep ")?.1)).collect();
    assert_eq!(hints.len(), names.len());
    for hint in hints {
        let mut shell = std::process::Command::new("sh");
        shell
            .arg("-c")
            .arg(format!("\"$0\" -y {hint}"))
            .arg(PROGRAM)
            .current_dir(files.temp.path())
            .env("HOME", files.temp.path());
        Outcome::of(&mut shell).exits(0);
    }
    files.ok("check --strict");
    assert!(!files.path("../x").exists());
}
