//! A project of 5,000 files, and many mods that all set the same fields.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::measure::{Report, command, levelkeep, race};

fn write(path: &Path, value: &Value) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("{value:#}\n")).unwrap();
}

/// 1,000 rooms of 100 instances and 60×34 tiles, 2,000 objects, and 1,000 sprites with their pictures.
fn project(top: &Path) {
    write(
        &top.join("project.brasa"),
        &json!({"formatVersion": 2, "name": "Big", "width": 960, "height": 544, "startRoom": "R0"}),
    );
    write(&top.join("Ground.tileset.json"), &json!({"sprite": "s0", "collision": "ss..", "terrains": []}));
    for number in 0..1000 {
        let instance =
            |at: usize| json!({"object": format!("O{}", (number * 100 + at) % 2000), "x": at * 9, "y": at * 5});
        let rows = vec![["0,2,3,1"; 15].join(","); 34];
        write(
            &top.join(format!("rooms/R{number}.room.json")),
            &json!({"width": 960, "height": 544, "layers": [
                {"type": "instances", "name": "Things", "depth": 0, "instances": (0..100).map(instance).collect::<Vec<_>>()},
                {"type": "tiles", "name": "Ground", "depth": 1, "tileset": "Ground", "data": rows},
            ]}),
        );
        for object in [number, 1000 + number] {
            let variables = json!([{"name": "next", "type": "room", "default": format!("R{number}")}]);
            write(
                &top.join(format!("objects/O{object}.obj.json")),
                &json!({"sprite": format!("s{number}"), "visible": true, "solid": false, "vars": variables}),
            );
        }
        write(
            &top.join(format!("art/s{number}.sprite.json")),
            &json!({"image": format!("s{number}.png"), "frameW": 16, "frameH": 16, "frames": 4, "origin": [8, 8], "bbox": [0, 0, 16, 16]}),
        );
        image::RgbImage::new(64, 16).save(top.join(format!("art/s{number}.png"))).unwrap();
    }
}

fn mods(root: &Path, count: usize) {
    for number in 0..count {
        let top = root.join(format!("Mods/mod-{number}"));
        write(&top.join("modinfo.json"), &json!({"title": format!("Mod {number}"), "order": number}));
        let entity = |at: usize| {
            (
                if at < 50 { format!("Shared{at}") } else { format!("Own{number}-{at}") },
                json!({"Total": {"now": number, "max": at}}),
            )
        };
        write(&top.join("data/stats.json"), &(0..100).map(entity).collect());
    }
}

pub fn projects(root: &Path, report: &mut Report) {
    project(&root.join("levels/big"));
    let [ours, jq] =
        race([levelkeep(root, "check --strict"), command(root, "find levels -name *.json -exec jq empty {} +")], || {});
    report.time("`check`, a project of 5,000 files", ours, "`jq empty`", jq, 0.2);
    let out = root.join("out");
    let merges = [20, 200].map(|count| {
        mods(&root.join(count.to_string()), count);
        levelkeep(
            &root.join(format!("{count}/Mods")),
            &format!("mods merge --out {}", out.join(count.to_string()).display()),
        )
    });
    let [few, many] = race(merges, || crate::measure::clear(&out));
    report.time("`mods merge`, 200 mods", many, "20 mods", few, 12.0);
}
