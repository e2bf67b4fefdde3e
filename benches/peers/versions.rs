//! Versions: their space and the time to keep one, against git, and finding one among 5,000.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use crate::levels;
use crate::measure::{Report, bytes_in, levelkeep, median, race, run, shell, timed};
use crate::saves::Editor;
use crate::terminal::Terminal;

const LEVEL_FILE: &str = "levels/big/level.json";

fn versions(root: &Path) -> Vec<Value> {
    let output = levelkeep(root, "history big --json").stdout(std::process::Stdio::piped()).output().unwrap();
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["versions"].as_array().unwrap().clone()
}

pub fn keeping(root: &Path, report: &mut Report) {
    const SAVES: usize = 60;
    let mut editor = Editor::with(5200);
    levels::only(root, "level.json", editor.save().as_bytes());
    let level = root.join("levels/big");
    let git = "git --git-dir=../../git --work-tree=. -c user.name=a -c user.email=a@b.c -c gc.auto=0";
    run(shell(&level, &format!("{git} init -q")));
    let mut ours = Vec::new();
    let mut gits = Vec::new();
    for _ in 0..SAVES {
        fs::write(root.join(LEVEL_FILE), editor.save()).unwrap();
        ours.push(timed(|| run(levelkeep(root, "autosave big"))));
        gits.push(timed(|| run(shell(&level, &format!("{git} add -A && {git} commit -qm save")))));
    }
    run(shell(&level, &format!("{git} gc -q")));
    assert_eq!(versions(root).len(), SAVES);
    let size = fs::metadata(root.join(LEVEL_FILE)).unwrap().len() as f64 / 1e6;
    let [our_space, gits_space] = [".levelkeep/versions", "git/objects"].map(|folder| bytes_in(&root.join(folder)));
    report.memory(
        &format!("{SAVES} versions of a level of {size:.1} MB"),
        our_space,
        "git after `gc`",
        gits_space,
        0.9,
    );
    report.time("keeping one, with its autosave", median(ours), "`git add`, `commit`", median(gits), 1.0);
}

/// Ten saves a sitting, the last an hour ago. They go through the game's ring, which is taken in at once.
fn make_history(root: &Path, saves: usize) {
    let mut editor = Editor::with(300);
    levels::only(root, "level.json", editor.save().as_bytes());
    run(levelkeep(root, "autosave big"));
    fs::remove_dir_all(root.join(".levelkeep")).unwrap();
    let ring = fs::read_dir(root.join("backups")).unwrap().next().unwrap().unwrap().path();
    crate::measure::clear(&ring);
    for back in (1..saves).rev() {
        let time = SystemTime::now() - Duration::from_secs(60 * (60 + back as u64 + back as u64 / 10 * 180));
        let name = chrono::DateTime::<chrono::Local>::from(time).format("backup_level_%Y-%m-%d_%H-%M-%S.json");
        fs::write(ring.join(name.to_string()), editor.save()).unwrap();
    }
    fs::write(root.join(LEVEL_FILE), editor.save()).unwrap();
    run(levelkeep(root, "autosave big"));
    assert_eq!(versions(root).len(), saves);
}

pub fn finding(folder: &Path, report: &mut Report) {
    let [few, many] = [50, 5000].map(|saves| {
        let root = folder.join(saves.to_string());
        make_history(&root, saves);
        root
    });
    let read =
        |root: &Path, version: &Value| levelkeep(root, &format!("cat big --at {}", version["id"].as_str().unwrap()));
    let newest = &versions(&few)[0];
    let all = versions(&many);
    // The oldest, one in the middle that takes the most files to unpack, and the newest.
    let [base, oldest, deepest, last] = race(
        [read(&few, newest), read(&many, &all[4999]), read(&many, &all[4999 - 40 * 64 + 1]), read(&many, &all[0])],
        || {},
    );
    report.time("reading the slowest of 5,000 versions", oldest.max(deepest).max(last), "the newest of 50", base, 3.0);

    for (when, pause) in [("", Duration::from_millis(300)), (", asked for as the browser opens", Duration::ZERO)] {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..21 {
            for (root, times) in [&few, &many].into_iter().zip(&mut times) {
                let mut terminal = Terminal::open(&levelkeep(root, ""));
                terminal.wait_for(" json ");
                std::thread::sleep(pause);
                times.push(timed(|| _ = terminal.press("h").wait_for("at each save")));
            }
        }
        let [few, many] = times.map(median);
        report.time(&format!("the timeline's first frame, 5,000 versions{when}"), many, "50 versions", few, 2.0);
    }
}
