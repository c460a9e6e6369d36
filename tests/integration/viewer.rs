//! What the viewer stands on, where a browser alone cannot reach.

use crate::providers::{answer, using, written};
use crate::serve::Served;
use crate::sharing::machines;
use crate::support::web::Web;
use crate::support::{Env, assert_has};
use serde_json::{Value, json};

fn column(rows: &Value, field: &str) -> Vec<Value> {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[test]
fn pages_of_any_size_join_into_one_long_search() {
    let env = Env::new();
    let mut session = env.session().without_hooks();
    for number in 0..400 {
        // The oldest say it most often, so they are the best, and the last that the index offers.
        let words = format!("{}{}", "parser ".repeat(if number < 5 { 4 } else { 1 }), "and so on ".repeat(number % 7));
        session.prompt(&format!("Explain item{number}")).reply(&format!("It is about the {words}"));
    }
    env.import();
    let served = Served::start(&env, &[]);
    let whole = column(&env.json(&["search", "parser", "--limit", "300"]), "id");
    assert_eq!(whole.len(), 300);
    for size in [20, 75] {
        let page =
            |offset| column(&served.get(&format!("/api/records?query=parser&limit={size}&offset={offset}")), "id");
        assert_eq!((0..300).step_by(size).flat_map(page).collect::<Vec<_>>(), whole);
    }
    assert_has(&env.run(&["search", "parser", "--limit", "1"]), &["parser parser parser"]);
}

#[test]
fn pins_corrections_and_forgets_arrive_by_sync() {
    let (_origin, remote, [one, other]) = machines();
    one.session().commit("Add the parser").commit("Add the zebra printer").fix_coupons();
    one.status();
    let sync = || [&one, &other].map(|env| env.run(&["sync", &remote]));
    sync();
    let served = Served::start(&other, &[]);
    let look = || ["records", "brief?project=shop", "status", "revision"].map(|it| served.get(&format!("/api/{it}")));
    // The first look may keep verdicts. After it, looking changes nothing, or the page would never rest.
    let ([.., revision], [rows, .., later]) = (look(), look());
    assert_eq!((column(&rows, "pinned"), &later), (vec![json!(false); 3], &revision));
    one.run(&["pin", &one.id_of("parser")]);
    one.run(&["correct", &one.id_of("coupons"), "Coupons apply to gift wrap too"]);
    one.run(&["forget", &one.id_of("zebra")]);
    sync();
    assert_ne!(served.get("/api/revision"), revision);
    let rows = served.get("/api/records");
    assert_eq!(column(&rows, "title"), ["Coupons apply to gift wrap too", "Add the parser"]);
    assert_eq!(column(&rows, "pinned"), [false, true]);
}

#[test]
fn the_meter_shows_what_the_provider_counted() {
    let web = Web::serve(|request| answer("openai", request, Some(&written())));
    let (env, key) = using("openai", &web);
    let served = Served::start(&env, &[]);
    assert_eq!(served.get("/api/status")["llm"]["tokens_today"], 0);
    env.session().fix_coupons();
    let (counted, shown) = (env.status(), served.get("/api/status"));
    assert!(counted["llm"]["tokens_today"].as_u64() > Some(0) && !shown.to_string().contains(&key));
    assert_eq!(shown["llm"], counted["llm"]);
}

#[cfg(target_os = "linux")]
#[test]
fn open_hands_the_browser_a_private_file_that_a_snap_can_read_and_then_removes_it() {
    let env = Env::new();
    env.tool(
        "xdg-open",
        r#"{ echo "$1"; /usr/bin/stat -c %a "$1"; /bin/cat "$1"; } >"$HOME/part"; /bin/mv "$HOME/part" "$HOME/opened""#,
    );
    let served = Served::start(&env, &["--open"]);
    let read = |_| {
        std::fs::read_to_string(env.home.join("opened"))
            .inspect_err(|_| std::thread::sleep(std::time::Duration::from_millis(20)))
            .ok()
    };
    let opened = (0..3000).find_map(read).unwrap();
    let page = std::path::Path::new(opened.lines().next().unwrap());
    assert_eq!(page.parent().unwrap(), env.home);
    assert_has(&opened, &["/daybook-", "\n600\n", "/?token="]);
    served.get("/api/revision");
    assert!(!page.exists());
}

#[test]
fn a_step_that_is_closed_or_reworded_stays_so_and_no_other_changes() {
    let env = Env::with_cart();
    let left = "Done.\n\nNext steps:\n- Refund past orders\n- Announce the new pricing\n- Translate the invoice";
    env.session().prompt("Raise the fee").edit("cart.py").reply(left);
    let mut latest = env.session();
    latest.prompt("Round the totals").edit("cart.py").reply("Totals are rounded.\n\nNext step: refund past orders.");
    env.status();
    let (texts, ids) = (|| env.column("text", &["steps"]), env.column("id", &["steps"]));
    assert_eq!(texts().len(), 3);
    assert_has(&env.run(&["steps", "close", &ids[0]]), &["Closed: Refund past orders"]);
    env.run(&["steps", "edit", &ids[1], "Mail the customers <private>in Oslo</private>"]);
    assert_has(&env.error(&["steps", "close", &ids[1]]), &["changed or closed meanwhile"]);
    assert_has(&env.error(&["steps", "close", "7"]), &["looks like"]);
    env.run(&["rebuild"]);
    let brief = Served::start(&env, &[]).get("/api/brief?project=shop");
    assert_eq!(
        [&brief["context"], &brief["branch"]],
        [&env.json(&["context"])["context"], &brief["steps"][0]["branch"]]
    );
    assert_eq!(texts(), ["Mail the customers", "Translate the invoice"]);
    assert!(
        env.told().contains("Open: Mail the customers")
            && !env.told().contains("Open: Refund")
            && !env.has_on_disk("Oslo")
    );
}

#[test]
fn a_lesson_of_each_kind_can_be_added_retired_added_again_and_forgotten() {
    let env = Env::new();
    let served = Served::start(&env, &[]);
    for kind in ["rule", "decision", "command", "pitfall"] {
        let text = format!("zebra-{kind} comes first");
        let id = env.json(&["lessons", "add", &text, "--kind", kind])["id"].to_string();
        let told = || column(&served.get("/api/brief?project=shop")["lessons"], "told");
        assert_eq!((told(), env.told().contains(&text)), (vec![json!(true)], true));
        served.json(&format!("POST /api/record/{id}/retire"), Value::Null);
        assert_eq!(told(), [false]);
        served.json("POST /api/lessons", json!({ "project": "shop", "kind": kind, "text": text }));
        assert_eq!(told(), [true]);
        assert_has(&served.get(&format!("/api/record/{id}/forget-plan"))["erased"].to_string(), &[&text]);
        env.run(&["forget", &id, "--yes"]);
        assert!(told().is_empty() && !env.has_on_disk(&text), "{kind}");
    }
    assert_has(&env.error(&["lessons", "add", &"word ".repeat(100)]), &["over 320"]);
}

#[test]
fn what_a_write_replaced_is_scrubbed_like_any_text() {
    let (env, secret) = (Env::new(), crate::support::random(24));
    let before = format!("API_KEY={secret}\n<private>\nzebra\n</private>\nfee = 1\n");
    let patch = json!([{ "oldStart": 5, "lines": ["-fee = 1", "+fee = 2"] }]);
    let call = json!({
        "tool_name": "Write",
        "tool_use_id": "write-1",
        "tool_input": { "file_path": env.project.join("fees.py"), "content": "fee = 2\n" },
        "tool_response": { "originalFile": before, "structuredPatch": patch },
    });
    env.session().prompt("Raise the fee").hook("PostToolUse", call);
    env.status();
    assert!(env.has_on_disk("fee = 1") && !env.has_on_disk(&secret) && !env.has_on_disk("zebra"));
}
