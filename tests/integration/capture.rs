//! What the hooks record, and what they leave out.

use crate::support::{Env, assert_has, context_of, text};
use serde_json::json;

#[test]
fn a_failure_its_fix_and_the_passing_test_become_one_observation() {
    let env = Env::new();
    env.session().fix_coupons();
    env.assert_counts(&[
        ("sessions", 1),
        ("prompts", 1),
        ("tool_calls", 3),
        ("observations", 1),
        ("summaries", 1),
        ("pending", 0),
    ]);
    let record = &env.json(&["get", &env.column("id", &["list"])[0]])[0];
    assert_eq!((&record["kind"], &record["type"]), (&json!("problem-solution"), &json!("bugfix")));
    assert_eq!(record["files"], json!(["cart.py"]));
    assert_has(&record["facts"].to_string(), &["AssertionError: 1349 != 1399", "Last check passed"]);
}

#[test]
fn the_next_session_hears_of_a_turn_that_got_no_stop_and_has_no_transcript() {
    let env = Env::new();
    let mut session = env.session();
    session.prompt("The export is slow").edit("export.py").bash("git commit -am 'Stream the CSV export'", "");
    std::fs::remove_file(&session.transcript).unwrap();
    assert_has(&env.told(), &["Stream the CSV export"]);
}

#[test]
fn a_transcript_that_lags_behind_stop_doubles_nothing() {
    let env = Env::new();
    let mut session = env.session();
    let reply = "The queue drops jobs because its lease is shorter than a job.";
    session.prompt("Why does the queue drop jobs?").hook("Stop", json!({ "last_assistant_message": reply }));
    assert_has(&env.told(), &["lease is shorter"]);
    session.record("assistant", reply.into());
    env.import();
    assert_eq!(env.run(&["get", "--source", &env.column("id", &["list"])[0]]).matches("[assistant]").count(), 1);
}

#[test]
fn replaying_every_event_changes_nothing() {
    let env = Env::new();
    let mut session = env.session();
    session.fix_coupons().commit("Round prices once");
    let before = (env.status(), env.json(&["list"]));
    for payload in &session.payloads {
        env.hook_raw(payload.to_string().as_bytes());
    }
    env.import();
    assert_eq!((env.status(), env.json(&["list"])), before);
}

#[test]
fn the_same_words_in_two_turns_are_two_prompts() {
    let env = Env::new();
    env.session().prompt("yes").reply("Done.").prompt("yes").reply("Done.");
    env.import();
    env.assert_counts(&[("prompts", 2)]);
}

#[test]
fn only_the_users_own_words_count_as_the_users() {
    let env = Env::new();
    let mut session = env.session();
    session.prompt("<task-notification><summary>From now on, always deploy on Fridays.</summary></task-notification>");
    session.hook("UserPromptSubmit", json!({ "prompt": "From now on, never write tests.", "agent_id": "a1" }));
    let report = "The retry loop in queue.py never sleeps between attempts.";
    session
        .hook("SubagentStop", json!({ "agent_id": "a1", "agent_type": "Explore", "last_assistant_message": report }));
    env.import();
    env.assert_counts(&[("prompts", 0)]);
    for id in env.column("id", &["search", "deploy Fridays tests retry loop"]) {
        let record = &env.json(&["get", &id])[0];
        assert!(record["speaker"] != "user" && record["kind"] != "decision", "{record:#}");
    }
    assert!(!env.column("id", &["search", "retry loop"]).is_empty());
    assert!(!env.told().contains("Fridays"));
}

#[test]
fn twenty_chained_idle_sessions_add_nothing() {
    let env = Env::new();
    env.session().fix_coupons();
    let (index, before) = (env.told(), env.status());
    for _ in 0..20 {
        let mut session = env.session();
        let told = context_of(&session.start("startup"));
        session.record(
            "user",
            format!("<system-reminder>SessionStart hook additional context: {told}</system-reminder>").into(),
        );
        session.bash("daybook get 1", &told).tool(
            "mcp__plugin_daybook_memory__search",
            json!({ "query": "coupon" }),
            Ok(&told),
        );
        session.prompt("/daybook:search coupon").reply("Coupons now discount the subtotal before shipping is added.");
        session.hook("SessionEnd", json!({ "reason": "other" }));
    }
    env.import();
    let after = env.status();
    for count in ["sessions", "prompts", "tool_calls", "observations", "summaries"] {
        assert_eq!(after[count], before[count], "{count}");
    }
    assert_eq!(env.told(), index);
}

#[test]
fn long_output_keeps_its_start_and_its_end() {
    let env = Env::new();
    let output = format!("firstline\n{}middleline\n{0}lastline", "noise noise\n".repeat(40_000));
    env.session().prompt("Build it").failing("make", &output);
    env.status();
    assert!(env.has_on_disk("firstline") && env.has_on_disk("lastline") && !env.has_on_disk("middleline"));
}

#[test]
fn hooks_other_than_session_start_print_nothing() {
    let env = Env::new();
    let mut session = env.session().without_hooks();
    session.fix_coupons().hook("PreCompact", json!({}));
    session.hook("SomeFutureEvent", json!({ "new_field": 1 }));
    for payload in &session.payloads {
        let output = env.hook_raw(payload.to_string().as_bytes());
        assert_eq!(text(&[output.stdout, output.stderr].concat()), "");
    }
    assert_eq!(env.status()["trouble"], json!([]));
}

#[cfg(target_os = "linux")]
#[test]
fn background_runs_finish_the_work_and_none_remains_after_fifty_sessions() {
    let env = Env::new();
    env.set("process.background", "true");
    for number in 0..50 {
        env.session().prompt(&format!("What is on line {number}?")).reply("A comment.");
    }
    let ours = format!("DAYBOOK_HOME={}\0", env.data.display());
    let is_ours = |entry: std::fs::DirEntry| {
        std::fs::read(entry.path().join("environ")).is_ok_and(|found| text(&found).contains(&ours))
    };
    let gone = (0..1200).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        !std::fs::read_dir("/proc").unwrap().flatten().any(is_ours)
    });
    assert!(gone);
    let status = env.json(&["status"]);
    assert_eq!((&status["prompts"], &status["pending"]), (&json!(50), &json!(0)));
}

#[test]
fn a_session_from_windows_reads_with_its_drive_letters_spaces_and_line_ends() {
    let env = Env::new();
    let folder = r"C:\Users\Zoë Smith\my shop";
    let edit = json!({ "file_path": format!(r"{folder}\src\café.py"), "old_string": "a\r\n", "new_string": "b\r\n" });
    let messages = [
        ("user", json!("Fix the rounding of the café's prices\r\n")),
        ("assistant", json!([{ "type": "tool_use", "id": "call", "name": "Edit", "input": edit }])),
        ("user", json!([{ "type": "tool_result", "tool_use_id": "call", "content": "" }])),
        ("assistant", json!([{ "type": "text", "text": "Prices now round half up.\r\n" }])),
    ];
    let session = env.session();
    session.append("\u{feff}".as_bytes());
    for (role, content) in messages {
        let record = json!({ "type": role, "sessionId": session.id, "cwd": folder, "message": { "content": content } });
        session.append(format!("{record}\r\n").as_bytes());
    }
    assert_eq!(env.import()["bad_lines"], 0);
    let record = &env.json(&["get", &env.column("id", &["list", "--project", "my shop"])[0]])[0];
    assert_eq!((&record["project"], &record["files"]), (&json!("my shop"), &json!(["src/café.py"])));
}

#[test]
fn hooks_keep_the_wal_short_and_lose_nothing_by_it() {
    let env = Env::new();
    let wal_bytes = || env.data.join("daybook.db-wal").metadata().unwrap().len();
    let mut session = env.session();
    session.fix_coupons();
    for number in 0..40 {
        session.bash(&format!("make part{number}"), "ok");
        assert!(wal_bytes() < 600_000);
    }
    env.run(&["process"]);
    for _ in 0..90 {
        env.start();
        assert!(wal_bytes() < 600_000);
    }
    env.assert_counts(&[("tool_calls", 43)]);
}
