//! Model-written memory, which is off by default.
//!
//! The offline observation always exists first, and a model's version only takes
//! its place, so no failure here loses anything. No hook ever calls a provider.

mod claude_cli;
pub mod client;
mod grounding;
pub mod meter;
mod reply;
mod request;
pub mod upgrade;

use crate::base::text::tokens;
use crate::domain::content::Content;
use crate::scrub::Scrubbed;
pub use request::key_route;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Set for a `claude` that Daybook runs, whose hooks, if any run, must do nothing.
pub const NESTED: &str = "DAYBOOK_MODEL_CALL";

struct Question {
    system: Scrubbed<Content>,
    prompt: Scrubbed<Content>,
    max_tokens: u32,
}

impl Question {
    fn tokens(&self) -> u64 {
        (tokens(&self.system.text) + tokens(&self.prompt.text)) as u64
    }
}

/// What is done about a model that thinks before it answers, which counts against its limit.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
enum Thinking {
    /// It has not run out yet. A model that does not think refuses the switches below.
    #[default]
    LeftAlone,
    GivenRoom,
    Low,
    Off,
}

impl Thinking {
    /// In tokens, beyond those of the answer.
    fn room(self) -> u32 {
        if self == Thinking::LeftAlone { 4000 } else { 16_000 }
    }
}

/// What one request may spend.
#[derive(Clone, Copy)]
struct Allowance {
    tokens: u32,
    thinking: Thinking,
}

struct Answer {
    /// Empty if the model declined.
    text: String,
    /// In and out together, if the provider says.
    tokens: Option<u64>,
    is_cut_off: bool,
    /// Set if it thought first, to what this provider lets one do about that.
    thought: Option<Thinking>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    /// Trying again soon may help.
    Passing,
    /// No request will do better, until the settings or the account change.
    Lasting,
    /// The provider refused it, and its status does not say whether it would take another.
    Refused,
    /// Only this request is at fault.
    OfRequest,
}

/// It never quotes the provider, whose words could hold the key or the text.
#[derive(Clone)]
pub struct Failure {
    pub cause: String,
    fault: Fault,
    retry_after: Option<Duration>,
    /// The provider may have done the work, and charged for it.
    may_have_cost: bool,
}

impl Failure {
    fn of(fault: Fault, cause: impl ToString) -> Self {
        Failure { cause: cause.to_string(), fault, retry_after: None, may_have_cost: false }
    }

    fn lasting(cause: impl ToString) -> Self {
        Failure::of(Fault::Lasting, cause)
    }

    fn passing(cause: impl ToString) -> Self {
        Failure::of(Fault::Passing, cause)
    }

    fn refused(cause: impl ToString) -> Self {
        Failure::of(Fault::Refused, cause)
    }

    fn unanswered(cause: impl ToString) -> Self {
        Failure { may_have_cost: true, ..Failure::passing(cause) }
    }
}

/// The sum of those counts in a reply's usage that it has.
fn total(usage: &serde_json::Value, counts: &[&str]) -> Option<u64> {
    counts.iter().filter_map(|count| usage[count].as_u64()).reduce(u64::saturating_add)
}

const ANTHROPIC_COUNTS: [&str; 4] =
    ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];
