//! Whether a level is ready for each audience, and the keys that put it right.

use super::{Dialog, Intent, Item, Pager};
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::level::Remedy;
use crate::library::Level;
use crate::query::readiness::Readiness;
use crate::tui::keys::{self, Action};

/// `verdicts` has one for each audience.
pub fn verdicts(level: &Level, verdicts: &[Readiness]) -> Dialog {
    let mut question = Vec::new();
    let mut answers = Vec::new();
    let mut offered = Vec::new();
    let findings = || {
        verdicts
            .iter()
            .flat_map(|verdict| &verdict.to_do)
            .chain(verdicts.iter().flat_map(|verdict| &verdict.to_consider))
    };
    for (action, says) in findings().filter_map(|finding| keys::for_remedy(&finding.remedy)) {
        if !offered.contains(&action) {
            offered.push(action);
            answers.push(Item::new(says, keys::binding(action).key(), Intent::Act(action)));
        }
    }
    for (number, verdict) in (1..).zip(verdicts) {
        let (tone, sign) = if verdict.is_ready() { (Tone::Good, "✓ ") } else { (Tone::Bad, "✗ ") };
        question.push(Line::led(tone, sign, verdict.verdict()));
        let lines = what_to_do(verdict);
        if !lines.is_empty() {
            let title = format!("For {}", verdict.audience);
            answers.push(Item::new(
                format!("See the list for {}", verdict.audience),
                number.to_string(),
                Intent::Read(Pager::new(&title, lines)),
            ));
        }
    }
    if let Some(first) = verdicts.iter().find(|verdict| !verdict.is_ready()) {
        const SHOWN: usize = 5;
        question.extend([Line::blank(), Line::new(Tone::Strong, format!("For {}:", first.audience))]);
        question
            .extend(first.to_do.iter().take(SHOWN).map(|one| Line::led(Tone::Bad, "  ✗ ", text::sentence(&one.cause))));
    }
    answers.push(Item::new("Export it", keys::binding(Action::Export).key(), Intent::Act(Action::Export)));
    Dialog::question(format!("Is {} ready to publish?", level.name()), question, answers)
}

fn what_to_do(verdict: &Readiness) -> Vec<Line> {
    let mut lines = Vec::new();
    for (findings, tone, sign) in [(&verdict.to_do, Tone::Bad, "✗ "), (&verdict.to_consider, Tone::Warning, "! ")] {
        for finding in findings {
            let way_out = match (keys::for_remedy(&finding.remedy), &finding.remedy) {
                (Some((action, says)), _) => format!("{}: {says}.", keys::binding(action).key()),
                (None, Remedy::Advice(advice)) => (*advice).to_owned(),
                (None, _) => String::new(),
            };
            let file = if finding.remedy == Remedy::Credit || finding.file.is_empty() {
                String::new()
            } else {
                format!("{}: ", finding.file)
            };
            lines.push(Line::led(
                tone,
                sign,
                format!("{} {way_out}", text::sentence(&format!("{file}{}", finding.cause))),
            ));
        }
    }
    lines
}
