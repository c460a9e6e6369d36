//! Fills in an observation for a piece of work.

use crate::call::Call;
use crate::ending::Ending;
use crate::markdown::{self, Place, Sentence};
use crate::note::Label;
use crate::piece::Piece;
use crate::task::Task;
use crate::{checks, choice, distinct, fixes, prompt, rank, title};
use daybook_guest::summarizer::Observation;
use daybook_language::{clip, terms};

const NARRATIVE_SENTENCES: usize = 3;
const FACTS: usize = 5;
const MOST_RANKED: usize = 160;
const SENTENCE_WIDTH: usize = 280;

pub fn describe(Task { piece, title }: Task) -> Option<Observation> {
    let (piece, title) = (&piece, title.filter(|title| !title.text.trim().is_empty())?);
    let (narrative, mut facts) = narrate(piece);
    let notes = piece.turns.iter().flat_map(|turn| turn.noted(Label::Title));
    let beyond_title = notes.filter(|note| terms(note) != terms(&title.text));
    facts.splice(..0, beyond_title.map(|note| clip(note, SENTENCE_WIDTH)));
    facts.extend(evidence(piece));
    let shell_edits = piece.calls().filter(|call| call.succeeded).flat_map(|call| call.script.changed_files());
    let read = piece.calls().filter(|call| call.action == "read" && call.succeeded).map(|call| call.field("path"));
    let request = piece.prompts().find(|prompt| prompt::substance(prompt) > 0).map(|prompt| prompt::gist(prompt, 160));
    let mut extras = Vec::new();
    let ending = Ending::of(piece);
    extras.extend(ending.map(|ending| ("ending".into(), ending.word().into())));
    if piece.changes_something() && ending.is_none() {
        extras.push(("changed".into(), "true".into()));
    }
    let commit = piece.commit().or(piece.landed().next());
    extras.extend(commit.map(|subject| ("commit".into(), subject.into())));
    if ending != Some(Ending::Reverted) {
        extras.extend(choice::extras(piece, &title.text, ending == Some(Ending::Decided)));
        for fixes::Fixed { error, fix } in fixes::find(&piece.calls().collect::<Vec<_>>()) {
            extras.extend([("fixes".into(), error), ("fix".into(), fix)]);
        }
    }
    let seen_changing = piece.calls().flat_map(|call| call.field("changed").lines()).take(40);
    Some(Observation {
        title: title.text,
        subtitle: request.map(|request| format!("Asked: {request}")).unwrap_or_default(),
        narrative,
        facts,
        files: distinct(
            piece.calls().filter_map(Call::edited_file).chain(shell_edits).chain(seen_changing).map(String::from),
        ),
        files_read: distinct(read.map(String::from)),
        speaker: title.speaker.into(),
        importance: title.importance,
        events: piece.turns.iter().flat_map(|turn| turn.events.clone()).map(|index| index as u32).collect(),
        extras,
    })
}

/// The narrative, from prose, and the facts, from whatever else ranks well.
fn narrate(piece: &Piece) -> (String, Vec<String>) {
    let mut said: Vec<Sentence> = piece.sentences().cloned().collect();
    if said.is_empty() {
        said = piece.turns.iter().flat_map(|turn| &turn.remarks).flat_map(|remark| markdown::read(remark)).collect();
    }
    said.retain(|sentence| {
        let states = sentence.place != Place::Heading && !sentence.is_question() && !sentence.introduces_list();
        states && terms(&sentence.text).len() >= 2 && !title::is_chatter(&sentence.text)
    });
    said.truncate(MOST_RANKED);
    let texts: Vec<&str> = said.iter().map(|sentence| sentence.text.as_str()).collect();
    let prior = |(index, sentence): (usize, &Sentence)| {
        let marks = [sentence.opens_block, !sentence.bold.is_empty(), title::explains(&sentence.text)];
        1.0 + 2.0 / (index + 1) as f32 + 0.5 * marks.iter().filter(|&&mark| mark).count() as f32
    };
    let priors: Vec<f32> = said.iter().enumerate().map(prior).collect();
    let (mut narrative, mut facts) = (Vec::new(), Vec::new());
    for index in rank::best(&texts, &priors, NARRATIVE_SENTENCES + FACTS) {
        let is_prose = said[index].place == Place::Paragraph && narrative.len() < NARRATIVE_SENTENCES;
        if is_prose { &mut narrative } else { &mut facts }.push(index);
    }
    if narrative.is_empty() && !facts.is_empty() {
        narrative.push(facts.remove(0));
    }
    facts.truncate(FACTS);
    let in_order = |mut chosen: Vec<usize>| {
        chosen.sort_unstable();
        chosen.into_iter().map(|index| clip(texts[index], SENTENCE_WIDTH)).collect::<Vec<_>>()
    };
    (in_order(narrative).join(" ").replace("。 ", "。"), in_order(facts))
}

/// What the tools showed, whatever the assistant said.
fn evidence(piece: &Piece) -> Vec<String> {
    let mut facts = Vec::new();
    if let Some(error) = piece.failure_that_went_away().and_then(|call| checks::error_line(&call.event.text)) {
        facts.push(format!("Error seen: {}", clip(error, 160)));
    }
    let last_check = piece.calls().rev().find(|call| call.script.is_check).filter(|_| piece.changes_something());
    if let Some(check) = last_check.filter(|check| check.failed || check.succeeded && !check.script.hides_status()) {
        let outcome = if !check.failed { "passed" } else { "failed" };
        facts
            .push(format!("Last check {outcome}: `{}`", clip(check.command().lines().next().unwrap_or_default(), 100)));
    }
    if piece.turns.last().is_some_and(|turn| turn.has_empty_claim) {
        facts.push("No test run bears out what the reply says of the tests.".into());
    }
    facts.extend(piece.commit().or(piece.landed().next()).map(|subject| format!("Commit: {subject}")));
    facts.extend(piece.turns.iter().find_map(|turn| turn.pull_request).map(|title| format!("Pull request: {title}")));
    facts
}
