//! Export and import of a level with a great deal of music.

use std::fs;
use std::path::Path;

use crate::levels;
use crate::measure::{Report, command, levelkeep, peak_memory, race};

fn level_with_music(root: &Path, megabytes: u64) {
    levels::only(root, "level.json", &levels::large(800));
    levels::noise(&root.join("levels/big/song.ogg"), megabytes * 1_000_000, 0);
}

pub fn sharing(root: &Path, report: &mut Report) {
    let (out, other) = (root.join("out"), root.join("other"));
    let clear = |folder: &Path| {
        crate::measure::clear(folder);
        fs::create_dir_all(folder.join("levels")).unwrap();
    };
    let export = |form: &str| {
        levelkeep(
            root,
            &format!(
                "export big --as {form} --out {} --password-file {}",
                out.join("ours").display(),
                root.join("key").display()
            ),
        )
    };
    let import = || {
        levelkeep(
            &other,
            &format!("import {} --password-file {}", out.join("ours").display(), root.join("key").display()),
        )
    };
    fs::write(root.join("key"), "sesame").unwrap();

    level_with_music(root, 100);
    let [ours, zip] = race([export("zip"), command(root, "zip -qr out/theirs.zip levels/big")], || clear(&out));
    report.time("`export`, 100 MB of music", ours, "`zip -r`", zip, 1.0);
    let [ours, unzip] = race([import(), command(root, "unzip -q out/ours -d other/theirs")], || clear(&other));
    report.time("`import` of that, with its sync", ours, "`unzip`", unzip, 1.0);

    let peaks = [100, 400].map(|megabytes| {
        level_with_music(root, megabytes);
        ["zip", "zip.gpg"].map(|form| {
            clear(&out);
            clear(&other);
            peak_memory(export(form)).max(peak_memory(import()))
        })
    });
    for (index, form) in ["zip", "zip.gpg"].iter().enumerate() {
        report.memory(
            &format!("peak memory of either, `{form}` of 400 MB"),
            peaks[1][index],
            "of 100 MB",
            peaks[0][index],
            1.2,
        );
    }
}
