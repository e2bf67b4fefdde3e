//! Times the real program beside a peer on the same files, and holds each ratio to its target.
//! `cargo bench -- WORD` runs the groups whose name has WORD. `docs/speed.md` lists the programs that it needs.

mod backup;
mod browser;
mod combining;
mod levels;
mod maps;
mod measure;
mod other_games;
mod projects;
mod saves;
mod sharing;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/support/terminal.rs"]
mod terminal;
mod versions;
mod watching;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use measure::{Report, command, levelkeep, peak_memory, race};

type Group = fn(&Path, &mut Report);
type Damage = fn(&[u8]) -> Vec<u8>;

fn main() -> ExitCode {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let groups: &[(&str, Group)] = &[
        ("list", list),
        ("convert", convert),
        ("check", check),
        ("backup", backup::backup),
        ("recover", recover),
        ("browser", browser::browser),
        ("sharing", sharing::sharing),
        ("maps", maps::maps),
        ("projects", projects::projects),
        ("beat-saber", other_games::beat_saber),
        ("versions: keeping", versions::keeping),
        ("versions: finding", versions::finding),
        ("combining: merging", combining::merging),
        ("combining: without ids", combining::without_ids),
        ("combining: duplicates", combining::duplicates),
        ("watching: unchanged", watching::unchanged),
        ("watching: idle", watching::idle),
    ];
    let mut report = Report::new();
    for (_, group) in groups.iter().filter(|(name, _)| name.contains(&wanted)) {
        group(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap().path(), &mut report);
    }
    report.finish()
}

fn list(root: &Path, report: &mut Report) {
    levels::many(root, 10_000);
    let peer = command(root, "find levels -name metadata.json -exec cat {} +");
    let [ours, peers] = race([levelkeep(root, "list"), peer], || {});
    report.time("`list`, 10,000 levels", ours, "`find … -exec cat`", peers, 0.3);
    let tenth = root.join("tenth");
    levels::many(&tenth, 1000);
    scaling(report, "`list`, 10,000 levels", [&tenth, root], "list", || {});
}

/// Ten times the size may take 12 times the time and the memory.
fn scaling(report: &mut Report, what: &str, roots: [&Path; 2], arguments: &str, reset: impl Fn()) {
    let [small, large] = race(roots.map(|root| levelkeep(root, arguments)), &reset);
    report.time(what, large, "at a tenth", small, 12.0);
    reset();
    let [small, large] = roots.map(|root| peak_memory(levelkeep(root, arguments)));
    report.memory("its peak memory", large, "at a tenth", small, 12.0);
}

fn check(root: &Path, report: &mut Report) {
    let (level, tenth) = (levels::large(1910), root.join("tenth"));
    levels::many_of(root, 200, &level);
    levels::many_of(&tenth, 20, &level);
    let peer = command(root, "find levels -name *.json -exec jq empty {} +");
    let [ours, jq] = race([levelkeep(root, "check"), peer], || {});
    report.time(
        &format!("`check`, 200 levels of {:.1} MB", level.len() as f64 / 1e6),
        ours,
        "`jq empty`",
        jq,
        1.0 / 15.0,
    );
    scaling(report, "`check`, 200 levels", [&tenth, root], "check", || {});
}

fn convert(root: &Path, report: &mut Report) {
    let json = levels::large(19_000);
    fs::write(root.join("sound.json"), &json).unwrap();
    let reset = || levels::only(root, "level.json", &json);
    let to_blob = || levelkeep(root, "convert big --to blob --yes");
    let [ours, jq] = race([to_blob(), command(root, "jq -c . sound.json")], reset);
    report.time(&format!("`convert` to blob, {:.1} MB", json.len() as f64 / 1e6), ours, "`jq -c .`", jq, 1.0 / 15.0);
    reset();
    report.memory("its peak memory", peak_memory(to_blob()), "the JSON's size", json.len(), 2.5);
    let blob = fs::read(root.join("levels/big/level.blob")).unwrap();
    let reset = || levels::only(root, "level.blob", &blob);
    let to_json = || levelkeep(root, "convert big --to json --yes");
    let [ours, jq] = race([to_json(), command(root, "jq -c . sound.json")], reset);
    report.time("`convert` back to JSON", ours, "`jq -c .`", jq, 1.0 / 15.0);
    reset();
    report.memory("its peak memory", peak_memory(to_json()), "the JSON's size", json.len(), 2.5);
    let (tenfold, larger) = (root.join("tenfold"), levels::large(190_000));
    let reset =
        || [(root, &json), (&tenfold, &larger)].iter().for_each(|(root, json)| levels::only(root, "level.json", json));
    scaling(report, "`convert` of 190,000 objects", [root, &tenfold], "convert big --to blob --yes", reset);
}

fn recover(root: &Path, report: &mut Report) {
    let [json, triple] = [19_000, 57_000].map(levels::large);
    fs::write(root.join("sound.json"), &json).unwrap();
    let thrice = root.join("thrice");
    let damages: [(&str, Damage); 2] = [
        ("mend", |json| str::from_utf8(json).unwrap().replace("\"pv\":[]}", "\"pv\":[],}").into_bytes()),
        ("salvage", |json| {
            let mut cut = json[..json.len() / 100 * 99].to_vec();
            cut[json.len() / 2..][..4096].fill(0);
            cut
        }),
    ];
    for (source, damage) in damages {
        let repair = |root| levelkeep(root, &format!("repair big --using {source} --yes"));
        let [damaged, triple] = [&json, &triple].map(|json| damage(json));
        let reset = || {
            [(root, &damaged), (&thrice, &triple)]
                .iter()
                .for_each(|(root, json)| levels::only(root, "level.json", json))
        };
        let [ours, larger, jq] = race([repair(root), repair(&thrice), command(root, "jq -c . sound.json")], reset);
        report.time(&format!("`repair --using {source}`, that level"), ours, "`jq -c .`", jq, 1.0);
        report.time("the same at 3 times the size", larger, "itself", ours, 3.6);
    }
}
