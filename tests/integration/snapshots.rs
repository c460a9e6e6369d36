//! What users read, word for word. `INSTA_UPDATE=always cargo test snapshots` accepts a change.

use crate::support::Env;
use insta::assert_snapshot;

#[test]
fn the_index() {
    let env = Env::with_cart();
    env.session().on("2025-03-03").fix_coupons();
    env.session().on("2025-03-04").commit("Send receipts from a queue").commit("Retry a failed receipt three times");
    env.import();
    assert_snapshot!(env.run(&["context"]));
}

#[test]
fn the_help() {
    let env = Env::cold();
    let pages = ["", "search", "forget", "import", "component"].map(|command| {
        let arguments: Vec<&str> = command.split_whitespace().chain(["--help"]).collect();
        env.run(&arguments).replace("daybook.exe", "daybook")
    });
    assert_snapshot!(pages.join("\n"));
}

#[test]
fn the_usual_errors() {
    let env = Env::new();
    let mistakes = [
        "get 7",
        "get seven",
        "search",
        "list --project nowhere",
        "forget",
        "forget --matching ab",
        "config set no.such.key 1",
        "config set retention.days soon",
        "import transcripts missing",
        "component add missing.wasm",
        "install",
        "rewrite",
    ];
    let errors = mistakes.map(|line| format!("$ daybook {line}\n{}", env.error(&line.split(' ').collect::<Vec<_>>())));
    assert_snapshot!(errors.join("\n").replace(env.home.to_str().unwrap(), "~"));
}
