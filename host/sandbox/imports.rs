//! What a component may import. Naming all of WASI would take a tenth of a hook's time, so the
//! part that every Rust program imports is offered first.

use super::guest::State;
use super::v1;
use anyhow::Result;
use wasmtime::Engine;
use wasmtime::component::{Component, HasSelf, InstancePre, Linker, ResourceTable};
use wasmtime_wasi::WasiView;
use wasmtime_wasi::cli::{WasiCli, WasiCliView};
use wasmtime_wasi::p2::bindings::{cli, sync::io};

fn offer_streams_and_cli(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    io::error::add_to_linker::<_, HasSelf<ResourceTable>>(linker, |state| state.ctx().table)?;
    io::poll::add_to_linker::<_, HasSelf<ResourceTable>>(linker, |state| state.ctx().table)?;
    io::streams::add_to_linker::<_, HasSelf<ResourceTable>>(linker, |state| state.ctx().table)?;
    cli::environment::add_to_linker::<_, WasiCli>(linker, State::cli)?;
    cli::exit::add_to_linker::<_, WasiCli>(linker, State::cli)?;
    cli::stdin::add_to_linker::<_, WasiCli>(linker, State::cli)?;
    cli::stdout::add_to_linker::<_, WasiCli>(linker, State::cli)?;
    cli::stderr::add_to_linker::<_, WasiCli>(linker, State::cli)?;
    cli::terminal_input::add_to_linker::<_, WasiCli>(linker, State::cli)?;
    cli::terminal_output::add_to_linker::<_, WasiCli>(linker, State::cli)?;
    cli::terminal_stdin::add_to_linker::<_, WasiCli>(linker, State::cli)?;
    cli::terminal_stdout::add_to_linker::<_, WasiCli>(linker, State::cli)?;
    cli::terminal_stderr::add_to_linker::<_, WasiCli>(linker, State::cli)
}

pub fn link(engine: &Engine, component: &Component) -> Result<InstancePre<State>> {
    let link_with = |offer_wasi: fn(&mut Linker<State>) -> wasmtime::Result<()>| {
        let mut linker = Linker::new(engine);
        offer_wasi(&mut linker)?;
        v1::offer_imports(&mut linker)?;
        anyhow::Ok(linker.instantiate_pre(component)?)
    };
    link_with(offer_streams_and_cli).or_else(|_| link_with(wasmtime_wasi::p2::add_to_linker_sync))
}
