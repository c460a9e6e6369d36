//! The data folder and the names of what is in it.

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub const VARIABLE: &str = "DAYBOOK_HOME";

#[derive(Clone)]
pub struct Home(PathBuf);

impl Home {
    pub fn locate() -> Result<Self> {
        if let Some(path) = std::env::var_os(VARIABLE).filter(|path| !path.is_empty()) {
            return Ok(Home(std::path::absolute(path)?));
        }
        let platform = etcetera::base_strategy::choose_native_strategy()
            .context("there is no home folder to keep data in\nhint: set DAYBOOK_HOME")?;
        Ok(Home(platform.data_dir().join("daybook")))
    }

    pub fn at(folder: &Path) -> Self {
        Home(folder.into())
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn create(&self) -> Result<()> {
        fs::create_dir_all(&self.0).with_context(|| {
            format!("cannot create {}\nhint: set DAYBOOK_HOME to a folder you can write to", self.0.display())
        })?;
        #[cfg(unix)]
        if fs::read_dir(&self.0)?.next().is_none() {
            fs::set_permissions(&self.0, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        }
        Ok(())
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn database(&self) -> PathBuf {
        self.join("daybook.db")
    }

    pub fn config(&self) -> PathBuf {
        self.join("config.toml")
    }

    pub fn sync_clones(&self) -> PathBuf {
        self.join("sync")
    }

    pub fn log(&self) -> PathBuf {
        self.join("logs").join("daybook.log")
    }
}

#[cfg(unix)]
static USERS_UMASK: std::sync::OnceLock<rustix::fs::Mode> = std::sync::OnceLock::new();

/// SQLite creates its own files, so the mask is the one place that covers them all.
pub fn keep_new_files_private() {
    #[cfg(unix)]
    USERS_UMASK.get_or_init(|| rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o077)));
}

/// For a program that writes where others may have to read.
#[cfg(unix)]
pub fn restore_umask_for(command: &mut std::process::Command) {
    let Some(&mask) = USERS_UMASK.get() else { return };
    let restore = move || {
        rustix::process::umask(mask);
        Ok(())
    };
    // SAFETY: `umask` is async-signal-safe, and the closure touches no memory.
    unsafe { std::os::unix::process::CommandExt::pre_exec(command, restore) };
}

/// Past a limit on file size, a write should fail like any other and not end the process.
pub fn outlive_size_limits() {
    #[cfg(unix)]
    // SAFETY: ignoring a signal installs no handler.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// A file beside `path`, to be renamed over it once it is whole.
pub fn stage(path: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    Ok(file)
}

/// Readers see the old file or the new one, never a part.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || stage(path, bytes)?.persist(path).map_err(io::Error::from);
    write().map(drop).with_context(|| format!("cannot write {}", path.display()))
}

/// `None` if there is no such file.
pub fn read_optional(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        result => result.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// The files in a folder that end in `.extension`, by name; none if the folder is missing.
pub fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<PathBuf> =
        paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect();
    files.sort();
    files
}

/// Removing what is not there is no failure.
pub fn unless_missing(result: std::io::Result<()>) -> std::io::Result<()> {
    result.or_else(|error| if error.kind() == std::io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Of the file, or of the folder that it was removed from.
pub fn written_at(path: &Path) -> Option<i64> {
    let time = path.ancestors().find_map(|path| path.symlink_metadata().ok())?.modified().ok()?;
    Some(jiff::Timestamp::try_from(time).ok()?.as_millisecond())
}
