//! Where a new file's bytes come from. They are made only when the change is carried out.

use std::path::PathBuf;

use super::changed_meanwhile;
use super::look::Hash;
use crate::base::error::{IoContext, Result};

/// Makes a file's bytes when its turn comes, so that a plan for many levels holds none.
pub enum Producer {
    /// The file's bytes and time. With a hash, the bytes must still have it.
    Copy {
        from: PathBuf,
        hash: Option<Hash>,
    },
    Make(Box<dyn Fn() -> Result<Product> + Send + Sync>),
}

impl Producer {
    /// For a few bytes that need no check beyond reading back the same.
    pub fn bytes(bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self::later(move || Ok(bytes.clone()))
    }

    /// Like [`Producer::bytes`], for those that can be had again.
    pub fn later(bytes: impl Fn() -> Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self::Make(Box::new(move || Ok(Product { bytes: bytes()?, check: Box::new(|_| Ok(())) })))
    }

    /// The bytes, for a caller that goes on to change them.
    pub fn product(&self) -> Result<Product> {
        match self {
            Self::Copy { from, hash } => {
                let bytes = super::look::read(from, u64::MAX - 1).doing("read", from)?;
                if hash.is_some_and(|hash| hash != Hash::of(&bytes)) {
                    return Err(changed_meanwhile(from));
                }
                Ok(Product { bytes, check: Box::new(|_| Ok(())) })
            }
            Self::Make(make) => make(),
        }
    }
}

pub struct Product {
    pub bytes: Vec<u8>,
    /// Judges the bytes as they were read back from the disk.
    pub check: Check,
}

type Check = Box<dyn FnOnce(&[u8]) -> Result<()> + Send>;
