//! Plays sample sessions through this program's own hook, in a scratch store.

use crate::base::home::{VARIABLE, read_optional, write_atomically};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

/// For each session, its hook payloads without the fields that all of them share.
const SESSIONS: &str = include_str!("demo.json");

fn run(scratch: &Path, command: &str, payload: &Value) -> Result<Vec<u8>> {
    let mut child = Command::new(std::env::current_exe()?)
        .arg(command)
        .env(VARIABLE, scratch.join("store"))
        .env_remove("CLAUDE_PROJECT_DIR")
        .env_remove("CLAUDE_ENV_FILE")
        .stdin(if payload.is_null() { Stdio::null() } else { Stdio::piped() })
        .stdout(Stdio::piped())
        .spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        write!(stdin, "{payload}")?;
    }
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "`daybook {command}` failed in the demo");
    Ok(output.stdout)
}

/// Makes an edit for real, so that there is code to check the memory against.
fn apply(project: &Path, edit: &Value) -> Result<()> {
    let [Some(path), Some(old), Some(new)] = ["file_path", "old_string", "new_string"].map(|key| edit[key].as_str())
    else {
        return Ok(());
    };
    let before = read_optional(&project.join(path))?.unwrap_or(old.into());
    Ok(std::fs::write(project.join(path), before.replacen(old, new, 1))?)
}

/// Calls `announce` with each prompt as it is played, and returns what the next session is told.
pub fn play(mut announce: impl FnMut(usize, &str) -> Result<()>) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let scratch = folder.path();
    let project = scratch.join("shop");
    std::fs::create_dir_all(&project)?;
    // Nothing may still be at work in the folder when it is removed.
    write_atomically(&scratch.join("store").join("config.toml"), b"process.background = false\n")?;
    let made_up_key = format!("sk_live_{}", uuid::Uuid::new_v4().simple());
    let sessions: Vec<Vec<Value>> = serde_json::from_str(&SESSIONS.replace("{key}", &made_up_key))?;
    for (number, payloads) in sessions.into_iter().enumerate() {
        let mut turn = 0;
        for (step, mut payload) in payloads.into_iter().enumerate() {
            if let Some(prompt) = payload["prompt"].as_str() {
                announce(number + 1, prompt)?;
                turn += 1;
            }
            payload["session_id"] = format!("demo-{number}").into();
            payload["prompt_id"] = turn.to_string().into();
            payload["tool_use_id"] = step.to_string().into();
            payload["cwd"] = json!(project);
            apply(&project, &payload["tool_input"])?;
            run(scratch, "hook", &payload)?;
        }
    }
    run(scratch, "process", &Value::Null)?;
    let start = json!({ "hook_event_name": "SessionStart", "source": "startup", "session_id": "next", "cwd": project });
    let answer: Value =
        serde_json::from_slice(&run(scratch, "hook", &start)?).context("the session-start hook gave no answer")?;
    let index = answer["hookSpecificOutput"]["additionalContext"].as_str().map(String::from);
    index.with_context(|| format!("the session-start hook gave no index: {}", answer["systemMessage"]))
}
