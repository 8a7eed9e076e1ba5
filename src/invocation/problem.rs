//! What verification finds.

use std::path::PathBuf;

use super::{refusal, stored};
use crate::{Area, Error, store};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Missing,
    Unreadable,
    Malformed,
    UnsupportedVersion,
    Identity,
    Path,
    Snapshot,
    Assignment,
    Source,
    Digest,
}

impl Fault {
    /// The stable name that programs match on.
    pub fn code(self) -> &'static str {
        match self {
            Self::Missing => store::MISSING,
            Self::Unreadable => "unreadable-file",
            Self::Malformed => stored::INVALID,
            Self::UnsupportedVersion => stored::UNSUPPORTED,
            Self::Identity => "identity-drift",
            Self::Path => "path-drift",
            Self::Snapshot => "snapshot-drift",
            Self::Assignment => "assignment-drift",
            Self::Source => "source-drift",
            Self::Digest => "digest-drift",
        }
    }
}

/// One file that is not as it was published.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub fault: Fault,
    pub path: PathBuf,
    pub message: String,
}

impl Problem {
    pub(super) fn new(fault: Fault, path: impl Into<PathBuf>, message: impl Into<String>) -> Self {
        Self {
            fault,
            path: path.into(),
            message: message.into(),
        }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let fault = match (error.code, error.area) {
            (store::MISSING, _) => Fault::Missing,
            (store::OUTSIDE | store::NOT_A_FILE, _) => Fault::Path,
            (stored::UNSUPPORTED, _) => Fault::UnsupportedVersion,
            (_, Area::Store) => Fault::Unreadable,
            _ => Fault::Malformed,
        };
        let line = error.line.map(|line| format!("line {line}"));
        let pointer = Some(error.pointer.clone()).filter(|pointer| !pointer.is_empty());
        let parts: Vec<String> = [line, pointer, Some(error.message.clone())]
            .into_iter()
            .flatten()
            .collect();
        let mut message = parts.join(": ");
        if fault == Fault::UnsupportedVersion {
            message = format!("{message}. {}", error.hint);
        }
        Self::new(fault, error.file.clone().unwrap_or_default(), message)
    }
}

/// The refusal to go on past `problems`, which is not empty.
pub fn refuse(problems: &[Problem]) -> Error {
    let first = &problems[0];
    let hint = match first.fault {
        Fault::UnsupportedVersion => "Upgrade okstra.",
        Fault::Missing => "Check the path, or restore the file.",
        _ => "Restore the file, or publish the prompt again under a new invocation id.",
    };
    let message = match problems.len() - 1 {
        0 => first.message.clone(),
        more => format!("{} (and {more} more; verify lists them)", first.message),
    };
    refusal(first.fault.code(), message, hint).in_file(&first.path)
}
