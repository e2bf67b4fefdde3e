use crate::support::terminal::Terminal;
use crate::support::*;

fn protected() -> Files {
    let files = Files::with_levels(&["a"]).with_passwords();
    files.ok("protect a -y --password-file right");
    files
}

/// The files anywhere that hold the level in the clear.
fn clear_copies(files: &Files) -> Vec<String> {
    let is_clear = |bytes: &Vec<u8>| memchr::memmem::find(bytes, b"bullet 1").is_some();
    contents(files.temp.path())
        .into_iter()
        .filter(|(_, bytes)| bytes.as_ref().is_some_and(is_clear))
        .map(|(name, _)| name)
        .collect()
}

#[test]
fn protect_drops_our_clear_copies_and_lists_the_users() {
    let files = Files::with_levels(&["a"]).with_passwords();
    files.ok("convert a --to blob -y");
    files.write("levels/a/level.json.bak", level_json(1));
    files.write(".levelkeep/drafts/a-level-0000.json", level_json(2));
    let ring = format!("backups/{}/{}", id_of("a"), files.ring("a")[0]);
    files.ok("protect a -y --password-file right").says(&files.ring("a")[0]).says("level.json.bak");
    assert_eq!(clear_copies(&files), [format!("game/{ring}"), "game/levels/a/level.json.bak".into()]);
    assert_eq!(strings(&files.ok("log --json").json()["entries"], "command"), ["protect"]);
}

#[test]
fn no_operation_writes_a_protected_level_in_the_clear() {
    let files = protected();
    for command in
        ["autosave a", "backup a", "copy a", "export a", "repair", "edit a --name New", "restore a", "verify"]
    {
        files.ok(&format!("{command} -y"));
    }
    for command in
        ["convert a --to blob", "undo", "convert a --to json --pretty", "export a --as folder", "unprotect a", "undo"]
    {
        files.ok(&format!("{command} -y --password-file right"));
    }
    files.refuses("edit a --editor level --password-file right", "needs a clear file");
    assert_eq!(clear_copies(&files), [""; 0]);
    assert!(files.row("a")["status"] == "ok" && files.ok("cat a --password-file right").out.contains("bullet 3"));
}

#[test]
fn check_reads_the_level_only_with_the_password() {
    let files = Files::with_levels(&["a"]).with_passwords();
    files.remove("levels/a/song.ogg");
    files.ok("protect a -y --password-file right");
    assert_eq!(files.codes("a"), ["protected"]);
    files.ok("check --password-file wrong").says("the password is wrong");
    assert_eq!(files.codes("a --password-file right"), ["resource-missing", "protected"]);
    files.refuses("convert a --to blob -y", "no password was given");
    files.refuses("unprotect a -y --password-file wrong", "the password is wrong");
}

#[test]
fn a_clear_snapshot_is_encrypted_on_its_way_in_or_refused() {
    let files = Files::with_levels(&["a"]).with_passwords();
    let (backup, autosave) = (files.backup("a"), files.autosave("a", 1, level_json(7)));
    files.ok("protect a -y --password-file right");
    files.refuses(&format!("restore a game/{backup} -y --password-file right"), "is not encrypted");
    files.refuses(&format!("restore a {autosave} -y"), "no password was given");
    files.ok(&format!("diff a {autosave} --password-file right")).says("4 objects removed");
    files.ok(&format!("restore a {autosave} -y --password-file right"));
    assert!(files.names("levels/a")[0] == "level.json.gpg" && files.row("a --password-file right")["objects"] == 7);
}

#[test]
fn a_cut_off_encrypted_file_comes_from_its_ring_and_never_becomes_an_empty_level() {
    let files = protected();
    let whole = files.levels()["a/level.json.gpg"].clone().unwrap();
    files.write("levels/a/level.json.gpg", "");
    files.ok("repair -y").says("version");
    assert_eq!(files.levels()["a/level.json.gpg"].as_ref(), Some(&whole));
    files.remove(".levelkeep/versions");
    files.write("levels/a/level.json.gpg", "");
    files.refuses("repair -y --password-file right", "No source is safe");
    files.write("levels/a/level.json.gpg", &whole);
    files.ok("autosave a");
    files.write("levels/a/level.json.gpg", &whole[..100]);
    files.ok("repair -y");
    assert_eq!(files.levels()["a/level.json.gpg"], Some(whole));
}

#[test]
#[cfg_attr(wine, ignore = "Wine shows nothing through a pseudo-console")]
fn a_password_is_asked_for_once_and_never_shown() {
    let files = Files::with_levels(&["a", "b"]);
    let before = files.levels();
    let mut terminal = Terminal::open(&files.command("protect --all -y"));
    terminal
        .wait_for("New password:")
        .when_hidden()
        .press("hunter2\r")
        .wait_for("Once more:")
        .when_hidden()
        .press("hunter2\r");
    assert!(terminal.finish() == 0 && !terminal.parser.screen().contents().contains("hunter2"));
    let mut terminal = Terminal::open(&files.command("undo -y"));
    assert!(terminal.wait_for("Password:").when_hidden().press("hunter2\r").finish() == 0 && files.levels() == before);
}
