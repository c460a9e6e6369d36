//! The pool of connections, and the schema's numbered migrations.

use crate::net::cryptography;
use anyhow::{Context, Result, ensure};
use deadpool_postgres::{GenericClient, Manager, Object, Pool, Runtime};
use rustls_platform_verifier::BuilderVerifierExt;
use std::net::IpAddr;
use std::time::Duration;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

/// Only ever added to.
const MIGRATIONS: &[&str] = &[include_str!("migrations/001_initial.sql")];
/// Any number that no other user of the database locks.
const MIGRATION_LOCK: i64 = 0x6461_7962_6f6f_6b00;
const CONNECTIONS: usize = 16;
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Database(Pool);

fn is_on_this_machine(host: &Host) -> bool {
    match host {
        Host::Tcp(name) => name == "localhost" || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback()),
        #[cfg(unix)]
        Host::Unix(_) => true,
    }
}

fn configured() -> Result<Config> {
    let hint = "hint: it looks like postgres://daybook:PASSWORD@db.example/daybook?sslmode=require";
    let url = std::env::var("DATABASE_URL").ok().with_context(|| format!("DATABASE_URL is not set\n{hint}"))?;
    // The driver has no word for verifying, and here every certificate is verified.
    let url =
        url.trim().replace("sslmode=verify-full", "sslmode=require").replace("sslmode=verify-ca", "sslmode=require");
    let mut config: Config = url.parse().with_context(|| format!("DATABASE_URL cannot be read\n{hint}"))?;
    // A distribution's PostgreSQL offers a certificate that nobody has signed.
    if config.get_ssl_mode() == SslMode::Prefer && config.get_hosts().iter().all(is_on_this_machine) {
        config.ssl_mode(SslMode::Disable);
    }
    config.application_name("daybook-server").keepalives_idle(6 * PATIENCE);
    Ok(config)
}

impl Database {
    pub async fn open() -> Result<Self> {
        let (config, tls) = (configured()?, rustls::ClientConfig::builder_with_provider(cryptography()));
        let tls = tls.with_safe_default_protocol_versions()?;
        let tls = match config.get_ssl_mode() {
            SslMode::Disable => tls.with_root_certificates(rustls::RootCertStore::empty()),
            _ => tls.with_platform_verifier().context("cannot load this system's certificates")?,
        };
        let pool = Pool::builder(Manager::new(config, MakeRustlsConnect::new(tls.with_no_client_auth())));
        let pool = pool.max_size(CONNECTIONS).wait_timeout(Some(PATIENCE)).create_timeout(Some(PATIENCE));
        let database = Database(pool.runtime(Runtime::Tokio1).build()?);
        let hint = "hint: check DATABASE_URL; SSL_CERT_FILE names the certificate of a private authority";
        let connection = database.connection().await.with_context(|| format!("cannot reach the database\n{hint}"))?;
        migrate(connection).await.map(|()| database)
    }

    pub async fn connection(&self) -> Result<Object> {
        Ok(self.0.get().await?)
    }

    pub fn connections_in_use(&self) -> usize {
        let status = self.0.status();
        status.size.saturating_sub(status.available)
    }
}

async fn migrate(mut connection: Object) -> Result<()> {
    let transaction = connection.transaction().await?;
    transaction.execute("SELECT pg_advisory_xact_lock($1)", &[&MIGRATION_LOCK]).await?;
    let encoding: String = transaction.query_one("SHOW server_encoding", &[]).await?.get(0);
    ensure!(
        ["UTF8", "SQL_ASCII"].contains(&encoding.as_str()),
        "the database's encoding is {encoding}\nhint: make one with `createdb --encoding=UTF8 --template=template0`"
    );
    transaction.batch_execute("CREATE TABLE IF NOT EXISTS migrations (number integer PRIMARY KEY)").await?;
    let applied: i64 = transaction.query_one("SELECT count(*) FROM migrations", &[]).await?.get(0);
    ensure!(
        applied as usize <= MIGRATIONS.len(),
        "a newer daybook-server has upgraded the database\nhint: upgrade this one"
    );
    for (number, migration) in (1_i32..).zip(MIGRATIONS).skip(applied as usize) {
        transaction
            .batch_execute(migration)
            .await
            .with_context(|| format!("migration {number} failed, and changed nothing"))?;
        transaction.execute("INSERT INTO migrations VALUES ($1)", &[&number]).await?;
    }
    Ok(transaction.commit().await?)
}

/// Sets `count` numbers aside, and returns the one before them. The project is this transaction's until it ends.
/// Numbers follow the clock, so that none is given twice after a restore from a backup.
pub async fn reserve(transaction: &impl GenericClient, project: i32, count: usize) -> Result<i64> {
    let sql =
        "UPDATE projects SET head = greatest(head, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint) + $2
               WHERE id = $1 RETURNING head - $2";
    let reserve = transaction.prepare_cached(sql).await?;
    Ok(transaction.query_one(&reserve, &[&project, &(count as i64)]).await?.get(0))
}
