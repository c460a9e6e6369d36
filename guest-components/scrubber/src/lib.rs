//! The built-in scrubber: finds credentials by their format, or by a score of their shape and their surroundings.
//!
//! A hook starts it afresh for every event, so there is no matcher to build:
//! rules are constant tables, and each text is read in one pass.

mod blocks;
mod candidates;
mod cues;
mod files;
mod formats;
mod layouts;
mod naming;
mod providers;
mod scan;
mod scoring;
mod shape;
mod stems;
mod surroundings;
#[cfg(test)]
mod tests;
mod values;
mod vocabulary;
mod web;
mod words;

use daybook_guest::scrubber::{Finding, Guest};
use scan::{Hit, is_word_start};

pub struct Scrubber;
daybook_guest::export!(scrubber: Scrubber);

impl Guest for Scrubber {
    fn scan(texts: Vec<String>) -> Result<Vec<Vec<Finding>>, String> {
        let finding = |(range, label): Hit| Finding::new(range, label);
        Ok(texts.iter().map(|text| find(text).into_iter().map(finding).collect()).collect())
    }
}

/// Secrets with a format of their own, in order.
fn formatted(text: &str) -> Vec<Hit> {
    let (bytes, mut hits, mut at) = (text.as_bytes(), Vec::new(), 0);
    while at < bytes.len() {
        let hit = match bytes[at] {
            b'-' => blocks::private_key(text, at),
            b':' if bytes[at..].starts_with(b"://") => web::url_password(text, at),
            b':' | b'=' => web::header(text, at).or_else(|| files::entry(text, at)),
            byte if byte.is_ascii_alphanumeric() && is_word_start(bytes, at) => providers::key(text, at)
                .or_else(|| providers::shaped_key(text, at))
                .or_else(|| blocks::jwt(text, at))
                .or_else(|| web::bearer(text, at)),
            byte if byte.is_ascii_alphabetic() => providers::glued_key(text, at),
            _ => None,
        };
        at += 1;
        if let Some((range, label)) = hit {
            at = at.max(range.end);
            // A provider's name says more than the context that gave the key away.
            let provider = providers::key(text, range.start).or_else(|| blocks::jwt(text, range.start));
            let end = provider.as_ref().map_or(range.end, |(key, _)| key.end.max(range.end));
            hits.push((range.start..end, provider.map_or(label, |(_, label)| label)));
        }
    }
    hits
}

fn find(text: &str) -> Vec<Hit> {
    let hits = formatted(text);
    let more = scoring::find(text, &hits);
    scan::joined(hits, more)
}
