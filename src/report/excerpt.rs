//! Cuts the writer's part out of the record's schema.

use serde_json::{Map, Value, json};

use super::contract::{Field, properties};

const MARKERS: [&str; 4] = ["x-owner", "x-task-type", "x-required", "x-prose"];

/// A schema of its own: the writer's fields for `task_type`, and the `$defs` that they reach.
pub fn for_writer<'a>(
    root: &'a Value,
    fields: impl Iterator<Item = Field<'a>>,
    task_type: &str,
) -> Value {
    let mut cutter = Cutter {
        root,
        task_type,
        reached: Vec::new(),
    };
    let (mut kept, mut required) = (Map::new(), Vec::new());
    for field in fields.filter(|field| field.is_writers() && field.serves(task_type)) {
        let mut schema = cutter.copy(field.schema);
        if field.is_required() {
            required.push(field.name);
            forbid_null(&mut schema);
        }
        kept.insert(field.name.to_owned(), schema);
    }
    let mut definitions = Map::new();
    while let Some(&name) = cutter.reached.get(definitions.len()) {
        definitions.insert(name.to_owned(), cutter.copy(&root["$defs"][name]));
    }
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "properties": kept,
        "required": required,
        "additionalProperties": false,
        "$defs": definitions,
    })
}

struct Cutter<'a, 't> {
    root: &'a Value,
    task_type: &'t str,
    reached: Vec<&'a str>,
}

impl<'a> Cutter<'a, '_> {
    fn copy(&mut self, schema: &'a Value) -> Value {
        let keywords = match schema {
            Value::Object(keywords) => keywords,
            Value::Array(schemas) => return schemas.iter().map(|one| self.copy(one)).collect(),
            other => return other.clone(),
        };
        let target = schema["$ref"]
            .as_str()
            .and_then(|r| r.strip_prefix("#/$defs/"));
        if let Some(name) = target.filter(|name| !self.reached.contains(name)) {
            self.reached.push(name);
        }
        let foreign: Vec<_> = properties(self.root, schema)
            .filter(|field| !field.serves(self.task_type))
            .map(|field| field.name)
            .collect();
        let mut copy = Map::new();
        for (keyword, value) in keywords {
            let value = match (keyword.as_str(), value) {
                (marker, _) if MARKERS.contains(&marker) => continue,
                ("const" | "default" | "enum" | "examples", data) => data.clone(),
                ("properties", Value::Object(members)) => members
                    .iter()
                    .filter(|(name, _)| !foreign.contains(&name.as_str()))
                    .map(|(name, member)| (name.clone(), self.copy(member)))
                    .collect(),
                (_, inner) => self.copy(inner),
            };
            copy.insert(keyword.clone(), value);
        }
        Value::Object(copy)
    }
}

/// The record may lack a narrative, so its schema allows null where the writer's must not.
fn forbid_null(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    keywords.shift_remove("default");
    if let Some(Value::Array(types)) = keywords.get_mut("type") {
        types.retain(|name| name != "null");
    }
    if let Some(Value::Array(branches)) = keywords.get_mut("anyOf") {
        branches.retain(|branch| branch["type"] != "null");
        if let [Value::Object(only)] = branches.as_mut_slice() {
            let only = std::mem::take(only);
            keywords.shift_remove("anyOf");
            for (keyword, value) in only {
                keywords.entry(keyword).or_insert(value);
            }
        }
    }
}
