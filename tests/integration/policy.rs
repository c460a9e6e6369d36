//! The managed policy. `tests/e2e` has its system file and its signatures.

use crate::catalog::{bytes_of, digest};
use crate::support::web::{Web, response};
use crate::support::{Env, assert_has, guest, random};
use std::fs;

#[test]
fn a_policy_that_cannot_be_understood_stops_everything_until_it_is_repaired() {
    for policy in ["allow_netwrok = false", "[limits", "retention_days = 0", "allowed_digests = ['abc']"] {
        let env = Env::new();
        env.govern(policy);
        env.session().prompt("Deploy the staging cluster");
        assert!(!env.has_on_disk("staging"));
        assert_has(&env.start()["systemMessage"].to_string(), &["managed policy", "line 1"]);
        assert_has(&env.error(&["component", "add", &guest("unruly_scrubber")]), &["managed policy"]);
        env.govern("\u{feff}allow_network = false\r\n");
        assert_eq!(env.import()["prompts"], 1);
        assert_eq!(env.audit().matches("policy-changed").count(), 2);
    }
}

#[test]
fn digests_and_sources_are_checked_when_adding_and_again_when_loading() {
    let env = Env::new();
    env.add("unruly_scrubber");
    for (policy, refusal) in
        [("allowed_digests = []", "the digest"), ("allowed_sources = ['oci://registry.example/acme']", "that source")]
    {
        env.govern(policy);
        assert_has(&env.error(&["component", "add", &guest("failing_summarizer")]), &["managed policy", refusal]);
        env.session().prompt("Deploy the staging cluster");
        assert!(!env.has_on_disk("staging"));
        assert_has(&env.run(&["status"]), &["unruly-scrubber may not run"]);
    }
    env.govern(&format!("allowed_digests = ['{}']", digest(&bytes_of("unruly_scrubber")).to_uppercase()));
    env.assert_counts(&[("prompts", 2), ("failed", 0)]);
}

#[test]
fn a_required_scrubber_runs_with_the_administrators_settings_and_cannot_be_removed() {
    let env = Env::new();
    let (wasm, badge) = (bytes_of("company_patterns"), random(12));
    std::fs::write(env.home.join("acme.wasm"), &wasm).unwrap();
    env.govern(&format!(
        "[[required_scrubbers]]\npath = 'acme.wasm'\nsha256 = '{}'\nsettings.badge = 'BADGE-\\w+'",
        digest(&wasm)
    ));
    env.set("components.company-patterns.badge", "nothing");
    env.session().prompt(&format!("Renew BADGE-{badge}"));
    // On a busy machine the hook cannot compile it in time, and leaves the turn to the transcript.
    env.import();
    assert!(env.has_on_disk("Renew [redacted:badge]") && !env.has_on_disk(&badge));
    assert_has(&env.error(&["component", "disable", "policy.acme"]), &["requires"]);
    std::fs::remove_file(env.home.join("acme.wasm")).unwrap();
    env.session().prompt("Deploy the staging cluster");
    assert!(!env.has_on_disk("staging"));
}

#[test]
fn no_setting_lifts_a_ceiling_or_opens_the_network() {
    let env = Env::new();
    let web = Web::serve(|_| response(404, "", b""));
    env.set("limits.time_ms", "600000");
    env.govern("allow_network = false\nlimits.time_ms = 2000");
    let tested = env.command(&["component", "test", &guest("failing_classifier")]).output().unwrap();
    assert_has(&crate::support::text(&tested.stdout), &["within 2000 ms"]);
    assert_has(&env.error(&["component", "add", &format!("{}/x.wasm", web.url)]), &["no network"]);
    assert!(!env.command(&["semantic", "enable"]).env("HF_ENDPOINT", &web.url).output().unwrap().status.success());
    assert!(web.targets().is_empty());
}

#[test]
fn retention_removes_old_sessions_from_disk_and_keeps_them_out() {
    let env = Env::new();
    let word = random(12);
    env.session().on("2020-01-01").commit(&format!("Add the {word} importer"));
    env.session().fix_coupons();
    env.import();
    env.set("retention.days", "36500");
    env.govern("retention_days = 30");
    assert!(!env.told().contains(&word));
    env.session().on("2020-02-01").commit(&format!("Tune the {word} importer"));
    env.import();
    assert!(!env.has_on_disk(&word));
    env.assert_counts(&[("sessions", 1), ("observations", 1), ("summaries", 1), ("pending", 0)]);
}

#[test]
fn remotes_export_and_backups_are_held_to_the_policy_and_audited() {
    let (_origin, remote, [env]) = crate::sharing::machines();
    env.session().fix_coupons();
    env.git(&env.home, &["init", "--bare", "other.git"]);
    let other = env.home.join("other.git").display().to_string();
    env.run(&["sync", &other]);
    env.run(&["export", "memory.jsonl"]);
    env.run(&["backup", "copy.db"]);
    assert_has(&env.audit(), &["\"sync\"", "other.git", "\"export\"", "memory.jsonl", "\"backup\"", "copy.db"]);
    env.govern(&format!("allowed_remotes = ['{remote}']\nallow_export = false"));
    let refused: [&[&str]; 6] = [
        &["sync"],
        &["sync", &other],
        &["sync", "https://team.invalid", "--team"],
        &["export"],
        &["export", "again.jsonl"],
        &["backup", "again.db"],
    ];
    refused.iter().for_each(|arguments| assert_has(&env.error(arguments), &["managed policy"]));
    assert!(!env.project.join("again.db").exists() && !env.project.join("again.jsonl").exists());
    env.run(&["backup"]);
    assert_has(&env.run(&["sync", &remote]), &["sent 1"]);
}

#[test]
fn a_copy_that_cannot_be_audited_is_refused_only_under_a_policy() {
    for is_governed in [false, true] {
        let env = Env::new();
        if is_governed {
            env.govern("allow_models = false");
        }
        env.session().fix_coupons();
        env.run(&["backup"]);
        fs::remove_file(env.data.join("audit.jsonl")).unwrap();
        fs::create_dir(env.data.join("audit.jsonl")).unwrap();
        for command in ["export", "backup"] {
            if is_governed {
                assert_has(&env.error(&[command, command]), &["cannot write the audit log"]);
            } else {
                env.run(&[command, command]);
            }
            assert_eq!(env.project.join(command).exists(), !is_governed);
        }
    }
}

#[test]
fn an_excluded_project_is_recorded_under_no_remote_folder_or_setting() {
    for policy in ["excluded_projects = ['Git.Example/hr/*']", "excluded_folders = ['**/payroll']"] {
        let env = Env::new();
        let (payroll, said) = (env.repository("payroll"), random(20));
        env.git(&payroll, &["remote", "add", "origin", "git@git.example:me/fork.git"]);
        env.git(&payroll, &["remote", "add", "upstream", "ssh://git@git.example:2222/hr/payroll.git"]);
        env.govern(policy);
        env.set("capture.only_projects", "**");
        crate::support::Session::new(&env, &payroll).prompt(&format!("Raise {said}")).reply("Done.");
        env.session().prompt("Fix the cart").reply("Done.");
        env.import();
        assert_has(&env.error(&["remember", &said, "--project", payroll.to_str().unwrap()]), &["not recorded"]);
        assert!(!env.has_on_disk(&said) && env.has_on_disk("Fix the cart"), "{policy}");
    }
}

#[test]
fn a_provider_is_used_only_if_it_and_its_host_are_listed() {
    let web = Web::serve(|_| response(500, "", b""));
    let env = Env::with_cart();
    env.set("llm.base_url", &web.url);
    env.set("llm.provider", "openai");
    for policy in ["allowed_providers = ['anthropic']", "allowed_provider_hosts = ['models.example', '127.0.0.1:1']"] {
        env.govern(policy);
        env.session().fix_coupons();
        _ = env.command(&["process"]).output();
        assert_has(
            &crate::support::text(&env.command(&["doctor"]).output().unwrap().stdout),
            &["managed policy does not allow"],
        );
        assert!(web.targets().is_empty());
    }
    env.govern("allowed_providers = ['OpenAI']\nallowed_provider_hosts = ['127.0.0.1']");
    env.session().fix_coupons();
    _ = env.command(&["process"]).output();
    assert!(!web.targets().is_empty());
}

#[test]
fn doctor_says_when_the_version_is_too_old() {
    let env = Env::new();
    for (least, is_too_old) in [("0.1", false), ("v99.2.0", true)] {
        env.govern(&format!("minimum_version = '{least}'"));
        let report = crate::support::text(&env.command(&["doctor"]).output().unwrap().stdout);
        assert_eq!(report.contains("requires Daybook 99.2.0 or later"), is_too_old, "{report}");
    }
}

#[test]
fn doctor_never_says_that_no_policy_is_in_force_when_a_file_is_broken() {
    let env = Env::new();
    let report = || crate::support::text(&env.command(&["doctor"]).output().unwrap().stdout);
    assert_has(&report(), &["none in force"]);
    env.govern("[limits");
    assert!(!report().contains("none in force"), "{}", report());
    env.govern("allow_network = false");
    fs::write(env.data.join("config.toml"), "[capture").unwrap();
    assert_has(&report(), &["sets allow_network"]);
}
