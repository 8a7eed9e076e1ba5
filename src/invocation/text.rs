//! Text that a caller hands over, directly or in a file.

use std::path::PathBuf;

use super::refusal;
use crate::store::{self, Root};
use crate::{Result, json};

#[derive(Clone, Debug)]
pub enum Text {
    Inline(String),
    File(PathBuf),
}

impl Text {
    /// The text, which is neither blank nor past `limit`. `role` names it in a refusal.
    pub(super) fn load(
        &self,
        root: &Root,
        role: &str,
        limit: usize,
        if_blank: &str,
    ) -> Result<String> {
        let check = |text: String| {
            if text.len() > limit {
                let message = format!("the {role} is larger than the limit of {} MiB", limit >> 20);
                Err(refusal("too-large", message, "Shorten it."))
            } else if text.trim().is_empty() {
                Err(refusal(
                    "empty-text",
                    format!("the {role} is empty"),
                    if_blank,
                ))
            } else {
                Ok(text)
            }
        };
        match self {
            Self::Inline(text) => check(text.clone()),
            Self::File(path) => {
                let path = root.join(path);
                let bytes = store::read_input(&path, limit)?;
                as_saved(&bytes)
                    .and_then(check)
                    .map_err(|error| error.in_file(path))
            }
        }
    }
}

/// A file's text, whatever its byte-order mark. A file with only CRLF endings gets LF;
/// mixed endings are content, as in a diff.
pub fn as_saved(bytes: &[u8]) -> Result<String> {
    let text = json::decode(bytes)?;
    let all_crlf = text
        .match_indices('\n')
        .all(|(at, _)| text[..at].ends_with('\r'));
    Ok(if all_crlf {
        text.replace("\r\n", "\n")
    } else {
        text.into_owned()
    })
}
