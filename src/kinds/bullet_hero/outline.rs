//! A Bullet Hero document as things with ids and settings with values.

use super::codec::Node;
use super::metadata::shown;
use crate::base::text;
use crate::level::{Part, Role};

pub fn of(role: Role, root: Node) -> Vec<Part> {
    let mut parts = Vec::new();
    add_section(root, "", if role == Role::Level { "setting" } else { "metadata" }, &mut parts);
    parts
}

fn add_section(section: Node, path: &str, group: &'static str, parts: &mut Vec<Part>) {
    for (key, node) in section.fields() {
        let path = if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
        if node.is_section() {
            add_section(node, &path, group, parts);
        } else if let Some(id) = node.key_field() {
            parts.extend(node.items().map(|item| thing(item, noun(key), id)));
        } else {
            parts.push(Part { group, key: path, shown: value(node), members: vec![("".into(), node.fingerprint())] });
        }
    }
}

fn noun(list: &'static str) -> &'static str {
    match list {
        "objs" => Part::OBJECT,
        "audios" => "audio file",
        "eff" => "effect",
        "fontchrs" => "font hint",
        plural => plural.trim_end_matches('s'),
    }
}

fn thing(item: Node, group: &'static str, id: &str) -> Part {
    let name = [item.get("name"), item.get("shname"), item.get("root").get("name")].into_iter().find_map(Node::text);
    let name = name.or_else(|| item.get("src").items().next()?.get("uri").text());
    Part {
        group,
        key: String::from_utf8_lossy(&item.get(id).json()).replace('"', ""),
        shown: name.unwrap_or_default().to_owned(),
        members: item.fields().map(|(key, member)| (key.into(), member.fingerprint())).collect(),
    }
}

fn value(node: Node) -> String {
    let names = || node.items().map(|item| item.text().unwrap_or_else(|| shown(item.get("name")))).collect::<Vec<_>>();
    match shown(node) {
        "" if node.is_list() && node.len() > 0 && !names().contains(&"") => text::some_of(&names(), 6),
        "" if node.is_list() => text::count(node.len(), "item"),
        "" if node.get("v").text().is_some() => "\"\"".to_owned(),
        "" => String::from_utf8_lossy(&node.json()).into_owned(),
        text => format!("\"{text}\""),
    }
}
