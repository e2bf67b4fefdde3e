//! `duplicate-id`: of levels that share an id, one keeps it and the others get new ones.

use super::Job;
use crate::base::error::Result;
use crate::base::text;
use crate::kinds::{self, CardEdit, Code, LevelId, Role};
use crate::library::Level;
use crate::ops::replace::{self, Replacement};

impl Job<'_> {
    pub(super) fn give_a_new_id(&mut self) -> Result<()> {
        let (library, level, kind) = (self.planner.library, self.level, self.level.kind());
        let Some(id) = level.id.as_ref().filter(|_| level.finding(Code::DuplicateId).is_some()) else { return Ok(()) };
        // Metadata with another fault gets one change at a time.
        let metadata = level
            .reading
            .document(Role::Metadata)
            .filter(|metadata| metadata.findings().iter().all(|finding| finding.code == Code::ConflictCopy));
        let Some((metadata, file)) = metadata.and_then(|metadata| Some((metadata, metadata.file()?))) else {
            return Ok(());
        };
        let holders: Vec<_> = library.holders(id).collect();
        let is_named = |holder: &&Level| self.request.named && self.request.levels.contains(&holder.path);
        let keeper = self.rightful_holder(id, &holders).or_else(|| {
            // The user has chosen; if that was all of them, the first keeps it.
            is_named(&level).then(|| holders.iter().copied().find(|holder| !is_named(holder)).unwrap_or(holders[0]))
        });
        let Some(keeper) = keeper.filter(|keeper| keeper.path != level.path) else {
            let other =
                holders.iter().find(|holder| holder.path != level.path).map(|other| other.folder()).unwrap_or_default();
            self.change.notes.extend(match keeper {
                Some(_) => self.request.named.then(|| format!("It keeps its id. To give the other a new one: levelkeep repair {}", text::level_word(&other))),
                None => Some(format!("Nothing shows whether it or {other} had the id first. Name the one that should get a new id: levelkeep repair FOLDER")),
            });
            return Ok(());
        };
        // Ids that count up must differ between the levels of one plan too.
        let mut made = Vec::new();
        for _ in library.levels.iter().filter(|other| {
            other.path <= level.path && other.finding(Code::DuplicateId).is_some() && other.path != keeper.path
        }) {
            made.push(kind.fresh_id(Some(id), &library.ids().into_iter().chain(&made).collect::<Vec<_>>()));
        }
        let new_id = made.pop().unwrap_or_else(|| kind.fresh_id(Some(id), &library.ids()));
        let bytes =
            replace::edited_metadata(kind, &replace::bytes_of(file, Role::Metadata)?, &[CardEdit::Id(new_id.clone())])?;
        let producer = replace::verbatim(kind, Role::Metadata, file.format, replace::given(bytes));
        self.done.push(format!("Give it a new id; {} keeps the old one, with its autosaves", keeper.folder()));
        replace::replace(
            &mut self.change,
            library,
            level,
            metadata,
            Replacement::new(file.format, producer, format!("with the id {new_id}")),
        )
    }

    /// The folder named after the id; else one that cannot be changed; else the one that equals the ring's newest copy.
    fn rightful_holder<'a>(&self, id: &LevelId, holders: &[&'a Level]) -> Option<&'a Level> {
        let only = |test: &dyn Fn(&Level) -> bool| match holders
            .iter()
            .filter(|holder| test(holder))
            .collect::<Vec<_>>()[..]
        {
            [only] => Some(*only),
            _ => None,
        };
        only(&|holder| holder.kind().id_of_folder(&holder.folder()).as_ref() == Some(id))
            .or_else(|| only(&|holder| holder.read_only.is_some()))
            .or_else(|| {
                let kind = self.level.kind();
                let newest =
                    self.planner.library.store.autosaves(&self.level.owner()).ok()?.first()?.read(Role::Level, kind)?;
                only(&|holder| {
                    holder
                        .reading
                        .file(Role::Level)
                        .is_some_and(|file| kinds::read_file(&file.path, Role::Level, Some(kind)).0.same_as(&newest))
                })
            })
    }
}
