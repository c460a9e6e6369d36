//! What is peculiar to each agent's transcripts.

use crate::agents::fix_shipping;
use crate::support::others::Other;
use crate::support::{Env, assert_has};
use serde_json::{Value, json};
use std::fs;

/// Each stored event as its kind, speaker, outcome and text.
fn events(env: &Env) -> Vec<String> {
    let lines = env.run(&["export", "--all-projects"]);
    let all = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let told = |event: Value| {
        let outcome =
            event["content"]["fields"].as_array()?.iter().find(|field| field[0] == "outcome").map(|field| &field[1]);
        let words = [Some(&event["kind"]), Some(&event["speaker"]), outcome, Some(&event["content"]["text"])];
        Some(words.into_iter().flatten().filter_map(Value::as_str).collect::<Vec<_>>().join(" ").trim().to_owned())
    };
    all.filter_map(told).collect()
}

fn call(session: &Other, id: &str, name: &str, arguments: Value, output: &str) {
    session.record(
        "response_item",
        json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string() }),
    );
    session.record("response_item", json!({ "type": "function_call_output", "call_id": id, "output": output }));
}

#[test]
fn an_older_rollout_gives_each_message_once_a_polled_command_whole_and_a_patch_by_file() {
    let env = Env::with_cart();
    let session = Other::new(&env, "codex");
    let say = |sort: &str, text: &str| session.record("event_msg", json!({ "type": sort, "message": text }));
    say(
        "user_message",
        "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nFix shipping",
    );
    call(
        &session,
        "1",
        "exec_command",
        json!({ "cmd": "pytest" }),
        "Chunk ID: a\nWall time: 1 seconds\nProcess running with session ID 7\nOutput:\nE ",
    );
    call(
        &session,
        "2",
        "write_stdin",
        json!({ "session_id": 7, "chars": "hunter2\n" }),
        "Wall time: 1 seconds\nProcess exited with code 1\nOutput:\nboom",
    );
    let patch = "*** Begin Patch\n*** Update File: cart.py\n@@\n-SHIPPING = 499\n+SHIPPING = fee()\n*** Add File: fee.py\n+def fee(): return 599\n*** End Patch";
    call(
        &session,
        "3",
        "apply_patch",
        json!({ "input": patch.replace("fee.py", "no.py") }),
        "apply_patch verification failed",
    );
    call(
        &session,
        "4",
        "shell",
        json!({ "command": ["apply_patch", patch] }),
        r#"{"output":"Success.","metadata":{"exit_code":0}}"#,
    );
    session.record(
        "response_item",
        json!({ "type": "message", "role": "assistant", "content": [{ "text": "Shipping comes from fee.py now" }] }),
    );
    say("agent_message", "Shipping comes from fee.py now");
    env.write("cart.py", &env.read("cart.py").replace("SHIPPING = 499", "SHIPPING = fee()"));
    env.write("fee.py", "def fee(): return 599\n");
    let saved = fs::read_to_string(&session.transcript).unwrap();
    fs::write(&session.transcript, format!("\u{feff}{}", saved.replace('\n', "\r\n\r\n"))).unwrap();
    assert_eq!(env.json(&["import", "codex"])["tool_calls"], 4);
    let (refused, applied) =
        (["tool assistant error apply_patch verification failed", "tool assistant error"], ["tool assistant ok"; 2]);
    let before = ["prompt user Fix shipping", "tool assistant error Exit code 1\nE boom", "tool assistant ok"];
    assert_eq!(
        events(&env),
        [&before[..], &refused, &applied, &["reply assistant Shipping comes from fee.py now"]].concat()
    );
    let record = &env.json(&["get", "1"])[0];
    assert_eq!((&record["files"], &record["status"]), (&json!(["cart.py", "fee.py"]), &json!("current")));
    assert!(!env.has_on_disk("hunter2"));
}

#[test]
fn a_codex_command_whose_item_comes_late_is_not_taken_for_a_success() {
    let env = Env::new();
    let mut session = Other::new(&env, "codex");
    let (id, names) = ("exec-00000000000000000001", ["PostToolUse", "", ""]);
    session.prompt("Test it").hook(
        names,
        json!({ "tool_name": "Bash", "tool_use_id": id, "tool_input": { "command": "make" }, "tool_response": "no" }),
    );
    assert_eq!(events(&env)[1], "tool assistant unfinished no");
    let item =
        json!({ "type": "CommandExecution", "id": id, "command": ["make"], "exit_code": 2, "aggregated_output": "no" });
    session.record("event_msg", json!({ "type": "item_completed", "item": item }));
    session.reply("It fails.");
    env.status();
    assert_eq!(events(&env)[1..], ["tool assistant error Exit code 2\nno", "reply assistant It fails."]);
}

#[test]
fn a_codex_subagent_joins_its_parent_without_the_copy_and_shares_its_privacy() {
    for prompt in ["Look around", "<private>Look around</private>"] {
        let env = Env::new();
        let mut parent = Other::new(&env, "codex");
        parent.prompt(prompt);
        let (child, thread) = (Other::new(&env, "codex"), "01a00002-0000-7000-8000-000000000000");
        let source = json!({ "subagent": { "thread_spawn": { "parent_thread_id": parent.id } } });
        fs::write(&child.transcript, "").unwrap();
        child.record(
            "session_meta",
            json!({ "id": thread, "forked_from_id": parent.id, "source": source, "cwd": env.project }),
        );
        for (turn, report) in [("01a00001", "A copy"), ("01a00003", "Two zebras")] {
            child.record("event_msg", json!({ "type": "task_started", "turn_id": thread.replace("01a00002", turn) }));
            child.record("event_msg", json!({ "type": "user_message", "message": "Never list hidden files." }));
            child.record("event_msg", json!({ "type": "task_complete", "last_agent_message": report }));
        }
        env.run(&["import", "codex"]);
        let expected = ["prompt user Look around", "reply subagent Two zebras"];
        assert_eq!(events(&env), expected[..if prompt.starts_with('<') { 0 } else { 2 }]);
    }
}

#[test]
fn a_compaction_is_nobodys_prompt_and_repeats_none() {
    let (env, summary) = (Env::with_cart(), "The user always wants giraffes.");
    let mut gemini = Other::new(&env, "gemini");
    gemini.prompt("Look around");
    gemini.message("user", json!({ "content": [{ "text": summary }] }));
    gemini.message("gemini", json!({ "content": [{ "text": "Got it." }] }));
    gemini.message("user", json!({ "content": [{ "text": "Look around" }] }));
    gemini.append(json!({ "$patch": { "removeIds": ["a"] } }));
    gemini.reply("Seen.");
    let mut opencode = Other::new(&env, "opencode");
    opencode.prompt("\"Look around\"").part(json!({ "role": "user" }), &json!({ "type": "compaction" }));
    opencode.part(json!({ "role": "assistant", "summary": true }), &json!({ "type": "text", "text": summary }));
    opencode.part(json!({ "role": "user" }), &json!({ "type": "text", "text": "Continue", "synthetic": true }));
    opencode.reply("Seen.");
    env.status();
    let expected = ["prompt user Look around", &format!("compaction assistant {summary}"), "reply assistant Seen."];
    assert_eq!(events(&env), [expected, expected].concat());
    assert_eq!(env.json(&["lessons", "--all"]), json!([]));
}

#[test]
fn an_older_gemini_chat_is_one_document_and_an_unknown_folder_is_not_taken_past_an_exclusion() {
    let env = Env::new();
    let messages = json!([{ "id": "1", "type": "user", "content": "Why cents?" }, { "id": "2", "type": "gemini", "content": "Floats round." }]);
    let chat =
        json!({ "sessionId": "old", "projectHash": "0", "startTime": "2026-01-01T00:00:00Z", "messages": messages });
    let folder = env.home.join(".gemini/tmp/till");
    fs::create_dir_all(folder.join("chats")).unwrap();
    fs::write(folder.join("chats/session-old.json"), format!("{chat:#}")).unwrap();
    fs::write(folder.join("logs.json"), "[]").unwrap();
    env.set("capture.exclude_projects", "clients");
    assert_has(&env.error(&["import", "gemini"]), &["session-old.json", "which folder"]);
    fs::write(
        env.home.join(".gemini/projects.json"),
        json!({ "projects": { env.project.to_str().unwrap(): "till" } }).to_string(),
    )
    .unwrap();
    env.run(&["import", "gemini"]);
    assert_eq!(events(&env), ["prompt user Why cents?", "reply assistant Floats round."]);
    assert_eq!(env.column("project", &["search", "cents", "--record", "prompts"]), ["shop"]);
}

#[test]
fn of_opencodes_database_nothing_else_is_read_or_changed() {
    let env = Env::with_cart();
    let mut session = Other::new(&env, "opencode");
    fix_shipping(&mut session);
    session
        .database()
        .execute_batch("CREATE TABLE credential (value); INSERT INTO credential VALUES ('zebra')")
        .unwrap();
    let before = fs::read(&session.transcript).unwrap();
    env.run(&["import", "opencode", session.transcript.to_str().unwrap()]);
    env.assert_counts(&[("tool_calls", 3)]);
    assert!(!env.has_on_disk("zebra") && fs::read(&session.transcript).unwrap() == before);
}
