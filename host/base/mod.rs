//! What every stage needs and none owns: the data folder, locks, time, logs, text.

pub mod audit;
pub mod clock;
pub mod home;
pub mod lock;
pub mod logging;
pub mod text;
pub mod trouble;
pub mod watchdog;

use sha2::{Digest, Sha256};

/// 128 bits of SHA-256 over the parts, in hex.
pub fn digest<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part);
        hasher.update([0]);
    }
    hex::encode(&hasher.finalize()[..16])
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Property tests run the same cases every time.
#[cfg(test)]
pub fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}

pub fn is_loopback(url: &url::Url) -> bool {
    match url.host() {
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(url::Host::Domain("localhost")),
    }
}
