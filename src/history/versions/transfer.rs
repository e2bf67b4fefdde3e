//! Copying a series to another disk, or back.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::labels;
use super::series::Series;
use crate::base::error::Result;
use crate::disk::version_files::{self, Writer};
use crate::disk::{Outcome, Progress};

/// A series, and what another root or disk lacks of it.
pub struct Transfer {
    source: PathBuf,
    started: crate::base::clock::Time,
    root: PathBuf,
    key: String,
    /// A label that is there already is kept.
    is_coming_back: bool,
}

#[derive(Default)]
struct Lacking {
    files: Vec<usize>,
    labels: Vec<(String, String)>,
}

impl Transfer {
    pub fn out(series: &Series, disk: &Path) -> Self {
        let source = series.folder.clone();
        Self { source, started: series.started, root: disk.to_owned(), key: series.key(), is_coming_back: false }
    }

    pub fn back(series: &Series, root: &Path, key: String) -> Self {
        Self { key, is_coming_back: true, ..Self::out(series, root) }
    }

    fn target(&self) -> Result<Series> {
        let name = self.source.file_name().unwrap_or_default();
        Series::read(version_files::folder_in(&self.root).join(&self.key).join(name), self.started)
    }

    fn lacking(&self, source: &Series, target: &Series) -> Lacking {
        let there: HashSet<_> = target.names.iter().map(|name| (name.time, name.hash)).collect();
        let mut lacking = Lacking::default();
        for (index, name) in source.names.iter().enumerate() {
            if !there.contains(&(name.time, name.hash)) {
                lacking.files.push(index);
            }
        }
        for (id, label) in &source.labels {
            let theirs = target.labels.get(id).and_then(Option::as_ref);
            if let Some(label) = label
                && theirs.is_none_or(|theirs| theirs != label && !self.is_coming_back)
            {
                lacking.labels.push((id.clone(), label.clone()));
            }
        }
        lacking
    }

    /// How many versions and labels there are to copy.
    pub fn count(&self, source: &Series) -> Result<usize> {
        let Lacking { files, labels } = self.lacking(source, &self.target()?);
        Ok(files.len() + labels.len())
    }

    /// A damaged file is named and left behind.
    pub fn run(&self, progress: &Progress, outcome: &mut Outcome) -> Result<()> {
        let writer = Writer::wait(&self.root, &self.key, progress)?;
        let source = Series::read(self.source.clone(), self.started)?;
        let mut target = self.target()?;
        let lacking = self.lacking(&source, &target);
        let mut copied = 0;
        let mut copy = |index: usize, target: &mut Series| {
            progress.go_on()?;
            match source.intact_file(index) {
                Ok(bytes) => {
                    writer.put(&target.folder.join(source.names[index].to_string()), &bytes)?;
                    target.insert(source.names[index].clone());
                    copied += bytes.len() as u64;
                    outcome.applied = true;
                }
                Err(cause) => outcome.notes.push(format!("{} was not copied: {cause}.", source.path(index).display())),
            }
            Result::Ok(())
        };
        for &index in &lacking.files {
            copy(index, &mut target)?;
        }
        // What is new there must not build on a file that has rotted there.
        if let Some(newest) = lacking.files.last().map(|&index| source.names[index].hash)
            && target.check(newest, HashSet::default()).is_err()
            && source.check(newest, HashSet::default()).is_ok()
        {
            for index in source.route(newest, |_| true).unwrap_or_default() {
                copy(index, &mut target)?;
            }
        }
        for (id, label) in lacking.labels {
            writer.put(&labels::path_in(&target.folder, &id), &labels::to_bytes(&label))?;
            outcome.applied = true;
        }
        if self.is_coming_back {
            outcome.version_bytes += copied;
        }
        Ok(())
    }
}
