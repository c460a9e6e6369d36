//! An error that was fixed before.

use super::Hinter;
use crate::domain::call::{Call, Outcome};
use crate::domain::ids::RecordId;
use crate::domain::memory::{Extra, Status};
use crate::shell::failure::{names_test, telling_lines};
use crate::shell::{Joint, Simple};
use crate::store::{Lead, Stored, lasting_words};
use anyhow::Result;
use std::collections::{BTreeMap, HashSet};

const LOOKING: [&str; 9] = ["cat", "grep", "rg", "git", "sed", "head", "tail", "find", "ls"];
const MOST_LINES: usize = 12;
/// What goes wrong further down an output is mostly a consequence.
const LEADING: usize = 3;
/// Fewer words than this, such as "AssertionError" alone, could be any error.
const LEAST_WORDS: usize = 4;

/// A pipe hides a command's exit status.
pub fn may_have_failed(call: &Call, commands: &[Simple]) -> bool {
    let looks = commands.first().is_none_or(|first| first.is_any(&LOOKING));
    let is_piped = commands.iter().any(|command| matches!(command.after, Joint::Pipe | Joint::Or));
    let is_masked = is_piped && !looks && ["rror", "FAIL"].iter().any(|word| call.output.contains(word));
    !commands.is_empty() && (call.outcome == Outcome::Error || is_masked)
}

/// An error that went away, by the lasting words of its lines.
struct Fixed<'a> {
    stored: &'a Stored,
    lines: Vec<Vec<String>>,
    /// What made it go away, if the summarizer says.
    fix: Option<&'a str>,
}

impl Fixed<'_> {
    fn all_in(stored: &Stored) -> impl Iterator<Item = Fixed<'_>> {
        let (details, lines) = (&stored.memory.details, |known: &str| known.lines().map(lasting_words).collect());
        let fixes = details.extra(Extra::Fix).map(Some).chain(std::iter::repeat(None));
        details.extra(Extra::Fixes).zip(fixes).map(move |(known, fix)| Fixed { stored, lines: lines(known), fix })
    }

    /// A line that errors with other fixes have too is a banner, and tells nothing.
    fn rare_lines(&self, all: &[Fixed]) -> Vec<&Vec<String>> {
        let is_other = |other: &&Fixed| other.lines != self.lines && other.fix != self.fix;
        self.lines.iter().filter(|line| !all.iter().filter(is_other).any(|other| other.lines.contains(line))).collect()
    }

    /// `seen` are the telling lines of the new error.
    fn is_back(&self, seen: &[Vec<String>], all: &[Fixed]) -> bool {
        let rare = self.rare_lines(all);
        let count = |lines: &mut dyn Iterator<Item = &&Vec<String>>| {
            lines.flat_map(|it| it.iter()).collect::<HashSet<_>>().len()
        };
        let (back, whole) = (count(&mut rare.iter().filter(|line| seen.contains(line))), count(&mut rare.iter()));
        let leads = seen.iter().take(LEADING).any(|line| rare.contains(&line));
        let is_identical = seen.starts_with(&self.lines) && self.lines.iter().flatten().count() >= LEAST_WORDS;
        is_identical || leads && back >= LEAST_WORDS && back * 5 >= whole * 3
    }
}

impl Hinter<'_> {
    pub(super) fn on_error(&mut self, output: &str) -> Result<Option<String>> {
        let lines = telling_lines(output);
        let test = lines.first().copied().filter(|line| names_test(line)).map(lasting_words);
        let seen: Vec<Vec<String>> = lines.into_iter().take(MOST_LINES).map(lasting_words).collect();
        let mut candidates: BTreeMap<RecordId, Stored> = BTreeMap::new();
        for line in seen.iter().filter(|line| !line.is_empty()) {
            let found = self.store.memories().led_to(Lead::error(self.project, &line.join(" ")), 20)?;
            candidates.extend(found.into_iter().map(|stored| (stored.row.id, stored)));
        }
        let all: Vec<Fixed> = candidates.values().flat_map(Fixed::all_in).collect();
        let is_earlier = |fixed: &&Fixed| fixed.stored.row.session_id != *self.session;
        // Tests share helpers, and so their log lines.
        let is_same_test = |fixed: &&Fixed| test.as_ref().is_none_or(|test| fixed.lines.contains(test));
        let back = all.iter().filter(is_earlier).filter(is_same_test).filter(|fixed| fixed.is_back(&seen, &all));
        let Some(latest) = back.max_by_key(|fixed| fixed.stored.row.created_at) else { return Ok(None) };
        let (id, fix) = (latest.stored.row.id, latest.fix.map(|fix| format!("The fix: {fix}")));
        let mut found = self.fresh(Vec::from_iter(candidates.remove(&id)))?;
        let mut opening = "this fixed the same error before.";
        for stored in &mut found {
            // A fix that was taken out is most likely why the error is back, and it was no dead end.
            if stored.row.status == Status::Reverted {
                (stored.row.status, opening) =
                    (Status::Unverified, "this fixed the same error before, but has since been reverted.");
            }
            stored.memory.details.narrative.insert_str(0, &fix.iter().map(|fix| format!("{fix} ")).collect::<String>());
        }
        Ok(self.tell("error", None, opening, &found))
    }
}
