//! Packs the programs' relocations where the C library can read them so: each hook then starts with 1.6 MB less to read.

use std::env;
use std::process::Command;

/// The first glibc that knows `DT_RELR`.
const SINCE: [u32; 2] = [2, 36];

fn glibc_version() -> Option<Vec<u32>> {
    let printed = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
    let version = String::from_utf8(printed).ok()?;
    Some(version.trim().strip_prefix("glibc ")?.split('.').map_while(|part| part.parse().ok()).collect())
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_for_this_machine =
        env::var("TARGET").is_ok_and(|it| it.ends_with("linux-gnu") && env::var("HOST") == Ok(it));
    if is_for_this_machine && glibc_version().is_some_and(|version| version[..] >= SINCE[..]) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}
