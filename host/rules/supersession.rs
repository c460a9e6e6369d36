//! Which earlier choices a new one takes the place of. The summarizer gives the words to go by.

use crate::domain::ids::RecordId;
use crate::domain::memory::{Details, Extra};

/// A reversal that names nothing is about one of the last few choices.
const RECENT_CHOICES: usize = 5;

pub fn may_supersede(new: &Details) -> bool {
    new.has(Extra::Replaces) || new.has(Extra::Revises)
}

fn words_shared(choice: &Details, words: &str) -> usize {
    let chosen: Vec<&str> = choice.extra(Extra::Chooses).flat_map(str::split_whitespace).collect();
    words.split_whitespace().filter(|word| chosen.contains(word)).count()
}

/// `standing` are the earlier choices, newest first, and `just_before` is the session's previous observation.
pub fn superseded(new: &Details, standing: &[(RecordId, Details)], just_before: Option<RecordId>) -> Vec<RecordId> {
    let with_all = |words: &str| {
        standing.iter().find(|(_, choice)| words_shared(choice, words) == words.split_whitespace().count().max(1))
    };
    let named: Vec<RecordId> = new.extra(Extra::Replaces).filter_map(with_all).map(|&(id, _)| id).collect();
    let Some(words) = new.extra(Extra::Revises).next().filter(|_| named.is_empty()) else { return named };
    let related = standing.iter().take(RECENT_CHOICES).filter(|(_, choice)| words_shared(choice, words) > 0);
    let closest = related.rev().max_by_key(|(_, choice)| words_shared(choice, words));
    let previous = standing.first().filter(|&&(id, _)| Some(id) == just_before);
    closest.or(previous).map(|&(id, _)| id).into_iter().collect()
}

#[test]
fn a_choice_ends_only_the_one_that_it_names_or_follows() {
    let with =
        |key: Extra, words: &str| Details { extras: vec![(key.word().into(), words.into())], ..Details::default() };
    let standing =
        [(RecordId(2), with(Extra::Chooses, "tab indent")), (RecordId(1), with(Extra::Chooses, "redi queue"))];
    assert_eq!(superseded(&with(Extra::Replaces, "redi"), &standing, None), [RecordId(1)]);
    assert_eq!(superseded(&with(Extra::Replaces, "redi cach"), &standing, None), []);
    assert_eq!(superseded(&with(Extra::Revises, "space"), &standing, Some(RecordId(2))), [RecordId(2)]);
    assert_eq!(superseded(&with(Extra::Revises, "space"), &standing, None), []);
}
