//! An error that was fixed before.

use super::Hinter;
use crate::domain::call::{Call, Outcome};
use crate::domain::memory::{Extra, Status};
use crate::shell::{Joint, Simple};
use crate::store::{Lead, Stored, lasting_words};
use anyhow::Result;
use std::collections::HashSet;

const LOOKING: [&str; 9] = ["cat", "grep", "rg", "git", "sed", "head", "tail", "find", "ls"];
const MOST_LINES: usize = 400;
/// Fewer words than this, such as "AssertionError" alone, could be any error.
const LEAST_WORDS: usize = 4;

/// A pipe hides a command's exit status.
pub fn may_have_failed(call: &Call, commands: &[Simple]) -> bool {
    let looks = commands.first().is_none_or(|first| first.is_any(&LOOKING));
    let is_piped = commands.iter().any(|command| matches!(command.after, Joint::Pipe | Joint::Or));
    let is_masked = is_piped && !looks && ["rror", "FAIL"].iter().any(|word| call.output.contains(word));
    !commands.is_empty() && (call.outcome == Outcome::Error || is_masked)
}

/// The first of an error's telling lines must be there, and most of all their words.
fn is_same_error(known: &str, lines: &HashSet<Vec<String>>) -> bool {
    let known: Vec<Vec<String>> = known.lines().map(lasting_words).collect();
    let words = |only_seen: bool| {
        known.iter().filter(|line| !only_seen || lines.contains(*line)).flatten().collect::<HashSet<_>>().len()
    };
    known.first().is_some_and(|first| lines.contains(first))
        && words(true) >= LEAST_WORDS
        && words(true) * 2 >= words(false)
}

impl Hinter<'_> {
    pub(super) fn on_error(&mut self, output: &str) -> Result<Option<String>> {
        let lines: HashSet<Vec<String>> =
            output.lines().take(MOST_LINES).map(lasting_words).filter(|words| !words.is_empty()).collect();
        let mut found: Vec<Stored> = Vec::new();
        for line in &lines {
            for stored in self.store.memories().led_to(Lead::error(self.project, &line.join(" ")), 20)? {
                let is_new = found.iter().all(|other| other.row.id != stored.row.id);
                if is_new && stored.memory.details.extra(Extra::Fixes).any(|known| is_same_error(known, &lines)) {
                    found.push(stored);
                }
            }
        }
        found.sort_by_key(|stored| -stored.row.created_at);
        found.truncate(1);
        let mut found = self.fresh(found)?;
        // A fix that was taken out is most likely why the error is back, and it was no dead end.
        let is_gone = found.first().is_some_and(|stored| stored.row.status == Status::Reverted);
        found.iter_mut().filter(|_| is_gone).for_each(|stored| stored.row.status = Status::Unverified);
        let opening = if is_gone {
            "this fixed the same error before, but has since been reverted."
        } else {
            "this fixed the same error before."
        };
        Ok(self.tell("error", None, opening, &found))
    }
}
