//! A scratch machine, and sessions that play on it as the client would.

pub mod others;
mod session;
pub mod web;

use serde_json::{Value, json};
pub use session::Session;
use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::OnceLock;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub const CART: &str = "SHIPPING = 499\n\ndef subtotal(items):\n    return sum(items)\n\ndef total(items, off):\n    return discounted(subtotal(items) + SHIPPING, off)\n";

pub struct Env {
    _folder: tempfile::TempDir,
    pub home: PathBuf,
    pub data: PathBuf,
    pub project: PathBuf,
}

/// `DAYBOOK_BIN` names another build to test, such as a release build.
fn binary() -> String {
    std::env::var("DAYBOOK_BIN").unwrap_or(env!("CARGO_BIN_EXE_daybook").into())
}

pub fn guest(name: &str) -> String {
    format!("{ROOT}/tests/guests/{name}.wasm")
}

/// Letters and digits that occur nowhere else.
pub fn random(length: usize) -> String {
    format!("a7{}", (2..length).map(|_| fastrand::alphanumeric()).collect::<String>())
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub fn files_below(folder: &Path) -> impl Iterator<Item = PathBuf> {
    walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| entry.into_path())
}

/// Compiling takes seconds, so the tests share the result.
fn compiled_components() -> &'static Path {
    static CACHE: OnceLock<PathBuf> = OnceLock::new();
    CACHE.get_or_init(|| {
        let mut env = Env::cold();
        env.data = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled");
        env.run(&["component", "test", &guest("unruly_scrubber")]);
        env.run(&["component", "test", "daybook-model-summarizer"]);
        env.run(&["doctor"]);
        env.data.join("cache")
    })
}

impl Env {
    /// A machine on which Daybook has never run.
    pub fn cold() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(folder.path()).unwrap().join("my home");
        let (data, project) = (home.join("data"), home.join("shop"));
        fs::create_dir_all(&project).unwrap();
        Env { _folder: folder, home, data, project }
    }

    /// Nothing runs in the background, so each test decides when distilling happens.
    pub fn new() -> Self {
        let env = Env::cold();
        env.set("process.background", "false");
        fs::create_dir(env.data.join("cache")).unwrap();
        for file in files_below(compiled_components()) {
            let copy = env.data.join("cache").join(file.file_name().unwrap());
            fs::hard_link(&file, &copy).or_else(|_| fs::copy(&file, &copy).map(drop)).unwrap();
        }
        env
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(&self.project).env("TZ", "UTC");
        command.env("HOME", &self.home).env("USERPROFILE", &self.home).env("DAYBOOK_HOME", &self.data);
        command.envs(std::env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
        command
    }

    /// Its PATH is empty, so it can never find a `claude`.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(&binary());
        let tools = self.home.join("tools");
        #[cfg(unix)]
        if fs::create_dir(&tools).is_ok() {
            std::os::unix::fs::symlink(which::which("git").unwrap(), tools.join("git")).unwrap();
        }
        #[cfg(not(unix))]
        let tools = which::which("git").map_or(tools, |git| git.parent().unwrap().into());
        command.envs(
            Some(self.home.join("policy.toml")).filter(|file| file.exists()).map(|file| ("DAYBOOK_POLICY", file)),
        );
        command.args(arguments).env("PATH", tools).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    #[track_caller]
    pub fn git(&self, folder: &Path, arguments: &[&str]) -> String {
        let mut git = self.program(which::which("git").unwrap().to_str().unwrap());
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"]);
        let output = git.args(arguments).current_dir(folder).output().unwrap();
        assert!(output.status.success(), "git {arguments:?}: {}", text(&output.stderr));
        text(&output.stdout)
    }

    /// Puts a shell script on the program's PATH, in place of any tool of that name.
    #[cfg(unix)]
    pub fn tool(&self, name: &str, script: &str) {
        self.command(&[]);
        let file = self.home.join("tools").join(name);
        let _ = fs::remove_file(&file);
        // Written by another process, since a file that this one holds open for writing cannot be run.
        let mut writer = self.program("/bin/sh");
        writer.args(["-c", "printf '#!/bin/sh\\n%s\\n' \"$1\" >\"$0\" && /bin/chmod +x \"$0\""]).arg(file).arg(script);
        assert!(writer.status().unwrap().success());
    }

    /// Each git command runs this shell code first.
    #[cfg(unix)]
    pub fn before_git(&self, code: &str) {
        self.tool("git", &format!("{code}\nexec '{}' \"$@\"", which::which("git").unwrap().display()));
    }

    /// Holds one of Daybook's locks, as another of its processes would.
    pub fn lock(&self, name: &str) -> fs::File {
        let file = fs::File::create(self.data.join("locks").join(name)).unwrap();
        file.lock().unwrap();
        file
    }

    /// Every record of every project with its source, by id.
    pub fn records(&self) -> BTreeMap<i64, Value> {
        let ids = self
            .column("id", &["list", "--all-projects", "--limit", "9999", "--record", "observations,sessions,prompts"]);
        let records = if ids.is_empty() { json!([]) } else { self.json(&["get", "--source", &ids.join(",")]) };
        records.as_array().unwrap().iter().map(|record| (record["id"].as_i64().unwrap(), record.clone())).collect()
    }

    /// The texts of the lessons of one kind that are in force, once all is distilled.
    #[track_caller]
    pub fn lessons(&self, kind: &str) -> Vec<String> {
        self.import();
        let mut all = self.json(&["lessons"]).as_array().unwrap().clone();
        all.sort_by_key(|lesson| lesson["last_seen"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap());
        let of_kind = all.iter().filter(|lesson| lesson["kind"] == kind);
        of_kind.map(|lesson| lesson["text"].as_str().unwrap().into()).collect()
    }

    /// Of the best observation for these words.
    #[track_caller]
    pub fn id_of(&self, words: &str) -> String {
        self.column("id", &["search", words, "--record", "observations"]).remove(0)
    }

    /// The project is a repository in which `cart.py` is committed.
    pub fn with_cart() -> Self {
        let env = Env::new();
        env.repository("shop");
        env.write("cart.py", CART);
        env.commit_all();
        env
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::write(self.project.join(file), text).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.project.join(file)).unwrap()
    }

    #[track_caller]
    pub fn commit_all(&self) {
        self.git(&self.project, &["add", "--all"]);
        self.git(&self.project, &["commit", "-m", "Work"]);
    }

    /// A repository with one commit of its own, below the home folder.
    pub fn repository(&self, path: &str) -> PathBuf {
        let folder = self.home.join(path);
        fs::create_dir_all(&folder).unwrap();
        self.git(&folder, &["init"]);
        self.git(&folder, &["commit", "--allow-empty", "-m", &random(12)]);
        folder
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments:?}: {}{}", text(&output.stdout), text(&output.stderr));
        text(&output.stdout)
    }

    /// The error message of a command that must fail.
    #[track_caller]
    pub fn error(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(!output.status.success(), "{arguments:?} succeeded: {}", text(&output.stdout));
        text(&output.stderr)
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[&["--json"], arguments].concat())).unwrap()
    }

    /// One field of every row that a command lists.
    #[track_caller]
    pub fn column(&self, field: &str, arguments: &[&str]) -> Vec<String> {
        let rows = self.json(arguments);
        rows.as_array()
            .unwrap()
            .iter()
            .map(|row| row[field].as_str().map_or_else(|| row[field].to_string(), String::from))
            .collect()
    }

    /// Installs and enables one of the test guests.
    #[track_caller]
    pub fn add(&self, name: &str) {
        self.run(&["component", "add", &guest(name)]);
    }

    /// Puts a policy in force for every later command.
    pub fn govern(&self, policy: &str) {
        fs::write(self.home.join("policy.toml"), policy).unwrap();
    }

    pub fn audit(&self) -> String {
        fs::read_to_string(self.data.join("audit.jsonl")).unwrap_or_default()
    }

    pub fn set(&self, key: &str, value: &str) {
        self.run(&["config", "set", key, value]);
    }

    /// After everything pending has been distilled.
    #[track_caller]
    pub fn status(&self) -> Value {
        self.run(&["process"]);
        self.json(&["status"])
    }

    pub fn import(&self) -> Value {
        self.json(&["import", "transcripts"])
    }

    /// Every hook, whatever it is given, must exit 0.
    #[track_caller]
    pub fn hook_raw(&self, input: &[u8]) -> Output {
        let mut child = self.command(&["hook"]).spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(0), "{}", text(&output.stderr));
        output
    }

    /// Runs a command under a `ulimit`, and with at most a minute of CPU time.
    #[cfg(unix)]
    pub fn limited(&self, limit: &str, arguments: &[&str], input: &[u8]) -> Output {
        let mut shell = self.program("/bin/sh");
        shell.args(["-c", &format!("ulimit -t 60; ulimit {limit}; exec \"$@\""), "sh", &binary()]);
        shell.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = shell.spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(input);
        child.wait_with_output().unwrap()
    }

    /// The answer of a new session's SessionStart hook, or null.
    #[track_caller]
    pub fn start(&self) -> Value {
        self.session().start("startup")
    }

    /// What a new session's model is told.
    #[track_caller]
    pub fn told(&self) -> String {
        context_of(&self.start())
    }

    pub fn session(&self) -> Session<'_> {
        Session::new(self, &self.project)
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.data.join("daybook.db")).unwrap()
    }

    /// Looks in the database, its WAL, the spool, the logs, the project files and all else.
    pub fn has_on_disk(&self, wanted: &str) -> bool {
        let holds = |file: PathBuf| {
            memchr::memmem::find(&fs::read(file).unwrap().to_ascii_lowercase(), wanted.to_lowercase().as_bytes())
                .is_some()
        };
        let in_project = [".daybook", ".recall", "notes"]
            .into_iter()
            .flat_map(|folder| files_below(&self.project.join(folder)).collect::<Vec<_>>());
        files_below(&self.data).chain(in_project).filter(|file| !file.starts_with(self.data.join("cache"))).any(holds)
    }

    #[track_caller]
    pub fn assert_counts(&self, expected: &[(&str, usize)]) {
        let status = self.status();
        for (key, number) in expected {
            assert_eq!(status[key], json!(number), "{key} in {status:#}");
        }
    }
}

/// A day such as 2025-03-01, counted from today.
pub fn day(offset: i64) -> String {
    let at = jiff::Timestamp::now().as_millisecond() + offset * 86_400_000;
    jiff::Timestamp::from_millisecond(at).unwrap().to_string()[..10].into()
}

/// Waits for a line on the child's stderr that has these words.
#[track_caller]
pub fn await_remark(child: &mut std::process::Child, words: &str) {
    let mut lines = std::io::BufRead::lines(std::io::BufReader::new(child.stderr.as_mut().unwrap()));
    assert!(lines.any(|line| line.unwrap().contains(words)), "it never said {words:?}");
}

pub fn context_of(answer: &Value) -> String {
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().into()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
