//! Finds a title that names a subject and an outcome, and makes sense alone.
//!
//! [`sources`] gathers everything in a piece of work that could serve,
//! [`phrase`] trims each to the shape of a title, and [`score`] picks one.

mod compose;
mod score;
mod sources;

use crate::call::Call;
use crate::ending::Ending;
use crate::piece::Piece;
use crate::wording::{cues, phrase};
use crate::{distinct, prompt};
use daybook_language::{clip, terms, width};
use sources::Origin;

/// The host keeps anything less important out of the index.
pub const WORTH_INDEXING: u8 = 20;
/// Below this score, no candidate says enough to stand alone.
const CONVINCING: f32 = 4.0;
/// A change must have a title, but below this its request says more than any candidate.
const USABLE: f32 = 2.5;
/// An answer of this many terms says something, even if no sentence of it makes a title.
const LONG_ANSWER: usize = 60;

/// The importance of a dead end or a decision.
const NOTABLE: u8 = 50;

pub struct Title {
    pub text: String,
    pub speaker: &'static str,
    pub importance: u8,
}

pub fn is_chatter(sentence: &str) -> bool {
    cues::ANNOUNCES_INTENT.start(phrase::without_opener(sentence)) || terms(phrase::without_opener(sentence)).is_empty()
}

pub fn explains(sentence: &str) -> bool {
    cues::EXPLAINS.occur_in(sentence)
}

/// A short title that names nothing in the code gains the file it was about.
fn anchored(text: String, piece: &Piece) -> String {
    if let Some(fuller) = compose::with_parts(&text, piece) {
        return fuller;
    }
    let edited = piece.calls().filter(|call| call.changes_something()).filter_map(Call::edited_file);
    let [name] = distinct(edited.filter_map(|path| path.rsplit('/').next()))[..] else { return text };
    let names_code = text.contains(['/', '_', '('])
        || text.contains(name.split('.').next().unwrap_or(name))
        || text.split(' ').any(|word| word.contains('.'));
    if names_code || width(&text) + name.len() > phrase::WIDTH - 12 { text } else { format!("{text} ({name})") }
}

/// `None` for an exchange too slight to be an observation.
pub fn choose(piece: &Piece) -> Option<Title> {
    let notable = |text: &str, speaker| Title { text: phrase::fit(text).0, speaker, importance: NOTABLE };
    match Ending::of(piece) {
        None => best_of(piece),
        Some(Ending::Reverted) => best_of(&piece.without_last_turn()).map(|tried| notable(&tried.text, tried.speaker)),
        Some(Ending::Unresolved) => Some(notable(&compose::unresolved(piece), "assistant")),
        Some(Ending::Decided) => {
            compose::choice_made(piece).map(|text| notable(&text, "user")).or_else(|| best_of(piece))
        }
    }
}

fn best_of(piece: &Piece) -> Option<Title> {
    let topic = score::Topic::of(piece);
    let scored = sources::gather(piece).into_iter().map(|candidate| (topic.score(&candidate), candidate));
    // Whether it takes up the question decides among candidates, but not whether there is a title at all.
    let rank =
        |(score, candidate): &(f32, sources::Candidate)| score + 1.2 * f32::from(topic.is_taken_up_by(candidate));
    let best = scored.reduce(|best, next| if rank(&next) > rank(&best) { next } else { best });
    let changed = piece.changes_something();
    let edited = piece.calls().find_map(Call::edited_file);
    let request = piece.prompts().find(|request| {
        prompt::substance(request) >= 2 && !request.starts_with('/') && !cues::POINTS_BACK.start(request)
    });
    // With no request to fall back on, a terse report still says more than the file's name.
    let is_terse = request.is_none() && piece.sentences().count() <= 2;
    let least = if !changed {
        CONVINCING - 0.5
    } else if is_terse {
        USABLE - 1.0
    } else {
        USABLE
    };
    let (score, text, speaker) = match best.filter(|&(score, _)| score >= least) {
        Some((score, found)) if found.origin == Origin::Headline => (score, found.text, found.speaker),
        Some((score, found)) => (score, anchored(found.text, piece), found.speaker),
        None => {
            let request =
                request.map(|request| phrase::fit(phrase::core(&phrase::plain(&prompt::gist(request, 200)))).0);
            let said = piece.sentences().map(|sentence| terms(&sentence.text).len()).sum::<usize>();
            match (request, edited) {
                (Some(request), _) if changed || said >= LONG_ANSWER => (0.0, anchored(request, piece), "user"),
                (_, Some(path)) => {
                    let bare = || clip(&format!("Edited {}", phrase::plain(path)), phrase::WIDTH);
                    (0.0, compose::sections_edited(piece).unwrap_or_else(bare), "tool")
                }
                _ => return None,
            }
        }
    };
    let effort = (piece.calls().count().min(40) / 2) as u8;
    let importance = match (score >= CONVINCING, changed) {
        (true, true) => {
            if piece.commit().is_some() {
                60 + effort
            } else {
                50 + effort
            }
        }
        (true, false) => 35 + effort,
        (false, true) => WORTH_INDEXING,
        (false, false) => WORTH_INDEXING / 2,
    };
    Some(Title { text: phrase::capitalised(&text), speaker, importance })
}
