//! Work that is not in the working tree is a dead end only if something undid it.

use crate::support::{CART, Env, Session, assert_has};

const OLD: &str = "subtotal(items) + SHIPPING, off)";
const NEW: &str = "subtotal(items), off, rounding='half-even') + SHIPPING";

fn fix(session: &mut Session) {
    session.prompt("Customers with a coupon are charged too little. Fix it.").replace("cart.py", OLD, NEW);
    session.reply("Coupons now discount the subtotal before shipping is added.");
}

fn git(env: &Env, lines: &str) {
    for line in lines.split("; ").filter(|line| !line.is_empty()) {
        env.git(&env.project, &line.split(' ').collect::<Vec<_>>());
    }
}

fn status(env: &Env) -> String {
    env.column("status", &["list"]).pop().unwrap()
}

#[test]
fn only_undoing_makes_a_dead_end() {
    let more_stashes = "; mv cart.py moved.py; stash".repeat(12);
    for (before, after, expected) in [
        ("", "checkout -b feat; commit -am Work; checkout main", "other-branch"),
        ("checkout -b feat", "commit -am Work; branch -m renamed; checkout main", "other-branch"),
        ("checkout --detach", "commit -am Work; checkout main", "other-branch"),
        (
            "branch old; checkout -b feat",
            "commit -am Work; checkout main; merge feat; branch -d feat; checkout old",
            "other-branch",
        ),
        ("", &format!("stash{more_stashes}"), "other-branch"),
        ("", "commit -am Work; sparse-checkout set --no-cone /docs", "unverified"),
        ("remote add origin ../gone; checkout -b feat", "commit -am Work; checkout main; branch -D feat", "unverified"),
        ("checkout -b feat", "commit -am Work; checkout main; branch -D feat", "reverted"),
        ("", "commit -am Work; reset --hard HEAD^", "reverted"),
        ("", "checkout cart.py", "reverted"),
    ] {
        let env = Env::with_cart();
        git(&env, before);
        fix(&mut env.session());
        env.status();
        git(&env, after);
        assert_eq!(status(&env), expected, "{before}; {after}");
    }
}

#[test]
fn work_that_this_clone_never_had_or_that_was_reworked_is_no_dead_end() {
    let env = Env::with_cart();
    fix(&mut env.session().on("2025-03-01"));
    env.write("cart.py", CART);
    env.import();
    assert_eq!(status(&env), "unverified");

    let env = Env::with_cart();
    fix(&mut env.session());
    env.status();
    env.write("cart.py", &CART.replace(OLD, "net(items), off) + fee()"));
    env.commit_all();
    assert_eq!(status(&env), "changed");
}

#[test]
fn an_edit_that_was_undone_and_applied_again_is_current() {
    let env = Env::with_cart();
    let mut session = env.session();
    fix(&mut session);
    session.prompt("revert that").replace("cart.py", NEW, OLD).reply("Reverted.");
    env.status();
    assert_eq!(status(&env), "reverted");
    env.write("cart.py", &CART.replace(OLD, NEW));
    assert_eq!(status(&env), "current");
}

fn with_submodule() -> Env {
    let env = Env::with_cart();
    let library = env.repository("library");
    std::fs::write(library.join("tax.py"), "def tax(net):\n    return net * 0.19\n").unwrap();
    env.git(&library, &["add", "."]);
    env.git(&library, &["commit", "-m", "Work"]);
    git(&env, "-c protocol.file.allow=always submodule add ../library lib; commit -m Work");
    env
}

#[test]
fn work_that_a_submodule_update_put_aside_is_on_its_branch() {
    let env = with_submodule();
    let mut session = env.session();
    session.prompt("Round the tax").replace("lib/tax.py", "net * 0.19", "round_half_even(net * RATE)");
    session.reply("The tax is now rounded half to even.");
    env.status();
    git(&env, "-C lib commit -am Work; submodule update");
    assert_eq!(status(&env), "other-branch");
}

#[test]
fn a_session_belongs_to_the_repository_whose_files_it_touched() {
    let told_in =
        |env: &Env, folder: &std::path::Path| crate::support::context_of(&Session::new(env, folder).start("startup"));
    let work = |session: &mut Session, file: &str| {
        session
            .prompt("Fix the coupons")
            .replace(file, OLD, NEW)
            .reply("Coupons now discount the subtotal before shipping is added.");
    };
    let env = Env::with_cart();
    env.repository("other");
    let mut session = Session::new(&env, &env.home);
    session.prompt("What is in the other project?").read("other/README.md").reply("Nothing yet.");
    env.status();
    work(&mut session, "shop/cart.py");
    env.status();
    assert_has(&env.told(), &["shipping is added ✓"]);
    assert_has(&told_in(&env, &env.home), &["shipping is added ✓"]);
    assert_has(&env.run(&["search", "coupons"]), &["before shipping"]);
    assert_eq!(told_in(&env, &env.home.join("other")), "");

    let env = with_submodule();
    let mut session = Session::new(&env, &env.project.join("lib"));
    work(&mut session, env.project.join("cart.py").to_str().unwrap());
    env.status();
    assert_has(&env.told(), &["shipping is added ✓"]);

    let env = Env::with_cart();
    git(&env, "worktree add -b coupons ../coupons");
    let mut session = Session::new(&env, &env.home.join("coupons")).without_hooks();
    session.branch = "coupons".into();
    work(&mut session, "cart.py");
    git(&env, "-C ../coupons commit -am Work; worktree remove ../coupons");
    env.import();
    assert_has(&env.told(), &["shipping is added [other branch]"]);
}

#[test]
fn a_shallow_clone_shares_the_memory_of_its_remote() {
    let env = Env::with_cart();
    git(&env, "remote add origin https://git.example/acme/shop.git");
    fix(&mut env.session());
    env.status();
    git(&env, "clone --depth 1 --no-local . ../shallow; -C ../shallow remote set-url origin git@git.example:acme/shop");
    assert_has(
        &crate::support::context_of(&Session::new(&env, &env.home.join("shallow")).start("startup")),
        &["Coupons now"],
    );
}

fn files_of(env: &Env, words: &str) -> serde_json::Value {
    env.json(&["get", &env.id_of(words)])[0]["files"].clone()
}

#[test]
fn two_sessions_in_one_checkout_keep_their_own_files() {
    let env = Env::with_cart();
    let (mut ours, mut theirs) = (env.session(), env.session());
    ours.prompt("Generate the price list");
    fix(&mut theirs);
    env.write("prices.txt", "apple 120\n");
    ours.bash("./generate", "");
    git(&env, "add --all");
    let said = env.git(&env.project, &["commit", "-m", "Generate the price list for the catalogue"]);
    ours.bash("git commit -m 'Generate the price list for the catalogue'", &said).reply("Done.");
    env.status();
    assert_eq!(files_of(&env, "catalogue"), serde_json::json!(["prices.txt"]));
    assert_has(&env.told(), &["Coupons now discount"]);
}

#[test]
fn a_turn_is_not_credited_with_what_a_merge_brought_in() {
    let env = Env::with_cart();
    git(&env, "checkout -b theirs");
    env.write("tax.py", "RATE = 19\n");
    env.commit_all();
    git(&env, "checkout main");
    let mut session = env.session();
    session.prompt("Fix the coupons");
    git(&env, "merge theirs");
    session
        .bash("./sync && pytest tax.py", "")
        .replace("cart.py", OLD, NEW)
        .reply("Coupons now discount the subtotal first.");
    env.status();
    assert_eq!(files_of(&env, "coupons"), serde_json::json!(["cart.py"]));
}
