//! Adding, choosing, testing and updating components, and `rebuild`.

use crate::support::web::{Web, response};
use crate::support::{Env, Session, assert_has, files_below, guest};
use serde_json::json;
use sha2::{Digest, Sha256};
use std::fs;

pub fn bytes_of(name: &str) -> Vec<u8> {
    fs::read(guest(name)).unwrap()
}

pub fn digest(bytes: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
}

fn replaced(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let mut changed = bytes.to_vec();
    memchr::memmem::find_iter(bytes, old).for_each(|at| changed[at..at + new.len()].copy_from_slice(new.as_bytes()));
    changed
}

#[test]
fn each_unfit_file_gets_its_own_refusal_and_changes_nothing() {
    let env = Env::new();
    let (before, good) = (env.json(&["component", "list"]), bytes_of("unruly_scrubber"));
    for (bytes, refusal) in [
        (b"#!/bin/sh".to_vec(), "not WebAssembly"),
        (b"\0asm\x01\0\0\0".to_vec(), "core WebAssembly module"),
        (good[..good.len() / 2].to_vec(), "damaged or incomplete"),
        (replaced(&good, "daybook:scrubber", "example:scrubber"), "another world"),
        (replaced(&good, "scrub@1.0.0", "scrub@2.0.0"), "newer WIT version"),
        (replaced(&good, "scrub@1.0.0", "scrub@1.1.0"), "newer WIT version"),
    ] {
        fs::write(env.project.join("x.wasm"), bytes).unwrap();
        assert_has(&env.error(&["component", "add", "x.wasm"]), &[refusal]);
    }
    assert_has(&env.error(&["component", "add", &guest("unruly_scrubber"), "--sha256", &digest(b"")]), &["digest is"]);
    assert_has(&env.error(&["component", "add", "http://example.invalid/x.wasm"]), &["not HTTPS"]);
    assert_eq!((env.json(&["component", "list"]), env.audit()), (before, String::new()));
}

#[test]
fn a_file_that_changed_after_it_was_pinned_does_not_run_until_it_is_updated() {
    let env = Env::new();
    env.add("unruly_scrubber");
    fs::write(files_below(&env.data.join("components")).next().unwrap(), bytes_of("personal_data")).unwrap();
    env.session().prompt("Deploy the staging cluster");
    assert!(!env.has_on_disk("staging"));
    assert_has(&env.run(&["status"]), &["unruly-scrubber has changed", "component update"]);
    env.run(&["component", "update", "unruly-scrubber"]);
    env.assert_counts(&[("prompts", 1), ("failed", 0)]);
    assert_has(
        &env.error(&["component", "update", "unruly-scrubber", &guest("failing_summarizer")]),
        &["that is the summarizer"],
    );
    env.run(&["component", "remove", "unruly-scrubber"]);
    assert_eq!(files_below(&env.data.join("components")).count(), 0);
    assert_has(
        &env.audit(),
        &["component-added", "component-updated", "component-removed", &digest(&bytes_of("unruly_scrubber"))],
    );
}

#[test]
fn a_download_follows_redirects_is_audited_and_is_never_repeated_by_a_hook() {
    let env = Env::new();
    let web = Web::serve(|request| match request.target.as_str() {
        "/latest.wasm?token=hidden" => response(302, "location: /v1.wasm\r\n", b""),
        "/v1.wasm" => response(200, "", &bytes_of("unruly_scrubber")),
        _ => response(404, "", b""),
    });
    let shown = env.run(&["component", "add", &format!("{}/latest.wasm?token=hidden", web.url)]);
    assert_has(&shown, &["unruly-scrubber 0.1.0", "Asks for", "read:words", &digest(&bytes_of("unruly_scrubber"))]);
    let requests = web.targets().len();
    assert_eq!(env.audit().matches("\"request\"").count(), requests);
    assert!(!env.audit().contains("hidden") && !shown.contains("hidden"));
    fs::remove_dir_all(env.data.join("components")).unwrap();
    env.session().prompt("Hello");
    assert_eq!(web.targets().len(), requests);
}

#[test]
fn a_registry_is_given_its_token_and_its_blobs_are_checked() {
    let env = Env::new();
    let tokens = Web::serve(|_| response(200, "", br#"{"token":"granted"}"#));
    let challenge = format!("www-authenticate: Bearer realm=\"{}/token\",service=\"test\"\r\n", tokens.url);
    let registry = Web::serve(move |request| {
        let wasm = bytes_of("unruly_scrubber");
        let layer = |bytes: &[u8]| {
            json!({ "layers": [{ "mediaType": "application/wasm", "digest": digest(bytes) }] }).to_string()
        };
        let entry = |architecture: &str, manifest: String| json!({ "digest": digest(manifest.as_bytes()), "platform": { "architecture": architecture } });
        let index = json!({ "manifests": [entry("unknown", layer(b"other")), entry("wasm", layer(&wasm))] });
        match request.target.as_str() {
            _ if !request.headers.contains("bearer granted") => response(401, &challenge, b""),
            "/v2/acme/x/manifests/good" => response(200, "", layer(&wasm).as_bytes()),
            "/v2/acme/x/manifests/swapped" => response(200, "", layer(b"other").as_bytes()),
            "/v2/acme/x/manifests/index" if request.headers.contains("image.index") => {
                response(200, "", index.to_string().as_bytes())
            }
            target if target.ends_with(&digest(layer(&wasm).as_bytes())) => response(200, "", layer(&wasm).as_bytes()),
            _ => response(200, "", &wasm),
        }
    });
    let reference = registry.url.replace("http", "oci") + "/acme/x";
    assert_has(&env.error(&["component", "add", &format!("{reference}:swapped")]), &["do not have the digest"]);
    env.run(&["component", "add", &format!("{reference}:good")]);
    env.run(&["component", "update", "unruly-scrubber", &format!("{reference}:index")]);
    assert_eq!(tokens.targets()[0], "/token?service=test&scope=repository%3Aacme%2Fx%3Apull");
}

#[test]
fn a_classifier_can_be_chosen_for_one_project_and_takes_settings() {
    let env = Env::new();
    let blog = env.repository("blog");
    env.run(&["component", "add", &guest("conventional_commits"), "--project", blog.to_str().unwrap()]);
    env.set("components.conventional-commits.perf", "speed");
    env.session().commit("perf(cart): cache the subtotal");
    Session::new(&env, &blog).commit("perf(feed): cache the entries");
    env.status();
    assert_eq!(env.column("project", &["list", "--all-projects", "--type", "speed", "--concept", "feed"]), ["blog"]);
    let ids = env.column("id", &["list", "--all-projects"]);
    env.run(&["component", "enable", "conventional-commits"]);
    env.run(&["component", "disable", "conventional-commits", "--project", "blog"]);
    env.run(&["rebuild"]);
    assert_eq!(env.column("project", &["list", "--all-projects", "--type", "speed"]), ["shop"]);
    assert_eq!(env.column("id", &["list", "--all-projects"]), ids);
}

#[test]
fn scrubbers_stack_and_rebuild_cleans_the_bytes_on_disk() {
    let env = Env::new();
    // Random letters can spell a cue, and the built-in scrubber would then mask all three first.
    let (person, badge, codename) = ("quillonbeck", "zarvetine", "moxalder");
    let mut session = env.session();
    session.prompt(&format!("Mail {person}@example.org about BADGE-{badge}")).bash("cat plan", codename);
    session.reply(&format!("Sent {person}@example.org the {codename} launch plan for BADGE-{badge}."));
    env.status();
    fs::write(env.project.join("codename.txt"), format!("\u{feff}{}\r\n\r\n", codename.to_uppercase())).unwrap();
    env.add("personal_data");
    env.run(&["component", "add", &guest("company_patterns"), "--grant", "read:terms=."]);
    env.set("components.company-patterns.badge", r#"["BADGE-\\w+", "badge"]"#);
    assert_eq!(env.json(&["rebuild"])["events_cleaned"], 3);
    env.import();
    assert!(![person, badge, codename].iter().any(|text| env.has_on_disk(text)));
    assert_has(&env.run(&["search", "launch"]), &["[redacted:email]", "[redacted:codename]"]);
    assert_eq!(env.json(&["rebuild"])["events_cleaned"], 0);
    env.assert_counts(&[("prompts", 1), ("pending", 0)]);
}

#[test]
fn the_contract_test_passes_good_components_and_says_why_others_fail() {
    let env = Env::new();
    for name in env.column("name", &["component", "list"]) {
        assert_eq!(env.json(&["component", "test", &name])["passed"], true);
    }
    let test =
        |file: &str, text: &str| env.command(&["component", "test", &guest(file), "--text", text]).output().unwrap();
    assert_has(
        &crate::support::text(&test("unruly_scrubber", "guest:outside").stdout),
        &[" ms", "FAILED", "outside the text"],
    );
    let failed = test("failing_summarizer", "x");
    assert!(!failed.status.success());
    assert_has(&crate::support::text(&failed.stdout), &["always fails"]);
}
