//! Differences, conflicts and duplicates as lines of text.

use crate::base::clock::Clock;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::codec::json;
use crate::level::difference::{Field, How};
use crate::level::parts::Conflict;
use crate::level::{Called, Difference, Role};
use crate::query::diff;
use crate::query::duplicates::{Duplicates, Member, Relation};

pub fn tone(change: How) -> Tone {
    match change {
        How::Added => Tone::Good,
        How::Removed => Tone::Bad,
        How::Changed => Tone::Warning,
    }
}

/// With what it is called in a command, where its name does not say.
pub fn described(difference: &Difference) -> String {
    match difference.own_id {
        Some(_) if !difference.name.is_empty() => format!("{} ({})", difference.says(), difference.reference()),
        _ => difference.says(),
    }
}

fn line(difference: &Difference, text: String) -> Line {
    Line::led(tone(difference.change), format!("  {} ", difference.change.sign()), text)
}

fn headline(differences: &[Difference]) -> Line {
    Line::new(Tone::Strong, text::sentence(&diff::headline(differences)))
}

/// The headline, and then a line for each.
pub fn differences(differences: &[Difference]) -> Vec<Line> {
    std::iter::once(headline(differences)).chain(rows(differences)).collect()
}

/// Many nameless things in a row to which the same was done are one line, as a pasted stretch of notes is.
pub fn rows(differences: &[Difference]) -> Vec<Line> {
    const MANY: usize = 6;
    let is_alike = |a: &&Difference, b: &&Difference| {
        let is_near = a.when.zip(b.when).is_some_and(|(a, b)| (b.from - a.to).abs() <= 4.0);
        a.own_id.is_none()
            && is_near
            && (a.change, a.group, &a.name, &a.verbs) == (b.change, b.group, &b.name, &b.verbs)
    };
    let mut lines = Vec::new();
    for run in diff::telling(differences).collect::<Vec<_>>().chunk_by(is_alike) {
        let first = run[0];
        match run.iter().filter_map(|one| one.when).reduce(|all, when| all.and(when)) {
            Some(when) if run.len() >= MANY => {
                let list =
                    if first.name.is_empty() { first.id.split('[').next().unwrap_or_default() } else { &first.name };
                let verbs = if first.change == How::Changed { &first.verbs } else { first.change.verb(first.group) };
                lines.push(line(first, format!("{list}: {} {verbs}, {when}", text::count(run.len(), first.group))));
            }
            _ => lines.extend(run.iter().map(|one| line(one, described(one)))),
        }
    }
    lines
}

/// Each with the values themselves below it.
pub fn raw_differences(differences: &[Difference]) -> Vec<Line> {
    let mut lines = vec![headline(differences)];
    for difference in differences {
        lines.push(line(difference, described(difference)));
        lines.extend(values(difference, 4000));
    }
    lines
}

/// Each is cut at `longest`, since one may be a whole picture.
pub fn values(difference: &Difference, longest: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    for Field { field, old, new } in &difference.values {
        let field = if field.is_empty() { String::new() } else { format!("{field}: ") };
        for (change, value) in [(How::Removed, old), (How::Added, new)] {
            let Some(value) = value else { continue };
            let start = &value[..value.floor_char_boundary(4 * longest)];
            lines.push(Line::led(
                tone(change),
                format!("      {} ", change.sign()),
                format!("{field}{}", text::clip(start, longest)),
            ));
        }
    }
    lines
}

/// One side of a conflict, a line at a time.
pub fn side(value: Option<&str>) -> Vec<String> {
    const LONGEST: usize = 64 << 10;
    const ONE_LINE: usize = 36;
    let whole = match value {
        None => return vec!["(not there)".into()],
        Some(value) if value.len() > LONGEST => return vec![format!("({} of data)", text::size(value.len() as u64))],
        Some(value) if let Ok(text) = serde_json::from_str::<String>(value) => text,
        Some(value) if value.len() <= ONE_LINE => value.to_owned(),
        Some(value) => String::from_utf8_lossy(&json::indented(value.as_bytes())).into_owned(),
    };
    whole.lines().map(|line| line.replace('\t', "  ")).collect()
}

/// Those that are not settled.
pub fn conflicts(all: &[Conflict], most: usize) -> Vec<Line> {
    let open: Vec<_> = all.iter().filter(|conflict| conflict.chosen.is_none()).collect();
    let mut lines = Vec::new();
    for conflict in open.iter().take(most) {
        let place =
            if conflict.place.is_empty() { String::new() } else { format!(" ({}: {})", conflict.file, conflict.place) };
        lines.push(Line::led(Tone::Bad, "  ✗ ", format!("{}{place}", conflict.says)));
        let [mine, theirs] = [&conflict.mine, &conflict.theirs].map(|value| side(value.as_deref()));
        let same = mine.iter().zip(&theirs).take_while(|(mine, theirs)| mine == theirs).count();
        for (whose, side) in [("yours ", mine), ("theirs", theirs)] {
            let rest: Vec<_> = side.iter().skip(same).take(40).map(|line| line.trim()).collect();
            let cut = if same > 0 { "… " } else { "" };
            lines.push(Line::led(
                Tone::Faint,
                format!("      {whose}  "),
                text::clip(&format!("{cut}{}", rest.join(" ")), 64),
            ));
        }
    }
    if open.len() > most {
        lines.push(Line::new(Tone::Faint, format!("  and {} more", text::number(open.len() - most))));
    }
    lines
}

/// Of a diff between two levels: what only the new side has, and what only the old.
pub fn only_in_each(differences: &[Difference]) -> [Vec<Line>; 2] {
    let [mut new, mut old] = [Vec::new(), Vec::new()];
    let of_content =
        diff::telling(differences).filter(|one| one.document.as_ref().is_none_or(|key| key.role != Role::Metadata));
    let (changed, alone): (Vec<_>, Vec<_>) = of_content.partition(|one| one.change == How::Changed);
    for one in alone {
        let name = if one.name.is_empty() { one.reference() } else { one.name.clone() };
        let more = one.when.map_or_else(|| one.detail.clone(), |when| when.to_string());
        let text = if more.is_empty() { name } else { format!("{name}, {more}") };
        if one.change == How::Added { &mut new } else { &mut old }.push(Line::led(Tone::Good, "+ ", text));
    }
    new.extend(changed.into_iter().map(|one| Line::led(Tone::Warning, "~ ", one.says())));
    [new, old]
}

/// "3 parts, song.ogg".
fn parts_and_files(parts: usize, files: &[String]) -> Option<String> {
    let parts = (parts > 0).then(|| text::count(parts, "part"));
    let all: Vec<_> = parts.into_iter().chain(files.iter().cloned()).collect();
    (!all.is_empty()).then(|| text::some_of(&all, 3))
}

pub fn duplicates(found: &Duplicates, clock: Clock) -> Vec<Line> {
    let mut lines = Vec::new();
    for group in &found.groups {
        let what =
            if group.relation == Relation::Same { "the same in all but their details" } else { "nearly the same" };
        lines.push(Line::new(Tone::Strong, format!("{} are {what}:", text::count(group.members.len(), "level"))));
        let title = |member: &Member| match group.members.iter().filter(|other| other.name == member.name).count() {
            1 => member.name.clone(),
            _ => format!("{} ({})", member.name, Called::short(&member.folder)),
        };
        let widest = group.members.iter().map(|member| text::width(&title(member))).max().unwrap_or(0);
        for (place, member) in group.members.iter().enumerate() {
            let mut facts = Vec::new();
            facts.extend(member.modified.map(|time| format!("saved {}", clock.age(time))));
            if place == 0 && member.modified > group.members[1].modified {
                facts.push("the newest".into());
            }
            let own = parts_and_files(member.own_parts, &member.own_files);
            if let Some(own) = &own {
                facts.push(format!("only here: {own}"));
            }
            if let Some(lacking) = parts_and_files(member.parts_not_in_first, &member.files_not_in_first)
                && own.as_ref() != Some(&lacking)
            {
                facts.push(format!("not in {}: {lacking}", title(&group.members[0])));
            }
            lines.push(Line::led(Tone::Accent, format!("  {}  ", text::fit(&title(member), widest)), facts.join(", ")));
        }
    }
    if found.groups.is_empty() {
        lines.push(Line::new(Tone::Plain, "No two levels are the same, or nearly so."));
    }
    lines.extend(unread(found));
    lines
}

pub fn unread(found: &Duplicates) -> Option<Line> {
    let text = || format!("Not compared, since they do not load or are locked: {}", text::some_of(&found.unread, 6));
    (!found.unread.is_empty()).then(|| Line::led(Tone::Warning, "! ", text()))
}
