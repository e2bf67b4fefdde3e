//! Both directions against the real `gpg`, `tar`, `zip`, `unzip` and 7-Zip.
//! Without them a test is skipped and says so, unless `LEVELKEEP_REQUIRE_TOOLS` is set.

use std::process::Command;

use crate::support::*;

const GPG: &str =
    "gpg --homedir gnupg --batch --quiet --pinentry-mode loopback --no-symkey-cache --passphrase-file key";

/// A level to share, if all of `tools` are installed.
fn with_tools(tools: &[&str]) -> Option<Files> {
    let is_there =
        |tool: &&str| Command::new("sh").args(["-c", &format!("command -v {tool}")]).output().unwrap().status.success();
    if cfg!(not(unix)) {
        say_skipped("it runs the other tools through a Unix shell");
        return None;
    }
    if let Some(missing) = tools.iter().find(|tool| !is_there(tool)) {
        assert!(std::env::var_os("LEVELKEEP_REQUIRE_TOOLS").is_none(), "{missing} is not installed");
        say_skipped(&format!("{missing} is not installed"));
        return None;
    }
    let files = Files::with_levels(&["a"]);
    files.write(
        "levels/a/song.ogg",
        (0..20_000u32).flat_map(|n| xxhash_rust::xxh3::xxh3_64(&n.to_le_bytes()).to_le_bytes()).collect::<Vec<_>>(),
    );
    files.write("../key", "sesame\n");
    shell(&files, "mkdir -m 700 gnupg");
    Some(files)
}

fn shell(files: &Files, line: &str) {
    Outcome::of(Command::new("sh").args(["-ec", line]).current_dir(files.temp.path())).exits(0);
}

/// Their `unpack` of our export, and our import of their `pack`, both give the level's bytes.
fn both_ways(tools: &[&str], form: &str, unpack: &str, packs: &[&str]) {
    let Some(files) = with_tools(tools) else { return };
    let level = contents(&files.path("levels/a"));
    files.ok(&format!("export a --as {form} --out ours --password-file key"));
    shell(&files, &format!("mkdir out; {unpack}"));
    assert!(contents(&files.path("../out")) == level);
    for pack in packs {
        files.remove("levels/a");
        shell(&files, &format!("rm -rf theirs a; cp -R out a; {pack}"));
        files.ok("import theirs --password-file key");
        assert!(contents(&files.path(&format!("levels/{}", files.names("levels")[0]))) == level, "{pack}");
    }
}

#[test]
fn zip() {
    let packs = [
        "zip -qr t.zip a; mv t.zip theirs",
        "zip -qr - a | cat > theirs",
        "zip -qr -P sesame t.zip a; mv t.zip theirs",
    ];
    both_ways(&["zip", "unzip"], "zip", "unzip -q ours -d out", &packs);
}

#[test]
fn tar_gz() {
    both_ways(&["tar"], "tar.gz", "tar -xzf ours -C out", &["tar -czf theirs ./a", "tar -cf theirs --format pax a"]);
}

#[test]
fn zip_aes() {
    let pack = "$(command -v 7zz || echo 7z) a -tzip -mem=AES256 -psesame t.zip a; mv t.zip theirs";
    both_ways(&["7zz || command -v 7z"], "zip-aes", "$(command -v 7zz || echo 7z) x -psesame -oout ours", &[pack]);
}

#[test]
fn zip_in_a_password_message() {
    let pack = format!("zip -qr t.zip a; {GPG} -c -o theirs t.zip");
    both_ways(
        &["gpg", "zip", "unzip"],
        "zip.gpg",
        &format!("{GPG} -d -o clear.zip ours; unzip -q clear.zip -d out"),
        &[&pack],
    );
}

#[test]
fn tar_gz_in_a_password_message() {
    let [plain, armoured] = ["", "--armor --cipher-algo AES128 --compress-algo zlib"]
        .map(|flags| format!("tar -cz a | {GPG} -c {flags} -o theirs"));
    both_ways(&["gpg", "tar"], "tar.gz.gpg", &format!("{GPG} -d ours | tar -xz -C out"), &[&plain, &armoured]);
}

#[test]
fn a_protected_level() {
    let Some(files) = with_tools(&["gpg"]) else { return };
    files.ok("protect a -y --password-file key");
    shell(
        &files,
        &format!(
            "{GPG} -d -o clear game/levels/a/level.json.gpg; {GPG} --yes -c -o game/levels/a/level.json.gpg clear"
        ),
    );
    assert_eq!(files.codes("a"), ["protected"]);
    files.ok("unprotect a -y --password-file key");
    assert_eq!([files.read("../clear"), files.read("levels/a/level.json")], [level_json(3), level_json(3)]);
}
