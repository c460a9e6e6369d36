//! Optional search by meaning: the embedding models, and the vectors they make.
//!
//! Only `daybook semantic enable` uses the network. Vectors are made by
//! `process`, never in a hook, and everything else works without them.

pub mod backfill;
#[cfg(feature = "embedder")]
mod embedder;
pub mod fetch;
mod models;
mod vector;

pub use embedder::Embedder;
#[cfg(feature = "embedder")]
pub use embedder::use_one_thread_per_text;
pub use models::EmbeddingModel;
pub use vector::{Vector, similarity};

pub fn check_built_in() -> anyhow::Result<()> {
    let hint = "hint: build it with `--features embedder`, or run `daybook semantic disable`";
    anyhow::ensure!(cfg!(feature = "embedder"), "this Daybook was built without the embedder\n{hint}");
    Ok(())
}

#[cfg(not(feature = "embedder"))]
mod embedder {
    use anyhow::{Context, Result};

    pub enum Embedder {}

    impl Embedder {
        pub fn load(_: &crate::base::home::Home, model: &super::EmbeddingModel) -> Result<Self> {
            let super::EmbeddingModel { name, most_tokens: _unused, .. } = model;
            super::check_built_in().and_then(|()| None.context(*name))
        }

        pub fn embed(&self, _: &str) -> Result<super::Vector> {
            match *self {}
        }
    }
}
