//! Optional search by meaning: the embedding models, and the vectors they make.
//!
//! Only `daybook semantic enable` uses the network. Vectors are made by
//! `process`, never in a hook, and everything else works without them.

pub mod backfill;
mod embedder;
pub mod fetch;
mod models;

pub use embedder::{Embedder, Vector, similarity, use_one_thread_per_text};
pub use models::EmbeddingModel;
