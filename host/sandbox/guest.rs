//! One call into a component, within its limits.

use super::Terms;
use crate::base::home::Home;
use crate::base::text::{clip, one_line};
use crate::base::{trouble, watchdog};
use anyhow::{Result, anyhow, bail};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use wasmtime::component::{Instance, InstancePre, ResourceTable};
use wasmtime::{Store, StoreLimits, StoreLimitsBuilder, Trap, UpdateDeadline};
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

/// Above wasmtime's own stack limit, so that a runaway recursion traps.
const STACK: usize = 2 << 20;
/// Open files, streams and the like, which cost the host memory.
const MOST_HANDLES: usize = 512;

pub struct State {
    wasi: WasiCtx,
    table: ResourceTable,
    limits: StoreLimits,
    pub(super) terms: Arc<Terms>,
    pub(super) has_completed: bool,
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

pub struct Guest {
    home: Home,
    name: String,
    ready: InstancePre<State>,
    terms: Arc<Terms>,
}

type Answer<R> = wasmtime::Result<Result<R, String>>;

impl Guest {
    pub(super) fn new(home: Home, name: String, ready: InstancePre<State>, terms: Terms) -> Self {
        Guest { home, name, ready, terms: Arc::new(terms) }
    }

    /// `check` holds the answer to its contract. Its error, like any here, follows the component's name.
    pub(super) fn call<R: Send + 'static, T>(
        &self,
        export: impl FnOnce(&mut Store<State>, &Instance) -> Answer<R> + Send + 'static,
        check: impl FnOnce(R) -> Result<T>,
    ) -> Result<T> {
        let stderr = self.terms.is_trial.then(|| MemoryOutputPipe::new(1 << 20));
        let answer = self.run(export, stderr.clone());
        self.terms.check_scratch().and(answer).and_then(check).map_err(|error| {
            let message = format!("{} {error:#}", self.name);
            let Some(stderr) = stderr else {
                trouble::blame(&self.home, &self.name, &message);
                return anyhow!(message);
            };
            let printed = one_line(&String::from_utf8_lossy(&stderr.contents()));
            anyhow!(if printed.is_empty() {
                message
            } else {
                format!("{message}; it printed: {}", clip(&printed, 400))
            })
        })
    }

    fn store(&self, deadline: Instant, stderr: Option<MemoryOutputPipe>) -> Result<Store<State>> {
        let mut wasi = self.terms.wasi()?;
        if let Some(stderr) = stderr {
            wasi.stderr(stderr);
        }
        let limits = StoreLimitsBuilder::new()
            .memory_size(self.terms.limits.memory_mb.0 << 20)
            .memories(2)
            .tables(32)
            .table_elements(100_000);
        let mut table = ResourceTable::new();
        table.set_max_capacity(MOST_HANDLES);
        let state = State {
            wasi: wasi.build(),
            table,
            limits: limits.trap_on_grow_failure(true).build(),
            terms: self.terms.clone(),
            has_completed: false,
        };
        let mut store = Store::new(self.ready.engine(), state);
        store.limiter(|state| &mut state.limits);
        store.set_hostcall_fuel(self.terms.limits.output_mb.0 << 20);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(move |_| {
            Ok(if Instant::now() < deadline { UpdateDeadline::Continue(1) } else { UpdateDeadline::Interrupt })
        });
        Ok(store)
    }

    fn run<R: Send + 'static>(
        &self,
        export: impl FnOnce(&mut Store<State>, &Instance) -> Answer<R> + Send + 'static,
        stderr: Option<MemoryOutputPipe>,
    ) -> Result<R> {
        let Terms { limits, is_trial, .. } = *self.terms;
        // In a hook, leave time to record the failure.
        let time = Duration::from_millis(limits.time_ms.0 as u64)
            + self.terms.model.as_ref().map_or(Duration::ZERO, |model| model.patience);
        let allowance = watchdog::remaining().map_or(time, |left| time.min(left * 3 / 5));
        let (ready, mut store) = (self.ready.clone(), self.store(Instant::now() + allowance, stderr)?);
        let (sender, receiver) = mpsc::channel();
        // On a thread of its own, because a guest asleep in a host call ignores interrupts.
        std::thread::Builder::new().stack_size(STACK).spawn(move || {
            let _ = sender.send(ready.instantiate(&mut store).and_then(|instance| export(&mut store, &instance)));
        })?;
        let quoted = |words: &str| if is_trial { format!(": {}", clip(&one_line(words), 400)) } else { String::new() };
        match receiver.recv_timeout(allowance) {
            Ok(Ok(answer)) => answer.map_err(|words| anyhow!("reported an error{}", quoted(&words))),
            Ok(Err(error)) => match error.downcast_ref::<Trap>() {
                Some(trap) => bail!("crashed ({trap})"),
                None if format!("{error:#}").contains("mmap failed") => bail!(
                    "could not start, because the system refused Daybook the memory\nhint: raise `ulimit -v`, or lower limits.memory_mb"
                ),
                None => bail!(
                    "broke its contract, or its limits of {} MB memory and {} MB output{}",
                    limits.memory_mb.0,
                    limits.output_mb.0,
                    quoted(&format!("{error:#}"))
                ),
            },
            Err(RecvTimeoutError::Timeout) => {
                self.ready.engine().increment_epoch();
                bail!("did not finish within {} ms", allowance.as_millis())
            }
            Err(RecvTimeoutError::Disconnected) => bail!("could not be run"),
        }
    }
}
