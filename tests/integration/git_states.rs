//! Verdicts where git is slow, refuses, or keeps its references in another way.
#![cfg(unix)]

use crate::support::{Env, assert_has, context_of};
use std::fs;

fn work_on_branch(env: &Env, branch: &str, session: &mut crate::support::Session) {
    env.git(&env.project, &["checkout", "-b", branch, "main"]);
    session.branch = branch.into();
    session.prompt(&format!("Charge the {branch} fee")).replace(
        "cart.py",
        "SHIPPING = 499",
        &format!("SHIPPING = fee_of({branch:?})"),
    );
    session.bash(&format!("git commit -am 'Charge the {branch} fee'"), "").reply("Committed.");
    env.commit_all();
}

fn with_unmerged_branches(count: usize) -> Env {
    let env = Env::with_cart();
    let mut session = env.session().without_hooks();
    (0..count).for_each(|number| work_on_branch(&env, &format!("zone{number}"), &mut session));
    env.git(&env.project, &["checkout", "main"]);
    env.import();
    env
}

#[test]
fn forty_unmerged_branches_take_a_few_git_commands_and_then_none() {
    let env = with_unmerged_branches(40);
    env.before_git("echo >>\"$HOME/calls\"");
    let calls = || fs::read(env.home.join("calls")).unwrap().len();
    assert_eq!(env.run(&["context"]).lines().filter(|line| line.contains("[other branch] ~")).count(), 40);
    let at_first = calls();
    assert!(at_first <= 6, "{at_first}");
    env.run(&["context"]);
    assert_eq!(calls(), at_first);
}

#[test]
fn with_git_too_slow_the_rows_come_unverified_and_process_checks_them() {
    let env = with_unmerged_branches(3);
    env.before_git("exec /bin/sleep 30");
    let told = context_of(&env.start());
    assert!(told.contains("Charge the zone2 fee ~") && !told.contains("reverted"), "{told}");
    env.before_git("");
    env.run(&["process"]);
    env.before_git("exec /bin/sleep 30");
    assert_has(&env.told(), &["Charge the zone0 fee [other branch]"]);
}

#[test]
fn where_git_refuses_the_status_is_unverified_and_doctor_says_why() {
    let env = with_unmerged_branches(1);
    env.before_git("export GIT_TEST_ASSUME_DIFFERENT_OWNER=1");
    assert_eq!(env.column("status", &["list"]), ["unverified"]);
    assert_has(&env.run(&["doctor"]), &["will not read this repository", "safe.directory"]);
    fs::write(env.home.join(".gitconfig"), "[safe]\ndirectory = *\n").unwrap();
    assert_eq!(env.column("status", &["list"]), ["other-branch"]);
}

#[test]
fn packed_references_are_read_with_either_hash() {
    for hash in ["sha1", "sha256"] {
        let env = Env::new();
        env.git(&env.project, &["init", "-b", "main", &format!("--object-format={hash}")]);
        env.write("cart.py", crate::support::CART);
        env.commit_all();
        work_on_branch(&env, "express", &mut env.session());
        env.status();
        env.git(&env.project, &["checkout", "main"]);
        env.git(&env.project, &["pack-refs", "--all"]);
        assert_eq!(env.column("status", &["list"]), ["other-branch"], "{hash}");
        let head = env.git(&env.project, &["rev-parse", "HEAD"]);
        env.session().prompt("Where were we?");
        assert!(env.has_on_disk(head.trim()), "{hash}");
    }
}

#[test]
fn references_in_a_reftable_are_read_through_git() {
    let env = Env::new();
    if !env
        .program(which::which("git").unwrap().to_str().unwrap())
        .args(["init", "--ref-format=reftable", "-b", "main"])
        .output()
        .unwrap()
        .status
        .success()
    {
        return eprintln!("skipped: reftable needs git 2.45");
    }
    env.write("cart.py", crate::support::CART);
    env.commit_all();
    work_on_branch(&env, "express", &mut env.session());
    env.status();
    env.git(&env.project, &["checkout", "main"]);
    assert_eq!(env.column("status", &["list"]), ["other-branch"]);
    env.git(&env.project, &["merge", "express"]);
    assert_eq!(env.column("status", &["list"]), ["current"]);
    env.git(&env.project, &["revert", "--no-edit", "HEAD"]);
    assert_eq!(env.column("status", &["list"]), ["reverted"]);
}

#[test]
fn a_check_that_never_ends_costs_only_its_verdicts() {
    let env = with_unmerged_branches(1);
    // Nothing ever writes to the pipe, so reading what is cached of the commits blocks.
    env.run(&["context"]);
    let trees = env.data.join("trees");
    let cached =
        crate::support::files_below(&trees).find(|file| file.to_string_lossy().ends_with("commits.json")).unwrap();
    fs::remove_file(&cached).unwrap();
    assert!(env.program("/usr/bin/mkfifo").arg(&cached).status().unwrap().success());
    env.write("cart.py", "SHIPPING = 0\n");
    assert_has(&env.told(), &["Charge the zone0 fee ~"]);
}

#[test]
fn git_is_not_asked_about_work_that_is_plainly_in_the_tree() {
    let env = Env::with_cart();
    env.write("tax.py", "RATE = 19\n");
    env.commit_all();
    work_on_branch(&env, "zone0", &mut env.session().without_hooks());
    env.git(&env.project, &["checkout", "main"]);
    let mut session = env.session().without_hooks();
    session.prompt("Lower the tax").replace("tax.py", "RATE = 19", "RATE = rate_of(country)").reply("Lowered.");
    env.commit_all();
    env.import();
    env.before_git("echo \"$@\" >>\"$HOME/calls\"");
    let mut statuses = env.column("status", &["list"]);
    statuses.sort();
    assert_eq!(statuses, ["current", "other-branch"]);
    let calls = fs::read_to_string(env.home.join("calls")).unwrap();
    assert!(calls.contains("cart.py") && !calls.contains("tax.py"), "{calls}");
}
