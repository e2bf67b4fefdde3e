use serde_json::json;

use crate::support::*;

fn library() -> Files {
    let files = Files::empty();
    for (folder, name, tags, objects, seconds) in [
        ("a", "Boss Rush", ["boss", "hard"], 200, 200),
        ("b", "Rush of the Boss", ["boss", "easy"], 20, 90),
        ("c", "Calm", ["easy", "two words"], 2, 0),
    ] {
        files.level(folder, objects);
        let mut metadata = metadata_json(folder);
        (metadata["v"]["name"], metadata["v"]["tags"], metadata["v"]["duration"]) =
            (json!([0, {"v": name}]), json!(tags), json!(seconds));
        files.write(&format!("levels/{folder}/metadata.json"), metadata.to_string());
    }
    files.write("levels/b/song.ogg", vec![0; 2_000_000]);
    std::fs::write(files.path("levels/c/level.json"), level_json(2)).unwrap();
    files
}

#[test]
fn each_term_picks_the_same_levels_in_list_and_in_a_batch() {
    let files = library();
    files.ok("backup a");
    files.ok("star c");
    let cases = [
        ("-tag:boss", "c"),
        ("-rush", "c"),
        ("-bsrh", "abc"),
        ("calm|tag:hard", "ac"),
        ("tag:hard | two", "ac"),
        ("-tag:hard|easy", ""),
        ("\"boss rush\"", "a"),
        ("boss rush", "ab"),
        ("tag:\"two words\"", "c"),
        ("size:>1MB", "b"),
        ("size:<=1mb -is:starred", "a"),
        ("changed:<1d", "c"),
        ("changed:>1y", "ab"),
        ("length:>3:00", "a"),
        ("length:10..2m", "bc"),
        ("objects:20", "b"),
        ("objects:>=20", "ab"),
        ("is:unprotected", "bc"),
        ("is:starred", "c"),
    ];
    for (filter, expected) in cases {
        for (command, list) in [("list --json", "levels"), ("backup -n --json --filter", "changes")] {
            let outcome = Outcome::of(files.command(command).arg(filter)).exits(0);
            let mut folders = strings(&outcome.json()[list], "folder");
            folders.sort();
            assert_eq!((folders.concat().as_str(), outcome.err.as_str()), (expected, ""), "{command} {filter}");
        }
    }
}

#[test]
fn a_mistake_is_named_on_standard_error_and_never_widens_a_change() {
    let files = library();
    for (filter, hint) in [("tga:boss", "\"tag:\""), ("size:big", "size:>10mb"), ("is:brokn", "is:broken")] {
        let outcome = files.ok(&format!("list {filter} --json"));
        assert!(outcome.err.contains(hint) && outcome.json()["levels"] == json!([]), "{}", outcome.err);
    }
    files.run("delete --filter -tga:boss -y").exits(2).says("nothing was done");
    assert_eq!(files.names("levels").len(), 3);
}

#[test]
fn a_star_touches_no_level_and_follows_a_rename() {
    let files = library();
    files.plain("p", "thing");
    let before = files.levels();
    files.ok("star a p b");
    files.ok("star b --remove");
    assert!(files.levels() == before && files.row("a")["starred"] == true);
    files.rename("levels/a", "levels/by-hand");
    files.ok("rename p q -y");
    assert_eq!(files.folders("is:starred"), ["by-hand", "q"]);
    files.write(".levelkeep/stars.json", r#"{"version":1,"levels":[{"id":null,"folder":"q"}]}"#);
    assert_eq!(files.folders("is:starred"), ["q"]);
    files.cut(".levelkeep/stars.json");
    files.refuses("star c", "stars.json is damaged");
}
