//! `config.toml`, a project's `daybook.toml`, and `daybook config`.

use crate::support::{Env, assert_has, guest};
use std::fs;

#[test]
fn the_first_use_writes_a_commented_file_that_set_keeps() {
    let env = Env::cold();
    assert_eq!(env.run(&["config", "get", "context.observations"]), "50\n");
    env.set("context.observations", "20");
    assert_eq!(env.json(&["config", "list"])["context.observations"], 20);
    assert_has(
        &fs::read_to_string(env.data.join("config.toml")).unwrap(),
        &["## How many observations", "observations = 20"],
    );
}

#[test]
fn a_wrong_key_or_value_is_refused_with_the_way_forward() {
    let env = Env::cold();
    assert_has(&env.error(&["config", "set", "context.observations", "201"]), &["from 1 to 200"]);
    assert_has(&env.error(&["config", "set", "context.sesions", "3"]), &["did you mean context.sessions"]);
    fs::create_dir_all(&env.data).unwrap();
    fs::write(env.data.join("config.toml"), "\n[capture]\nexclude = []\n").unwrap();
    assert_has(&env.error(&["list"]), &["config.toml line 3", "exclude_projects"]);
}

#[test]
fn a_file_saved_with_a_bom_and_crlf_reads_the_same() {
    let env = Env::new();
    fs::write(env.data.join("config.toml"), "\u{feff}on_start = \"Ask\"\r\n\r\n[context]\r\nsessions = 3\r\n").unwrap();
    env.set("log.level", "warn");
    assert_eq!(["on_start", "context.sessions"].map(|key| env.run(&["config", "get", key])), ["ask\n", "3\n"]);
}

#[test]
fn a_project_can_narrow_capture_but_not_widen_it_or_load_a_component() {
    let env = Env::new();
    env.set("capture.skip_tools", "Bash");
    let file = format!("[capture]\nskip_tools = []\n[components]\nscrubbers = [{:?}]\n", guest("unruly_scrubber"));
    fs::write(env.project.join("daybook.toml"), file).unwrap();
    env.session().prompt("guest:trap").bash("ls", "hiddenone");
    env.assert_counts(&[("prompts", 1), ("tool_calls", 0), ("failed", 0)]);
    assert_has(env.start()["systemMessage"].as_str().unwrap(), &["ignores", "components"]);
}

#[test]
fn set_and_unset_keep_every_comment_and_all_else() {
    let env = Env::new();
    let file = env.data.join("config.toml");
    let text = "[context]\n# Fewer\nsessions = 3 # for the laptop\n[capture]\nskip_tools = [\n  \"A\", # slow\n  \"B\", # loud\n]\n";
    fs::write(&file, text.replace('\n', "\r\n")).unwrap();
    env.set("context.sessions", "4");
    env.set("capture.skip_tools", "A,B,C");
    let expected = text.replace("= 3", "= 4").replace("# loud\n", "# loud\n  \"C\",\n");
    assert_eq!(fs::read_to_string(&file).unwrap(), expected.replace('\n', "\r\n"));
    env.run(&["config", "unset", "context.sessions"]);
    assert_eq!(fs::read_to_string(&file).unwrap(), expected.replace("sessions = 4 ", "").replace('\n', "\r\n"));
}

#[test]
fn a_value_of_the_wrong_type_or_one_that_the_policy_overrides_is_refused() {
    let env = Env::new();
    env.govern("allow_models = false\nretention_days = 30\nlimits.memory_mb = 64");
    let (before, served) = (fs::read(env.data.join("config.toml")).unwrap(), crate::serve::Served::start(&env, &[]));
    for (key, value, cause) in [
        ("llm.model", "[\"a\"]", "is text"),
        ("context.types", "true", "is a list"),
        ("context.types", "[1]", "cannot be"),
        ("llm.base_url", "localhost", "URL"),
        ("semantic.model", "nothing", "no model"),
        ("files.folder", "../notes", "leaves the project"),
        ("capture.redact", "false", "managed policy"),
        ("retention.days", "0", "30 or less"),
        ("limits.memory_mb", "65", "64 or less"),
        ("llm.provider", "claude", "managed policy"),
    ] {
        assert_has(&env.error(&["config", "set", key, value]), &[cause]);
    }
    for body in [r#"{"llm.model":5}"#, r#"{"context.types":{}}"#, r#"{"on_start":"off","limits.memory_mb":65}"#] {
        assert_has(&served.text("POST /api/settings", body), &["HTTP/1.1 400"]);
    }
    assert_eq!(fs::read(env.data.join("config.toml")).unwrap(), before);
    env.set("retention.days", "7");
}

#[test]
fn the_user_is_told_which_key_goes_to_which_host() {
    let env = Env::new();
    let warning =
        |key, value| crate::support::text(&env.command(&["config", "set", key, value]).output().unwrap().stderr);
    assert_eq!(warning("llm.provider", "openai") + &warning("llm.base_url", "http://localhost:1"), "");
    assert_has(
        &warning("llm.base_url", "https://models.invalid/v1"),
        &["OPENAI_API_KEY goes to https://models.invalid"],
    );
    assert_has(&warning("llm.base_url", "http://models.invalid/v1"), &["plain HTTP"]);
    env.govern("allow_network = false");
    let doctor = env.command(&["doctor"]).env("OPENAI_API_KEY", "made-up").output().unwrap();
    assert_has(&crate::support::text(&doctor.stdout), &["http://models.invalid", "the key in OPENAI_API_KEY"]);
}
