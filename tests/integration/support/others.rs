//! Sessions of Codex, Gemini CLI and OpenCode, which write their transcripts and fire their hooks as the clients do.

use super::{Env, context_of, random};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

pub const OTHERS: [&str; 3] = ["codex", "gemini", "opencode"];

const TABLES: &str = "CREATE TABLE IF NOT EXISTS session (id TEXT, parent_id TEXT, directory TEXT, title TEXT, permission TEXT, time_created INT);
    CREATE TABLE IF NOT EXISTS message (id TEXT, session_id TEXT, time_created INT, data TEXT);
    CREATE TABLE IF NOT EXISTS part (id TEXT, message_id TEXT, time_created INT, data TEXT);";

pub struct Other<'a> {
    env: &'a Env,
    agent: &'static str,
    pub id: String,
    pub transcript: PathBuf,
    turn: String,
    pub has_hooks: bool,
    /// All that its hooks have told the model.
    pub told: String,
}

/// Never the same twice.
fn now() -> jiff::Timestamp {
    std::thread::sleep(std::time::Duration::from_millis(2));
    jiff::Timestamp::now()
}

impl<'a> Other<'a> {
    pub fn new(env: &'a Env, agent: &'static str) -> Self {
        let id = uuid::Uuid::new_v4().to_string();
        let transcript = env.home.join(match agent {
            "codex" => format!(".codex/sessions/2026/rollout-{}-{id}.jsonl", now().as_millisecond()),
            "gemini" => format!(".gemini/tmp/shop/chats/session-{id}.jsonl"),
            _ => ".local/share/opencode/opencode.db".into(),
        });
        fs::create_dir_all(transcript.parent().unwrap()).unwrap();
        let session = Other { env, agent, id, transcript, turn: String::new(), has_hooks: true, told: String::new() };
        match agent {
            "codex" => session.record("session_meta", json!({ "id": session.id, "cwd": env.project, "source": "cli" })),
            "gemini" => {
                fs::write(env.home.join(".gemini/tmp/shop/.project_root"), env.project.to_str().unwrap()).unwrap();
                session.append(json!({ "sessionId": session.id, "projectHash": "0", "startTime": now().to_string() }));
            }
            _ => {
                let row = (&session.id, env.project.to_str(), now().as_millisecond());
                session
                    .database()
                    .execute("INSERT INTO session VALUES (?, NULL, ?, 'New session - 1', NULL, ?)", row)
                    .unwrap();
            }
        }
        session
    }

    pub fn database(&self) -> rusqlite::Connection {
        let db = rusqlite::Connection::open(&self.transcript).unwrap();
        db.execute_batch(TABLES).unwrap();
        db
    }

    pub fn append(&self, line: Value) {
        writeln!(File::options().create(true).append(true).open(&self.transcript).unwrap(), "{line}").unwrap();
    }

    /// Of Codex's.
    pub fn record(&self, sort: &str, payload: Value) {
        self.append(json!({ "timestamp": now().to_string(), "type": sort, "payload": payload }));
    }

    fn item(&self, item: Value) {
        self.record("event_msg", json!({ "type": "item_completed", "item": item }));
    }

    /// Of Gemini CLI's.
    pub fn message(&self, sort: &str, mut message: Value) {
        (message["id"], message["type"], message["timestamp"]) =
            (random(20).into(), sort.into(), now().to_string().into());
        self.append(message);
    }

    /// Of OpenCode's. Returns the message's id.
    pub fn part(&self, mut message: Value, part: &Value) -> String {
        let (id, at, db) = (format!("msg_{}", random(20)), now().as_millisecond(), self.database());
        message["time"] = json!({ "created": at, "completed": at });
        db.execute("INSERT INTO message VALUES (?, ?, ?, ?)", (&id, &self.id, at, message.to_string())).unwrap();
        db.execute("INSERT INTO part VALUES (?, ?, ?, ?)", (format!("prt_{}", random(20)), &id, at, part.to_string()))
            .unwrap();
        id
    }

    /// `names` are the event's for each agent, in the order of `OTHERS`.
    #[track_caller]
    pub fn hook(&mut self, names: [&str; 3], mut payload: Value) -> &mut Self {
        let name = names[OTHERS.iter().position(|&it| it == self.agent).unwrap()];
        let shared = [
            (["hook_event_name", "event"], json!(name)),
            (["session_id", "session"], json!(self.id)),
            (["cwd", "directory"], json!(self.env.project)),
            (["turn_id", "turn"], json!(self.turn)),
            (["transcript_path", "unused"], json!(self.transcript)),
        ];
        shared.into_iter().for_each(|(keys, value)| payload[keys[usize::from(self.agent == "opencode")]] = value);
        if self.has_hooks {
            let mut hook = self.env.command(&["hook", "--agent", self.agent]).spawn().unwrap();
            hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
            let output = hook.wait_with_output().unwrap();
            assert!(output.status.success());
            self.told += &context_of(&serde_json::from_slice(&output.stdout).unwrap_or_default());
        }
        self
    }

    pub fn start(&mut self) -> &mut Self {
        self.hook(["SessionStart", "SessionStart", "start"], json!({ "source": "startup" }))
    }

    /// Gemini CLI puts what it was told before the prompt.
    pub fn prompt(&mut self, text: &str) -> &mut Self {
        let with_brief = format!("<hook_context>{}</hook_context>\n\n{text}", self.told.replace('<', "&lt;"));
        let (names, part) = (["UserPromptSubmit", "BeforeAgent", "prompt"], json!({ "type": "text", "text": text }));
        self.turn = random(20);
        match self.agent {
            "codex" => {
                self.record("event_msg", json!({ "type": "task_started", "turn_id": self.turn }));
                let harness = json!([{ "type": "input_text", "text": "# AGENTS.md\nAlways feed the giraffe." }]);
                self.record("response_item", json!({ "type": "message", "role": "user", "content": harness }));
                self.hook(names, json!({ "prompt": text })).item(json!({ "type": "UserMessage", "content": [part] }));
            }
            "gemini" => {
                self.hook(names, json!({ "prompt": with_brief }))
                    .message("user", json!({ "content": [{ "text": with_brief }] }));
                self.append(json!({ "$set": {} }));
            }
            _ => {
                self.turn = self.part(json!({ "role": "user" }), &part);
                self.hook(names, json!({ "parts": [part] }));
            }
        }
        self
    }

    pub fn reply(&mut self, text: &str) -> &mut Self {
        let part = json!({ "type": "text", "text": text });
        match self.agent {
            "codex" => self.item(json!({ "type": "AgentMessage", "content": [part] })),
            "gemini" => self.message("gemini", json!({ "content": text })),
            _ => _ = self.part(json!({ "role": "assistant" }), &part),
        }
        let said = json!({ "last_assistant_message": text, "prompt_response": text, "parts": [part] });
        self.hook(["Stop", "AfterAgent", "idle"], said)
    }

    /// `item` is how Codex records it.
    fn call(&mut self, tool: &str, input: Value, (output, code): (&str, i64), mut item: Value) -> &mut Self {
        let (id, mut payload) = (format!("call_{}", random(20)), json!({ "tool_name": tool, "tool_input": input }));
        match self.agent {
            "codex" => {
                (item["id"], payload["tool_use_id"], payload["tool_response"]) = (json!(id), json!(id), json!(output));
                self.item(item);
            }
            "gemini" => payload["tool_response"] = json!({ "llmContent": output }),
            _ => {
                let state =
                    json!({ "status": "completed", "input": input, "output": output, "metadata": { "exit": code } });
                payload["parts"] = json!([{ "type": "tool", "tool": tool, "callID": id, "state": state }]);
                self.part(json!({ "role": "assistant" }), &payload["parts"][0]);
            }
        }
        self.hook(["PostToolUse", "AfterTool", "tool"], payload);
        for status in ["scheduled", "success", "success"].into_iter().filter(|_| self.agent == "gemini") {
            let result = json!([{ "functionResponse": { "response": { "output": output } } }]);
            let call = json!({ "id": id, "name": tool, "args": input, "status": status, "result": result, "timestamp": now().to_string() });
            self.append(json!({ "id": id, "type": "gemini", "content": "", "toolCalls": [call] }));
        }
        self
    }

    pub fn run(&mut self, command: &str, output: &str, code: i64) -> &mut Self {
        let item = json!({ "type": "CommandExecution", "command": ["bash", "-lc", command], "aggregated_output": output, "exit_code": code });
        let ending = if code == 0 { String::new() } else { format!("\nExit Code: {code}") };
        let wrapped =
            format!("<untrusted_context>\nOutput: {output}{ending}\nProcess Group PGID: 7\n</untrusted_context>");
        let (tool, output) = match self.agent {
            "codex" => ("Bash", output),
            "gemini" => ("run_shell_command", &*wrapped),
            _ => ("bash", output),
        };
        self.call(tool, json!({ "command": command }), (output, code), item)
    }

    /// Of a line, in a file named from the project's root.
    pub fn replace(&mut self, file: &str, old: &str, new: &str) -> &mut Self {
        self.env.write(file, &self.env.read(file).replace(old, new));
        let (path, hunk) = (self.env.project.join(file), format!("@@\n-{old}\n+{new}\n"));
        let item = json!({ "type": "FileChange", "changes": { path.to_str().unwrap(): { "type": "update", "unified_diff": hunk } } });
        let (tool, input) = match self.agent {
            "codex" => (
                "apply_patch",
                json!({ "command": format!("*** Begin Patch\n*** Update File: {file}\n{hunk}*** End Patch") }),
            ),
            "gemini" => ("replace", json!({ "file_path": file, "old_string": old, "new_string": new })),
            _ => ("edit", json!({ "filePath": path, "oldString": old, "newString": new })),
        };
        self.call(tool, input, ("Success.", 0), item)
    }

    pub fn use_server(&mut self, server: &str, tool: &str, output: &str) -> &mut Self {
        let item = json!({ "type": "McpToolCall", "server": server, "tool": tool, "result": { "content": [{ "type": "text", "text": output }] } });
        let name = match self.agent {
            "codex" => format!("mcp__{server}__{tool}"),
            "gemini" => format!("mcp_{server}_{tool}"),
            _ => format!("{server}_{tool}"),
        };
        self.call(&name, json!({}), (output, 0), item)
    }
}
