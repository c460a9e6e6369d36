//! The shape of one command: what it is known by, which job it does, and whether it is safe to offer.

use daybook_shell::Simple;

/// Each job, and the tools and tasks that do it.
const JOBS: [(&str, &str); 5] = [
    ("format", "fmt format gofmt goimports prettier black rustfmt isort"),
    ("test", "test tests pytest unittest jest vitest mocha rspec nextest phpunit tox nox ctest e2e spec playwright"),
    (
        "lint",
        "lint eslint clippy mypy pyright tsc vet check typecheck ruff flake8 pylint rubocop shellcheck biome credo",
    ),
    ("build", "build compile"),
    ("start", "dev start serve runserver"),
];
/// Programs whose arguments name a task, or another program.
const RUNNERS: &str = "npm pnpm yarn bun deno npx bunx mise make just task go cargo mix mvn mvnw gradle gradlew dotnet \
    swift zig rake rails composer sbt nx turbo flutter dart bazel stack cabal lein uv uvx poetry pipenv pdm hatch pixi \
    bundle python python3 node bash sh docker docker-compose nix helm terraform";
/// A runner that is told this fetches or explains what follows.
const NOT_RUNNING: &str =
    "install add remove uninstall update get list ls show info help --help -h --version -c -e logs ps";
const SUBCOMMANDS: &str = "check format run lint ci test";
/// What deploys, deletes, pushes or spends, or gets round a safeguard.
const RISKY: &str = "deploy publish release push upload delete destroy drop purge prune wipe reset clean rm rmdir prod \
    production live staging migrate apply force sudo curl wget ssh scp aws gcloud az kubectl paid billing charge redacted \
    verify insecure";

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn parts(word: &str) -> impl Iterator<Item = String> {
    word.split(|c: char| !c.is_ascii_alphanumeric()).map(str::to_lowercase)
}

/// By its first part that names one, as in `lint:tests` or `scripts/run-tests.sh`.
fn job_named(word: &str) -> Option<&'static str> {
    let name = word.rsplit('/').next().filter(|name| !name.starts_with('-'))?;
    parts(name).find_map(|part| JOBS.iter().find(|(_, names)| is_in(names, &part)).map(|&(job, _)| job))
}

fn is_plain(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.bytes().all(|it| it.is_ascii_lowercase() || b"-:".contains(&it))
}

fn is_script(word: &str) -> bool {
    word.contains('/') && !word.starts_with(['/', '~', '$']) && !word.contains("..") || word.ends_with(".sh")
}

pub fn quoted(word: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || "-_./:=,@+$*".contains(c);
    if !word.is_empty() && word.chars().all(is_safe) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

#[derive(Clone, PartialEq)]
pub struct Form {
    /// Within the project; empty at its root.
    pub folder: String,
    pub variables: Vec<(String, String)>,
    /// The program with its task or subcommand, such as `uv run pytest`.
    pub head: Vec<String>,
    pub arguments: Vec<String>,
    pub job: Option<&'static str>,
}

/// The job, and how many words it takes to name it.
fn job_of(program: &str, words: &[String]) -> Option<(&'static str, usize)> {
    let is_runner = is_in(RUNNERS, program) || is_script(&words[0]);
    let names_job = |(position, word): (usize, &String)| {
        let is_task = position == 0 || !word.contains(['.', '/']) || word.ends_with(".sh");
        Some((job_named(word).filter(|_| is_task)?, position))
    };
    let leading = words.iter().take(if is_runner { 6 } else { 1 }).take_while(|word| !is_in(NOT_RUNNING, word));
    let Some((job, position)) = leading.enumerate().find_map(names_job).filter(|_| words[0] != "test") else {
        return (words == ["make"]).then_some(("build", 1));
    };
    let is_tool = !is_in("test tests lint build check fmt format", &words[position]);
    Some(match words.get(position + 1).filter(|next| is_tool && is_in(SUBCOMMANDS, next)) {
        Some(next) => (if next == "format" { "format" } else { job }, position + 2),
        None => (job, position + 1),
    })
}

impl Form {
    pub fn of(command: &Simple, folder: String) -> Option<Self> {
        let words = command.unwrapped();
        let job = job_of(command.program(), Some(words).filter(|words| !words.is_empty())?);
        let subcommands =
            words[1..].iter().take(if words[0] == "git" { 1 } else { 2 }).take_while(|word| is_plain(word));
        let (head, arguments) = words.split_at(job.map_or(1 + subcommands.count(), |(_, length)| length));
        let through_env = command.words[..command.words.len() - words.len()].iter().filter_map(|it| it.split_once('='));
        let mut variables = command.variables.clone();
        variables.extend(through_env.map(|(name, value)| (name.into(), value.into())));
        let asks_only = arguments.iter().any(|word| is_in("--help -h --version", word));
        let job = job.map(|(job, _)| job).filter(|_| !asks_only);
        (command.words[0] != "sudo").then(|| Form {
            folder,
            variables,
            head: head.into(),
            arguments: arguments.into(),
            job,
        })
    }

    pub fn name(&self) -> String {
        self.head.join(" ")
    }

    pub fn flags(&self) -> impl Iterator<Item = &String> {
        self.arguments.iter().filter(|word| word.starts_with('-') && word.len() > 1 && *word != "--")
    }

    /// As it would be typed, with these arguments.
    pub fn typed<'a>(&'a self, arguments: impl IntoIterator<Item = &'a String>) -> String {
        let folder = (!self.folder.is_empty()).then(|| format!("cd {} &&", quoted(&self.folder)));
        let variables = self.variables.iter().map(|(name, value)| format!("{name}={}", quoted(value)));
        let words = self.head.iter().chain(arguments).map(|word| quoted(word));
        folder.into_iter().chain(variables).chain(words).collect::<Vec<_>>().join(" ")
    }

    pub fn bare(&self) -> String {
        self.typed([])
    }

    pub fn is_safe(&self) -> bool {
        // A build in release mode releases nothing.
        let flags = self.flags().filter(|flag| *flag != "--release");
        let words = self.head.iter().chain(flags).chain(self.variables.iter().map(|(_, value)| value));
        let has_mask = self.arguments.iter().any(|word| word.contains("[redacted"));
        !has_mask && !words.flat_map(|word| parts(word)).any(|part| is_in(RISKY, &part))
    }

    /// The file that defines it, and after a tab its name there.
    pub fn script(&self) -> String {
        let (first, task) = (self.head[0].as_str(), &self.head[self.head.len() - 1]);
        let is_own_task = self.head.len() == 2 || self.head.len() == 3 && self.head[1] == "run";
        let defined = match first {
            "npm" => is_own_task.then(|| format!("package.json\t\"{task}\"")),
            "pnpm" | "yarn" | "bun" if task.contains(':') || self.head.len() == 3 && is_own_task => {
                Some(format!("package.json\t\"{task}\""))
            }
            "make" if self.head.len() == 2 => Some(format!("Makefile\t{task}")),
            "just" if self.head.len() == 2 => Some(format!("justfile\t{task}")),
            _ => self.head.iter().find(|word| is_script(word)).cloned(),
        };
        let folder = if self.folder.is_empty() { "." } else { &self.folder };
        defined.map(|defined| format!("{folder}/{defined}")).unwrap_or_default()
    }
}
