//! JSON as a JavaScript program writes it.

use super::LARGEST_INPUT;
use crate::domain::ids::plain_id;
use anyhow::{anyhow, bail};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::io::{BufRead, BufReader, Read};

/// Parses one object. The error says where, and quotes nothing.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_start();
    if !text.starts_with('{') {
        return Err("not a JSON object".into());
    }
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&without_lone_surrogates(text))).map_err(|error| {
        let is_deep = error.is_syntax() && error.to_string().starts_with("recursion limit");
        let cause = if is_deep { "JSON nested more than 128 deep" } else { "unreadable JSON" };
        format!("{cause} at line {}, column {}", error.line(), error.column())
    })
}

/// Returns as soon as a whole object has arrived, even if stdin stays open.
pub fn read_object<T: DeserializeOwned>(input: impl Read) -> anyhow::Result<Option<T>> {
    let mut bytes = Vec::new();
    let mut input = BufReader::with_capacity(64 * 1024, input);
    let mut parsed = 0;
    loop {
        let chunk = input.fill_buf()?;
        let length = chunk.len();
        bytes.extend_from_slice(chunk);
        input.consume(length);
        if bytes.len() > LARGEST_INPUT {
            bail!("the payload is over {} MB", LARGEST_INPUT >> 20);
        }
        let received = bytes.trim_ascii();
        if length == 0 {
            return if received.is_empty() {
                Ok(None)
            } else {
                parse(received).map(Some).map_err(|cause| anyhow!(cause))
            };
        }
        // Text that is full of braces must not be parsed again after every chunk.
        if received.ends_with(b"}") && parsed <= 2 * bytes.len() + (4 << 20) {
            parsed += bytes.len();
            if let Ok(object) = parse(received) {
                return Ok(Some(object));
            }
        }
    }
}

/// JavaScript cuts strings between the halves of a character and escapes what is left.
fn without_lone_surrogates(text: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut repaired = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find('\\') {
        repaired.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, replacement) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (12, None),
            (Some(0xd800..=0xdfff), _) => (6, Some("\\ufffd")),
            _ => (rest.ceil_char_boundary(2), None),
        };
        repaired.push_str(replacement.unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    repaired + rest
}

/// The client's ids are unique everywhere, which is how a fork's copies are
/// recognised. One too short to be random holds only within its session.
pub fn global_id(session: &str, id: &str) -> String {
    if id.len() >= 20 { plain_id(id) } else { format!("{session}/{}", plain_id(id)) }
}

pub fn string<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}

/// Any value as text. Keys stay beside their values, where a scrubber looks for them.
pub fn flatten(value: &Value) -> String {
    fn walk(key: &str, value: &Value, lines: &mut Vec<String>) {
        let labelled = |text: &str| if key.is_empty() { text.into() } else { format!("{key}: {text}") };
        match value {
            Value::Object(_)
                if matches!(string(value, "type"), "image" | "input_image" | "base64" | "audio" | "document") => {}
            Value::Object(_)
                if ["text", "input_text"].contains(&string(value, "type")) && value["text"].is_string() =>
            {
                lines.push(string(value, "text").into())
            }
            Value::Object(entries) => entries.iter().for_each(|(key, value)| walk(key, value, lines)),
            Value::Array(items) => items.iter().for_each(|item| walk(key, item, lines)),
            Value::String(text) if key.is_empty() || text.contains(['\n', '"']) => lines.push(labelled(text)),
            Value::String(text) => lines.push(labelled(&format!("\"{text}\""))),
            Value::Null => {}
            scalar => lines.push(labelled(&scalar.to_string())),
        }
    }
    let mut lines = Vec::new();
    walk("", value, &mut lines);
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::base::seeded())]
        #[test]
        fn any_utf16_reads_as_its_lossy_decoding(units in prop::collection::vec(prop_oneof![0xd7f0..0xe010_u16, Just(0x5c), Just(0x75)], 0..8)) {
            let escaped: String = units.iter().map(|&unit| match unit {
                0x5c => "\\\\".into(),
                0x75 => "u".into(),
                _ => format!("\\u{unit:04x}"),
            }).collect();
            let value: Value = parse(format!("{{\"a\":\"{escaped}\"}}").as_bytes()).unwrap();
            prop_assert_eq!(string(&value, "a"), String::from_utf16_lossy(&units));
        }
    }
}
