//! Puts sightings together in the same way for a hook and a transcript.

use super::json::{flatten, string};
use crate::base::clock;
use crate::base::text::one_line;
use crate::domain::call::{Action, Call, Outcome};
use crate::domain::content::{Content, Raw};
use crate::domain::event::{Header, Sighting};
use crate::domain::ids::PART;
use serde_json::Value;

/// Timestamps can tie or run backwards; the order of a transcript is the truth.
#[derive(Default)]
pub struct Times {
    last: i64,
}

impl Times {
    pub fn next(&mut self, stated: Option<i64>) -> i64 {
        let fallback = if self.last == 0 { clock::now() } else { 0 };
        self.last = stated.unwrap_or(fallback).max(self.last + 1);
        self.last
    }

    pub fn has_begun(&self) -> bool {
        self.last > 0
    }
}

/// One for each content. A call that changed several files has a part for each, named after the first.
pub fn of(header: Header, contents: Vec<Content>, folder: &str) -> Vec<Sighting> {
    let part = |(number, content): (usize, Content)| {
        let named = |id: &Option<String>| {
            id.as_ref().map(|id| if number == 0 { id.clone() } else { format!("{id}{PART}{number}") })
        };
        let header = Header { call: named(&header.call), line: named(&header.line), ..header.clone() };
        Sighting { header, content: Raw(content), folder: Some(folder.to_owned()).filter(|it| !it.is_empty()) }
    };
    contents.into_iter().enumerate().map(part).collect()
}

/// A call whose result is not known yet.
pub fn begun(tool: &str, action: Action, path: &str, description: &str) -> Content {
    Call { path, description, ..Call::begun(tool, action) }.to_content(String::new())
}

/// A whole list of tasks, each with a `status` and its subject under this key.
pub fn planned(tool: &str, tasks: &Value, subject: &str) -> Content {
    let line = |(id, task): (usize, &Value)| {
        format!("{id}\t{}\t{}", string(task, "status").replace("cancelled", "deleted"), one_line(string(task, subject)))
    };
    let tasks: Vec<String> = tasks.as_array().into_iter().flatten().enumerate().map(line).collect();
    begun(tool, Action::Planned { tasks: &tasks.join("\n") }, "", "")
}

pub fn other(tool: &str, input: &Value) -> Content {
    begun(tool, Action::Other { input: &flatten(input) }, "", "")
}

/// That an edit or a plan worked says all that its output does.
pub fn ended(mut calls: Vec<Content>, outcome: Outcome, output: &str) -> Vec<Content> {
    for (number, call) in calls.iter_mut().enumerate() {
        let action = Call::of(call).map(|call| call.action);
        let is_plain = outcome == Outcome::Ok && matches!(action, Some(Action::Edited { .. } | Action::Planned { .. }));
        if number == 0 && !is_plain {
            call.text = super::added::without_added_blocks(output).trim_end().into();
        }
        call.set_outcome(outcome);
    }
    calls
}

/// With the line that Claude Code puts before a failed command's output, which lessons go by.
pub fn exited(calls: Vec<Content>, code: i64, output: &str) -> Vec<Content> {
    match code {
        0 => ended(calls, Outcome::Ok, output),
        _ => ended(calls, Outcome::Error, &format!("Exit code {code}\n{output}")),
    }
}
