//! What the model is told of a candidate beside its words: how it bears on the work, and how it is built.

use super::sources::{Candidate, those};
use crate::call::Call;
use crate::piece::Piece;
use crate::wording::cues::{CHANGE_VERB, CHANGE_VERB_CJK, POINTS_BACK, STATES, VAGUE};
use crate::wording::phrase;
use crate::{distinct, prompt};
use daybook_language::{clip, has_cjk, terms, width};
use std::collections::BTreeSet;

/// The terms of a piece of work, by where they occur.
pub struct Topic {
    asked: BTreeSet<String>,
    in_files: BTreeSet<String>,
    /// In more than one sentence of the answer.
    repeated: BTreeSet<String>,
    traits: Vec<&'static str>,
}

/// The name for a count; the last is for any higher one too.
fn graded<const N: usize>(names: [&'static str; N], count: usize) -> &'static str {
    names[count.min(N - 1)]
}

impl Topic {
    pub fn of(piece: &Piece) -> Self {
        let (mut seen, said) = (BTreeSet::new(), piece.sentences().flat_map(|it| distinct(terms(&it.text))));
        let files = distinct(piece.calls().filter_map(Call::edited_file));
        let substance = piece.prompts().map(prompt::substance).max().unwrap_or(0);
        let length = piece.sentences().count().max(1).ilog2() as usize;
        let mut traits = vec![
            if piece.changes_something() { "change" } else { "finding" },
            graded(["brief", "brief", "medium", "lengthy"], length),
            graded(["no-file", "one-file", "few-files", "few-files", "many-files"], files.len()),
            graded(["bare-request", "short-request", "short-request", "full-request"], substance),
            graded(["said1", "said2", "said4", "said8", "said16"], length),
        ];
        traits.extend(those([
            ("no-call", piece.calls().next().is_none()),
            ("committed", piece.commit().is_some()),
            ("questioned", piece.prompts().any(prompt::is_question)),
        ]));
        Topic {
            asked: piece.prompts().flat_map(|text| terms(&clip(text, 600))).collect(),
            in_files: files.into_iter().flat_map(terms).collect(),
            repeated: said.filter(|term| !seen.insert(term.clone())).collect(),
            traits,
        }
    }

    pub fn traits_of(&self, candidate: &Candidate) -> Vec<&'static str> {
        let (text, words) = (candidate.text.as_str(), distinct(terms(&candidate.text)));
        let shared = |with: &BTreeSet<String>| words.iter().filter(|&term| with.contains(term)).count();
        let is_echo = candidate.speaker == "user";
        let counts = [
            graded(["terms0", "terms1", "terms2", "terms3", "terms4", "terms5", "terms5", "terms7"], words.len()),
            if is_echo { "is-asked" } else { graded(["asked0", "asked1", "asked2", "asked3"], shared(&self.asked)) },
            graded(["width0", "width10", "width20", "width30", "width40", "width50", "width60"], width(text) / 10),
            graded(["files0", "files1", "files2"], shared(&self.in_files)),
            graded(["repeated0", "repeated1", "repeated2", "repeated3"], shared(&self.repeated)),
        ];
        let form = those([
            ("points-back", POINTS_BACK.start(text)),
            ("vague", VAGUE.occur_in(text)),
            ("dangles", phrase::dangles(text)),
            ("change-verb", CHANGE_VERB.start(text) || CHANGE_VERB_CJK.occur_in(text)),
            ("states", STATES.occur_in(text)),
            ("has-signs", text.contains(['"', '{', '=', '|'])),
            ("has-colon", text.contains(": ")),
            ("labelled", text.split_once(": ").is_some_and(|(label, _)| label.split(' ').count() <= 2)),
            (
                "has-number",
                text.split(' ').any(|word| word.trim_start_matches('#').starts_with(|c: char| c.is_ascii_digit())),
            ),
            ("lower-case", text.starts_with(char::is_lowercase)),
            ("unspaced", has_cjk(text)),
        ]);
        [&self.traits[..], &candidate.traits, &counts, &form].concat()
    }
}
