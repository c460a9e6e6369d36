//! What a hook answers. A built-in tool's result can be replaced only by one of its own shape.

use crate::agent::{Envelope, Reply};
use serde_json::{Map, Value, json};

/// Stands where the new text goes.
const SLOTS: [&str; 4] = ["/stdout", "/result", "/results/0", ""];
/// The model asked for such a tool's output in order to read it.
const READING: [&str; 5] = ["read", "file", "edit", "write", "content"];

/// The result with a null for its text, if it is nothing but text, and of a tool whose output may be shortened.
pub fn blank_result(tool: &str, mut response: Value) -> Option<Value> {
    let is_text = |blocks: &Vec<Value>| blocks.iter().all(|block| block["type"] == "text");
    // The client has already swapped an output that it keeps in a file for a preview.
    let is_plain =
        response["isImage"] != true && response["interrupted"] != true && response.get("persistedOutputPath").is_none();
    let is_service = tool.starts_with("mcp__") && !READING.iter().any(|word| tool.to_lowercase().contains(word));
    match tool {
        "Bash" if is_plain && response["stdout"].is_string() => {
            (response["stdout"], response["stderr"]) = (Value::Null, "".into());
        }
        "WebFetch" if response["result"].is_string() => response["result"] = Value::Null,
        "WebSearch" if response["results"].is_array() => response["results"] = json!([null]),
        _ if is_service && (response.is_string() || response.as_array().is_some_and(is_text)) => response = Value::Null,
        _ => return None,
    }
    Some(response)
}

pub fn shape(to: &Envelope, mut reply: Reply) -> Option<String> {
    let mut specific = Map::new();
    if let Some((text, mut response)) = reply.result.take().zip(to.result.clone()) {
        let slot = SLOTS.into_iter().find(|slot| response.pointer(slot) == Some(&Value::Null))?;
        *response.pointer_mut(slot)? = text.into();
        specific.insert("updatedToolOutput".into(), response);
    }
    to.answer(reply, specific)
}
