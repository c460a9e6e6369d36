//! A project is a repository, not a folder name.

use crate::support::{Env, Session, assert_has, context_of};
use serde_json::json;
use std::fs;
use std::path::Path;

fn told_in(env: &Env, folder: &Path) -> String {
    context_of(&Session::new(env, folder).start("startup"))
}

#[test]
fn two_repositories_with_one_name_share_nothing() {
    let env = Env::new();
    let (work, hobby) = (env.repository("work/api"), env.repository("hobby/api"));
    Session::new(&env, &work).commit("Add invoices to the API");
    Session::new(&env, &hobby).commit("Add recipes to the API");
    env.assert_counts(&[("projects", 2)]);
    assert!(told_in(&env, &work).contains("invoices") && !told_in(&env, &work).contains("recipes"));
    assert_has(&env.error(&["list", "--project", "api"]), &["2 projects", "hint:"]);
    assert_eq!(env.column("title", &["list", "--project", hobby.to_str().unwrap()]), ["Add recipes to the API"]);
}

#[test]
fn worktrees_and_subfolders_share_memory_with_relative_paths_and_the_branch() {
    let env = Env::new();
    let (main, worktree) = (env.repository("shop"), env.home.join("shop-hotfix"));
    env.git(&main, &["worktree", "add", "-b", "hotfix", worktree.to_str().unwrap()]);
    fs::create_dir(main.join("docs")).unwrap();
    Session::new(&env, &worktree).fix_coupons();
    assert_has(&told_in(&env, &main.join("docs")), &["Coupons"]);
    let record = &env.json(&["get", &env.column("id", &["list"])[0]])[0];
    assert_eq!((&record["files"], &record["branch"]), (&json!(["cart.py"]), &json!("hotfix")));
}

#[test]
fn a_moved_repository_keeps_its_memory_and_a_new_one_in_its_place_gets_none() {
    let env = Env::new();
    let (old, new) = (env.repository("old"), env.home.join("new"));
    Session::new(&env, &old).fix_coupons();
    env.status();
    fs::rename(&old, &new).unwrap();
    assert_has(&told_in(&env, &new), &["Coupons"]);
    assert_eq!(told_in(&env, &env.repository("old")), "");
}

#[test]
fn clones_are_one_project_only_if_their_remotes_agree() {
    let env = Env::new();
    let origin = env.repository("origin");
    let clone = |name: &str, remote: &str| {
        env.git(&env.home, &["clone", origin.to_str().unwrap(), name]);
        env.git(&env.home.join(name), &["remote", "set-url", "origin", remote]);
        env.home.join(name)
    };
    Session::new(&env, &clone("first", "https://example.com/team/shop.git")).fix_coupons();
    env.status();
    assert_has(&told_in(&env, &clone("second", "git@example.com:team/shop")), &["Coupons"]);
    assert_eq!(told_in(&env, &clone("from-template", "https://example.com/team/blog.git")), "");
}
