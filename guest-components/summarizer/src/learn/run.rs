//! Each command that a session ran in its project, and how it came out.

use super::form::Form;
use crate::call::{Call, reports_failure};
use daybook_language::Cues;
use daybook_shell::{Joint, Simple};

/// How programs say that they were called wrongly.
const MISUSE: Cues = Cues(
    "command not found|: not found|not recognized|unrecognized|unknown flag|unknown option|unknown command|unknown shorthand|\
    invalid option|illegal option|unexpected argument|no such option|no such command|missing script|no rule to make|no task|\
    not defined|no module named|enoent|could not find|exit code 127",
);
const PASSING: Cues = Cues("passed|pass|ok|0 issues|no issues|success*|finished");
const FAILING: Cues = Cues("fail|failed|error|errors|panic|not found");
/// An error about the call itself comes at once.
const FIRST_LINES: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Passed,
    Failed,
    Unknown,
}

pub struct Run<'a> {
    /// The position of its call.
    pub at: usize,
    pub form: Form,
    pub status: Status,
    pub output: &'a str,
    pub only_looks: bool,
    /// How many files had been edited by then.
    pub edits: usize,
}

impl<'a> Run<'a> {
    pub fn first_lines(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.output.lines().map(str::trim).filter(|line| !line.is_empty()).take(FIRST_LINES)
    }

    /// The line which says that it was called wrongly.
    pub fn complaint(&self) -> Option<&'a str> {
        let lines: Vec<&str> = self.first_lines().filter(|line| MISUSE.occur_in(line)).collect();
        let is_misused = self.status == Status::Failed && !reports_failure(self.output);
        lines.into_iter().min_by_key(|line| line.starts_with("Exit code")).filter(|_| is_misused)
    }
}

/// `None` outside the project, or where that cannot be told.
fn folder_of(call: &Call, command: &Simple) -> Option<String> {
    let (root, start, moved) = (call.field("root"), call.field("folder"), command.folder.trim_end_matches('/'));
    let path =
        match moved.strip_prefix(root).filter(|rest| !root.is_empty() && (rest.is_empty() || rest.starts_with('/'))) {
            Some(within) => format!(".{within}"),
            None if moved.starts_with(['/', '~', '-']) || moved.contains(['$', ':']) => return None,
            // A hook is told the folder that the command ended in.
            None if start.ends_with(moved) => start.into(),
            None => format!("./{start}/{moved}"),
        };
    let mut steps = Vec::new();
    for step in Some(&path).filter(|path| !path.starts_with('/'))?.split('/').filter(|step| !["", "."].contains(step)) {
        if step == ".." { _ = steps.pop()? } else { steps.push(step) }
    }
    Some(steps.join("/"))
}

/// `rest` begins with the command.
fn status_of(call: &Call, rest: &[Simple]) -> Status {
    let (output, outcome) = (call.event.text.as_str(), call.field("outcome"));
    let decides_exit =
        rest.iter().all(|it| matches!(it.after, Joint::And | Joint::Edge)) && rest[0].before != Joint::Or;
    let last_lines = || output.lines().rev().take(FIRST_LINES);
    let is_misused =
        || output.lines().count() <= FIRST_LINES && MISUSE.occur_in(output) && output.contains(rest[0].program());
    match outcome {
        "error" => Status::Failed,
        "ok" if decides_exit && !call.failed => Status::Passed,
        "ok" if reports_failure(output) || is_misused() => Status::Failed,
        "ok" if last_lines().any(|it| PASSING.occur_in(it))
            && !last_lines().any(|it| FAILING.occur_in(&it.replace("0 failed", ""))) =>
        {
            Status::Passed
        }
        _ => Status::Unknown,
    }
}

pub fn all<'a>(calls: &'a [Call<'a>]) -> Vec<Run<'a>> {
    let (mut runs, mut edits) = (Vec::new(), 0);
    for (at, call) in calls.iter().enumerate() {
        let commands = call.script.commands();
        for (position, command) in
            commands.iter().enumerate().filter(|(_, it)| it.before != Joint::Pipe && it.program() != "cd")
        {
            let Some(form) = folder_of(call, command).and_then(|folder| Form::of(command, folder)) else { continue };
            let (status, output) = (status_of(call, &commands[position..]), call.event.text.as_str());
            runs.push(Run { at, form, status, output, only_looks: crate::script::looks(command), edits });
        }
        edits += usize::from(call.edited_file().is_some() || !call.script.changed_files().is_empty());
    }
    runs
}
