//! A turn is a request and everything done about it. A turn that makes several
//! commits is cut after each, because each is a piece of work of its own.

use crate::attempt::{self, Attempt};
use crate::call::Call;
use crate::markdown::{self, Sentence};
use crate::note::{self, Label, Note};
use crate::{checks, prompt};
use daybook_language::Cues;
use std::ops::Range;

#[derive(Default)]
pub struct Turn<'a> {
    /// Without those of its attempts.
    pub events: Vec<usize>,
    pub attempts: Vec<Attempt<'a>>,
    /// The answer said that tests pass, and no run bears that out.
    pub has_empty_claim: bool,
    /// Empty when the turn goes on from an earlier one.
    pub prompt: &'a str,
    pub is_slash_command: bool,
    /// A program wrote the prompt.
    pub is_automatic: bool,
    pub calls: Vec<Call<'a>>,
    /// What the assistant said along the way.
    pub remarks: Vec<&'a str>,
    /// Its answer, if the turn came to one.
    pub answer: Vec<Sentence>,
    /// The lines that the assistant closed its replies with.
    pub notes: Vec<Note>,
    pub subagent_reports: Vec<&'a str>,
    /// The client's name for the session and its recaps, made during this turn.
    pub client_title: &'a str,
    pub recap: &'a str,
    /// The subject of the plan that was made or handed over in it.
    pub plan: &'a str,
    /// Its answer takes the place of an earlier one.
    pub corrects: bool,
    pub interrupted: bool,
    pub changes_something: bool,
    pub commit: Option<&'a str>,
    pub pull_request: Option<&'a str>,
}

/// A remark this long before the last tool call is the answer itself.
const SUBSTANTIAL: usize = 400;

fn is_waiting(remark: &str) -> bool {
    remark.len() < SUBSTANTIAL && Cues("waiting for|i'll wait for").occur_in(remark)
}

impl<'a> Turn<'a> {
    fn read(all: &'a [Call<'a>], range: Range<usize>) -> Self {
        let attempts = attempt::find(all, range.clone());
        let events: Vec<usize> =
            range.clone().filter(|at| attempts.iter().all(|attempt| !attempt.events.contains(at))).collect();
        let mut turn = Turn { events: events.clone(), attempts, ..Turn::default() };
        let mut closing_remarks = 0;
        let own = || events.iter().map(|&at| &all[at]);
        for (&at, call @ Call { event, .. }) in events.iter().zip(own()) {
            turn.take_notes(all, at);
            turn.plan = call.plan_subject().unwrap_or(turn.plan);
            match (event.kind.as_str(), event.speaker.as_str()) {
                ("prompt" | "command", "user") if turn.prompt.is_empty() => {
                    turn.prompt = call.plan_subject().unwrap_or(&event.text);
                    turn.is_slash_command = event.kind == "command";
                    turn.is_automatic = call.field("origin") == "machine";
                }
                // What a Stop hook made it add does not take the place of its answer.
                ("reply", "assistant") if call.field("origin") == "hook" && !turn.remarks.is_empty() => {
                    closing_remarks = 1
                }
                ("reply", "assistant") => {
                    turn.remarks.push(&event.text);
                    closing_remarks += 1;
                    turn.interrupted = false;
                }
                ("reply", _) => turn.subagent_reports.push(&event.text),
                ("tool" | "shell", speaker) => {
                    turn.calls.push(call.clone());
                    if speaker == "assistant" {
                        closing_remarks = 0;
                    }
                }
                ("title", _) => turn.client_title = &event.text,
                ("recap", _) => turn.recap = &event.text,
                ("interrupt", _) => turn.interrupted = true,
                _ => {}
            }
        }
        let last = turn.remarks.last().filter(|last| closing_remarks > 0 && !turn.interrupted && !is_waiting(last));
        let substantial = turn.remarks.iter().rev().take(2).find(|remark| remark.len() > SUBSTANTIAL);
        let answer = last.filter(|last| last.len() > SUBSTANTIAL / 4).or(substantial).or(last);
        turn.answer = answer.map(|text| markdown::read(text)).unwrap_or_default();
        let bare_note = turn.noted(Label::Title).next().filter(|_| turn.answer.is_empty()).map(Sentence::of);
        turn.answer.extend(bare_note);
        let is_borne_out = || checks::end_passing(&all[..range.end]);
        turn.notes.retain_mut(|note| {
            let sentence = Sentence::of(&note.text);
            let is_empty_claim = note.label == Label::Title && checks::claims_passing(&sentence) && !is_borne_out();
            !is_empty_claim || checks::without_claim(sentence).map(|rest| note.text = rest.text).is_some()
        });
        if turn.answer.iter().any(checks::claims_passing) && !is_borne_out() {
            turn.has_empty_claim = true;
            let kept = |sentence| {
                if checks::claims_passing(&sentence) { checks::without_claim(sentence) } else { Some(sentence) }
            };
            turn.answer = std::mem::take(&mut turn.answer).into_iter().filter_map(kept).collect();
            turn.remarks.pop_if(|_| turn.answer.is_empty());
        }
        turn.changes_something = turn.calls.iter().any(Call::changes_something);
        turn.commit = own().rev().find_map(Call::new_commit);
        turn.pull_request = own().filter(|call| call.succeeded).find_map(|call| call.script.pull_request_title());
        turn
    }

    /// A title holds until the agent changes something more, or writes another.
    fn take_notes(&mut self, all: &[Call], at: usize) {
        let is_reply = all[at].event.kind == "reply" && all[at].event.speaker == "assistant";
        let new = if is_reply { note::of_reply(all, at) } else { Vec::new() };
        let is_retitled = new.iter().any(|note| note.label == Label::Title);
        if is_retitled || !self.notes.is_empty() && all[at].edited_file().is_some() && all[at].changes_something() {
            self.notes.retain(|note| note.label != Label::Title);
        }
        self.notes.extend(new);
    }

    pub fn noted(&self, label: Label) -> impl Iterator<Item = &str> {
        self.notes.iter().filter(move |note| note.label == label).map(|note| note.text.as_str())
    }

    /// All it was asked to do, and did, was to commit, push or open a pull request.
    pub fn only_ships(&self) -> bool {
        prompt::only_ships(self.prompt) && (self.calls.is_empty() || self.calls.iter().any(|call| call.script.ships()))
    }

    pub fn edits(&self) -> usize {
        self.calls.iter().filter(|call| call.changes_something()).count()
    }

    /// The agent did nothing but say a word in reply.
    pub fn is_acknowledged(&self) -> bool {
        self.calls.is_empty() && !self.remarks.is_empty() && self.answer.len() <= 2
    }

    /// It stopped short, or handed a choice back to the user.
    pub fn is_left_open(&self) -> bool {
        self.answer.is_empty() || self.interrupted || self.answer.iter().rev().take(2).any(Sentence::is_question)
    }
}

pub fn split<'a>(events: &'a [Call<'a>]) -> Vec<Turn<'a>> {
    let mut starts = vec![0];
    let mut asked = false;
    let mut after_commit = None;
    for (index, call @ Call { event, .. }) in events.iter().enumerate() {
        let is_request = matches!(event.kind.as_str(), "prompt" | "command");
        if is_request && event.speaker == "user" {
            // What the user ran just before asking belongs to the question.
            let lead_in = events[..index].iter().rev().take_while(|call| call.event.kind == "shell").count();
            if asked {
                starts.push(index - lead_in);
            }
            (asked, after_commit) = (true, None);
        } else if call.new_commit().is_some() {
            starts.extend(after_commit.replace(index + 1));
        }
    }
    let ends = starts.iter().skip(1).copied().chain([events.len()]);
    starts
        .iter()
        .zip(ends)
        .filter(|&(&start, end)| start < end)
        .map(|(&start, end)| Turn::read(events, start..end))
        .collect()
}
