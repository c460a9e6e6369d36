//! A session that writes its transcript and fires its hooks as the client does.

use super::{Env, random};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

pub struct Session<'a> {
    env: &'a Env,
    pub id: String,
    pub transcript: PathBuf,
    folder: PathBuf,
    turn: String,
    has_hooks: bool,
    /// `None` for the present.
    time: Option<jiff::Timestamp>,
    pub branch: String,
    pub payloads: Vec<Value>,
    pub answers: Vec<Value>,
}

impl<'a> Session<'a> {
    pub fn new(env: &'a Env, folder: &Path) -> Self {
        let id = uuid::Uuid::new_v4().to_string();
        let transcript = env.home.join(".claude/projects/shop").join(format!("{id}.jsonl"));
        let (folder, branch) = (folder.into(), "main".into());
        Session {
            env,
            id,
            transcript,
            folder,
            turn: String::new(),
            has_hooks: true,
            time: None,
            branch,
            payloads: Vec::new(),
            answers: Vec::new(),
        }
    }

    /// It leaves only a transcript.
    pub fn without_hooks(mut self) -> Self {
        self.has_hooks = false;
        self
    }

    /// A past session, on a day such as 2025-03-01.
    pub fn on(mut self, day: &str) -> Self {
        self.time = Some(format!("{day}T12:00:00Z").parse().unwrap());
        self.without_hooks()
    }

    pub fn append(&self, bytes: &[u8]) {
        fs::create_dir_all(self.transcript.parent().unwrap()).unwrap();
        File::options().create(true).append(true).open(&self.transcript).unwrap().write_all(bytes).unwrap();
    }

    pub fn record(&mut self, role: &str, content: Value) -> &mut Self {
        self.record_with(role, content, json!({}))
    }

    /// `more` are further keys of the line.
    pub fn record_with(&mut self, role: &str, content: Value, more: Value) -> &mut Self {
        self.time = self.time.map(|time| jiff::Timestamp::from_millisecond(time.as_millisecond() + 1000).unwrap());
        let mut record = json!({
            "type": role, "uuid": uuid::Uuid::new_v4().to_string(), "sessionId": self.id, "cwd": self.folder,
            "gitBranch": self.branch, "promptId": self.turn, "message": { "role": role, "content": content },
            "timestamp": self.time.unwrap_or_else(jiff::Timestamp::now).to_string(),
        });
        more.as_object().unwrap().iter().for_each(|(key, value)| record[key] = value.clone());
        self.append(format!("{record}\n").as_bytes());
        self
    }

    /// Returns the hook's answer, or null.
    #[track_caller]
    pub fn hook(&mut self, event: &str, mut payload: Value) -> Value {
        payload["hook_event_name"] = event.into();
        payload["session_id"] = json!(self.id);
        payload["transcript_path"] = json!(self.transcript);
        payload["cwd"] = json!(self.folder);
        payload["prompt_id"] = json!(self.turn);
        let answer = self.has_hooks.then(|| self.env.hook_raw(payload.to_string().as_bytes()).stdout);
        self.payloads.push(payload);
        let answer = answer
            .filter(|answer| !answer.is_empty())
            .map_or(Value::Null, |answer| serde_json::from_slice(&answer).unwrap());
        self.answers.push(answer.clone());
        answer
    }

    #[track_caller]
    pub fn start(&mut self, source: &str) -> Value {
        self.hook("SessionStart", json!({ "source": source }))
    }

    #[track_caller]
    pub fn prompt(&mut self, text: &str) -> &mut Self {
        self.turn = uuid::Uuid::new_v4().to_string();
        self.hook("UserPromptSubmit", json!({ "prompt": text }));
        self.record("user", text.into())
    }

    #[track_caller]
    pub fn reply(&mut self, text: &str) -> &mut Self {
        self.record("assistant", json!([{ "type": "text", "text": text }]));
        self.hook("Stop", json!({ "last_assistant_message": text }));
        self
    }

    #[track_caller]
    pub fn tool(&mut self, name: &str, input: Value, result: Result<&str, &str>) -> &mut Self {
        let id = format!("toolu_{}", random(24));
        let (Ok(output) | Err(output)) = result;
        self.record("assistant", json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]));
        let mut payload = json!({ "tool_name": name, "tool_input": input, "tool_use_id": id });
        if result.is_ok() {
            payload["tool_response"] = json!({ "stdout": output });
            self.hook("PostToolUse", payload);
        } else {
            payload["error"] = output.into();
            self.hook("PostToolUseFailure", payload);
        }
        self.record(
            "user",
            json!([{ "type": "tool_result", "tool_use_id": id, "content": output, "is_error": result.is_err() }]),
        )
    }

    #[track_caller]
    pub fn bash(&mut self, command: &str, output: &str) -> &mut Self {
        self.tool("Bash", json!({ "command": command }), Ok(output))
    }

    #[track_caller]
    pub fn failing(&mut self, command: &str, output: &str) -> &mut Self {
        self.tool("Bash", json!({ "command": command }), Err(&format!("Exit code 1\n{output}")))
    }

    #[track_caller]
    pub fn edit(&mut self, file: &str) -> &mut Self {
        self.tool(
            "Edit",
            json!({ "file_path": self.folder.join(file), "old_string": "old", "new_string": "new" }),
            Ok(""),
        )
    }

    /// Really changes the file, as the Edit tool would.
    #[track_caller]
    pub fn replace(&mut self, file: &str, old: &str, new: &str) -> &mut Self {
        let path = self.folder.join(file);
        fs::write(&path, fs::read_to_string(&path).unwrap().replacen(old, new, 1)).unwrap();
        self.tool("Edit", json!({ "file_path": path, "old_string": old, "new_string": new }), Ok(""))
    }

    /// The client's own title for the session.
    pub fn titled(&mut self, title: &str) -> &mut Self {
        self.append(format!("{}\n", json!({ "type": "ai-title", "sessionId": self.id, "aiTitle": title })).as_bytes());
        self
    }

    pub fn read(&mut self, file: &str) -> &mut Self {
        self.tool("Read", json!({ "file_path": self.folder.join(file) }), Ok("text"))
    }

    /// What the model said between two tool calls.
    pub fn remark(&mut self, text: &str) -> &mut Self {
        self.record("assistant", json!([{ "type": "text", "text": text }]))
    }

    /// The hints given since this was last asked.
    pub fn hints(&mut self) -> String {
        std::mem::take(&mut self.answers).iter().map(super::context_of).collect()
    }

    /// A whole turn whose observation has `subject` as its title.
    #[track_caller]
    pub fn commit(&mut self, subject: &str) -> &mut Self {
        self.prompt("Take the next ticket from the board").edit("src/app.py");
        self.bash(&format!("git commit -am '{subject}'"), "").reply("Committed.")
    }

    /// A failing test, its fix and an open next step.
    #[track_caller]
    pub fn fix_coupons(&mut self) -> &mut Self {
        self.prompt("Customers with a coupon are charged too little. Fix it.");
        self.failing("pytest", "AssertionError: 1349 != 1399").edit("cart.py").bash("pytest", "2 passed");
        self.reply("Done. Coupons now discount the subtotal before shipping is added.\n\nNext step: refund the affected orders.")
    }
}
