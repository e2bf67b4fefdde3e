//! `roots`.

use crate::support::*;

#[test]
fn a_root_is_listed_once_it_has_been_worked_in_and_while_it_is_there() {
    let files = Files::with_levels(&["a"]);
    // Windows says where a user's folders are, whatever the environment does.
    let is_listed = || {
        let paths = strings(&files.ok("roots --json").json()["roots"], "path");
        paths.iter().any(|path| path.contains(files.temp.path().file_name().unwrap().to_str().unwrap()))
    };
    files.ok("list");
    files.ok("backup a --dry-run");
    assert!(!is_listed());
    files.ok("backup a");
    assert!(is_listed());
    files.remove("");
    assert!(!is_listed());
}

#[cfg(target_os = "linux")]
#[test]
fn a_list_of_version_1_is_read() {
    let files = Files::empty();
    files.write(
        "../.local/state/levelkeep/roots.json",
        std::fs::read(in_project("tests/data/versions/roots-v1.json")).unwrap(),
    );
    let roots = files.ok("roots --json").json();
    assert_eq!((strings(&roots["roots"], "path"), &roots["roots"][0]["source"]), (vec!["/".into()], &"opened".into()));
}

#[cfg(target_os = "linux")]
#[test]
fn games_are_found_at_home_in_steams_libraries_and_in_protons_prefixes() {
    let files = Files::empty();
    let home = files.temp.path();
    let steam = ".local/share/Steam/steamapps";
    let libraries = format!("\"libraryfolders\"\n{{\n\"0\"\n{{\n\"path\" \"{}/disk\"\n}}\n}}\n", home.display());
    files.write(&format!("../{steam}/libraryfolders.vdf"), libraries);
    let expected = [
        ("disk/steamapps/common/Beat Saber/Beat Saber_Data/CustomLevels".to_owned(), "beat-saber", "steam"),
        (
            format!("{steam}/compatdata/7/pfx/drive_c/users/steamuser/AppData/Roaming/Beatblock/Custom Levels"),
            "beatblock",
            "proton",
        ),
        ("Documents/Rhythm Doctor/Levels".to_owned(), "rhythm-doctor", "game"),
    ];
    expected.iter().for_each(|(path, ..)| std::fs::create_dir_all(home.join(path)).unwrap());
    let row = |(path, kind, source)| serde_json::json!({"path": home.join::<String>(path), "kind": kind, "source": source, "last_opened": null});
    assert_eq!(files.ok("roots --json").json()["roots"], serde_json::json!(expected.map(row)));
}
