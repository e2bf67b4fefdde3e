//! Files that are hostile, huge or odd: a refusal that names its cause, with nothing lost.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::support::*;

/// With 1 GiB of address space and 10 s of processor time. Past either, a signal ends it and the test fails.
fn capped(files: &Files, arguments: &str) -> Outcome {
    let (own, mut shell) = (files.command(arguments), Command::new("sh"));
    shell.args(["-c", "ulimit -v 1048576 && ulimit -t 10 && exec \"$@\"", "sh", PROGRAM]).args(own.get_args());
    shell.envs(own.get_envs().filter_map(|(name, value)| Some((name, value?))));
    Outcome::of(shell.current_dir(files.temp.path()).stdin(std::process::Stdio::null()))
}

#[track_caller]
fn is_refused(files: &Files, code: &str, words: &str) {
    capped(files, "check").says(code).says(words);
    for command in ["list", "repair -y", "convert --all --to blob --only level -n", "cat a"] {
        assert!(capped(files, command).code < 2, "{command}");
    }
}

#[test]
fn two_million_nested_brackets() {
    for (file, start) in [
        ("a/level.json", ""),
        ("a/level.json", r#"{"g":1,"v":{"x":"#),
        ("a/metadata.json", ""),
        ("a/project.brasa", ""),
        ("m.uvtt", ""),
    ] {
        let files = Files::with_levels(&["a"]);
        let nested = format!("{start}{}{}", "[".repeat(2_000_000), "]".repeat(2_000_000));
        files.write(&format!("levels/{file}"), &nested);
        is_refused(&files, "not-understood", "limit of 128");
        assert!(files.read(&format!("levels/{file}")) == nested);
    }
}

#[test]
fn a_level_file_of_8_gib() {
    let files = Files::with_levels(&["a"]);
    fs::File::options().write(true).open(files.path("levels/a/level.json")).unwrap().set_len(8 << 30).unwrap();
    is_refused(&files, "not-understood", "512 MiB");
    capped(&files, "autosave a").exits(1).says("512 MiB");
    assert_eq!(files.path("levels/a/level.json").metadata().unwrap().len(), 8 << 30);
}

#[test]
fn a_blob_count_of_two_billion() {
    let files = Files::with_levels(&["a"]);
    files.ok("convert a --to blob -y");
    let mut blob = fs::read(files.path("levels/a/level.blob")).unwrap();
    blob[24..28].copy_from_slice(&2_000_000_000i32.to_le_bytes());
    let hash = xxhash_rust::xxh64::xxh64(&blob[24..], 1).to_le_bytes();
    blob[16..24].copy_from_slice(&hash);
    files.write("levels/a/level.blob", blob);
    is_refused(&files, "not-understood", "2000000000");
}

#[test]
fn a_pipe_and_a_link_loop() {
    let files = Files::with_levels(&["a"]);
    files.remove("levels/a/metadata.json");
    files.write("levels/p/modinfo.json", "{}");
    files.write("levels/p/data/ok.json", "{}");
    let pipes = ["a/metadata.json", "p/data/a.json", "p/preview.png", "map.json", "map.uvtt"]
        .map(|pipe| files.path("levels").join(pipe));
    assert!(Command::new("mkfifo").args(pipes).status().unwrap().success());
    is_refused(&files, "unavailable", "a pipe");
    let files = Files::with_levels(&["a"]);
    files.remove("levels/a/level.json");
    for (target, link) in [("level.json", "a/level.json"), ("loop", "loop"), ("..", "a/up")] {
        symlink(target, files.path("levels").join(link)).unwrap();
    }
    is_refused(&files, "unavailable", "symbolic links");
    capped(&files, "backup a").exits(0);
}

#[test]
fn an_archive_that_unpacks_to_far_more_than_it_claims() {
    let (files, mut zip) = (Files::empty(), zip::ZipWriter::new(std::io::Cursor::new(Vec::new())));
    zip.start_file("level.json", zip::write::SimpleFileOptions::default().compression_level(Some(1))).unwrap();
    (0..600).for_each(|_| std::io::Write::write_all(&mut zip, &[b' '; 1 << 20]).unwrap());
    let mut bytes = zip.finish().unwrap().into_inner();
    let sizes: Vec<_> = memchr::memmem::find_iter(&bytes, &(600u32 << 20).to_le_bytes()).collect();
    sizes.into_iter().for_each(|at| bytes[at..at + 4].copy_from_slice(&9u32.to_le_bytes()));
    files.write("../bomb.zip", bytes);
    capped(&files, "import bomb.zip").exits(1).says("bomb.zip");
    assert!(files.levels().is_empty());
}

#[test]
fn a_folder_whose_name_is_not_utf_8() {
    let files = Files::with_levels(&["a"]);
    let odd = files.path("levels").join(OsStr::from_bytes(b"caf\xe9"));
    fs::rename(files.path("levels/a"), &odd).unwrap();
    fs::write(odd.join(OsStr::from_bytes(b"\xff.png")), "odd").unwrap();
    let before = files.levels();
    for command in [
        "list --json",
        "check",
        "backup --all",
        "convert --all --to blob -y",
        "undo -y",
        "delete --all -y",
        "verify",
        "undo -y",
    ] {
        files.ok(command);
    }
    assert!(files.levels() == before && odd.join(OsStr::from_bytes(b"\xff.png")).exists());
}

#[test]
fn a_read_only_root_is_read_and_backed_up_elsewhere() {
    let files = Files::with_levels(&["a"]);
    files.write("../disk/.keep", "");
    let set_mode = |mode| {
        ["levels/a", "levels", ""]
            .iter()
            .for_each(|folder| fs::set_permissions(files.path(folder), fs::Permissions::from_mode(mode)).unwrap())
    };
    set_mode(0o555);
    let before = contents(&files.root);
    for command in ["check", "history", "backup a --to disk", "export a"] {
        files.ok(command);
    }
    for command in ["convert a --to blob -y", "delete a -y", "new b"] {
        files.refuses(command, "read-only");
    }
    assert!(contents(&files.root) == before);
    set_mode(0o755);
}

#[test]
fn folders_that_vanish_during_the_scan() {
    let files = Files::with_levels(&["stays"]);
    (0..300).for_each(|number| files.level(&number.to_string(), 1));
    std::thread::scope(|scope| {
        let remover = scope.spawn(|| {
            (0..300).for_each(|number| {
                files.remove(&format!("levels/{number}"));
                std::thread::sleep(std::time::Duration::from_millis(1));
            })
        });
        while !remover.is_finished() {
            let outcome = files.run("check --json");
            assert!(outcome.code < 2 && strings(&outcome.json()["levels"], "folder").contains(&"stays".into()));
        }
    });
}

#[test]
fn backups_on_another_file_system() {
    let Ok(other) = tempfile::tempdir_in("/dev/shm") else { return say_skipped("there is no /dev/shm") };
    let files = Files::with_levels(&["a"]);
    files.write("levels/p/modinfo.json", "{}");
    files.write("levels/p/.git/HEAD", "main");
    symlink(other.path(), files.path("folder-backups")).unwrap();
    files.ok("backup --all");
    let before = files.levels();
    files.write("levels/p/modinfo.json", "{\"title\":\"Later\"}");
    for command in ["restore p -y", "delete a -y", "restore a -y", "verify"] {
        files.ok(command);
    }
    assert!(files.levels() == before);
}

#[test]
fn a_terminal_resized_to_1_by_1_and_back() {
    let files = Files::with_levels(&["a"]);
    let mut terminal = terminal::Terminal::open(&files.command(""));
    terminal.wait_for("3 objects").press("b").wait_for("Label").resize(1, 1).wait_until(|screen| screen.trim() == "T");
    assert_eq!(terminal.resize(80, 24).wait_for("Label").press("\r").wait_for("Saved").press("q").finish(), 0);
}
