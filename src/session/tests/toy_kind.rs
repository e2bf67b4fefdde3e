//! A whole kind in one file. Nothing else in the program knows of it.

use std::borrow::Cow;
use std::process::Command;

use super::{carry_out, scan};
use crate::codec::archive::Form;
use crate::codec::json::Index;
use crate::codec::{Content, Fault, Format};
use crate::kinds;
use crate::level::{Checks, Code, Codec, Finding, Inspection, Kind, Layout, Reading, Remedy, Role, Seed};
use crate::ops::{Backup, Export, Repair};
use crate::session::Request;
use crate::testing::files::Files;

static KIND: Kind =
    Kind { checks: Some(&Maze), ..Kind::new("maze", Layout::File { endings: &["maze"], described: None }, &Maze) };

struct Maze;

impl Codec for Maze {
    fn read(&self, _role: Role, _format: Format, bytes: Cow<[u8]>) -> Result<Content, Fault> {
        Ok(Content::Indexed(Index::checked(bytes.into_owned())?, Box::new(())))
    }

    fn default_document(&self, _role: Role, _seed: &Seed) -> Vec<u8> {
        br#"{"exit":[0,0]}"#.to_vec()
    }
}

impl Checks for Maze {
    fn inspect(&self, level: &Reading) -> Inspection {
        let mut inspection = Inspection::default();
        if level.model::<()>().is_some_and(|(index, _)| index.member(Index::TOP, "exit").is_none()) {
            inspection.faults.push(Finding::new(Code::BadValue, "", "it has no exit", Remedy::Edit));
        }
        inspection
    }
}

/// A process has one registry, so the test runs again in a process of its own.
#[test]
fn a_new_kind_is_listed_checked_repaired_backed_up_and_exported() {
    const ALONE: &str = "LEVELKEEP_TEST_ALONE";
    if std::env::var_os(ALONE).is_none() {
        let mut alone = Command::new(std::env::current_exe().unwrap());
        let output = alone.arg("a_new_kind_is_listed").env(ALONE, "1").output().unwrap();
        let said = String::from_utf8_lossy(&output.stdout);
        assert!(said.contains("ok. 1 passed"), "{said}");
        return;
    }
    kinds::install(&[&KIND]);
    let files = Files::empty();
    files.write("levels/hedge.maze", r#"{"exit":[4,2],}"#);
    files.write("levels/trap.maze", "{}");

    let library = scan(&files);
    let rows: Vec<_> = library.levels.iter().map(|level| (level.name().into_owned(), level.kind().name)).collect();
    assert_eq!(rows, [("hedge".into(), "maze"), ("trap".into(), "maze")]);
    let codes: Vec<_> = library.paths().iter().map(|path| library.check(path).findings[0].code).collect();
    assert_eq!(codes, [Code::LevelUnreadable, Code::BadValue]);

    let levels = vec![files.path("levels/hedge.maze")];
    let mended = r#"{"exit":[4,2]}"#;
    carry_out(&files, &Request::Repair(Repair { levels: levels.clone(), ..Repair::default() }));
    assert_eq!(files.read("levels/hedge.maze"), mended);

    let report = carry_out(&files, &Request::Backup(Backup { levels: levels.clone(), ..Backup::default() }));
    let backup = &report.changes[0].snapshots[0];
    assert_eq!(files.read(&format!("folder-backups/hedge.maze/{backup}/hedge.maze")), mended);

    let out = files.temp.path().to_owned();
    carry_out(&files, &Request::Export(Export { levels, form: Some(Form::Folder), out, ..Export::default() }));
    assert_eq!(files.read("../hedge/hedge.maze"), mended);
}
