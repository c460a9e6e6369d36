//! Judges a candidate: is it about this work, does it state an outcome, and can
//! it be understood alone?

use super::sources::{Candidate, Origin};
use crate::call::Call;
use crate::piece::Piece;
use crate::wording::cues::{
    CHANGE_VERB, CHANGE_VERB_CJK, INSIGHT, PASSING, POINTS_BACK, ROUTINE, STATES, TENTATIVE, VAGUE,
};
use crate::wording::phrase;
use crate::{distinct, prompt};
use daybook_language::{Cues, clip, has_cjk, is_hangul, is_hiragana, terms};
use std::collections::{BTreeMap, BTreeSet};

/// What a piece of work is about, as a weight for each term.
pub struct Topic {
    weights: BTreeMap<String, f32>,
    /// Terms that earlier turns used and this piece does not.
    bygone: BTreeSet<String>,
    /// The terms of the question, where the work was to answer one.
    asked: Vec<String>,
    changed: bool,
}

impl Topic {
    pub fn of(piece: &Piece) -> Self {
        let mut weights = BTreeMap::new();
        let mut weigh = |text: &str, weight: f32, most: f32| {
            for term in distinct(terms(text)) {
                let total: &mut f32 = weights.entry(term).or_default();
                *total = total.max((*total + weight).min(most));
            }
        };
        piece.sentences().for_each(|sentence| weigh(&sentence.text, 0.15, 0.6));
        let files = piece.calls().filter_map(Call::edited_file).filter_map(|path| path.rsplit('/').next());
        weigh(&files.collect::<Vec<_>>().join(" "), 0.3, 1.0);
        weigh(&piece.prompts().map(|text| prompt::gist(text, 400)).collect::<Vec<_>>().join(" "), 0.8, 1.5);
        // What was asked outright, and the error that was pasted, point to the answer.
        let questions =
            piece.prompts().flat_map(prompt::own_sentences).filter(|sentence| sentence.ends_with(['?', '？']));
        weigh(&questions.collect::<Vec<_>>().join(" "), 0.4, 1.8);
        weigh(&piece.prompts().map(|text| clip(text, 1500)).collect::<Vec<_>>().join(" "), 0.3, 0.8);
        let described = piece.calls().flat_map(|call| [call.field("description"), call.field("path")]).flat_map(terms);
        let own: BTreeSet<String> = described.chain(weights.keys().cloned()).collect();
        let has_recap = piece.turns.iter().any(|turn| !turn.recap.is_empty());
        let earlier =
            piece.earlier.iter().filter(|_| has_recap).flat_map(|turn| [turn.recap, turn.commit.unwrap_or_default()]);
        let bygone = earlier.flat_map(terms).filter(|term| !own.contains(term)).collect();
        let changed = piece.changes_something();
        let questions = piece
            .prompts()
            .flat_map(prompt::own_sentences)
            .filter(|sentence| !changed && prompt::is_question(sentence));
        Topic { weights, bygone, asked: questions.flat_map(terms).collect(), changed }
    }

    pub fn score(&self, candidate: &Candidate) -> f32 {
        let text = candidate.text.as_str();
        let words = distinct(terms(text));
        let relevance: f32 = words.iter().filter_map(|term| self.weights.get(term)).sum();
        let substance = match words.len() {
            0 | 1 => -6.0,
            2 => -2.5,
            3 => -0.7,
            4 => 0.0,
            _ => 0.4,
        };
        let base = candidate.merit + 2.0 * relevance.sqrt().min(2.2) + substance;
        if candidate.origin == Origin::Headline {
            return base;
        }
        let flaws = [
            (POINTS_BACK.start(text), 2.5),
            (VAGUE.occur_in(&without_inner_references(text)), 1.5),
            (ROUTINE.occur_in(text), 2.5),
            (TENTATIVE.occur_in(text), 1.2),
            (text.contains(['"', '{', '=']), 0.7),
            (PASSING.occur_in(text) || text.split(' ').any(is_local_label), 4.0),
            (phrase::dangles(text), 2.0),
            (candidate.origin == Origin::Recap && text.split([',', ';']).any(|part| self.is_bygone(part)), 3.0),
            (
                candidate.origin == Origin::Recap && text.split(' ').next().is_some_and(|verb| verb.ends_with("ing")),
                0.8,
            ),
        ];
        base + self.outcome(candidate) - flaws.iter().filter(|(found, _)| *found).map(|(_, cost)| cost).sum::<f32>()
    }

    pub fn is_taken_up_by(&self, candidate: &Candidate) -> bool {
        terms(&candidate.text).iter().any(|term| self.asked.contains(term))
    }

    fn is_bygone(&self, text: &str) -> bool {
        let words = terms(text);
        words.iter().filter(|&term| self.bygone.contains(term)).count() * 3 > words.len()
    }

    fn outcome(&self, candidate: &Candidate) -> f32 {
        let text = candidate.text.as_str();
        if candidate.origin == Origin::Composed {
            return 2.0;
        }
        // "Fixed by changing…" does not say what was fixed.
        let has_object = |rest: &str| !Cues(" by| from| with| in| as| via| up to").start(rest);
        let tells_change = CHANGE_VERB.strip_start(text).is_some_and(has_object)
            || CHANGE_VERB_CJK.occur_in(text)
            || text.contains(" → ");
        let states = candidate.origin == Origin::Verdict || candidate.origin != Origin::Request && is_statement(text);
        match (self.changed, tells_change, states) {
            (true, true, _) => 2.0,
            (true, _, true) if text.contains(" now ") || CHANGE_VERB.occur_in(text) => 1.2,
            (true, _, true) => 0.0,
            (false, _, true) => 0.5 + 0.7 * f32::from(INSIGHT.occur_in(text)),
            _ => -2.5,
        }
    }
}

/// Without the pronouns that the title itself explains: "A reports B, and C misses it", "a job that retries".
fn without_inner_references(text: &str) -> String {
    let text =
        text.strip_suffix(" it").filter(|_| phrase::first_clause(text) != text || text.contains(": ")).unwrap_or(text);
    let is_relative = |rest: &str| rest.split(' ').next().is_some_and(|verb| verb.ends_with('s'));
    match text.split_once(" that ").filter(|(_, rest)| is_relative(rest)) {
        Some((noun, clause)) => format!("{noun} {clause}"),
        None => text.into(),
    }
}

/// "Q5" means something only to those who were there.
fn is_local_label(word: &str) -> bool {
    word.strip_prefix('Q').is_some_and(|number| number.parse::<u8>().is_ok())
}

/// Has a verb, as far as that shows without a parser.
fn is_statement(text: &str) -> bool {
    if has_cjk(text) {
        let is_chinese = !text.chars().any(|c| is_hiragana(c) || is_hangul(c));
        return is_chinese || text.contains(['は', 'が', 'を', '는', '은', '가', '이', '를', '을']);
    }
    let words: Vec<&str> = text.split(' ').collect();
    let is_inflected = |word: &&str| {
        word.len() > 3
            && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
            && (word.ends_with("ed") || word.ends_with('s') && !word.ends_with("ss"))
    };
    STATES.occur_in(text) || words.len() > 3 && words[1..words.len() - 1].iter().take(4).any(is_inflected)
}
