//! Wording by which a user decides something, or only wonders.

use crate::Cues;

const DECIDING: Cues = Cues(
    "from now on|going forward|let's switch|we're switching|we're moving to|changed my mind|decided|decision|let's stick|should stick|\
     stick to|stick with|go with|going with|going back to|let's go back to|switch back to|let's use|we'll use|we will use|stop using|\
     no longer use|change in plan|change of plan|always use|never use|must never|we never|we always|\
     今後は|今後、|ことにする|ことにした|ことにしま|にします|そうしよう|にしよう|やめて|やめます|方針|앞으로|하기로|결정|今后|以后|决定",
);
/// These lay down a rule when a sentence starts with them.
const ORDERING: Cues = Cues("always|never|don't ever|don't use|do not use");
const REPORTING: Cues = Cues("wrote|says|said|suggests|suggested|according to|によると|と言って|と書いて|라고|据说");
pub const WONDERING: Cues = Cues(
    "what if|what about|how about|hypothetical*|imagine|wonder*|suppose|should we|would|?|？|もし|かな|だろう|만약|如果|假如",
);

/// What a sentence says in the user's own name: nothing that is quoted, reported or only wondered about.
pub fn asserted(sentence: &str) -> String {
    let parts: Vec<&str> = sentence.split(['"', '“', '”', '「', '」']).collect();
    // With an odd number of marks, the quotation runs on from or into another sentence.
    if parts.len().is_multiple_of(2) || WONDERING.occur_in(sentence) {
        return String::new();
    }
    let own = parts.into_iter().step_by(2).collect::<Vec<_>>().join(" ");
    let is_reported = REPORTING.occur_in(&own) && !Cues("i said|we said").occur_in(&own);
    if is_reported { String::new() } else { own }
}

/// The same, but wondering is left for `speech` to tell, and a short quotation stays as a name.
pub fn unquoted(sentence: &str) -> String {
    let parts: Vec<&str> = sentence.split(['"', '“', '”', '「', '」']).collect();
    let own = parts.iter().copied().step_by(2).collect::<Vec<_>>().join(" `x` ");
    let is_reported = REPORTING.occur_in(&own) && !Cues("i said|we said").occur_in(&own);
    if parts.len().is_multiple_of(2) || is_reported || own.ends_with(['?', '？']) { String::new() } else { own }
}

/// The user chooses something, or lays down a rule.
pub fn decides(sentence: &str) -> bool {
    let own = asserted(sentence);
    DECIDING.occur_in(&own) || ORDERING.start(&own) && !Cues("never mind").start(&own)
}

#[test]
fn only_the_users_own_rule_is_a_decision() {
    for rule in ["Never log passwords.", "We're going back to \"npm\".", "今後、Goを使うことにします。"] {
        assert!(decides(rule), "{rule}");
    }
    for other in ["Never mind.", "It has \"always use tabs\".", "Sam says we always use tabs.", "Suppose we always do."]
    {
        assert!(!decides(other), "{other}");
    }
}
