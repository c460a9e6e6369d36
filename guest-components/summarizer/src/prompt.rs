//! What a prompt asks for, apart from its politeness and what was pasted into it.

use daybook_language::{Cues, clip, sentences, terms};

const AGREEING: Cues = Cues(
    "yes|yep|yeah|yup|sure|go ahead|do it|do that|do both|proceed|continue|apply|sounds good|lgtm|option|please do|try again|\
     うん|はい|じゃあ|続けて|お願い|いいね|それで|응|네|좋아|계속|그래|好的|好|是的|继续|可以|对",
);
/// Words of a prompt that only moves finished work along.
const ROUTINE: &str = "commit push pr pull request open create branch merge rebase force amend apply continue proceed go ahead good \
    great thanks thank looks lgtm try handle make new changes first both option sounds fine nice done \
    コミット プッシュ 一旦 커밋 푸시 계속 진행 좋아 해줘 提交 推送 继续 好的 可以";
const SHIPPING: Cues = Cues("commit|push|pr|pull request|rebase|コミット|プッシュ|커밋|푸시|提交|推送");
const ASKING: Cues = Cues("what|why|how|where|when|which|who|is|are|does|do|did|would|should|explain");

fn is_prose(line: &str) -> bool {
    let wordy = line.chars().filter(|c| c.is_alphabetic() || *c == ' ').count();
    let is_output = line.starts_with(['❯', '$', '>', '[', '{', '#', '|', '/'])
        || line.contains("://") && wordy < 30
        || line.contains(" --");
    !is_output && wordy * 10 >= line.chars().count() * 6
}

/// The sentences that the user typed, as far as they can be told from pasted output.
pub fn own_sentences(prompt: &str) -> Vec<&str> {
    let outside_fences = prompt.split("```").step_by(2).flat_map(str::lines);
    let lines: Vec<&str> =
        outside_fences.map(|line| line.trim().trim_end_matches('\\')).filter(|line| !line.is_empty()).collect();
    // In a long prompt, people write before and after what they paste.
    let is_edge = |index: usize| lines.len() <= 6 || index < 2 || index + 1 == lines.len();
    let typed =
        lines.iter().enumerate().filter(|&(index, line)| is_edge(index) && (is_prose(line) || lines.len() == 1));
    typed.flat_map(|(_, line)| sentences(line)).take(12).collect()
}

/// The request in the user's words, short enough to quote.
pub fn gist(prompt: &str, limit: usize) -> String {
    let own = own_sentences(prompt).join(" ");
    clip(if own.is_empty() { prompt.trim().lines().next().unwrap_or_default() } else { &own }, limit)
}

/// How many words name something beyond the routine of shipping.
pub fn substance(prompt: &str) -> usize {
    let routine = terms(ROUTINE);
    terms(&clip(prompt, 400)).iter().filter(|term| !routine.contains(term)).count()
}

/// "yes, apply that": it has no subject of its own.
pub fn only_agrees(prompt: &str) -> bool {
    let substance = substance(prompt);
    substance == 0 && prompt.chars().count() <= 40 && !Cues("what|why|how|どう|なに|何|なん").occur_in(prompt)
        || substance <= 2 && AGREEING.start(prompt.trim_start())
}

/// "ok, commit and open a PR".
pub fn only_ships(prompt: &str) -> bool {
    SHIPPING.occur_in(prompt) && substance(prompt) <= 2
}

pub fn is_question(sentence: &str) -> bool {
    sentence.ends_with(['?', '？'])
        || ASKING.start(sentence)
        || Cues("だろう|だろ|だっけ|かな|ですか|吗|까|나요").end(sentence)
}

/// What was planned before this prompt no longer holds.
pub fn changes_plan(prompt: &str) -> bool {
    Cues("change in plan|change of plan|change of plans|changed my mind|on second thoughts|方針変更|계획 변경|생각이 바뀌|改主意|never mind|nevermind|scratch that|forget that|on second thought|やっぱり|やめて|취소|算了").occur_in(&clip(prompt, 120))
}

/// The command that the user pasted to complain of.
pub fn failing_command(prompt: &str) -> Option<String> {
    let typed = prompt.lines().find_map(|line| line.strip_prefix("❯ ").or(line.strip_prefix("$ ")));
    let line = typed.or(prompt.lines().next().filter(|line| line.contains(" --")))?;
    crate::script::Script::of(line)
        .names()
        .next()?
        .filter(|_| Cues("error|fail*|not work|doesn't work").occur_in(prompt))
}

/// Rows such as `#141 14:02 🟡 A title ~131`.
pub fn is_pasted_index(prompt: &str) -> bool {
    let is_row = |line: &&str| {
        line.starts_with('#') && line.rsplit_once(" ~").is_some_and(|(_, cost)| cost.parse::<u32>().is_ok())
    };
    prompt.lines().map(str::trim).filter(is_row).count() >= 2
}
