//! What it costs to be protected while nothing changes.

use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::levels;
use crate::measure::{Report, command, levelkeep, race, run};

pub fn unchanged(root: &Path, report: &mut Report) {
    levels::many_of(root, 300, &levels::large(500));
    for number in 0..300 {
        levels::noise(&root.join(format!("levels/level-{number}/song.ogg")), 2_000_000, number);
    }
    let ours = || levelkeep(root, "backup --all --if-changed");
    let rsync = || command(root, "rsync -a levels/ theirs");
    run(ours());
    run(rsync());
    let [ours, rsync] = race([ours(), rsync()], || {});
    assert_eq!(fs::read_dir(root.join("folder-backups/level-0")).unwrap().count(), 2, "one backup and its manifest");
    report.time("`backup --all --if-changed`, 300 unchanged levels", ours, "`rsync -a`", rsync, 1.0);
}

/// Of every thread that the process has now.
fn time_on_a_core(process: &Path) -> Duration {
    let of_thread = |thread: fs::DirEntry| {
        let figures = fs::read_to_string(thread.path().join("schedstat")).unwrap_or_default();
        Duration::from_nanos(figures.split(' ').next().unwrap().parse().unwrap_or(0))
    };
    fs::read_dir(process.join("task")).unwrap().flatten().map(of_thread).sum()
}

/// It reads `/proc`, and so needs Linux.
pub fn idle(root: &Path, report: &mut Report) {
    // Long enough for the slow rescan, which is most of the cost, to come round.
    const SPAN: Duration = Duration::from_secs(300);
    levels::many(root, 1000);
    let mut watcher = levelkeep(root, "watch --interval 1").spawn().unwrap();
    while fs::read_dir(root.join("folder-backups")).map_or(0, Iterator::count) < 1000 {
        std::thread::sleep(Duration::from_secs(1));
    }
    std::thread::sleep(Duration::from_secs(5));
    let process = Path::new("/proc").join(watcher.id().to_string());
    let before = time_on_a_core(&process);
    std::thread::sleep(SPAN);
    let busy = time_on_a_core(&process) - before;
    let status = fs::read_to_string(process.join("status")).unwrap();
    watcher.kill().unwrap();
    watcher.wait().unwrap();
    let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    let kibibytes: usize = resident.trim_end_matches("kB").trim().parse().unwrap();
    report.memory("an idle watcher of 1,000 levels", kibibytes * 1024, "the limit", 30_000_000, 1.0);
    report.time("its time on a core, in five minutes", busy, "0.1 % of those", SPAN / 1000, 1.0);
}
