use std::io::Read;

use crate::support::*;

fn level<'a>(names: [&'a str; 3], folder: &str) -> Vec<(&'a str, String)> {
    names.into_iter().zip([level_json(3), metadata_json(folder).to_string(), "la la la".into()]).collect()
}

const PLAIN: [&str; 3] = ["level.json", "metadata.json", "song.ogg"];

/// A sound level, and then one entry that is written as it is given.
fn tar_gz(name: &str, sort: tar::EntryType, size: u64) -> Vec<u8> {
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    let mut add = |name: &str, sort, size, bytes: &mut dyn Read| {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(sort);
        header.set_size(size);
        header.set_cksum();
        tar.append(&header, bytes).unwrap();
    };
    level(PLAIN, "x")
        .iter()
        .for_each(|(name, text)| add(name, tar::EntryType::Regular, text.len() as u64, &mut text.as_bytes()));
    add(name, sort, size, &mut std::io::repeat(0).take(size));
    tar.into_inner().unwrap().finish().unwrap()
}

#[test]
fn archives_are_taken_as_people_make_them_and_undone_as_one() {
    let files = Files::empty();
    let mut entries = level(["./pack\\one\\level.json", "./pack\\one\\metadata.json", "./pack\\one\\song.ogg"], "one");
    entries.extend(level(
        ["pack/e\u{301}toile/level.json", "pack/e\u{301}toile/metadata.json", "pack/e\u{301}toile/re\u{301}ve.ogg"],
        "two",
    ));
    entries[3].1 = level_json(3).replace("song", "r\u{e9}ve");
    entries.extend(
        ["__MACOSX/pack/one/._level.json", "pack/one/.DS_Store", "pack/README.txt"].map(|name| (name, "x".into())),
    );
    files.write("../download.dat", zip_of(&entries));
    let report = files.ok("import download.dat --json").says("part of no level: pack/README.txt").json();
    assert_eq!(strings(&report["changes"], "folder"), ["\u{e9}toile", "one"]);
    assert_eq!(files.names("levels/one"), PLAIN);
    files.ok("check --strict");
    files.ok("undo -y");
    assert!(files.levels().is_empty());
}

#[test]
fn nothing_is_overwritten_and_an_identical_level_is_named() {
    let files = Files::with_levels(&["a"]);
    let before = contents(&files.path("levels/a"));
    files.write("../A.zip", zip_of(&level(PLAIN, "a")));
    files.ok("import A.zip game/levels/a").says("An identical level is already here, as The a").says("gets a new one");
    assert_eq!(files.names("levels"), ["A-2", "a", "a-3"]);
    assert!(contents(&files.path("levels/a")) == before);
    files.ok("check --strict");
}

#[test]
fn what_came_in_is_checked() {
    let files = Files::empty();
    files.write("../a.zip", zip_of(&level(PLAIN, "a")[..2]));
    files.ok("import a.zip").says("[resource-missing]");
}

#[test]
fn each_refusal_names_its_cause_and_leaves_nothing() {
    use tar::EntryType::*;
    let sound = zip_of(&level(PLAIN, "a"));
    let flipped = |mut bytes: Vec<u8>, at: usize| (bytes[at] ^= 0x55, bytes).1;
    let names: Vec<_> = (0..4096).map(|number| format!("{number}.txt")).collect();
    let many: Vec<_> =
        level(PLAIN, "a").into_iter().chain(names.iter().map(|name| (name.as_str(), String::new()))).collect();
    let whole_tar = tar_gz("note", Regular, 9);
    for (archive, cause) in [
        (b"7z\xbc\xaf\x27\x1c\0\x04".to_vec(), "a 7z archive"),
        (b"<html>not found</html>".to_vec(), "not a zip or tar.gz archive"),
        (sound[..sound.len() - 30].to_vec(), "is damaged"),
        (flipped(sound.clone(), 70), "is damaged (level.json"),
        (flipped(whole_tar.clone(), whole_tar.len() - 6), "is damaged"),
        (zip_of(&[("readme.txt", "x")]), "holds no level"),
        (zip_of(&[level(PLAIN, "a"), vec![("..\\evil", "x".into())]].concat()), "would land outside the level"),
        (zip_of(&[level(PLAIN, "a"), vec![("SONG.ogg", "x".into())]].concat()), "two files called SONG.ogg"),
        (tar_gz("/tmp/evil", Regular, 1), "would land outside the level"),
        (tar_gz("C:evil", Regular, 1), "would land outside the level"),
        (tar_gz("link", Symlink, 0), "is a link"),
        (tar_gz("link", Link, 0), "is a link"),
        (zip_of(&many), "limit of 4,096 entries"),
        (tar_gz("huge", Regular, (512 << 20) + 1), "limit of 512 MiB"),
    ] {
        let files = Files::empty();
        files.write("../in", archive);
        files.refuses("import in", cause);
        assert_eq!([files.names(".."), files.names("")], [vec!["game", "in"], vec!["levels"]]);
    }
}

#[test]
fn no_password_a_wrong_password_and_damage_are_told_apart() {
    for form in ["zip-aes", "zip.gpg", "tar.gz.gpg"] {
        let files = Files::with_levels(&["a"]).with_passwords();
        files.ok(&format!("export a --as {form} --out in --password-file right"));
        files.refuses("import in", "no password was given");
        files.refuses("import in --password-file wrong", "the password is wrong");
        let mut bytes = std::fs::read(files.path("../in")).unwrap();
        bytes[130] ^= 1;
        files.write("../in", bytes);
        files.refuses("import in --password-file right", "is damaged");
    }
}
