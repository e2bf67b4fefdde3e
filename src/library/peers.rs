//! The checks that need all of a root's levels of one kind.

use std::path::PathBuf;

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Level, Library};
use crate::kinds;
use crate::level::finding::capped;
use crate::level::{Finding, Peer};

impl Level {
    pub fn as_peer(&self) -> Peer<'_> {
        Peer { path: &self.path, reading: &self.reading }
    }
}

impl Library {
    /// Reading the levels uses every core, so it must not be waited for from one of them.
    fn findings_among_peers(&self) -> &HashMap<PathBuf, Vec<Finding>> {
        if let Some(known) = self.across.get() {
            return known;
        }
        let mut findings = HashMap::default();
        for kind in kinds::all() {
            let Some(checks) = kind.checks_across else { continue };
            let alike = self.levels.par_iter().filter(|level| level.kind() == kind);
            let levels: Vec<_> = alike.map(|level| self.open(&level.path)).collect();
            let found = checks.findings_across(&levels.iter().map(Level::as_peer).collect::<Vec<_>>());
            findings.extend(levels.iter().map(|level| level.path.clone()).zip(found));
        }
        self.across.get_or_init(|| findings)
    }

    /// Saves each of many checks at once from reading all the others itself.
    pub(super) fn prepare_to_check(&self, paths: &[PathBuf]) {
        if paths.iter().filter_map(|path| self.level_at(path)).any(|level| level.kind().checks_across.is_some()) {
            self.findings_among_peers();
        }
    }

    pub(super) fn compare_with_its_peers(&self, level: &mut Level) {
        if level.kind().checks_across.is_some() {
            let findings = self.findings_among_peers().get(&level.path).cloned().unwrap_or_default();
            level.add_findings(capped(findings));
        }
    }
}
