//! Takes members' records, and hands out a project's changes in the order in which they committed.

use super::access::Asker;
use super::{audit, database, erasing, search};
use crate::base::clock;
use crate::domain::content::{Content, Key};
use crate::domain::ids::SessionName;
use crate::scrub::Scrubbers;
use crate::transfer::portable::checked;
use crate::transfer::protocol::{Change, LARGEST_BODY, MOST_RECORDS, Page, Pull, Push, Sent, source};
use crate::transfer::team::{as_teammates, event_id};
use anyhow::Result;
use deadpool_postgres::{GenericClient, Object};
use serde_json::json;
use std::collections::BTreeMap;
use tokio_postgres::Row;

/// A record that has passed the scrubbers.
pub struct Admitted {
    session: String,
    id: String,
    at: i64,
    content: Option<Content>,
    terms: String,
}

/// The start of the id that clients have for it.
fn uid_of(event: &str) -> String {
    event.trim_start_matches(SessionName::TEAM).chars().filter(char::is_ascii_hexdigit).take(16).collect()
}

/// What is no record counts as taken back. It bears the member's name, whatever the client called them.
pub fn admit(scrubbers: &Scrubbers, member: &str, records: Vec<Sent>) -> Result<Vec<Admitted>> {
    let admit_one = |Sent { session, id, at, content }| {
        let fields = content.and_then(|content| as_teammates(&content, "")).map(checked);
        let scrubbed = scrubbers.scrub_uncut(Vec::from_iter(fields))?.pop();
        let content = scrubbed.map(|content| (*content).clone().with(Key::Author, member));
        let terms = content.as_ref().map(search::terms_to_index).unwrap_or_default();
        Ok(Admitted { session, id, at: at.clamp(0, clock::now()), content, terms })
    };
    records.into_iter().map(admit_one).collect()
}

/// Its id and its head.
async fn project_called(db: &impl GenericClient, name: &str) -> Result<Option<(i32, i64)>> {
    let find = db.prepare_cached("SELECT id, head FROM projects WHERE name = $1").await?;
    Ok(db.query_opt(&find, &[&name]).await?.map(|row| (row.get(0), row.get(1))))
}

/// Only the machine that took a record back can bring it again: another's copy is just out of date.
const UPSERT: &str = "
    INSERT INTO records AS old
        (uid, project_id, change, sender, member, machine, session, id, at, content, words, corrects, erased_by)
    SELECT uid, $1, $2 + position, $3, $4, $5, session, id, at, content,
           CASE WHEN content IS NOT NULL THEN array_to_tsvector(string_to_array(words, ' ')) END,
           nullif(corrects, ''), CASE WHEN content IS NULL THEN 'author' END
    FROM unnest($6::text[], $7::text[], $8::text[], $9::bigint[], $10::text[], $11::text[], $12::text[])
         WITH ORDINALITY AS sent (uid, session, id, at, content, words, corrects, position)
    ON CONFLICT (uid, project_id) DO UPDATE
    SET (change, member, machine, at, content, words, corrects, erased_by) =
        (excluded.change, excluded.member, excluded.machine, excluded.at, excluded.content, excluded.words,
         excluded.corrects, excluded.erased_by)
    WHERE old.sender = excluded.sender
      AND (old.content IS DISTINCT FROM excluded.content OR old.content IS NOT NULL AND old.at != excluded.at)
      AND (old.erased_by IS NULL OR old.erased_by = 'retention' OR old.erased_by = 'author' AND old.machine = $5)
    RETURNING uid, content IS NULL";

/// Returns the receipt. What is older than retention allows is left out.
pub async fn push(db: &mut Object, asker: &Asker, push: &Push, records: Vec<Admitted>) -> Result<i64> {
    let (Push { project: name, machine, .. }, sender) = (push, asker.as_sender(&push.project));
    let add = "INSERT INTO projects (name) SELECT $1 WHERE NOT EXISTS (SELECT FROM projects WHERE name = $1) ON CONFLICT DO NOTHING";
    db.execute(&db.prepare_cached(add).await?, &[name]).await?;
    let (project, _) = project_called(db, name).await?.unwrap_or_default();
    let kept_since = erasing::kept_since(erasing::retention_days(db).await?);
    let kept = records.into_iter().filter(|it| it.content.is_none() || it.at >= kept_since);
    let by_uid: BTreeMap<String, Admitted> =
        kept.map(|it| (uid_of(&event_id(&source(&sender, &it.session), &it.id)), it)).collect();
    let column = |of: &dyn Fn(&Admitted) -> String| by_uid.values().map(of).collect::<Vec<_>>();
    let (uids, times): (Vec<&String>, Vec<i64>) = by_uid.iter().map(|(uid, it)| (uid, it.at)).unzip();
    let contents: Vec<_> = by_uid.values().map(|it| it.content.as_ref().map(|it| json!(it).to_string())).collect();
    let (sessions, ids) = (column(&|it| it.session.clone()), column(&|it| it.id.clone()));
    let words = column(&|it| search::with_markers(&it.terms, project, it.at));
    let corrected = column(&|it| it.content.as_ref().map(|it| uid_of(it.get(Key::Parent))).unwrap_or_default());

    let transaction = db.transaction().await?;
    let before = database::reserve(&transaction, project, by_uid.len()).await?;
    let upsert = transaction.prepare_cached(UPSERT).await?;
    let changed = transaction
        .query(
            &upsert,
            &[
                &project,
                &before,
                &sender,
                &asker.name,
                machine,
                &uids,
                &sessions,
                &ids,
                &times,
                &contents,
                &words,
                &corrected,
            ],
        )
        .await?;
    let erased: Vec<String> = changed.iter().filter(|row| row.get(1)).map(|row| row.get(0)).collect();
    erasing::erase_corrections_of(&transaction, project, erased.clone()).await?;
    let sign = "INSERT INTO receipts VALUES ($1, $2, $3) ON CONFLICT (sender, machine) DO UPDATE SET change = $3";
    transaction.execute(&transaction.prepare_cached(sign).await?, &[&sender, machine, &before]).await?;
    let details =
        json!({ "project": name, "machine": machine, "written": changed.len() - erased.len(), "erased": erased });
    audit::record(&transaction, &asker.name, "push", details).await?;
    transaction.commit().await?;
    Ok(before)
}

/// A machine is not told of its own doing. The last condition keeps a page of large records small.
const CHANGES: &str = "
    SELECT * FROM (
        SELECT sender, session, id, at, content, erased_by, change,
               sum(octet_length(content)) OVER (ORDER BY change ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes
        FROM records WHERE project_id = $1 AND change > $2 AND change <= $3
            AND (sender != $4 OR machine != $5 OR erased_by IN ('administrator', 'retention'))
        ORDER BY change LIMIT $6
    ) AS page WHERE coalesce(bytes, 0) < $7 ORDER BY change";

fn change_of(row: &Row) -> Result<Change> {
    let content = row.get::<_, Option<&str>>(4).map(serde_json::from_str).transpose()?;
    let record = Sent { session: row.get(1), id: row.get(2), at: row.get(3), content };
    Ok(Change { sender: row.get(0), record, erased_by: serde_json::from_value(json!(row.get::<_, Option<&str>>(5)))? })
}

pub async fn pull(db: &Object, asker: &Asker, Pull { project: name, machine, after }: &Pull) -> Result<Page> {
    let (sender, (project, head)) = (asker.as_sender(name), project_called(db, name).await?.unwrap_or_default());
    let receipt = db.prepare_cached("SELECT change FROM receipts WHERE sender = $1 AND machine = $2").await?;
    let receipt = db.query_opt(&receipt, &[&sender, machine]).await?.map_or(0, |row| row.get(0));
    let mut rows = Vec::new();
    if head > *after {
        let (changes, most) = (db.prepare_cached(CHANGES).await?, [MOST_RECORDS as i64, LARGEST_BODY as i64]);
        rows = db.query(&changes, &[&project, after, &head, &sender, machine, &most[0], &most[1]]).await?;
    }
    if !rows.is_empty() {
        audit::record(db, &asker.name, "pull", json!({ "project": name, "machine": machine, "records": rows.len() }))
            .await?;
    }
    let cursor = rows.last().map_or(head.max(*after), |row| row.get(6));
    let changes = rows.iter().map(change_of).collect::<Result<_>>()?;
    Ok(Page { changes, cursor, more: cursor < head, receipt, sender, read_only: !asker.may_write(name) })
}
