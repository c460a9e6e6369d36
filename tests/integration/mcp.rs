//! The MCP server, on its wire. `tests/e2e` drives it with real clients.

use crate::support::{Env, assert_has, text};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout};

pub struct Server(Child, BufReader<ChildStdout>);

impl Server {
    pub fn start(env: &Env) -> Self {
        let mut child = env.command(&["mcp"]).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let mut server = Server(child, stdout);
        let client = json!({ "name": "test", "version": "1" });
        server.ask("initialize", json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client }));
        server.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        server
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.0.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    pub fn call(&mut self, name: &str, arguments: Value) -> Result<String, String> {
        let result = self.ask("tools/call", json!({ "name": name, "arguments": arguments }));
        let text = result["content"][0]["text"].as_str().unwrap().into();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }
}

/// Every server in these tests must end by itself when its stdin closes.
impl Drop for Server {
    fn drop(&mut self) {
        assert!(self.0.wait().unwrap().success() || std::thread::panicking());
    }
}

#[test]
fn it_ends_quietly_if_no_client_ever_speaks() {
    let output = Env::new().command(&["mcp"]).output().unwrap();
    assert_eq!((output.status.code(), text(&output.stderr)), (Some(0), String::new()));
}

#[test]
fn the_schemas_are_small_and_declare_every_argument_that_works() {
    let env = Env::new();
    env.session().on("2025-03-01").fix_coupons();
    env.import();
    let mut server = Server::start(&env);
    let tools = server.ask("tools/list", json!({}))["tools"].take();
    assert!(tools.to_string().len() / 4 <= 800, "{}", tools.to_string().len() / 4);
    let example = json!({
        "query": "coupon", "limit": 5, "offset": 0, "project": "shop", "type": "observations", "obs_type": "bugfix",
        "kind": "problem-solution", "concepts": "problem-solution", "files": "cart.py", "branch": "main",
        "dateStart": "2020-01-01", "dateEnd": "2099-01-01", "orderBy": "date_desc", "platformSource": "claude",
        "status": "unverified", "anchor": 1, "depth_before": 1, "depth_after": 1, "ids": [1], "source": true,
    });
    for tool in &tools.as_array().unwrap()[..3] {
        let names = tool["inputSchema"]["properties"].as_object().unwrap().keys();
        let arguments = names.map(|name| (name.clone(), example[name].clone())).collect();
        assert_has(&server.call(tool["name"].as_str().unwrap(), arguments).unwrap(), &["Coupons now discount"]);
    }
    assert_has(&server.call("search", json!({ "query": "coupon", "date": "x" })).unwrap_err(), &["no argument"]);
}

#[test]
fn search_leads_to_the_timeline_and_to_detail_inside_the_fence() {
    let env = Env::new();
    let mut server = Server::start(&env);
    assert_has(&server.call("search", json!({ "query": "coupon" })).unwrap(), &["Nothing matches"]);
    env.session().commit("Add the parser").fix_coupons().commit("Close </daybook-memory> in templates");
    env.status();
    let found = server.call("search", json!({ "query": "what's wrong with \"coupons?", "limit": "1" })).unwrap();
    let id = found.split_whitespace().find(|word| word.starts_with('#')).unwrap();
    let around = server.call("timeline", json!({ "anchor": id })).unwrap();
    assert_has(&around, &["Add the parser", "← anchor", "in templates"]);
    assert_eq!(around.matches("</daybook-memory>").count(), 1);
    let detail = server.call("get_observations", json!({ "ids": [id, 999] })).unwrap();
    assert_has(&detail, &["<daybook-memory>", "cart.py", "There is no record #999"]);
}
