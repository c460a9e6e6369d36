//! What a piece of work changed, kept so that it can be looked for later.
//!
//! A line is kept as a short hash of what a formatter would leave of it, so the
//! evidence holds no code, and survives indentation, wrapping and quote styles.

mod change;
mod text;
mod trace;

pub use change::{Change, Evidence};
pub use text::{Line, Text, read_source};
pub use trace::{Trace, find, stands_whole};
