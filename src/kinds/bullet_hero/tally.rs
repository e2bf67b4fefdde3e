//! Collecting a level's faults, so that one which repeats is one finding with a count.

use super::codec::Node;
use crate::base::text;
use crate::level::{Code, Finding, Remedy};

pub struct Tally {
    frames_a_second: f64,
    by_sort: indexmap::IndexMap<String, Finding>,
}

impl Tally {
    pub fn of(level: Node) -> Self {
        let rate = level.get("settings").get("fps").int().filter(|rate| *rate > 0);
        Self { frames_a_second: rate.unwrap_or(60) as f64, by_sort: Default::default() }
    }

    /// "0:42".
    pub fn time(&self, frame: i64) -> String {
        text::minutes(((frame.max(1) - 1) as f64 / self.frames_a_second).floor())
    }

    /// Of the faults of one `sort`, only the first is put into words.
    pub fn add(&mut self, code: Code, sort: &str, frame: Option<i64>, cause: impl FnOnce() -> String) -> &mut Finding {
        if !self.by_sort.contains_key(sort) {
            let when = frame.map(|frame| format!(" (at {})", self.time(frame))).unwrap_or_default();
            let finding = Finding::new(code, "", cause() + &when, Remedy::Edit);
            self.by_sort.insert(sort.to_owned(), Finding { count: 0, ..finding });
        }
        let finding = &mut self.by_sort[sort];
        finding.count += 1;
        finding
    }

    pub fn findings(self) -> Vec<Finding> {
        let mut findings: Vec<_> = self.by_sort.into_values().collect();
        for finding in findings.iter_mut().filter(|finding| finding.count > 1) {
            finding.cause += &format!("; {} like this in all", text::number(finding.count));
        }
        findings
    }
}
