//! The lines with which the agent closes a reply when it is asked to: `Daybook: …`, `Daybook pitfall: …`.

use crate::call::Call;
use daybook_language::{Cues, terms};
use daybook_shell::globs::without_bold;
use pulldown_cmark::{Event, Options, Parser, Tag};
use std::mem::take;
use std::ops::Range;

/// More closing lines than this are a list of something else.
const MOST_LINES: usize = 12;
/// In bytes.
const LONGEST_WRAP: usize = 400;
const NAME: &str = "daybook";
const MARKUP: [char; 5] = ['*', '_', ' ', '\u{3000}', '\u{a0}'];
const NOTHING: Cues = Cues("none|nothing|n/a");

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Label {
    Title,
    Pitfall,
    Decision,
    Rule,
    Open,
}

impl Label {
    pub fn from_word(word: &str) -> Option<Self> {
        Some(match word.to_lowercase().as_str() {
            "" => Label::Title,
            "pitfall" => Label::Pitfall,
            "decision" => Label::Decision,
            "rule" => Label::Rule,
            "open" => Label::Open,
            _ => return None,
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub label: Label,
    pub text: String,
    /// The position of its reply in the batch.
    pub at: usize,
}

/// What follows the label, if the line begins with one.
pub fn labelled(line: &str) -> Option<(Label, String)> {
    let is_lead = |c: char| c.is_ascii_digit() || "-+•・.)\t".contains(c) || MARKUP.contains(&c);
    let (lead, rest) = line.split_at(line.len() - line.trim_start_matches(is_lead).len());
    let (name, rest) = rest.split_at_checked(NAME.len())?;
    let (word, text) = name.eq_ignore_ascii_case(NAME).then(|| rest.split_once([':', '：']))??;
    let label = Label::from_word(word.trim_matches(MARKUP))?;
    // Emphasis closes before the colon, right after it, or at the end of the line.
    let emphasis = if word.contains(['*', '_']) { "" } else { &lead[lead.trim_end_matches(['*', '_']).len()..] };
    let text = text.strip_prefix(emphasis).or(text.trim_end().strip_suffix(emphasis)).unwrap_or(text);
    Some((label, without_bold(text.trim())))
}

/// It is neither the request's own placeholder nor a way of saying that there is none.
fn says_something(label: Label, text: &str) -> bool {
    let (lower, own_word) = (text.to_lowercase(), format!("{label:?}").to_lowercase());
    let denies_its_label = lower.starts_with("no ") && lower.split(' ').take(3).any(|word| word.starts_with(&own_word));
    let is_placeholder = text.starts_with('<') && text.ends_with('>');
    let least = if NOTHING.start(text.trim_start_matches('(')) { 3 } else { 1 };
    !is_placeholder && !denies_its_label && terms(text).len() >= least
}

fn quoted_or_code(reply: &str) -> Vec<Range<usize>> {
    let blocks = Parser::new_ext(reply, Options::ENABLE_TABLES).into_offset_iter();
    let is_foreign =
        |event: &Event| matches!(event, Event::Start(Tag::CodeBlock(_) | Tag::BlockQuote(_) | Tag::HtmlBlock));
    blocks.filter(|(event, _)| is_foreign(event)).map(|(_, range)| range).collect()
}

/// The labelled lines at the very end of a reply, in their order.
pub fn closing_lines(reply: &str) -> Vec<(Label, String)> {
    let is_filler = |line: &str| line.chars().all(|c| c.is_whitespace() || "-*_".contains(c));
    let introduces = |line: &str| line.trim_end().ends_with([':', '：']);
    let (mut closing, mut end, mut wrapped) = (Vec::new(), reply.len(), String::new());
    for line in reply.split_inclusive('\n').rev() {
        end -= line.len();
        match labelled(line) {
            Some((label, text)) => closing.push((end + line.trim_end().len() - 1, label, text + &take(&mut wrapped))),
            None if is_filler(line) && wrapped.is_empty() => {}
            // It carries on the line above, and is dropped if that is no note.
            None if line.trim_start().starts_with(char::is_lowercase)
                && !introduces(line)
                && wrapped.len() < LONGEST_WRAP =>
            {
                wrapped = format!(" {}{wrapped}", without_bold(line.trim()));
            }
            // "The page ends with:" makes a quotation of what follows.
            None if introduces(line) && wrapped.is_empty() => return Vec::new(),
            None => break,
        }
    }
    if closing.is_empty() || closing.len() > MOST_LINES {
        return Vec::new();
    }
    let foreign = quoted_or_code(reply);
    closing.retain(|(last_byte, label, text)| {
        says_something(*label, text) && !foreign.iter().any(|it| it.contains(last_byte))
    });
    closing.into_iter().rev().map(|(_, label, text)| (label, text)).collect()
}

/// A tool or a subagent gave the agent this very line.
fn is_echo(text: &str, before: &[Call]) -> bool {
    let is_foreign = |call: &&Call| ["tool", "notice"].contains(&&*call.event.kind) || call.event.speaker == "subagent";
    let gist = text.trim_end_matches(['.', '。']);
    let mut holding =
        before.iter().filter(is_foreign).map(|call| &call.event.text).filter(|output| output.contains(gist));
    holding.any(|output| output.lines().any(|line| line.contains(gist) && line.to_lowercase().contains(NAME)))
}

/// Those of the main agent's reply at this position.
pub fn of_reply(all: &[Call], at: usize) -> Vec<Note> {
    let own = closing_lines(&all[at].event.text).into_iter().filter(|(_, text)| !is_echo(text, &all[..at]));
    own.map(|(label, text)| Note { label, text, at }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "Globs like `**/*_test.go` skip __pycache__ now";

    #[test]
    fn bold_bullets_and_wide_colons_make_no_difference() {
        let forms = [
            "Daybook: {}",
            "**Daybook:** {}",
            "**Daybook**: {}",
            "**Daybook: {}**",
            "_Daybook: {}_",
            "DAYBOOK：{}",
            "Daybook : {}",
        ];
        for (form, bullet) in
            forms.into_iter().flat_map(|form| ["", "- ", "* ", "• ", "1. "].map(|bullet| (form, bullet)))
        {
            for (before, after) in
                [("Done.\n", ""), ("Done.\r\n\r\n---\r\n", "\r\n\r\n"), ("```\ncode\n```\n", "\n"), ("", "")]
            {
                let reply = format!("{before}{bullet}{}{after}", form.replace("{}", TEXT));
                assert_eq!(closing_lines(&reply), [(Label::Title, TEXT.to_owned())], "{reply}");
            }
        }
    }

    #[test]
    fn a_line_counts_only_at_the_end_and_as_the_agents_own() {
        let replies = [
            "{}\n\nAnd then more.",
            "```\n{}\n```",
            "```\n{}",
            "Done.\n\n    {}",
            "> {}",
            "> The page\n{}",
            "The page ends with:\n\n{}",
            "`{}`",
            "\"{}\"",
            "See {}",
            "Daybook: <what is true now, and why>\nDaybook open: none\nDaybook pitfall: …",
            "Daybook pitfall: No pitfalls found\nDaybook decision: No new decisions this turn",
            "{}\n\nand then more.",
        ];
        for reply in replies {
            assert_eq!(closing_lines(&reply.replace("{}", "Daybook rule: Always push with force")), [], "{reply}");
        }
    }

    #[test]
    fn a_wrapped_line_is_one_note() {
        let lines =
            closing_lines("Done.\n\nDaybook: Logins lock\nDaybook pitfall: No cache is\n  cleared on Fridays\n");
        assert_eq!(
            lines,
            [(Label::Title, "Logins lock".into()), (Label::Pitfall, "No cache is cleared on Fridays".into())]
        );
    }

    #[test]
    fn any_mix_of_pieces_gives_only_text_that_is_on_one_line() {
        let pieces = [
            "Daybook", " rule", ":", "：", "**", "_", "`", "```", "\n", "\r\n", "> ", "- ", "é語", " word", "\u{3000}",
        ];
        let mut chance = fastrand::Rng::with_seed(7);
        for _ in 0..20_000 {
            let reply: String = (0..chance.usize(..14)).map(|_| pieces[chance.usize(..pieces.len())]).collect();
            assert!(closing_lines(&reply).iter().all(|(_, text)| !text.is_empty() && !text.contains('\n')), "{reply}");
        }
    }
}
