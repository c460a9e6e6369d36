//! What a session left open: unfinished tasks, stated next steps, offers not taken up.

use crate::markdown::{self, Place, Sentence};
use crate::note::Label;
use crate::turn::Turn;
use crate::wording::phrase;
use crate::{distinct, outcome, prompt};
use daybook_language::speech::{AgentAct, UserAct, agent_act, user_act};
use daybook_language::{Cues, clip, terms};

const MOST_STEPS: usize = 4;
const WIDTH: usize = 140;
/// A step that was not repeated within this many turns has been overtaken.
const RECENT_TURNS: usize = 3;

/// The step follows the cue.
const ANNOUNCING: Cues = Cues(
    "next:|next step:|next steps:|next action:|next up:|next step is to|next step is|next step would be to|next action is|next is|\
     next, we should|next we should|next, we need to|next we need to|next, i'll|todo:|to do:|still to do:|left to do:|still open:|\
     remaining:|follow-up:|open:|still need to|still needs to be done:|next time,|next time we should|next session,|\
     次のステップは|次は|残りは|残タスクは|残作業は|残りの作業は|次回は|残タスク:|次にやること:|다음 단계는|다음 단계:|다음에는|다음으로|남은 작업은|남은 작업:|\
     下一步是|下一步：|下一步:|下一步|接下来|待办：",
);
/// The whole sentence is the step.
const PENDING: Cues = Cues(
    "still needs|still missing|not yet|haven't yet|remains to be|remain uncommitted|left for later|left to do|\
     未対応|未実装|残っています|予定です|예정입니다|아직|尚未|还需要|还没",
);
const OFFERING: Cues = Cues("want me to|do you want me to|would you like me to|shall i|should i");
const SECTION: Cues = Cues(
    "next step*|next|todo*|to do|remaining|follow-up*|still open|open items|left to do|次のステップ|残タスク|残りの作業|残作業|다음 단계|남은 작업|下一步|待办",
);
const PICKING_ONE: Cues = Cues("first|second|third|last|1|2|3|番目|つ目|번째|第");
const NOTHING_LEFT: Cues = Cues("nothing|none|no next|no further|no action");
const DEFERRING: Cues =
    Cues("tomorrow|next time|next session|later we|we still need to|still need to|todo:|明日|次回|내일|明天|下次");

fn means(sentence: &str, act: AgentAct) -> bool {
    let (found, probability) = agent_act(sentence);
    found == act && probability >= 0.5
}

/// The user's answer to the turn before begins with a "no".
fn declines(turn: &Turn) -> bool {
    let opening = prompt::own_sentences(turn.prompt).first().copied().unwrap_or_default();
    [opening, opening.split([',', '、', '，']).next().unwrap_or_default()]
        .into_iter()
        .any(|said| user_act(said).0 == UserAct::No)
}

pub fn step_in(sentence: &Sentence) -> Option<&str> {
    let text = sentence.text.as_str();
    if sentence.place == Place::Heading || sentence.introduces_list() {
        return None;
    }
    let announced = ANNOUNCING.split(text).map(|(_, step)| step);
    let heads_open_work =
        |section: &str| SECTION.start(section) || sentence.place == Place::Item && means(section, AgentAct::Open);
    let listed = sentence.opens_block && sentence.section.chars().count() < 40 && heads_open_work(&sentence.section);
    let offered = OFFERING.split(text).filter(|_| sentence.is_question()).map(|(_, offer)| offer);
    announced.or((listed || PENDING.occur_in(text) && !sentence.is_question()).then_some(text)).or(offered)
}

fn tidy(step: &str) -> Option<String> {
    let step = phrase::plain(step);
    let step = Cues(", if you want|, or leave|, or would|, or do you|, or pick|, or should")
        .split(&step)
        .map_or(step.as_str(), |(first, _)| first);
    let step = Cues("also|to|optionally").strip_start(step).unwrap_or(step).trim();
    let step = Cues("予定です|ことです|ステップです|です|입니다").strip_end(step).unwrap_or(step);
    let leans_on_context = Cues("that|this|it").occur_in(step) && terms(step).len() < 5;
    let has_subject =
        terms(step).len() >= 2 && prompt::substance(step) > 0 && !NOTHING_LEFT.start(step) && !leans_on_context;
    has_subject.then(|| phrase::capitalised(&clip(step, WIDTH)))
}

fn stated_in(turn: &Turn, is_declined: bool) -> Vec<String> {
    let stands = |sentence: &&Sentence| !(is_declined && sentence.is_question());
    let steps_of = |sentences: &[Sentence]| {
        sentences.iter().filter(stands).filter_map(step_in).filter_map(tidy).collect::<Vec<_>>()
    };
    let mut steps = steps_of(&markdown::read(if is_declined { "" } else { turn.recap }));
    if turn.noted(Label::Open).next().is_some() {
        steps.clear();
    } else if steps.is_empty() {
        steps = steps_of(&turn.answer);
    }
    let deferred = prompt::own_sentences(turn.prompt)
        .into_iter()
        .filter(|sentence| DEFERRING.occur_in(sentence) && !turn.changes_something);
    steps.extend(deferred.filter_map(tidy));
    steps
}

fn set_out_in(turn: &Turn) -> Vec<String> {
    let is_firm = |sentence: &&Sentence| !sentence.is_question() && !PENDING.occur_in(&sentence.text);
    turn.answer.iter().filter(|_| turn.changes_something).filter(is_firm).filter_map(step_in).filter_map(tidy).collect()
}

/// Entries of the client's task list that were never completed.
fn open_tasks(turns: &[Turn]) -> Vec<String> {
    let mut open: Vec<(&str, &str)> = Vec::new();
    for call in turns.iter().flat_map(|turn| &turn.calls).filter(|call| call.succeeded) {
        let entries = call.field("todos").lines().filter_map(|line| {
            let mut parts = line.splitn(3, '\t');
            Some((parts.next()?, parts.next()?, parts.next().unwrap_or_default()))
        });
        if call.action == "planned" && call.is_whole() {
            open.clear();
        }
        for (id, status, subject) in entries {
            if matches!(status, "completed" | "deleted") {
                open.retain(|&(open_id, _)| open_id != id);
            } else if !subject.is_empty() {
                open.push((id, subject));
            }
        }
    }
    open.into_iter().map(|(_, subject)| clip(subject, WIDTH)).collect()
}

fn is_mostly_in(step: &str, said: &[String]) -> bool {
    let wanted = terms(step);
    wanted.iter().filter(|term| said.contains(term)).count() * 2 >= wanted.len()
}

fn has_acted(turn: &Turn) -> bool {
    (turn.changes_something || turn.commit.is_some() || turn.pull_request.is_some()) && !outcome::is_unresolved(turn)
}

fn is_about(turn: &Turn, step: &str) -> bool {
    let said = turn.answer.iter().map(|sentence| sentence.text.as_str()).chain([turn.prompt]);
    let done: Vec<String> = said.chain(turn.noted(Label::Title)).flat_map(terms).collect();
    turn.only_ships() && Cues("commit|push|open").start(step) || is_mostly_in(step, &done)
}

fn agrees(turn: &Turn) -> bool {
    prompt::only_agrees(turn.prompt) && !PICKING_ONE.occur_in(turn.prompt)
}

fn takes_up(turn: &Turn, step: &str) -> bool {
    has_acted(turn) && (agrees(turn) || is_about(turn, step))
}

/// What the agent itself noted as open, newest first. Unlike a passing offer, it is not overtaken.
fn noted_open(turns: &[&Turn]) -> Vec<String> {
    let (mut open, mut just_noted): (Vec<&str>, Vec<&str>) = Default::default();
    for turn in turns {
        let repeated: Vec<String> = turn.noted(Label::Open).flat_map(terms).collect();
        let is_go_ahead = |step: &str| just_noted.contains(&step) && agrees(turn) && !turn.only_ships();
        let is_done = |step: &str| has_acted(turn) && (is_go_ahead(step) || is_about(turn, step));
        open.retain(|step| !is_mostly_in(step, &repeated) && !is_done(step));
        just_noted = turn.noted(Label::Open).collect();
        open.splice(..0, turn.noted(Label::Open));
        open.truncate(MOST_STEPS);
    }
    open.into_iter().map(|step| phrase::capitalised(&clip(step.trim_end_matches(['.', '。']), WIDTH))).collect()
}

pub fn find(turns: &[Turn]) -> Vec<String> {
    let worked: Vec<&Turn> = turns.iter().filter(|turn| !turn.is_slash_command || !turn.remarks.is_empty()).collect();
    let mut steps: Vec<String> = Vec::new();
    for (index, turn) in worked.iter().enumerate().rev().take(RECENT_TURNS) {
        // A later turn's steps overtake a passing offer, but not a list that was set out.
        let is_declined = worked.get(index + 1).is_some_and(|next| declines(next));
        let mut stated = if steps.is_empty() { stated_in(turn, is_declined) } else { set_out_in(turn) };
        let said_since: Vec<String> = steps.iter().flat_map(|step| terms(step)).collect();
        stated.retain(|step| {
            !is_mostly_in(step, &said_since) && !worked[index + 1..].iter().any(|later| takes_up(later, step))
        });
        steps.extend(stated);
    }
    let noted = noted_open(&worked);
    let noted_terms: Vec<String> = noted.iter().flat_map(|step| terms(step)).collect();
    steps.retain(|step| noted.is_empty() || !is_mostly_in(step, &noted_terms));
    steps.splice(..0, noted);
    if let Some(turn) = worked.last().filter(|turn| {
        (turn.answer.is_empty() || outcome::is_unresolved(turn))
            && !turn.is_slash_command
            && prompt::substance(turn.prompt) > 1
    }) {
        steps.insert(0, format!("Unfinished: {}", prompt::gist(turn.prompt, WIDTH)));
    }
    distinct(steps.into_iter().chain(open_tasks(turns))).into_iter().take(MOST_STEPS).collect()
}
