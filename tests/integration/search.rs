//! Keyword search, from the command line.

use crate::support::{Env, assert_has, text};
use unicode_width::UnicodeWidthStr;

/// One session for each reply, a day apart.
fn remembering(replies: &[&str]) -> Env {
    let env = Env::new();
    for (day, reply) in replies.iter().enumerate() {
        env.session().on(&format!("2025-03-{:02}", day + 1)).prompt("Look into the ticket").reply(reply);
    }
    env.import();
    env
}

#[track_caller]
fn assert_finds(env: &Env, query: &str, wanted: &str) {
    let ids = env.column("id", &["search", "--limit", "1", "--", query]);
    assert!(!ids.is_empty(), "{query:?} found nothing");
    assert_has(&env.column("source", &["get", &ids[0], "--source"])[0], &[wanted]);
}

#[test]
fn any_query_is_plain_text() {
    let names = ["db-02", "std::io", "a.rs", "C++", "NOT", "title:x", "--force"];
    let replies = names.map(|name| format!("The answer involves {name} here."));
    let env =
        remembering(&[&replies.each_ref().map(String::as_str)[..], &["See db-01, b.rs and the C compiler."]].concat());
    for name in names {
        assert_finds(&env, name, name);
    }
    for query in ["", " ", "\"", "'", "*", "(", "^", "NEAR(zebra yak)", "zebra AND", "zebra\"*", "%", "\\", "🙂"] {
        assert_eq!(env.column("id", &["search", "--", query]), [""; 0], "{query:?}");
    }
    assert_has(&env.error(&["search", &"word ".repeat(20_000)]), &["over 64 KB", "hint:"]);
}

#[test]
fn a_broken_index_is_an_error_and_not_an_empty_result() {
    let env = remembering(&["The cache is stale."]);
    env.database().execute_batch("DROP TABLE search").unwrap();
    assert_has(&env.error(&["search", "cache"]), &["error:"]);
}

#[test]
fn short_words_are_found_in_text_without_spaces() {
    let replies = [
        "修复了缓存失效问题。",
        "設定はparse_configで読み込みます。",
        "만료된 토큰을 갱신하도록 고쳤습니다.",
        "認証の不具合を直しました。",
        "换了一把锁。",
    ];
    let env = remembering(&replies);
    let queries = [
        ("缓存", 0),
        ("parse_config", 1),
        ("config", 1),
        ("parseConfig", 1),
        ("토큰", 2),
        ("토큰이 만료", 2),
        ("認証はどう直した？", 3),
        ("锁", 4),
    ];
    for (query, reply) in queries {
        assert_finds(&env, query, replies[reply]);
    }
}

#[test]
fn a_question_finds_other_forms_of_its_words() {
    let replies = [
        "Authentication broke because tokens expired early.",
        "The café menu lives in src/menu/prices.ts.",
        "Deploys run at noon.",
    ];
    let env = remembering(&replies);
    let queries = [
        ("how did we fix the auth bug?", 0),
        ("expiring token", 0),
        ("cafe", 1),
        ("menu/prices.ts", 1),
        ("what happened on March 3?", 2),
    ];
    for (query, reply) in queries {
        assert_finds(&env, query, replies[reply]);
    }
}

#[test]
fn commands_errors_and_slight_turns_are_found_with_a_snippet_and_a_cost() {
    let env = Env::new();
    env.session().prompt("thanks, zebra").reply("Welcome.");
    env.session().prompt("Build it").failing("make frobnicate", "ld: undefined symbol quux_init").reply("It failed.");
    env.status();
    for word in ["zebra", "frobnicate", "quux_init"] {
        let row = &env.json(&["search", word])[0];
        assert_has(&format!("{} {}", row["title"], row["snippet"]), &[word]);
        assert!(row["tokens"].as_u64() > Some(0));
    }
}

#[test]
fn filters_combine_and_apply_before_the_limit() {
    let env = Env::new();
    let mut old = env.session().on("2019-05-04");
    old.branch = "legacy".into();
    old.fix_coupons();
    let mut recent = env.session().on("2025-03-01");
    for number in 0..200 {
        recent.commit(&format!("Add coupon campaign {number} with coupon codes"));
    }
    env.import();
    let filters = [
        ["--until", "2019-05-04"],
        ["--type", "bugfix"],
        ["--kind", "problem-solution"],
        ["--file", "cart.py"],
        ["--branch", "legacy"],
        ["--concept", "problem-solution"],
    ];
    for filter in filters.iter().map(|filter| &filter[..]).chain([&filters.concat()[..]]) {
        for command in [&["search", "coupon"][..], &["list"]] {
            let days = env.column("created_at", &[command, &["--limit", "1"], filter].concat());
            assert!(days[0].starts_with("2019-05-04"), "{command:?} {filter:?}");
        }
    }
    assert!(env.column("id", &["search", "coupon", "--type", "bugfix", "--since", "2020-01-01"]).is_empty());
    assert_eq!(env.column("record", &["search", "charged", "--record", "prompts"]), ["exchange"]);
    assert_has(&env.error(&["search", "coupon", "--since", "last spring"]), &["is no date", "hint:"]);
    assert_has(&env.error(&["search", "coupon", "--kind", "gocha"]), &["is no kind", "gotcha"]);
}

#[test]
fn columns_line_up_in_any_script_and_colour_needs_a_terminal() {
    let env = Env::new();
    for name in ["店舗管理", "blog"] {
        crate::support::Session::new(&env, &env.home.join(name)).on("2025-03-01").commit("Add the parser");
    }
    env.import();
    let listing = env.run(&["list", "--all-projects"]);
    let starts: Vec<usize> = listing.lines().map(|line| line.split("Add the").next().unwrap().width()).collect();
    assert!(starts.len() == 2 && starts[0] == starts[1] && !listing.contains('\x1b'), "{listing}");
    let coloured = env.command(&["search", "parser", "--all-projects"]).env("CLICOLOR_FORCE", "1").output().unwrap();
    assert!(text(&coloured.stdout).contains("\x1b["));
}

#[test]
fn a_word_is_found_in_its_other_forms_in_other_languages() {
    let env = Env::new();
    let forms = [
        ("миграция", "миграцию"),
        ("новый", "новой"),
        ("تصدير", "التصدير"),
        ("ملفات", "الملفات"),
        ("البيانات", "بيانات"),
        ("δοκιμή", "δοκιμές"),
        ("Datenbanken", "Datenbank"),
    ];
    for (_, said) in forms {
        env.session().prompt(&format!("Please: {said}")).reply("Done.");
    }
    env.run(&["process"]);
    for (asked, said) in forms {
        assert_has(&env.run(&["search", asked]), &[said]);
    }
}

#[test]
fn an_old_record_is_found_by_common_words_though_it_lacks_one() {
    let env = Env::new();
    env.session().on("2020-01-01").prompt("Go on").reply("The invoice has a timeout.");
    // Each word is in more passages than search reads at first.
    for (day, word) in (1..=21).zip(["invoice", "timeout", "worker"].iter().cycle()) {
        let mut session = env.session().on(&format!("2026-03-{day:02}"));
        for turn in 0..300 {
            session.prompt("Go on").reply(&format!("The {word} has number {turn}."));
        }
    }
    env.import();
    assert_finds(&env, "invoice timeout worker", "The invoice has a timeout.");
}
