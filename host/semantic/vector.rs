//! What a model makes of a text, as it is stored.

const DIMENSIONS: usize = 384;
/// No component of these models' unit vectors comes near a half, so a signed byte holds it at this scale.
pub(super) const SCALE: f32 = 254.0;

/// A unit vector, one signed byte for each dimension.
pub type Vector = [u8; DIMENSIONS];

/// The cosine of the angle between them.
pub fn similarity(a: &Vector, b: &Vector) -> f32 {
    let products = a.iter().zip(b).map(|(&a, &b)| i32::from(a.cast_signed()) * i32::from(b.cast_signed()));
    products.sum::<i32>() as f32 / (SCALE * SCALE)
}
