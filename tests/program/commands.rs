use crate::support::*;

#[test]
fn looking_never_writes() {
    let files = Files::copy_of("levels_sample");
    let before = contents(&files.root);
    let looks = [
        "list",
        "show volcano",
        "check",
        "history volcano",
        "history --deleted",
        "diff volcano",
        "verify",
        "cat volcano",
        "log",
    ];
    let dry_runs = [
        "repair",
        "convert volcano --to json",
        "backup --all",
        "autosave --all",
        "delete volcano",
        "restore volcano",
        "copy volcano",
    ];
    for arguments in looks.map(str::to_owned).into_iter().chain(dry_runs.map(|command| format!("{command} -n -y"))) {
        let outcome = files.run(&format!("{arguments} --json"));
        assert!(outcome.code < 2 && outcome.json().get("error").is_none(), "{arguments}: {}", outcome.out);
    }
    assert!(contents(&files.root) == before);
}

#[test]
fn with_no_terminal_and_no_yes_a_change_prints_its_plan_and_exits_2() {
    let files = Files::with_levels(&["a"]);
    let before = contents(&files.root);
    files.run("convert a --to blob").exits(2).says("Write level.blob").says("--yes");
    let report = files.run("delete a --json").exits(2).json();
    assert!(
        report["applied"] == false && report["changes"][0]["folder"] == "a" && report["changes"][0]["error"].is_null()
    );
    assert!(contents(&files.root) == before);
}

#[test]
fn check_fails_on_errors_and_with_strict_on_warnings() {
    let files = Files::with_levels(&["a"]);
    files.ok("check --strict");
    files.remove("levels/a/song.ogg");
    files.ok("check");
    files.run("check --strict").exits(1);
    files.write("levels/a/level.json", "{\"g\":1,\"v\":{\n\"a\":1 \"b\":2}}");
    files.run("check").exits(1).says(
        "The a: level.json: a comma is missing at line 2, column 7 [level-unreadable]. Run: levelkeep repair 'The a'",
    );
    files.ok("list");
}

#[test]
fn every_failure_is_one_json_document() {
    let files = Files::with_levels(&["a"]);
    for arguments in ["show nobody", "convert a", "-C nowhere list", "backup", "lsit"] {
        assert!(files.run(&format!("--json {arguments}")).exits(2).json()["error"].is_string(), "{arguments}");
    }
    files.run("lsit").says("Did you mean: levelkeep list");
}

#[test]
fn text_from_a_file_never_acts_on_the_terminal() {
    let files = Files::empty();
    files.write("levels/a/level.json", "{}");
    files.write("levels/a/metadata.json", "{\"id\":\"../../out\",\"name\":\"x\\u001b[2J\u{9b}\u{202e}\"}");
    for arguments in ["list", "show a", "list --json", "cat a --metadata", "delete a -n"] {
        assert!(!files.ok(arguments).out.contains(['\x1b', '\u{9b}', '\u{202e}']), "{arguments}");
    }
    assert_eq!(files.row("a")["name"], "x\x1b[2J\u{9b}\u{202e}");
    files.write("levels/a/level.json", "[1]");
    files.ok("autosave a");
    assert_eq!(files.names("backups"), ["%2E.%2F..%2Fout"]);
}

#[test]
fn a_closed_pipe_ends_the_output_quietly() {
    let files = Files::empty();
    files.level("a", 5000);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(Outcome::of(files.command("cat a").stdout(writer)).exits(0).err, "");
}

#[test]
fn the_demo_is_a_copy_that_never_lands_on_other_files() {
    let files = Files::with_levels(&["a"]);
    files.ok("demo try").says("Neon Drift");
    let demo = contents(&files.path("../try/levels"));
    assert!(contents(&in_project("levels_sample/levels")).iter().all(|(name, bytes)| demo[name] == *bytes));
    assert_eq!(files.ok("-C try history first-light --json").json()["versions"].as_array().unwrap().len(), 21);
    files.ok("-C try list kind:beat-saber").says("Twin Blades");
    files.ok("-C try restore comet-tail -y");
    files.ok("-C try merge first-light -y").says("finale 4");
    files.refuses("demo game", "is not empty");
    files.ok("-C try repair --yes");
    files.ok("-C try check --strict");
}

#[test]
fn a_copy_has_a_new_id_and_the_same_other_files() {
    let files = Files::with_levels(&["a"]);
    files.ok("copy a Remix");
    let row = files.row("Remix");
    assert!(row["name"] == "Remix" && row["id"] != id_of("a") && row["status"] == "ok");
    assert_eq!(files.read("levels/Remix/level.json"), files.read("levels/a/level.json"));
}

#[test]
fn a_workshop_level_is_never_changed_and_can_be_copied() {
    let files = Files::empty();
    let workshop = "../steamapps/workshop/content/7";
    files.write(&format!("{workshop}/w/level.json"), level_json(2));
    let before = contents(&files.path(workshop));
    for command in ["repair", "delete", "convert --to blob --only level"] {
        files
            .run(&format!("-C steamapps/workshop/content/7 -y {command} w"))
            .exits(1)
            .says("levelkeep -C steamapps/workshop/content/7 copy w");
    }
    files.ok("-C steamapps/workshop/content/7 copy w --to game");
    assert!(contents(&files.path(workshop)) == before);
    assert_eq!(files.codes("w"), ["resource-missing"]);
}
