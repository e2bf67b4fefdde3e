//! What a level uses, held against what its folder has; and the faults in its own graph.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::Level;
use crate::base::error::Result;
use crate::base::{names, text};
use crate::codec::json;
use crate::disk::look;
use crate::disk::tree::Tree;
use crate::kinds::conflict::{self, Mark};
use crate::kinds::{self, Code, Finding, Remedy, Resource, Role, Source};

/// The author's notes.
pub const NOTES_FOLDER: &str = "ai";

impl Level {
    /// Adds the content checks. It needs the parsed level, and changes no repair.
    pub(super) fn inspect(&mut self) {
        if self.nested.is_some() || self.reading.files().next().is_none() {
            return;
        }
        let file = self.reading.file(Role::Level).map(|file| file.name()).unwrap_or_default();
        let mut inspection = self.kind().inspect(&self.reading);
        let in_file = |findings: &mut Vec<Finding>| {
            findings
                .drain(..)
                .map(|one| if one.file.is_empty() { Finding { file: file.clone(), ..one } } else { one })
                .collect::<Vec<_>>()
        };
        let mut findings = in_file(&mut inspection.faults);
        inspection.importer.iter_mut().for_each(|(_, findings)| *findings = capped(in_file(findings)));
        for resource @ Resource { name, .. } in &self.resources() {
            if let Some(Source::Outside(place) | Source::Url(place)) = self.source_outside(resource) {
                let cause = format!("{name} is named by {place}, so it will not travel with the level");
                findings.push(Finding::new(
                    Code::ResourceOutside,
                    &file,
                    cause,
                    Remedy::Advice("An export copies a file in."),
                ));
            }
        }
        // A folder that cannot be walked shows no unused files, and `tidy` says why.
        let unused = self.unused_files().and_then(Result::ok).unwrap_or_default();
        let missing = if unused.is_empty() { Vec::new() } else { missing_resources(&self.path, &self.resources()) };
        for file in &unused {
            let (cause, remedy) = match missing.iter().find(|(_, wanted)| wanted.extension() == file.extension()) {
                Some((_, wanted)) => {
                    (format!("the level does not use it, but it may be {} renamed", wanted.display()), Remedy::Repair)
                }
                None => ("the level does not use it".to_owned(), Remedy::Tidy),
            };
            findings.push(Finding::new(Code::UnusedFile, file.display().to_string(), cause, remedy));
        }
        findings.extend(self.conflict_markers());
        self.inspection = inspection;
        self.add_findings(capped(findings));
    }

    /// In a project's code and other text. In a document, they are why it does not load.
    fn conflict_markers(&self) -> Vec<Finding> {
        let marked = |file: &Path| {
            let bytes = look::read(&self.path.join(file), Role::Data.size_limit()).ok()?;
            let cause = format!("it holds merge-conflict markers at {}", json::conflict_markers_at(&bytes)?);
            let advice = Remedy::Advice("Only you can choose a side: do that in the file.");
            Some(Finding::new(Code::ConflictMarkers, text::slashed(file), cause, advice))
        };
        let texts = self.reading.others.par_iter().with_min_len(64).filter(|other| other.text.is_some());
        texts
            .filter(|other| !kinds::is_bak(&text::file_name(&other.path)))
            .filter_map(|other| marked(&other.path))
            .collect()
    }

    /// The path or URL that a resource depends on, if none of its sources travels with the folder.
    pub fn source_outside<'a>(&self, resource: &'a Resource) -> Option<&'a Source> {
        let travels = |source: &Source| {
            *source == Source::Shipped || source.inside().is_some_and(|file| self.path.join(file).exists())
        };
        if resource.sources.iter().any(travels) {
            return None;
        }
        resource.sources.iter().find(|source| matches!(source, Source::Outside(_) | Source::Url(_)))
    }

    /// Relative to the folder. `None` if what the level uses cannot be known.
    pub fn unused_files(&self) -> Option<Result<Vec<PathBuf>>> {
        self.reading.facts.as_ref()?.resources.as_ref().zip(self.reading.content(Role::Metadata))?;
        let sources =
            self.resources().into_iter().flat_map(|resource| resource.sources).chain(self.card().cover.clone());
        let named = sources.filter_map(|source| match source {
            Source::Inside(path) => Some(self.path.join(path)),
            Source::Outside(path) | Source::Unclear(path) => Some(self.path.join(path)),
            Source::Url(_) | Source::Shipped => None,
        });
        let conflicts =
            self.reading.documents.iter().flat_map(|document| &document.conflicts).map(|copy| copy.path.clone());
        let used: Vec<_> = named.chain(conflicts).chain(self.document_paths()).chain(self.find_cover()).collect();
        // On Windows and macOS the game finds a file in any letter case; and a link keeps its target in use.
        let spellings: HashSet<_> = used.iter().map(|path| names::canonical(path.as_os_str())).collect();
        let targets: HashSet<_> = used.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let is_unused = |file: &&Path| {
            let path = self.path.join(file);
            !is_never_unused(&self.path, file)
                && !spellings.contains(&names::canonical(path.as_os_str()))
                && path.canonicalize().is_ok_and(|real| !targets.contains(&real))
        };
        let unused =
            |tree: Tree| tree.files().map(|file| file.path.as_path()).filter(is_unused).map(Path::to_owned).collect();
        Some(Tree::walk(&self.path, &[]).map(unused))
    }
}

/// Spare copies, hidden files and notes: never used, and never in the way.
pub fn is_never_unused(folder: &Path, file: &Path) -> bool {
    let name = text::file_name(file).to_lowercase();
    let is_conflict = conflict::original_of(folder, file).is_some_and(|(_, mark)| mark == Mark::Certain);
    let is_hidden =
        file.iter().any(|part| part.as_encoded_bytes().starts_with(b".") || kinds::is_clutter(part.as_ref()));
    kinds::is_bak(&name)
        || is_conflict
        || is_hidden
        || file.iter().next().is_some_and(|first| first.eq_ignore_ascii_case(NOTES_FOLDER))
}

/// One mistake can repeat in thousands of objects; past a limit they are counted.
pub(super) fn capped(mut findings: Vec<Finding>) -> Vec<Finding> {
    const MOST: usize = 100;
    findings.sort_by_key(|finding| (finding.code as u8, finding.severity));
    let cap = |alike: &[Finding]| {
        let cause = format!("there are {} more like this", text::number(alike.len().saturating_sub(MOST)));
        let rest = alike.get(MOST).map(|next| Finding {
            file: String::new(),
            cause,
            remedy: Remedy::Advice("They are listed once these are put right."),
            ..next.clone()
        });
        alike.iter().take(MOST).cloned().chain(rest).collect::<Vec<_>>()
    };
    findings.chunk_by(|a, b| a.code == b.code).flat_map(cap).collect()
}

/// For each resource with no source to be had: its name, and the file that it wants in the folder.
pub fn missing_resources(folder: &Path, resources: &[Resource]) -> Vec<(String, PathBuf)> {
    let is_there = |source: &Source| match source {
        Source::Inside(path) => folder.join(path).exists(),
        Source::Outside(path) => folder.join(path).exists(),
        Source::Url(_) | Source::Shipped | Source::Unclear(_) => true,
    };
    let mut missing: Vec<(String, PathBuf)> = Vec::new();
    for resource in resources.iter().filter(|resource| !resource.sources.iter().any(is_there)) {
        let wanted = resource
            .sources
            .iter()
            .find_map(Source::inside)
            .filter(|file| missing.iter().all(|(_, known)| known != file));
        missing.extend(wanted.map(|file| (resource.name.clone(), file.to_owned())));
    }
    missing
}
