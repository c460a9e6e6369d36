//! Retention, pauses and "Last session" under a clock that is wrong. `tests/e2e` really moves the clock.

use crate::support::{Env, assert_has, context_of, day};
use serde_json::json;

const DAY: i64 = 86_400_000;

/// As if retention last ran so many days ago, and has been doubting the clock for some.
fn last_ran(env: &Env, days_ago: i64, doubted_for: Option<i64>) {
    let ago = |days: i64| jiff::Timestamp::now().as_millisecond() - days * DAY;
    let known = json!({ "at": ago(days_ago), "was_applied": true, "doubted_since": doubted_for.map(ago) });
    std::fs::write(env.data.join("clock.json"), known.to_string()).unwrap();
}

fn a_year_old() -> Env {
    let env = Env::new();
    env.session().on(&day(-366)).commit("Add the parser").commit("Add the printer");
    env.import();
    env.run(&["pin", &env.id_of("parser")]);
    env
}

#[test]
fn far_more_than_time_explains_waits_and_is_told() {
    for by_policy in [false, true] {
        let env = a_year_old();
        if by_policy {
            env.govern("retention_days = 90")
        } else {
            env.set("retention.days", "90")
        }
        last_ran(&env, 365, None);
        let answer = env.start();
        assert_has(&answer["systemMessage"].to_string(), &["Retention is waiting", "prune --older-than 90"]);
        assert_has(&context_of(&answer), &["Add the parser", "Add the printer"]);
        env.session().on(&day(-365)).commit("Add the linter");
        env.import();
        env.assert_counts(&[("observations", 3)]);

        last_ran(&env, 365, Some(8));
        assert_eq!(env.status()["trouble"], json!([]));
        let left: &[&str] = if by_policy { &[] } else { &["Add the parser"] };
        assert_eq!(env.column("title", &["list"]), left);
    }
}

#[test]
fn the_users_new_retention_does_not_take_everything_unasked() {
    let env = a_year_old();
    env.set("retention.days", "90");
    assert_has(&env.start()["systemMessage"].to_string(), &["Retention is waiting"]);
    assert_has(&env.run(&["prune", "--older-than", "90", "--yes"]), &["To be erased", "Add the printer"]);
    assert_eq!(env.status()["trouble"], json!([]));
    assert_eq!(env.column("title", &["list"]), ["Add the parser"]);
}

#[test]
fn what_time_explains_goes_at_once_but_for_pins() {
    let env = a_year_old();
    env.set("retention.days", "360");
    last_ran(&env, 10, None);
    assert!(env.start()["systemMessage"].is_null());
    env.run(&["rebuild"]);
    assert_has(&env.told(), &["📌 Add the parser"]);
    assert!(!env.has_on_disk("printer"));
}

#[test]
fn a_pause_holds_when_the_clock_is_set_back() {
    let env = Env::new();
    env.run(&["pause"]);
    let file = env.data.join("pauses.json");
    let mut pauses: serde_json::Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    pauses[0]["from"] = json!(pauses[0]["from"].as_i64().unwrap() + 365 * DAY);
    std::fs::write(&file, pauses.to_string()).unwrap();
    env.session()
        .prompt("Print the zebra")
        .remark("A zebra, then.")
        .bash("echo zebra", "zebra")
        .reply("The zebra is out.");
    assert_has(&env.start()["systemMessage"].to_string(), &["paused"]);
    env.run(&["resume"]);
    env.import();
    assert!(!env.has_on_disk("zebra"));
}

#[test]
fn a_session_dated_in_the_future_gives_way_to_later_work() {
    let env = Env::new();
    env.session().on(&day(365)).commit("Add the time machine");
    env.import();
    assert_has(env.told().lines().nth(2).unwrap(), &["Last session", "time machine"]);
    env.session().commit("Add the parser");
    assert_has(env.told().lines().nth(2).unwrap(), &["Last session", "Add the parser"]);
}

#[test]
fn work_under_a_wrong_clock_does_not_vouch_for_it() {
    let env = a_year_old();
    env.session().commit("Add the linter");
    env.status();
    env.set("retention.days", "30");
    env.assert_counts(&[("observations", 3)]);
    assert_has(&env.status()["trouble"].to_string(), &["Retention is waiting"]);
}
