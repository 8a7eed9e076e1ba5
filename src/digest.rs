//! SHA-256 digests of bytes, JSON and sets of files.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json;
use crate::sha256::Sha256;

const PREFIX: &str = "sha256:";

/// `sha256:` and 64 lower-case hex digits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Digest(String);

impl Digest {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        let mut hash = Sha256::default();
        hash.update(bytes);
        Self::of_hashed(hash)
    }

    pub fn of_json(value: &Value) -> Self {
        Self::of_bytes(&json::canonical(value))
    }

    /// The digest of the `okstra-files-v1` frame. The order of `files` does not matter.
    pub fn of_files<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Self {
        let mut files: Vec<_> = files.into_iter().collect();
        files.sort_unstable_by_key(|(name, _)| *name);
        let mut hash = Sha256::default();
        hash.update(b"okstra-files-v1\0");
        for (name, content) in files {
            for part in [name.as_bytes(), content] {
                hash.update(&(part.len() as u64).to_be_bytes());
                hash.update(part);
            }
        }
        Self::of_hashed(hash)
    }

    pub(crate) fn of_hashed(hash: Sha256) -> Self {
        let mut digits = [0; 64];
        let hash = hash.finish();
        let digits = base16ct::lower::encode_str(&hash, &mut digits).expect("32 bytes fit");
        Self([PREFIX, digits].concat())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Enough hex digits to name a folder by.
    pub(crate) fn short(&self) -> &str {
        &self.0[PREFIX.len()..][..16]
    }
}

impl TryFrom<String> for Digest {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_hex = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
        match text.strip_prefix(PREFIX) {
            Some(hex) if hex.len() == 64 && hex.bytes().all(is_hex) => Ok(Self(text)),
            _ => Err(format!(
                "{text:?} is not sha256: and 64 lower-case hex digits"
            )),
        }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}
