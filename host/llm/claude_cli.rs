//! The user's subscription, through `claude -p`.

use super::{ANTHROPIC_COUNTS, Answer, Failure, NESTED, Question, total};
use crate::agent::claude::Client;
use crate::net::Net;
use crate::settings::LlmSettings;
use serde_json::Value;
use std::io::{Read, Write};
use std::process::Stdio;
use std::time::Duration;

pub(super) fn ask(net: &Net, llm: &LlmSettings, question: &Question) -> Result<Answer, Failure> {
    let client = Client::find().map_err(|_| Failure::lasting("there is no `claude` on PATH"))?;
    let folder = tempfile::tempdir().map_err(Failure::passing)?;
    // Input that begins with a slash would be run as one of the client's commands.
    let prompt = format!("Input:\n{}", question.prompt.text);
    net.announce("claude -p", "", question.system.text.len() + prompt.len()).map_err(Failure::lasting)?;
    let model = Some(llm.model.trim()).filter(|model| !model.is_empty()).unwrap_or("haiku");
    let system = folder.path().join("system.txt");
    std::fs::write(&system, &question.system.text).map_err(Failure::passing)?;
    let mut command = client.headless(model, &system);
    command.env(NESTED, "1").current_dir(folder.path());
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0800_0000); // CREATE_NO_WINDOW
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(Failure::lasting)?;
    let (pipes, (sender, receiver)) = (child.stdin.take().zip(child.stdout.take()), std::sync::mpsc::channel());
    std::thread::spawn(move || {
        let ((mut stdin, stdout), mut output) = (pipes?, Vec::new());
        stdin.write_all(prompt.as_bytes()).ok()?;
        drop(stdin);
        stdout.take(4 << 20).read_to_end(&mut output).ok()?;
        sender.send(output).ok()
    });
    let output = receiver.recv_timeout(Duration::from_secs(llm.timeout_seconds.0 as u64));
    let _ = child.kill().and_then(|()| child.wait());
    let output = output.map_err(|_| Failure::unanswered("`claude` did not answer in time"))?;
    let reply: Value = serde_json::from_slice(&output)
        .map_err(|_| Failure::lasting("`claude -p` gave no result; is it up to date?"))?;
    // With verbose output turned on in its settings, the result is the last of a list.
    let reply = reply.as_array().and_then(|messages| messages.last()).unwrap_or(&reply);
    match reply["api_error_status"].as_u64() {
        _ if reply["is_error"] != true => Ok(Answer {
            text: reply["result"].as_str().unwrap_or_default().into(),
            tokens: total(&reply["usage"], &ANTHROPIC_COUNTS),
            is_cut_off: reply["stop_reason"] == "max_tokens",
            thought: None,
        }),
        Some(status @ (400 | 403 | 413)) => Err(Failure::refused(format!("`claude -p` was refused (status {status})"))),
        Some(429 | 500..) => Err(Failure::passing("`claude` is at its limit, or its service is busy")),
        _ => Err(Failure::lasting("`claude -p` failed; is it logged in, and does it know llm.model?")),
    }
}
