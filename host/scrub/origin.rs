//! Text that is secret by where it comes from: a command whose purpose is to print a secret, or a file that holds them.
//! Its names are kept, and every value is withheld.

use crate::domain::call::{Action, Call, Outcome};
use crate::domain::component::Finding;
use crate::shell::{self, Simple};

pub const LABEL: &str = "withheld";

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

fn is_in(list: &str, word: &str) -> bool {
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
    let mut steps = path.rsplit(['/', '\\']);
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
    is_env_file(name)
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
    let is_shown = has(SHOWING) || has("keys") && has("list") || arguments.last().is_some_and(|word| word == "token");
    let is_about_one = has(SECRETS) || is_in("pass vault secret-tool keyring", &program);
    command.is_any(&PRINTERS)
        || command.is_any(&["git credential"])
        || runs_reader
        || is_about_one && is_shown && !is_listing && !has(NOT_SHOWING) && !is_in(OTHERS, &program)
}

/// Most commands have none of these, and are spared the parsing.
fn may_print_secret(line: &str) -> bool {
    let lower = line.to_ascii_lowercase();
    let marks =
        ["secret", "pass", "pw", "token", "cred", "key", "psk", "vault", "crypt", "env", "netrc", ".vars", "shadow"];
    let is_marked = marks.iter().any(|mark| lower.contains(mark));
    is_marked || PRINTERS.iter().copied().chain(SECRET_FILES.split(' ')).any(|it| lower.contains(it))
}

/// Which parts of a call are secret by their origin.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    pub output: bool,
    /// Both sides of an edit.
    pub edit: bool,
}

impl Origin {
    pub fn of(call: &Call) -> Self {
        // What a command that failed says is why it failed.
        let has_worked = !matches!(call.outcome, Outcome::Error | Outcome::Refused);
        let is_shown = |command: &Simple| command.writes.is_empty() && prints_secret(command);
        match call.action {
            Action::Ran { command } => Origin {
                output: has_worked && may_print_secret(command) && shell::read(command).iter().any(is_shown),
                edit: false,
            },
            Action::Edited { .. } => Origin { output: false, edit: holds_secrets(call.path) },
            _ => Origin { output: has_worked && holds_secrets(call.path), edit: false },
        }
    }
}

/// Without what grep, `cat -n` or a list puts before it.
fn without_margin(line: &str) -> &str {
    let line = line.trim();
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest =
        numbered.strip_prefix(['→', '\t']).or(numbered.strip_prefix(") ")).filter(|_| numbered.len() < line.len());
    rest.unwrap_or(line).trim().trim_start_matches("- ").trim_start_matches("export ")
}

fn values_in(line: &str, is_only_line: bool) -> Vec<&str> {
    let is_name = |name: &str| name.len() <= 60 && name.chars().all(|c| c.is_alphanumeric() || "_-./\"' #".contains(c));
    // A name has no digits among its letters, and base64 ends in `=`.
    let named = line.split_once(['=', ':']).filter(|(name, value)| {
        let is_made_up = name.contains(char::is_numeric)
            && name.contains(char::is_lowercase)
            && !value.starts_with(' ')
            && !value.is_empty();
        let is_one_value = is_only_line
            && !line.contains(' ')
            && name.contains(char::is_lowercase)
            && name.contains(char::is_uppercase);
        is_name(name)
            && !is_made_up
            && !is_one_value
            && !(line.ends_with('=') && value.len() <= 1 && name.contains(char::is_lowercase))
    });
    let words: Vec<&str> = line.split_whitespace().collect();
    let is_plain = |word: &&str| word.chars().skip(1).all(|c| c.is_lowercase() || ".,:".contains(c));
    match named {
        // A pipe may have hidden the exit status.
        _ if words.len() > 2
            && words.iter().any(|word| is_in("no not No denied error: Error: failed", word))
            && !line.contains('=') =>
        {
            Vec::new()
        }
        _ if line.starts_with("[… ")
            || line.starts_with('[') && line.ends_with(']') && !line.contains('"') && !is_only_line =>
        {
            Vec::new()
        }
        _ if line.starts_with(['{', '[']) && line.contains("\":") => strings_in(line),
        Some((_, value)) => vec![value],
        None if line.starts_with("# ") => Vec::new(),
        None if line.contains("password ") => words.into_iter().skip(1).step_by(2).collect(),
        None if words.len() == 1 || is_only_line => vec![line],
        None if words.len() == 2 || line.contains("  ") || line.contains('\t') => words[1..].to_vec(),
        None => words.into_iter().filter(|word| !is_plain(word)).collect(),
    }
}

/// The strings of a line of JSON that are not keys.
fn strings_in(line: &str) -> Vec<&str> {
    let pieces: Vec<&str> = line.split('"').collect();
    let pairs =
        pieces[1..].chunks(2).filter(|pair| pair.get(1).is_none_or(|after| !after.trim_start().starts_with(':')));
    pairs.map(|pair| pair[0]).collect()
}

/// A switch, a small number or a reference is nobody's secret, and says what the file is about.
fn could_be_secret(value: &str) -> bool {
    let amount = value.trim_end_matches(['m', 's', 'h', 'd']);
    let is_small_number = amount.len() <= 5 && amount.chars().all(|c| c.is_ascii_digit() || c == '.');
    let is_path = ["/", "./", "~/"].iter().any(|it| value.starts_with(it)) && !value.contains(char::is_uppercase);
    let is_reference = is_path || ["${", "{{", "op://"].iter().any(|it| value.starts_with(it));
    value.len() >= 4
        && value.contains(char::is_alphanumeric)
        && !is_small_number
        && !is_reference
        && !is_in("true false null none", &value.to_lowercase())
}

pub fn values(text: &str) -> impl Iterator<Item = Finding> {
    let is_only_line = !text.trim().contains('\n');
    let all = text.lines().flat_map(move |line| values_in(without_margin(line), is_only_line));
    let bare =
        all.map(|value| value.trim().trim_end_matches(',').trim_matches(['"', '\''])).filter(|it| could_be_secret(it));
    bare.map(move |value| {
        let start = value.as_ptr() as usize - text.as_ptr() as usize;
        Finding { range: start..start + value.len(), label: LABEL.into() }
    })
}
