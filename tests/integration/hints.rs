//! Hints in mid-session.

use crate::support::{Env, assert_has};

fn hinting(env: Env) -> Env {
    for kind in ["errors", "files", "prompts"] {
        env.set(&format!("hints.{kind}"), "true");
    }
    env
}

fn error(line: u32, time: &str) -> String {
    format!(
        "FAIL: test_coupon (tests.test_cart)\n  File \"/w{line}/cart.py\", line {line}\nAssertionError: {line} != 1399\nRan 2 tests in {time}s"
    )
}

fn with_history() -> Env {
    let env = hinting(Env::with_cart());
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

fn lint(message: &str) -> String {
    format!("[lint] $ golangci-lint run ./...\n{message}\nerror: the task lint of this project failed with status 1")
}

#[test]
fn an_error_is_known_by_its_rare_lines_and_the_hint_says_the_fix() {
    let env = hinting(Env::with_cart());
    let (unused, shadowed) =
        ("cart.py:4:1: the function subtotal is unused", "cart.py:9:2: the name off shadows an import");
    for (message, old, new) in [(unused, "def subtotal", "def _subtotal"), (shadowed, "items, off", "items, rebate")] {
        let mut session = env.session();
        session.prompt("Make the linter pass").failing("make lint", &lint(message)).replace("cart.py", old, new);
        session.bash("make lint", "").reply("The linter accepts the cart module again.");
    }
    let flaky = "net.py:3: the connection to the registry was reset";
    env.session()
        .prompt("Run it")
        .failing("make lint", &lint(flaky))
        .edit("cart.py")
        .bash("make test", "")
        .reply("Edited the cart module.");
    env.status();
    let hint = |message: &str| env.session().failing("make lint", &lint(message)).hints();
    assert_has(&hint(&unused.replace(":4:", ":71:")), &["The fix: `def subtotal` → `def _subtotal` in cart.py"]);
    assert_eq!([hint("tax.py:2:1: the variable rate is never read"), hint(""), hint(flaky)], ["", "", ""]);
}

#[test]
fn a_file_has_only_its_dead_ends_told_under_any_of_its_names() {
    let env = hinting(Env::with_cart());
    let mut session = env.session();
    session
        .prompt("Why does the total not round?")
        .read("cart.py")
        .reply("The total never rounds, because discounted truncates.");
    env.status();
    assert_eq!(env.session().read("cart.py").hints(), "");
    session
        .prompt("Cache the subtotal")
        .replace("cart.py", "sum(items)", "cached_sum(items)")
        .reply("Cached the subtotal of the cart in memory.");
    session.prompt("revert that").replace("cart.py", "cached_sum(items)", "sum(items)").reply("Reverted.");
    env.git(&env.project, &["mv", "cart.py", "basket.py"]);
    env.commit_all();
    env.status();
    assert_has(&env.session().read("basket.py").hints(), &["Tried, and reverted: Cached the subtotal"]);
}

#[test]
fn a_prompt_about_old_trouble_gets_its_fix_and_a_routine_one_nothing() {
    let env = hinting(Env::new());
    env.session()
        .prompt("Customers are getting two receipts. Fix it.")
        .edit("hooks.py")
        .reply("Webhook events are now deduplicated by their id.");
    let routine = "Review the changed files and simplify the error handling";
    for module in ["tax", "cart", "mail"] {
        env.session()
            .prompt(routine)
            .edit(&format!("{module}.py"))
            .reply(&format!("Simplified the error handling of the {module} module."));
    }
    env.status();
    assert_has(&env.session().prompt("customers get two receipts again").hints(), &["deduplicated"]);
    assert_eq!(env.session().prompt(routine).hints(), "");
}

#[test]
fn an_error_that_is_pasted_gets_its_fix_too() {
    let env = with_history();
    assert_has(&env.session().prompt(&error(40, "0.2")).hints(), &["fixed the same error"]);
}

#[test]
fn a_new_installation_hints_only_at_lessons_and_earlier_silence_stays() {
    let env = Env::with_cart();
    let mut session = env.session();
    session.prompt("Fix the total").failing("pytest", &error(4, "0.1")).replace("cart.py", "499", "500");
    session.bash("pytest", "2 passed").reply("The shipping fee in the cart is now five euros.");
    env.session().prompt("Never edit cart.py by hand.").reply("Understood.");
    env.status();
    assert_eq!(env.session().failing("pytest", &error(40, "0.2")).hints(), "");
    assert_has(&env.session().read("cart.py").hints(), &["by hand"]);
    env.run(&["config", "unset", "hints.lessons"]);
    assert_eq!(env.session().read("cart.py").hints(), "");
}
