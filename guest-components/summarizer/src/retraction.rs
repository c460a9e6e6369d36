//! A finding that the agent took back is no finding.

use crate::markdown::Sentence;
use crate::turn::Turn;
use daybook_language::speech::{AgentAct, agent_act};
use daybook_language::{Cues, terms};

/// A retraction opens its reply.
const OPENING: usize = 2;
const LOOK_BACK: usize = 3;
const AFTER_APOLOGY: Cues = Cues(", |: | — | - |; ");

fn retracts(sentence: &Sentence) -> bool {
    let opening = AFTER_APOLOGY.split(&sentence.text).map(|(opening, _)| opening);
    opening.into_iter().chain([&*sentence.text]).any(|text| matches!(agent_act(text), (AgentAct::Retraction, 0.6..)))
}

/// Takes from each turn the answer that a later one takes back, and from that one its apology.
pub fn apply(turns: &mut [Turn]) {
    for later in 1..turns.len() {
        let Some(position) = turns[later].answer.iter().take(OPENING).position(retracts) else { continue };
        let said: Vec<String> = turns[later].answer.iter().take(OPENING + 1).flat_map(|it| terms(&it.text)).collect();
        let is_finding = |&earlier: &usize| !turns[earlier].changes_something && !turns[earlier].answer.is_empty();
        let shared =
            |&earlier: &usize| terms(&turns[earlier].answer[0].text).iter().filter(|it| said.contains(it)).count();
        let mut candidates = (later.saturating_sub(LOOK_BACK)..later).filter(is_finding);
        let named = candidates.clone().filter(|earlier| shared(earlier) > 0).max_by_key(shared);
        let Some(earlier) = named.or(candidates.next_back()) else { continue };
        (turns[earlier].answer, turns[earlier].remarks, turns[earlier].notes) = Default::default();
        turns[later].corrects = true;
        let sentence = &mut turns[later].answer[position];
        if let Some((_, rest)) = AFTER_APOLOGY.split(&sentence.text).filter(|(_, rest)| !terms(rest).is_empty()) {
            sentence.text = rest.to_owned();
        }
    }
}
