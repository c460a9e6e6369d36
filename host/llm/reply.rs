//! How the providers that are reached over HTTP answer, and how they fail.

use super::{ANTHROPIC_COUNTS, Answer, Failure, Thinking, total};
use crate::net::Response;
use crate::settings::Provider;
use serde_json::Value;
use std::io::{BufReader, Read};
use std::time::Duration;

const LARGEST_REPLY: u64 = 4 << 20;

/// In seconds, or as a date.
fn retry_after(response: &Response) -> Option<Duration> {
    let text = response.header("retry-after")?.trim();
    let until = || {
        let at = jiff::fmt::rfc2822::parse(text).ok()?.timestamp().as_millisecond();
        Some((at - crate::base::clock::now()).max(0) as f64 / 1000.0)
    };
    Duration::try_from_secs_f64(text.parse().ok().or_else(until)?.min(86_400.0)).ok()
}

fn failure(status: u64, error: &Value) -> Failure {
    // OpenAI gives this the status of a rate limit.
    let is_out_of_credit =
        status == 402 || [&error["code"], &error["type"]].iter().any(|it| *it == "insufficient_quota");
    let rejection = format!("it rejects the request (status {status})");
    match status {
        _ if is_out_of_credit => Failure::lasting(format!("the account has no credit left (status {status})")),
        200 => Failure::unanswered("its reply is an error, although its status is 200"),
        408 | 429 | 500.. => Failure::passing(format!("it is busy or limits the rate (status {status})")),
        401 => Failure::lasting("it rejects the key (status 401)"),
        400 | 403 | 413 | 422 => Failure::refused(rejection),
        _ => Failure::lasting(format!("{rejection}; check llm.model and llm.base_url")),
    }
}

/// An error that came after the headers is in the body, or in its first choice.
fn error_inside(reply: &Value) -> Option<Failure> {
    let choice = &reply["choices"][0];
    let error = [&reply["error"], &choice["error"]].into_iter().find(|error| !error.is_null());
    let error = error.or((choice["finish_reason"] == "error").then_some(&Value::Null))?;
    Some(failure(error["code"].as_u64().filter(|code| (400..600).contains(code)).unwrap_or(200), error))
}

fn joined_text(parts: &Value) -> String {
    let spoken = parts.as_array().into_iter().flatten().filter(|part| part["thought"] != true);
    spoken.filter_map(|part| part["text"].as_str()).collect()
}

fn of_anthropic(reply: &Value) -> Answer {
    let stop = reply["stop_reason"].as_str().unwrap_or_default();
    Answer {
        text: if stop == "refusal" { String::new() } else { joined_text(&reply["content"]) },
        tokens: total(&reply["usage"], &ANTHROPIC_COUNTS),
        is_cut_off: ["max_tokens", "model_context_window_exceeded"].contains(&stop),
        thought: (reply["content"][0]["type"] == "thinking").then_some(Thinking::GivenRoom),
    }
}

fn of_gemini(reply: &Value) -> Answer {
    let (candidate, usage) = (&reply["candidates"][0], &reply["usageMetadata"]);
    Answer {
        text: joined_text(&candidate["content"]["parts"]),
        tokens: total(usage, &["totalTokenCount"]),
        is_cut_off: candidate["finishReason"] == "MAX_TOKENS",
        // Each generation of its models has another switch for thinking, and refuses the other's.
        thought: (usage["thoughtsTokenCount"].as_u64() > Some(0)).then_some(Thinking::GivenRoom),
    }
}

fn of_chat(reply: &Value) -> Answer {
    let (choice, usage) = (&reply["choices"][0], &reply["usage"]);
    let (message, content) = (&choice["message"], choice["message"]["content"].as_str().unwrap_or_default());
    let has_thought = usage["completion_tokens_details"]["reasoning_tokens"].as_u64() > Some(0)
        || ["reasoning", "reasoning_content"]
            .iter()
            .any(|it| message[it].as_str().is_some_and(|text| !text.is_empty()))
        || content.trim_start().starts_with("<think>");
    let is_ollama = reply["system_fingerprint"] == "fp_ollama";
    Answer {
        text: content.into(),
        tokens: total(usage, &["prompt_tokens", "completion_tokens"]),
        is_cut_off: choice["finish_reason"] == "length",
        thought: has_thought.then_some(if is_ollama { Thinking::Off } else { Thinking::Low }),
    }
}

pub(super) fn read(provider: Provider, response: Response) -> Result<Answer, Failure> {
    let (status, retry_after) = (response.status, retry_after(&response));
    let body = serde_json::from_reader::<_, Value>(BufReader::new(response.body.take(LARGEST_REPLY)));
    if status != 200 {
        return Err(Failure { retry_after, ..failure(status.into(), &body.unwrap_or_default()["error"]) });
    }
    let reply = body.map_err(|_| Failure::unanswered("its reply is not whole JSON"))?;
    error_inside(&reply).map_or(Ok(()), Err)?;
    Ok(match provider {
        Provider::Anthropic => of_anthropic(&reply),
        Provider::Gemini => of_gemini(&reply),
        _ => of_chat(&reply),
    })
}
