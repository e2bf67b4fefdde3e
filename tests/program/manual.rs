//! The commands in the manual, run as they are written.

use crate::support::*;

fn pages() -> impl Iterator<Item = (String, String)> {
    let docs = contents(&in_project("docs"))
        .into_keys()
        .filter(|name| name.ends_with(".md"))
        .map(|name| format!("docs/{name}"));
    docs.chain(["README.md".to_owned()])
        .map(|page| (std::fs::read_to_string(in_project(&page)).unwrap().replace('\r', ""), page))
}

#[test]
fn every_link_leads_to_a_page_and_a_heading() {
    let anchor = |heading: &str| {
        heading
            .trim_start_matches(['#', ' '])
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| c != '-' && !c.is_alphanumeric(), "")
    };
    for (text, page) in pages() {
        for link in
            text.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(|link| !link.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let path = if file.is_empty() { in_project(&page) } else { in_project(&page).with_file_name(file) };
            let target =
                String::from_utf8_lossy(&std::fs::read(path).unwrap_or_else(|_| panic!("{page}: {link}"))).into_owned();
            assert!(
                heading.is_empty() || target.lines().any(|line| line.starts_with('#') && anchor(line) == heading),
                "{page}: {link}"
            );
        }
    }
}

/// A command is run if it stands in an `sh` block. Each page starts from a fresh demo, and its commands build on each other.
#[test]
fn every_command_in_the_manual_works_on_the_demo() {
    let mut count = 0;
    for (text, page) in pages() {
        let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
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
                !outcome.out.starts_with("Nothing to ")
                    && !outcome.out.starts_with('·')
                    && !outcome.err.contains("warning"),
                "{page}: {line}\n{}{}",
                outcome.out,
                outcome.err
            );
            count += 1;
        }
    }
    assert!(count > 40, "{count}");
}
