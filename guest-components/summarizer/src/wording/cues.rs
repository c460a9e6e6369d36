//! The wording by which a sentence gives away its role.

use daybook_language::Cues;

/// Interjections and reports of completion, when punctuation follows them.
pub const INTERJECTION: Cues = Cues(
    "done|all done|perfect|excellent|great|good|good call|good catch|good instinct|good question|ok|okay|yes|no|right|sure|oh|\
     absolutely|exactly|correct|got it|fixed|found it|however|so|also|well|actually|note|summary|in short|short answer|tl;dr|\
     real|simple|clear|subtle|goal|verdict|root cause|result|conclusion|both done|one more|change in plan|change of plan|never mind|decision|\
     はい|了解|了解です|いいね|なるほど|まとめると|つまり|結論|네|好的|是的|总之",
);
/// Who did it, and how politely it was asked: a title needs neither.
pub const LEAD_IN: Cues = Cues(
    "i have|i've|i had|we have|we've|i|we|just|also|then|now|successfully|and|but|so|finally|already|only|\
     the root cause is that|the root cause was that|the problem is that|the problem was that|the issue is that|the issue was that|\
     the bug was that|the cause was that|it turns out that|it turns out|turns out|it looks like|looks like|note that|\
     you're right that|this means|this ensures that|found that|goal was|do you think we could|do you think we can|can you|could you|would you|can we|could we|please|let's|\
     help me|help to|need to|i'd like to|i'd like to ask you to|finished|first|i want to|i want you to|maybe|should|go ahead and|\
     一旦|じゃあ|では|请|帮我|我已经|我已|已经",
);
pub const ANNOUNCES_INTENT: Cues = Cues(
    "let me|i'll|i will|i'm going|i need|i can|i'd|i would|now i|now let|here's|here is|here are|want me|would you|do you|\
     let me know|waiting|feel free|if you|you can|you're ready|ready to|try|quick question|before i|looking at|tip",
);
/// Opens a sentence that leans on the one before it.
pub const POINTS_BACK: Cues = Cues(
    "it|its|it's|this|that|that's|these|those|they|they're|there|there's|both|all|everything|each|which|same|he|she|the same|\
     you|your|you're|my|one of|one|two of|either|neither|if|when|once|since|because|otherwise|for|with|without|as|or|given|per|\
     これ|それ|この|その|両|이것|그것|这|那|它",
);
pub const VAGUE: Cues = Cues(
    "it|this|that|these|those|them|here|above|below|following|you|your|me|my|i|as well|the fix|the fixes|the change|the changes|\
     the issue|the problem|the code|the solution|the rest|better|a few|several|some|various|things|something|everything|\
     これ|それ|以下|上記|さっき|두 가지|以上",
);
/// The cause follows.
pub const NAMES_CAUSE: Cues = Cues(
    "the most likely culprit is|the likely culprit is|the culprit is|the culprit was|the root cause is|the root cause was|root cause:|\
     the cause is|the cause was|the problem is|the problem was|the issue is|the issue was|the bug is|the bug was|\
     same root cause as before —|issue — it's|bug — it's|原因は|원인은|原因是",
);
/// Opens the paragraph in which a reply gives its advice.
pub const ADVISES: Cues =
    Cues("my recommendation|recommendation|i recommend|bottom line|takeaway|おすすめは|추천|建议");
pub const EXPLAINS: Cues = Cues(
    "because|root cause|caused by|the cause|the reason|culprit|due to|so the|instead of|rather than|turns out|the problem|the bug|\
     原因|ため|ので|理由|때문|원인|因为|导致|由于",
);
pub const CHANGE_VERB: Cues = Cues(
    "add|added|adds|adding|fix|fixed|fixes|fixing|update|updated|updating|remove|removed|removing|rename|renamed|renaming|move|moved|\
     moving|replace|replaced|switch|switched|implement|implemented|create|created|convert|converted|refactor|refactored|bump|bumped|\
     bumping|upgrade|upgraded|migrate|migrated|extract|extracted|change|changed|delete|deleted|drop|dropped|generate|generated|\
     rewrite|rewrote|rephrased|reworded|set up|set|enable|enabled|disable|disabled|revert|reverted|raise|raised|lower|lowered|\
     increase|increased|reduce|reduced|flatten|flattened|flattening|merge|merged|split|introduce|introduced|write|wrote|make|made|\
     improve|improved|configure|configured|install|installed|pin|pinned|use|used|re-add|tightened|wired|corrected|\
     researched|documented|simplified|precomputed|restored|ported|capped|cached",
);
pub const CHANGE_VERB_CJK: Cues = Cues(
    "追加|修正|作成|生成|変更|更新|削除|設定|移動|実装|導入|置き換え|記載|除外|반영|추가|수정|생성|변경|삭제|설정|이동|구현|고쳤|교체|\
     添加|新增|修复|创建|修改|删除|设置|移动|实现|改为|改成|替换|重构",
);
/// Shows that an English clause states something.
pub const STATES: Cues = Cues(
    "is|are|was|were|has|have|had|does|do|did|can|can't|cannot|will|won't|must|isn't|aren't|wasn't|weren't|doesn't|don't|didn't|now|\
     that's|it's|fails",
);
