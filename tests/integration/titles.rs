//! Which work gets a row in the index, and under what title.

use crate::support::{Env, assert_has};
use serde_json::json;

fn rows(env: &Env) -> Vec<String> {
    let told = env.told();
    let rows = told.lines().filter_map(|line| line.strip_prefix('#')?.rsplit_once(" ~")?.0.splitn(4, ' ').nth(3));
    rows.map(String::from).collect()
}

fn with_vague_work() -> Env {
    let env = Env::with_cart();
    env.session()
        .prompt("do it")
        .replace("cart.py", "SHIPPING = 499", "SHIPPING = fee_by_weight(parcel)")
        .reply("Done.");
    env.status();
    env
}

#[test]
fn work_is_retitled_when_its_commit_arrives_and_stays_so_after_a_rebuild() {
    let env = with_vague_work();
    assert!(rows(&env).is_empty());
    let id = env.column("id", &["list"]);
    env.git(&env.project, &["commit", "-am", "feat(cart): charge shipping by the parcel's weight (#12)"]);
    assert_eq!(rows(&env), ["Charge shipping by the parcel's weight ✓"]);
    env.run(&["rebuild"]);
    assert_eq!((rows(&env).len(), env.column("id", &["list"])), (1, id));
}

#[test]
fn a_pull_request_titles_work_whose_commit_says_nothing() {
    let env = with_vague_work();
    env.git(&env.project, &["checkout", "-b", "fees"]);
    env.git(&env.project, &["commit", "-am", "wip"]);
    env.git(&env.project, &["checkout", "main"]);
    env.status();
    let message = "Merge pull request #7 from acme/fees\n\nCharge shipping by the parcel's weight";
    env.git(&env.project, &["merge", "--no-ff", "fees", "-m", message]);
    env.status();
    assert_eq!(rows(&env), ["Charge shipping by the parcel's weight ✓"]);
}

#[test]
fn a_plan_its_edits_its_review_fixes_and_its_commit_are_one_row() {
    let env = Env::new();
    let mut session = env.session();
    let plan = json!({ "file_path": env.home.join(".claude/plans/a.md"), "content": "# Plan: Retry failed webhooks\n\n1. Edit" });
    session
        .prompt("Webhooks get lost when the receiver is down. Make a plan.")
        .tool("Write", plan, Ok(""))
        .reply("The plan is ready.");
    session.prompt("Start with the sender module").edit("hooks.py").reply("Added a retry loop to the webhook sender.");
    session
        .prompt("The review wants a test for the delay")
        .edit("test_hooks.py")
        .reply("Added a test of the retry delay.");
    session.prompt("Rename the counter to attempts").edit("hooks.py").reply("Renamed the retry counter to attempts.");
    session
        .prompt("commit")
        .bash("git commit -am 'Retry failed webhooks with exponential backoff'", "")
        .reply("Committed.");
    assert_eq!(rows(&env), ["Retry failed webhooks with exponential backoff"]);
}

#[test]
fn a_plan_that_is_handed_over_gives_its_subject_and_its_reasoned_choices() {
    let env = Env::new();
    let choice = "Jobs wait in a Postgres table rather than Redis because ops runs one store.";
    let plan = format!(
        "Implement the following plan:\n\n# Plan: Queue invoice emails in a job table\n\n{choice}\n\nIf you need specific details from before exiting plan mode, read on."
    );
    env.session().prompt(&plan).edit("jobs.py").edit("mail.py").reply("Done.");
    assert_eq!(rows(&env), ["Queue invoice emails in a job table"]);
    assert_eq!(env.lessons("decision"), [format!("{choice} (approved plan)")]);
}

#[test]
fn errands_greetings_and_a_pasted_index_are_no_rows() {
    let env = Env::new();
    env.session().prompt("hi there").reply("Hello! What would you like to work on today?");
    env.session().prompt("push it").bash("git push", "").reply("Pushed the retry changes to the origin remote.");
    env.session()
        .prompt("go to the billing branch")
        .bash("git switch billing", "")
        .reply("Switched to the billing branch of the shop.");
    let index = "#1 13:18 🟡 Coupons discount the subtotal ✓ ~126\n#2 13:19 🟢 Orders export as CSV ✓ ~80";
    env.session().prompt(index).reply("Coupons discount the subtotal, and orders export as CSV.");
    env.status();
    assert_eq!(rows(&env), [""; 0]);
}

#[test]
fn a_long_statement_is_shortened_to_a_whole_one() {
    let env = Env::new();
    let reply = "The invoice export now streams its rows in batches of five hundred, so that the largest customers no longer run the worker out of memory.";
    env.session().prompt("The invoice export runs out of memory").edit("export.py").reply(reply);
    assert_eq!(rows(&env), ["The invoice export now streams its rows in batches of five hundred"]);
}

#[test]
fn growing_snapshots_of_one_message_are_stored_once() {
    let env = Env::new();
    let mut session = env.session().without_hooks();
    session.prompt("Why is the export slow?");
    for text in ["The export", "The export scans", "The export scans every order twice."] {
        let message = json!({ "id": "msg_1", "role": "assistant", "content": [{ "type": "text", "text": text }] });
        session.record_with("assistant", json!(null), json!({ "message": message }));
    }
    env.import();
    let export = env.run(&["export"]);
    assert_eq!(export.matches("\"kind\":\"reply\"").count(), 1);
    assert_has(&export, &["every order twice"]);
}

#[test]
fn a_commit_that_is_reworded_gives_its_new_subject() {
    let env = Env::with_cart();
    let reply = "The shipping fee in the cart now depends on the weight of the parcel.";
    env.session().prompt("Charge by weight").replace("cart.py", "499", "by_weight(parcel)").reply(reply);
    env.git(&env.project, &["commit", "-am", "wip"]);
    env.status();
    env.git(&env.project, &["commit", "--amend", "-m", "Charge shipping by the parcel's weight"]);
    env.status();
    assert_eq!(rows(&env), ["Charge shipping by the parcel's weight ✓"]);
}
