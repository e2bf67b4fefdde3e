//! Copying a series to another disk, or back.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::labels;
use super::sender::Sender;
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
    /// `None`: it is coming back, and a label that is there already is kept.
    sender: Option<Sender>,
}

#[derive(Default)]
struct Lacking {
    files: Vec<usize>,
    labels: Vec<(String, String)>,
    sender: Option<Sender>,
}

impl Transfer {
    pub fn out(series: &Series, disk: &Path, sender: &Sender) -> Self {
        Self { sender: Some(sender.clone()), ..Self::back(series, disk, series.key()) }
    }

    pub fn back(series: &Series, root: &Path, key: String) -> Self {
        Self { source: series.folder.clone(), started: series.started, root: root.to_owned(), key, sender: None }
    }

    fn target(&self) -> Result<Series> {
        let name = self.source.file_name().unwrap_or_default();
        Series::read(version_files::folder_in(&self.root).join(&self.key).join(name), self.started)
    }

    fn lacking(&self, source: &Series, target: &Series) -> Lacking {
        let there: HashSet<_> = target.names.iter().map(|name| (name.time, name.hash)).collect();
        let mut lacking = Lacking::default();
        if self.sender != Sender::of(&target.folder) {
            lacking.sender = self.sender.clone();
        }
        for (index, name) in source.names.iter().enumerate() {
            if !there.contains(&(name.time, name.hash)) {
                lacking.files.push(index);
            }
        }
        for (id, label) in &source.labels {
            let theirs = target.labels.get(id).and_then(Option::as_ref);
            if let Some(label) = label
                && theirs.is_none_or(|theirs| theirs != label && self.sender.is_some())
            {
                lacking.labels.push((id.clone(), label.clone()));
            }
        }
        lacking
    }

    /// How many files there are to write.
    pub fn count(&self, source: &Series) -> Result<usize> {
        let Lacking { files, labels, sender } = self.lacking(source, &self.target()?);
        Ok(files.len() + labels.len() + usize::from(sender.is_some()))
    }

    /// A damaged file is named and left behind.
    pub fn run(&self, progress: &Progress, outcome: &mut Outcome) -> Result<()> {
        let writer = Writer::wait(&self.root, &self.key, progress)?;
        let source = Series::read(self.source.clone(), self.started)?;
        let mut target = self.target()?;
        let lacking = self.lacking(&source, &target);
        if let Some(sender) = &lacking.sender {
            writer.put(&Sender::path_in(&target.folder), &sender.to_bytes())?;
        }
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
        if self.sender.is_none() {
            outcome.version_bytes += copied;
        }
        Ok(())
    }
}
