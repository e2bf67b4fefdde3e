//! The commands in the manual, run as they are written.

use crate::support::*;

/// A command is run if it stands in an `sh` block. Each page starts from a fresh demo, and its commands build on each other.
#[test]
fn every_command_in_the_manual_works_on_the_demo() {
    let pages = contents(&in_project("docs"))
        .into_keys()
        .filter(|name| name.ends_with(".md"))
        .map(|name| format!("docs/{name}"));
    let mut count = 0;
    for page in pages.chain(["README.md".to_owned()]) {
        let text = std::fs::read_to_string(in_project(&page)).unwrap();
        let blocks = text.split("```sh").skip(1).filter_map(|rest| rest.split("```").next());
        let commands: Vec<_> = blocks.flat_map(str::lines).filter_map(|line| line.strip_prefix("levelkeep ")).collect();
        if commands.is_empty() {
            continue;
        }
        let files = Files::empty();
        files.remove("");
        files.ok("demo game");
        std::fs::create_dir(files.path("../usb")).unwrap();
        for line in commands {
            let (command, comment) = line.split_once(" # ").unwrap_or((line, ""));
            let command = command.split(" | ").next().unwrap_or_default();
            let is_quoted = |(at, _): &(usize, &str)| at % 2 == 1;
            let words = command
                .split('"')
                .enumerate()
                .flat_map(|part| if is_quoted(&part) { vec![part.1] } else { part.1.split_whitespace().collect() });
            let outcome = Outcome::of(files.command("--yes").args(words));
            let expected = i32::from(comment.contains("xits with 1"));
            assert_eq!(outcome.code, expected, "{page}: {line}\n{}{}", outcome.out, outcome.err);
            assert!(
                !outcome.out.contains("Nothing to ") && !outcome.err.contains("warning"),
                "{page}: {line}\n{}{}",
                outcome.out,
                outcome.err
            );
            count += 1;
        }
    }
    assert!(count > 40, "{count}");
}
