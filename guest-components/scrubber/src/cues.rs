//! What a name says of the value beside it.

use crate::stems;
use crate::vocabulary::{Entry, List};

/// The stronger, the earlier.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Cue {
    /// Chosen by people, so nearly any value may be one.
    Password,
    /// Made by a machine, so it has some length.
    Token,
    /// `key` and the like name many things.
    Key,
    /// What takes a credential: logging in, connecting, encrypting.
    Access,
    /// Its own value is no secret, but the next may be.
    Account,
    /// An option of one letter that programs use for a password.
    Flag,
    /// Its value is no secret.
    Plain,
    /// It stands between a name and its value, as a type does.
    Filler,
    Other,
}

const PASSWORD_ENDINGS: [&str; 9] =
    ["pass", "pwd", "pw", "psk", "mdp", "community", "mnemonic", "authtok", "identified"];

/// Of `snake_case`, `kebab-case`, `dotted.names` and `camelCase`, each in lower case. Numbers are left out.
fn parts<'a>(name: &str, lower: &'a str) -> Vec<&'a str> {
    let (bytes, mut all, mut start) = (name.as_bytes(), Vec::new(), 0);
    for at in 1..=bytes.len() {
        let begins_word =
            || bytes[at - 1].is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        if bytes.get(at).is_none_or(|byte| b"_-.".contains(byte) || byte.is_ascii_uppercase() && begins_word()) {
            all.push(lower[start..at].trim_matches(['_', '-', '.']));
            start = at;
        }
    }
    all.retain(|part| !part.bytes().all(|byte| byte.is_ascii_digit()));
    all
}

fn of_part(part: &str, before: &str) -> Cue {
    let bare = part.trim_end_matches(|c: char| c.is_ascii_digit());
    let (entry, stem) = (Entry::of(bare), stems::strongest(part.as_bytes()));
    let key_of = bare.strip_suffix("key").or(bare.strip_suffix("keys"));
    let is_key_of = |list| key_of.is_some_and(|own| Entry::of(if own.is_empty() { before } else { own }).is_in(list));
    match stem {
        _ if entry.is_in(List::LookAlikes) && before != "api" => Cue::Other,
        _ if entry.is_in(List::Plain) || Entry::of(part).is_in(List::Plain) || is_key_of(List::OfOthers) => Cue::Plain,
        Cue::Password => Cue::Password,
        _ if PASSWORD_ENDINGS.iter().any(|ending| bare.ends_with(ending)) => Cue::Password,
        _ if part == "phrase" && ["seed", "recovery", "pass"].contains(&before) => Cue::Password,
        Cue::Token if Entry::of(before).is_in(List::OfOthers) => Cue::Plain,
        _ if stem == Cue::Token || entry.is_in(List::Tokens) || is_key_of(List::OfTokens) => Cue::Token,
        _ if entry.is_in(List::Keys) => Cue::Key,
        Cue::Other if entry.is_in(List::Accounts) || bare.ends_with("admin") || bare.ends_with("user") => Cue::Account,
        cue => cue,
    }
}

/// Of a name in ASCII, by its last part above all: `PASSWORD_FILE` is no password.
pub fn of_name(name: &str) -> Cue {
    match name {
        "-u" | "-U" | "-D" | "-su" | "-sSu" => return Cue::Account,
        "-p" | "-P" | "-w" | "-W" | "-a" | "-A" | "-X" | "-k" | "-K" | "-N" => return Cue::Flag,
        "OLDPWD" | "proxy_pass" | "ProxyPass" | "fastcgi_pass" | "uwsgi_pass" | "grpc_pass" => {
            return Cue::Plain;
        }
        _ if Entry::of(name.trim_start_matches(['-', '.'])).is_in(List::Fillers) => return Cue::Filler,
        _ => {}
    }
    let lower = name.to_ascii_lowercase();
    let parts = parts(name, &lower);
    let cue_at = |at: usize| of_part(parts[at], at.checked_sub(1).map_or("", |before| parts[before]));
    let is_head = |&at: &usize| !Entry::of(parts[at]).is_in(List::Qualifiers) || cue_at(at) == Cue::Password;
    let Some(head) = (0..parts.len()).rfind(is_head) else { return Cue::Other };
    let earlier = || (0..head).map(cue_at).min().unwrap_or(Cue::Other);
    match cue_at(head) {
        Cue::Token if parts.contains(&"public") => Cue::Plain,
        own @ (Cue::Other | Cue::Access | Cue::Account) => match earlier() {
            Cue::Password | Cue::Token => Cue::Key,
            Cue::Key | Cue::Access if own == Cue::Other => Cue::Access,
            _ => own,
        },
        own => own,
    }
}
