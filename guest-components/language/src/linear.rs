//! A linear model over hashed features, with a byte for each weight. `training/train.sh` makes the weights.

pub const BUCKETS: usize = 1 << 16;
/// A weight is stored in steps of this size.
pub const STEP: f32 = 1.0 / 8.0;

/// Buckets, each with how much it counts.
pub type Features = Vec<(usize, f32)>;

/// `sort` keeps features of different kinds apart.
pub fn bucket(sort: u8, parts: &[&str]) -> usize {
    let bytes = parts.iter().flat_map(|part| part.bytes().chain([0]));
    let hash =
        bytes.fold(0x811c_9dc5 ^ u32::from(sort), |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    (hash ^ hash >> 15) as usize % BUCKETS
}

/// Scores as probabilities.
pub fn softmax(scores: &mut [f32]) {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - best).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}

/// Of each of `N` labels.
pub fn probabilities<const N: usize>(weights: &[u8], features: Features) -> [f32; N] {
    let mut scores = [0.0; N];
    for (bucket, share) in features {
        let row = &weights[bucket * N..][..N];
        scores.iter_mut().zip(row).for_each(|(score, weight)| *score += f32::from(weight.cast_signed()) * STEP * share);
    }
    softmax(&mut scores);
    scores
}
