//! Whether a level is ready to publish, and what is left to do.

use crate::base::text;
use crate::level::{Audience, Finding, Remedy, Severity};
use crate::library::{Level, Library};

pub struct Readiness {
    pub audience: Audience,
    /// What keeps it from passing.
    pub to_do: Vec<Finding>,
    /// What passes, and is still worth a look.
    pub to_consider: Vec<Finding>,
}

impl Readiness {
    /// `level` has been checked, and gains the findings. `None` for a kind that has no such rules.
    pub fn of(library: &Library, level: &mut Level, audience: Audience) -> Option<Self> {
        let hindrances =
            level.kind().publishing?.hindrances(&library.open(&level.path).reading, audience, library.clock.now());
        // Publishing says the same of such a file, with more weight.
        if hindrances.iter().any(|finding| finding.remedy == Remedy::Collect) {
            level.findings.retain(|finding| finding.remedy != Remedy::Collect);
        }
        level.add_findings(crate::level::finding::capped(hindrances));
        let is_read = level.reading.facts.is_some();
        let (to_do, mut to_consider): (Vec<_>, Vec<_>) =
            level.findings.iter().cloned().partition(|one| blocks(one, is_read));
        to_consider.retain(|finding| finding.severity == Severity::Warning || finding.remedy == Remedy::Credit);
        Some(Self { audience, to_do, to_consider })
    }

    pub fn is_ready(&self) -> bool {
        self.to_do.is_empty()
    }

    pub fn verdict(&self) -> String {
        match (self.to_do.len(), self.to_consider.len()) {
            (0, 0) => format!("Ready for {}.", self.audience),
            (0, some) => format!("Ready for {}, with {} worth a look.", self.audience, text::count(some, "thing")),
            (some, _) => format!("Not ready for {}: {} to do.", self.audience, text::count(some, "thing")),
        }
    }
}

/// Publishing applies the game's rules too, and nothing can be said for a level that was not read.
fn blocks(finding: &Finding, is_read: bool) -> bool {
    use crate::level::Code::*;
    match finding.code {
        BadValue | OverLimit | IdCounter | MediaFormat | BrokenReference | DuplicateObject | ParentCycle => true,
        ResourceMissing | NotUnderstood | NewerGeneration => true,
        Protected => !is_read,
        _ => finding.severity == Severity::Error,
    }
}
