//! The host's parsers, taken by path so that fuzzing needs no build of wasmtime.
#![allow(dead_code, unused_imports, reason = "each target uses a part")]

#[path = "../../host/agent/mod.rs"]
pub mod agent;
#[path = "../../host/base/mod.rs"]
pub mod base;
#[path = "../../host/domain/mod.rs"]
pub mod domain;
#[path = "../../host/evidence/mod.rs"]
pub mod evidence;
#[path = "../../host/files/history_format.rs"]
pub mod history_format;
#[path = "../../host/scrub/mask.rs"]
pub mod mask;
#[path = "../../host/scrub/private.rs"]
pub mod private;
#[path = "../../host/search/query.rs"]
pub mod query;
#[path = "../../host/shell/mod.rs"]
pub mod shell;
#[path = "../../host/words/mod.rs"]
pub mod words;
