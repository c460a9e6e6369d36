//! What travels to a team, through git. `tests/e2e/test_server.py` has the server.

use crate::sharing::machines;
use crate::support::{Env, assert_has, random};

fn join<const N: usize>(remote: &str, team: &[Env; N]) {
    for (env, name) in team.iter().zip(["Ann", "Bob", "Cy"]) {
        env.run(&["sync", remote, "--team", "--name", name]);
    }
}

fn sync(order: &[&Env]) {
    order.iter().for_each(|env| drop(env.run(&["sync"])));
}

fn meet_pitfall(env: &Env) {
    let mut session = env.session();
    session
        .prompt("Check the types")
        .failing("mypy src", "sh: mypy: command not found")
        .bash("uv run mypy src", "Success");
}

fn lesson(env: &Env, words: &str) -> serde_json::Value {
    let all = env.json(&["lessons", "--all"]);
    all.as_array().unwrap().iter().find(|it| it["text"].as_str().unwrap().contains(words)).cloned().unwrap_or_default()
}

#[test]
fn work_that_a_teammate_has_not_pushed_is_not_called_reverted() {
    let (_origin, remote, team) = machines::<2>();
    let [ann, bob] = &team;
    let line = ann.read("cart.py").lines().rfind(|line| line.len() > 20).unwrap().to_owned() + "\n";
    let mut session = ann.session();
    session.prompt("Fix it").replace("cart.py", &line, &format!("{line}    apply_coupons_first(subtotal)\n"));
    session.reply("Coupons now discount the subtotal before shipping is added.");
    ann.session().prompt("Drop it").replace("cart.py", &line, "").reply("Removed the unused total from the cart.");
    join(&remote, &team);
    for round in 0..3 {
        let statuses = bob.column("status", &["list"]);
        assert!(statuses.len() >= 2 && statuses.iter().all(|it| it == "unverified"), "{round}: {statuses:?}");
        assert!(!bob.told().contains("reverted"));
        bob.write("cart.py", &format!("{}# Round {round}\n", bob.read("cart.py")));
        bob.commit_all();
    }
}

#[test]
fn a_decision_keeps_its_reason_and_its_dots_and_a_long_quotation_stays_behind() {
    let (_origin, remote, team) = machines::<2>();
    let ([ann, bob], aside) = (&team, "our biggest customer threatened to leave unless this is done by Friday noon");
    let reason = "because the payment gateway retries for three days";
    let mut session = ann.session();
    session.prompt(&format!("Where should the limit go? The payment gateway retries for three days, and {aside}."));
    session.edit("config.toml").reply(&format!(
        "I chose to keep the limit in config.toml instead of the database from v1.2 on, {reason}. This matters as {aside}."
    ));
    join(&remote, &team);
    assert_has(
        &bob.run(&["get", &bob.id_of("limit")]),
        &["in config.toml instead of the database from v1.2 on", reason],
    );
    assert!(!bob.has_on_disk("threatened"));
}

#[test]
fn a_dry_run_shows_what_would_go_and_sends_and_remembers_nothing() {
    let (origin, remote, [ann]) = machines();
    ann.session().fix_coupons();
    meet_pitfall(&ann);
    ann.run(&["lessons", "add", "Never deploy on Fridays"]);
    let shown = ann.run(&["sync", &remote, "--team", "--dry-run"]);
    assert_has(&shown, &["Coupons now discount", "pitfall: ", "uv run mypy", "would get"]);
    assert!(!shown.contains("Fridays"));
    assert_has(&ann.run(&["sync", &remote, "--dry-run"]), &["with their prompts"]);
    assert_eq!(origin.git(remote.as_ref(), &["for-each-ref"]), "");
    assert_has(&ann.error(&["sync"]), &["no remote"]);
    ann.run(&["sync", &remote, "--team", "--name", "Ann"]);
    assert_has(&ann.run(&["sync", "--dry-run"]), &["would get 0 records, and 0"]);
    ann.run(&["forget", &ann.id_of("coupons")]);
    assert_eq!(ann.json(&["sync", "--dry-run"])[0]["withdrawn"], 1);
}

#[test]
fn a_note_arrives_pinned_and_a_correction_reaches_everyone_and_goes_with_its_record() {
    let (_origin, remote, team) = machines::<3>();
    let ([ann, bob, cy], better) = (&team, format!("Coupons skip the shipping in zone {}", random(8)));
    ann.session().fix_coupons();
    ann.run(&["remember", "Staging is rebuilt every night"]);
    join(&remote, &team);
    assert_eq!(bob.json(&["get", &bob.id_of("staging")])[0]["pinned"], true);
    let (own, theirs) = (ann.id_of("coupons"), bob.id_of("coupons"));
    bob.run(&["correct", &theirs, &better]);
    sync(&[bob, ann, cy, bob]);
    for env in [ann, cy] {
        assert_has(&env.told(), &[&better, "[from Bob]"]);
        let superseded = env.column("title", &["list", "--status", "superseded"]);
        assert!(superseded.len() == 1 && superseded[0].starts_with("Coupons now"), "{superseded:?}");
    }
    assert_has(&bob.told(), &[&better]);
    ann.run(&["forget", &own]);
    sync(&[ann, bob, cy, ann]);
    assert!(team.iter().all(|env| !env.has_on_disk(&better) && env.told().contains("Staging is rebuilt")));
}

#[test]
fn commands_and_pitfalls_travel_under_their_authors_name_and_their_counts_add_up() {
    let (_origin, remote, team) = machines::<3>();
    let [ann, bob, cy] = &team;
    for _ in 0..2 {
        meet_pitfall(ann);
        ann.session().prompt("Test it").bash("cargo test --workspace", "test result: ok");
    }
    meet_pitfall(bob);
    join(&remote, &team);
    sync(&[ann, bob, cy, ann, bob, cy]);
    assert!(team.iter().all(|env| lesson(env, "use `uv run mypy`")["sessions"] == 3));
    let told = cy.told();
    assert_has(&told, &["not tried here\n", "`cargo test --workspace` [from Ann]", "[from Ann, Bob]"]);
    assert!(!told.contains("Works here"));
    cy.session().prompt("Test it").bash("cargo test --workspace", "test result: ok");
    sync(&[cy, ann]);
    assert_has(&cy.told(), &["Works here\n#"]);
    assert_eq!(lesson(ann, "cargo test")["sessions"], 3);
}

#[test]
fn a_rule_travels_only_as_it_was_shared_and_never_as_the_users_own() {
    let (_origin, remote, team) = machines::<2>();
    let [ann, bob] = &team;
    ann.session().prompt("Never touch legacy/, it's frozen.").reply("Understood.");
    bob.session().prompt("Always use tabs for indentation.").reply("Understood.");
    join(&remote, &team);
    assert!(!bob.has_on_disk("legacy"));
    let id = lesson(ann, "legacy")["id"].to_string();
    let opposite = ann.json(&["lessons", "add", "Never use tabs for indentation."])["id"].to_string();
    ann.run(&["lessons", "share", &id, &opposite]);
    ann.session().prompt("Never touch legacy/, it's frozen, idiot.").reply("Understood.");
    sync(&[ann, bob]);
    assert_eq!([&lesson(bob, "legacy")["speaker"], &lesson(bob, "legacy")["author"]], ["teammate", "Ann"]);
    assert!(!bob.has_on_disk("idiot") && lesson(bob, "Always use tabs")["active"] == true);
    let told = bob.told();
    assert_has(told.split_once("From teammates").unwrap().1, &["Never touch legacy/, it's frozen. [from Ann]"]);
    assert_has(&bob.error(&["lessons", "share", &lesson(bob, "legacy")["id"].to_string()]), &["a teammate's"]);
    for (order, is_there) in [("unshare", false), ("share", true)] {
        ann.run(&["lessons", order, &id]);
        sync(&[ann, bob]);
        assert_eq!(bob.has_on_disk("legacy"), is_there);
    }
    bob.run(&["forget", &lesson(bob, "legacy")["id"].to_string(), "--yes"]);
    ann.run(&["correct", &id, "Leave legacy/ alone"]);
    sync(&[ann, bob]);
    assert!(lesson(bob, "legacy").is_null());
}

#[test]
fn a_git_remote_takes_one_project_and_one_remotes_trouble_stops_no_other() {
    let (_origin, remote, [ann]) = machines();
    let (billing, lost) = (ann.repository("billing"), ann.home.join("lost.git"));
    ann.git(&ann.home, &["init", "--bare", "lost.git"]);
    ann.run(&["sync", lost.to_str().unwrap()]);
    ann.run(&["sync", &remote, "--team", "--name", "Ann"]);
    let second = ["sync", &remote, "--team", "--name", "Ann", "--project", billing.to_str().unwrap()];
    assert_has(&ann.error(&second), &["holds the team memory of"]);
    std::fs::remove_dir_all(lost).unwrap();
    ann.run(&["remember", "Staging is rebuilt every night"]);
    assert_has(&ann.error(&["sync"]), &["lost.git"]);
    assert_has(&ann.git(remote.as_ref(), &["grep", "Staging", "daybook-team"]), &["every night"]);
}

#[test]
fn work_in_ones_own_other_clone_is_not_called_reverted() {
    let (origin, _remote, [ann]) = machines();
    ann.git(&ann.home, &["clone", origin.project.to_str().unwrap(), "second"]);
    let second = ann.home.join("second");
    let line = ann.read("cart.py").lines().rfind(|line| line.len() > 20).unwrap().to_owned();
    let mut session = ann.session();
    session.prompt("Fix it").replace("cart.py", &line, "    return discounted(subtotal, coupons) + SHIPPING");
    session.reply("Coupons now discount the subtotal before shipping is added.");
    ann.run(&["process"]);
    assert_eq!(ann.column("status", &["search", "coupons", "--record", "observations"]), ["current"]);
    crate::support::Session::new(&ann, &second).prompt("Hello").reply("Hello.");
    ann.run(&["process"]);
    let there = ["search", "coupons", "--record", "observations", "--project", second.to_str().unwrap()];
    assert_eq!(ann.column("status", &there), ["unverified"]);
}

#[test]
fn the_plan_of_forgetting_names_the_team_only_for_ones_own_records() {
    let (_origin, remote, team) = machines::<2>();
    let [ann, bob] = &team;
    ann.run(&["remember", "Staging is rebuilt at noon"]);
    let plan_of = |env: &Env| env.run(&["forget", &env.id_of("Staging"), "--dry-run"]);
    assert!(!plan_of(ann).contains("sync"));
    join(&remote, &team);
    assert_has(&plan_of(ann), &["The next sync takes back", &remote, "(the team's)"]);
    assert_eq!(ann.json(&["forget", "--all-projects", "--dry-run"])["remotes"], serde_json::json!([remote]));
    assert!(!plan_of(bob).contains("sync"));
}

#[test]
fn pruning_says_that_the_team_loses_what_is_old_and_spares_the_rest() {
    let (_origin, remote, team) = machines::<2>();
    let [ann, bob] = &team;
    ann.session().fix_coupons();
    ann.run(&["remember", "Staging is rebuilt at noon"]);
    join(&remote, &team);
    assert_has(&bob.run(&["list"]), &["Coupons", "Staging"]);
    assert_has(&ann.run(&["prune", "--older-than", "0", "--yes"]), &["The next sync takes back", &remote]);
    sync(&[ann, bob]);
    assert_eq!(bob.column("title", &["list"]), ["Staging is rebuilt at noon"]);
}
