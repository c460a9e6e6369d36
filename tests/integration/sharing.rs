//! Export, import and sync.

#[cfg(unix)]
use crate::support::await_remark;
use crate::support::{Env, assert_has, guest, random};
use serde_json::Value;

/// All that a user can see, apart from ids and the project's name here.
fn memory_of(env: &Env) -> Vec<String> {
    let ids = env.column("id", &["list", "--record", "observations,sessions,prompts"]);
    let records = env.json(&[&["get", "--source"][..], &ids.iter().map(String::as_str).collect::<Vec<_>>()].concat());
    let shown = |record: &Value| {
        ["title", "narrative", "created_at", "pinned", "source", "session_id"]
            .map(|key| record[key].to_string())
            .join(" ")
    };
    let mut all: Vec<String> = records.as_array().unwrap().iter().map(shown).collect();
    all.sort();
    all
}

/// Machines with clones of one repository, and a bare one to sync through.
pub fn machines<const N: usize>() -> (Env, String, [Env; N]) {
    let origin = Env::with_cart();
    origin.git(&origin.home, &["init", "--bare", "memory.git"]);
    let clones = [(); N].map(|()| {
        let env = Env::new();
        env.git(&env.project, &["clone", origin.project.to_str().unwrap(), "."]);
        env
    });
    let remote = origin.home.join("memory.git").display().to_string();
    (origin, remote, clones)
}

#[test]
fn an_export_carries_pins_corrections_and_deletions() {
    let (_origin, _, [one, other]) = machines();
    let mut session = one.session();
    session.commit("Add the parser").commit("Add the zebra printer").fix_coupons();
    one.run(&["remember", "Prices are integer cents"]);
    one.status();
    one.run(&["pin", &one.id_of("parser")]);
    one.run(&["correct", &one.id_of("coupons"), "Coupons apply to gift wrap too"]);
    one.run(&["forget", &one.id_of("zebra")]);
    let exported = one.run(&["export"]);
    other.write("in.jsonl", &format!("\u{feff}{}\r\n", exported.replace('\n', "\r\n")));
    other.run(&["import", "file", "in.jsonl"]);
    assert_eq!(other.json(&["import", "file", "in.jsonl"])["observations"], 0);
    assert_eq!((memory_of(&other), other.run(&["export"])), (memory_of(&one), exported.clone()));
    other.run(&["import", "transcripts", session.transcript.to_str().unwrap()]);
    assert!(!other.has_on_disk("zebra"));

    let (third, secret) = (Env::new(), random(24));
    third.write("in.jsonl", &(exported.replace("Committed.", &format!("API_KEY={secret}")) + "{\"type\":"));
    assert_has(
        &third.error(&["import", "file", "in.jsonl"]),
        &[&format!("line {} is damaged", exported.lines().count() + 1)],
    );
    std::fs::remove_file(third.project.join("in.jsonl")).unwrap();
    assert!(third.has_on_disk("parser") && !third.has_on_disk(&secret));
}

#[test]
fn three_stores_end_up_equal_in_any_order() {
    for order in [[0, 1, 2, 0, 1], [2, 0, 1, 0, 2]] {
        let (_origin, remote, stores) = machines::<3>();
        let sync_all = || order.iter().for_each(|&store| drop(stores[store].run(&["sync", &remote])));
        for (store, subject) in stores.iter().zip(["Add the parser", "Add the zebra printer", "Add the linter"]) {
            store.session().commit(subject);
        }
        sync_all();
        let [a, b, c] = &stores;
        a.run(&["forget", &a.id_of("zebra")]);
        b.run(&["pin", &b.id_of("zebra")]);
        b.run(&["correct", &b.id_of("parser"), "The parser is hand-written"]);
        c.run(&["correct", &c.id_of("parser"), "The parser is generated"]);
        c.session().fix_coupons();
        sync_all();
        for store in &stores {
            assert_eq!(memory_of(store), memory_of(a));
            assert!(!store.has_on_disk("zebra") && store.told().contains("The parser is generated"));
            store.assert_counts(&[("projects", 1), ("observations", 3)]);
        }
    }
}

#[test]
fn a_team_gets_observations_with_their_author_and_no_prompt_or_output() {
    let (_origin, remote, [ann, bob]) = machines();
    let (said, printed) = (random(24), random(24));
    let mut session = ann.session();
    session
        .prompt(&format!("Coupons are wrong for customer {said}. Fix it."))
        .failing("pytest", &format!("AssertionError: {printed}"));
    session
        .edit("cart.py")
        .bash("pytest", "2 passed")
        .reply("Coupons now discount the subtotal before shipping is added.");
    ann.run(&["sync", &remote, "--team", "--name", "Ann"]);
    assert_has(&bob.error(&["sync", &remote]), &["team's remote"]);
    bob.run(&["sync", &remote, "--team", "--name", "Bob"]);
    assert_has(&bob.told(), &["Coupons now discount", "[from Ann]"]);
    assert!(!bob.has_on_disk(&said) && !bob.has_on_disk(&printed));
    ann.run(&["forget", &ann.id_of("coupons")]);
    [&ann, &bob].into_iter().for_each(|store| drop(store.run(&["sync"])));
    assert!(!bob.has_on_disk("Coupons now"));
}

#[test]
fn an_export_replaces_only_an_export_and_a_mistyped_key_is_named_by_its_line() {
    let env = Env::with_cart();
    env.session().fix_coupons();
    assert_has(&env.error(&["export", "cart.py"]), &["exists already"]);
    (0..2).for_each(|_| _ = env.run(&["export", "memory.jsonl"]));
    env.write("memory.jsonl", &env.read("memory.jsonl").replace("\"content\"", "\"contnet\""));
    assert_has(&env.error(&["import", "file", "memory.jsonl"]), &["line 3 is damaged"]);
}

#[cfg(unix)]
#[test]
fn sync_touches_no_other_repository_whatever_becomes_of_its_clone() {
    let (_origin, remote, [env]) = machines();
    env.git(&env.home, &["init"]);
    env.git(&env.home, &["commit", "--allow-empty", "-m", "Dotfiles"]);
    let dotfiles = || env.git(&env.home, &["for-each-ref"]) + &env.git(&env.home, &["count-objects"]);
    let before = dotfiles();
    env.session().commit("Add the parser");
    for step in ["ls-remote", "update-ref", "add", "commit", "push"] {
        env.before_git(&format!("case \" $* \" in *' {step} '*) /bin/rm -rf \"$DAYBOOK_HOME\"/sync/*/.git; esac"));
        env.error(&["sync", &remote]);
    }
    env.before_git("");
    let elsewhere = ["GIT_DIR", "GIT_COMMON_DIR"].map(|name| (name, env.home.join(".git")));
    let mut sync = env.command(&["sync", &remote]);
    assert!(
        sync.envs(elsewhere)
            .env("GIT_OBJECT_DIRECTORY", env.home.join(".git/objects"))
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(dotfiles(), before);
    assert!(!env.git(remote.as_ref(), &["log", "--all"]).contains("Dotfiles"));

    let syncing = env.lock("sync");
    let mut forget = env.command(&["forget", "1"]).spawn().unwrap();
    await_remark(&mut forget, "syncing");
    assert!(env.data.join("sync").exists());
    drop(syncing);
    assert!(forget.wait().unwrap().success() && !env.has_on_disk("parser"));
}

#[cfg(unix)]
#[test]
fn sync_works_with_sha256_and_signed_pushes_and_leaves_the_remote_readable() {
    use std::os::unix::fs::PermissionsExt;
    let (origin, _, [one, other]) = machines();
    origin.git(&origin.home, &["init", "--bare", "--object-format=sha256", "new.git"]);
    let remote = origin.home.join("new.git");
    std::fs::write(one.home.join(".gitconfig"), "[push]\ngpgSign = true\n").unwrap();
    one.session().commit("Add the parser");
    one.run(&["sync", remote.to_str().unwrap()]);
    assert_eq!(other.json(&["sync", remote.to_str().unwrap()])[0]["received"], 1);
    let readers = |file: &std::path::Path| file.metadata().unwrap().permissions().mode() & 0o044;
    assert!(crate::support::files_below(&remote).all(|file| readers(&file) == readers(&remote.join("HEAD"))));
    assert!(crate::support::files_below(&one.data.join("sync")).all(|file| readers(&file) == 0));
}

#[test]
fn what_leaves_passes_the_scrubbers_of_today() {
    for flags in [&[][..], &["--team", "--name", "Ann"]] {
        let (_origin, remote, [env]) = machines();
        let badge = random(12);
        env.session().commit(&format!("Renew BADGE-{badge}"));
        env.status();
        env.run(&["correct", "1", &format!("BADGE-{badge} is renewed every year")]);
        env.run(&[&["sync", &remote], flags].concat());
        env.run(&["component", "add", &guest("company_patterns")]);
        env.set("components.company-patterns.badge", r"BADGE-\w+");
        env.run(&["sync"]);
        let branch = if flags.is_empty() { "daybook-personal" } else { "daybook-team" };
        for sent in [env.git(remote.as_ref(), &["grep", "", branch]), env.run(&["export"])] {
            assert!(sent.contains("[redacted:badge] is renewed") && !sent.contains(&badge), "{sent}");
        }
    }
}

#[test]
fn a_store_that_cannot_be_written_is_exported_with_its_spool() {
    let env = Env::new();
    env.session().commit("Add the parser");
    let writer = env.database();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    env.session().prompt("Print the zebra");
    drop(writer);
    // Unlike permissions, this stops root too. The fault suite has a read-only disk.
    std::fs::remove_dir_all(env.data.join("locks")).and_then(|()| std::fs::write(env.data.join("locks"), "")).unwrap();
    assert_has(&env.run(&["export", "--all-projects"]), &["Add the parser", "Print the zebra"]);
    assert_eq!(crate::support::files_below(&env.data.join("spool")).count(), 1);
}

#[test]
fn naming_a_project_never_sends_another() {
    let (_origin, remote, [env]) = machines();
    let (project, other) = (env.project.to_str().unwrap(), env.repository("other"));
    env.session().commit("Add the parser");
    crate::support::Session::new(&env, &other).commit("Add the printer");
    assert_eq!(env.json(&["sync", &remote, "--project", project])[0]["sent"], 1);
    assert_eq!(env.json(&["sync", &remote, "--all-projects"])[0]["sent"], 1);
    assert_has(&env.error(&["sync", "--project", project]), &["no remote is for that project alone"]);
}

#[test]
fn an_empty_store_replaces_no_export() {
    let (full, empty) = (Env::new(), Env::new());
    let file = full.home.join("export.jsonl");
    full.session().commit("Add the parser");
    full.run(&["export", file.to_str().unwrap()]);
    assert_has(&empty.error(&["export", "--all-projects", file.to_str().unwrap()]), &["left as it is"]);
    assert_has(&std::fs::read_to_string(file).unwrap(), &["Add the parser"]);
}
