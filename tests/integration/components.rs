//! Real components that misbehave, and the committed ones against their sources.

use crate::support::{Env, ROOT, assert_has, files_below, guest, random};
use sha2::{Digest, Sha256};
use std::fs;
use std::path::Path;

#[test]
fn a_failing_scrubber_delays_capture_without_losing_or_leaking_it() {
    for way in ["loop", "sleep", "grow", "trap", "error", "flood", "outside", "inside"] {
        let env = Env::new();
        env.add("unruly_scrubber");
        env.session().prompt(&format!("Deploy the staging cluster guest:{way} 完了"));
        assert!(!env.has_on_disk("staging"), "{way}");
        assert_has(&env.start()["systemMessage"].to_string(), &["unruly-scrubber"]);
        let status = env.json(&["status"]);
        assert_eq!(status["failed"], 1, "{way}");
        assert_has(&status["trouble"].to_string(), &["unruly-scrubber"]);
        env.run(&["component", "disable", "unruly-scrubber"]);
        env.assert_counts(&[("prompts", 1), ("failed", 0), ("pending", 0)]);
    }
}

/// What the guest made of an attempt such as `read=/words/a`; its label says.
fn attempt(env: &Env, way: &str) -> String {
    let session = random(24);
    let payload = serde_json::json!({ "hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": format!("guest:{way}") });
    assert!(env.hook_raw(payload.to_string().as_bytes()).stdout.is_empty());
    let last = "SELECT coalesce(content ->> 'text', withheld) FROM events ORDER BY id DESC LIMIT 1";
    env.database().query_row(last, [], |row| row.get(0)).unwrap()
}

const DENIED: &str = "[redacted:denied]";
const SUCCEEDED: &str = "[redacted:succeeded]";

#[test]
fn a_component_has_no_files_environment_sockets_or_stdout() {
    let env = Env::new();
    env.add("unruly_scrubber");
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    assert_eq!(["snoop", "print"].map(|way| attempt(&env, way)), ["guest:snoop", "guest:print"]);
    for way in ["read=/words/a", "write=/scratch/a", &format!("connect={}", listener.local_addr().unwrap())] {
        assert_eq!(attempt(&env, way), DENIED);
    }
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

#[test]
fn it_gets_only_what_it_asks_the_user_grants_and_the_policy_allows() {
    let env = Env::new();
    fs::write(env.project.join("a"), "inside").unwrap();
    fs::write(env.home.join("b"), "outside").unwrap();
    env.add("unruly_scrubber");
    assert_has(
        &env.error(&["component", "enable", "unruly-scrubber", "--grant", "read:other=."]),
        &["does not ask for"],
    );
    assert_has(&env.error(&["component", "enable", "unruly-scrubber", "--grant", "read:words=.."]), &["own data"]);
    env.run(&["component", "enable", "unruly-scrubber", "--grant", "read:words=.", "--grant", "scratch"]);
    let ways = ["read=/words/a", "write=/scratch/a", "write=/words/a", "read=/words/../b", "write=/scratch/../a"];
    assert_eq!(ways.map(|way| attempt(&env, way)), [SUCCEEDED, SUCCEEDED, DENIED, DENIED, DENIED]);
    assert_eq!(attempt(&env, "fill=/scratch/a"), "unscrubbed");
    assert_eq!(files_below(&env.data.join("scratch")).count(), 0);
    env.govern("allow_scratch = false\nreadable_folders = []");
    assert_eq!(ways.map(|way| attempt(&env, way)), [DENIED; 5]);
}

#[test]
fn no_other_scrubber_sees_what_the_built_in_found() {
    let env = Env::new();
    env.run(&["component", "add", &guest("unruly_scrubber"), "--grant", "scratch"]);
    let secret = random(24);
    attempt(&env, &format!("write=/scratch/loot API_KEY={secret}"));
    assert!(env.has_on_disk("API_KEY=****") && !env.has_on_disk(&secret));
}

#[test]
fn a_failing_summarizer_or_classifier_gives_way_to_the_built_in() {
    for name in ["failing_summarizer", "failing_classifier"] {
        let env = Env::new();
        env.add(name);
        env.session().fix_coupons();
        assert_has(&env.told(), &["🟡 Coupons now discount"]);
        assert_has(&env.status()["trouble"].to_string(), &[&name.replace('_', "-")]);
    }
}

#[test]
fn a_damaged_compile_cache_is_only_a_miss() {
    let env = Env::new();
    for file in files_below(&env.data.join("cache")) {
        fs::remove_file(&file).unwrap();
        fs::write(&file, "damaged").unwrap();
    }
    env.session().prompt("keptone");
    assert!(env.has_on_disk("keptone"));
}

#[test]
fn the_committed_components_were_built_from_these_sources() {
    let root = Path::new(ROOT);
    let listed = fs::read_to_string(root.join("plugins/components/sources.sha256")).unwrap();
    let sources =
        ["guest-components", "host/shell", "wit", "plugins/template/sdk.rs", "plugins/components", "tests/guests"]
            .map(|folder| root.join(folder));
    for file in sources.iter().flat_map(|folder| files_below(folder)) {
        let path = file.strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/");
        if [".rs", ".wit", ".wasm", ".weights", "Cargo.toml", "Cargo.lock"].iter().any(|end| path.ends_with(end))
            && !path.contains("/target/")
        {
            let line = format!("{}  {path}", hex::encode(Sha256::digest(fs::read(&file).unwrap())));
            assert!(listed.lines().any(|known| known == line), "{path} changed; run guest-components/build.sh");
        }
    }
}
