//! Hints in mid-session.

use crate::support::{Env, assert_has};

fn error(line: u32, time: &str) -> String {
    format!(
        "FAIL: test_coupon (tests.test_cart)\n  File \"/w{line}/cart.py\", line {line}\nAssertionError: {line} != 1399\nRan 2 tests in {time}s"
    )
}

fn with_history() -> Env {
    let env = Env::with_cart();
    let mut session = env.session();
    session.prompt("Customers with a coupon are charged too little. Fix it.").failing("pytest", &error(12, "0.31"));
    session.replace("cart.py", " + SHIPPING, off)", ", off) + SHIPPING").bash("pytest", "2 passed");
    session.reply("Coupons now discount the subtotal before shipping is added.");
    env.run(&["remember", "Prices are integer cents, never floats", "--file", "cart.py"]);
    env.status();
    env
}

/// A hint is context, and nothing else.
#[test]
fn each_kind_of_hint_comes_once_is_small_and_only_adds_context() {
    for (setting, wanted) in
        [("errors", "Coupons now discount"), ("files", "integer cents"), ("prompts", "Coupons now discount")]
    {
        let env = with_history();
        let act = |session: &mut crate::support::Session| match setting {
            "errors" => _ = session.failing("pytest -x", &error(40, "1.2")),
            "files" => _ = session.read("cart.py"),
            _ => _ = session.prompt("Does the coupon discount apply to shipping?"),
        };
        let mut session = env.session();
        act(&mut session);
        let answer = session.answers[0].clone();
        let hint = session.hints();
        assert_has(&hint, &[wanted, "<daybook-memory>"]);
        assert!(hint.chars().count() <= 600);
        let event = &session.payloads[0]["hook_event_name"];
        assert_eq!(
            answer,
            serde_json::json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": hint } })
        );
        act(&mut session);
        assert_eq!(session.hints(), "");
        env.set(&format!("hints.{setting}"), "false");
        let mut session = env.session();
        act(&mut session);
        assert_eq!(session.hints(), "");
    }
}

#[test]
fn what_is_unrelated_and_any_subagent_get_silence() {
    let env = with_history();
    let mut session = env.session();
    session.prompt("Add shipping labels to the warehouse export").prompt("fix it").read("other.py");
    session.failing("pytest", "FAIL: test_login (tests.test_auth)\nAssertionError: 1 != 2");
    let call = serde_json::json!({ "agent_id": "a", "tool_name": "Bash", "tool_input": { "command": "pytest" }, "error": error(12, "0.31") });
    session.hook("PostToolUseFailure", call);
    assert_eq!(session.hints(), "");
}

#[test]
fn status_counts_what_was_injected_and_only_the_models_reading_of_it() {
    let env = with_history();
    env.told();
    let id = &env.column("id", &["list"])[0];
    env.run(&["get", id]);
    let injected = |key: &str| env.json(&["status"])["injected"][key].as_u64().unwrap();
    assert_eq!([injected("indexes"), injected("records_offered"), injected("records_read")], [1, 2, 0]);
    env.command(&["get", id]).env("CLAUDECODE", "1").output().unwrap();
    assert!(injected("records_read") == 1 && injected("tokens") > 50);
}
