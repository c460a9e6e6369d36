//! Test runs: whether they passed.

use crate::call::Call;
use crate::markdown::Sentence;
use daybook_language::Cues;
use daybook_shell::failure::telling_lines;

const SUBJECTS: Cues = Cues("test|tests|suite|specs|テスト|테스트|测试");
const PASSING: Cues = Cues("pass|passes|passed|passing|green|succeed*|通り|通過|パス|成功|통과|通过");
const HEDGING: Cues = Cues("not|n't|should|until|once|if|fail*|before|ません|않|未|没");

pub fn claims_passing(sentence: &Sentence) -> bool {
    let claims = |text: &str| SUBJECTS.occur_in(text) && PASSING.occur_in(text) && !HEDGING.occur_in(text);
    // A word of doubt in an earlier clause is about something else.
    let last_clause = [", and ", "; "].iter().filter_map(|joint| sentence.text.rfind(joint)).max();
    (claims(&sentence.text) || last_clause.is_some_and(|at| claims(&sentence.text[at..]))) && !sentence.is_question()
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
    sentence.text.truncate(sentence.text[..cut].trim_end_matches(',').len());
    (!PASSING.occur_in(&sentence.text) && !SUBJECTS.end(&sentence.text)).then_some(sentence)
}

/// The line of a failed command's output that best names the error.
pub fn error_line(output: &str) -> Option<&str> {
    let lines = telling_lines(output);
    lines.iter().find(|line| line.contains("rror")).or(lines.first()).copied()
}
