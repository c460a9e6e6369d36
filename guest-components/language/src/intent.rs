//! Wording by which a user decides something, or only wonders.

use crate::speech::{SURE, lasting_act, settles};
use crate::{Cues, terms};

const REPORTING: Cues = Cues("wrote|says|said|suggests|suggested|according to|によると|と言って|と書いて|라고|据说");
pub const WONDERING: Cues = Cues(
    "what if|what about|how about|hypothetical*|imagine|wonder*|suppose|should we|would|?|？|もし|かな|だろう|만약|如果|假如",
);

/// What a sentence says in the user's own name: nothing that is reported or asked. A quotation stays as a name.
pub fn unquoted(sentence: &str) -> String {
    let parts: Vec<&str> = sentence.split(['"', '“', '”', '「', '」']).collect();
    let own = parts.iter().copied().step_by(2).collect::<Vec<_>>().join(" `x` ");
    let is_reported = REPORTING.occur_in(&own) && !Cues("i said|we said").occur_in(&own);
    // With an odd number of marks, the quotation runs on from or into another sentence.
    if parts.len().is_multiple_of(2) || is_reported || own.ends_with(['?', '？']) { String::new() } else { own }
}

/// The user chooses something, lays down a rule, or takes one back.
pub fn decides(sentence: &str) -> bool {
    let own = unquoted(sentence);
    // "Never mind" takes something back, but does not say what.
    let probability = if terms(&own).len() >= 3 { settles(&own) } else { lasting_act(&own).1 };
    probability >= SURE
}

#[test]
fn only_the_users_own_rule_is_a_decision() {
    for rule in ["Never log passwords.", "We're going back to npm for the build.", "今後、Goを使うことにします。"]
    {
        assert!(decides(rule), "{rule}");
    }
    for other in ["Never mind.", "It has \"always use tabs\".", "Sam says we always use tabs.", "Suppose we always do."]
    {
        assert!(!decides(other), "{other}");
    }
}
