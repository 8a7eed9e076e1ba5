//! Names that go into file names and prompt headers.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::refusal;
use crate::Result;

const LONGEST: usize = 200;

/// Lower-case letters and digits, in words joined by single hyphens.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Slug(String);

impl Slug {
    /// `role` says what the name is for, in a refusal.
    pub fn new(role: &str, text: &str) -> Result<Self> {
        Self::try_from(text.to_owned()).map_err(|why| {
            let hint = "Use lower-case letters, digits and single hyphens, such as review-2.";
            refusal("invalid-name", format!("the {role} {why}"), hint)
        })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Slug {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        let is_word = |word: &str| {
            !word.is_empty() && word.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9'))
        };
        if text.len() > LONGEST {
            Err(format!("is longer than {LONGEST} characters"))
        } else if text.split('-').all(is_word) {
            Ok(Self(text))
        } else {
            Err(format!("{text:?} is not a lower-case slug"))
        }
    }
}

impl fmt::Display for Slug {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// Checks an optional worker id or dispatch kind.
pub fn label(role: &str, text: Option<&str>) -> Result<Option<String>> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    match text {
        Some(text) if !(1..=LONGEST).contains(&text.len()) || !text.bytes().all(allowed) => {
            Err(refusal(
                "invalid-name",
                format!("the {role} {text:?} is not a valid name"),
                format!("Use 1 to {LONGEST} ASCII letters, digits, dots, underscores and hyphens."),
            ))
        }
        _ => Ok(text.map(str::to_owned)),
    }
}
