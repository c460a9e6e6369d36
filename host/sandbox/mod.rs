//! Runs components: no files, environment, network or stdio unless their
//! [`Terms`] say so, and limits on time, memory and output.
//!
//! Each call gets a fresh instance, so no guest state outlives it. Errors never
//! carry a guest's own words, which could hold the text it was given.

mod cache;
mod guest;
mod imports;
mod shape;
mod terms;
mod v1;

use crate::base::home::Home;
use crate::settings::Limits;
use anyhow::{Context, Result};
pub use guest::Guest;
pub use shape::role_of;
pub use terms::{Completer, Terms};
pub use v1::{Classifier, Draft, RawClue, Scanner, Summarizer, Work, describe};
use wasmtime::{Config, Engine};

/// A memory that outgrows its reservation is moved.
const MOST_RESERVED_MB: usize = 256;

pub struct Sandbox {
    home: Home,
    engine: Engine,
}

/// Wasmtime reserves over 4 GB for each memory, which spares it bounds checks but breaks under `ulimit -v`.
fn has_limited_address_space() -> bool {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::As).current.is_some();
    #[cfg(not(unix))]
    false
}

impl Sandbox {
    pub fn new(home: &Home, limits: &Limits) -> Result<Self> {
        let mut config = Config::new();
        config.epoch_interruption(true).generate_address_map(false).wasm_backtrace_max_frames(None);
        // Registering unwind tables is a large part of loading, and only Windows needs them.
        config.native_unwind_info(cfg!(windows));
        if has_limited_address_space() {
            let fitting = limits.memory_mb.0.min(MOST_RESERVED_MB) as u64;
            config.memory_reservation(0).memory_reservation_for_growth(fitting << 20).memory_guard_size(64 << 10);
        }
        Ok(Sandbox { home: home.clone(), engine: Engine::new(&config)? })
    }

    /// `digest` is the SHA-256 of `wasm`.
    pub fn load(&self, name: &str, wasm: &[u8], digest: &str, terms: Terms) -> Result<Guest> {
        let component = cache::load(&self.home, &self.engine, wasm, digest)
            .with_context(|| format!("{name} is not a valid component"))?;
        let ready = imports::link(&self.engine, &component)
            .with_context(|| format!("{name} imports what Daybook does not offer"))?;
        Ok(Guest::new(self.home.clone(), name.into(), ready, terms))
    }

    /// Drops what was compiled from any other component, or by another version.
    pub fn keep_compiled(&self, digests: &[&str]) {
        cache::keep_only(&self.home, &self.engine, digests);
    }
}
