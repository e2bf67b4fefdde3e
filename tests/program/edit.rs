use serde_json::json;

use crate::support::*;

#[test]
fn an_edit_changes_its_own_bytes_and_no_others() {
    let files = Files::with_levels(&["a"]);
    let metadata = "\u{feff}{\r\n\t\"g\": 2,\r\n\t\"v\": {\r\n\t\t\"mine\": 1.50,\r\n\t\t\"tags\": [\r\n\t\t\t\"old\",\r\n\t\t\t\"keep\"\r\n\t\t],\r\n\t\t\"name\": \
        [1, {\"strs\": [{\"lang\": \"ru\", \"v\": \"Волна\"}, {\"lang\": \"en\", \"v\": \"Wave\"}]}]\r\n\t}\r\n}";
    files.write("levels/a/metadata.json", metadata);
    files.ok("edit a --name Tide --remove-tag OLD --add-tag new --add-tag Keep -y");
    assert_eq!(
        files.read("levels/a/metadata.json"),
        metadata.replace("Wave", "Tide").replace("keep", "new").replace("old", "keep")
    );
    files.ok("edit a --name Tide").says("Nothing to change");
    files.ok("undo -y");
    assert_eq!(files.read("levels/a/metadata.json"), metadata);
}

#[test]
fn a_blob_keeps_its_format_its_generation_and_its_authors_links() {
    let files = Files::with_levels(&["a"]);
    let mut metadata = metadata_json("a");
    metadata["v"]["authors"] =
        json!([{"name": [0, {"v": "gone"}]}, {"name": [0, {"v": "stays"}], "url": "https://example.org"}]);
    files.write("levels/a/metadata.json", metadata.to_string());
    files.ok("convert a --to blob -y");
    files.refuses("edit a --level-version one -y", "two to four numbers");
    files.ok("edit a --remove-author gone --add-author new --description Hi --level-version 1.2 -y");
    let (row, metadata) = (files.row("a"), files.ok("cat a --metadata").json());
    assert!(row["metadata_format"] == "blob" && row["authors"] == json!(["stays", "new"]) && row["version"] == "1.2");
    assert!(
        metadata["g"] == 1 && metadata["v"]["authors"][0]["url"] == "https://example.org" && row["description"] == "Hi"
    );
}

#[test]
fn plain_metadata_keeps_its_own_keys() {
    let files = Files::empty();
    files.write("levels/a/level.json", "{}");
    files.write("levels/a/metadata.json", r#"{"Title": "Old", "author": "one"}"#);
    files.ok("edit a --name New --add-author two --add-tag t -y");
    assert_eq!(files.read("levels/a/metadata.json"), r#"{"Title": "New", "author": ["one","two"], "tags": ["t"]}"#);
}

#[test]
fn a_cover_is_copied_in_and_undo_brings_the_old_one_back() {
    let files = Files::copy_of("levels_sample");
    let before = files.levels();
    files.refuses("edit volcano --cover game/levels/volcano/song.wav -y", "not a PNG, JPEG");
    files.ok("edit volcano --cover game/levels/tide-pool/logo.png -y");
    assert_eq!(files.levels()["volcano/logo.png"], before["tide-pool/logo.png"]);
    files.ok("undo -y");
    assert!(files.levels() == before);
}

#[cfg(unix)]
mod in_an_editor {
    use super::*;
    use crate::support::terminal::Terminal;

    /// An editor that runs this `sed` script, and then this shell command.
    fn with_editor(files: &Files, arguments: &str, script: &str, then: &str) -> std::process::Command {
        files.write("../editor.sh", format!("sed '{script}' \"$1\" > edited && cp edited \"$1\"\n{then}\n"));
        let mut command = files.command(arguments);
        command.env("EDITOR", "sh editor.sh");
        command
    }

    fn edit(files: &Files, script: &str, then: &str) -> Outcome {
        Outcome::of(&mut with_editor(files, "edit --all --editor level -y", script, then))
    }

    #[test]
    fn a_document_comes_back_in_its_own_format() {
        let files = Files::with_levels(&["$(exit 1) 'a'"]);
        edit(&files, "s/\"name\": \"bullet 2/&!/", "").exits(0);
        assert_eq!(files.read("levels/$(exit 1) 'a'/level.json"), level_json(3).replace("bullet 2", "bullet 2!"));
        files.ok("convert --all --to blob -y");
        edit(&files, "s/bullet 3/boss/", "").exits(0);
        edit(&files, "", "").exits(0).says("Nothing was changed");
        assert_eq!(files.names("levels/$(exit 1) 'a'"), ["level.blob", "metadata.blob", "song.ogg"]);
        assert!(
            files.ok(&format!("cat {}", id_of("$(exit 1) 'a'"))).out.contains("boss")
                && files.names(".levelkeep/drafts").is_empty()
        );
    }

    #[test]
    fn a_result_that_cannot_be_saved_changes_nothing_and_is_kept() {
        for (script, then, cause) in [
            ("s/\"id\": 2,/\"id\": 22/", "", "a comma is missing at line"),
            ("s/\"id\": 2,/\"id\": \"22\",/", "", "a whole number"),
            ("s/bullet 2/22/", "exit 3", "the editor ended with"),
            ("s/bullet 2/22/", "echo >> game/levels/a/level.json", "has changed on disk"),
        ] {
            let files = Files::with_levels(&["a"]);
            let outcome = edit(&files, script, then).exits(1).says(cause);
            let kept = &files.names(".levelkeep/drafts")[0];
            outcome.says(kept);
            assert!(
                files.read(&format!(".levelkeep/drafts/{kept}")).contains("22")
                    && files.read("levels/a/level.json").trim() == level_json(3)
            );
        }
    }

    #[test]
    fn the_browser_lends_its_terminal_and_offers_to_reopen_at_the_fault() {
        let files = Files::with_levels(&["a"]);
        let script = "s/\"id\": 2;/\"id\": 7,/;s/\"id\": 2,/\"id\": 2;/";
        let mut terminal =
            Terminal::open(&with_editor(&files, "", script, "echo editing; read key; echo $key >> keys"));
        terminal.wait_for("✓ The a").press("E").wait_for("editing").press("one\r").wait_for("Reopen it at the fault");
        terminal
            .press("y")
            .wait_for("editing\none\nediting")
            .press("two\r")
            .wait_for("Enter accepts")
            .press("\r")
            .wait_for("Done");
        assert_eq!(files.read("../keys"), "one\ntwo\n");
        assert_eq!(files.read("levels/a/level.json"), level_json(3).replace("\"id\":2", "\"id\":7"));
    }

    #[test]
    fn after_kill_9_the_next_start_reopens_the_edit() {
        let files = Files::with_levels(&["a"]);
        let mut terminal = Terminal::open(&files.command(""));
        terminal.wait_for("✓ The a").press("e dawn").wait_for("The a dawn");
        let drafts =
            || contents(&files.path(".levelkeep/drafts")).into_iter().filter(|(name, _)| name.ends_with(".draft"));
        eventually(|| {
            drafts().any(|(_, draft)| String::from_utf8_lossy(&draft.unwrap_or_default()).contains("The a dawn"))
        });
        terminal.signal("KILL").finish();
        assert_eq!(files.row("a")["name"], "The a");
        let mut terminal = Terminal::open(&files.command(""));
        terminal
            .wait_for("unsaved changes")
            .press("\r")
            .wait_for("The a dawn")
            .press("\r")
            .wait_for("Saved metadata.json");
        assert_eq!(terminal.press("q").finish(), 0);
        assert!(files.row("a")["name"] == "The a dawn" && drafts().count() == 0);
    }
}
