//! In a text that is secret by its origin, the names are kept and every value is withheld.

use super::origin::{Secrecy, is_in};
use crate::domain::component::Finding;

pub const LABEL: &str = "withheld";

/// Without what grep, `cat -n` or a list puts before it.
fn without_margin(line: &str) -> &str {
    let line = line.trim();
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest =
        numbered.strip_prefix(['→', '\t']).or(numbered.strip_prefix(") ")).filter(|_| numbered.len() < line.len());
    rest.unwrap_or(line).trim().trim_start_matches("- ").trim_start_matches('+').trim_start_matches("export ")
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
        let is_padding = line.ends_with('=') && value.len() <= 1 && name.contains(char::is_lowercase);
        is_name(name) && !is_made_up && !is_one_value && !is_padding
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
    let is_variable = value
        .strip_prefix('$')
        .is_some_and(|name| name.trim_end_matches('"').chars().all(|c| c.is_ascii_uppercase() || c == '_'));
    let is_reference = is_path || is_variable || ["${", "{{", "op://"].iter().any(|it| value.starts_with(it));
    value.len() >= 4
        && value.contains(char::is_alphanumeric)
        && !is_small_number
        && !is_reference
        && !is_in("true false null none", &value.to_lowercase())
}

pub fn values(text: &str, secrecy: Secrecy) -> impl Iterator<Item = Finding> {
    // Another command's lines are mostly prose.
    let is_its = move |line: &&str| {
        secrecy == Secrecy::Wholly
            || line.split(' ').next().is_some_and(|first| first.len() == line.len() || first.contains(['=', '"']))
    };
    let is_only_line = !text.trim().contains('\n');
    let all = text
        .lines()
        .take_while(move |_| secrecy != Secrecy::None)
        .map(without_margin)
        .filter(is_its)
        .flat_map(move |line| values_in(line, is_only_line));
    let bare =
        all.map(|value| value.trim().trim_end_matches(',').trim_matches(['"', '\''])).filter(|it| could_be_secret(it));
    bare.map(move |value| {
        let start = value.as_ptr() as usize - text.as_ptr() as usize;
        Finding { range: start..start + value.len(), label: LABEL.into() }
    })
}
