//! Installing in Codex, Gemini CLI and OpenCode touches only what is Daybook's.
#![cfg(unix)]

use crate::support::{Env, assert_has, files_below};
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

const JSON: &str = "{\n  // Mine\n  \"hooks\": {\n    \"SessionStart\": [\n      { \"hooks\": [{ \"type\": \"command\", \"command\": \"mine\" }] }\n    ],\n    \"SessionEnd\": []\n  },\n  \"mcpServers\": {\n    \"theirs\": { \"command\": \"x\" } // Also mine\n  }\n}\n";
const TOML: &str = "# Mine\nmodel = 'x'  # Also mine\n\n[mcp_servers.theirs]\ncommand = 'x'\n\n[tui]\nshy = true\n";

fn with_clients(versions: [&str; 3]) -> Env {
    let env = Env::new();
    for (name, version) in ["codex", "gemini", "opencode"].into_iter().zip(versions) {
        env.tool(name, &format!("echo {version}"));
    }
    env
}

fn put(env: &Env, name: &str, text: &str) {
    fs::create_dir_all(env.home.join(name).parent().unwrap()).unwrap();
    fs::write(env.home.join(name), text).unwrap();
}

fn theirs(env: &Env) -> BTreeMap<PathBuf, String> {
    let files =
        [".codex", ".gemini", ".config"].into_iter().flat_map(|it| files_below(&env.home.join(it)).collect::<Vec<_>>());
    files.map(|file| (file.clone(), fs::read_to_string(file).unwrap())).collect()
}

#[test]
fn installing_twice_and_uninstalling_leaves_every_file_as_it_was() {
    let savings: [fn(&str) -> String; 3] =
        [str::to_owned, |text| format!("\u{feff}{}", text.replace('\n', "\r\n")), |_| String::new()];
    for save in savings {
        let env = with_clients(["codex-cli 0.177.3", "0.72.0", "1.19.5"]);
        let files = [
            (".codex/hooks.json", JSON),
            (".codex/config.toml", TOML),
            (".gemini/settings.json", JSON),
            (".config/opencode/plugins/mine.js", "1"),
        ];
        files.iter().filter(|(_, text)| !save(text).is_empty()).for_each(|(name, text)| put(&env, name, &save(text)));
        let before = theirs(&env);
        assert_has(&env.run(&["install"]), &["hooks.json", "settings.json", "daybook.js", "Codex is not recorded yet"]);
        let installed = theirs(&env);
        assert_eq!(installed.values().filter(|text| text.contains("bin/daybook")).count(), 4);
        assert!(installed.values().all(|text| !text.contains("trusted_hash")));
        env.run(&["install"]);
        assert_eq!(theirs(&env), installed);
        env.run(&["uninstall", "--agent", "gemini"]);
        assert!(env.data.join("bin/daybook").exists());
        assert_eq!(theirs(&env).values().filter(|text| text.contains("bin/daybook")).count(), 3);
        env.run(&["uninstall"]);
        assert_eq!(theirs(&env), before);
        assert!(!env.data.join("bin").exists());
    }
}

#[test]
fn settings_that_cannot_be_read_are_named_and_left_and_cost_no_other_agent() {
    let env = with_clients(["0.177.3", "0.72.0", "1.19.5"]);
    put(&env, ".codex/config.toml", "[broken");
    put(&env, ".config/opencode/plugins/daybook.js", "// Somebody else's");
    let before = theirs(&env);
    assert_has(&env.error(&["install"]), &["config.toml is not valid TOML", "daybook.js is not Daybook's"]);
    assert!(fs::read_to_string(env.home.join(".gemini/settings.json")).unwrap().contains("AfterTool"));
    env.run(&["uninstall"]);
    assert_eq!(theirs(&env), before);
}

#[test]
fn a_file_that_its_own_agent_cannot_read_is_named_and_a_read_only_one_is_left() {
    let env = with_clients(["0.177.3", "0.72.0", "1.19.5"]);
    assert_has(&env.run(&["uninstall", "--agent", "codex"]), &["Nothing of Daybook's"]);
    put(&env, ".codex/hooks.json", "// Mine\n{}");
    put(&env, ".gemini/settings.json", "{\n\"theme\": \"dark\",\n}");
    let said = env.run(&["install"]);
    assert_has(&said, &["hooks.json: Comments", "settings.json: Trailing commas", "see the warnings"]);
    let settings = env.home.join(".gemini/settings.json");
    fs::set_permissions(settings, std::os::unix::fs::PermissionsExt::from_mode(0o444)).unwrap();
    let before = theirs(&env);
    assert_has(&env.error(&["uninstall", "--agent", "gemini"]), &["settings.json is read-only"]);
    assert_eq!(theirs(&env), before);
    assert!(
        !env.error(&["import", "opencode", &env.home.join(".codex/hooks.json").to_string_lossy()]).contains("repair")
    );
}

#[test]
fn a_version_that_is_not_supported_is_named() {
    let env = with_clients(["codex-cli 0.100.0", "0.9.1", "opencode v2.0.1"]);
    for command in ["install", "doctor"] {
        assert_has(
            &env.run(&[command]),
            &["Codex 0.100.0 is older", "Gemini CLI 0.9.1 is older", "OpenCode 2.0.1 is not supported"],
        );
    }
}
