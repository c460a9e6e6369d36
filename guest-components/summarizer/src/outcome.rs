//! How a turn came out, by what was said in it.

use crate::prompt;
use crate::turn::Turn;
use daybook_language::{Cues, terms};

const FAILING: Cues = Cues(
    "didn't help|did not help|didn't fix|did not fix|still fail*|still broken|still happens|haven't found the cause|\
     couldn't fix|could not fix|couldn't find the cause|wasn't able to fix|unable to fix|\
     直りません|直っていません|解決していません|解決できません|해결되지 않|해결하지 못|仍然失败|没有解决|未能解决",
);
const UNABLE: Cues = Cues(
    "i couldn't|i could not|i wasn't able to|i was not able to|i was unable to|できませんでした|못했습니다|无法|未能",
);
const RECOVERING: Cues = Cues("now|fixed|fixes|instead|pass*|works|unrelated|pre-existing|修正しました|수정했|已修复");
const CHOOSING: Cues = Cues("should we|should i|which|どっち|どちら|べき|어느|아니면|哪个|还是");

/// It answers the choice that `before` asked about, and is merely acknowledged.
pub fn settles(turn: &Turn, before: &Turn) -> bool {
    let asked = !before.changes_something && CHOOSING.occur_in(before.prompt) && prompt::is_question(before.prompt);
    let question = terms(before.prompt);
    let picks = prompt::only_agrees(turn.prompt) || terms(turn.prompt).iter().any(|term| question.contains(term));
    let is_acknowledged = turn.calls.is_empty() && (1..=3).contains(&turn.answer.len());
    asked && picks && is_acknowledged && !prompt::own_sentences(turn.prompt).into_iter().any(prompt::is_question)
}

/// "I couldn't add the limit", where that was the request. "I couldn't run the tests" is a lesser matter.
fn gives_up(sentence: &str, request: &str) -> bool {
    UNABLE.occur_in(sentence) && {
        let (said, asked) = (terms(sentence), terms(&prompt::gist(request, 200)));
        asked.iter().filter(|term| said.contains(term)).count() * 2 > asked.len()
    }
}

pub fn is_unresolved(turn: &Turn) -> bool {
    let fails = |text: &str| FAILING.occur_in(text) || gives_up(text, turn.prompt);
    let failure = turn.answer.iter().rposition(|sentence| fails(&sentence.text));
    let last_step = turn.calls.iter().rfind(|call| call.script.is_check || call.changes_something());
    let is_belied = turn.has_empty_claim && last_step.is_some_and(|call| call.failed && call.script.is_check);
    // What failed along the way is often told after what was done.
    let is_only_retold =
        |from: usize| from >= 3 || last_step.is_some_and(|it| it.script.is_check && it.succeeded && !it.failed);
    let failure = failure.filter(|&from| !is_only_retold(from) || gives_up(&turn.answer[from].text, turn.prompt));
    is_belied
        || failure.is_some_and(|from| !turn.answer[from..].iter().any(|sentence| RECOVERING.occur_in(&sentence.text)))
}
