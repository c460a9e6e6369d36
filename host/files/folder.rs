//! A handle on the output folder. Each step to it, and each file in it, is opened
//! without following links, so one that is swapped in later changes nothing.

use crate::domain::content::Content;
use crate::scrub::Scrubbed;
use anyhow::{Context, Result, bail, ensure};
use cap_fs_ext::{DirExt, FollowSymlinks, MetadataExt, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, File, OpenOptions};
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

const LARGEST: u64 = 256 << 20;
const EDGE: u64 = 64 << 10;

pub struct Folder {
    dir: Dir,
    path: PathBuf,
}

fn steps(output: &str) -> Result<Vec<&str>> {
    let refuse = |cause: &str| {
        format!(
            "the output folder {:?} {cause}\nhint: name a folder of its own inside the project",
            crate::base::text::clip(output, 80)
        )
    };
    ensure!(!output.starts_with(['/', '\\', '~']) && !output.contains(':'), refuse("is an absolute path"));
    let steps: Vec<&str> = output.split(['/', '\\']).filter(|step| !["", "."].contains(step)).collect();
    ensure!(!steps.contains(&".."), refuse("leaves the project by `..`"));
    // Windows and macOS have other spellings for it.
    let is_git = |step: &&str| {
        [".git", "git~1"]
            .contains(&step.replace(|c: char| !c.is_ascii(), "").trim_end_matches(['.', ' ']).to_lowercase().as_str())
    };
    ensure!(!steps.iter().any(is_git), refuse("is inside .git"));
    ensure!(!steps.is_empty(), refuse("is the project itself"));
    Ok(steps)
}

impl Folder {
    pub fn check_name(output: &str) -> Result<()> {
        steps(output).map(drop)
    }

    /// `None` if it is not there and `create` is false.
    pub fn open(base: &Path, output: &str, create: bool) -> Result<Option<Self>> {
        let steps = steps(output)?;
        let dir = Dir::open_ambient_dir(base, cap_std::ambient_authority())
            .with_context(|| format!("cannot open {}", base.display()))?;
        let mut folder = Folder { dir, path: base.into() };
        for step in steps {
            folder.path.push(step);
            match folder.dir.symlink_metadata(step) {
                Ok(found) => ensure!(
                    !found.is_symlink(),
                    "{} is a symbolic link, which Daybook does not follow\nhint: replace it with a folder",
                    folder.path.display()
                ),
                Err(_) if create => drop(folder.dir.create_dir(step)),
                Err(_) => return Ok(None),
            }
            folder.dir = folder
                .dir
                .open_dir_nofollow(step)
                .with_context(|| format!("cannot open the folder {}", folder.path.display()))?;
            ensure!(
                !folder.has(".git"),
                "{} is another repository\nhint: name a folder of its own inside the project",
                folder.path.display()
            );
        }
        Ok(Some(folder))
    }

    pub fn has(&self, name: &str) -> bool {
        self.dir.symlink_metadata(name).is_ok()
    }

    /// It is the file that was opened that is checked, not its name.
    fn open_file(&self, name: &str, options: &mut OpenOptions) -> Result<Option<File>> {
        let path = self.path.join(name);
        let file = match self.dir.open_with(name, options.follow(FollowSymlinks::No).nonblock(true)) {
            Err(_) if self.dir.symlink_metadata(name).is_ok_and(|found| found.is_symlink()) => {
                bail!("{} is a symbolic link, which Daybook does not follow\nhint: remove it", path.display())
            }
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            opened => opened.with_context(|| format!("cannot open {}", path.display()))?,
        };
        let found = file.metadata()?;
        ensure!(found.is_file(), "{} is not a plain file\nhint: remove it", path.display());
        ensure!(found.nlink() <= 1, "{} is a hard link to another file\nhint: replace it with a copy", path.display());
        Ok(Some(file))
    }

    /// At most `most` bytes, from where `start` says for a file of that length. Also returns the length.
    pub fn read_part(&self, name: &str, start: impl Fn(u64) -> u64, most: u64) -> Result<Option<(String, u64)>> {
        let Some(mut file) = self.open_file(name, OpenOptions::new().read(true))? else { return Ok(None) };
        let (length, mut bytes) = (file.metadata()?.len(), Vec::new());
        let start = file.seek(SeekFrom::Start(start(length).min(length)))?;
        file.take(most.min(length - start)).read_to_end(&mut bytes)?;
        Ok(Some((String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into(), length)))
    }

    pub fn read(&self, name: &str) -> Result<Option<String>> {
        let length = self.read_part(name, |_| 0, 0)?.map_or(0, |(_, length)| length);
        ensure!(
            length <= LARGEST,
            "{} is over {} MB\nhint: move its older part elsewhere",
            self.path.join(name).display(),
            LARGEST >> 20
        );
        Ok(self.read_part(name, |_| 0, LARGEST)?.map(|(text, _)| text))
    }

    pub fn read_start(&self, name: &str) -> Result<Option<String>> {
        Ok(self.read_part(name, |_| 0, EDGE)?.map(|(text, _)| text))
    }

    pub fn read_end(&self, name: &str) -> Result<Option<(String, u64)>> {
        self.read_part(name, |length| length.saturating_sub(EDGE), EDGE)
    }

    pub fn append(&self, name: &str, content: &Scrubbed<Content>) -> Result<()> {
        let mut file = self
            .open_file(name, OpenOptions::new().append(true).create(true))?
            .context("the output folder vanished")?;
        file.write_all(content.text.as_bytes())
            .with_context(|| format!("cannot write {}", self.path.join(name).display()))
    }

    /// Readers see the old file or the new one, never a part.
    fn write(&self, name: &str, text: &str) -> Result<()> {
        self.open_file(name, OpenOptions::new().read(true))?;
        let staged = format!(".{name}.new");
        let _ = self.dir.remove_file(&staged);
        let written = self
            .dir
            .open_with(&staged, OpenOptions::new().write(true).create_new(true))
            .and_then(|mut file| file.write_all(text.as_bytes()));
        let renamed = written
            .and_then(|()| self.dir.rename(&staged, &self.dir, name))
            .inspect_err(|_| drop(self.dir.remove_file(&staged)));
        renamed.with_context(|| format!("cannot write {}", self.path.join(name).display()))
    }

    pub fn replace(&self, name: &str, content: &Scrubbed<Content>) -> Result<()> {
        self.write(name, &content.text)
    }

    pub fn replace_fixed(&self, name: &str, text: &'static str) -> Result<()> {
        self.write(name, text)
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        self.dir.remove_file(name).with_context(|| format!("cannot remove {}", self.path.join(name).display()))
    }
}
