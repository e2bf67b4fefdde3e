//! A collection as lines of text.

use crate::base::line::Line;
use crate::base::text;
use crate::games::bullet_hero::{Catalogue, Collection};
use crate::level::{Finding, Remedy};

/// "2 prefabs, 1 texture".
pub fn holdings(catalogue: &Catalogue, index: usize) -> String {
    let assets = catalogue.files_of(index).map(|file| file.asset_type.name());
    let media = catalogue.collections[index].contents.media.iter().map(|entry| entry.id.0.noun());
    let nouns: Vec<_> = assets.chain(media).collect();
    let counts: Vec<_> = nouns.chunk_by(PartialEq::eq).map(|alike| text::count(alike.len(), alike[0])).collect();
    if counts.is_empty() { "nothing".into() } else { counts.join(", ") }
}

pub fn message(collection: &Collection, finding: &Finding) -> String {
    let advice = if let Remedy::Advice(advice) = finding.remedy { advice } else { "Put it right in the game." };
    format!("{}/{}: {}. {advice}", collection.name, finding.file, finding.cause)
}

pub fn findings(collection: &Collection, findings: &[Finding]) -> Vec<Line> {
    let line = |finding: &Finding| {
        let (sign, tone) = finding.severity.sign();
        Line::led(tone, format!("{sign} "), format!("{} [{}]", message(collection, finding), finding.code.name()))
    };
    findings.iter().map(line).collect()
}
