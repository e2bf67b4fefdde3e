//! Why a document could not be read.

/// Why a document could not be read. Only damage is ever repaired.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Unavailable(String),
    #[error("{0}")]
    NotUnderstood(String),
    /// A value that its generation has no place for. The file is intact, so it is replaced only if the user asks.
    #[error("{0}")]
    WrongValue(String),
    #[error("{0}")]
    Newer(String),
    #[error("{0}")]
    Damaged(String),
    /// Damage in a picture that the document holds.
    #[error("{0}")]
    DamagedPicture(String),
}

/// Names the two kinds of damage that leave nothing to point at.
pub fn blank_cause(bytes: &[u8]) -> Option<String> {
    if bytes.is_empty() {
        return Some("the file is empty (0 bytes)".into());
    }
    let only_zeros = bytes.iter().all(|&byte| byte == 0);
    only_zeros.then(|| "the file holds only NUL bytes from byte 0 on, as after a power cut".into())
}
