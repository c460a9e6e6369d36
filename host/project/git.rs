//! Reads git's state, and runs nothing that the repository configures: no hook,
//! filter, file monitor, diff driver, pager or signature program. Nothing is fetched.

use super::Place;
use super::blobs::Blobs;
use super::place::own_git_folder;
use crate::base::text::one_line;
use crate::base::watchdog;
use std::cell::{Cell, OnceCell, RefCell};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(20);
pub(super) const MOST_OUTPUT: u64 = 64 << 20;
const OVERRIDES: [(&str, &str); 8] = [
    ("core.fsmonitor", "false"),
    ("core.hooksPath", "/dev/null"),
    ("core.quotePath", "false"),
    ("color.ui", "false"),
    ("log.showSignature", "false"),
    ("protocol.allow", "never"),
    ("submodule.recurse", "false"),
    ("diff.autoRefreshIndex", "false"),
];
/// For every command that compares files.
const PLAIN_DIFF: [&str; 3] = ["--no-ext-diff", "--no-textconv", "--ignore-submodules=all"];

/// The starts of the variables that say how to reach a remote or where the user's own
/// configuration is. Any other `GIT_*` could point git at another repository.
const INHERITED: [&str; 15] = [
    "GIT_ALLOW_PROTOCOL",
    "GIT_ASKPASS",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_KEY_",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_VALUE_",
    "GIT_EXEC_PATH",
    "GIT_HTTP_",
    "GIT_PROXY_",
    "GIT_SSH",
    "GIT_SSL_",
    "GIT_TERMINAL_PROMPT",
    "GIT_TEST_",
];

pub struct Git {
    git_folder: PathBuf,
    tree: Option<PathBuf>,
    refusal: OnceCell<Option<String>>,
    blobs: RefCell<Option<Blobs>>,
    /// A call ran out of time, so no more are made.
    is_stuck: Cell<bool>,
}

/// The `git` on PATH, started in `folder`, above which it never looks for a repository.
fn command_in(folder: &Path) -> Command {
    let mut command = Command::new("git");
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        if upper.starts_with("GIT_") && !INHERITED.iter().any(|start| upper.starts_with(start)) {
            command.env_remove(name);
        }
    }
    let real = dunce::canonicalize(folder).unwrap_or(folder.into());
    command.arg("-C").arg(folder).env("GIT_CEILING_DIRECTORIES", real.parent().unwrap_or(&real)).env("LC_ALL", "C");
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0800_0000); // CREATE_NO_WINDOW
    command
}

/// The only way to run git: on this repository, and on no other if it is gone.
pub fn command(git_folder: &Path, tree: Option<&Path>) -> Command {
    let mut command = command_in(tree.unwrap_or(git_folder));
    command.arg("--git-dir").arg(git_folder).args(tree.map(|_| "--work-tree=."));
    command
}

/// In a hook, there must be time left to answer without git.
pub(super) fn patience() -> Duration {
    watchdog::remaining().map_or(PATIENCE, |left| left / 2)
}

fn names(output: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(output).split_terminator('\0').map(String::from).collect()
}

impl Git {
    fn new(git_folder: PathBuf, tree: Option<PathBuf>) -> Self {
        Git { git_folder, tree, refusal: OnceCell::new(), blobs: RefCell::new(None), is_stuck: Cell::new(false) }
    }

    pub fn of(place: &Place) -> Self {
        Git::new(own_git_folder(&place.tree).unwrap_or(place.tree.join(".git")), Some(place.tree.clone()))
    }

    /// For questions that need no working tree.
    pub fn bare(git_folder: &Path) -> Self {
        Git::new(git_folder.into(), None)
    }

    pub fn has_run(&self) -> bool {
        self.refusal.get().is_some()
    }

    pub fn is_stuck(&self) -> bool {
        self.is_stuck.get()
    }

    /// Why git will not read the repository, if it will not. It checks who owns one (`safe.directory`)
    /// only when it finds it by itself, so it is asked that way once.
    pub fn refusal(&self) -> Option<&str> {
        let ask = || {
            let mut git = command_in(self.tree.as_ref()?);
            git.args(["rev-parse", "--git-dir"]).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
            let mut child = match git.spawn() {
                Ok(child) => child,
                Err(error) => return Some(format!("git cannot be run: {error}")),
            };
            if self.output_of(&mut child).is_some() {
                return None;
            }
            let said = child.stderr.filter(|_| !self.is_stuck()).and_then(|pipe| std::io::read_to_string(pipe).ok());
            Some(said.map_or("git does not answer in time".into(), |said| one_line(&said)))
        };
        self.refusal.get_or_init(ask).as_deref()
    }

    /// `None` if it fails or takes too long.
    fn output_of(&self, child: &mut Child) -> Option<Vec<u8>> {
        let (mut stdout, (sender, receiver)) = (child.stdout.take()?.take(MOST_OUTPUT), std::sync::mpsc::channel());
        std::thread::spawn(move || {
            let mut output = Vec::new();
            sender.send(stdout.read_to_end(&mut output).map(|_| output))
        });
        let output = receiver.recv_timeout(patience());
        if output.is_err() {
            self.is_stuck.set(true);
            let _ = child.kill();
        }
        child.wait().ok().filter(|status| status.success()).and(output.ok()?.ok())
    }

    fn start(&self, overrides: &[(String, &str)], arguments: &[&str]) -> Option<Child> {
        if self.is_stuck() || self.refusal().is_some() {
            return None;
        }
        let mut git = command(&self.git_folder, self.tree.as_deref());
        git.args(["--no-pager", "--no-optional-locks", "--literal-pathspecs"]);
        let all = OVERRIDES.into_iter().chain(overrides.iter().map(|(key, value)| (key.as_str(), *value)));
        for (number, (key, value)) in all.enumerate() {
            git.env(format!("GIT_CONFIG_KEY_{number}"), key)
                .env(format!("GIT_CONFIG_VALUE_{number}"), value)
                .env("GIT_CONFIG_COUNT", (number + 1).to_string());
        }
        git.args(arguments).env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()
    }

    fn run_with(&self, overrides: &[(String, &str)], arguments: &[&str]) -> Option<Vec<u8>> {
        let mut child = self.start(overrides, arguments)?;
        drop(child.stdin.take());
        self.output_of(&mut child)
    }

    /// Only for commands that read no file of the working tree. `None` if it fails.
    pub fn run(&self, arguments: &[&str]) -> Option<Vec<u8>> {
        self.run_with(&[], arguments)
    }

    pub fn lines(&self, arguments: &[&str]) -> Option<Vec<String>> {
        Some(String::from_utf8_lossy(&self.run(arguments)?).lines().map(String::from).collect())
    }

    pub fn first_line(&self, arguments: &[&str]) -> Option<String> {
        self.lines(arguments)?.into_iter().next()
    }

    /// Reading a file of the working tree would run its filter, so each that is configured is emptied.
    fn run_unfiltered(&self, arguments: &[&str]) -> Option<Vec<u8>> {
        let keys = String::from_utf8(self.run(&["config", "-z", "--name-only", "--list"])?).ok()?;
        // Before version 2.31, git would ignore the overrides.
        keys.contains("diff.autorefreshindex").then_some(())?;
        let filters = keys.split('\0').filter(|key| key.starts_with("filter."));
        self.run_with(
            &filters.map(|key| (key.into(), if key.ends_with(".required") { "false" } else { "" })).collect::<Vec<_>>(),
            arguments,
        )
    }

    /// The paths that differ from HEAD or are new, and are not ignored.
    pub fn uncommitted(&self) -> Option<Vec<String>> {
        let output = self.run_unfiltered(&[
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules=all",
        ])?;
        Some(names(&output).iter().filter_map(|entry| entry.get(3..)).map(String::from).collect())
    }

    /// `None` if git cannot tell.
    pub fn tracks_any_in(&self, folder: &str) -> Option<bool> {
        self.run(&["ls-files", "-z", "--", folder]).map(|output| !output.is_empty())
    }

    pub fn diff_stat(&self) -> Option<String> {
        let output =
            self.run_unfiltered(&[&["diff", "--stat=100,70,15"][..], &PLAIN_DIFF, &["HEAD", "--"]].concat())?;
        Some(String::from_utf8_lossy(&output).into())
    }

    /// The paths that differ between two commits, or that one commit changed.
    pub fn changed_by(&self, commits: &[&str]) -> Option<Vec<String>> {
        let options = ["diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-only", "--no-renames"];
        self.run(&[&options[..], &PLAIN_DIFF, commits, &["--"]].concat()).map(|output| names(&output))
    }

    /// For each of the latest commits, `@`, its time and its id; then for each file a status and one path, or two for a rename.
    pub fn recent_changes(&self, commits: usize, range: &str) -> Option<Vec<String>> {
        let options = ["log", "-z", "-M", "--name-status", "--format=@%ct %H", &format!("-{commits}")];
        self.run(&[&options[..], &PLAIN_DIFF, &[range, "--"]].concat()).map(|output| names(&output))
    }

    /// For each commit that changed one of the files, newest first: `@` and a line each for its id, time, source,
    /// parents, subject and body. Then for each file its modes, contents and status, and its path.
    pub fn changes_to(&self, revisions: &[&str], paths: &[&str], since: i64) -> Option<Vec<String>> {
        let form = ["log", "-z", "--raw", "--root", "--no-abbrev", "--no-renames", "--format=@%H%n%ct%n%S%n%P%n%s%n%b"];
        let since = format!("--max-age={}", (since / 1000).max(0));
        let walk = ["--full-history", "--diff-merges=first-parent", "--date-order", "--no-follow", &since];
        self.run(&[&form[..], &walk, &PLAIN_DIFF, revisions, &["--"], paths].concat()).map(|output| names(&output))
    }

    /// A file as a commit has it; empty if it has none, and `None` if git cannot tell.
    pub fn file_at(&self, commit: &str, path: &str) -> Option<Vec<u8>> {
        self.object(&format!("{commit}:{path}"))
    }

    /// The same, by any name of git's. One process answers all calls.
    pub fn object(&self, name: &str) -> Option<Vec<u8>> {
        let mut blobs = self.blobs.borrow_mut();
        if blobs.is_none() {
            *blobs = Blobs::served_by(self.start(&[], &["cat-file", "--batch"])?);
        }
        let bytes = blobs.as_mut()?.read(name);
        if bytes.is_none() {
            self.is_stuck.set(true);
            *blobs = None;
        }
        bytes
    }
}
