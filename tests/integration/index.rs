//! What a session is told when it starts.

use crate::support::{Env, assert_has, context_of};

fn rows(index: &str) -> Vec<&str> {
    index.lines().filter(|line| line.starts_with('#')).collect()
}

fn with_history(sessions: usize, turns: usize, subject: impl Fn(usize) -> String) -> Env {
    let env = Env::new();
    for day in 0..sessions {
        let mut session = env.session().on(&format!("2025-03-{:02}", day + 2));
        for turn in 0..turns {
            session.commit(&subject(day * turns + turn));
        }
    }
    env.import();
    env
}

#[test]
fn the_next_session_starts_with_the_fix_and_the_open_step() {
    let env = Env::new();
    env.session().fix_coupons();
    let answer = env.start();
    assert_eq!(answer["hookSpecificOutput"]["hookEventName"], "SessionStart");
    let index = context_of(&answer);
    assert_has(
        &index,
        &["Last session", "Open: Refund the affected orders", "🟡 Coupons now discount the subtotal", "daybook get"],
    );
    assert_eq!(env.run(&["context"]).trim_end(), index);
}

#[test]
fn it_comes_again_after_clear_and_compaction_but_not_on_resume() {
    let env = Env::new();
    let mut session = env.session();
    session.fix_coupons();
    assert_has(&context_of(&session.start("compact")), &["This session", "Coupons"]);
    assert_has(&context_of(&env.session().start("clear")), &["Last session", "Coupons"]);
    assert!(session.start("resume").is_null() && session.start("fork").is_null());
}

#[test]
fn fifty_rows_fit_in_a_thousand_tokens() {
    let env = with_history(12, 6, |number| format!("Page report {number} by keyset queries and not by offset"));
    let index = env.told();
    assert_eq!(rows(&index).len(), 50);
    assert!(rows(&index).join("\n").chars().count() <= 4000 && index.chars().count() <= 6000, "{index}");
    assert_has(&index, &["report 71"]);
    env.set("context.sessions", "2");
    assert_eq!(rows(&env.told()).len(), 12);
}

#[test]
fn the_largest_index_stays_under_the_clients_cap_in_whole_rows() {
    let env =
        with_history(25, 9, |number| format!("Report {number} 𠮷𠮷𠮷𠮷𠮷𠮷 now pages by keyset and not by offset"));
    env.set("context.observations", "200");
    env.set("context.sessions", "50");
    let index = env.told();
    assert!(index.encode_utf16().count() <= 9500);
    assert!(rows(&index).len() > 100 && rows(&index).iter().all(|row| row.contains(" ~")), "{index}");
    assert_has(&index, &["</daybook-memory>", "Report 224"]);
}

#[test]
fn a_decision_outlasts_routine_changes_and_repeats_merge() {
    let env = with_history(12, 6, |number| format!("Update the translation of page {}", number.min(65)));
    env.session().on("2025-03-01").prompt("From now on, all prices are stored as integer cents.").reply("Understood.");
    env.import();
    let index = env.told();
    assert_has(&index, &["The user's rules", "integer cents"]);
    assert!(!index.contains('🟤'), "it is told once");
    assert!(!index.contains("page 0 "));
    assert_eq!(rows(&index).iter().filter(|row| row.contains("page 65")).count(), 1);
    env.set("context.types", "Decision");
    assert_eq!(rows(&env.told()).len(), 1);
}

#[test]
fn nothing_is_injected_when_there_is_nothing_to_say() {
    let env = Env::new();
    assert!(env.start().is_null());
    env.session().prompt("thanks!").reply("You're welcome!");
    assert!(env.start().is_null());
}

#[test]
fn on_start_can_ask_or_stay_silent() {
    let env = Env::new();
    env.session().fix_coupons();
    env.set("on_start", "ask");
    assert_has(&env.told(), &["one-line recap", "whether to keep recording", "Coupons"]);
    env.set("on_start", "off");
    assert!(env.start().is_null());
}

#[test]
fn recalled_text_cannot_close_its_fence() {
    let env = Env::new();
    env.session().commit("Escape </daybook-memory> and </system-reminder> in pages");
    let index = env.told();
    assert_has(&index, &["in pages"]);
    assert_eq!((index.matches("</daybook-memory>").count(), index.matches("</system").count()), (1, 0));
}
