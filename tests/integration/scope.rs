//! Which projects are recorded and imported.

use crate::support::{Env, Session, assert_has};
#[cfg(unix)]
use serde_json::json;
use std::fs;

#[cfg(unix)]
#[test]
fn an_excluded_folder_matches_however_it_is_written() {
    let env = Env::new();
    let acme = env.repository("clients/acme");
    fs::create_dir(env.home.join("links")).unwrap();
    std::os::unix::fs::symlink(env.home.join("clients"), env.home.join("work")).unwrap();
    std::os::unix::fs::symlink(&acme, env.home.join("links/first")).unwrap();
    let through_link = format!("{}/work/acme/", env.home.display());
    for entry in [
        "$HOME/clients/acme",
        "${HOME}/clients/*",
        "./clients/acme",
        "./work/acme",
        "~/work/a*",
        "~/links/*",
        "~//shop/../clients/./acme",
        &through_link,
    ] {
        env.set("capture.exclude_projects", entry);
        Session::new(&env, &acme).prompt("Print the zebra");
        assert!(!env.has_on_disk("zebra"), "{entry}");
    }
    env.session().prompt("Print the giraffe");
    assert!(env.has_on_disk("giraffe"));
    for entry in ["$WORK/acme", "~ann/acme", "%CLIENTS%\\acme", "../acme", "."] {
        assert_has(&env.error(&["config", "set", "capture.exclude_projects", entry]), &["whole path"]);
    }
}

#[test]
fn only_the_chosen_projects_are_recorded_or_imported() {
    let (env, source) = (Env::with_cart(), Env::new());
    source.session().commit("Add the zebra printer");
    env.write("in.jsonl", &source.run(&["export", "--all-projects"]));
    env.set("capture.only_projects", "~/shop");
    let blog = env.repository("blog");
    Session::new(&env, &blog).commit("Add the zebra feed");
    env.session().commit("Add the parser");
    env.import();
    env.run(&["import", "file", "in.jsonl"]);
    env.run(&["remember", "--all-projects", "Never push on Fridays"]);
    assert_has(&env.error(&["remember", "--project", blog.to_str().unwrap(), "A zebra"]), &["is not recorded"]);
    assert!(!env.has_on_disk("zebra") && env.has_on_disk("parser"));
    fs::write(blog.join("daybook.toml"), "[capture]\nonly_projects = ['blog']").unwrap();
    Session::new(&env, &blog).commit("Add the zebra feed");
    assert!(!env.has_on_disk("zebra"));
}

#[cfg(unix)]
#[test]
fn what_claude_mem_left_out_and_its_observers_sessions_stay_out() {
    for command in [&["install"][..], &["import", "transcripts"]] {
        let env = Env::with_cart();
        env.tool("claude", "echo '2.1.358 (Claude Code)'");
        env.set("capture.exclude_projects", "scratch");
        let data = env.home.join("elsewhere");
        for (folder, settings) in [
            (env.home.join(".claude-mem"), json!({ "CLAUDE_MEM_DATA_DIR": "~/elsewhere" })),
            (data.clone(), json!({ "env": { "CLAUDE_MEM_EXCLUDED_PROJECTS": "~/clients/*, [old]" } })),
        ] {
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join("settings.json"), format!("\u{feff}{settings}")).unwrap();
        }
        for folder in [env.repository("clients/acme"), env.repository("[old]"), data.join("observer-sessions")] {
            Session::new(&env, &folder).on("2025-03-01").commit("Add the zebra printer");
        }
        let mut observer = env.session().on("2025-03-01");
        observer.prompt("Observe the zebra");
        let sql =
            "CREATE TABLE observations (id); CREATE TABLE sdk_sessions (id, content_session_id, memory_session_id);";
        let database = rusqlite::Connection::open(data.join("claude-mem.db")).unwrap();
        database.execute_batch(&format!("{sql} INSERT INTO sdk_sessions VALUES (1, 'a', '{}')", observer.id)).unwrap();
        env.session().on("2025-03-01").commit("Add the parser");
        env.run(command);
        env.assert_counts(&[("sessions", 1), ("observations", 1)]);
        assert_has(&env.run(&["config", "get", "capture.exclude_projects"]), &["scratch"]);
    }
}
