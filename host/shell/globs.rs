//! Tells the `**` of a glob or of code from Markdown's mark for bold.

fn opens(before: &str, after: &str) -> bool {
    let continues_code = before.ends_with(|c: char| c.is_ascii_alphanumeric() || "/*".contains(c));
    !continues_code && after.starts_with(|c: char| !c.is_whitespace() && !"/*".contains(c))
}

fn closes(before: &str) -> bool {
    before.ends_with(|c: char| !c.is_whitespace() && !"/(".contains(c))
}

/// Drops the marks that come in pairs outside backticks. One beside CJK punctuation goes too, since its
/// fellow may be in the next sentence.
pub fn without_bold(text: &str) -> String {
    let (mut dropped, mut opened, mut is_code, mut seen) = (Vec::new(), None, false, 0);
    for (at, _) in text.match_indices("**") {
        is_code ^= text[seen..at].matches('`').count() % 2 == 1;
        seen = at;
        let (before, after) = (&text[..at], &text[at + 2..]);
        let is_wide = |c: char| !c.is_ascii();
        match opened {
            _ if is_code => {}
            Some(start) if closes(before) => {
                dropped.extend([start, at]);
                opened = None;
            }
            _ if opens(before, after) && !text[at..].starts_with("**.") => {
                opened = Some(at);
                dropped.extend((before.ends_with(is_wide) || after.starts_with(is_wide)).then_some(at));
            }
            _ => dropped.extend(before.ends_with(is_wide).then_some(at)),
        }
    }
    dropped.dedup();
    let starts = [0].into_iter().chain(dropped.iter().map(|at| at + 2));
    starts.zip(dropped.iter().copied().chain([text.len()])).map(|(start, end)| &text[start..end]).collect()
}

#[test]
fn bold_goes_and_globs_stay() {
    for code in ["src/**/*.rs and lib/**/*.rs", "`**a**`", "f(**first, **second)", "2**8 or 3**2", "**/*.go, docs/**"] {
        assert_eq!(without_bold(code), code);
        assert_eq!(without_bold(&format!("**Note:** {code} is **`so`**")), format!("Note: {code} is `so`"));
    }
    assert_eq!(
        ["これは**重要**です", "**「重要。", "完了。**"].map(without_bold),
        ["これは重要です", "「重要。", "完了。"]
    );
}
