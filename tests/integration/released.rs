//! What a release wrote, and what was built against it, works in every later one.
//!
//! Each folder in `tests/released/` is one release's, and is never changed.

use crate::support::{Env, ROOT};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};

fn releases() -> Vec<PathBuf> {
    let folders: Vec<PathBuf> =
        fs::read_dir(format!("{ROOT}/tests/released")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!folders.is_empty());
    folders
}

fn read_json(file: &Path) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

/// A later release may add keys, and nothing else.
#[track_caller]
fn assert_keeps(now: &Value, then: &Value) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().for_each(|(key, value)| assert_keeps(&now[key], value))
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_keeps(now, then))
        }
        _ => assert_eq!(now, then),
    }
}

/// What the user said or did, which no later summarizer may lose.
fn assert_has_the_users_work(env: &Env, release: &Path) {
    assert_keeps(&env.status(), &read_json(&release.join("counts.json")));
    let rows = env.json(&["list", "--all-projects"]);
    for title in ["Prices are integer cents", "Deploy only from the release branch"] {
        assert!(rows.as_array().unwrap().iter().any(|row| row["title"] == title && row["pinned"] == true), "{rows:#}");
    }
    assert!(!env.column("id", &["search", "--all-projects", "coupon"]).is_empty());
}

#[test]
fn a_released_store_opens_whole() {
    for release in releases() {
        let env = Env::new();
        fs::copy(release.join("daybook.db"), env.data.join("daybook.db")).unwrap();
        let records = read_json(&release.join("records.json"));
        let ids: Vec<String> = records.as_array().unwrap().iter().map(|record| record["id"].to_string()).collect();
        assert_keeps(&env.json(&["get", "--source", &ids.join(",")]), &records);
        env.run(&["rebuild"]);
        env.run(&["get", &ids.join(",")]);
        assert_has_the_users_work(&env, &release);
    }
}

#[test]
fn a_released_backup_restores_and_a_released_export_imports() {
    for release in releases() {
        for (command, file) in [(&["restore"][..], "daybook.db"), (&["import", "file"], "export.jsonl")] {
            let env = Env::new();
            env.run(&[command, &[release.join(file).to_str().unwrap()]].concat());
            assert_has_the_users_work(&env, &release);
        }
    }
}

#[test]
fn released_settings_mean_what_they_meant() {
    for release in releases() {
        let env = Env::new();
        fs::copy(release.join("config.toml"), env.data.join("config.toml")).unwrap();
        assert_keeps(&env.json(&["config", "list"]), &read_json(&release.join("settings.json")));
    }
}

#[test]
fn components_built_against_a_released_world_still_run() {
    for release in releases() {
        let env = Env::new();
        for role in ["scrubber", "summarizer", "classifier"] {
            let file = release.join(format!("{role}.wasm"));
            env.run(&["component", "test", file.to_str().unwrap()]);
            env.run(&["component", "add", file.to_str().unwrap()]);
        }
        env.session().prompt("Close ticket ACME-1234").edit("cart.py").reply("Closed it.");
        env.assert_counts(&[("observations", 1), ("failed", 0)]);
        assert_eq!(env.status()["trouble"], serde_json::json!([]));
        assert!(!env.has_on_disk("ACME-1234"));
    }
}
