//! `forget` erases what it announces, and nothing else.

use crate::support::{Env, Session, assert_has, await_remark, random, text};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

const SUBJECTS: [&str; 8] = ["parser", "printer", "linter", "webhook", "invoice", "scheduler", "uploader", "Exchange"];
const LABELS: [&str; 14] = [
    "Exchange",
    "what-changed",
    "session-request",
    "observation",
    "summary",
    "assistant",
    "pinned",
    "Bash",
    "bugfix",
    "Session",
    "decision",
    "note",
    "main",
    "Fixed",
];

fn ids(list: &Value) -> BTreeSet<i64> {
    list.as_array().unwrap().iter().map(|id| id.as_i64().unwrap()).collect()
}

fn play_turn(session: &mut Session, dice: &mut fastrand::Rng) {
    let (subject, other) = (dice.choice(SUBJECTS).unwrap(), dice.choice(SUBJECTS).unwrap());
    let file = format!("{}.py", subject.to_lowercase());
    match dice.u8(..8) {
        0 => session.commit(&format!("Add the {subject} for the {other}")),
        1 => session.prompt("yes, do that").edit(&file).reply(&format!("The {subject} now retries twice.")),
        2 => session.prompt("commit it").bash(&format!("git commit -am 'Tune the {subject}'"), "").reply("Done."),
        3 => session.prompt("thanks").reply("You are welcome."),
        4 => session.prompt(&format!("From now on, always log the {subject}")).reply("Understood."),
        5 => session
            .prompt(&format!("Why is the {subject} slow?"))
            .read(&file)
            .reply(&format!("The {subject} is slow because the {other} holds a lock.")),
        6 => session.prompt("go on").titled(&format!("Rework the {subject}")).edit(&file).reply("Done."),
        _ => {
            session.prompt(&format!("The {subject} drops rows. Fix it."));
            session
                .failing("pytest", &format!("AssertionError: {other} lost 3 rows"))
                .edit(&file)
                .bash("pytest", "2 passed");
            session.reply("Done.")
        }
    };
}

fn random_store(dice: &mut fastrand::Rng) -> Env {
    let env = Env::new();
    for (number, folder) in ["shop", "shop", "blog"].map(|name| env.home.join(name)).iter().enumerate() {
        let mut session = Session::new(&env, folder).on(&format!("2025-03-0{}", number + 1));
        (0..dice.usize(4..9)).for_each(|_| play_turn(&mut session, dice));
    }
    env.import();
    for _ in 0..2 {
        env.run(&["remember", &format!("The {} needs a restart", dice.choice(SUBJECTS).unwrap())]);
    }
    for (id, record) in env.records() {
        if dice.u8(..5) == 0 {
            env.run(&["pin", &id.to_string()]);
        }
        if record["record"] == "observation" && dice.u8(..4) == 0 {
            env.run(&[
                "correct",
                &id.to_string(),
                &format!("In truth the {} was at fault", dice.choice(SUBJECTS).unwrap()),
            ]);
        }
    }
    env
}

/// What people and tools wrote in each event and correction, by an id, as the export has it.
fn written(env: &Env) -> BTreeMap<String, String> {
    let of_line = |line: &str| {
        let line: Value = serde_json::from_str(line).unwrap();
        let fields = line["content"]["fields"].as_array()?.iter();
        let values =
            fields.filter(|pair| ["command", "path", "old", "new", "title"].contains(&pair[0].as_str().unwrap()));
        let words: Vec<&str> =
            values.map(|pair| &pair[1]).chain([&line["content"]["text"]]).filter_map(Value::as_str).collect();
        let words = words.join("\n").to_lowercase();
        match line["type"].as_str()? {
            "event" => Some((line["id"].to_string(), words)),
            _ => (line["kind"] == "correction" && !words.is_empty())
                .then(|| (format!("correction {words} {}", line["at"]), words)),
        }
    };
    env.run(&["export", "--all-projects"]).lines().filter_map(of_line).collect()
}

/// Less what depends on other records, or on events that it shares with them.
fn wording(record: &Value) -> Value {
    let mut record = record.clone();
    ["source", "status", "status_reason", "superseded_by"].into_iter().for_each(|key| record[key] = Value::Null);
    record
}

fn lessons(env: &Env) -> BTreeMap<i64, Value> {
    let all = env.json(&["lessons", "--all", "--all-projects"]);
    all.as_array().unwrap().iter().map(|it| (it["id"].as_i64().unwrap(), it["text"].clone())).collect()
}

fn forget_and_check(env: &Env, dice: &mut fastrand::Rng) {
    let (before, written_before) = (env.records(), written(env));
    let Some(&id) = dice.choice(before.keys()) else { return };
    let phrase = [None, None, dice.choice(SUBJECTS), dice.choice(LABELS)][dice.usize(..4)];
    let id_text = id.to_string();
    let target = phrase.map_or(vec![id_text.as_str()], |phrase| vec!["--matching", phrase]);
    let mut announced = env.json(&[&["forget", "--dry-run"], &target[..]].concat());
    assert_eq!(env.records(), before, "a dry run of {target:?}");
    let lessons_before = lessons(env);
    announced["dry_run"] = false.into();
    assert_eq!(env.json(&[&["forget", "--yes"], &target[..]].concat()), announced);

    let (after, written_after) = (env.records(), written(env));
    let (mut erased, mut revised) = (ids(&announced["erased"]), ids(&announced["revised"]));
    for (id, lesson) in &lessons_before {
        let now = lessons(env).remove(id);
        assert_eq!(now.is_none(), erased.contains(id), "{target:?} #{id}");
        assert!(now.is_none_or(|now| now == *lesson || revised.contains(id)), "{target:?} #{id}");
    }
    [&mut erased, &mut revised].into_iter().for_each(|ids| ids.retain(|id| !lessons_before.contains_key(id)));
    let expected: Vec<&i64> = before.keys().filter(|id| !erased.contains(id)).collect();
    assert_eq!(after.keys().collect::<Vec<_>>(), expected, "{target:?} {announced}");
    for (id, record) in &after {
        assert_eq!(record["pinned"], before[id]["pinned"], "{target:?} #{id}");
        if !revised.contains(id) {
            assert_eq!(wording(record), wording(&before[id]), "{target:?} #{id}");
        }
    }
    let lost = || written_before.iter().filter(|(key, _)| !written_after.contains_key(*key));
    let lost_events = lost().filter(|(key, _)| !key.starts_with("correction")).count() as u64;
    assert!(
        (lost_events..=lost().count() as u64).contains(&announced["events"].as_u64().unwrap()),
        "{target:?} {announced}"
    );
    if let Some(phrase) = phrase.map(str::to_lowercase) {
        assert!(written_after.values().all(|words| !words.contains(&phrase)), "{phrase}");
        assert!(lost().all(|(key, words)| words.contains(&phrase) || key.starts_with("correction")), "{phrase}");
    } else {
        assert!(
            erased.contains(&id)
                && revised.iter().chain(&erased).all(|it| before[it]["session_id"] == before[&id]["session_id"])
        );
        let other_observations = revised.iter().filter(|other| before[other]["record"] == "observation");
        assert!(before[&id]["record"] != "observation" || other_observations.count() == 0, "{announced}");
    }
    env.run(&["rebuild"]);
    assert_eq!(env.records(), after, "a rebuild after {target:?}");
}

#[test]
fn exactly_what_was_announced_is_gone_before_and_after_a_rebuild() {
    let seeds = std::env::var("DAYBOOK_TEST_SEEDS").map_or(3, |count| count.parse().unwrap());
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut dice = fastrand::Rng::with_seed(seed);
        let env = random_store(&mut dice);
        (0..5).for_each(|_| forget_and_check(&env, &mut dice));
        let copy = Env::new();
        copy.write("in.jsonl", &env.run(&["export", "--all-projects"]));
        copy.run(&["import", "file", "in.jsonl"]);
        let titles = |env: &Env| {
            BTreeSet::from_iter(
                env.records().values().map(|it| format!("{} {} {}", it["created_at"], it["title"], it["pinned"])),
            )
        };
        assert_eq!(titles(&copy), titles(&env));
    }
}

#[test]
fn a_word_of_daybooks_own_erases_only_where_someone_wrote_it() {
    let env = Env::with_cart();
    env.session().commit("Add the parser").prompt("Where are rates from?").reply("From the Exchange service.");
    env.session().prompt(&format!("Use API_KEY={}", crate::support::random(24))).fix_coupons();
    Session::new(&env, &env.repository("blog")).commit("Add the feed");
    env.status();
    let (before, history) = (env.records(), env.read(".daybook/history.md"));
    for label in ["what-changed", "redacted", "Session", "Claude:", "Bash", "main"] {
        assert_eq!(env.json(&["forget", "--yes", "--matching", label])["events"], 0, "{label}");
    }
    assert_eq!((env.records(), env.read(".daybook/history.md")), (before, history));
    assert_has(&env.run(&["forget", "--dry-run", "--matching", "exchange"]), &["1 event in 1 session", "history.md"]);
    env.run(&["forget", "--yes", "--matching", "Exchange"]);
    env.assert_counts(&[("sessions", 3), ("prompts", 5), ("tool_calls", 7)]);
    assert!(!env.has_on_disk("Exchange service"));
    assert_has(&env.read(".daybook/history.md"), &["Where are rates from?", "Add the parser", "Coupons now"]);
}

#[test]
fn a_session_goes_on_after_part_of_it_is_forgotten() {
    let env = Env::new();
    let mut session = env.session();
    session.commit("Add the parser").commit("Add the zebra printer");
    env.status();
    env.run(&["forget", &env.id_of("zebra")]);
    session.commit("Add the linter");
    env.status();
    assert_eq!(env.column("title", &["list"]), ["Add the linter", "Add the parser"]);
}

#[test]
fn the_id_of_a_record_that_is_gone_leads_to_no_other() {
    let env = Env::new();
    env.session().commit("Add the parser").commit("Add the printer");
    env.status();
    let summary = env.column("id", &["list", "--record", "summary"]).remove(0);
    crate::serve::Served::start(&env, &[]).text(&format!("DELETE /api/summary/{summary}"), "");
    let before = env.records();
    for command in ["get", "forget", "pin"] {
        assert_has(&env.error(&[command, "--yes", &summary]), &["is gone"]);
    }
    // As the first release left it.
    env.database().execute("INSERT INTO redirects VALUES (?1, ?2)", (&summary, before.keys().last())).unwrap();
    assert_has(&env.error(&["forget", "--yes", &summary]), &["is gone"]);
    assert_eq!(env.records(), before);
}

#[test]
fn the_files_of_other_projects_and_a_teammates_other_lines_stay() {
    let env = Env::with_cart();
    env.session().commit("Add the zebra printer");
    env.run(&["save"]);
    let blog = env.repository("blog");
    Session::new(&env, &blog).commit("Add the feed");
    env.run(&["save", "--project", blog.to_str().unwrap()]);
    let (context, history) = (blog.join(".daybook/context.md"), blog.join(".daybook/history.md"));
    std::fs::write(&context, "# Notes\nAsk about the zebra\nDeploy on Mondays\n").unwrap();
    let logged = std::fs::read(&history).unwrap();
    assert_eq!(env.json(&["forget", "--yes", "--matching", "zebra"])["files"].as_array().unwrap().len(), 3);
    assert_eq!(std::fs::read_to_string(&context).unwrap(), "# Notes\nDeploy on Mondays\n");
    assert!(std::fs::read(&history).unwrap() == logged && !env.has_on_disk("zebra"));
}

#[test]
fn a_command_says_what_it_waits_for_and_an_interrupted_forget_finishes_by_itself() {
    let env = Env::with_cart();
    env.session().commit("Add the parser").commit("Add the zebra printer");
    env.status();
    let history = env.read(".daybook/history.md");
    env.write(
        ".daybook/history.md",
        &format!("{history}\n## Session 12345678 — 2025-01-01 10:00\n\n**You:** A zebra?\n"),
    );
    let files = env.lock("files");
    let mut forget = env.command(&["forget", "--yes", "--matching", "zebra"]).spawn().unwrap();
    await_remark(&mut forget, "writing project files");
    forget.kill().and_then(|()| forget.wait()).unwrap();
    drop(files);
    assert!(env.has_on_disk("zebra"));
    env.run(&["process", "--background"]);
    assert!(!env.has_on_disk("zebra") && env.told().contains("Add the parser"));
}

#[test]
fn long_work_lets_the_users_commands_go_first() {
    let env = Env::with_cart();
    env.session().commit("Add the parser").commit("Add the zebra printer");
    // Held as an urgent command holds it.
    let urgent = env.lock("urgent");
    urgent.unlock().and_then(|()| urgent.lock_shared()).unwrap();
    let mut rebuild = env.command(&["rebuild"]).spawn().unwrap();
    await_remark(&mut rebuild, "saving, exporting or forgetting");
    for command in [&["save"][..], &["export"], &["forget", "--yes", "--matching", "zebra"]] {
        assert_eq!(text(&env.command(command).output().unwrap().stderr), "");
    }
    assert!(rebuild.try_wait().unwrap().is_none() && !env.has_on_disk("zebra"));
    drop(urgent);
    assert!(rebuild.wait().unwrap().success());
    assert_eq!(env.status()["pending"], json!(0));
}

#[test]
fn forgetting_in_a_long_session_leaves_no_byte_and_all_other_chapters_as_a_rebuild_has_them() {
    let env = Env::new();
    let (mut session, words) = (env.session().without_hooks(), [(); 3].map(|()| random(24).to_lowercase()));
    for turn in 0..600 {
        let word = if turn % 200 == 50 { &words[turn / 200] } else { "plain" };
        session.prompt(&format!("Add the {word} report number {turn}")).edit(&format!("report{turn}.py"));
        session.reply(&format!(
            "Added the {word} report number {turn} for the accountants. {}",
            "It is long. ".repeat(turn % 40)
        ));
    }
    env.import();
    for word in &words {
        env.run(&["forget", "--matching", word, "--yes"]);
        assert!(!env.has_on_disk(word) && !env.has_on_disk(&word[8..]));
    }
    let passages = || -> String {
        let sql = "SELECT group_concat(memory_id || text ORDER BY id) FROM passages";
        env.database().query_row(sql, [], |row| row.get(0)).unwrap()
    };
    let before = (env.records(), passages());
    env.run(&["rebuild"]);
    assert!(before == (env.records(), passages()));
    assert_has(&env.run(&["search", "report number 599"]), &["599"]);
    env.database().execute("INSERT INTO search (search, rank) VALUES ('integrity-check', 1)", []).unwrap();
}
