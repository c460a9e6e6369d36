//! Trains weights on lines of `model label sentence`, separated by tabs, from stdin; a title's traits follow it.
//! The same input gives the same bytes. The argument is the folder to write them to.

use daybook_language::linear::{BUCKETS, Features, STEP, softmax};
use daybook_language::speech::{self, AGENT_ACTS, USER_ACTS};
use daybook_language::titles;
use std::io::Result;

const SEED: u64 = 1;
/// Leaving features out at random keeps the model from leaning on a sentence's subject.
const DROPPED: f32 = 0.25;

struct Example {
    label: usize,
    features: Features,
}

fn train(mut examples: Vec<Example>, classes: usize, (epochs, first_rate): (usize, f32)) -> Vec<u8> {
    let (mut weights, mut random) = (vec![0.0_f32; BUCKETS * classes], fastrand::Rng::with_seed(SEED));
    for epoch in 0..epochs {
        let rate = first_rate * (1.0 - epoch as f32 / epochs as f32);
        random.shuffle(&mut examples);
        for Example { label, features } in &examples {
            let kept = features.iter().filter(|_| random.f32() >= DROPPED);
            let kept: Vec<(usize, f32)> = kept.map(|&(bucket, share)| (bucket, share / (1.0 - DROPPED))).collect();
            let score = |class| kept.iter().map(|(bucket, share)| weights[bucket * classes + class] * share).sum();
            let mut errors: Vec<f32> = (0..classes).map(score).collect();
            softmax(&mut errors);
            errors[*label] -= 1.0;
            for (bucket, share) in kept {
                let row = weights[bucket * classes..].iter_mut().zip(&errors);
                row.for_each(|(weight, error)| *weight -= rate * error * share);
            }
        }
    }
    weights.into_iter().map(|weight| ((weight / STEP).round() as i8).cast_unsigned()).collect()
}

fn main() -> Result<()> {
    let folder = std::env::args().nth(1).expect("give the folder for the weights");
    let lines = std::io::stdin().lines().collect::<Result<Vec<_>>>()?;
    let user = USER_ACTS.map(|act| format!("{act:?}").to_lowercase()).to_vec();
    let agent = AGENT_ACTS.map(|act| format!("{act:?}").to_lowercase()).to_vec();
    let title = titles::LABELS.map(String::from).to_vec();
    for (model, labels, schedule) in
        [("user", user, (30, 2.0)), ("agent", agent, (30, 2.0)), ("title", title, (12, 0.3))]
    {
        let example = |line: &String| {
            let (label, text) = line.strip_prefix(model)?.trim_start().split_once('\t')?;
            let features = match text.split_once('\t') {
                Some((title, traits)) => titles::features(title, &traits.split(' ').collect::<Vec<_>>()),
                None => speech::features(text),
            };
            Some(Example { label: labels.iter().position(|known| known == label)?, features })
        };
        let examples: Vec<Example> = lines.iter().filter_map(example).collect();
        if !examples.is_empty() {
            std::fs::write(format!("{folder}/{model}.weights"), train(examples, labels.len(), schedule))?;
        }
    }
    Ok(())
}
