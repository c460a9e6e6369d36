//! An event, read once for what it did as a tool call. For any other event that is nothing.

use crate::script::Script;
use daybook_guest::field;
use daybook_guest::summarizer::Event;
use daybook_language::{Cues, clip};
use std::rc::Rc;

#[derive(Clone)]
pub struct Call<'a> {
    /// `ran`, `edited`, `read` and so on.
    pub action: &'a str,
    pub script: Rc<Script>,
    pub succeeded: bool,
    pub failed: bool,
    pub event: &'a Event,
}

/// A pipe hides the exit status, but not the report.
pub fn reports_failure(output: &str) -> bool {
    output.lines().any(|line| {
        let words: Vec<&str> = line.split([' ', ',', ';', '.']).filter(|word| !word.is_empty()).collect();
        let counts_failures = words.windows(2).any(|pair| {
            pair[0].parse::<u32>().is_ok_and(|count| count > 0) && ["failed", "failing"].contains(&pair[1])
        });
        counts_failures
            || ["FAILED", "FAIL\t", "FAIL ", "--- FAIL", "error[E", "error: could not compile"]
                .iter()
                .any(|start| line.starts_with(start))
    })
}

impl<'a> Call<'a> {
    pub fn of(event: &'a Event) -> Self {
        let (outcome, script) = (field(&event.fields, "outcome"), Script::of(field(&event.fields, "command")));
        let failed = outcome == "error" || script.hides_status() && script.is_check && reports_failure(&event.text);
        Call {
            action: field(&event.fields, "action"),
            script: script.into(),
            succeeded: outcome == "ok",
            failed,
            event,
        }
    }

    pub fn field(&self, key: &str) -> &'a str {
        field(&self.event.fields, key)
    }

    pub fn command(&self) -> &'a str {
        self.field("command")
    }

    /// It gave a whole file or task list.
    pub fn is_whole(&self) -> bool {
        !self.field("whole").is_empty()
    }

    pub fn edited_file(&self) -> Option<&'a str> {
        Some(self.field("path")).filter(|path| self.action == "edited" && self.succeeded && !path.is_empty())
    }

    /// The agent's plans and notes to itself are not the project's work.
    pub fn changes_something(&self) -> bool {
        self.edited_file().is_some() && self.field("agent-file").is_empty()
            || self.succeeded && (self.script.changes_something() || !self.field("changed").is_empty())
    }

    /// The first line of an edit that differs, before and after.
    pub fn first_difference(&self) -> String {
        let only_in = |one: &str, other: &str| {
            let is_own = |line: &&str| !line.is_empty() && !self.field(other).lines().any(|kept| kept.trim() == *line);
            let is_comment = |line: &&str| ["//", "# ", "/*", "* "].iter().any(|start| line.starts_with(start));
            self.field(one).lines().map(str::trim).filter(is_own).min_by_key(is_comment).map(|line| clip(line, 70))
        };
        match (only_in("old", "new"), only_in("new", "old")) {
            (Some(old), Some(new)) => format!("`{old}` → `{new}`"),
            (None, Some(new)) => format!("adding `{new}`"),
            (old, None) => format!("removing `{}`", old.unwrap_or_default()),
        }
    }

    /// Of a plan that was approved, or written to the agent's own folder.
    pub fn plan_subject(&self) -> Option<&'a str> {
        let is_plan_file =
            !self.field("agent-file").is_empty() && self.is_whole() && self.field("path").contains("plan");
        let plan = if is_plan_file { self.field("new") } else { self.field("plan") };
        let heading = plan.lines().find(|line| !line.trim().is_empty())?.trim_start_matches(['#', ' ']);
        let labelled = heading.split_once(": ").filter(|(label, _)| label.to_lowercase().ends_with("plan"));
        let subject = labelled.map_or(heading, |(_, subject)| subject);
        Some(
            Cues("implementation plan|plan")
                .strip_end(subject)
                .unwrap_or(subject)
                .trim_end_matches([' ', '-', '—', ':']),
        )
    }

    /// The subject of the commit it made. A subagent's commits are details of its errand, and git words a merge itself.
    pub fn new_commit(&self) -> Option<&str> {
        let subject = self.script.commit_subject(&self.event.text);
        let subject = subject.filter(|it| !Cues("merge branch|merge remote-tracking branch").start(it));
        subject.filter(|_| self.succeeded && self.event.speaker == "assistant")
    }
}
