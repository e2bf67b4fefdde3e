//! Reading a described kind's documents.

use std::borrow::Cow;

use crate::base::position::Position;
use crate::codec::json::Index;
use crate::codec::{Cause, Content, Fault, Format};
use crate::level::described::Described;
use crate::level::{Codec, Role, Seed};

pub struct DescribedCodec(pub &'static Described);

impl Codec for DescribedCodec {
    fn read(&self, role: Role, _format: Format, bytes: Cow<[u8]>) -> Result<Content, Fault> {
        let index = Index::checked_as(self.0.dialect, bytes.into_owned())?;
        if !index.is_container(Index::TOP) {
            return Err(Fault::Damaged(Cause::at("an object or an array should begin", Position::START)));
        }
        if role == Role::Level
            && let Some(key) = self.0.test.lacking_in(&index)
        {
            return Err(Fault::Damaged(format!("it lacks the \"{key}\" that every level of its kind has").into()));
        }
        Ok(Content::Indexed(index, Box::new(())))
    }

    /// It has none, and says so in `Kind::has_defaults`.
    fn default_document(&self, _role: Role, _seed: &Seed) -> Vec<u8> {
        Vec::new()
    }
}
