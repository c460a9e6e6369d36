//! An author's samples of what a scrubber must mask and must leave.

use crate::sandbox::Scanner;
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use std::path::Path;

pub const USUAL_FILE: &str = "samples.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    text: String,
    #[serde(default)]
    mask: Vec<String>,
    /// With neither list, all of the text.
    #[serde(default)]
    leave: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    sample: Vec<Sample>,
}

pub fn read(path: &Path) -> Result<Vec<Sample>> {
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let samples = crate::settings::parse::<File>(&text, path)?.sample;
    for (number, Sample { text, mask, leave }) in (1..).zip(&samples) {
        let stray = mask.iter().chain(leave).find(|part| part.is_empty() || !text.contains(*part));
        ensure!(
            stray.is_none(),
            "sample {number} in {} does not contain {:?}\nhint: quote a part of its text",
            path.display(),
            stray.unwrap_or(text)
        );
    }
    Ok(samples)
}

impl Sample {
    /// Says what held.
    pub fn check(&self, scanner: &Scanner) -> Result<String> {
        let Sample { text, mask, leave } = self;
        let mut is_masked = vec![false; text.len()];
        scanner.scan(&[text])?.remove(0).into_iter().for_each(|found| is_masked[found.range].fill(true));
        let holds = |part: &String, wanted: bool| {
            text.match_indices(part).all(|(at, _)| !is_masked[at..at + part.len()].contains(&!wanted))
        };
        let leave = if mask.is_empty() && leave.is_empty() { std::slice::from_ref(text) } else { leave };
        for part in mask {
            ensure!(holds(part, true), "does not mask all of {part:?} in {text:?}");
        }
        for part in leave {
            ensure!(holds(part, false), "masks some of {part:?} in {text:?}");
        }
        Ok(format!("masks {mask:?}, and leaves {leave:?}"))
    }
}
