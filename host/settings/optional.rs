//! The settings of what is off until the user turns it on: the agent's notes, model providers and the beta channel.

use super::Within;
use crate::base::is_loopback;
use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String", rename_all = "lowercase")]
pub enum Provider {
    #[default]
    None,
    Claude,
    Anthropic,
    Gemini,
    OpenRouter,
    OpenAi,
}

impl Provider {
    pub fn is_on(self) -> bool {
        self != Provider::None
    }
}

impl TryFrom<String> for Provider {
    type Error = &'static str;

    fn try_from(word: String) -> Result<Self, Self::Error> {
        Ok(match word.trim().to_lowercase().as_str() {
            "" | "none" | "off" => Provider::None,
            "claude" => Provider::Claude,
            "anthropic" => Provider::Anthropic,
            "gemini" => Provider::Gemini,
            "openrouter" => Provider::OpenRouter,
            "openai" => Provider::OpenAi,
            _ => {
                return Err(
                    "expected none, claude, anthropic, gemini, openrouter or openai (which is also for Ollama and llama.cpp)",
                );
            }
        })
    }
}

/// What is empty takes the provider's default.
#[derive(Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct LlmSettings {
    pub provider: Provider,
    pub model: String,
    pub base_url: String,
    #[serde(serialize_with = "hidden")]
    pub api_key: String,
    pub language: String,
    pub daily_tokens: Within<1_000_000_000>,
    pub timeout_seconds: Within<3600>,
    pub context_tokens: ContextTokens,
}

/// How much the model reads and writes in one request. 0 leaves that to [`LlmSettings::context`].
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(try_from = "i64")]
pub struct ContextTokens(pub usize);

impl TryFrom<i64> for ContextTokens {
    type Error = &'static str;

    fn try_from(number: i64) -> Result<Self, Self::Error> {
        let valid = usize::try_from(number).ok().filter(|&number| number == 0 || number >= 2048);
        valid.map(ContextTokens).ok_or("expected 0, or a number from 2048 up")
    }
}

impl LlmSettings {
    /// Ollama's default. It cuts a longer request without a word, and takes no other size through this API.
    const LOCAL_CONTEXT: usize = 4096;
    const OLLAMA_PORT: u16 = 11434;

    /// The tokens that a request and its answer must fit in. `None` for a hosted model, which has room for any.
    pub fn context(&self) -> Option<usize> {
        let is_local = |url: Url| is_loopback(&url) || url.port() == Some(Self::OLLAMA_PORT);
        match self.context_tokens.0 {
            0 if self.provider == Provider::OpenAi && Url::parse(self.base_url.trim()).is_ok_and(is_local) => {
                Some(Self::LOCAL_CONTEXT)
            }
            0 => None,
            tokens => Some(tokens),
        }
    }
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct NoteSettings {
    pub by_agent: bool,
}

/// Whatever shows settings shows only whether there is a key.
fn hidden<S: serde::Serializer>(key: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(if key.is_empty() { "" } else { "(set)" })
}

impl Default for LlmSettings {
    fn default() -> Self {
        let [model, base_url, api_key, language] = Default::default();
        Self {
            provider: Provider::None,
            model,
            base_url,
            api_key,
            language,
            daily_tokens: Within(200_000),
            timeout_seconds: Within(120),
            context_tokens: ContextTokens::default(),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String", rename_all = "lowercase")]
pub enum Channel {
    #[default]
    Stable,
    Beta,
}

impl TryFrom<String> for Channel {
    type Error = &'static str;

    fn try_from(word: String) -> Result<Self, Self::Error> {
        match word.trim().to_lowercase().as_str() {
            "stable" => Ok(Channel::Stable),
            "beta" => Ok(Channel::Beta),
            _ => Err("expected \"stable\" or \"beta\""),
        }
    }
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct EndlessSettings {
    pub enabled: bool,
}
