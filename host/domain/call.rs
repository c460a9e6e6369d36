//! A tool call, in terms that mean the same for any agent.

use super::content::{Content, Key};
use super::tool_names::{self, ActionKind};

worded! {
    Outcome {
        Ok = "ok",
        Error = "error",
        Refused = "refused",
        Unfinished = "unfinished",
        Unknown = "unknown",
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action<'a> {
    Ran {
        command: &'a str,
    },
    Edited {
        old: &'a str,
        new: &'a str,
    },
    Read,
    Searched {
        input: &'a str,
    },
    /// A line for each task: its id, status and subject, separated by tabs.
    Planned {
        tasks: &'a str,
    },
    Asked {
        input: &'a str,
    },
    Delegated {
        input: &'a str,
    },
    Other {
        input: &'a str,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Call<'a> {
    /// The agent's own name for it; empty for a command that the user ran.
    pub tool: &'a str,
    pub action: Action<'a>,
    pub path: &'a str,
    pub description: &'a str,
    pub outcome: Outcome,
    pub output: &'a str,
}

impl<'a> Call<'a> {
    /// One whose result is not known yet.
    pub fn begun(tool: &'a str, action: Action<'a>) -> Self {
        Call { tool, action, path: "", description: "", outcome: Outcome::Unfinished, output: "" }
    }

    /// `None` for content that is no call.
    pub fn of(content: &'a Content) -> Option<Self> {
        let (tool, command, input) = (content.get(Key::Tool), content.get(Key::Command), content.get(Key::Input));
        let implied = if command.is_empty() { tool_names::kind_of(tool) } else { ActionKind::Ran };
        let action = match ActionKind::from_word(content.get(Key::Action)).unwrap_or(implied) {
            ActionKind::Ran => Action::Ran { command },
            ActionKind::Edited => Action::Edited { old: content.get(Key::Old), new: content.get(Key::New) },
            ActionKind::Read => Action::Read,
            ActionKind::Searched => Action::Searched { input },
            ActionKind::Planned => Action::Planned { tasks: content.get(Key::Todos) },
            ActionKind::Asked => Action::Asked { input },
            ActionKind::Delegated => Action::Delegated { input },
            ActionKind::Other if tool.is_empty() => return None,
            ActionKind::Other => Action::Other { input },
        };
        let (path, description) = (content.get(Key::Path), content.get(Key::Description));
        let outcome = content.outcome().unwrap_or(Outcome::Unknown);
        Some(Call { tool, action, path, description, outcome, output: &content.text })
    }

    /// `lines` is what is known of an edit's change. The action is spelled out only where the tool's name does not tell it.
    pub fn to_content(self, lines: String) -> Content {
        let mut content = Content::of(self.output).with(Key::Tool, self.tool);
        if tool_names::kind_of(self.tool) != self.kind() {
            content.set(Key::Action, self.kind().word());
        }
        content.set_outcome(self.outcome);
        content.set(Key::Path, self.path);
        content.set(Key::Command, self.command());
        content.set(Key::Description, self.description);
        content.set(Key::Lines, lines);
        match self.action {
            Action::Edited { old, new } => content.with(Key::Old, old).with(Key::New, new),
            Action::Planned { tasks } => content.with(Key::Todos, tasks),
            _ => content.with(Key::Input, self.input()),
        }
    }

    pub fn kind(&self) -> ActionKind {
        match self.action {
            Action::Ran { .. } => ActionKind::Ran,
            Action::Edited { .. } => ActionKind::Edited,
            Action::Read => ActionKind::Read,
            Action::Searched { .. } => ActionKind::Searched,
            Action::Planned { .. } => ActionKind::Planned,
            Action::Asked { .. } => ActionKind::Asked,
            Action::Delegated { .. } => ActionKind::Delegated,
            Action::Other { .. } => ActionKind::Other,
        }
    }

    /// Empty unless it ran one.
    pub fn command(&self) -> &'a str {
        if let Action::Ran { command } = self.action { command } else { "" }
    }

    pub fn input(&self) -> &'a str {
        use Action::{Asked, Delegated, Other, Searched};
        let (Searched { input } | Asked { input } | Delegated { input } | Other { input }) = self.action else {
            return "";
        };
        input
    }

    /// What it was about, for a line in a log.
    pub fn subject(&self) -> &'a str {
        [self.command(), self.path, self.description, self.input()].into_iter().find(|it| !it.is_empty()).unwrap_or("")
    }
}

impl Content {
    pub fn outcome(&self) -> Option<Outcome> {
        Outcome::from_word(self.get(Key::Outcome))
    }

    pub fn set_outcome(&mut self, outcome: Outcome) {
        self.set(Key::Outcome, outcome.word());
    }
}

#[test]
fn another_agents_call_reads_back_as_the_same_action() {
    for action in [Action::Ran { command: "ls" }, Action::Edited { old: "a", new: "b" }, Action::Asked { input: "?" }] {
        let call = Call { path: "a.py", ..Call::begun("their_tool", action) };
        assert_eq!(Call::of(&call.to_content(String::new())), Some(call));
        assert_eq!(tool_names::kind_of(tool_names::known_name(call.tool, call.kind())), call.kind());
    }
}
