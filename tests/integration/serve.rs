//! The HTTP server, on its wire. `tests/e2e` drives the viewer in a browser.

use crate::support::{Env, assert_has};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

pub struct Served {
    child: Child,
    host: String,
    bearer: String,
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Served {
    pub fn start(env: &Env, flags: &[&str]) -> Self {
        let mut child = env.command(&[&["serve", "--port", "0"], flags].concat()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (host, token) = line.strip_prefix("http://").unwrap().split_once('/').unwrap();
        Served {
            child,
            host: host.into(),
            bearer: format!("authorization: Bearer {}", token.trim_start_matches("?token=")),
        }
    }

    fn open(&self, target: &str, headers: &str, body: &str) -> TcpStream {
        let mut socket = TcpStream::connect(&self.host).unwrap();
        let _ = write!(
            socket,
            "{target} HTTP/1.1\r\n{headers}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        );
        socket
    }

    fn owner(&self) -> String {
        format!("host: {}\r\n{}", self.host, self.bearer)
    }

    fn status(&self, target: &str, headers: &str, body: &str) -> String {
        BufReader::new(self.open(target, headers, body)).lines().next().unwrap().unwrap()[9..12].into()
    }

    pub fn text(&self, target: &str, body: &str) -> String {
        let mut answer = String::new();
        self.open(target, &self.owner(), body).read_to_string(&mut answer).unwrap();
        answer
    }

    #[track_caller]
    pub fn json(&self, target: &str, body: Value) -> Value {
        let answer = self.text(target, &if body.is_null() { String::new() } else { body.to_string() });
        assert!(answer.starts_with("HTTP/1.1 200"), "{target}: {answer}");
        serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.json(&format!("GET {path}"), Value::Null)
    }
}

#[test]
fn every_route_refuses_a_missing_token_a_foreign_host_and_a_foreign_origin() {
    let env = Env::new();
    let served = Served::start(&env, &[]);
    let description = served.get("/api/openapi.json");
    let described = description["paths"].as_object().unwrap().iter().flat_map(|(path, methods)| {
        methods
            .as_object()
            .unwrap()
            .keys()
            .map(move |method| format!("{} {}", method.to_uppercase(), path.replace("{id}", "1")))
    });
    for target in described
        .chain(["/", "/settings", "/assets/main.js", "/nothing", "/?token=wrong"].map(|path| format!("GET {path}")))
    {
        let (host, bearer) = (&served.host, &served.bearer);
        let strangers = [
            (format!("host: {host}"), "401"),
            (format!("host: {host}\r\n{bearer}0"), "401"),
            (format!("host: evil.example\r\n{bearer}"), "403"),
            (format!("host: {host}\r\n{bearer}\r\norigin: http://127.0.0.1:1"), "403"),
            (format!("host: {host}\r\n{bearer}\r\nsec-fetch-site: same-site"), "403"),
        ];
        for (headers, expected) in strangers {
            assert_eq!(served.status(&target, &headers, ""), expected, "{target} {headers}");
        }
    }
    assert_has(&served.text("GET /", ""), &["content-security-policy: default-src 'none'"]);
    assert_has(&env.error(&["serve", "--port", served.host.split_once(':').unwrap().1]), &["is taken", "--port"]);
}

#[test]
fn no_auth_still_checks_the_host_and_policy_can_forbid_it() {
    let env = Env::new();
    let served = Served::start(&env, &["--no-auth"]);
    let statuses =
        [&served.host, "evil.example"].map(|host| served.status("GET /api/health", &format!("host: {host}"), ""));
    assert_eq!(statuses, ["200", "403"]);
    env.govern("allow_no_auth = false");
    assert_has(&env.error(&["serve", "--port", "0", "--no-auth"]), &["managed policy"]);
}

#[test]
fn scripts_written_for_claude_mem_get_its_shapes() {
    let env = Env::new();
    env.session().fix_coupons();
    env.status();
    let served = Served::start(&env, &[]);
    for path in [
        "search?query=%22coupon",
        "search/observations?query=coupon",
        "search/by-concept?concept=problem-solution",
        "search/by-file?filePath=cart",
        "search/by-type?type=bugfix",
        "timeline?anchor=1",
        "context/timeline?anchor=S2",
        "timeline/by-query?query=coupon&mode=auto",
    ] {
        assert_has(
            served.get(&format!("/api/{path}&project=shop"))["content"][0]["text"].as_str().unwrap(),
            &["| ID | Time | T | Title | Read |", "Coupons now"],
        );
    }
    for path in
        ["search/sessions?query=coupon", "search/prompts?query=coupon&format=full", "context/recent?project=shop"]
    {
        assert_has(&served.get(&format!("/api/{path}")).to_string(), &["charged too little"]);
    }
    let page = served.get("/api/observations?limit=1");
    assert_eq!([&page["items"][0]["files_modified"], &page["hasMore"]], [&json!("[\"cart.py\"]"), &json!(false)]);
    assert_eq!(served.get("/api/search?query=coupon&format=json&type=bugfix")["observations"], page["items"]);
    assert_eq!(served.json("POST /api/observations/batch", json!({ "ids": [1, 99] })), page["items"]);
    assert_eq!(served.get("/api/summaries")["items"][0]["next_steps"], "Refund the affected orders");
    assert_has(served.get("/api/prompts")["items"][0]["prompt_text"].as_str().unwrap(), &["Fix it."]);
    assert_eq!(served.get("/api/projects")["projects"], json!(["shop"]));
    assert!(served.text("GET /api/context/inject?project=shop", "").ends_with(&env.told()));

    served.json("POST /api/settings", json!({ "CLAUDE_MEM_CONTEXT_OBSERVATIONS": "7" }));
    assert_eq!(served.get("/api/settings")["context.observations"], 7);
    let saved =
        served.json("POST /api/memory/save", json!({ "text": "Prices are cents", "project": "shop" }))["id"].take();
    assert_eq!(served.json(&format!("DELETE /api/observation/{saved}"), Value::Null)["success"], true);
    let refused = [
        (format!("GET /api/observation/{saved}"), "", "404"),
        ("GET /api/search?limit=x".into(), "", "400"),
        ("POST /api/settings".into(), "{\"capture.redact\":false}", "400"),
    ];
    for (target, body, status) in refused {
        assert_eq!(served.status(&target, &served.owner(), body), status);
    }
}

#[test]
fn a_stream_catches_up_beside_fifty_others_and_a_stalled_client() {
    let env = Env::new();
    let served = Served::start(&env, &[]);
    let _idle: Vec<TcpStream> = (0..50).map(|_| served.open("GET /stream", &served.owner(), "")).collect();
    let mut stalled = TcpStream::connect(&served.host).unwrap();
    stalled.write_all(b"GET /api/hea").unwrap();
    let lines = |headers: &str| BufReader::new(served.open("GET /stream", headers, "")).lines().map(Result::unwrap);
    let last = lines(&served.owner()).find(|line| line.starts_with("id: ")).unwrap();
    env.session().fix_coupons();
    env.status();
    let resumed = lines(&format!("{}\r\nlast-event-{last}", served.owner()));
    let news: String = resumed.take_while(|line| !line.contains("processing_status")).collect();
    assert_has(&news, &["connected", "initial_load", "new_prompt", "new_observation", "Coupons now", "new_summary"]);
    assert_eq!(served.get("/api/health")["status"], "ok");
}

#[test]
fn a_script_that_deletes_one_sort_of_row_gets_no_other() {
    let env = Env::new();
    env.session().fix_coupons();
    env.status();
    let (served, summary) = (Served::start(&env, &[]), env.column("id", &["list", "--record", "summary"]).remove(0));
    assert_eq!(served.status(&format!("DELETE /api/observation/{summary}"), &served.owner(), ""), "404");
    assert_eq!(served.json(&format!("DELETE /api/summary/{summary}"), Value::Null)["success"], true);
    env.run(&["rebuild"]);
    env.assert_counts(&[("summaries", 0), ("observations", 1), ("prompts", 1)]);
    assert_eq!(served.get("/api/observations")["items"][0]["prompt_number"], 1);
}

#[test]
fn claude_mems_other_names_for_filters_and_its_probes_work() {
    let env = Env::new();
    env.session().fix_coupons().commit("Add the parser");
    env.status();
    let served = Served::start(&env, &[]);
    for (filter, found) in [
        ("filePath=cart.py", 1),
        ("concept=problem-solution", 1),
        ("date_from=2099-01-01", 0),
        ("date_to=2020-01-01", 0),
    ] {
        assert_eq!(served.get(&format!("/api/search?format=json&{filter}"))["totalResults"], found, "{filter}");
    }
    let note = json!({ "text": "Prices are cents", "metadata": { "project": "shop" } });
    assert_eq!(served.json("POST /api/memory/save", note)["project"], "shop");
    assert_eq!(
        [served.get("/health")["status"].take(), served.get("/api/readiness")["status"].take()],
        ["ok", "ready"]
    );
    assert_eq!(served.get("/api/version")["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn no_cookie_is_set_or_taken_and_a_browser_gets_only_the_page_without_the_token() {
    let env = Env::new();
    let served = Served::start(&env, &[]);
    let (host, token) = (&served.host, served.bearer.rsplit(' ').next().unwrap());
    assert!(!served.text(&format!("GET /?token={token}"), "").contains("set-cookie"));
    let browser = format!("host: {host}\r\nsec-fetch-dest: document\r\ncookie: daybook-{}={token}", &host[10..]);
    let statuses =
        ["/record/1", "/api/record/1", "/stream"].map(|path| served.status(&format!("GET {path}"), &browser, ""));
    assert_eq!(statuses, ["200", "401", "401"]);
}
