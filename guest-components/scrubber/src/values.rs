//! Tells a secret from a placeholder, and from code that only names one.

/// Words that stand in for a secret, or give its type.
const STAND_INS: &[&str] = &[
    "any",
    "bool",
    "boolean",
    "bytes",
    "empty",
    "false",
    "hidden",
    "int",
    "invalid",
    "missing",
    "nil",
    "none",
    "null",
    "number",
    "optional",
    "pass",
    "passwd",
    "password",
    "pwd",
    "required",
    "secret",
    "str",
    "string",
    "todo",
    "token",
    "true",
    "undefined",
    "unknown",
    "unset",
    "value",
];

pub fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-. ".contains(&byte));
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || is_name(name) && (name == name.to_ascii_uppercase() || !looks_random(name))
    });
    let is_bracketed = [('<', '>'), ('{', '}'), ('%', '%')]
        .iter()
        .any(|&(open, close)| value.strip_prefix(open).and_then(|rest| rest.strip_suffix(close)).is_some_and(is_name));
    let has_word = |words: &[&str]| lower.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| words.contains(&word));
    let last_part = lower.rsplit(['_', '-']).next().unwrap_or_default();
    is_variable
        || is_bracketed
        || value.starts_with('{') && value.ends_with(")}")
        || ["{{", "#{", "${", "$(", "%s", "%(", "[redacted"].iter().any(|opening| value.starts_with(opening))
        || lower.bytes().all(|byte| b"x*.-_#".contains(&byte))
        || last_part.len() >= 4 && last_part.bytes().all(|byte| b"x*.".contains(&byte))
        || has_word(&["your", "change", "replace", "redacted", "placeholder"])
        || STAND_INS.contains(&lower.as_str())
}

/// Digits among letters, or more changes of case than camel case has.
pub fn looks_random(value: &str) -> bool {
    let bytes = value.as_bytes();
    let flips = |kind: fn(&u8) -> bool| {
        let differs = |pair: &&[u8]| pair.iter().all(u8::is_ascii_alphanumeric) && kind(&pair[0]) != kind(&pair[1]);
        bytes.windows(2).filter(differs).count()
    };
    let longest_run = bytes.split(|byte| !byte.is_ascii_alphanumeric()).map(<[u8]>::len).max().unwrap_or(0);
    let digit_flips = flips(u8::is_ascii_digit);
    digit_flips >= 3
        || digit_flips >= 1 && longest_run >= 12
        || bytes.len() >= 12 && flips(u8::is_ascii_uppercase) * 5 >= bytes.len() * 2
        || longest_run >= 32
}

/// `read_the_config_file`, `path.to.some.module`: parts that are each a word or a short number.
pub fn reads_as_words(value: &str) -> bool {
    let is_word = |part: &str| {
        let letters = part.trim_end_matches(|c: char| c.is_ascii_digit());
        part.len() - letters.len() <= 4
            && letters.len() <= 16
            && letters.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
    };
    let parts = || value.split(['_', '-', '.', '/']);
    parts().count() >= 3
        && parts().filter(|part| is_word(part)).count() * 4 >= parts().count() * 3
        && !parts().any(|part| part.len() >= 12 && looks_random(part))
}

/// Even a few characters of a key have a digit inside, or capitals together among small letters.
pub fn reads_as_name(value: &str) -> bool {
    let has_capitals_together = value.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_uppercase));
    !(looks_random(value) || has_capitals_together && !value.contains('_'))
}
