//! What a sentence does: lays down a rule, declines, leaves something open, and so on.
//!
//! It goes by hashed words and runs of characters.

use crate::linear::{Features, bucket, probabilities};
use crate::{is_cjk, is_function_word};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UserAct {
    Other,
    Rule,
    Decision,
    /// Of the agent's way of working, without saying that it lasts.
    Correction,
    Reversal,
    Yes,
    No,
    Later,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AgentAct {
    Other,
    Open,
    Offer,
    Retraction,
    /// Takes note of what the user wants from now on.
    Promise,
}

pub const USER_ACTS: [UserAct; 8] = {
    use UserAct::*;
    [Other, Rule, Decision, Correction, Reversal, Yes, No, Later]
};
pub const AGENT_ACTS: [AgentAct; 5] = {
    use AgentAct::*;
    [Other, Open, Offer, Retraction, Promise]
};
/// From this probability on, an act is taken as meant.
pub const SURE: f32 = 0.85;

static USER_WEIGHTS: &[u8] = include_bytes!("../training/user.weights");
static AGENT_WEIGHTS: &[u8] = include_bytes!("../training/agent.weights");

/// In lower case. A name from the code is `@`, and each CJK character or mark of punctuation is a word.
fn words(sentence: &str) -> Vec<String> {
    let mut words = Vec::new();
    for (position, part) in sentence.to_lowercase().replace(['\'', '’', '*'], "").split('`').enumerate() {
        if position % 2 == 1 {
            words.push("@".into());
            continue;
        }
        for chunk in part.split_whitespace() {
            if chunk.is_ascii() && chunk.trim_end_matches(['.', ',', ':']).contains(['/', '_', '.', '=']) {
                words.push("@".into());
                continue;
            }
            let is_spelling = |c: &char| c.is_alphanumeric() && !is_cjk(*c);
            let letters: Vec<char> = chunk.chars().collect();
            words.extend(letters.chunk_by(|a, b| is_spelling(a) && is_spelling(b)).map(String::from_iter));
        }
    }
    // People end a sentence with a full stop or not, as they please.
    words.pop_if(|last| [".", "。", "!", "！"].contains(&last.as_str()));
    words.truncate(80);
    words
}

/// A long sentence weighs no more than a short one.
pub fn features(sentence: &str) -> Features {
    let owned = words(sentence);
    let words: Vec<&str> = ["^"].into_iter().chain(owned.iter().map(String::as_str)).chain(["$"]).collect();
    let mut found: Vec<usize> = (1..=3).flat_map(|length| words.windows(length).map(|run| bucket(0, run))).collect();
    for (position, word) in words.iter().enumerate() {
        found.extend(words.get(position + 2).map(|later| bucket(1, &[word, later])));
        found.extend((position <= 3).then(|| bucket(2, &[word])));
        // How a word begins and ends tells its stem and its mood in most languages.
        let borders: Vec<usize> = word.char_indices().map(|(at, _)| at).collect();
        if borders.len() > 4 {
            found.extend([bucket(3, &[&word[..borders[4]]]), bucket(4, &[&word[borders[borders.len() - 3]..]])]);
        }
    }
    // The small words alone show how a sentence is built, whatever it is about.
    let is_small =
        |word: &str| is_function_word(word) || word.chars().count() <= 2 || ["always", "never", "dont"].contains(&word);
    let mut frame: Vec<&str> =
        words.iter().map(|word| if is_small(word) && *word != "@" { word } else { "_" }).collect();
    frame.dedup();
    found.extend((2..=4).flat_map(|length| frame.windows(length).map(|run| bucket(6, run))));
    found.sort_unstable();
    found.dedup();
    let share = 1.0 / (found.len() as f32).sqrt();
    let length = ["0", "1", "2", "3", "4", "5", "6", "7"][words.len().ilog2() as usize];
    found.into_iter().map(|bucket| (bucket, share)).chain([(bucket(5, &[length]), 0.5)]).collect()
}

/// The likeliest act, and its probability.
fn judge<A: Copy, const N: usize>(acts: [A; N], weights: &[u8], sentence: &str) -> (A, f32) {
    let scores: [f32; N] = probabilities(weights, features(sentence));
    acts.into_iter().zip(scores).fold((acts[0], 0.0), |best, next| if next.1 > best.1 { next } else { best })
}

pub fn user_act(sentence: &str) -> (UserAct, f32) {
    judge(USER_ACTS, USER_WEIGHTS, sentence)
}

pub fn agent_act(sentence: &str) -> (AgentAct, f32) {
    judge(AGENT_ACTS, AGENT_WEIGHTS, sentence)
}

/// Whether it is rather a rule or a decision, and the probability that it is either.
pub fn lasting_act(sentence: &str) -> (UserAct, f32) {
    let [_, rule, decision, ..]: [f32; USER_ACTS.len()] = probabilities(USER_WEIGHTS, features(sentence));
    (if rule >= decision { UserAct::Rule } else { UserAct::Decision }, rule + decision)
}

/// The probability that it is a rule, a decision or a reversal.
pub fn settles(sentence: &str) -> f32 {
    let [_, rule, decision, _, reversal, ..]: [f32; USER_ACTS.len()] = probabilities(USER_WEIGHTS, features(sentence));
    rule + decision + reversal
}
