//! The one engine behind diff, partial restore and merge. It works on any kind's JSON, guided by that kind's [`Scheme`].
//!
//! `matching` pairs the items of two lists, `compare` tells what differs, and `three_way` decides what to take. The
//! result is an `edit` of our own text, so that its layout and its unknown keys stay. `combine` holds these together, and
//! sees to ids and to what refers to them.

mod combine;
mod compare;
mod conflict;
mod edit;
mod links;
mod matching;
mod place;
pub mod prints;
mod renumber;
mod rules;
mod scheme;
mod three_way;
pub mod usual;
mod value;

pub use combine::{Combined, Wanted, graft, merge};
pub use compare::{all_in, between};
pub use conflict::{Choices, Conflict, Prefer};
pub use links::{Id, Link, Numbering, Tie};
pub use place::Place;
pub use prints::{Print, Prints};
pub use renumber::Renumbering;
pub use rules::{Identity, Label, Order, Sort, Treat};
pub use scheme::Scheme;
pub use value::{Parted, Value};
