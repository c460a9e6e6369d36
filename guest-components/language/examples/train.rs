//! Trains the weights of `speech` on lines of `speaker label sentence`, separated by tabs, from stdin.
//! The same input gives the same bytes. The argument is the folder to write them to.

use daybook_language::speech::{AGENT_ACTS, BUCKETS, STEP, USER_ACTS, features, softmax};
use std::io::Result;

const SEED: u64 = 1;
const EPOCHS: usize = 30;
const RATE: f32 = 2.0;
/// Leaving features out at random keeps the model from leaning on a sentence's subject.
const DROPPED: f32 = 0.25;

struct Example {
    label: usize,
    features: Vec<(usize, f32)>,
}

fn train(mut examples: Vec<Example>, classes: usize) -> Vec<u8> {
    let (mut weights, mut random) = (vec![0.0_f32; BUCKETS * classes], fastrand::Rng::with_seed(SEED));
    for epoch in 0..EPOCHS {
        let rate = RATE * (1.0 - epoch as f32 / EPOCHS as f32);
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
    for (speaker, labels) in [("user", user), ("agent", agent)] {
        let example = |line: &String| {
            let (label, sentence) = line.strip_prefix(speaker)?.trim_start().split_once('\t')?;
            Some(Example { label: labels.iter().position(|known| known == label)?, features: features(sentence) })
        };
        let weights = train(lines.iter().filter_map(example).collect(), labels.len());
        std::fs::write(format!("{folder}/{speaker}.weights"), weights)?;
    }
    Ok(())
}
