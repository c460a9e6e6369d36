//! One simple command.

/// What stands between two commands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Joint {
    /// The start or the end of the line.
    #[default]
    Edge,
    /// `;`, `&`, a line break, or the border of a loop, a condition or a substitution.
    Sequence,
    And,
    Or,
    Pipe,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Simple {
    /// Set for it alone, or exported earlier in the line.
    pub variables: Vec<(String, String)>,
    /// Without their quotes. `"$(cat <<EOF …)"` is the text of its here-document.
    pub words: Vec<String>,
    /// The same words as they were typed.
    pub typed: String,
    /// Where `cd` had led by then; empty if nowhere.
    pub folder: String,
    /// The files that its output is redirected to.
    pub writes: Vec<String>,
    /// Its here-document or here-string.
    pub input: Option<String>,
    pub before: Joint,
    pub after: Joint,
}

/// Programs that run the rest of their arguments.
const WRAPPERS: [&str; 9] = ["command", "env", "exec", "nice", "nohup", "sudo", "time", "timeout", "xargs"];

fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path).trim_end_matches(".exe")
}

impl Simple {
    /// The words from the program on, past `sudo`, `env A=b`, `timeout 60` and the like.
    pub fn unwrapped(&self) -> &[String] {
        let is_wrapper = |word: &String| WRAPPERS.contains(&base_name(word));
        let is_setting = |word: &String| word.contains('=') || word.starts_with(|c: char| "-{0123456789".contains(c));
        if !self.words.first().is_some_and(is_wrapper) || self.words.starts_with(&["command".into(), "-v".into()]) {
            return &self.words;
        }
        let start = self.words.iter().position(|word| !is_wrapper(word) && !is_setting(word));
        &self.words[start.unwrap_or(0)..]
    }

    /// Without its folder.
    pub fn program(&self) -> &str {
        self.unwrapped().first().map_or("", |path| base_name(path))
    }

    /// For git, without the options that come before its subcommand.
    pub fn arguments(&self) -> &[String] {
        let mut arguments = self.unwrapped().get(1..).unwrap_or_default();
        while let Some(option) = arguments.first().filter(|word| self.program() == "git" && word.starts_with('-')) {
            let length = if option.eq_ignore_ascii_case("-c") { 2 } else { 1 };
            arguments = arguments.get(length..).unwrap_or_default();
        }
        arguments
    }

    /// It begins as one of these do, such as `["git commit", "mv"]`.
    pub fn is_any(&self, beginnings: &[&str]) -> bool {
        beginnings.iter().any(|beginning| {
            let mut own = [self.program()].into_iter().chain(self.arguments().iter().map(String::as_str));
            beginning.split(' ').all(|wanted| own.next() == Some(wanted))
        })
    }

    pub fn has(&self, argument: &str) -> bool {
        self.arguments().iter().any(|word| word == argument)
    }
}
