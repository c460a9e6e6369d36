//! `serve`: connections, TLS, the upkeep beside them, and a shutdown that finishes what was begun.

use super::database::Database;
use super::erasing;
use super::metrics::Metrics;
use super::oidc::{self, Issuer};
use super::routes::{self, Server};
use crate::base::home::Home;
use crate::catalog::Catalog;
use crate::cli::output::say;
use crate::net::{Net, cryptography};
use crate::scrub::Scrubbers;
use crate::settings::Settings;
use anyhow::{Context, Result, ensure};
use axum::{Extension, Router};
use governor::{Quota, RateLimiter};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use hyper_util::service::TowerToHyperService;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

const MOST_CONNECTIONS: usize = 900;
const TO_SEND_HEADERS: Duration = Duration::from_secs(10);
const TO_FINISH: Duration = Duration::from_secs(25);
const BETWEEN_UPKEEPS: Duration = Duration::from_secs(60);
const BAD_TOKENS_A_MINUTE: NonZeroU32 = NonZeroU32::new(120).unwrap();

#[derive(clap::Args)]
pub struct Serve {
    /// Port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7717")]
    listen: String,
    /// The certificate chain, as PEM
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// Its private key, as PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Speak plain HTTP beyond loopback, to a proxy that ends TLS
    #[arg(long, conflicts_with = "tls_cert")]
    behind_proxy: bool,
    /// For each member, on this instance
    #[arg(long, value_name = "N", default_value = "600")]
    requests_per_minute: NonZeroU32,
    #[command(flatten)]
    oidc: oidc::Options,
}

fn acceptor(chain: &Path, key: &Path) -> Result<TlsAcceptor> {
    let unreadable = |file: &Path| format!("cannot read {} as PEM", file.display());
    let certificates =
        CertificateDer::pem_file_iter(chain).and_then(Iterator::collect).with_context(|| unreadable(chain))?;
    let key = PrivateKeyDer::from_pem_file(key).with_context(|| unreadable(key))?;
    let config = rustls::ServerConfig::builder_with_provider(cryptography()).with_safe_default_protocol_versions()?;
    let config = config.with_no_client_auth().with_single_cert(certificates, key);
    Ok(Arc::new(config.context("--tls-cert and --tls-key are not a certificate and its key")?).into())
}

fn server(database: Database, requests_per_minute: NonZeroU32, oidc: oidc::Options) -> Result<Server> {
    let home = Home::locate()?;
    home.create()?;
    let mut settings = Settings::load(&home)?;
    settings.capture.redact = true;
    Ok(Server {
        database,
        scrubbers: Scrubbers::load(&Catalog::open(&home, &settings)?)?,
        issuer: Issuer::of(oidc, || Net::open(&home, &settings, "oidc"))?,
        metrics: Metrics::new(),
        requests: RateLimiter::keyed(Quota::per_minute(requests_per_minute)),
        failures: RateLimiter::keyed(Quota::per_minute(BAD_TOKENS_A_MINUTE)),
    })
}

async fn keep_up(server: Arc<Server>) {
    loop {
        if let Err(error) = async { erasing::expire(&mut server.database.connection().await?).await }.await {
            eprintln!("retention waits for its next turn: {error:#}");
        }
        server.requests.retain_recent();
        server.failures.retain_recent();
        sleep(BETWEEN_UPKEEPS).await;
    }
}

#[cfg(unix)]
fn told_to_stop() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move { _ = tokio::select! { it = terminate.recv() => it, it = interrupt.recv() => it } })
}

#[cfg(windows)]
fn told_to_stop() -> Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}

/// A connection that breaks is the client's to make again.
async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, router: Router, watcher: Watcher) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(TO_SEND_HEADERS).max_buf_size(64 * 1024);
    _ = watcher.watch(http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router))).await;
}

async fn accept(
    listener: TcpListener,
    tls: Option<TlsAcceptor>,
    router: Router,
    open: &GracefulShutdown,
) -> Result<()> {
    let room = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    loop {
        let place = room.clone().acquire_owned().await?;
        let Ok((stream, peer)) = listener.accept().await else {
            // Out of file handles, which others will free.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        _ = stream.set_nodelay(true);
        let (tls, router, watcher) = (tls.clone(), router.clone().layer(Extension(peer.ip())), open.watcher());
        tokio::spawn(async move {
            let _place = place;
            let Some(tls) = tls else { return converse(stream, router, watcher).await };
            if let Ok(Ok(stream)) = timeout(TO_SEND_HEADERS, tls.accept(stream)).await {
                converse(stream, router, watcher).await;
            }
        });
    }
}

pub async fn serve(database: Database, serve: Serve) -> Result<()> {
    let Serve { listen, tls_cert, tls_key, behind_proxy, requests_per_minute, oidc } = serve;
    let tls = tls_cert.zip(tls_key).map(|(chain, key)| acceptor(&chain, &key)).transpose()?;
    let listener = TcpListener::bind(&listen).await;
    let listener = listener
        .with_context(|| format!("cannot listen on {listen}\nhint: give a free address, such as 127.0.0.1:0"))?;
    let address = listener.local_addr()?;
    ensure!(
        tls.is_some() || behind_proxy || address.ip().is_loopback(),
        "plain HTTP is for loopback only\nhint: pass --tls-cert and --tls-key, or --behind-proxy"
    );
    let server = Arc::new(tokio::task::block_in_place(|| server(database, requests_per_minute, oidc))?);
    let (stop, open) = (told_to_stop()?, GracefulShutdown::new());
    say(format!("{}://{address}", if tls.is_some() { "https" } else { "http" }))?;
    tokio::select! {
        failed = accept(listener, tls, routes::router(server.clone()), &open) => failed?,
        () = keep_up(server) => {}
        () = stop => {}
    }
    timeout(TO_FINISH, open.shutdown()).await.context("some requests were cut off; their clients will ask again")
}
