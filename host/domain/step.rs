//! A next step's id, and the user's changes to steps. A summary is derived anew as its session goes on,
//! so both go by a step's words and not by its position.

use super::ids::RecordId;
use crate::base::digest;
use anyhow::{Context, Result};
use std::fmt;

/// Such as `16-a3f2`. The mark is too short to tell anything of words that were erased.
#[derive(Clone, PartialEq)]
pub struct StepId {
    pub summary: RecordId,
    pub mark: String,
}

pub fn mark_of(step: &str) -> String {
    format!("{:.4}", digest([step]))
}

impl StepId {
    pub fn parse(text: &str) -> Result<Self> {
        let (summary, mark) = text.trim().trim_start_matches('#').split_once('-').unwrap_or_default();
        let summary =
            summary.parse().ok().context("a step's id looks like 16-a3f2\nhint: `daybook steps` lists them")?;
        Ok(StepId { summary: RecordId(summary), mark: mark.to_lowercase() })
    }
}

impl fmt::Display for StepId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}-{}", self.summary, self.mark)
    }
}

/// A line for each: the mark of the step as it was derived, a tab, and its new words, or none if it is closed.
fn each(edits: &str) -> impl Iterator<Item = (&str, &str)> {
    edits.lines().map(|line| line.split_once('\t').unwrap_or((line, "")))
}

/// `edits`, and one more. It takes the place of the edit that gave the step its words, if one did.
pub fn with_edit(edits: &str, step: &str, words: &str) -> String {
    let original = each(edits).find(|&(_, earlier)| earlier == step).map_or(mark_of(step), |(mark, _)| mark.into());
    let all = each(edits).filter(|&(mark, _)| mark != original).chain([(original.as_str(), words)]);
    all.map(|(mark, words)| format!("{mark}\t{words}")).collect::<Vec<_>>().join("\n")
}

pub fn apply(edits: &str, steps: &mut Vec<String>) {
    for step in steps.iter_mut() {
        if let Some((_, words)) = each(edits).find(|&(mark, _)| mark == mark_of(step)) {
            *step = words.into();
        }
    }
    steps.retain(|step| !step.is_empty());
}

#[test]
fn a_step_that_is_edited_again_keeps_one_edit() {
    let edits = with_edit(&with_edit(&with_edit("", "ship", "ship it"), "test", ""), "ship it", "ship it today");
    let mut steps = ["test", "ship", "rest"].map(String::from).to_vec();
    apply(&edits, &mut steps);
    assert_eq!((steps, edits.lines().count()), (vec!["ship it today".into(), "rest".into()], 2));
}
