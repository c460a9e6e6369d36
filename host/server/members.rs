//! Members and their tokens. A token is random, so a plain hash of it gives nothing away.

use super::access::Asker;
use super::audit::{self, ADMINISTRATOR};
use crate::base::{clock, sha256};
use crate::domain::project_name::ProjectPattern;
use anyhow::{Result, ensure};
use deadpool_postgres::{GenericClient, Object};
use serde::Serialize;
use serde_json::json;
use tokio_postgres::Row;
use uuid::Uuid;

pub const TOKEN_PREFIX: &str = "daybook_token_";
const COLUMNS: &str = "name, projects, read_only, expires_at";

#[derive(Serialize)]
pub struct Member {
    pub name: String,
    pub projects: Vec<String>,
    pub read_only: bool,
    pub expires_at: Option<i64>,
}

impl Member {
    fn of(row: Row) -> Self {
        Member { name: row.get(0), projects: row.get(1), read_only: row.get(2), expires_at: row.get(3) }
    }

    pub fn has_expired(&self) -> bool {
        self.expires_at.is_some_and(|at| at <= clock::now())
    }
}

/// Returns the token.
pub async fn add(db: &mut Object, member: &Member) -> Result<String> {
    let Member { name, projects, read_only, expires_at } = member;
    let token = format!("{TOKEN_PREFIX}{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple());
    let transaction = db.transaction().await?;
    let insert = "INSERT INTO members VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING";
    let added =
        transaction.execute(insert, &[name, &sha256(token.as_bytes()), projects, read_only, expires_at]).await?;
    ensure!(
        added == 1,
        "{name} is a member already\nhint: remove and add them for a new token; their records stay theirs"
    );
    audit::record(&transaction, ADMINISTRATOR, "member-added", json!(member)).await?;
    transaction.commit().await?;
    Ok(token)
}

pub async fn remove(db: &mut Object, name: &str) -> Result<()> {
    let transaction = db.transaction().await?;
    let removed = transaction.execute("DELETE FROM members WHERE name = $1", &[&name]).await?;
    ensure!(removed == 1, "there is no member {name:?}\nhint: `daybook-server member list` shows them");
    audit::record(&transaction, ADMINISTRATOR, "member-removed", json!({ "name": name })).await?;
    Ok(transaction.commit().await?)
}

pub async fn all(db: &impl GenericClient) -> Result<Vec<Member>> {
    Ok(db
        .query(&format!("SELECT {COLUMNS} FROM members ORDER BY name"), &[])
        .await?
        .into_iter()
        .map(Member::of)
        .collect())
}

/// Asked for each request, so that a removal holds at once on every instance.
pub async fn holder_of(db: &impl GenericClient, token: &str) -> Result<Option<Asker>> {
    let find = db.prepare_cached(&format!("SELECT {COLUMNS} FROM members WHERE token_sha256 = $1")).await?;
    let member = db.query_opt(&find, &[&sha256(token.as_bytes())]).await?.map(Member::of);
    Ok(member.filter(|member| !member.has_expired()).map(|Member { name, projects, read_only, .. }| {
        let readable: Vec<_> = projects.into_iter().map(ProjectPattern).collect();
        let writable = if read_only { Vec::new() } else { readable.clone() };
        Asker { identity: format!("member {name}"), name, readable, writable }
    }))
}
