//! Reading and writing the contract's JSON files.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_path_to_error::Segment;

use super::compose::PromptFormat;
use super::refusal;
use crate::error::UPGRADE;
use crate::{Result, json};

/// The error code for JSON of the wrong shape.
pub const INVALID: &str = "invalid-document";
/// The error code for a file from another release.
pub const UNSUPPORTED: &str = "unsupported-version";
/// The most bytes in a JSON file.
pub const LIMIT: usize = json::MAX_BYTES;

const RESTORE: &str = "Restore the file from version control or a backup.";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Version {
    #[default]
    #[serde(rename = "1.0")]
    V1,
}

/// Types a JSON value; a refusal points at the field.
pub fn convert<T: DeserializeOwned>(value: &Value, hint: &str) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let pointer: String = error.path().iter().map(token).collect();
        refusal(INVALID, error.inner().to_string(), hint).at(pointer)
    })
}

fn token(segment: &Segment) -> String {
    match segment {
        Segment::Seq { index } => format!("/{index}"),
        Segment::Map { key } => format!("/{}", json::escape_token(key)),
        Segment::Enum { .. } | Segment::Unknown => String::new(),
    }
}

/// Reads a versioned document. The version is judged first, since it explains any other fault.
pub fn parse<T: DeserializeOwned>(bytes: &[u8], hint: &str) -> Result<T> {
    let value = json::parse(bytes)?;
    require_known::<Version>(&value, "schemaVersion")?;
    require_known::<PromptFormat>(&value, "promptFormat")?;
    convert(&value, hint)
}

fn require_known<V: DeserializeOwned>(document: &Value, field: &str) -> Result<()> {
    match document.get(field) {
        Some(found) if V::deserialize(found).is_err() => Err(refusal(
            UNSUPPORTED,
            format!("format version {found} is not one that this okstra reads"),
            UPGRADE,
        )
        .at(format!("/{field}"))),
        _ => Ok(()),
    }
}

/// A file that has one spelling, so that no byte of it can change unseen.
pub trait Exact: Serialize + DeserializeOwned {
    /// Not `json::pretty`: this layout is part of the stored format, and may never change.
    fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(2048);
        serde_json::to_writer_pretty(&mut bytes, self).expect("our documents have string keys");
        bytes.push(b'\n');
        bytes
    }

    fn decode(bytes: &[u8]) -> Result<Self> {
        if let Ok(document) = serde_json::from_slice::<Self>(bytes)
            && document.encode() == bytes
        {
            return Ok(document);
        }
        // The slow reading is only there to say what is wrong.
        parse::<Self>(bytes, RESTORE)?;
        let message = "is not as okstra wrote it: its layout, line endings or fields changed";
        Err(refusal(INVALID, message, RESTORE))
    }
}
