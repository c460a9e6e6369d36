//! How well a text would serve as a title, by its words and by traits such as where it was found.

use crate::linear::{Features, bucket, probabilities};
use crate::speech;

/// The best is the one that a reader would pick among the good.
pub const LABELS: [&str; 3] = ["bad", "good", "best"];
/// From this probability on, a title is taken to stand alone.
pub const STANDS: f32 = 0.7;
/// Enough for what was written as a title, and for the one row of a session that changed code.
pub const MAY_STAND: f32 = 0.4;
const TRAIT_SHARE: f32 = 0.2;

static WEIGHTS: &[u8] = include_bytes!("../training/title.weights");

#[derive(Clone, Copy, Default)]
pub struct Merit {
    /// The probability that it is true of the work and makes sense alone.
    pub stands: f32,
    /// Decides among those that do.
    pub rank: f32,
}

/// The first two traits are the sort of work and how much was said. For each, all traits have a weight of their own too.
pub fn features(text: &str, traits: &[&str]) -> Features {
    let buckets =
        traits.iter().flat_map(|it| [bucket(7, &[it]), bucket(8, &[traits[0], it]), bucket(9, &[traits[1], it])]);
    buckets.map(|bucket| (bucket, TRAIT_SHARE)).chain(speech::features(text)).collect()
}

pub fn merit(text: &str, traits: &[&str]) -> Merit {
    let [_, good, best] = probabilities(WEIGHTS, features(text, traits));
    Merit { stands: good + best, rank: good + best * 1.5 }
}
