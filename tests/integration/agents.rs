//! What holds for Codex, Gemini CLI and OpenCode alike.

use crate::serve::Served;
use crate::support::others::{OTHERS, Other};
use crate::support::{Env, assert_has, random};
use serde_json::json;
use std::fs;

const FIXED: &str = "Shipping now comes from the carrier's fee table";

pub fn fix_shipping(session: &mut Other) {
    session.prompt("Shipping is wrong. Fix it.").run("pytest", "AssertionError: 499 != 599", 1);
    session.replace("cart.py", "SHIPPING = 499", "SHIPPING = carrier_fee()").run("pytest", "2 passed", 0).reply(FIXED);
}

#[test]
fn a_session_is_stored_once_whether_hooks_or_its_transcript_or_both_tell_of_it() {
    for (agent, source) in OTHERS.into_iter().flat_map(|agent| ["hooks", "transcript", "both"].map(|it| (agent, it))) {
        let env = Env::with_cart();
        env.session().prompt("Never edit gen/ by hand.").reply("Understood.");
        let mut session = Other::new(&env, agent);
        session.has_hooks = source != "transcript";
        fix_shipping(session.start());
        session.prompt("yes").run("true", "", 0).run("true", "", 0).reply("Done.").prompt("yes").reply("Done.");
        assert_eq!(session.told.contains("Never edit gen/ by hand."), session.has_hooks);
        if source == "hooks" {
            fs::remove_file(&session.transcript).unwrap();
        }
        (0..2).for_each(|_| _ = env.run(&["import", agent]));
        env.assert_counts(&[("sessions", 2), ("prompts", 4), ("tool_calls", 5), ("failed", 0)]);
        let record = &env.json(&["get", "--source", &env.id_of(FIXED)])[0];
        assert_eq!(
            [&record["agent"], &record["status"], &record["kind"]],
            [agent, "current", "problem-solution"],
            "{source}"
        );
        assert_eq!(record["source"].as_str().unwrap().matches(FIXED).count(), 1, "{agent} {source}");
        assert!(!env.has_on_disk("giraffe") && !env.has_on_disk("hook_context"));
        env.git(&env.project, &["checkout", "cart.py"]);
        assert_eq!(env.column("status", &["list", "--agent", agent])[0], "reverted", "{agent} {source}");
    }
}

#[test]
fn rows_name_their_agent_everywhere_and_can_be_filtered_by_it() {
    let env = Env::with_cart();
    env.session().fix_coupons();
    fix_shipping(&mut Other::new(&env, "codex"));
    env.run(&["remember", "Shipping is paid monthly"]);
    env.status();
    let agents = |env: &Env| {
        env.json(&["list", "--all-projects"])
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row["agent"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(agents(&env), [json!(null), json!("codex"), json!("claude")]);
    assert_eq!(
        env.column("agent", &["search", "shipping", "--record", "observations", "--agent", "Codex,gemini"]),
        ["codex"]
    );
    assert_has(&env.error(&["list", "--agent", "cursor"]), &["no agent", "opencode"]);
    let served = Served::start(&env, &[]);
    for filter in ["agent=codex", "platformSource=codex"] {
        let found = served.text(&format!("GET /api/search?query=shipping&project=shop&{filter}"), "");
        assert!(found.contains(FIXED) && !found.contains("Coupons"), "{found}");
    }
    let (other, file) = (Env::new(), env.home.join("all.jsonl"));
    env.run(&["export", "--all-projects", file.to_str().unwrap()]);
    other.run(&["import", "file", file.to_str().unwrap()]);
    assert_eq!(agents(&other), agents(&env));
}

#[test]
fn what_is_private_paused_skipped_excluded_or_forgotten_stays_out_for_every_agent() {
    for (agent, has_hooks) in OTHERS.into_iter().flat_map(|agent| [(agent, true), (agent, false)]) {
        let (env, [private, tagged, paused, mail, own, vendor, secret, forgotten]) =
            (Env::with_cart(), [(); 8].map(|()| random(20)));
        fs::create_dir(env.project.join("vendor")).unwrap();
        env.write("vendor/key.py", "A = 1\n");
        env.set("capture.skip_tools", "mcp__mail_box__*");
        env.set("capture.exclude_projects", env.project.join("vendor").to_str().unwrap());
        let mut session = Other::new(&env, agent);
        session.has_hooks = has_hooks;
        session
            .prompt(&format!("<private>{private}</private>"))
            .run(&format!("echo {private}"), &private, 0)
            .reply(&private);
        env.run(&["pause"]);
        session.prompt(&paused).run("ls", &paused, 0).reply(&paused);
        env.run(&["resume"]);
        session
            .prompt(&format!("Look at the mail <private>{tagged}</private>"))
            .use_server("mail_box", "read_all", &mail);
        session.use_server("daybook", "search", &own).replace("vendor/key.py", "A = 1", &vendor);
        session
            .run("env", &format!("API_KEY={secret}"), 0)
            .run(&format!("ls {forgotten}"), "", 0)
            .reply("The mail is read.");
        env.run(&["import", agent]);
        env.run(&["forget", "--matching", &forgotten, "--yes"]);
        env.database().execute("DELETE FROM cursors", []).unwrap();
        env.run(&["import", agent]);
        for (position, text) in [private, tagged, paused, mail, own, vendor, secret, forgotten].iter().enumerate() {
            assert!(!env.has_on_disk(text), "{agent} {has_hooks} {position}");
        }
        env.assert_counts(&[("prompts", 1), ("tool_calls", 1)]);
        env.set("capture.exclude_projects", env.project.to_str().unwrap());
        fix_shipping(&mut Other::new(&env, agent));
        env.run(&["import", agent]);
        env.assert_counts(&[("sessions", 1)]);
    }
}

#[test]
fn a_failed_command_gets_the_lesson_that_another_agent_learned_as_a_hint_or_in_the_brief() {
    for agent in OTHERS {
        let (env, missing) = (Env::with_cart(), "bash: pytest: command not found");
        let mut early = Other::new(&env, agent);
        early.start().prompt("Look around");
        env.session()
            .prompt("Run the tests")
            .failing("pytest", missing)
            .bash("uv run pytest", "2 passed")
            .reply("They pass.");
        env.status();
        assert_has(&early.run("pytest", missing, 127).told, &["use `uv run pytest`"]);
        assert_has(&Other::new(&env, agent).start().told, &["use `uv run pytest`"]);
    }
}

#[test]
fn an_unknown_record_is_counted_and_a_broken_file_is_named_and_costs_no_other() {
    for agent in OTHERS {
        let env = Env::with_cart();
        let mut session = Other::new(&env, agent);
        session.has_hooks = false;
        match agent {
            "codex" => session.record("hologram", json!({})),
            "gemini" => session.message("hologram", json!({})),
            _ => _ = session.part(json!({ "role": "assistant" }), &json!({ "type": "hologram" })),
        }
        fix_shipping(&mut session);
        assert_eq!(env.json(&["import", agent])["unknown_records"], 1);
        let broken = session.transcript.with_file_name("a-broken.jsonl");
        fs::write(&broken, "not\nJSON\n").unwrap();
        fix_shipping(Other::new(&env, agent).start());
        let given = if agent == "opencode" { &broken } else { broken.parent().unwrap() };
        assert_has(&env.error(&["import", agent, given.to_str().unwrap()]), &["a-broken.jsonl"]);
        env.assert_counts(&[("sessions", 2), ("tool_calls", 6)]);
    }
}

#[test]
fn a_hook_exits_with_0_whatever_it_is_given() {
    let env = Env::new();
    for (agent, input) in
        OTHERS.into_iter().chain(["cursor"]).flat_map(|agent| ["", "[", "{}", "{\"cwd\":7}"].map(|it| (agent, it)))
    {
        let mut hook = env.command(&["hook", &format!("--agent={agent}")]).spawn().unwrap();
        let _ = std::io::Write::write_all(&mut hook.stdin.take().unwrap(), input.as_bytes());
        let output = hook.wait_with_output().unwrap();
        assert!(output.status.success() && output.stdout.is_empty());
    }
    assert_has(&env.status()["trouble"].to_string(), &["cursor", "is no agent"]);
}
