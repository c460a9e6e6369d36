//! Erases for the administrator and for retention. A record's corrections go with it, since they may repeat it.

use super::{audit, database};
use crate::base::clock;
use crate::domain::content::Content;
use crate::transfer::protocol::Eraser;
use anyhow::Result;
use deadpool_postgres::{GenericClient, Object};
use serde_json::json;
use std::collections::BTreeMap;

const BATCH: i64 = 2000;

pub struct Doomed {
    pub uid: String,
    pub project_id: i32,
    pub project: String,
    pub content: Content,
}

/// What is absent or empty narrows nothing.
#[derive(Default)]
pub struct Selection {
    pub uids: Vec<String>,
    pub member: Option<String>,
    pub projects: Option<Vec<i32>>,
    pub before: Option<i64>,
}

/// Each id with its name.
pub async fn projects(db: &impl GenericClient) -> Result<Vec<(i32, String)>> {
    let rows = db.query(&db.prepare_cached("SELECT id, name FROM projects").await?, &[]).await?;
    Ok(rows.into_iter().map(|row| (row.get(0), row.get(1))).collect())
}

/// The next few whose ids come `after`.
pub async fn select(db: &impl GenericClient, selection: &Selection, after: &str) -> Result<Vec<Doomed>> {
    let Selection { uids, member, projects, before } = selection;
    let sql = "SELECT uid, project_id, name, content FROM records JOIN projects ON projects.id = project_id
               WHERE content IS NOT NULL AND uid > $1 AND (cardinality($2::text[]) = 0 OR uid = ANY ($2))
                 AND ($3::text IS NULL OR member = $3) AND ($4::integer[] IS NULL OR project_id = ANY ($4))
                 AND ($5::bigint IS NULL OR at < $5) ORDER BY uid LIMIT $6";
    let rows = db.query(sql, &[&after, uids, member, projects, before, &BATCH]).await?.into_iter();
    rows.map(|row| {
        Ok(Doomed {
            uid: row.get(0),
            project_id: row.get(1),
            project: row.get(2),
            content: serde_json::from_str(row.get(3))?,
        })
    })
    .collect()
}

async fn blank(transaction: &impl GenericClient, project: i32, uids: &[String], eraser: Eraser) -> Result<u64> {
    let before = database::reserve(transaction, project, uids.len()).await?;
    let sql = "UPDATE records SET (change, content, words, corrects, erased_by) = ($2 + position, NULL, NULL, NULL, $4)
               FROM unnest($3::text[]) WITH ORDINALITY AS named (uid, position)
               WHERE records.uid = named.uid AND project_id = $1 AND content IS NOT NULL";
    Ok(transaction.execute(sql, &[&project, &before, &uids, &json!(eraser).as_str()]).await?)
}

pub async fn erase_corrections_of(transaction: &impl GenericClient, project: i32, mut uids: Vec<String>) -> Result<()> {
    while !uids.is_empty() {
        let sql = "SELECT uid FROM records WHERE corrects = ANY ($2) AND project_id = $1";
        uids = transaction.query(sql, &[&project, &uids]).await?.into_iter().map(|row| row.get(0)).collect();
        if !uids.is_empty() {
            blank(transaction, project, &uids, Eraser::Author).await?;
        }
    }
    Ok(())
}

/// `records` are each a project's id and a record's.
pub async fn erase(db: &mut Object, records: Vec<(i32, String)>, eraser: Eraser, actor: &str) -> Result<()> {
    let (mut by_project, names) = (BTreeMap::<i32, Vec<String>>::new(), BTreeMap::from_iter(projects(db).await?));
    records.into_iter().for_each(|(project, uid)| by_project.entry(project).or_default().push(uid));
    for (project, uids) in by_project {
        for batch in uids.chunks(BATCH as usize) {
            let transaction = db.transaction().await?;
            // Another instance may have been quicker.
            if blank(&transaction, project, batch, eraser).await? > 0 {
                erase_corrections_of(&transaction, project, batch.into()).await?;
                audit::record(&transaction, actor, "erase", json!({ "project": names.get(&project), "erased": batch }))
                    .await?;
                transaction.commit().await?;
            }
        }
    }
    Ok(())
}

pub async fn retention_days(db: &impl GenericClient) -> Result<i32> {
    Ok(db.query_one(&db.prepare_cached("SELECT days FROM retention").await?, &[]).await?.get(0))
}

pub fn kept_since(days: i32) -> i64 {
    if days == 0 { i64::MIN } else { clock::now() - i64::from(days) * clock::DAY }
}

pub async fn expire(db: &mut Object) -> Result<()> {
    let since = kept_since(retention_days(db).await?);
    loop {
        let sql = "SELECT project_id, uid FROM records WHERE content IS NOT NULL AND at < $1 LIMIT $2";
        let old: Vec<_> = db.query(sql, &[&since, &BATCH]).await?.iter().map(|row| (row.get(0), row.get(1))).collect();
        if old.is_empty() {
            return Ok(());
        }
        erase(db, old, Eraser::Retention, "(retention)").await?;
    }
}
