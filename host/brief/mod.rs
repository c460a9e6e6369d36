//! Presents memories to the model and the user.
//!
//! Recalled text is data. It reaches a model only inside [`fence`], and nothing
//! in it can close that fence.

pub mod briefing;
mod handover;
pub mod index;
pub mod lesson_list;
pub mod lessons;
pub mod listing;
pub mod note_request;
pub mod recap;
pub mod record;
mod selection;
pub mod steps;
pub mod working_state;

use crate::agent::own::FENCE;
use crate::base::text::printable;

pub use index::{Index, Occasion, for_subagent};

pub fn fence(text: &str) -> String {
    let text = printable(text);
    let (mut inside, mut rest) = (String::with_capacity(text.len()), text.as_str());
    while let Some((before, after)) = rest.split_once('<') {
        let name = after.chars().take(40).filter(char::is_ascii_alphabetic).collect::<String>().to_lowercase();
        let imitates_frame = ["daybook", "system"].iter().any(|frame| name.starts_with(frame));
        inside += before;
        inside.push(if imitates_frame { '‹' } else { '<' });
        rest = after;
    }
    inside += rest;
    format!("<{FENCE}>\n{}\n</{FENCE}>", inside.trim_end())
}
