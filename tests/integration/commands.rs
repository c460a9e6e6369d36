//! The command line as scripts and people use it.

use crate::support::{Env, assert_has, text};

/// An empty home, no network and nothing on PATH.
#[test]
fn the_demo_prints_an_index_and_leaves_nothing_behind() {
    let env = Env::cold();
    let output = env.command(&["demo"]).env("PATH", "").output().unwrap();
    assert_has(&text(&output.stdout), &["Last session", "Open: ", "🟡", "🔴", "added ✓", "Tried, and reverted"]);
    assert_has(&text(&output.stdout), &["The user's rules", "test `uv run pytest`", "Decided"]);
    assert!(output.status.success() && !env.data.exists());
}

#[test]
fn install_says_so_when_there_is_no_client() {
    assert_has(&Env::cold().error(&["install"]), &["no `claude` on PATH", "hint:"]);
}

#[test]
fn rows_have_the_documented_fields_and_ids_lead_to_whole_records() {
    let env = Env::new();
    env.session().commit("Add the parser").fix_coupons().commit("Add the printer");
    env.status();
    let rows = env.json(&["list"]);
    for field in ["id", "session_id", "project", "created_at", "kind", "type", "status", "title", "tokens"] {
        assert!(!rows[1][field].is_null(), "{field}");
    }
    let id = format!("#{}", rows[1]["id"]);
    let around = env.column("title", &["timeline", &id]);
    assert_eq!([&around[0], &around[2]], ["Add the parser", "Add the printer"]);
    assert_has(
        &env.column("source", &["get", &id, "--source"])[0],
        &["[user] Customers with a coupon", "[assistant] Done."],
    );
    assert_eq!(env.column("title", &["list", "--limit", "1"]), ["Add the printer"]);
    assert_has(&env.error(&["get", "999"]), &["no record #999", "hint:"]);
}

#[test]
fn stored_text_sends_no_control_codes_to_the_terminal() {
    let env = Env::new();
    env.session().prompt("Explain \x1b]0;title\x07the \x1b[31mbanner").reply("The banner\x1b[2J is drawn by motd.");
    env.status();
    let id = &env.column("id", &["search", "banner"])[0];
    let shown = env.command(&["get", id, "--source"]).env("CLICOLOR_FORCE", "1").output().unwrap().stdout;
    assert_has(&text(&shown), &["banner is drawn"]);
    assert!(!shown.contains(&0x1b));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let env = Env::new();
    env.session().fix_coupons();
    env.status();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = env.command(&["list"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), text(&output.stderr)), (Some(0), String::new()));
}

#[test]
fn completions_and_manual_pages_cover_the_commands() {
    let env = Env::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert_has(&env.run(&["completions", shell]), &["restore", "older-than"]);
    }
    assert_has(&env.run(&["man"]), &[".TH daybook 1", "restore"]);
    env.run(&["man", "pages"]);
    assert_has(&env.read("pages/daybook-component-add.1"), &["grant"]);
}

#[test]
fn the_manual_names_every_command() {
    let manual = std::fs::read_to_string(format!("{}/docs/usage.md", crate::support::ROOT)).unwrap();
    let help = Env::cold().run(&["--help"]);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<&str> =
        listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next()).collect();
    assert!(commands.len() > 30);
    for command in commands.into_iter().filter(|&command| command != "help") {
        assert_has(&manual, &[&format!("`{command}")]);
    }
}
