//! Remembering, pinning, correcting and forgetting.

use crate::support::{Env, Session, assert_has, context_of, random};

#[test]
fn a_note_is_scrubbed_and_told_in_its_project_or_in_all() {
    let env = Env::new();
    let secret = random(24);
    env.run(&["remember", &format!("Staging needs API_KEY={secret}")]);
    env.session().prompt("/daybook:remember --all-projects Don't push on Fridays");
    crate::mcp::Server::start(&env)
        .call("remember", serde_json::json!({ "text": "Deploys take ten minutes" }))
        .unwrap();
    assert_has(
        &env.told(),
        &[
            "📌 Staging needs API_KEY=[redacted",
            "📌 Don't push on Fridays",
            "Deploys take ten minutes [noted by assistant]",
        ],
    );
    let elsewhere = context_of(&Session::new(&env, &env.repository("blog")).start("startup"));
    assert!(elsewhere.contains("Fridays") && !elsewhere.contains("Staging") && !env.has_on_disk(&secret));
    assert_eq!(env.column("title", &["search", "friday"]), ["Don't push on Fridays"]);
    env.assert_counts(&[("sessions", 0), ("observations", 3), ("summaries", 0)]);
}

#[test]
fn pins_and_corrections_outlast_newer_work_and_a_rebuild() {
    let env = Env::new();
    env.session().on("2020-01-01").commit("Add the parser").fix_coupons();
    env.import();
    env.run(&["pin", "1"]);
    env.run(&["correct", "#2", "Coupons apply to gift wrap as well"]);
    env.session().commit("Add the printer");
    env.set("context.observations", "1");
    env.run(&["rebuild"]);
    assert_has(&env.told(), &["📌 Add the parser"]);
    let corrected = &env.json(&["get", "2"])[0];
    assert_eq!([&corrected["title"], &corrected["speaker"]], ["Coupons apply to gift wrap as well", "user"]);
    assert_eq!(env.column("id", &["search", "gift wrap", "--record", "observations"]), ["2"]);
    env.run(&["unpin", "1"]);
    assert!(!env.told().contains("📌"));
}

#[test]
fn what_is_forgotten_leaves_no_byte_and_no_import_brings_it_back() {
    for way in ["id", "summary", "session", "project", "matching"] {
        let env = Env::with_cart();
        let word = format!("zq{}", random(10).to_lowercase().replace(char::is_numeric, "x"));
        let mut session = env.session();
        session
            .commit("Add the parser")
            .prompt(&format!("Add an importer for {word}"))
            .bash("cat clients", &word.to_uppercase());
        session.edit("import.py").reply(&format!("Added the {word} importer.\n\nNext step: test {word} uploads."));
        env.status();
        let id = env.column("id", &["list"]).remove(0);
        env.run(&["correct", &id, &format!("The {word} importer is done")]);
        env.run(&["save"]);
        let summary = env.column("id", &["list", "--record", "summary"]).remove(0);
        let target: &[&str] = match way {
            "id" => &[&id],
            "summary" => &[&summary],
            "session" => &["--session", &session.id[..8]],
            "project" => &["--project", "shop"],
            _ => &["--matching", &word],
        };
        if way != "id" {
            assert_has(&env.error(&[&["forget"], target].concat()), &["in 1 session", "--yes"]);
        }
        env.run(&[&["forget", "--yes"], target].concat());
        assert!(!env.has_on_disk(&word), "{way}");
        let copy = env.home.join("copy.jsonl");
        std::fs::copy(&session.transcript, &copy).unwrap();
        env.run(&["import", "transcripts", copy.to_str().unwrap()]);
        env.run(&["rebuild"]);
        assert!(!env.has_on_disk(&word), "{way}");
        assert_eq!(env.told().contains("Add the parser"), ["id", "matching"].contains(&way), "{way}");
        assert!(way == "matching" || env.error(&["get", &id]).contains("no record"));
    }
}

#[test]
fn a_new_title_keeps_the_facts_the_warning_and_an_earlier_correction() {
    let env = Env::with_cart();
    let mut session = env.session();
    session.fix_coupons().prompt("Cache the prices").replace("cart.py", "SHIPPING = 499", "SHIPPING = cached(499)");
    session.reply("Prices are now cached in memory.").prompt("That was wrong, revert it");
    session.replace("cart.py", "SHIPPING = cached(499)", "SHIPPING = 499").reply("Reverted the price cache.");
    env.status();
    let (before, dead_end) =
        (env.json(&["get", "1"])[0].take(), env.column("id", &["list", "--status", "reverted"]).remove(0));
    assert_ne!(before["facts"], serde_json::json!([]));
    env.run(&["correct", "1", "--title", "Discount first"]);
    env.run(&["correct", "1", "--title", "Discount before shipping", before["narrative"].as_str().unwrap()]);
    let after = env.json(&["get", "1"])[0].take();
    assert_eq!([&after["facts"], &after["narrative"]], [&before["facts"], &before["narrative"]]);
    env.run(&["correct", &dead_end, "Caching prices"]);
    assert_has(&env.told(), &["Discount before shipping", "Tried, and reverted: Caching prices"]);

    env.run(&["correct", "1", "--title", "Discounts", "See Quokka"]);
    env.run(&["correct", "1", "--title", "Discount order"]);
    assert_eq!((env.id_of("quokka"), env.column("narrative", &["get", "1"])), ("1".into(), vec!["See Quokka".into()]));
}
