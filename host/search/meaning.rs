//! Ranks passages by how close their vectors are to the query's.

use crate::base::home::Home;
use crate::semantic::{Embedder, EmbeddingModel, Vector, similarity};
use crate::store::{Shelf, Store};
use anyhow::Result;
use std::collections::HashMap;

/// One project's vectors, in the order of their passages.
#[derive(Default)]
struct Loaded {
    passages: Vec<i64>,
    vectors: Vec<Vector>,
    serial: i64,
}

/// The model and the vectors, which a server keeps between queries.
pub struct Meaning {
    pub model: &'static EmbeddingModel,
    embedder: Embedder,
    shelves: HashMap<i64, Loaded>,
}

/// How close each passage is to one query.
#[derive(Default)]
pub struct Closeness {
    /// By passage.
    all: Vec<(f32, i64)>,
    usual: f32,
    least_related: f32,
}

impl Meaning {
    pub fn load(home: &Home, model: &'static EmbeddingModel) -> Result<Self> {
        Ok(Meaning { model, embedder: Embedder::load(home, model)?, shelves: HashMap::new() })
    }

    pub fn compare(&mut self, store: &Store, shelves: &[Shelf], query: &str) -> Result<Closeness> {
        let wanted = self.embedder.embed(query)?;
        let mut all = Vec::new();
        for shelf in shelves {
            let Loaded { passages, vectors, serial } = self.shelves.entry(shelf.ids.start).or_default();
            // The vector of a passage that is gone does no harm: nothing is found under its id.
            *serial = store.index().read_vectors(shelf, *serial, |passage, bytes| {
                match (passages.binary_search(&passage), bytes.try_into()) {
                    (Ok(position), Ok(vector)) => vectors[position] = vector,
                    (Err(position), Ok(vector)) => {
                        passages.insert(position, passage);
                        vectors.insert(position, vector);
                    }
                    (_, Err(_)) => {}
                }
            })?;
            all.extend(vectors.iter().map(|vector| similarity(vector, &wanted)).zip(passages.iter().copied()));
        }
        let least_related = self.model.least_related;
        // With few passages, the mean says nothing of what an unrelated one scores.
        let usual = (all.iter().map(|(closeness, _)| closeness).sum::<f32>() / all.len().max(1) as f32)
            .min(least_related * 0.9);
        Ok(Closeness { all, usual, least_related })
    }
}

impl Closeness {
    /// The passages that are related at all.
    pub fn candidates(&self) -> Vec<(f32, i64)> {
        self.all.iter().copied().filter(|&(closeness, _)| closeness >= self.least_related).collect()
    }

    /// How much closer than usual a passage is; `None` if it has no vector.
    pub fn score(&self, passage: i64) -> Option<f32> {
        let position = self.all.binary_search_by_key(&passage, |&(_, id)| id).ok()?;
        Some((self.all[position].0 - self.usual).max(0.0))
    }
}
