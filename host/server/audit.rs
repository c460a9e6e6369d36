//! Who did what, and when. It holds names, ids and counts, and never a record's text or a query.

use crate::base::clock;
use anyhow::Result;
use deadpool_postgres::GenericClient;
use serde_json::{Value, json};

pub const ADMINISTRATOR: &str = "(administrator)";

/// Within the transaction of what it records, where there is one.
pub async fn record(db: &impl GenericClient, actor: &str, action: &str, details: Value) -> Result<()> {
    let insert = db.prepare_cached("INSERT INTO audit (at, actor, action, details) VALUES ($1, $2, $3, $4)").await?;
    db.execute(&insert, &[&clock::now(), &actor, &action, &details]).await?;
    Ok(())
}

pub async fn latest(db: &impl GenericClient, actor: Option<&str>, most: i64) -> Result<Vec<Value>> {
    let sql = "SELECT at, actor, action, details FROM audit WHERE $1::text IS NULL OR actor = $1 ORDER BY number DESC LIMIT $2";
    let entries = db.query(sql, &[&actor, &most]).await?.into_iter().rev().map(|row| {
        let (actor, action, details): (String, String, Value) = (row.get(1), row.get(2), row.get(3));
        json!({ "at": clock::iso(row.get(0)), "actor": actor, "action": action, "details": details })
    });
    Ok(entries.collect())
}
