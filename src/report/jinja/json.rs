//! JSON as template values.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use minijinja::Value;
use minijinja::value::{Enumerator, Object, Serde};

use super::collections::{Dict, List};
use crate::json::{self, Builder};

/// Up to this many keys, comparing each is quicker than hashing one.
const FEW: usize = 24;

/// Reads a document into lists and dicts that a template may change.
pub fn parse(bytes: &[u8]) -> crate::Result<Value> {
    json::build(bytes, &mut Mutable)
}

/// A copy that no template can change, and that is quicker to make and to read.
///
/// Its keys are listed by name, so that documents with one digest render alike.
pub fn frozen(json: &serde_json::Value) -> Value {
    match json {
        serde_json::Value::String(text) => text.into(),
        serde_json::Value::Array(items) => items.iter().map(frozen).collect(),
        serde_json::Value::Object(members) => {
            let pairs = members
                .iter()
                .map(|(key, value)| (key.into(), frozen(value)));
            match members.len() {
                ..=FEW => Value::from_object(Few(pairs.collect())),
                _ => Value::from_object(pairs.collect::<BTreeMap<_, _>>()),
            }
        }
        scalar => Serde(scalar).into(),
    }
}

#[derive(Debug)]
struct Few(Vec<(Value, Value)>);

impl Object for Few {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.get_value_by_str(key.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, key: &str) -> Option<Value> {
        let found = self.0.iter().find(|(name, _)| name.as_str() == Some(key));
        found.map(|(_, value)| value.clone())
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        let mut pairs = self.0.clone();
        pairs.sort_unstable_by(|(a, _), (b, _)| a.as_str().cmp(&b.as_str()));
        Enumerator::KeyValueIter(Box::new(pairs.into_iter()))
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(self.0.len())
    }
}

struct Mutable;

impl Builder for Mutable {
    type Value = Value;
    type Key = Value;
    type Object = IndexMap<Value, Value>;

    fn null(&mut self) -> Value {
        ().into()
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
    fn wide(&mut self, digits: &str) -> Option<Value> {
        digits.parse::<i128>().ok().map(Value::from)
    }
    fn float(&mut self, value: f64) -> Value {
        value.into()
    }
    fn string(&mut self, value: &str) -> Value {
        value.into()
    }
    fn array(&mut self, items: Vec<Value>) -> Value {
        List::of(items)
    }
    fn open(&mut self) -> Self::Object {
        IndexMap::new()
    }
    fn key(&mut self, object: &Self::Object, key: &str) -> Option<Value> {
        Some(key.into()).filter(|key| !object.contains_key(key))
    }
    fn insert(&mut self, object: &mut Self::Object, key: Value, value: Value) {
        object.insert(key, value);
    }
    fn close(&mut self, object: Self::Object) -> Value {
        Value::from_object(Dict::from(object))
    }
}
