//! The providers that are reached over HTTP: what each is sent, and how it answers.

use super::{ANTHROPIC_COUNTS, Answer, Failure, Question, total};
use crate::net::{self, Net, Request, Response};
use crate::settings::{LlmSettings, Provider};
use serde_json::{Value, json};
use std::io::Read;
use std::time::Duration;
use url::Url;

const LARGEST_REPLY: u64 = 4 << 20;
/// Gemini counts its thinking as output.
const ROOM_TO_THINK: u32 = 4000;

/// Its address, its model and the variable that holds its key.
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
    let (host, is_local) = (url.origin().ascii_serialization(), net::is_loopback(&url));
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

fn request(llm: &LlmSettings, question: &Question) -> Result<Request, Failure> {
    let ((default_base, default_model, variable), key) = (defaults(llm.provider), key(llm));
    let or =
        |chosen: &str, default: &str| Some(chosen.trim()).filter(|text| !text.is_empty()).unwrap_or(default).to_owned();
    let (base, model) =
        (or(&llm.base_url, default_base).trim_end_matches('/').to_owned(), or(&llm.model, default_model));
    let (system, prompt, most) = (&question.system.text, &question.prompt.text, question.max_tokens);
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
                "generationConfig": { "maxOutputTokens": most + ROOM_TO_THINK },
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
            let body = json!({
                "model": model,
                limit: most,
                "messages": [{ "role": "system", "content": system }, { "role": "user", "content": prompt }],
            });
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
        Some(_) if url.scheme() == "http" && !net::is_loopback(&url) => {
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

/// In seconds, or as a date.
fn retry_after(response: &Response) -> Option<Duration> {
    let text = response.header("retry-after")?.trim();
    let until = || {
        Some(
            (jiff::fmt::rfc2822::parse(text).ok()?.timestamp().as_millisecond() - crate::base::clock::now()).max(0)
                as f64
                / 1000.0,
        )
    };
    Duration::try_from_secs_f64(text.parse().ok().or_else(until)?.min(86_400.0)).ok()
}

fn refused(status: u16, retry_after: Option<Duration>) -> Failure {
    match status {
        408 | 429 | 500.. => {
            Failure { retry_after, ..Failure::passing(format!("it is busy or limits the rate (status {status})")) }
        }
        401 | 403 => Failure::lasting(format!("it rejects the key (status {status})")),
        402 => Failure::lasting("the account has no credit (status 402)"),
        _ => Failure::lasting(format!(
            "it rejects the request (status {status}); check llm.model, llm.base_url and the key"
        )),
    }
}

fn answer(provider: Provider, reply: &Value) -> Answer {
    let texts = |parts: &Value| {
        parts
            .as_array()
            .into_iter()
            .flatten()
            .filter(|part| part["thought"] != true)
            .filter_map(|part| part["text"].as_str())
            .collect()
    };
    match provider {
        Provider::Anthropic if reply["stop_reason"] == "refusal" => {
            Answer { text: String::new(), tokens: total(&reply["usage"], &ANTHROPIC_COUNTS) }
        }
        Provider::Anthropic => {
            Answer { text: texts(&reply["content"]), tokens: total(&reply["usage"], &ANTHROPIC_COUNTS) }
        }
        Provider::Gemini => Answer {
            text: texts(&reply["candidates"][0]["content"]["parts"]),
            tokens: total(&reply["usageMetadata"], &["totalTokenCount"]),
        },
        _ => Answer {
            text: reply["choices"][0]["message"]["content"].as_str().unwrap_or_default().into(),
            tokens: total(&reply["usage"], &["prompt_tokens", "completion_tokens"]),
        },
    }
}

pub fn ask(net: &Net, llm: &LlmSettings, question: &Question) -> Result<Answer, Failure> {
    let unanswered = |cause: String| {
        if cause.contains("timeout") {
            Failure::unanswered("it did not answer in time")
        } else {
            Failure::passing(format!("it cannot be reached ({cause})"))
        }
    };
    let response = net.send(request(llm, question)?).map_err(|error| unanswered(format!("{error:#}")))?;
    if response.status != 200 {
        return Err(refused(response.status, retry_after(&response)));
    }
    let reply: Value = serde_json::from_reader(std::io::BufReader::new(response.body.take(LARGEST_REPLY)))
        .map_err(|_| Failure::unanswered("its reply is not whole JSON"))?;
    // OpenRouter reports an error that came after its headers this way.
    match reply["error"]["code"].as_u64() {
        Some(status) => Err(refused(status as u16, None)),
        None => Ok(answer(llm.provider, &reply)),
    }
}
