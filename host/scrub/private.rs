//! `<private>` tags: in any case, nested, and hiding the rest when left open, unless such a tag is code.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::ops::Range;

/// The length of the tag that `text` starts with, and whether it opens.
fn tag(text: &str) -> Option<(usize, bool)> {
    let inside = text.strip_prefix('<')?;
    let (name, opens) = inside.trim_start_matches(' ').strip_prefix('/').map_or((inside, true), |name| (name, false));
    let name = name.trim_start_matches(' ');
    let rest = name.get(..7).filter(|word| word.eq_ignore_ascii_case("private")).map(|_| &name[7..])?;
    let end = rest
        .bytes()
        .take(200)
        .position(|byte| byte == b'>')
        .filter(|_| rest.starts_with(['>', ' ', '\t', '\n', '\r']))?;
    Some((text.len() - rest.len() + end + 1, opens))
}

/// Markdown's inline code and fenced blocks, in order. Only a fence goes on past the end of its line.
fn code_spans(text: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for at in memchr::memchr_iter(b'`', text.as_bytes()) {
        match runs.last_mut().filter(|run| run.end == at) {
            Some(run) => run.end += 1,
            None => runs.push(at..at + 1),
        }
    }
    let (mut next_of_length, mut closers) = (HashMap::new(), vec![None; runs.len()]);
    for (index, run) in runs.iter().enumerate().rev() {
        closers[index] = next_of_length.insert(run.len(), run.end);
    }
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (run, closer) in runs.into_iter().zip(closers) {
        // One within a word is a mistyped apostrophe.
        let is_free = spans.last().is_none_or(|span| span.end <= run.start) && !follows_identifier(&text[..run.start]);
        let end = closer.filter(|&end| is_free && (run.len() >= 3 || !text[run.end..end].contains('\n')));
        spans.extend(end.map(|end| run.start..end));
    }
    spans
}

/// As in `PKey<Private>` and `load::<Private>`. Scripts without spaces have no identifiers to go by.
fn follows_identifier(before: &str) -> bool {
    before.trim_end_matches("::").ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
}

/// In order, and none within another.
fn private_ranges(text: &str) -> Vec<Range<usize>> {
    let (mut unclosed, mut ranges, mut from) = (Vec::new(), Vec::<Range<usize>>::new(), 0);
    let mut hide = |range: Range<usize>| {
        ranges.truncate(ranges.partition_point(|earlier| earlier.start < range.start));
        ranges.push(range);
    };
    let spans = LazyCell::new(|| code_spans(text));
    let span_of = |at: usize| spans.get(spans.partition_point(|span| span.end <= at)).filter(|span| span.contains(&at));
    let is_code = |at: usize| follows_identifier(&text[..at]) || span_of(at).is_some();
    for at in memchr::memchr_iter(b'<', text.as_bytes()) {
        let Some((length, opens)) = tag(&text[at..]).filter(|_| at >= from) else { continue };
        from = at + length;
        if opens {
            unclosed.push(at);
        } else if let Some(start) = unclosed.pop() {
            let is_only_mentioned = is_code(start) && span_of(at) == Some(&(at - 1..from + 1));
            if !is_only_mentioned {
                hide(start..from);
            }
        }
    }
    if let Some(start) = unclosed.into_iter().find(|&at| !is_code(at)) {
        hide(start..text.len());
    }
    ranges
}

/// Removes private text, and says whether there was any.
pub fn strip(text: &mut String) -> bool {
    let ranges = private_ranges(text);
    let Some(last) = ranges.last() else { return false };
    let starts = [0].into_iter().chain(ranges.iter().map(|range| range.end));
    let kept: String = starts.zip(&ranges).map(|(start, range)| &text[start..range.start]).collect();
    *text = kept + &text[last.end..];
    true
}

#[cfg(test)]
mod tests {
    use super::strip;
    use proptest::prelude::*;

    #[test]
    fn an_unclosed_tag_is_code_only_after_an_identifier_or_in_backticks() {
        for (text, kept) in [
            ("Why return PKey<Private> here? It is public.", "Why return PKey<Private> here? It is public."),
            ("load::<Private>() and `<private>` stay", "load::<Private>() and `<private>` stay"),
            ("```\nlet key: &<Private>\n```\nWhy?", "```\nlet key: &<Private>\n```\nWhy?"),
            ("PKey<Private> of <private>Ann</private> is fine", "PKey<Private> of  is fine"),
            ("id<private>42</private> is closed", "id is closed"),
            ("PKey<Private> but <private>the rest", "PKey<Private> but "),
            ("it`s <private>1234 run `make`", "it`s "),
            ("Open with `<private>`, close with `</private>`.", "Open with `<private>`, close with `</private>`."),
            ("`key=<private>1234</private>` stays hidden", "`key=` stays hidden"),
            ("pin:<private>1234", "pin:"),
            ("暗証番号は<private>1234", "暗証番号は"),
            ("`a` <private> 1234 `b`", "`a` "),
            ("it`s <private>1234\nand `b`", "it`s "),
        ] {
            let mut stripped = text.to_owned();
            assert_eq!((strip(&mut stripped), stripped.as_str()), (text != kept, kept));
        }
    }

    proptest! {
        #![proptest_config(crate::base::seeded())]
        #[test]
        fn only_text_outside_every_tag_is_kept(parts in prop::collection::vec(prop::sample::select(
            &["<private>", "<PRIVATE >", "<Private why=\"x\">", "</private>", "</PRIVATE>", "a ", "語", "<", "<privateer>"][..]), 0..12)
        ) {
            let (mut expected, mut depth) = (String::new(), 0);
            for part in &parts {
                match part.to_lowercase().as_str() {
                    "<private>" | "<private >" | "<private why=\"x\">" => depth += 1,
                    "</private>" if depth > 0 => depth -= 1,
                    _ if depth == 0 => expected.push_str(part),
                    _ => {}
                }
            }
            let mut text = parts.concat();
            strip(&mut text);
            prop_assert_eq!(text, expected);
        }
    }
}
