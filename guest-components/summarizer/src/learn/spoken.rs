//! Rules, decisions and reversals, in the user's own words and from every channel.

use super::choices::{self, Choice};
use super::{Placed, clue, flag, subject};
use crate::call::Call;
use crate::{markdown, prompt, typed};
use daybook_guest::learner::Clue;
use daybook_language::speech::{AgentAct, SURE, UserAct, agent_act, lasting_act, user_act};
use daybook_language::{Cues, clip, unquoted, width};
use std::cell::LazyCell;

/// From this probability on, a sentence is at least kept for search.
const POSSIBLE: f32 = 0.6;
/// Below this one, not even the agent's promise makes a rule of it.
pub const FAINT: f32 = 0.05;
const FOR_NAMING_PROMISE: f32 = 40.0;
const FOR_BARE_PROMISE: f32 = 3.0;
/// Who stops a call and says why mostly means it for next time too.
const FOR_REFUSAL: f32 = 3.0;
pub const WIDTH: usize = 220;

const LEAD_IN: Cues = Cues("and|also|oh|btw|by the way|ok|okay|so|yeah|yes|no,|meh|hmm|one more thing|ps");
/// What the user limits in time is no lesson, however it is put.
pub const FOR_NOW: Cues =
    Cues("yet|for now|right now|today|this time|this once|一旦|とりあえず|今回|일단|暂时|erstmal");
const POINTING: Cues = Cues("it|that|this|them|those|these|there");
const EXPLAINING: Cues = Cues("because|it's|it is|they're|they are|otherwise|that's");

/// What the user wrote in an event, if anything.
pub fn message<'a>(call: &Call<'a>) -> &'a str {
    let event = call.event;
    match event.kind.as_str() {
        _ if call.field("origin") == "machine" || !call.field("plan").is_empty() => "",
        "prompt" | "queued" if event.speaker == "user" => &event.text,
        "command" => event.text.split_once(' ').map_or("", |(_, arguments)| arguments),
        _ => call.field("said"),
    }
}

pub fn without_lead_in(mut sentence: &str) -> &str {
    while let Some(rest) =
        LEAD_IN.strip_start(sentence).filter(|rest| rest.starts_with([' ', ',', ':']) && rest.len() > 3)
    {
        sentence = rest.trim_start_matches([' ', ',', ':']);
    }
    sentence
}

/// Unless it begins with a name from the code.
pub fn capitalised(text: &str) -> String {
    let is_word =
        text.split(' ').next().is_some_and(|first| first.chars().all(|c| c.is_ascii_lowercase() || "',".contains(c)));
    if is_word && !text.is_empty() { text[..1].to_uppercase() + &text[1..] } else { text.into() }
}

/// What "it" may stand for: the sentence before, or else the last thing that the agent did.
fn antecedent(earlier: &[&str], before: &[Placed]) -> Option<String> {
    let said = earlier.iter().rfind(|sentence| !subject::of(sentence).is_empty()).map(|sentence| clip(sentence, 80));
    let done = |(_, call): &Placed| {
        [call.command(), call.field("path")]
            .into_iter()
            .find(|it| !it.is_empty())
            .map(|it| format!("`{}`", clip(it.lines().next().unwrap_or(it), 60)))
    };
    said.or_else(|| before.iter().rev().take(4).find_map(done))
}

/// The terms of what the agent promised to keep to in its reply. `None` if it promised nothing.
fn promised(after: &[Placed]) -> Option<Vec<String>> {
    let turn = after.iter().map(|(_, call)| call.event).take_while(|event| event.kind != "prompt");
    let replies = turn.filter(|event| event.kind == "reply" && event.speaker == "assistant").collect::<Vec<_>>();
    let said = replies
        .first()
        .into_iter()
        .chain(replies.last())
        .flat_map(|reply| markdown::read(&reply.text).into_iter().take(6));
    let promises: Vec<_> = said.filter(|it| matches!(agent_act(&it.text), (AgentAct::Promise, POSSIBLE..))).collect();
    (!promises.is_empty()).then(|| promises.iter().flat_map(|promise| subject::of(&promise.text)).collect())
}

/// The act, with the odds that it lasts raised by `prior`, and by the agent's having taken it so.
fn weighed(
    own: &str,
    prior: f32,
    promised: &LazyCell<Option<Vec<String>>, impl FnOnce() -> Option<Vec<String>>>,
) -> (UserAct, f32) {
    let ((act, probability), (lasting, lasts)) = (user_act(own), lasting_act(own));
    if lasts < FAINT || probability >= SURE && !matches!(act, UserAct::Other | UserAct::Correction) {
        return (act, probability);
    }
    let factor = prior
        * match &**promised {
            Some(terms) if subject::of(own).iter().any(|term| terms.contains(term)) => FOR_NAMING_PROMISE,
            Some(_) => FOR_BARE_PROMISE,
            None => 1.0,
        };
    let lasts = lasts * factor / (lasts * factor + 1.0 - lasts);
    if lasts >= SURE || lasts >= probability { (lasting, lasts) } else { (act, probability) }
}

/// What a sentence does. A new choice that is put as a change of plan also takes an old one back.
fn acts_of(own: &str, (act, probability): (UserAct, f32)) -> Vec<(UserAct, f32)> {
    let also_reverses = act != UserAct::Reversal
        && (prompt::changes_plan(own) || subject::only_gives_up(own))
        && !subject::of(own).is_empty();
    also_reverses.then_some((UserAct::Reversal, 1.0)).into_iter().chain([(act, probability)]).collect()
}

/// `before` is the session up to and including the event.
fn of_sentence(
    own: &[&str],
    position: usize,
    (act, probability): (UserAct, f32),
    (before, after): (&[Placed], &[Placed]),
) -> Option<Clue> {
    let sentence = without_lead_in(own[position]);
    let (at, call) = before.last().filter(|_| probability >= POSSIBLE && width(sentence) <= WIDTH)?;
    let kind = match act {
        UserAct::Rule => "rule",
        UserAct::Decision => "decision",
        UserAct::Correction => "correction",
        UserAct::Reversal => "reversal",
        _ => return None,
    };
    // An unsure reversal must not end anything.
    if act == UserAct::Reversal && probability < SURE {
        return None;
    }
    let mut text = capitalised(sentence);
    let named = subject::of(sentence).len();
    let leans = named == 0 || named <= 2 && POINTING.occur_in(sentence.split(',').next()?);
    if leans && act != UserAct::Reversal {
        text = format!("{text} (about: {})", antecedent(&own[..position], before)?);
    } else if let Some(reason) = own.get(position + 1).filter(|next| EXPLAINING.start(next) && width(next) <= 90) {
        text = format!("{text} {reason}");
    }
    let mut extras = subject::extras(if leans { &text } else { sentence });
    // "Option 2" and "go with B" mean nothing in another session.
    let has_label = Cues("option|a)|b)|c)").occur_in(sentence)
        || sentence.split([' ', ',', '.']).skip(1).any(|it| ["A", "B", "C"].contains(&it));
    let is_vague = act == UserAct::Decision && (leans || has_label || named < 2 && call.field("said").is_empty());
    extras.push(("unsure", flag(probability < SURE || is_vague || FOR_NOW.occur_in(sentence))));
    if act == UserAct::Reversal {
        let reply = after.iter().find(|(_, it)| it.event.kind == "reply").map(|(_, it)| clip(&it.event.text, 200));
        extras.push(("context", subject::of(&reply.unwrap_or_default()).join(" ")));
    }
    Some(clue(kind, "", text, *at, extras))
}

pub fn clues(session: &[Placed]) -> Vec<Clue> {
    let mut clues = Vec::new();
    for (position, &(at, call)) in session.iter().enumerate() {
        let (said, around) = (message(call), session.split_at(position + 1));
        let decision = |Choice { text, is_sure }: Choice| {
            let extras = subject::extras(&text).into_iter().chain([("unsure", flag(!is_sure))]);
            clue("decision", "", capitalised(&text), at, extras)
        };
        let mut answered: Vec<Clue> = choices::answered(call.field("answers")).map(decision).collect();
        answered.extend(choices::planned(call.field("plan")).map(decision));
        answered.iter_mut().for_each(|clue| clue.extras.push(("local".into(), flag(true))));
        clues.extend(answered);
        let own = typed::own_sentences(said);
        let picked = (!own.is_empty()).then(|| choices::picked(said, &session[..position])).flatten();
        let promised = LazyCell::new(|| promised(around.1));
        let prior = if call.field("said").is_empty() { 1.0 } else { FOR_REFUSAL };
        let stated = own.iter().map(|sentence| unquoted(sentence)).enumerate().flat_map(|(position, sentence)| {
            let acts = acts_of(&sentence, weighed(&sentence, prior, &promised));
            acts.into_iter().map(move |act| (position, act))
        });
        let stated = stated.filter_map(|(position, act)| of_sentence(&own, position, act, around));
        clues.extend(stated.filter(|clue| picked.is_none() || clue.kind == "rule"));
        clues.extend(picked.map(decision));
    }
    clues
}
