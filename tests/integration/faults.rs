//! A hook never gets in the way, and what it accepted is never lost.

use crate::support::{Env, assert_has, context_of, files_below, random};
use serde_json::json;
use std::fs;
use std::io::Write;

#[test]
fn a_hook_exits_zero_on_any_input_or_usage() {
    let env = Env::new();
    let nested = format!("{{\"tool_input\":{}", "[".repeat(100_000));
    let wrong_types = r#"{"hook_event_name":"Stop","session_id":7}"#;
    for input in ["", "{", "[]", "null", "\0\u{ff}", r#"{"hook_event_name":"Stop"}"#, wrong_types, &nested] {
        assert!(env.hook_raw(input.as_bytes()).stdout.is_empty());
    }
    assert_eq!(env.command(&["hook", "--no-such-flag"]).output().unwrap().status.code(), Some(0));
    assert_has(env.start()["systemMessage"].as_str().unwrap(), &["could not read its event"]);
}

#[test]
fn a_hook_exits_zero_when_nothing_can_be_written() {
    let mut env = Env::cold();
    fs::write(env.home.join("file"), "").unwrap();
    env.data = env.home.join("file/data");
    env.session().fix_coupons();
    assert_has(env.start()["systemMessage"].as_str().unwrap(), &["cannot create"]);
}

#[test]
fn with_a_corrupt_store_events_wait_and_the_user_is_told() {
    let env = Env::new();
    let database = env.data.join("daybook.db");
    fs::write(&database, "not a database ".repeat(500)).unwrap();
    let mut session = env.session();
    session.fix_coupons();
    fs::remove_file(&session.transcript).unwrap();
    assert_has(env.start()["systemMessage"].as_str().unwrap(), &["not a database", "daybook doctor"]);
    assert_has(&env.error(&["doctor"]), &["1 problem"]);
    assert_has(&env.error(&["list"]), &["daybook repair"]);

    env.assert_counts(&[("prompts", 1), ("tool_calls", 3), ("observations", 1), ("pending", 0)]);
}

#[test]
fn with_a_locked_store_events_are_spooled_scrubbed_and_still_told() {
    let env = Env::new();
    env.status();
    let holder = env.database();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    let token = random(36);
    let mut session = env.session();
    session.bash("env", &format!("ghp_{token}")).fix_coupons();
    fs::remove_file(&session.transcript).unwrap();
    assert_eq!(env.json(&["status"])["pending"], 6);
    assert!(!env.has_on_disk(&token));
    assert_has(&context_of(&env.start()), &["discount the subtotal", "Open: Refund the affected orders"]);

    drop(holder);
    env.assert_counts(&[("prompts", 1), ("tool_calls", 4), ("pending", 0)]);
}

#[test]
fn a_hook_ends_although_stdin_stays_open() {
    let env = Env::new();
    let whole = json!({ "hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "hello" }).to_string();
    for input in [&whole[..20], &whole] {
        let mut child = env.command(&["hook"]).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(input.as_bytes()).unwrap();
        assert!(child.wait().unwrap().success());
    }
    env.assert_counts(&[("prompts", 1)]);
}

#[test]
fn first_starts_at_once_compile_under_a_lock_and_drop_nothing() {
    let env = Env::cold();
    std::thread::scope(|scope| {
        for number in 0..12 {
            let mut session = env.session();
            scope.spawn(move || session.prompt(&format!("Question {number}")).id.len());
        }
    });
    fs::remove_dir_all(env.home.join(".claude")).unwrap();
    env.assert_counts(&[("prompts", 12), ("failed", 0)]);
}

#[test]
fn a_store_from_a_newer_version_is_left_untouched() {
    let env = Env::new();
    env.status();
    env.database().execute_batch("PRAGMA user_version = 999").unwrap();
    env.session().prompt("hello");
    assert_has(&env.error(&["list"]), &["newer Daybook", "upgrade"]);
    assert_has(&env.error(&["repair"]), &["newer Daybook"]);
    assert_eq!(env.database().query_row("SELECT count(*) FROM events", [], |row| row.get::<_, i64>(0)).unwrap(), 0);
    assert_eq!(files_below(&env.data.join("spool")).count(), 1);
}

#[test]
fn a_compiled_component_that_was_written_to_is_compiled_again() {
    let env = Env::cold();
    let mut session = env.session();
    session.prompt("First question");
    let compiled = files_below(&env.data.join("cache")).find(|file| file.extension().unwrap() == "cwasm").unwrap();
    let mut code = fs::read(&compiled).unwrap();
    code[8192..100_000].fill(0xcc);
    fs::write(&compiled, code).unwrap();
    session.prompt("Second question");
    fs::remove_file(&session.transcript).unwrap();
    env.assert_counts(&[("prompts", 2), ("failed", 0)]);
}

#[cfg(unix)]
#[test]
fn a_hook_that_can_write_no_byte_exits_zero_and_says_so() {
    let env = Env::new();
    let payload = json!({ "hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "hello" }).to_string();
    let output = env.limited("-f 0", &["hook"], payload.as_bytes());
    assert!(output.status.success());
    assert_has(&crate::support::text(&output.stdout), &["systemMessage", "not recording"]);
}

#[test]
fn with_an_event_and_no_arguments_it_acts_as_the_hook() {
    let env = Env::new();
    let event =
        serde_json::json!({ "hook_event_name": "UserPromptSubmit", "session_id": "old", "prompt": "Print the zebra" });
    let mut bare = env.command(&[]).spawn().unwrap();
    std::io::Write::write_all(&mut bare.stdin.take().unwrap(), event.to_string().as_bytes()).unwrap();
    assert!(bare.wait().unwrap().success() && env.has_on_disk("zebra"));
    assert_has(&env.error(&[]), &["Usage:"]);
}

#[cfg(unix)]
#[test]
fn install_and_doctor_name_a_client_that_is_too_old() {
    let env = Env::new();
    env.tool("claude", "echo '2.1.99 (Claude Code)'");
    for command in ["install", "doctor"] {
        assert_has(&env.run(&[command]), &["2.1.99 is older than 2.1.139", "claude update"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn it_records_and_distils_within_four_gigabytes_of_address_space() {
    let env = Env::new();
    for payload in &env.session().without_hooks().commit("Add the parser").payloads {
        env.limited("-v 4000000", &["hook"], payload.to_string().as_bytes());
    }
    assert!(env.has_on_disk("Add the parser") && env.limited("-v 4000000", &["process"], b"").status.success());
    assert_eq!(env.json(&["status"])["trouble"], serde_json::json!([]));
    assert_eq!(env.column("title", &["list"]), ["Add the parser"]);
}
