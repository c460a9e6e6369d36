//! How much a value looks like a secret, whatever stands around it.

use crate::scan::run_end;
use crate::values::is_placeholder;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Shape {
    /// A placeholder, a path, an address, a version or a date.
    Harmless,
    /// `some_name`, `SomeName`, `Uint8Array`.
    Name,
    Word,
    /// Too long for most words, and not ending as they do.
    Compound,
    Phrase,
    Digits,
    /// `three-plain-words`, or four with spaces and no small word between them.
    Hyphened,
    /// Hashes and ids look the same.
    Hex,
    /// `otter42`, `MapleHarbor1522`.
    Numbered,
    Random,
    /// `Maple!River17`.
    Ornate,
}

impl Shape {
    pub fn points(self) -> i32 {
        match self {
            Shape::Harmless => -20,
            Shape::Name => 0,
            Shape::Word | Shape::Phrase => 1,
            Shape::Digits => 2,
            Shape::Compound | Shape::Hyphened => 3,
            Shape::Hex => 4,
            Shape::Numbered => 5,
            Shape::Random => 6,
            Shape::Ornate => 7,
        }
    }

    /// A machine would not make one up.
    pub fn is_plain(self) -> bool {
        self.points() < Shape::Hex.points()
    }
}

/// Widths and versions that end the names of types and algorithms.
const TECHNICAL_NUMBERS: [&str; 14] =
    ["16", "32", "64", "128", "256", "384", "512", "1024", "2048", "4096", "25519", "509", "8601", "1305"];
const SHORT_WORDS: [&str; 10] = ["In", "To", "On", "No", "Is", "Id", "Of", "By", "At", "Or"];
const WORD_ENDINGS: [&str; 34] = [
    "ed", "ing", "ion", "ly", "ble", "ive", "ect", "ent", "ant", "ory", "al", "s", "ity", "ure", "ate", "ize", "id",
    "ic", "nce", "ary", "fen", "ich", "ig", "ung", "a", "o", "ire", "ée", "ise", "ere", "tor", "are", "ier", "ith",
];

fn is_pronounceable(letters: &[u8]) -> bool {
    let is_vowel = |byte: &u8| b"aeiouy".contains(&byte.to_ascii_lowercase());
    let vowels = letters.iter().filter(|byte| is_vowel(byte)).count();
    letters.len() >= 3 && vowels * 7 >= letters.len() && letters.split(is_vowel).all(|run| run.len() <= 4)
}

/// Runs of digits, and words as camel case has them.
fn pieces(value: &str) -> impl Iterator<Item = &[u8]> {
    let (bytes, mut at) = (value.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = run_end(bytes, at, |byte| !byte.is_ascii_alphanumeric());
        let capitals_end = run_end(bytes, start, |byte| byte.is_ascii_uppercase());
        let has_small_next = bytes.get(capitals_end).is_some_and(u8::is_ascii_lowercase);
        at = match bytes.get(start)? {
            b'0'..=b'9' => run_end(bytes, start, |byte| byte.is_ascii_digit()),
            _ if capitals_end > start + 1 => capitals_end - usize::from(has_small_next),
            _ => run_end(bytes, capitals_end, |byte| byte.is_ascii_lowercase()),
        };
        Some(&bytes[start..at])
    })
}

/// Most of it is words, in any case, with perhaps an acronym and a number or two.
fn is_wordy(value: &str) -> bool {
    let has_small_letters = value.contains(char::is_lowercase);
    let (mut in_words, mut letters, mut runs, mut acronym, mut numbers) = (0, 0, 0, 0, 0);
    for piece in pieces(value) {
        let is_capitals = has_small_letters && piece[piece.len() - 1].is_ascii_uppercase();
        match piece[0] {
            b'0'..=b'9' => numbers += 1,
            _ if is_capitals => acronym = 6.min(acronym + piece.len()),
            _ if SHORT_WORDS.iter().any(|word| word.as_bytes() == piece) => in_words += 2,
            _ if piece.len() <= 24 && is_pronounceable(piece) => in_words += piece.len(),
            _ => {}
        }
        if !piece[0].is_ascii_digit() {
            (letters, runs) = (letters + piece.len(), runs + 1);
        }
    }
    let separators = value.matches(['_', '-', '.', '/', '*', '+']).count();
    let are_long = runs * 3 <= letters || separators * 2 >= runs || runs <= 2;
    in_words > 0
        && in_words * 3 >= (letters - acronym.min(in_words)) * 2
        && are_long
        && numbers <= 1 + separators + in_words / 11
}

/// `req_…`, `cus_…`.
fn is_prefixed_id(value: &str) -> bool {
    let is_prefix = |prefix: &str| prefix.len() <= 6 && prefix.bytes().all(|byte| byte.is_ascii_lowercase());
    value.split_once('_').is_some_and(|(prefix, id)| {
        is_prefix(prefix) && id.len() >= 6 && id.contains(char::is_numeric) && !id.contains(['_', '.'])
    })
}

/// `linux-build-3fa2…`, `24d5133..f4be01c`: nothing but words, small numbers and hashes.
fn is_tagged_hash(value: &str) -> bool {
    let is_tame = |part: &str| part.len() <= 3 || part.bytes().all(|byte| byte.is_ascii_hexdigit()) || is_wordy(part);
    value.contains(['-', '.', '/', '+']) && value.split(['-', '.', '/', '_', '+']).all(is_tame)
}

/// Letters of both cases, digits and symbols, in no order.
pub fn is_noise(value: &str) -> bool {
    let class = |byte: &u8| [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit].map(|is| is(byte));
    let runs = || value.as_bytes().chunk_by(|one, next| class(one) == class(next));
    let has_both_cases = value.contains(char::is_uppercase) && value.contains(char::is_lowercase);
    let is_a_pair = value.split_once([':', '=']).is_some_and(|(name, _)| name.len() >= 4 && is_wordy(name));
    has_both_cases
        && !is_a_pair
        && value.len() >= 8
        && runs().count() * 20 >= value.len() * 11
        && !value.contains(['"', '\\', '[', '{', '$'])
        && value.matches('%').count() < 3
        && value.matches([',', '|']).count() < 2
}

/// A random password as a URL has it, and not a path, a sentence or JSON.
fn is_escaped_noise(value: &str) -> bool {
    let is_symbol =
        |code: &str| u8::from_str_radix(code, 16).is_ok_and(|byte| byte < 127 && !b"\n \"/".contains(&byte));
    let mut parts = value.split('%');
    let mut between = Vec::from_iter(parts.next());
    for part in parts {
        match part.split_at_checked(2) {
            Some((code, rest)) if is_symbol(code) => between.push(rest),
            _ => return false,
        }
    }
    let bare = between.join("_");
    let is_word = |piece: &&[u8]| piece.len() >= 4 && piece[1].is_ascii_lowercase() && is_pronounceable(piece);
    let in_words: usize = pieces(&bare).filter(is_word).map(<[u8]>::len).sum();
    let has_both_cases = bare.contains(char::is_uppercase) && bare.contains(char::is_lowercase);
    between.len() > 2
        && bare.len() >= 10
        && has_both_cases
        && !bare.contains(['/', '=', ' '])
        && in_words * 3 < bare.len() * 2
}

fn is_location(value: &str) -> bool {
    let last = value.rsplit('.').next().unwrap_or_default();
    let has_extension =
        last.len() < value.len() && (1..=5).contains(&last.len()) && last.bytes().all(|it| it.is_ascii_lowercase());
    let is_plain = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-@~:\\".contains(&byte));
    let has_wordy_step =
        value.split('/').filter(|step| step.len() >= 3 && is_wordy(step)).count() * 2 > value.matches('/').count();
    let has_random_step = value.split('/').any(|step| step.len() >= 16 && is_noise(step));
    let is_folder = |step: &str| step.len() >= 3 && step.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    // `example.org/tools/lint@v2`, `actions/checkout@3fa2…`
    let is_package = value.split_once('/').is_some_and(|(owner, rest)| {
        owner.split(['.', '-']).all(is_folder) && (owner.contains('.') || rest.contains('@'))
    });
    let is_machine =
        value.split_once('@').is_some_and(|(user, host)| is_folder(user) && host.matches('.').count() == 3);
    value.contains("://")
        || is_machine
        || is_package
        || value.starts_with('/')
            && (value[1..].split('/').take(2).all(is_folder) || !value.contains(char::is_uppercase))
        || ["/tmp/", "/run/", "/var/"].iter().any(|root| value.starts_with(root))
        || value.starts_with("0x") && value.len() == 42
        || value.starts_with("h1:")
        || ["data:", "abcdefgh", "ABCDEFGH", "omitempty"].iter().any(|part| value.contains(part))
        || [
            "./", "../", "~/", "arn:", "env:", "file:", "AAAA", "sha1-", "sha256-", "sha256:", "sha256=", "sha256/",
            "sha384", "sha512", "age1",
        ]
        .iter()
        .any(|start| value.starts_with(start))
        || is_plain && (has_extension || value.contains('/') && (has_wordy_step && !has_random_step || is_wordy(value)))
}

/// A version, a date, an address, an amount or a ticket.
fn is_figure(value: &str) -> bool {
    let bare = value.trim_start_matches(['v', '^', '~', '#', '$']);
    let is_ticket = value.split_once('-').is_some_and(|(project, number)| {
        project.len() <= 8 && project.bytes().all(|it| it.is_ascii_uppercase()) && number.parse::<u32>().is_ok()
    });
    let digits = bare.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let is_numeric = digits.bytes().all(|byte| byte.is_ascii_digit() || b".:-+,T_/%".contains(&byte));
    let is_grouped = digits.len() >= 19 && !digits.contains([':', '.']);
    is_ticket || !digits.is_empty() && is_numeric && bare.len() - digits.len() <= 3 && !is_grouped
}

fn of_words(value: &str) -> Shape {
    let stem = value.trim_end_matches(|c: char| c.is_ascii_digit());
    let (number, is_alphabetic) = (&value[stem.len()..], stem.bytes().all(|byte| byte.is_ascii_alphabetic()));
    let inner_capitals = stem.bytes().skip(1).filter(u8::is_ascii_uppercase).count();
    let hyphened: Vec<&str> = value.split('-').collect();
    let is_technical = |pair: &[&[u8]]| {
        pair[0].len() <= 5
            && (pair[1] != b"16" || pair[0].len() <= 4)
            && TECHNICAL_NUMBERS.iter().any(|it| it.as_bytes() == pair[1])
    };
    let is_own_number = |pair: &[&[u8]]| pair[1][0].is_ascii_digit() && pair[1].len() >= 2 && !is_technical(pair);
    let has_own_number = pieces(value).collect::<Vec<_>>().windows(2).any(is_own_number);
    let is_joined = !value.contains(['-', '_', '.', '+'])
        || value.starts_with(char::is_uppercase) && value.matches(['-', '_', '.']).count() <= 2;
    match () {
        _ if is_alphabetic && number.is_empty() && inner_capitals == 0 => {
            let is_compound = value.len() >= 9 && !WORD_ENDINGS.iter().any(|ending| value.ends_with(ending));
            if is_compound { Shape::Compound } else { Shape::Word }
        }
        _ if value.starts_with("Test") || value.contains('-') && !value.contains(char::is_lowercase) => Shape::Name,
        _ if inner_capitals == 0 && !value.contains('_') && stem.contains(char::is_numeric) && value.len() >= 16 => {
            Shape::Compound
        }
        _ if has_own_number && value.len() >= 6 && is_joined && inner_capitals <= 3 => Shape::Numbered,
        _ if hyphened.len() >= 3 && hyphened.iter().all(|it| it.len() >= 3 && !it.contains(['_', '.'])) => {
            Shape::Hyphened
        }
        _ if is_alphabetic && number.len() == 1
            || has_own_number
            || is_joined && value.len() >= 8 && !number.is_empty() && inner_capitals == 0 =>
        {
            Shape::Compound
        }
        _ => Shape::Name,
    }
}

pub fn of(value: &str) -> Shape {
    let bytes = value.as_bytes();
    let has = |class: fn(&u8) -> bool| bytes.iter().any(class);
    let is_small_word = |word: &str| word.len() >= 5 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    let hex = value.strip_prefix("0x").unwrap_or(value);
    let has_symbol = value
        .trim_end_matches('*')
        .trim_start_matches(['$', '#', '@', '*', '&', '!', '%'])
        .contains(|c| "!#$%^&*@?~".contains(c));
    // As people write one, which code with an operator in it is not.
    let is_one_piece = !value.contains(['/', '{', '[', '%', '+', '('])
        && value.matches(['.', '-']).count() <= 1
        && !value.split_once('*').is_some_and(|(one, other)| one.len() <= 2 || other.len() <= 2);
    let (has_digit, has_both_cases) =
        (has(u8::is_ascii_digit), has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase));
    match () {
        _ if value.len() < 4 || is_placeholder(value) => Shape::Harmless,
        _ if value.contains('%') && is_escaped_noise(value) => Shape::Random,
        _ if value.len() >= 16 && bytes.iter().all(|byte| b"0-".contains(byte)) => Shape::Harmless,
        _ if value.len() < 20
            && ["**", "..", "(%", "(&"].iter().any(|mark| value.contains(mark))
            && !value.contains(' ') =>
        {
            Shape::Name
        }
        _ if value.matches('|').count() >= 2 && is_wordy(value)
            || value.starts_with("0x")
                && hex.len() <= 18
                && hex.bytes().all(|it| it.is_ascii_hexdigit() || b"UL".contains(&it)) =>
        {
            Shape::Harmless
        }
        _ if value.split(' ').count() >= 4 && value.split(' ').all(is_small_word) => Shape::Hyphened,
        _ if value.contains(' ') || !value.is_ascii() => Shape::Phrase,
        _ if bytes.iter().all(u8::is_ascii_digit) => {
            if value.len() >= 20 {
                Shape::Hex
            } else {
                Shape::Digits
            }
        }
        _ if value.starts_with('[') && value.ends_with(']')
            || is_figure(value)
            || is_location(value)
            || !has(u8::is_ascii_alphanumeric) =>
        {
            Shape::Harmless
        }
        _ if has_digit && hex.bytes().all(|byte| byte.is_ascii_hexdigit() || b"-:".contains(&byte)) => {
            if hex.len() >= 16 { Shape::Hex } else { Shape::Compound }
        }
        _ if has_symbol && has_both_cases && value.len() >= 8 && (has_digit && is_one_piece || is_noise(value)) => {
            Shape::Ornate
        }
        _ if has_symbol && has_digit && value.len() >= 6 && is_one_piece && !value.contains('.') => Shape::Numbered,
        // A combination of keys.
        _ if value.matches('+').count() >= 2 && value.len() < 24 && !has_both_cases => Shape::Name,
        _ if is_wordy(value) => of_words(value),
        _ if !has_digit && bytes.iter().filter(|it| it.is_ascii_uppercase()).count() * 4 < value.len() => {
            if value.contains(['.', '_', '/']) { Shape::Name } else { Shape::Compound }
        }
        _ if is_prefixed_id(value) => Shape::Hex,
        _ if is_tagged_hash(value)
            && pieces(value).all(|piece| piece.iter().all(u8::is_ascii_hexdigit))
            && value.len() >= 16
            && !value.contains("..") =>
        {
            Shape::Hex
        }
        _ if is_tagged_hash(value) => Shape::Compound,
        _ if value.matches('%').count() >= 3 || value.contains('#') && value.contains('/') => Shape::Name,
        _ if value.len() >= 12 && !is_short_parts(value) || value.len() >= 8 && has_digit && has_both_cases => {
            Shape::Random
        }
        _ if value.len() >= 6
            && has_digit
            && !value.contains(['_', '.', '-'])
            && bytes.iter().filter(|it| it.is_ascii_alphabetic()).count() >= 3 =>
        {
            Shape::Numbered
        }
        _ if value.len() >= 8 && has_both_cases && bytes.iter().all(u8::is_ascii_alphabetic) => Shape::Compound,
        _ => Shape::Name,
    }
}

/// `db_cfg_tls_v2` is no more random than it is words.
fn is_short_parts(value: &str) -> bool {
    let is_tame =
        |part: &str| part.len() <= 4 && !part.bytes().skip(1).any(|it| it.is_ascii_uppercase()) || is_wordy(part);
    let parts = || value.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
    let are_groups = parts().count() >= 4 && parts().all(|part| Some(part.len()) == parts().next().map(str::len));
    !are_groups && parts().all(|part| is_tame(part) || !part.contains(char::is_lowercase) && part.len() <= 6)
}
