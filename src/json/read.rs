//! The strict reader: one document, unique keys, bounded size and depth, exact integers.

use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::{MAX_BYTES, MAX_DEPTH, decode, place, refusal, too_deep, too_large};
use crate::{Error, Result};

/// Makes one kind of tree from the values that the reader finds.
pub trait Builder {
    type Value;
    type Key;
    type Object;

    fn null(&mut self) -> Self::Value;
    fn boolean(&mut self, value: bool) -> Self::Value;
    fn signed(&mut self, value: i64) -> Self::Value;
    fn unsigned(&mut self, value: u64) -> Self::Value;
    /// An integer past 64 bits; `None` if the tree cannot hold it exactly.
    fn wide(&mut self, digits: &str) -> Option<Self::Value>;
    fn float(&mut self, value: f64) -> Self::Value;
    fn string(&mut self, value: &str) -> Self::Value;
    fn array(&mut self, items: Vec<Self::Value>) -> Self::Value;
    fn open(&mut self) -> Self::Object;
    /// The next key of an object; `None` if the object has it already.
    fn key(&mut self, object: &Self::Object, key: &str) -> Option<Self::Key>;
    fn insert(&mut self, object: &mut Self::Object, key: Self::Key, value: Self::Value);
    fn close(&mut self, object: Self::Object) -> Self::Value;
}

/// Reads one JSON document into the builder's kind of tree.
pub fn build<B: Builder>(bytes: &[u8], builder: &mut B) -> Result<B::Value> {
    if bytes.len() > MAX_BYTES {
        return Err(too_large());
    }
    let text = decode(bytes)?;
    if text.trim_ascii().is_empty() {
        let hint = "Write a JSON document into it, or run the step that makes it again.";
        return Err(refusal("empty", "the document is empty", hint).on_line(1));
    }
    let mut reader = Reader {
        builder,
        spellings: &mut place::numbers(&text),
        numbers_passed: 0,
        depth: 0,
        refused: None,
    };
    let mut parser = serde_json::Deserializer::from_str(&text);
    let value = (&mut reader).deserialize(&mut parser);
    value
        .and_then(|value| parser.end().map(|()| value))
        .map_err(|error| {
            let refused = reader.refused.unwrap_or_else(|| malformed(&error));
            refused
                .at(place::pointer_of(&text, &error))
                .on_line(error.line())
        })
}

fn malformed(error: &serde_json::Error) -> Error {
    if error.is_eof() {
        let hint = "Write the whole document again; its end is missing.";
        return refusal("cut-off", "the document is cut off", hint);
    }
    let message = format!("not JSON: {} (column {})", cause(error), error.column());
    refusal("invalid-json", message, "Correct the JSON at that place.")
}

/// The parser's message without its place.
pub(super) fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    match message.rsplit_once(" at line ") {
        Some((cause, _)) => cause.to_owned(),
        None => message,
    }
}

struct Reader<'a, 't, B> {
    builder: &'a mut B,
    spellings: &'a mut dyn Iterator<Item = &'t str>,
    /// Numbers read since the last one whose spelling was looked up.
    numbers_passed: usize,
    depth: usize,
    refused: Option<Error>,
}

impl<B: Builder> Reader<'_, '_, B> {
    fn refuse<E: de::Error>(&mut self, error: Error) -> E {
        self.refused = Some(error);
        E::custom("refused")
    }

    fn descend<E: de::Error>(&mut self) -> std::result::Result<(), E> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.refuse(too_deep()));
        }
        Ok(())
    }
}

type Read<T, E> = std::result::Result<T, E>;

impl<'de, B: Builder> DeserializeSeed<'de> for &mut Reader<'_, '_, B> {
    type Value = B::Value;

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Read<B::Value, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de, B: Builder> Visitor<'de> for &mut Reader<'_, '_, B> {
    type Value = B::Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Read<B::Value, E> {
        Ok(self.builder.null())
    }

    fn visit_bool<E>(self, value: bool) -> Read<B::Value, E> {
        Ok(self.builder.boolean(value))
    }

    fn visit_i64<E>(self, value: i64) -> Read<B::Value, E> {
        self.numbers_passed += 1;
        Ok(self.builder.signed(value))
    }

    fn visit_u64<E>(self, value: u64) -> Read<B::Value, E> {
        self.numbers_passed += 1;
        Ok(self.builder.unsigned(value))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Read<B::Value, E> {
        // serde_json hands `-0` and integers past 64 bits over as floats.
        if value != 0.0 && value.abs() < i64::MAX as f64 {
            self.numbers_passed += 1;
            return Ok(self.builder.float(value));
        }
        match self.spellings.nth(std::mem::take(&mut self.numbers_passed)) {
            Some("-0") => Ok(self.builder.unsigned(0)),
            Some(digits) if !digits.contains(['.', 'e', 'E']) => {
                self.builder.wide(digits).ok_or_else(|| {
                    let message = format!("the integer {digits} does not fit in 64 bits");
                    self.refuse(refusal(
                        "integer-too-large",
                        message,
                        "Write it as a string.",
                    ))
                })
            }
            _ => Ok(self.builder.float(value)),
        }
    }

    fn visit_str<E>(self, value: &str) -> Read<B::Value, E> {
        Ok(self.builder.string(value))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Read<B::Value, A::Error> {
        self.descend()?;
        let mut items = Vec::new();
        while let Some(item) = source.next_element_seed(&mut *self)? {
            items.push(item);
        }
        self.depth -= 1;
        Ok(self.builder.array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Read<B::Value, A::Error> {
        self.descend()?;
        let mut object = self.builder.open();
        while let Some(key) = source.next_key_seed(NewKey(self, &object))? {
            let value = source.next_value_seed(&mut *self)?;
            self.builder.insert(&mut object, key, value);
        }
        self.depth -= 1;
        Ok(self.builder.close(object))
    }
}

struct NewKey<'r, 'a, 't, B: Builder>(&'r mut Reader<'a, 't, B>, &'r B::Object);

impl<'de, B: Builder> DeserializeSeed<'de> for NewKey<'_, '_, '_, B> {
    type Value = B::Key;

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Read<B::Key, D::Error> {
        parser.deserialize_str(self)
    }
}

impl<B: Builder> Visitor<'_> for NewKey<'_, '_, '_, B> {
    type Value = B::Key;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Read<B::Key, E> {
        let Self(reader, object) = self;
        reader.builder.key(object, key).ok_or_else(|| {
            let message = format!("duplicate key {key:?}");
            reader.refuse(refusal(
                "duplicate-key",
                message,
                "Keep only one of the two.",
            ))
        })
    }
}
