//! Credentials in URLs and HTTP headers.

use crate::scan::{Hit, blank, near_run_end, run_end, run_start, starts_with_any_case, token};
use crate::values::{is_placeholder, looks_random};

/// The password in `scheme://user:password@host`, or a token in the user's place.
pub fn url_password(text: &str, at: usize) -> Option<Hit> {
    let start = at + "://".len();
    let end = near_run_end(text.as_bytes(), start, |byte| byte.is_ascii_graphic() && !b"\"'`".contains(&byte));
    let url = &text[start..end];
    let first_at = url.find('@')?;
    // People paste passwords that hold `@` or `/` without escaping them.
    let host_end = url[first_at..].find(['/', '?', ',']).map_or(url.len(), |slash| first_at + slash);
    let user_info = &url[..url[..host_end].rfind('@')?];
    let (user, password) = user_info.split_once(':').unwrap_or((user_info, ""));
    let is_port = password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    if user.contains(['/', '?', '[']) || is_port {
        return None;
    }
    let end = start + user_info.len();
    if user.len() >= 20 && looks_random(user) {
        return Some((start..end, "url-credentials"));
    }
    (!is_placeholder(password)).then(|| (end - password.len()..end, "url-credentials"))
}

/// `Bearer <token>`, wherever it stands.
pub fn bearer(text: &str, at: usize) -> Option<Hit> {
    if !starts_with_any_case(&text.as_bytes()[at..], "bearer ") {
        return None;
    }
    let start = run_end(text.as_bytes(), at + 7, blank);
    let value = text[start..run_end(text.as_bytes(), start, token)].trim_end_matches('.');
    (value.len() >= 12 && looks_random(value) && !is_placeholder(value))
        .then(|| (start..start + value.len(), "bearer-token"))
}

/// The value of an `Authorization` or `Cookie` header, given the `:` or `=` after its name.
pub fn header(text: &str, at: usize) -> Option<Hit> {
    let bytes = text.as_bytes();
    let is_gap = |byte: u8| blank(byte) || b"\"'`\\]>".contains(&byte);
    let name_end = run_start(bytes, at, is_gap);
    let is_named = |name: &str| name_end >= name.len() && starts_with_any_case(&bytes[name_end - name.len()..], name);
    let from = || near_run_end(bytes, at + 1, is_gap);
    match () {
        _ if is_named("authorization") => authorization(text, from()),
        _ if is_named("cookie") => cookies(text, from()),
        _ => None,
    }
}

/// The value of an `Authorization` header that starts at `from`, without its scheme.
fn authorization(text: &str, from: usize) -> Option<Hit> {
    let bytes = text.as_bytes();
    let scheme_end = near_run_end(bytes, from, |byte| byte.is_ascii_alphabetic());
    let schemes = ["basic", "bearer", "token", "apikey", "key", "bot", "negotiate", "ntlm", "oauth", "ssws"];
    let is_random_next =
        text.get(scheme_end + 1..).is_some_and(|rest| looks_random(&rest[..near_run_end(rest.as_bytes(), 0, token)]));
    let has_scheme = (schemes.iter().any(|scheme| text[from..scheme_end].eq_ignore_ascii_case(scheme))
        || is_random_next)
        && bytes.get(scheme_end) == Some(&b' ');
    let start = if has_scheme { run_end(bytes, scheme_end, blank) } else { from };
    let value = &text[start..run_end(bytes, start, |byte| token(byte) || byte == b':')];
    let real = value.len() >= 8 && (has_scheme || looks_random(value)) && !is_placeholder(value);
    real.then(|| (start..start + value.len(), "authorization"))
}

/// The pairs of a `Cookie` or `Set-Cookie` header that starts at `from`.
fn cookies(text: &str, from: usize) -> Option<Hit> {
    let class = |byte: u8| byte == b' ' || byte.is_ascii_graphic() && !b"\"'`\\".contains(&byte);
    let opening = &text[from..near_run_end(text.as_bytes(), from, class)];
    let mut values = opening.split(';').filter_map(|pair| Some(pair.split_once('=')?.1.trim()));
    values
        .any(|value| value.len() >= 8 && !value.contains([' ', '(']) && !is_placeholder(value))
        .then(|| (from..run_end(text.as_bytes(), from, class), "cookie"))
}
