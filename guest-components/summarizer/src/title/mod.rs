//! Finds a title that names a subject and an outcome, and makes sense alone.
//!
//! [`sources`] gathers everything in a piece of work that could serve,
//! [`phrase`] trims each to the shape of a title, and a model that was
//! trained on labelled candidates picks one by its words and its [`traits`].

mod compose;
mod sources;
mod traits;

use crate::call::Call;
use crate::ending::Ending;
use crate::note::Label;
use crate::piece::Piece;
use crate::turn::Turn;
use crate::wording::{cues, phrase};
use crate::{WORTH_INDEXING, distinct, prompt};
use daybook_language::titles::{MAY_STAND, Merit, STANDS, merit};
use daybook_language::{clip, terms, width};
use sources::Candidate;
use traits::Topic;

/// A title up to this wide has room for the name of its file.
const ROOMY: usize = 56;
/// As much of a title as the host keeps.
const WIDEST_NOTE: usize = 119;
const BEATS_PLACEHOLDER: f32 = 0.1;
/// One sentence seldom speaks for an answer of more than `BRIEF` of them.
const SPEAKS_FOR_LONG_ANSWER: f32 = 0.8;
const BRIEF: usize = 7;
/// An answer of this many terms says something, even if no sentence of it makes a title.
const LONG_ANSWER: usize = 60;
/// The importance of a dead end or a decision.
const NOTABLE: u8 = 50;

pub struct Title {
    pub text: String,
    pub speaker: &'static str,
    pub importance: u8,
    /// The probability that it stands alone.
    pub stands: f32,
}

impl Title {
    pub fn is_indexed(&self) -> bool {
        self.importance >= WORTH_INDEXING
    }
}

pub fn is_chatter(sentence: &str) -> bool {
    cues::ANNOUNCES_INTENT.start(phrase::without_opener(sentence)) || terms(phrase::without_opener(sentence)).is_empty()
}

pub fn explains(sentence: &str) -> bool {
    cues::EXPLAINS.occur_in(sentence)
}

/// A short title that names nothing in the code gains the file it was about.
fn anchored(text: String, piece: &Piece) -> String {
    let edited = piece.calls().filter(|call| call.changes_something()).filter_map(Call::edited_file);
    let [name] = distinct(edited.filter_map(|path| path.rsplit('/').next()))[..] else { return text };
    let names_code = text.contains(['/', '_', '('])
        || text.contains(name.split('.').next().unwrap_or(name))
        || text.split(' ').any(|word| word.contains('.'));
    if names_code || width(&text) + name.len() > ROOMY { text } else { format!("{text} ({name})") }
}

/// For training: each candidate's text and traits.
pub fn candidates(piece: &Piece) -> Vec<(String, Vec<&'static str>)> {
    let topic = Topic::of(piece);
    sources::gather(piece).into_iter().map(|it| (it.text.clone(), topic.traits_of(&it))).collect()
}

/// `None` for an exchange too slight to be an observation.
pub fn choose(piece: &Piece) -> Option<Title> {
    let notable = |text: String, speaker| {
        let text = phrase::fit(&text)?.0;
        Some(Title { text, speaker, importance: NOTABLE, stands: 1.0 })
    };
    let composed = match Ending::of(piece) {
        None => None,
        Some(Ending::Reverted) => {
            let tried = piece.without_last_turn();
            let tried = noted(&tried).or_else(|| best_of(&tried))?;
            Some(Title { importance: if tried.stands >= MAY_STAND { NOTABLE } else { tried.importance }, ..tried })
        }
        Some(Ending::Unresolved) => compose::unresolved(piece).and_then(|text| notable(text, "assistant")),
        Some(Ending::Decided) => compose::choice_made(piece).and_then(|text| notable(text, "user")),
    };
    let is_reverted = Ending::of(piece) == Some(Ending::Reverted);
    noted(piece).filter(|_| !is_reverted).or(composed).or_else(|| best_of(piece))
}

/// The agent's own title for the latest turn that did the work. "Pushed to main" does not take its place.
fn noted(piece: &Piece) -> Option<Title> {
    let weight = |turn: &Turn| (!turn.only_ships(), turn.changes_something);
    let notes = piece.turns.iter().filter_map(|turn| Some((weight(turn), turn.noted(Label::Title).next()?)));
    let ((is_of_work, _), note) = notes.max_by_key(|&(weight, _)| weight)?;
    if !is_of_work && piece.turns.len() > 1 {
        return None;
    }
    let note = note.trim_end_matches(['.', '。']);
    let shortened = (width(note) > WIDEST_NOTE).then(|| phrase::fit(note)).flatten();
    let text = shortened.map_or_else(|| clip(note, WIDEST_NOTE), |(text, _)| text);
    let importance = match () {
        _ if piece.is_errand() => WORTH_INDEXING / 2,
        _ if piece.changes_something() => 60 + effort(piece),
        _ => 40 + effort(piece),
    };
    Some(Title { text: text.replace('`', ""), speaker: "assistant", importance, stands: 1.0 })
}

fn effort(piece: &Piece) -> u8 {
    (piece.calls().count().min(40) / 2) as u8
}

/// The subject of a commit or a pull request, if one stands alone; else the best of all.
fn pick(piece: &Piece) -> Option<(Candidate, Merit)> {
    let topic = Topic::of(piece);
    let judged = |candidate: Candidate| {
        let merit = merit(&candidate.text, &topic.traits_of(&candidate));
        (candidate, merit)
    };
    let of_history = sources::of_history(piece).into_iter().map(judged).find(|(_, merit)| merit.stands >= MAY_STAND);
    of_history.or_else(|| {
        let mut all: Vec<_> = sources::gather(piece).into_iter().map(judged).collect();
        // A commit about something else may have swept the work up, so its own words come first.
        let is_own = |(candidate, merit): &(Candidate, Merit)| candidate.origin() != "commit" && merit.stands >= STANDS;
        if all.iter().any(is_own) {
            all.retain(is_own);
        }
        all.into_iter().reduce(|best, next| if next.1.rank > best.1.rank { next } else { best })
    })
}

/// For work that no sentence describes, so that search can list it.
fn placeholder(piece: &Piece, weak: Option<Candidate>) -> Option<Title> {
    let said = piece.sentences().map(|sentence| terms(&sentence.text).len()).sum::<usize>();
    let request = piece.prompts().find(|request| prompt::substance(request) >= 2 && !request.starts_with('/'));
    let request = request.filter(|_| piece.changes_something() || said >= LONG_ANSWER);
    let asked = request.map(|request| (prompt::gist(request, phrase::WIDTH), "user"));
    let edited =
        || piece.calls().find_map(Call::edited_file).map(|path| (format!("Edited {}", phrase::plain(path)), "tool"));
    let weak = weak.filter(|it| piece.changes_something() && it.speaker != "user" && terms(&it.text).len() >= 2);
    let (text, speaker) = asked.or(weak.map(|it| (anchored(it.text, piece), it.speaker))).or_else(edited)?;
    Some(Title { text: phrase::capitalised(&text), speaker, importance: WORTH_INDEXING / 2, stands: 0.0 })
}

fn best_of(piece: &Piece) -> Option<Title> {
    let (found, stands) = match pick(piece) {
        Some((found, merit)) if merit.stands >= BEATS_PLACEHOLDER => (found, merit.stands),
        weak => return placeholder(piece, weak.map(|(found, _)| found)),
    };
    let (changed, effort) = (piece.changes_something(), effort(piece));
    let is_choice = found.traits.contains(&"rules") || found.speaker == "user" && prompt::changes_plan(&found.text);
    let settles = is_choice || piece.turns.iter().any(|turn| turn.corrects);
    let importance = match found.origin() {
        _ if piece.is_errand() => WORTH_INDEXING / 2,
        "commit" if stands >= MAY_STAND => 60 + effort,
        _ if settles && stands >= MAY_STAND / 2.0 => 35 + effort,
        _ if stands < STANDS => WORTH_INDEXING / 2,
        _ if changed => 50 + effort,
        _ if piece.sentences().count() > BRIEF && stands < SPEAKS_FOR_LONG_ANSWER => WORTH_INDEXING / 2,
        _ => 35 + effort,
    };
    let text = if found.is_headline() { found.text } else { anchored(found.text, piece) };
    Some(Title { text: phrase::capitalised(&text), speaker: found.speaker, importance, stands })
}
