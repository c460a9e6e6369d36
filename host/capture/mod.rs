//! Decides what of a session is kept, and gets it scrubbed and stored.
//!
//! Hooks ([`live`]) and transcripts ([`backlog`]) pass the same [`gate`], so
//! what one withholds the other withholds too.

pub mod backlog;
mod gate;
pub mod known_time;
pub mod live;
pub mod pauses;
mod turn_flag;

pub use gate::{Gate, is_recorded, is_recorded_anywhere};
