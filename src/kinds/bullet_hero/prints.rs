//! A Bullet Hero document as hashes, straight from its payload: writing its JSON first would take ten times as long.

use super::codec::Node;
use super::content::as_game;
use crate::codec::Content;
use crate::level::Role;
use crate::level::parts::prints::{keyed, mixed};
use crate::level::parts::{Print, Prints};

pub fn of(role: Role, content: &Content) -> Prints {
    let mut prints = Prints::default();
    if let Some(document) = as_game(content) {
        add_section(document.root(), role, 0, &mut prints);
    }
    prints
}

fn add_section(section: Node, role: Role, path: u64, prints: &mut Prints) {
    for (key, node) in section.fields() {
        let path = keyed(key, path);
        if node.is_section() {
            add_section(node, role, path, prints);
            continue;
        }
        if role == Role::Level && node.is_list() {
            for item in node.items() {
                let content = mixed(item.fingerprint(), path);
                let id = node.key_field().map(|key| item.get(key).fingerprint());
                let looks = id.map_or(0, |id| mixed(mixed(id, item.get("name").fingerprint()), path));
                prints.parts.push(Print { content, looks });
                prints.whole = prints.whole.wrapping_add(content);
            }
            continue;
        }
        let content = mixed(node.fingerprint(), path);
        prints.whole = prints.whole.wrapping_add(content);
        if !matches!(key, "idctr" | "aidctr" | "limits" | "level_id" | "demand") {
            prints.settings.push(Print::of(content));
        }
    }
}
