//! The terms in which a scheme answers.

/// How two changes to one value come together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treat {
    /// They conflict.
    Whole,
    /// An object, member by member.
    Members,
    /// A wrapper, whose body has the same place. It is whole where the sides' tags differ.
    Wrapped,
    /// A list, item by item.
    Items(Identity, Order),
    /// A list, position by position. It is whole where the lengths differ.
    Cells,
    /// A text that holds cells, with this between them.
    Row(char),
    /// A counter.
    Highest,
    /// It says who the level is, or is worked out from the rest, and is never taken from another.
    Own,
}

/// What makes two items the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    /// This member, which is its id.
    Id(&'static str),
    /// These members together.
    Ids(&'static [&'static str]),
    /// This member, which no two share but which may change: a keyframe's frame.
    Slot(&'static str),
    /// Equal content, or else nearly so.
    Likeness,
    /// Equal content only, as with tags.
    Equality,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// It means nothing.
    Free,
    Matters,
    /// It follows from this member.
    By(&'static str),
}

/// How a value appears in a diff.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// Not itself: what it holds does.
    Section,
    /// Each of its children is a thing of this group.
    Things(&'static str),
    /// Likewise, but there may be millions, so they are counted.
    Cells(&'static str),
    /// As one row of this group, or as a field of the thing that it lies in.
    Setting(&'static str),
}

/// What a thing is called.
#[derive(Default)]
pub struct Label {
    /// Tells it from the others of its group.
    pub id: String,
    /// The id that it declares, if any.
    pub own_id: Option<String>,
    pub name: String,
}
