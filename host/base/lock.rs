//! Locks between processes. The system releases them when their holder dies.

use super::home::Home;
use anyhow::{Context, Result};
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::time::{Duration, Instant};

/// A longer wait is explained on stderr.
const SILENT_WAIT: Duration = Duration::from_secs(1);

/// What only one process may do at a time.
#[derive(Clone, Copy)]
pub struct Job {
    file: &'static str,
    doing: &'static str,
}

impl Job {
    pub const BACKGROUND: Job = Job { file: "background", doing: "working in the background" };
    pub const CHECKPOINT: Job = Job { file: "checkpoint", doing: "shortening the WAL" };
    pub const COMPILE: Job = Job { file: "compile", doing: "compiling a component" };
    pub const COMPONENTS: Job = Job { file: "components", doing: "changing components" };
    pub const FILES: Job = Job { file: "files", doing: "writing project files" };
    pub const MODEL: Job = Job { file: "model", doing: "asking the model" };
    pub const PAUSES: Job = Job { file: "pauses", doing: "pausing or resuming" };
    pub const QUEUE: Job = Job { file: "process", doing: "distilling, rebuilding or repairing" };
    pub const REFRESH: Job = Job { file: "refresh", doing: "upgrading" };
    pub const RESCAN: Job = Job { file: "rescan", doing: "scrubbing the store anew" };
    pub const SCHEMA: Job = Job { file: "schema", doing: "setting up the store" };
    pub const SETTINGS: Job = Job { file: "settings", doing: "changing settings" };
    pub const SYNC: Job = Job { file: "sync", doing: "syncing" };
    /// Shared among the commands that long work makes way for.
    pub const URGENT: Job = Job { file: "urgent", doing: "saving, exporting or forgetting" };
    pub const VECTORS: Job = Job { file: "vectors", doing: "indexing by meaning" };

    fn open(self, home: &Home) -> Result<File> {
        let folder = home.join("locks");
        // Not `create_dir_all`: a background run must not bring back a data folder that was deleted.
        let _ = fs::create_dir(&folder);
        let path = folder.join(self.file);
        let opened = File::options().create(true).read(true).write(true).truncate(false).open(&path);
        opened.with_context(|| format!("cannot open {}", path.display()))
    }
}

pub struct Lock {
    _file: File,
}

impl Lock {
    pub fn wait(home: &Home, job: Job) -> Result<Lock> {
        if let Some(lock) = Lock::within(home, job, SILENT_WAIT)? {
            return Ok(lock);
        }
        let _ = writeln!(std::io::stderr(), "Waiting for another Daybook, which is {}…", job.doing);
        let file = job.open(home)?;
        file.lock()?;
        Ok(Lock { _file: file })
    }

    /// Any number may hold it this way, and they keep [`Lock::wait`] waiting.
    pub fn shared(home: &Home, job: Job) -> Result<Lock> {
        let file = job.open(home)?;
        file.lock_shared()?;
        Ok(Lock { _file: file })
    }

    /// `None` if another process held it for all of `patience`.
    pub fn within(home: &Home, job: Job, patience: Duration) -> Result<Option<Lock>> {
        let file = job.open(home)?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Lock { _file: file })),
                Err(TryLockError::WouldBlock) if started.elapsed() >= patience => return Ok(None),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(2)),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
    }
}
