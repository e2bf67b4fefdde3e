//! Where mods disagree, as lines of text.

use super::finding;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::games::next_run::{Entity, Mods, mods};
use crate::kinds::next_run::merge::Setters;

/// Each field or file that mods set differently, with the winner first.
pub fn conflicts(mods: &Mods, conflicts: &[Setters]) -> Vec<Line> {
    let mut lines = left_out(mods);
    for conflict in conflicts {
        lines.push(Line::new(
            Tone::Strong,
            conflict.field.as_ref().map_or(conflict.file.clone(), |field| format!("{}: {field}", conflict.file)),
        ));
        for (rank, (layer, value)) in conflict.values.iter().rev().enumerate() {
            let level = &mods.loaded[*layer];
            let (tone, lead) = if rank == 0 { (Tone::Good, "  wins  ") } else { (Tone::Faint, "  loses ") };
            lines.push(Line::led(
                tone,
                lead,
                format!("{} (order {}): {}", level.title(), mods::load_order(level), text::clip(value, 100)),
            ));
        }
        if mods.is_tie(conflict) {
            lines.push(Line::led(
                Tone::Warning,
                "  ! ",
                "Their order is equal. The guide leaves that open; here they go by folder name.",
            ));
        }
    }
    let found = text::count(conflicts.len(), "conflict");
    let among = text::count(mods.loaded.len(), "mod");
    lines.push(Line::new(Tone::Faint, format!("{found} among {among}. The higher order wins.")));
    lines
}

/// Each field's final value, the mod that sets it, and what that overrides.
pub fn entity(entity: &Entity) -> Vec<Line> {
    let mut lines = Vec::new();
    for fields in entity.fields.chunk_by(|a, b| a.file == b.file) {
        lines.push(Line::new(Tone::Strong, format!("{} in {}", entity.name, fields[0].file)));
        for Setters { field, values, .. } in fields {
            let Some(((layer, value), overridden)) = values.split_last() else { continue };
            let field = field.as_deref().filter(|field| !field.is_empty()).unwrap_or("all of it");
            let said = format!("{}, from {}", text::clip(value, 100), entity.layers[*layer]);
            lines.push(Line::led(Tone::Accent, format!("  {field} "), said));
            for (layer, value) in overridden.iter().rev() {
                lines.push(Line::new(
                    Tone::Faint,
                    format!("    overrides {}, from {}", text::clip(value, 100), entity.layers[*layer]),
                ));
            }
        }
    }
    lines
}

/// What plays no part in the result.
pub fn left_out(mods: &Mods) -> Vec<Line> {
    let mut lines: Vec<_> = mods.unread().map(|(level, one)| finding(one, &level.called())).collect();
    lines.extend(mods.left_out.iter().map(|note| Line::led(Tone::Warning, "! ", note)));
    lines
}
