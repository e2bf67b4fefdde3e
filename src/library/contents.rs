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
use crate::kinds;
use crate::level::conflict::{self, Mark};
use crate::level::finding::capped;
use crate::level::{self, Code, Finding, Remedy, Resource, Role, Source, missing_resources, pair};

impl Level {
    /// Adds the content checks. It needs the parsed level, and changes no repair.
    pub(super) fn inspect(&mut self) {
        if self.nested.is_some() || self.reading.files().next().is_none() {
            return;
        }
        let file = self.reading.file(Role::Level).map(|file| file.name()).unwrap_or_default();
        let mut inspection = self.kind().checks.map(|checks| checks.inspect(&self.reading)).unwrap_or_default();
        let mut findings = self.placed(std::mem::take(&mut inspection.faults), &file);
        if let Some((_, findings)) = &mut inspection.importer {
            *findings = capped(self.placed(std::mem::take(findings), &file));
        }
        for resource @ Resource { name, .. } in &self.resources() {
            if let Some(source @ (Source::Outside(place) | Source::Url(place))) = self.source_outside(resource)
                && self.kind().layout.has_media()
            {
                let mut cause = format!("{name} is named by {place}, so it will not travel with the level");
                let mut remedy = Remedy::Advice("Put it in the level's folder, and choose it again in its editor.");
                if self.kind().sharing.is_some() && matches!(source, Source::Outside(_)) {
                    remedy = Remedy::Collect;
                    if resource.file_in(self.top()).is_none() {
                        cause += ", and this computer has no such file";
                    }
                }
                findings.push(Finding::new(Code::ResourceOutside, &file, cause, remedy));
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

    /// A kind's finding that names no file is the level file's. One in a project's document is edited there.
    fn placed(&self, mut findings: Vec<Finding>, level_file: &str) -> Vec<Finding> {
        for finding in &mut findings {
            let file = Path::new(&finding.file);
            if finding.file.is_empty() {
                finding.file = level_file.to_owned();
            } else if finding.remedy == Remedy::Edit && kinds::is_document_name(file) && pair::role_of(file).is_none() {
                finding.remedy = Remedy::EditFile;
            }
        }
        findings
    }

    /// In a project's code and other text. In a document, they are why it does not load.
    fn conflict_markers(&self) -> Vec<Finding> {
        let marked = |file: &Path| {
            let bytes = look::read(&self.path.join(file), Role::Data.size_limit()).ok()?;
            let cause = format!("it holds merge-conflict markers at {}", json::conflict_markers_at(&bytes)?);

            Some(Finding::new(Code::ConflictMarkers, text::slashed(file), cause, Remedy::MergeSides))
        };
        let texts = self.reading.others.par_iter().with_min_len(64).filter(|other| other.text.is_some());
        texts
            .filter(|other| !level::is_bak(&text::file_name(&other.path)))
            .filter_map(|other| marked(&other.path))
            .collect()
    }

    /// The path or URL that a resource depends on, if none of its sources travels with the folder.
    pub fn source_outside<'a>(&self, resource: &'a Resource) -> Option<&'a Source> {
        let travels = |source: &Source| {
            *source == Source::Shipped || source.inside().is_some_and(|file| self.top().join(file).exists())
        };
        if resource.sources.iter().any(travels) {
            return None;
        }
        resource.sources.iter().find(|source| matches!(source, Source::Outside(_) | Source::Url(_)))
    }

    pub fn knows_what_it_uses(&self) -> bool {
        let lists_resources = self.reading.facts.as_ref().is_some_and(|facts| facts.resources.is_some());
        lists_resources && self.reading.content(Role::Metadata).is_some()
    }

    /// Relative to the folder. `None` if what the level uses cannot be known.
    pub fn unused_files(&self) -> Option<Result<Vec<PathBuf>>> {
        if !self.knows_what_it_uses() {
            return None;
        }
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
    let mut notes_folders = kinds::all().filter_map(|kind| Some(kind.sharing?.notes_folder()));
    let is_hidden = file.iter().any(|part| names::is_hidden(part) || level::is_clutter(part.as_ref()));
    level::is_bak(&name)
        || is_conflict
        || is_hidden
        || file.iter().next().is_some_and(|first| notes_folders.any(|notes| first.eq_ignore_ascii_case(notes)))
}
