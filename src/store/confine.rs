//! Keeps paths inside a folder, whatever links and `..` they pass through.

use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::{fmt, fs};

use serde::{Deserialize, Serialize};

use super::failure::{OUTSIDE, failed, refuse};
use crate::Result;

/// A POSIX path under a root, with no empty, `.` or `..` part. The root itself is empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RelPath(String);

impl TryFrom<String> for RelPath {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        if text.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Err(format!("{text:?} is not a normalised relative path"));
        }
        Ok(Self(text))
    }
}

impl RelPath {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// `name` comes from our own code, or is one checked file name.
    #[must_use]
    pub fn join(&self, name: &str) -> Self {
        let slash = if self.0.is_empty() { "" } else { "/" };
        Self([&self.0, slash, name].concat())
    }

    #[must_use]
    pub fn with_suffix(&self, suffix: &str) -> Self {
        Self([&self.0, suffix].concat())
    }

    /// Whether this lies strictly inside `folder`.
    pub fn is_under(&self, folder: &Self) -> bool {
        self.0
            .strip_prefix(&folder.0)
            .is_some_and(|rest| rest.starts_with('/') || (folder.0.is_empty() && !rest.is_empty()))
    }

    pub fn top() -> Self {
        Self(String::new())
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if self.0.is_empty() { "." } else { &self.0 })
    }
}

impl AsRef<Path> for RelPath {
    fn as_ref(&self) -> &Path {
        Path::new(&self.0)
    }
}

/// A project's folder, by its real path.
#[derive(Clone, Debug)]
pub struct Root(PathBuf);

impl Root {
    pub fn open(folder: &Path) -> Result<Self> {
        let unusable = |error| failed("open the project", folder, &error);
        let real = fs::canonicalize(folder).map_err(unusable)?;
        if !real.is_dir() {
            return Err(unusable(ErrorKind::NotADirectory.into()));
        }
        Ok(Self(real))
    }

    /// The absolute form of `path`, which may be absolute already.
    pub fn join(&self, path: impl AsRef<Path>) -> PathBuf {
        self.0.join(path)
    }

    /// Where `path` really is, seen from the root. It need not exist yet.
    pub fn resolve(&self, path: impl AsRef<Path>) -> Result<RelPath> {
        let given = self.join(path);
        let real = real_path(&given).map_err(|error| failed("resolve", &given, &error))?;
        let hint = "Use a path inside the project, with no `..` or symbolic link that leaves it.";
        let Some(real) = real else {
            let message = "passes through a broken symbolic link or a missing folder's `..`";
            return Err(refuse(&given, OUTSIDE, message, hint));
        };
        let Ok(inside) = real.strip_prefix(&self.0) else {
            let message = format!("leads outside the project {}", self.0.display());
            return Err(refuse(&given, OUTSIDE, message, hint));
        };
        let text = inside.to_str().ok_or_else(|| {
            refuse(
                &given,
                "invalid-path",
                "the name is not UTF-8",
                "Rename it.",
            )
        })?;
        Ok(RelPath(text.to_owned()))
    }
}

/// The real form of the part that exists, then the rest. `None` when the rest could lead anywhere.
fn real_path(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut known = path.components();
    let mut rest = Vec::new();
    loop {
        match fs::canonicalize(known.as_path()) {
            Ok(mut real) => {
                real.extend(rest.iter().rev());
                return Ok(Some(real));
            }
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            Err(_) if known.as_path().is_symlink() => return Ok(None),
            Err(_) => match known.next_back() {
                Some(Component::Normal(name)) => rest.push(name),
                _ => return Ok(None),
            },
        }
    }
}
