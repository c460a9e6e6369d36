//! Lays the program out so that a hook, which lives for a few milliseconds, has little of it to load. Linux with glibc only.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The first glibc that knows `DT_RELR`.
const PACKED_SINCE: [u32; 2] = [2, 36];
/// Written by `tests/measure/hot_functions.py`. A name that is missing or out of date only costs time.
const HOT_FUNCTIONS: &str = include_str!("host/hot-functions.txt");
/// It spares loading libgcc_s.
const OWN_UNWINDER: &str = "-Wl,--push-state,--whole-archive,-Bstatic,-lgcc_eh,--pop-state";

fn glibc_version() -> Option<Vec<u32>> {
    let printed = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
    let version = String::from_utf8(printed).ok()?;
    Some(version.trim().strip_prefix("glibc ")?.split('.').map_while(|part| part.parse().ok()).collect())
}

/// A linker script that puts the functions of each group side by side, where they share pages.
fn layout() -> String {
    let sections_of = |group: &str| {
        let names = group.lines().filter(|line| !line.starts_with('#'));
        names.map(|name| format!(".text.{name} .text.unlikely.{name}\n")).collect::<String>()
    };
    let groups: String = HOT_FUNCTIONS.split("\n\n").map(|group| format!("*({})\n", sections_of(group))).collect();
    format!("SECTIONS {{ .text.hot : {{\n{groups}}} }} INSERT BEFORE .text;\n")
}

/// Not every linker reads scripts, so each argument is tried on an empty program.
fn links_with(argument: &str, folder: &Path) -> Option<bool> {
    fs::write(folder.join("probe.rs"), "fn main() {}").ok()?;
    let mut rustc = Command::new(env::var_os("RUSTC")?);
    rustc.arg(folder.join("probe.rs")).arg("--out-dir").arg(folder).arg(format!("-Clink-arg={argument}"));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS").ok()?.split('\x1f').filter(|flag| !flag.is_empty()));
    Some(rustc.output().ok()?.status.success())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let (target, folder) = (env::var("TARGET")?, PathBuf::from(env::var("OUT_DIR")?));
    if !target.ends_with("linux-gnu") || env::var("HOST")? != target {
        return Ok(());
    }
    if glibc_version().is_some_and(|version| version[..] >= PACKED_SINCE[..]) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    let script = folder.join("layout.ld");
    fs::write(&script, layout())?;
    for argument in [&format!("-T{}", script.display()), OWN_UNWINDER] {
        if links_with(argument, &folder) == Some(true) {
            println!("cargo::rustc-link-arg-bin=daybook={argument}");
        }
    }
    Ok(())
}
