//! What a line's brackets and indentation mean, apart from how a formatter lays them out.

use serde::{Deserialize, Serialize};

const CONTROL: [&[u8]; 12] =
    [b"if", b"elif", b"else", b"for", b"while", b"loop", b"do", b"with", b"try", b"except", b"catch", b"finally"];

/// Two digests, each 0 if it is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shape {
    /// Of the conditions, loops and keys that the line stands under.
    pub blocks: u8,
    /// Of where its calls end, and of the brackets that overrule an operator's precedence.
    pub brackets: u8,
}

impl Shape {
    pub fn fits(self, other: Shape) -> bool {
        let agree = |a: u8, b: u8| a == b || a == 0 || b == 0;
        agree(self.blocks, other.blocks) && agree(self.brackets, other.brackets)
    }
}

fn digest(values: impl IntoIterator<Item = usize>) -> u8 {
    (values.into_iter().fold(7_usize, |hash, value| (hash * 131 + value % 65_521 + 1) % 65_521) % 255 + 1) as u8
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Words and signs, without strings and comments. Each comes with whether it touches the one before.
fn code_of(mut line: &[u8]) -> Vec<(&[u8], bool)> {
    let (mut tokens, mut touches) = (Vec::new(), false);
    while let Some(&first) = line.first().filter(|_| !line.starts_with(b"//") && !line.starts_with(b"# ")) {
        let closing = || line[1..].iter().position(|&byte| byte == first);
        let length = match first {
            b'"' | b'\'' | b'`' => closing().map_or(1, |at| at + 2),
            _ if is_word(first) => line.iter().take_while(|&&byte| is_word(byte)).count(),
            _ if matches!(line, [b'=' | b'-', b'>', ..] | [b'=' | b'!' | b'<' | b'>', b'=', ..]) => 2,
            _ => 1,
        };
        if !first.is_ascii_whitespace() {
            tokens.push((&line[..length], touches));
        }
        (touches, line) = (!first.is_ascii_whitespace(), &line[length..]);
    }
    tokens
}

/// How tightly an operator binds, as most languages have it.
fn precedence(token: &[u8]) -> Option<u8> {
    Some(match token {
        b"or" | b"|" | b"?" => 1,
        b"and" | b"&" => 2,
        b"not" => 3,
        b"<" | b">" | b"<=" | b">=" | b"==" | b"!=" => 4,
        b"+" | b"-" => 5,
        b"*" | b"/" | b"%" => 6,
        b"!" | b"." | b"[" => 7,
        _ => return None,
    })
}

fn brackets_of(code: &[(&[u8], bool)]) -> u8 {
    // For each open bracket: its position, how many other tokens came before, and its loosest operator so far.
    let (mut open, mut telling, mut others) = (Vec::<(usize, usize, u8)>::new(), Vec::new(), 0);
    for (position, &(token, _)) in code.iter().enumerate() {
        match token {
            b"(" => open.push((position, others, u8::MAX)),
            b")" => {
                let Some((start, others_before, loosest)) = open.pop() else { continue };
                let before = start.checked_sub(1).map_or(&b""[..], |at| code[at].0);
                let is_name = before.last().is_some_and(|&byte| is_word(byte)) && !CONTROL.contains(&before);
                let is_call = is_name && code[start].1 && before != b"return";
                let around = precedence(before).max(code.get(position + 1).and_then(|next| precedence(next.0)));
                let regroups = matches!(before, b"-" | b"/") && precedence(before) == Some(loosest);
                if is_call || regroups || around > Some(loosest) {
                    telling.extend([others_before, others]);
                }
            }
            b"," | b";" | b"{" | b"}" => {}
            _ => {
                others += 1;
                if let Some(((.., loosest), level)) = open.last_mut().zip(precedence(token)) {
                    *loosest = level.min(*loosest);
                }
            }
        }
    }
    digest(telling)
}

#[derive(Clone, Copy, Default)]
struct Statement {
    /// Of its first word, if that makes it a condition, a loop or the like.
    control: Option<u8>,
    indentation: usize,
    open_brackets: usize,
}

struct Block {
    opened_by: Statement,
    has_braces: bool,
    /// Of it and all around it.
    digest: u8,
}

/// Follows a file's blocks, line by line.
#[derive(Default)]
pub struct Outline {
    blocks: Vec<Block>,
    statement: Statement,
}

impl Outline {
    fn innermost(&self) -> u8 {
        self.blocks.last().map_or(1, |block| block.digest)
    }

    fn open(&mut self, name: Option<u8>, has_braces: bool) {
        let digest = name.map_or(self.innermost(), |name| digest([self.innermost(), name].map(usize::from)));
        self.blocks.push(Block { opened_by: std::mem::take(&mut self.statement), has_braces, digest });
    }

    fn follow(&mut self, token: &[u8]) {
        match token {
            b"(" | b"[" => self.statement.open_brackets += 1,
            b")" | b"]" => self.statement.open_brackets = self.statement.open_brackets.saturating_sub(1),
            b"{" => self.open(self.statement.control.filter(|_| self.statement.open_brackets == 0), true),
            b"}" => {
                let braced = std::iter::from_fn(|| self.blocks.pop()).find(|block| block.has_braces);
                self.statement = braced.map(|block| block.opened_by).unwrap_or_default();
            }
            _ => {}
        }
    }

    pub fn next_line(&mut self, line: &[u8]) -> Shape {
        let (code, indentation) = (code_of(line), line.len() - line.trim_ascii_start().len());
        let (closers, rest) = code.split_at(code.iter().take_while(|(token, _)| token == b"}").count());
        closers.iter().for_each(|(token, _)| self.follow(token));
        let Some(&(first, _)) = rest.first() else { return Shape::default() };
        // A stray bracket in prose must not upset the rest of the file.
        if indentation == 0 && is_word(line[0]) {
            *self = Outline::default();
        }
        let name = digest(first.iter().map(|&byte| byte.into()));
        if self.statement.open_brackets == 0 && !matches!(first, b"{" | b":") {
            while self.blocks.pop_if(|it| !it.has_braces && it.opened_by.indentation >= indentation).is_some() {}
            self.statement =
                Statement { control: CONTROL.contains(&first).then_some(name), indentation, open_brackets: 0 };
        }
        let shape = Shape { blocks: self.innermost(), brackets: brackets_of(&code) };
        rest.iter().for_each(|(token, _)| self.follow(token));
        if self.statement.open_brackets == 0 && rest[rest.len() - 1].0 == b":" {
            let is_key = self.blocks.last().is_none_or(|block| !block.has_braces) && !line.trim_ascii().contains(&b' ');
            self.open(self.statement.control.or(is_key.then_some(name)), false);
        }
        shape
    }
}
