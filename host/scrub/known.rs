//! The secrets that this machine holds, which are masked wherever they appear. They are never written anywhere.

use super::origin;
use crate::domain::component::Finding;
use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const LENGTHS: std::ops::RangeInclusive<usize> = 8..=4096;
const LARGEST_FILE: u64 = 256 << 10;
/// Of a folder, and of the folders below the project that may have a `.env` of their own.
const MOST_ENTRIES: usize = 500;
const MOST_FOLDERS: usize = 40;
const WORKSPACES: [&str; 3] = ["apps", "packages", "services"];

#[derive(Clone, Default)]
pub struct Known(BTreeSet<String>);

/// Too short or too common to be masked wherever it stands.
pub fn is_ordinary(value: &str) -> bool {
    let is_word = |word: &str| word.len() <= 14 && word.chars().skip(1).all(char::is_lowercase);
    let lower = value.to_lowercase();
    !LENGTHS.contains(&value.len())
        || is_word(value)
        || value.len() < 12 && value.chars().all(|c| c.is_ascii_digit() || c == '.')
        || ["./", "../", "~/", "$", "<", "[redacted", "your", "change", "xxx"].iter().any(|it| lower.starts_with(it))
        || value.starts_with('/')
            && Path::new(value).parent().is_some_and(|folder| folder.parent().is_some() && folder.is_dir())
        || value.contains("://")
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let last = name.rsplit('_').next().unwrap_or_default();
    let is_about_one = ["FILE", "PATH", "DIR", "URL", "NAME", "ID", "TYPE", "SOCK", "HELPER", "HEADER"].contains(&last);
    let has_word = ["PASSW", "PASSPHRASE", "SECRET", "TOKEN", "CREDENTIAL"].iter().any(|word| name.contains(word));
    let has_ending = ["KEY", "PASS", "_PWD", "_PW", "_PAT", "AUTH", "SALT", "PSK"].iter().any(|it| name.ends_with(it));
    (has_word || has_ending) && !is_about_one && !name.contains("PUBLI") && !name.ends_with("ASKPASS")
}

/// Whatever its name, a value in a `.env` that a machine made up.
fn is_random(value: &str) -> bool {
    let changes = value.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    value.split(['.', '-', '_', ':', ' ']).any(|part| part.len() >= 12) && changes.count() >= 3 && !value.contains('.')
}

/// `NAME=value`, as the dotenv libraries read it, without expanding anything.
fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.trim_start_matches(['\u{feff}', '#', ' ', '\t']).split_once('=')?;
    let value = value.trim();
    let value = match value.chars().next()? {
        quote @ ('"' | '\'' | '`') => value[1..].split(quote).next()?,
        _ => value.split(" #").next()?.trim_end(),
    };
    Some((name.trim().trim_start_matches("export ").trim_start(), value))
}

fn entries(folder: &Path) -> impl Iterator<Item = std::fs::DirEntry> + use<> {
    folder.read_dir().into_iter().flatten().flatten().take(MOST_ENTRIES)
}

fn env_files(root: &Path) -> Vec<PathBuf> {
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    for entry in entries(root) {
        let name = entry.file_name().to_string_lossy().into_owned();
        match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            true if WORKSPACES.contains(&&*name) => folders.extend(entries(&entry.path()).map(|inner| inner.path())),
            true => folders.extend((!name.starts_with('.')).then(|| entry.path())),
            false => files.extend(origin::is_env_file(&name).then(|| entry.path())),
        }
    }
    folders.sort();
    files.extend(folders.iter().take(MOST_FOLDERS).flat_map(|folder| [".env", ".env.local"].map(|it| folder.join(it))));
    files
}

/// As it is, in a URL, in JSON, and in base64 at each of the three positions that it can have there.
fn spellings(value: &str) -> Vec<String> {
    let in_form: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
    let in_url = in_form.replace('+', "%20").replace('*', "%2A").replace("%7E", "~");
    let in_json = serde_json::Value::from(value).to_string();
    let mut all = vec![value.into(), in_url.replace("%2F", "/"), in_json[1..in_json.len() - 1].into(), in_form];
    // JavaScript leaves these as they are.
    let in_script =
        "!'()*".chars().fold(in_url.clone(), |text, c| text.replace(&format!("%{:X}", c as u8), &c.to_string()));
    let mut pieces = in_url.split('%');
    let opening = pieces.next().unwrap_or_default().to_owned();
    let with_small_codes =
        pieces.fold(opening, |text, piece| format!("{text}%{}{}", piece[..2].to_lowercase(), &piece[2..]));
    all.extend([in_script, with_small_codes, in_url]);
    for shift in 0..3 {
        // The characters at its edges also depend on what stands beside it.
        let encoded = STANDARD_NO_PAD.encode([&[0; 2][..shift], value.as_bytes()].concat());
        let certain = &encoded[(shift * 4).div_ceil(3)..(shift + value.len()) * 4 / 3];
        all.extend([certain.into(), certain.replace('+', "-").replace('/', "_")]);
    }
    all
}

impl Known {
    pub fn of_environment() -> Self {
        let mut known = Known::default();
        for (name, value) in std::env::vars_os() {
            let Some((name, value)) = name.to_str().zip(value.to_str()) else { continue };
            known.add(is_secret_name(name), value.trim());
        }
        known
    }

    fn add(&mut self, is_secret: bool, value: &str) {
        let login = value.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@')?.0.split_once(':'));
        let decoded = login.and_then(|(_, password)| url::form_urlencoded::parse(password.as_bytes()).next());
        let passwords = login.map(|(_, password)| password).into_iter().chain(decoded.as_ref().map(|(it, _)| &**it));
        for secret in passwords.chain(is_secret.then_some(value)).filter(|secret| !is_ordinary(secret)) {
            self.0.extend(spellings(secret));
        }
    }

    /// With the values in the `.env` files of these folders.
    pub fn with_files_in(mut self, folders: &[&Path]) -> Self {
        for file in BTreeSet::from_iter(folders).into_iter().flat_map(|folder| env_files(folder)) {
            // A pipe would never end.
            let is_readable = file.metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST_FILE);
            let bytes = is_readable.then(|| std::fs::read(&file).ok()).flatten().unwrap_or_default();
            for (name, value) in String::from_utf8_lossy(&bytes).lines().filter_map(assignment) {
                self.add(is_secret_name(name) || is_random(value) && !name.ends_with("_ID"), value);
            }
        }
        self
    }

    /// `None` if there is nothing to look for.
    pub fn finder(&self) -> Result<Option<Finder>> {
        Finder::of(self.0.iter().map(|value| (value.as_str(), "known-secret")).collect())
    }
}

/// Finds many values in one pass.
pub struct Finder {
    automaton: AhoCorasick,
    labels: Vec<String>,
}

impl Finder {
    /// Each value has its label.
    pub fn of(values: Vec<(&str, &str)>) -> Result<Option<Self>> {
        if values.is_empty() {
            return Ok(None);
        }
        // The kind that is quickest to build, since a hook uses it once.
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(AhoCorasickKind::NoncontiguousNFA)).match_kind(MatchKind::LeftmostLongest).dense_depth(1);
        let automaton = builder.prefilter(false).build(values.iter().map(|(value, _)| value))?;
        Ok(Some(Finder { automaton, labels: values.iter().map(|&(_, label)| label.into()).collect() }))
    }

    pub fn find(&self, text: &str) -> impl Iterator<Item = Finding> {
        let found = self.automaton.find_iter(text);
        found.map(|found| Finding { range: found.range(), label: self.labels[found.pattern()].clone() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::base::seeded())]
        #[test]
        fn a_value_is_found_in_base64_whatever_stands_around_it(before in ".{0,5}", value in "K7[!-~]{8,30}", after in ".{0,5}") {
            let finder = Known(spellings(&value).into_iter().collect()).finder().unwrap().unwrap();
            let found = finder.find(&STANDARD_NO_PAD.encode(format!("{before}{value}{after}"))).next();
            prop_assert!(found.is_some_and(|found| found.range.len() + 3 > value.len() * 4 / 3));
        }
    }
}
