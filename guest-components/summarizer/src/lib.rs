//! The built-in summarizer: offline, deterministic and extractive.
//!
//! Events become [`turn`]s, turns are grouped into [`piece`]s of work and those into
//! [`task`]s, and each task gets the best [`title`] that the session itself offers. [`rank`] (TF-IDF
//! and TextRank) then picks the narrative and the facts.

mod attempt;
mod call;
mod checks;
mod choice;
mod ending;
mod fixes;
mod learn;
mod markdown;
mod next_steps;
mod note;
mod observation;
mod outcome;
mod piece;
mod prompt;
mod rank;
mod retraction;
mod script;
mod session;
mod task;
#[cfg(test)]
mod tests;
mod title;
mod turn;
mod typed;
mod wording;

use call::Call;
use daybook_guest::learner;
use daybook_guest::summarizer::{Event, Guest, Observation, Summary};

/// The host keeps anything less important out of the index.
const WORTH_INDEXING: u8 = 20;

pub struct Summarizer;
daybook_guest::export!(summarizer: Summarizer);
#[cfg(target_family = "wasm")]
learner::export!(Summarizer);

impl Guest for Summarizer {
    fn observe(events: Vec<Event>) -> Result<Vec<Observation>, String> {
        let calls: Vec<Call> = events.iter().map(Call::of).collect();
        let mut turns = turn::split(&calls);
        retraction::apply(&mut turns);
        let mut observations: Vec<Observation> =
            task::group(piece::group(&turns)).into_iter().filter_map(observation::describe).collect();
        observations.extend(turns.iter().flat_map(|turn| &turn.attempts).map(attempt::Attempt::describe));
        Ok(observations)
    }

    fn sum_up(observations: Vec<Observation>, events: Vec<Event>) -> Result<Summary, String> {
        let calls: Vec<Call> = events.iter().map(Call::of).collect();
        Ok(session::sum_up(&observations, &turn::split(&calls)))
    }
}

impl learner::Guest for Summarizer {
    fn clues(events: Vec<learner::Event>) -> Result<Vec<learner::Clue>, String> {
        let same =
            |learner::Event { kind, speaker, time_ms, text, fields }| Event { kind, speaker, time_ms, text, fields };
        let events: Vec<Event> = events.into_iter().map(same).collect();
        Ok(learn::clues(&events.iter().map(Call::of).collect::<Vec<_>>()))
    }
}

/// For training: each piece's events, and every candidate for its title with its traits.
pub fn title_candidates(events: &[Event], mut each: impl FnMut(Vec<usize>, Vec<(String, Vec<&'static str>)>)) {
    let calls: Vec<Call> = events.iter().map(Call::of).collect();
    for piece in piece::group(&turn::split(&calls)) {
        each(piece.turns.iter().flat_map(|turn| turn.events.clone()).collect(), title::candidates(&piece));
    }
}

/// The items in order, each once.
fn distinct<T: Ord + Clone>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = std::collections::BTreeSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}
