//! Lessons that the agent noted itself, or that a model provider proposes.

use super::spoken::{self, FAINT, FOR_NOW};
use super::{Placed, clue, subject};
use crate::call::Call;
use crate::note::{self, Label, Note};
use crate::{retraction, turn, typed};
use daybook_guest::learner::Clue;
use daybook_language::speech::lasting_act;
use daybook_language::{unquoted, width};

/// How much of a rule the user's sentence has, if it says nothing against it.
fn share_borne_out(rule: &str, sentence: &str) -> Option<f32> {
    let (wanted, said) = (subject::stances(rule), subject::stances(sentence));
    let is_opposed = |(term, is_forbidden): &(String, bool)| said.contains(&(term.clone(), !is_forbidden));
    let (shared, others): (Vec<_>, Vec<_>) = wanted.iter().partition(|stance| said.contains(stance));
    let is_enough = shared.len() * 2 >= wanted.len().max(1) && shared.len() * 4 >= said.len();
    (is_enough && !others.into_iter().any(is_opposed)).then(|| shared.len() as f32 / wanted.len() as f32)
}

/// The rule in the user's own sentence, so that the agent can add nothing to it.
fn as_the_user_put_it(rule: &str, heard: &[Placed]) -> Option<Clue> {
    let messages = heard.iter().map(|&(at, call)| (at, typed::own_sentences(spoken::message(call))));
    let sentences = messages.flat_map(|(at, own)| own.into_iter().map(move |sentence| (at, sentence)));
    let may_last = |sentence: &str| {
        let is_wish = !sentence.ends_with(['?', '？']) && !FOR_NOW.occur_in(sentence);
        is_wish && width(sentence) <= spoken::WIDTH && lasting_act(&unquoted(sentence)).1 >= FAINT
    };
    let scored = sentences.filter_map(|(at, sentence)| Some((share_borne_out(rule, sentence)?, at, sentence)));
    let (_, at, sentence) = scored.filter(|(.., sentence)| may_last(sentence)).max_by(|a, b| a.0.total_cmp(&b.0))?;
    let sentence = spoken::without_lead_in(sentence);
    Some(clue("rule", "", spoken::capitalised(sentence), at, subject::extras(sentence)))
}

/// A file of the project that the text names, and that the session left in place.
fn file_named<'a>(text: &str, session: &[Placed<'a>]) -> Option<&'a str> {
    let words: Vec<&str> = text.split(|c: char| !c.is_ascii_alphanumeric() && !"/._-".contains(c)).collect();
    let is_named = |path: &&str| {
        words.iter().any(|word| word.contains('.') && std::path::Path::new(path).ends_with(word.trim_end_matches('.')))
    };
    let removals: Vec<&str> = session
        .iter()
        .filter(|(_, call)| call.script.find(&["rm", "git rm", "mv", "git mv"]).is_some())
        .map(|(_, call)| call.command())
        .collect();
    let may_be_gone = |path: &str| path.split('/').any(|name| removals.iter().any(|command| command.contains(name)));
    let opened = session.iter().filter(|(_, call)| call.succeeded).map(|(_, call)| call.field("path"));
    opened.filter(|path| !path.starts_with('/')).filter(is_named).find(|path| !may_be_gone(path))
}

fn as_the_agents(Note { label, text, at }: &Note, session: &[Placed]) -> Option<Clue> {
    let mut extras = subject::extras(text);
    extras.extend(file_named(text, session).map(|path| ("script", path.into())));
    let mut terms = subject::of(text);
    terms.sort();
    let kind = match label {
        Label::Pitfall => "pitfall",
        Label::Decision => "decision",
        Label::Rule => "rule",
        Label::Title | Label::Open => return None,
    };
    Some(clue(kind, &terms.join(" "), spoken::capitalised(text), *at, extras))
}

/// The host puts them on the last reply of the work that they are about.
fn proposed(&(at, call): &Placed) -> Vec<Note> {
    let of_line = |line: &str| {
        let (word, text) = line.split_once('\t')?;
        Some(Note { label: Label::from_word(word)?, text: text.into(), at })
    };
    call.field("proposed").lines().filter_map(of_line).collect()
}

/// `session` is what stands of `all`.
pub fn clues(all: &[Call], session: &[Placed]) -> Vec<Clue> {
    let between = |first: usize, last: usize| {
        &session[session.partition_point(|it| it.0 < first)..session.partition_point(|it| it.0 <= last)]
    };
    let has_notes =
        all.iter().any(|call| call.event.kind == "reply" && !note::closing_lines(&call.event.text).is_empty());
    let mut turns = if has_notes { turn::split(all) } else { Vec::new() };
    retraction::apply(&mut turns);
    let (mut clues, mut asked_at) = (Vec::new(), 0);
    for turn in &turns {
        asked_at = turn.events.first().copied().filter(|_| !turn.prompt.is_empty()).unwrap_or(asked_at);
        clues.extend(turn.notes.iter().map(|note| clue("note", "", note.text.clone(), note.at, [])));
        for note in turn.notes.iter().filter(|note| !between(note.at, note.at).is_empty()) {
            let users = (note.label == Label::Rule).then(|| as_the_user_put_it(&note.text, between(asked_at, note.at)));
            clues.extend(users.flatten().or_else(|| as_the_agents(note, between(0, note.at))));
        }
    }
    // A provider was not there, so a rule that only it knows of is nobody's.
    for note in session.iter().flat_map(proposed) {
        let before = between(0, note.at);
        clues.extend(if note.label == Label::Rule {
            as_the_user_put_it(&note.text, before)
        } else {
            as_the_agents(&note, before)
        });
    }
    clues
}
