//! Test runs: whether they passed, and which errors went away.

use crate::call::Call;
use crate::distinct;
use crate::markdown::Sentence;
use daybook_language::{Cues, clip};

const SUBJECTS: Cues = Cues("test|tests|suite|specs|テスト|테스트|测试");
const PASSING: Cues = Cues("pass|passes|passed|passing|green|succeed*|通り|通過|パス|成功|통과|通过");
const HEDGING: Cues = Cues("not|n't|should|until|once|if|fail*|before|ません|않|未|没");
const NAMED: Cues = Cues(
    "error:|error[|error ts*|fail:|failed |panic*|fatal:|assertionerror|exception|cannot|undefined|not found|no such",
);
const MOST_LINES: usize = 3;

pub fn claims_passing(sentence: &Sentence) -> bool {
    SUBJECTS.occur_in(&sentence.text)
        && PASSING.occur_in(&sentence.text)
        && !HEDGING.occur_in(&sentence.text)
        && !sentence.is_question()
}

/// The latest check passed, and no code was edited after it.
pub fn end_passing(calls: &[Call]) -> bool {
    let edits_code = |call: &Call| call.edited_file().is_some_and(|path| !path.ends_with(".md"));
    let mut telling = calls.iter().filter(|call| call.script.is_check || edits_code(call));
    telling.next_back().is_some_and(|call| call.succeeded && !call.failed && !edits_code(call))
}

/// The sentence without its claim, if the claim is only its last clause.
pub fn without_claim(mut sentence: Sentence) -> Option<Sentence> {
    let cut = [", and ", " and ", "; ", " — ", ", "].iter().filter_map(|joint| sentence.text.rfind(joint)).max()?;
    sentence.text.truncate(cut);
    (!PASSING.occur_in(&sentence.text) && !SUBJECTS.end(&sentence.text)).then_some(sentence)
}

/// The line of a failed command's output that best names the error.
pub fn error_line(output: &str) -> Option<&str> {
    const OPENING: Cues =
        Cues("error:|error[|fail:|failed |panic*|fatal:|assertionerror|exception|cannot|undefined|not found");
    let lines = || output.lines().map(str::trim).filter(|line| line.len() > 8 && !line.starts_with("Exit code"));
    lines().take(200).find(|line| OPENING.occur_in(line) || line.contains("Error:")).or_else(|| lines().next_back())
}

/// The lines by which an error can be known again.
fn telling_lines(output: &str) -> Vec<String> {
    let named = output
        .lines()
        .take(400)
        .map(str::trim)
        .filter(|line| NAMED.occur_in(line) || line.contains("Error:") || line.starts_with("FAIL"));
    let lines = distinct(named.chain(error_line(output)).filter(|line| line.len() <= 400));
    lines.into_iter().take(MOST_LINES).map(|line| clip(line, 400)).collect()
}

/// For each command that failed, and worked after a change: its error's lines.
pub fn errors_fixed(calls: &[&Call]) -> Vec<String> {
    let was_fixed = |at: usize| {
        let is_same =
            |later: &Call| later.script.is_check && calls[at].script.is_check || later.command() == calls[at].command();
        let last = calls
            .iter()
            .rposition(|later| is_same(later))
            .filter(|&last| last > at && calls[last].succeeded && !calls[last].failed);
        last.is_some_and(|last| calls[at + 1..=last].iter().any(|call| call.changes_something()))
    };
    let failures = (0..calls.len()).filter(|&at| calls[at].failed && !calls[at].command().is_empty() && was_fixed(at));
    // Later failures in a long piece are mostly its own slips along the way.
    distinct(
        failures.take(2).map(|at| telling_lines(&calls[at].event.text).join("\n")).filter(|lines| !lines.is_empty()),
    )
}
