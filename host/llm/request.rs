//! What each of the providers that are reached over HTTP is sent.

use super::{Allowance, Answer, Failure, Question, Thinking, reply};
use crate::base::is_loopback;
use crate::net::{Net, Request};
use crate::settings::{LlmSettings, Provider};
use serde_json::json;
use std::time::Duration;
use url::Url;

/// Its address, its model and the variable that holds its key.
/// Where the text goes. The Claude client has its own variable for that.
pub fn destination(llm: &LlmSettings) -> Option<Url> {
    let (chosen, usual) = match llm.provider {
        Provider::Claude => (std::env::var("ANTHROPIC_BASE_URL").unwrap_or_default(), defaults(Provider::Anthropic).0),
        provider => (llm.base_url.clone(), defaults(provider).0),
    };
    Url::parse(Some(chosen.trim()).filter(|url| !url.is_empty()).unwrap_or(usual)).ok()
}

fn defaults(provider: Provider) -> (&'static str, &'static str, &'static str) {
    match provider {
        Provider::Anthropic => ("https://api.anthropic.com", "claude-haiku-4-5", "ANTHROPIC_API_KEY"),
        Provider::Gemini => ("https://generativelanguage.googleapis.com", "gemini-flash-latest", "GEMINI_API_KEY"),
        Provider::OpenRouter => ("https://openrouter.ai/api/v1", "anthropic/claude-haiku-4.5", "OPENROUTER_API_KEY"),
        _ => ("https://api.openai.com/v1", "gpt-4.1-mini", "OPENAI_API_KEY"),
    }
}

/// The key, with the name of the setting or variable that it is from.
fn named_key(llm: &LlmSettings) -> Option<(&'static str, String)> {
    let variables = ["DAYBOOK_LLM_API_KEY", defaults(llm.provider).2];
    let from_environment = variables.into_iter().filter_map(|name| Some((name, std::env::var(name).ok()?)));
    let keys = [("llm.api_key", llm.api_key.clone())].into_iter().chain(from_environment);
    keys.map(|(name, key)| (name, key.trim().to_owned())).find(|(_, key)| !key.is_empty())
}

pub fn key(llm: &LlmSettings) -> Option<String> {
    named_key(llm).map(|(_, key)| key)
}

/// Which key goes to which host.
pub struct KeyRoute {
    pub description: String,
    /// It leaves this machine, for another host than the provider's own.
    pub deserves_warning: bool,
}

/// `None` if nothing would be sent over HTTP.
pub fn key_route(llm: &LlmSettings) -> Option<KeyRoute> {
    let (usual, _, variable) = defaults(llm.provider);
    let chosen = Some(llm.base_url.trim()).filter(|url| !url.is_empty());
    if llm.provider == Provider::Claude || chosen.is_none() && !llm.provider.is_on() {
        return None;
    }
    let url = Url::parse(chosen.unwrap_or(usual)).ok()?;
    let (host, is_local) = (url.origin().ascii_serialization(), is_loopback(&url));
    let key = match named_key(llm) {
        Some((name, _)) => format!("the key in {name}"),
        None if llm.provider.is_on() => format!("any key in llm.api_key, DAYBOOK_LLM_API_KEY or {variable}"),
        None => "the provider's key".into(),
    };
    let description = if url.scheme() == "http" && !is_local {
        format!(
            "{host} is plain HTTP to another machine, so anyone on the way can read what is sent; Daybook refuses to send {key} there"
        )
    } else {
        format!("{key} goes to {host}")
    };
    let is_usual = Url::parse(usual).is_ok_and(|usual| usual.origin() == url.origin());
    Some(KeyRoute { description, deserves_warning: !is_local && !is_usual })
}

fn request(llm: &LlmSettings, question: &Question, allowance: Allowance) -> Result<Request, Failure> {
    let ((default_base, default_model, variable), key) = (defaults(llm.provider), key(llm));
    let or =
        |chosen: &str, default: &str| Some(chosen.trim()).filter(|text| !text.is_empty()).unwrap_or(default).to_owned();
    let (base, model) =
        (or(&llm.base_url, default_base).trim_end_matches('/').to_owned(), or(&llm.model, default_model));
    let (system, prompt, most) = (&question.system.text, &question.prompt.text, allowance.tokens);
    let (url, header, body) = match llm.provider {
        Provider::Anthropic => {
            let body = json!({
                "model": model,
                "max_tokens": most,
                "system": system,
                "messages": [{ "role": "user", "content": prompt }],
            });
            (format!("{}/v1/messages", base.trim_end_matches("/v1")), "x-api-key", body)
        }
        Provider::Gemini => {
            let body = json!({
                "systemInstruction": { "parts": [{ "text": system }] },
                "contents": [{ "role": "user", "parts": [{ "text": prompt }] }],
                "generationConfig": { "maxOutputTokens": most },
            });
            (
                format!(
                    "{}/v1beta/models/{}:generateContent",
                    base.trim_end_matches("/v1beta"),
                    model.trim_start_matches("models/")
                ),
                "x-goog-api-key",
                body,
            )
        }
        _ => {
            // OpenAI's newer models refuse the old name, which is the only one that every other server knows.
            let limit = if base == defaults(Provider::OpenAi).0 { "max_completion_tokens" } else { "max_tokens" };
            let mut body = json!({
                "model": model,
                limit: most,
                "messages": [{ "role": "system", "content": system }, { "role": "user", "content": prompt }],
            });
            match allowance.thinking {
                Thinking::Low if llm.provider == Provider::OpenRouter => body["reasoning"] = json!({ "effort": "low" }),
                Thinking::Low => body["reasoning_effort"] = "low".into(),
                Thinking::Off => body["reasoning_effort"] = "none".into(),
                Thinking::LeftAlone | Thinking::GivenRoom => {}
            }
            let is_bare_host = Url::parse(&base).is_ok_and(|url| url.path() == "/");
            (
                format!(
                    "{}{}/chat/completions",
                    base.trim_end_matches("/chat/completions"),
                    if is_bare_host { "/v1" } else { "" }
                ),
                "authorization",
                body,
            )
        }
    };
    let url = Url::parse(&url)
        .ok()
        .filter(|url| url.scheme().starts_with("http"))
        .ok_or(Failure::lasting("llm.base_url is no http:// or https:// URL"))?;
    let mut headers = vec![("content-type", "application/json".to_owned())];
    headers.extend((llm.provider == Provider::Anthropic).then(|| ("anthropic-version", "2023-06-01".into())));
    match key {
        Some(_) if url.scheme() == "http" && !is_loopback(&url) => {
            return Err(Failure::lasting("a key is not sent over plain HTTP; use https:// in llm.base_url"));
        }
        Some(key) => headers.push((header, if header == "authorization" { format!("Bearer {key}") } else { key })),
        None if base == default_base => {
            return Err(Failure::lasting(format!("there is no key; set {variable} or llm.api_key")));
        }
        None => {}
    }
    Ok(Request {
        url,
        headers,
        body: Some(body.to_string().into_bytes()),
        patience: Duration::from_secs(llm.timeout_seconds.0 as u64),
    })
}

pub(super) fn ask(net: &Net, llm: &LlmSettings, question: &Question, allowance: Allowance) -> Result<Answer, Failure> {
    let unanswered = |cause: String| {
        if cause.contains("timeout") {
            Failure::unanswered("it did not answer in time")
        } else {
            Failure::passing(format!("it cannot be reached ({cause})"))
        }
    };
    let response = net.send(request(llm, question, allowance)?).map_err(|error| unanswered(format!("{error:#}")))?;
    reply::read(llm.provider, response)
}
