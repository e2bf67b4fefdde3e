//! Whether two sound sets of changes make a broken level together.

use super::Rewrite;
use crate::codec::Format;
use crate::level::project::{self, Other};
use crate::level::{Code, DocumentFile, Finding, Role, load};
use crate::query::diff;
use crate::query::edition::Edition;

/// Those that the documents alone decide. The others depend on files that are not written yet.
const CODES: [Code; 4] = [Code::BrokenReference, Code::ParentCycle, Code::DuplicateObject, Code::DuplicateName];

impl Rewrite<'_> {
    /// One that the result has and neither side does.
    pub fn new_fault(&self, theirs: &Edition) -> Option<Finding> {
        let mut faults = self.faults_of(&self.result);
        if faults.is_empty() {
            return None;
        }
        let known = [self.faults_of(self.mine), self.faults_of(theirs)].concat();
        // An id in a cause may have changed, so it takes more of a sort as well.
        let count = |all: &[Finding], code| all.iter().filter(|fault| fault.code == code).count();
        let grown: Vec<_> = CODES.into_iter().filter(|code| count(&faults, *code) > count(&known, *code)).collect();
        faults.retain(|fault| grown.contains(&fault.code) && known.iter().all(|own| own.cause != fault.cause));
        faults.into_iter().next()
    }

    fn faults_of(&self, edition: &Edition) -> Vec<Finding> {
        let kind = edition.kind;
        let Some(checks) = kind.checks.filter(|_| kind.layout.described().is_none()) else { return Vec::new() };
        let mut reading = self.level.reading.clone();
        for document in &mut reading.documents {
            if let Some(file) = edition.documents.get(&document.role) {
                document.files = vec![file.clone()];
            }
        }
        if let Some(layout) = kind.layout.project() {
            reading.documents.truncate(1);
            reading.others.clear();
            for (name, file) in &edition.files {
                let role = diff::role_of(kind, name);
                if role == Role::Data && !layout.is_data(name) {
                    reading
                        .others
                        .push(Other { path: name.clone(), text: edition.is_text(name).then_some(file.stamp) });
                    continue;
                }
                let mut document = DocumentFile::new(reading.path.join(name), Format::Json, false);
                load::parse(kind, role, &mut document, file.bytes().unwrap_or_default());
                match role {
                    Role::Metadata => reading.documents[0].files = vec![document],
                    _ => reading.documents.push(project::document(role, Some(name.clone()), document)),
                }
            }
        }
        let mut faults = checks.inspect(&reading).faults;
        faults.retain(|fault| CODES.contains(&fault.code));
        faults
    }
}
