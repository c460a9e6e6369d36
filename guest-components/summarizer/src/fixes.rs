//! Errors that went away: the same command passed after a change, and that change is the fix.

use crate::call::Call;
use crate::distinct;
use crate::script::looks;
use daybook_language::clip;
use daybook_shell::Simple;
use daybook_shell::failure::telling_lines;

const MOST_LINES: usize = 3;
/// With more steps between the failure and the pass, none of them is known to be the fix.
const MOST_STEPS: usize = 4;
const MOST_ERRORS: usize = 6;
/// Calls between a failure and its pass.
const REACH: usize = 60;

pub struct Fixed {
    /// Its telling lines.
    pub error: String,
    pub fix: String,
}

fn commands<'a>(call: &'a Call) -> impl Iterator<Item = &'a Simple> {
    call.script.commands().iter().filter(|command| !looks(command))
}

/// It runs each of the earlier call's commands, or a wider form of it.
fn repeats(later: &Call, earlier: &Call) -> bool {
    let covers = |wide: &Simple, narrow: &Simple| {
        let is_wider = earlier.script.is_check
            && wide.words.iter().all(|word| narrow.words.contains(word) || word.starts_with('-'));
        wide.variables == narrow.variables && (wide.words == narrow.words || is_wider)
    };
    commands(earlier).next().is_some() && commands(earlier).all(|own| commands(later).any(|it| covers(it, own)))
}

fn step(call: &Call) -> String {
    match call.edited_file() {
        Some(path) if call.is_whole() => format!("wrote {path}"),
        Some(path) => format!("{} in {path}", call.first_difference()),
        None => format!("ran `{}`", clip(call.command().lines().next().unwrap_or_default(), 80)),
    }
}

fn fix_of(failed: &Call, later: &[&Call]) -> Option<Fixed> {
    let error = distinct(telling_lines(&failed.event.text));
    let error = &error[..error.len().min(MOST_LINES)];
    let mut runs = later.iter().enumerate().filter(|(_, call)| repeats(call, failed));
    let (next, run) = runs.clone().next()?;
    let is_gone = !telling_lines(&run.event.text).contains(error.first()?);
    let passes = runs.any(|(_, call)| call.succeeded && !call.failed);
    let mends = |call: &&&Call| {
        call.changes_something() || call.succeeded && commands(call).next().is_some() && !call.script.is_check
    };
    let steps: Vec<&&Call> = later[..next].iter().filter(mends).collect();
    let has_edit = steps.iter().any(|call| call.changes_something());
    let steps = distinct(steps.into_iter().filter(|call| call.changes_something() || !has_edit).map(|call| step(call)));
    let is_known = is_gone && passes && (1..=MOST_STEPS).contains(&steps.len());
    is_known.then(|| Fixed { error: error.join("\n"), fix: format!("{}.", steps.join("; ")) })
}

pub fn find(calls: &[&Call]) -> Vec<Fixed> {
    let failures = calls.iter().enumerate().filter(|(_, call)| call.failed && !call.command().is_empty());
    let fixed = failures.filter_map(|(at, call)| fix_of(call, &calls[at + 1..calls.len().min(at + REACH)]));
    fixed.take(MOST_ERRORS).collect()
}
