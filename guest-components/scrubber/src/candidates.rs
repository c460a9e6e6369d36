//! Where a value may begin and end, and what stands right beside it.

use crate::scan::{blank, dotted, near_run_end, run_end, url_safe};
use crate::shape::{self, Shape};
use std::ops::Range;

const SEPARATORS: &[u8] = b"=:,;|()[]{}<>";

/// Anything longer that holds separators is several things.
const LONGEST_PASSWORD: usize = 128;

pub struct Candidate<'a> {
    whole: &'a str,
    pub range: Range<usize>,
    pub is_quoted: bool,
    pub shape: Shape,
}

fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

pub fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_graphic() && !is_quote(byte) && byte != b'\\' && byte != b'<'
}

/// A value begins after a gap, a separator or a quote, after an escaped line break, and right after `-p`.
pub fn may_begin(bytes: &[u8], at: usize) -> bool {
    match bytes[..at] {
        // One letter may stand before an opening quote, as in `b"…"`.
        [.., before, last, quote] if is_quote(quote) => {
            !(before.is_ascii_alphanumeric() && last.is_ascii_alphanumeric())
        }
        [.., quote] if is_quote(quote) => true,
        [.., b'\\', b'n'] | [.., b' ' | b'"' | b'\'', b'-', b'p' | b'P'] | [] => is_in_word(bytes[at]),
        [.., last] if last.is_ascii_alphanumeric() => false,
        [.., b'e', b'6', b'4', b','] => false,
        [.., b' '] if bytes[at..].starts_with(b"-p") => false,
        _ if !is_in_word(bytes[at]) || SEPARATORS.contains(&bytes[at]) || bytes[at..].starts_with(b"//") => false,
        [.., before, b'%'] => before.is_ascii_alphanumeric() && !bytes[at].is_ascii_digit(),
        [.., before, b'/'] => {
            before.is_ascii_alphanumeric() && {
                let rest = &bytes[at..near_run_end(bytes, at, is_in_word)];
                rest.contains(&b'@')
                    || rest.len() >= 24
                        && rest.iter().all(|&it| url_safe(it))
                        && (rest.len() >= 48 || rest.iter().any(u8::is_ascii_uppercase))
                        && !bytes[at.saturating_sub(8)..at].iter().any(u8::is_ascii_uppercase)
            }
        }
        [.., last] => !last.is_ascii_graphic() || SEPARATORS.contains(&last),
    }
}

fn quoted(text: &str, start: usize) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    let quote = *bytes[..start].last().filter(|&&byte| is_quote(byte))?;
    let is_escaped = bytes[..start - 1].ends_with(b"\\");
    let mut end = near_run_end(bytes, start, |byte| byte != quote && byte != b'\n');
    if !is_escaped && bytes.get(end) == Some(&quote) && bytes[end - 1] == b'\\' {
        end = near_run_end(bytes, end + 1, |byte| byte != quote && byte != b'\n');
    }
    let inside = text.get(start..end).filter(|_| bytes.get(end) == Some(&quote))?;
    let inside = inside.trim_end_matches("\\r").trim_end_matches("\\n").trim_end_matches('\\');
    let lies_between_strings =
        inside.starts_with([' ', ',', ')', ':']) && (inside.contains([' ', '\\']) || inside.len() < 6);
    (!lies_between_strings).then_some(start..start + inside.len())
}

/// `&`, `;` and `,` are part of a password unless another `name=` follows them.
fn whole_word(text: &str, start: usize) -> Range<usize> {
    let bytes = text.as_bytes();
    let word = &bytes[start..near_run_end(bytes, start, is_in_word)];
    let opens_pair = |&at: &usize| {
        let name_end = || run_end(word, at + 1, url_safe);
        b"&;,".contains(&word[at]) && name_end() > at + 2 && word.get(name_end()) == Some(&b'=')
    };
    let word = &text[start..start + (0..word.len()).find(opens_pair).unwrap_or(word.len())];
    start..start + word.trim_end_matches([',', ';', '.', ':', ')', '}', ']', '>', '?', '*', '|']).len()
}

fn is_field(name: &str) -> bool {
    let numbers = name.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty());
    !name.starts_with(|c: char| c.is_ascii_digit()) && numbers.count() <= 1 && shape::of(name).is_plain()
}

/// An unquoted value that reads as an expression: a call, an index, a field.
fn is_code(text: &str, range: &Range<usize>) -> bool {
    let value = text[range.clone()].trim_start_matches(['&', '*', '!', '$', '@', '.']);
    let name = value.split(|c: char| !c.is_ascii_alphanumeric() && !"_.:->?".contains(c)).next().unwrap_or_default();
    let is_called = matches!(text.as_bytes().get(range.end - value.len() + name.len()), Some(b'(' | b'[' | b'{'));
    let is_path = name.len() == value.len() && (name.contains('.') || name.contains("::") || name.contains("->"));
    let are_fields = || name.split(['.', ':', '>']).all(is_field);
    let is_variables = matches!(text.as_bytes()[..range.start], [.., b'A'..=b'Z', b'=']);
    (is_called || is_path && !is_variables)
        && (are_fields() || is_called && (name.contains('.') || name.len() > 12 && !shape::is_noise(name)))
        && !(name.len() <= 8 && shape::is_noise(value))
}

fn is_host(text: &str) -> bool {
    let is_version = text.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
        && (text.starts_with('v') || text.matches('.').count() != 3);
    !is_version && is_named_host(text)
}

fn is_named_host(text: &str) -> bool {
    text.contains(['.', '(', '/', ':'])
        || text.len() >= 2 && text.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        || text.len() >= 4 && text.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// The readings of what begins at `start`, the longest first.
pub fn at(text: &str, start: usize) -> impl Iterator<Item = Candidate<'_>> {
    let (bytes, word, in_quotes) = (text.as_bytes(), whole_word(text, start), quoted(text, start));
    // In `user:password@host`, the password may hold an `@` too.
    let is_login = matches!(bytes[..start].last(), Some(b':' | b'/'));
    let before_host = text[word.clone()]
        .rfind('@')
        .filter(|&at| is_login && !text[start..start + at].contains('/') && is_host(&text[start + at + 1..word.end]));
    let is_literal = in_quotes.as_ref().is_some_and(|range| range.end <= word.end + 2);
    let part_end = run_end(&bytes[..word.end], start, |byte| !SEPARATORS.contains(&byte));
    let is_name_or_scheme = || bytes[part_end] == b'=' || bytes[part_end..].starts_with(b"://");
    let first_part = Some(start..part_end).filter(|_| part_end < word.end && !is_name_or_scheme());
    let unquoted = [before_host.map(|at| start..start + at), Some(word).filter(|_| !is_literal), first_part];
    let is_many = move |range: &Range<usize>| {
        range.len() > LONGEST_PASSWORD && bytes[range.clone()].iter().any(|it| b":,;|(".contains(it))
    };
    let unquoted = unquoted.into_iter().flatten().filter(move |range| !is_many(range)).filter(|range| {
        range.len() >= 4 && !text[range.end..].starts_with(|c| ('À'..='ž').contains(&c)) && !is_code(text, range)
    });
    let readings = in_quotes.map(|range| (range, true)).into_iter().chain(unquoted.map(|range| (range, false)));
    let candidate = |(range, is_quoted): (Range<usize>, bool)| Candidate {
        whole: text,
        shape: shape::of(&text[range.clone()]),
        range,
        is_quoted,
    };
    readings.map(candidate).filter(|candidate| candidate.shape != Shape::Harmless && !candidate.stands_for_one())
}

impl Candidate<'_> {
    pub fn text(&self) -> &str {
        &self.whole[self.range.clone()]
    }

    /// All that is before it and its quote.
    pub fn lead(&self) -> &str {
        self.whole[..self.range.start].trim_end_matches(['\\', '"', '\'', '`'])
    }

    fn rest(&self) -> &[u8] {
        let bytes = self.whole.as_bytes();
        &bytes[near_run_end(bytes, self.range.end, |byte| is_quote(byte) || byte == b'\\')..]
    }

    /// `<your-token>`, `sk-ant-...`, `$HOME/key`.
    fn stands_for_one(&self) -> bool {
        let is_slot = self.shape.is_plain() && self.lead().ends_with('<') && self.rest().starts_with(b">");
        let is_cut_off = self.range.len() < 12 && self.text().ends_with(['-', '_']) && self.rest().starts_with(b"...");
        let folder = self.text().strip_prefix('$').and_then(|path| path.split_once('/'));
        let is_variable = |name: &str| name.len() > 2 && name.bytes().all(|it| it.is_ascii_uppercase() || it == b'_');
        is_slot || is_cut_off || folder.is_some_and(|(name, _)| is_variable(name))
    }

    /// As in `user:password@tcp(host)`, where nothing else can stand.
    pub fn is_before_protocol(&self) -> bool {
        self.is_before_host() && [&b"@tcp("[..], b"@unix(", b"@("].iter().any(|it| self.rest().starts_with(it))
    }

    fn next_mark(&self) -> Option<u8> {
        self.rest().get(near_run_end(self.rest(), 0, blank)).copied()
    }

    pub fn is_in_backticks(&self) -> bool {
        self.whole[..self.range.start].ends_with('`')
    }

    pub fn opens_line(&self) -> bool {
        self.lead().trim_end_matches(' ').bytes().next_back().is_none_or(|byte| byte == b'\n')
    }

    pub fn ends_line(&self) -> bool {
        matches!(self.next_mark(), None | Some(b'\n' | b'\r' | b'#' | b'<'))
    }

    pub fn is_alone(&self) -> bool {
        self.ends_line() && (self.opens_line() || self.lead().ends_with(": "))
    }

    pub fn ends_clause(&self) -> bool {
        self.next_mark().is_none_or(|byte| b",.;)\r\n".contains(&byte) || !byte.is_ascii())
    }

    pub fn is_argument(&self) -> bool {
        matches!(self.next_mark(), Some(b',' | b')'))
    }

    pub fn is_later_argument(&self) -> bool {
        self.is_quoted && self.lead().trim_end().ends_with(',')
    }

    pub fn is_piped(&self) -> bool {
        self.next_mark() == Some(b'|')
            && ["echo", "-n", "%s", "%s'", "%s\\n'", "printf", "-e"]
                .iter()
                .any(|it| self.lead().trim_end().ends_with(it))
    }

    /// A value of its own follows it.
    pub fn is_a_name(&self) -> bool {
        [&b": "[..], b" = ", b":\n"].iter().any(|mark| self.rest().starts_with(mark))
    }

    /// It holds separators, unlike the `=` that pads base64.
    pub fn is_compound(&self) -> bool {
        self.text().trim_end_matches('=').bytes().any(|byte| SEPARATORS.contains(&byte))
            && !shape::is_noise(self.text())
    }

    pub fn is_before_host(&self) -> bool {
        let user = self
            .lead()
            .strip_suffix([':', '/'])
            .map(|lead| lead.trim_end_matches(|c: char| c.is_ascii() && dotted(c as u8)));
        self.rest().starts_with(b"@")
            && user.is_some_and(|before| {
                (!before.ends_with(['/', '@']) || before.ends_with(":\\/\\/")) && !self.text().contains('/')
            })
    }

    /// As in `user:password` and `user / password`.
    pub fn is_glued_to_a_name(&self) -> bool {
        let name = self.lead().strip_suffix([':', '%', ',']).filter(|_| self.lead().len() == self.range.start);
        name.or(self.lead().strip_suffix(" / ")).is_some_and(|name| name.ends_with(char::is_alphanumeric))
    }
}
