//! Which id a record has after it is derived again, and where the id of one that is gone leads.

use crate::domain::ids::{EventId, RecordId};
use crate::domain::memory::{Memory, Record};
use std::collections::HashSet;

/// A record as it was stored before.
#[derive(Clone, Copy)]
pub struct Earlier {
    pub id: RecordId,
    pub record: Record,
    pub first_event: EventId,
}

/// For each of `new`, the id that it keeps: that of the record with its first event.
pub fn kept_ids(earlier: &[Earlier], new: &[&Memory]) -> Vec<Option<RecordId>> {
    // A session has one summary, which keeps its id, unless an import brought several.
    let has_one_summary = earlier.iter().filter(|old| old.record == Record::Summary).count() == 1
        && new.iter().filter(|memory| memory.record == Record::Summary).count() == 1;
    let is_same = |old: &Earlier, memory: &Memory| {
        old.record == memory.record
            && (old.first_event == memory.events[0] || old.record == Record::Summary && has_one_summary)
    };
    new.iter().map(|memory| earlier.iter().find(|old| is_same(old, memory)).map(|old| old.id)).collect()
}

/// The position of the one that now holds its first event, if any does.
pub fn heir(old: &Earlier, new: &[&Memory]) -> Option<usize> {
    let holder = |record| new.iter().position(|it| it.record == record && it.events.contains(&old.first_event));
    // A summary stands for its whole session, so no other record's id may come to mean it, nor the reverse.
    holder(old.record).or_else(|| holder(Record::Exchange).filter(|_| old.record == Record::Observation))
}

/// A session's events after an erasure.
pub struct Remains {
    pub kept: HashSet<EventId>,
    /// Those that are a whole record, such as a note.
    pub stated: HashSet<EventId>,
    /// The one that its summary hangs on.
    pub opening: Option<EventId>,
}

pub struct Rehung {
    /// The first gives it its identity.
    pub left: Vec<EventId>,
    /// Its pins and corrections may hang on these.
    pub lost: Vec<EventId>,
}

/// For each record, the events that it hangs on now. `None` if none is left that is not another's identity.
pub fn rehang(records: &[&Memory], remains: &Remains) -> Vec<Option<Rehung>> {
    let mut identities: HashSet<(Record, EventId)> = records.iter().map(|it| (it.record, it.events[0])).collect();
    let rehang_one = |memory: &&Memory| {
        let (record, first) = (memory.record, memory.events[0]);
        let (mut left, mut lost): (Vec<EventId>, Vec<EventId>) =
            memory.events.iter().partition(|event| remains.kept.contains(event));
        if record == Record::Summary && !remains.stated.contains(&first) && !remains.kept.contains(&first) {
            left = Vec::from_iter(remains.opening);
        }
        lost.retain(|&event| event == first || !identities.contains(&(record, event)));
        let identity = left.iter().position(|&event| event == first || identities.insert((record, event)))?;
        left.swap(0, identity);
        Some(Rehung { left, lost })
    };
    records.iter().map(rehang_one).collect()
}

#[test]
fn a_record_that_loses_its_first_event_takes_no_others_identity() {
    let ids = |events: &[i64]| events.iter().copied().map(EventId).collect::<Vec<_>>();
    let records = [&[1, 2, 3][..], &[2], &[4]].map(|events| Memory::new(Record::Observation, ids(events)));
    let remains = Remains { kept: ids(&[2, 3]).into_iter().collect(), stated: HashSet::new(), opening: None };
    let left: Vec<_> = rehang(&records.each_ref(), &remains).into_iter().map(|it| it.map(|it| it.left)).collect();
    assert_eq!(left, [Some(ids(&[3, 2])), Some(ids(&[2])), None]);
}

#[test]
fn an_id_stays_with_its_first_event_and_never_passes_to_a_summary() {
    let memory = |record, events: &[i64]| Memory::new(record, events.iter().copied().map(EventId).collect());
    let old = |event| Earlier { id: RecordId(event + 40), record: Record::Observation, first_event: EventId(event) };
    let new =
        [memory(Record::Summary, &[1, 4]), memory(Record::Exchange, &[2, 3]), memory(Record::Observation, &[1, 2])];
    let new: Vec<&Memory> = new.iter().collect();
    assert_eq!(kept_ids(&[old(1), old(2)], &new), [None, None, Some(RecordId(41))]);
    assert_eq!([2, 3, 4].map(|event| heir(&old(event), &new)), [Some(2), Some(1), None]);
}
