//! Which repository a folder belongs to.
//!
//! [`Place`] reads a few small files and is cheap enough for every hook.
//! [`Fingerprint`] runs git, and is needed once for each place.

mod blobs;
mod fingerprint;
pub mod git;
mod place;
mod refs;
pub mod versions;

pub use fingerprint::{Fingerprint, all_remotes_of, remote_of};
pub use git::Git;
pub use place::Place;
pub use refs::Refs;
