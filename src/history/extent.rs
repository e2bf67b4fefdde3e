//! When a level counts as having shrunk.

const FEWEST_LOST: usize = 20;

/// By the number of its objects, or of a project's text files.
pub fn has_shrunk(then: usize, now: usize) -> bool {
    now * 2 < then && now + FEWEST_LOST <= then
}
