//! What a component is, and what it may be given.

use serde::{Deserialize, Serialize};

worded! {
    Role {
        Scrubber = "scrubber",
        Summarizer = "summarizer",
        Classifier = "classifier",
    }
}

/// What a component says of itself.
#[derive(Clone, Deserialize, Serialize)]
pub struct Manifest {
    pub name: String,
    pub version: String,
    pub description: String,
    pub asks: Vec<String>,
}

/// Bytes that a scrubber wants masked.
pub struct Finding {
    pub range: std::ops::Range<usize>,
    pub label: String,
}

/// Fit to be a file's name, a settings key and a word in a command.
pub fn is_plain_name(name: &str) -> bool {
    name.len() <= 48
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Capability<'a> {
    Scratch,
    /// Completions from the user's provider.
    Model,
    /// A folder, by the name under which the component sees it.
    Read(&'a str),
}

impl<'a> Capability<'a> {
    /// `None` for one that this version does not offer.
    pub fn named(ask: &'a str) -> Option<Self> {
        match ask.split_once(':') {
            Some(("read", name)) if is_plain_name(name) && name != "scratch" => Some(Capability::Read(name)),
            None if ask == "scratch" => Some(Capability::Scratch),
            None if ask == "model" => Some(Capability::Model),
            _ => None,
        }
    }
}
