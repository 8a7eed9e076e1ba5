//! Fixtures, and edits to them by JSON Pointer.

use std::fmt::Debug;
use std::path::PathBuf;

use okstra_core::Result;
use okstra_core::convergence::{State, validate};
use okstra_core::json;
use serde_json::Value;

/// As the new value of an edit, this removes the key or the item.
pub const GONE: &str = "<gone>";

pub fn fixtures() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/convergence")
}

pub fn stored_bytes(name: &str) -> Vec<u8> {
    std::fs::read(fixtures().join(format!("stored/{name}.json"))).unwrap()
}

pub fn stored(name: &str) -> Value {
    json::parse(&stored_bytes(name)).unwrap()
}

pub fn scenario(name: &str) -> Value {
    json::parse(&std::fs::read(fixtures().join(format!("scenarios/{name}.json"))).unwrap()).unwrap()
}

pub fn example(kind: &str) -> Value {
    let name = format!("schemas/examples/convergence-{kind}.json");
    json::parse(&okstra_core::resources::get(&name).unwrap()).unwrap()
}

pub fn bytes(document: &Value) -> Vec<u8> {
    json::pretty(document)
}

/// `document` with each pointer of `edits` set to its value.
pub fn edited(document: &Value, edits: &Value) -> Value {
    let mut document = document.clone();
    for (pointer, value) in edits.as_object().unwrap() {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match (document.pointer_mut(parent).unwrap(), value == GONE) {
            (Value::Array(items), true) => drop(items.remove(key.parse().unwrap())),
            (Value::Array(items), false) if key == "-" => items.push(value.clone()),
            (Value::Array(items), false) => items[key.parse::<usize>().unwrap()] = value.clone(),
            (object, true) => drop(object.as_object_mut().unwrap().shift_remove(key).unwrap()),
            (object, false) => object[key] = value.clone(),
        }
    }
    document
}

pub fn seed(groups: &Value) -> State {
    State::seed(&bytes(groups)).unwrap()
}

pub fn plan(state: &State) -> Value {
    serde_json::to_value(state.plan_round()).unwrap()
}

pub fn apply(state: &mut State, results: &Value) -> Result<()> {
    state.apply_round(&bytes(&plan(state)), &bytes(results))
}

pub fn working(state: &State) -> Value {
    serde_json::to_value(state).unwrap()
}

pub fn closed(state: &State) -> Value {
    serde_json::to_value(state.clone().finalize().unwrap()).unwrap()
}

/// The example's state after its one round.
pub fn after_rounds() -> State {
    let mut state = seed(&stored("groups"));
    apply(&mut state, &example("round-results")).unwrap();
    state
}

/// A refusal as `code pointer`.
#[track_caller]
pub fn refusal<T: Debug>(outcome: Result<T>) -> String {
    let error = outcome.unwrap_err();
    assert!(!error.message.is_empty() && !error.hint.is_empty());
    format!("{} {}", error.code, error.pointer)
        .trim()
        .to_owned()
}

/// Each problem of a state as `code pointer`.
pub fn problems(state: &Value) -> Vec<String> {
    let problems = validate(&bytes(state)).problems.into_iter();
    problems.map(|error| refusal::<()>(Err(error))).collect()
}

/// Holds `outcome` to a table of `[edits, expected]` rows.
#[track_caller]
pub fn check_table(document: &Value, table: Value, mut outcome: impl FnMut(&Value) -> String) {
    for row in table.as_array().unwrap() {
        assert_eq!(outcome(&edited(document, &row[0])), row[1], "{}", row[0]);
    }
}
