//! What a command line tells about the work: commits, edits, checks.

use daybook_language::Cues;
use daybook_shell::{Joint, Simple};

const CHANGING: [&str; 29] = [
    "git mv",
    "git rm",
    "git merge",
    "git revert",
    "git apply",
    "git cherry-pick",
    "git submodule add",
    "git config --add",
    "perl -pi",
    "perl -i",
    "mv",
    "cp",
    "ln",
    "rm",
    "patch",
    "tee",
    "gofmt -w",
    "npm install",
    "npm uninstall",
    "pnpm add",
    "yarn add",
    "cargo add",
    "cargo remove",
    "uv add",
    "poetry add",
    "go get",
    "gh repo create",
    "gh issue create",
    "gh release create",
];
const CHECKING: Cues = Cues(
    "test|tests|pytest|unittest|jest|vitest|rspec|nextest|lint|eslint|clippy|credo|mypy|pyright|tsc|vet|build|compile|check|make",
);
const LOOKING: [&str; 20] = [
    "ls",
    "cat",
    "head",
    "tail",
    "grep",
    "rg",
    "find",
    "pwd",
    "cd",
    "echo",
    "wc",
    "which",
    "tree",
    "sed -n",
    "git status",
    "git log",
    "git diff",
    "git show",
    "git branch",
    "git remote",
];
const SHIPPING: [&str; 6] = ["git commit", "git push", "git rebase", "gh pr create", "gh pr merge", "glab mr create"];

#[derive(Default)]
pub struct Script {
    commands: Vec<Simple>,
    /// A test, build or lint run.
    pub is_check: bool,
}

pub fn looks(command: &Simple) -> bool {
    command.is_any(&LOOKING) || command.program() == "sleep"
}

fn is_scratch(path: &str) -> bool {
    ["/tmp", "/dev/", "/private/", "/var/", "$"].iter().any(|start| path.starts_with(start))
}

fn edits_in_place(command: &Simple) -> bool {
    command.words.windows(2).any(|pair| pair[0] == "sed" && pair[1].starts_with("-i"))
}

/// The first line of the value of one of these options.
fn value_of<'a>(command: &'a Simple, options: &[&str]) -> Option<&'a str> {
    let arguments = command.arguments();
    let separate = arguments.windows(2).find(|pair| options.contains(&pair[0].as_str())).map(|pair| pair[1].as_str());
    let joined = || arguments.iter().filter_map(|word| word.split_once('=')).find(|(name, _)| options.contains(name));
    let value = separate.or_else(|| Some(joined()?.1))?;
    let text = if value == "-" { command.input.as_deref()? } else { value };
    text.lines().map(str::trim).find(|line| !line.is_empty()).filter(|line| !line.starts_with('$'))
}

impl Script {
    pub fn of(line: &str) -> Self {
        let commands = if line.is_empty() { Vec::new() } else { daybook_shell::read(line) };
        let checks = |it: &Simple| !looks(it) && !it.is_any(&["git", "gh"]) && CHECKING.occur_in(&it.typed);
        Script { is_check: commands.iter().any(checks), commands }
    }

    pub fn commands(&self) -> &[Simple] {
        &self.commands
    }

    pub fn find(&self, beginnings: &[&str]) -> Option<&Simple> {
        self.commands.iter().find(|command| command.is_any(beginnings))
    }

    /// A pipe or `||` may hide its exit status.
    pub fn hides_status(&self) -> bool {
        self.commands.iter().any(|command| matches!(command.after, Joint::Pipe | Joint::Or))
    }

    pub fn changes_something(&self) -> bool {
        self.commands.iter().any(|command| {
            let edits = command.is_any(&CHANGING) || edits_in_place(command);
            edits && !command.words.iter().any(|word| is_scratch(word))
                || command.writes.iter().any(|it| !is_scratch(it))
        })
    }

    /// Relative paths that it plainly writes to.
    pub fn changed_files(&self) -> Vec<&str> {
        let is_plain_file = |path: &&str| {
            let is_plain = path.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c));
            let has_extension = path.rsplit('/').next().is_some_and(|name| name.len() > 2 && name.contains('.'));
            is_plain && has_extension && !path.starts_with(['-', '/']) && !path.contains("..")
        };
        let targets = self.commands.iter().filter_map(|command| {
            let names_it_last = command.is_any(&["perl -pi", "git mv", "mv", "git rm"]) || edits_in_place(command);
            command.writes.last().or(command.words.last().filter(|_| names_it_last))
        });
        targets.map(String::as_str).filter(is_plain_file).collect()
    }

    /// It puts a file back as git has it.
    pub fn restores(&self, path: &str) -> bool {
        self.commands.iter().any(|command| {
            let names_it = command.words.iter().any(|word| word == "." || path.ends_with(word) || word.ends_with(path));
            command.is_any(&["git checkout", "git restore"]) && names_it && !command.has("--staged")
                || command.is_any(&["git reset --hard"])
                || command.words == ["git", "stash"]
        })
    }

    pub fn only_looks(&self) -> bool {
        self.commands.iter().all(looks) && !self.changes_something()
    }

    /// The subject of the commit that it made, given that it succeeded. One that is amended is not new.
    pub fn commit_subject<'a>(&'a self, output: &'a str) -> Option<&'a str> {
        let commit = self.find(&["git commit"]).filter(|commit| !commit.has("--amend"))?;
        let reported = output.lines().find_map(|line| {
            let (head, subject) = line.strip_prefix('[')?.split_once("] ")?;
            let (_, hash) = head.rsplit_once(' ')?;
            (hash.len() >= 7 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(subject)
        });
        // With its exit status masked, only git's own report shows that the commit was made.
        let is_masked = self.commands.iter().any(|it| it.after == Joint::Or || it.typed.contains("$?"));
        let may_have_failed = is_masked || commit.has("--dry-run") || output.contains("nothing to commit");
        reported.or_else(|| value_of(commit, &["-m", "-am", "-qm", "--message", "-F"]).filter(|_| !may_have_failed))
    }

    pub fn pull_request_title(&self) -> Option<&str> {
        value_of(self.find(&["gh pr create", "glab mr create"])?, &["--title", "-t"])
    }

    pub fn issue_title(&self) -> Option<&str> {
        value_of(self.find(&["gh issue create", "glab issue create"])?, &["--title", "-t"])
    }

    pub fn moves_refs(&self) -> bool {
        self.find(&[
            "git checkout",
            "git switch",
            "git pull",
            "git fetch",
            "git stash",
            "git add",
            "git worktree",
            "gh pr checkout",
        ])
        .is_some()
    }

    pub fn ships(&self) -> bool {
        self.find(&SHIPPING).is_some()
    }

    /// What each of its commands is known by: `gh api`, or the task that a runner was given.
    pub fn names(&self) -> impl Iterator<Item = Option<String>> {
        self.commands.iter().map(name_of)
    }
}

fn name_of(command: &Simple) -> Option<String> {
    let is_name = |word: &&str| {
        word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_:".contains(&byte))
    };
    match command.words.iter().map(String::as_str).take_while(is_name).collect::<Vec<_>>()[..] {
        [] | [_, "run"] => None,
        [_, "run", task, ..] if task.contains(':') => Some(task.into()),
        ref words @ [_, "run", _, ..] => Some(words[..3].join(" ")),
        ref words => Some(words[..words.len().min(2)].join(" ")),
    }
}
