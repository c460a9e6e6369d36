//! Input at and past each stated limit, under a cap on memory and CPU time.
#![cfg(target_os = "linux")]

use crate::support::{Env, assert_has, text};
use serde_json::json;
use std::fs;

/// In KB. It counts the heap and the components' memory, and not address space that is only reserved.
const MEMORY: &str = "-d 400000";

fn call_with(result: &str) -> Vec<u8> {
    let event = json!({ "hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Bash", "tool_input": { "command": "make" } });
    format!("{},\"tool_response\":{result}}}", event.to_string().strip_suffix('}').unwrap()).into()
}

fn trouble(env: &Env) -> String {
    env.json(&["status"])["trouble"].to_string()
}

#[test]
fn a_20_mb_result_is_stored_shortened() {
    let env = Env::new();
    let mut session = env.session().without_hooks();
    session.prompt("Build it").bash("make", &format!("its start {}its end", "{}".repeat(10 << 20)));
    assert!(env.limited(MEMORY, &["import", "transcripts"], b"").status.success());
    let stored: String =
        env.database().query_row("SELECT content FROM events WHERE kind = 'tool'", [], |row| row.get(0)).unwrap();
    assert_has(&stored, &["its start", "bytes left out", "its end"]);
    assert!(stored.len() < 10_000);
}

#[test]
fn a_payload_that_is_too_long_or_too_deep_is_refused_with_the_cause() {
    let env = Env::new();
    assert!(env.limited(MEMORY, &["hook"], &call_with(&format!("\"{}\"", "x".repeat(65 << 20)))).status.success());
    assert_has(&trouble(&env), &["import transcripts"]);
    let nested = |depth| format!("{}\"deep\"{}", "[".repeat(depth), "]".repeat(depth));
    assert!(env.limited(MEMORY, &["hook"], &call_with(&nested(1_000_000))).status.success());
    assert_has(&trouble(&env), &["nested more than 128 deep"]);
    assert!(env.limited(MEMORY, &["hook"], &call_with(&nested(100))).status.success());
    env.assert_counts(&[("tool_calls", 1)]);
}

#[test]
fn a_transcript_line_that_is_too_long_is_counted_and_the_rest_is_read() {
    let env = Env::new();
    let mut session = env.session().without_hooks();
    session.prompt("Before");
    let file = fs::File::options().append(true).open(&session.transcript).unwrap();
    file.set_len(1 << 30).unwrap();
    session.append(b"\n");
    session.prompt("After");
    assert_has(&text(&env.limited(MEMORY, &["import", "transcripts"], b"").stdout), &["2 prompts", "1 bad line"]);
}

#[test]
fn a_component_that_is_too_large_is_refused_unread() {
    let env = Env::new();
    fs::File::create(env.project.join("large.wasm")).unwrap().set_len(1 << 32).unwrap();
    assert_has(&text(&env.limited(MEMORY, &["component", "add", "large.wasm"], b"").stderr), &["64.00 MiB"]);
}
