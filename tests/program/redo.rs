use crate::support::*;

#[test]
fn any_change_can_be_undone_and_redone_again_and_again() {
    let commands = [
        "convert --all --to blob",
        "edit a --name B",
        "delete a",
        "delete m.json",
        "copy a",
        "new fresh",
        "rename a c",
        "tidy a",
        "import two.zip",
        "restore a latest",
        "repair b",
    ];
    for command in commands {
        let files = Files::with_levels(&["a", "b"]);
        files.write("levels/m.json", map_json("m"));
        files.ok("backup --all");
        files.write("levels/a/level.json", level_json(4));
        files.write("levels/a/spare.txt", "unused");
        files.remove("levels/b/song.ogg");
        let [x, y] = ["x", "y"].map(plain_json);
        files.write("../two.zip", zip_of(&[("x/level.json", &x), ("y/level.json", &y), ("z.json", &map_json("z"))]));
        let before = files.levels();
        files.run(&format!("{command} -y"));
        let after = files.levels();
        assert!(after != before, "{command}");
        for _ in 0..2 {
            files.ok("undo -y");
            assert!(files.levels() == before, "undo {command}");
            files.ok("redo -y").says("Redo the");
            assert!(files.levels() == after, "redo {command}");
        }
        files.ok("redo -y").says("Nothing to redo");
    }
}

#[test]
fn redo_goes_forward_in_order_and_never_destroys_later_work() {
    let files = Files::with_levels(&["a"]);
    for command in ["edit a --name One", "edit a --name Two", "undo", "undo", "redo"] {
        files.ok(&format!("{command} -y"));
    }
    assert_eq!(files.row("a")["name"], "One");
    let log = files.ok("log --json").json()["entries"].take();
    assert!(log[0]["command"] == "redo" && log[3]["undone"] == true && log[4]["undone"] == false);
    files.write("levels/a/metadata.json", metadata_json("a").to_string());
    files.refuses("redo -y", "never destroys later work");
}

#[test]
fn protecting_is_redone_with_its_password() {
    let files = Files::with_levels(&["a"]).with_passwords();
    for command in ["protect a", "undo", "redo"] {
        files.ok(&format!("{command} -y --password-file right"));
    }
    assert!(
        files.path("levels/a/level.json.gpg").exists()
            && !files.holds("levels", "bullet 1")
            && !files.holds(".levelkeep/journal", "bullet 1")
    );
}
