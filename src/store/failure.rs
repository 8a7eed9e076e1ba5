//! Turns the system's errors into refusals with a next step.

use std::io::{self, ErrorKind};
use std::path::Path;

use crate::{Area, Error};

/// The error code for a file that is not there.
pub const MISSING: &str = "missing-file";
/// The error code for a create-only file that holds other bytes.
pub const EXISTS: &str = "already-exists";
/// The error code for a link, folder or pipe where a file belongs.
pub const NOT_A_FILE: &str = "not-a-file";
/// The error code for a path that leaves the folder it must stay in.
pub const OUTSIDE: &str = "path-escape";

pub fn refuse(path: &Path, code: &'static str, message: impl Into<String>, hint: &str) -> Error {
    Error::new(Area::Store, code, message, hint).in_file(path)
}

pub fn not_a_file(path: &Path) -> Error {
    refuse(
        path,
        NOT_A_FILE,
        "is a symbolic link, a folder or a device, not a plain file",
        "Put the file itself at this path.",
    )
}

/// `action` completes "could not …".
pub fn failed(action: &str, path: &Path, error: &io::Error) -> Error {
    // `O_NOFOLLOW` reports a link as a loop.
    if error.raw_os_error() == Some(libc::ELOOP) || error.kind() == ErrorKind::IsADirectory {
        return not_a_file(path);
    }
    let (code, hint) = match error.kind() {
        ErrorKind::NotFound => (MISSING, "Check the path, or restore the file."),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => (
            "disk-full",
            "Free some space and try again. What was stored before is unchanged.",
        ),
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => (
            "permission-denied",
            "Check the permissions of the file and its folder.",
        ),
        ErrorKind::NotADirectory | ErrorKind::AlreadyExists => {
            ("io", "A file stands where a folder belongs: move it away.")
        }
        _ => ("io", "Check the path and its disk, then try again."),
    };
    let cause = error.to_string();
    let cause = cause.split(" (os error").next().unwrap_or_default();
    refuse(path, code, format!("could not {action}: {cause}"), hint)
}
