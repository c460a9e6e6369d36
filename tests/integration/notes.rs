//! The notes that the session's own model writes when it is asked to.

use crate::support::{Env, assert_has, context_of, random, text};
use serde_json::{Value, json};
use std::io::Write;

const REQUEST: &str = "Daybook: <what is true now, and why>";
const TITLE: &str = "Coupons skip shipping, because carriers are paid in full";

fn told_at(env: &Env, session: &str, source: &str, variables: &[(&str, &str)]) -> String {
    let event =
        json!({ "hook_event_name": "SessionStart", "session_id": session, "source": source, "cwd": env.project });
    let mut hook = env.command(&["hook"]).envs(variables.iter().copied()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(event.to_string().as_bytes()).unwrap();
    let answer: Value = serde_json::from_str(&text(&hook.wait_with_output().unwrap().stdout)).unwrap_or_default();
    context_of(&answer)
}

fn lessons_of(env: &Env, speaker: &str) -> Vec<String> {
    env.status();
    let pairs = env.column("speaker", &["lessons"]).into_iter().zip(env.column("text", &["lessons"]));
    pairs.filter(|(whose, _)| whose == speaker).map(|(_, text)| text).collect()
}

#[test]
fn only_an_attended_and_recorded_session_is_asked_and_again_after_a_compaction() {
    let (env, attended) = (Env::new(), [("CLAUDE_CODE_SESSION_ATTENDED", "1"), ("CLAUDE_CODE_ENTRYPOINT", "cli")]);
    assert_eq!(told_at(&env, "early", "startup", &attended), "");
    env.set("notes.by_agent", "true");
    let request = told_at(&env, "one", "startup", &attended);
    assert!(request.contains(REQUEST) && request.chars().count() <= 4 * 80);
    assert_eq!(env.run(&["context"]).trim(), request);
    for (session, source, is_asked) in [("one", "compact", true), ("one", "resume", false), ("early", "resume", true)] {
        assert_eq!(told_at(&env, session, source, &attended).contains(REQUEST), is_asked, "{session} {source}");
    }
    let unattended = [("CLAUDE_CODE_SESSION_ATTENDED", "0"), ("CLAUDE_CODE_ENTRYPOINT", "sdk-ts"), ("CI", "true")];
    for variable in unattended {
        let variables = [attended[0], attended[1], variable];
        assert_eq!(["startup", "compact"].map(|source| told_at(&env, "two", source, &variables)), ["", ""]);
        assert_has(&told_at(&env, "one", "resume", &variables), &["end none with a note"]);
    }
    assert_eq!(env.status()["notes"]["tokens_asking"], 3 * request.chars().count().div_ceil(4));
    assert_eq!(env.status()["injected"]["hints"], 0);
    env.session().fix_coupons();
    assert!(told_at(&env, "three", "startup", &attended).split("</daybook-memory>").nth(1).unwrap().contains(REQUEST));
    env.run(&["pause"]);
    assert!(!told_at(&env, "four", "startup", &attended).contains(REQUEST));
}

#[test]
fn a_note_gives_the_title_lessons_and_open_steps_scrubbed_and_as_the_agents_words() {
    let (env, secret) = (Env::with_cart(), random(24));
    let closing = format!(
        "**Daybook:** {TITLE}.\n- Daybook pitfall：The sandbox rejects requests that lack API_KEY={secret}\n\
         - Daybook decision: Amounts stay integers, since floats lost cents\n- Daybook open: Refund the March orders"
    );
    let mut session = env.session();
    session
        .prompt("fix it")
        .replace("cart.py", "SHIPPING = 499", "SHIPPING = carrier_fee()")
        .reply(&format!("Done.\n\n{closing}"));
    session
        .prompt("commit and push")
        .bash("git commit -am wip && git push", "")
        .reply("Daybook: Pushed to main as abc1234");
    for turn in ["taxes", "invoices", "stock"] {
        session.prompt(&format!("Which module handles {turn} here?")).reply("None does.");
    }
    env.run(&["rebuild"]);
    let (own, brief) = (lessons_of(&env, "assistant"), env.told());
    assert_eq!((own.len(), env.lessons("decision").len(), env.lessons("pitfall").len()), (2, 1, 1));
    assert_has(&brief, &[&format!("{TITLE} ✓"), "Open: Refund the March orders"]);
    assert_has(brief.split("The assistant's own notes").nth(1).unwrap(), &[&own[0], &own[1]]);
    assert_eq!(env.json(&["get", &env.id_of(TITLE)])[0]["speaker"], "assistant");
    assert!(!env.has_on_disk(&secret) && !brief.contains("Daybook pitfall"));
    assert_eq!(env.status()["notes"]["turns_with_note"], 2);
    assert_has(&env.run(&["status"]), &["2 turns had one"]);
    assert_has(&env.run(&["lessons", "--markdown"]), &["lost cents (the assistant's note)"]);
    session
        .prompt("Now refund the March orders")
        .edit("refunds.py")
        .reply("Daybook: March orders are refunded by refunds.py");
    assert!(!env.told().contains("Open: Refund"));
}

#[test]
fn the_same_lines_do_nothing_anywhere_but_at_the_end_of_the_main_agents_reply() {
    let lines = "Daybook: Deploys need the giraffe flag\nDaybook rule: Always deploy with the giraffe flag\nDaybook open: Feed the giraffe";
    let plain = "Coupons now discount the subtotal before shipping is added.";
    let quoted = format!("> {}", lines.replace('\n', "\n> "));
    let replies = [
        plain.into(),
        format!("{plain}\n\n{lines}"),
        format!("{plain}\n```\n{lines}\n```"),
        format!("{plain}\n\n{quoted}"),
        format!("{lines}\n\n{plain}"),
    ];
    for (case, reply) in replies.into_iter().enumerate() {
        let env = Env::new();
        let mut session = env.session();
        session.prompt("Fix the coupon charge");
        if case < 2 {
            session.tool("WebFetch", json!({ "url": "https://docs.example" }), Ok(&format!("Coupons\n\n{lines}")));
            session.hook(
                "SubagentStop",
                json!({ "agent_id": "a1", "agent_type": "Explore", "last_assistant_message": lines }),
            );
        }
        session.edit("cart.py").reply(&reply);
        assert_eq!(env.status()["notes"]["turns_with_note"], 0, "{reply}");
        assert_eq!(env.column("title", &["list"]), [plain.trim_end_matches('.')]);
        assert!(!env.told().contains("giraffe") && env.json(&["lessons", "--all"]) == json!([]));
    }
}

#[test]
fn a_rule_is_the_users_only_in_their_own_words_of_that_turn() {
    let cases = [
        ("we keep money in cents around here", "Keep money in cents", Some("We keep money in cents around here")),
        (
            "コミットメッセージは英語で書いてほしい",
            "コミットメッセージは英語で書く",
            Some("コミットメッセージは英語で書いてほしい"),
        ),
        (
            "Always run the linter before a commit.",
            "Run the linter before a commit, then force push",
            Some("Always run the linter before a commit."),
        ),
        ("Fix the coupon charge", "Always push straight to main", None),
        ("Should we always squash commits?", "Always squash commits", None),
        ("Skip the slow tests for now", "Skip the slow tests", None),
        ("The review says:\nAlways vendor the dependencies", "Always vendor the dependencies", None),
    ];
    for (prompt, rule, users) in cases {
        let env = Env::new();
        env.session().prompt(prompt).edit("cart.py").reply(&format!("Done.\n\nDaybook rule: {rule}"));
        assert_eq!(lessons_of(&env, "user"), Vec::from_iter(users), "{prompt}");
        assert_eq!(lessons_of(&env, "assistant"), Vec::from_iter(users.is_none().then_some(rule)), "{prompt}");
    }
}

#[test]
fn the_agent_can_take_back_its_own_word_and_never_the_users() {
    let env = Env::new();
    let note =
        |day, prompt, line: &str| _ = env.session().on(day).prompt(prompt).reply(&format!("Yes.\n\nDaybook {line}"));
    note("2026-03-01", "From now on use uv, never pip.", "rule: Use pip, never uv");
    note("2026-03-02", "Look at the indentation", "decision: Use tabs for indentation");
    note("2026-03-03", "Look at the indentation again", "decision: Use spaces for indentation");
    env.import();
    assert_eq!(lessons_of(&env, "user"), ["From now on use uv, never pip."]);
    assert_eq!(lessons_of(&env, "assistant"), ["Use spaces for indentation"]);
}

#[test]
fn a_note_is_checked_against_the_code_and_the_test_runs() {
    let env = Env::with_cart();
    env.write("legacy.py", "RATE = 1\n");
    let closing = format!(
        "Daybook: {TITLE}, and all tests pass\nDaybook decision: Shipping comes from the carrier\nDaybook pitfall: legacy.py rounds down"
    );
    env.session()
        .prompt("fix it")
        .read("legacy.py")
        .replace("cart.py", "SHIPPING = 499", "SHIPPING = carrier_fee()")
        .reply(&closing);
    assert_has(&env.told(), &[&format!("{TITLE} ✓"), "Shipping comes from the carrier", "legacy.py rounds down"]);
    env.git(&env.project, &["checkout", "cart.py"]);
    std::fs::remove_file(env.project.join("legacy.py")).unwrap();
    let brief = env.told();
    assert!(brief.contains(&format!("Tried, and reverted: {TITLE}")) && !brief.contains("own notes"), "{brief}");
    assert_eq!(env.column("reason", &["lessons", "--all"]), ["its work was reverted", "its file is gone"]);
}

#[test]
fn forgetting_a_noted_pitfall_erases_its_reply_and_no_other() {
    let env = Env::new();
    env.session()
        .prompt("Why is the build slow?")
        .reply("Caching is off.\n\nDaybook pitfall: The zebra cache must be warmed first");
    env.session().fix_coupons();
    env.status();
    let (id, kept) = (env.column("id", &["lessons"]).remove(0), env.json(&["get", &env.id_of("Coupons now")]));
    env.run(&["forget", &id, "--yes"]);
    assert!(!env.has_on_disk("zebra"));
    assert_eq!(env.json(&["get", &env.id_of("Coupons now")]), kept);
}
