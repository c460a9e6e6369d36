//! Decisions that the user makes by answering the agent.

use super::{Placed, subject};
use crate::markdown;
use crate::prompt::substance;
use daybook_language::speech::{AgentAct, agent_act};
use daybook_language::{Cues, clip, terms};

const FIRST: Cues = Cues("the first|first one|the former|前者");
const SECOND: Cues = Cues("the second|second one|the latter|後者");
const OTHER: Cues = Cues("the other|もう一方|der andere|die andere|l'autre|el otro|la otra");
const ASKING: Cues = Cues(
    "should we|should i|shall we|shall i|do you want to|do you want me to|do you want|do you prefer|would you prefer|want me to",
);
const OPENS_QUESTION: Cues = Cues("which|what|how|is|are|was|were|do|does|did|should|would|want|to");
/// A question with these is about the agent's next move, or about what happened, and not about the project.
const OF_THE_MOMENT: Cues =
    Cues("i|me|did|do you have|believe|this|these|those|now|first|next|proceed|commit*|push*|pr|comment*");
/// The question may be this many replies back, if the agent went ahead without an answer.
const LOOK_BACK: usize = 4;
const LONGEST_ANSWER: usize = 160;

pub struct Choice {
    pub text: String,
    pub is_sure: bool,
}

/// `answers` has a line for each question, with its answer after a tab.
pub fn answered(answers: &str) -> impl Iterator<Item = Choice> {
    answers.lines().filter_map(|line| line.split_once('\t')).map(|(question, answer)| {
        let answer = answer.trim_end_matches("(Recommended)").trim();
        // A question in return settles nothing.
        let is_lasting = !OF_THE_MOMENT.occur_in(question)
            && !terms(answer).is_empty()
            && !answer.contains('?')
            && !Cues("yes|no").start(answer);
        let is_whole =
            daybook_language::sentences(question).len() == 1 && question.chars().count() <= 120 && answer.len() <= 100;
        Choice { text: format!("{} {}", clip(question, 160), clip(answer, 100)), is_sure: is_lasting && is_whole }
    })
}

/// The sentences of an approved plan that name both what was turned down and why.
pub fn planned(plan: &str) -> impl Iterator<Item = Choice> {
    let is_choice = |text: &String| {
        let reason = Cues("rather than|instead of").split(text).filter(|(chosen, _)| terms(chosen).len() >= 2);
        reason.is_some_and(|(_, rest)| Cues("because|since|to avoid|so that").occur_in(rest))
            && text.len() <= LONGEST_ANSWER
    };
    let sentences = markdown::read(plan).into_iter().map(|sentence| sentence.text);
    sentences.filter(is_choice).take(2).map(|text| Choice { text: format!("{text} (approved plan)"), is_sure: true })
}

fn options(question: &str) -> Option<[&str; 2]> {
    let (first, second) = Cues(", or | or ").split(question.trim_end_matches(['?', '？']))?;
    let first = first.rsplit([':', '—']).next()?.trim();
    let both = [first, second.trim()].map(|option| ASKING.strip_start(option).unwrap_or(option).trim());
    both.iter()
        .all(|option| (1..=5).contains(&subject::of(option).len()) && !OPENS_QUESTION.start(option))
        .then_some(both)
}

/// `before` is what led up to the answer.
pub fn picked(answer: &str, before: &[Placed]) -> Option<Choice> {
    let replies = before
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, (_, it))| it.event.kind == "reply" && it.event.speaker == "assistant");
    let points_away = OTHER.occur_in(answer);
    let (asked_at, said, position) =
        replies.take(if points_away { LOOK_BACK } else { 1 }).find_map(|(at, (_, reply))| {
            let said = markdown::read(&reply.event.text);
            let position = said.iter().rposition(|it| it.is_question() && options(&it.text).is_some())?;
            Some((at, said, position))
        })?;
    let question = &said[position].text;
    let both = options(question).filter(|_| answer.len() <= LONGEST_ANSWER && !answer.contains(['?', '？']))?;
    let (pick, reason) = Cues(",|because|since| - | — |. |;|:").split(answer).unwrap_or((answer, ""));
    let only_one_in = |text: &str| {
        let (found, [first, second]) = (terms(text), both.map(subject::of));
        let count = |own: &[String], other: &[String]| {
            found.iter().filter(|it| own.contains(it) && !other.contains(it)).count()
        };
        let counts = [count(&first, &second), count(&second, &first)];
        (counts[0] != counts[1]).then_some(usize::from(counts[1] > counts[0]))
    };
    let begun = || {
        let work = before[asked_at + 1..]
            .iter()
            .flat_map(|(_, it)| [it.field("path"), it.field("new"), it.command(), &it.event.text]);
        only_one_in(&said[position + 1..].iter().map(|it| it.text.as_str()).chain(work).collect::<Vec<_>>().join(" "))
    };
    let chosen = match () {
        _ if points_away => 1 - begun()?,
        _ if FIRST.occur_in(pick) => 0,
        _ if SECOND.occur_in(pick) => 1,
        _ if Cues("not|no|never|don't|neither|both").occur_in(pick) || terms(pick).len() > 4 => return None,
        _ => only_one_in(pick)?,
    };
    let reason = Cues("because|since").strip_start(reason.trim()).unwrap_or(reason).trim();
    let because = if terms(reason).len() >= 2 { format!(": {reason}") } else { String::new() };
    let is_lasting = !OF_THE_MOMENT.occur_in(&both.join(" "));
    let is_sure =
        is_lasting && (!because.is_empty() || agent_act(question).0 != AgentAct::Offer) && substance(both[chosen]) > 0;
    Some(Choice { text: format!("{}, not {}{because}", both[chosen], both[1 - chosen]), is_sure })
}
