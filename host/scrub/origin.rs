//! Text that is secret by where it comes from: a command whose purpose is to print a secret, or a file that holds them.

use crate::domain::call::{Action, Call, Outcome};
use crate::shell::{self, Joint, Simple};

const SAMPLES: [&str; 6] = ["example", "sample", "template", "tpl", "dist", "schema"];
/// As a word of a command, or of a file's name.
const SECRETS: &str = "secret secrets password passwords passwd passphrase pass pw pwd token tokens credential credentials creds \
    key keys apikey psk keychain keyring vault decrypt decryption secretsmanager keyvault genkey genpsk reveal requirepass";
const SECRET_FILES: &str = ".netrc _netrc .pgpass pgpass.conf .htpasswd .pypirc .my.cnf .s3cfg userlist.txt auth.txt shadow .erlang.cookie passwd-s3fs terraform.tfstate .dockercfg";
/// The extensions of files that may hold nothing but settings.
const DATA: &str =
    "txt json yaml yml toml ini conf cfg properties xml csv tfvars key secret secrets token pass password pw gpg local";
const READERS: &str =
    "cat bat head tail less more type grep rg sed awk cut jq yq base64 strings sort tac get-content gc";
/// Their arguments are about code, or are no names of things to print.
const OTHERS: &str = "git go cargo pytest ls find fd tree wc stat file chmod rm mv cp mkdir touch cd test make mise just daybook \
    npm pnpm yarn bun node python python3 curl wget man which ssh-keygen ssh-add sha256sum diff gofmt golangci-lint";
/// Whatever else they are given, these print a secret.
const PRINTERS: [&str; 17] = [
    "op read",
    "op item get",
    "bw get",
    "lpass show",
    "gopass show",
    "sops -d",
    "gpg -d",
    "age -d",
    "vault read",
    "pwgen",
    "terraform output -raw",
    "terraform output -json",
    "tofu output -raw",
    "tofu output -json",
    "openssl rand",
    "heroku config",
    "heroku config:get",
];
const SHOWING: &str = "get show read access view print reveal decrypt decryption lookup find export download raw gen generate genkey genpsk";
const NOT_SHOWING: &str =
    "ls describe status help delete remove rm set put test install versions-list fingerprint public pub";

pub fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == word)
}

/// In lower case, with camel case taken apart.
fn words_of(text: &str) -> Vec<String> {
    let is_one_word = |one: &u8, next: &u8| !(one.is_ascii_lowercase() && next.is_ascii_uppercase());
    let parts = text.split(|c: char| !c.is_ascii_alphabetic()).flat_map(|part| part.as_bytes().chunk_by(is_one_word));
    parts.map(|word| String::from_utf8_lossy(word).to_lowercase()).collect()
}

pub fn is_env_file(name: &str) -> bool {
    let name = name.to_lowercase();
    let is_one = name.starts_with(".env.") || name.ends_with(".env") || [".envrc", ".dev.vars"].contains(&&*name);
    is_one && !name.split('.').any(|part| SAMPLES.contains(&part))
}

fn holds_secrets(path: &str) -> bool {
    let mut steps = path.rsplit(['/', '\\', ':']);
    let (name, folder) = (steps.next().unwrap_or_default(), steps.next().unwrap_or_default());
    let (stem, extension) = name.trim_start_matches('.').rsplit_once('.').unwrap_or((name, ""));
    let (words, extension) = (words_of(stem), extension.to_lowercase());
    let is_text = ["", "txt"].contains(&&*extension);
    // `tokens.json` and `keys.yaml` are mostly about something else.
    let is_telling = |word: &String| is_in(SECRETS, word) && (is_text || !is_in("key keys tokens pass vault", word));
    let is_named =
        words.last().is_some_and(is_telling) || is_text && name.starts_with('.') && words.iter().any(is_telling);
    let is_data = is_text || is_in(DATA, &extension);
    let is_system = path.starts_with("/etc/pam.d/")
        || path == "/etc/passwd"
        || words.iter().any(|it| is_in("authorized public pub", it));
    let is_secret = is_data && (is_named || ["secrets", ".secrets"].contains(&folder))
        || is_in("key secret secrets token ppk", &extension);
    is_env_file(name) && name != ".envrc"
        || words.ends_with(&["codes".into()]) && words.iter().any(|it| is_in("recovery backup", it))
        || is_in(SECRET_FILES, name)
        || is_secret && !is_system && !SAMPLES.iter().any(|it| name.contains(it))
}

fn prints_secret(command: &Simple) -> bool {
    let (program, arguments) = (command.program().to_lowercase(), command.arguments());
    let is_file = |word: &String| !word.starts_with('-') && holds_secrets(word);
    let names_secret = |word: &String| words_of(word).last().is_some_and(|last| is_in(SECRETS, last));
    if is_in("jq yq", &program)
        && arguments
            .iter()
            .any(|word| word.starts_with('.') && !word.contains(' ') && names_secret(word) && !word.ends_with('s'))
    {
        return true;
    }
    if is_in(READERS, &program) {
        // The first argument of these is a pattern.
        let operands = arguments.iter().filter(|word| !word.starts_with('-'));
        return operands.skip(usize::from(is_in("grep rg sed awk jq yq", &program))).any(is_file);
    }
    if is_in("echo printf printenv write-output", &program) {
        return arguments.iter().any(|word| (program == "printenv" || word.starts_with('$')) && names_secret(word));
    }
    let words: Vec<String> =
        arguments.iter().filter(|word| !word.contains(' ')).flat_map(|word| words_of(word)).collect();
    let has = |list| words.iter().any(|word| is_in(list, word));
    let runs_reader =
        arguments.iter().position(|word| word == "cat").is_some_and(|at| arguments[at..].iter().any(is_file));
    let is_listing =
        has("list") && !has("keys") || is_in("kubectl oc", &program) && !has("yaml json jsonpath template");
    let is_bare_topic = arguments.iter().filter(|word| !word.starts_with('-')).eq(["secrets"].iter());
    let is_shown = has(SHOWING)
        || is_bare_topic
        // A key management service never gives its keys out.
        || has("keys") && has("list") && !has("kms")
        || arguments.last().is_some_and(|word| is_in("token secret", word) || word.ends_with(":token"));
    let is_about_one = has(SECRETS) || is_in("pass vault secret-tool keyring", &program);
    command.is_any(&PRINTERS)
        || command.is_any(&["git credential"])
        || command.is_any(&["git show", "git diff", "git blame"]) && arguments.iter().any(is_file)
        || runs_reader
        || is_about_one && is_shown && !is_listing && !has(NOT_SHOWING) && !is_in(OTHERS, &program)
}

/// A secret that goes into a file, a variable or a program that consumes it is not in the output.
fn secrecy_of(line: &str) -> Secrecy {
    let commands = shell::read(line);
    let is_shown = |(at, command): (usize, &Simple)| {
        let is_captured = line.contains(&format!("$({}", command.typed)) && !line.contains("echo ");
        let next = commands.get(at + 1).filter(|_| command.after == Joint::Pipe);
        let is_consumed = next.is_some_and(|next| !is_in(READERS, next.program()) && !is_in("tr tee", next.program()));
        command.writes.is_empty() && !is_captured && !is_consumed && prints_secret(command)
    };
    let starts_pipeline = |command: &&Simple| command.before != Joint::Pipe && !is_in("cd export", command.program());
    let shown = commands.iter().enumerate().filter(|&entry| is_shown(entry)).count();
    match shown {
        0 => Secrecy::None,
        _ if commands.iter().filter(starts_pipeline).count() > shown => Secrecy::Partly,
        _ => Secrecy::Wholly,
    }
}

/// Most commands have none of these, and are spared the parsing.
fn may_print_secret(line: &str) -> bool {
    let lower = line.to_ascii_lowercase();
    let marks =
        ["secret", "pass", "pw", "token", "cred", "key", "psk", "vault", "crypt", "env", "netrc", ".vars", "shadow"];
    let is_marked = marks.iter().any(|mark| lower.contains(mark));
    is_marked || PRINTERS.iter().copied().chain(SECRET_FILES.split(' ')).any(|it| lower.contains(it))
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Secrecy {
    #[default]
    None,
    /// Other commands wrote to the same output.
    Partly,
    Wholly,
}

/// Which parts of a call are secret by their origin.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    pub output: Secrecy,
    /// Both sides of an edit.
    pub edit: Secrecy,
}

impl Origin {
    pub fn of(call: &Call) -> Self {
        let of_file = if holds_secrets(call.path) { Secrecy::Wholly } else { Secrecy::None };
        let output = match call.action {
            Action::Edited { .. } => return Origin { output: Secrecy::None, edit: of_file },
            Action::Ran { command } if may_print_secret(command) => secrecy_of(command),
            _ => of_file,
        };
        // What a call that failed says is why it failed, though an earlier command in it may have worked.
        let has_failed = matches!(call.outcome, Outcome::Error | Outcome::Refused) && output == Secrecy::Wholly;
        Origin { output: if has_failed { Secrecy::None } else { output }, edit: Secrecy::None }
    }
}
