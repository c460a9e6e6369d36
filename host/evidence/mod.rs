//! What a piece of work changed, kept so that it can be looked for later.
//!
//! A line is kept as a short hash of what a formatter would leave of it, so the
//! evidence holds no code, and survives indentation, wrapping and quote styles.
//! Its [`Shape`] tells the brackets and indentation that do alter its meaning.

mod change;
mod shape;
mod text;
mod trace;

pub use change::{Change, Evidence, is_in_project};
pub use shape::Shape;
pub use text::{Line, Text, read_source};
pub use trace::{Trace, find, is_mostly_in, may_have_gained, stands_whole};
