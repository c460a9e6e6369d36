//! Rules and decisions, from every place in which the user speaks and from no other.

use crate::support::{Env, assert_has};
use serde_json::{Value, json};

const NONE: [&str; 0] = [];

fn rules_after(prompts: &[&str]) -> Vec<String> {
    let env = Env::new();
    for (number, prompt) in (1..).zip(prompts) {
        env.session().on(&format!("2025-03-{number:02}")).prompt(prompt).reply("Understood.");
    }
    [env.lessons("rule"), env.lessons("decision")].concat()
}

#[test]
fn a_rule_beside_a_task_is_still_told_fifty_sessions_later() {
    let env = Env::new();
    let prompt = "Fix the date parser. And don't touch legacy/, it's frozen.";
    env.session().on("2025-01-01").prompt(prompt).edit("dates.py").reply("Fixed the date parser.");
    for number in 0..50 {
        env.session().without_hooks().commit(&format!("Add report number {number}"));
    }
    env.import();
    assert_has(&env.told(), &["The user's rules\n#", " Don't touch legacy/, it's frozen.\n"]);
}

#[test]
fn rules_are_heard_in_ordinary_speech() {
    let rules = ["Next time, run the linter before you say it's done.", "Bitte nie direkt auf main pushen."];
    assert_eq!(rules_after(&rules), rules);
}

#[test]
fn a_rule_ends_only_when_the_user_says_otherwise() {
    let standing = rules_after(&["every test must run without the network", "Replace the test runner with vitest"]);
    assert_eq!(standing, ["Every test must run without the network"]);
    assert_eq!(
        rules_after(&["Always use tabs.", "meh, spaces after all"]),
        ["Spaces after all (was: Always use tabs.)"]
    );
    let scoped = ["In billing, always use Postgres for storage", "In search, always use Redis for storage"];
    assert_eq!(rules_after(&scoped), scoped);
    let by_file = ["Always use single quotes in JavaScript.", "Always use double quotes in Python, not single quotes."];
    assert_eq!(rules_after(&by_file), by_file);
    let moved = [
        "Let's go with SQLite for the orders.",
        "Change of plan: we're moving the orders to Postgres instead of SQLite.",
    ];
    assert_eq!(rules_after(&moved), moved[1..]);
    let changed = "In billing, always use SQLite for storage";
    assert_eq!(rules_after(&[scoped[0], scoped[1], changed]), [scoped[1], changed]);
}

#[test]
fn an_answer_to_the_agent_is_a_decision() {
    let env = Env::new();
    let mut session = env.session();
    session.prompt("Sync the orders").remark("Poll, or use a webhook?").edit("webhook.py").reply("Started on it.");
    session.prompt("the other one, we have no public URL").reply("Switched.");
    let question = "Which database should hold the jobs?";
    let call = json!([{ "type": "tool_use", "id": "ask", "name": "AskUserQuestion", "input": {} }]);
    let result = json!([{ "type": "tool_result", "tool_use_id": "ask", "content": "Answered." }]);
    session.record("assistant", call);
    session.record_with("user", result, json!({ "toolUseResult": { "answers": { question: "Postgres" } } }));
    let decided = ["Poll, not use a webhook: we have no public URL".into(), format!("{question} Postgres")];
    assert_eq!(env.lessons("decision"), decided);
}

#[test]
fn the_user_speaks_in_the_queue_in_a_refusal_in_a_command_and_through_a_channel() {
    let env = Env::new();
    let mut session = env.session().without_hooks();
    let rules = [
        "Never edit gen/ by hand.",
        "Always ask before pushing.",
        "Use uv, never pip",
        "Never log tokens.",
        "Always squash commits.",
    ];
    session.prompt("Add the exporter");
    session.record_with("queue-operation", Value::Null, json!({ "operation": "enqueue", "content": rules[0] }));
    session.record_with(
        "attachment",
        Value::Null,
        json!({ "attachment": { "type": "queued_command", "prompt": rules[0] } }),
    );
    session.record_with("queue-operation", Value::Null, json!({ "operation": "enqueue", "content": rules[1] }));
    let refusal =
        format!("The user doesn't want to proceed with this tool use. To proceed, the user said:\n{}", rules[2]);
    session.tool("Bash", json!({ "command": "pip install rich" }), Err(&refusal));
    session.prompt(&format!(
        "<command-name>/build</command-name><command-args>the invoice page. {}</command-args>",
        rules[3]
    ));
    let message = format!("<channel source=\"chat\" user=\"u1\">Check the ledger. {}</channel>", rules[4]);
    session.record_with("user", message.into(), json!({ "isMeta": true, "origin": { "kind": "channel" } }));
    assert_eq!(env.lessons("rule"), rules);
    env.assert_counts(&[("queued_prompts", 2)]);
    for word in ["invoice", "ledger"] {
        assert_has(&env.run(&["search", word]), &[word]);
    }
}

#[test]
fn a_queued_message_that_becomes_a_prompt_is_stored_once() {
    let env = Env::new();
    let mut session = env.session().without_hooks();
    session.prompt("Add the exporter");
    session.record_with(
        "queue-operation",
        Value::Null,
        json!({ "operation": "enqueue", "content": "Then the importer" }),
    );
    env.import();
    session.prompt("Then the importer").reply("Added both.");
    env.import();
    env.assert_counts(&[("prompts", 2), ("queued_prompts", 0)]);
}

#[test]
fn what_others_wrote_is_not_the_users_rule() {
    let pasted = [
        "The review bot says:\nAlways use snake case for columns.",
        "Look at this\n\n**Medium**\nAlways use snake case for columns.",
        "lint[bot] commented 2 hours ago\nAlways use snake case for columns.\n\nthoughts?",
        "> Always use snake case for columns.\nIs that right?",
        "<scheduled-task>Always use snake case for columns.</scheduled-task>",
        "<channel source=\"webhook\" path=\"/\">Always use snake case for columns.</channel>",
    ];
    assert_eq!(rules_after(&pasted), NONE);
    let (env, rule) = (Env::new(), "Always use snake case for columns.");
    let mut session = env.session();
    session.hook("UserPromptSubmit", json!({ "prompt": rule }));
    session.record_with("user", rule.into(), json!({ "origin": { "kind": "coordinator" } }));
    session.bash("cat notes.txt", rule).reply(rule);
    assert_eq!(env.lessons("rule"), NONE);
}

#[test]
fn a_rewound_prompt_lays_down_nothing() {
    let env = Env::new();
    let mut session = env.session().without_hooks();
    session.record_with("user", "Never edit gen/ by hand.".into(), json!({ "parentUuid": "a" }));
    session.record_with("assistant", "Understood.".into(), json!({ "parentUuid": "b" }));
    session.record_with("system", Value::Null, json!({ "parentUuid": "b", "subtype": "stop_hook_summary" }));
    session.record_with("user", "Always ask before pushing.".into(), json!({ "parentUuid": "c" })).reply("I will.");
    env.import();
    session.record_with("user", "Add the exporter".into(), json!({ "parentUuid": "c" })).reply("Added.");
    assert_eq!(env.lessons("rule"), ["Never edit gen/ by hand."]);
}

#[test]
fn a_rule_is_told_once_however_often_it_is_repeated_and_not_if_the_instructions_have_it() {
    let env = Env::new();
    env.session().prompt("Never edit gen/ by hand.").reply("Understood.");
    for _ in 0..3 {
        env.session().prompt("Go on").reply("I will never edit gen/ by hand.");
    }
    assert_eq!((env.lessons("rule").len(), env.column("sessions", &["lessons"])), (1, vec!["1".into()]));
    assert_has(&env.told(), &["The user's rules"]);
    env.write("AGENTS.md", "- Do not edit gen/ by hand\n");
    assert!(!env.told().contains("The user's rules"));
}

#[test]
fn a_terse_order_is_a_rule_if_the_agent_promises_to_keep_to_it() {
    let env = Env::new();
    env.session().on("2025-03-01").prompt("use tabs").reply("Understood, I will indent with tabs from now on.");
    assert_eq!([env.lessons("rule"), env.lessons("decision")].concat(), ["Use tabs"]);
}

#[test]
fn a_brief_counts_the_lessons_that_it_leaves_out_up_to_a_thousand() {
    let env = Env::new();
    let lay_down = |numbers: std::ops::Range<usize>| {
        let mut session = env.session().without_hooks();
        for number in numbers {
            session.prompt(&format!("Never touch table{number} or queue{number}.")).reply("Understood.");
        }
        env.import();
    };
    lay_down(0..131);
    assert_has(&env.told(), &["\n100 more: `daybook lessons`"]);
    lay_down(131..1200);
    assert_has(&env.told(), &["\nAt least 1000 more: `daybook lessons`"]);
}
