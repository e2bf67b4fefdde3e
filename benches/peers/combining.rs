//! Diff, merge and duplicates.

use std::fs;
use std::path::Path;

use crate::levels;
use crate::measure::{Report, command, levelkeep, race, run};
use crate::saves::Editor;

pub fn merging(root: &Path, report: &mut Report) {
    let mut mine = Editor::with(19_000);
    let base = mine.save();
    let mut theirs = mine.parted_from();
    let [mine, theirs] = [mine.save(), theirs.save()];
    fs::write(root.join("theirs.json"), &theirs).unwrap();
    fs::write(root.join("sound.json"), &mine).unwrap();
    let reset = || {
        levels::only(root, "level.json", base.as_bytes());
        crate::measure::clear(&root.join("sent"));
        run(levelkeep(root, &format!("export big --as folder --out {}", root.join("sent").display())));
        fs::write(root.join("levels/big/level.json"), &mine).unwrap();
        run(levelkeep(root, "autosave big"));
    };
    let with_theirs = |arguments: &str| {
        let mut ours = levelkeep(root, arguments);
        ours.arg(root.join("theirs.json"));
        ours
    };
    let [diff, merge, jq] = race(
        [with_theirs("diff big"), with_theirs("merge --prefer mine --yes big"), command(root, "jq -c . sound.json")],
        reset,
    );
    report.time("`diff`, 19,000 objects", diff, "`jq -c .`", jq, 0.25);
    report.time("`merge` of two such, with its commit", merge, "`jq -c .`", jq, 0.5);
}

/// Each side puts notes in between, changes some and removes some.
fn notes(count: usize, side: usize) -> String {
    let mut notes = Vec::new();
    for beat in 0..count {
        let is_own = |every: usize, at: usize| side > 0 && beat % every == at + 7 * side;
        let lane = if is_own(50, 1) { 9 } else { beat % 4 };
        if !is_own(100, 3) {
            notes.push(format!(r#"{{"b":{beat},"x":{lane},"y":{},"c":0,"d":1}}"#, beat % 3));
        }
        if is_own(20, 5) {
            notes.push(format!(r#"{{"b":{beat}.5,"x":5,"y":5,"c":1,"d":{side}}}"#));
        }
    }
    format!(r#"{{"notes":[{}]}}"#, notes.join(","))
}

pub fn without_ids(folder: &Path, report: &mut Report) {
    let counts = [19_000, 190_000];
    let root = |count: usize| folder.join(count.to_string());
    let reset = || {
        for count in counts {
            crate::measure::clear(&root(count));
            fs::create_dir_all(root(count).join("levels/big")).unwrap();
            fs::write(root(count).join("levels/big/metadata.json"), "{}").unwrap();
            for (side, file) in ["base.json", "levels/big/level.json", "theirs.json"].into_iter().enumerate() {
                fs::write(root(count).join(file), notes(count, side)).unwrap();
            }
        }
    };
    for (what, arguments) in
        [("diff", "diff big theirs.json"), ("merge", "merge big theirs.json --base base.json --yes")]
    {
        let in_root = |count| {
            let mut ours = levelkeep(&root(count), arguments);
            ours.current_dir(root(count));
            ours
        };
        let [small, large] = race(counts.map(in_root), reset);
        report.time(&format!("`{what}` of 190,000 parts with no ids"), large, "at a tenth", small, 12.0);
    }
}

/// A hundred levels, each with a copy and a near copy.
pub fn duplicates(root: &Path, report: &mut Report) {
    levels::many(root, 300);
    let mut editor = Editor::with(1);
    for family in 0..100 {
        editor = editor.another(1000);
        let first = editor.save();
        for (number, level) in [&first, &first, &editor.save()].into_iter().enumerate() {
            fs::write(root.join(format!("levels/level-{}/level.json", 3 * family + number)), level).unwrap();
        }
    }
    let [ours, check] = race([levelkeep(root, "duplicates"), levelkeep(root, "check")], || {});
    report.time("`duplicates`, 300 levels", ours, "`check`", check, 2.0);
}
