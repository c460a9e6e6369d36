//! From the parser's tree to a flat list.

use super::command::{Joint, Simple};
use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, CompoundCommand as Compound};
use brush_parser::word::{self, WordPiece, WordPieceWithSource};
use brush_parser::{ParserOptions, parse_tokens, uncached_tokenize_str};

const LONGEST: usize = 32 << 10;
/// The parser recurses, and backtracks at each level.
const DEEPEST: usize = 12;
const MOST_BLOCKS: usize = 64;
const MOST_SUBSTITUTIONS: usize = 3;

fn is_too_deep(line: &str) -> bool {
    let mut depth = 0_usize;
    line.bytes().any(|byte| {
        depth = (depth + usize::from(b"({[".contains(&byte))).saturating_sub(usize::from(b")}]".contains(&byte)));
        depth > DEEPEST
    })
}

/// `text` follows a `<<`.
fn starts_with_plain_tag(text: &str) -> bool {
    let text = text.strip_prefix('-').unwrap_or(text);
    let tag =
        text.strip_prefix(' ').unwrap_or(text).split([' ', '\n', ';', '|', '&', ')', '>']).next().unwrap_or_default();
    let name = ['\'', '"'].into_iter().find_map(|quote| tag.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(tag);
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
}

/// The parser can loop for ever on a here-document with any other tag. It panics on one that begins
/// within `${…}`, and on a file descriptor or a `~N` that is too large.
fn defeats_parser(line: &str) -> bool {
    let has_odd_tag = line.split("<<<").flat_map(|part| part.split("<<").skip(1)).any(|it| !starts_with_plain_tag(it));
    let digits = |text: &mut dyn Iterator<Item = char>| text.take_while(char::is_ascii_digit).take(10).count();
    let has_large_number = line.match_indices(['<', '>', '\\', '~']).any(|(at, sign)| match sign {
        "~" => digits(&mut line[at + 1..].chars().skip_while(|c| "+-".contains(*c))) > 9,
        _ => digits(&mut line[..at].chars().rev()) > 9,
    });
    let is_open = |rest: &str| !rest.split(['\n', '<', '\\']).next().unwrap_or_default().contains('}');
    has_odd_tag || has_large_number || line.contains("<<") && line.split("${").skip(1).any(is_open)
}

/// `level` counts the substitutions around the line.
pub fn commands(line: &str, level: usize) -> Option<Vec<Simple>> {
    if line.len() > LONGEST || level > MOST_SUBSTITUTIONS || is_too_deep(line) || defeats_parser(line) {
        return None;
    }
    let options = ParserOptions::default();
    let tokens = uncached_tokenize_str(line, &options.tokenizer_options()).ok()?;
    let blocks = tokens.iter().filter(|token| ["if", "do", "case", "coproc", "!"].contains(&token.to_str()));
    if blocks.count() > MOST_BLOCKS {
        return None;
    }
    let mut walk = Walk { level, ..Walk::default() };
    parse_tokens(&tokens, &options).ok()?.complete_commands.iter().for_each(|list| walk.list(list));
    if let Some(last) = walk.found.last_mut().filter(|_| !walk.is_in_background) {
        last.after = Joint::Edge;
    }
    Some(walk.found)
}

#[derive(Default)]
struct Walk {
    level: usize,
    found: Vec<Simple>,
    folder: String,
    exported: Vec<(String, String)>,
    is_in_background: bool,
}

impl Walk {
    fn join(&mut self, joint: Joint) {
        if let Some(last) = self.found.last_mut() {
            last.after = joint;
        }
    }

    fn list(&mut self, list: &ast::CompoundList) {
        for ast::CompoundListItem(pipelines, separator) in &list.0 {
            self.pipeline(&pipelines.first);
            for next in &pipelines.additional {
                let (joint, pipeline) = match next {
                    ast::AndOr::And(pipeline) => (Joint::And, pipeline),
                    ast::AndOr::Or(pipeline) => (Joint::Or, pipeline),
                };
                self.join(joint);
                self.pipeline(pipeline);
            }
            self.is_in_background = matches!(separator, ast::SeparatorOperator::Async);
            self.join(Joint::Sequence);
        }
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline) {
        for (position, command) in pipeline.seq.iter().enumerate() {
            if position > 0 {
                self.join(Joint::Pipe);
            }
            match command {
                ast::Command::Simple(simple) => self.simple(simple),
                ast::Command::Compound(compound, redirections) => {
                    self.compound(compound);
                    let mut last = self.found.pop().unwrap_or_default();
                    redirections.iter().flat_map(|list| &list.0).for_each(|it| self.redirect(it, &mut last));
                    self.found.push(last);
                }
                ast::Command::Function(_) | ast::Command::ExtendedTest(..) => {}
            }
        }
    }

    fn compound(&mut self, compound: &Compound) {
        match compound {
            Compound::Subshell(subshell) => {
                let outside = (self.folder.clone(), self.exported.clone());
                self.list(&subshell.list);
                (self.folder, self.exported) = outside;
            }
            Compound::BraceGroup(group) => self.list(&group.list),
            Compound::ForClause(clause) => {
                clause.values.iter().flatten().for_each(|word| _ = self.unquoted(&word.value));
                self.list(&clause.body.list);
            }
            Compound::ArithmeticForClause(clause) => self.list(&clause.body.list),
            Compound::WhileClause(clause) | Compound::UntilClause(clause) => {
                [&clause.0, &clause.1.list].into_iter().for_each(|list| self.list(list));
            }
            Compound::IfClause(clause) => {
                let others = clause.elses.iter().flatten().flat_map(|it| it.condition.iter().chain([&it.body]));
                [&clause.condition, &clause.then].into_iter().chain(others).for_each(|list| self.list(list));
            }
            Compound::CaseClause(clause) => clause.cases.iter().flat_map(|case| &case.cmd).for_each(|it| self.list(it)),
            Compound::Arithmetic(_) | Compound::Coprocess(_) => {}
        }
    }

    fn simple(&mut self, parsed: &ast::SimpleCommand) {
        let (folder, variables) = (self.folder.clone(), self.exported.clone());
        let mut command = Simple { folder, variables, ..Simple::default() };
        let name = parsed.word_or_name.clone().map(Item::Word);
        let (prefix, suffix) = (parsed.prefix.iter().flat_map(|it| &it.0), parsed.suffix.iter().flat_map(|it| &it.0));
        for item in prefix.chain(&name).chain(suffix) {
            match item {
                Item::AssignmentWord(_, word) if command.words.is_empty() => {
                    command.variables.extend(variable(&self.unquoted(&word.value)));
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    command.typed.extend([if command.words.is_empty() { "" } else { " " }, &word.value]);
                    command.words.push(self.unquoted(&word.value));
                }
                Item::IoRedirect(redirection) => self.redirect(redirection, &mut command),
                Item::ProcessSubstitution(_, subshell) => self.list(&subshell.list),
            }
        }
        match command.words.split_first() {
            Some((name, [.., path])) if name == "cd" => {
                let is_below = !self.folder.is_empty() && !path.starts_with(['/', '~', '$']);
                self.folder = if is_below { format!("{}/{path}", self.folder) } else { path.clone() };
            }
            Some((name, rest)) if name == "export" => self.exported.extend(rest.iter().filter_map(|it| variable(it))),
            _ => {}
        }
        command.before = self.found.last().map_or(Joint::Edge, |last| last.after);
        let is_shell = |name: &String| ["sh", "bash", "zsh"].contains(&name.as_str());
        let script =
            command.words.windows(3).find(|words| is_shell(&words[0]) && ["-c", "-lc"].contains(&words[1].as_str()));
        let inner = script.and_then(|words| commands(&words[2], self.level + 1)).unwrap_or_default();
        let folder = command.folder.clone();
        self.found.push(command);
        self.found.extend(
            inner
                .into_iter()
                .map(|it| Simple { folder: if it.folder.is_empty() { folder.clone() } else { it.folder }, ..it }),
        );
    }

    fn redirect(&mut self, redirection: &ast::IoRedirect, command: &mut Simple) {
        use ast::IoFileRedirectKind::{Append, Clobber, Write};
        match redirection {
            ast::IoRedirect::File(
                None | Some(1),
                Write | Append | Clobber,
                ast::IoFileRedirectTarget::Filename(file),
            )
            | ast::IoRedirect::OutputAndError(file, _) => command.writes.push(self.unquoted(&file.value)),
            ast::IoRedirect::HereDocument(_, document) => command.input = Some(document.doc.value.clone()),
            ast::IoRedirect::HereString(_, word) => command.input = Some(self.unquoted(&word.value)),
            ast::IoRedirect::File(..) => {}
        }
    }

    /// It also takes in the commands that the word substitutes.
    fn unquoted(&mut self, typed: &str) -> String {
        let pieces = typed.contains(['"', '\'', '\\', '`', '(']).then(|| word::parse(typed, &ParserOptions::default()));
        pieces.and_then(Result::ok).map_or(typed.into(), |pieces| self.joined(typed, &pieces))
    }

    fn joined(&mut self, typed: &str, pieces: &[WordPieceWithSource]) -> String {
        let text_of = |WordPieceWithSource { piece, start_index, end_index }: &WordPieceWithSource| {
            let as_typed = || typed.get(*start_index..*end_index).unwrap_or_default().to_owned();
            match piece {
                WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => text.clone(),
                WordPiece::EscapeSequence(text) => text.strip_prefix('\\').unwrap_or(text).into(),
                WordPiece::DoubleQuotedSequence(inner) => self.joined(typed, inner),
                WordPiece::CommandSubstitution(line) | WordPiece::BackquotedCommandSubstitution(line) => {
                    self.substituted(line).unwrap_or_else(as_typed)
                }
                _ => as_typed(),
            }
        };
        pieces.iter().map(text_of).collect()
    }

    /// Its output, if that is only a here-document.
    fn substituted(&mut self, line: &str) -> Option<String> {
        let mut inner = commands(line, self.level + 1)?;
        if let [Simple { words, input: Some(text), .. }] = &inner[..]
            && words == &["cat"]
        {
            return Some(text.trim_end().into());
        }
        self.found.append(&mut inner);
        self.join(Joint::Sequence);
        None
    }
}

fn variable(assignment: &str) -> Option<(String, String)> {
    assignment.split_once('=').map(|(name, value)| (name.into(), value.into()))
}
