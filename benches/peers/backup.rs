//! Backups of 20 levels and 400 MB: the first, and one more with nothing changed.

use std::path::Path;
use std::process::Command;

use crate::levels;
use crate::measure::{Report, clear, command, levelkeep, race, shell};

pub fn backup(root: &Path, report: &mut Report) {
    levels::many_of(root, 20, &levels::large(1910));
    for number in 0..20 {
        for (file, bytes) in [("song.ogg", 16_000_000), ("sky.png", 2_000_000), ("logo.png", 500_000)] {
            levels::noise(&root.join(format!("levels/level-{number}/{file}")), bytes, number + bytes);
        }
    }
    // Neither side is to pay for writing what came before it.
    let settle = || assert!(command(root, "sync -f .").status().unwrap().success());
    let reset = || {
        ["folder-backups", "theirs"].iter().for_each(|folder| clear(&root.join(folder)));
        settle();
    };
    let [ours, cp] =
        race([levelkeep(root, "backup --all"), shell(root, "cp -a levels theirs/first && sync -f theirs")], reset);
    report.time("the first `backup --all`, 400 MB", ours, "`cp -a`, `sync -f`", cp, 1.3);
    let stored = || {
        let du = Command::new("du").args(["-sb", "folder-backups"]).current_dir(root).output().unwrap().stdout;
        str::from_utf8(&du).unwrap().split_whitespace().next().unwrap().parse::<usize>().unwrap()
    };
    let before = stored();
    assert!(levelkeep(root, "backup --all").status().unwrap().success());
    let documents = 20 * levels::large(1910).len();
    report.memory("what the next one adds to the disk", stored() - before, "the level files", documents, 1.01);
    let rsync = shell(root, "rsync -ac --link-dest=../first levels/ theirs/$$ && sync -f theirs");
    let [ours, rsync] = race([levelkeep(root, "backup --all"), rsync], settle);
    report.time("the same again, with nothing changed", ours, "`rsync -ac --link-dest`, `sync -f`", rsync, 0.75);
}
