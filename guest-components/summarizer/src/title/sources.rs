//! Everything in a piece of work that could be its title, with the traits of where it was found.

use super::compose;
use crate::markdown::{self, Place, Sentence};
use crate::piece::Piece;
use crate::turn::Turn;
use crate::wording::cues::{ADVISES, ANNOUNCES_INTENT, INTERJECTION, NAMES_CAUSE, POINTS_BACK};
use crate::wording::phrase;
use crate::{next_steps, prompt, typed};
use daybook_language::{Cues, decides, width};

/// A reply says what it has to say in its first sentences.
const MOST_SENTENCES: usize = 14;
/// Of a long piece, its first turns and its last.
const MOST_TURNS: usize = 8;

/// A subject that is shorter, and ends with a word, was not cut for its length.
const LEAST_CUT: usize = 60;

type Traits = Vec<&'static str>;

pub struct Candidate {
    pub text: String,
    pub speaker: &'static str,
    /// The first is its origin.
    pub traits: Traits,
}

impl Candidate {
    pub fn origin(&self) -> &'static str {
        self.traits[0]
    }

    pub fn is_headline(&self) -> bool {
        self.traits.contains(&"headline")
    }
}

fn with(first: &[&'static str], more: &[&'static str]) -> Traits {
    [first, more].concat()
}

/// The names of those that hold.
pub fn those<const N: usize>(traits: [(&'static str, bool); N]) -> Traits {
    traits.into_iter().filter(|&(_, holds)| holds).map(|(name, _)| name).collect()
}

/// A question, a step still to take or a bare "Done!" says nothing of what was done.
fn tells(sentence: &Sentence) -> bool {
    let is_bare = INTERJECTION.strip_start(&phrase::plain(&sentence.text)) == Some("");
    !sentence.is_question() && next_steps::step_in(sentence).is_none() && !is_bare
}

fn traits_of(sentence: &Sentence, position: usize, entries: usize) -> Traits {
    let place = match sentence.place {
        Place::Paragraph => "paragraph",
        // The longer a list, the less any one entry speaks for the whole.
        Place::Item if entries > 3 => "entry-of-many",
        Place::Item => "entry",
        Place::Heading => "heading",
        Place::Quote => "quote",
    };
    let position = ["first", "second", "third", "early", "early", "early"].get(position).unwrap_or(&"late");
    let marks = those([
        ("has-bold", !sentence.bold.is_empty()),
        ("opens-block", sentence.opens_block),
        ("in-section", !sentence.section.is_empty()),
        ("introduces", sentence.introduces_list()),
    ]);
    with(&[place, position], &marks)
}

#[derive(Default)]
struct Candidates(Vec<Candidate>);

impl Candidates {
    fn push(&mut self, text: String, speaker: &'static str, traits: Traits) {
        if !text.is_empty() && !text.contains('…') && self.0.iter().all(|known| known.text != text) {
            self.0.push(Candidate { text, speaker, traits });
        }
    }

    fn add(&mut self, text: &str, speaker: &'static str, traits: Traits) {
        if let Some((text, cut)) = phrase::fit(&phrase::active(phrase::core(&phrase::plain(text)))) {
            self.push(text, speaker, with(&traits, &[cut]));
        }
    }

    /// Someone chose these words as a title, so they stay as they are if they fit.
    fn add_headline(&mut self, text: &str, origin: &'static str) {
        let text = phrase::without_commit_type(phrase::without_trailers(text));
        let text = phrase::without_request_number(text).trim_end_matches(['.', '。']);
        match width(text) <= phrase::WIDEST {
            true => self.push(text.into(), "assistant", vec![origin, "headline"]),
            false => self.add(text, "assistant", vec![origin, "headline"]),
        }
    }

    /// A sentence, and each statement within it.
    fn add_clauses(&mut self, sentence: &str, speaker: &'static str, traits: &[&'static str]) {
        let plain = phrase::plain(sentence);
        if ANNOUNCES_INTENT.start(phrase::without_opener(&plain)) {
            return;
        }
        if let Some((_, cause)) = NAMES_CAUSE.split(&plain) {
            let cause = cause.trim_start();
            self.add(cause.strip_prefix("that ").unwrap_or(cause), speaker, with(traits, &["cause"]));
        }
        for (index, rest) in phrase::clause_starts(&plain).into_iter().enumerate().take(4) {
            let traits = with(traits, &[if index == 0 { "from-start" } else { "from-within" }]);
            self.add(rest, speaker, traits.clone());
            self.add(phrase::first_clause(rest), speaker, with(&traits, &["one-clause"]));
        }
    }

    fn add_answer(&mut self, answer: &[Sentence], of_turn: &[&'static str]) {
        let entries = answer.iter().filter(|sentence| sentence.place == Place::Item && sentence.opens_block).count();
        let telling = answer.iter().enumerate().filter(|(_, sentence)| tells(sentence));
        for (position, (index, sentence)) in telling.take(MOST_SENTENCES).enumerate() {
            let traits = [&["reply"], of_turn, &traits_of(sentence, position, entries)].concat();
            if let Some((_, advice)) = ADVISES.strip_start(&sentence.text).and_then(|it| it.split_once([':', '：'])) {
                self.add_clauses(advice, "assistant", &with(&traits, &["advice"]));
            }
            self.add_clauses(&sentence.text, "assistant", &traits);
            if sentence.bold.len() > 20 {
                self.add(&sentence.bold, "assistant", with(&traits, &["bold"]));
            }
            let first_entry =
                answer.get(index + 1).filter(|next| sentence.introduces_list() && next.place == Place::Item);
            if let Some(text) = first_entry.and_then(|entry| compose::introduced(&sentence.text, &entry.text)) {
                self.add(&text, "assistant", with(&["introduced"], of_turn));
            }
        }
    }

    /// A diagnosis also says what failed, where there is room.
    fn blame(&mut self, first: usize, command: &str) {
        for candidate in self.0[first..].iter_mut().filter(|candidate| !candidate.text.contains(command)) {
            let text = format!("{command} fails: {}", candidate.text.replacen(": ", " ", 1));
            if width(&text) <= phrase::WIDEST && !POINTS_BACK.start(&candidate.text) {
                candidate.text = text;
                candidate.traits.push("blames");
            }
        }
    }

    fn add_prompt(&mut self, turn: &Turn, changed: bool, of_turn: &[&'static str]) {
        for (position, sentence) in typed::own_sentences(turn.prompt).into_iter().enumerate().take(4) {
            let (asks, rules) = (prompt::is_question(sentence), decides(sentence));
            let marks = those([
                ("asks", asks),
                ("rules", rules),
                ("acknowledged", turn.is_acknowledged()),
                ("opens", position == 0),
            ]);
            let traits = [&["request"], of_turn, &marks].concat();
            if changed || !asks && (rules || turn.is_acknowledged()) {
                self.add(sentence, "user", traits.clone());
            }
            let wishing = Cues(", i'd like to|, i want to|, please|, can you|, could you|, let's| so let's");
            if let Some((_, wish)) = wishing.split(sentence).filter(|_| changed) {
                self.add(wish, "user", with(&traits, &["wish"]));
            }
        }
    }

    fn add_turn(&mut self, turn: &Turn, changed: bool, of_turn: &[&'static str]) {
        let first = self.0.len();
        self.add_answer(&turn.answer, of_turn);
        if let Some(command) = prompt::failing_command(turn.prompt).filter(|_| !changed) {
            self.blame(first, &command);
        }
        for sentence in markdown::read(turn.recap).iter().filter(|sentence| !Cues("next|goal").start(&sentence.text)) {
            self.add_clauses(&sentence.text, "assistant", &with(&["recap"], of_turn));
        }
        for report in turn.subagent_reports.iter().filter(|_| turn.answer.is_empty()).take(2) {
            for sentence in markdown::read(report).iter().take(3) {
                self.add_clauses(&sentence.text, "subagent", &with(&["report"], of_turn));
            }
        }
        for call in turn.calls.iter().filter(|call| call.succeeded) {
            if call.script.changes_something() {
                self.add(call.field("description"), "assistant", with(&["description"], of_turn));
            }
            if let Some(title) = call.script.issue_title() {
                self.add_headline(&format!("Filed issue: {title}"), "issue");
            }
        }
        if !turn.is_slash_command {
            self.add_prompt(turn, changed, of_turn);
        }
        let composed = [
            ("fulfilled", compose::request_fulfilled(turn)),
            ("repaired", compose::checks_repaired(turn)),
            ("declined", compose::declined(turn)),
        ];
        for (origin, text) in composed {
            self.add(&text.unwrap_or_default(), "assistant", with(&[origin, "composed"], of_turn));
        }
        for (origin, text) in [("recipe", compose::recipe(turn)), ("settled", compose::question_settled(turn))] {
            self.push(text.unwrap_or_default(), "assistant", with(&[origin, "composed"], of_turn));
        }
    }
}

/// Some tools commit under the first characters of the prompt, which nobody chose as a title.
fn is_cut_prompt(subject: &str, piece: &Piece) -> bool {
    let subject = subject.trim().to_lowercase();
    let is_cut = |rest: &str| {
        rest.starts_with(char::is_alphanumeric) || width(&subject) > LEAST_CUT && rest.starts_with([' ', ','])
    };
    piece.prompts().any(|prompt| prompt.to_lowercase().strip_prefix(&subject).is_some_and(is_cut))
}

/// The subjects of its commits and its pull request.
pub fn of_history(piece: &Piece) -> Vec<Candidate> {
    let mut candidates = Candidates::default();
    piece
        .commit()
        .into_iter()
        .filter(|_| !piece.committed_elsewhere())
        .for_each(|it| candidates.add_headline(it, "commit"));
    piece.landed().filter(|subject| piece.is_about(subject)).for_each(|it| candidates.add_headline(it, "commit"));
    piece.turns.iter().filter_map(|turn| turn.pull_request).for_each(|it| candidates.add_headline(it, "commit"));
    candidates.0.retain(|candidate| !is_cut_prompt(&candidate.text, piece));
    candidates.0
}

pub fn gather(piece: &Piece) -> Vec<Candidate> {
    let (mut candidates, changed) = (Candidates(of_history(piece)), piece.changes_something());
    let landed = piece.landed().filter(|subject| !is_cut_prompt(subject, piece));
    landed.for_each(|subject| candidates.add_headline(subject, "commit"));
    for turn in &piece.turns {
        candidates.add_headline(turn.plan, "plan");
        candidates.add_headline(if piece.opens_session { turn.client_title } else { "" }, "session-name");
    }
    let plan_starts = piece.turns.iter().rposition(|turn| prompt::changes_plan(turn.prompt)).unwrap_or(0);
    let main = piece.turns.iter().enumerate().rev().max_by_key(|(_, turn)| turn.edits()).map(|(index, _)| index);
    for (index, turn) in piece.turns.iter().enumerate() {
        let of_turn = those([
            ("overruled", index < plan_starts),
            ("main-turn", changed && main == Some(index)),
            ("idle-turn", changed && !turn.changes_something),
            ("later-turn", index > 0),
        ]);
        if index < MOST_TURNS / 2 || index + MOST_TURNS / 2 >= piece.turns.len() || main == Some(index) {
            candidates.add_turn(turn, changed, &of_turn);
        }
    }
    candidates.add(&compose::documents_written(piece).unwrap_or_default(), "tool", vec!["document", "composed"]);
    candidates.0
}
