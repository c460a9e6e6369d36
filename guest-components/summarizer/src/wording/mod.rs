//! How titles and steps are worded.

pub mod cues;
pub mod phrase;
