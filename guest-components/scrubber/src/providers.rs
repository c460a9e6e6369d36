//! Keys that announce their provider with a prefix.

use crate::formats::{RULES, Rule};
use crate::scan::{Hit, SLOTS, near_run_end, run_end, slot, url_safe};
use crate::values::{is_placeholder, looks_random, reads_as_name, reads_as_words};

/// For each slot, the range of the rules whose prefixes may start with its bytes. Most words cost one look.
static OPENINGS: [(u8, u8); SLOTS] = {
    assert!(RULES.len() < 256);
    let mut openings = [(0, 0); SLOTS];
    let mut index = 0;
    while index < RULES.len() {
        let (prefixes, mut at) = (RULES[index].prefixes.as_bytes(), 0);
        while at < prefixes.len() {
            let mut third = 0;
            while (at == 0 || prefixes[at - 1] == b' ') && third < 128 {
                if at + 2 == prefixes.len() || prefixes[at + 2] == third {
                    let (from, to) = &mut openings[slot(prefixes[at], prefixes[at + 1], third)];
                    (*from, *to) = (if *to == 0 { index as u8 } else { *from }, index as u8 + 1);
                }
                third += 1;
            }
            at += 1;
        }
        index += 1;
    }
    openings
};

/// A key is cut short where an ellipsis or the text's end follows it.
const SHORTEST_CUT: usize = 10;

fn matched(text: &str, at: usize, rule: &Rule, prefix: &str) -> Option<Hit> {
    let (bytes, start) = (text.as_bytes(), at + prefix.len());
    let body = text[start..near_run_end(bytes, start, rule.class)].trim_end_matches('.');
    // Such a prefix also begins ordinary names, hashes and file names.
    let is_common =
        prefix.len() <= 3 || prefix.len() == 4 && !prefix.ends_with(['_', '-']) && prefix != "AKIA" && prefix != "AIza";
    let after = &text[start + body.len()..];
    let is_cut = body.len() >= SHORTEST_CUT
        && (!is_common || prefix.ends_with(['_', '-']))
        && (after.is_empty() && !is_common || after.starts_with("...") || after.starts_with('…'));
    let is_key = (body.len() >= rule.shortest && (!is_common || looks_random(body)) || is_cut && !reads_as_name(body))
        && !is_placeholder(body)
        && !reads_as_words(body);
    is_key.then(|| (at..text[..run_end(bytes, start, rule.class)].trim_end_matches('.').len(), rule.label))
}

pub fn key(text: &str, at: usize) -> Option<Hit> {
    let rest = &text.as_bytes()[at..];
    let [first, second, third, ..] = *rest else { return None };
    let (from, to) = OPENINGS[slot(first, second, third)];
    // Every key is at least this long, and has no space.
    if to == 0 || !rest.get(..13)?.iter().all(u8::is_ascii_graphic) {
        return None;
    }
    RULES[from.into()..to.into()].iter().find_map(|rule| {
        let mut prefixes =
            rule.prefixes.as_bytes().split(|&byte| byte == b' ').filter(|prefix| rest.starts_with(prefix));
        prefixes.find_map(|prefix| matched(text, at, rule, &text[at..at + prefix.len()]))
    })
}

/// A key run together with the word before it, where prefix and body leave no doubt.
pub fn glued_key(text: &str, at: usize) -> Option<Hit> {
    key(text, at).filter(|(range, _)| {
        let key = &text[range.clone()];
        let parts = key.rsplit_once(['_', '-']).filter(|(prefix, _)| (3..=12).contains(&prefix.len()));
        parts.is_some_and(|(_, body)| body.len() >= 24 && looks_random(body) && body.contains(char::is_numeric))
            && key.find(['_', '-']) >= Some(2)
    })
}

/// Keys with a shape of their own and no prefix: Telegram's and Mailchimp's.
pub fn shaped_key(text: &str, at: usize) -> Option<Hit> {
    let bytes = text.as_bytes();
    let digits = at + if text[at..].starts_with("bot") { 3 } else { 0 };
    let id_end = near_run_end(bytes, digits, |byte| byte.is_ascii_digit());
    if (8..=12).contains(&(id_end - digits))
        && (text[id_end..].starts_with(":AA") || digits > at && text[id_end..].starts_with(':'))
    {
        let end = run_end(bytes, id_end + 1, url_safe);
        return (end - id_end > 20).then_some((digits..end, "telegram-token"));
    }
    let is_mailchimp = matches!(bytes.get(at + 32..at + 36), Some([b'-', b'u', b's', b'0'..=b'9']))
        && bytes[at..at + 32].iter().all(u8::is_ascii_hexdigit);
    is_mailchimp.then(|| (at..run_end(bytes, at + 35, |byte| byte.is_ascii_digit()), "mailchimp-key"))
}
