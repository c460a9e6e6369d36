//! Everything in a piece of work that could be its title, with how much its
//! origin speaks for it.

use super::compose;
use crate::markdown::{self, Place, Sentence};
use crate::piece::Piece;
use crate::turn::Turn;
use crate::wording::cues::{ADVISES, ANNOUNCES_INTENT, EXPLAINS, NAMES_CAUSE, POINTS_BACK, RULING};
use crate::wording::phrase;
use crate::{next_steps, prompt};
use daybook_language::{Cues, WONDERING, asserted, decides, width};

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// Written as a title: a commit subject, a pull request, the client's name for the session.
    Headline,
    Statement,
    /// What a reply named as the cause, or gave as its advice.
    Verdict,
    /// From the client's recap, which also retells earlier work.
    Recap,
    /// Put together from parts, and known to state an outcome.
    Composed,
    Request,
}

pub struct Candidate {
    pub text: String,
    pub origin: Origin,
    pub merit: f32,
    pub speaker: &'static str,
}

#[derive(Default)]
struct Candidates(Vec<Candidate>);

impl Candidates {
    fn add(&mut self, text: &str, origin: Origin, merit: f32, speaker: &'static str) {
        let (text, harm) = phrase::fit(&phrase::active(phrase::core(&phrase::plain(text))));
        if !text.is_empty() {
            self.0.push(Candidate { text, origin, merit: merit - harm, speaker });
        }
    }

    /// Someone chose these words as a title, so they stay as they are if they fit.
    fn add_headline(&mut self, text: &str, merit: f32, speaker: &'static str) {
        let text = phrase::without_commit_type(text);
        if (1..=phrase::WIDTH - 8).contains(&width(text)) && !text.ends_with([')', '.', '。']) {
            return self.0.push(Candidate { text: text.into(), origin: Origin::Headline, merit, speaker });
        }
        self.add(text, Origin::Headline, merit, speaker);
    }

    /// A sentence, and each statement within it.
    fn add_clauses(&mut self, sentence: &str, origin: Origin, merit: f32, speaker: &'static str) {
        let plain = phrase::plain(sentence);
        if ANNOUNCES_INTENT.start(phrase::without_opener(&plain)) {
            return;
        }
        if let Some((_, cause)) = NAMES_CAUSE.split(&plain) {
            let cause = cause.trim_start();
            self.add(cause.strip_prefix("that ").unwrap_or(cause), Origin::Verdict, merit + 1.0, speaker);
        }
        for (index, rest) in phrase::clause_starts(&plain).into_iter().enumerate() {
            let merit = merit - if index == 0 { 0.0 } else { 0.5 };
            self.add(rest, origin, merit, speaker);
            if phrase::first_clause(rest) != rest {
                self.add(phrase::first_clause(rest), origin, merit, speaker);
            }
        }
    }

    fn add_answer(&mut self, answer: &[Sentence], changed: bool, merit: f32) {
        const CONCLUDING: Cues = Cues(
            "summary|root cause|verdict|conclusion|what changed|what i did|result*|まとめ|結論|原因|요약|결론|总结|结论",
        );
        const ASIDE: Cues = Cues(
            "option*|skipped|not done|next*|follow*|note*|outside|alternativ*|ways|would you|i can|plan|選択肢|例えば|次の",
        );
        // The longer a list, the less any one entry speaks for the whole.
        let entries = answer.iter().filter(|sentence| sentence.place == Place::Item && sentence.opens_block).count();
        for (index, sentence) in answer.iter().enumerate().take(40).filter(|(_, sentence)| !sentence.is_question()) {
            let place = match sentence.place {
                Place::Paragraph => 0.5,
                // A sentence set wholly in bold is a finding, wherever it stands.
                Place::Item if sentence.bold == sentence.text && sentence.text.ends_with('.') => 0.5,
                Place::Item => -0.2 - 0.15 * entries.min(10) as f32,
                Place::Heading | Place::Quote => -1.0,
            };
            let section = f32::from(CONCLUDING.occur_in(&sentence.section)) * 0.5
                - f32::from(ASIDE.occur_in(&sentence.section)) * 2.5;
            let marked =
                f32::from(!sentence.bold.is_empty()) * 0.3 + f32::from(EXPLAINS.occur_in(&sentence.text)) * 0.4;
            let is_still_to_do = changed && next_steps::step_in(sentence).is_some();
            let merit = merit - 3.0 * f32::from(is_still_to_do);
            let merit = merit + place + section + marked + 2.0 / (1.0 + index as f32 / 3.0) - 1.0;
            self.add_clauses(&sentence.text, Origin::Statement, merit, "assistant");
            let opening = answer[..=index].iter().rfind(|earlier| earlier.opens_block).unwrap_or(sentence);
            if !changed && ADVISES.start(&opening.text) {
                let advice = ADVISES.strip_start(&sentence.text).and_then(|rest| rest.split_once([':', '：']));
                self.add_clauses(
                    advice.map_or(&sentence.text, |(_, advice)| advice),
                    Origin::Verdict,
                    merit + 2.5,
                    "assistant",
                );
            }
            if sentence.bold.len() > 20 {
                self.add(&sentence.bold, Origin::Statement, merit, "assistant");
            }
            let first_entry =
                answer.get(index + 1).filter(|next| sentence.introduces_list() && next.place == Place::Item);
            if let Some(text) = first_entry.and_then(|entry| compose::introduced(&sentence.text, &entry.text)) {
                self.add(&text, Origin::Composed, merit, "assistant");
            }
        }
    }

    /// A diagnosis also says what failed, where there is room.
    fn blame(&mut self, first: usize, command: &str) {
        for candidate in self.0[first..].iter_mut().filter(|candidate| !candidate.text.contains(command)) {
            let text = format!("{command} fails: {}", candidate.text.replacen(": ", " ", 1));
            match width(&text) <= phrase::WIDTH + 4 && !POINTS_BACK.start(&candidate.text) {
                true => candidate.text = text,
                false => candidate.merit -= 1.0,
            }
        }
    }

    fn add_prompt(&mut self, turn: &Turn, changed: bool, merit: f32) {
        let is_acknowledged = turn.calls.is_empty() && !turn.remarks.is_empty() && turn.answer.len() <= 2;
        for sentence in prompt::own_sentences(turn.prompt) {
            let asks = prompt::is_question(sentence);
            let rules = RULING.occur_in(&asserted(sentence))
                && !Cues("i never|i've never|i always|i've always").start(sentence);
            // In a longer turn, "go with the second" is about the work and no title for it.
            if (rules || is_acknowledged && decides(sentence)) && !asks && !changed {
                self.add(sentence, Origin::Headline, 4.0, "user");
            } else if changed {
                self.add(sentence, Origin::Request, merit, "user");
                if let Some((_, wish)) =
                    Cues(", i'd like to|, i want to|, please|, can you|, could you|, let's| so let's").split(sentence)
                {
                    self.add(wish, Origin::Request, merit, "user");
                }
            } else if is_acknowledged && !asks && !WONDERING.occur_in(sentence) {
                self.add(sentence, Origin::Statement, merit, "user");
            }
        }
    }

    fn add_turn(&mut self, turn: &Turn, changed: bool, merit: f32) {
        // Where something changed, the turn that changed it speaks for the piece.
        let answer_merit = merit - if changed && !turn.changes_something { 1.5 } else { 0.0 };
        let first = self.0.len();
        self.add_answer(&turn.answer, changed, answer_merit);
        if let Some(command) = prompt::failing_command(turn.prompt).filter(|_| !changed) {
            self.blame(first, &command);
        }
        for sentence in markdown::read(turn.recap).iter().filter(|sentence| !Cues("next|goal").start(&sentence.text)) {
            self.add_clauses(&sentence.text, Origin::Recap, answer_merit + 1.0, "assistant");
        }
        for report in turn.subagent_reports.iter().filter(|_| turn.answer.is_empty()) {
            markdown::read(report)
                .iter()
                .take(3)
                .for_each(|sentence| self.add_clauses(&sentence.text, Origin::Statement, -1.0, "subagent"));
        }
        // The more steps there were, the less the description of one speaks for them all.
        let other_steps = turn.calls.iter().filter(|call| call.changes_something()).skip(1).take(10).count();
        for call in turn.calls.iter().filter(|call| call.succeeded) {
            if call.script.changes_something() {
                self.add(call.field("description"), Origin::Request, merit - 0.1 * other_steps as f32, "assistant");
            }
            if let Some(title) = call.script.issue_title() {
                self.add_headline(&format!("Filed issue: {title}"), 5.0, "assistant");
            }
        }
        if !turn.is_slash_command {
            // When it took several turns to settle a request, the last reply tells only of the last step.
            self.add_prompt(turn, changed, merit + if turn.changes_something { -0.5 } else { 0.6 });
        }
        if let Some(title) = turn.pull_request {
            self.add_headline(title, 6.0, "assistant");
        }
        for text in [compose::request_fulfilled(turn), compose::checks_repaired(turn), compose::declined(turn)]
            .into_iter()
            .flatten()
        {
            self.add(&text, Origin::Composed, merit + 1.5, "assistant");
        }
        if let Some(text) = compose::recipe(turn) {
            self.0.push(Candidate { text, origin: Origin::Composed, merit: answer_merit + 2.0, speaker: "assistant" });
        }
        if let Some(text) = compose::question_settled(turn) {
            self.0.push(Candidate { text, origin: Origin::Composed, merit: answer_merit - 2.6, speaker: "assistant" });
        }
    }
}

pub fn gather(piece: &Piece) -> Vec<Candidate> {
    let mut candidates = Candidates::default();
    if let Some(subject) = piece.commit() {
        let is_our_commit = !piece.committed_elsewhere();
        candidates.add_headline(subject, if is_our_commit { 10.0 } else { 1.0 }, "assistant");
        if is_our_commit {
            return candidates.0;
        }
    }
    let plan_starts = piece.turns.iter().rposition(|turn| prompt::changes_plan(turn.prompt)).unwrap_or(0);
    let mut changed_before = false;
    for (index, turn) in piece.turns.iter().enumerate() {
        // Work that was overruled, and touch-ups after the main change, say less of the whole.
        let merit = if index < plan_starts {
            -3.0
        } else if changed_before {
            -1.0
        } else {
            0.0
        };
        candidates.add_turn(turn, piece.changes_something(), merit);
        changed_before |= turn.changes_something && index >= plan_starts && !turn.answer.is_empty();
        if piece.opens_session {
            // It names the task: an outcome if something was changed, and otherwise only the question.
            candidates.add_headline(turn.client_title, if piece.changes_something() { 1.0 } else { -1.0 }, "assistant");
        }
    }
    if let Some(text) = compose::documents_written(piece) {
        candidates.add(&text, Origin::Composed, 1.5, "tool");
    }
    candidates.0
}
