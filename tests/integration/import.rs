//! Reading transcripts.

use crate::support::{Env, assert_has};
use serde_json::json;
use std::fs;

#[test]
fn history_imports_once_with_its_dates() {
    let env = Env::new();
    env.session().on("2025-03-01").fix_coupons();
    assert_eq!(env.import(), json!({ "files": 1, "sessions": 1, "prompts": 1, "tool_calls": 3, "bad_lines": 0 }));
    let rows = env.json(&["list"]);
    assert_has(rows[0]["created_at"].as_str().unwrap(), &["2025-03-01"]);
    assert_eq!(env.import()["prompts"], 0);
    assert_eq!(env.json(&["list"]), rows);
}

#[test]
fn a_bad_line_is_counted_and_a_half_written_one_is_awaited() {
    let env = Env::new();
    let mut session = env.session().without_hooks();
    session.prompt("first").append(b"[1]\n{\"type\":\"user\",\"mess\n\xff\xfe\n{\"type\":\"new-kind\",\"x\":1}\n");
    let line = format!(
        r#"{{"type":"user","sessionId":"{}","future":1,"message":{{"content":"cut \ud83d emoji"}}}}"#,
        session.id
    );
    session.append(&line.as_bytes()[..60]);
    let added = env.import();
    assert_eq!((&added["prompts"], &added["bad_lines"]), (&json!(1), &json!(3)));

    session.append(format!("{}\n", &line[60..]).as_bytes());
    assert_eq!(env.import()["prompts"], 1);
    assert_eq!(env.column("title", &["search", "emoji"])[0], "cut \u{fffd} emoji");
}

#[test]
fn a_transcript_saved_with_a_bom_crlf_and_blank_lines_reads_the_same() {
    let env = Env::new();
    let mut session = env.session().without_hooks();
    let clean = fs::read_to_string(&session.fix_coupons().transcript).unwrap();
    fs::write(&session.transcript, format!("\u{feff}{}", clean.replace('\n', "\r\n\r\n"))).unwrap();
    assert_eq!(env.import(), json!({ "files": 1, "sessions": 1, "prompts": 1, "tool_calls": 3, "bad_lines": 0 }));
}

#[test]
fn a_fork_adds_only_what_came_after_it() {
    let env = Env::new();
    let mut origin = env.session();
    origin.fix_coupons();
    env.status();
    let mut fork = env.session();
    fork.append(fs::read_to_string(&origin.transcript).unwrap().replace(&origin.id, &fork.id).as_bytes());
    fork.commit("Round prices once");
    env.import();
    env.assert_counts(&[("sessions", 2), ("prompts", 2), ("tool_calls", 5), ("observations", 2)]);
}

#[test]
fn an_id_that_was_shown_survives_the_session_growing() {
    let env = Env::new();
    let mut session = env.session();
    session.fix_coupons();
    env.status();
    let id = &env.column("id", &["list"])[0];
    session.prompt("commit it").bash("git commit -am 'Never discount shipping'", "").reply("Committed.");
    env.status();
    assert_eq!(env.column("title", &["get", id]), ["Never discount shipping"]);
}

#[test]
fn a_missing_folder_is_an_error_and_no_history_is_not() {
    let env = Env::new();
    assert_has(&env.error(&["import", "transcripts", "nowhere"]), &["there is no nowhere", "hint:"]);
    assert_has(&env.run(&["import", "transcripts"]), &["no transcripts"]);
}

#[test]
fn many_sessions_at_once_get_the_numbers_that_they_would_get_one_by_one() {
    let titles = |at_once: bool| {
        let env = Env::new();
        for number in 1..=12 {
            let mut session = env.session().without_hooks().on(&format!("2026-03-{number:02}"));
            for turn in 0..(13 - number) * 3 {
                session.prompt("Go on").edit("cart.py").reply(&format!("Added report {turn} of week {number}."));
            }
            // An import goes by when files were written, and these may be within one tick of the clock.
            let written = std::time::UNIX_EPOCH + std::time::Duration::from_secs(number);
            fs::File::options().append(true).open(&session.transcript).unwrap().set_modified(written).unwrap();
            if !at_once || number == 12 {
                env.import();
            }
        }
        env.records().into_iter().map(|(id, record)| (id, record["title"].to_string())).collect::<Vec<_>>()
    };
    assert_eq!(titles(true), titles(false));
}
