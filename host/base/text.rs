//! Measuring, cutting and defusing text for display.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub fn is_cjk(c: char) -> bool {
    matches!(c, '\u{1100}'..='\u{11ff}' | '\u{3005}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2ffff}')
}

/// A token is about four characters, but only one of Chinese, Japanese or Korean.
pub fn tokens(text: &str) -> usize {
    text.chars().map(|c| if is_cjk(c) { 4 } else { 1 }).sum::<usize>().div_ceil(4)
}

/// Without terminal escapes, controls other than line breaks and tabs, and the
/// marks that reorder text on a screen.
pub fn printable(text: &str) -> String {
    let is_hidden = |c: char| {
        c.is_control() && !matches!(c, '\n' | '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    let mut kept = String::with_capacity(text.len());
    // By line, so that an escape that never ends cannot swallow the rest.
    for line in text.split_inclusive('\n') {
        if line.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
            kept.push_str(line);
            continue;
        }
        let content = line.trim_end_matches(['\n', '\r']);
        let visible = anstream::adapter::strip_str(content).flat_map(str::chars);
        kept.extend(visible.map(|c| if c == '\r' { '\n' } else { c }).filter(|&c| !is_hidden(c)));
        if line.ends_with('\n') {
            kept.push('\n');
        }
    }
    kept
}

pub fn one_line(text: &str) -> String {
    printable(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `columns` wide, ending in `…` if it was cut, after a whole word where possible.
pub fn clip(text: &str, columns: usize) -> String {
    if text.len() <= columns {
        return text.into();
    }
    let mut used = 0;
    let mut end = 0;
    for (at, grapheme) in text.grapheme_indices(true) {
        // Piled-up combining marks take no room on screen but do in a budget.
        used += grapheme.width().max(grapheme.len() / 8).max(1);
        if used > columns {
            let word_end = text[..at].rfind(' ').filter(|&space| space > end * 3 / 4 && space <= end);
            return format!("{}…", text[..word_end.unwrap_or(end)].trim_end_matches([' ', ',', ';', ':']));
        }
        if used < columns {
            end = at + grapheme.len();
        }
    }
    text.into()
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn version_numbers(version: &str) -> Vec<u64> {
    version.split(['.', '-']).map_while(|part| part.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_keeps_within_the_width_in_any_script() {
        assert_eq!(clip("rename the package today", 20), "rename the package…");
        for columns in 1..30 {
            assert!(clip("キャッシュ 👨‍👩‍👧 を修正 한국어 text", columns).width() <= columns);
        }
    }

    #[test]
    fn escapes_and_controls_are_dropped() {
        assert_eq!(printable("\x1b[1mbold\x1b[0m\0\r\n\x1b]0;title\nnext\u{202e}"), "bold\n\nnext");
    }
}
