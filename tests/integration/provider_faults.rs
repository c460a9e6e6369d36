//! How providers fail, each in the form that its own documentation gives.

use crate::providers::{OFFLINE, PROVIDERS, REWRITTEN, answer, using, written};
use crate::support::web::{Request, Web, response};
use crate::support::{Env, assert_has, text};
use serde_json::{Value, json};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

fn reply(status: u16, body: Value) -> Vec<u8> {
    response(status, "", body.to_string().as_bytes())
}

fn error(provider: &str, status: u16) -> Value {
    match provider {
        "anthropic" => json!({ "type": "error", "error": { "type": "invalid_request_error", "message": "No" } }),
        "gemini" => json!({ "error": { "code": status, "message": "No", "status": "INVALID_ARGUMENT" } }),
        "openrouter" => json!({ "error": { "code": status, "message": "No", "metadata": { "reasons": ["flagged"] } } }),
        _ => json!({ "error": { "message": "No", "type": "invalid_request_error", "param": null, "code": null } }),
    }
}

/// The limit was spent on thinking, and on this much of an answer.
fn cut_off(provider: &str, text: &str) -> Value {
    match provider {
        "anthropic" => {
            json!({ "content": [{ "type": "thinking", "thinking": "Hm" }, { "type": "text", "text": text }], "stop_reason": "max_tokens" })
        }
        "gemini" => {
            json!({ "candidates": [{ "content": { "parts": [{ "text": text }] }, "finishReason": "MAX_TOKENS" }], "usageMetadata": { "thoughtsTokenCount": 900 } })
        }
        "ollama" => {
            json!({ "system_fingerprint": "fp_ollama", "choices": [{ "message": { "content": text, "reasoning": "Hm" }, "finish_reason": "length" }] })
        }
        _ => {
            json!({ "choices": [{ "message": { "content": text }, "finish_reason": "length" }], "usage": { "completion_tokens_details": { "reasoning_tokens": 900 } } })
        }
    }
}

fn body_of(request: &Request) -> Value {
    serde_json::from_slice(&request.body).unwrap()
}

fn limit_of(body: &Value) -> u64 {
    body["max_tokens"].as_u64().or(body["generationConfig"]["maxOutputTokens"].as_u64()).unwrap()
}

fn model_check(env: &Env) -> String {
    let checks: Value = serde_json::from_slice(&env.command(&["doctor", "--json"]).output().unwrap().stdout).unwrap();
    let check = checks.as_array().unwrap().iter().find(|check| check["name"] == "model").unwrap();
    format!("{}: {}", check["verdict"].as_str().unwrap(), check["detail"].as_str().unwrap())
}

#[test]
fn a_session_that_is_refused_is_set_aside_and_the_others_go_on() {
    let is_flagged = |request: &Request| text(&request.body).contains("gunpowder");
    for (provider, status) in PROVIDERS.into_iter().flat_map(|provider| [(provider, 400), (provider, 403)]) {
        let web = Web::serve(move |request| match is_flagged(request) {
            true => reply(status, error(provider, status)),
            false => answer(provider, request, Some(&written())),
        });
        let (env, _) = using(provider, &web);
        env.session().fix_coupons();
        env.session().prompt("Ship gunpowder by road").edit("cart.py").reply("Gunpowder now ships by road only.");
        env.session().fix_coupons();
        let state = env.status();
        assert_eq!(state["llm"]["sessions_waiting"], 0);
        assert_has(&state["trouble"].to_string(), &["set aside", &format!("status {status}"), "daybook rewrite"]);
        assert_eq!(env.column("title", &["list"]).iter().filter(|title| *title == REWRITTEN).count(), 2, "{provider}");
        let refused = || web.requests.lock().unwrap().iter().filter(|request| is_flagged(request)).count();
        env.status();
        assert_eq!(refused(), 1);
        assert_has(&env.run(&["rewrite", "--yes"]), &["1 of 1 session", "set aside"]);
        assert!(refused() > 1);
    }
}

#[test]
fn a_provider_that_refuses_everything_or_has_no_credit_is_left_alone_and_no_session_is_given_up() {
    let no_quota = json!({ "error": { "message": "No", "type": "insufficient_quota", "param": null, "code": "insufficient_quota" } });
    let cases = [
        ("openai", 429, no_quota, 1, "no credit"),
        ("openrouter", 402, error("openrouter", 402), 1, "no credit"),
        ("gemini", 400, error("gemini", 400), 2, "the key"),
        ("anthropic", 403, error("anthropic", 403), 2, "the key"),
    ];
    for (provider, status, body, requests, cause) in cases {
        let web = Web::serve(move |_| reply(status, body.clone()));
        let (env, _) = using(provider, &web);
        (0..3).for_each(|_| _ = env.session().fix_coupons());
        env.status();
        let state = env.status();
        assert_eq!((web.targets().len(), &state["llm"]["sessions_waiting"]), (requests, &json!(3)), "{provider}");
        assert_has(&state["trouble"].to_string(), &[cause]);
    }
}

#[test]
fn a_model_that_thinks_first_has_room_and_one_that_thinks_too_long_gets_more_or_is_turned_down() {
    for server in PROVIDERS.into_iter().chain(["ollama"]) {
        let provider = server.replace("ollama", "openai");
        for (thinks, requests) in [(3000, 2), (12_000, 3)] {
            let api = provider.clone();
            let web = Web::serve(move |request| {
                let body = body_of(request);
                let has_room = limit_of(&body) > thinks + 500;
                let gets_through = match server {
                    _ if thinks < 4000 => has_room && body["reasoning_effort"].is_null() && body["reasoning"].is_null(),
                    "ollama" => body["reasoning_effort"] == "none",
                    "openai" => body["reasoning_effort"] == "low",
                    "openrouter" => body["reasoning"]["effort"] == "low",
                    _ => has_room,
                };
                if gets_through { answer(&api, request, Some(&written())) } else { reply(200, cut_off(server, "")) }
            });
            let (env, _) = using(&provider, &web);
            (0..2).for_each(|_| _ = env.session().fix_coupons());
            env.status();
            assert_eq!(env.column("title", &["list"]), [REWRITTEN; 2], "{server} {thinks}");
            assert_eq!(web.targets().len(), requests, "{server} {thinks}");
        }
    }
}

#[test]
fn doctor_fails_a_reply_that_is_empty_cut_off_or_an_error() {
    let late_error = json!({ "choices": [{ "message": { "content": "Ye" }, "finish_reason": "error", "error": { "code": 502, "message": "No" } }] });
    let mut cases =
        vec![("openrouter", late_error, "status 502"), ("openai", json!({ "error": "No such model" }), "an error")];
    for provider in PROVIDERS {
        cases.extend([
            (provider, json!({}), "empty"),
            (provider, cut_off(provider, "Ye"), "cut off"),
            (provider, error(provider, 400), "it"),
        ]);
    }
    for (provider, body, cause) in cases {
        let (env, _) = using(provider, &Web::serve(move |_| reply(200, body.clone())));
        assert_has(&model_check(&env), &["problem: ", cause]);
    }
    let (env, _) = using("openai", &Web::serve(|request| answer("openai", request, Some(" \n"))));
    assert_has(&model_check(&env), &["problem: ", "empty"]);
}

#[test]
fn a_request_fits_a_local_servers_context_and_doctor_says_so() {
    for (setting, context) in [(0, 4096), (2048, 2048), (16_384, 16_384)] {
        let web = Web::serve(|request| answer("openai", request, Some(&written())));
        let (env, _) = using("openai", &web);
        env.set("llm.context_tokens", &setting.to_string());
        let mut session = env.session();
        for task in 0..4 {
            session
                .prompt(&format!("Fix the coupon charge of shop {task}. {}", "クーポンの計算を直して。".repeat(200)));
            (0..30).for_each(|step| _ = session.bash(&format!("make step{step}"), &"building coupon.o\n".repeat(100)));
            session.edit(&format!("cart{task}.py")).reply(OFFLINE);
        }
        session.hook("SessionEnd", json!({}));
        assert_eq!(env.status()["trouble"], json!([]), "{setting}");
        let sizes = |body: Value| {
            (
                body["messages"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|it| it["content"].as_str().unwrap().len() as u64)
                    .sum::<u64>(),
                limit_of(&body),
            )
        };
        let sent: Vec<(u64, u64)> = web.requests.lock().unwrap().iter().map(body_of).map(sizes).collect();
        assert!(sent.iter().all(|(bytes, _)| bytes * 2 / 5 + 600 <= context), "{setting} {sent:?}");
        assert!(
            sent.iter().all(|(bytes, limit)| setting == 0 || bytes * 2 / 5 + limit <= context),
            "{setting} {sent:?}"
        );
        assert!(sent.iter().any(|(bytes, _)| *bytes > context), "{setting} {sent:?}");
        assert!(env.column("title", &["list"]).contains(&REWRITTEN.into()));
        assert_has(&model_check(&env), &["ok: ", &format!("context of {context} tokens"), "llm.context_tokens"]);
    }
    assert_has(&Env::new().error(&["config", "set", "llm.context_tokens", "100"]), &["2048"]);
}

/// A SOCKS5 proxy that leads to `web`, whatever it is asked for.
fn socks_proxy(web: &Web) -> String {
    let (listener, target) = (TcpListener::bind("127.0.0.1:0").unwrap(), web.url.replace("http://", ""));
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let take = |count: usize| {
                let mut bytes = vec![0; count];
                (&client).read_exact(&mut bytes).unwrap();
                bytes
            };
            let methods = take(2)[1];
            take(methods.into());
            (&client).write_all(&[5, 0]).unwrap();
            let address_length = if take(4)[3] == 3 { take(1)[0] } else { 4 };
            take(usize::from(address_length) + 2);
            client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
            let mut server = TcpStream::connect(&target).unwrap();
            let (mut from, mut to) = (client.try_clone().unwrap(), server.try_clone().unwrap());
            std::thread::spawn(move || std::io::copy(&mut from, &mut to));
            let _ = std::io::copy(&mut server, &mut client);
        }
    });
    address
}

#[test]
fn a_socks_proxy_is_used_and_an_address_that_is_no_proxy_is_refused_by_name() {
    let web = Web::serve(|_| reply(200, json!({ "choices": [{ "message": { "content": "Yes" } }] })));
    let (env, proxy) = (Env::new(), socks_proxy(&web));
    env.set("llm.provider", "openai");
    // It does not count as loopback, yet cannot lead off this machine.
    env.set("llm.base_url", "http://0.0.0.0:9");
    let doctor = |proxy: &str| text(&env.command(&["doctor"]).env("ALL_PROXY", proxy).output().unwrap().stdout);
    assert_has(&doctor("gopher://127.0.0.1:1"), &["ALL_PROXY is no"]);
    for scheme in ["socks5", "socks5h"] {
        assert_has(&doctor(&format!("{scheme}://{proxy}")), &["the provider answers"]);
    }
    assert_eq!(web.targets().len(), 2);
}
