//! The models on offer, each pinned to one revision of its files.

use crate::base::home::Home;
use crate::settings::Settings;
use anyhow::{Context, Result};
use std::path::PathBuf;

/// The end of Unicode's Latin Extended-B.
const LAST_LATIN_LETTER: char = '\u{24f}';

pub struct ModelFile {
    pub name: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
}

pub struct EmbeddingModel {
    /// Its repository's name under `sentence-transformers`.
    pub name: &'static str,
    pub revision: &'static str,
    /// The weights come last.
    pub files: [ModelFile; 3],
    /// Below this cosine, it takes two texts to be unrelated.
    pub least_related: f32,
    /// The longest input that it was trained on.
    pub most_tokens: usize,
    pub is_multilingual: bool,
    /// Names its vectors in the store, and changes when they must be made again.
    pub vectors: &'static str,
}

const fn file(name: &'static str, bytes: u64, sha256: &'static str) -> ModelFile {
    ModelFile { name, bytes, sha256 }
}

impl EmbeddingModel {
    /// The first is the default.
    pub const ALL: &[EmbeddingModel] = &[
        EmbeddingModel {
            name: "all-MiniLM-L6-v2",
            revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
            files: [
                file("config.json", 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
                file("tokenizer.json", 466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
                file(
                    "model.safetensors",
                    90_868_376,
                    "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
                ),
            ],
            least_related: 0.22,
            most_tokens: 256,
            is_multilingual: false,
            vectors: "all-MiniLM-L6-v2",
        },
        EmbeddingModel {
            name: "paraphrase-multilingual-MiniLM-L12-v2",
            revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
            files: [
                file("config.json", 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"),
                file("tokenizer.json", 9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
                file(
                    "model.safetensors",
                    470_641_600,
                    "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
                ),
            ],
            least_related: 0.3,
            most_tokens: 128,
            is_multilingual: true,
            vectors: "paraphrase-multilingual-MiniLM-L12-v2/128",
        },
    ];

    /// By its name, or by a part that only its name has.
    pub fn named(name: &str) -> Result<&'static EmbeddingModel> {
        let part = name.trim().trim_start_matches("sentence-transformers/").to_lowercase();
        let found: Vec<&EmbeddingModel> =
            EmbeddingModel::ALL.iter().filter(|model| model.name.to_lowercase().contains(&part)).collect();
        let names = || EmbeddingModel::ALL.iter().map(|model| model.name).collect::<Vec<_>>().join(" or ");
        found
            .first()
            .copied()
            .filter(|_| found.len() == 1)
            .with_context(|| format!("{name:?} is no model on offer\nhint: use {}", names()))
    }

    /// `None` when semantic search is off.
    pub fn chosen(settings: &Settings) -> Result<Option<&'static EmbeddingModel>> {
        Some(settings.semantic.model.as_str()).filter(|name| !name.is_empty()).map(EmbeddingModel::named).transpose()
    }

    pub fn folder(&self, home: &Home) -> PathBuf {
        home.join("models").join(self.name)
    }

    /// To an English model, all texts in another script are close to each other.
    pub fn understands(&self, text: &str) -> bool {
        let letters = text.chars().filter(|c| c.is_alphabetic());
        let other_script = letters.clone().filter(|&c| c > LAST_LATIN_LETTER).count();
        self.is_multilingual || other_script * 3 <= letters.count()
    }
}

#[test]
fn the_english_model_is_not_asked_about_another_script() {
    let [english, multilingual] = EmbeddingModel::ALL else { panic!("two models are on offer") };
    for query in ["npm のテストを直した理由は？", "почему упала миграция"] {
        assert!(!english.understands(query) && multilingual.understands(query));
    }
    assert!(english.understands("why does the café page show 注文 twice?"));
}
