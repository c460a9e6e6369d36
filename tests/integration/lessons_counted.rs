//! Commands and pitfalls, which come from counting.

use crate::support::{Env, assert_has, context_of};
use serde_json::json;

const NONE: [&str; 0] = [];

#[test]
fn a_command_is_a_lesson_once_it_has_passed_in_two_sessions() {
    let env = Env::new();
    for expected in [&[][..], &["cd web && TZ=UTC npm test", "cargo clippy"]] {
        let mut session = env.session();
        session.prompt("Check it").bash("cd web && TZ=UTC npm test", "").bash("cargo clippy 2>&1 | tail", "Finished");
        session
            .bash("pytest | tail", "2 failed")
            .bash("go vet | tail", "")
            .bash("rm -rf build", "")
            .bash("make deploy-test", "");
        let mut found = env.lessons("command");
        found.sort_by_key(|text| std::cmp::Reverse(text.len()));
        assert_eq!(found, expected);
    }
    assert_has(&env.told(), &["Works here\n#", " test `cd web && TZ=UTC npm test` · #"]);
    std::fs::create_dir(env.project.join("web")).unwrap();
    env.write("web/package.json", r#"{"scripts": {"check": "tsc"}}"#);
    assert_eq!(env.lessons("command"), ["cargo clippy"]);
}

#[test]
fn each_sort_of_mistake_gives_its_way_round() {
    for (wrong, error, right, advice) in [
        ("pytest", "KeyError: 'APP_ENV'", "APP_ENV=test pytest", "use `APP_ENV=test pytest`"),
        ("npm test", "npm error Missing script: \"test\"", "pnpm test:unit", "use `pnpm test:unit`"),
        ("gh pr diff 7 --stat", "unknown flag: --stat", "gh pr diff 7", "leave `--stat` out"),
        ("cargo build", "error: could not find `Cargo.toml`", "cd core && cargo build", "use `cd core && cargo build`"),
        ("mypy src", "sh: mypy: command not found", "uv run mypy src", "use `uv run mypy`"),
        ("py -m unittest", "sh: py: command not found", "python3 -m unittest", "use `python3 -m unittest`"),
        ("python tool.py", "sh: python: command not found", "python3 tool.py", "use `python3`"),
    ] {
        let env = Env::new();
        env.session().without_hooks().prompt("Check it").failing(wrong, error).bash("ls", "a").bash(right, "fine");
        assert_has(&env.lessons("pitfall").concat(), &[advice]);
        assert!(wrong != "pytest" || env.lessons("command") == [right]);
        env.session().without_hooks().prompt("Check it again").bash(wrong, "fine");
        assert_eq!(env.lessons("pitfall"), NONE, "{wrong} works again");
    }
}

#[test]
fn a_form_under_which_the_tests_run_and_fail_is_still_the_way_round() {
    let env = Env::new();
    env.session().prompt("Fix it").failing("pytest", "pytest: command not found").failing("uv run pytest", "1 failed");
    assert_has(&env.lessons("pitfall").concat(), &["use `uv run pytest`"]);
}

#[test]
fn failing_tests_and_a_look_around_are_no_pitfall() {
    let env = Env::new();
    for _ in 0..3 {
        let mut session = env.session().without_hooks();
        session.prompt("Fix it").failing("pytest", "FAILED test_a.py\n1 failed").bash("git diff", "");
        session.bash("pytest test_b.py -v", "3 passed").edit("a.py").bash("pytest", "4 passed");
    }
    assert_eq!(env.lessons("pitfall"), NONE);
}

#[test]
fn a_lesson_that_was_not_told_comes_as_a_hint_and_a_subagent_gets_rules_and_commands() {
    let env = Env::new();
    let mut first = env.session();
    first.prompt("Never edit gen/ by hand.").failing("npm test", "Missing script: test").bash("pnpm test:unit", "");
    env.status();
    let mut session = env.session();
    assert_has(&session.failing("npm test", "Missing script: test").hints(), &["use `pnpm test:unit`"]);
    assert_has(&session.read("gen/api.py").hints(), &["Never edit gen/ by hand."]);
    let told = context_of(&session.hook("SubagentStart", json!({ "agent_id": "a" })));
    assert_has(&told, &["Never edit gen/ by hand.", "test `pnpm test:unit`"]);
    let mut briefed = env.session();
    briefed.start("startup");
    briefed.hints();
    assert_eq!(briefed.read("gen/api.py").hints(), "");
}

#[test]
fn a_command_is_not_told_once_the_user_has_chosen_another_tool() {
    let env = Env::new();
    for _ in 0..2 {
        env.session().prompt("Check it").bash("pnpm test", "").bash("cargo clippy", "");
    }
    env.session().prompt("From now on, always use bun.").reply("Understood.");
    let told = env.told();
    assert!(told.contains("lint `cargo clippy`") && !told.contains("pnpm"), "{told}");
}

#[test]
fn another_check_or_the_help_is_no_way_round() {
    let env = Env::new();
    let mut session = env.session();
    session.prompt("Check the types");
    session
        .failing("bun run typecheck", "core typecheck: bash: line 1: tsc: command not found")
        .bash("bun run lint", "");
    session.failing("deck run --base", "error: unexpected argument '--base' found").bash("deck run --help", "Usage");
    assert!(env.lessons("pitfall").is_empty());
}
