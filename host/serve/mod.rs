//! `daybook serve`: the HTTP API and the viewer, on loopback, for the owner alone.
//!
//! It is only a view: capture never depends on it, and it holds no lock or
//! transaction between requests.

mod assets;
mod brief;
mod call;
mod guard;
mod openapi;
mod peer;
mod peer_rows;
mod records;
mod routes;
mod sessions;
mod settings;
mod stream;
mod system;

use crate::base::home::Home;
use crate::search::Searcher;
use anyhow::{Context, Result, bail};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio::sync::{Semaphore, watch};

const MOST_CONNECTIONS: usize = 256;
const TO_SEND_HEADERS: Duration = Duration::from_secs(10);
/// No client holds a connection for good by not reading. A stream reconnects and catches up.
const LONGEST_CONNECTION: Duration = Duration::from_secs(600);
const TO_OPEN: Duration = Duration::from_secs(60);
const WORKERS: usize = 4;

pub struct App {
    home: Home,
    port: u16,
    /// `None` with `--no-auth`.
    token: Option<String>,
    started: Instant,
    /// It keeps the embedding model between requests.
    searcher: Mutex<Searcher>,
    /// Held by a request that changes something, so that what it checked still holds when it writes.
    changing: Mutex<()>,
    /// Ticks when the store has changed.
    changes: watch::Sender<()>,
}

pub struct Server {
    listener: TcpListener,
    app: Arc<App>,
}

impl Server {
    pub fn bind(home: Home, port: u16, wants_token: bool) -> Result<Self> {
        let listener = match TcpListener::bind((Ipv4Addr::LOCALHOST, port)) {
            Err(error) if error.kind() == std::io::ErrorKind::AddrInUse => {
                bail!(
                    "port {port} is taken, perhaps by claude-mem or another `daybook serve`\nhint: pass --port N, or --port 0 for any free one"
                )
            }
            bound => bound.with_context(|| format!("cannot listen on port {port}"))?,
        };
        let token = wants_token.then(|| uuid::Uuid::new_v4().simple().to_string());
        let app = App {
            home,
            port: listener.local_addr()?.port(),
            token,
            started: Instant::now(),
            searcher: Mutex::default(),
            changing: Mutex::default(),
            changes: watch::Sender::new(()),
        };
        Ok(Server { listener, app: Arc::new(app) })
    }

    pub fn url(&self) -> String {
        format!(
            "http://127.0.0.1:{}/{}",
            self.app.port,
            self.app.token.as_ref().map(|token| format!("?token={token}")).unwrap_or_default()
        )
    }

    /// Until the process is ended. `opener` is a file that leads a browser here; it goes once one has come.
    pub fn run(self, mut opener: Option<tempfile::NamedTempFile>) -> Result<()> {
        stream::watch_store(self.app.clone());
        self.listener.set_nonblocking(true)?;
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(WORKERS).build()?;
        runtime.block_on(async {
            let (listener, router) = (tokio::net::TcpListener::from_std(self.listener)?, routes::router(self.app));
            let places = Arc::new(Semaphore::new(MOST_CONNECTIONS));
            loop {
                let place = places.clone().acquire_owned().await?;
                let accepted = tokio::time::timeout(TO_OPEN, listener.accept()).await;
                opener.take();
                let Ok(Ok((socket, _))) = accepted else {
                    tokio::time::sleep(Duration::from_millis(50)).await;
                    continue;
                };
                let _ = socket.set_nodelay(true);
                let service = TowerToHyperService::new(router.clone());
                tokio::spawn(async move {
                    let mut http = http1::Builder::new();
                    http.timer(TokioTimer::new()).header_read_timeout(TO_SEND_HEADERS).max_buf_size(128 << 10);
                    let _ =
                        tokio::time::timeout(LONGEST_CONNECTION, http.serve_connection(TokioIo::new(socket), service))
                            .await;
                    drop(place);
                });
            }
        })
    }
}
