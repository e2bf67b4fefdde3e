//! Why a snapshot may not be a level's own.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    SharedId,
    InTheFuture,
    OtherRoot,
    EarlierLevel,
    HasAnId,
    MayHaveMoved,
    WhichFile,
    /// It is the level's own, but the user has rejected what it holds.
    Undone,
}

impl Doubt {
    pub fn reason(self) -> &'static str {
        match self {
            Self::SharedId => "it was made while two levels shared the id, and may be the other's",
            Self::InTheFuture => "it is dated in the future, so a clock was wrong",
            Self::OtherRoot => "it was made in another folder of levels, perhaps of another level with this name",
            Self::EarlierLevel => "it is from before a level of this name was deleted or renamed",
            Self::HasAnId => "it has an id, and this level has none",
            Self::MayHaveMoved => "it is of a level of this name that lay in another folder, and may not be this one",
            Self::WhichFile => "the game keeps one copy for all the files here, and it may be another's",
            Self::Undone => "it holds what was undone",
        }
    }

    /// For a narrow column.
    pub fn word(self) -> &'static str {
        match self {
            Self::SharedId => "shared id",
            Self::InTheFuture => "wrong clock",
            Self::OtherRoot => "other root",
            Self::EarlierLevel => "earlier level",
            Self::HasAnId => "other id",
            Self::MayHaveMoved => "other folder",
            Self::WhichFile => "which file?",
            Self::Undone => "undone",
        }
    }

    /// Whether the snapshot is the level's all the same.
    pub fn leaves_it_own(self) -> bool {
        matches!(self, Self::InTheFuture | Self::Undone)
    }
}
