use crate::support::*;

fn folders(outcome: Outcome) -> Vec<String> {
    strings(&outcome.exits(0).json()["levels"], "folder")
}

#[test]
fn a_game_folder_its_levels_folder_and_one_level_give_the_same_root() {
    let files = Files::with_levels(&["a", "b"]);
    for path in ["game", "game/levels", "game/levels/a", "game/levels/a/level.json"] {
        assert_eq!(folders(files.run(&format!("list --json -C {path}"))), ["a", "b"]);
    }
    files.ok("-C game/levels/b autosave");
    assert_eq!((files.ring("a").len(), files.ring("b").len()), (0, 1));
}

#[test]
fn any_other_folder_keeps_its_snapshots_in_a_hidden_one() {
    let files = Files::with_levels(&["a"]);
    std::fs::rename(files.path("levels"), files.path("mine")).unwrap();
    files.ok("-C game/mine backup a");
    files.ok("-C game/mine autosave a");
    assert_eq!(files.names("mine"), [".levelkeep", "a"]);
    assert_eq!(files.names("mine/.levelkeep/folder-backups"), ["a"]);
    assert_eq!(files.names("mine/.levelkeep/backups"), [id_of("a")]);
}

#[test]
fn with_no_path_the_current_folder_comes_before_the_games() {
    let files = Files::with_levels(&["here"]);
    let list = |folder: &std::path::Path| {
        Outcome::of(files.command("list --json").env_remove("LEVELKEEP_ROOT").current_dir(folder))
    };
    let unity = match std::env::consts::OS {
        "windows" => "AppData/LocalLow",
        "macos" => "Library/Application Support",
        _ => ".config/unity3d",
    };
    let game = format!("{unity}/vertoker/Bullet Hero");
    list(files.temp.path()).exits(2).says(&native(&game)).says("levelkeep demo");
    files.write(&format!("../{game}/levels/games/level.json"), level_json(1));
    assert_eq!(folders(list(files.temp.path())), ["games"]);
    assert_eq!(folders(list(&files.root)), ["here"]);
}

#[test]
fn a_folder_with_one_document_is_flagged_and_one_with_none_is_skipped() {
    let files = Files::with_levels(&["no-level", "no-metadata", ".hidden"]);
    files.remove("levels/no-level/level.json");
    files.remove("levels/no-metadata/metadata.json");
    files.write("levels/photos/cat.png", "meow");
    let rows = files.ok("list --json").json()["levels"].take();
    assert_eq!(strings(&rows, "name"), ["no-metadata", "The no-level"]);
    assert_eq!(strings(&rows, "status"), ["broken", "broken"]);
    assert!(rows[1]["level_format"].is_null() && rows[1]["checked"] == false);
}

#[test]
fn a_level_goes_by_folder_path_id_or_name() {
    let files = Files::with_levels(&["volcano", "valley"]);
    for typed in ["volcano", "game/levels/volcano", &id_of("volcano"), &id_of("volcano")[..6], "VOLCANO"] {
        assert_eq!(files.row(typed)["folder"], "volcano");
    }
    assert_eq!(Outcome::of(files.command("show --json").arg("the valley")).json()["levels"][0]["folder"], "valley");
    files.run("show volcanp").exits(2).says("Did you mean 'The volcano'?");
    files.write("levels/valley/metadata.json", metadata_json("volcano").to_string());
    Outcome::of(files.command("show").arg("The volcano")).exits(2).says("valley (The volcano), volcano (The volcano)");
}

#[test]
fn list_filters_loosely_and_sorts() {
    let files = Files::copy_of("levels_sample");
    let list = |arguments: &str| folders(files.run(&format!("list --json {arguments}")));
    assert_eq!(list("ETOILE"), ["etoile-filante"]);
    assert_eq!(list("nndrft"), ["neon-drift"]);
    assert_eq!(list("tag:boss --sort length"), ["volcano", "neon-drift"]);
    assert_eq!(list("kind:plain author:level"), ["moss-caves"]);
    assert_eq!(list("is:broken"), ["neon-drift", "paper-lanterns"]);
    assert_eq!(list("--sort difficulty")[0], "static-bloom");
    files.write("levels/moss-caves/film.bin", vec![0; 1 << 20]);
    assert_eq!(list("--sort size")[0], "moss-caves");
}
