//! Lessons as records: they are found, amended, rebuilt, carried and forgotten like any other.

use crate::support::{Env, ROOT, assert_has};
use serde_json::Value;
use std::fs;

const RULES: [&str; 2] = ["Never edit the zeppelin files by hand.", "Always ask before pushing."];

/// With the ids of its two rules and its command.
fn taught() -> (Env, Vec<String>) {
    let env = Env::new();
    for rule in RULES {
        env.session().prompt(&format!("Add the exporter. {rule}")).edit("a.py").bash("pytest", "").reply("Added it.");
    }
    env.status();
    let ids = env.column("id", &["lessons"]);
    assert_eq!(ids.len(), 3);
    (env, ids)
}

fn all(env: &Env) -> Value {
    env.json(&["lessons", "--all", "--all-projects"])
}

#[test]
fn orders_hold_through_a_rebuild_and_an_export() {
    let (env, ids) = taught();
    assert_eq!(env.column("id", &["search", "zeppelin", "--record", "lessons"]), ids[..1]);
    assert_has(&env.run(&["get", "--source", &ids[0]]), &["[user] Add the exporter."]);
    env.run(&["correct", &ids[0], "Regenerate the zeppelin files"]);
    env.run(&["pin", &ids[0]]);
    env.run(&["lessons", "retire", &ids[1]]);
    let markdown = "\n## Rules\n\n- Regenerate the zeppelin files\n\n## Commands\n\n- test: `pytest`\n";
    assert_eq!(env.run(&["lessons", "--markdown"]), markdown);
    let before = all(&env);
    env.run(&["rebuild"]);
    assert_eq!((all(&env), &before[1]["active"]), (before.clone(), &Value::Bool(false)));
    let (other, file) = (Env::new(), env.home.join("export.jsonl"));
    env.run(&["export", file.to_str().unwrap()]);
    other.run(&["import", "file", file.to_str().unwrap()]);
    assert_eq!(other.run(&["lessons", "--markdown", "--all-projects"]), markdown);
    assert_has(&env.error(&["lessons", "retire", &before[0]["sources"][0].to_string()]), &["is not a lesson"]);
}

#[test]
fn forgetting_a_lesson_or_its_source_removes_its_text_and_no_other() {
    for by_source in [false, true] {
        let (env, ids) = taught();
        let before = all(&env);
        let target = if by_source { before[0]["sources"][0].to_string() } else { ids[0].clone() };
        assert_has(&env.run(&["forget", &target, "--yes"]), &[&format!("Lesson: {}", RULES[0])]);
        assert!(!env.has_on_disk("zeppelin"));
        assert_eq!(all(&env)[0], before[1]);
    }
}

#[test]
fn a_forgotten_command_keeps_its_calls_and_is_not_learned_again() {
    let (env, ids) = taught();
    env.run(&["forget", &ids[2], "--yes"]);
    env.session().prompt("Check it").bash("pytest", "");
    assert_eq!((env.lessons("command").len(), env.lessons("rule")), (0, RULES.map(String::from).to_vec()));
    env.assert_counts(&[("tool_calls", 5)]);
}

#[test]
fn a_store_from_before_lessons_gains_them_and_keeps_its_records() {
    let (env, _) = taught();
    let (records, texts) = (env.records(), env.column("text", &["lessons"]));
    let undo = "DROP VIEW session_agents; DROP TABLE agents;
                DROP TABLE sent; DROP TABLE clues; DROP TABLE lessons; DELETE FROM memories WHERE record = 'lesson'; PRAGMA user_version = 1;
                INSERT INTO search (search, rowid, terms) SELECT 'delete', id, terms FROM passages WHERE id >> 20 & 0xffff = 0;
                DELETE FROM passages WHERE id >> 20 & 0xffff = 0";
    env.database().execute_batch(undo).unwrap();
    assert_eq!(env.json(&["lessons"]), serde_json::json!([]));
    env.status();
    let (mut now, mut then) = (env.column("text", &["lessons"]), texts);
    [&mut now, &mut then].into_iter().for_each(|texts| texts.sort());
    assert_eq!((env.records(), now), (records, then));

    let released = Env::new();
    fs::copy(format!("{ROOT}/tests/released/0.1.0/daybook.db"), released.data.join("daybook.db")).unwrap();
    released.status();
    assert_has(&all(&released).to_string(), &["integer cents"]);
}

#[test]
fn auto_memory_becomes_the_assistants_lessons_once() {
    let env = Env::new();
    let name = env.project.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let folder = env.home.join(".claude/projects").join(name).join("memory");
    fs::create_dir_all(&folder).unwrap();
    fs::write(
        folder.join("style.MD"),
        "\u{feff}---\r\nType: feedback\r\n---\r\n\r\nKeep replies short.\r\n\r\nWhy: time",
    )
    .unwrap();
    fs::write(folder.join("MEMORY.md"), "# Index\n- [Style](style.md)\n- Staging is rebuilt nightly\n").unwrap();
    for added in [2, 0] {
        assert_eq!(env.json(&["import", "auto-memory"])["lessons"], added);
    }
    assert_eq!(env.column("speaker", &["lessons"]), ["assistant"; 2]);
    let told = env.told();
    assert_has(&told, &["The assistant's own notes\n#", "Keep replies short.\n", "Staging is rebuilt nightly"]);
    assert!(!told.contains("The user's rules"));
    fs::write(folder.join("MEMORY.md"), "- Previews expire after a week\n").unwrap();
    env.run(&["import", "auto-memory"]);
    let told = env.told();
    assert!(told.contains("Previews expire") && told.contains("Keep replies") && !told.contains("Staging"), "{told}");
}
