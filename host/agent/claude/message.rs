//! Tells the user's own words from everything else that arrives as a prompt.

use crate::agent::added::without_added_blocks;
use crate::domain::content::{Content, Key};
use crate::domain::event::{EventKind, Origin, Speaker};

pub fn inner<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.split_once(&format!("</{tag}>")).map_or(rest, |(inside, _)| inside).trim())
}

pub struct Message {
    pub kind: EventKind,
    pub speaker: Speaker,
    pub text: String,
    pub origin: Option<Origin>,
}

impl Message {
    pub fn into_content(self) -> Content {
        Content::of(self.text)
            .with(Key::Origin, self.origin.filter(|_| self.kind.is_request()).map_or("", Origin::word))
    }
}

/// How the client was started.
pub fn origin_of(entrypoint: Option<&str>) -> Option<Origin> {
    entrypoint.filter(|name| name.starts_with("sdk-")).map(|_| Origin::Headless)
}

/// The text of a message that came through a channel, and whether the channel names a person as its sender.
pub fn of_channel(text: &str) -> Option<(&str, bool)> {
    let (attributes, rest) = text.trim_start().strip_prefix("<channel ")?.split_once('>')?;
    let names = attributes.split('=').filter_map(|before| before.rsplit(' ').next());
    let is_person = names.into_iter().any(|name| ["user", "user_id", "username", "sender", "from"].contains(&name));
    let body = rest.rsplit_once("</channel>").map_or(rest, |(body, _)| body);
    Some((body.trim(), is_person && !attributes.to_lowercase().contains("webhook")))
}

/// `None` for text that holds nothing to keep.
pub fn read(raw: &str) -> Option<Message> {
    let cleaned = without_added_blocks(raw);
    let text = cleaned.trim();
    let starts = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
    let channel = of_channel(text);
    let is_machine = starts(&["<scheduled-task"]) || channel.is_some_and(|(_, is_person)| !is_person);
    let (kind, speaker, text) = match () {
        _ if text.is_empty() || starts(&["<local-command-", "<system-reminder", "<ide_", "<bash-"]) => return None,
        _ if starts(&["<command-"]) => {
            let command =
                format!("{} {}", inner(text, "command-name")?, inner(text, "command-args").unwrap_or_default());
            (EventKind::Command, Speaker::User, command.trim_end().to_owned())
        }
        _ if starts(&["<task-notification"]) => {
            (EventKind::Notice, Speaker::Tool, inner(text, "summary").unwrap_or_default().into())
        }
        _ if starts(&["<teammate-message"]) => (EventKind::Notice, Speaker::Teammate, text.into()),
        _ if starts(&["[Request interrupted by user"]) => (EventKind::Interrupt, Speaker::User, String::new()),
        _ => (EventKind::Prompt, Speaker::User, channel.map_or(text, |(body, _)| body).into()),
    };
    Some(Message { kind, speaker, text, origin: is_machine.then_some(Origin::Machine) })
}

/// Hooks get slash commands as they were typed.
pub fn looks_like_command(text: &str) -> bool {
    let name = text.split_whitespace().next().and_then(|word| word.strip_prefix('/')).unwrap_or_default();
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | ':'))
}
