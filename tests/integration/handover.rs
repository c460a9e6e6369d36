//! What a session is told of where its branch was left.

use crate::support::{Env, assert_has};
use serde_json::json;

#[test]
fn a_branch_is_told_its_own_last_session() {
    let env = Env::with_cart();
    env.git(&env.project, &["checkout", "-b", "retry"]);
    let mut own = env.session().without_hooks();
    own.branch = "retry".into();
    own.fix_coupons();
    for number in 0..8 {
        env.session().without_hooks().commit(&format!("Add report number {number}"));
    }
    env.import();
    assert_has(&env.told(), &["This branch (", ", retry, #", "Open: Refund the affected orders", "Last session ("]);
}

#[test]
fn headless_runs_and_greetings_do_not_displace_it() {
    let env = Env::with_cart();
    env.session().without_hooks().fix_coupons();
    for number in 0..12 {
        let mut run = env.session().without_hooks();
        run.record_with("user", "Bump the version".into(), json!({ "entrypoint": "sdk-cli" }));
        run.edit("version.py").reply(&format!("Bumped the package version to 1.{number}."));
        env.session().without_hooks().prompt("hi").reply("Hello!");
    }
    env.import();
    let told = env.told();
    assert_has(told.lines().find(|line| line.starts_with("Last session")).unwrap(), &["Coupons now discount"]);
    assert_has(&told, &["Open: Refund the affected orders"]);
}

#[test]
fn a_session_killed_in_mid_turn_leaves_its_request_and_its_files() {
    let env = Env::with_cart();
    env.session().prompt("Raise the shipping fee for heavy parcels").replace("cart.py", "499", "599");
    assert_has(&env.told(), &["Open: Unfinished: Raise the shipping fee", "Uncommitted: cart.py"]);
}

#[test]
fn a_declined_offer_is_not_open_and_a_list_of_undone_work_is() {
    let env = Env::new();
    let mut session = env.session();
    session
        .prompt("Add paging to the orders")
        .edit("a.py")
        .reply("Orders are paged now. Shall I add response caching too?");
    session.prompt("no").reply("Fine.");
    assert!(!env.told().contains("Open:"));
    let reply = "Invoices are paged now.\n\nNot done yet:\n- Document the cursor format\n- Migrate the admin page";
    env.session().prompt("Add paging to the invoices").edit("b.py").reply(reply);
    assert_has(&env.told(), &["Open: Document the cursor format", "Open: Migrate the admin page"]);
}

#[test]
fn a_cause_that_was_taken_back_is_no_finding() {
    let env = Env::new();
    let mut session = env.session();
    session.prompt("Why do logins expire early?").reply("The session cache evicts tokens too early, so logins expire.");
    session.prompt("It still happens without it").reply("I was wrong, the server clock runs five minutes fast.");
    let told = env.told();
    assert!(told.contains("clock runs five minutes fast") && !told.contains("cache"), "{told}");
}

#[test]
fn housekeeping_after_a_stop_hook_does_not_replace_the_answer() {
    let env = Env::new();
    let mut session = env.session();
    session.fix_coupons().remark("Updated the session log, as the hook asked.");
    let again =
        json!({ "stop_hook_active": true, "last_assistant_message": "Updated the session log, as the hook asked." });
    session.hook("Stop", again);
    let told = env.told();
    assert!(told.contains("Coupons now discount") && !told.contains("session log"), "{told}");
}

#[test]
fn work_with_no_good_title_is_handed_over_by_its_request() {
    let env = Env::with_cart();
    env.session().prompt("Have a look at how the cart adds shipping").read("cart.py").reply("Hard to say.");
    assert_has(&env.told(), &["asked \"Have a look at how the cart adds shipping\""]);
}
