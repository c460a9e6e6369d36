//! Turns text into a vector, in this process.

use super::EmbeddingModel;
use super::vector::{SCALE, Vector};
use crate::base::home::Home;
use anyhow::{Context, Error, Result};
use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::BertModel;
use tokenizers::{Tokenizer, TruncationParams};

/// Of one text. A model that reads fewer at once gets them in several windows.
const MOST_TOKENS: usize = 256;

pub struct Embedder {
    tokenizer: Tokenizer,
    network: BertModel,
    window: usize,
}

/// Texts this short go faster one to a thread than each shared among threads, which is candle's default.
///
/// # Safety
/// It changes the environment, so no other thread may be running yet.
pub unsafe fn use_one_thread_per_text() {
    for variable in ["CANDLE_NUM_THREADS", "RAYON_NUM_THREADS"] {
        // SAFETY: the caller's.
        unsafe { std::env::set_var(variable, "1") };
    }
}

/// glibc would hand each layer's tensors back to the system, which costs a third of the time.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` takes no pointers, and locks what it changes.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 16 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 64 << 20);
    }
}

/// Parts of about equal length and at most `most` tokens, each between the text's own start and end marks.
fn windows(tokens: &[u32], most: usize) -> Vec<Vec<u32>> {
    let [start, words @ .., end] = tokens else { return vec![tokens.into()] };
    if tokens.len() <= most {
        return vec![tokens.into()];
    }
    let length = words.len().div_ceil(words.len().div_ceil(most - 2));
    words.chunks(length).map(|part| [&[*start], part, &[*end]].concat()).collect()
}

impl Embedder {
    pub fn load(home: &Home, model: &EmbeddingModel) -> Result<Self> {
        keep_freed_memory();
        let [config, tokenizer, weights] = model.files.each_ref().map(|file| model.folder(home).join(file.name));
        let load = || {
            let config = serde_json::from_slice(&std::fs::read(config)?)?;
            let mut tokenizer = Tokenizer::from_file(tokenizer).map_err(Error::from_boxed)?;
            let truncation = TruncationParams { max_length: MOST_TOKENS, ..Default::default() };
            tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(Error::from_boxed)?;
            // SAFETY: the file is in the user's own data folder, where it is only ever replaced whole.
            let weights = unsafe { VarBuilder::from_mmaped_safetensors(&[weights], DType::F32, &Device::Cpu)? };
            anyhow::Ok(Embedder { tokenizer, network: BertModel::load(weights, &config)?, window: model.most_tokens })
        };
        load().map_err(|error| {
            anyhow::anyhow!("cannot load {}: {error}\nhint: run `daybook semantic enable`", model.name)
        })
    }

    /// The mean of its tokens' vectors, which is how these models were trained to be used.
    pub fn embed(&self, text: &str) -> Result<Vector> {
        let mut outputs = Vec::new();
        let encoding = self.tokenizer.encode(text, true).map_err(Error::from_boxed)?;
        for window in windows(encoding.get_ids(), self.window) {
            let tokens = Tensor::new(window, &Device::Cpu)?.unsqueeze(0)?;
            outputs.push(self.network.forward(&tokens, &tokens.zeros_like()?, None)?);
        }
        let mean: Vec<f32> = Tensor::cat(&outputs, 1)?.mean(1)?.squeeze(0)?.to_vec1()?;
        let length = mean.iter().map(|value| value * value).sum::<f32>().sqrt();
        let bytes: Vec<u8> =
            mean.iter().map(|value| ((value / length * SCALE).round() as i8).cast_unsigned()).collect();
        bytes.try_into().ok().context("the model's vectors have another size than expected")
    }
}

#[test]
fn no_model_is_fed_more_at_once_than_it_was_trained_on() {
    assert_eq!(EmbeddingModel::named("multilingual").unwrap().most_tokens, 128);
    for length in 2..=MOST_TOKENS as u32 {
        let tokens: Vec<u32> = (0..length).collect();
        let windows = windows(&tokens, 128);
        assert!(windows.iter().all(|it| it.len() <= 128 && it[0] == 0 && it[it.len() - 1] == length - 1));
        let words: Vec<u32> = windows.iter().flat_map(|it| it[1..it.len() - 1].to_vec()).collect();
        assert_eq!(words, tokens[1..tokens.len() - 1]);
    }
}
