//! Reads JSON straight into typed structs, as strictly as into a tree.

use serde::de::{DeserializeOwned, Deserializer, Visitor};

use super::{MAX_BYTES, decode, place, read::cause, too_large, tree};
use crate::{Error, Result};

/// Reads a document whose type refuses unknown and repeated keys.
///
/// Bad JSON is refused as the reader refuses it. For good JSON of the wrong
/// shape, `misshapen` makes the error from a message, and its place is added.
pub fn read<T: DeserializeOwned>(
    bytes: &[u8],
    misshapen: impl FnOnce(String) -> Error,
) -> Result<T> {
    if bytes.len() > MAX_BYTES {
        return Err(too_large());
    }
    let text = decode(bytes)?;
    serde_json::from_str(&text).or_else(|error| {
        tree::check(bytes)?;
        let refused = misshapen(plain_words(&cause(&error))).at(place::pointer_of(&text, &error));
        // A line says nothing about one-line text, which is what a dict becomes.
        Err(match text.trim_ascii().contains('\n') {
            true => refused.on_line(error.line()),
            false => refused,
        })
    })
}

/// serde's message in JSON's terms, without the whole of a long value.
fn plain_words(message: &str) -> String {
    let (found, expected) = message.rsplit_once(", expected ").unwrap_or((message, ""));
    let found = match found {
        "invalid type: sequence" => "invalid type: array",
        "invalid type: map" => "invalid type: object",
        other => other,
    };
    let expected = match expected {
        "a sequence" => "an array",
        "u64" | "usize" => "a whole number",
        other => other,
    };
    let shown = &found[..found.floor_char_boundary(80)];
    let cut = if shown.len() < found.len() { "…" } else { "" };
    match expected {
        "" => format!("{shown}{cut}"),
        _ => format!("{shown}{cut}, expected {expected}"),
    }
}

/// Hands a derived struct nothing but a JSON object; serde would take an array too.
pub struct ObjectOnly<D>(pub D);

impl<'de, D: Deserializer<'de>> Deserializer<'de> for ObjectOnly<D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(
        self,
        visitor: V,
    ) -> std::result::Result<V::Value, D::Error> {
        self.0.deserialize_map(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// Declares structs that are JSON objects with camel-case keys and no others.
macro_rules! objects {
    ($($(#[$meta:meta])* $visibility:vis struct $name:ident $fields:tt)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(remote = "Self", rename_all = "camelCase", deny_unknown_fields)]
        #[serde(expecting = "an object")]
        $(#[$meta])*
        $visibility struct $name $fields

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
                Self::serialize(self, out)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(
                parser: D,
            ) -> std::result::Result<Self, D::Error> {
                Self::deserialize($crate::json::shape::ObjectOnly(parser))
            }
        }
    )*};
}

pub(crate) use objects;
