//! Sessions written as scripts, and the titles and next steps they must give.

use crate::Summarizer;
use crate::call::Call;
use daybook_guest::summarizer::{Event, Guest};

/// A line is `> prompt`, `< reply`, `e path`, `$ command` or `! failing command`.
fn events(script: &[&str]) -> Vec<Event> {
    let event = |line: &&str| {
        let (mark, text) = line.split_at(2);
        let call = |action: &str, outcome: &str, key: &str| {
            [("action", action), ("outcome", outcome), (key, text)]
                .map(|(key, value)| (key.into(), value.into()))
                .to_vec()
        };
        let (kind, speaker, text, fields) = match mark {
            "> " => ("prompt", "user", text, Vec::new()),
            "< " => ("reply", "assistant", text, Vec::new()),
            "e " => ("tool", "assistant", "", call("edited", "ok", "path")),
            "$ " => ("tool", "assistant", "", call("ran", "ok", "command")),
            _ => ("tool", "assistant", "AssertionError: 3 != 4", call("ran", "error", "command")),
        };
        Event { kind: kind.into(), speaker: speaker.into(), time_ms: 0, text: text.into(), fields }
    };
    script.iter().map(event).collect()
}

#[track_caller]
fn check(script: &[&str], titles: &[&str], next_steps: &[&str]) {
    let observations = Summarizer::observe(events(script)).unwrap();
    assert_eq!(observations.iter().map(|observation| observation.title.as_str()).collect::<Vec<_>>(), titles);
    assert_eq!(Summarizer::sum_up(observations, events(script)).unwrap().next_steps, next_steps);
}

#[test]
fn a_short_follow_up_belongs_to_the_task_before_it() {
    let script = [
        "> the importer chokes on empty rows",
        "< Empty rows reach the parser. Want me to skip them?",
        "> yes, do that",
        "e import.py",
        "< Done.",
        "> commit it",
        "$ git commit -m 'fix(import): skip empty rows'",
        "< Committed.",
    ];
    check(&script, &["Skip empty rows"], &[]);
}

#[test]
fn a_failure_its_edit_and_the_passing_test_are_one_observation() {
    let script = [
        "> Paging is off by one",
        "! pytest",
        "e paging.py",
        "$ pytest",
        "< Perfect! I've fixed the off-by-one in the paging cursor.\n\nNext: add a test for empty pages.",
    ];
    check(&script, &["Fixed the off-by-one in the paging cursor"], &["Add a test for empty pages"]);
    let facts = &Summarizer::observe(events(&script)).unwrap()[0].facts;
    assert_eq!(facts[facts.len() - 2..], ["Error seen: AssertionError: 3 != 4", "Last check passed: `pytest`"]);
}

#[test]
fn each_commit_of_a_long_turn_is_its_own_work() {
    let script = [
        "> do the epic",
        "e a.rs",
        "$ git commit -m 'Add the parser'",
        "e b.rs",
        "$ git commit -F - <<'E'\nAdd the printer\n\nWhy.\nE",
    ];
    check(&[&script[..], &["< All done."]].concat(), &["Add the parser", "Add the printer"], &[]);
}

#[test]
fn small_talk_is_no_observation_but_a_stated_fact_is() {
    check(&["> thanks!", "< You're welcome!"], &[], &[]);
    check(
        &["> The staging database is Postgres 15 on port 5433.", "< Noted."],
        &["The staging database is Postgres 15 on port 5433"],
        &[],
    );
}

#[test]
fn an_answer_names_the_command_that_failed_or_the_one_asked_for() {
    check(
        &["> $ npm run deploy\nError: EACCES", "< The bucket policy denies writes from the preview role."],
        &["npm run deploy fails: The bucket policy denies writes from the preview role"],
        &[],
    );
    check(
        &["> How do I prune old images?", "< Like so:\n```sh\ndocker image prune --all\n```"],
        &["How to prune old images: docker image"],
        &[],
    );
}

#[test]
fn work_that_was_undone_failed_or_declined_says_so() {
    let added = ["> add a cache for prices", "e cache.py", "< I added a Redis cache for product prices."];
    let undone = [&added[..], &["> actually no, revert that", "$ rm cache.py", "< Done. Reverted."]].concat();
    check(&undone, &["Added a Redis cache for product prices"], &[]);
    assert!(
        Summarizer::sum_up(Summarizer::observe(events(&undone)).unwrap(), Vec::new()).unwrap().completed.is_empty()
    );
    check(
        &["> Fix the duplicate emails", "e mail.py", "< I tried adding a lock, but it didn't help."],
        &["Unresolved: duplicate emails; tried adding a lock"],
        &["Unfinished: Fix the duplicate emails"],
    );
    check(
        &["> Delete the old orders table", "$ ls", "< I did not delete it: the report job still reads it."],
        &["Did not delete the old orders table: the report job still reads it"],
        &[],
    );
}

#[test]
fn the_users_choice_outranks_the_advice() {
    let script = [
        "> should we use postgres or sqlite for orders?",
        "< Postgres handles concurrent writers better. I'd recommend Postgres.",
        "> nah, sqlite. we only have one box",
        "< Got it.",
    ];
    check(&script, &["Chose sqlite over postgres for orders"], &[]);
}

#[test]
fn a_step_that_was_not_picked_stays_open() {
    let script = [
        "> Why are emails doubled?",
        "< Hmm.\n\nNext steps:\n- Check the cron workers\n- Add an idempotency key",
        "> do the second one",
        "e mail.py",
        "< Added an idempotency key to send_invoice.",
    ];
    assert_eq!(Summarizer::sum_up(Vec::new(), events(&script)).unwrap().next_steps, ["Check the cron workers"]);
}

#[test]
fn japanese_korean_and_chinese_get_titles_and_next_steps() {
    check(
        &[
            "> 検索結果のページングを追加して",
            "e search.go",
            "< 追加しました。次のステップは負荷テストを実行することです。",
        ],
        &["検索結果のページングを追加 (search.go)"],
        &["負荷テストを実行する"],
    );
    check(
        &[
            "> 로그인 세션이 자꾸 만료돼요",
            "e auth.ts",
            "< 완료했습니다. 세션 만료 시간 계산 오류를 수정했습니다. 다음 단계는 토큰 갱신 테스트 추가입니다.",
        ],
        &["세션 만료 시간 계산 오류를 수정 (auth.ts)"],
        &["토큰 갱신 테스트 추가"],
    );
    check(
        &["> 缓存总是失效", "e cache.py", "< 好的。修复了缓存键缺少用户编号的问题。下一步是补充并发测试。"],
        &["修复了缓存键缺少用户编号的问题 (cache.py)"],
        &["补充并发测试"],
    );
}

#[test]
fn no_mixture_of_markup_and_scripts_makes_it_fail() {
    let pieces = [
        "**",
        "`",
        "(",
        ")",
        "「",
        "。",
        ". ",
        ": ",
        "\n",
        "\n- ",
        "\n# ",
        " — ",
        ", and ",
        "from ",
        " to ",
        "İ",
        "é",
        "修正",
        "を",
        "했습니다",
        "Added ",
        "the ",
        "yes",
        "?",
        "git commit -m '",
        "<<",
        "\"",
        "Next: ",
        "/",
        "🙂",
        " has been ",
        "cache",
    ];
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..400 {
        let mut line =
            |mark: &str| (0..rng.usize(..40)).fold(mark.to_owned(), |text, _| text + pieces[rng.usize(..pieces.len())]);
        let script = ["> ", "$ ", "e ", "< ", "> ", "< "].map(&mut line);
        let events = events(&script.each_ref().map(String::as_str));
        let observations = Summarizer::observe(events.clone()).unwrap();
        assert!(observations.iter().all(|observation| !observation.title.trim().is_empty()), "{script:?}");
        crate::learn::clues(&events.iter().map(Call::of).collect::<Vec<_>>());
        Summarizer::sum_up(observations, events).unwrap();
    }
}

#[test]
fn any_run_of_commands_gives_clues_that_point_to_its_events() {
    let words = "npm|npm|test|go|cd|a|..|-x|--all|A=1|env|&&|;|'語'|run|git|make|\"\"|./t.sh|sudo".split('|');
    let (words, mut rng) = (words.collect::<Vec<_>>(), fastrand::Rng::with_seed(4));
    for _ in 0..2000 {
        let mut line = |mark: &str| {
            (0..rng.usize(1..5)).fold(mark.to_owned(), |text, _| text + " " + words[rng.usize(..words.len())])
        };
        let script = ["!", "$", "!", "$", "$"].map(&mut line);
        let events = events(&script.each_ref().map(String::as_str));
        let clues = crate::learn::clues(&events.iter().map(Call::of).collect::<Vec<_>>());
        assert!(clues.iter().all(|clue| clue.event < 5 && !clue.key.is_empty()), "{script:?}");
    }
}

#[test]
fn a_claim_that_tests_pass_needs_a_run_that_passed() {
    let said = |run: &str| {
        let script = ["> Paging is off by one", "e paging.py", run, "< Fixed the failing cursor, and all tests pass."];
        let observation = Summarizer::observe(events(&script)).unwrap().remove(0);
        format!("{} {}", observation.narrative, observation.facts.join(" "))
    };
    assert!(said("$ pytest").contains("all tests pass"));
    for run in ["! pytest", "$ ls"] {
        assert!(!said(run).contains("tests pass") && said(run).contains("No test run bears out"), "{}", said(run));
    }
}

#[test]
fn giving_up_or_claiming_what_the_last_run_belies_leaves_the_task_open() {
    check(
        &["> Add rate limiting to login", "e login.py", "< I couldn't add rate limiting because Redis is missing."],
        &["Unresolved: Add rate limiting to login"],
        &["Unfinished: Add rate limiting to login"],
    );
    check(
        &["> Fix the rounding bug", "e total.py", "! pytest", "< Fixed the rounding bug, and all tests pass."],
        &["Unresolved: rounding bug"],
        &["Unfinished: Fix the rounding bug"],
    );
    let untested = "< Added rate limiting to login. I couldn't run the tests.";
    check(&["> Add rate limiting to login", "e login.py", untested], &["Added rate limiting to login"], &[]);
}

#[test]
fn what_is_still_to_do_is_no_title_and_outlasts_the_next_task() {
    check(
        &[
            "> 検索を速くして",
            "e a.py",
            "< インデックスを追加しました。残タスクはキャッシュの導入です。",
            "> Add a CSV export",
            "e export.py",
            "< Added a CSV export of orders.\n\nNext steps:\n1. Support Shift_JIS",
        ],
        &["インデックスを追加 (a.py)", "Added a CSV export of orders"],
        &["Support Shift_JIS", "キャッシュの導入"],
    );
}

#[test]
fn a_subject_that_a_tool_made_from_the_prompt_or_joined_to_a_trailer_is_not_taken_as_it_is() {
    let reply = "< The invoice export now includes the tax column.";
    let cut = ["> Also do the same for invoices please", "e a.py", "$ git commit -m 'Also do the same for inv'", reply];
    check(&cut, &["The invoice export now includes the tax column"], &[]);
    let joined = "$ git commit -m 'Add the tax column to the invoice export Change-Id: 12ab'";
    check(&["> Add tax", "e a.py", joined, reply], &["Add the tax column to the invoice export"], &[]);
}
