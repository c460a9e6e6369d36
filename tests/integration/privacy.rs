//! What must never reach the disk, from a hook or from a transcript read later.

use crate::support::{Env, Session, assert_has, random};
use serde_json::json;

/// Plays a session live and also as history, and imports it either way.
#[track_caller]
fn check(prepare: impl Fn(&Env), play: impl Fn(&mut Session), hidden: &[&str], kept: &[&str]) {
    for is_live in [true, false] {
        let env = Env::new();
        env.set("log.level", "debug");
        prepare(&env);
        play(&mut if is_live { env.session() } else { env.session().without_hooks() });
        env.status();
        env.import();
        for text in hidden {
            assert!(!env.has_on_disk(text), "{text} was stored (live: {is_live})");
        }
        for text in kept {
            assert!(env.has_on_disk(text), "{text} was lost (live: {is_live})");
        }
    }
}

#[test]
fn secrets_are_masked_wherever_they_arrive_and_commit_hashes_stay() {
    let [token, dotted, password, bearer, key_line] = [36, 20, 16, 32, 64].map(random);
    let hash = "3f2a9c1e7b4d8a6f0c5e2b9d1a7f4c8e6b3d0a5f";
    let play = |session: &mut Session| {
        session.prompt(&format!("Deploy with ghp_{token}"));
        session.bash("cat .env", &format!("SERVICE_SECRET=v2.{dotted}\nDB=postgres://app:{password}@db/app"));
        session.failing(&format!("curl -H 'Authorization: Bearer {bearer}' localhost"), &format!("no commit {hash}"));
        let label = "PRIVATE KEY-----";
        session.tool(
            "Write",
            json!({ "file_path": "id", "content": format!("-----BEGIN {label}\n{key_line}\n-----END {label}") }),
            Ok(""),
        );
        session.reply(&format!("Deployed the shop with the token ghp_{token}."));
    };
    check(|_| {}, play, &[&token, &dotted, &password, &bearer, &key_line], &[hash, "[redacted:"]);
}

#[test]
fn a_key_that_straddles_a_cut_leaves_no_part() {
    let token = random(36);
    let play = |session: &mut Session| {
        for offset in [4070, 4080, 4090] {
            let padding = " ".repeat(offset);
            session
                .bash("cat dump", &format!("x{padding}ghp_{token}{}ghp_{token}{padding}x", " filler".repeat(20_000)));
        }
    };
    check(|_| {}, play, &[&format!("ghp_{}", &token[..6]), &token[28..]], &["bytes left out"]);
}

#[test]
fn private_text_is_dropped_when_nested_unclosed_or_in_another_case() {
    let play = |session: &mut Session| {
        session.prompt("keptone <private>hiddenone <private>x</private> hiddentwo</private> kepttwo").reply("Fine.");
        session.prompt("keptthree <PRIVATE>hiddenthree\nhiddenfour").bash("echo", "<Private>hiddenfive").reply("Fine.");
        session.hook("PostCompact", json!({ "compact_summary": "The user said hiddenone." }));
    };
    check(
        |_| {},
        play,
        &["hiddenone", "hiddentwo", "hiddenthree", "hiddenfour", "hiddenfive"],
        &["keptone", "kepttwo", "keptthree"],
    );
}

#[test]
fn a_wholly_private_prompt_takes_its_turn_with_it() {
    let play = |session: &mut Session| {
        session.prompt("<private>hiddenone</private>").bash("grep hiddentwo", "hiddenthree").reply("hiddenfour");
        session.prompt("keptone").reply("kepttwo");
    };
    check(|_| {}, play, &["hiddenone", "hiddentwo", "hiddenthree", "hiddenfour"], &["keptone", "kepttwo"]);
}

#[test]
fn skipped_tools_leave_no_content() {
    let play = |session: &mut Session| {
        session
            .prompt("keptone")
            .tool("mcp__mail__read", json!({ "folder": "hiddenone" }), Ok("hiddentwo"))
            .bash("ls", "kepttwo");
    };
    check(
        |env| env.set("capture.skip_tools", "MCP__mail__*"),
        play,
        &["hiddenone", "hiddentwo"],
        &["keptone", "kepttwo"],
    );
}

#[test]
fn an_excluded_project_records_nothing() {
    let play = |session: &mut Session| {
        session.prompt("hiddenone").bash("ls", "hiddentwo").reply("hiddenthree");
    };
    let hidden = ["hiddenone", "hiddentwo", "hiddenthree"];
    check(|env| env.set("capture.exclude_projects", "~/shop"), play, &hidden, &[]);
    check(
        |env| std::fs::write(env.project.join("daybook.toml"), "capture.enabled = false").unwrap(),
        play,
        &hidden,
        &[],
    );
}

#[test]
fn paused_time_is_never_imported() {
    for is_live in [true, false] {
        let env = Env::new();
        let mut session = if is_live { env.session() } else { env.session().without_hooks() };
        session.prompt("keptone").reply("Fine.");
        env.run(&["pause"]);
        assert_has(env.start()["systemMessage"].as_str().unwrap(), &["paused", "daybook resume"]);
        session.prompt("hiddenone").bash("ls", "hiddentwo").reply("hiddenthree");
        env.run(&["resume"]);
        session.prompt("kepttwo").reply("Fine.");
        env.import();
        assert!(env.has_on_disk("keptone") && env.has_on_disk("kepttwo") && !env.has_on_disk("hidden"));
    }
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_the_data() {
    use std::os::unix::fs::PermissionsExt;
    let env = Env::new();
    env.session().fix_coupons();
    env.status();
    for path in crate::support::files_below(&env.data).chain([env.data.clone()]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
}

#[test]
fn a_type_called_private_hides_nothing() {
    let env = Env::new();
    let prompt = "Why does load_key return PKey<Private> here? It should be public.";
    env.session().prompt(prompt).reply("An open `<private>` tag hides the rest, like <private> this zebra.");
    env.status();
    assert!(env.has_on_disk(prompt) && env.has_on_disk("hides the rest") && !env.has_on_disk("zebra"));
}
