//! Compiled components, keyed by their digest and the engine. A bad entry is a
//! miss, so deleting the cache is always safe.
//!
//! An entry is machine code, too large to hash in every hook. Its seal, a small file
//! with its length and time, tells whether anything has written to it since.

use crate::base::home::{Home, files_in, stage, write_atomically};
use crate::base::lock::{Job, Lock};
use crate::base::watchdog;
use anyhow::Result;
use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;
use wasmtime::Engine;
use wasmtime::component::Component;

fn path_of(home: &Home, engine: &Engine, digest: &str) -> PathBuf {
    let mut engine_key = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut engine_key);
    home.join("cache").join(format!("{digest}-{:016x}.cwasm", engine_key.finish()))
}

fn seal_of(file: &Metadata) -> Result<String> {
    Ok(format!("{} {}", file.len(), file.modified()?.duration_since(UNIX_EPOCH)?.as_nanos()))
}

fn open(engine: &Engine, path: &Path) -> Option<Component> {
    let is_sealed = fs::read_to_string(path.with_extension("seal")).ok()? == seal_of(&path.metadata().ok()?).ok()?;
    // SAFETY: it is as `save` wrote it, in a folder that is the user's alone, and
    // `save` replaces whole files, so a mapped one never changes.
    is_sealed.then(|| unsafe { Component::deserialize_file(engine, path) })?.ok()
}

fn save(component: &Component, path: &Path) -> Result<()> {
    let file = stage(path, &component.serialize()?)?;
    // A power cut must not leave half of it under the final name.
    file.as_file().sync_all()?;
    drop(file.persist(path)?);
    write_atomically(&path.with_extension("seal"), seal_of(&path.metadata()?)?.as_bytes())
}

pub fn load(home: &Home, engine: &Engine, wasm: &[u8], digest: &str) -> Result<Component> {
    let path = path_of(home, engine, digest);
    if let Some(component) = open(engine, &path) {
        return Ok(component);
    }
    watchdog::excuse(|| {
        // In a read-only data folder there is no lock, and nothing to share either.
        let _one_compiler = Lock::wait(home, Job::COMPILE).ok();
        if let Some(component) = open(engine, &path) {
            return Ok(component);
        }
        let component = Component::new(engine, wasm)?;
        if let Err(error) = save(&component, &path) {
            log::warn!("cannot cache a compiled component: {error:#}");
        }
        Ok(component)
    })
}

pub fn keep_only(home: &Home, engine: &Engine, digests: &[&str]) {
    let kept: Vec<PathBuf> = digests.iter().map(|digest| path_of(home, engine, digest)).collect();
    for path in files_in(&home.join("cache"), "cwasm").into_iter().filter(|path| !kept.contains(path)) {
        let _ = fs::remove_file(path.with_extension("seal"));
        let _ = fs::remove_file(path);
    }
}
