//! The reader's two plain targets: a `Value`, and nothing at all.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::{Builder, build};
use crate::Result;

/// Reads one JSON document. An integer past 64 bits is refused, never rounded.
pub fn parse(bytes: &[u8]) -> Result<Value> {
    build(bytes, &mut Values)
}

/// Refuses what is not strict JSON, and keeps none of it.
pub fn check(bytes: &[u8]) -> Result<()> {
    build(bytes, &mut Nothing)
}

struct Values;

impl Builder for Values {
    type Value = Value;
    type Key = String;
    type Object = Map<String, Value>;

    fn null(&mut self) -> Value {
        Value::Null
    }
    fn boolean(&mut self, value: bool) -> Value {
        value.into()
    }
    fn signed(&mut self, value: i64) -> Value {
        value.into()
    }
    fn unsigned(&mut self, value: u64) -> Value {
        value.into()
    }
    fn wide(&mut self, _: &str) -> Option<Value> {
        None
    }
    fn float(&mut self, value: f64) -> Value {
        value.into()
    }
    fn string(&mut self, value: &str) -> Value {
        value.into()
    }
    fn array(&mut self, items: Vec<Value>) -> Value {
        Value::Array(items)
    }
    fn open(&mut self) -> Self::Object {
        Map::new()
    }
    fn key(&mut self, object: &Self::Object, key: &str) -> Option<String> {
        // Comparing a few keys is quicker than hashing one.
        let seen = match object.len() {
            ..16 => object.keys().any(|held| held == key),
            _ => object.contains_key(key),
        };
        (!seen).then(|| key.to_owned())
    }
    fn insert(&mut self, object: &mut Self::Object, key: String, value: Value) {
        object.insert(key, value);
    }
    fn close(&mut self, object: Self::Object) -> Value {
        Value::Object(object)
    }
}

struct Nothing;

impl Builder for Nothing {
    type Value = ();
    type Key = String;
    type Object = BTreeSet<String>;

    fn null(&mut self) {}
    fn boolean(&mut self, _: bool) {}
    fn signed(&mut self, _: i64) {}
    fn unsigned(&mut self, _: u64) {}
    fn wide(&mut self, _: &str) -> Option<()> {
        Some(())
    }
    fn float(&mut self, _: f64) {}
    fn string(&mut self, _: &str) {}
    fn array(&mut self, _: Vec<()>) {}
    fn open(&mut self) -> Self::Object {
        BTreeSet::new()
    }
    fn key(&mut self, object: &Self::Object, key: &str) -> Option<String> {
        (!object.contains(key)).then(|| key.to_owned())
    }
    fn insert(&mut self, object: &mut Self::Object, key: String, (): ()) {
        object.insert(key);
    }
    fn close(&mut self, _: Self::Object) {}
}
