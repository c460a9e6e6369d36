//! Endless Mode.

use crate::support::{Env, assert_has, random};
use serde_json::json;

#[test]
fn only_large_results_that_are_no_file_reads_are_shortened_and_only_on_the_beta_channel() {
    let (env, secret) = (Env::new(), random(24));
    let passing = "test handles_an_error ... ok\ncc -Werror -fno-exceptions -c a.c\n".repeat(150);
    let log = format!(
        "{passing}test rounds_half_up ... FAILED\nAPI_KEY={secret}\n{passing}middle-marker: Segmentation fault\n{passing}"
    );
    let mut session = env.session();
    env.set("endless.enabled", "true");
    session.bash("cargo test", &log);
    env.set("channel", "beta");
    session
        .bash("LC_ALL=C /bin/cat build.log", &log)
        .bash("cd x && git show HEAD", &log)
        .bash("cargo test", "ok")
        .failing("cargo test", &log);
    session.tool("Read", json!({ "file_path": "a" }), Ok(&log)).bash("cargo test", &"test x ... FAILED\n".repeat(400));
    assert!(session.answers.iter().all(|answer| answer.is_null()));
    session.bash("cargo test | tail -n 999", &log);
    let digest = session.answers.last().unwrap()["hookSpecificOutput"]["updatedToolOutput"]["stdout"].as_str().unwrap();
    assert_has(digest, &["rounds_half_up ... FAILED", "Segmentation fault", "Daybook shortened"]);
    let id = digest.split("daybook archive ").nth(1).unwrap().split('`').next().unwrap();
    assert!(digest.len() < 800 && !env.has_on_disk(&secret));
    assert_eq!(env.run(&["archive", id]).lines().count(), 903);
    assert_eq!(
        [env.run(&["archive", id, "--lines", "603-603"]), env.run(&["archive", id, "--grep", "^mid"])],
        ["middle-marker: Segmentation fault\n", "603:middle-marker: Segmentation fault\n"]
    );
    env.run(&["forget", "--yes", "--matching", "middle-marker"]);
    assert!(!env.has_on_disk("middle-marker"));
}
