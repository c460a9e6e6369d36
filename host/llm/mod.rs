//! Model-written memory, which is off by default.
//!
//! The offline observation always exists first, and a model's version only takes
//! its place, so no failure here loses anything. No hook ever calls a provider.

mod claude_cli;
pub mod client;
mod grounding;
mod http;
pub mod upgrade;

use crate::domain::content::Content;
use crate::scrub::Scrubbed;
pub use http::key_route;
use std::time::Duration;

/// Set for a `claude` that Daybook runs, whose hooks, if any run, must do nothing.
pub const NESTED: &str = "DAYBOOK_MODEL_CALL";

pub struct Question {
    system: Scrubbed<Content>,
    prompt: Scrubbed<Content>,
    max_tokens: u32,
}

pub struct Answer {
    /// Empty if the model declined.
    text: String,
    /// In and out together, if the provider says.
    tokens: Option<u64>,
}

/// It never quotes the provider, whose words could hold the key or the text.
#[derive(Clone)]
pub struct Failure {
    pub cause: String,
    /// Trying again soon may help.
    is_passing: bool,
    retry_after: Option<Duration>,
    /// The provider may have done the work, and charged for it.
    may_have_cost: bool,
}

impl Failure {
    fn lasting(cause: impl ToString) -> Self {
        Failure { cause: cause.to_string(), is_passing: false, retry_after: None, may_have_cost: false }
    }

    fn passing(cause: impl ToString) -> Self {
        Failure { is_passing: true, ..Failure::lasting(cause) }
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
