//! Finds the clues to lessons in one session: by counting commands, by listening to the user, and in the agent's notes.

mod choices;
mod commands;
mod form;
mod noted;
mod pitfalls;
mod run;
mod spoken;
mod subject;

use crate::call::Call;
use daybook_guest::learner::Clue;

/// A call, with its position in the batch.
type Placed<'a> = (usize, &'a Call<'a>);

fn clue<'a>(
    kind: &str,
    key: &str,
    text: String,
    at: usize,
    extras: impl IntoIterator<Item = (&'a str, String)>,
) -> Clue {
    let extras = extras.into_iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| (name.into(), value));
    Clue { kind: kind.into(), key: key.into(), text, event: at as u32, extras: extras.collect() }
}

fn flag(is_set: bool) -> String {
    if is_set { "true".into() } else { String::new() }
}

/// Without the turns that the user rewound: a prompt with an earlier one's parent takes the place of all since.
fn standing<'a>(all: &'a [Call<'a>]) -> Vec<Placed<'a>> {
    let mut kept: Vec<Placed> = Vec::new();
    for (at, call) in all.iter().enumerate() {
        let parent = call.field("parent");
        let sibling =
            (!parent.is_empty()).then(|| kept.iter().position(|(_, earlier)| earlier.field("parent") == parent));
        kept.truncate(sibling.flatten().unwrap_or(kept.len()));
        kept.push((at, call));
    }
    kept
}

pub fn clues(all: &[Call]) -> Vec<Clue> {
    let runs = run::all(all);
    let ways_round = pitfalls::find(&runs);
    let session = standing(all);
    let mut clues = spoken::clues(&session);
    clues.extend(noted::clues(all, &session));
    clues.extend(commands::clues(&runs, &ways_round));
    clues.extend(pitfalls::clues(&runs, &ways_round));
    clues
}
