//! Backups, repair and pruning.

use crate::support::{Env, assert_has, files_below, random};
use serde_json::Value;
use std::fs;

const PAGE: usize = 4096;

/// Its transcripts are gone, so the store is all that knows these sessions.
fn with_sessions(sessions: usize) -> Env {
    let env = Env::new();
    for number in 0..sessions {
        let mut session = env.session().on("2025-03-01");
        session.prompt("Show me the log").bash("cat build.log", &"compiling the shop\n".repeat(100));
        session.commit(&format!("Add the report for region {number}"));
    }
    env.import();
    fs::remove_dir_all(env.home.join(".claude")).unwrap();
    env
}

/// Returns the bytes that the store then has.
fn damage(env: &Env, change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    env.database().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    let mut bytes = fs::read(env.data.join("daybook.db")).unwrap();
    change(&mut bytes);
    fs::write(env.data.join("daybook.db"), &bytes).unwrap();
    bytes
}

fn is_set_aside(env: &Env, bytes: &[u8]) -> bool {
    files_below(&env.data.join("set-aside")).any(|file| fs::read(file).unwrap() == bytes)
}

#[test]
fn a_backup_restores_on_this_machine_and_on_another() {
    let env = with_sessions(2);
    env.run(&["pin", &env.column("id", &["list"])[0]]);
    env.run(&["pause"]);
    env.session().without_hooks().prompt("Said while paused").reply("Noted.");
    env.run(&["resume"]);
    let (before, file) = (env.json(&["list"]), env.json(&["backup"])["file"].as_str().unwrap().to_string());
    assert_has(&env.error(&["backup", &file]), &["exists already"]);

    let later = env.json(&["remember", "Only in the replaced store"])["id"].as_i64().unwrap();
    assert_has(&env.error(&["restore", &file]), &["--yes"]);
    let replaced = env.json(&["restore", &file, "--yes"])["set_aside"].as_str().unwrap().to_string();
    assert_eq!(env.json(&["list"]), before);
    assert!(env.json(&["remember", "Gets an id of its own"])["id"].as_i64().unwrap() > later);
    env.run(&["restore", &format!("{replaced}/daybook.db"), "--yes"]);
    assert_has(&env.run(&["get", &later.to_string()]), &["Only in the replaced store"]);

    let other = Env::new();
    other.run(&["restore", &file]);
    assert_eq!(other.json(&["list", "--all-projects"]), before);
    other.run(&["import", "transcripts", env.home.join(".claude").to_str().unwrap()]);
    assert!(!other.has_on_disk("Said while paused"));
}

#[test]
fn what_is_no_sound_backup_is_refused_and_changes_nothing() {
    let env = with_sessions(1);
    env.run(&["backup", "cut.db"]);
    let whole = fs::read(env.project.join("cut.db")).unwrap();
    fs::write(env.project.join("cut.db"), &whole[..whole.len() / 2]).unwrap();
    env.run(&["export", "export.jsonl"]);
    env.write("empty.db", "");
    for file in ["cut.db", "export.jsonl", "empty.db", "missing.db", "."] {
        assert_has(&env.error(&["restore", file, "--yes"]), &["cannot restore"]);
    }
    env.assert_counts(&[("sessions", 1)]);
    assert_eq!(env.json(&["repair"])["repaired"], false);
    assert!(!env.data.join("set-aside").exists());
}

#[test]
fn forgetting_names_the_copies_that_it_does_not_reach() {
    let env = with_sessions(1);
    env.run(&["backup"]);
    let output = env.command(&["forget", "--matching", "region", "--yes"]).output().unwrap();
    assert_has(&crate::support::text(&output.stderr), &["backups", "may still have it"]);
}

#[test]
fn a_store_that_lost_its_first_page_is_salvaged_whole_by_the_next_run() {
    for is_vacuumed in [false, true] {
        let env = with_sessions(3);
        if is_vacuumed {
            env.run(&["prune"]);
        }
        env.run(&["pin", &env.column("id", &["list"])[0]]);
        let before = env.json(&["list"]);
        let damaged = damage(&env, |bytes| bytes[..PAGE].fill(0x55));
        env.session().bash("make", "said while it was damaged");

        env.assert_counts(&[("tool_calls", 10), ("pending", 0), ("failed", 0)]);
        let after = env.json(&["list"]);
        assert!(before.as_array().unwrap().iter().all(|row| after.as_array().unwrap().contains(row)), "{after:#}");
        assert_eq!(env.column("id", &["search", "report for region", "--record", "observations"]).len(), 3);
        assert!(is_set_aside(&env, &damaged));
        assert_has(env.start()["systemMessage"].as_str().unwrap(), &["was damaged", "all its"]);
    }
}

#[test]
fn whatever_pages_are_damaged_the_rest_is_salvaged() {
    let env = with_sessions(40);
    let (sound, mut dice) = (damage(&env, |_| {}), fastrand::Rng::with_seed(1));
    let salvaged = (0..6).map(|round| {
        let damaged = damage(&env, |bytes| {
            bytes.clone_from(&sound);
            bytes.truncate(sound.len() - usize::from(round == 0) * 8 * PAGE);
            for _ in 0..4 {
                let page = dice.usize(1..bytes.len() / PAGE);
                dice.fill(&mut bytes[page * PAGE..][..PAGE]);
            }
        });
        assert_eq!(env.json(&["repair"])["repaired"], true);
        assert!(is_set_aside(&env, &damaged));
        assert_eq!(env.json(&["repair"])["repaired"], false);
        env.assert_counts(&[("pending", 0), ("failed", 0)]);
        env.status()["tool_calls"].as_u64().unwrap()
    });
    let salvaged: Vec<u64> = salvaged.collect();
    assert!(salvaged.iter().filter(|&&calls| calls >= 100).count() >= 5, "of 120: {salvaged:?}");
}

#[test]
fn an_event_that_changed_under_sqlite_is_left_behind() {
    let env = with_sessions(2);
    env.database().execute_batch("UPDATE events SET content = '{\"te' WHERE id = 2").unwrap();
    assert_eq!(env.json(&["repair"])["whole"], false);
    env.assert_counts(&[("tool_calls", 5), ("failed", 0)]);
}

#[test]
fn pruning_gives_space_back_and_keeps_what_is_pinned_or_recent() {
    let env = Env::new();
    let mut old = env.session().on("2020-01-01");
    old.prompt("Dump the tables");
    (0..100).for_each(|_| _ = old.bash("dump", &(0..400).map(|_| random(9) + " ").collect::<String>()));
    env.session().on("2020-02-01").commit("Add the pinned report");
    env.import();
    env.run(&["pin", &env.column("id", &["list"])[0]]);
    env.session().commit("Add the recent report");
    let stale = env.data.join("cache/0-0.cwasm");
    fs::write(&stale, "of an earlier version").unwrap();

    assert_has(&env.error(&["prune", "--older-than", "30"]), &["101 events", "--yes"]);
    let size = || env.data.join("daybook.db").metadata().unwrap().len();
    let before = size();
    let pruned: Value = env.json(&["prune", "--older-than", "30", "--yes"]);
    assert!(pruned["bytes_freed"].as_u64().unwrap() > 300_000 && size() < before - 300_000, "{pruned}");
    env.import();
    assert_eq!(env.column("title", &["list"]), ["Add the recent report", "Add the pinned report"]);
    assert!(!stale.exists());
}

#[test]
fn the_log_rotates() {
    let env = Env::new();
    fs::create_dir_all(env.data.join("logs")).unwrap();
    for _ in 0..3 {
        fs::write(env.data.join("logs/daybook.log"), "an old line\n".repeat(100_000)).unwrap();
        env.hook_raw(b"{");
    }
    assert_eq!(files_below(&env.data.join("logs")).count(), 2);
    assert_eq!(fs::read_to_string(env.data.join("logs/daybook.log")).unwrap().lines().count(), 1);
}

#[test]
fn memory_finds_its_project_again_when_the_first_tables_are_lost() {
    let env = Env::with_cart();
    env.session().fix_coupons();
    env.run(&["remember", "Deploy on Mondays"]);
    env.status();
    damage(&env, |bytes| bytes[2 * PAGE..5 * PAGE].fill(7));
    assert_eq!(env.json(&["repair"])["repaired"], true);
    assert_has(&env.told(), &["Coupons now discount", "Deploy on Mondays"]);
}

#[test]
fn a_store_that_was_cut_to_nothing_is_damage_and_its_wal_is_salvaged() {
    for command in ["repair", "process"] {
        let env = Env::new();
        env.session().commit("Add the parser");
        std::fs::write(env.data.join("daybook.db"), "").unwrap();
        assert_has(&env.error(&["list"]), &["is empty", "daybook repair"]);
        assert_has(&env.start()["systemMessage"].to_string(), &["is empty"]);
        env.session().commit("Add the printer");
        assert_has(&(env.run(&[command]) + &env.run(&["status"])), &["was damaged"]);
        assert_eq!(env.column("title", &["list"]), ["Add the printer", "Add the parser"]);
    }
}
