//! Secrets that no form gives away: those that the machine holds, those from a telling origin, and those stored before.

use crate::support::{Env, assert_has, guest, random, text};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;
use sha2::{Digest, Sha256};
use std::io::Write;

fn has_no_trace(env: &Env, value: &str) -> bool {
    let digest = hex::encode(Sha256::digest(value));
    !env.has_on_disk(value) && !env.has_on_disk(&digest[..16])
}

#[test]
fn a_value_from_an_env_file_is_masked_bare_and_encoded_however_the_file_was_saved() {
    for with_hooks in [true, false] {
        let (env, values) =
            (Env::new(), [format!("{}/ &x", random(12)), format!("q{}7", random(14)), random(16) + "9z"]);
        let [quoted, in_url, below] = &values;
        let file = format!(
            "\u{feff}export db_password=\"{quoted}\" # main\r\n\r\nURL=pg://app:{in_url}@db/shop\r\nMODE=zebrafish\r\n"
        );
        env.write(".env.local", &(file + "DB_PASS=postgres\r\n"));
        std::fs::create_dir_all(env.project.join("apps/web")).unwrap();
        env.write("apps/web/.env", &format!("MAIL_TOKEN = {below}\n"));
        let encoded = [
            quoted.replace('/', "%2F").replace(' ', "%20").replace('&', "%26"),
            STANDARD.encode(format!("app:{in_url}")),
        ];
        let mut session = if with_hooks { env.session() } else { env.session().without_hooks() };
        session
            .prompt("Run it")
            .bash("./frobnicate", &format!("{}\n{}\nzebrafish on postgres", values.join("\n"), encoded.join("\n")));
        session.reply(&format!("It printed {below}."));
        env.run(&["remember", &format!("It was {in_url}")]);
        env.import();
        assert!(values.iter().chain(&encoded).all(|value| has_no_trace(&env, value)));
        assert!(env.has_on_disk("zebrafish on postgres"));
    }
}

#[test]
fn a_secret_in_the_hooks_environment_is_masked_and_another_variable_is_not() {
    let (env, secret, build) = (Env::new(), random(18) + "K4", random(18));
    let prompt = json!({ "hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": env.project, "prompt": format!("{secret} {build}") });
    let mut hook = env
        .command(&["hook"])
        .env("DEPLOY_TOKEN", &secret)
        .env("BUILD", &build)
        .stdin(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    hook.stdin.take().unwrap().write_all(prompt.to_string().as_bytes()).unwrap();
    hook.wait().unwrap();
    assert!(has_no_trace(&env, &secret) && env.has_on_disk(&build));
}

#[test]
fn what_is_masked_once_in_an_event_is_masked_all_through_it() {
    let (env, secret) = (Env::new(), random(12) + "K4");
    env.session()
        .prompt("Deploy")
        .bash(&format!("deploy --password {secret}"), &format!("one\ntwo\nthree\nfour\nfive {secret} six"));
    assert!(has_no_trace(&env, &secret) && env.has_on_disk("five [redacted:password] six"));
}

#[test]
fn a_telling_origin_keeps_its_names_and_loses_every_value() {
    let env = Env::new();
    let mut session = env.session();
    session.prompt("Look around");
    let printing = [
        ("terraform output -raw endpoint", "@@"),
        ("cd ops && gcloud secrets versions access latest --secret=mail", "@@\n"),
        ("kubectl get secret mail -o yaml | head -20", "data:\n  kept_upstream: @@\n"),
        ("sudo cat ~/.netrc", "machine example.com login ann password @@\n"),
        ("aws secretsmanager get-secret-value --secret-id a", "{\"kept_colour\": \"@@\"}"),
        ("printenv MAIL_KEY", "@@"),
        ("bin/rails secret", "@@"),
        ("doppler secrets --json", "{\"A\": {\"computed\": \"@@\"}}"),
        ("git diff HEAD:.env", "+A=@@\n-A=@@"),
        ("cat .env && npm test", "A=@@\nTests: 12 kept, 12 total"),
    ];
    for (command, output) in printing {
        session.bash(command, &output.replace("@@", "zebrafish"));
    }
    session.tool(
        "Read",
        json!({ "file_path": env.project.join("prod.env") }),
        Ok("kept_region=zebrafish\nkept_port=8080"),
    );
    session.tool("Write", json!({ "file_path": env.project.join(".env"), "content": "kept_mode=zebrafish" }), Ok(""));
    for command in [
        "kubectl get secrets",
        "gh secret list",
        "aws kms list-keys",
        "cat .env.example",
        "grep -rn secret src",
        "cat src/secrets.py",
        "deploy --as $(gh auth token)",
    ] {
        session.bash(command, &format!("kept output of {command}"));
        assert!(env.has_on_disk(&format!("kept output of {command}")), "{command}");
    }
    session.failing("terraform output -raw nothing", "Error: kept cause");
    env.import();
    assert!(!env.has_on_disk("zebrafish"));
    for name in
        ["kept_upstream", "kept_colour", "kept_region", "kept_port=8080", "kept_mode", "kept cause", "Tests: 12 kept"]
    {
        assert!(env.has_on_disk(name), "{name}");
    }
    assert_eq!(env.json(&["scan"])["events"], 0);
}

/// One session has a secret that was stored unmasked.
fn with_a_stored_secret() -> (Env, String) {
    let (env, secret) = (Env::new(), random(14) + "K4");
    env.set("capture.redact", "false");
    env.session().fix_coupons();
    env.session().prompt(&format!("Kennwort: {secret}")).edit("cart.py").reply("The login works now.");
    env.status();
    env.set("capture.redact", "true");
    (env, secret)
}

#[test]
fn scan_counts_without_showing_or_changing_and_fix_masks_only_that() {
    let (env, secret) = with_a_stored_secret();
    let (records, report) = (env.records(), env.run(&["scan"]));
    assert_has(&report, &["1  password", "1 event of 1 session", "Nothing was changed"]);
    assert!(!report.contains(&secret) && env.has_on_disk(&secret) && env.records() == records);
    assert_eq!(env.json(&["scan", "--fix"])["kinds"], json!({ "password": 1 }));
    let (after, untouched) = (env.records(), records.iter().filter(|(_, record)| record.to_string().contains("oupon")));
    assert!(!env.has_on_disk(&secret) && untouched.clone().count() > 1);
    assert!(
        untouched
            .clone()
            .all(|(id, record)| after[id]["title"] == record["title"] && after[id]["narrative"] == record["narrative"])
    );
    assert_has(&env.run(&["scan"]), &["nothing more"]);
    env.set("capture.redact", "false");
    assert_has(&env.run(&["scan"]), &["Masking is off", "hint:"]);
}

#[test]
fn a_new_built_in_scrubber_goes_over_the_store_once() {
    let (env, secret) = with_a_stored_secret();
    env.run(&["process", "--background"]);
    assert!(env.has_on_disk(&secret));
    env.database().execute("UPDATE properties SET value = 'an earlier one' WHERE name = 'scrubbed-by'", []).unwrap();
    env.run(&["process", "--background"]);
    assert!(!env.has_on_disk(&secret));
}

#[test]
fn component_test_holds_a_scrubber_to_its_authors_samples() {
    let (env, scrubber) = (Env::new(), guest("personal_data"));
    let samples = |lists: &str| {
        env.write("samples.toml", &format!("\u{feff}[[sample]]\r\ntext = 'Ask ann@example.com now'\r\n{lists}\r\n"))
    };
    samples("mask = ['ann@example.com']\r\nleave = ['Ask', 'now']");
    assert_has(&env.run(&["component", "test", &scrubber]), &["your sample"]);
    for (lists, said) in [
        ("mask = ['Ask ann']", "does not mask all"),
        ("", "masks some"),
        ("mask = ['bob']", "does not contain"),
        ("masks = []", "line 3"),
    ] {
        samples(lists);
        let failed = env.command(&["component", "test", &scrubber, "--samples", "samples.toml"]).output().unwrap();
        assert!(!failed.status.success());
        assert_has(&text(&[failed.stdout, failed.stderr].concat()), &[said]);
    }
    env.run(&["component", "new", "ids"]);
    assert_eq!(env.read("ids/samples.toml").matches("[[sample]]").count(), 2);
}
