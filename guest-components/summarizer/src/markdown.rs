//! Reads a reply as the sentences it is made of, remembering where each stood.

use crate::note;
use daybook_language::sentences;
use daybook_shell::globs::without_bold;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// No reply says anything new past this many, and ranking them is quadratic.
const MOST_SENTENCES: usize = 120;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Heading,
    Paragraph,
    Item,
    Quote,
}

#[derive(Clone)]
pub struct Sentence {
    /// Plain text, except that code keeps its backticks.
    pub text: String,
    pub place: Place,
    /// The bold words in it, if any.
    pub bold: String,
    /// The heading, or the line ending in a colon, that it stands under.
    pub section: String,
    pub opens_block: bool,
}

impl Sentence {
    pub fn of(text: &str) -> Self {
        let [bold, section] = Default::default();
        Sentence { text: text.into(), place: Place::Paragraph, bold, section, opens_block: true }
    }

    pub fn is_question(&self) -> bool {
        self.text.ends_with(['?', '？'])
    }

    pub fn introduces_list(&self) -> bool {
        self.text.ends_with([':', '：'])
    }
}

#[derive(Default)]
struct Reader {
    found: Vec<Sentence>,
    block: String,
    bold: Vec<std::ops::Range<usize>>,
    heading: String,
    introduction: String,
    item_depth: usize,
    in_quote: bool,
    in_code_or_table: bool,
}

impl Reader {
    fn end_block(&mut self, is_heading: bool) {
        let block = std::mem::take(&mut self.block);
        let bold = std::mem::take(&mut self.bold);
        // It is read as a note if it is one, and is otherwise somebody else's.
        if note::labelled(&block).is_some() {
            return;
        }
        let place = match () {
            _ if is_heading => Place::Heading,
            _ if self.in_quote => Place::Quote,
            _ if self.item_depth > 0 => Place::Item,
            _ => Place::Paragraph,
        };
        let mut from = 0;
        for (index, text) in sentences(&block).into_iter().enumerate() {
            let start = from + block[from..].find(text).unwrap_or(0);
            from = start + text.len();
            let bold = bold.iter().find(|range| (start..from).contains(&range.start));
            let is_introduced = place == Place::Item && !self.introduction.is_empty();
            let sentence = Sentence {
                // CommonMark leaves `**` alone next to CJK punctuation.
                text: without_bold(text),
                place,
                bold: bold.map_or("", |range| block[range.clone()].trim()).into(),
                section: if is_introduced { self.introduction.clone() } else { self.heading.clone() },
                opens_block: index == 0,
            };
            if place == Place::Heading {
                self.heading = sentence.text.clone();
            }
            if place != Place::Item {
                self.introduction = if sentence.introduces_list() { sentence.text.clone() } else { String::new() };
            }
            self.found.push(sentence);
        }
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Table(_)) => {
                self.end_block(false);
                self.in_code_or_table = true;
            }
            Event::End(TagEnd::CodeBlock | TagEnd::Table) => self.in_code_or_table = false,
            _ if self.in_code_or_table => {}
            Event::Text(text) | Event::InlineHtml(text) => self.block.push_str(&text),
            Event::Code(code) => self.block.push_str(&format!("`{code}`")),
            Event::Start(Tag::Strong) => self.bold.push(self.block.len()..self.block.len()),
            Event::End(TagEnd::Strong) => {
                if let Some(range) = self.bold.last_mut() {
                    range.end = self.block.len();
                }
            }
            Event::Start(Tag::Item) => {
                self.end_block(false);
                self.item_depth += 1;
            }
            Event::End(TagEnd::Item) => {
                self.end_block(false);
                self.item_depth -= 1;
            }
            Event::Start(Tag::BlockQuote(_)) => self.in_quote = true,
            Event::End(TagEnd::BlockQuote(_)) => self.in_quote = false,
            Event::End(TagEnd::Heading(_)) => self.end_block(true),
            Event::End(TagEnd::Paragraph) | Event::SoftBreak | Event::HardBreak => self.end_block(false),
            _ => {}
        }
    }
}

pub fn read(reply: &str) -> Vec<Sentence> {
    let mut reader = Reader::default();
    Parser::new_ext(reply, Options::ENABLE_TABLES).for_each(|event| reader.take(event));
    let mut found = reader.found;
    if found.len() > MOST_SENTENCES {
        found.drain(MOST_SENTENCES * 3 / 4..found.len() - MOST_SENTENCES / 4);
    }
    found
}
