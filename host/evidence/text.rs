//! A file as hashes of its lines, and of any run of them.

use super::shape::{Outline, Shape};
use serde::{Deserialize, Serialize};
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::Path;

const BASE: u32 = 0x0100_0193;
/// A larger file is data, and no evidence is kept of it.
const LARGEST: u64 = 2 << 20;

/// `None` for what is binary or too large. A file that is not there is empty.
pub fn read_source(path: &Path) -> Option<Vec<u8>> {
    match path.symlink_metadata() {
        Err(_) => Some(Vec::new()),
        Ok(file) if file.is_file() && file.len() <= LARGEST => {
            std::fs::read(path).ok().filter(|bytes| !bytes.contains(&0))
        }
        Ok(_) => None,
    }
}

/// A polynomial hash and a length, so that two lines can be joined without their text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Line(pub u32, pub u32);

impl Line {
    /// Stand before a file's first line and after its last, so that both ends are context.
    pub const EDGES: [Line; 2] = [Line(0x100, 1), Line(0x101, 1)];

    pub fn join(self, next: Line) -> Line {
        Line(self.0.wrapping_mul(BASE.wrapping_pow(next.1)).wrapping_add(next.0), self.1.wrapping_add(next.1))
    }

    /// A token's first byte is marked, so that `not x` differs from `notx` though no space is hashed.
    fn push(self, token: &[u8]) -> Line {
        let values = token.iter().enumerate().map(|(at, &byte)| u32::from(byte) | u32::from(at == 0) << 9);
        let hash = values.fold(self.0, |hash, value| hash.wrapping_mul(BASE).wrapping_add(value));
        Line(hash, self.1 + token.len() as u32)
    }
}

/// Words and single signs, without what formatters add, drop and move.
fn tokens(source: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let is_layout = |byte: u8| byte.is_ascii_whitespace() || b",;(){}\"'`\\".contains(&byte);
    source.chunk_by(move |a, b| is_word(a) && is_word(b)).filter(move |token| !is_layout(token[0]))
}

pub struct Text {
    /// Without the lines that are only layout, and with the two edges.
    pub lines: Vec<(Line, Shape)>,
    sorted: OnceCell<Vec<(Line, Shape)>>,
    /// All before each line, and then all.
    before_lines: Vec<Line>,
}

/// Whether the text between two of the cuts is `wanted`.
fn lies_between(cuts: &[Line], wanted: Line) -> bool {
    let (shift, mut end) = (BASE.wrapping_pow(wanted.1), 0);
    cuts.iter().any(|start| {
        let length = start.1.saturating_add(wanted.1);
        while cuts.get(end).is_some_and(|cut| cut.1 < length) {
            end += 1;
        }
        cuts.get(end) == Some(&Line(start.0.wrapping_mul(shift).wrapping_add(wanted.0), length))
    })
}

impl Text {
    pub fn of(source: &[u8]) -> Self {
        let source = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
        let hashed = |line| tokens(line).fold(Line::default(), Line::push);
        let mut outline = Outline::default();
        let all = source.split(|&byte| byte == b'\n').map(|line| (hashed(line), outline.next_line(line)));
        let [first, last] = Line::EDGES.map(|edge| (edge, Shape::default()));
        Text::of_lines([first].into_iter().chain(all.filter(|(line, _)| line.1 > 0)).chain([last]).collect())
    }

    /// Of lines whose surroundings are not known.
    pub fn of_fragment(source: &[u8]) -> Self {
        let mut text = Text::of(source);
        text.lines.iter_mut().for_each(|(_, shape)| shape.blocks = 0);
        text
    }

    pub fn of_lines(lines: Vec<(Line, Shape)>) -> Self {
        let mut before_lines = vec![Line::default()];
        lines.iter().for_each(|&(line, _)| before_lines.push(before_lines[before_lines.len() - 1].join(line)));
        Text { sorted: OnceCell::new(), lines, before_lines }
    }

    /// Each shape in which it has the line.
    fn shapes_of(&self, line: Line) -> impl Iterator<Item = Shape> {
        let sorted = self.sorted.get_or_init(|| BTreeSet::from_iter(self.lines.iter().copied()).into_iter().collect());
        let from_it = &sorted[sorted.partition_point(|&(other, _)| other < line)..];
        from_it.iter().take_while(move |&&(other, _)| other == line).map(|&(_, shape)| shape)
    }

    pub fn has_line(&self, line: Line) -> bool {
        self.shapes_of(line).next().is_some()
    }

    /// It has the line's words, but only with another meaning.
    pub fn has_reshaped(&self, line: Line, shape: Shape) -> bool {
        self.has_line(line) && !self.shapes_of(line).any(|other| other.fits(shape))
    }

    /// As one line, or as several that follow each other.
    pub fn has_run(&self, run: Line) -> bool {
        self.has_line(run) || lies_between(&self.before_lines, run)
    }

    /// Whether whole words anywhere in `source` make up `part`.
    pub fn has_words(source: &[u8], part: Line) -> bool {
        let mut cuts = vec![Line::default()];
        tokens(source).for_each(|token| cuts.push(cuts[cuts.len() - 1].push(token)));
        lies_between(&cuts, part)
    }
}
