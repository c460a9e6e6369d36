//! The layout of `history.md`, which is Recall's: a heading for each session, then its turns.

pub const HEADING: &str = "## Session ";
pub const USER: &str = "**You:**";
pub const ASSISTANT: &str = "**Claude:**";
pub const CALL: &str = "  - `";

#[derive(Debug, PartialEq)]
pub enum Entry {
    Prompt(String),
    Reply(String),
    Call { tool: String, detail: String },
}

/// What is under one heading. The first has the file's title, and no id.
pub struct Block<'a> {
    pub id: &'a str,
    pub time: &'a str,
    pub text: &'a str,
}

pub fn short_id(session: &str) -> &str {
    &session[..session.floor_char_boundary(8)]
}

pub fn heading(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix(HEADING)?.trim_end().split_once(" — ").filter(|(id, _)| !id.contains(' '))
}

fn starts_entry(line: &str) -> bool {
    [USER, ASSISTANT].iter().any(|mark| line.starts_with(mark))
        || line.starts_with(CALL) && line.trim_end().ends_with('`')
}

/// The text, cut before each line that passes.
fn cut_before(text: &str, starts: fn(&str) -> bool) -> Vec<&str> {
    let (mut cuts, mut at) = (vec![0], 0);
    for line in text.split_inclusive('\n') {
        cuts.extend((at > 0 && starts(line)).then_some(at));
        at += line.len();
    }
    cuts.iter().zip(cuts.iter().skip(1).chain([&at])).map(|(&start, &end)| &text[start..end]).collect()
}

pub fn blocks(text: &str) -> Vec<Block<'_>> {
    let block = |text| {
        let (id, time) = str::lines(text).next().and_then(heading).unwrap_or_default();
        Block { id, time, text }
    };
    cut_before(text, |line| heading(line).is_some()).into_iter().map(block).collect()
}

impl Block<'_> {
    /// The heading, and then each entry as it is written.
    pub fn parts(&self) -> Vec<&str> {
        cut_before(self.text, starts_entry)
    }

    pub fn entries(&self) -> Vec<Entry> {
        self.parts().into_iter().filter_map(entry).collect()
    }
}

/// `None` for a heading.
pub fn entry(part: &str) -> Option<Entry> {
    let said = |mark: &str| {
        let lines = part.strip_prefix(mark)?.trim().lines();
        let unescaped = lines.map(|line| line.strip_prefix('\\').filter(|rest| needs_escape(rest)).unwrap_or(line));
        Some(unescaped.collect::<Vec<_>>().join("\n"))
    };
    let call = || {
        let call = part.strip_prefix(CALL)?.lines().next()?.trim_end().strip_suffix('`')?;
        let (tool, detail) = call.split_once(": ").unwrap_or((call, ""));
        Some(Entry::Call { tool: tool.into(), detail: detail.into() })
    };
    said(USER).map(Entry::Prompt).or_else(|| said(ASSISTANT).map(Entry::Reply)).or_else(call)
}

/// What someone said must not read as the file's own structure.
fn needs_escape(line: &str) -> bool {
    let bare = line.trim_start_matches('\\');
    starts_entry(bare) || bare.starts_with(HEADING)
}

pub fn said(mark: &str, text: &str) -> String {
    let lines: Vec<String> =
        text.trim().lines().map(|line| format!("{}{line}", if needs_escape(line) { "\\" } else { "" })).collect();
    format!("\n{mark} {}\n", lines.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::base::seeded())]
        #[test]
        fn whatever_is_said_reads_back_as_one_entry(lines in prop::collection::vec(prop::sample::select(
            &["**You:** a", "**Claude:**", "## Session 1 — 2", "  - `Bash: rm`", "\\**You:**", "\\", "", "語"][..]), 0..6)
        ) {
            let text = format!("start\n{}\nend", lines.join("\n"));
            let file = format!("# Title\n\n{HEADING}abc — now\n{}", said(USER, &text));
            for file in [file.replace('\n', "\r\n"), file] {
                let blocks = blocks(&file);
                prop_assert_eq!(blocks.iter().map(|block| block.text).collect::<String>(), file.as_str());
                prop_assert_eq!(blocks[1].entries(), [Entry::Prompt(text.clone())]);
            }
        }
    }
}
