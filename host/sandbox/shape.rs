//! Tells a component's role from its exports, before any of it is compiled or run.

use crate::domain::component::Role;
use anyhow::{Context, Result, bail, ensure};
use wasmparser::{Parser, Payload};

const ABOUT: &str = "daybook:component/about";
/// The major and minor version of the newest WIT that this program knows.
const NEWEST: (u32, u32) = (1, 0);

fn interface(role: Role) -> &'static str {
    match role {
        Role::Scrubber => "daybook:scrubber/scrub",
        Role::Summarizer => "daybook:summarizer/summarize",
        Role::Classifier => "daybook:classifier/classify",
    }
}

/// Those of the outermost component.
fn exports(wasm: &[u8]) -> wasmparser::Result<Vec<&str>> {
    let (mut names, mut depth) = (Vec::new(), 0);
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentExportSection(section) if depth == 1 => {
                for export in section {
                    names.push(export?.name.name);
                }
            }
            _ => {}
        }
    }
    Ok(names)
}

fn check_version(export: &str) -> Result<()> {
    let mut numbers = export.split(['@', '.']).skip(1).map(|number| number.parse::<u32>().unwrap_or(0));
    let version = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0));
    let (major, minor) = NEWEST;
    ensure!(
        version <= NEWEST,
        "it exports {export}, a newer WIT version than this Daybook's {major}.{minor}\nhint: upgrade Daybook"
    );
    ensure!(
        version.0 >= 1,
        "it exports {export}, which is no released WIT version\nhint: build it against {major}.{minor}"
    );
    Ok(())
}

pub fn role_of(wasm: &[u8]) -> Result<Role> {
    ensure!(
        !Parser::is_core_wasm(wasm),
        "it is a core WebAssembly module, not a component\nhint: build it for the wasm32-wasip2 target"
    );
    ensure!(Parser::is_component(wasm), "it is not WebAssembly\nhint: give the built .wasm file");
    let exports = exports(wasm).context("it is a damaged or incomplete component")?;
    let export = |wanted: &str| exports.iter().copied().find(|name| name.split('@').next() == Some(wanted));
    let roles: Vec<(Role, &str)> =
        Role::ALL.iter().filter_map(|&role| Some((role, export(interface(role))?))).collect();
    match roles[..] {
        [] => bail!(
            "it is a component of another world: it exports {}\nhint: it must export daybook:scrubber, daybook:summarizer or daybook:classifier",
            exports.first().unwrap_or(&"nothing")
        ),
        [(role, name)] => {
            check_version(name)?;
            check_version(export(ABOUT).with_context(|| {
                format!("it does not export {ABOUT}\nhint: build it for the whole {} world", role.word())
            })?)?;
            Ok(role)
        }
        _ => bail!("it exports more than one role\nhint: build one component for each"),
    }
}
