//! Advisory locks. A lock file is never deleted: a waiter could end up locking a dead name.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;
use std::process;

use fs2::FileExt;

use super::failure::failed;
use super::write::open_log;
use crate::Result;

/// A lock, held until it is dropped or its process ends.
pub struct Lock {
    file: File,
    owner: u32,
}

impl Lock {
    /// Waits for the lock, however long it takes.
    pub fn exclusive(path: &Path) -> Result<Self> {
        loop {
            if let Some(lock) = Self::acquire(path, false, true)? {
                return Ok(lock);
            }
        }
    }

    /// Answers `None` when the lock is held and `wait` is false, or when a signal ends the wait.
    pub fn acquire(path: &Path, shared: bool, wait: bool) -> Result<Option<Self>> {
        let file = open_log(path).map_err(|error| failed("lock", path, &error))?;
        let taken = match (shared, wait) {
            (true, true) => FileExt::lock_shared(&file),
            (true, false) => FileExt::try_lock_shared(&file),
            (false, true) => FileExt::lock_exclusive(&file),
            (false, false) => FileExt::try_lock_exclusive(&file),
        };
        let owner = process::id();
        match taken.map_err(|error| (error.kind(), error)) {
            Ok(()) => Ok(Some(Self { file, owner })),
            Err((ErrorKind::WouldBlock | ErrorKind::Interrupted, _)) => Ok(None),
            Err((_, error)) => Err(failed("lock", path, &error)),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A forked child shares the lock: it must neither prolong it nor end it.
        if self.owner == process::id() {
            let _ = FileExt::unlock(&self.file);
        }
    }
}
